"""Every file at every commit of a first-parent history, from one listing and the changes that led to it."""

import subprocess
import threading
from bisect import bisect_left
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from coherence_git.git.process import pathspecs
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import WorktreeSnapshot

NOT_A_FILE = "-"
"""Stands for the blob of a symbolic link or a submodule: the path exists, and has no text."""
_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv")


class PathEdit(NamedTuple):
    """A path's blob before and after. None where the path does not exist."""

    path: str
    old: str | None
    new: str | None


class TimelineStep(NamedTuple):
    """What differs between two commits."""

    parent: str | None
    commit: str | None
    """None for what is not committed yet."""
    edits: Sequence[PathEdit]
    is_one_commit: bool = True
    """False for a merge, and for several commits taken together."""


class Timeline:
    """Ages count back from the newest state, which has age 0. `steps[n]` leads from age n + 1 to age n."""

    def __init__(self, files: Mapping[str, str], steps: Sequence[TimelineStep] = ()) -> None:
        self.files = files
        self.steps = steps
        self.edited_at: dict[str, list[int]] = {}
        """For each path, the steps that changed it, newest first."""
        self._earlier: dict[str, list[str | None]] = {}
        for number, step in enumerate(steps):
            for path, old, _ in step.edits:
                self.edited_at.setdefault(path, []).append(number)
                self._earlier.setdefault(path, []).append(old)

    def blob(self, path: str, age: int) -> str | None:
        undone = bisect_left(self.edited_at.get(path, ()), age)
        return self._earlier[path][undone - 1] if undone else self.files.get(path)

    def versions_at(self, ages: Sequence[int]) -> Iterator[tuple[int, str, str]]:
        """Each replaced version that was current at any of these sorted ages: the lowest, its path and its blob."""
        for path, numbers in self.edited_at.items():
            ends = [*numbers[1:], len(self.steps)]
            for number, end, blob in zip(numbers, ends, self._earlier[path], strict=True):
                position = bisect_left(ages, number + 1)
                if blob and position < len(ages) and ages[position] <= end:
                    yield ages[position], path, blob


def list_entries(repo: Repository, commit: str | None) -> dict[str, str]:
    """Every path of a commit with its blob, links and submodules included."""
    fields = repo.git.fields("ls-tree", "-rz", "--full-tree", commit) if commit else []
    rows = (field.partition("\t") for field in fields)
    return {path: about.rpartition(" ")[2] if about.startswith("100") else NOT_A_FILE for about, _, path in rows}


def first_parent_steps(repo: Repository, tip: str, *, singly: int | None = None, spans: int = 1) -> list[TimelineStep]:
    """Newest first. Commits older than the first `singly` are taken together, in at most `spans` steps."""
    git = repo.git.offline()
    chain = [line.split() for line in git.text("rev-list", "--first-parent", "--parents", tip, "--").splitlines()]
    last = len(chain) - 1
    stops = list(range(last if singly is None else min(singly, last)))
    stops += [*range(len(stops), last, max(1, (last - len(stops)) // spans)), last]
    pairs = list(pairwise(stops))
    asked = "".join(f"{chain[new][0]} {chain[old][0]}\n" for new, old in pairs)
    # A clone without trees cannot compare old commits, and its history then ends where git stops.
    edits = _read_raw(git.fields("diff-tree", *_RAW, "--always", "--stdin", stdin=asked, ok=(0, 128))) if pairs else {}
    return [
        TimelineStep(chain[old][0], chain[new][0], edits[chain[new][0]], old == new + 1 and len(chain[new]) == 2)
        for new, old in pairs
        if chain[new][0] in edits
    ]


def edits_within(repo: Repository, step: TimelineStep, path: str) -> list[tuple[str, PathEdit]]:
    """The commits that changed a path inside a merge or a span, newest first."""
    if not (step.commit and step.parent):
        return []
    git = repo.git.offline()
    commits = git.text(
        "rev-list", "--no-merges", f"{step.parent}..{step.commit}", "--", *pathspecs([path]), ok=(0, 128)
    )
    fields = git.fields("diff-tree", *_RAW, "--stdin", "--", *pathspecs([path]), stdin=commits + "\n", ok=(0, 128))
    return [(commit, edit) for commit, edits in _read_raw(fields).items() for edit in edits]


def staged_edits(repo: Repository, head: str | None) -> list[PathEdit]:
    options = (*_RAW, "--cached", "--ita-invisible-in-index", "--diff-filter=u")
    return _read_raw(repo.git.fields("diff-index", *options, head or repo.empty_tree(), "--")).get("", [])


def uncommitted_paths(worktree: WorktreeSnapshot) -> set[str]:
    """With new files, and both names of a renamed one."""
    return {path for entry in worktree.uncommitted() for path in (entry.path, entry.old_path) if path}


def unsaved_edits(
    worktree: WorktreeSnapshot, committed: Mapping[str, str], paths: Iterable[str]
) -> tuple[list[PathEdit], dict[str, bytes]]:
    """How these working files differ from the commit, and the content of the new blobs, which git does not have."""
    edits, contents = [], {}
    for path in sorted(paths):
        data = worktree.read(path)
        blob = NOT_A_FILE if (worktree.repo.require_worktree() / path).is_symlink() else None
        if data is not None:
            blob = worktree.repo.objects.blob_id(data)
            contents[blob] = data
        if blob != committed.get(path):
            edits.append(PathEdit(path, committed.get(path), blob))
    return edits, contents


def edited(files: Mapping[str, str], edits: Iterable[PathEdit]) -> dict[str, str]:
    """The files as the edits leave them."""
    changed = {**files, **{path: new for path, _, new in edits}}
    return {path: blob for path, blob in changed.items() if blob}


def local_objects(repo: Repository) -> set[str]:
    """Those that a partial clone can read without fetching."""
    return set(
        repo.git.offline().text("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()
    )


def stream_blobs(repo: Repository, blobs: Sequence[str]) -> Generator[tuple[str, bytes | None], None, None]:
    """Each with its content, or None if this clone lacks it. Git unpacks the next ones while the caller works.

    In a partial clone, ask only for `local_objects`: git dies on one that it may not fetch.
    """
    if not blobs:
        return
    with repo.git.offline().start("cat-file", "--batch", "--buffer", stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        asking = threading.Thread(target=_ask_for, args=(process, blobs), daemon=True)
        asking.start()
        try:
            for blob in blobs:
                header = process.stdout.readline().split()
                yield blob, process.stdout.read(int(header[2]) + 1)[:-1] if len(header) == 3 else None
        finally:
            process.kill()
            asking.join()


def _ask_for(process: "subprocess.Popen[bytes]", blobs: Sequence[str]) -> None:
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write("".join(f"{blob}\n" for blob in blobs).encode())


def _read_raw(fields: Sequence[str]) -> dict[str, list[PathEdit]]:
    """By commit. A diff that names no commit has the key ""."""
    by_commit: dict[str, list[PathEdit]] = {"": []}
    edits = by_commit[""]
    remaining = iter(fields)
    for field in remaining:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split(" ")
            edits.append(PathEdit(next(remaining), _blob(old_mode, old), _blob(new_mode, new)))
        else:
            edits = by_commit.setdefault(field, [])
    return by_commit


def _blob(mode: str, oid: str) -> str | None:
    if mode.startswith("100"):
        return oid
    return None if mode == "000000" else NOT_A_FILE
