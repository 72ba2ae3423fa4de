"""`cycle`: scan, ask, investigate one question, and report."""

import signal
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from coherence_git.cli.frame import command, ids_of, workspace
from coherence_git.cli.output import Line, Styled, bold, dim, emit, ident, next_step, table, wants_json, wrapped
from coherence_git.text import counted, listed, one_line

if TYPE_CHECKING:
    from coherence_git.understanding.cycle.model import Cycle, News, Report

_STATUS_COLOURS = {"complete": "green", "blocked": "red"}
_SHOWN_DETAILS = 12


@command("cycle", example="cycle\ncycle --count 30\ncycle --jobs 4 --count 12\ncycle --question q-3f9a")
@click.option("--count", type=click.IntRange(1), metavar="N", help="Run up to N cycles. [default: one for each job]")
@click.option(
    "--jobs", type=click.IntRange(1, 64), default=1, metavar="N", help="Run N external investigators at once."
)
@click.option("--question", metavar="ID", shell_complete=ids_of("question"), help="Take this one, even if it is hard.")
@click.option("--builtin", is_flag=True, help="Use only the built-in investigators, whatever is configured.")
@click.option("--state", is_flag=True, help="Run nothing: show the counts and the recent attempts.")
def cycle(count: int | None, jobs: int, question: str | None, builtin: bool, state: bool) -> None:
    """Investigate the most important open question, and store what is found.

    It needs no model. For an agent, set git config coherence.investigator to claude, codex or a command.
    """
    from coherence_git.understanding.cycle.run import run_cycles
    from coherence_git.understanding.cycle.state import cycle_state

    here = workspace()
    if state:
        fields = cycle_state(here)
        emit(fields, _state_lines(fields))
        return
    # Investigators run in sessions of their own, and would outlive a cycle that `timeout` or CI ended.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, earlier))
    report = run_cycles(
        here, count=count or jobs, jobs=jobs, question=question, builtin_only=builtin, download=True, on_cycle=_show
    )
    emit(report.as_json(), _closing_lines(report, was_directed=question is not None))


def _show(done: "Cycle") -> None:
    if not wants_json():
        emit({}, _cycle_lines(done))
        sys.stdout.flush()


def _row(label: str, text: str, *before: str | Styled) -> Line:
    return wrapped([dim(f"  {label:10}"), *before], one_line(text))


def _news_lines(news: "News") -> Iterator[Line]:
    changes = (("new", news.added), ("gone", news.removed))
    if parts := [f"{counted(len(paths), 'file')} {change} ({listed(paths)})" for change, paths in changes if paths]:
        yield _row("Surface", "; ".join(parts))
    for position, asked in enumerate(news.asked):
        yield _row("" if position else f"Asked {len(news.asked)}", asked.summary, ident(asked.id), " ")
    for note in news.notes:
        yield _row("Note", note)


def _cycle_lines(done: "Cycle") -> Iterator[Line]:
    outcome = done.outcome
    status = Styled(outcome.status, _STATUS_COLOURS.get(outcome.status, "yellow"))
    yield [bold(f"Cycle {done.number}"), ": ", status, dim(f" ({done.investigator})")]
    yield from _news_lines(done.news)
    yield _row("Question", done.question.text, ident(done.question.id), " ")
    if outcome.finding:
        yield _row("Finding", outcome.summary, ident(outcome.finding), " ")
    else:
        yield _row("Outcome", outcome.summary)
    for detail in outcome.details[:_SHOWN_DETAILS]:
        yield _row("", detail)
    yield ""


def _closing_lines(report: "Report", *, was_directed: bool) -> Iterator[Line]:
    if not report.cycles:
        yield "Nothing to do."
    yield from _news_lines(report.news)
    yield f"{counted(len(report.open_questions), 'open question')} in {one_line(report.target)}."
    if hard := [question.id for question in report.hard_questions]:
        yield [Styled("Hard", "red"), f", and left to a person: {listed(hard, 5)}"]
    if report.next_question:
        yield wrapped(["Up next: ", ident(report.next_question.id), " "], one_line(report.next_question.text))
        yield next_step("cycle")
    elif report.open_questions:
        if not was_directed:
            yield "No built-in investigator can take them further: answer them, or set coherence.investigator."
        yield next_step("question next")


def _state_lines(fields: Mapping[str, Any]) -> Iterator[Line]:
    counts = [(name, value) for name, value in fields.items() if name != "recent_attempts"]
    yield from table([[name, one_line(str("never" if value is None else value))] for name, value in counts])
    if attempts := fields["recent_attempts"]:
        yield ""
        columns = ("ts", "question_slug", "attempt_number", "status", "finding")
        yield from table([[str(attempt[column] or "") for column in columns] for attempt in attempts])
