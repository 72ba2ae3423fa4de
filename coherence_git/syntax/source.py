"""One version of one file, read as code. Each part is worked out when it is first asked for."""

import re
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from coherence_git.syntax.languages import Language, language_for
from coherence_git.syntax.model import Compound, Definition, Import, Outline, PatternMatch, Reference, Role, Token
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Larger files and longer lines are generated or minified, and a node's position costs as much as its line is long.
MAX_PARSED_CHARACTERS = 2_000_000
MAX_PARSED_LINE = 10_000
_ACCESSORS = (".", "?.", "->", "::", "&.")


class _Tree(NamedTuple):
    language: Language
    root: "SgNode"


class Source:
    """A file that has no grammar, or does not fit it, has words for tokens and an empty outline. Nothing fails."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.language = language_for(path, text)
        self._constructs: dict[str, list[tuple[int, int]]] = {}

    @classmethod
    def from_bytes(cls, path: str, data: bytes) -> "Source":
        """Its lines are numbered as git numbers them. What git takes for a binary file is empty."""
        text = "" if b"\0" in data[:8000] else data.decode("utf-8-sig", "backslashreplace")
        return cls(path, text.replace("\r\n", "\n"))

    def as_words(self) -> "Source":
        """Unparsed, for comparing with a version that does not parse."""
        source = Source(self.path, self.text)
        source.language = None
        return source

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def _tree(self) -> _Tree | None:
        if self.language is None or len(self.text) > MAX_PARSED_CHARACTERS:
            return None
        if len(self.text) > MAX_PARSED_LINE and max(map(len, self.lines)) > MAX_PARSED_LINE:
            return None
        from ast_grep_py import SgRoot

        root = SgRoot(self.text.encode(errors="replace").decode(), self.language.grammar).root()
        # The parser steps over a stray macro or a newer piece of syntax, and the rest of such a file is worth having.
        return _Tree(self.language, root) if _unread_characters(self.language, root) <= len(self.text) / 2 else None

    @property
    def is_parsed(self) -> bool:
        return self._tree is not None

    @cached_property
    def has_errors(self) -> bool:
        """Whether any part of it did not fit the grammar, so that its outline may lack something."""
        return self._tree is None or self._tree.root.find(kind="ERROR") is not None

    @cached_property
    def outline(self) -> Outline:
        return Outline(self._definitions(in_full=True), self.imports, self.is_parsed)

    @cached_property
    def sketch(self) -> Outline:
        """The outline in half the time, for a caller that reads no imports, parameters, bases or `is_public`."""
        if "outline" in self.__dict__:
            return self.outline
        return Outline(self._definitions(in_full=False), (), self.is_parsed)

    def _definitions(self, *, in_full: bool) -> tuple[Definition, ...]:
        if self._tree is None:
            return ()
        from coherence_git.syntax.definitions import DefinitionReader

        language, root = self._tree
        reader = DefinitionReader(language, self.text, root, in_full=in_full)
        return tuple(sorted(reader.read(), key=lambda each: each.first))

    @cached_property
    def imports(self) -> tuple[Import, ...]:
        """Those of the outline, for a caller that needs no definitions."""
        from coherence_git.syntax.imports import read_imports

        return tuple(read_imports(*self._tree)) if self._tree else ()

    @cached_property
    def tokens(self) -> list[Token]:
        """All of them. Leave out comments and annotations with `Token.is_code`."""
        return self.tokens_on(1, sys.maxsize)

    def tokens_on(self, first: int, last: int) -> list[Token]:
        """Those that start on these lines, and what the lines hold of a string or a comment that starts above them."""
        if self._tree is None:
            from coherence_git.syntax.words import read_words, style_for

            return list(read_words(self.text, style_for(self.path), first, last))
        from coherence_git.syntax.tokens import Tokenizer

        return Tokenizer(self._tree.language, self.text, first, last).read(self._tree.root)

    @property
    def literals(self) -> list[Token]:
        return [token for token in self.tokens if token.role in (Role.STRING, Role.NUMBER)]

    def comment_lines(self) -> Iterator[tuple[int, str]]:
        """Each line of each comment and docstring, with its number."""
        for token in self.tokens:
            if token.role is Role.COMMENT:
                yield from enumerate(token.text.removesuffix("\n").split("\n"), token.line)

    @cached_property
    def references(self) -> list[Reference]:
        """Every name in code or in an annotation, except where it is being defined. Imports are among them."""
        defined = {(each.name, each.line) for each in self.outline.definitions}
        tokens = [token for token in self.tokens if token.role is not Role.COMMENT]
        references: list[Reference] = []
        chains: dict[int, str] = {}
        for position, token in enumerate(tokens):
            if not (token.is_name or (token.role is Role.ANNOTATION and token.text.isidentifier())):
                continue
            is_accessed = position > 1 and tokens[position - 1].text in _ACCESSORS
            qualifier = chains.get(position - 2, "") if is_accessed else ""
            chains[position] = f"{qualifier}.{token.text}" if qualifier else token.text
            if (token.text, token.line) in defined:
                defined.remove((token.text, token.line))
                continue
            following = tokens[position + 1 : position + 2]
            is_call = any(each.text == "(" and each.role is not Role.STRING for each in following)
            references.append(Reference(token.text, qualifier, token.line, is_call))
        return references

    def without(self, roles: Collection[Role]) -> str:
        """The text with the tokens of these roles blanked, and everything else where it was."""
        parts, position = [], 0
        for token in self.tokens:
            if token.role in roles and token.start >= position:
                blank = "\n".join(" " * len(line) for line in self.text[token.start : token.end].split("\n"))
                parts += [self.text[position : token.start], blank]
                position = token.end
        return "".join(parts) + self.text[position:]

    @cached_property
    def bare(self) -> str:
        """The text with its comments and strings blanked."""
        return self.without((Role.COMMENT, Role.STRING))

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The matches that begin in code, and not with white space. A file that has no match at all is not parsed."""
        return (match for match in pattern.finditer(self.text) if not self.bare[match.start()].isspace())

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def local_names(self, first: int, last: int) -> set[str]:
        """The parameters and variables of the functions that have any of these lines."""
        if self._tree is None:
            return set()
        from coherence_git.syntax.nodes import find_kinds, lines_of
        from coherence_git.syntax.parameters import local_names

        language, root = self._tree
        kinds = {kind for kind, form in language.forms.items() if form.kind == "function"} | language.closures
        names: set[str] = set()
        read_up_to = 0
        for function in find_kinds(root, kinds):
            start, end = lines_of(function)
            if start <= last and first <= end and function.range().end.index > read_up_to:
                names |= local_names(function, language)
                read_up_to = function.range().end.index
        return names

    def constructs(self, construct: str) -> list[tuple[int, int]]:
        """The first and last line of each `catch`, `loop`, `async` function, `function` or `class`."""
        if self._tree is not None and construct not in self._constructs:
            from coherence_git.syntax.constructs import read_constructs

            self._constructs[construct] = list(read_constructs(*self._tree, construct))
        return self._constructs.get(construct, [])

    def declarations(self, first: int, last: int) -> dict[str, list[int]]:
        """The variables that these lines of a function bring into being, each with the lines on which they do."""
        if self._tree is None:
            return {}
        from coherence_git.syntax.parameters import declarations

        return declarations(self._tree.root, self._tree.language, first, last)

    def compounds_on(self, first: int, last: int) -> list[Compound]:
        """The loops, conditions and so on that have any of these lines, and more than one line in all."""
        if self._tree is None:
            return []
        from coherence_git.syntax.nodes import compounds

        return list(compounds(self._tree.root, first, last))

    def matches(self, pattern: str) -> list[PatternMatch]:
        """The code that fits an ast-grep pattern, such as `print($$$)`. None does in a file that was not parsed."""
        if self._tree is None:
            return []
        from coherence_git.syntax.nodes import lines_of

        try:
            found = self._tree.root.find_all(pattern=pattern)
        except RuntimeError as error:
            cause = f"`{pattern}` is not a pattern of {self._tree.language.name}"
            raise InputError(cause, "write one expression or statement, with $NAME for any part") from error
        return [PatternMatch(*lines_of(node), node.text()) for node in found]


def _unread_characters(language: Language, root: "SgNode") -> int:
    """An error may hold the definitions and comments that were read before the parser lost its way."""
    errors = [root] if root.kind() == "ERROR" else [node for node in root.children() if node.kind() == "ERROR"]
    whole = {*language.forms, *language.wrappers, *language.imports, "preproc_if", "preproc_ifdef"}
    pieces = (piece for error in errors for piece in error.children())
    read = sum(len(piece.text()) for piece in pieces if piece.kind() in whole or piece.kind().endswith("comment"))
    return sum(len(error.text()) for error in errors) - read
