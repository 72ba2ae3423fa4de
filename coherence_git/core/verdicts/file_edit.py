"""What can be told of a file's edit from the text of its two versions. It spares most parsing.

Each answer errs on the side of there being a change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache, cached_property, lru_cache
from itertools import islice, zip_longest

from coherence_git.syntax.source import Source

_MAX_LINE = 500
_ASSIGNED = re.compile(r"\b(\w+)(?::[^\n=]{1,60}|\s*[-+*|:]?)=(?!=)")
_CALL = re.compile(r"(?m)[^\S\n]*\(|$")
_BEFORE_A_USE = (".", "(", "<", "!", "@", "= ", "new ", "return ", "class ")
_DEFINING_WORD = re.compile(r"\b(?:def|fun|func|function)\b")
_HEREDOC = re.compile(r"<<[<~-]? ?[\"'\\]?[A-Za-z_]")
_MAX_PARAGRAPHS = 20


class FileEdit:
    """Two versions of a file."""

    def __init__(self, old: Source, new: Source) -> None:
        self._old, self._new = old, new

    @cached_property
    def _surplus(self) -> dict[str, tuple[int, int]]:
        """The lines that one version has more often than the other, with how often each has them."""
        before, after = Counter(self._old.lines), Counter(self._new.lines)
        return {line: (before[line], after[line]) for line, _ in before.items() ^ after.items()}

    @cached_property
    def assigned(self) -> frozenset[str]:
        """The names that are given a value on a line which only one of the two has."""
        lines = (line for line, counts in self._surplus.items() if "=" in line and 0 in counts)
        return frozenset(name for line in lines for name in _ASSIGNED.findall(line[:_MAX_LINE]))

    def called(self, names: Set[str]) -> set[str]:
        """Those that stand before a bracket on a line that differs. A renamed or repeated function is among them."""
        text = self._differing_text
        return {name for name in names if name in text and is_followed_by(_CALL, name, text)}

    @cached_property
    def _differing_text(self) -> str:
        return "\n".join(line[:_MAX_LINE] for line in self._surplus)

    @cached_property
    def added_text(self) -> str:
        return "\n".join(line for line, (before, after) in self._surplus.items() if after > before)

    def may_redefine(self, name: str) -> bool:
        """Whether a constant or function of this name may have been edited, added or removed."""
        before, after = (_possible_definitions(source.text, name) for source in (self._old, self._new))
        return any(one != other for one, other in zip_longest(before, after))


@lru_cache(maxsize=2)  # Claims are judged in the order of their files.
def edit_between(old: Source, new: Source) -> FileEdit:
    return FileEdit(old, new)


def is_followed_by(pattern: re.Pattern[str], name: str, text: str) -> bool:
    return any(pattern.match(text, place + len(name)) for place in _places_of(name, text))


def _places_of(name: str, text: str) -> Iterator[int]:
    """Where it stands as a whole word. A pattern for each name would take longer to compile than to match."""
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        if not (_is_word(text[start - 1 : start]) or _is_word(text[end : end + 1])):
            yield start
        start = text.find(name, end)


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _possible_definitions(text: str, name: str) -> Iterator[tuple[str, bool, int]]:
    """For each mention that may define the name: text that holds all of that, and signs of its being commented out."""
    for place in _places_of(name, text):
        start, end = text.rfind("\n", 0, place) + 1, _end_of_line(text, place)
        is_use = text.endswith(_BEFORE_A_USE, start, place) and text.find("=", place, end) < 0
        if is_use and not _DEFINING_WORD.search(text, start, place):
            continue
        line = text[start:end]
        opening = _paragraph_opening(len(line) - len(line.lstrip()))
        top = text.rfind("\n\n", 0, start)
        while top > 0 and not opening.match(text, top):
            top = text.rfind("\n\n", 0, top + 1)
        is_in_comment = text.rfind("/*", 0, start) > text.rfind("*/", 0, start)
        yield text[max(top, 0) : _end_of_block(text, place, opening)], is_in_comment, text.count('"""', 0, start) % 2


@cache
def _paragraph_opening(indent: int) -> re.Pattern[str]:
    """A blank line, and the start of a statement that is indented no further than this."""
    return re.compile(rf"\n\n[ \t]{{0,{indent}}}(?!(?:rescue|ensure|else|where)\b)(?:[\w@]|/\*\*)")


def _end_of_block(text: str, place: int, opening: re.Pattern[str]) -> int:
    """Just inside the first paragraph that cannot belong to what starts at this place."""
    for following in islice(opening.finditer(text, place), _MAX_PARAGRAPHS):
        if _is_complete(text[place : following.start()]):
            return following.end()
    return len(text)


def _is_complete(code: str) -> bool:
    """Whether it leaves no bracket or string open."""
    return (
        all(code.count(left) <= code.count(right) for left, right in ("{}", "()", "[]"))
        and not any(code.count(quote) % 2 for quote in ('"', "'''", "`"))
        and not _HEREDOC.search(code)
    )


def _end_of_line(text: str, place: int) -> int:
    end = text.find("\n", place)
    return len(text) if end < 0 else end
