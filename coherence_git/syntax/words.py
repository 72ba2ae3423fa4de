"""Tokens for a file that has no grammar, or does not fit it: its words, numbers, strings and marks."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from coherence_git.syntax.languages import suffix_of
from coherence_git.syntax.model import Role, Token


class Style(NamedTuple):
    """The little that is known of how a kind of file is written."""

    comment: str = ""
    """A pattern."""
    has_strings: bool = True
    indents_matter: bool = False


PROSE = Style(has_strings=False)
C_LIKE = Style(r"(?<!:)//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_HASH = r"(?<!\S)#[^\n]*"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"
_STYLES = {
    PROSE: ".md .mdx .markdown .rst .adoc .txt .tex .csv .tsv README LICENSE",
    C_LIKE: ".c .h .cc .cpp .hpp .cs .java .kt .kts .scala .groovy .gradle .go .rs .swift .dart .zig .js .jsx .mjs "
    ".cjs .ts .tsx .php .proto .sol .css .scss .less .jsonc .json5 .m .mm .mod .cu .astro .gleam .fs .v .sv .sass",
    Style(_HASH): ".toml .cfg .conf .properties .env .tf .hcl .nix .r .pl .pm .ex .exs .jl .rb .sh .bash .zsh .fish "
    ".ps1 .cmake .graphql Dockerfile .gitignore .gitattributes",
    Style(_HASH, indents_matter=True): ".py .pyi .pyx .yaml .yml .nim .coffee .mk Makefile justfile",
    Style(r"(?<!\S)[#;][^\n]*"): ".ini",
    Style(r"--[^\n]*"): ".sql .lua .vhd .vhdl",
    Style(r"%[^\n]*"): ".erl .hrl",
    Style(r"\(\*(?s:.*?)(?:\*\)|\Z)"): ".ml .mli",
    Style(r"(?<!\S)--[^\n]*", indents_matter=True): ".hs .elm",
    Style(r";[^\n]*"): ".clj .el .lisp .scm",
    Style(_MARKUP): ".html .xml .svg .csproj",
    Style(rf"{C_LIKE.comment}|{_MARKUP}"): ".vue .svelte",
    Style(): ".json",
}
_BY_SUFFIX = {suffix: style for style, suffixes in _STYLES.items() for suffix in suffixes.split()}
_UNKNOWN = Style(indents_matter=True)
_STRING = r""""(?:[^"\\\n]|\\.){0,2000}+"|(?<!\w)'(?:[^'\\\n]|\\.){0,2000}+'"""
_NEVER = "(?!)"
_ROLES: dict[str | None, Role] = {role.value: role for role in Role}


def style_for(path: str) -> Style:
    return _BY_SUFFIX.get(suffix_of(path), _UNKNOWN)


@cache
def _pattern(style: Style) -> re.Pattern[str]:
    comment, string = style.comment or _NEVER, _STRING if style.has_strings else _NEVER
    return re.compile(
        rf"(?P<comment>{comment})|(?P<string>{string})|(?P<number>\d\w*(?:\.\d\w*)*)|(?P<name>\w+)|(?P<mark>\S)"
    )


def read_words(text: str, style: Style, first: int = 1, last: int = sys.maxsize) -> Iterator[Token]:
    """Those that start on these lines."""
    line, position = 1, 0
    indents = [0]
    for match in _pattern(style).finditer(text):
        start, end = match.span()
        newlines = text.count("\n", position, start)
        line, position = line + newlines, start
        if line > last:
            return
        role = _ROLES[match.lastgroup]
        if style.indents_matter and newlines and role is not Role.COMMENT:
            brackets = list(_indent_to(indents, start - text.rfind("\n", 0, start) - 1))
            yield from (Token(bracket, Role.GROUP, line, start, start) for bracket in brackets if line >= first)
        if line >= first:
            yield Token(match[0][1:-1] if role is Role.STRING else match[0], role, line, start, end)


def _indent_to(indents: list[int], width: int) -> Iterator[str]:
    """A bracket for each level that is entered or left. How wide a level is makes no difference."""
    while width < indents[-1]:
        indents.pop()
        yield "}"
    if width > indents[-1]:
        indents.append(width)
        yield "{"
