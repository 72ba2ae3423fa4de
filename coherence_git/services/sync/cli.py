"""`sync`, `purge` and `doctor`."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import click

from coherence_git.core.commands import command, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Colour, Line, Styled, dim, emit, ident, next_step, say, wrapped
from coherence_git.git.process import decode
from coherence_git.services.sync import on_push
from coherence_git.services.sync.doctor import Diagnosis, diagnose
from coherence_git.services.sync.held import copied_paths
from coherence_git.services.sync.purge import PurgePlan, plan_purge, purge
from coherence_git.services.sync.remote import Remote, find_remote
from coherence_git.services.sync.sync import SyncReport, rehearse_sync, sync
from coherence_git.util.display import counted, listed, one_line

_SHOWN_FILES = 10
_SHOWN_KINDS = 5
_COLOURS: dict[str, Colour] = {"ok": "green", "fixed": "green", "advice": "yellow", "problem": "red"}
_SHOWN_DETAILS = 10
_INDENT = " " * 18


class _HeldFile(NamedTuple):
    """A file whose text keeps a record from being sent. `id` is the record's."""

    path: str
    commit: str
    id: str


@command("sync", example="sync\nsync --fetch-only upstream")
@click.argument("name", metavar="[REMOTE]", required=False)
@click.option("--fetch-only", is_flag=True, help="Fetch and merge, and push nothing.")
@click.option("-n", "--dry-run", is_flag=True, help="Say what would come and go, and change no record or note.")
@click.option("--no-verify", is_flag=True, help="Do not run the pre-push hook.")
@click.option("--on-push", "pushed_to", hidden=True)
@click.option("--after", type=int, hidden=True)
def sync_command(
    name: str | None, fetch_only: bool, dry_run: bool, no_verify: bool, pushed_to: str | None, after: int | None
) -> None:
    """Exchange records and notes with a remote. It never forces, and cannot conflict."""
    if pushed_to is not None:
        given = "" if sys.stdin.isatty() else decode(sys.stdin.buffer.read())
        message = on_push.after_push(pushed_to, after, given) if after else on_push.before_push(pushed_to, given)
        if message:
            say(f"git coherence: {one_line(message)}")
        emit({})
        return
    here = workspace(catch_up=False, needs_store=False)
    remote = find_remote(here, name)
    if dry_run:
        report = rehearse_sync(here, remote)
    else:
        report = sync(here, remote, push=not fetch_only, verify=not no_verify, with_head=True)
        if not fetch_only:
            on_push.forget_error(here.repo)
    data = {
        "remote": str(remote),
        "ref": remote.ref,
        "dry_run": dry_run,
        "received": len(report.received),
        "sent": len(report.sent),
        "unsent": len(report.unsent),
        "held": len(report.held),
        "held_files": [file._asdict() for file in _held_files(report)],
        "purged": sorted(report.purged),
        "set_aside": [{"path": path, "reason": reason} for path, reason in report.set_aside.items()],
        "pushed": report.has_pushed,
        "attempts": report.attempts,
    }
    emit(data, _lines(remote, report, dry_run))


def _lines(remote: Remote, report: SyncReport, dry_run: bool) -> Iterator[Line]:
    if report.received:
        yield f"{'Would receive' if dry_run else 'Received'} {_records(report.received, f'from {remote}')}."
    if report.sent:
        yield f"Sent {_records(report.sent, f'to {remote}')}."
    elif report.has_pushed:
        yield f"Updated the notes and pages at {remote}."
    if report.unsent:
        yield f"{'Would send' if dry_run else 'Not sent yet:'} {_records(report.unsent, f'to {remote}')}."
    if report.held:
        yield from _held_lines(report, dry_run)
    if report.purged:
        yield f"{'Would drop' if dry_run else 'Dropped'} {_records(report.purged, 'after a purge')}."
    if report.set_aside:
        yield f"{'Would set' if dry_run else 'Set'} aside {counted(len(report.set_aside), 'file')}:"
        for path, reason in list(report.set_aside.items())[:_SHOWN_FILES]:
            yield [f"  {one_line(path, 100)}: ", dim(one_line(reason, 160))]
        yield next_step("doctor")
    elif not (report.received or report.has_pushed or report.unsent or report.held or report.purged):
        yield f"Up to date with {remote}."


def _held_files(report: SyncReport) -> list[_HeldFile]:
    files = (_HeldFile(path, str(each.commit), each.id) for each in report.held.values() for path in copied_paths(each))
    return sorted(set(files))


def _held_lines(report: SyncReport, dry_run: bool) -> Iterator[Line]:
    verb = "Would hold" if dry_run else "Held"
    records = counted(len(report.held), "record")
    yield f"{verb} back {records} about files that are neither pushed nor on this branch:"
    files = list(dict.fromkeys((file.path, file.commit) for file in _held_files(report)))
    for path, commit in files[:_SHOWN_FILES]:
        yield [f"  {one_line(path, 100)}", dim(f" from {commit[:7]}")]
    if len(files) > _SHOWN_FILES:
        yield f"  and {len(files) - _SHOWN_FILES:,} more"
    yield "They stay in this clone, and go out once that content is pushed."


def _records(paths: Collection[str], where: str) -> str:
    """Such as "3 records to origin (finding 2, question 1)", from the records' paths."""
    kinds = Counter(path.split("/")[1] for path in paths)
    ranked = [f"{kind} {count:,}" for kind, count in sorted(kinds.items(), key=lambda row: (-row[1], row[0]))]
    if len(ranked) > _SHOWN_KINDS:
        ranked = [*ranked[:_SHOWN_KINDS], "…"]
    return f"{counted(len(paths), 'record')} {where} ({', '.join(ranked)})"


@command("purge", example="purge --dry-run f-3k7qzp2m4x\npurge f-3k7qzp2m4x")
@click.argument("ids", nargs=-1, metavar="ID...", shell_complete=ids_of())
@click.option("--set-aside", is_flag=True, help="With no ID: purge only the invalid files that were set aside.")
@click.option("--remote", "name", metavar="REMOTE", help="Purge there, and not at the remote that sync uses.")
@click.option("--local", is_flag=True, help="Purge this clone alone.")
@click.option("-n", "--dry-run", is_flag=True, help="List what would go, of the records that are here.")
@click.option("--no-verify", is_flag=True, help="Do not run the pre-push hook.")
def purge_command(
    ids: tuple[str, ...], set_aside: bool, name: str | None, local: bool, dry_run: bool, no_verify: bool
) -> None:
    """Erase a record from history, here and at the remote, by a forced push."""
    if not (ids or set_aside):
        raise click.UsageError("name the record to purge")
    if local and name:
        raise click.UsageError("--local cannot go with --remote")
    here = workspace(catch_up=False)
    has_remote = name or here.repo.remote_names or here.repo.options.remote is not None
    remote = find_remote(here, name) if has_remote and not local else None
    done = plan_purge(here, ids) if dry_run else purge(here, ids, remote, verify=not no_verify)
    # Ids and kinds only: a summary may be the very text that is being purged.
    data = {
        "ids": done.ids,
        "removed": [record.path for record in done.removed] + list(done.invalid),
        "mentions": sorted({record.id for record in done.mentions}),
        "remote": str(remote) if done.has_pushed else None,
        "dry_run": dry_run,
    }
    emit(data, _purge_lines(done, remote, dry_run))


def _purge_lines(done: PurgePlan, remote: Remote | None, dry_run: bool) -> Iterator[Line]:
    verb = "Would purge" if dry_run else "Purged"
    if done.removed:
        yield f"{verb} {counted(len(done.removed), 'record')}:"
    for record in done.removed:
        yield ["  ", ident(record.id), f" {record.kind}"]
    if done.invalid:
        yield f"{verb} {counted(len(done.invalid), 'invalid file')}."
    if done.mentions:
        yield f"These stay, and may quote it: {listed(sorted({record.id for record in done.mentions}), 10)}."
    if dry_run:
        if not (done.removed or done.invalid):
            yield "Nothing here is left to purge."
        return
    yield f"The records and notes start afresh {f'here and at {remote}' if done.has_pushed else 'in this clone'}."
    yield "To delete the old objects from this disk: git gc --prune=now"
    if done.has_pushed:
        yield "Other clones drop it at their next sync. A secret that was ever pushed must still be revoked."


@command("doctor", example="doctor --fix")
@click.option("--fix", is_flag=True, help="Repair what is derived from the records. No record is ever dropped.")
def doctor(fix: bool) -> None:
    """Check the hooks, records, notes, index, locks and worker."""
    found = diagnose(workspace(catch_up=False), fix=fix)
    is_healthy = all(diagnosis.status != "problem" for diagnosis in found)
    checks = [diagnosis.as_json() for diagnosis in found]
    emit({"healthy": is_healthy, "checks": checks}, _diagnosis_lines(found, fix), exit_code=0 if is_healthy else 1)


def _diagnosis_lines(found: Sequence[Diagnosis], has_fixed: bool) -> Iterator[Line]:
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
