"""What the newest step of a timeline breaks. No history is read, and of the code only what may have the words."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from coherence_git.features.docs.doc_history import DocHistory
from coherence_git.features.docs.model import DocProblem, DocReference, Subject
from coherence_git.features.docs.reading.document import DocPage
from coherence_git.features.docs.resolvers import RESOLVERS, is_lost_by_last_step, keys_for
from coherence_git.features.docs.resolvers.base import Breakage
from coherence_git.features.docs.resolvers.links import is_dead
from coherence_git.features.docs.revision import Archive
from coherence_git.features.docs.selection import code_role
from coherence_git.features.docs.spelling import parts_of, spellings
from coherence_git.features.docs.tracing import dead_links, in_order, problems_of, trace

# Each text slows git's search, and each file that it names has to be read.
_MOST_WHOLE_NAMES = 6
Search = Callable[[Sequence[str]], Iterable[str]]
"""Names the files that may have any of these texts after the step, in any case."""


class LastStepCheck:
    """`old_paths` has each doc that the step writes, with the path that it had before, or None if it is new."""

    def __init__(
        self, archive: Archive, pages: Mapping[str, DocPage], old_paths: Mapping[str, str | None], search: Search
    ) -> None:
        self._archive = archive
        self._pages = pages
        self._old_paths = old_paths
        self._search = search
        self._before, self._after = archive.at(1), archive.at(0)
        self._edited = [edit.path for edit in archive.timeline.steps[0].edits]

    def run(self, may_concern: Callable[[Subject], bool]) -> list[DocProblem]:
        """The references that it may concern and has broken, with the dead links that it adds."""
        places: dict[Subject, list[DocReference]] = {}
        for page in self._pages.values():
            for reference in page.references:
                places.setdefault(reference.subject, []).append(reference)
        suspects = [each for each in places if may_concern(each) and is_lost_by_last_step(each, self._archive)]
        dead = [each for each in places if each.form == "link" and self._is_newly_dead(each)]
        self._scan_for([*dead, *(each for subject in suspects for each in self._with_neighbours(subject))])
        problems = []
        for subject in suspects:
            if broken := self._breakage(subject):
                page = self._pages[subject.doc]
                standing = DocHistory(self._archive, subject.doc).standing(page, places[subject], 1)
                problems += problems_of(broken, page, standing)
        for subject in dead:
            # Only after the scan is it known whether a script makes the page.
            if is_dead(subject, self._after):
                problems += dead_links(self._pages[subject.doc], places[subject])
        return in_order(problems)

    def _with_neighbours(self, subject: Subject) -> list[Subject]:
        """A key in an example is judged together with the others there."""
        if subject.form != "key":
            return [subject]
        return [each.subject for each in self._pages[subject.doc].references if each.subject.form == "key"]

    def _breakage(self, subject: Subject) -> Breakage | None:
        resolver = RESOLVERS[subject.form]
        if resolver.holds(subject, self._after):
            return None
        site = resolver.find(subject, self._before.within(self._edited))
        return trace(self._archive, subject, site, 1) if site else None

    def _scan_for(self, subjects: Sequence[Subject]) -> None:
        words = {word for each in subjects for word in RESOLVERS[each.form].words(each)}
        needles = _needles(words)
        paths = self._search(needles) if needles else ()
        files = self._archive.timeline.files
        self._archive.scan(
            [(path, files[path]) for path in paths if path in files and code_role(path)],
            keys_for(subjects),
            "Reading code",
        )

    def _is_newly_dead(self, subject: Subject) -> bool:
        if (
            subject.doc not in self._old_paths
            or RESOLVERS["link"].holds(subject, self._after)
            or not is_dead(subject, self._after)
        ):
            return False
        earlier = self._old_paths[subject.doc]
        was_there = earlier is not None and subject.name in self._before.doc_text(earlier)
        return not (earlier and was_there and is_dead(subject._replace(doc=earlier), self._before))


def _needles(words: Collection[str]) -> list[str]:
    """Texts of which a file has one, in some case, if it has any of these words in any spelling."""
    # Of `server.port`, the code may have the last name apart from the rest.
    chains = (chain for word in words if (chain := re.findall(r"[\w-]*[A-Za-z0-9][\w-]*", word)))
    names = {name for chain in chains for name in (max(chain, key=len), chain[-1])}
    if len(names) > _MOST_WHOLE_NAMES:
        return sorted({max(parts_of(name), key=len) for name in names})
    return sorted({spelling.lower() for name in names for spelling in spellings(name)})
