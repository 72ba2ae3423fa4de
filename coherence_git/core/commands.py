"""Declaring a command: its --json flag, its example, and the completion of ids."""

from collections.abc import Callable
from typing import Any

import click

from coherence_git.core.invocation import invocation, opener
from coherence_git.util.errors import CoherenceError

# Words that people try, which look like no command or like the wrong one.
_MEANT = {"resume": "show", "view": "show", "save": "new", "create": "new", "ls": "list"}

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _flag(name: str, help: str) -> click.Option:
    """An option that the frame acts on, so the command's function does not see it."""

    def remember(context: click.Context, _option: click.Parameter, is_given: bool) -> None:
        # Completion parses the words that are being typed, which are not those of the command that is running.
        if is_given and not context.resilient_parsing:
            invocation().flags.add(name)

    return click.Option([name], is_flag=True, expose_value=False, callback=remember, help=help)


class Command(click.Command):
    """`example` holds command lines without `git coherence`. `stores_text` adds --allow-secrets."""

    def __init__(self, *args: Any, example: str = "", stores_text: bool = False, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.example = example
        if stores_text:
            self.params.append(_flag("--allow-secrets", "Store text that looks like a key or a token."))
        self.params.append(_flag("--json", "Print one JSON object."))

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_epilog(ctx, formatter)
        if self.example:
            with formatter.section("Example"):
                formatter.write("".join(f"  git coherence {line}\n" for line in self.example.split("\n")))


class Group(Command, click.Group):
    """A command with subcommands, which suggests one when it is misspelt."""

    command_class = Command
    group_class = type

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (ctx.resilient_parsing or args[0].startswith("-") or self.get_command(ctx, args[0])):
            from difflib import get_close_matches

            names = self.list_commands(ctx)
            close = [_MEANT[args[0]]] if _MEANT.get(args[0]) in names else get_close_matches(args[0], names, n=1)
            guess = f"; did you mean `{ctx.command_path} {close[0]}`?" if close else ""
            raise click.UsageError(f"{args[0]!r} is not a command{guess}", None if close else ctx)
        return super().resolve_command(ctx, args)


def command(name: str, **settings: Any) -> Callable[[Callable[..., Any]], Command]:
    return click.command(name, cls=Command, **settings)


def group(name: str, **settings: Any) -> Callable[[Callable[..., Any]], Group]:
    return click.group(name, cls=Group, **settings)


def ids_of(*kinds: str) -> Completer:
    """Shell completion for the ids of these kinds of record."""

    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
        try:
            with opener().open(quick=True) as opened:
                return opened.store.index.ids_starting(typed, kinds, limit=200)
        except CoherenceError:
            return []

    return complete
