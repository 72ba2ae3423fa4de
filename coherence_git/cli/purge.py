"""`purge`."""

from collections.abc import Iterator

import click

from coherence_git.cli.frame import command, ids_of, workspace
from coherence_git.cli.output import Line, emit, ident
from coherence_git.team.purge import Purge, plan_purge, purge
from coherence_git.team.remote import Remote, find_remote, remote_names
from coherence_git.text import counted, listed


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
    has_remote = name or remote_names(here.repo) or "coherence.remote" in here.repo.config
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
    emit(data, _lines(done, remote, dry_run))


def _lines(done: Purge, remote: Remote | None, dry_run: bool) -> Iterator[Line]:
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
