"""Ledger entries from what source material states. The matching is by wording, so a person asks for it."""

from collections.abc import Iterator

from coherence_git.citations.pin import join_citation
from coherence_git.questions.concerns import concerns_of
from coherence_git.questions.model import Question
from coherence_git.store.index import Index
from coherence_git.text import one_line
from coherence_git.understanding.investigators.material import statements_in
from coherence_git.understanding.investigators.statements import Statement
from coherence_git.understanding.ledger.keeping import NewEntry
from coherence_git.understanding.sources import MATERIAL, list_sources
from coherence_git.workspace import Workspace

_LONGEST_TEXT = 400


def stated_entries(workspace: Workspace, kind: str, source: str) -> list[NewEntry]:
    """`source` is an id, or the start of one."""
    id = workspace.store.resolve(source.removeprefix("source:"), "source")
    statements = statements_in(list_sources(workspace.store.index, [id])[0])
    return [_entry(id, statement) for statement in statements if statement.kind == kind]


def _entry(source: str, statement: Statement) -> NewEntry:
    # In a transcript, "I will" needs its speaker.
    speaker = f"{statement.owner}: " if statement.owner and statement.owner not in statement.text else ""
    details = {"to": statement.to, "due": statement.due.isoformat() if statement.due else None}
    citation = join_citation(f"source:{source}", statement.lines)
    return NewEntry(one_line(speaker + statement.text, _LONGEST_TEXT), [citation], details)


def offers(index: Index, question: Question) -> Iterator[str]:
    """How to record what the material behind this question states."""
    scopes = [concern.scope for concern in concerns_of(question.asked)] if question.kind == MATERIAL.name else []
    for source in list_sources(index, scopes):
        if kinds := dict.fromkeys(statement.kind for statement in statements_in(source)):
            yield f"To track them: git coherence {'|'.join(kinds)} add --from-source {source.record.id}"
