"""`--claim TEXT CITATION...`, where each citation belongs to the claim before it."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import click

from coherence_git.cli.frame import Command

# Click does not keep the order between options and arguments, so these two become arguments.
# No real argument can hold a NUL.
_MARKS = {"--claim": "\0claim ", "--quote": "\0quote "}


class ClaimsCommand(Command):
    """Its function gets `words`, for `claims_from`."""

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
            following = [value] if equals else list(islice(remaining, int(name in takes_value)))
            if argument == "--":
                rewritten += [argument, *remaining]
            elif name in _MARKS and following:
                rewritten.append(_MARKS[name] + following[0])
            else:
                rewritten += [argument] if equals else [argument, *following]
        return super().parse_args(ctx, rewritten)


def claims_from(words: Sequence[str]) -> list[dict[str, Any]]:
    """As a finding's JSON has them."""
    claims: list[dict[str, Any]] = []
    sources: list[Any] = []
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
