"""Reading the queue, and asking."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from coherence_git.core.citations.places import is_within
from coherence_git.core.findings.summary import summary_at, version_of
from coherence_git.core.questions.model import (
    CONFLICT_TOPIC,
    STALE_TOPIC,
    Priority,
    Question,
    QuestionSettings,
    QuestionText,
    fold_question,
    most_important_first,
)
from coherence_git.core.settings import Settings
from coherence_git.core.workspace import Workspace
from coherence_git.git.snapshot import Snapshot
from coherence_git.store.kinds import AnswerRecord, QuestionRecord
from coherence_git.store.parser import make_record
from coherence_git.store.record import Record, derive_id, only
from coherence_git.store.view import StoreView
from coherence_git.util.display import listed, markdown_text
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.store.origin import Origin

MAX_QUESTION_CHARACTERS = 4000


class Queue:
    """The questions as the records leave them at one commit. `files` may be a working tree that is based on it."""

    def __init__(self, view: StoreView, settings: Settings, files: Snapshot | None = None) -> None:
        self.view = view
        self.settings = settings.section(QuestionSettings)
        self._files = files
        self._index = view.store.index

    @staticmethod
    def at_head(workspace: Workspace) -> "Queue":
        """The queue that people and agents are shown."""
        return _CurrentQueue(workspace)

    @staticmethod
    def recorded(workspace: Workspace) -> "Queue":
        """The queue at HEAD without the questions that are only worked out: the one to add records to."""
        return Queue(workspace.view, workspace.settings, workspace.working_files())

    def load(self, ids: Iterable[str]) -> list[Question]:
        histories = self._index.histories(ids).values()
        void = self._void_answers(histories)
        questions = []
        for history in histories:
            here = [record for record in history if self.view.counts(record)]
            is_settled = any(record.final and record.key not in void for record in here)
            # A person's answer is listed wherever it counts, and with it the question that it answers.
            if is_settled and not only(QuestionRecord, here):
                here = history
            questions.append(fold_question(here, self.settings, void))
        return [question for question in questions if question]

    def _void_answers(self, histories: Iterable[Sequence[Record]]) -> set[str]:
        answers = [each for history in histories for each in only(AnswerRecord, history) if each.final and each.finding]
        if not answers:
            return set()
        from coherence_git.core.findings.answers import void_answers

        return void_answers(self.view, self._files, answers)

    def _unrecorded_ids(self) -> list[str]:
        """Questions that may be waiting, though the index has them as ended or not at all."""
        return []

    def waiting(self) -> list[Question]:
        """Open and hard questions, most important first."""
        questions = self.load([*self._index.subjects("question"), *self._unrecorded_ids()])
        return most_important_first(question for question in questions if question.is_waiting)

    def open(self) -> list[Question]:
        return [question for question in self.waiting() if question.status == "open"]

    def every(self) -> list[Question]:
        return most_important_first(self.load([*self._index.subjects("question", ended=None), *self._unrecorded_ids()]))

    def about(self, tags: Iterable[str]) -> list[Question]:
        """Waiting questions that name any of these paths or tags."""
        wanted = set(tags)
        return most_important_first(
            question
            for question in self.load(self._ids_about(wanted))
            if question.is_waiting and not wanted.isdisjoint((*question.paths, *question.asked.tags))
        )

    def at_place(self, place: str, findings: Iterable[str]) -> list[Question]:
        """Waiting questions about any of these findings, or about this file or folder by any name that it has had."""
        ids = set(findings)
        return [
            question
            for question in self.waiting()
            if not ids.isdisjoint(question.asked.tags)
            or any(is_within(path, place) for path in (*question.paths, *question.former_paths, *question.asked.tags))
        ]

    def _ids_about(self, tags: set[str]) -> list[str]:
        return self._index.subjects_tagged("question", tags, with_ended=True)

    def resolve(self, typed: str) -> str:
        """The id that was meant by a unique prefix."""
        return self.view.store.resolve(typed, "question")

    def find(self, typed: str) -> Question:
        """By id or unique prefix, also when it was raised on another branch."""
        id = self.resolve(typed)
        if found := self.load([id]):
            return found[0]
        question = fold_question(self._index.history(id), self.settings)
        assert question
        return question


class _Unrecorded(NamedTuple):
    records: list[Record]
    reopened: list[str]
    """Questions that have been answered, but not here."""


class _CurrentQueue(Queue):
    """The recorded queue, made to agree with the findings at HEAD. See `computed.py`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.view, workspace.settings, workspace.working_files())
        self._all_settings = workspace.settings
        self._alarms: dict[str, list[str]] = {}

    def load(self, ids: Iterable[str]) -> list[Question]:
        asked = list(dict.fromkeys(ids))
        questions = {question.id: question for question in super().load(asked)}
        may_differ = any(question.kind in (STALE_TOPIC, CONFLICT_TOPIC) for question in questions.values())
        if may_differ or len(questions) < len(asked):
            wanted = set(asked)
            for record in self._unrecorded().records:
                if record.id in wanted:
                    questions[record.id] = self._followed_by(questions.get(record.id), record)
        return self._with_renames([self._with_doubts(questions[id]) for id in asked if id in questions])

    def _with_renames(self, questions: list[Question]) -> list[Question]:
        """A question that commits raised is left as it is: catch-up rewords it when its files move."""
        followed = {each.id: each for each in questions if each.is_waiting and each.paths and not each.asked.concerns}
        if not followed:
            return questions
        from coherence_git.core.renames import later_names

        named_at = [(path, each.asked.commit) for each in followed.values() for path in each.paths]
        names = later_names(self.view, self._files or self.view.snapshot, named_at)
        for id, each in followed.items():
            followed[id] = each._replace(renames={path: names[path] for path in each.paths if path in names})
        return [followed.get(each.id, each) for each in questions]

    def _with_doubts(self, question: Question) -> Question:
        if question.kind != STALE_TOPIC or not question.is_waiting:
            return question
        alarms = self._alarms
        return question._replace(doubts={id: alarms[id][1] for id in question.asked.tags if id in alarms})

    def _followed_by(self, recorded: Question | None, record: Record) -> Question:
        history, void = (recorded.history, recorded.void_answers) if recorded else ((), ())
        question = fold_question([*history, record], self.settings, void)
        assert question
        return question._replace(unstored=[record])

    def _unrecorded_ids(self) -> list[str]:
        records, reopened = self._unrecorded()
        return [*(record.id for record in records), *reopened]

    def _ids_about(self, tags: set[str]) -> list[str]:
        return [*self._index.subjects_tagged("question", tags), *self._unrecorded_ids()]

    def resolve(self, typed: str) -> str:
        if not typed or typed in self._index.ids_starting(typed, ["question"]):
            return super().resolve(typed)
        unstored = [record.id for record in self._unrecorded().records if record.id.startswith(typed)]
        matches = sorted({*unstored, *self._index.ids_starting(typed, ["question"])})
        if len(matches) > 1:
            raise InputError(f"{typed!r} could be {listed(matches, 5)}", "type more of the id")
        return matches[0] if matches else super().resolve(typed)

    def _unrecorded(self) -> _Unrecorded:
        """Cached, so that a quick command imports none of what works it out."""
        summary = summary_at(self.view)
        self._alarms = summary.alarms
        key = self.view.store.repo.checkout_name
        version = [*version_of(self.view), self.settings.per_commit, list(summary.alarms)]
        cached_version, stored, reopened = self._index.recall("unrecorded questions", key) or (None, [], [])
        if cached_version == version:
            return _Unrecorded([make_record(*fields) for fields in stored], reopened)
        from coherence_git.core.questions.computed import missing_records

        recorded = Queue(self.view, self._all_settings)
        records = missing_records(recorded, summary)
        reopened = [question.id for question in recorded.load(summary.doubtful_answers) if question.is_waiting]
        stored = [(record.front, record.body, record.key) for record in records]
        self._index.remember("unrecorded questions", {key: [version, stored, reopened]})
        return _Unrecorded(records, reopened)


def question_record(origin: "Origin", id: str, topic: str, wording: QuestionText, **fields: Any) -> QuestionRecord:
    """A question, or with `after` a new wording of one. `paths` says what it is about."""
    paths: Sequence[str] = fields.pop("paths", ())
    parts = (("Why it matters", wording.why), ("Approach", wording.approach))
    body = f"# {markdown_text(wording.text)}\n" + "".join(
        f"\n**{label}**: {markdown_text(text)}\n" for label, text in parts if text
    )
    return origin.record(
        QuestionRecord,
        id,
        wording.text,
        body=fields.pop("body", body),
        topic=topic,
        priority=wording.priority,
        why=wording.why or None,
        approach=wording.approach or None,
        paths=list(paths) or None,
        note={"priority": wording.priority} | ({"path": paths[0]} if paths else {}),
        **fields,
    )


def id_for_text(text: str, generation: int = 0) -> str:
    return derive_id("q", " ".join(text.casefold().split()).rstrip("?. "), generation)


def ask(
    workspace: Workspace,
    text: str,
    priority: Priority = "medium",
    *,
    paths: Sequence[str] = (),
    why: str = "",
    approach: str = "",
) -> tuple[Question, bool]:
    """Queue a person's question. Returns it, and whether it is new: one that is still waiting is not repeated."""
    if not text.strip():
        raise InputError("the question is empty", "say what you want to know")
    if max(map(len, (text, why, approach))) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"the question is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters", "shorten it"
        )
    workspace.require_store()
    queue = Queue.recorded(workspace)
    with workspace.write() as transaction:
        ids = (id_for_text(text, generation) for generation in count())
        id = next(id for id in ids if not any(question.ending for question in queue.load([id])))
        is_new = not queue.load([id])
        if is_new:
            wording = QuestionText(text.strip(), why, approach, priority)
            record = question_record(workspace.origin(), id, "asked", wording, paths=paths)
            transaction.commit(f"Question: {text}", [record])
    return queue.find(id), is_new
