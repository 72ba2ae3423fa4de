"""Reading the queue, and asking."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from coherence_git.errors import InputError
from coherence_git.questions.model import (
    Priority,
    Question,
    QuestionSettings,
    Wording,
    fold_question,
    most_important_first,
)
from coherence_git.settings import Settings
from coherence_git.store.record import Origin, Record, derive_id
from coherence_git.store.vantage import Vantage
from coherence_git.text import markdown_text
from coherence_git.workspace import Workspace

MAX_QUESTION_CHARACTERS = 4000


class Queue:
    """The questions as they stand at one commit."""

    def __init__(self, vantage: Vantage, settings: Settings) -> None:
        self.vantage = vantage
        self.settings = settings.section(QuestionSettings)

    @classmethod
    def at_head(cls, workspace: Workspace) -> "Queue":
        return cls(workspace.vantage, workspace.settings)

    def load(self, ids: Iterable[str]) -> list[Question]:
        questions = []
        for history in self.vantage.store.index.histories(ids).values():
            here = [record for record in history if self.vantage.counts(record)]
            # A person's answer is listed everywhere, and with it the question that it answers.
            if any(record.get("final") for record in here) and all(record.kind != "question" for record in here):
                here = history
            questions.append(fold_question(here, self.settings))
        return [question for question in questions if question]

    def waiting(self) -> list[Question]:
        """Open and hard questions, most important first."""
        questions = self.load(self.vantage.store.index.subjects("question"))
        return most_important_first(question for question in questions if question.is_waiting)

    def open(self) -> list[Question]:
        return [question for question in self.waiting() if question.status == "open"]

    def every(self) -> list[Question]:
        return most_important_first(self.load(self.vantage.store.index.subjects("question", ended=None)))

    def about(self, tags: Iterable[str]) -> list[Question]:
        """Waiting questions that name any of these paths or tags."""
        wanted = set(tags)
        questions = self.load(self.vantage.store.index.subjects_tagged("question", wanted))
        return most_important_first(
            question
            for question in questions
            if question.is_waiting and not wanted.isdisjoint((*question.paths, *question.asked.get("tags", ())))
        )

    def find(self, typed: str) -> Question:
        """By id or unique prefix, also when it was raised on another branch."""
        id = self.vantage.store.resolve(typed, "question")
        question = next(iter(self.load([id])), None) or fold_question(
            self.vantage.store.index.history(id), self.settings
        )
        assert question
        return question


def question_record(origin: Origin, id: str, topic: str, wording: Wording, **fields: Any) -> Record:
    """A question, or with `after` a new wording of one. `paths` says what it is about."""
    paths: Sequence[str] = fields.pop("paths", ())
    parts = (("Why it matters", wording.why), ("Approach", wording.approach))
    body = f"# {markdown_text(wording.text)}\n" + "".join(
        f"\n**{label}**: {markdown_text(text)}\n" for label, text in parts if text
    )
    return origin.record(
        "question",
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
    queue = Queue.at_head(workspace)
    with workspace.write() as transaction:
        index = workspace.store.index
        id = next(id for id in (id_for_text(text, generation) for generation in count()) if not index.has_ended(id))
        is_new = not queue.load([id])
        if is_new:
            wording = Wording(text.strip(), why, approach, priority)
            record = question_record(workspace.origin(), id, "asked", wording, paths=paths)
            transaction.commit(f"Question: {text}", [record])
    return queue.find(id), is_new
