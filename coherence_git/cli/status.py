"""`status`: one screen, most urgent first."""

from collections.abc import Iterator, Sequence

from coherence_git.core.diagnostic import ADVICE, STATUS_CATEGORIES, Diagnostic
from coherence_git.core.feature import StatusSection
from coherence_git.core.findings.status import SHOWN_QUESTIONS
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, Styled, bold, dim, emit, ident, next_step, word, wrapped
from coherence_git.git.discovery import Head
from coherence_git.services.hooks.installation import status as hooks_status
from coherence_git.store.kinds import AttemptRecord
from coherence_git.util.display import one_line

_SHOWN_DIAGNOSTICS = 6
_QUESTION_WIDTH = 180


def show_status() -> None:
    here = workspace(quick=True)
    sections = [hooks_status(here), *(feature.status(here) for feature in here.features if feature.status)]
    diagnostics = [diagnostic for section in sections for diagnostic in section.diagnostics]
    diagnostics.sort(key=lambda diagnostic: STATUS_CATEGORIES.index(diagnostic.category))
    data: dict[str, object] = {"branch": here.head.branch_name, "commit": here.head.commit}
    for section in sections:
        data.update(section.fields)
    attention = [{"urgency": d.category.id, "text": d.message, "command": d.command or None} for d in diagnostics]
    # A cycle is offered only until one has run, since a second may well have nothing to do.
    is_empty = not (data["findings"] or here.store.index.of_kind(AttemptRecord, newest=1))
    emit(data | {"attention": attention}, _lines(here.head, sections, diagnostics, is_empty=is_empty))


def _lines(
    head: Head, sections: Sequence[StatusSection], diagnostics: Sequence[Diagnostic], *, is_empty: bool
) -> Iterator[Line]:
    place = head.branch_name or f"detached at {(head.commit or '')[:7]}"
    yield [bold(place), ": ", ", ".join(count for section in sections for count in section.counts)]
    if diagnostics:
        yield ""
    for diagnostic in diagnostics[:_SHOWN_DIAGNOSTICS]:
        mark = Styled("! ", "red") if diagnostic.category.level == "error" else dim("- ")
        yield wrapped([mark], one_line(diagnostic.message, 240))
    if len(diagnostics) > _SHOWN_DIAGNOSTICS:
        yield dim(f"  and {len(diagnostics) - _SHOWN_DIAGNOSTICS} more: git coherence status --json")
    questions = [question for section in sections for question in section.questions]
    if questions:
        yield ""
    for question in questions[:SHOWN_QUESTIONS]:
        prefix = (ident(question.id), " ", word(question.priority, 7))
        yield wrapped(prefix, one_line(question.text, _QUESTION_WIDTH))
    if len(questions) > SHOWN_QUESTIONS:
        yield dim(f"and {len(questions) - SHOWN_QUESTIONS:,} more: git coherence question list")
    command = _next_command(diagnostics, has_questions=bool(questions))
    if command or is_empty:
        yield from ("", next_step(command or "overview"))
    elif not diagnostics:
        yield from ("", "Nothing needs attention.")


def _next_command(diagnostics: Sequence[Diagnostic], *, has_questions: bool) -> str | None:
    """An open question comes after what is wrong or waiting, and before advice."""
    first = next((diagnostic for diagnostic in diagnostics if diagnostic.command), None)
    if has_questions and (first is None or first.category == ADVICE):
        return "question next"
    return first.command if first else None
