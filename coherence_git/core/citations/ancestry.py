"""A cited text's past on one line of history: whether it has landed there, and which commits took it away."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Literal

from coherence_git.core.citations.pin import Pin, text_digest
from coherence_git.core.citations.places import Lines
from coherence_git.core.citations.tracking.line_numbers import lines_at
from coherence_git.core.citations.tracking.model import Location, occurrences, split_lines, stripped_text
from coherence_git.git.history import (
    Commit,
    FileChange,
    changes_between,
    changes_of,
    list_commits,
    merge_base,
    parents_of,
)
from coherence_git.git.published import Contents, read_published
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot, Snapshot

MAX_COMMITS_SEARCHED = 2000
# With more paths than this, walking every commit is quicker than having git filter them.
_MAX_PATH_FILTER = 200
# With more than these it is quicker too, if no merge is compared and the range is short enough to be walked whole.
_FEW_PATHS = 20
_MANY_COMMITS = 500
# Any more might not fit on a command line.
_MAX_BOUNDING_COMMITS = 200
Fate = Literal["kept", "edited", "not brought"]
_MAX_FILES_SEARCHED = 200
_CONTEXT_GONE = "gone with its context"


class Past:
    """The recent versions of some files up to one commit, read in a few git processes."""

    def __init__(
        self, repo: Repository, tip: str, paths: Collection[str], since: str | None = None, *, merges: bool = True
    ) -> None:
        """Leaving out `merges` is quicker, and changes only `versions` and what depends on every version."""
        self._repo = repo
        self._merges = merges
        self._range = [tip, f"^{since}"] if since else [tip]
        self._paths = paths
        self._lines = lru_cache(maxsize=128)(self._read_lines)
        self._stripped = lru_cache(maxsize=128)(lambda blob: stripped_text(self._lines(blob)))
        self._history_of = lru_cache(maxsize=16)(self._find_history)

    @classmethod
    def since_pinned(
        cls, repo: Repository, tip: str, paths: Collection[str], pins: Collection[Pin], *, merges: bool = True
    ) -> "Past":
        """Without the commits that came before all of these pins, which cannot have changed what they cite."""
        pinned_at = {pin.commit or "" for pin in pins}
        is_bounded = 0 < len(pinned_at) <= _MAX_BOUNDING_COMMITS
        return cls(repo, tip, paths, merge_base(repo, tip, *pinned_at) if is_bounded else None, merges=merges)

    def read(self) -> None:
        """Do now what would be done at the first question, so that forked processes need not each do it."""
        _ = self._edits, self._order

    @cached_property
    def _walk(self) -> tuple[list[Commit], list[str]]:
        """The commits, and the paths by which git has chosen them."""
        # Git's usual simplification drops side branches by the paths given, so the answer would depend on them.
        options = ["--full-history", "--date-order", f"--max-count={MAX_COMMITS_SEARCHED}"]
        options += () if self._merges else ["--no-merges"]
        if len(self._paths) > _MAX_PATH_FILTER:
            return list_commits(self._repo, self._range, *options), []
        if len(self._paths) > _FEW_PATHS and len(self._range) > 1 and not self._merges:
            commits = list_commits(self._repo, self._range, *options)
            if len(commits) < MAX_COMMITS_SEARCHED:
                return commits, []
        paths = sorted(self._paths)
        return list_commits(self._repo, self._range, *options, paths=paths), paths

    @cached_property
    def _order(self) -> dict[str, int]:
        return {commit.oid: position for position, commit in enumerate(self._walk[0])}

    @cached_property
    def _edits(self) -> dict[str, list[tuple[Commit, FileChange]]]:
        """For each path, newest first. A merge shows its change against its first parent."""
        commits, paths = self._walk
        changes = _changes_of(self._repo, commits, paths)
        edits = defaultdict(list)
        for commit in commits:
            for change in changes[commit.oid]:
                if change.path in self._paths:
                    edits[change.path].append((commit, change))
        return edits

    def versions(self, path: str) -> list[str]:
        """The blobs that the file has had, newest first."""
        blobs = (blob for _, change in self._edits[path] for blob in (change.new_blob, change.old_blob))
        return list(dict.fromkeys(filter(None, blobs)))

    def commits_editing(self, paths: Iterable[str], since: str | None) -> list[Commit]:
        """Those that are not in the history of `since`, oldest first. Merges are left out."""
        commits = {commit.oid: commit for path in paths for commit, _ in self._edits[path] if len(commit.parents) < 2}
        earlier = self._history_of(since) if since and commits else set()
        return sorted((commits[oid] for oid in commits.keys() - earlier), key=lambda commit: -self._order[commit.oid])

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        return parents_of(self._repo, self._range)

    def _find_history(self, commit: str) -> set[str]:
        """As far as it lies within the range."""
        if f"^{commit}" in self._range:
            return set()
        found, waiting = set(), [commit if commit in self._parents else merge_base(self._repo, commit, self._range[0])]
        while waiting:
            if (oid := waiting.pop()) in self._parents and oid not in found:
                found.add(oid)
                waiting += self._parents[oid]
        return found

    def ever_held(self, pin: Pin, path_now: str | None) -> bool:
        """Whether the cited text has been in its own file, or in the one where what is left of it is now."""
        changes = (change for path in _paths_of(pin, path_now) for _, change in self._edits[path])
        blobs = {blob for change in changes for blob in (change.old_blob, change.new_blob) if blob}
        return any(self._holds(pin, blob) for blob in blobs)

    def breaking_commit(self, pin: Pin, path_now: str | None) -> Commit | None:
        """The latest commit that took a copy of the text away, in the file where it is now or where it was."""
        for path in _paths_of(pin, path_now):
            for commit, change in self._edits[path]:
                if len(commit.parents) < 2 and self._takes_away(pin, change):
                    return commit
        return None

    def is_sole_edit(self, commit: Commit, pin: Pin, path_now: str | None, now: Sequence[str]) -> bool:
        """Whether a commit found the text as it was cited, and left it as it is now."""
        changes = [change for path in _paths_of(pin, path_now) for each, change in self._edits[path] if each == commit]
        left = (self._lines(change.new_blob) for change in changes if change.new_blob)
        return self.is_taken_away(pin, changes) and (not now or any(occurrences(now, lines) for lines in left))

    def commits_after_break(self, pin: Pin, path_now: str | None) -> Iterator[Commit]:
        """Each commit that took the text away after it was pinned, and those that edited the result."""
        for path in _paths_of(pin, path_now):
            broken_versions: set[str | None] = set()
            for commit, change in reversed(self._edits[path]):
                if self._takes_away(pin, change):
                    is_after_break = not self._precedes(commit, pin)
                else:
                    is_restored = self._copies(pin, change.new_blob) > self._copies(pin, change.old_blob)
                    is_after_break = change.old_blob in broken_versions and not is_restored
                if is_after_break:
                    broken_versions.add(change.new_blob)
                    yield commit

    def is_taken_away(self, pin: Pin, changes: Iterable[FileChange]) -> bool:
        """Whether any of these changes removes a copy of the text."""
        return any(self._takes_away(pin, change) for change in changes)

    def _precedes(self, commit: Commit, pin: Pin) -> bool:
        return pin.commit is not None and merge_base(self._repo, commit.oid, pin.commit) == commit.oid

    def _takes_away(self, pin: Pin, change: FileChange) -> bool:
        return self._copies(pin, change.old_blob) > self._copies(pin, change.new_blob)

    def _holds(self, pin: Pin, blob: str) -> bool:
        """Where the cited file had the same text in other places, those copies are not the cited one."""
        if self._copies(pin, blob) > pin.twins:
            return True
        has_context = bool(pin.before or pin.after)
        return has_context and occurrences((*pin.before, *pin.excerpt, *pin.after), self._lines(blob)) > 0

    def _copies(self, pin: Pin, blob: str | None) -> int:
        """How often a version of a file holds the cited text."""
        if blob is None:
            return 0
        if pin.excerpt:
            return self._stripped(blob).count(stripped_text(pin.excerpt))
        if blob == pin.blob:
            return 1
        lines = self._lines(blob)
        return int(pin.digest == text_digest(lines[pin.lines[0] - 1 : pin.lines[1]] if pin.lines else lines))

    def _read_lines(self, blob: str) -> list[str]:
        return split_lines(read_published(self._repo, blob) or b"")


def _changes_of(repo: Repository, commits: Sequence[Commit], paths: Sequence[str]) -> dict[str, list[FileChange]]:
    """Many commits are shared between two git processes."""
    compare = partial(changes_of, repo, renames=False, paths=paths)
    if len(commits) < _MANY_COMMITS:
        return compare(commits)
    from concurrent.futures import ThreadPoolExecutor

    middle = len(commits) // 2
    with ThreadPoolExecutor() as threads:
        newer, older = threads.map(compare, (commits[:middle], commits[middle:]))
    return newer | older


def _paths_of(pin: Pin, path_now: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, (path_now, pin.target))))


def landed_by_content(repo: Repository, tip: str, located: Mapping[Pin, Location]) -> set[Pin]:
    """Of pins whose text is not at `tip`, those whose text has been there."""
    paths = {path for pin, location in located.items() for path in (pin.target, location.path) if path}
    past = Past(repo, tip, paths)
    landed = {pin for pin, location in located.items() if past.ever_held(pin, location.path)}
    lost = [pin for pin, location in located.items() if location.path is None and pin not in landed]
    for commit, pins in _by_commit(lost).items():
        # The pin's branch may have moved the text out of a file that this one had too.
        fork = merge_base(repo, commit, tip) if commit else None
        if commit and fork not in (None, commit):
            changes = [change for change in changes_between(repo, fork, commit, renames=False) if change.old_blob]
            landed.update(pin for pin in pins if past.is_taken_away(pin, changes[:_MAX_FILES_SEARCHED]))
    return landed


def edited_again(repo: Repository, snapshot: Snapshot, located: Mapping[Pin, Location]) -> set[Pin]:
    """Of pins of uncommitted lines whose text is not in the snapshot, those whose place has been edited all the same.

    The lines were then changed once more before they were committed. While their place is as it was in the commit
    that they were written on, they have simply not arrived.
    """
    edited: set[Pin] = set()
    for commit, pins in _by_commit(located).items():
        if commit is None or repo.objects.size(commit) is not None:
            edited |= _edited_since(CommitSnapshot(repo, commit), snapshot, {pin: located[pin] for pin in pins})
    return edited


def fates_in_copy(repo: Repository, original: str, copy: str, pins: Sequence[Pin]) -> dict[Pin, Fate]:
    """What became of cited text when a commit was rewritten into another.

    A copy does not bring its original's ancestors. One that is picked onto an older branch may lack the text, and
    leave its place as it was where the two parted.
    """
    from coherence_git.core.citations.tracking.tracker import Tracker

    snapshot = CommitSnapshot(repo, copy)
    located = zip(pins, Tracker(repo).locate([pin.region for pin in pins], snapshot), strict=True)
    missing = {pin: location for pin, location in located if location.state not in ("fresh", "moved")}
    fates: dict[Pin, Fate] = dict.fromkeys(pins, "kept")
    if missing:
        fork = merge_base(repo, original, copy) or repo.find_commit(f"{copy}^")
        edited = _edited_since(CommitSnapshot(repo, fork), snapshot, missing)
        fates.update((pin, "edited" if pin in edited else "not brought") for pin in missing)
    return fates


def _by_commit(pins: Iterable[Pin]) -> dict[str | None, list[Pin]]:
    groups: dict[str | None, list[Pin]] = defaultdict(list)
    for pin in pins:
        groups[pin.commit].append(pin)
    return groups


def _edited_since(base: Snapshot, snapshot: Snapshot, located: Mapping[Pin, Location]) -> set[Pin]:
    """The pins whose place in the snapshot holds other text than it did in the base."""
    from coherence_git.core.citations.tracking.tracker import Tracker

    pins = []
    for pin, location in located.items():
        if any(base.blob_id(path) != snapshot.blob_id(path) for path in (pin.target, location.path) if path):
            pins.append(pin)
    at_base = Tracker(base.repo).locate([pin.region for pin in pins], base) if pins else []
    earlier = {pin: digest_at(base, pin, location) for pin, location in zip(pins, at_base, strict=True)}
    return {pin for pin in pins if digest_at(snapshot, pin, located[pin]) != earlier[pin]}


def digest_at(snapshot: Snapshot, pin: Pin, location: Location) -> str | None:
    """What stands in a citation's place, indentation aside. None when its file is gone too."""
    if location.path:
        return text_digest(_stripped_lines(snapshot, location.path, location.lines))
    if snapshot.blob_id(pin.target) is None:
        return None
    between = _between_context(_stripped_lines(snapshot, pin.target), pin)
    return _CONTEXT_GONE if between is None else text_digest(between)


def _between_context(lines: list[str], pin: Pin) -> list[str] | None:
    """The lines between those that stood before and after the cited ones. None when those are not there."""
    start = _find(lines, pin.before)
    if start is None:
        return None
    rest = lines[start + len(pin.before) :]
    end = _find(rest, pin.after) if pin.after else len(rest)
    return None if end is None else rest[:end]


def _find(lines: list[str], run: Sequence[str]) -> int | None:
    wanted = [line.strip() for line in run]
    return next((at for at in range(len(lines) + 1) if lines[at : at + len(wanted)] == wanted), None)


def _stripped_lines(snapshot: Snapshot, path: str, lines: Lines | None = None) -> list[str]:
    return [line.strip() for line in lines_at(Contents(snapshot.repo, snapshot), path, lines)]
