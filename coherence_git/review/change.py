"""The change under review, as each source of diagnostics is shown it."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from coherence_git.citations.pin import Lines
from coherence_git.git.history import Commit, FileChange, changes_between, changes_of, list_commits, patch_between
from coherence_git.git.objects import count_lines
from coherence_git.review.ends import Ends
from coherence_git.review.patches import Hunk, read_series
from coherence_git.settings import Settings
from coherence_git.workspace import Workspace

# Any more might not fit on a command line.
_MAX_PATH_FILTER = 500


class Place(NamedTuple):
    """Changed lines, and how many lines away they are from those asked about."""

    lines: Lines
    distance: int


class _Edit(NamedTuple):
    """A run of changed lines at each end. Lines that one end lacks show on the line that follows them there."""

    old: Lines
    new: Lines


class Change:
    def __init__(self, workspace: Workspace, ends: Ends) -> None:
        self.repo = workspace.repo
        self.ends = ends
        self.workspace = workspace
        self.before = workspace.vantage_at(ends.base)
        self.after = workspace.vantage_at(ends.tip)
        self.files = changes_between(self.repo, ends.base, ends.tip)
        self.remarks: list[str] = []
        """For what a source has to say that is no diagnostic."""
        self._by_path = {file.path: file for file in self.files}
        self._renamed = {file.old_path: file.path for file in self.files if file.is_rename}
        self._edits: dict[str, list[_Edit]] = {}

    @cached_property
    def settings(self) -> Settings:
        """Never the change's own."""
        return self.workspace.settings_at(self.ends.target)

    @cached_property
    def commits(self) -> list[Commit]:
        """Oldest first."""
        return list_commits(self.repo, [self.ends.tip, f"^{self.ends.base}"], "--topo-order", "--reverse")

    @cached_property
    def paths(self) -> frozenset[str]:
        """Those that differ between the two ends."""
        return _paths_of(self.files)

    @cached_property
    def paths_on_the_way(self) -> frozenset[str]:
        """With those that one commit changed and a later one put back."""
        ordinary = [commit for commit in self.commits if len(commit.parents) == 1]
        each = changes_of(self.repo, ordinary, renames=False).values() if len(self.commits) > 1 else ()
        return self.paths.union(*map(_paths_of, each))

    def may_concern(self, cited_path: str) -> bool:
        """A cited file that the base lacks may have been renamed where no hook saw it, into a changed one."""
        return cited_path in self.paths_on_the_way or cited_path not in self.before.snapshot.files()

    def path_now(self, old_path: str) -> str:
        return self._renamed.get(old_path, old_path)

    def place(self, path: str, lines: Lines | None = None) -> Place:
        """The changed lines among these, or else the nearest one. With no lines, the file's first changed line."""
        self.read_edits([path])
        if not self._edits[path]:
            return Place(lines or (1, 1), 0)
        first, last = lines or (self._edits[path][0].new[0],) * 2
        start, end = min((edit.new for edit in self._edits[path]), key=lambda new: _gap(new, (first, last)))
        clamped = (min(max(first, start), end), max(min(last, end), start))
        return Place(clamped, _gap((start, end), (first, last)))

    def place_of_removal(self, path: str, old_lines: Lines | None) -> Lines:
        """The line that stands where these lines of the base were."""
        self.read_edits([path])
        nearest = min(self._edits[path], key=lambda edit: _gap(edit.old, old_lines or (1, 1)), default=None)
        return (nearest.new[0], nearest.new[0]) if nearest else (1, 1)

    def read_edits(self, paths: Iterable[str]) -> None:
        """Learn which lines of these files changed, in one git process."""
        unread = [path for path in paths if path not in self._edits]
        self._edits |= {path: [] for path in unread}
        wanted = _paths_of(file for file in map(self._by_path.get, unread) if file and file.new_path)
        if not wanted:
            return
        only = wanted if len(wanted) <= _MAX_PATH_FILTER else ()
        text = patch_between(self.repo, self.ends.base, self.ends.tip, only)
        for patch in (patch for patches in read_series(text, "git's diff") for patch in patches):
            if patch.new_path in wanted and patch.new_path:
                length = max(count_lines(self.after.snapshot.read(patch.new_path) or b""), 1)
                self._edits[patch.new_path] = [_edit(hunk, length) for hunk in patch.hunks]


def _paths_of(files: Iterable[FileChange]) -> frozenset[str]:
    return frozenset(path for file in files for path in (file.old_path, file.new_path) if path)


def _edit(hunk: Hunk, length: int) -> _Edit:
    old = (hunk.old_start + 1, hunk.old_start + max(len(hunk.old), 1))
    return _Edit(old, (min(hunk.new_start + 1, length), min(hunk.new_start + max(len(hunk.new), 1), length)))


def _gap(one: Lines, other: Lines) -> int:
    return max(one[0] - other[1], other[0] - one[1], 0)
