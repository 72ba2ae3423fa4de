"""`review`: what a pull request does to what is known."""

import click

from coherence_git.core.commands import command
from coherence_git.core.diagnostic import LEVELS
from coherence_git.core.invocation import CommandExit, workspace
from coherence_git.core.output import emit_bytes, say, wants_json
from coherence_git.git.files import display_name, read_bytes
from coherence_git.services.review.formats import FORMATS, render
from coherence_git.util.display import one_line
from coherence_git.util.limits import MIB

MAX_DIFF_BYTES = 64 * MIB


@command(
    "review",
    example="review\nreview origin/main..HEAD --format github --fail-on error\nreview --diff change.patch --json",
)
@click.argument("revisions", metavar="[BASE..HEAD]", required=False)
@click.option("--diff", "diff_file", metavar="FILE", help="Review a unified diff, on HEAD or on BASE.")
@click.option("--format", "format_", type=click.Choice(list(FORMATS)), help="What to print.  [default: markdown]")
@click.option(
    "--fail-on",
    type=click.Choice([*LEVELS, "never"]),
    help="Exit 1 if anything is at this level or above.  [default: the setting review.fail_on, or never]",
)
@click.option(
    "--allow-missing-data",
    is_flag=True,
    help="Go on without coherence/data, even if this clone may have left it out.",
)
def review(
    revisions: str | None, diff_file: str | None, format_: str | None, fail_on: str | None, allow_missing_data: bool
) -> None:
    """Say which findings a change breaks, and what else it brings.

    The change is measured from the merge base. With no range, the base is the default branch.
    """
    from coherence_git.services.review import run

    if wants_json() and format_ not in (None, "json"):
        raise click.UsageError(f"--json and --format {format_} cannot go together")
    if format_ is None:
        format_ = "json" if wants_json() else "markdown"
    result = run.review(
        workspace(catch_up=False, needs_store=False),
        revisions,
        diff=None if diff_file is None else read_bytes(diff_file, MAX_DIFF_BYTES),
        diff_name=display_name(diff_file or ""),
        with_notes=format_ == "notes",
        allow_missing_data=allow_missing_data,
    )
    emit_bytes(render(result, format_).encode())
    if format_ not in ("markdown", "json"):
        say(*map(one_line, result.remarks))
    if result.fails(fail_on):
        raise CommandExit(1)


@command("gh-action", hidden=True)
@click.option("--fail-on", type=click.Choice([*LEVELS, "never"]), default="error")
@click.option("--comment", type=bool, default=True)
def github_action(fail_on: str, comment: bool) -> None:
    """For the GitHub action's use."""
    from coherence_git.services.review import github_action as action

    change = action.proposed_change()
    result = action.review_change(change)
    action.write_job_files(result)
    failure_to_comment = action.publish_comment(change, result) if comment else ""
    emit_bytes((render(result, "json") if wants_json() else failure_to_comment + render(result, "github")).encode())
    say(*map(one_line, result.remarks))
    if result.fails(fail_on):
        raise CommandExit(1)
