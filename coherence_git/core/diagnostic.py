"""A diagnostic: one thing that a check has to say, in a review, in a hook or in `status`."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from coherence_git.core.redaction import hide_in_diff, hide_in_value, hide_secrets
from coherence_git.git.process import encode
from coherence_git.util.digests import hex_digest

Level = Literal["error", "warning", "notice"]
LEVELS: tuple[Level, ...] = ("error", "warning", "notice")


class Category(NamedTuple):
    """A kind of diagnostic. Review formats call it a rule."""

    id: str
    level: Level
    title: str
    """The heading that a review's comment lists these under."""
    advice: str = ""
    inline: bool = True
    """Whether it is worth a remark on a line of the diff, besides its place in the comment."""


REFUSAL = Category("refusal", "error", "Why a strict hook refuses the commit")
BROKEN = Category("broken", "error", "The tool itself is not working as it should")
WRONG = Category("wrong", "error", "Something recorded no longer holds, or is overdue")
WAITING = Category("waiting", "warning", "Something waits for a person")
ADVICE = Category("advice", "notice", "Something may be worth doing")
STATUS_CATEGORIES = (BROKEN, WRONG, WAITING, ADVICE)
"""Those that `status` shows, most urgent first."""


class RelatedText(NamedTuple):
    """Words elsewhere that a diagnostic is about, and what to write in their place where that is certain."""

    path: str
    line: int
    column: int
    """Counted from 1, in characters."""
    text: str
    replacement: str | None
    whole_line: str

    @property
    def has_secret(self) -> bool:
        return any(hide_secrets(each) != each for each in (self.text, self.replacement or ""))


class Diagnostic(NamedTuple):
    """One remark, of some category, about a file or about the repository."""

    category: Category
    message: str
    path: str = ""
    lines: tuple[int, int] = (1, 1)
    """In a review, lines that the change touched, since forges show nothing elsewhere."""
    key: str = ""
    """What it is about, in words that stay the same when lines shift and the branch is rebased."""
    id: str | None = None
    """The finding's or the source's."""
    command: str = ""
    """What to run about it, without `git coherence`."""
    details: tuple[str, ...] = ()
    diff: tuple[str, ...] = ()
    facts: Mapping[str, Any] = MappingProxyType({})
    """Further fields for JSON."""
    related: tuple[RelatedText, ...] = ()

    @property
    def fingerprint(self) -> str:
        return hex_digest(encode(f"{self.category.id} {self.key}"))[:32]

    def without_secrets(self) -> "Diagnostic":
        return self._replace(
            message=hide_secrets(self.message),
            details=tuple(map(hide_secrets, self.details)),
            diff=hide_in_diff(self.diff),
            facts=hide_in_value(self.facts),
            related=tuple(each for each in self.related if not each.has_secret),
        )

    def as_json(self) -> dict[str, object]:
        return {
            "rule": self.category.id,
            "level": self.category.level,
            "id": self.id,
            "message": self.message,
            "path": self.path,
            "lines": list(self.lines),
            "fingerprint": self.fingerprint,
            **self.facts,
        }
