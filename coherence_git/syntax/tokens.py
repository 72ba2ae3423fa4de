"""A syntax tree as tokens that a formatter does not change.

Commas, semicolons, quotes, and brackets that can be left out yield no token. What those and the layout mean is kept,
because each operation and each block is wrapped in a pair of `GROUP` tokens, whatever the file has there.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from ast_grep_py import SgNode

from coherence_git.syntax.languages import Language
from coherence_git.syntax.literals import is_number, plain_number, spelling_remover, string_marks, without_quotes
from coherence_git.syntax.model import Role, Token
from coherence_git.syntax.nodes import is_name
from coherence_git.syntax.token_list import TokenList
from coherence_git.syntax.words import C_LIKE, PROSE, read_words

_SEPARATORS = frozenset({",", ";", "\n", "\0", "", "line_continuation"})
_OPTIONAL_PARENTHESES = frozenset({
    "parenthesized_expression", "parenthesized_type", "parenthesized_statements", "import_from_statement",
    "with_clause", "tuple", "tuple_pattern", "formal_parameters",
})  # fmt: skip
_MEMBER_KINDS = frozenset({"property_identifier", "private_property_identifier", "field_identifier", "hash_key_symbol"})
_ACCESSORS = frozenset({".", "?.", "->", "::", "&."})
_KEYED = frozenset({"keyword_argument", "pair"})
_CASTS = frozenset({"as_expression", "satisfies_expression", "non_null_expression"})
_CHAINED = frozenset({"+", "&&", "||", "??", "and", "or"})
# These speak to a compiler or a linter, and change nothing that the program does.
_INERT_DECORATOR = re.compile(
    r"(?:@(?:file:)?|#?\[)(?:\w+\.)*(?:Override|Suppress\w*|Nullable|NotNull|Non[Nn]ull|CheckForNull|CheckReturnValue|Contract"
    r"|CanIgnoreReturnValue|SafeVarargs|FunctionalInterface|VisibleForTesting|Pure|MethodImpl|discardableResult"
    r"|inlinable|inline|allow|expect|warn|must_use|doc|cold|rustfmt)\b"
)
_READ_AS_WORDS = frozenset({"jsx_text", "preproc_arg"})
# The grammar gives these text that belongs to none of their children.
_WITH_LOOSE_TEXT = frozenset({"format_specifier", "interpolation_format_clause", "import_list", "import_header"})
_RESHAPED = _OPTIONAL_PARENTHESES | _KEYED | _CASTS | _WITH_LOOSE_TEXT | {
    "union_type", "or_pattern", "class_definition", "new_expression", "jsx_expression",
}  # fmt: skip

# What is done with a kind of node. They are plain numbers, since they are compared for every node of a file.
_PLAIN, _NAME, _MEMBER, _SKIPPED, _COMMENT, _STRING, _ODD_LEAF, _ANNOTATION, _ODD_BRANCH = range(9)
_MANY_CHILDREN = 12
_TREATMENTS: dict[str, dict[str, int]] = defaultdict(dict)


class _Visit(NamedTuple):
    """A node that its parent has something to say about."""

    node: SgNode
    role: Role | None
    """What every token under the node is."""
    operator: str = ""
    """That of the operation which the node carries on, so that it needs no brackets if it has the same."""


_Part: TypeAlias = SgNode | _Visit | Token


def _is_directive(kind: str) -> bool:
    """One of the C preprocessor's, which may have spaces after its `#`."""
    return kind.startswith("#") or kind == "preproc_directive"


def _treatment(language: Language, kind: str) -> int:
    if (
        kind in _SEPARATORS
        or kind == "empty_statement"
        or kind.startswith(("interpolation_expression_", "interpolation_identifier_"))
    ):
        return _SKIPPED
    if kind.endswith("comment"):
        return _COMMENT
    if kind in language.strings:
        return _STRING
    if (
        is_number(kind)
        or kind in _READ_AS_WORDS
        or kind in ("simple_symbol", "simple_identifier")
        or _is_directive(kind)
    ):
        return _ODD_LEAF
    if kind in language.annotations or kind in language.decorators:
        return _ANNOTATION
    is_statement = kind == "expression_statement" and language.name == "Python"
    if is_statement or kind in _RESHAPED or kind in language.groups or kind in language.blocks:
        return _ODD_BRANCH
    if kind in _MEMBER_KINDS:
        return _MEMBER
    return _NAME if is_name(kind) or kind.endswith("_variable") else _PLAIN


class Tokenizer:
    """Reads the tokens of some lines of one file."""

    def __init__(self, language: Language, text: str, first: int, last: int) -> None:
        self._language = language
        self._text = text
        self._first, self._last = first, last
        self._is_script = "Script" in language.name
        self._found = TokenList(language.name, text, first, last)

    def read(self, root: SgNode) -> list[Token]:
        """Most of the time goes here, so the usual nodes are dealt with in line."""
        text, first, last, tokens, add = self._text, self._first, self._last, self._found.tokens, self._found.add
        treatments, new = _TREATMENTS[self._language.grammar], tuple.__new__
        leaf_roles = (mark, name, member) = (Role.MARK, Role.NAME, Role.MEMBER)
        is_whole = first <= 1 and last > text.count("\n")
        # A stack of its own, since code can be nested more deeply than Python can recurse.
        stack: list[tuple[Iterator[Any], Role | None]] = [(iter([root]), None)]
        while stack:
            parts, inherited = stack[-1]
            for node in parts:
                role, operator = inherited, ""
                if type(node) is not SgNode:
                    if type(node) is Token:
                        add(node)
                        continue
                    node, role, operator = node
                if not is_whole and not ((place := node.range()).start.line < last and first <= place.end.line + 1):
                    continue
                kind = node.kind()
                treatment = treatments.get(kind)
                if treatment is None:
                    treatment = treatments[kind] = _treatment(self._language, kind)
                if treatment > _MEMBER:
                    if treatment != _SKIPPED:
                        stack.append(self._expand(node, kind, treatment, role, operator))
                        break
                elif children := node.children():
                    if not is_whole and len(children) > _MANY_CHILDREN:
                        children = self._on_the_lines(children)
                    stack.append((iter(children), role))
                    break
                else:
                    place = node.range()
                    begin = place.start
                    line, start, end = begin.line + 1, begin.index, place.end.index
                    if start < end and line >= first:
                        role = role or leaf_roles[treatment]
                        if role is name and tokens and tokens[-1][0] in _ACCESSORS and tokens[-1][1] is mark:
                            role = member
                        tokens.append(new(Token, (text[start:end], role, line, start, end)))
            else:
                stack.pop()
        return tokens

    def _on_the_lines(self, nodes: list[SgNode]) -> list[SgNode]:
        """Asking where a node is takes longer than anything else that is done with it."""
        start = bisect_left(nodes, self._first - 1, key=lambda node: node.range().end.line)
        return nodes[start : bisect_left(nodes, self._last, start, key=lambda node: node.range().start.line)]

    def _expand(
        self, node: SgNode, kind: str, treatment: int, role: Role | None, operator: str
    ) -> tuple[Iterator[_Part], Role | None]:
        """What stands for a node, and the role of everything in that."""
        place = node.range()
        line, start, end = place.start.line + 1, place.start.index, place.end.index
        if start == end:
            return iter(()), None
        if treatment == _COMMENT:
            return iter([Token(self._text[start:end], Role.COMMENT, line, start, end)]), None
        if treatment == _STRING and node.is_named():
            return self._string(node, kind, role, line, start, end), role
        children = [] if treatment == _ODD_LEAF else node.children()
        if not children:
            return self._leaf(kind, role, line, start, end), None
        if treatment == _ANNOTATION:
            return iter(children), role or self._enter_annotation(kind, start)
        if kind == "expression_statement":
            is_docstring = len(children) == 1 and children[0].kind() in ("string", "concatenated_string")
            return iter(
                [Token(self._text[start:end], Role.COMMENT, line, start, end)] if is_docstring else children
            ), role
        if kind == "jsx_expression" and self._text[start:end] in ('{" "}', "{' '}"):
            return iter(()), None
        if kind in _WITH_LOOSE_TEXT:
            return self._with_loose_text(kind, children, line, start, end), role
        if role is not None:
            return iter(children), role
        kinds = [child.kind() for child in children]
        parts = self._parts(kind, children, kinds, operator)
        if brackets := self._brackets(kind, children, kinds, operator):
            parts.insert(0, Token(brackets[0], Role.GROUP, line, start, start))
            parts.append(Token(brackets[1], Role.GROUP, place.end.line + 1, end, end))
        return iter(parts), None

    def _leaf(self, kind: str, role: Role | None, line: int, start: int, end: int) -> Iterator[Token]:
        text, tokens = self._text[start:end], self._found.tokens
        if kind in _READ_AS_WORDS:
            return self._words(Role.STRING if kind == "jsx_text" else role, line, start, end)
        if is_number(kind):
            text, role = plain_number(text, has_integers=not self._is_script), role or Role.NUMBER
        elif kind == "simple_symbol":
            text, role = text[1:], role or Role.STRING
        elif kind == "simple_identifier":
            is_accessed = tokens and tokens[-1].role is Role.MARK and tokens[-1].text in _ACCESSORS
            role = role or (Role.MEMBER if is_accessed else Role.NAME)
        elif _is_directive(kind):
            text = "".join(text.split())
        return iter([Token(text, role or Role.MARK, line, start, end)])

    def _words(self, role: Role | None, line: int, start: int, end: int) -> Iterator[Token]:
        """For text that the grammar leaves in one piece."""
        for token in read_words(self._text[start:end], PROSE if role else C_LIKE):
            if role or token.text != "\\":
                yield Token(
                    token.text, role or token.role, line + token.line - 1, start + token.start, start + token.end
                )

    def _with_loose_text(self, kind: str, children: list[SgNode], line: int, start: int, end: int) -> Iterator[_Part]:
        """The `.2f` of `f"{x:.2f}"`, and the comment that follows Kotlin's last import."""
        role = None if kind.startswith("import") else Role.STRING
        for child in children:
            place = child.range()
            yield from self._words(role, line, start, place.start.index)
            yield child
            line, start = place.end.line + 1, place.end.index
        yield from (token for token in self._words(role, line, start, end) if role or token.text != ";")

    def _enter_annotation(self, kind: str, start: int) -> Role | None:
        if kind in self._language.decorators:
            return Role.ANNOTATION if _INERT_DECORATOR.match(self._text, start) else None
        tokens = self._found.tokens
        if tokens and tokens[-1].role is Role.MARK and tokens[-1].text in (":", "->") and not self._is_script:
            tokens[-1] = tokens[-1]._replace(role=Role.ANNOTATION)
        return Role.ANNOTATION

    def _parts(self, kind: str, children: list[SgNode], kinds: list[str], operator: str) -> list[_Part]:
        """The children that count, each with what its place among them says about it."""
        if kind in _OPTIONAL_PARENTHESES or kind in self._language.groups:
            own = operator if kind == "parenthesized_expression" else _operator(kinds)
            kept = [child for child, each in zip(children, kinds, strict=True) if each not in ("(", ")")]
            if own == "+":
                # Only the left side of a sum can do without brackets.
                return [*(_Visit(child, None, own) for child in kept[:1]), *kept[1:]]
            return [_Visit(child, None, own) for child in kept] if own else list(kept)
        if kind in self._language.blocks:
            return [child for child, each in zip(children, kinds, strict=True) if each not in ("{", "}", "do", "end")]
        if kind in ("union_type", "or_pattern"):
            return list(children[1:] if kinds[0] == "|" else children)
        if kind in ("class_definition", "new_expression"):
            return [child for child in children if child.kind()[:8] != "argument" or child.text() != "()"]
        if kind in _CASTS and self._language.name == "TypeScript":
            return [children[0], *(_Visit(child, Role.ANNOTATION) for child in children[1:])]
        is_quoted_key = kind == "pair" and kinds[0] == "string" and self._is_script
        if is_quoted_key or (kind == "keyword_argument" and kinds[0] == "identifier"):
            return [_Visit(children[0], Role.MEMBER), *children[1:]]
        return list(children)

    def _brackets(self, kind: str, children: list[SgNode], kinds: list[str], operator: str) -> str:
        if kind in self._language.groups:
            is_chained = operator and operator == _operator(kinds)
            is_one_name = kind == "tuple_pattern" and "," not in kinds
            return "" if is_chained or is_one_name or kinds[0] == "annotation" else "()"
        if kind not in self._language.blocks:
            return ""
        if self._language.name in ("Python", "Ruby"):
            return "{}"
        inside = children[kinds.index("statements")].children() if "statements" in kinds else children
        named = (child.kind() for child in inside if child.is_named())
        statements = [each for each in named if not each.endswith(("comment", "empty_statement"))]
        # One statement means the same with braces and without, unless an `else` could belong to it.
        return "" if len(statements) == 1 and not _could_take_else(statements[0], children[0]) else "{}"

    def _string(self, node: SgNode, kind: str, role: Role | None, line: int, start: int, end: int) -> Iterator[_Part]:
        written = self._text[start:end]
        if marks := string_marks(written):
            yield Token(marks, role or Role.MARK, line, start, start)
        if self._language.name == "Shell" and written.startswith('"') and "$" in written:
            # Without its quotes, what a variable holds would be split into words.
            yield Token('"', role or Role.MARK, line, start, start)
        inner_start, inner_end = without_quotes(self._text, start, end)
        plain = spelling_remover(self._language.name, kind, self._text, start, end)
        is_whole, holes = True, self._language.interpolations
        for child in node.children() if holes else ():
            if child.kind() in holes:
                hole = child.range()
                if text := plain(self._text[inner_start : hole.start.index]):
                    yield Token(text, role or Role.STRING, line, start, hole.start.index)
                yield child
                line, start, inner_start, is_whole = hole.end.line + 1, hole.end.index, hole.end.index, False
        if (text := plain(self._text[inner_start:inner_end])) or is_whole:
            yield Token(text, role or Role.STRING, line, start, end)


def _could_take_else(statement: str, first_part: SgNode) -> bool:
    """Whether the one statement of a block is an `if`, and the block is what another `if` runs when it holds."""
    if not statement.startswith("if_"):
        return False
    block = first_part.parent()
    return block is not None and any(each.kind().startswith("else") for each in block.next_all())


def _operator(kinds: list[str]) -> str:
    """That of `a and b` or `a + b`, a chain of which a formatter may bracket or lengthen."""
    return kinds[1] if len(kinds) == 3 and kinds[1] in _CHAINED else ""
