"""Which docs a commit may break. For most commits there are few or none, and the check has to parse each.

What each version of a doc refers to is cached, so a doc that has not changed is parsed here only once.
"""

import posixpath
from collections.abc import Iterator, Sequence

from coherence_git import __version__
from coherence_git.core.change import Change
from coherence_git.features.docs.model import Subject
from coherence_git.features.docs.selection import doc_filter
from coherence_git.features.docs.settings import DocsSettings
from coherence_git.features.docs.spelling import as_keys, keys_of
from coherence_git.git.history import FileChange
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.git.timeline import NOT_A_FILE, PathEdit, Timeline, TimelineStep, list_entries
from coherence_git.util.limits import MIB

_CACHE = "what docs refer to"


def docs_at_risk(change: Change) -> list[str]:
    """Those that it edits, and those that refer to something which it takes away."""
    is_checked = doc_filter(CommitSnapshot(change.repo, change.target or change.tip), change.settings)
    edited = [file.new_path for file in change.files if file.new_path and is_checked(file.new_path)]
    lost = _lost_keys(change)
    if not lost:
        return edited
    files = list_entries(change.repo, change.tip)
    others = [path for path, blob in files.items() if blob != NOT_A_FILE and is_checked(path) and path not in edited]
    return [*edited, *_referring_to(change, files, others, lost)] if others else edited


def _lost_keys(change: Change) -> set[bytes]:
    edits = [
        PathEdit(file.old_path, file.old_blob, None if file.is_rename else file.new_blob)
        for file in change.files
        if file.old_path and (file.old_path != file.new_path or _loses_lines(change, file))
    ]
    if not edits:
        return set()
    from coherence_git.features.docs.lost_words import lost_keys

    folders = {posixpath.dirname(edit.path) for edit in edits if edit.new is None}
    return lost_keys(change.repo, edits).union(keys_of(" ".join(folders)))


def _loses_lines(change: Change, file: FileChange) -> bool:
    objects, blobs = change.repo.objects, (file.old_blob, file.new_blob)
    if any((objects.size(blob) or 0) > MIB for blob in blobs if blob):
        return True
    old, new = (set((objects.read(blob) or b"").split(b"\n")) if blob else set() for blob in blobs)
    return not old <= new


def _referring_to(change: Change, files: dict[str, str], docs: Sequence[str], lost: set[bytes]) -> Iterator[str]:
    """Those with a reference that resolved among the edited files, and no longer does."""
    from coherence_git.features.docs.programs import project_names
    from coherence_git.features.docs.revision import Archive

    store, base = change.workspace.store, CommitSnapshot(change.repo, change.base)
    edits = [PathEdit(path, base.blob_id(path), files.get(path)) for path in sorted(change.paths)]
    archive = Archive(change.repo, store.syntax, Timeline(files, [TimelineStep(change.base, change.tip, edits)]))
    after = archive.at(0)
    project = project_names(after, change.settings.section(DocsSettings).programs)
    reader = [__version__, *map(sorted, project)]
    lost_words = set(map(bytes.decode, lost))
    for doc in docs:
        version, subjects = store.index.recall(_CACHE, doc) or (None, [])
        if version != [files[doc], *reader]:
            # Without its zero bytes, UTF-16 has the same keys.
            if lost.isdisjoint(as_keys(archive.read(files[doc]).replace(b"\0", b"")).split()):
                continue
            from coherence_git.features.docs.reading.document import DocPage

            found = dict.fromkeys(each.subject for each in DocPage(doc, after.doc_text(doc), project).references)
            subjects = [[b" ".join(keys_of(f"{each.name} {each.owner}")).decode(), *each[1:]] for each in found]
            store.index.remember(_CACHE, {doc: [[files[doc], *reader], subjects]})
        named = [Subject(doc, *fields) for keys, *fields in subjects if not lost_words.isdisjoint(keys.split())]
        if not named:
            continue
        from coherence_git.features.docs.resolvers import is_lost_by_last_step

        if any(is_lost_by_last_step(each, archive) for each in named):
            yield doc
