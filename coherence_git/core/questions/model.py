"""A question's state, folded from its records."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from coherence_git.core.settings import SettingsSection
from coherence_git.store.kinds import AnswerRecord, AttemptRecord, ClosureRecord, QuestionRecord, ReleaseRecord
from coherence_git.store.record import Record, derive_id, only

Priority = Literal["high", "medium", "low"]
Status = Literal["open", "answered", "hard", "closed"]
PRIORITIES: tuple[Priority, ...] = ("high", "medium", "low")
STATUSES: tuple[Status, ...] = ("open", "answered", "hard", "closed")
STALE_TOPIC = "stale"
CONFLICT_TOPIC = "conflict"


def conflict_question_id(finding: str, other: str) -> str:
    return derive_id("q", CONFLICT_TOPIC, sorted((finding, other)))


class QuestionSettings(SettingsSection):
    """The `questions` section of the settings."""

    SECTION = "questions"
    per_commit: int = 5
    hard_after: int = 3


class QuestionText(NamedTuple):
    """A question as it is put to the reader."""

    text: str
    why: str = ""
    approach: str = ""
    priority: Priority = "medium"


class Question(NamedTuple):
    """A question as it stands at one commit."""

    history: Sequence[Record]
    asked: QuestionRecord
    """Its latest wording."""
    status: Status
    ending: Record | None = None
    """The answer, or the closure by a person, that has settled it here."""
    void_answers: Collection[str] = ()
    """The keys of its answers whose finding was retracted, or cites code that has not landed here."""
    unstored: Sequence[Record] = ()
    """The end of its history, if that was worked out and not read. It is stored with whatever follows it."""
    doubts: Mapping[str, str] = MappingProxyType({})
    """For a question about findings, the reason for the verdict on each. No record holds it, since it quotes code."""
    renames: Mapping[str, Sequence[str]] = MappingProxyType({})
    """For each of its paths that has been renamed since it was asked, the later names."""

    @property
    def id(self) -> str:
        return self.asked.id

    @property
    def text(self) -> str:
        return self.asked.summary

    @property
    def kind(self) -> str:
        return self.asked.topic

    @property
    def priority(self) -> Priority:
        return self.asked.priority

    @property
    def paths(self) -> tuple[str, ...]:
        """By the names that they have now."""
        return tuple(self.renames.get(path, [path])[-1] for path in self.asked.paths)

    @property
    def former_paths(self) -> list[str]:
        return [name for path, later in self.renames.items() for name in (path, *later[:-1])]

    @property
    def created(self) -> str:
        return min(record.timestamp for record in only(QuestionRecord, self.history))

    @property
    def is_waiting(self) -> bool:
        return self.status in ("open", "hard")

    @property
    def answers(self) -> list[AnswerRecord]:
        return only(AnswerRecord, self.history)

    @property
    def attempts(self) -> int:
        """Investigations that were started and not given back, and answers that came without one."""
        released = {record.attempt for record in only(ReleaseRecord, self.history)}
        started = sum(attempt.key not in released for attempt in only(AttemptRecord, self.history))
        return started + sum(answer.attempt is None for answer in self.answers)

    @property
    def outcomes(self) -> dict[str, AnswerRecord | ReleaseRecord]:
        """The answer or release that ended each attempt, by the attempt's key."""
        outcomes = (record for record in self.history if isinstance(record, AnswerRecord | ReleaseRecord))
        return {outcome.attempt: outcome for outcome in outcomes if outcome.attempt}

    @property
    def unfinished_attempts(self) -> list[AttemptRecord]:
        """Those still running, and those whose process died."""
        outcomes = self.outcomes
        return [attempt for attempt in only(AttemptRecord, self.history) if attempt.key not in outcomes]

    def as_json(self) -> dict[str, Any]:
        closures = only(ClosureRecord, self.history)
        standing = [answer for answer in self.answers if answer.key not in self.void_answers]
        return {
            "id": self.id,
            "text": self.text,
            "kind": self.kind,
            "priority": self.priority,
            "status": self.status,
            "paths": list(self.paths),
            "why": self.asked.why or "",
            "approach": self.asked.approach or "",
            "created": self.created,
            "commit": self.asked.commit,
            "attempts": self.attempts,
            "unfinished_attempts": len(self.unfinished_attempts),
            "findings": [answer.finding for answer in standing if answer.finding],
            "about": list(self.asked.tags),
            "doubts": dict(self.doubts),
            "reason": closures[-1].summary if self.status == "closed" else None,
        }


def fold_question(
    history: Sequence[Record], settings: QuestionSettings, void_answers: Collection[str] = ()
) -> Question | None:
    """None when the question has not been asked in these records.

    A person's closure is final, and so is an answer that is not void. An automatic closure holds until the question
    is raised again.
    """
    wordings = only(QuestionRecord, history)
    if not wordings:
        return None
    standing = [record for record in history if record.key not in void_answers]
    endings = [record for record in standing if record.final]
    ending = min(endings, key=lambda record: not isinstance(record, AnswerRecord), default=None)
    latest = next(record for record in reversed(history) if isinstance(record, QuestionRecord | ClosureRecord))
    given_back = {record.attempt for record in only(ReleaseRecord, history)}
    counted = [answer for answer in only(AnswerRecord, standing) if answer.attempt not in given_back]
    status: Status = "open"
    if isinstance(ending, AnswerRecord):
        status = "answered"
    elif ending or isinstance(latest, ClosureRecord):
        status = "closed"
    # Two clones may each record how one attempt ended.
    elif len({answer.attempt or answer.key for answer in counted}) >= settings.hard_after:
        status = "hard"
    return Question(history, wordings[-1], status, ending, [r.key for r in history if r.key in void_answers])


def most_important_first(questions: Iterable[Question]) -> list[Question]:
    """By priority, then fewest attempts, then newest. Those that one cycle raised keep their order."""
    newest_first = sorted(questions, key=lambda q: (q.created, -(q.asked.rank or 0), q.id), reverse=True)
    return sorted(newest_first, key=lambda question: (PRIORITIES.index(question.priority), question.attempts))
