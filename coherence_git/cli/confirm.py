"""`finding confirm`: settling findings by id, by verdict, by commit, or one at a time at a terminal."""

import sys
from collections.abc import Iterator, Sequence

import click

from coherence_git.cli.finding_text import finding_lines, title_line
from coherence_git.core.citations.checker import CitationChecker
from coherence_git.core.commands import command, ids_of
from coherence_git.core.findings.catalog import find_finding, live_findings, load_findings
from coherence_git.core.findings.check import CheckedFinding, check_findings
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, dim, emit, ident, say, wants_json
from coherence_git.core.verdicts.model import Verdict
from coherence_git.core.workspace import Workspace
from coherence_git.util.display import counted

_LISTED = 20


@command(
    "confirm",
    stores_text=True,
    example='finding confirm f-7k2m --reason "Only renamed a variable"\n'
    'finding confirm --commit 3f9a1c2 --reason "A refactoring"\nfinding confirm --patch',
)
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=ids_of("finding"))
@click.option("--reason", help="Why they still hold. Needed when their code has really changed.")
@click.option(
    "--verdict",
    "verdicts",
    multiple=True,
    type=click.Choice(["holds", "touched", "suspect", "broken"]),
    help="Every finding with this verdict whose code has changed. May be repeated.",
)
@click.option("--commit", metavar="REV", help="Every finding whose alarm this commit raised.")
@click.option("-p", "--patch", is_flag=True, help="Go through the alarms one at a time. The default at a terminal.")
@click.option(
    "--replace", nargs=2, multiple=True, metavar="OLD NEW", help="Cite NEW in the place of OLD. May be repeated."
)
def confirm(
    ids: tuple[str, ...],
    reason: str | None,
    verdicts: tuple[Verdict, ...],
    commit: str | None,
    patch: bool,
    replace: tuple[tuple[str, str], ...],
) -> None:
    """Say that findings still hold, and pin them to the code as it is now."""
    is_selected = bool(verdicts or commit)
    if ids and is_selected:
        raise click.UsageError("give ids, or choose findings with --verdict and --commit, but not both")
    if replace and (len(ids) != 1 or patch):
        raise click.UsageError("--replace is for one finding, named by its id")
    if not (ids or is_selected or patch or (sys.stdin.isatty() and not wants_json())):
        raise click.UsageError("name a finding by its id, or choose findings with --verdict, --commit or --patch")
    here = workspace(quick=len(ids) == 1)
    if patch or not (ids or is_selected):
        from coherence_git.cli.walk import walk_through

        walk_through(here, _selected(here, ids, verdicts, commit), reason)
    else:
        chosen = ids or [checked.finding.id for checked in _selected(here, (), verdicts, commit)]
        _confirm(here, chosen, reason, dict(replace), is_named=bool(ids), with_broken=bool(ids) or "broken" in verdicts)


def _selected(
    here: Workspace, ids: Sequence[str], verdicts: Sequence[Verdict], commit: str | None
) -> list[CheckedFinding]:
    """With nothing to choose by, every alarm."""
    files = here.working_files()
    checker = CitationChecker(here.view, files)
    if ids:
        return check_findings(checker, [find_finding(here.view, id, files=files) for id in ids])
    guilty = here.repo.resolve_commit(commit) if commit else None
    changed = [each for each in check_findings(checker, live_findings(here.view, files=files)) if each.reason]
    changed = [each for each in changed if not each.finding.is_built_in]
    chosen = [each for each in changed if each.verdict in verdicts or (each.is_alarm and not verdicts)]
    if guilty is None:
        return chosen
    from coherence_git.core.findings.alarms import explain_findings

    return [
        each.checked for each in explain_findings(checker, chosen) if guilty in (commit.oid for commit in each.commits)
    ]


def _confirm(
    here: Workspace,
    ids: Sequence[str],
    reason: str | None,
    replacements: dict[str, str],
    *,
    is_named: bool,
    with_broken: bool,
) -> None:
    from coherence_git.core.findings.confirmation import ReasonNeeded, confirm_findings

    try:
        confirmed = confirm_findings(here, ids, reason, replacements, all_or_none=is_named, with_broken=with_broken)
    except ReasonNeeded as refusal:
        say(*_in_full(here, refusal.checked))
        raise
    for remark in (*confirmed.remarks, *(f"Passed over {error}" for error in confirmed.passed_over)):
        say(remark)
    findings = load_findings(here.view, [checked.finding.id for checked in confirmed.findings])
    data = {
        "id": findings[0].id if findings else None,
        "ids": [finding.id for finding in findings],
        "findings": [finding.as_json() for finding in findings],
        "passed_over": [str(error) for error in confirmed.passed_over],
    }
    emit(data, _confirmed_lines(here, confirmed.findings))


def _in_full(here: Workspace, checked: CheckedFinding) -> Iterator[Line]:
    from coherence_git.core.findings.alarms import explain_findings

    [explained] = explain_findings(CitationChecker(here.view, here.working_files()), [checked])
    return finding_lines(checked, here.now(), explained=explained)


def _confirmed_lines(here: Workspace, before: Sequence[CheckedFinding]) -> Iterator[Line]:
    if len(before) == 1:
        if before[0].is_stale or before[0].is_alarm:
            yield from _in_full(here, before[0])
        yield ["Confirmed ", ident(before[0].finding.id)]
        return
    yield from (title_line(checked, is_cut=True) for checked in before[:_LISTED])
    if before[_LISTED:]:
        yield dim(f"and {len(before) - _LISTED:,} more")
    yield f"Confirmed {counted(len(before), 'finding')}." if before else "Nothing to confirm."
