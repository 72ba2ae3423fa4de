"""Some lines of one version of a file, as tokens and as statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from coherence_git.core.citations.places import Lines
from coherence_git.core.verdicts.wording import key_of
from coherence_git.syntax.model import NOT_CODE, Role, Token
from coherence_git.syntax.source import Source

_CONDITIONS = frozenset({"if", "elif", "elsif", "elseif", "unless", "while", "until", "guard", "case", "when", "for"})
_EXITS = frozenset({"return", "raise", "throw", "break", "continue", "next"})
_LOGGERS = frozenset({"log", "logger", "logging", "console", "print", "println", "puts", "debug", "trace"})
_MARKS = (Role.MARK, Role.GROUP)
_CLOSING = re.compile(r"[\s,]*\)")
# In Go, these open a block with a round bracket.
_DECLARATIONS = frozenset({"const", "var", "type"})
_CONTINUING = frozenset({".", "?.", "&.", "&&", "||", "?", ":", "+", "and", "or"})


@dataclass(frozen=True, eq=False)
class Statement:
    """A line of code, with the lines that continue it. The head of a block is one, and its body is not part of it."""

    tokens: tuple[Token, ...]
    parent: "Statement | None"
    """The one that it is indented under."""
    grouping: str = ""
    """Where its operations start and end, which tells `(a + b) * c` from `a + b * c`."""

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """Its tokens in a form that can be compared."""
        return tuple(map(token_key, self.tokens))

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """Its keywords and punctuation, which the members of a list have in common."""
        return tuple(token.text if token.role is Role.MARK else "" for token in self.tokens)

    @property
    def lines(self) -> Lines:
        return self.tokens[0].line, self.tokens[-1].line

    @property
    def is_condition(self) -> bool:
        return any(token.role is Role.MARK and token.text in _CONDITIONS for token in self.tokens[:3])

    @property
    def is_exit(self) -> bool:
        return self.keys[0] in _EXITS

    @property
    def is_logging(self) -> bool:
        return any(key.lower() in _LOGGERS for key in self.keys[:3]) and "=" not in self.keys[:4]

    def ancestors(self) -> Iterator["Statement"]:
        statement = self.parent
        while statement:
            yield statement
            statement = statement.parent


def token_key(token: Token) -> str:
    if token.role is Role.STRING:
        return f'"{token.text}'
    return key_of(token.text) or token.text if token.is_name else token.text


@dataclass(frozen=True, eq=False)
class Passage:
    """Lines of a source file. With none it is empty."""

    source: Source
    lines: Lines | None

    @classmethod
    def whole(cls, source: Source) -> "Passage":
        return cls(source, (1, len(source.lines)))

    @property
    def is_whole(self) -> bool:
        return self.lines == (1, len(self.source.lines))

    @cached_property
    def tokens(self) -> list[Token]:
        return self.source.tokens_on(*self.lines) if self.lines else []

    @cached_property
    def code(self) -> list[Token]:
        return [token for token in self.tokens if token.role not in NOT_CODE]

    @cached_property
    def statements(self) -> list[Statement]:
        """Found by brackets and indentation, which serve for every language and for a passage that starts anywhere."""
        statements: list[Statement] = []
        open_blocks: list[tuple[int, Statement]] = []
        for grouped in _split(self.code):
            tokens = [token for token in grouped if token.role is not Role.GROUP]
            if not tokens:
                continue
            grouping = "".join(token.text if token.role is Role.GROUP else "." for token in grouped)
            line = self.source.lines[tokens[0].line - 1].expandtabs()
            indent = len(line) - len(line.lstrip())
            while open_blocks and open_blocks[-1][0] >= indent:
                open_blocks.pop()
            statements.append(Statement(tuple(tokens), open_blocks[-1][1] if open_blocks else None, grouping))
            open_blocks.append((indent, statements[-1]))
        return statements

    @cached_property
    def token_set(self) -> set[Token]:
        return set(self.tokens)

    @cached_property
    def logging_lines(self) -> set[int]:
        return {token.line for statement in self.statements if statement.is_logging for token in statement.tokens}

    @cached_property
    def span(self) -> tuple[int, int]:
        """Where it starts and ends in the text of its file."""
        first, last = self.lines or (1, 0)
        above, own = self.source.lines[: first - 1], self.source.lines[first - 1 : last]
        start = sum(map(len, above)) + len(above)
        return start, start + sum(map(len, own)) + len(own)

    @cached_property
    def local_names(self) -> set[str]:
        return self.source.local_names(*self.lines) if self.lines else set()

    def written(self, token: Token) -> str:
        return self.source.text[token.start : token.end]

    def text_of(self, statement: Statement, head: int = 0, tail: int = 0) -> str:
        """As it is written, on one line, without comments, and without this many tokens at each end."""
        tokens = statement.tokens[head : len(statement.tokens) - tail] or statement.tokens
        text, start, end = self.source.text, tokens[0].start, tokens[-1].end
        # Brackets that could be left out yield no token, so the text may run on past the last one.
        while not tail and text.count("(", start, end) > text.count(")", start, end):
            if not (closing := _CLOSING.match(text, end)):
                break
            end = closing.end()
        written = text[start:end]
        for token in self.source.tokens_on(tokens[0].line, tokens[-1].line) if "\n" in written else ():
            if token.role is Role.COMMENT:
                written = written.replace(token.text, " ")
        return re.sub(r"(?<=[(\[]) | (?=[)\].])", "", " ".join(written.split()))

    def widened(self, by: int) -> "Passage":
        return Passage(self.source, self.lines and (max(1, self.lines[0] - by), self.lines[1] + by))


def read_alike(old: Passage, new: Passage) -> tuple[Passage, Passage]:
    """Both parsed, or neither, so that their tokens can be compared."""
    if old.source.is_parsed == new.source.is_parsed:
        return old, new
    return Passage(old.source.as_words(), old.lines), Passage(new.source.as_words(), new.lines)


def _split(code: list[Token]) -> Iterator[list[Token]]:
    """The tokens of each statement, without braces."""
    current: list[Token] = []
    brackets = ["{"]
    for token in code:
        mark = token.text if token.role in _MARKS else ""
        is_continued = brackets[-1] != "{" or mark in _CONTINUING
        if current and token.line > current[-1].line and not is_continued:
            yield current
            current = []
        if mark not in ("{", "}"):
            current.append(token)
        if mark in ("(", "[", "{"):
            is_block = len(current) == 2 and current[0].text in _DECLARATIONS and token.role is Role.MARK
            brackets.append("{" if is_block else mark)
        elif mark in (")", "]", "}") and len(brackets) > 1:
            brackets.pop()
    if current:
        yield current
