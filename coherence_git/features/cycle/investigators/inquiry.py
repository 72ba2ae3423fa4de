"""The repository at HEAD, as the investigators see it. Everything is read when first needed, and once."""

import posixpath
import re
import weakref
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cached_property, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from coherence_git.core.citations.pin import join_citation
from coherence_git.core.citations.tracking.model import CONTEXT_LINES, split_lines
from coherence_git.core.file_kinds import language_of
from coherence_git.core.surface import Surface
from coherence_git.core.workspace import Workspace
from coherence_git.git.history import Commit, FileChange, changes_between, changes_of, is_shallow_boundary, list_commits
from coherence_git.git.lfs import parse_pointer
from coherence_git.git.objects import MissingObject, is_binary
from coherence_git.git.process import GitError
from coherence_git.git.published import is_ciphertext
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.secrets import refuse_secret_lines
from coherence_git.text.encoding import decode_text
from coherence_git.util.display import counted
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB

MAX_COMMITS = 500
MAX_READ_BYTES = MIB

# The store refuses keys by their format. A password has none, so it is known by the name it stands beside.
_CREDENTIAL = re.compile(
    r"""(?:password|passwd|secret|token|api_?key)(?:["']\s*(?:[:,]|\)\s*or)|\s*(?::?=|:|\|\||\?\?))\s*["'][^"'\s]{6,}["']"""
    r"|(?:password|passwd|secret|token|api_?key)=[\w+/-]{8,}\s*$|://[^/\s:@]{1,80}:[^/\s@${]{3,200}@",
    re.IGNORECASE | re.MULTILINE,
)

P = ParamSpec("P")
T = TypeVar("T")


class CommitPaths(NamedTuple):
    """A commit, and the files that it touched."""

    commit: Commit
    paths: tuple[str, ...]
    """By the names that they have now."""


class Inquiry:
    """What an investigator may read: the files at HEAD and the latest commits. One serves a whole run of cycles."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.repo = workspace.repo
        if self.repo.is_partial:
            # It would otherwise fetch the past, blob by blob, to answer a question about it.
            self.repo = self.repo.reopened(self.repo.git.offline())
            weakref.finalize(self, self.repo.close)
        self.commit = workspace.head.commit
        self.snapshot = CommitSnapshot(self.repo, self.commit)
        self.memory: dict[Hashable, Any] = {}
        self._texts: dict[str, str] = {}

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.snapshot, self.workspace.settings)

    @cached_property
    def kinds(self) -> Mapping[str, str]:
        """Every file's kind by its name alone, shallowest first."""
        paths = sorted(self.snapshot.files(), key=lambda path: (path.count("/"), path))
        return {path: self.surface.kind_by_name(path) for path in paths}

    def paths(self, *kinds: str) -> list[str]:
        """The files of these kinds, such as `source`, `test`, `docs` or `config`."""
        return [path for path, kind in self.kinds.items() if kind in kinds]

    @cached_property
    def languages(self) -> Mapping[str, str]:
        """The language of each source and test file."""
        named = ((path, language_of(posixpath.basename(path))) for path in self.paths("source", "test"))
        return {path: language for path, language in named if language}

    @cached_property
    def scanned(self) -> Sequence[str]:
        """The source and test files that are read: all that this clone has, and that are not generated."""
        paths = list(self.languages)
        if self.repo.is_partial:
            paths = [path for path in paths if self.snapshot.size(path) is not None]
        return [path for path in paths if (info := self.surface.describe(path)) and info.kind in ("source", "test")]

    @property
    def scope(self) -> str:
        """What a summary must add when it speaks of files that were not all read."""
        if not self.repo.is_partial:
            return ""
        absent = sum(self.snapshot.size(path) is None for path in self.languages)
        return f" ({counted(absent, 'code file')} not in this clone)" if absent else ""

    def text(self, path: str) -> str:
        """Empty for a file that is absent, binary, encrypted, in LFS or very large."""
        if path not in self._texts:
            self._texts[path] = self.text_of(self.snapshot.files().get(path))
        return self._texts[path]

    def text_at(self, commit: str | None, path: str) -> str:
        try:
            return self.text_of(CommitSnapshot(self.repo, commit).blob_id(path))
        except MissingObject:
            return ""

    def text_of(self, blob: str | None) -> str:
        if blob is None or (self.repo.objects.size(blob) or 0) > MAX_READ_BYTES:
            return ""
        data = self.repo.objects.read(blob) or b""
        if parse_pointer(data) or is_ciphertext(data):
            return ""
        try:
            return decode_text(data, blob)
        except InputError:
            return ""

    def cite(self, path: str, first: int, last: int | None = None) -> str:
        """A citation of these lines.

        It is of the whole file, which stores no text, if they are near a secret or git numbers the lines differently.
        """
        data, last = self.snapshot.read(path) or b"", last or first
        lines = [] if is_binary(data) or parse_pointer(data) else split_lines(data)
        if not 1 <= first <= last <= len(lines) or data.count(b"\r") != data.count(b"\r\n"):
            return path
        try:
            refuse_secret_lines(lines, (first, last), path)
        except InputError:
            return path
        stored = lines[max(0, first - 1 - CONTEXT_LINES) : last + CONTEXT_LINES]
        return path if holds_credential("\n".join(stored)) else join_citation(path, (first, last))

    def cite_match(self, path: str, match: re.Match[str]) -> str:
        """Of the line on which a match in the file's text ends."""
        return self.cite(path, match.string.count("\n", 0, match.end() - 1) + 1)

    def cite_head(self) -> str:
        """For a fact about the whole repository, which no lines show."""
        return f"commit:{self.commit}"

    def commits(self, *revisions: str, paths: Collection[str] = (), most: int = MAX_COMMITS) -> list[Commit]:
        """Newest first, without merges. Empty where this clone lacks what is asked for."""
        wanted = revisions or filter(None, [self.commit])
        try:
            options = ("--no-merges", "--date-order", f"--max-count={most}")
            return list_commits(self.repo, wanted, *options, paths=list(paths))
        except GitError:
            return []

    def changes(self, commits: Sequence[Commit]) -> list[tuple[Commit, list[FileChange]]]:
        """Where a shallow clone ends, every file would seem new, so that commit is left out."""
        whole = [commit for commit in commits if not is_shallow_boundary(self.repo, commit)]
        try:
            changes = changes_of(self.repo, whole)
        except GitError:
            return []
        return [(commit, changes[commit.oid]) for commit in whole]

    @cached_property
    def history(self) -> Sequence[CommitPaths]:
        """The latest commits."""
        renamed: dict[str, str] = {}
        edits = []
        for commit, changes in self.changes(self.commits()):
            paths = {change: renamed.get(change.path, change.path) for change in changes}
            for change, path_now in paths.items():
                if change.is_rename and change.old_path:
                    renamed[change.old_path] = path_now
            edits.append(CommitPaths(commit, tuple(dict.fromkeys(paths.values()))))
        return edits

    def name_at(self, commit: str, path: str) -> str:
        """What a file of HEAD was called at an earlier commit."""
        try:
            is_same = CommitSnapshot(self.repo, commit).blob_id(path)
            changes = changes_between(self.repo, commit, self.commit) if self.commit and not is_same else []
        except (GitError, MissingObject):
            return path
        return next((change.old_path for change in changes if change.new_path == path and change.old_path), path)


def holds_credential(text: str) -> bool:
    return _CREDENTIAL.search(text) is not None


def remembered(compute: Callable[Concatenate[Inquiry, P], T]) -> Callable[Concatenate[Inquiry, P], T]:
    """Computed once for each inquiry, so that asking a question and answering it share the work."""

    @wraps(compute)
    def recall(inquiry: Inquiry, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, args, tuple(kwargs.items()))
        if key not in inquiry.memory:
            inquiry.memory[key] = compute(inquiry, *args, **kwargs)
        result: T = inquiry.memory[key]
        return result

    return recall
