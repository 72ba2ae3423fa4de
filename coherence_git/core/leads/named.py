"""The names of code in a piece of prose, and where they are defined."""

import re
from collections.abc import Collection
from typing import NamedTuple

from coherence_git.core.file_kinds import kind_of
from coherence_git.git.search import files_holding
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.syntax.cache import SyntaxCache

# Capitals inside a word are not enough, or every product's name would be one.
_NAME = re.compile(
    r"(?<![\w/@.:-])(?:\w+\.)*([A-Za-z]\w*_\w+|\w+(?=\(\))|(?<=`)[A-Za-z]*[a-z][A-Z]\w*(?=`))\b(?![./@-]\w)"
)
_MOST_PARSED_FILES = 40
_WORKING_KINDS = ("source", "test", "config")


class NamedCode(NamedTuple):
    """Where a name is defined."""

    path: str
    line: int


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(_NAME.findall(text[:1000])))


def code_named(
    syntax: SyntaxCache, snapshot: CommitSnapshot, code: Collection[str], names: Collection[str]
) -> dict[str, NamedCode | None]:
    """None for a name that no code or configuration has. One that is only used, or defined twice, is left out."""
    if not names or snapshot.commit is None:
        return {}
    holding = [path for path in files_holding(snapshot.repo, snapshot.commit, names) if kind_of(path) in _WORKING_KINDS]
    texts = {path: snapshot.read(path) or b"" for path in holding}
    found: dict[str, NamedCode | None] = {}
    for name in names:
        paths = [path for path, text in texts.items() if name.encode() in text]
        if not (paths or snapshot.repo.is_partial):
            found[name] = None
        elif len(paths) <= _MOST_PARSED_FILES:
            outlines = ((path, syntax.outline(snapshot, path)) for path in paths if path in code)
            places = [NamedCode(path, each.line) for path, outline in outlines for each in outline.named(name)]
            if len(places) == 1:
                found[name] = places[0]
    return found
