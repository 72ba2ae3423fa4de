"""`decision`, `commitment`, `blocker` and `customer`: four lists that work alike."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple

import click

from coherence_git.core.citations.checker import CitationChecker, worst
from coherence_git.core.commands import Group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, dim, emit, ident, word, wrapped
from coherence_git.core.workspace import Workspace
from coherence_git.features.ledger.add import NewEntry, add_entries, resolve_entry, stated_entries
from coherence_git.features.ledger.entries import list_entries
from coherence_git.util.display import one_line

_DETAILS = {
    "to": click.Option(["--to"], metavar="WHO", help="To whom it was made."),
    "due": click.Option(["--due"], metavar="YYYY-MM-DD", help="When it is due."),
    "customer": click.Option(["--customer"], metavar="NAME", help="The customer that it concerns."),
}
_FROM_SOURCE = (
    click.Option(
        ["--from-source", "source"],
        metavar="ID",
        shell_complete=ids_of("source"),
        help="Instead of TEXT: record each one that this source material states.",
    ),
    click.Option(["-n", "--dry-run"], is_flag=True, help="With --from-source: list them, and record nothing."),
)


class _Row(NamedTuple):
    """An entry as a list shows it."""

    id: str
    status: str
    summary: str
    sources: Sequence[str]
    details: Mapping[str, str | None]
    state: str = "fresh"
    """That of its worst citation."""
    resolution: str = ""


def _ledger(kind: str, about: str, example: str, details: Sequence[str]) -> Group:
    """The group of commands for one kind of entry. `details` names the options that its `add` takes."""
    ledger = Group(kind, help=about, example=f"{kind} add {example}")

    @ledger.command(
        "add", help=f"Record a {kind}, with the citations that show it.", stores_text=True, example=ledger.example
    )
    @click.argument("text", required=False)
    @click.argument("citations", nargs=-1, metavar="CITATION...")
    @click.option("--at", metavar="REV", help="Read the cited lines at this commit, and note it there.")
    def add(
        text: str | None,
        citations: tuple[str, ...],
        at: str | None,
        source: str | None = None,
        dry_run: bool = False,
        **given: str | None,
    ) -> None:
        if source is None and (text is None or dry_run):
            raise click.UsageError("--dry-run goes with --from-source" if dry_run else "give the TEXT and a CITATION")
        if source is not None and text is not None:
            raise click.UsageError("give TEXT or --from-source, not both")
        here = workspace(quick=True)
        commit = at and here.repo.resolve_commit(at)
        if source is not None:
            _add_from_source(here, kind, source, given, commit, dry_run)
            return
        (stored,) = add_entries(here, kind, [NewEntry(text or "", citations, given)], at=commit)
        line: Line = ["Recorded " if stored.is_new else "Already recorded as ", ident(stored.id)]
        emit({"id": stored.id, "new": stored.is_new}, [line])

    options = [_DETAILS[name] for name in details]
    if kind != "customer":
        options += _FROM_SOURCE
    # After the two arguments, so that the help lists them before --at.
    add.params[2:2] = options

    @ledger.command("list", help=f"List {kind}s, with whether what they cite still holds.", example=f"{kind} list")
    @click.option(
        "--status",
        type=click.Choice(["open", "resolved", "all"]),
        default="open",
        show_default=True,
        help="Which ones.",
    )
    def list_(status: str) -> None:
        _list(workspace(quick=True), kind, status)

    @ledger.command(
        "resolve", help=f"End a {kind}. It is kept.", stores_text=True, example=f'{kind} resolve ID --reason "Done"'
    )
    @click.argument("id", shell_complete=ids_of(kind))
    @click.option("--reason", required=True, help="How it ended.")
    def resolve(id: str, reason: str) -> None:
        here = workspace(quick=True)
        entry = resolve_entry(here, kind, id, reason)
        emit(entry.as_json(here.now().date()), [["Resolved ", ident(entry.record.id)]])

    return ledger


def _list(here: Workspace, kind: str, status: str) -> None:
    entries = list_entries(here.store.index, kind, resolved=None if status == "all" else status == "resolved")
    pins = [pin for entry in entries for pin in entry.claim.pins]
    citations = CitationChecker(here.view, here.working_files()).statuses(pins)
    today = here.now().astimezone().date()
    data, rows = [], []
    for entry in entries:
        record = entry.record
        state = worst(citations[pin].state for pin in entry.claim.pins)
        sources = [str(pin) for pin in entry.claim.pins]
        resolution = entry.resolution.summary if entry.resolution else ""
        data.append({**entry.as_json(today), "state": state})
        rows.append(_Row(record.id, entry.status(today), record.summary, sources, entry.details, state, resolution))
    nothing = f"No {kind}s." if status == "all" else f"No {status} {kind}s."
    emit({f"{kind}s": data}, _lines(rows) or [nothing])


def _add_from_source(
    here: Workspace, kind: str, source: str, given: Mapping[str, str | None], at: str | None, dry_run: bool
) -> None:
    """What is `given` fills in what the material leaves out."""
    entries = [
        entry._replace(details={name: entry.details.get(name) or value for name, value in given.items()})
        for entry in stated_entries(here, kind, source)
    ]
    with here.rehearse() if dry_run else nullcontext():
        stored = add_entries(here, kind, entries, at=at)
    status_if_new = "new" if dry_run else "added"
    data, rows = [], []
    for (id, is_new, _), (text, cited, details) in zip(stored, entries, strict=True):
        status = status_if_new if is_new else "known"
        data.append({"id": id, "new": is_new, "status": status, "summary": text, "sources": cited, **details})
        rows.append(_Row(id, status, text, cited, details))
    lines = _lines(rows)
    if not rows:
        lines.append(f"No {kind} was recognised in it.")
    elif dry_run:
        lines.append("Nothing was recorded: this is a dry run.")
    emit({f"{kind}s": data, "dry_run": dry_run}, lines)


def _lines(rows: Sequence[_Row]) -> list[Line]:
    lines: list[Line] = []
    for row in rows:
        sources = ", ".join(row.sources)
        if row.state != "fresh":
            sources += f" ({row.state})"
        parts = [f"{name} {row.details[name]}" for name in _DETAILS if row.details.get(name)]
        parts += [sources, row.resolution]
        lines.append(wrapped([ident(row.id), " ", word(row.status, 9)], one_line(row.summary)))
        lines.append(dim("  " + one_line("; ".join(filter(None, parts)))))
    return lines


decision = _ledger("decision", "Record what was decided.", '"Use Postgres" docs/storage.md:12-18', ["customer"])
commitment = _ledger(
    "commitment",
    "Record what was promised, to whom and by when.",
    '"Ship CSV export" source:s-4hq2:7 --to Support --due 2027-03-01',
    ["to", "due", "customer"],
)
blocker = _ledger("blocker", "Record what is in the way.", '"The staging key has expired" deploy.yml:9', ["customer"])
customer = _ledger(
    "customer",
    "Record what is known about a customer.",
    '"Needs SSO" source:s-4hq2:3 --customer "Example Ltd"',
    ["customer"],
)
