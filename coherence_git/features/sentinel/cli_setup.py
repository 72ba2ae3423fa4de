"""`sentinel bind`, `define`, `show` and `consent`: stating what is intended, and who allows what."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import command
from coherence_git.core.invocation import opener, workspace
from coherence_git.core.output import Line, emit, ident, next_step, say, wrapped
from coherence_git.core.readings import messages
from coherence_git.core.readings.assessment import interval
from coherence_git.core.readings.ladder import CONSTRAIN, HEIGHT, LADDERS
from coherence_git.features.sentinel.cli_protect import (
    accept,
    enforcement_lines,
    mark_options,
    protect,
    protection_line,
    warn_of_unmatched,
)
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.readings.definitions import Consent
    from coherence_git.core.readings.terms import Terms
    from coherence_git.core.workspace import Workspace
    from coherence_git.features.sentinel.define import DefineResult

_PRESETS = ("repository", "coding-agent", "assistant", "personal")
_RUNGS = click.Choice(sorted(HEIGHT, key=HEIGHT.__getitem__))


def sentinel_workspace() -> "Workspace":
    """Caught up, and rid of the private readings whose consent was withdrawn in another clone."""
    from coherence_git.core.readings.definitions import Library
    from coherence_git.core.readings.private import finish_erasing

    here = workspace(quick=True)
    finish_erasing(here.repo, Library.load(here.store.index))
    return here


@command(
    "bind",
    stores_text=True,
    example="sentinel bind --preset repository\nsentinel bind build-bot --preset coding-agent --email bot@example.com",
)
@click.argument("entity", required=False)
@click.option("--preset", type=click.Choice(_PRESETS), help="The default: coding-agent with a name, else repository.")
@mark_options
@click.option(
    "--allow",
    "allowed",
    multiple=True,
    metavar="PATTERN",
    help="Paths that it may change; one that starts with ! is protected. May be repeated.",
)
@click.option("--up-to", type=_RUNGS, metavar="RUNG", help="The most forceful automatic response.")
@click.option("--private", is_flag=True, help="Keep its readings in this clone.")
def bind(
    entity: str | None,
    preset: str | None,
    emails: tuple[str, ...],
    trailers: tuple[str, ...],
    environment: tuple[str, ...],
    allowed: tuple[str, ...],
    up_to: str | None,
    private: bool,
) -> None:
    """Set up a binding from a preset, with you as its authority. For one of your own, see `define`."""
    from coherence_git.core.readings.definitions import Consent, Library, Marks, Profile
    from coherence_git.features.sentinel import presets
    from coherence_git.features.sentinel.define import define, new_versions
    from coherence_git.features.sentinel.gauges import terms_named
    from coherence_git.features.sentinel.protect import check_enforceable

    marks = Marks(emails, trailers, environment)
    preset = preset or ("coding-agent" if entity or any(marks) else "repository")
    here, chosen = sentinel_workspace(), presets.PRESETS[preset]
    owner, ladder = here.repo.user[1], LADDERS[chosen.entity_type]
    if not entity and chosen.entity_type == "realm":
        entity = "repository"
    elif not entity and chosen.entity_type == "avatar":
        entity = owner.partition("@")[0].replace("+", "-")
    if not entity:
        raise InputError("the agent needs a name", f"run `git coherence sentinel bind NAME --preset {preset}`")
    if up_to and up_to not in ladder:
        raise InputError(
            f"{up_to} is no response to the type {chosen.entity_type}", f"choose among {', '.join(ladder)}"
        )
    if chosen.entity_type == "avatar":
        marks = marks._replace(emails=(owner, *emails))
    elif chosen.entity_type == "realm" and any(marks):
        raise InputError(
            "a Realm is read over all commits, whoever made them", "leave out --email, --trailer and --env"
        )
    elif chosen.entity_type != "realm":
        presets.check_agents_marks(marks, owner)
    library = Library.load(here.store.index)
    newly_protected = _protected_by(allowed, chosen.entity_type, up_to or chosen.up_to)
    # Binding again must not drop a protection, nor renew a consent that was narrowed or withdrawn.
    earlier = library.latest(Profile, entity)
    protected = list(dict.fromkeys([*(earlier.protected if earlier else ()), *newly_protected]))
    definitions = presets.definitions_for(
        chosen,
        entity,
        owner,
        here.now(),
        marks=marks,
        allowed=allowed,
        protected=protected,
        up_to=up_to,
        private=private,
    )
    if library.latest(Consent, entity):
        definitions = [one for one in definitions if not isinstance(one, Consent)]
    if newly_protected:
        check_enforceable(library.including(new_versions(library, definitions)), entity, here.now())
    defined = define(here, definitions, approve_own=bool(newly_protected))
    is_hooked = bool(newly_protected) and opener().install_strict_hooks(here)
    if not defined.stored:
        _emit_defined(defined)
        return
    terms = terms_named(here, entity)
    lines: list[Line] = [f"Bound {entity} ({terms.entity_type}), with responses up to {terms.highest_response}."]
    lines += _watch_lines(terms)
    if newly_protected:
        warn_of_unmatched(here, newly_protected)
        lines += [protection_line(terms), *enforcement_lines(marks, is_hooked=is_hooked)]
    emit(terms.as_json(), [*lines, next_step(f"sentinel state {entity}")])


def _protected_by(allowed: Sequence[str], entity_type: str, up_to: str) -> list[str]:
    """Where nothing can be refused, an exception only narrows the other patterns, and alone it is an error."""
    from coherence_git.features.sentinel.paths import only_exceptions, protected_by_exceptions

    if entity_type == "actor" and HEIGHT[up_to] >= CONSTRAIN:
        return protected_by_exceptions(allowed)
    if allowed and only_exceptions(allowed):
        cause = f"--allow {allowed[0]} would protect nothing, since this binding refuses no commit"
        raise InputError(cause, "use `git coherence sentinel protect AGENT PATTERN`")
    return []


def _watch_lines(terms: "Terms") -> Iterator[Line]:
    """What each dimension measures, and the worst that can come of it."""
    from coherence_git.features.sentinel.presets import WATCHES

    for name, watched in WATCHES.items():
        if dimension := terms.dimension(name):
            rung = terms.limits.ladder[terms.limits_for(dimension).highest]
            band = f"{interval(dimension.standard.band)} {dimension.unit}"
            if dimension.allowed:
                watched = f"{watched}, which are {messages.paths(dimension.allowed)}"
            yield wrapped([f"  {name}: "], one_line(f"{band}. It watches {watched}."))
            yield wrapped(["    "], f"If it keeps drifting, at most {rung}: {messages.EFFECTS[rung]}.")


@command("define", stores_text=True, example="sentinel define build-bot.yaml")
@click.argument("file")
def define_command(file: str) -> None:
    """Add definitions from a YAML or JSON file.

    They are profiles, policies, authorities, consents and bindings. A change to what a binding already rests on
    becomes a proposal for its authority.
    """
    from coherence_git.features.sentinel.define import define, read_definitions

    definitions = read_definitions(file)
    _emit_defined(define(sentinel_workspace(), definitions))


@command("show", example="sentinel show build-bot > build-bot.yaml")
@click.argument("name", required=False)
def show(name: str | None) -> None:
    """Print definitions, as YAML that `define` reads."""
    from coherence_git.core.readings.definitions import DEFINITION_CLASSES, Library
    from coherence_git.features.sentinel.define import as_yaml

    library = Library.load(sentinel_workspace().store.index)
    definitions = [one for kind in DEFINITION_CLASSES.values() for one in library.all(kind)]
    documents = [one.document for one in definitions if name in (None, one.name)]
    if name and not documents:
        raise InputError(f"no definition is named {name!r}", "see them all with `git coherence sentinel show`")
    emit({"definitions": documents}, [as_yaml(documents).rstrip()])


@command("consent", example="sentinel consent dev --dimension commit_size\nsentinel consent dev --withdraw")
@click.argument("entity")
@click.option("--grant", is_flag=True, help="Give it again after a withdrawal.")
@click.option("--withdraw", is_flag=True, help="Stop collection, and erase the private readings.")
@click.option("--dimension", "dimensions", multiple=True, help="Cover only this one; `*` is all. May be repeated.")
@click.option("--context", "contexts", multiple=True, help="Cover only this one; `*` is all. May be repeated.")
@click.option("--since", metavar="TIME", help="When it begins.")
@click.option("--until", metavar="TIME", help="When it ends.")
@click.option("--up-to", type=_RUNGS, metavar="RUNG", help="The most forceful response. `record` turns feedback off.")
def consent_command(
    entity: str,
    grant: bool,
    withdraw: bool,
    dimensions: tuple[str, ...],
    contexts: tuple[str, ...],
    since: str | None,
    until: str | None,
    up_to: str | None,
) -> None:
    """Show, change or withdraw the consent to observe an entity."""
    from coherence_git.features.sentinel.define import consent_for, grant_consent
    from coherence_git.features.sentinel.gauges import terms_named

    here = sentinel_workspace()
    given = {"dimensions": list(dimensions), "contexts": list(contexts), "since": since, "until": until, "up_to": up_to}
    stated = {key: value for key, value in given.items() if value}
    if withdraw and (grant or stated):
        raise InputError("--withdraw takes back all of the consent", "give it alone")
    if withdraw:
        _withdraw(here, entity)
        return
    consent = consent_for(here, entity)
    if consent.withdrawn and stated and not grant:
        raise InputError("this consent is withdrawn", "add --grant to give it again")
    if grant or stated:
        known = {"*", *terms_named(here, entity).dimensions}
        consent = grant_consent(here, entity, stated)
        if unknown := sorted(set(dimensions) - known):
            say(f"warning: {entity} has no dimension {listed(unknown)}; see `git coherence sentinel state {entity}`")
    emit(consent.document, [_consent_line(consent)])


def _withdraw(here: "Workspace", entity: str) -> None:
    from coherence_git.features.sentinel.define import withdraw_consent
    from coherence_git.features.sentinel.gauges import all_terms
    from coherence_git.features.sentinel.sharing import shared_under

    consent, erased = withdraw_consent(here, entity)
    shared = shared_under(here, consent)
    lines = [f"Consent is withdrawn, and collection has stopped. Erased {counted(erased, 'private reading')}."]
    for terms in all_terms(here):
        if terms.name == entity and terms.protected:
            lines.append(one_line(f"Its commits that touch {messages.paths(terms.protected)} are no longer refused."))
    data = {"erased": erased, "shared_readings": len(shared.readings), "shared": shared.as_json()}
    emit({**consent.document, **data}, [*lines, *shared.lines()])


def _consent_line(consent: "Consent") -> str:
    if consent.withdrawn:
        return "Consent is withdrawn."
    dimensions = listed(consent.dimensions, 12).replace("*", "all")
    contexts = listed(consent.contexts, 12).replace("*", "all")
    line = f"{consent.granted_by} consents. Dimensions: {dimensions}; contexts: {contexts}"
    for label, value in (("since", consent.since), ("until", consent.until), ("up to", consent.up_to)):
        if value is not None:
            line += f"; {label} {value}"
    return f"{line}."


def _emit_defined(defined: "DefineResult") -> None:
    stored, proposal = [definition.pinned_reference for definition in defined.stored], defined.proposal
    lines: list[Line] = [f"Defined {name}" for name in stored] or ["Nothing has changed."]
    if proposal:
        lines = [
            ["This change waits for the authority's approval, as ", ident(proposal.id)],
            next_step(f"proposal show {proposal.id}"),
        ]
    emit({"defined": stored, "proposal": proposal and proposal.id}, lines)


COMMANDS = (protect, accept, bind, define_command, show, consent_command)
