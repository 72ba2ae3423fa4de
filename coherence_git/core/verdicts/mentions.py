"""Telling from a file's text that it only mentions a name, which spares parsing it. In doubt, it may define it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coherence_git.syntax.source import Source


class _Signs(NamedTuple):
    """What gives a mere use away in one language."""

    before_a_use: tuple[str, ...]
    starting_a_comment: tuple[str, ...]
    after_a_definition: re.Pattern[str] = re.compile("")


_WITH_DOTS = _Signs((".", "="), ("//",))
_SIGNS = {
    "Java": _Signs((".", "=", "!", "(", "@", "::"), ("//", "* "), re.compile(r"\s*[(=;,\[{}/]")),
    "Python": _Signs((".", "="), ("#",)),
    **dict.fromkeys(("JavaScript", "TypeScript", "Go", "Rust", "Swift", "C", "C++"), _WITH_DOTS),
    "PHP": _Signs(("->", "::", "=", "!"), ("//", "* ")),
    # These three can define a name after a dot, as in `def self.run`.
    "C#": _Signs(("=", "!", "("), ("//",)),
    "Kotlin": _Signs(("=", "!", "(", "@", "::"), ("//", "* ")),
    "Ruby": _Signs(("=", "!"), ("# ",)),
}
_NO_SIGNS = _Signs((), ())
_KEYWORD = re.compile(r"\b(?:new|return|throw|raise|await|class|interface|extends|implements) $")
_ASSIGNED = re.compile(r"\s*(?:=(?!=)|:)")
_GIVEN_WITHOUT_EQUALS = re.compile(r"""["'`]?\s*[:{]|\(\) default """)
_MAX_LINE = 500


def may_define(source: Source, name: str) -> bool:
    """Whether its outline may have a function or a value of this name."""
    return any(_possible_definitions(source, name))


def may_give_value(source: Source, name: str) -> bool:
    """Whether its outline may have a definition of this name that is one line long and has a value."""
    for before, after in _possible_definitions(source, name):
        if "=" in after or "define" in before or _GIVEN_WITHOUT_EQUALS.match(after):
            return True
        if after.lstrip().startswith("(") and "enum " in source.text:
            return True
    return False


def _possible_definitions(source: Source, name: str) -> Iterator[tuple[str, str]]:
    """For each place, what its line has before the name and after it."""
    if source.language is None or not name:
        return
    text, signs = source.text, _SIGNS.get(source.language.name, _NO_SIGNS)
    end = 0
    while (start := text.find(name, end)) >= 0:
        end = start + len(name)
        if _is_in_a_word(text[start - 1 : start]) or _is_in_a_word(text[end : end + 1]):
            continue
        if not signs.after_a_definition.match(text, end):
            continue
        before = text[max(0, start - _MAX_LINE) : start].rpartition("\n")[2]
        if before.lstrip().startswith(signs.starting_a_comment):
            continue
        is_used = before.rstrip().endswith(signs.before_a_use) or _KEYWORD.search(before[-12:])
        if not is_used or _ASSIGNED.match(text, end):
            yield before, text[end : end + _MAX_LINE].partition("\n")[0]


def _is_in_a_word(character: str) -> bool:
    return character.isalnum() or character == "_"
