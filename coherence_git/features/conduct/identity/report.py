"""The result of an identity check, and how it is stored."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from coherence_git.core.notify import OwnerAlert
from coherence_git.core.proposals import Proposal
from coherence_git.core.readings.assessment import VOICE_SCORE, assess
from coherence_git.core.workspace import Workspace
from coherence_git.features.conduct.clients import Client, rules_document
from coherence_git.features.conduct.evolution.edits import ProposedLine
from coherence_git.features.conduct.evolution.suggestions import EditSuggestion, offer, proposals_for, suggestion_key
from coherence_git.features.conduct.identity.traits import Habit, NewHabit
from coherence_git.features.conduct.learnings.cases import CheckedCase, count_followed
from coherence_git.features.conduct.report_loop import ClientReading, ConductReport
from coherence_git.store.kinds import IdentityReportRecord
from coherence_git.store.record import derive_id
from coherence_git.store.transaction import Transaction
from coherence_git.util.display import counted, markdown_text

OUT_OF_CHARACTER = "out of character"
_EXAMPLES = 3


def _percentage(exact: float) -> int:
    """100 says that nothing was broken, so nothing less is rounded up to it."""
    return 100 if math.isclose(exact, 100) else min(99, round(exact))


@dataclass
class TraitResult:
    """How well the sampled interactions keep to one trait."""

    text: str
    path: str
    line: int
    tested_as: Sequence[str]
    """The wording of each probe that stands for it."""
    method: str | None
    """That of its least sure probe, or the judge. None when nothing could test it."""
    confidence: float | None
    cases: Sequence[CheckedCase]
    """One for each interaction in which it came into play."""

    @property
    def matched(self) -> int:
        return count_followed(self.cases)

    @property
    def match(self) -> int | None:
        """The percentage of its cases that keep to it."""
        return _percentage(100 * self.matched / len(self.cases)) if self.cases else None

    @property
    def examples(self) -> Sequence[CheckedCase]:
        """The latest cases that break it, or else the latest case."""
        broken = [case for case in self.cases if not case.followed]
        return broken[-_EXAMPLES:] or self.cases[-1:]

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "path": self.path,
            "line": self.line,
            "method": self.method,
            "confidence": self.confidence,
            "tested_as": list(self.tested_as),
            "match": self.match,
            "matched": self.matched,
            "occasions": len(self.cases),
            "evidence": [case.as_json() | {"place": case.place} for case in self.examples],
        }


@dataclass(frozen=True)
class ProposedHabit:
    """A new habit with its proposal. To approve is to call it evolution; to reject makes it a learning."""

    habit: Habit
    seen: str
    evidence: Sequence[str]
    proposal: Proposal

    @property
    def verdict(self) -> str:
        if self.proposal.status == "approved":
            return "evolution"
        if self.proposal.status == "rejected" or self.habit.is_generic:
            return "drift"
        return "drift or evolution"

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.habit.name,
            "seen": self.seen,
            "evidence": list(self.evidence),
            "proposal": self.proposal.id,
            "status": self.proposal.status,
            "verdict": self.verdict,
        }


@dataclass
class IdentityReport(ConductReport):
    """A sample of one client's interactions, held against its identity files."""

    client: Client
    files: Sequence[str]
    interactions: int
    sample: Sequence[str]
    traits: Sequence[TraitResult]
    new_habits: Sequence[NewHabit]
    judge_problem: str | None
    # Set when it is stored.
    habits: Sequence[ProposedHabit] = ()
    id: str | None = None
    is_new: bool = False

    @property
    def match(self) -> int | None:
        """The mean of the measured traits' percentages, each weighted by its confidence."""
        rates = [(one.match, one.confidence) for one in self.traits if one.match is not None and one.confidence]
        if not rates:
            return None
        return _percentage(sum(rate * weight for rate, weight in rates) / sum(weight for _, weight in rates))

    @property
    def status(self) -> str:
        if not self.sample:
            return "no interactions"
        if self.match is None:
            return "not measured"
        assessment = assess(VOICE_SCORE, self.match)
        if assessment.in_band:
            return "in character"
        return OUT_OF_CHARACTER if assessment.boundary_status == "crossed" else "drifting"

    @property
    def headline(self) -> str:
        return f"Identity: {self.status}" + ("" if self.match is None else f", at {self.match}%")

    @property
    def problem(self) -> str | None:
        return self.notify_problem or self.judge_problem

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "client": self.client.name,
            "files": list(self.files),
            "interactions": self.interactions,
            "sample": list(self.sample),
            "match": self.match,
            "status": self.status,
            "traits": [trait.as_json() for trait in self.traits],
            "problem": self.problem,
            "habits": [habit.as_json() for habit in self.habits],
        }

    def store(self, workspace: Workspace, transaction: Transaction) -> ClientReading | None:
        self.habits = [_propose_habit(workspace, self.client, habit, len(self.sample)) for habit in self.new_habits]
        if self.match is None and not self.habits:
            return None
        shown = self.as_json()
        self.id = derive_id("i", self.client.name, shown["sample"], shown["traits"])
        self.is_new = not workspace.store.index.with_id(self.id)
        if not self.is_new:
            return None
        kept: dict[str, Any] = {
            name: shown[name] for name in ("client", "match", "status", "sample", "traits", "habits")
        }
        body = "".join(f"{line}\n" for line in self._page())
        record = workspace.origin().record(IdentityReportRecord, self.id, self.headline, body=body, note={}, **kept)
        transaction.commit(record.summary, [record])
        if self.match is None:
            return None
        advice = f"See `git coherence show {record.id}`."
        return ClientReading("identity_match", VOICE_SCORE, self.match, self.client.name, record.id, advice)

    def alert(self) -> OwnerAlert | None:
        if self.is_new and self.status == OUT_OF_CHARACTER:
            return OwnerAlert("out-of-character", self.headline, self.as_json())
        return None

    def _page(self) -> Iterator[str]:
        yield f"# {self.headline}\n"
        for trait in self.traits:
            yield f"- {markdown_text(trait.text)}: {'not measured' if trait.match is None else trait.match}"
            for example in trait.examples:
                yield f"  - {markdown_text(example.place)}: {markdown_text(example.text)}"
        for proposed in self.habits:
            yield f"- New habit: {proposed.habit.name}, {proposed.seen} ({proposed.proposal.id})"


def _propose_habit(workspace: Workspace, client: Client, new: NewHabit, among: int) -> ProposedHabit:
    """A habit that the owner has ruled on is not proposed again."""
    habit, path = new.habit, rules_document(workspace.working_files(), client)
    seen = f"in {len(new.cases)} of {counted(among, 'interaction')}, against {new.cases_before} in the earlier sample"
    evidence = [str(case) for case in new.cases[-_EXAMPLES:]]
    for proposal in proposals_for(workspace, "habit", client.name):
        if proposal.ruling and suggestion_key(proposal) == habit.key:
            return ProposedHabit(habit, seen, evidence, proposal)
    edit = ProposedLine(path, f"May use {habit.name}", "New habit:", section="Habits")
    summary = f"Accept a new habit in {path}: {habit.name}"
    suggestion = EditSuggestion(habit.key, summary, edit, f"seen {seen}", [f"Seen {seen}", *evidence])
    return ProposedHabit(habit, seen, evidence, offer(workspace, "habit", client.name, suggestion))
