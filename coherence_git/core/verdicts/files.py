"""Reading the two versions of a file that a verdict compares."""

from functools import cached_property

from coherence_git.core.citations.checker import CitationStatus
from coherence_git.core.citations.kept_blobs import KeptBlobs
from coherence_git.core.citations.pin import Pin
from coherence_git.core.citations.tracking.line_numbers import Numbering
from coherence_git.core.verdicts.passage import Passage
from coherence_git.git.filters import Filters
from coherence_git.git.objects import Unreadable
from coherence_git.git.published import Content, Contents, is_ciphertext, read_published
from coherence_git.git.snapshot import CommitSnapshot, Snapshot
from coherence_git.store.store import Store
from coherence_git.syntax.source import Source


class SourceFiles:
    """The files of a snapshot as git would publish them, and earlier versions by their blobs."""

    def __init__(self, store: Store, snapshot: Snapshot, kept: KeptBlobs | None = None) -> None:
        self._kept = kept or KeptBlobs()
        self.snapshot = snapshot
        self._store = store
        self._blobs: dict[str, str | None] = {}

    @cached_property
    def _contents(self) -> Contents:
        repo = self._store.repo
        return Contents(repo, self.snapshot, Filters(repo, reads_config=not repo.quick))

    def blob_id(self, path: str) -> str | None:
        if path not in self._blobs:
            self._blobs[path] = self.snapshot.blob_id(path)
        return self._blobs[path]

    def published_id(self, path: str) -> str | None:
        return self._contents.blob_id(path)

    def _content(self, path: str) -> Content | None:
        try:
            return self._contents.get(path)
        except Unreadable:
            return None

    def data(self, path: str) -> bytes | None:
        """None for a file that is missing, cannot be read here, or is published only as ciphertext."""
        if isinstance(self.snapshot, CommitSnapshot) and (kept := self._kept.get(self.blob_id(path))):
            return None if is_ciphertext(kept) else kept
        content = self._content(path)
        return content.published if content and not content.is_encrypted else None

    def now(self, path: str) -> Source:
        return self._store.syntax.source_of_blob(path, self.blob_id(path), lambda: self.data(path))

    def earlier(self, path: str, blob: str | None) -> Source:
        """Empty when this clone lacks the blob."""
        store, kept = self._store, self._kept.get(blob)
        return store.syntax.source_of_blob(path, blob, lambda: kept or read_published(store.repo, blob or ""))

    def versions(self, citation: CitationStatus) -> tuple[Source, Source]:
        """The file that was cited, and the one where that text is now."""
        pin = citation.pin
        return self.earlier(pin.target, pin.blob), self.now(citation.path or pin.target)

    def passages(self, citation: CitationStatus) -> tuple[Passage, Passage]:
        """What was cited, and what stands in its place."""
        pin = citation.pin
        earlier, source = self.versions(citation)
        new = Passage(source, self._published_lines(citation)) if pin.lines else Passage.whole(source)
        old = Passage(earlier, pin.lines) if pin.lines else Passage.whole(earlier)
        if not earlier.text and pin.excerpt:
            old = _rebuilt(pin, new)
        return old, new

    def _published_lines(self, citation: CitationStatus) -> tuple[int, int] | None:
        content = self._content(citation.path) if citation.path and citation.pin.filtered else None
        if content and content.is_renumbered and citation.lines:
            return Numbering(content).as_published(citation.lines)
        return citation.lines


def _rebuilt(pin: Pin, new: Passage) -> Passage:
    """Without its blob, the old file is taken to be today's with the excerpt put back."""
    before, after = list(pin.before), list(pin.after)
    if new.lines:
        before, after = new.source.lines[: new.lines[0] - 1], new.source.lines[new.lines[1] :]
    text = "\n".join([*before, *pin.excerpt, *after, ""])
    return Passage(Source(pin.target, text), (len(before) + 1, len(before) + len(pin.excerpt)))
