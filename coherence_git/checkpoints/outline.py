"""The few facts about a checkpoint that lists need. Records carry them, so that no Markdown is parsed for a list."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Outline:
    id: str
    created: str
    updated: str
    parent: str | None = None
    status: str = "active"
    description: str = ""
    problem: str = ""
    scope: str = ""
    state: str = ""
    looks_complete: bool = False
    is_disputed: bool = False
    risky_step: str = ""

    @property
    def is_active(self) -> bool:
        return self.status == "active"


@dataclass(frozen=True)
class Position:
    """Where the work stood. The author's time finds the commit again after a rebase."""

    commit: str | None = None
    authored: int = 0
    uncommitted: Mapping[str, str] = field(default_factory=dict)
