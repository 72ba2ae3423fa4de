"""`identity`: an agent's interactions held against its stated traits."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import group
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, ident, say, wrapped
from coherence_git.util.display import counted, listed, one_line

if TYPE_CHECKING:
    from coherence_git.features.conduct.identity.report import IdentityReport, ProposedHabit, TraitResult

_FILE = click.Path(allow_dash=True, readable=False)


@group("identity", example="identity check")
def identity() -> None:
    """Check that an agent acts as its SOUL.md or AGENTS.md says."""


@identity.command("traits", example="identity traits SOUL.md")
@click.argument("file", type=_FILE)
def traits(file: str) -> None:
    """Show the traits that a file states, and what each is tested by."""
    from coherence_git.features.conduct.clients import DEFAULT_CLIENT, MAX_GUIDE_BYTES, Client
    from coherence_git.features.conduct.identity.traits import parse_traits, probes_for
    from coherence_git.git.files import display_name, read_text

    rows = []
    tested = 0
    lines: list[Line] = []
    for trait in parse_traits(read_text(file, MAX_GUIDE_BYTES), display_name(file)):
        tests = [probe.wording for probe in probes_for(trait, Client(DEFAULT_CLIENT, ""))]
        rows.append({"text": trait.text, "line": trait.line, "tested_as": tests})
        lines.append(wrapped([dim(f"{trait.line:>4} ")], one_line(trait.text, 200)))
        if tests:
            tested += 1
            lines.append(dim(f"       tested as: {one_line('; '.join(tests))}"))
    emit({"traits": rows}, [*lines, f"{counted(len(rows), 'trait')}; {tested} can be tested without a judge."])


@identity.command("check", example="identity check\nidentity check --author build-bot\nidentity check memory/*.md")
@click.argument("logs", nargs=-1, type=_FILE, metavar="[LOG]...")
@click.option("--client", metavar="NAME", help="Only this client.")
@click.option(
    "--author", "authors", multiple=True, metavar="TEXT", help="Part of the agent's name or address. May be repeated."
)
@click.option("--days", type=click.IntRange(1, 3660), metavar="N", help="How far back to look.  [default: 30]")
@click.option("--no-judge", is_flag=True, help="Do not run the command in git config coherence.judge.")
def check(
    logs: tuple[str, ...], client: str | None, authors: tuple[str, ...], days: int | None, no_judge: bool
) -> None:
    """Hold recent interactions against each trait, and look for new habits. Exits 1 below a match of 60%."""
    from coherence_git.features.conduct.content import named_pieces
    from coherence_git.features.conduct.identity.check import check_identity
    from coherence_git.features.conduct.identity.report import OUT_OF_CHARACTER

    here = workspace()
    named = named_pieces(logs, here.repo)
    reports = check_identity(here, client, days=days, authors=authors, logs=named, use_judge=not no_judge)
    say(*(report.problem for report in reports if report.problem))
    is_out = any(report.status == OUT_OF_CHARACTER for report in reports)
    lines = (line for report in reports for line in _report_lines(report))
    emit({"reports": [report.as_json() for report in reports]}, lines, exit_code=int(is_out))


def _report_lines(report: "IdentityReport") -> Iterator[Line]:
    match = "" if report.match is None else f", {report.match}% match"
    yield [bold(f"{listed(report.files)}: {report.status}{match}"), " ", ident(report.id or "")]
    yield dim(
        f"{len(report.sample)} of {counted(report.interactions, 'interaction')} sampled; exact rules are checked on all"
    )
    measured = [trait for trait in report.traits if trait.match is not None]
    for trait in sorted(measured, key=lambda trait: trait.match or 0):
        yield ""
        yield from _trait_lines(trait)
    if left := len(report.traits) - len(measured):
        yield ""
        yield f"Not measured: {counted(left, 'trait')} with no test or no occasion. See `identity traits FILE`."
    yield from _habit_lines(report.habits)


def _trait_lines(trait: "TraitResult") -> Iterator[Line]:
    yield wrapped([bold(f"{trait.match:>3}% ")], one_line(trait.text, 200))
    how = f"{trait.matched} of {len(trait.cases)}, by {trait.method}"
    if trait.confidence and trait.confidence < 1:
        how += f", confidence {trait.confidence}"
    if tests := one_line("; ".join(trait.tested_as), 120):
        how += f": {tests}"
    yield dim(f"     {how}")
    for example in trait.examples:
        yield [dim("     Kept: " if example.followed else "     Broken: "), str(example)]


def _habit_lines(habits: Sequence["ProposedHabit"]) -> Iterator[Line]:
    for proposed in habits:
        yield ""
        yield [bold(f"New habit: {proposed.habit.name}"), f" ({proposed.verdict}) ", ident(proposed.proposal.id)]
        yield dim(f"     Seen {proposed.seen}")
        yield from (f"     {example}" for example in proposed.evidence)
    if any(proposed.proposal.status == "open" for proposed in habits):
        yield ""
        yield "`proposal approve ID` accepts a habit as evolution. `proposal reject ID` makes it a learning to correct."
