"""A citation as it is stored: what was cited, pinned so that it can be recognised later."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from coherence_git.core.citations.places import Lines
from coherence_git.core.citations.tracking.model import Region
from coherence_git.util.digests import hex_digest
from coherence_git.util.errors import InputError

_LINES_SUFFIX = r"(?s)(?P<target>.+):L?(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?"


def split_citation(text: str) -> tuple[str, Lines | None]:
    """`TARGET`, `TARGET:LINE` or `TARGET:FIRST-LAST`."""
    match = re.fullmatch(_LINES_SUFFIX, text) if ":" in text else None
    if match is None:
        return text, None
    first, last = int(match["first"]), int(match["last"] or match["first"])
    if not 1 <= first <= last:
        raise InputError(f"{text} is not a range of lines", "count from 1, and put the first line first")
    return match["target"], (first, last)


def split_symbol(text: str) -> tuple[str, str | None]:
    """`PATH::SYMBOL`. A symbol may hold `::` itself. With lines at its end, the text is a path that holds `::`."""
    path, separator, symbol = text.partition("::")
    if not (path and separator) or re.fullmatch(_LINES_SUFFIX, symbol):
        return text, None
    return path, symbol


def join_citation(target: str, lines: Sequence[int] | None) -> str:
    if lines is None:
        return target
    return f"{target}:{lines[0]}" if lines[0] == lines[1] else f"{target}:{lines[0]}-{lines[1]}"


def text_digest(lines: Sequence[str]) -> str:
    return hex_digest("\n".join(lines).encode("utf-8", "surrogateescape"))[:16]


class Pin(NamedTuple):
    """A citation, with enough of what it cited to find that again after the code has moved."""

    kind: Literal["file", "commit", "source", "linked-file", "linked-finding", "unverified"]
    target: str
    """A path or an id; or, when imported and unverified, the citation as it was written."""
    lines: Lines | None = None
    commit: str | None = None
    blob: str | None = None
    digest: str | None = None
    """Of the cited text, which is all that stands for it where there is no excerpt."""
    excerpt: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    twins: int = 0
    """How many other places in the file had the same text."""
    quote: str | None = None
    uncommitted: bool = False
    filtered: bool = False
    """Git converts the file, and the lines and their text are those that it publishes."""
    repo: str | None = None
    """The name of the linked repository that it is in."""

    def __hash__(self) -> int:
        """Pins are keys many times over, and hashing an excerpt each time adds up."""
        return hash((self.target, self.lines, self.blob))

    def __str__(self) -> str:
        match self.kind:
            case "commit":
                return f"commit:{self.target[:12]}"
            case "source":
                return join_citation(f"source:{self.target}", self.lines)
            case "linked-file":
                return join_citation(f"repo:{self.repo}:{self.target}", self.lines)
            case "linked-finding":
                return f"repo:{self.repo}:finding:{self.target}"
        return join_citation(self.target, self.lines)

    @property
    def region(self) -> Region:
        text = (self.excerpt, self.before, self.after)
        return Region(self.target, self.lines, self.blob or "", self.commit, *text, self.twins, self.filtered)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Pin":
        fields = {name: value for name, value in stored.items() if name in cls._fields}
        for name in fields.keys() & {"lines", "excerpt", "before", "after"}:
            fields[name] = tuple(fields[name])
        return cls(**fields)
