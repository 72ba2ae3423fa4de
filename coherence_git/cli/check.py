"""`check`: do the findings still hold?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import click

from coherence_git.cli.finding_text import commit_line, finding_lines, reason_line, title_line
from coherence_git.core.citations.checker import CitationChecker
from coherence_git.core.commands import command, ids_of
from coherence_git.core.findings.alarms import ExplainedFinding, explain_in_parallel
from coherence_git.core.findings.catalog import find_finding, live_findings
from coherence_git.core.findings.check import CheckedFinding, check_findings
from coherence_git.core.findings.parallel import in_parallel, shares_of_findings
from coherence_git.core.findings.untouched import untouched_findings
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, next_step, wants_json
from coherence_git.core.settings import SettingsSection
from coherence_git.core.verdicts.model import BEST_FIRST, Verdict
from coherence_git.git.history import Commit
from coherence_git.git.snapshot import Snapshot, WorktreeSnapshot
from coherence_git.store.view import StoreView
from coherence_git.util.display import counted

_FAILING: tuple[Verdict, ...] = ("touched", "suspect", "broken")
# Up to this many alarms are shown with their differences, and up to the second number with a reason each.
_SHOWN_IN_FULL = 2
_SHOWN_BRIEFLY = 24
_MAX_COMMITS = 16


class CheckSettings(SettingsSection):
    SECTION = "check"
    fail_on: Verdict | None = None


@command("check", example="check\ncheck --worktree --fail-on suspect\ncheck --at v2.0 f-7k2m")
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=ids_of("finding"))
@click.option("--at", metavar="REV", help="Check at this commit, not at HEAD.")
@click.option("--worktree", is_flag=True, help="Check the working tree, uncommitted edits included.")
@click.option("--fail-on", type=click.Choice(_FAILING), help="Exit 1 only for this verdict or a worse one.")
@click.option("-v", "--verbose", is_flag=True, help="Show every finding whose code has changed, with the difference.")
@click.option(
    "-n",
    "--limit",
    metavar="N",
    type=click.IntRange(min=0),
    default=100,
    show_default=True,
    help="Look up the difference and the commit behind it for this many findings.",
)
def check(
    ids: tuple[str, ...], at: str | None, worktree: bool, fail_on: Verdict | None, verbose: bool, limit: int
) -> None:
    """Judge every finding against the code.

    Exits 1 if one is suspect or broken. Without --fail-on or the setting check.fail_on, it also exits 1 if any cited
    text has changed or is gone.
    """
    if at is not None and worktree:
        raise click.UsageError("--at and --worktree cannot go together")
    here = workspace()
    fail_on = fail_on or here.settings.section(CheckSettings).fail_on
    view = here.view_at(here.repo.resolve_commit(at)) if at is not None else here.view
    files = WorktreeSnapshot(here.repo, here.head.commit) if worktree else view.snapshot
    if ids:
        named = [find_finding(view, id, files=files) for id in ids]
        order = [finding.id for finding in named]
        results, undisturbed = _Results(check_findings(CitationChecker(view, files), named), {})
    else:
        order = here.store.index.subjects("finding", ended=None)
        results, undisturbed = _check_all(view, files, order)

    shows_all = bool(ids) or verbose or wants_json()
    changed = [checked for checked in results if checked.is_alarm or (shows_all and checked.is_stale)]
    changed.sort(key=lambda checked: -BEST_FIRST.index(checked.verdict))
    in_full = shows_all or len(changed) <= _SHOWN_IN_FULL
    explained = explain_in_parallel(view, files, changed[:limit], only_commits=not in_full)
    looked_up = {each.checked.finding.id: each for each in explained}
    explained = [looked_up.get(checked.finding.id) or ExplainedFinding(checked, {}, None) for checked in results]
    verdicts = Counter(checked.verdict for checked in results)
    verdicts["holds"] += len(undisturbed)
    as_json = undisturbed | {each.checked.finding.id: each.as_json() for each in explained} if wants_json() else {}
    data = {
        "commit": view.commit,
        "stale": sum(checked.is_stale for checked in results),
        "verdicts": {verdict: verdicts[verdict] for verdict in BEST_FIRST},
        "findings": [as_json[id] for id in order if id in as_json],
    }
    shown = [each for each in explained if ids or each.checked.is_alarm or (verbose and each.checked.is_stale)]
    listing = _in_full(shown, here.now()) if in_full else _by_commit(shown, here.now())
    has_failed = any(_fails(checked, fail_on) for checked in results)
    lines = () if wants_json() else [*listing, *_totals(verdicts, results, fail_on)]
    emit(data, lines, exit_code=1 if has_failed else 0)


class _Results(NamedTuple):
    """Most findings are undisturbed, and so little of those passes between processes."""

    notable: list[CheckedFinding]
    undisturbed: dict[str, dict[str, Any]]
    """By id, those that hold and whose text has not changed: each as JSON, if that is wanted."""


def _check_all(view: StoreView, files: Snapshot, ids: Sequence[str]) -> _Results:
    """Those of them that are live, in this order."""
    with_json = wants_json()

    def check_share(share: Sequence[str]) -> _Results:
        checker = CitationChecker(view, files)
        results = _Results([], {} if with_json else {id: {} for id in untouched_findings(checker, share)})
        others = [id for id in share if id not in results.undisturbed]
        for checked in check_findings(checker, live_findings(view, others, files=files)):
            if checked.verdict == "holds" and not checked.is_stale:
                results.undisturbed[checked.finding.id] = (
                    ExplainedFinding(checked, {}, None).as_json() if with_json else {}
                )
            elif not checked.awaits_renewal:
                results.notable.append(checked)
        return results

    CitationChecker(view, files).expect_files(len(ids))
    parts = in_parallel(view.store, check_share, shares_of_findings(view.store, ids))
    notable = {checked.finding.id: checked for part in parts for checked in part.notable}
    undisturbed = {id: shown for part in parts for id, shown in part.undisturbed.items()}
    return _Results([notable[id] for id in ids if id in notable], undisturbed)


def _fails(checked: CheckedFinding, fail_on: Verdict | None) -> bool:
    if fail_on is None:
        return checked.is_stale or checked.is_alarm
    return checked.verdict in _FAILING[_FAILING.index(fail_on) :]


def _in_full(shown: Sequence[ExplainedFinding], now: datetime) -> Iterator[Line]:
    for each in shown:
        yield from finding_lines(each.checked, now, explained=each)
        yield ""


def _by_commit(alarms: Sequence[ExplainedFinding], now: datetime) -> Iterator[Line]:
    """Newest first, after those that no commit was found for. Each commit gets its share of the room."""
    groups: dict[Commit | None, list[CheckedFinding]] = defaultdict(list)
    for each in alarms:
        groups[each.commit].append(each.checked)
    commits = sorted(filter(None, groups), key=lambda commit: commit.committed, reverse=True)
    listed = [*([None] if None in groups else []), *commits][:_MAX_COMMITS]
    share = len(alarms) if len(alarms) <= _SHOWN_BRIEFLY else max(1, _SHOWN_BRIEFLY // len(listed))
    for commit in listed:
        yield commit_line(commit, now) if commit else bold("Not committed, or not traced to a commit")
        for checked in groups[commit][:share]:
            yield title_line(checked, indent="  ", is_cut=True)
            yield reason_line(checked.judgement, indent="    ")
        if more := len(groups[commit][share:]):
            yield dim(f"  and {more:,} more")
    if left_out := len(alarms) - sum(len(groups[commit]) for commit in listed):
        yield dim(f"and {counted(left_out, 'alarm')} from earlier commits; --verbose shows all")
    yield ""


def _totals(verdicts: Counter[Verdict], results: Sequence[CheckedFinding], fail_on: Verdict | None) -> Iterator[Line]:
    words = {verdict: "hold" if verdict == "holds" and verdicts[verdict] > 1 else verdict for verdict in BEST_FIRST}
    tally = ", ".join(f"{verdicts[verdict]:,} {words[verdict]}" for verdict in BEST_FIRST if verdicts[verdict])
    yield f"{counted(verdicts.total(), 'finding')}{': ' + tally if tally else ''}."
    reasons = Counter(checked.reason for checked in results if checked.verdict == "unknown")
    yield from (dim(f"  {count:,} unknown: {reason}") for reason, count in reasons.most_common())
    alarms = [checked for checked in results if checked.is_alarm]
    if len(alarms) > 1:
        yield next_step("finding confirm --patch")
    elif alarms:
        yield next_step(f'finding confirm {alarms[0].finding.id} --reason "..."')
    elif fail_on is None and any(checked.is_stale for checked in results):
        yield dim(
            "No claim seems affected. This exits 1 because cited text has changed; `--fail-on suspect` would not."
        )
