"""A review: the diagnostics about one change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from coherence_git.core.diagnostic import LEVELS, Diagnostic, Level
from coherence_git.core.redaction import hide_in_value
from coherence_git.core.settings import SettingsSection
from coherence_git.util.display import listed
from coherence_git.util.errors import InputError


class ReviewSettings(SettingsSection):
    """The `review` section of the settings."""

    SECTION = "review"
    fail_on: str = "never"
    max_bytes: int = 60_000


@dataclass(frozen=True)
class ReviewResult:
    """Everything that the checks found in one change. `files` is how many it touches."""

    base: str | None
    """The merge base. Either end is None where it is no commit, but what a diff makes of one."""
    head: str | None
    files: int
    diagnostics: Sequence[Diagnostic]
    """The most severe first."""
    remarks: Sequence[str] = ()
    """What a reader should know about the review itself."""
    notes: Sequence[Mapping[str, object]] | None = None
    """The note lines of the change's commits, oldest first, if they were asked for."""
    settings: ReviewSettings = field(default_factory=ReviewSettings)

    def without_secrets(self) -> "ReviewResult":
        """Done before any format cuts or escapes the text, after which a token could not be recognised."""
        return replace(
            self,
            diagnostics=[diagnostic.without_secrets() for diagnostic in self.diagnostics],
            remarks=hide_in_value(self.remarks),
            notes=hide_in_value(self.notes),
        )

    def count(self, level: Level) -> int:
        return sum(diagnostic.category.level == level for diagnostic in self.diagnostics)

    def fails(self, fail_on: str | None = None) -> bool:
        """Whether anything is at this level or above; by default, at the level that the base's settings give."""
        threshold = fail_on or self.settings.fail_on
        if threshold == "never":
            return False
        if threshold not in LEVELS:
            raise InputError(f"{threshold!r} is not a level", f"the levels are {listed([*LEVELS, 'never'], 4)}")
        return any(map(self.count, LEVELS[: LEVELS.index(threshold) + 1]))

    def as_json(self) -> dict[str, object]:
        return {
            "base": self.base,
            "head": self.head,
            "files": self.files,
            "counts": {level: self.count(level) for level in LEVELS},
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "remarks": list(self.remarks),
        }
