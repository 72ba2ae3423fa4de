"""Showing questions."""

from collections.abc import Iterator
from itertools import islice

from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, ident, next_step, word, wrapped
from coherence_git.core.questions.model import Question
from coherence_git.core.questions.queue import Queue
from coherence_git.util.display import listed, one_line

_SHOWN_DOUBTS = 8


def show_next_question() -> None:
    waiting = Queue.at_head(workspace(quick=True)).open()
    if not waiting:
        emit({"id": None}, ["No open questions."])
        return
    first = waiting[0]
    answer = f'finding add --answers {first.id} --summary "..." --claim "..." PATH:FIRST-LAST'
    emit(first.as_json(), [*question_lines(first), "", next_step(answer)])


def question_line(shown: Question, *, with_status: bool = False) -> Line:
    status = word(shown.status, 9) if with_status else ""
    reasons = [f"({reason})" for reason in shown.doubts.values() if len(shown.doubts) == 1]
    return wrapped([ident(shown.id), " ", word(shown.priority, 7), status], one_line(" ".join([shown.text, *reasons])))


def question_lines(shown: Question) -> Iterator[Line]:
    yield [ident(shown.id), " ", word(shown.priority), " priority, ", word(shown.status), dim(f" ({shown.kind})")]
    yield bold(one_line(shown.text))
    for id, reason in islice(shown.doubts.items(), _SHOWN_DOUBTS):
        yield wrapped(["  ", ident(id), " "], one_line(reason))
    details = {
        "Why": shown.asked.why,
        "Approach": shown.asked.approach,
        "Files": listed(shown.paths, 12),
        "Findings": listed(shown.as_json()["findings"]),
    }
    for label, text in details.items():
        if text:
            yield wrapped([dim(f"  {label + ':':10}")], one_line(text))
