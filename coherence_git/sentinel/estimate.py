"""State: a time-decayed, confidence-weighted estimate."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

WINDOW = 20
_WRONG_FACTOR = 0.7


@dataclass(frozen=True)
class Observation:
    """All that is kept of an event: a number, and a reference to where it came from."""

    id: str
    value: float
    time: datetime
    source: str
    evidence: str = ""
    confidence: float = 1


@dataclass(frozen=True)
class Estimate:
    value: float
    confidence: float
    weights: Mapping[str, float]
    """The observations behind it, by id."""


def estimate(
    observations: Sequence[Observation], now: datetime, half_life_days: float, source_weights: Mapping[str, float]
) -> Estimate:
    """From the newest observations, given oldest first. With no half-life, the last one is the state."""
    recent = observations[-WINDOW if half_life_days else -1 :]
    trust = [one.confidence * source_weights.get(one.source, 1) for one in recent]
    if not half_life_days:
        return Estimate(recent[0].value, round(trust[0], 4), {recent[0].id: round(trust[0], 4)})
    ages = [max(0, (now - one.time).total_seconds()) / 86400 / half_life_days for one in recent]
    weights = [share * 0.5**age for share, age in zip(trust, ages, strict=True)]
    values, total = [one.value for one in recent], math.fsum(weights)
    mean = math.fsum(w * v for w, v in zip(weights, values, strict=True)) / total if total else values[-1]
    # Rounding must not carry equal readings on a band's edge over it, nor any mean off the scale.
    value = min(max(float(f"{mean:.12g}"), min(values)), max(values))
    # Each full observation halves the doubt, but no number of weak ones is surer than the best of them.
    confidence = min(max(trust), 1 - 0.5**total)
    return Estimate(value, round(confidence, 4), {one.id: round(w, 4) for one, w in zip(recent, weights, strict=True)})


def source_weight(were_right: Sequence[bool]) -> float:
    """A wrong call lowers it, and a right one undoes a wrong one."""
    weight = 1.0
    for right in were_right:
        weight = min(1, weight / _WRONG_FACTOR) if right else weight * _WRONG_FACTOR
    return round(weight, 4)
