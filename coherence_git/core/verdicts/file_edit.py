"""What can be told of a file's edit from the text of its two versions. It spares most parsing.

Each answer errs on the side of there being a change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache, cached_property, lru_cache
from itertools import compress, count, islice, zip_longest
from operator import ne

from coherence_git.core.verdicts.mentions import places_of
from coherence_git.syntax.source import Source

_MAX_LINE = 500
_ASSIGNED = re.compile(r"\b(\w+)(?::[^\n=]{1,60}|\s*[-+*|:]?)=(?!=)")
_CALL = re.compile(r"(?m)[^\S\n]*\(|$")
_WORD = re.compile(r"\b(?:[A-Za-z_]\w+|\d+\b)")
_BEFORE_A_USE = (".", "(", "<", "!", "@", "= ", "new ", "return ", "class ", "throws ")
_COMMENT_LINE = re.compile(r"\s*(?://|# (?! *define)|(?:\* |/\*)(?!.*\*/\s*\S|.*[{;]$))")
# Ruby's `def self.name`, Kotlin's `val String.name`, C#'s `void IStream.Name` and their like.
_DEFINING = re.compile(r"\b(?:def|fun|func|function|val|var)\b[^=]*$|[\w>\]?] +I[A-Z]\w*(?:<.*>)?\.$")
_CONSTRUCTORS_NAMED_AS_CLASS = ("Java", "C#", "C++")
_BEFORE_A_CLASS = ("class ", "interface ", "record ")
_ONLY_WORDS = re.compile(r"[ \t]*(?:[a-z]+ ){0,4}@?(?:class|interface|record) ")
_ONE_LINE_IMPORTS = ("Java", "Kotlin")
_IMPORT_LINE = re.compile(r"import\s+(?:static\s+)?(\w+\.[\w.*]+)")
_HEREDOC = re.compile(r"<<[<~-]? ?[\"'\\]?[A-Za-z_]")
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//.*|# .*|/\*(?s:.*?)(?:\*/|\Z)""")
# Beyond these, parsing is quicker.
_MAX_PARAGRAPHS = 20
_MAX_MENTIONS = 40


class FileEdit:
    """Two versions of a file."""

    def __init__(self, old: Source, new: Source) -> None:
        self._old, self._new = old, new
        self.language = old.language.name if old.language else ""

    @cached_property
    def _surplus(self) -> dict[str, int]:
        """The lines that one version has more often than the other, with how many more the new one has."""
        before, after = map(Counter, _without_common_ends(self._old.lines, self._new.lines))
        return {line: after[line] - before[line] for line, _ in before.items() ^ after.items()}

    @cached_property
    def assigned(self) -> frozenset[str]:
        """The names that are given a value on a line which only one of the two has."""
        setting = [line for line in self._surplus if "=" in line]
        in_both = set(setting).intersection(self._old.lines).intersection(self._new.lines) if setting else ()
        lines = (line for line in setting if line not in in_both)
        return frozenset(name for line in lines for name in _ASSIGNED.findall(line[:_MAX_LINE]))

    def called(self, names: Set[str]) -> set[str]:
        """Those that stand before a bracket on a line that differs. A renamed or repeated function is among them."""
        text = self._differing_text
        return {name for name in names if name in text and is_followed_by(_CALL, name, text)}

    @cached_property
    def _differing_text(self) -> str:
        return "\n".join(line[:_MAX_LINE] for line in self._surplus)

    @property
    def has_same_words(self) -> bool:
        """Whether the two have each name and number equally often."""
        words: Counter[str] = Counter()
        for line, more in self._surplus.items():
            for word in _WORD.findall(line):
                words[word] += more
        return not any(words.values())

    def lost_lines(self, name: str) -> list[str]:
        """Those that have this name."""
        return [line for line, more in self._surplus.items() if more < 0 and name in line]

    @cached_property
    def added_lines(self) -> set[str]:
        return {line for line, more in self._surplus.items() if more > 0}

    def may_import_anew(self, name: str) -> bool:
        """Whether the name may come from another module now. In most languages that need not be on the name's line."""
        return self.language not in _ONE_LINE_IMPORTS or name in self._differing_text

    @property
    def may_import_the_same(self) -> bool:
        before, after = (set(_IMPORT_LINE.findall(source.text)) for source in (self._old, self._new))
        return self.language not in _ONE_LINE_IMPORTS or before == after

    def may_redefine(self, name: str) -> bool:
        """Whether a constant or function of this name may have been edited, added or removed.

        A constructor that has its class's name is taken for the class.
        """
        if not self.language or (self.language in _CONSTRUCTORS_NAMED_AS_CLASS and _is_class(self._old.text, name)):
            return False
        before, after = (_possible_definitions(source.text, name) for source in (self._old, self._new))
        pairs = enumerate(zip_longest(before, after))
        return any(one != other or number >= _MAX_MENTIONS for number, (one, other) in pairs)


@lru_cache(maxsize=2)  # Claims are judged in the order of their files.
def edit_between(old: Source, new: Source) -> FileEdit:
    return FileEdit(old, new)


def _without_common_ends(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    head = next(compress(count(), map(ne, old, new)), min(len(old), len(new)))
    old, new = old[head:], new[head:]
    tail = next(compress(count(), map(ne, reversed(old), reversed(new))), min(len(old), len(new)))
    return old[: len(old) - tail], new[: len(new) - tail]


def is_followed_by(pattern: re.Pattern[str], name: str, text: str) -> bool:
    return any(pattern.match(text, place + len(name)) for place in places_of(name, text))


def _is_class(text: str, name: str) -> bool:
    """The capital tells `record Row(` from `struct record blank_row(`, and from a line of prose."""
    if not name[:1].isupper():
        return False
    places = (place for place in places_of(name, text) if text.endswith(_BEFORE_A_CLASS, 0, place))
    return any(_ONLY_WORDS.fullmatch(text, text.rfind("\n", 0, place) + 1, place) for place in places)


def _possible_definitions(text: str, name: str) -> Iterator[tuple[str, bool, int]]:
    """For each mention that may define the name: text that holds all of that, and signs of its being commented out."""
    for place in places_of(name, text):
        start, end = text.rfind("\n", 0, place) + 1, _end_of_line(text, place)
        line = text[start:end]
        if len(line) > _MAX_LINE:
            yield text, False, 0
            return
        if _COMMENT_LINE.match(line) or _is_use(text[start:place], text[place + len(name) : end]):
            continue
        opening = _paragraph_opening(len(line) - len(line.lstrip()))
        top = text.rfind("\n\n", 0, start)
        while top > 0 and not opening.match(text, top):
            top = text.rfind("\n\n", 0, top + 1)
        is_in_comment = text.rfind("/*", 0, start) > text.rfind("*/", 0, start)
        yield text[max(top, 0) : _end_of_block(text, place, opening)], is_in_comment, text.count('"""', 0, start) % 2


def _is_use(before: str, after: str) -> bool:
    """Whether a name between these parts of its line is surely not being defined."""
    if after.startswith((".", "::", ">")):
        return True
    return before.endswith(_BEFORE_A_USE) and "=" not in after and not _DEFINING.search(before)


@cache
def _paragraph_opening(indent: int) -> re.Pattern[str]:
    """A blank line, and the start of a statement that is indented no further than this."""
    return re.compile(rf"\n\n[ \t]{{0,{indent}}}(?!(?:rescue|ensure|else|where)\b)(?:[\w@]|/\*\*)")


def _end_of_block(text: str, place: int, opening: re.Pattern[str]) -> int:
    """Just inside the first paragraph that cannot belong to what starts at this place."""
    for following in islice(opening.finditer(text, place), _MAX_PARAGRAPHS):
        code = text[place : following.start()]
        if not (_leaves_bracket_open(code) or _leaves_string_open(code)):
            return following.end()
    return len(text)


def _leaves_bracket_open(code: str) -> bool:
    """Strings and comments are only guessed at, so the brackets must be closed both with them and without."""
    return _open_brackets(code) > 0 or _open_brackets(_STRING_OR_COMMENT.sub("", code)) > 0


def _open_brackets(code: str) -> int:
    return sum(map(code.count, "{([")) - sum(map(code.count, "})]"))


def _leaves_string_open(code: str) -> bool:
    return any(code.count(quote) % 2 for quote in ('"', "'''", "`")) or bool(_HEREDOC.search(code))


def _end_of_line(text: str, place: int) -> int:
    end = text.find("\n", place)
    return len(text) if end < 0 else end
