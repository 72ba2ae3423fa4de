"""`source`: material such as meeting notes and transcripts."""

from contextlib import suppress
from pathlib import Path

import click

from coherence_git.core.commands import group
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, dim, emit, ident, next_step, word
from coherence_git.core.sources import MAX_SOURCE_BYTES, SourceMaterial, add_source, list_sources
from coherence_git.git.files import read_bytes
from coherence_git.util.display import counted, one_line
from coherence_git.util.errors import InputError


@group("source", example="source add meeting.md")
def source() -> None:
    """Keep source material, such as meeting notes."""


@source.command("add", stores_text=True, example="source add meeting.md\nsource add - --name standup.txt")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option("--name", help="What to call it.  [default: the file's name]")
@click.option("--allow-ignored", is_flag=True, help="Store a file that git ignores.")
def add(file: str, name: str | None, allow_ignored: bool) -> None:
    """Keep a copy of a file, and queue a question about it."""
    data = read_bytes(file, MAX_SOURCE_BYTES)
    here = workspace(quick=True)
    path = None
    with suppress(InputError):
        path = here.repo.relative_path(file) if file != "-" and here.repo.worktree else None
    if path and not allow_ignored and here.repo.is_ignored(path):
        raise InputError(f"{file} is ignored by git", "pass --allow-ignored to store it")
    if not name:
        name = "standard input" if file == "-" else Path(file).name
    added, is_new = add_source(here, name, data, path, on_purpose=True)
    kept: Line = ["Kept as " if is_new else "Already kept as ", ident(added.record.id)]
    row = added.as_json()
    emit(row | {"new": is_new, "sources": [row]}, [kept, next_step("question next")] if is_new else [kept])


@source.command("list", example="source list")
def list_() -> None:
    """List the material that is kept."""
    sources = list_sources(workspace(quick=True).store.index)
    emit({"sources": [kept.as_json() for kept in sources]}, map(_line, sources) if sources else ["No source material."])


def _line(kept: SourceMaterial) -> Line:
    record = kept.record
    size = counted(record.lines, "line") if record.lines else "binary"
    about = f"  {size}, {record.timestamp[:10]}"
    return [ident(record.id), " ", word(kept.status, 9), one_line(record.name), dim(about)]
