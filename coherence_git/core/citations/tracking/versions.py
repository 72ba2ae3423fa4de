"""Reads the old and new versions of files, and says which files differ between them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from coherence_git.core.citations.kept_blobs import KeptBlobs
from coherence_git.core.citations.tracking.model import Region
from coherence_git.core.citations.tracking.text import Text
from coherence_git.git.filters import Filters
from coherence_git.git.history import changes_between
from coherence_git.git.objects import MissingObject
from coherence_git.git.published import Contents, read_published
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot, Snapshot

KEPT_TEXTS = 64


class Versions:
    """However many source commits there are, comparing their trees takes at most one git process."""

    def __init__(self, repo: Repository, target: Snapshot, filters: Filters, kept: KeptBlobs) -> None:
        self._repo = repo
        self.target = target
        self.contents = Contents(repo, target, filters)
        self._checked_out_from = lru_cache(maxsize=None)(self._find_checked_out_from)
        self._size = lru_cache(maxsize=None)(repo.objects.size)
        self.old_text = lru_cache(maxsize=KEPT_TEXTS)(self._read_old)
        self.new_text = lru_cache(maxsize=KEPT_TEXTS)(self._read_new)
        self._roots: dict[str | None, str | None] = {None: None}
        self._kept = kept
        self._old_blobs: dict[tuple[str | None, str], str | None] = {}

    def _read_old(self, blob: str) -> Text | None:
        data = self._kept.get(blob) or read_published(self._repo, blob)
        self._kept.keep(blob, data)
        return None if data is None else Text.from_bytes(data)

    def _read_new(self, path: str) -> Text:
        if isinstance(self.target, CommitSnapshot) and (data := self._kept.get(self.target.blob_id(path))):
            return Text.from_bytes(data)
        content = self.contents.get(path)
        if content and isinstance(self.target, CommitSnapshot):
            self._kept.keep(content.blob, content.published)
        return Text.from_bytes(content.readable if content else b"")

    def searchable(self, path: str, blob: str, limit: int) -> bytes:
        """As `Contents.searchable`."""
        if isinstance(self.target, CommitSnapshot) and (data := self._kept.get(blob)):
            return data if len(data) <= limit else b""
        return self.contents.searchable(path, blob, limit)

    def as_committed(self, region: Region) -> Region:
        """A region that names the working-tree form of a converted file, with the blob that this was made from."""
        if region.filtered or self._size(region.blob) is not None:
            return region
        blob = self._checked_out_from(region.commit, region.path, region.blob)
        return region._replace(blob=blob) if blob else region

    def _find_checked_out_from(self, commit: str | None, path: str, working_blob: str) -> str | None:
        try:
            root = self.root(commit)
            blob = self.blob_in(root, path) if root else None
        except MissingObject:
            return None
        if blob is None:
            return None
        data = self.contents.filters.checked_out(path, blob) or read_published(self._repo, blob)
        return blob if data is not None and self._repo.objects.blob_id(data) == working_blob else None

    def root(self, commit: str | None) -> str | None:
        """The commit's tree, if this clone has it."""
        if commit and commit not in self._roots:
            try:
                tree = self._repo.objects.root_tree(commit)
                self._repo.objects.tree(tree)
                self._roots[commit] = tree
            except MissingObject:
                self._roots[commit] = None
        return self._roots.get(commit)

    def blob_in(self, root: str, path: str) -> str | None:
        if (root, path) in self._old_blobs:
            return self._old_blobs[root, path]
        entry = self._repo.objects.entry(root, path)
        return entry.oid if entry and entry.is_file else None

    def files_beside(self, root: str, path: str) -> dict[str, str]:
        """The other files of a path's folder, by name."""
        folder, _, name = path.rpartition("/")
        entry = self._repo.objects.entry(root, folder)
        entries = self._repo.objects.tree(entry.oid) if entry and entry.is_tree else {}
        return {other: found.oid for other, found in entries.items() if found.is_file and other != name}

    def differing(self, roots: Iterable[str | None]) -> dict[str, str]:
        """The target's files that at least one of these trees lacks or has otherwise. None is the empty tree."""
        distinct = set(roots)
        base = self.root(self.target.commit)
        if None in distinct or base is None:
            return dict(self.target.files())
        files = dict(self._differing_from(distinct, base))
        if isinstance(self.target, CommitSnapshot):
            return files
        committed = CommitSnapshot(self._repo, self.target.commit).files()
        return {
            path: blob for path, blob in self.target.files().items() if path in files or committed.get(path) != blob
        }

    def _differing_from(self, roots: set[str | None], base: str) -> Iterator[tuple[str, str]]:
        """Git compares one pair of trees faster, but cannot share the work between thousands."""
        if len(roots) == 1:
            [old] = roots
            changes = changes_between(self._repo, old, base, renames=False)
            self._old_blobs |= {(old, change.path): change.old_blob for change in changes}
            return ((change.path, change.new_blob) for change in changes if change.new_blob)
        seen: set[tuple[str, str | None]] = set()
        return (file for root in roots for file in self._differing(root, base, "", seen))

    def _differing(
        self, old: str | None, new: str, prefix: str, seen: set[tuple[str, str | None]]
    ) -> Iterator[tuple[str, str]]:
        if (prefix, old) in seen:
            return
        seen.add((prefix, old))
        before = self._repo.objects.tree(old) if old else {}
        for name, entry in self._repo.objects.tree(new).items() - before.items():
            if entry.is_file:
                yield prefix + name, entry.oid
            elif entry.is_tree:
                was = before.get(name)
                yield from self._differing(
                    was.oid if was and was.is_tree else None, entry.oid, f"{prefix}{name}/", seen
                )
