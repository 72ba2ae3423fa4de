"""Keeping users' text as text, and a few turns of phrase."""

import re
from collections.abc import Sequence
from datetime import datetime

# Control characters, bidirectional overrides, and the surrogates that stand for bytes that are not UTF-8.
# These patterns are compiled on first use, which most commands never reach.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_MARKDOWN_PUNCTUATION = r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]"
_MAY_BE_MARKUP = r"[&<>@\\`*\[\]|~$_]|^[#+=\d-]"
_CODE_SPAN = r"(?<![`\\])`([^`]+)`(?!`)"
_LOG_COMMAND_MARK = r"#(?=#(?:vso|teamcity)?\[)"
_LOG_COMMAND_LINE = r"(?m)^[^\S\n]*:(?=:.*::)"
_AGES = ((365 * 86400, "year"), (30 * 86400, "month"), (86400, "day"), (3600, "hour"), (60, "minute"))


def printable(text: str) -> str:
    """Text that cannot steer a terminal. Tabs and newlines stay."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, _escape, text.replace("\r\n", "\n"))


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code & 0xFF:02x}" if code < 0x100 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"


def without_commands(text: str) -> str:
    """CI runners obey a log line of the form `::name::`, and `##[` anywhere in one. A zero-width space breaks both."""
    if "::" in text:
        text = re.sub(_LOG_COMMAND_LINE, "\\g<0>\u200b", text)
    return re.sub(_LOG_COMMAND_MARK, "#\u200b", text) if "##" in text else text


def json_without_commands(text: str) -> str:
    """The same JSON value, spelled so that no CI runner acts on it. No line of JSON starts with a colon."""
    return re.sub(_LOG_COMMAND_MARK, r"\\u0023", text) if "##" in text else text


def one_line(text: str, width: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1].rstrip() + "…"


def without_bold(markdown: str) -> str:
    """The stars of a pattern such as `src/**/*.py` stay."""
    return re.sub(r"(`[^`]*`|/\*\*/|(?<!\S)\*\*/\*)|\*\*", r"\1", markdown)


def markdown_text(text: str, width: int | None = None) -> str:
    """One line that Markdown shows as typed, but for its code spans: no HTML, link, table cell or @-mention."""
    line = one_line(text, width)
    parts = re.split(_CODE_SPAN, line) if "`" in line else [line]
    return "".join(
        _markdown_span(part) if position % 2 else _markdown_prose(part) for position, part in enumerate(parts)
    )


def _markdown_span(code: str) -> str:
    """A bar would end a table's cell even inside a span, so such a span is shown as the text that was typed."""
    return _markdown_prose(f"`{code}`") if "|" in code else f"`{code}`"


def _markdown_prose(text: str) -> str:
    if not re.search(_MAY_BE_MARKUP, text):
        return text
    inert = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u200b")
    return re.sub(_MARKDOWN_PUNCTUATION, r"\\\g<0>", inert)


def markdown_code(text: str) -> str:
    """A code span that the text cannot end."""
    line = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def markdown_block(text: str, language: str = "") -> str:
    """A fenced block that the text cannot end."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def age(then: datetime, now: datetime) -> str:
    seconds = (now - then).total_seconds()
    return next((f"{counted(int(seconds // unit), name)} ago" for unit, name in _AGES if seconds >= unit), "just now")
