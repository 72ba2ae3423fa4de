"""Printing. Everything goes through here, so no text steers a terminal or a CI runner, or shows a token."""

import json
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from coherence_git.core.invocation import CommandExit, invocation
from coherence_git.util.display import json_without_commands, one_line, printable, without_commands

Colour = Literal["red", "green", "yellow", "cyan"]
_COLOURS: dict[str, Colour] = {
    "high": "red", "medium": "yellow", "changed": "red", "gone": "red", "stale": "red", "hard": "red",
    "overdue": "red", "fresh": "green", "moved": "green", "answered": "green", "unknown": "yellow",
    "holds": "green", "touched": "yellow", "suspect": "red", "broken": "red",
}  # fmt: skip
_COLOUR_CODES: dict[Colour, str] = {"red": "\x1b[31m", "green": "\x1b[32m", "yellow": "\x1b[33m", "cyan": "\x1b[36m"}
_BOLD, _DIM, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[0m"


class Styled(NamedTuple):
    """A piece of text, and how a terminal shows it."""

    text: str
    colour: Colour | None = None
    bold: bool = False
    dim: bool = False


Line = str | Styled | list[str | Styled]


def ident(text: str) -> Styled:
    return Styled(text, "yellow")


def bold(text: str) -> Styled:
    return Styled(text, bold=True)


def dim(text: str) -> Styled:
    return Styled(text, dim=True)


def word(state: str, width: int = 0) -> Styled:
    """A state or a priority, in its colour."""
    return Styled(state.ljust(width), _COLOURS.get(state))


def next_step(command: str) -> list[str | Styled]:
    return [dim("Next: "), Styled(f"git coherence {command}", "cyan")]


def wrapped(prefix: Sequence[str | Styled], text: str) -> list[str | Styled]:
    """The text after a prefix; on a terminal it is wrapped to stay clear of the prefix."""
    if not sys.stdout.isatty():
        return [*prefix, text]
    import textwrap

    indent = sum(len(part if isinstance(part, str) else part.text) for part in prefix)
    width = max(30, min(_terminal_size().columns, 120) - indent)
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return [*prefix, ("\n" + " " * indent).join(lines)]


def table(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """Aligned columns; those numbered in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{'>' if position in right else '<'}{width or ''}" for position, width in enumerate(widths)]
    return ["  ".join(map(format, row, formats)).rstrip() for row in rows]


def wants_json() -> bool:
    return "--json" in invocation().flags


def emit(data: Mapping[str, Any], lines: Iterable[Line] = (), *, exit_code: int = 0) -> None:
    """Print the JSON or the lines, as asked. Pass a generator, and the lines cost nothing under --json."""
    if wants_json():
        print_json(data)
    else:
        _show(_as_text(lines, _wants_colour(sys.stdout.isatty())))
    if exit_code:
        raise CommandExit(exit_code)


def emit_document(data: bytes) -> None:
    """A stored text file. It keeps its bytes, unless it holds a token or a command for a CI runner."""
    from coherence_git.core.redaction import hide_secrets
    from coherence_git.text.encoding import detect_encoding

    # A runner ends a line at a carriage return too.
    text = data.decode(detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
    shown = without_commands(hide_secrets(text))
    emit_bytes(data if shown == text else shown.encode())


def emit_bytes(data: bytes) -> None:
    """Bytes that were asked for as they are: exact into a pipe or a file, and made printable on a terminal."""
    if sys.stdout.isatty():
        from coherence_git.text.encoding import detect_encoding

        _show(printable(data.decode(detect_encoding(data), "replace")))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)


def print_json(data: Mapping[str, Any], *, as_stored: bool = False) -> None:
    from coherence_git.core.redaction import json_without_secrets

    indent = 2 if sys.stdout.isatty() else None
    text = json.dumps(data, indent=indent) if as_stored else json_without_secrets(data, indent=indent)
    sys.stdout.write(json_without_commands(text) + "\n")


def say(*lines: Line) -> None:
    """Messages, on standard error."""
    sys.stderr.write(_as_text(lines, _wants_colour(sys.stderr.isatty())))


def _wants_colour(is_terminal: bool) -> bool:
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _as_text(lines: Iterable[Line], colour: bool) -> str:
    from coherence_git.core.redaction import hide_secrets

    return without_commands(hide_secrets("".join(_render(line, colour) + "\n" for line in lines)))


def _render(line: Line, colour: bool) -> str:
    if isinstance(line, list):
        return "".join(_render(part, colour) for part in line)
    if isinstance(line, str):
        return printable(line)
    text = printable(line.text)
    if not (colour and (line.colour or line.bold or line.dim)):
        return text
    from coherence_git.core.redaction import hide_secrets

    start = _COLOUR_CODES[line.colour] if line.colour else ""
    if line.bold:
        start += _BOLD
    if line.dim:
        start += _DIM
    # A colour code ends in a letter, after which a token would not be seen to start a word.
    return start + hide_secrets(text) + _RESET


def _terminal_size() -> os.terminal_size:
    import shutil

    return shutil.get_terminal_size()


def _show(text: str) -> None:
    if sys.stdout.isatty() and text.count("\n") >= _terminal_size().lines:
        from coherence_git.git.process import page

        if page(text):
            return
    sys.stdout.write(text)


def noted_lines(notes: Sequence[Mapping[str, Any]], indent: str = "") -> Iterator[Line]:
    width = max((len(note["kind"]) for note in notes), default=0)
    for note in notes:
        yield wrapped([indent, word(note["kind"], width), " ", dim(note.get("id", "")), " "], one_line(note["summary"]))
