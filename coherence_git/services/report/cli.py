"""`report`: everything on one HTML page."""

import os
import sys
from pathlib import Path

import click

from coherence_git.core.commands import command
from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit, emit_bytes, wants_json
from coherence_git.git.files import refuse_outward_links, replace_file
from coherence_git.util.display import counted
from coherence_git.util.errors import InputError


@command("report", example="report --html report.html")
@click.option("--html", "name", required=True, metavar="FILE", help="Where to write it; `-` is standard output.")
def report(name: str) -> None:
    """Write one HTML page that shows it all, and works offline."""
    from coherence_git.services.report.contents import gather
    from coherence_git.services.report.page import render

    file = Path(name)
    if name != "-":
        refuse_outward_links(file)
    is_printed = name == "-" or _is_standard_output(file)
    if is_printed and wants_json():
        raise click.UsageError("--json and `--html -` both need standard output")
    if not is_printed and (name.endswith("/") or (file.exists() and not file.is_file())):
        raise InputError(f"{name!r} is not a file's name", "give one such as report.html")
    contents = gather(workspace())
    page = render(contents).encode()
    if is_printed:
        emit_bytes(page)
        return
    replace_file(file.resolve(), page)
    totals = contents.totals
    unknown = f", {totals.unknown:,} unknown" if totals.unknown else ""
    findings = f"{counted(totals.findings, 'finding')} ({totals.stale:,} stale{unknown})"
    line = f"Wrote {name}: {counted(totals.files, 'file')}, {findings}, {counted(totals.questions, 'question')}."
    emit({"file": name, "bytes": len(page), "commit": contents.commit, **vars(totals)}, [line])


def _is_standard_output(file: Path) -> bool:
    try:
        return os.path.samestat(file.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False
