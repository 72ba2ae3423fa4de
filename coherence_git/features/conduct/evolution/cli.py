"""`evolution`: signals that a profile should change."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, ident, next_step, say, wrapped
from coherence_git.util.display import counted, one_line

if TYPE_CHECKING:
    from coherence_git.features.conduct.evolution.check import EvolutionReport

_CLIENT = click.option("--client", metavar="NAME", help="The client, where there are several.")


@group("evolution", example='evolution feedback "Too formal"\nevolution check')
def evolution() -> None:
    """Turn feedback, customers' words and results into proposals."""


@evolution.command("check", example="evolution check\nevolution check --engagement posts.csv")
@_CLIENT
@click.option(
    "--engagement",
    "tables",
    multiple=True,
    type=click.Path(allow_dash=True, readable=False),
    metavar="FILE",
    help="Posts with their figures, as CSV or JSON. May be repeated.",
)
@click.option("--metric", metavar="COLUMN", help="The column that measures success.")
@click.option(
    "--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if the figures do not show it."
)
def check(client: str | None, tables: tuple[str, ...], metric: str | None, decimal: str | None) -> None:
    """Look for patterns, and propose the changes that they call for. No file is changed."""
    from coherence_git.features.conduct.clients import one_client
    from coherence_git.features.conduct.evolution.check import check_evolution
    from coherence_git.features.conduct.evolution.engagement import DecimalMark, read_figures
    from coherence_git.git.files import display_name
    from coherence_git.git.published import read_publishable_text

    marks: dict[str | None, DecimalMark] = {"point": ".", "comma": ","}
    mark = marks.get(decimal)
    here = workspace()
    texts = ((display_name(file), read_publishable_text(here.repo, file)) for file in tables)
    figures = [read_figures(text, name, metric, mark) for name, text in texts]
    name = one_client(here, client).name if figures else client
    reports = check_evolution(here, name, figures=figures, metric=metric, decimal=mark)
    say(*(report.notify_problem for report in reports if report.notify_problem))
    emit({"reports": [report.as_json() for report in reports]}, _lines(reports))


@evolution.command("feedback", stores_text=True, example='evolution feedback "That subject line was too formal"')
@click.argument("text")
@_CLIENT
def feedback(text: str, client: str | None) -> None:
    """Record what the owner said about the voice. Two remarks that agree make a pattern."""
    from coherence_git.features.conduct.clients import one_client
    from coherence_git.features.conduct.evolution.feedback import OwnerRemark, add_feedback, signals_in
    from coherence_git.features.conduct.voice.guide import load_profile

    here = workspace(quick=True)
    whose = one_client(here, client)
    profile = load_profile(here.working_files(), whose)
    asks = [signal.change.wording(profile) for signal in signals_in(OwnerRemark(text, "", ""), profile)]
    record = add_feedback(here, whose, text)
    understood = f"  Read as: {'; '.join(asks)}" if asks else "  It points to no dimension, mark or quoted word."
    emit({"id": record.id, "asks": asks}, [["Recorded ", ident(record.id)], dim(understood)])


@evolution.command("pivot", stores_text=True, example='evolution pivot "We now sell to restaurants" --area market')
@click.argument("text")
@_CLIENT
@click.option(
    "--area",
    "areas",
    multiple=True,
    type=click.Choice(["product", "market", "values"]),
    help="What changes. May be repeated.  [default: all three]",
)
def pivot(text: str, client: str | None, areas: tuple[str, ...]) -> None:
    """Declare a change of direction, and queue three to five intake questions."""
    from coherence_git.features.conduct.clients import one_client
    from coherence_git.features.conduct.evolution.feedback import declare_pivot

    here = workspace(quick=True)
    id, questions = declare_pivot(here, one_client(here, client), text, areas)
    rows = [{"id": one.id, "text": one.asked.summary, "status": one.status} for one in questions]
    lines = [wrapped([ident(question.id), " "], question.asked.summary) for question in questions]
    emit({"id": id, "questions": rows}, [*lines, "", next_step(f"evolution answer {questions[0].id} TEXT")])


@evolution.command("answer", stores_text=True, example='evolution answer q-3f9a "Chefs who order before dawn"')
@click.argument("id", shell_complete=ids_of("question"))
@click.argument("text")
def answer(id: str, text: str) -> None:
    """Answer an intake question. The next check proposes it for the profile."""
    from coherence_git.features.conduct.evolution.feedback import answer_intake

    declared = answer_intake(workspace(quick=True), id, text)
    emit({"pivot": declared.id}, ["Answered.", next_step("evolution check")])


def _lines(reports: Sequence["EvolutionReport"]) -> Iterator[Line]:
    for report in reports:
        yield bold(f"{report.client.guide}: {counted(len(report.waiting), 'proposal')}")
        results = [f"{one.name}: {counted(len(one.posts), 'post')}, by {one.metric}" for one in report.figures]
        results += [result.text for result in report.results]
        if report.figures and not report.results:
            results.append("No kind of post does clearly better")
        sections = {
            "Owner feedback": [f"{signal.text} ({report.asks(signal)})" for signal in report.feedback],
            "Customer language": [f'"{one.text}", from {len(one.evidence)} voices' for one in report.phrases],
            "Results": results,
            "Deviations in the last voice report": [f"{one.text}: {one.verdict}" for one in report.deviations],
        }
        for title, rows in sections.items():
            if rows:
                yield from ["", title]
                yield from (wrapped(["  "], one_line(row)) for row in rows)
        if report.waiting:
            yield from ["", "Proposals"]
            yield from (wrapped(["  ", ident(one.id), " "], one_line(one.summary)) for one in report.waiting)
    if first := next((proposal.id for report in reports for proposal in report.waiting), None):
        yield ""
        yield next_step(f"proposal show {first}")
