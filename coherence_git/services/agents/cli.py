"""`agent` and `mcp`."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import command, group
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, dim, emit, say, wants_json
from coherence_git.services.agents.profiles import AGENTS
from coherence_git.util.errors import EnvironmentFailure

if TYPE_CHECKING:
    from coherence_git.services.agents.install import FileEdit

_name = click.argument("name", type=click.Choice(tuple(AGENTS)))
_GET_MCP = "install the tool again from its source, with `pipx install --force '.[mcp]'` or `pip install '.[mcp]'`"


@group("agent", example="agent install claude")
def agent() -> None:
    """Connect a coding agent to this repository."""


@agent.command("install", example="agent install claude")
@_name
def install(name: str) -> None:
    """Add instructions, the MCP server and hooks to an agent's project files.

    Run it again to bring an older install up to date.
    Whatever else the files hold stays as it is. They name no path of this machine, so they can be committed.
    """
    from coherence_git.services.agents import install as installer

    here = workspace(quick=True, catch_up=False, needs_store=False)
    changes = installer.install(here.repo, AGENTS[name])
    if not here.store.exists:
        say("This repository is not set up yet: run `git coherence init`.")
    import shutil

    if not shutil.which("git-coherence"):
        say("git-coherence is not on PATH, where the agent will look for it.")
    if not find_spec("mcp"):
        say(f"The MCP server needs an extra: {_GET_MCP}.")
    _report(name, changes, f"Start {name} again here, and {AGENTS[name].first_run}.")


@agent.command("uninstall", example="agent uninstall claude")
@_name
def uninstall(name: str) -> None:
    """Take out what `agent install` added, and nothing else."""
    from coherence_git.services.agents import install as installer

    changes = installer.uninstall(workspace(quick=True, catch_up=False, needs_store=False).repo, AGENTS[name])
    _report(name, changes, "")


def _report(name: str, changes: Sequence["FileEdit"], advice: str) -> None:
    def lines() -> Iterator[Line]:
        changed = [change for change in changes if change.outcome != "unchanged"]
        for change in changed:
            yield [dim(f"{change.outcome:8}"), change.path]
        if not changed:
            yield "Nothing to change."
        elif advice:
            yield advice

    emit({"agent": name, "files": [{"path": change.path, "outcome": change.outcome} for change in changes]}, lines())


@agent.command(
    "hook",
    example="agent hook < event.json",
    context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
)
@click.option("--agent", "name", metavar="NAME", default="", help="The agent in whose settings the hook is.")
def hook(name: str) -> None:
    """Answer one hook event of a coding agent, given on standard input. It always exits 0."""
    from coherence_git.services.agents.hook import run_hook

    run_hook(["--agent", name, *(["--json"] if wants_json() else [])])


@command("mcp", example="mcp")
@click.option(
    "--repository",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="A folder of the repository to serve.  [default: this one]",
)
def mcp(repository: Path) -> None:
    """Serve the repository's memory to an agent, over standard input and output."""
    try:
        from coherence_git.services.agents.server import build_server
    except ImportError as error:
        raise EnvironmentFailure(f"the MCP server needs the mcp extra ({error})", _GET_MCP) from None
    build_server(repository.resolve()).run()
