"""The `checkpoints` section of the team's settings."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class CheckpointSettings:
    SECTION: ClassVar[str] = "checkpoints"

    advise: bool = True
    many_files: int = 5
    gap_days: float = 3
