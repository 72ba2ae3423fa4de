"""`cycle`, `conflicts` and `grant`."""

import signal
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import command, group, ids_of
from coherence_git.core.findings.catalog import find_finding
from coherence_git.core.invocation import invocation, workspace
from coherence_git.core.output import (
    Colour,
    Line,
    Styled,
    bold,
    dim,
    emit,
    ident,
    next_step,
    say,
    table,
    wants_json,
    wrapped,
)
from coherence_git.core.questions.queue import Queue
from coherence_git.core.similarity.semantic import Embedder
from coherence_git.features.cycle.conflicts import Conflict, conflict_questions, find_conflicts, settled_conflicts
from coherence_git.features.cycle.grants import GRANTS, DocsRequest, IssueRequest, TestsRequest, granted_names, perform
from coherence_git.git.files import read_text
from coherence_git.store.kinds import ActionRecord
from coherence_git.store.store import Unwritable
from coherence_git.util.display import counted, listed, one_line

if TYPE_CHECKING:
    from coherence_git.features.cycle.model import Cycle, CycleLog, CycleReport
    from coherence_git.features.cycle.state import CycleState

_STATUS_COLOURS: dict[str, Colour] = {"complete": "green", "blocked": "red"}
_SHOWN_DETAILS = 12
_HEADINGS = {
    "value": "Different values",
    "negation": "One denies the other",
    "superseded": "A superseded claim",
    "successors": "Two successors of one finding",
}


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
    from coherence_git.features.cycle.run import run_cycles
    from coherence_git.features.cycle.state import read_state

    here = workspace()
    if state:
        current = read_state(here)
        emit(current.as_json(), _state_lines(current))
        return
    # Investigators run in sessions of their own, and would outlive a cycle that `timeout` or CI ended.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    invocation().resources.callback(signal.signal, signal.SIGTERM, earlier)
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


def _log_lines(log: "CycleLog") -> Iterator[Line]:
    changes = (("new", log.added), ("gone", log.removed))
    parts = [f"{counted(len(paths), 'file')} {change} ({listed(paths)})" for change, paths in changes if paths]
    if parts:
        yield _row("Surface", "; ".join(parts))
    for position, asked in enumerate(log.asked):
        yield _row("" if position else f"Asked {len(log.asked)}", asked.summary, ident(asked.id), " ")
    for note in log.notes:
        yield _row("Note", note)


def _cycle_lines(done: "Cycle") -> Iterator[Line]:
    outcome = done.outcome
    status = Styled(outcome.status, _STATUS_COLOURS.get(outcome.status, "yellow"))
    yield [bold(f"Cycle {done.number}"), ": ", status, dim(f" ({done.investigator})")]
    yield from _log_lines(done.log)
    yield _row("Question", done.question.text, ident(done.question.id), " ")
    if outcome.finding:
        yield _row("Finding", outcome.summary, ident(outcome.finding), " ")
    else:
        yield _row("Outcome", outcome.summary)
    for detail in outcome.details[:_SHOWN_DETAILS]:
        yield _row("", detail)
    yield ""


def _closing_lines(report: "CycleReport", *, was_directed: bool) -> Iterator[Line]:
    if not report.cycles:
        yield "Nothing to do."
    yield from _log_lines(report.log)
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


def _state_lines(state: "CycleState") -> Iterator[Line]:
    counts = [(name, value) for name, value in state.as_json().items() if name != "recent_attempts"]
    yield from table([[name, "never" if value is None else one_line(str(value))] for name, value in counts])
    if state.recent_attempts:
        yield ""
        yield from table(
            [
                [each.ts, each.question_slug, str(each.attempt_number or ""), each.status, each.finding or ""]
                for each in state.recent_attempts
            ]
        )


@command("conflicts", example="conflicts\nconflicts --check")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if there is a conflict.")
def conflicts(check: bool) -> None:
    """List findings and decisions that disagree, and raise a question for each pair."""
    here = workspace(catch_up=not check)
    embedder = Embedder(here, download=True)
    found = find_conflicts(here.view, embedder)
    if embedder.failure:
        say(embedder.failure)
    queue, origin = Queue.at_head(here), here.origin()
    try:
        if not check:
            with here.write() as transaction:
                transaction.commit("Close settled conflicts", settled_conflicts(queue, origin))
                transaction.commit("Ask about findings that disagree", conflict_questions(queue, origin, found))
    except Unwritable as error:
        say(f"No question was raised: {error.cause}.")
    asked = {question.id for question in queue.load(conflict.question_id for conflict in found)}
    listed = [each.as_json() | {"question": each.question_id if each.question_id in asked else None} for each in found]
    matching = "meaning" if embedder.is_enabled else "words"
    emit(
        {"conflicts": listed, "matching": matching},
        _conflict_lines(found, asked),
        exit_code=1 if check and found else 0,
    )


def _conflict_lines(found: Sequence[Conflict], asked: set[str]) -> Iterator[Line]:
    for conflict in found:
        question = f" ({conflict.question_id})" if conflict.question_id in asked else ""
        yield [bold(_HEADINGS[conflict.kind]), dim(question)]
        for statement in conflict.statements:
            text = f"{one_line(statement.sentence.text, 300)} ({one_line(statement.citation)})"
            yield wrapped(["  ", ident(statement.finding), " "], text)
        if conflict.kind == "superseded":
            yield ["  ", ident(conflict.findings[1]), " has superseded the second, and the first still stands"]
        yield ""
    yield f"{counted(len(found), 'conflict')}." if found else "No findings disagree."
    if found:
        verb = "decision resolve" if all(each.has_decision for each in found) else "finding retract"
        yield next_step(f'{verb} ID --reason "..."')


@group("grant", example="grant list")
def grant() -> None:
    """Run the tests, file an issue or commit a doc change, where your git config allows it."""


@grant.command("list", example="grant list")
def list_() -> None:
    """Show what is granted, and the setting that grants the rest."""
    granted = granted_names(workspace(quick=True, catch_up=False, needs_store=False))
    rows = [
        [name, "on" if name in granted else "off", each.allows, f"git config coherence.grant.{name} {each.setting}"]
        for name, each in GRANTS.items()
    ]
    emit({"grants": [{"name": name, "granted": name in granted} for name in GRANTS]}, table(rows))


@grant.command("run-tests", example="grant run-tests")
def run_tests() -> None:
    """Run the tests on HEAD in a throwaway worktree, and record the result. Exits 1 if they fail."""
    _report(perform(workspace(quick=True), TestsRequest()))


@grant.command("file-issue", stores_text=True, example="grant file-issue f-7k2m")
@click.argument("id", shell_complete=ids_of("finding"))
def file_issue(id: str) -> None:
    """File a finding as an issue, once."""
    here = workspace(quick=True)
    finding = find_finding(here.view, id)
    _report(perform(here, IssueRequest(finding.summary, finding.record.body), finding.id))


@grant.command(
    "commit-doc", stores_text=True, example='grant commit-doc README.md --file new.md --summary "Fix a path"'
)
@click.argument("path")
@click.option(
    "-F",
    "--file",
    metavar="FILE",
    required=True,
    type=click.Path(allow_dash=True, readable=False),
    help="The new content.",
)
@click.option("-m", "--summary", required=True, help="The commit's message.")
@click.option("--finding", metavar="ID", shell_complete=ids_of("finding"), help="The finding behind the change.")
def commit_doc(path: str, file: str, summary: str, finding: str | None) -> None:
    """Commit a document on a side branch. Your working tree and HEAD stay as they are."""
    here = workspace(quick=True)
    request = DocsRequest(here.repo.relative_path(path), read_text(file), summary)
    _report(perform(here, request, finding and here.store.resolve(finding, "finding")))


def _report(action: ActionRecord) -> None:
    data = {"id": action.id, "summary": action.summary, "succeeded": action.succeeded}
    if action.succeeded:
        emit(data, [action.summary])
    else:
        output_without_fence = action.body.splitlines()[1:-1]
        emit(data, [*output_without_fence, action.summary], exit_code=1)
