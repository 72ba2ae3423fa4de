"""The cycle's settings, and what it reports."""

from dataclasses import dataclass, field

from coherence_git.core.questions.model import Question
from coherence_git.core.settings import SettingsSection
from coherence_git.store.record import Record


class CycleSettings(SettingsSection):
    """The `cycle` section of the shared settings."""

    SECTION = "cycle"
    new_questions: int = 5
    reverify_days: float = 30


@dataclass(frozen=True)
class Outcome:
    """How one investigation ended."""

    status: str
    """A finding's status, or `blocked`."""
    summary: str
    finding: str | None = None
    details: tuple[str, ...] = ()
    """Reported, but never stored: they may quote claims that did not hold."""


@dataclass
class CycleLog:
    """What a cycle did besides investigating: the files that its scan saw come and go, and the questions it asked."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    asked: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        return {
            "surface": {"added": self.added, "removed": self.removed},
            "new_questions": [{"id": record.id, "text": record.summary} for record in self.asked],
            "notes": self.notes,
        }


@dataclass(frozen=True)
class Cycle:
    """One finished cycle: the question that it took, and what came of it."""

    number: int
    log: CycleLog
    question: Question
    """As it stands afterwards."""
    investigator: str
    outcome: Outcome

    def as_json(self) -> dict[str, object]:
        return {
            "invocation": self.number,
            "question": self.question.id,
            "text": self.question.text,
            "kind": self.question.kind,
            "investigator": self.investigator,
            "status": self.outcome.status,
            "finding": self.outcome.finding,
            "summary": self.outcome.summary,
            "details": list(self.outcome.details),
            "hard": self.question.status == "hard",
            **self.log.as_json(),
        }


@dataclass(frozen=True)
class CycleReport:
    """A whole run of cycles, and the questions that it leaves."""

    target: str
    """The repository's folder."""
    cycles: list[Cycle]
    log: CycleLog
    """What came after the last cycle, or with none."""
    open_questions: list[Question]
    """In the order in which cycles would take them."""
    hard_questions: list[Question]
    next_question: Question | None
    """The one that another cycle would take, if it raised no better one."""

    def as_json(self) -> dict[str, object]:
        return {
            "target": self.target,
            "cycles": [cycle.as_json() for cycle in self.cycles],
            "open_questions": len(self.open_questions),
            "hard_questions": [question.id for question in self.hard_questions],
            "next": self.next_question.id if self.next_question else None,
            **self.log.as_json(),
        }
