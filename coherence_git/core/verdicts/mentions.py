"""Telling from a file's text that it only mentions a name, which spares parsing it. In doubt, it may define it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coherence_git.core.citations.places import Lines
from coherence_git.syntax.source import Source


class _Signs(NamedTuple):
    """What gives a mere use away in one language."""

    before_a_use: tuple[str, ...] = ()
    starting_a_comment: tuple[str, ...] = ()
    defines_by_assigning: bool = False
    """As in `self.limit = 3`, whatever stands before the name."""
    after_a_definition: re.Pattern[str] = re.compile("")


_SIGNS = {
    "Python": _Signs((".", "="), ("#",), defines_by_assigning=True),
    **dict.fromkeys(("JavaScript", "TypeScript"), _Signs((".", "="), ("//",), defines_by_assigning=True)),
    **dict.fromkeys(("Go", "Rust", "Swift", "C", "C++"), _Signs((".", "="), ("//",))),
    "Java": _Signs((".", "=", "!", "(", "@", "::"), ("//", "* "), after_a_definition=re.compile(r"\s*[(=;,\[{}/]")),
    "PHP": _Signs(("->", "::", "=", "!"), ("//", "* ")),
    # These three can define a name after a dot, as in `def self.run`.
    "C#": _Signs(("=", "!"), ("//",)),
    "Kotlin": _Signs(("=", "!", "(", "@", "::"), ("//", "* ")),
    "Ruby": _Signs(("=", "!"), ("# ",), defines_by_assigning=True),
}
_KEYWORD_OF_USE = re.compile(r"\b(?:new|return|throws?|raise|await|extends|implements) $")
_KEYWORD_OF_TYPE = re.compile(r"\b(?:class|interface|enum|record) +$")
_MODIFIERS = re.compile(r"(?:[a-z]+ )+")
_ASSIGNED = re.compile(r"\s*(?:=(?!=)|:)")
_GIVEN_WITHOUT_EQUALS = re.compile(r"""["'`]?\s*[:{]|\(\) default """)
_MAX_LINE = 500
_MAX_KEYWORD = 16


class _Place(NamedTuple):
    """Where a name may be defined, with what its line has before it and after it."""

    position: int
    before: str
    after: str
    is_type: bool


def may_define(source: Source, name: str, *, outside: Lines | None = None) -> bool:
    """Whether its outline may have anything of this name, apart from what is defined on these lines."""
    lines = (source.text.count("\n", 0, place.position) + 1 for place in _places(source, name))
    return any(outside is None or not outside[0] <= line <= outside[1] for line in lines)


def may_define_member(source: Source, name: str) -> bool:
    """Whether its outline may have a function or a value of this name."""
    return any(not place.is_type for place in _places(source, name))


def declares_type(source: Source, name: str) -> bool:
    """Whether the file is named after a type that it declares, at the start of a line and so in no quotes."""
    if not source.path.rpartition("/")[2].startswith(f"{name}."):
        return False
    return any(place.is_type and _MODIFIERS.fullmatch(place.before) for place in _places(source, name))


def may_give_value(source: Source, name: str) -> bool:
    """Whether its outline may have a definition of this name that is one line long and has a value."""
    for _, before, after, is_type in _places(source, name):
        if is_type:
            continue
        if "=" in after or "define" in before or _GIVEN_WITHOUT_EQUALS.match(after):
            return True
        if after.lstrip().startswith("(") and _has_values_in_brackets(source):
            return True
    return False


def _has_values_in_brackets(source: Source) -> bool:
    """As an enum's `LIMIT(3)` is, and C++'s `int limit(3)`."""
    return "enum " in source.text or (source.language is not None and source.language.name == "C++")


def _places(source: Source, name: str) -> Iterator[_Place]:
    if source.language is None:
        return
    text, signs = source.text, _SIGNS.get(source.language.name, _Signs())
    for start in places_of(name, text):
        end = start + len(name)
        before = text[max(0, start - _MAX_LINE) : start].rpartition("\n")[2]
        if before.lstrip().startswith(signs.starting_a_comment):
            continue
        has_mark = before.rstrip().endswith(signs.before_a_use) and not before.endswith("...")
        is_used = has_mark or _KEYWORD_OF_USE.search(before[-_MAX_KEYWORD:])
        if is_used and not (signs.defines_by_assigning and _ASSIGNED.match(text, end)):
            continue
        after = text[end : end + _MAX_LINE].partition("\n")[0]
        # In `record size;`, the keyword is the name of a type.
        is_type = _KEYWORD_OF_TYPE.search(before[-_MAX_KEYWORD:]) and after.lstrip()[:1] not in tuple("=;,([")
        if is_type or signs.after_a_definition.match(text, end):
            yield _Place(start, before, after, bool(is_type))


def places_of(name: str, text: str) -> Iterator[int]:
    """Where it stands as a whole word. A pattern for each name would take longer to compile than to match."""
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        if not (_is_word(text[start - 1 : start]) or _is_word(text[end : end + 1])):
            yield start
        start = text.find(name, end)


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"
