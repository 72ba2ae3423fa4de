"""The options and the help of the commands that `plain.py` can also run without click."""

import click

from coherence_git.cli.brief import show_brief
from coherence_git.cli.search import show_search
from coherence_git.cli.status import show_status
from coherence_git.cli.why import DEFAULT_SHOWN, show_why
from coherence_git.core.commands import command
from coherence_git.services.agents.brief import DEFAULT_BUDGET
from coherence_git.services.agents.search import DEFAULT_LIMIT


@command("status", example="status")
def status() -> None:
    """Show what needs attention, most urgent first."""
    show_status()


@command("why", example="why src/net.py:42\nwhy src/net.py::Client.send\nwhy src")
@click.argument("place", metavar="PATH[:LINE]|PATH::SYMBOL", type=click.Path(readable=False))
@click.option(
    "-n",
    "--limit",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"Show at most this many findings, alarms first, and as many questions.  [default: {DEFAULT_SHOWN}; "
    "with --json, all]",
)
def why(place: str, limit: int | None) -> None:
    """Show what is known about a file, a folder, a line or a definition."""
    show_why(place, limit)


@command("brief", example="brief\nbrief src/net.py --budget 2000")
@click.argument("places", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option(
    "--budget",
    type=click.IntRange(1, 10**9),
    default=DEFAULT_BUDGET,
    metavar="CHARS",
    help=f"The most characters to print.  [default: {DEFAULT_BUDGET}]",
)
def brief(places: tuple[str, ...], budget: int) -> None:
    """Sum up what is known, for somebody starting work.

    It gives the current checkpoint, the findings about these paths or about the work in progress, what has gone
    stale, blockers, and the next question.
    """
    show_brief(places, budget)


@command(
    "search",
    example='search retryLimit\nsearch "why do uploads time out"',
    # With -h as an option, click would find it in a query such as "-threads".
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("words", nargs=-1, required=True, metavar="TEXT...")
@click.option(
    "-n", "--limit", type=click.IntRange(1, 10_000), default=DEFAULT_LIMIT, metavar="N", help="The most hits."
)
@click.option(
    "--meaning/--no-meaning",
    default=None,
    help="Match by meaning too, with the semantic extra. By default, only when no record has every word.",
)
def search(words: tuple[str, ...], limit: int, meaning: bool | None) -> None:
    """Search findings, questions, checkpoints and other records.

    Any text is a query. retryLimit, RETRY_LIMIT and "retry limit" find each other.
    """
    if words == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    show_search(words, limit, meaning=meaning)
