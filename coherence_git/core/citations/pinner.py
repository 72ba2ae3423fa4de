"""Checking a citation against what it names, and pinning it."""

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from coherence_git.core.citations.links import open_link
from coherence_git.core.citations.pin import Pin, join_citation, split_citation, split_symbol, text_digest
from coherence_git.core.citations.places import Lines
from coherence_git.core.citations.tracking.line_numbers import Numbering
from coherence_git.core.citations.tracking.model import CONTEXT_LINES, count_twins, occurrences, split_lines
from coherence_git.git.filters import LFS
from coherence_git.git.objects import MissingObject, Unreadable, is_binary
from coherence_git.git.published import Content, Contents, Encrypted, hides_text, read_published
from coherence_git.git.snapshot import CommitSnapshot, Snapshot, WorktreeSnapshot
from coherence_git.store.credentials import is_credential_file, may_hold_credential
from coherence_git.store.kinds import SourceRecord
from coherence_git.store.record import only
from coherence_git.store.secrets import refuse_secret_lines
from coherence_git.store.store import Store
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB, check_size

if TYPE_CHECKING:
    from coherence_git.syntax.source import Source

MAX_CITED_FILE_BYTES = 32 * MIB
# A longer region is followed from its blob alone.
MAX_EXCERPT_CHARACTERS = 64 * 1024
_MAX_CHARACTERS = 2000


class _File(NamedTuple):
    """A cited file, as git would publish it."""

    blob: str
    lines: list[str] | None
    """None for a binary file."""
    is_converted: bool
    numbering: Numbering | None


class Pinner:
    """Pins citations in one snapshot. Paths are read from the caller's folder, or failing that from the top.

    Lines are given as their author sees them, and pinned as git would publish them. `allow_ciphertext` is for a
    commit's snapshot, in which an encrypted file is then pinned like any binary one.
    """

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        *,
        allow_ignored: bool = False,
        from_top: bool = False,
        allow_ciphertext: bool = False,
    ) -> None:
        self._store = store
        self._repo = store.repo
        self.snapshot = snapshot
        is_commit = isinstance(snapshot, CommitSnapshot)
        self._committed = snapshot if is_commit else CommitSnapshot(store.repo, snapshot.commit)
        self._committed_paths: Container[str] = ()
        self._allow_ignored = allow_ignored
        self._from_top = from_top
        self._read = lru_cache(maxsize=64)(self._read_file)
        self._source_of = lru_cache(maxsize=16)(self._parse)
        self._allow_ciphertext = allow_ciphertext
        self._contents = Contents(store.repo, snapshot)
        self._lines_of = lru_cache(maxsize=64)(lambda blob: split_lines(read_published(store.repo, blob) or b""))
        self._resolve_commit = lru_cache(maxsize=None)(self._repo.resolve_commit)
        self._size = lru_cache(maxsize=64)(snapshot.size)
        self._path_meant = lru_cache(maxsize=None)(self._find_path)

    def expect_many(self) -> None:
        """List the commit's files, which is quicker than looking up hundreds of them one by one."""
        self._committed_paths = self._committed.files()

    def pin(self, citation: str, quote: str | None = None) -> Pin:
        """InputError, saying what is wrong with it, unless the citation and its quote hold."""
        text: Sequence[str]
        if citation.startswith("commit:"):
            commit = self._resolve_commit(citation.removeprefix("commit:"))
            message = self._repo.objects.require(commit).partition(b"\n\n")[2]
            pin, text = Pin("commit", commit), split_lines(message)
        elif citation.startswith("source:"):
            pin, text = self._pin_source(*split_citation(citation.removeprefix("source:")))
        elif citation.startswith("repo:"):
            return self._pin_linked(citation, quote)
        else:
            pin, text = self._pin_typed(citation)
        if quote is not None and not (quote.strip() and _squeezed(quote) in _squeezed("\n".join(text))):
            raise InputError(f"the quote {one_line(quote, 60)!r} is not in {pin}", "copy it from the cited lines")
        return pin._replace(quote=quote)

    def pin_lines(self, path: str, lines: Lines | None) -> Pin:
        """For a path that is known to be from the top."""
        return self._pin_file(path, lines)[0]

    def _pin_typed(self, citation: str) -> tuple[Pin, Sequence[str]]:
        """A file's own name may end in what looks like a line number or a symbol."""
        typed, symbol = split_symbol(citation)
        if symbol is not None and not self._exists(self._path_meant(citation)):
            return self._pin_file(self._path_meant(typed), self._lines_of_symbol(self._path_meant(typed), symbol))
        typed, lines = split_citation(citation)
        if lines and not self._exists(self._path_meant(typed)) and self._exists(self._path_meant(citation)):
            typed, lines = citation, None
        return self._pin_file(self._path_meant(typed), lines)

    def _lines_of_symbol(self, path: str, symbol: str) -> Lines:
        """As their author sees them."""
        from coherence_git.core.citations.symbols import lines_of_symbol

        try:
            file = self._read(path)
        except Unreadable as error:
            raise InputError(f"{path} cannot be cited: {error.cause}", error.remedy) from None
        if file.lines is None:
            raise InputError(f"{path} is binary and has no definitions", "cite the whole file")
        lines = lines_of_symbol(self._source_of(path), symbol)
        return file.numbering.as_seen(lines) if file.numbering else lines

    def _parse(self, path: str) -> "Source":
        from coherence_git.syntax.source import Source

        return Source(path, "\n".join([*(self._read(path).lines or ()), ""]))

    def _find_path(self, typed: str) -> str:
        if typed in self._committed_paths and not self._repo.prefix and _is_plain(typed):
            return typed
        path = self._repo.relative_path(typed, from_top=self._from_top)
        if self._repo.prefix and not self._exists(path) and ".." not in typed.split("/"):
            from_top = self._repo.relative_path(typed, from_top=True)
            return from_top if self._exists(from_top) else path
        return path

    def _exists(self, path: str) -> bool:
        return self._size(path) is not None

    def _pin_linked(self, citation: str, quote: str | None) -> Pin:
        name, _, inner = citation.removeprefix("repo:").partition(":")
        with open_link(self._repo, name) as there:
            if inner.startswith("finding:"):
                return Pin("linked-finding", there.store.resolve(inner.removeprefix("finding:"), "finding"), repo=name)
            if not inner or inner.startswith(("commit:", "source:", "repo:")):
                raise InputError(f"{citation} is no citation", "write repo:NAME:PATH[:LINES] or repo:NAME:finding:ID")
            there.store.allow_secrets = self._store.allow_secrets
            pin = Pinner(there.store, there.snapshot, from_top=True).pin(inner, quote)
        return pin._replace(kind="linked-file", repo=name)

    def _pin_source(self, typed: str, lines: Lines | None) -> tuple[Pin, Sequence[str]]:
        source = only(SourceRecord, self._store.index.with_id(self._store.resolve(typed, "source")))[0]
        text = [] if source.binary else split_lines(source.body.encode())
        return Pin("source", source.id, lines), _cited(text, lines, f"source:{source.id}")

    def _pin_file(self, path: str, lines: Lines | None) -> tuple[Pin, Sequence[str]]:
        try:
            blob, text, is_converted, numbering = self._read(path)
        except Unreadable as error:
            committed_blob = self._committed.blob_id(path)
            if lines or committed_blob is None or committed_blob != self.snapshot.blob_id(path):
                raise InputError(f"{path} cannot be cited: {error.cause}", error.remedy) from None
            # An LFS pointer says all that is needed of a whole file.
            return Pin("file", path, None, self.snapshot.commit, committed_blob), []
        if text is None and lines:
            raise InputError(f"{path} is binary and has no lines", "cite the whole file")
        if lines and numbering:
            lines = _as_published(numbering, lines, path)
        cited = _cited(text or [], lines, path)
        pin = Pin("file", path, lines, self.snapshot.commit, blob, filtered=is_converted)
        if lines and sum(map(len, cited)) + len(cited) <= MAX_EXCERPT_CHARACTERS:
            assert text
            if not self._store.allow_secrets:
                refuse_secret_lines(text, lines, path)
            before, after = context_of(path, text, lines)
            pin = pin._replace(excerpt=tuple(cited), before=before, after=after, twins=count_twins(text, lines))
        elif text is not None:
            pin = pin._replace(digest=text_digest(cited))
        committed_blob = self._committed.blob_id(path)
        if committed_blob == blob:
            return pin, cited
        committed = self._lines_of(committed_blob) if committed_blob else None
        if text is not None and committed == text:
            # Only the line endings differ, as under core.autocrlf.
            return pin._replace(blob=committed_blob), cited
        is_committed = bool(lines and committed and occurrences(cited, committed) >= occurrences(cited, text or []))
        return pin._replace(uncommitted=not is_committed), cited

    def _read_file(self, path: str) -> _File:
        is_worktree = isinstance(self.snapshot, WorktreeSnapshot)
        size = self._size(path) if path else None
        if size is None and (not path or self.snapshot.is_folder(path)):
            raise InputError(f"{path or '.'} is a directory", "cite a file in it")
        check_size(size or 0, path, MAX_CITED_FILE_BYTES)
        content = self._contents.get(path)
        if content is None:
            where = "the working tree" if is_worktree else f"commit {(self.snapshot.commit or '')[:7]}"
            meant = [other for other in self._committed.files() if other.endswith(f"/{path}")]
            remedy = f"did you mean {listed(meant)}?" if meant else "check the path; a symbolic link cannot be cited"
            raise InputError(f"{path} is not a file in {where}", remedy)
        if is_worktree or not self._allow_ciphertext:
            self._refuse_encrypted(path, content)
        if is_worktree and not (self._allow_ignored or self._committed.blob_id(path) or path in self.snapshot.files()):
            raise InputError(f"{path} is ignored by git, or in a submodule", "pass --allow-ignored to store its lines")
        check_size(len(content.published), path, MAX_CITED_FILE_BYTES)
        lines = None if is_binary(content.published) else split_lines(content.published)
        numbering = Numbering(content) if content.is_renumbered else None
        return _File(content.blob, lines, bool(self._contents.filters.conversion(path)), numbering)

    def _refuse_encrypted(self, path: str, content: Content) -> None:
        """A commit's ciphertext may bear no mark. What its filter does to the working file then shows it."""
        filters = self._contents.filters
        name = filters.conversion(path).filter
        is_encrypted = content.is_encrypted
        if name and name != LFS and not is_encrypted and isinstance(self.snapshot, CommitSnapshot):
            with suppress(MissingObject):
                now = Contents(self._repo, WorktreeSnapshot(self._repo, None), filters).get(path)
                is_encrypted = now is not None and now.is_encrypted and hides_text(now.seen, content.published)
        if is_encrypted:
            raise Encrypted(path, name)


def _is_plain(path: str) -> bool:
    """Whether a committed path needs no respelling, and cannot be one of git's own or lead out of the repository."""
    return path.isascii() and not path.startswith(("/", ".")) and "/." not in path


def _as_published(numbering: Numbering, lines: Lines, path: str) -> Lines:
    _cited(numbering.seen, lines, path)
    published = numbering.as_published(lines)
    if published is None:
        cause = f"{join_citation(path, lines)} is not in what git would publish: the file's filter takes it out"
        raise InputError(cause, "cite lines that a commit keeps")
    return published


def _cited(text: Sequence[str], lines: Lines | None, name: str) -> Sequence[str]:
    if lines and lines[1] > len(text):
        cause = f"{join_citation(name, lines)} is out of range: it has {counted(len(text), 'line')}"
        raise InputError(cause, "correct the line numbers")
    return text[lines[0] - 1 : lines[1]] if lines else text


def _squeezed(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def context_of(path: str, text: Sequence[str], lines: Lines) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines before and after. Context must adjoin the citation, so each side stops at the first doubtful line."""
    if is_credential_file(path):
        return (), ()
    start, stop = lines[0] - 1, lines[1]
    upwards = range(start - 1, max(start - CONTEXT_LINES, 0) - 1, -1)
    downwards = range(stop, min(stop + CONTEXT_LINES, len(text)))
    return _harmless(text, upwards)[::-1], _harmless(text, downwards)


def _harmless(text: Sequence[str], positions: range) -> tuple[str, ...]:
    if sum(len(text[position]) for position in positions) > _MAX_CHARACTERS:
        return ()
    kept = takewhile(lambda position: not may_hold_credential(text, position), positions)
    return tuple(text[position] for position in kept)
