"""The root command, with `help` and `completion`. Any other command's module is imported only when it is run."""

from collections.abc import Iterator, Sequence

import click

from coherence_git import __version__
from coherence_git.cli.table import COMMANDS
from coherence_git.core.commands import Group, command
from coherence_git.core.feature import CommandEntry, HelpSection
from coherence_git.core.invocation import CommandExit
from coherence_git.core.output import emit, say
from coherence_git.registry import FEATURES
from coherence_git.util.errors import InputError

# Git's own completion calls the function that is named after a subcommand.
_BASH = """\
_git_coherence() {
    local IFS=$'\\n' start=${__git_cmd_idx:-1} candidates
    candidates=$(git coherence completion bash --typed "$cur" -- "${words[@]:start+1:cword-start-1}" 2>/dev/null)
    [ -z "$candidates" ] || __gitcomp_nl "$candidates"
}"""
_ZSH = """\
_git-coherence() {
    local -a candidates before=("${(@)words[2,CURRENT-1]}")
    candidates=(${(f)"$(git coherence completion zsh --typed "${words[CURRENT]}" -- "${before[@]}" 2>/dev/null)"})
    if (( $#candidates )); then compadd -- $candidates; else _files; fi
}
zstyle ':completion:*:*:git:*' user-commands coherence:"a repository's memory"\
"""
_FISH = """\
function __git_coherence_candidates
    set -l words (commandline -opc)
    set -e words[1..(contains -i coherence $words)]
    git coherence completion fish --typed=(commandline -ct) -- $words 2>/dev/null
end
complete -c git -n '__fish_seen_subcommand_from coherence' -a '(__git_coherence_candidates)'"""


_LISTS_ALL = "lists every command"


def _own_commands() -> list[click.Command]:
    return [help_command, completion]


def _entries() -> Iterator[CommandEntry]:
    yield CommandEntry("help", _own_commands, HelpSection.START, 30)
    yield CommandEntry("completion", _own_commands, HelpSection.MAINTAIN, 110)
    yield from COMMANDS
    for feature in FEATURES:
        yield from feature.commands


_ENTRIES = {entry.name: entry for entry in _entries()}


def names_by_section() -> dict[HelpSection, list[str]]:
    entries = sorted(_ENTRIES.values(), key=lambda entry: entry.position)
    return {section: [entry.name for entry in entries if entry.section == section] for section in HelpSection}


class Root(Group):
    """`git coherence` itself. It loads each command when it is asked for, and lists them by section."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in names_by_section().values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _ENTRIES:
            return None
        return next(loaded for loaded in _ENTRIES[cmd_name].load() if loaded.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        everyday = sorted((entry for entry in _ENTRIES.values() if entry.everyday), key=lambda entry: entry.everyday)
        sections: dict[str, list[str]] = {"Everyday commands": [entry.name for entry in everyday]}
        if ctx.meta.get(_LISTS_ALL):
            sections = {section.value: names for section, names in names_by_section().items()}
        width = max(len(name) for names in sections.values() for name in names)
        for section, names in sections.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(section):
                formatter.write_dl([(str(each.name).ljust(width), each.get_short_help_str(80)) for each in commands])
        if not ctx.meta.get(_LISTS_ALL):
            formatter.write_paragraph()
            formatter.write_text(f"`git coherence help --all` lists all {len(self.list_commands(ctx))} commands.")


@click.group(
    "git coherence",
    cls=Root,
    invoke_without_command=True,
    example="init\nhelp finding add",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "--version", message="git coherence %(version)s")
@click.pass_context
def root(context: click.Context) -> None:
    """A repository's memory, kept in git and checked against every commit.

    With no command, it shows the status.
    """
    if context.invoked_subcommand is None:
        status = root.get_command(context, "status")
        assert status
        context.invoke(status)


def parse_and_run(arguments: Sequence[str]) -> None:
    """Run a command line through click, whose exceptions become ours."""
    try:
        with root.make_context("git coherence", list(arguments)) as context:
            root.invoke(context)
    except click.exceptions.Exit as done:
        raise CommandExit(done.exit_code) from None
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.exceptions.NoArgsIsHelpError as error:
        say(error.format_message())
        raise CommandExit(InputError.exit_code) from None
    except click.ClickException as error:
        place = error.ctx if isinstance(error, click.UsageError) else None
        remedy = f"see `git coherence help{place.command_path.removeprefix('git coherence')}`" if place else ""
        raise InputError(error.format_message().rstrip("."), remedy) from None


@command("help", example="help finding add\nhelp --all")
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
@click.option("--all", "lists_all", is_flag=True, help="List every command, and not only the everyday ones.")
@click.pass_context
def help_command(context: click.Context, words: tuple[str, ...], lists_all: bool) -> None:
    """Show the commands, or how to use one."""
    context.meta[_LISTS_ALL] = lists_all
    current = context.find_root()
    for word in words:
        if not isinstance(current.command, click.Group):
            raise click.UsageError(f"`{current.command_path}` has no subcommand {word!r}")
        _, found, _ = current.command.resolve_command(current, [word])
        assert found
        current = click.Context(found, current, word, **found.context_settings)
    subcommands = current.command.list_commands(current) if isinstance(current.command, click.Group) else []
    text = current.get_help()
    emit({"command": current.command_path, "commands": subcommands, "help": text}, [text])


_SCRIPTS = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}


@command("completion", example="completion bash >> ~/.bashrc")
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
@click.argument("words", nargs=-1, metavar="")
@click.option("--typed", hidden=True)
@click.pass_context
def completion(context: click.Context, shell: str, words: tuple[str, ...], typed: str | None) -> None:
    """Print the script that makes your shell complete commands, options and ids."""
    if typed is None:
        emit({"script": _SCRIPTS[shell]}, [_SCRIPTS[shell]])
        return
    from click.shell_completion import ShellComplete

    items = ShellComplete(context.find_root().command, {}, "git coherence", "").get_completions(list(words), typed)
    candidates = [item.value for item in items if item.type == "plain"]
    emit({"candidates": candidates}, candidates)
