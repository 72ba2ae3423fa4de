"""`finding`: cited claims about the repository."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import click

from coherence_git.cli.confirm import confirm
from coherence_git.core.commands import Command, group, ids_of
from coherence_git.core.findings.add import Stored, add_findings
from coherence_git.core.findings.catalog import load_findings
from coherence_git.core.findings.causes import Cause
from coherence_git.core.findings.model import Finding
from coherence_git.core.findings.promotion import PAIN_POINTS, PROCEDURAL_MEMORY, Destination, pass_on
from coherence_git.core.findings.revision import restore_finding, retract_finding
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, dim, emit, ident, next_step, say, wrapped
from coherence_git.core.workspace import Workspace
from coherence_git.git.files import display_name, read_text
from coherence_git.text.data import json_values
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB
from coherence_git.util.progress import with_progress

# Click does not keep the order between options and arguments, so these two become arguments.
# No real argument can hold a NUL.
_MARKS = {"--claim": "\0claim ", "--quote": "\0quote "}
MAX_BATCH_BYTES = 64 * MIB
_GIVEN_STATUSES = ("complete", "partial", "needs-more-investigation")
_LISTED_IDS = 10


class ClaimsCommand(Command):
    """A command that takes --claim, --quote and citations in order. Its function gets them as `words`."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.params[1:1] = [
            click.Option(["--claim"], expose_value=False, help="A statement. Its citations follow. May be repeated."),
            click.Option(["--quote"], expose_value=False, help="Text that must stand in the citation before it."),
            click.Argument(["words"], nargs=-1, metavar="[CITATION]..."),
        ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (option for option in self.params if isinstance(option, click.Option) and not option.is_flag)
        takes_value = {name for option in options for name in option.opts}
        remaining, rewritten = iter(args), []
        for argument in remaining:
            name, equals, value = argument.partition("=")
            following = []
            if equals:
                following = [value]
            elif name in takes_value:
                following = list(islice(remaining, 1))
            if argument == "--":
                rewritten += [argument, *remaining]
            elif name in _MARKS and following:
                rewritten.append(_MARKS[name] + following[0])
            elif equals:
                rewritten.append(argument)
            else:
                rewritten += [argument, *following]
        return super().parse_args(ctx, rewritten)


def claims_from(words: Sequence[str]) -> list[dict[str, object]]:
    """The claims in the `words` of a `ClaimsCommand`, as a finding's JSON has them."""
    claims: list[dict[str, object]] = []
    sources: list[dict[str, str]] = []
    for word in words:
        if word.startswith(_MARKS["--claim"]):
            # Citations given before the first claim are its own.
            sources = [] if claims else sources
            claims.append({"text": word.removeprefix(_MARKS["--claim"]), "sources": sources})
        elif not word.startswith(_MARKS["--quote"]):
            sources.append({"cite": word})
        elif sources:
            sources[-1]["quote"] = word.removeprefix(_MARKS["--quote"])
        else:
            raise click.UsageError("--quote goes after the citation that it is from")
    if not claims:
        raise click.UsageError("a citation needs a --claim")
    return claims


@group("finding", example="finding list")
def finding() -> None:
    """Record, confirm, retract and restore cited findings."""


@finding.command(
    "add",
    cls=ClaimsCommand,
    stores_text=True,
    example='finding add --summary "Retries stop after three attempts" --claim "The limit is MAX_TRIES" net.py:12\n'
    "finding add --file findings.jsonl",
)
@click.option("-m", "--summary", help="The finding, in one sentence.")
@click.option("--answers", metavar="ID", shell_complete=ids_of("question"), help="The question that it answers.")
@click.option("--supersedes", metavar="ID", shell_complete=ids_of("finding"), help="An older finding that it replaces.")
@click.option("--status", type=click.Choice(_GIVEN_STATUSES), help="Only a complete finding settles its question.")
@click.option(
    "--sub-question", "sub_questions", multiple=True, metavar="TEXT", help="A question that it raises. May be repeated."
)
@click.option(
    "-F",
    "--file",
    metavar="FILE",
    type=click.Path(allow_dash=True, readable=False),
    help="Read findings as JSON, or JSON Lines.",
)
@click.option("--at", metavar="REV", help="Read the cited lines at this commit, and note the finding there.")
@click.option("--allow-ignored", is_flag=True, help="Cite files that git ignores.")
def add(words: tuple[str, ...], file: str | None, at: str | None, allow_ignored: bool, **fields: object) -> None:
    """Record a finding. Each --claim is followed by its citations.

    A citation is PATH, PATH:LINE, PATH:FIRST-LAST, PATH::SYMBOL (a definition, such as net.py::Client.send),
    commit:REV or source:ID[:FIRST-LAST]; for another repository, see `link`. Each is checked and pinned; if one does
    not hold, nothing is written.

    \b
    In a file, a finding is
      {"summary": "...", "answers": "ID", "claims": [{"text": "...", "sources": ["net.py:12"]}]}
    and a source may also be {"cite": "net.py:40-44", "quote": "text in those lines"}.
    A claim may have a "check", which must pass now, and breaks the finding when it fails.
    """
    options = {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items() if value}
    if file is not None:
        if words or options.keys() & {"summary", "sub_questions"}:
            raise click.UsageError("--file holds whole findings, so it cannot go with --summary or --claim")
        text = read_text(file, MAX_BATCH_BYTES)
        expected = text.count('"claims"')
        given = with_progress(_findings_in(text, display_name(file), options), "Checking findings", expected)
    elif "summary" not in options or not words:
        raise click.UsageError("a finding needs --summary and a --claim with a citation, or --file")
    else:
        expected, given = 1, iter([("", options | {"claims": claims_from(words)})])
    here = workspace(quick=expected <= _LISTED_IDS)
    commit = here.repo.resolve_commit(at) if at is not None else None
    stored = add_findings(here, given, at=commit, allow_ignored=allow_ignored)
    repeated = load_findings(here.view, (one.id for one in stored if not one.is_new), files=here.working_files())
    withdrawn = [each.id for each in repeated if each.retraction]
    if withdrawn:
        say(f"Retracted or superseded since: {listed(withdrawn)}. `git coherence finding restore` brings one back.")
    warnings = [remark for one in stored for remark in one.remarks]
    for remark in (*warnings[:_LISTED_IDS], *_second_successors(here, stored)):
        say(remark)
    if warnings[_LISTED_IDS:]:
        say(f"and {counted(len(warnings) - _LISTED_IDS, 'more warning')}, which --json lists")
    added = sum(one.is_new for one in stored)
    data = {"ids": [one.id for one in stored], "added": added, "withdrawn": withdrawn, "warnings": warnings}
    emit(data, _added_lines(stored))


def _second_successors(here: Workspace, stored: Sequence[Stored]) -> Iterator[str]:
    """A remark for each new finding that supersedes one which had a successor. After a batch, the queue says so."""
    if len(stored) > _LISTED_IDS:
        return
    for added in load_findings(here.view, [one.id for one in stored if one.is_new]):
        superseded = added.record.supersedes
        for old in load_findings(here.view, [superseded] if superseded else []):
            successors = [retraction.superseded_by for retraction in old.retractions]
            others = [id for id in successors if id and id != added.id]
            if old.successor and others:
                yield f"{old.id} was already superseded by {others[0]}, so {added.id} is a second successor."


def _findings_in(text: str, name: str, defaults: dict[str, object]) -> Iterator[tuple[str, object]]:
    """One at a time, so that a batch is refused at its first bad line."""
    is_empty = True
    for line, value in json_values(text, name):
        is_empty = False
        yield f"{name}:{line}", defaults | value if isinstance(value, dict) else value
    if is_empty:
        raise InputError(f"{name} holds no finding", "see `git coherence help finding add`")


def _added_lines(stored: Sequence[Stored]) -> Iterator[Line]:
    if len(stored) <= _LISTED_IDS:
        yield from (["Recorded " if one.is_new else "Already recorded as ", ident(one.id)] for one in stored)
    else:
        known = sum(not one.is_new for one in stored)
        recorded = f"Recorded {counted(len(stored) - known, 'finding')}"
        yield f"{recorded}; {known:,} were there already" if known else recorded


@finding.command("list", example="finding list --status complete")
@click.option(
    "--status",
    type=click.Choice([*_GIVEN_STATUSES, "unverified", "retracted", "superseded", "all"]),
    default="all",
    help="Which ones.  [default: all]",
)
def list_findings(status: str) -> None:
    """List findings, oldest first. `check` says whether they still hold."""
    here = workspace(quick=True)
    every = load_findings(here.view, here.store.index.subjects("finding", ended=None), files=here.working_files())
    findings = [found for found in every if status in ("all", found.status)]
    emit({"findings": [found.as_json() for found in findings]}, map(_line, findings) if findings else ["No findings."])


def _line(found: Finding) -> Line:
    status = f"({found.status}) " if found.status != "complete" else ""
    return wrapped([ident(found.id), dim(f" {found.record.timestamp[:10]} ")], status + one_line(found.summary))


finding.add_command(confirm)


@finding.command("retract", stores_text=True, example='finding retract f-7k2m --reason "Retries are unlimited now"')
@click.argument("id", shell_complete=ids_of("finding"))
@click.option("--reason", required=True, help="Why it does not hold.")
@click.option("--everywhere", is_flag=True, help="It never was right: end it on branches that lack the change too.")
def retract(id: str, reason: str, everywhere: bool) -> None:
    """Withdraw a finding. Its history is kept.

    If its code has changed, it ends only where that change has landed. If its code still holds, it ends everywhere.
    """
    retracted, cause = retract_finding(workspace(quick=True), id, reason, everywhere=everywhere)
    lines: list[Line] = [[ident(retracted.id), f" is {retracted.status}"]]
    if cause:
        lines.append(dim(f"It still stands {_where_it_stands(cause)}. If it never was right, add --everywhere."))
    emit({"id": retracted.id, "findings": [retracted.as_json()], "everywhere": cause is None}, lines)


def _where_it_stands(cause: Cause) -> str:
    if cause.commit:
        return "on branches that lack the change to its code"
    if cause.edits or cause.is_outside:
        return "until your edit is committed as it is now"
    return "on branches that have its code"


@finding.command("restore", stores_text=True, example='finding restore f-7k2m --reason "The change was reverted"')
@click.argument("id", shell_complete=ids_of("finding"))
@click.option("--reason", required=True, help="Why it holds after all.")
def restore(id: str, reason: str) -> None:
    """Bring back a finding that was retracted or superseded."""
    restored, was_ended = restore_finding(workspace(quick=True), id, reason)
    lines: list[Line] = [[ident(restored.id), " is neither retracted nor superseded here"]]
    if was_ended:
        lines = [["Restored ", ident(restored.id)], next_step(f"check {restored.id}")]
    emit({"id": restored.id, "findings": [restored.as_json()], "restored": was_ended}, lines)


@finding.command("promote", example="finding promote f-7k2m")
@click.argument("id", shell_complete=ids_of("finding"))
def promote(id: str) -> None:
    """Copy a reusable pattern into .claude/memory/active/procedural-memory.md."""
    _pass_on(id, PROCEDURAL_MEMORY)


@finding.command("escalate", example="finding escalate f-7k2m")
@click.argument("id", shell_complete=ids_of("finding"))
def escalate(id: str) -> None:
    """Copy a source of friction into .claude/pain-points/active-pain-points.md."""
    _pass_on(id, PAIN_POINTS)


def _pass_on(id: str, destination: Destination) -> None:
    passed, is_new = pass_on(workspace(quick=True), id, destination)
    outcome = "was added to" if is_new else "is already in"
    emit(
        {"id": passed.id, "path": destination.path, "new": is_new},
        [[ident(passed.id), f" {outcome} {destination.path}"]],
    )
