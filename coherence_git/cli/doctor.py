"""`doctor`."""

from collections.abc import Iterator, Sequence

import click

from coherence_git.cli.frame import command, workspace
from coherence_git.cli.output import Line, Styled, dim, emit, next_step, wrapped
from coherence_git.team.doctor import Diagnosis, examine
from coherence_git.text import one_line

_COLOURS = {"ok": "green", "fixed": "green", "advice": "yellow", "problem": "red"}
_SHOWN_DETAILS = 10
_INDENT = " " * 18


@command("doctor", example="doctor --fix")
@click.option("--fix", is_flag=True, help="Repair what is derived from the records. No record is ever dropped.")
def doctor(fix: bool) -> None:
    """Check the hooks, records, notes, index, locks and worker."""
    found = examine(workspace(catch_up=False), fix=fix)
    is_healthy = all(diagnosis.status != "problem" for diagnosis in found)
    checks = [
        {
            "check": diagnosis.check,
            "status": diagnosis.status,
            "text": diagnosis.text,
            "details": list(diagnosis.details),
            "remedy": diagnosis.remedy or None,
            "fixable": diagnosis.repair is not None,
        }
        for diagnosis in found
    ]
    emit({"healthy": is_healthy, "checks": checks}, _lines(found, fix), exit_code=0 if is_healthy else 1)


def _lines(found: Sequence[Diagnosis], has_fixed: bool) -> Iterator[Line]:
    for diagnosis in found:
        status = Styled(diagnosis.status.ljust(8), _COLOURS[diagnosis.status])
        yield wrapped([status, diagnosis.check.ljust(10)], one_line(diagnosis.text, 400))
        yield from (dim(_INDENT + one_line(detail, 240)) for detail in diagnosis.details[:_SHOWN_DETAILS])
        if len(diagnosis.details) > _SHOWN_DETAILS:
            yield dim(f"{_INDENT}and {len(diagnosis.details) - _SHOWN_DETAILS:,} more, which --json lists")
        if diagnosis.remedy and (has_fixed or not diagnosis.repair):
            yield wrapped([_INDENT], diagnosis.remedy[0].upper() + diagnosis.remedy[1:])
    if not has_fixed and any(diagnosis.repair for diagnosis in found):
        yield from ("", next_step("doctor --fix"))
