"""Writes the pages that come from the code: python docs/reference.py"""

import inspect
import json
import re
import textwrap
from pathlib import Path

import click

from coherence_git import __version__
from coherence_git.cli.root import names_by_section, root

DOCS = Path(__file__).parent
COMMON_OPTIONS = ("--json", "--help", "--allow-secrets")
FEWEST_SHARED_OPTIONS = 3
CONVENTIONS = [
    "Every command takes `--json`, and then prints one JSON object (`mcp` prints only its protocol).",
    "Messages and progress go to standard error.",
    "An id may be shortened to a unique prefix. `-` as a file means standard input.",
    "Commands that store text refuse keys and tokens, unless you pass `--allow-secrets`.",
    "Colour shows only on a terminal, and not under `NO_COLOR`. Long output goes to git's pager.",
]
EXIT_CODES = {
    "0": "Done, or the check passed",
    "1": "The check found something",
    "2": "The input was refused, and nothing was written",
    "3": "The environment or the program failed",
}


def commands_under(parent, name):
    """The context of each command that can be run, at or below this name."""
    command = parent.command.get_command(parent, name)
    context = click.Context(command, parent, name, **command.context_settings)
    is_group = isinstance(context.command, click.Group)
    if not is_group or context.command.invoke_without_command:
        yield context
    for child in context.command.list_commands(context) if is_group else ():
        if not context.command.get_command(context, child).hidden:
            yield from commands_under(context, child)


def commands_by_task():
    top = click.Context(root, info_name="git coherence", **root.context_settings)
    return {
        task: [found for name in names for found in commands_under(top, name)]
        for task, names in names_by_section().items()
    }


def describe(context):
    """Its arguments, its paragraphs, its options and its examples. A paragraph that starts with \\b is preformatted."""
    command = context.command
    arguments = " ".join(piece for piece in command.collect_usage_pieces(context) if piece not in ("[OPTIONS]", ""))
    records = (p.get_help_record(context) for p in command.params if isinstance(p, click.Option))
    options = [record for record in records if record and record[0] not in COMMON_OPTIONS]
    examples = [f"git coherence {line}" for line in command.example.split("\n")]
    return arguments, inspect.cleandoc(command.help).split("\n\n"), options, examples


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def command_name(context):
    return context.command_path.removeprefix("git coherence ")


def option_items(options, earlier):
    """Several options that an earlier command has too, with the same help, are only named."""
    shared_with = {name: [option for option in options if option in others] for name, others in earlier.items()}
    name, shared = max(shared_with.items(), key=lambda pair: len(pair[1]), default=("", []))
    if len(shared) < FEWEST_SHARED_OPTIONS:
        shared = []
    items = [f"`{option}`: {' '.join(text.split())}" for option, text in options if (option, text) not in shared]
    if shared:
        flags = ", ".join(f"`{re.search(r'--[a-z-]+', option)[0]}`" for option, _ in shared)
        items.append(f"{flags}: As for `{name}`.")
    return items


def command_item(context, earlier):
    """A command as an item of a list, with its options below it. `earlier` has the options of those before it."""
    arguments, paragraphs, options, _ = describe(context)
    name = f"{command_name(context)} {arguments}".strip()
    prose = " ".join(word for text in paragraphs if not text.startswith("\b") for word in text.split())
    lines = [f"- **`{name}`**: {prose}"]
    for text in paragraphs:
        if text.startswith("\b"):
            lines.append(textwrap.indent(f"```text{text[1:]}\n```", "  "))
    lines += [f"  - {item}" for item in option_items(options, earlier)]
    return "\n".join(lines)


def commands_page():
    about = (
        "This page lists every command, each of which follows `git coherence`. `git coherence help COMMAND` shows the\n"
        "same text with examples, and the [glossary](glossary.md) defines its words."
    )
    parts = ["# Commands", "<!-- Written by docs/reference.py -->", about]
    parts.append("\n".join(f"- {line}" for line in CONVENTIONS))
    parts.append("\n".join(["| Exit code | Meaning |", "|---|---|", *(row(*pair) for pair in EXIT_CODES.items())]))
    earlier = {}
    for task, contexts in commands_by_task().items():
        items = []
        for context in contexts:
            items.append(command_item(context, earlier))
            _, _, earlier[command_name(context)], _ = describe(context)
        parts += [f"## {task}", "\n".join(items)]
    return "\n\n".join(parts) + "\n"


def roff(text):
    escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("|", "|\\:")
    escaped = re.sub(r"[^\0-\x7f]", lambda match: f"\\[u{ord(match[0]):04X}]", escaped)
    return re.sub(r"(?m)^\.", r"\\&.", re.sub(r"`([^`]+)`", r"\\fB\1\\fR", escaped))


def man_page():
    lines = [f'.TH GIT\\-COHERENCE 1 "" "git coherence {__version__}" "Git Manual"', ".nh", ".ad l", ".SH NAME"]
    lines += ["git\\-coherence \\- a repository\\(aqs memory, kept in git and checked against every commit"]
    lines += [".SH SYNOPSIS", "\\fBgit coherence\\fR [\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]", ".SH DESCRIPTION"]
    about = "Start with `git coherence init`. With no command, it shows what needs attention and what to run next."
    for paragraph in (about, *CONVENTIONS):
        lines += [".PP", roff(paragraph)]
    for task, contexts in commands_by_task().items():
        lines.append(f".SH {task.upper()}")
        for context in contexts:
            arguments, paragraphs, options, examples = describe(context)
            lines.append(f".SS {roff(f'{command_name(context)} {arguments}'.strip())}")
            for text in paragraphs:
                lines += [".PP", ".nf", roff(text[2:]), ".fi"] if text.startswith("\b") else [".PP", roff(text)]
            for name, text in options:
                lines += [".TP", f"\\fB{roff(name)}\\fR", roff(text)]
            lines += [".PP", ".RS", ".nf", *map(roff, examples), ".fi", ".RE"]
    lines.append(".SH EXIT STATUS")
    for code, meaning in EXIT_CODES.items():
        lines += [".TP", code, meaning]
    return "\n".join(lines) + "\n"


def settings_rows(prefix, schema):
    for key, about in schema.get("properties", {}).items():
        default = f"`{json.dumps(about['default'])}`" if "default" in about else ""
        yield row(f"`{prefix}.{key}`", default, about.get("description", ""))


def settings_page():
    # Read as written, since writing out a reference would replace the setting's own description.
    files = sorted(DOCS.parent.glob("schemas/settings/*.schema.json"))
    rows = (line for file in files for line in settings_rows(file.name.partition(".")[0], json.loads(file.read_text())))
    table = "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows])
    marked = re.compile(r"(?<=<!-- Written by docs/reference.py -->\n\n).*?(?=\n\n)", re.DOTALL)
    return marked.sub(lambda _: table, (DOCS / "reference/settings.md").read_text(), count=1)


PAGES = {"reference/commands.md": commands_page, "reference/settings.md": settings_page, "git-coherence.1": man_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page())
