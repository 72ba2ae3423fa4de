"""Installing into an agent's project files, and taking it out again. Every file is planned before any is written."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from coherence_git.git.files import path_inside, read_bytes, replace_file
from coherence_git.git.repository import Repository
from coherence_git.services.agents.additions import (
    SERVER_NAME,
    Addition,
    Hooks,
    JsonServer,
    MarkedLines,
    TomlServer,
    WholeFile,
)
from coherence_git.services.agents.profiles import AGENTS, AgentProfile
from coherence_git.store.store import state_folder
from coherence_git.text.encoding import TextFile
from coherence_git.util.digests import hex_digest
from coherence_git.util.errors import InputError

_TEXTS = Path(__file__).with_name("texts")


class FileEdit(NamedTuple):
    """One of an agent's files, before and after installing or removing. None means that there is no file."""

    path: str
    before: bytes | None
    after: bytes | None

    @property
    def outcome(self) -> str:
        if self.before == self.after:
            return "unchanged"
        if self.before is None:
            return "created"
        return "deleted" if self.after is None else "updated"


def additions_for(agent: AgentProfile) -> dict[str, list[Addition]]:
    """By the path of their file."""
    instructions: Addition
    if agent.instructions_file.endswith("/SKILL.md"):
        instructions = WholeFile(agent.instructions_file, (_TEXTS / "skill.md").read_text("utf-8"))
    else:
        instructions = MarkedLines(agent.instructions_file, (_TEXTS / "section.md").read_text("utf-8"))
    server: Addition
    if agent.server_file.endswith(".toml"):
        table = f'[mcp_servers.{SERVER_NAME}]\ncommand = "git-coherence"\nargs = {json.dumps(agent.server_arguments)}\n'
        server = TomlServer(agent.server_file, table)
    else:
        server = JsonServer(agent.server_file, agent)
    by_path: dict[str, list[Addition]] = {}
    for addition in (instructions, Hooks(agent.hooks_file, agent), server):
        by_path.setdefault(addition.path, []).append(addition)
    return by_path


def install(repo: Repository, agent: AgentProfile) -> list[FileEdit]:
    """What an older version installed is brought up to date."""
    by_path = additions_for(agent)
    changes = []
    for path, additions in by_path.items():
        before = _read(repo, path)
        changes.append(FileEdit(path, before, _edited(additions, before, adding=True)))
    for change in changes:
        if change.before is not None and change.before != change.after:
            _keep_original(repo, by_path[change.path], change)
        _apply(repo, change)
    return changes


def _keep_original(repo: Repository, additions: Sequence[Addition], change: FileEdit) -> None:
    """Removing cannot know of an empty list or a missing last newline. Then the old bytes are kept to go back to."""
    earlier, kept = _original(repo, change.path, change.before), _original(repo, change.path, change.after)
    if earlier.is_file():
        earlier.replace(kept)
        return
    was_clean = _edited(additions, change.before, adding=False) == change.before
    if was_clean and _edited(additions, change.after, adding=False) != change.before:
        replace_file(kept, change.before or b"")


def uninstall(repo: Repository, agent: AgentProfile) -> list[FileEdit]:
    """A file that another installed agent reads too is left for that one."""
    others = [other for other in AGENTS.values() if other is not agent and _is_installed(repo, other)]
    in_use = {_real_file(repo, path) for other in others for path in additions_for(other)}
    changes = []
    for path, additions in additions_for(agent).items():
        if _real_file(repo, path) not in in_use:
            before = _read(repo, path)
            original = _original(repo, path, before)
            after = original.read_bytes() if original.is_file() else _edited(additions, before, adding=False)
            changes.append(FileEdit(path, before, after))
    for change in changes:
        _apply(repo, change)
        _original(repo, change.path, change.before).unlink(missing_ok=True)
    return changes


def _is_installed(repo: Repository, agent: AgentProfile) -> bool:
    """Judged by the files that are this agent's alone."""
    shared = {path for other in AGENTS.values() if other is not agent for path in additions_for(other)}
    for path, additions in additions_for(agent).items():
        if path not in shared and path != agent.instructions_file:
            with suppress(InputError):
                data = _read(repo, path)
                if _edited(additions, data, adding=False) != data:
                    return True
    return False


def _real_file(repo: Repository, path: str) -> Path:
    """GEMINI.md is often a link to AGENTS.md."""
    return (repo.require_worktree() / path).resolve()


def _read(repo: Repository, path: str) -> bytes | None:
    file = path_inside(repo.require_worktree(), path)
    if blocking := next((folder for folder in file.parents if folder.is_file()), None):
        raise InputError(f"{blocking} is a file, and {path} needs a folder there", "move it away")
    return read_bytes(file) if file.exists() else None


def _edited(additions: Sequence[Addition], data: bytes | None, *, adding: bool) -> bytes | None:
    """In the file's own encoding, with its byte order mark."""
    file = TextFile.from_bytes(data or b"", additions[0].path)
    edited: str | None = file.content
    for addition in additions:
        if edited is not None:
            edited = addition.add(edited) if adding else addition.remove(edited)
    if edited == file.content:
        return data
    return None if edited is None else file._replace(content=edited).to_bytes()


def _original(repo: Repository, path: str, installed: bytes | None) -> Path:
    """Named by what was installed, so it is found only while the file has not been edited since."""
    digest = hex_digest(path.encode() + b"\0" + (installed or b""))
    return state_folder(repo) / "agent-originals" / digest[:32]


def _apply(repo: Repository, change: FileEdit) -> None:
    if change.before == change.after:
        return
    top = repo.require_worktree()
    file = path_inside(top, change.path)
    if change.after is not None:
        replace_file(file, change.after)
        return
    file.unlink()
    with suppress(OSError):
        for folder in Path(change.path).parents[:-1]:
            (top / folder).rmdir()
