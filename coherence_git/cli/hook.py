"""What the git hooks run."""

import click

from coherence_git.cli.frame import group, workspace
from coherence_git.cli.output import emit, say
from coherence_git.text import one_line

# hooks/coherence.sh stops a commit for this status alone.
_REFUSED = 10


@group("hook", hidden=True)
def hook() -> None:
    """For the git hooks' use."""


@hook.command("work")
@click.option("--wait", is_flag=True, help="Stay in the foreground and print the result.")
def work(wait: bool) -> None:
    """Handle what the hooks have spooled."""
    from coherence_git.watch import worker

    if not wait:
        worker.work()
        return
    for record in worker.work_in_foreground():
        if "note" in record.front:
            say(f"coherence: {record['note'].get('kind', record.kind)} {record.id}: {one_line(record.summary)}")


@hook.command("pre-commit")
def pre_commit() -> None:
    """Refuse the staged commit if a checkpoint in it is invalid, or an approved rule forbids it."""
    from coherence_git.systems import preflight_refusals

    refusals = preflight_refusals(workspace(catch_up=False, needs_store=False))
    say(*refusals)
    emit({"refusals": refusals}, exit_code=_REFUSED if refusals else 0)


@hook.command("commit-msg")
@click.argument("file")
def commit_msg(file: str) -> None:
    """Refuse the message in this file if an approved rule forbids it, or it names an Actor who is held back."""
    from coherence_git.conduct.preflight import message_refusals
    from coherence_git.reading import read_text
    from coherence_git.watch import preflight

    here, message = workspace(catch_up=False, needs_store=False), read_text(file)
    refusals = message_refusals(here, message) + (preflight.refusals(here, message) if message else [])
    say(*refusals)
    emit({"refusals": refusals}, exit_code=_REFUSED if refusals else 0)
