"""How a passage differs from what it has become, statement by statement. It knows nothing of claims."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from coherence_git.core.citations.places import lines_overlap
from coherence_git.core.verdicts.passage import Passage, Statement, token_key
from coherence_git.core.verdicts.wording import key_of
from coherence_git.syntax.model import CALLABLE_KINDS, Role, Token
from coherence_git.text.english import words_in

_CONSTANTS = frozenset({"true", "false", "True", "False", "None", "nil", "null", "undefined", "NULL", "nullptr"})
_MIN_LIKENESS = 0.5
_HELPER_DEPTH = 2
_MAX_HELPER_LINES = 200
_MAX_PAIRED = 300
LINES_AROUND = 5


def is_value(token: Token) -> bool:
    """A number, a constant of the language, or a string that is one word. Longer strings are messages."""
    if token.role is Role.STRING:
        return " " not in token.text.strip()
    return token.role is Role.NUMBER or token.text in _CONSTANTS


def is_substance(token: Token) -> bool:
    """A name or a literal, as against the keywords and punctuation between them."""
    return token.is_name or token.role is Role.STRING or is_value(token)


class Edit(NamedTuple):
    """A statement of the old passage that is no longer there as it was."""

    old: Statement
    new: Statement | None
    """The one most like it. None when nothing is."""
    removed: list[Token]
    added: list[Token]
    """Tokens that only changed places, or were renamed, are in neither list."""


class Difference:
    """Code that left the passage for another part of its function, or for a new helper, has not gone.

    Without `looks_around` only the passages are read, which is quicker, and enough to describe an edit.
    """

    def __init__(self, old: Passage, new: Passage, *, looks_around: bool = True) -> None:
        self._looks_around = looks_around
        self.old = old
        self.new = new

    @cached_property
    def old_reach(self) -> list[Passage]:
        """The functions that the passage is part of."""
        return [_with_its_functions(self.old) if self._looks_around else self.old]

    @cached_property
    def new_reach(self) -> list[Passage]:
        """The same, with the helpers and constants that they use and that are new in the file."""
        if not self._looks_around:
            return [self.new]
        reach = level = [_with_its_functions(self.new)]
        source = self.new.source
        seen = {key_of(definition.name) for definition in self.old.source.sketch.definitions}
        for _ in range(_HELPER_DEPTH):
            names = {key_of(token.text) for token in code_of(level) if token.is_name} - seen
            seen |= names
            level = [
                Passage(source, each.lines)
                for each in source.sketch.definitions
                if key_of(each.name) in names
                and each.last - each.first < _MAX_HELPER_LINES
                and not any(lines_overlap(passage.lines, each.lines) for passage in reach)
            ]
            reach = [*reach, *level]
        return reach

    def passage_of(self, token: Token) -> Passage:
        if token in self.old.token_set:
            return self.old
        return next(each for each in (self.new, *self.old_reach, *self.new_reach) if token in each.token_set)

    @cached_property
    def _old_keys(self) -> Counter[str]:
        return Counter(map(token_key, code_of(self.old_reach)))

    @cached_property
    def _new_keys(self) -> Counter[str]:
        return Counter(map(token_key, code_of(self.new_reach)))

    def has_left(self, token: Token) -> bool:
        """Whether the code has this name or literal less often than before."""
        return is_substance(token) and self._new_keys[token_key(token)] < self._old_keys[token_key(token)]

    def has_arrived(self, token: Token) -> bool:
        return is_substance(token) and self._new_keys[token_key(token)] > self._old_keys[token_key(token)]

    def is_extinct(self, token: Token) -> bool:
        return not self._new_keys[token_key(token)]

    def is_novel(self, token: Token) -> bool:
        return is_substance(token) and not self._old_keys[token_key(token)]

    @cached_property
    def _arrivals(self) -> list[Statement]:
        return _without(_statements_of(self.new_reach), _statements_of(self.old_reach))

    @cached_property
    def edits(self) -> list[Edit]:
        departed = {
            statement.keys for statement in _without(_statements_of(self.old_reach), _statements_of(self.new_reach))
        }
        changed = _without(self.old.statements, self.new.statements)
        return [self._edit_of(statement) for statement in changed if statement.keys in departed][:_MAX_PAIRED]

    def _edit_of(self, old: Statement) -> Edit:
        from rapidfuzz.distance import Indel

        likeness = {new: Indel.normalized_similarity(old.keys, new.keys) for new in self._arrivals[:_MAX_PAIRED]}
        new = max(likeness, key=likeness.__getitem__, default=None)
        if new is None or likeness[new] < _MIN_LIKENESS:
            return Edit(old, None, list(old.tokens), [])
        removed, added = _surplus(old, new), _surplus(new, old)
        for before in list(removed):
            if after := next((token for token in added if self._is_renamed(before, token)), None):
                removed.remove(before)
                added.remove(after)
        return Edit(old, new, removed, added)

    def _is_renamed(self, before: Token, after: Token) -> bool:
        """Told by a definition that changed its name, or else by two names that are much alike."""
        if not (
            self._looks_around and before.is_name and after.is_name and self.is_extinct(before) and self.is_novel(after)
        ):
            return False
        old_names, new_names = self._names_defined
        if before.text in old_names:
            return before.text not in new_names and after.text in new_names - old_names
        if before.text.replace("_", "").lower() == after.text.replace("_", "").lower():
            return True
        shorter, longer = sorted((set(words_in(before.text)), set(words_in(after.text))), key=len)
        return shorter < longer

    @cached_property
    def _names_defined(self) -> tuple[set[str], set[str]]:
        old, new = (
            {each.name for each in side.source.sketch.definitions} | side.local_names for side in (self.old, self.new)
        )
        return old, new

    @cached_property
    def additions(self) -> list[Statement]:
        """The statements of the new passage that are no edit of an old one."""
        fresh = {statement.keys for statement in self._arrivals} - {edit.new.keys for edit in self.edits if edit.new}
        return [statement for statement in self.new.statements if statement.keys in fresh]


def code_of(passages: Iterable[Passage]) -> Iterator[Token]:
    return (token for passage in passages for token in passage.code if token.role is not Role.GROUP)


def _statements_of(passages: Iterable[Passage]) -> list[Statement]:
    return [statement for passage in passages for statement in passage.statements]


def _without(statements: Iterable[Statement], others: Iterable[Statement]) -> list[Statement]:
    """Each of the others cancels one statement that reads the same."""
    left = Counter(statement.keys for statement in others)
    kept = []
    for statement in statements:
        left[statement.keys] -= 1
        if left[statement.keys] < 0:
            kept.append(statement)
    return kept


def _surplus(statement: Statement, other: Statement) -> list[Token]:
    extra = Counter(statement.keys) - Counter(other.keys)
    return [token for token in statement.tokens if token_key(token) in extra]


def _with_its_functions(passage: Passage) -> Passage:
    if passage.lines is None:
        return passage
    definitions = passage.source.sketch.definitions
    around = [
        each.lines for each in definitions if each.kind in CALLABLE_KINDS and lines_overlap(each.lines, passage.lines)
    ]
    if not around:
        return passage.widened(LINES_AROUND)
    firsts, lasts = zip(passage.lines, *around, strict=True)
    return Passage(passage.source, (min(firsts), max(lasts)))
