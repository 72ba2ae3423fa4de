"""Which retractions apply at a commit: those that say "this was wrong", and those whose cause has landed.

A retraction also applies where the finding's own code has not landed, since the finding says nothing there.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from coherence_git import __version__
from coherence_git.core.citations.checker import STALE, CitationChecker, CitationStatus
from coherence_git.core.citations.pin import Pin
from coherence_git.core.findings.causes import Cause, CitationEdit, cause_of
from coherence_git.core.findings.check import check_findings, check_pinnings
from coherence_git.core.findings.model import Finding, Pinning, read_findings
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.kinds import ConfirmationRecord, FindingRecord, RetractionRecord, SightingRecord
from coherence_git.store.record import only
from coherence_git.store.view import StoreView

# How many versions of a file, from the one that broke a citation on, are searched for a retraction's cause.
_MAX_VERSIONS = 50


class _Ending(NamedTuple):
    finding: Finding
    retraction: RetractionRecord
    cause: Cause


class _Sought(NamedTuple):
    """An edit that the files do not show now, but may have shown earlier."""

    pin: Pin
    edit: CitationEdit


def with_endings(checker: CitationChecker, findings: Sequence[Finding]) -> list[Finding]:
    """The findings, each with the retraction that applies. Of several, one that names a successor says most."""
    applying = _applying(checker, findings)
    results = []
    for finding in findings:
        own = [retraction for retraction in finding.retractions if retraction.key in applying]
        chosen = min(own, key=lambda retraction: retraction.superseded_by is None, default=None)
        results.append(finding.ended_by(chosen) if chosen else finding)
    return results


def retractions_applying(checker: CitationChecker, finding: Finding) -> list[RetractionRecord]:
    applying = _applying(checker, [finding])
    return [retraction for retraction in finding.retractions if retraction.key in applying]


def _applying(checker: CitationChecker, findings: Sequence[Finding]) -> set[str]:
    """The keys of the retractions that apply."""
    applying = set()
    doubtful = []
    for finding in findings:
        for retraction in finding.retractions:
            if cause := cause_in_doubt(checker.view, finding, retraction):
                doubtful.append(_Ending(finding, retraction, cause))
            else:
                applying.add(retraction.key)
    for landed in (
        _landed_with_a_copy,
        _landed_by_edits,
        _landed_with_successor,
        _landed_outside,
        _with_code_elsewhere,
    ):
        if remaining := [ending for ending in doubtful if ending.retraction.key not in applying]:
            applying.update(ending.retraction.key for ending in landed(checker, remaining))
    return applying


def cause_in_doubt(view: StoreView, finding: Finding, retraction: RetractionRecord) -> Cause | None:
    """The retraction's cause, if only the code can say whether it has landed. None when the records show it has."""
    if any(sighting.ending == retraction.key for sighting in only(SightingRecord, finding.history)):
        return None
    cause = cause_of(view, finding, retraction)
    if cause and cause.commit and view.store.index.is_source(cause.commit) and view.is_ancestor(cause.commit):
        return None
    return cause


def _landed_with_a_copy(checker: CitationChecker, endings: Sequence[_Ending]) -> Iterator[_Ending]:
    """Those whose commit was rewritten into an ancestor that does change the cited text."""
    for ending in endings:
        original = ending.cause.commit
        pinnings = [[pin for pin in pinning.pins if pin.kind == "file"] for pinning in ending.finding.pinnings]
        for copy in checker.view.copies_of(original) if original else ():
            fates = checker.fates_in_copy(str(original), copy, [pin for pins in pinnings for pin in pins])
            still_holds = any(all(fates[pin] == "kept" for pin in pins) for pins in pinnings)
            if "edited" in fates.values() and not still_holds:
                yield ending


def _landed_outside(checker: CitationChecker, endings: Sequence[_Ending]) -> Iterator[_Ending]:
    """Those whose cause lies beyond the cited lines, and whose finding raises an alarm here too."""
    endings = [ending for ending in endings if ending.cause.is_outside]
    results = check_findings(checker, [ending.finding for ending in endings], follow_links=False)
    return (ending for ending, checked in zip(endings, results, strict=True) if checked.is_alarm)


def _with_code_elsewhere(checker: CitationChecker, endings: Sequence[_Ending]) -> Iterator[_Ending]:
    results = check_findings(checker, [ending.finding for ending in endings], follow_links=False, judges=False)
    for ending, checked in zip(endings, results, strict=True):
        unknown = [each.pin for each in checked.citations if each.state == "unknown" and each.pin.kind == "file"]
        # A citation that has landed is unknown only for want of objects.
        if not checked.is_stale and any(not checker.has_landed(pin) for pin in unknown):
            yield ending


def _landed_by_edits(checker: CitationChecker, endings: Sequence[_Ending]) -> Iterator[_Ending]:
    """Those for which the cited text has become what it had become for their author, now or at some time."""
    judged = [(ending, pinning) for ending in endings for pinning in _edited_pinnings(ending)]
    results = check_pinnings(checker, [(ending.finding, pinning) for ending, pinning in judged])
    missing: list[tuple[_Ending, list[_Sought]]] = []
    for (ending, pinning), checked in zip(judged, results, strict=True):
        citations = {str(citation.pin): citation for citation in checked.citations}
        edits = [edit for edit in ending.cause.edits if edit.pinning == pinning.record.key]
        if not checked.is_elsewhere and all(edit.citation in citations for edit in edits):
            unseen = [edit for edit in edits if not _shows(checker, citations[edit.citation], edit)]
            missing.append((ending, [_Sought(citations[edit.citation].pin, edit) for edit in unseen]))
    seen = _seen_earlier(checker.view, {sought for _, group in missing for sought in group})
    return (ending for ending, group in missing if seen.issuperset(group))


def _edited_pinnings(ending: _Ending) -> list[Pinning]:
    keys = {edit.pinning for edit in ending.cause.edits}
    records = (record for record in ending.finding.history if isinstance(record, FindingRecord | ConfirmationRecord))
    return [Pinning(record) for record in records if record.key in keys]


def _shows(checker: CitationChecker, citation: CitationStatus, edit: CitationEdit) -> bool:
    """Whether the files have the edit now, and got it after the text was pinned."""
    if not citation.is_stale:
        return False
    path = citation.path or citation.pin.target
    is_uncommitted = checker.snapshot.blob_id(path) != checker.view.snapshot.blob_id(path)
    # A branch that parted before the pin may simply still have older text. Only its history can tell.
    if not (is_uncommitted or checker.has_landed(citation.pin)):
        return False
    from coherence_git.core.citations.ancestry import digest_at

    return digest_at(checker.snapshot, citation.pin, citation.location) == edit.digest


def _seen_earlier(view: StoreView, wanted: set[_Sought]) -> set[_Sought]:
    """Cached for the commit, since it walks history."""
    index, version = view.store.index, [__version__, view.commit, view.depth]
    keys = {sought: f"{sought.pin.commit} {sought.pin.blob} {list(sought.edit)}" for sought in wanted}
    seen, unknown = set(), []
    for sought, key in keys.items():
        cached_version, was_seen = index.recall("edit seen", key) or (None, False)
        if cached_version != version:
            unknown.append(sought)
        elif was_seen:
            seen.add(sought)
    if unknown and view.commit:
        seen.update(_search_history(view, view.commit, unknown))
        index.remember("edit seen", {keys[sought]: [version, sought in seen] for sought in unknown})
    return seen


def _search_history(view: StoreView, tip: str, wanted: Sequence[_Sought]) -> Iterator[_Sought]:
    from coherence_git.core.citations.ancestry import Past, digest_at
    from coherence_git.core.citations.tracking.tracker import Tracker

    repo = view.store.repo
    paths = {path for pin, edit in wanted for path in (pin.target, edit.path) if path}
    past = Past.since_pinned(repo, tip, paths, [sought.pin for sought in wanted])
    for sought in wanted:
        for commit in islice(past.commits_after_break(sought.pin, sought.edit.path), _MAX_VERSIONS):
            snapshot = CommitSnapshot(repo, commit.oid)
            [location] = Tracker(repo).locate([sought.pin.region], snapshot)
            if location.state in STALE and digest_at(snapshot, sought.pin, location) == sought.edit.digest:
                yield sought
                break


def _landed_with_successor(checker: CitationChecker, endings: Sequence[_Ending]) -> Iterator[_Ending]:
    """Those whose finding no longer holds, and whose successor's code has landed in its place."""
    endings = [ending for ending in endings if ending.cause.in_successor]
    successors = read_findings(checker.view, (ending.retraction.superseded_by or "" for ending in endings))
    both = [*successors, *(ending.finding for ending in endings)]
    results = {
        checked.finding.id: checked for checked in check_findings(checker, both, follow_links=False, judges=False)
    }
    for ending in endings:
        successor = results.get(ending.retraction.superseded_by or "")
        if successor and not successor.is_elsewhere and not results[ending.finding.id].is_unchanged:
            yield ending
