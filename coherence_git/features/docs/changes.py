"""The problems that one change causes. It reads the files that change, and the docs with words from them."""

import posixpath
from collections.abc import Collection, Iterator
from functools import partial

from coherence_git.core.change import Change
from coherence_git.features.docs.last_step import LastStepCheck
from coherence_git.features.docs.lost_words import lost_keys
from coherence_git.features.docs.model import DocProblem, Subject
from coherence_git.features.docs.programs import project_names
from coherence_git.features.docs.reading.document import DocPage
from coherence_git.features.docs.revision import Archive, folders_above
from coherence_git.features.docs.selection import doc_filter, doc_format
from coherence_git.features.docs.settings import BASELINE_FILE, DocsSettings, parse_baseline
from coherence_git.features.docs.spelling import as_keys, keys_of
from coherence_git.git.search import STAGED, files_holding
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.git.timeline import NOT_A_FILE, PathEdit, Timeline, TimelineStep, edited, list_entries


def check_change(change: Change, docs: Collection[str] | None = None) -> list[DocProblem]:
    """What was right in the docs at the base and is wrong at the tip, with the dead links that the change adds.

    Lines are those of the tip, or of the index for a staged change. `since` is the commit in the range that did it, or
    None if it is staged. The baseline is read where the settings are, so that a change cannot accept its own problems.
    With `docs`, no other doc is read.
    """
    if change.base is None:
        return []
    repo = change.repo
    edits = _edits_of(change)
    lost = lost_keys(repo, edits)
    if not lost and not any(doc_format(edit.path) for edit in edits):
        return []
    files = edited(list_entries(repo, change.base), edits)
    is_one_commit = change.tip is None or [commit.parents for commit in change.commits] == [(change.base,)]
    step = TimelineStep(change.base, change.tip, edits, is_one_commit)
    archive = Archive(repo, change.workspace.store.syntax, Timeline(files, [step]))
    rules = CommitSnapshot(repo, change.target or change.tip or change.base)
    section = change.settings.section(DocsSettings)
    problems = _ChangeCheck(change, archive, rules).run(lost, docs)
    baseline = parse_baseline(rules.read(BASELINE_FILE) or b"") if problems else set()
    return [each for each in problems if each.key not in baseline and not section.silences(each)]


def _edits_of(change: Change) -> list[PathEdit]:
    old = {file.old_path: file.old_blob for file in change.files if file.old_path}
    new = {file.new_path: file.new_blob for file in change.files if file.new_path}
    return [PathEdit(path, old.get(path), new.get(path)) for path in sorted({*old, *new})]


class _ChangeCheck:
    def __init__(self, change: Change, archive: Archive, rules: CommitSnapshot) -> None:
        self._change = change
        self._archive = archive
        self._rules = rules
        self._after = archive.at(0)
        self._edits = archive.timeline.steps[0].edits
        self._edited = [edit.path for edit in self._edits]

    def run(self, lost: set[bytes], docs: Collection[str] | None) -> list[DocProblem]:
        lost = lost | set(self._lost_folders())
        change = self._change
        old_paths = {file.new_path: file.old_path for file in change.files if file.new_path}
        search = partial(files_holding, change.repo, change.tip or STAGED, any_case=True, must_be_complete=True)
        check = LastStepCheck(self._archive, self._pages(lost, docs), old_paths, search)
        return check.run(lambda subject: self._may_concern(subject, lost))

    def _lost_folders(self) -> Iterator[bytes]:
        folders = {folder for path, _, new in self._edits if not new for folder in folders_above(path)}
        return (
            key for folder in folders if not self._after.exists(folder) for key in keys_of(posixpath.basename(folder))
        )

    def _pages(self, lost: set[bytes], among: Collection[str] | None) -> dict[str, DocPage]:
        is_checked = doc_filter(self._rules, self._change.settings)
        files = self._archive.timeline.files
        paths = files if among is None else among
        docs = [path for path in paths if files.get(path, NOT_A_FILE) != NOT_A_FILE and doc_format(path)]
        self._archive.prefetch(map(self._after.blob, docs) if lost else ())
        docs = [doc for doc in docs if (doc in self._edited or self._has_any(doc, lost)) and is_checked(doc)]
        if not docs:
            return {}
        project = project_names(self._after, self._change.settings.section(DocsSettings).programs)
        return {doc: DocPage(doc, self._after.doc_text(doc), project) for doc in docs}

    def _has_any(self, doc: str, lost: set[bytes]) -> bool:
        # Without its zero bytes, UTF-16 has the same keys, and no doc needs to be decoded.
        return bool(lost) and not lost.isdisjoint(
            as_keys(self._archive.read(self._after.blob(doc)).replace(b"\0", b"")).split()
        )

    def _may_concern(self, subject: Subject, lost: set[bytes]) -> bool:
        about = subject.owner if subject.form in ("default", "placement") else ""
        keys = keys_of(f"{subject.name} {about}")
        if subject.form == "link":
            return subject.doc in self._edited or not lost.isdisjoint(keys)
        return not lost.isdisjoint(keys)
