"""The way in: which questions are worth asking here, and the answer to one."""

from collections.abc import Iterator
from typing import Any

from coherence_git.questions.model import Question
from coherence_git.store.secrets import looks_secret
from coherence_git.understanding.investigators.inquiry import Inquiry, holds_credential
from coherence_git.understanding.investigators.model import Investigator, Lead
from coherence_git.understanding.investigators.project import PROJECT

__all__ = ["Inquiry", "Lead", "can_investigate", "investigate", "leads"]

# In the order in which a newcomer would want their answers.
INVESTIGATORS = (PROJECT,)
_FREE_TEXT = ("asked", "follow-up")


def leads(inquiry: Inquiry) -> Iterator[Lead]:
    """Best first. Each has something to find, and an id that is the same in every clone."""
    for investigator in INVESTIGATORS if inquiry.commit else ():
        yield from investigator.leads(inquiry)


def can_investigate(inquiry: Inquiry, question: Question) -> bool:
    return _investigator_for(question) is not None


def investigate(inquiry: Inquiry, question: Question) -> dict[str, Any] | None:
    """A finding as input, cited at HEAD with paths from the top. None when there is nothing true and new to say."""
    investigator = _investigator_for(question)
    answer = investigator and investigator.answer(inquiry, question)
    if not (investigator and answer):
        return None
    facts = [fact for fact in answer.facts if fact.sources and not _is_secret(fact.text)]
    if not facts:
        return None
    return {
        "summary": facts[0].text if _is_secret(answer.summary) else answer.summary,
        "claims": [{"text": fact.text, "sources": list(dict.fromkeys(fact.sources))} for fact in facts],
        "status": "complete" if answer.is_complete else "partial",
        "answers": question.id,
        "topic": investigator.topic,
    }


def _investigator_for(question: Question) -> Investigator | None:
    if question.kind in _FREE_TEXT:
        return next((each for each in INVESTIGATORS if each.recognises(question.text)), None)
    return next((each for each in INVESTIGATORS if each.topic == question.kind), None)


def _is_secret(text: str) -> bool:
    return looks_secret(text) or holds_credential(text)
