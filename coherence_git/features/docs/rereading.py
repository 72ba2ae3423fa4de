"""Finding a known problem in a later version of its doc. No history is read, and only the code that is named."""

from collections.abc import Callable, Sequence
from functools import cached_property

from coherence_git.core.change import Change
from coherence_git.features.docs.model import DocProblem, DocReference, Subject
from coherence_git.features.docs.programs import ProjectNames, project_names
from coherence_git.features.docs.reading.document import DocPage
from coherence_git.features.docs.resolvers import RESOLVERS
from coherence_git.features.docs.revision import Archive
from coherence_git.features.docs.selection import doc_filter
from coherence_git.features.docs.settings import BASELINE_FILE, DocsSettings, ProblemKey, parse_baseline
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.git.timeline import Timeline, list_entries
from coherence_git.store.record import derive_id


def _key(reference: DocReference) -> str:
    """The owner tells one `3` from another. The line is left out, so that rewording it mends nothing."""
    return derive_id("w", reference.text, reference.subject.owner)


class Rereader:
    """The docs at the tip of a change."""

    def __init__(self, change: Change) -> None:
        self._settings = change.settings
        self._section = change.settings.section(DocsSettings)
        self._rules = CommitSnapshot(change.repo, change.target or change.tip)
        files = list_entries(change.repo, change.tip)
        self._now = Archive(change.repo, change.workspace.store.syntax, Timeline(files)).at(0)
        self._pages: dict[str, DocPage] = {}

    def key_of(self, problem: DocProblem) -> str:
        """Of words that were read in two ways, the more particular reading."""
        place = (problem.line, problem.column - 1, problem.text)
        there = [each for each in self.page(problem.path).references if (each.line, each.column, each.text) == place]
        if not there:
            return derive_id("w", problem.text, "")
        return _key(max(there, key=lambda each: each.subject.owner))

    def places_of(self, key: str, problem: DocProblem, written: Sequence[str]) -> list[DocProblem]:
        """The problem, on each line that still has it. `written` are the files that may have what it lacked."""
        if not self._is_checked(problem.path):
            return []
        page = self.page(problem.path)
        references = [each for each in page.references if _key(each) == key]
        files = [*filter(None, [problem.code_path]), *written]
        if any(self._is_back(subject, files) for subject in {each.subject for each in references}):
            return []
        places = (_moved_to(problem, each) for each in references if not page.is_excused(each))
        return [
            each
            for each in dict.fromkeys(places)
            if each.key not in self._baseline and not self._section.silences(each)
        ]

    def _is_back(self, subject: Subject, files: Sequence[str]) -> bool:
        resolver = RESOLVERS[subject.form]
        if not resolver.reads_old_code and resolver.holds(subject, self._now):
            return True
        site = resolver.find(subject, self._now.within(files))
        return site is not None and resolver.holds(subject, self._now.within([site.path]))

    def page(self, doc: str) -> DocPage:
        if doc not in self._pages:
            self._pages[doc] = DocPage(doc, self._now.doc_text(doc), self._project)
        return self._pages[doc]

    @cached_property
    def _project(self) -> ProjectNames:
        return project_names(self._now, self._section.programs)

    @cached_property
    def _is_checked(self) -> Callable[[str], bool]:
        return doc_filter(self._rules, self._settings)

    @cached_property
    def _baseline(self) -> set[ProblemKey]:
        return parse_baseline(self._rules.read(BASELINE_FILE) or b"")


def _moved_to(problem: DocProblem, reference: DocReference) -> DocProblem:
    """One with no message, as when another clone recorded it, gets a plain one here."""
    fate = f"is no longer true of {problem.code_path}" if problem.code_path else "does not exist"
    message = problem.message or f"`{reference.text}` {fate}"
    return problem._replace(line=reference.line, column=reference.column + 1, text=reference.text, message=message)
