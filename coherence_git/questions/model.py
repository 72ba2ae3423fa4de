"""A question's state, folded from its records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from coherence_git.store.record import Record

Priority = Literal["high", "medium", "low"]
Status = Literal["open", "answered", "hard", "closed"]
PRIORITIES: tuple[Priority, ...] = ("high", "medium", "low")
STATUSES: tuple[Status, ...] = ("open", "answered", "hard", "closed")


@dataclass(frozen=True)
class QuestionSettings:
    SECTION: ClassVar[str] = "questions"
    per_commit: int = 5
    hard_after: int = 3


@dataclass(frozen=True)
class Wording:
    text: str
    why: str = ""
    approach: str = ""
    priority: Priority = "medium"


@dataclass(frozen=True)
class Question:
    history: Sequence[Record]
    asked: Record
    """Its latest wording."""
    status: Status

    @property
    def id(self) -> str:
        return self.asked.id

    @property
    def text(self) -> str:
        return self.asked.summary

    @property
    def kind(self) -> str:
        return str(self.asked["topic"])

    @property
    def priority(self) -> Priority:
        priority: Priority = self.asked["priority"]
        return priority

    @property
    def paths(self) -> tuple[str, ...]:
        return self.asked.paths

    @property
    def created(self) -> str:
        return str(min(record["time"] for record in self.history if record.kind == "question"))

    @property
    def is_waiting(self) -> bool:
        return self.status in ("open", "hard")

    @property
    def answers(self) -> list[Record]:
        return [record for record in self.history if record.kind == "answer"]

    @property
    def attempts(self) -> int:
        """Investigations that were started, and answers that came without one."""
        started = sum(record.kind == "attempt" for record in self.history)
        return started + sum("attempt" not in answer.front for answer in self.answers)

    def as_json(self) -> dict[str, Any]:
        closures = [record for record in self.history if record.kind == "closure"]
        return {
            "id": self.id,
            "text": self.text,
            "kind": self.kind,
            "priority": self.priority,
            "status": self.status,
            "paths": list(self.paths),
            "why": self.asked.get("why", ""),
            "approach": self.asked.get("approach", ""),
            "created": self.created,
            "commit": self.asked.commit,
            "attempts": self.attempts,
            "findings": [answer["finding"] for answer in self.answers if "finding" in answer.front],
            "reason": closures[-1].summary if self.status == "closed" else None,
        }


def fold_question(history: Sequence[Record], settings: QuestionSettings) -> Question | None:
    """None when the question has not been asked in these records.

    A person's answer or closure is final. An automatic closure holds until the question is raised again.
    """
    wordings = [record for record in history if record.kind == "question"]
    if not wordings:
        return None
    final = {record.kind for record in history if record.get("final")}
    latest = next(record for record in reversed(history) if record.kind in ("question", "closure"))
    status: Status = "open"
    if "answer" in final:
        status = "answered"
    elif final or latest.kind == "closure":
        status = "closed"
    elif sum(record.kind == "answer" for record in history) >= settings.hard_after:
        status = "hard"
    return Question(history, wordings[-1], status)


def most_important_first(questions: Iterable[Question]) -> list[Question]:
    """By priority, then fewest attempts, then newest."""
    newest_first = sorted(questions, key=lambda question: (question.created, question.id), reverse=True)
    return sorted(newest_first, key=lambda question: (PRIORITIES.index(question.priority), question.attempts))
