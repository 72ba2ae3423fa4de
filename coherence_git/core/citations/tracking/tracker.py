"""Says where regions are in a commit or in the working tree, and whether their text still holds."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from coherence_git.core.citations.kept_blobs import KeptBlobs
from coherence_git.core.citations.tracking.comparison import Comparison, Match
from coherence_git.core.citations.tracking.line_numbers import Numbering
from coherence_git.core.citations.tracking.model import MIN_SETTLED_SHARE, Location, Region, same_text, split_lines
from coherence_git.core.citations.tracking.origin import CitedText, follow_excerpt
from coherence_git.core.citations.tracking.text import NO_TEXT, Text
from coherence_git.core.citations.tracking.versions import Versions
from coherence_git.git.filters import Filters
from coherence_git.git.lfs import LfsObjectTooLarge
from coherence_git.git.objects import MissingObject, Unreadable, count_lines, is_binary
from coherence_git.git.published import is_ciphertext, read_published
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot, Snapshot
from coherence_git.util.errors import InputError
from coherence_git.util.progress import with_progress

if TYPE_CHECKING:
    from coherence_git.core.citations.tracking.elsewhere import Search

GONE = Location("gone", None, None)


def region_at(repo: Repository, commit: str, path: str, lines: tuple[int, int] | None = None) -> Region:
    """The region that `PATH[:LINES]` names at a commit. InputError if there is no such file or line."""
    snapshot = CommitSnapshot(repo, commit)
    blob = snapshot.blob_id(path)
    if blob is None:
        problem = "is a folder" if snapshot.is_folder(path) else "is not a file"
        raise InputError(f"{path or '.'} {problem} at {commit[:12]}", "name a file that this commit has")
    if lines and not 1 <= lines[0] <= lines[1]:
        raise InputError(f"{path}:{lines[0]}-{lines[1]} is not a range of lines", "count from 1, first line first")
    if lines and (data := read_published(repo, blob)) is not None:
        count = count_lines(data)
        if lines[1] > count:
            raise InputError(f"{path} ends at line {count} at {commit[:12]}", "cite lines that it has")
    return Region(path, lines, blob, commit)


class Tracker:
    def __init__(self, repo: Repository, kept: KeptBlobs | None = None) -> None:
        self._repo = repo
        self._kept = kept

    def locate(self, regions: Sequence[Region], target: Snapshot, *, in_own_files: bool = False) -> list[Location]:
        """A location for each region, in order. Each pair of versions is aligned once.

        Files are compared as git publishes them. Lines in a working tree are given as its author sees them.
        With `in_own_files`, what has left its file is gone, and no time is spent on searching the others.
        """
        # A quick command starts no process to read git's configuration, unless it has a reason to.
        reads_config = not self._repo.quick or any(region.filtered for region in regions)
        versions = Versions(
            self._repo, target, Filters(self._repo, reads_config=reads_config), self._kept or KeptBlobs()
        )
        versions.contents.expect(region.path for region in regions)
        # The old version of each file is sized and read, and the new one is read.
        self._repo.objects.expect_reads(3 * len({region.path for region in regions}))
        regions = list(map(versions.as_committed, regions))
        batch = _Batch(self._repo, versions)
        ordered = sorted(dict.fromkeys(regions), key=lambda region: (region.path, region.blob))
        by_file = [list(group) for _, group in groupby(ordered, key=lambda region: region.path)]
        for group in with_progress(by_file, "Following citations"):
            batch.look_in_own_file(group)
        if in_own_files:
            return [batch.locations.get(region, GONE) for region in regions]
        batch.look_elsewhere()
        located = {region: batch.as_seen(region) for region in ordered}
        return [located[region] for region in regions]


class _Batch:
    def __init__(self, repo: Repository, versions: Versions) -> None:
        self._repo = repo
        self._versions = versions
        self._target = versions.contents
        self._numbering = lru_cache(maxsize=4)(self._find_numbering)
        self._found_as_seen: set[Region] = set()
        self._lost: list[Region] = []
        self.locations: dict[Region, Location] = {}

    def look_in_own_file(self, regions: list[Region]) -> None:
        """The regions share a path, and are sorted by blob."""
        try:
            new_blob = self._target.blob_id(regions[0].path)
            is_converted = self._target.is_converted(regions[0].path)
            unconverted_blob = self._versions.target.blob_id(regions[0].path) if is_converted else new_blob
            for blob, group in groupby(regions, key=lambda region: region.blob):
                if blob in (new_blob, unconverted_blob):
                    fresh = {region: Location("fresh", region.path, region.lines) for region in group}
                    self.locations.update(fresh)
                    self._found_as_seen.update(fresh if blob == unconverted_blob else ())
                elif new_blob is None:
                    self._lost += group
                else:
                    self.locations.update(self._compare(list(group)))
        except (MissingObject, OSError) as error:
            for region in regions:
                self.locations.setdefault(region, _unreadable(region, error))

    def _compare(self, regions: list[Region]) -> Iterator[tuple[Region, Location]]:
        path = regions[0].path
        yield from ((region, self._whole_file(region, path)) for region in regions if region.lines is None)
        regions = [region for region in regions if region.lines]
        if not regions:
            return
        old = self._versions.old_text(regions[0].blob)
        if old is None:
            self._require_clear_text(path)
        comparison = Comparison(old or NO_TEXT, self._versions.new_text(path), path)
        for region in regions:
            origin = self._origin(region, old)
            if origin is None or origin.lines is None:
                yield region, _without_origin(region)
            elif match := self._same_before_filter(origin):
                self._found_as_seen.add(region)
                yield region, _location(region, path, match)
            else:
                match = follow_excerpt(origin, comparison.new) if origin.is_excerpt else comparison.follow(origin.lines)
                if match is None or self._may_be_stub(origin, match):
                    self._lost.append(region)
                yield region, _location(region, path, match) if match else GONE

    def _require_clear_text(self, path: str) -> None:
        """Text that was cited from the plain side of a cipher cannot be looked for in its output."""
        content = self._target.get(path)
        if content and is_ciphertext(content.readable):
            raise Unreadable("it is encrypted here")

    def _same_before_filter(self, origin: CitedText) -> Match | None:
        """An excerpt that was taken from a filter's input may hold lines that only the working file has."""
        if not origin.is_excerpt or origin.region.filtered:
            return None
        content = self._target.get(origin.region.path)
        if content is None or content.seen == content.readable:
            return None
        match = follow_excerpt(origin, Text(split_lines(content.seen)))
        return match if match and match.same else None

    def as_seen(self, region: Region) -> Location:
        at = self.locations[region]
        if not (at.path and at.lines) or region in self._found_as_seen:
            return at
        numbering = self._numbering(at.path)
        return at._replace(lines=numbering.as_seen(at.lines)) if numbering else at

    def _find_numbering(self, path: str) -> Numbering | None:
        try:
            content = self._target.get(path) if self._target.is_converted(path) else None
        except (MissingObject, OSError):
            return None
        return Numbering(content) if content and content.is_renumbered else None

    def _may_be_stub(self, origin: CitedText, match: Match) -> bool:
        """Only the old commit can show that a fuller copy in another file is new, and not an old twin."""
        is_slight = not match.same and match.share < MIN_SETTLED_SHARE and len(origin.lines or ()) > 1
        return is_slight and self._versions.root(origin.region.commit) is not None

    def look_elsewhere(self) -> None:
        if not self._lost:
            return
        from coherence_git.core.citations.tracking.elsewhere import Search

        try:
            search = Search(self._versions, self._lost, self._lost_origins())
        except (MissingObject, OSError) as error:
            for region in self._lost:
                if self.locations.get(region, GONE) == GONE:
                    self.locations[region] = _unreadable(region, error)
            return
        for region in self._lost:
            in_place = self.locations.get(region, GONE)
            try:
                self.locations[region] = self._searched(search, region, in_place)
            except (MissingObject, OSError) as error:
                self.locations[region] = _unreadable(region, error) if in_place == GONE else in_place

    def _lost_origins(self) -> Iterator[CitedText]:
        origins = (self._origin(region, self._versions.old_text(region.blob)) for region in self._lost)
        return filter(None, origins)

    def _searched(self, search: "Search", region: Region, in_place: Location) -> Location:
        origin = self._origin(region, self._versions.old_text(region.blob))
        if origin is None:
            copy = search.copy_of(region)
            return Location("moved", copy, region.lines) if copy else _without_origin(region)
        found = search.find(origin)
        if found and found.match is None:
            return self._whole_file(region, found.path)
        if found and found.match and (in_place == GONE or found.match.share > MIN_SETTLED_SHARE):
            return _location(region, found.path, found.match)
        if in_place == GONE and (unread := search.blind_spot(region)):
            return Location("unknown", None, None, f"it may have moved to {unread}, which this clone cannot read")
        return in_place

    def _origin(self, region: Region, old: Text | None) -> CitedText | None:
        if region.lines is None:
            return CitedText(region, old or NO_TEXT, None)
        first, last = region.lines
        if old and 1 <= first <= last <= len(old):
            return CitedText(region, old, range(first - 1, last))
        return CitedText.from_excerpt(region) if region.excerpt else None

    def _whole_file(self, region: Region, path: str) -> Location:
        if self._target.blob_id(path) != region.blob and not self._is_same_file(region.blob, path):
            return Location("changed", path, None)
        return Location("fresh" if path == region.path else "moved", path, None)

    def _is_same_file(self, blob: str, path: str) -> bool:
        try:
            content = self._target.get(path)
        except LfsObjectTooLarge:
            return False
        if content is None:
            return False
        old, new, blob_id = read_published(self._repo, blob), content.readable, self._repo.objects.blob_id
        if old is None:
            self._require_clear_text(path)
        if is_binary(new):
            return old == new
        if old is not None:
            return same_text(split_lines(old), split_lines(new))
        # Only the id is known, which can still show that nothing but the line endings differ.
        unix = new.replace(b"\r\n", b"\n")
        return blob in map(blob_id, (unix, unix.replace(b"\n", b"\r\n")))


def _location(region: Region, path: str, match: Match) -> Location:
    lines = (match.lines.start + 1, match.lines.stop)
    if not match.same:
        return Location("changed", path, lines)
    return Location("fresh" if (path, lines) == (region.path, region.lines) else "moved", path, lines)


def _without_origin(region: Region) -> Location:
    return Location("unknown", None, None, f"the cited lines of {region.path} are not in this clone")


def _unreadable(region: Region, error: MissingObject | OSError) -> Location:
    cause = error.cause if isinstance(error, MissingObject) else error.strerror
    if isinstance(error, Unreadable) and error.remedy:
        cause = f"{cause} ({error.remedy})"
    return Location("unknown", None, None, f"cannot follow {region.path}: {cause}")
