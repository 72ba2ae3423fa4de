"""What is followed, where it ends up, and what counts as the same text."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import Literal, NamedTuple

State = Literal["fresh", "moved", "changed", "gone", "unknown"]

CONTEXT_LINES = 3
# With less than this share of a region left in place, what remains may be a stub, and the region itself elsewhere.
MIN_SETTLED_SHARE = 0.6


class Region(NamedTuple):
    """Lines of one version of a file, or the whole file when `lines` is None.

    The blob and the commit may be missing from this clone, and the commit may not hold the blob (uncommitted lines).
    The complete `excerpt`, with the lines `before` and `after` it, then stands in for the blob.
    """

    path: str
    lines: tuple[int, int] | None
    blob: str
    commit: str | None
    excerpt: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    twins: int = 0
    """How many other places of the file held the same text. Without the blob, only this can tell that one went."""
    filtered: bool = False
    """Git converts the file, and the lines and their text are those that it publishes."""

    def __hash__(self) -> int:
        """Regions are keys many times over, and hashing an excerpt each time adds up."""
        return hash((self.path, self.lines, self.blob))


class Location(NamedTuple):
    state: State
    path: str | None
    lines: tuple[int, int] | None
    reason: str = ""


def split_lines(data: bytes) -> list[str]:
    """The lines as git counts them, without line endings or a byte order mark."""
    text = data.decode("utf-8", "surrogateescape").removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    lines = text.split("\n")
    if last := lines.pop():
        lines.append(last.removesuffix("\r"))
    return lines


def same_text(a: Sequence[str], b: Sequence[str]) -> bool:
    """Whether two runs of lines differ by no more than line endings and a uniform re-indent."""
    return len(a) == len(b) and (list(a) == list(b) or _dedent(a) == _dedent(b))


def count_twins(file: Sequence[str], lines: tuple[int, int]) -> int:
    """At how many other places of a file these lines stand, indentation aside."""
    return occurrences(file[lines[0] - 1 : lines[1]], file) - 1


def occurrences(excerpt: Sequence[str], file: Sequence[str]) -> int:
    """How often these lines stand in a file, indentation aside."""
    return stripped_text(file).count(stripped_text(excerpt))


def stripped_text(lines: Sequence[str]) -> str:
    """Each line between two newlines of its own, so that runs of lines can be counted as text."""
    return "\n\n".join(["", *map(str.strip, lines), ""])[1:-1]


def _dedent(lines: Sequence[str]) -> list[str]:
    lines = [line.removesuffix("\r") for line in lines]
    indents = [line[: len(line) - len(body)] for line in lines if (body := line.lstrip(" \t"))]
    margin = len(commonprefix(indents))  # noqa: RUF071 (these are not paths)
    return [line[margin:] if line.strip(" \t") else "" for line in lines]
