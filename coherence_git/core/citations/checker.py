"""Whether a citation holds in a snapshot. Its state depends on the commit asked about, so it is cached, not stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from coherence_git import __version__
from coherence_git.core.citations.kept_blobs import KeptBlobs
from coherence_git.core.citations.pin import Pin, join_citation, text_digest
from coherence_git.core.citations.places import Lines
from coherence_git.core.citations.tracking.model import Location, State, split_lines
from coherence_git.git.objects import MissingObject
from coherence_git.git.snapshot import Snapshot, WorktreeSnapshot
from coherence_git.store.view import StoreView

if TYPE_CHECKING:
    from coherence_git.core.citations.ancestry import Fate

STALE: tuple[State, ...] = ("changed", "gone")
# For more than this, one listing of the whole tree is quicker than a walk to each.
_MANY_FILES = 200
_WORST_FIRST: tuple[State, ...] = ("gone", "changed", "unknown", "moved", "fresh")


class CitationStatus(NamedTuple):
    """The state of one citation in a snapshot, and where its text is there."""

    pin: Pin
    state: State
    path: str | None = None
    lines: Lines | None = None
    reason: str = ""
    linked_now: str | None = None
    """For code in a linked repository, which has no path here: its citation as it would be written now."""

    @property
    def is_stale(self) -> bool:
        return self.state in STALE

    @property
    def location(self) -> Location:
        return Location(self.state, self.path, self.lines, self.reason)

    @property
    def where(self) -> str:
        """The citation as it would be written now, or as it was written if it has no place now."""
        return join_citation(self.path, self.lines) if self.path else self.linked_now or str(self.pin)

    def as_json(self) -> dict[str, Any]:
        place = {"path": self.path, "lines": list(self.lines) if self.lines else None}
        return {"citation": str(self.pin), "state": self.state, **place} | (
            {"reason": self.reason} if self.reason else {}
        )


class Sightings(NamedTuple):
    """The pins whose text catch-up has seen in a commit: one that has landed here, or one on any branch."""

    here: Collection[Pin] = ()
    anywhere: Collection[Pin] = ()


_NO_SIGHTINGS = Sightings()


def worst(states: Iterable[State]) -> State:
    return min(states, key=_WORST_FIRST.index, default="fresh")


class CitationChecker:
    """Tells the states of citations at a view's commit, or in a working tree that is based on it."""

    def __init__(self, view: StoreView, snapshot: Snapshot | None = None) -> None:
        self.view = view
        self.snapshot = snapshot or view.snapshot
        self._repo = view.store.repo
        self._index = view.store.index
        self._is_worktree = isinstance(self.snapshot, WorktreeSnapshot)
        self._blobs: dict[str, str | None] = {}
        self.kept = KeptBlobs()
        self.paths_of_interest: Collection[str] = ()
        """Where a claim's check fails in several files, one of these is named."""

    def blob_id(self, path: str) -> str | None:
        """As `snapshot.blob_id`, but a working file is hashed only once."""
        if path not in self._blobs:
            self._blobs[path] = self.snapshot.blob_id(path)
        return self._blobs[path]

    def statuses(self, pins: Iterable[Pin], sightings: Sightings = _NO_SIGHTINGS) -> dict[Pin, CitationStatus]:
        """A citation can be stale only where it has landed. Each pin's commit must be some record's source."""
        unique = list(dict.fromkeys(pins))
        located = self._locate([pin for pin in unique if pin.kind == "file"])
        doubtful = {
            pin: location
            for pin, location in located.items()
            if location.state in STALE and pin not in sightings.here and not self.has_landed(pin)
        }
        landed = self._landed_with_a_copy(doubtful)
        landed |= self._landed_by_content({pin: at for pin, at in doubtful.items() if pin not in landed})
        # Lines that some branch has committed as they were cited belong to that branch.
        never_committed = [pin for pin in doubtful if pin.uncommitted and pin not in sightings.anywhere]
        landed |= self._edited_again({pin: doubtful[pin] for pin in never_committed if pin not in landed})
        found = {pin: CitationStatus(pin, at.state, at.path, at.lines, at.reason) for pin, at in located.items()}
        for pin in doubtful.keys() - landed:
            found[pin] = CitationStatus(pin, "unknown", reason=self._why_not_here(pin, sightings))
        return found | {pin: self._judge_fixed(pin) for pin in unique if pin.kind != "file"}

    def has_landed(self, pin: Pin) -> bool:
        """By ancestry alone. Uncommitted lines are in no commit."""
        return not pin.uncommitted and (pin.commit is None or self.view.is_ancestor(pin.commit))

    def fates_in_copy(self, original: str, copy: str, pins: Sequence[Pin]) -> dict[Pin, "Fate"]:
        """What became of each pin's text when one commit was rewritten into another."""
        keys = {pin: f"{original} {copy} {_cache_key(pin)}" for pin in pins}
        fates = {pin: self._index.recall("fate", key) for pin, key in keys.items()}
        if unknown := [pin for pin, fate in fates.items() if fate is None]:
            from coherence_git.core.citations.ancestry import fates_in_copy

            fates |= fates_in_copy(self._repo, original, copy, unknown)
            self._index.remember("fate", {keys[pin]: fates[pin] for pin in unknown})
        return fates

    def _landed_with_a_copy(self, pins: Iterable[Pin]) -> set[Pin]:
        by_commit = defaultdict(list)
        for pin in pins:
            if pin.commit and not pin.uncommitted:
                by_commit[pin.commit].append(pin)
        landed: set[Pin] = set()
        for commit, group in by_commit.items():
            for copy in self.view.copies_of(commit):
                fates = self.fates_in_copy(commit, copy, group)
                landed.update(pin for pin, fate in fates.items() if fate != "not brought")
        return landed

    def _has_base(self, pin: Pin) -> bool:
        return pin.commit is None or self.view.landed(pin.commit)

    def _judge_fixed(self, pin: Pin) -> CitationStatus:
        """Commits and source material never change; they can only be absent."""
        if pin.kind == "unverified":
            return CitationStatus(pin, "unknown", reason="it did not resolve when it was imported")
        if pin.repo:
            return CitationStatus(pin, "unknown", reason=f"it is in the linked repository {pin.repo}")
        if pin.kind == "source":
            is_here = bool(self._index.ids_starting(pin.target, ["source"]))
        else:
            is_here = self._repo.objects.size(pin.target) is not None or bool(self._index.rewritten_into(pin.target))
        return (
            CitationStatus(pin, "fresh")
            if is_here
            else CitationStatus(pin, "unknown", reason=f"that {pin.kind} is not in this clone")
        )

    def expect_files(self, count: int) -> None:
        """Prepare to be asked about this many."""
        if count > _MANY_FILES and not self._is_worktree:
            self.snapshot.files()

    def _blobs_now(self, pins: Sequence[Pin]) -> dict[str, str | None]:
        paths = {pin.target for pin in pins}
        self.expect_files(len(paths))
        return {path: self.blob_id(path) for path in paths}

    def _locate(self, pins: Sequence[Pin]) -> dict[Pin, Location]:
        blobs = self._blobs_now(pins)
        located: dict[Pin, Location] = {}
        remaining = []
        for pin in pins:
            if blobs[pin.target] == pin.blob or self._has_digest(pin):
                located[pin] = Location("fresh", pin.target, pin.lines)
            elif cached := self._recall(pin):
                located[pin] = cached
            else:
                remaining.append(pin)
        if remaining and self._is_worktree:
            located |= self._as_committed(remaining)
            remaining = [pin for pin in remaining if pin not in located]
        if remaining:
            from coherence_git.core.citations.tracking.tracker import Tracker

            tracked = Tracker(self._repo, self.kept).locate([pin.region for pin in remaining], self.snapshot)
            located |= zip(remaining, tracked, strict=True)
            self._remember({pin: located[pin] for pin in remaining})
        return located

    def _as_committed(self, pins: Sequence[Pin]) -> dict[Pin, Location]:
        """The places that uncommitted work has left alone. Unlike a search of the working tree, these are cached."""
        committed = CitationChecker(self.view)
        try:
            unedited = [pin for pin in pins if committed.blob_id(pin.target) == self.blob_id(pin.target)]
        except MissingObject:
            return {}
        # Lines that were cited before a commit had them may be in any working file.
        committed._locate([pin for pin in unedited if self.has_landed(pin)])
        return {pin: location for pin in unedited if (location := self._recall(pin))}

    def _has_digest(self, pin: Pin) -> bool:
        if pin.digest is None:
            return False
        try:
            data = self.snapshot.read(pin.target)
        except MissingObject:
            return False
        lines = split_lines(data or b"")
        return data is not None and pin.digest == text_digest(
            lines[pin.lines[0] - 1 : pin.lines[1]] if pin.lines else lines
        )

    def _recall(self, pin: Pin) -> Location | None:
        if (cached := self._index.recall("places", _cache_key(pin))) is None:
            return None
        version, state, path, lines = cached
        if self._is_worktree and path != pin.target and not self.has_landed(pin):
            return None
        is_current = version == self._version(pin, path)
        return Location(state, path, lines and (lines[0], lines[1])) if is_current else None

    def _remember(self, locations: dict[Pin, Location]) -> None:
        values = {
            _cache_key(pin): (self._version(pin, at.path), at.state, at.path, at.lines)
            for pin, at in locations.items()
            if at.state != "unknown" and (at.path == pin.target or not self._is_worktree)
        }
        self._index.remember("places", values)

    def _version(self, pin: Pin, path: str | None) -> list[str | None]:
        """A place in the same file holds for that version of the file. Any other holds only for this commit, and for
        a working tree on it that has edited neither the cited file nor the one where the text is now.
        """
        if path == pin.target:
            return [self.blob_id(path)]
        return [self.snapshot.commit, self.blob_id(pin.target), path and self.blob_id(path)]

    def commits_elsewhere(self, pins: Collection[Pin]) -> dict[Pin, CitationStatus]:
        """The states of those of these citations of commits whose commit is in this clone, but has not landed here."""
        present = set(self._repo.find_commits(pin.target for pin in pins))
        if not present or self.view.commit is None:
            return {}
        from coherence_git.git.history import list_ids

        beyond = set(list_ids(self._repo, [*present, f"^{self.view.commit}"]))
        elsewhere = (pin for pin in pins if pin.target in beyond and not self.view.copies_of(pin.target))
        return {pin: CitationStatus(pin, "unknown", reason=self._why_not_here(pin, _NO_SIGHTINGS)) for pin in elsewhere}

    def _landed_by_content(self, located: Mapping[Pin, Location]) -> set[Pin]:
        commit = self.view.commit
        if not located or commit is None:
            return set()
        versions = {pin: [commit, self.view.depth, location.path] for pin, location in located.items()}
        landed, unknown = self._recall_facts("has been here", versions)
        if unknown:
            from coherence_git.core.citations.ancestry import landed_by_content

            landed |= landed_by_content(self._repo, commit, {pin: located[pin] for pin in unknown})
            self._index.remember("has been here", {_cache_key(pin): [versions[pin], pin in landed] for pin in unknown})
        return landed

    def _edited_again(self, located: Mapping[Pin, Location]) -> set[Pin]:
        versions = {pin: [self.snapshot.blob_id(pin.target)] for pin in located if self._has_base(pin)}
        edited, unknown = self._recall_facts("edited again", versions)
        if unknown:
            from coherence_git.core.citations.ancestry import edited_again

            edited |= edited_again(self._repo, self.snapshot, {pin: located[pin] for pin in unknown})
            self._index.remember("edited again", {_cache_key(pin): [versions[pin], pin in edited] for pin in unknown})
        return edited

    def _recall_facts(self, space: str, versions: Mapping[Pin, list[Any]]) -> tuple[set[Pin], list[Pin]]:
        """The pins of which a fact is cached as true for this version, and those of which nothing is."""
        true, unknown = set(), []
        for pin, version in versions.items():
            cached_version, is_true = self._index.recall(space, _cache_key(pin)) or (None, False)
            if cached_version != version:
                unknown.append(pin)
            elif is_true:
                true.add(pin)
        return true, unknown

    @cached_property
    def _is_in_the_past(self) -> bool:
        return self.view.commit != self._repo.head().commit

    def _why_not_here(self, pin: Pin, sightings: Sightings) -> str:
        if pin.uncommitted and pin not in sightings.anywhere and self._has_base(pin):
            return "not committed yet"
        if self._repo.is_shallow and self._repo.objects.size(pin.commit or pin.target) is None:
            return "its commit is not in this shallow clone"
        return (
            "from a later commit, or a branch not merged here"
            if self._is_in_the_past
            else "from a branch not merged here"
        )


def _cache_key(pin: Pin) -> str:
    return f"{__version__} {pin.commit} {pin.blob} {pin}"
