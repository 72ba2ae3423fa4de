"""`why`: what is known about this code."""

from collections.abc import Iterator
from datetime import datetime

import click

from coherence_git.cli.finding_text import finding_lines
from coherence_git.cli.frame import command, workspace
from coherence_git.cli.output import Line, bold, emit, next_step
from coherence_git.cli.question import question_line
from coherence_git.text import one_line
from coherence_git.understanding.lookup import Known, known_about


@command("why", example="why src/net.py:42\nwhy src")
@click.argument("place", metavar="PATH[:LINE]", type=click.Path(readable=False))
def why(place: str) -> None:
    """Show what is known about a file, a folder or a line."""
    here = workspace(quick=True)
    known = known_about(here, place)
    data = {
        "path": known.path,
        "lines": known.lines,
        "findings": [checked.as_json() for checked in known.findings],
        "questions": [question.as_json() for question in known.questions],
    }
    emit(data, _lines(known, place, here.now()))


def _lines(known: Known, place: str, now: datetime) -> Iterator[Line]:
    for position, checked in enumerate(known.findings):
        yield from [""] * bool(position)
        yield from finding_lines(checked, now)
    if not known.findings:
        yield f"No finding cites {one_line(place)}."
    if known.questions:
        yield from ("", bold("Open questions"), *map(question_line, known.questions))
    if not known.findings and known.elsewhere_in_file:
        yield next_step(f"why {one_line(place.rpartition(':')[0])}")
