"""What a change does to the findings about the files that it touches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from coherence_git.core.change import Change
from coherence_git.core.citations.checker import CitationChecker, CitationStatus
from coherence_git.core.citations.pin import Pin, join_citation
from coherence_git.core.citations.places import Lines
from coherence_git.core.diagnostic import Category, Diagnostic
from coherence_git.core.findings.alarms import ExplainedFinding, explain_findings
from coherence_git.core.findings.catalog import ids_citing, live_findings, load_findings
from coherence_git.core.findings.check import CheckedFinding, check_findings
from coherence_git.core.findings.reach import ids_resting_on
from coherence_git.core.findings.tally import with_text_in
from coherence_git.core.verdicts.model import ALSO, HOLDS, Judgement
from coherence_git.git import lfs
from coherence_git.store.queries import computed_findings
from coherence_git.util.display import counted, one_line
from coherence_git.util.errors import EnvironmentFailure

STALE = Category(
    "stale",
    "error",
    "Findings that this change breaks",
    'If one still holds, run `git coherence finding confirm ID --reason "..."`; if not, `finding retract` it. '
    "Then run `git coherence sync`.",
)
RESTORED = Category("restored", "notice", "Findings that are no longer in doubt", "What they rest on is back.")
TOUCHED = Category(
    "touched", "notice", "Findings about the code it edits", "The edits seem not to affect their claims."
)

_MAX_EXPLAINED = 100
_SUMMARY_WIDTH = 300


@dataclass(frozen=True)
class _Case:
    before: CheckedFinding
    after: CheckedFinding
    is_raised: bool
    """Whether there is an alarm that the change answers for."""

    @property
    def is_restored(self) -> bool:
        is_same_pinning = self.before.pinning.record.key == self.after.pinning.record.key
        return self.before.is_alarm and is_same_pinning and self.after.verdict in ("holds", "touched")


class _MergeChecker(CitationChecker):
    """Judges the tip as its merge will be: citations made on the target since the two parted count as landed."""

    def __init__(self, change: Change) -> None:
        super().__init__(change.after)
        self.paths_of_interest = change.paths
        self._target = CitationChecker(change.workspace.view_at(change.target))
        self.held_at_base: set[Pin] = set()
        """Text that the base lacks came to the target later, and the change cannot have broken it."""

    def has_landed(self, pin: Pin) -> bool:
        return super().has_landed(pin) or (pin in self.held_at_base and self._target.has_landed(pin))


def review_findings(change: Change) -> Iterator[Diagnostic]:
    checker = _MergeChecker(change)
    cases = _cases(change, checker)
    paths = {_path(change, case, citation) for case in cases for citation in case.after.citations}
    change.lines.read_edits(paths | {case.after.place[0] for case in cases})
    raised = [case for case in cases if case.is_raised]
    explained = explain_findings(checker, [case.after for case in raised[:_MAX_EXPLAINED]])
    yield from (_alarm(change, case, each) for case, each in zip_longest(raised, explained))
    notices, in_doubt_already, unaffected = [], 0, 0
    for case in cases:
        is_here = any(_path(change, case, citation) in change.paths for citation in case.after.citations)
        if case.after.is_alarm:
            in_doubt_already += is_here and not case.is_raised
        elif notice := _notice(change, case):
            notices.append(notice)
        elif is_here and case.after.verdict != "unknown":
            unaffected += 1
    yield from sorted(notices, key=lambda diagnostic: (diagnostic.path, diagnostic.lines))
    if unaffected:
        change.remarks.append(f"Not affected: {counted(unaffected, 'finding')} about the changed files.")
    if in_doubt_already:
        change.remarks.append(f"Not counted: {counted(in_doubt_already, 'finding')} already stale at the base.")


def _cases(change: Change, checker: _MergeChecker) -> list[_Case]:
    if not (paths := change.paths_on_the_way):
        return []
    index = change.after.store.index
    cited = {path for kind in ("finding", "confirmation") for path in index.tags(kind) if change.may_concern(path)}
    resting = ids_resting_on(index, change.paths, [change.before.snapshot, change.after.snapshot])
    built_in = computed_findings(index)
    findings = live_findings(change.after, sorted((ids_citing(index, paths) | resting) - built_in))
    strays = live_findings(change.after, sorted(ids_citing(index, cited - paths) - built_in))
    known = {finding.id for finding in findings}
    findings += [stray for stray in with_text_in(change.before.snapshot, paths, strays) if stray.id not in known]
    if change.target != change.base:
        # Once merged, the change meets the retractions that the target has gained since the two parted.
        at_target = live_findings(change.workspace.view_at(change.target), (each.id for each in findings))
        still_live = {finding.id for finding in at_target}
        findings = [finding for finding in findings if finding.id in still_live]
    at_start = {finding.id: finding for finding in load_findings(change.before, (found.id for found in findings))}
    at_base = CitationChecker(change.before)
    at_base.paths_of_interest = change.paths
    befores = check_findings(at_base, [at_start.get(finding.id, finding) for finding in findings])
    near = [
        (finding, before)
        for finding, before in zip(findings, befores, strict=True)
        if finding.id in resting
        or any(citation.path in paths for citation in before.citations)
        or any(pin.target in paths for pinning in finding.pinnings for pin in pinning.pins)
    ]
    checker.held_at_base = {v.pin for _, before in near for v in before.citations if v.state in ("fresh", "moved")}
    afters = check_findings(checker, [finding for finding, _ in near])
    cases = []
    for (_, before), after in zip(near, afters, strict=True):
        _require_states(change, checker, before, after)
        raised = tuple(_raised_by(change, before, after))
        is_raised = any(judgement.is_alarm for judgement in raised)
        if is_raised:
            after = CheckedFinding(after.finding, after.pinning, after.citations, raised)
        cases.append(_Case(before, after, is_raised))
    return cases


def _earlier(before: CheckedFinding, pin: Pin) -> CitationStatus | None:
    return next((citation for citation in before.citations if citation.pin == pin), None)


def _raised_by(change: Change, before: CheckedFinding, after: CheckedFinding) -> Iterator[Judgement]:
    """The alarm of each claim that fares worse than at the base. One that the change pinned is its own to keep."""
    earlier = {cited.claim.text: judgement for cited, judgement in zip(before.claims, before.judgements, strict=True)}
    for cited, judgement in zip(after.claims, after.judgements, strict=True):
        commits = {pin.commit for pin in cited.claim.pins if pin.commit}
        is_its_own = any(change.after.landed(commit) and not change.before.landed(commit) for commit in commits)
        was = earlier.get(cited.claim.text, before.judgement)
        is_worse = not was.is_alarm or (judgement.verdict == "broken" and _offence(judgement) != _offence(was))
        is_in_reach = not judgement.is_outside or judgement.path in change.paths
        yield judgement if judgement.is_alarm and (is_its_own or (is_worse and is_in_reach)) else HOLDS


def _offence(judgement: Judgement) -> str:
    """Its reason, without what differs when lines shift or other files offend too."""
    return re.sub(r":\d+\b", "", judgement.reason.partition(ALSO)[0])


def _require_states(change: Change, checker: CitationChecker, before: CheckedFinding, after: CheckedFinding) -> None:
    """A citation from another branch is rightly unknown. One that belongs here is unknown for want of objects."""
    repo = checker.view.store.repo
    for citation in after.citations:
        earlier = _earlier(before, citation.pin)
        if citation.state != "unknown" or citation.pin.kind != "file" or (earlier and earlier.is_stale):
            continue
        if lfs.is_pointer(repo, checker.snapshot.blob_id(citation.pin.target)):
            # Most CI checkouts leave LFS objects out, and the rest of the review is worth having.
            change.remarks.append(f"{after.finding.id} was not judged: {citation.reason}.")
            continue
        is_cut_off = repo.is_shallow and repo.objects.size(citation.pin.commit or "") is None
        if checker.has_landed(citation.pin) or (is_cut_off and earlier and earlier.path):
            remedy = f"run `git fetch {'--unshallow' if repo.is_shallow else '--refetch'}`"
            raise EnvironmentFailure(f"{after.finding.id} cannot be judged: {citation.reason}", remedy)


def _path(change: Change, case: _Case, citation: CitationStatus) -> str:
    """Where the citation is now, or the file that lost it."""
    earlier = _earlier(case.before, citation.pin)
    return citation.path or change.path_now((earlier and earlier.path) or citation.pin.target)


def _alarm(change: Change, case: _Case, explained: ExplainedFinding | None) -> Diagnostic:
    after = case.after
    stale = [
        citation for citation in dict.fromkeys((*after.gravest_claim.citations, *after.citations)) if citation.is_stale
    ]
    event, path, lines = _place_of_alarm(change, case, stale)
    doubted = (cited for cited, judgement in zip(after.claims, after.judgements, strict=True) if judgement.is_alarm)
    details = [f"{after.verdict.capitalize()}: {after.reason}", *(f"Claim: {cited.claim.text}" for cited in doubted)]
    explanations = explained.explanations if explained else {}
    if explained and explained.commit and len(change.commits) > 1:
        details.append(f"Changed by {explained.commit.oid[:7]}: {explained.commit.subject}")
    citations = [v.as_json() | (explanations[v].as_json() if v in explanations else {}) for v in stale]
    return Diagnostic(
        STALE,
        f"{event}: {one_line(after.finding.summary, _SUMMARY_WIDTH)}",
        path,
        lines,
        key=after.finding.id,
        id=after.finding.id,
        details=tuple(details),
        diff=explanations[stale[0]].diff
        if stale and stale[0] in explanations and not after.judgement.is_outside
        else (),
        facts=_facts(after) | {"citations": citations, "distance": _distance(change, after)},
    )


def _place_of_alarm(change: Change, case: _Case, stale: Sequence[CitationStatus]) -> tuple[str, str, Lines]:
    """What happened in a few words, and the changed lines to say it on."""
    if case.after.judgement.is_outside:
        path, lines = case.after.place
        fate = "fails a claim's check" if case.after.verdict == "broken" else "changed"
        return f"{join_citation(path, lines)} {fate}", path, change.lines.place(path, lines).lines
    first = stale[0]
    path, earlier = _path(change, case, first), _earlier(case.before, first.pin)
    more = f" (and {counted(len(stale) - 1, 'more citation')})" if stale[1:] else ""
    if first.path:
        return f"{first.where} changed{more}", path, change.lines.place(path, first.lines).lines
    was = earlier if earlier and earlier.path else first
    return f"{was.where} is gone{more}", path, change.lines.place_of_removal(path, was.lines or first.pin.lines)


def _notice(change: Change, case: _Case) -> Diagnostic | None:
    """For a finding that is no longer in doubt, or whose code the change edits without bearing on its claims."""
    after = case.after
    places = {
        each: change.lines.place(each.path, each.lines)
        for each in after.citations
        if each.path and each.path in change.paths
    }
    is_edited = any(each.is_stale and not place.distance for each, place in places.items())
    if not places or not (case.is_restored or (after.verdict == "touched" and is_edited)):
        return None
    nearest = min(places, key=lambda citation: places[citation].distance)
    lines, distance = places[nearest]
    return Diagnostic(
        RESTORED if case.is_restored else TOUCHED,
        f"{nearest.where}: {one_line(after.finding.summary, _SUMMARY_WIDTH)}",
        nearest.path or "",
        lines,
        key=after.finding.id,
        id=after.finding.id,
        facts=_facts(after) | {"citations": [citation.as_json() for citation in places], "distance": distance},
    )


def _distance(change: Change, checked: CheckedFinding) -> int | None:
    """How many lines lie between the change and the nearest citation. None when it edits no cited file."""
    cited = (each for each in checked.citations if each.path in change.paths)
    return min((change.lines.place(each.path or "", each.lines).distance for each in cited), default=None)


def _facts(checked: CheckedFinding) -> dict[str, object]:
    return {
        "summary": checked.finding.summary,
        "state": checked.state,
        "verdict": checked.verdict,
        "reason": checked.reason,
    }
