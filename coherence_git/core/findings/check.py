"""Findings, judged against a commit or the working tree."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from coherence_git.core.citations.checker import STALE, CitationChecker, CitationStatus, Sightings, worst
from coherence_git.core.citations.pin import Pin
from coherence_git.core.citations.places import Lines, is_within, lines_overlap
from coherence_git.core.citations.tracking.model import State
from coherence_git.core.findings.built_in import items_of
from coherence_git.core.findings.model import Finding, Pinning
from coherence_git.core.verdicts.judge import CitedClaim, Judge
from coherence_git.core.verdicts.model import BEST_FIRST, Judgement, Verdict, by_state, gravest
from coherence_git.store.kinds import ConfirmationRecord
from coherence_git.store.view import StoreView
from coherence_git.util.errors import CoherenceError

_BEST_FIRST: tuple[State, ...] = ("fresh", "moved", "unknown", "changed", "gone")


def inventory_lines(cited: CitedClaim) -> list[CitedClaim]:
    """Each as a claim of its own. A claim that is no inventory stays whole."""
    items = items_of(cited.claim)
    return (
        [cited] if len(items) == 1 else [CitedClaim(i, [c], "") for i, c in zip(items, cited.citations, strict=False)]
    )


class CheckedFinding:
    """A finding, with the state of each of its citations at one commit or in the working tree."""

    def __init__(
        self,
        finding: Finding,
        pinning: Pinning,
        citations: tuple[CitationStatus, ...],
        judgements: tuple[Judgement, ...] = (),
    ) -> None:
        self.finding = finding
        self.pinning = pinning
        """The pinning that fits the code best."""
        self.citations = citations
        self.judgements = judgements
        """One for each claim. None where only the states were asked for."""

    @cached_property
    def claims(self) -> list[CitedClaim]:
        claims, citations = self.pinning.claims, iter(self.citations)
        summary = self.finding.summary if len(claims) == 1 else ""
        return [CitedClaim(claim, [next(citations) for _ in claim.pins], summary) for claim in claims]

    @cached_property
    def judgement(self) -> Judgement:
        """That of the claim which fares worst."""
        return gravest(self.judgements or map(by_state, self.citations))

    @property
    def gravest_claim(self) -> CitedClaim:
        return self.claims[self.judgements.index(self.judgement)]

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> str:
        return self.judgement.reason

    @property
    def is_alarm(self) -> bool:
        return self.judgement.is_alarm

    @cached_property
    def state(self) -> State:
        return worst(citation.state for citation in self.citations)

    @property
    def is_stale(self) -> bool:
        """Whether any cited text has changed or is gone. That need not be an alarm."""
        return self.state in STALE

    @property
    def awaits_renewal(self) -> bool:
        """Whether it is built in, and behind the code. Nobody need hear of it: it will be worked out again."""
        return self.finding.is_built_in and (self.is_stale or self.is_alarm)

    @property
    def is_elsewhere(self) -> bool:
        """Whether some of its code has not landed here."""
        return any(citation.state == "unknown" and citation.pin.kind == "file" for citation in self.citations)

    @property
    def rests_on_code_elsewhere(self) -> bool:
        """Whether its citations are here, but something beyond them that its author saw is not."""
        return self.verdict == "unknown" and self.state != "unknown"

    @property
    def is_unchanged(self) -> bool:
        """Whether all the code that it cites is here, unchanged."""
        return not (self.is_stale or self.is_elsewhere)

    @property
    def stale_citations(self) -> list[str]:
        return sorted({str(citation.pin) for citation in self.citations if citation.is_stale})

    @property
    def place(self) -> tuple[str, Lines | None]:
        """Where the reason for its verdict is. For code that is gone, the file that lost it."""
        if self.judgement.path:
            return self.judgement.path, self.judgement.lines
        first = next((each for each in self.citations if each.is_stale), self.citations[0])
        return first.path or first.pin.target, first.lines

    def status_of(self, pin: Pin) -> CitationStatus:
        return next(citation for citation in self.citations if citation.pin == pin)

    def touching(self, path: str, lines: Lines | None = None) -> list[CitationStatus]:
        """Its citations that are now in this file or folder, on these lines. A lost one stays with its file."""
        return [
            citation
            for citation in self.citations
            if citation.pin.kind == "file"
            and is_within(citation.path or citation.pin.target, path)
            and (lines is None or (citation.path is not None and lines_overlap(citation.lines, lines)))
        ]

    def claims_about(self, paths: Sequence[str], lines: Lines | None = None) -> list[CitedClaim]:
        """A built-in finding surveys the whole repository, so only its claims on these places belong there."""
        if not (self.finding.is_built_in and paths):
            return self.claims
        there = {citation for path in paths for citation in self.touching(path, lines)}
        citing = [cited for cited in self.claims if not there.isdisjoint(cited.citations)]
        items = (item for cited in citing for item in inventory_lines(cited))
        return [cited for cited in items if cited.citations[0] in there] or citing

    def is_about(self, path: str, lines: Lines | None) -> bool:
        """Whether it cites this place, or the reason for its alarm is there."""
        at, span = self.place
        is_reason = self.is_alarm and is_within(at, path) and (lines is None or lines_overlap(span, lines))
        return is_reason or bool(self.touching(path, lines))

    def as_json(self) -> dict[str, Any]:
        citations = [citation.as_json() for citation in self.citations]
        shown = self.finding.as_json(self.pinning)
        for claim, judgement in zip(shown["claims"], self.judgements, strict=False):
            claim |= {"verdict": judgement.verdict, "reason": judgement.reason}
        return shown | {"state": self.state, "verdict": self.verdict, "reason": self.reason, "citations": citations}


def check_findings(
    checker: CitationChecker, findings: Sequence[Finding], *, follow_links: bool = True, judges: bool = True
) -> list[CheckedFinding]:
    """Judge each finding by the pinning that fits the code best: it holds if any of them does.

    Without `follow_links`, a citation in another repository is `unknown`. Without `judges`, which is quicker, only
    the states are worked out.
    """
    best: dict[str, CheckedFinding] = {}
    corrected: set[str] = set()
    undecided, depth = list(findings), 1
    while undecided:
        # The newest pinning is usually fresh, and then the older ones need no tracking.
        pinnings = [(finding, finding.pinnings[-depth]) for finding in undecided]
        for checked in check_pinnings(checker, pinnings, follow_links=follow_links, judges=judges):
            id = checked.finding.id
            if checked.pinning.record.key in corrected:
                continue
            if isinstance(checked.pinning.record, ConfirmationRecord) and not checked.is_elsewhere:
                corrected.update(checked.pinning.record.corrects)
            if id not in best or _misfit(checked) < _misfit(best[id]):
                best[id] = checked
        undecided = [each for each in undecided if depth < len(each.pinnings) and not _is_final(best[each.id])]
        depth += 1
    return [best[finding.id] for finding in findings]


def check_pinnings(
    checker: CitationChecker,
    pinnings: Sequence[tuple[Finding, Pinning]],
    *,
    follow_links: bool = False,
    judges: bool = False,
) -> list[CheckedFinding]:
    sightings = Sightings(
        here={pin for finding, pinning in pinnings for pin in finding.sighted(pinning)},
        anywhere={pin for finding, pinning in pinnings for pin in finding.sighted(pinning, anywhere=True)},
    )
    citations = checker.statuses((pin for _, pinning in pinnings for pin in pinning.pins), sightings)
    if follow_links and (linked := [pin for pin in citations if pin.repo]):
        citations |= _linked_statuses(checker, linked)
    of_other_work = [pinning for _, pinning in pinnings if _is_only_about_other_commits(checker, pinning)]
    elsewhere = checker.commits_elsewhere({pin for pinning in of_other_work for pin in pinning.pins})
    results = []
    for finding, pinning in pinnings:
        own = [citations[pin] for pin in pinning.pins]
        if elsewhere and _is_only_about_other_commits(checker, pinning):
            own = [elsewhere.get(citation.pin, citation) for citation in own]
        results.append(CheckedFinding(finding, pinning, tuple(own)))
    if not judges:
        return results
    judgements = iter(Judge(checker).verdicts([claim for checked in results for claim in checked.claims]))
    return [
        CheckedFinding(each.finding, each.pinning, each.citations, tuple(islice(judgements, len(each.claims))))
        for each in results
    ]


def _is_only_about_other_commits(checker: CitationChecker, pinning: Pinning) -> bool:
    """Whether it was written on another branch, and cites no code that could show where it holds."""
    commit = pinning.record.commit
    return all(pin.kind == "commit" for pin in pinning.pins) and commit is not None and not checker.view.landed(commit)


def _misfit(checked: CheckedFinding) -> tuple[bool, int, int]:
    """Least for a pinning that holds, and most for one whose code, or what that rests on, has not landed."""
    is_elsewhere = checked.is_elsewhere or checked.rests_on_code_elsewhere
    return is_elsewhere, BEST_FIRST.index(checked.verdict), _BEST_FIRST.index(checked.state)


def _is_final(checked: CheckedFinding) -> bool:
    """Whether no earlier pinning could fit better. One that was made before the claim had a check cannot excuse it."""
    return checked.verdict == "broken" or (checked.state == "fresh" and checked.verdict == "holds")


def _linked_statuses(checker: CitationChecker, pins: Sequence[Pin]) -> Iterator[tuple[Pin, CitationStatus]]:
    from coherence_git.core.citations.links import locate_linked, open_link

    for name in sorted({str(pin.repo) for pin in pins}):
        own = [pin for pin in pins if pin.repo == name]
        try:
            with open_link(checker.view.store.repo, name) as there:
                for pin, at in locate_linked(there, [pin for pin in own if pin.kind == "linked-file"]).items():
                    now = at.path and str(pin._replace(target=at.path, lines=at.lines))
                    yield pin, CitationStatus(pin, at.state, reason=at.reason, linked_now=now)
                yield from ((pin, _linked_finding(there, pin)) for pin in own if pin.kind == "linked-finding")
        except CoherenceError as error:
            yield from ((pin, CitationStatus(pin, "unknown", reason=str(error))) for pin in own)


def _linked_finding(there: StoreView, pin: Pin) -> CitationStatus:
    """It is as good as that finding is there. Links are followed one step, so two repositories may cite each other."""
    from coherence_git.core.findings.catalog import load_findings

    found = load_findings(there, [pin.target])
    if not found:
        return CitationStatus(pin, "unknown", reason=f"{pin.repo} has no such finding")
    if found[0].retraction:
        return CitationStatus(pin, "gone", reason=f"it was {found[0].status}")
    checked = check_findings(CitationChecker(there), found, follow_links=False)[0]
    return (
        CitationStatus(pin, "changed", reason="what it cites has changed")
        if checked.is_alarm
        else CitationStatus(pin, "fresh")
    )
