"""The pure middle of the loop: update the state, assess it, and select a response."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from coherence_git.sentinel.assessment import BOUNDARY_STATUSES, Assessment, Standard, assess
from coherence_git.sentinel.estimate import WINDOW, Estimate, Observation, estimate
from coherence_git.sentinel.ladder import DENY, RECORD, Choice, Situation, choose
from coherence_git.sentinel.terms import Dimension, Terms


@dataclass(frozen=True)
class State:
    """What earlier events left, for one binding, dimension and context."""

    observations: Sequence[Observation] = ()
    height: int = RECORD
    """The rung that stands."""
    since: datetime | None = None
    source_weights: Mapping[str, float] = field(default_factory=dict)
    is_approved: bool = False
    """Whether the authority chose that rung, which may be past what is automatic."""


@dataclass(frozen=True)
class Decision:
    estimate: Estimate
    situation: Situation
    choice: Choice
    state: State
    """Afterwards."""

    @property
    def assessment(self) -> Assessment:
        return self.situation.assessment


def decide(terms: Terms, dimension: Dimension, state: State, new: Observation) -> Decision:
    standard = dimension.standard
    newest = assess(standard, new.value)
    observations = [*on_scale(dimension, state.observations), new][-WINDOW:]
    current = estimate(observations, new.time, dimension.half_life_days, state.source_weights)
    assessment = assess_state(standard, current.value, new.value)
    is_repeat = newest.boundary_status != "clear" or (not newest.in_band and newest.side == assessment.side)
    wait = timedelta(hours=terms.climb_after_hours)
    may_climb = not (wait and state.since and state.height) or new.time - (state.since or new.time) >= wait
    width = standard.band[1] - standard.band[0]
    situation = Situation(assessment, width, current.confidence, state.height, is_repeat, may_climb)
    choice = choose(situation, terms.limits)
    height = choice.height
    # From `deny` up, only the authority ends a response. Below, it ends when the state is back in the band.
    if state.height >= DENY or (not assessment.is_calm and (state.is_approved or not is_repeat)):
        height = max(height, state.height)
    after = replace(state, observations=observations)
    if height != state.height:
        after = replace(after, height=height, since=new.time, is_approved=False)
    return Decision(current, situation, choice, after)


def assess_state(standard: Standard, estimated: float, newest: float) -> Assessment:
    """A boundary is absolute: one reading past it is not averaged away."""
    state, reading = assess(standard, estimated), assess(standard, newest)
    if BOUNDARY_STATUSES.index(reading.boundary_status) <= BOUNDARY_STATUSES.index(state.boundary_status):
        return state
    return replace(state, boundary_status=reading.boundary_status, boundary_distance=reading.boundary_distance)


def on_scale(dimension: Dimension, observations: Sequence[Observation]) -> list[Observation]:
    """A profile's scale may have been changed since these were taken."""
    low, high = dimension.standard.scale
    return [one for one in observations if (low is None or one.value >= low) and (high is None or one.value <= high)]
