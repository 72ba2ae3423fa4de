"""`sentinel protect`, which says "this agent must not touch these paths", and `sentinel accept`."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

from coherence_git.core.commands import command
from coherence_git.core.invocation import opener, workspace
from coherence_git.core.output import Line, emit, ident, next_step, say
from coherence_git.core.readings import messages
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.readings.definitions import Marks
    from coherence_git.core.readings.terms import Terms
    from coherence_git.core.workspace import Workspace

_CommandT = TypeVar("_CommandT", bound=Callable[..., None])
_MARK_OPTIONS = (
    ("--email", "emails", None, "An author address that only it uses."),
    ("--trailer", "trailers", "KEY[: VALUE]", "A trailer that marks its commits."),
    ("--env", "environment", "NAME[=VALUE]", "A variable set while it commits."),
)


def mark_options(function: _CommandT) -> _CommandT:
    """The options that say which commits are an agent's."""
    for flag, name, metavar, text in reversed(_MARK_OPTIONS):
        function = click.option(flag, name, multiple=True, metavar=metavar, help=f"{text} May be repeated.")(function)
    return function


@command(
    "protect",
    stores_text=True,
    example="sentinel protect build-bot migrations/ --email bot@example.com\n"
    "sentinel protect claude '*.lock' .github/\n"
    "sentinel protect claude .github/ --remove",
)
@click.argument("entity", metavar="AGENT")
@click.argument("typed", metavar="PATTERN...", nargs=-1, required=True)
@mark_options
@click.option("--remove", is_flag=True, help="Stop protecting these.")
def protect(
    entity: str,
    typed: tuple[str, ...],
    emails: tuple[str, ...],
    trailers: tuple[str, ...],
    environment: tuple[str, ...],
    remove: bool,
) -> None:
    """Refuse an agent's commits that touch these paths, and no others.

    It sets the repository up and installs the strict hooks. Patterns are as in .gitignore, and one that starts with !
    is an exception. The agents claude, codex, copilot, cursor and gemini are known by name.
    """
    from coherence_git.core.readings.definitions import Binding, Library, Marks
    from coherence_git.core.readings.resolution import find_binding, resolve
    from coherence_git.features.sentinel.define import define, new_versions
    from coherence_git.features.sentinel.paths import pattern_for
    from coherence_git.features.sentinel.presets import check_agents_marks
    from coherence_git.features.sentinel.protect import changed_definitions, check_enforceable, first_definitions

    if entity.endswith("/"):
        raise InputError(f"{entity} is a folder", "give the agent's name first, and then the paths")
    here, marks = workspace(needs_store=False), Marks(emails, trailers, environment)
    patterns = [pattern_for(pattern, here.repo, here.view.snapshot.files()) for pattern in typed]
    library, owner = Library.load(here.store.index), here.repo.user[1]
    if remove or library.latest(Binding, entity):
        if any(marks):
            check_agents_marks(marks, owner)
        definitions = changed_definitions(library, find_binding(library, entity), patterns, marks, remove=remove)
    else:
        definitions = first_definitions(library, entity, patterns, marks, owner, here.now())
    after = library.including(new_versions(library, definitions))
    if not remove:
        check_enforceable(after, entity, here.now())

    if not here.store.exists:
        opener().set_up(here)
    proposal = define(here, definitions, approve_own=True).proposal
    if proposal:
        waiting: Line = ["Nothing has changed yet. This waits for the authority's approval, as ", ident(proposal.id)]
        emit({"proposal": proposal.id}, [waiting, next_step(f"proposal show {proposal.id}")])
        return
    binding = after.find(Binding, entity)
    terms = resolve(after, binding)
    lines: list[Line] = [protection_line(terms)]
    is_hooked = None
    if not remove:
        warn_of_unmatched(here, patterns)
        is_hooked = opener().install_strict_hooks(here)
        lines += enforcement_lines(binding.marks, is_hooked=is_hooked)
    lines.append(next_step("sync" if here.repo.remote_names else f"sentinel state {entity}"))
    emit(terms.as_json() | {"match": binding.marks.as_json(), "hooks": is_hooked, "proposal": None}, lines)


@command("accept", stores_text=True, example="sentinel accept build-bot\nsentinel accept origin/main..origin/topic")
@click.argument("what", metavar="AGENT|COMMIT|BASE..HEAD")
@click.option("--reason", default="", help="Why, for the record.")
def accept(what: str, reason: str) -> None:
    """Let one change to protected paths through: an agent's latest, or those in some commits.

    That exact edit then passes the hooks and `review`. The paths stay protected.
    """
    from coherence_git.features.sentinel.acceptance import accept_changes

    here = workspace()
    readings = accept_changes(here, what, reason.strip())
    lines: list[Line] = [
        ["Accepted ", ident(one.id), one_line(f": the change by {one.entity} to {listed(one.files, 5)}.")]
        for one in readings
    ]
    if here.repo.remote_names:
        lines.append(next_step("sync"))
    accepted = [{"reading": one.id, "entity": one.entity, "files": one.files} for one in readings]
    emit({"accepted": accepted}, lines)


def protection_line(terms: "Terms") -> str:
    if not terms.protected:
        return f"No path is protected from {terms.entity}."
    return one_line(f"{terms.entity} must not touch {messages.paths(terms.protected)}.")


def enforcement_lines(marks: "Marks", *, is_hooked: bool) -> Iterator[str]:
    signs = [
        *(f"the address {email}" for email in marks.emails),
        *(f'the trailer "{trailer}"' for trailer in marks.trailers),
        *(f"the variable {variable}" for variable in marks.environment),
    ]
    *others, last = signs
    any_sign = f"{', '.join(others)} or {last}" if others else last
    yield one_line(f"Its commits are known by {any_sign}.")
    if is_hooked:
        yield "The hooks here refuse each one that does. Other clones need `git coherence init --strict`."
    else:
        yield "Nothing is refused here yet: the hooks folder is shared. `git coherence init --strict` says what to add."
    if marks.emails or marks.trailers:
        yield "In CI, `git coherence review --fail-on error` fails on them, once this is synced."
    else:
        yield "CI cannot see a variable. For `review` to fail on them too, add --email or --trailer."


def warn_of_unmatched(here: "Workspace", patterns: Sequence[str]) -> None:
    """A typo would protect nothing. It is no error, since a folder can be protected before it exists."""
    from coherence_git.util.patterns import matcher

    files = here.view.snapshot.files()
    if unmatched := [one for one in patterns if not any(map(matcher([one.removeprefix("!")]), files))]:
        where = f"none of the {counted(len(files), 'committed file')}"
        say(one_line(f"warning: {where} matches {listed(unmatched)}; patterns start from the top of the repository"))
