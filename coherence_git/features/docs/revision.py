"""The repository at one moment of its history, as a reference is looked up in it. Nothing is checked out."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, cached_property, lru_cache

from coherence_git.features.docs.code_text import CodeText, Occurrence
from coherence_git.features.docs.selection import MAX_READ_BYTES, CodeRole, code_role, doc_format
from coherence_git.features.docs.spelling import as_keys, keys_of
from coherence_git.features.docs.word_index import LostLines, WordIndex
from coherence_git.git.objects import is_binary
from coherence_git.git.repository import Repository
from coherence_git.git.timeline import NOT_A_FILE, PathEdit, Timeline, local_objects, stream_blobs
from coherence_git.syntax.cache import SyntaxCache
from coherence_git.syntax.model import Outline
from coherence_git.syntax.source import Source
from coherence_git.text.encoding import TextFile
from coherence_git.util.errors import InputError
from coherence_git.util.patterns import matcher
from coherence_git.util.progress import with_progress

_KEPT_BYTES = 100_000_000
MANIFESTS = (
    "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts",
    "composer.json", "Gemfile", "deno.json", "mix.exs", "pubspec.yaml", "Package.swift",
)  # fmt: skip


class Archive:
    """A timeline's blobs, and which of them hold the words that the docs use."""

    def __init__(
        self,
        repo: Repository,
        syntax: SyntaxCache,
        timeline: Timeline,
        unsaved: Mapping[str, bytes] | None = None,
        *,
        may_fetch: bool = True,
    ) -> None:
        self.repo = repo
        self.syntax = syntax
        self.timeline = timeline
        self._fetches = may_fetch and repo.is_partial
        self._local = local_objects(repo) if repo.is_partial and not may_fetch else None
        self.missing: set[str] = set()
        """Blobs that were asked for, and that this clone lacks."""
        self.words = WordIndex()
        self._kept = dict(unsaved or {})
        self._kept_bytes = 0
        self.code = lru_cache(maxsize=2048)(self._read_code)
        self.doc = lru_cache(maxsize=1024)(self._read_doc)
        self.keys_text = lru_cache(maxsize=1024)(self._read_keys)
        self.names_like = cache(self._find_names_like)
        self.doc_edits = lru_cache(maxsize=None)(self._find_doc_edits)

    def read(self, blob: str | None) -> bytes:
        """Empty for what has no text, is too large to be written by hand, or is not in this clone."""
        if blob is None or blob == NOT_A_FILE or blob in self.missing:
            return b""
        data = self._kept.get(blob)
        if data is None:
            data = self.repo.objects.read(blob) if self._is_local(blob) else None
            self._keep(blob, data)
        return data if data and len(data) <= MAX_READ_BYTES else b""

    def _is_local(self, blob: str) -> bool:
        return self._local is None or blob in self._local

    def _keep(self, blob: str, data: bytes | None) -> None:
        if data is None:
            self.missing.add(blob)
        elif blob not in self._kept and self._kept_bytes < _KEPT_BYTES and len(data) <= MAX_READ_BYTES:
            self._kept[blob] = data
            self._kept_bytes += len(data)

    def _read_code(self, path: str, blob: str | None) -> CodeText:
        return CodeText(path, Source.from_bytes(path, self.read(blob)).text)

    def _read_doc(self, blob: str | None) -> TextFile:
        try:
            return TextFile.from_bytes(self.read(blob), "the doc")
        except InputError:
            return TextFile("")

    def _read_keys(self, blob: str | None) -> bytes:
        return as_keys(self.read(blob))

    def _find_doc_edits(self, step: int) -> list[PathEdit]:
        return [edit for edit in self.timeline.steps[step].edits if edit.old and doc_format(edit.path)]

    def scan(self, versions: Iterable[tuple[str, str]], keys: Collection[bytes], description: str) -> None:
        """Note which of these paths and blobs have each key. A version is scanned once, so give every key at once."""
        unread = sorted(each for each in set(versions) - self.words.scanned if each[1] != NOT_A_FILE)
        self.words.scanned.update(unread)
        wanted, lost = set(keys), None
        contents = zip(unread, self._contents([blob for _, blob in unread]), strict=True)
        for (path, blob), data in with_progress(contents, description, total=len(unread)):
            if data is None:
                self.missing.add(blob)
            elif len(data) <= MAX_READ_BYTES and not is_binary(data):
                current = self.timeline.files.get(path)
                if blob == current:
                    found = wanted.intersection(as_keys(data).split())
                else:
                    lost = lost if lost and lost.path == path else LostLines(path, self.read(current), wanted)
                    found = lost.keys_in(data)
                if found:
                    self.words.add(path, blob, found, is_current=blob == current)
                    self._keep(blob, data)

    def prefetch(self, blobs: Iterable[str | None]) -> None:
        """Many blobs cost far less together than one by one."""
        wanted = sorted({blob for blob in blobs if blob and blob != NOT_A_FILE})
        for blob, data in zip(wanted, self._contents(wanted), strict=True):
            self._keep(blob, data)

    def _contents(self, blobs: Sequence[str]) -> Iterator[bytes | None]:
        if self._fetches:
            yield from map(self.read, blobs)
            return
        known = {blob: self._kept.get(blob) for blob in blobs if blob in self._kept or not self._is_local(blob)}
        with closing(stream_blobs(self.repo, [blob for blob in blobs if blob not in known])) as streamed:
            for blob in blobs:
                yield known[blob] if blob in known else next(streamed)[1]

    def beside(self, timeline: Timeline) -> "Archive":
        """Another timeline of the same repository."""
        other = Archive(self.repo, self.syntax, timeline)
        other._fetches, other._local = self._fetches, self._local
        return other

    def extend(self, timeline: Timeline) -> None:
        """Take a timeline that reaches further back from the same files."""
        self.timeline = timeline
        for cached in ("paths", "by_last_name"):
            self.__dict__.pop(cached, None)
        self.names_like.cache_clear()

    @cached_property
    def paths(self) -> list[str]:
        """Of every age, sorted."""
        return sorted({*self.timeline.files, *self.timeline.edited_at})

    @cached_property
    def links(self) -> list[str]:
        """Symbolic links and submodules, behind which anything may be."""
        return [path for path, blob in self.timeline.files.items() if blob == NOT_A_FILE]

    @cached_property
    def by_last_name(self) -> dict[str, list[str]]:
        """The files and folders of every age."""
        found: dict[str, list[str]] = {}
        folders = {""}
        for path in self.paths:
            while path not in folders:
                folder, _, name = path.rpartition("/")
                found.setdefault(name, []).append(path)
                folders.add(path)
                path = folder
        return found

    def _find_names_like(self, patterns: tuple[str, ...]) -> list[str]:
        """The last names that are among these, where `*.mk` stands for any with that ending."""
        endings = tuple(each[1:] for each in patterns if each.startswith("*"))
        return [name for name in self.by_last_name if name in patterns or name.endswith(endings)]

    def at(self, age: int) -> "Revision":
        return Revision(self, age)


class Revision:
    """The files at one age. With `among`, words are sought in those files alone, scanned or not."""

    def __init__(self, archive: Archive, age: int, among: Sequence[str] | None = None) -> None:
        self.archive = archive
        self.age = age
        self.among = among
        self._packages: dict[str, str] = {}

    def within(self, paths: Iterable[str]) -> "Revision":
        return Revision(self.archive, self.age, list(dict.fromkeys(paths)))

    def blob(self, path: str) -> str | None:
        return self.archive.timeline.blob(path, self.age)

    def files_under(self, folder: str) -> Iterator[str]:
        paths, prefix = self.archive.paths, f"{folder}/" if folder else ""
        for position in range(bisect_left(paths, prefix), len(paths)):
            if not paths[position].startswith(prefix):
                return
            if self.blob(paths[position]):
                yield paths[position]

    def exists(self, path: str) -> bool:
        """As a file, a folder, or something behind a link or inside a submodule."""
        if self.blob(path) or any(self.files_under(path)):
            return True
        return any(path.startswith(f"{link}/") and self.blob(link) for link in self.archive.links)

    def ending_with(self, tail: str) -> Iterator[str]:
        named = self.archive.by_last_name.get(posixpath.basename(tail), ())
        return (path for path in named if f"/{path}".endswith(f"/{tail}") and self.exists(path))

    def package_of(self, path: str) -> str:
        """The nearest folder above it that has a manifest, or else the top."""
        folder = posixpath.dirname(path)
        if folder not in self._packages:
            has_manifest = not folder or any(self.blob(f"{folder}/{name}") for name in MANIFESTS)
            self._packages[folder] = folder if has_manifest else self.package_of(folder)
        return self._packages[folder]

    def is_ignored(self, path: str) -> bool:
        return any(
            _ignore_rules(self.code(posixpath.join(folder, ".gitignore")).text)(name)
            for folder in folders_above(path)
            if self.blob(posixpath.join(folder, ".gitignore"))
            for name in (path[len(folder) :].lstrip("/"), path[len(folder) :].lstrip("/") + "/-")
        )

    def code(self, path: str) -> CodeText:
        return self.archive.code(path, self.blob(path))

    def doc_text(self, path: str) -> str:
        return self.archive.doc(self.blob(path)).text

    def is_readable(self, doc: str) -> bool:
        blob = self.blob(doc)
        return bool(self.archive.doc(blob).to_bytes()) or blob == self.archive.repo.objects.blob_id(b"")

    def outline(self, path: str) -> Outline:
        blob = self.blob(path)
        return self.archive.syntax.outline_of_blob(path, blob, lambda: self.archive.read(blob))

    def holders(self, words: str, role: CodeRole = "product") -> Iterator[str]:
        """The files of code that have each of these words, in any spelling.

        In the past, only the lines that a file has since lost count. What the others have is still there.
        """
        keys = keys_of(words)
        if self.among is not None:
            paths = (path for path in self.among if code_role(path) == role)
            return (path for path in paths if all(key in self.archive.keys_text(self.blob(path)) for key in keys))
        versions = self.archive.words.having(keys, role, is_current=self.age == 0)
        return (path for path, blob in versions if self.age == 0 or self.blob(path) == blob)

    def spelling_it(self, word: str, role: CodeRole = "product") -> Iterator[CodeText]:
        """The files of code that have a word in just this spelling."""
        written = word.encode(errors="replace")
        return (self.code(path) for path in self.holders(word, role) if written in self.archive.read(self.blob(path)))

    def occurrences(self, word: str, role: CodeRole = "product") -> Iterator[tuple[CodeText, Occurrence]]:
        """Those that are in no comment."""
        for code in self.spelling_it(word, role):
            yield from ((code, found) for found in code.find(word) if found.is_live)


def folders_above(path: str) -> Iterator[str]:
    """Nearest first. The last is the top, which is the empty string."""
    while path:
        path = posixpath.dirname(path).rstrip("/")
        yield path


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


@lru_cache(maxsize=64)
def _ignore_rules(text: str) -> Callable[[str], bool]:
    return matcher(text.split("\n"))
