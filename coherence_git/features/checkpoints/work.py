"""What git knows of the work since a checkpoint was last written: its commits and its uncommitted changes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from coherence_git.features.checkpoints.catalog import Position
from coherence_git.git import history
from coherence_git.git.discovery import Head
from coherence_git.git.history import Commit, FileChange, is_shallow_boundary
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import WorktreeSnapshot

MAX_COMMITS = 200
RECENT_COMMITS = 10
MAX_UNCOMMITTED = 1000
DELETED = "deleted"

_TRUNKS = ("main", "master", "trunk", "develop")
_TRACKED = re.compile(r"(?:^|/)checkpoints/(?:.*/)?(?:chk-[^/]*|INDEX)\.md$")
_NOT_OURS = re.compile(r"(?:^|/)(?:tests?|testdata|fixtures|vendor|third_party|node_modules)/")
_MAX_HASHED_BYTES = 8 * 1024 * 1024


def is_checkpoint_file(path: str) -> bool:
    """A checkpoint or an index in a `checkpoints/` folder, other than one that belongs to tests or vendored code."""
    match = _TRACKED.search(path)
    return match is not None and not _NOT_OURS.search(path[: match.start() + 1])


@dataclass(frozen=True)
class TouchedFile:
    """The net change to one file: created, modified, renamed, deleted or reverted."""

    path: str
    action: str
    commits: tuple[Commit, ...] = ()
    uncommitted: bool = False
    old_path: str | None = None
    old_blob: str | None = None


@dataclass(frozen=True)
class WorkDone:
    """A stretch of work. Its commits are oldest first, without those that only edit checkpoint files."""

    position: Position
    commits: tuple[Commit, ...] = ()
    files: tuple[TouchedFile, ...] = ()


def since(repo: Repository, head: Head, earlier: Sequence[Position], *, in_tree: bool = True) -> WorkDone:
    """The work after the earlier positions, the last being the latest. Without `in_tree`, `git status` is not run."""
    commits: list[Commit] = []
    if head.commit:
        bounds = _bounds(repo, head.commit, earlier)
        if bounds or not any(position.commit for position in earlier):
            commits = _commits(repo, head.commit, bounds + _trunk_bounds(repo, head))
        else:
            commits = [each for each in _branch_commits(repo, head) if each.author_time > earlier[-1].authored]
    return _gather(repo, head, commits, earlier[-1].uncommitted if earlier else {}, in_tree)


def of_branch(repo: Repository, head: Head, start: str | None = None, *, in_tree: bool = True) -> WorkDone:
    """The branch's own work, or that after `start`."""
    commits = _commits(repo, head.commit, [start]) if head.commit and start else _branch_commits(repo, head)
    return _gather(repo, head, commits, {}, in_tree)


def position(repo: Repository, head: Head) -> Position:
    """Here, with every uncommitted change still to be reported."""
    return Position(head.commit, history.read_commit(repo, head.commit).author_time) if head.commit else Position()


def tags(repo: Repository, work: WorkDone, after: int | None) -> list[str]:
    """Tags on the work's commits, and annotated tags made on HEAD after a time, if one is given."""
    ids = {commit.oid for commit in work.commits}
    return [
        tag.name
        for tag in history.list_tags(repo)
        if tag.target in ids or (after is not None and tag.target == work.position.commit and tag.time > after)
    ]


def _commits(repo: Repository, tip: str, bounds: Sequence[str]) -> list[Commit]:
    revisions = [tip, *(f"^{bound}" for bound in bounds)]
    return history.list_commits(repo, revisions, "--topo-order", f"--max-count={MAX_COMMITS}")[::-1]


def _branch_commits(repo: Repository, head: Head) -> list[Commit]:
    """Those that the trunk lacks, else those not pushed, else the user's own among the latest."""
    if head.commit is None:
        return []
    if trunks := _trunk_bounds(repo, head):
        return _commits(repo, head.commit, trunks)
    upstream = repo.find_commit("@{upstream}") if head.branch else None
    if upstream and (unpushed := _commits(repo, head.commit, [upstream])):
        return unpushed
    if _trunks(repo, head):
        return []
    recent = history.list_commits(repo, [head.commit], "--first-parent", f"--max-count={RECENT_COMMITS}")
    return [each for each in reversed(recent) if each.author_email == repo.user[1]]


def _trunks(repo: Repository, head: Head) -> list[str]:
    """The tips of the main lines. None when HEAD is on one itself."""
    default = repo.symbolic_ref("refs/remotes/origin/HEAD") or ""
    names = {*_TRUNKS, default.removeprefix("refs/remotes/origin/"), repo.config.get("init.defaultbranch", "")} - {""}
    if head.branch_name in names:
        return []
    wanted = [f"{folder}/{name}" for name in names for folder in ("refs/heads", "refs/remotes/origin")]
    return sorted({oid for name, oid in repo.refs(*wanted).items() if name in wanted})


def _trunk_bounds(repo: Repository, head: Head) -> list[str]:
    """What a topic branch takes from the trunk is not its work. Once merged, it has no bound there."""
    trunks = _trunks(repo, head)
    is_ahead = trunks and history.list_ids(repo, [str(head.commit), *(f"^{each}" for each in trunks)], "-1")
    return trunks if is_ahead else []


def _bounds(repo: Repository, tip: str, earlier: Sequence[Position]) -> list[str]:
    """The commits that were recorded already. After a rebase, the copy of the last one is among them."""
    known = repo.find_commits(position.commit for position in earlier if position.commit)
    bounds = list(known.values())
    last = next((position for position in reversed(earlier) if position.commit), None)
    if last is None or last.commit == tip:
        return bounds
    commit = known.get(str(last.commit))
    if commit and history.merge_base(repo, commit, tip) == commit:
        return bounds
    original = history.read_commit(repo, commit) if commit else None
    twins = [each for each in _commits(repo, tip, bounds) if each.author_time == last.authored]
    if original:
        # An amended commit has the original's parents, and is news.
        twins = [each for each in twins if each.subject == original.subject and each.parents != original.parents]
    return bounds + [each.oid for each in twins[:1]]


def _gather(
    repo: Repository, head: Head, commits: Sequence[Commit], reported: Mapping[str, str], in_tree: bool
) -> WorkDone:
    """The net change to each file. One that is still as it was `reported` while uncommitted is left out."""
    # The oldest commit of a shallow clone seems to add every file.
    plain = [each for each in commits if len(each.parents) <= 1 and not is_shallow_boundary(repo, each)]
    changes = history.changes_of(repo, plain)
    files: dict[str, TouchedFile] = {}
    latest: dict[str, str] = {}
    kept = []
    for commit in commits:
        own = [change for change in changes.get(commit.oid, []) if not is_checkpoint_file(change.path)]
        if own or not changes.get(commit.oid):
            kept.append(commit)
        for change in own:
            _touch(files, change, commit)
            latest[change.path] = change.new_blob or DELETED
    uncommitted = {}
    if in_tree:
        for change in _uncommitted(repo, head):
            _touch(files, change, None)
            uncommitted[change.path] = latest[change.path] = change.new_blob or DELETED
    for path in reported.keys() - latest.keys():
        if (now := _fingerprint(repo, path)) != reported[path]:
            files[path] = TouchedFile(path, DELETED if now is None else "reverted")
    for path in [path for path in files if path in reported and reported[path] == latest.get(path)]:
        del files[path]
    start = position(repo, head)
    return WorkDone(Position(start.commit, start.authored, uncommitted), tuple(kept), tuple(files.values()))


def _touch(files: dict[str, TouchedFile], change: FileChange, commit: Commit | None) -> None:
    """Add one change to the net change of its file. It has no commit when it is uncommitted."""
    before = files.pop(change.old_path or change.path, None)
    old_path, old_blob = (before.old_path, before.old_blob) if before else (change.old_path, change.old_blob)
    if change.new_path is None and old_path is None:
        return
    if change.new_path is None:
        action = DELETED
    elif old_path is None:
        action = "created"
    elif old_path == change.new_path:
        action = "modified"
    else:
        action = "renamed"
    commits = before.commits if before else ()
    if commit:
        commits += (commit,)
    files[change.path] = TouchedFile(change.path, action, commits, commit is None, old_path, old_blob)


def _uncommitted(repo: Repository, head: Head) -> list[FileChange]:
    if repo.worktree is None:
        return []
    changes: list[FileChange] = []
    for path, old_path, old_blob, _ in WorktreeSnapshot(repo, head.commit).uncommitted():
        if not is_checkpoint_file(path) and len(changes) < MAX_UNCOMMITTED:
            blob = _fingerprint(repo, path)
            if blob or old_path:
                changes.append(FileChange(old_path, old_blob, path if blob else None, blob))
    return changes


def _fingerprint(repo: Repository, path: str) -> str | None:
    """A working-tree file's blob id; for a link, or a file that is large or unreadable, its size and time."""
    file = Path(repo.worktree or "", path)
    try:
        about = file.lstat()
    except (OSError, ValueError):
        return None
    try:
        if file.is_file() and not file.is_symlink() and about.st_size <= _MAX_HASHED_BYTES:
            return repo.objects.blob_id(file.read_bytes())
    except OSError:
        pass
    return None if file.is_dir() else f"{about.st_size}@{about.st_mtime_ns}"
