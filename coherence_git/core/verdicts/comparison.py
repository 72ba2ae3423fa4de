"""Comparing the code that a claim was written about with the code as it is now."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from coherence_git.core.citations.checker import CitationStatus
from coherence_git.core.citations.kept_blobs import KeptBlobs
from coherence_git.core.findings.model import Use
from coherence_git.core.verdicts.definitions import judge_definition, judge_stored_value
from coherence_git.core.verdicts.file_edit import edit_between
from coherence_git.core.verdicts.files import SourceFiles
from coherence_git.core.verdicts.inert import is_only_reformatted
from coherence_git.core.verdicts.inside import judge_edit
from coherence_git.core.verdicts.model import Judgement, by_state, gravest
from coherence_git.core.verdicts.neighbours import Neighbours
from coherence_git.core.verdicts.outside import judge_surroundings, may_bear_on, may_find_anything
from coherence_git.core.verdicts.passage import read_alike
from coherence_git.core.verdicts.wording import Wording, read_wording
from coherence_git.git.snapshot import Snapshot
from coherence_git.store.credentials import is_credential_file
from coherence_git.store.store import Store
from coherence_git.syntax.source import Source


class ClaimComparison:
    """Judges claims by the files of one snapshot."""

    def __init__(self, store: Store, snapshot: Snapshot, kept: KeptBlobs) -> None:
        self.files = SourceFiles(store, snapshot, kept)
        self.is_provisional = False
        """Whether the last verdict rested on more than the files that its claim names, or lacked a blob."""

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.files)

    def judge(self, text: str, citations: Sequence[CitationStatus], uses: Sequence[Use]) -> Judgement:
        self.is_provisional = False
        judgement = gravest(each for citation in citations for each in self._of_citation(text, citation))
        if judgement.verdict in ("holds", "touched"):
            used = (each for use in uses for each in self._of_use(read_wording(text), use, citations))
            judgement = gravest([judgement, *used])
        if judgement.path and is_credential_file(judgement.path):
            return judgement._replace(reason=f"{judgement.path} was edited")
        return judgement

    def _of_citation(self, text: str, citation: CitationStatus) -> Iterator[Judgement]:
        pin = citation.pin
        if pin.kind != "file" or citation.state == "unknown":
            yield by_state(citation)
            return
        if citation.path and self.files.blob_id(citation.path) == pin.blob:
            return
        self.is_provisional |= not self.files.versions(citation)[0].text
        said = f"{text} {pin.quote or ''}"
        if not citation.is_stale and not may_bear_on(said, pin.excerpt, *self.files.versions(citation)):
            return
        old, new = self.files.passages(citation)
        if not (old.source.text and new.source.text):
            yield by_state(citation)
            return
        wording = read_wording(text, pin.quote or "")
        if not citation.is_stale and not may_find_anything(wording, old, new):
            return
        old, new = read_alike(old, new)
        if citation.is_stale:
            judgement, new = judge_edit(wording, old, new, pin.quote)
            if judgement.verdict != "holds" and old.code and is_only_reformatted(old.source, new.source):
                judgement = Judgement("holds", "only layout changed", citation.path, citation.lines)
            yield judgement
            if judgement.is_alarm or not may_bear_on(said, pin.excerpt, old.source, new.source):
                return
            if not may_find_anything(wording, old, new):
                return
        yield from self._followed(wording, judge_surroundings(wording, old, new), old.source, new.source.path)

    def _of_use(self, wording: Wording, use: Use, citations: Sequence[CitationStatus]) -> Iterator[Judgement]:
        users = [each for each in citations if each.path and use.name in self.files.now(each.path).text]
        if not users:
            return
        user, old = str(users[0].path), self.files.earlier(use.path, use.blob)
        is_own = use.path == users[0].pin.target
        home = user if is_own else use.path
        if not is_own and self._is_imported_anew(use.name, users[0]):
            home = self._home_of(use.name, user) or home
        if self.files.blob_id(home) == use.blob:
            return
        if not old.text:
            self.is_provisional = True
            yield from self._followed(wording, judge_stored_value(use, self.files.now(home)), old, user, use)
        elif not is_own:
            yield from self._followed(
                wording, judge_definition(wording, use.name, old, self.files.now(home)), old, user
            )

    def _is_imported_anew(self, name: str, citation: CitationStatus) -> bool:
        if self.files.blob_id(citation.path or "") == citation.pin.blob:
            return False
        if not edit_between(*self.files.versions(citation)).may_import_anew(name):
            return False
        before, after = (
            {each.module for each in source.imports if each.name == name} for source in self.files.versions(citation)
        )
        return before != after

    def _home_of(self, name: str, user: str) -> str | None:
        self.is_provisional = True
        return user if self.files.now(user).sketch.named(name) else self._neighbours.defining(user, [name]).get(name)

    def _followed(
        self, wording: Wording, judgements: Iterator[Judgement | str], old: Source, user: str, use: Use | None = None
    ) -> Iterator[Judgement]:
        """A name in place of a judgement is that of a definition which has left its file. It may only have moved."""
        for each in judgements:
            if isinstance(each, Judgement):
                yield each._replace(is_outside=True)
            elif home := self._home_of(each, user):
                source = self.files.now(home)
                moved = judge_stored_value(use, source) if use else judge_definition(wording, each, old, source)
                yield from (one._replace(is_outside=True) for one in moved if isinstance(one, Judgement))
            elif not any(each in (one.name, one.alias) for one in self.files.now(old.path).imports):
                yield Judgement("suspect", f"`{each}` is no longer defined", old.path, is_outside=True)
