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
        """Investigations that were started and not given back, and answers that came without one."""
        released = {record["attempt"] for record in self.history if record.kind == "release"}
        started = sum(record.kind == "attempt" and record.key not in released for record in self.history)
        return started + sum("attempt" not in answer.front for answer in self.answers)

    @property
    def outcomes(self) -> dict[str, Record]:
        """The answer or release that ended each attempt, by the attempt's key."""
        return {r["attempt"]: r for r in self.history if r.kind in ("answer", "release") and "attempt" in r.front}

    @property
    def unfinished_attempts(self) -> list[Record]:
        """Those still running, and those whose process died."""
        outcomes = self.outcomes
        return [record for record in self.history if record.kind == "attempt" and record.key not in outcomes]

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
            "unfinished_attempts": len(self.unfinished_attempts),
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
    # Two clones may each record how one attempt ended.
    elif len({r.get("attempt", r.key) for r in history if r.kind == "answer"}) >= settings.hard_after:
        status = "hard"
    return Question(history, wordings[-1], status)


def most_important_first(questions: Iterable[Question]) -> list[Question]:
    """By priority, then fewest attempts, then newest. Those that one cycle raised keep their order."""
    newest_first = sorted(questions, key=lambda q: (q.created, -q.asked.get("rank", 0), q.id), reverse=True)
    return sorted(newest_first, key=lambda question: (PRIORITIES.index(question.priority), question.attempts))
