"""`drift` and `surface`."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from coherence_git.core.commands import command
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, table
from coherence_git.core.surface import Surface
from coherence_git.core.surface_map import LABELS, largest_first, summarise
from coherence_git.features.drift.meter import DriftMeter, FileSize, percentage
from coherence_git.util.display import one_line


@command("drift", example="drift")
def drift() -> None:
    """List the files that have moved away from their baseline."""
    here = workspace()
    meter = DriftMeter(here.view, here.settings, here.head.commit)
    readings = meter.drifted()
    quiet = f"No drift: every watched file is within {meter.settings.percent:g}% of its baseline."
    emit({"files": [reading.as_json() for reading in readings]}, table([*map(_row, readings)], (1, 2, 4)) or [quiet])


def _row(reading: FileSize) -> list[str]:
    baseline, lines = reading.baseline.lines or 0, reading.lines or 0
    share = percentage(baseline, lines) if baseline and reading.change in ("grew", "shrank") else ""
    stated = f" (stated in {reading.baseline.report})" if reading.baseline.report else ""
    return [str(reading.change), share, f"{baseline:,}", "->", f"{lines:,}", one_line(reading.path + stated)]


@command("surface", example="surface --files")
@click.option("--files", "each_file", is_flag=True, help="List every file with its kind, those left out too.")
def surface(each_file: bool) -> None:
    """Show the files of HEAD by kind and language."""
    here = workspace(catch_up=False, needs_store=False)
    files = list(Surface(here.view.snapshot, here.settings).scan())
    summary = summarise(files)
    if each_file:
        rows = [[f.kind, f.language, f"{f.lines:,}" if f.lines else "", one_line(f.path)] for f in files]
        emit(summary | {"files": [file._asdict() for file in files]}, table(rows, (2,)))
    else:
        emit(summary, _summary_lines(summary))


def _summary_lines(summary: Mapping[str, Any]) -> Iterator[Line]:
    rows = []
    for kind in (kind for kind in LABELS if kind in summary["kinds"]):
        rows.append((LABELS[kind], summary["kinds"][kind]))
        if kind == "source":
            rows += [(f"  {name}", row) for name, row in largest_first(summary["languages"])]
    cells = [[name, f"{row['files']:,}", f"{row['lines']:,}"] for name, row in rows]
    heading, *lines = table([["", "Files", "Lines"], *cells], (1, 2))
    yield bold(heading)
    yield from lines
    if left_out := sorted(summary["left_out"].items()):
        yield dim("Left out: " + ", ".join(f"{count:,} {reason}" for reason, count in left_out))
