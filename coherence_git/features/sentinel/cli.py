"""`sentinel`: readings against targets, bands and boundaries."""

from typing import Any

import click

from coherence_git.core.commands import group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Line, bold, dim, emit, ident, next_step, say, wrapped
from coherence_git.core.readings.assessment import (
    BUILT_IN_BINDING,
    OPEN,
    ComputedDimension,
    Interval,
    Side,
    Standard,
    assess,
    number,
)
from coherence_git.core.readings.messages import EFFECTS, distances, position
from coherence_git.core.readings.terms import DEFAULT_CONTEXT, PROTECTED_PATHS
from coherence_git.features.sentinel import cli_setup
from coherence_git.util.display import counted, one_line
from coherence_git.util.errors import InputError

_reading = click.argument("name", metavar="READING|ENTITY", shell_complete=ids_of("reading"))


class _Edge(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """A number, or `none` for an open side."""

    name = "edge"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | None:
        return None if value in (None, "none") else float(click.FLOAT.convert(value, param, ctx))


@group("sentinel", example="sentinel protect build-bot migrations/ --email bot@example.com\nsentinel state")
def sentinel() -> None:
    """Keep an agent out of some paths, or hold it to targets."""


for _command in cli_setup.COMMANDS:
    sentinel.add_command(_command)


@sentinel.command("assess", example="sentinel assess --target 20 --band 5 35 --boundary -85 85 --observed 47")
@click.option("--target", type=float, required=True, metavar="N", help="The intended value.")
@click.option("--band", type=(float, float), required=True, metavar="LOW HIGH", help="The tolerance, edges included.")
@click.option("--boundary", type=_Edge(), nargs=2, metavar="LOW HIGH", help="Where the boundaries begin, or `none`.")
@click.option("--scale", type=_Edge(), nargs=2, metavar="LOW HIGH", help="The possible values, or `none`.")
@click.option(
    "--outside",
    type=click.Choice(["low", "high"]),
    multiple=True,
    help="An edge that is outside the band. May be repeated.",
)
@click.option("--observed", type=float, required=True, metavar="N", help="The reading.")
def assess_command(
    target: float,
    band: tuple[float, float],
    boundary: Interval | None,
    scale: Interval | None,
    outside: tuple[Side, ...],
    observed: float,
) -> None:
    """Compare one number with a target, a band and boundaries. It needs no repository."""
    standard = Standard(target, band, boundary or OPEN, scale or OPEN, outside)
    assessment = assess(standard, observed)
    emit(
        assessment.as_json(),
        [f"{number(observed)} is {position(assessment, standard)}.", f"Target {distances(assessment)}."],
    )


@sentinel.command(
    "observe",
    example="sentinel observe helper directness 47 --evidence review:118",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("entity")
@click.argument("dimension")
@click.argument("value", type=float)
@click.option("--context", default=DEFAULT_CONTEXT, help="The situation that it was observed in.")
@click.option("--with", "counterpart", default="", metavar="ENTITY", help="The other side of a relationship.")
@click.option("--evidence", default="", metavar="REFERENCE", help="An id, a path or a URL; never content.")
@click.option("--source", default="manual", show_default=True, help="Who or what measured it.")
@click.option("--confidence", type=float, default=1.0, show_default=True, help="From 0 to 1.")
@click.option("--at", metavar="TIME", help="When, if not now.")
def observe_command(
    entity: str,
    dimension: str,
    value: float,
    context: str,
    counterpart: str,
    evidence: str,
    source: str,
    confidence: float,
    at: str | None,
) -> None:
    """Take a reading, and respond to it."""
    from coherence_git.core.readings.definitions import Library
    from coherence_git.core.readings.measurement import Measurement
    from coherence_git.core.readings.observation import observe
    from coherence_git.core.readings.resolution import find_binding, require_time, resolve

    here = cli_setup.sentinel_workspace()
    time = require_time(at) if at else here.now()
    if time > here.now():
        raise InputError(f"{at} is in the future", "give the time of the observation")
    with here.write():
        library = Library.load(here.store.index)
        terms = resolve(library, find_binding(library, entity, context, counterpart))
        result = observe(here, terms, Measurement(dimension, value, time, source, context, evidence, confidence))
    reading = result.reading
    data = {
        "id": reading.id,
        "binding": reading.binding,
        "response": reading.response,
        "standing": reading.standing,
        "recommendation": reading.recommendation,
        "proposal": reading.proposal,
    }
    lines: list[Line] = [[ident(reading.id), " ", reading.summary], f"Target {distances(result.assessment)}."]
    if result.response != "record":
        lines.append([bold(result.response), f": {EFFECTS[result.response]}. {reading.recommendation or ''}".rstrip()])
    if result.proposal:
        lines.append(next_step(f"proposal show {result.proposal.id}"))
    emit(data | result.assessment.as_json() | {"confidence": result.decision.estimate.confidence}, lines)


@sentinel.command("state", example="sentinel state build-bot")
@click.argument("entity", required=False)
def state(entity: str | None) -> None:
    """Show where each binding stands. For one entity, show the observations too."""
    from coherence_git.core.readings.observation import built_in_terms
    from coherence_git.features.sentinel.gauges import all_terms, gauges_of, terms_named
    from coherence_git.features.sentinel.state import computed_as_json, observation_lines, state_lines

    here = cli_setup.sentinel_workspace()
    bound = [terms for terms in all_terms(here) if entity in (None, terms.entity, terms.name)]
    if entity and not bound:
        bound = [terms_named(here, entity)]
    states = [(terms, gauges_of(here, terms)) for terms in bound]
    computed: list[ComputedDimension] = []
    for feature in here.features:
        if feature.computed_dimensions and entity in (None, BUILT_IN_BINDING):
            computed += feature.computed_dimensions(here)
    data = {
        "bindings": [terms.as_json() for terms, _ in states],
        "readings": [gauge.as_json() for _, gauges in states for gauge in gauges],
        "computed": [computed_as_json(dimension) for dimension in computed],
    }
    if computed and not any(terms.name == BUILT_IN_BINDING for terms in bound):
        states.append((built_in_terms({}), []))
    lines: list[Line] = []
    for terms, gauges in states:
        if lines:
            lines.append("")
        lines += state_lines(terms, gauges, computed if terms.name == BUILT_IN_BINDING else (), here.now())
        if entity:
            lines += observation_lines(gauges)
    if not bound:
        lines += ["", "Nothing is bound.", next_step("sentinel protect AGENT PATTERN")]
    emit(data, lines)


@sentinel.command("explain", example="sentinel explain build-bot")
@_reading
def explain_command(name: str) -> None:
    """Show a decision step by step.

    It says why nothing gentler would do. For an entity, it takes the most forceful response that stands.
    """
    from coherence_git.features.sentinel.explanation import explain, replay
    from coherence_git.features.sentinel.outcomes import events_after, find_reading

    here = cli_setup.sentinel_workspace()
    reading = find_reading(here, name)
    steps = explain(reading, events_after(here, reading))
    _, limits, choice = replay(reading)
    replayed = limits.ladder[choice.height]
    if replayed != reading.response:
        say(f"Its inputs give {replayed} today, not {reading.response}: another release wrote it, or it was forged.")
    data = {"id": reading.id, "response": reading.response, "replayed": replayed, **reading.assessment}
    lines = [wrapped([dim(f"  {step:12}")], one_line(text)) for step, text in steps]
    heading: Line = [ident(reading.id), " ", bold(one_line(reading.summary))]
    emit(data | {"steps": [step._asdict() for step in steps]}, [heading, *lines])


@sentinel.command("preflight", example="sentinel preflight\nsentinel preflight origin/main..HEAD")
@click.argument("commits", metavar="[BASE..HEAD]", required=False)
@click.option("--message", metavar="FILE", help="The staged commit's message, for its trailers.")
def preflight(commits: str | None, message: str | None) -> None:
    """Check the staged commit, or a range. Exits 1 if an Actor's is refused."""
    from coherence_git.features.sentinel.preflight import check_range, check_staged
    from coherence_git.git.files import read_text
    from coherence_git.git.history import resolve_range

    here = workspace(quick=True, catch_up=False, needs_store=False)
    if not here.store.exists:
        remedy = "run `git coherence init`, or in CI `git fetch origin coherence/data:coherence/data`"
        raise InputError("this clone has no data branch, so there is nothing to check against", remedy)
    if commits is None:
        result = check_staged(here, read_text(message) if message else "")
    else:
        base, tip = resolve_range(here.repo, commits)
        if base is None or message:
            raise InputError("a range is checked by its base and its own messages", "give BASE..HEAD alone")
        result = check_range(here, base, tip)
    if result.unsigned:
        say(f"Ignored {counted(result.unsigned, 'record')} that no signer named in the base has signed.")
    refusals = result.refusals
    closing: Line = "Nothing is refused."
    if refusals:
        closing = next_step(f"sentinel {'explain' if refusals[0].reading else 'state'} {refusals[0].entity}")
    emit(
        result.as_json(),
        [*(one_line(str(response)) for response in result.responses), closing],
        exit_code=1 if refusals else 0,
    )


@sentinel.command("outcome", stores_text=True, example='sentinel outcome build-bot wrong --lift --reason "A migration"')
@_reading
@click.argument("call", type=click.Choice(["right", "wrong"]))
@click.option("--reason", default="", help="Why, for the record.")
@click.option("--lift", is_flag=True, help="Also end the response.")
def outcome(name: str, call: str, reason: str, lift: bool) -> None:
    """Say whether a response was right. A wrong one lowers the weight of its source."""
    from coherence_git.features.sentinel.outcomes import record_outcome

    result = record_outcome(cli_setup.sentinel_workspace(), name, call == "right", reason.strip(), lift=lift)
    reading = result.reading
    weight = f" {call}. The source {reading.source} weighs {number(result.source_weight)}."
    if reading.dimension == PROTECTED_PATHS:
        weight = f" {call}. That edit {'is refused' if result.right else 'now passes the hooks and `review`'}."
    lines: list[Line] = [[f"Marked {reading.response} in ", ident(reading.id), weight]]
    if result.lifted:
        lines.append(f"Lifted {result.lifted}.")
    if result.proposal:
        lines += ["A wider band is proposed.", next_step(f"proposal show {result.proposal}")]
    emit(result.as_json(), lines)


@sentinel.command("lift", stores_text=True, example='sentinel lift build-bot --reason "Its prompt is fixed"')
@click.argument("entity")
@click.option("--dimension", help="Only this one.")
@click.option("--reason", default="", help="Why, for the record.")
def lift_command(entity: str, dimension: str | None, reason: str) -> None:
    """End the responses that stand. The ladder starts again from its foot."""
    from coherence_git.features.sentinel.outcomes import lift

    lifted = lift(cli_setup.sentinel_workspace(), entity, dimension, reason.strip())
    data = {"lifted": [one._asdict() for one in lifted]}
    emit(data, [f"Lifted {rung} for {about}." for about, rung in lifted] or ["No response stands."])
