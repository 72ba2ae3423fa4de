"""`proposal`: changes that wait for approval."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import click

from coherence_git.core import proposals
from coherence_git.core.commands import group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Colour, Line, Styled, bold, dim, emit, ident, next_step, say, word, wrapped
from coherence_git.core.proposals import STATUSES, Proposal, ProposalKinds, Status
from coherence_git.registry import FEATURES
from coherence_git.util.display import one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.workspace import Workspace

_DIFF_COLOURS: dict[str, Colour] = {"+": "green", "-": "red", "@": "cyan"}
_proposal_id = click.argument("id", shell_complete=ids_of("proposal"))


def _kinds() -> ProposalKinds:
    declared = (feature.proposal_kinds() for feature in FEATURES if feature.proposal_kinds)
    return {name: kind for kinds in declared for name, kind in kinds.items()}


@group("proposal", example="proposal list")
def proposal() -> None:
    """Review changes that wait for approval."""


@proposal.command("list", example="proposal list --status all")
@click.option("--status", type=click.Choice([*STATUSES, "all"]), default="open", show_default=True, help="Which ones.")
def list_proposals(status: Status | Literal["all"]) -> None:
    """List proposals, oldest first."""
    found = proposals.list_proposals(workspace(quick=True), None if status == "all" else status)
    lines: list[Line] = [
        wrapped([ident(one.id), " ", word(one.status, 9) if status == "all" else ""], one_line(one.summary))
        for one in found
    ]
    none = "No proposals." if status == "all" else f"No {status} proposals."
    closing = ["", next_step(f"proposal show {found[0].id}")] if found else [none]
    emit({"proposals": [one.as_json() for one in found]}, [*lines, *closing])


@proposal.command("show", example="proposal show p-3f9a")
@_proposal_id
def show(id: str) -> None:
    """Show a proposal's evidence, and its change as a diff."""
    here = workspace(quick=True)
    found = proposals.find_proposal(here, id)
    try:
        diff, obstacle = proposals.show_diff(here, found, _kinds()), None
    except InputError as error:
        diff, obstacle = "", str(error)
    emit(found.as_json() | {"diff": diff, "obstacle": obstacle}, _proposal_lines(found, diff, obstacle))


@proposal.command("approve", stores_text=True, example='proposal approve p-3f9a --reason "Agreed in review"')
@_proposal_id
@click.option("--reason", default="", help="Why, for the record.")
def approve(id: str, reason: str) -> None:
    """Make the proposed change. One that is about a file edits it in the working tree."""
    here, kinds = workspace(quick=True), _kinds()
    approved = proposals.approve(here, id, kinds, reason)
    diff = proposals.show_diff(here, approved, kinds)
    if kinds[approved.kind].needs_strict_hooks:
        say(*_install_strict_hooks(here))
    emit(approved.as_json() | {"diff": diff}, [["Approved ", ident(approved.id)], *_diff_lines(diff)])


@proposal.command("reject", stores_text=True, example='proposal reject p-3f9a --reason "The band is right"')
@_proposal_id
@click.option("--reason", default="", help="Why, for the record.")
def reject(id: str, reason: str) -> None:
    """Turn a proposal down. It is not made again."""
    rejected = proposals.reject(workspace(quick=True), id, _kinds(), reason)
    emit(rejected.as_json(), [["Rejected ", ident(rejected.id)]])


@proposal.command("modify", stores_text=True, example='proposal modify p-3f9a --set "band=[0, 600]"')
@_proposal_id
@click.option(
    "--set",
    "settings",
    multiple=True,
    required=True,
    metavar="KEY=VALUE",
    help="A field and its new value. May be repeated.",
)
def modify(id: str, settings: tuple[str, ...]) -> None:
    """Change what a proposal would do. It stays open."""
    here, kinds = workspace(quick=True), _kinds()
    found = proposals.find_proposal(here, id)
    modified = proposals.modify(here, found.id, kinds, dict(_parse_setting(found, text) for text in settings))
    diff = proposals.show_diff(here, modified, kinds)
    emit(modified.as_json() | {"diff": diff}, _proposal_lines(modified, diff))


def _parse_setting(found: Proposal, text: str) -> tuple[str, object]:
    """Text stays text; any other value is read as JSON, and must be of the kind that it replaces."""
    from coherence_git.text.data import parse_json_values

    key, equals, typed = text.partition("=")
    if not equals:
        raise InputError(f"{text!r} is not KEY=VALUE", "see the keys with `git coherence proposal show ID --json`")
    old = found.change.get(key, "")
    if isinstance(old, str):
        return key, typed
    values = [value for _, value in parse_json_values(f"[{typed}]", f"--set {key}")]
    if len(values) != 1 or not (type(values[0]) is type(old) or {type(values[0]), type(old)} == {int, float}):
        raise InputError(f"{typed!r} is not a value for {key}", f"give JSON such as {one_line(json.dumps(old), 60)}")
    return key, values[0]


def _proposal_lines(shown: Proposal, diff: str, obstacle: str | None = None) -> Iterator[Line]:
    yield [ident(shown.id), " ", word(shown.status), dim(f" ({shown.kind})")]
    yield bold(one_line(shown.summary))
    for line in shown.evidence:
        yield wrapped([dim("  - ")], one_line(line))
    if ruling := shown.ruling:
        reason = f": {ruling.reason}" if ruling.reason else ""
        yield one_line(f"{shown.status.capitalize()} by {ruling.author}{reason}")
    if diff:
        yield ""
        yield from _diff_lines(diff)
    if obstacle:
        yield f"It cannot be approved as it is: {obstacle}"
    if not shown.ruling:
        yield ""
        yield next_step(f"proposal {'reject' if obstacle else 'approve'} {shown.id}")


def _diff_lines(diff: str) -> Iterator[Line]:
    return (Styled(line, _DIFF_COLOURS.get(line[:1])) for line in diff.splitlines())


def _install_strict_hooks(here: "Workspace") -> list[Line]:
    """Install the hooks that run approved checks, and say whether they will run."""
    from coherence_git.services.hooks.installation import STRICT, install_hooks

    hooks = install_hooks(here.repo, strict=True)
    if set(STRICT) <= set(hooks.installed):
        return ["It now runs before each commit here. Other clones need `git coherence init --strict`."]
    return ["It does not run yet, because the hooks here belong to another tool.", next_step("init --strict")]
