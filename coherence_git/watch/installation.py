"""Installing and removing the hooks."""

import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from coherence_git.git.process import encode
from coherence_git.git.repository import Repository
from coherence_git.resources import shipped
from coherence_git.watch.hook_files import add_our_lines, has_our_lines, hook_lines, remove_our_lines

AFTER_THE_FACT = ("post-commit", "post-merge", "post-rewrite", "post-applypatch")
STRICT = "pre-commit"
SCRIPT_NAME = "coherence.sh"
_SCRIPT_BESIDE_HOOK = f'"${{0%/*}}/{SCRIPT_NAME}"'
_SCRIPT_FROM_ANYWHERE = f'"$(git rev-parse --git-common-dir)/hooks/{SCRIPT_NAME}"'


@dataclass(frozen=True)
class Installation:
    installed: tuple[str, ...] = ()
    to_add: tuple[tuple[Path, str], ...] = ()
    """Hook files that are not ours to edit, each with the lines that its owner can add."""


def script_path(repo: Repository) -> Path:
    return repo.common_dir / "hooks" / SCRIPT_NAME


def hooks_folder(repo: Repository) -> Path:
    """Where git looks for hooks, after core.hooksPath."""
    if "core.hookspath" not in repo.config:
        return repo.common_dir / "hooks"
    return Path(repo.git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks"))


def install_hooks(repo: Repository, *, strict: bool) -> Installation:
    events = (*AFTER_THE_FACT, STRICT) if strict else AFTER_THE_FACT
    script, folder = script_path(repo), hooks_folder(repo)
    script.parent.mkdir(exist_ok=True)
    template = (shipped("hooks") / SCRIPT_NAME).read_bytes()
    script.write_bytes(template.replace(b"@PYTHON@", encode(shlex.quote(sys.executable))))
    if not folder.resolve().is_relative_to(repo.common_dir.resolve()):
        return Installation(to_add=tuple((folder / e, hook_lines(e, _SCRIPT_FROM_ANYWHERE)) for e in events))
    folder.mkdir(parents=True, exist_ok=True)
    for event in events:
        add_our_lines(folder / event, _SCRIPT_BESIDE_HOOK if folder == script.parent else _SCRIPT_FROM_ANYWHERE)
    return Installation(events)


def missing_hooks(repo: Repository) -> list[str]:
    """Hooks that were installed once and no longer call us."""
    if not script_path(repo).exists():
        return []
    folder = hooks_folder(repo)
    return [event for event in AFTER_THE_FACT if not has_our_lines(folder / event)]


def uninstall_hooks(repo: Repository) -> list[str]:
    """The hooks that were put back as they were."""
    script = script_path(repo)
    folders = [f for f in dict.fromkeys((script.parent, hooks_folder(repo))) if f.is_relative_to(repo.common_dir)]
    removed = [event for folder in folders for event in (*AFTER_THE_FACT, STRICT) if remove_our_lines(folder / event)]
    script.unlink(missing_ok=True)
    with suppress(OSError):
        script.parent.rmdir()
    return removed
