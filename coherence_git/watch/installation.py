"""Installing and removing the hooks: in git's config where git can, else in a hooks folder that is ours to edit."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from coherence_git.git.process import encode
from coherence_git.git.repository import Repository
from coherence_git.resources import shipped
from coherence_git.watch.declared_hooks import declare, git_runs_declared_hooks, is_declared, undeclare
from coherence_git.watch.hook_files import SCRIPT, add_our_lines, can_edit_in_place, hook_lines, remove_our_lines
from coherence_git.watch.managers import calls_us, manager_calls_us, manager_of, owners_file

AFTER_THE_FACT = ("post-commit", "post-merge", "post-rewrite", "post-applypatch")
STRICT = ("pre-commit", "commit-msg")
ON_PUSH = "pre-push"
_EVENTS = (*AFTER_THE_FACT, *STRICT, ON_PUSH)


@dataclass(frozen=True)
class Installation:
    installed: tuple[str, ...] = ()
    to_add: tuple[tuple[Path, str], ...] = ()
    """Hook files that are not ours to edit, each with the lines that its owner can add."""
    is_declared: bool = False
    """Whether they are in git's config rather than in files."""
    managers: tuple[str, ...] = ()
    """Programs that will drop our lines when they next install their own hooks."""


@dataclass(frozen=True)
class _Receipt:
    """What was installed, kept beside the script. Folders are relative to the common git directory."""

    events: Sequence[str] = ()
    python: str = ""
    edited: Sequence[str] = ()
    created: Sequence[str] = ()
    in_files: bool = False


def script_path(repo: Repository) -> Path:
    return repo.common_dir / SCRIPT


def install_hooks(
    repo: Repository, *, strict: bool = False, sync_on_push: bool = False, in_files: bool = False
) -> Installation:
    """Hooks that were asked for earlier stay. `in_files` is leave to edit the hooks folder, whoever owns it."""
    import shlex

    receipt = _read_receipt(repo)
    wanted = {*AFTER_THE_FACT, *receipt.events, *STRICT * strict, *[ON_PUSH] * sync_on_push}
    events = tuple(event for event in _EVENTS if event in wanted)
    receipt = replace(receipt, events=events, python=sys.executable, in_files=in_files or receipt.in_files)
    template = (shipped("hooks") / Path(SCRIPT).name).read_bytes()
    _write(script_path(repo), template.replace(b"@PYTHON@", encode(shlex.quote(sys.executable))))
    _write_receipt(repo, receipt)

    folder = repo.hooks_folder()
    if git_runs_declared_hooks(repo) and not receipt.in_files:
        _clean_folders(repo, receipt)
        for event in events:
            if not calls_us(folder / event, repo.worktree):
                declare(repo, event)
        return Installation(events, is_declared=True)

    hooks = [folder / event for event in events if not manager_calls_us(folder / event, repo.worktree)]
    if not (in_files or _may_edit(repo, folder, hooks)):
        lacking = [hook for hook in hooks if not calls_us(hook, repo.worktree)]
        working = tuple(event for event in events if folder / event not in lacking)
        return Installation(working, tuple((owners_file(hook), hook_lines(hook.name)) for hook in lacking))

    created = [_relative(repo, path) for path in (folder, *folder.parents) if not path.exists()]
    edited = sorted({*receipt.edited, _relative(repo, folder)})
    _write_receipt(repo, replace(receipt, edited=edited, created=[*created, *receipt.created]))
    folder.mkdir(parents=True, exist_ok=True)
    for hook in hooks:
        add_our_lines(hook)
    for event in events:
        undeclare(repo, event)
    return Installation(events, managers=tuple(sorted(set(filter(None, map(manager_of, hooks))))))


def missing_hooks(repo: Repository) -> list[str]:
    """Hooks that were asked for and do not reach us: they were removed, or the Python that they start is gone."""
    events = _read_receipt(repo).events
    if not events or lost_python(repo) or not script_path(repo).is_file():
        return list(events)
    declared = [event for event in events if is_declared(repo, event)]
    working = declared if declared and git_runs_declared_hooks(repo) else []
    folder = repo.hooks_folder()
    return [event for event in events if event not in working and not calls_us(folder / event, repo.worktree)]


def lost_python(repo: Repository) -> str | None:
    """The interpreter that the hooks start, if its environment has been moved or deleted."""
    python = _read_receipt(repo).python
    return python if python and not os.access(python, os.X_OK) else None


def uninstall_hooks(repo: Repository) -> list[str]:
    """The hooks that were put back as they were."""
    import shutil

    removed = _clean_folders(repo, _read_receipt(repo)) | {event for event in _EVENTS if undeclare(repo, event)}
    shutil.rmtree(script_path(repo).parent, ignore_errors=True)
    return [event for event in _EVENTS if event in removed]


def _clean_folders(repo: Repository, receipt: _Receipt) -> set[str]:
    folders = {(repo.common_dir / name).resolve() for name in receipt.edited}
    if not (repo.common_dir / "hooks").is_symlink():
        folders.add(repo.common_dir / "hooks")
    removed = {event for folder in folders for event in _EVENTS if remove_our_lines(folder / event)}
    for name in receipt.created:
        with suppress(OSError):
            (repo.common_dir / name).rmdir()
    return removed


def _may_edit(repo: Repository, folder: Path, hooks: Sequence[Path]) -> bool:
    """Only a folder that is this clone's alone: in its git directory, or ignored in its working tree."""
    folder = folder.resolve()
    if folder.is_relative_to(repo.common_dir.resolve()):
        return True
    if not (repo.worktree and folder.is_relative_to(repo.worktree) and all(map(can_edit_in_place, hooks))):
        return False
    inside = folder.relative_to(repo.worktree)
    return not repo.is_tracked(str(inside)) and all(repo.is_ignored(str(inside / hook.name)) for hook in hooks)


def _relative(repo: Repository, folder: Path) -> str:
    return os.path.relpath(folder.resolve(), repo.common_dir.resolve())


def _receipt_path(repo: Repository) -> Path:
    return script_path(repo).with_name("installed.json")


def _read_receipt(repo: Repository) -> _Receipt:
    try:
        return _Receipt(**json.loads(_receipt_path(repo).read_bytes()))
    except (OSError, ValueError, TypeError):
        return _Receipt(AFTER_THE_FACT if script_path(repo).exists() else ())


def _write_receipt(repo: Repository, receipt: _Receipt) -> None:
    _write(_receipt_path(repo), json.dumps(asdict(receipt), indent=1).encode())


def _write(file: Path, data: bytes) -> None:
    from coherence_git.writing import replace_file

    replace_file(file, data)
