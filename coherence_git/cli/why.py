"""`why`: what is known about this code."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from coherence_git.cli.finding_text import finding_lines
from coherence_git.cli.question_text import question_line
from coherence_git.core.findings.lookup import Known, known_about
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, next_step, wants_json, wrapped
from coherence_git.features.docs.known import describe, problems_about
from coherence_git.features.docs.model import DocProblem
from coherence_git.util.display import counted, one_line

if TYPE_CHECKING:
    from coherence_git.core.leads.file_sketch import FileSketch

DEFAULT_SHOWN = 20
_SHOWN_IN_SKETCH = 5
_KIND_NAMES = {"config": "configuration", "docs": "documentation", "claude": "agent's", "other": ""}
_MAX_FINDING_LINES = 30


def show_why(place: str, limit: int | None = None) -> None:
    here = workspace(quick=True)
    known = known_about(here, place)
    shown = known if limit is None and wants_json() else known.limited_to(limit or DEFAULT_SHOWN)
    docs = problems_about(here, known.path, known.lines)
    shown_docs = docs if limit is None and wants_json() else docs[: limit or DEFAULT_SHOWN]
    sketch = None
    if all(checked.finding.is_built_in for checked in known.findings) and not known.written_elsewhere_in_file:
        from coherence_git.core.leads.file_sketch import sketch_file

        sketch = sketch_file(here, known.path, known.lines)
    data = {
        "path": known.path,
        "lines": known.lines,
        "findings": [checked.as_json() for checked in shown.findings],
        "questions": [question.as_json() for question in shown.questions],
        "docs": [problem.as_json() for problem in shown_docs],
        "left_out": {
            "docs": len(docs) - len(shown_docs),
            "findings": len(known.findings) - len(shown.findings),
            "questions": len(known.questions) - len(shown.questions),
        },
        "file": sketch and sketch.as_json(),
    }
    emit(data, [*_doc_lines(shown_docs, len(docs)), *_lines(known, shown, sketch, place, here.now())])


def _doc_lines(shown: Sequence[DocProblem], total: int) -> Iterator[Line]:
    if not shown:
        return
    yield bold("Docs that are out of date")
    yield from (one_line(describe(problem)) for problem in shown)
    if total > len(shown):
        yield dim(f"and {total - len(shown):,} more: git coherence docs check")
    yield ""


def _lines(known: Known, shown: Known, sketch: "FileSketch | None", place: str, now: datetime) -> Iterator[Line]:
    for position, checked in enumerate(shown.findings):
        if position:
            yield ""
        lines = list(finding_lines(checked, now, only=checked.claims_about([known.path], known.lines)))
        yield from lines[:_MAX_FINDING_LINES]
        if len(lines) > _MAX_FINDING_LINES:
            yield dim(f"  and more: git coherence show {checked.finding.id}")
    if not known.findings:
        yield f"No finding cites {one_line(place)}."
    if left_out := len(known.findings) - len(shown.findings):
        yield from ("", dim(f"and {counted(left_out, 'more finding')}: name a file or a line, or raise --limit"))
    if sketch:
        yield from _sketch_lines(sketch)
    if shown.questions:
        yield from ("", bold("Open questions"), *map(question_line, shown.questions))
    if left_out := len(known.questions) - len(shown.questions):
        yield dim(f"and {left_out:,} more: git coherence question list")
    if not known.findings and known.written_elsewhere_in_file:
        yield next_step(f"why {one_line(place.rpartition(':')[0])}")


def _sketch_lines(sketch: "FileSketch") -> Iterator[Line]:
    what = " ".join(filter(None, [sketch.language, _KIND_NAMES.get(sketch.kind, sketch.kind), "file"]))
    size = f", {counted(sketch.line_count, 'line')}" if sketch.line_count else ""
    yield ""
    yield [bold(what[0].upper() + what[1:]), size]
    if sketch.description:
        yield wrapped(["  "], one_line(sketch.description, 300))
    for each in sketch.definitions[:_SHOWN_IN_SKETCH]:
        name = f"  {one_line(each.name)}"
        yield [name, dim(f" ({each.kind}, line {each.line})"), f" {one_line(each.description, 100)}".rstrip()]
    yield from _rest(len(sketch.definitions))
    if sketch.users:
        tests = sum(user.is_test for user in sketch.users)
        heading = f"Used by {'at least ' if sketch.has_more_users else ''}{counted(len(sketch.users), 'file')}"
        yield ""
        yield [bold(heading), f" ({counted(tests, 'test')})" if tests else ""]
        yield from (f"  {one_line(user.path)}:{user.line}" for user in sketch.users[:_SHOWN_IN_SKETCH])
        yield from _rest(len(sketch.users))
    elif sketch.kind == "source" and sketch.definitions:
        yield from ("", "No other file was found to use it.")
    if sketch.docs:
        yield from ("", bold("In the docs"))
    for passage in sketch.docs:
        yield wrapped([dim(f"  {one_line(passage.path)}:{passage.lines[0]} ")], one_line(passage.text, 240))


def _rest(count: int) -> Iterator[Line]:
    if count > _SHOWN_IN_SKETCH:
        yield dim(f"  and {count - _SHOWN_IN_SKETCH:,} more")
