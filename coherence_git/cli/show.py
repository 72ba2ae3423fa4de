"""`show` and `log`: one record with its history, and commits with what was recorded on each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import click

from coherence_git.cli.finding_text import finding_lines
from coherence_git.cli.question_text import question_lines
from coherence_git.core.citations.checker import CitationChecker
from coherence_git.core.commands import command, ids_of
from coherence_git.core.findings.catalog import find_finding
from coherence_git.core.findings.check import check_findings
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, emit_bytes, ident, noted_lines, print_json, wants_json
from coherence_git.core.questions.queue import Queue
from coherence_git.core.sources import SourceMaterial, list_sources
from coherence_git.core.workspace import Workspace
from coherence_git.git.history import Commit, list_commits, list_ids, read_commit, resolve_range
from coherence_git.store import queries
from coherence_git.store.kinds import FindingRecord, QuestionRecord, SourceRecord
from coherence_git.store.notes import note_line, note_lines
from coherence_git.store.queries import commits_with_records
from coherence_git.store.record import Record, only, timestamp, to_json
from coherence_git.util.display import one_line
from coherence_git.util.errors import InputError

_BOOKKEEPING = frozenset({"v", "kind", "id", "summary", "time", "after", "note", "auto", "scoped", "tags", "blobs"})


@command("show", example="show f-7k2m\nshow HEAD")
@click.argument("name", metavar="ID|COMMIT", shell_complete=ids_of())
@click.option("--raw", is_flag=True, help="Print the record's file, or a source's content, as it is stored.")
def show(name: str, raw: bool) -> None:
    """Show a record with its history, or what is recorded on a commit."""
    here = workspace(quick=True)
    index = here.store.index
    matches = index.ids_starting(name) if name else []
    if name not in matches and (commit := here.repo.find_commit(name)):
        _show_commit(here, commit)
        return
    if matches:
        id = here.store.resolve(name)
        history = index.history(id) or index.with_id(id)
    else:
        history = _unstored_question(here, name)
        id = history[0].id
    record = next((record for record in history if record.id == id), history[0])
    events = {"id": id, "history": [{**event.front, "record": event.path} for event in history]}
    if raw and not wants_json():
        emit_bytes(list_sources(index, [id])[0].content() if isinstance(record, SourceRecord) else record.to_bytes())
    elif only(QuestionRecord, history):
        question = Queue.at_head(here).find(id)
        emit(question.as_json() | events, [*question_lines(question), *_history_lines(question.history)])
    elif only(FindingRecord, history):
        files = here.working_files()
        checked = check_findings(CitationChecker(here.view, files), [find_finding(here.view, id, files=files)])[0]
        lines = [*finding_lines(checked, here.now(), excerpts=True), *_history_lines(checked.finding.history)]
        emit({"kind": "finding"} | checked.as_json() | events, lines)
    elif isinstance(record, SourceRecord):
        source = list_sources(index, [id])[0]
        text = None if record.binary else record.body
        _show_content({"kind": "source", "text": text} | source.as_json(), _source_lines(source), raw)
    else:
        versions = [each for each in history if each.id == id and each.kind == history[0].kind]
        latest = versions[-1] if versions else record
        data = {**latest.front, "body": latest.body} | events
        _show_content(data, [*_record_lines(latest), *_history_lines(history)], raw)


def _show_content(data: Mapping[str, object], lines: Iterable[Line], is_raw_json: bool) -> None:
    if is_raw_json:
        print_json(data, as_stored=True)
    else:
        emit(data, lines)


def _unstored_question(here: Workspace, name: str) -> list[Record]:
    """The queue may hold a question that follows from a stale finding, and has no record yet."""
    try:
        return list(Queue.at_head(here).find(name).history)
    except InputError:
        raise InputError(f"{name!r} is neither a record's id nor a commit", "see `git coherence log`") from None


def _show_commit(here: Workspace, oid: str) -> None:
    """Unlike its note, this is not capped."""
    index = here.store.index
    notes = note_lines(index, oid)
    if notes and notes[-1]["kind"] == "more":
        sources = (*index.rewritten_from(oid), oid)
        notes = [note_line(record) for source in sources for record in queries.noted_records_on(index, source)]
    commit = read_commit(here.repo, oid)
    lines = list(_commit_lines(commit, notes))
    if not notes:
        lines.append("  Nothing is recorded.")
    emit(_commit_json(commit, notes), lines)


def _source_lines(source: SourceMaterial) -> Iterator[Line]:
    record = source.record
    yield [ident(record.id), " ", bold(one_line(record.name)), dim(f"  {source.status}, from {record.author}")]
    if record.binary:
        yield f"It is not text. Save it with: git coherence show --raw {record.id} > FILE"
        return
    lines = record.body.removesuffix("\n").split("\n")
    width = len(str(len(lines)))
    for number, line in enumerate(lines, start=1):
        yield [dim(f"{number:>{width}}  "), line]


def _record_lines(record: Record) -> Iterator[Line]:
    yield [ident(record.id), " ", dim(record.kind), " ", bold(one_line(record.summary))]
    for name, value in record.front.items():
        if name not in _BOOKKEEPING:
            yield [dim(f"  {name}: "), one_line(value if isinstance(value, str) else to_json(value), 200)]
    if record.body:
        yield from ("", record.body.rstrip())


def _history_lines(history: Sequence[Record]) -> Iterator[Line]:
    yield from ("", bold("History"))
    width = max(len(record.kind) for record in history)
    for record in history:
        about = f"  {record.timestamp[:10]} {(record.commit or '')[:7]:7} {record.kind:{width}} "
        yield [dim(about), one_line(str(record.front.get("reason") or record.summary), 100)]


@command("log", example="log main..HEAD")
@click.argument("range_", metavar="[RANGE]", required=False)
@click.option("-n", "--limit", type=click.IntRange(min=1), metavar="N", help="Show at most this many commits.")
def log(range_: str | None, limit: int | None) -> None:
    """List the commits that have records, newest first."""
    here = workspace(quick=True)
    base, tip = resolve_range(here.repo, range_) if range_ is not None else (None, here.head.commit)
    sources = set(commits_with_records(here.store.index))
    notes: dict[str, Sequence[Mapping[str, object]]] = {}
    if tip:
        revisions = [tip, f"^{base}"] if base else [tip]
        for oid in list_ids(here.repo, revisions, "--date-order"):
            if len(notes) != limit and oid in sources and (lines := note_lines(here.store.index, oid)):
                notes[oid] = lines
    commits = list_commits(here.repo, notes, "--no-walk=unsorted") if notes else []
    text = [line for commit in commits for line in ("", *_commit_lines(commit, notes[commit.oid]))]
    entries = [_commit_json(commit, notes[commit.oid]) for commit in commits]
    emit({"commits": entries}, text[1:] or ["Nothing is recorded on these commits."])


def _commit_json(commit: Commit, notes: Sequence[Mapping[str, object]]) -> dict[str, object]:
    time = timestamp(commit.committed)
    return {"commit": commit.oid, "subject": commit.subject, "author": commit.author_name, "time": time, "notes": notes}


def _commit_lines(commit: Commit, notes: Sequence[Mapping[str, object]]) -> Iterator[Line]:
    byline = f"  {one_line(commit.author_name)}, {commit.committed.date()}"
    yield [ident(commit.oid[:7]), " ", bold(one_line(commit.subject)), dim(byline)]
    yield from noted_lines(notes, indent="  ")
