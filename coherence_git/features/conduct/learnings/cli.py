"""`learning`: what was logged, and whether it changed what was committed."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal, TypedDict, TypeVar, Unpack

import click

from coherence_git.core.commands import group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Colour, Line, Styled, dim, emit, ident, next_step, say, wrapped
from coherence_git.util.display import one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.checks.model import Check
    from coherence_git.features.conduct.learnings.catalog import Learning
    from coherence_git.features.conduct.learnings.verification import LearningVerdict

_COLOURS: dict[str, Colour] = {"applied": "green", "not applied": "red"}
_STEPS = ("", "a written rule", "a check before each commit", "escalated to the owner")
_CLIENT = click.option("--client", metavar="NAME", help="Only this client's.")
_CHECK_OPTIONS = (
    click.option("--forbid", metavar="PATTERN", help="A regular expression that must not be added."),
    click.option("--require", metavar="PATTERN", help="One that each changed file, or each message, must hold."),
    click.option("--path", "paths", multiple=True, metavar="GLOB", help="Where it holds. May be repeated."),
    click.option(
        "--with",
        "partners",
        multiple=True,
        metavar="GLOB",
        help="What must change whenever --path does. May be repeated.",
    ),
    click.option("--messages", is_flag=True, help="It is about commit messages."),
    click.option("--subjects", is_flag=True, help="It is about their first lines."),
)


_CommandT = TypeVar("_CommandT", bound=Callable[..., None])


class _CheckOptions(TypedDict):
    """The values of `_CHECK_OPTIONS`."""

    forbid: str | None
    require: str | None
    paths: Sequence[str]
    partners: Sequence[str]
    messages: bool
    subjects: bool


def _check_options(command: _CommandT) -> _CommandT:
    for option in reversed(_CHECK_OPTIONS):
        command = option(command)
    return command


@group("learning", example="learning add 'Never use `print()` in src/'\nlearning verify")
def learning() -> None:
    """Log learnings, and verify that they changed what is committed."""


@learning.command(
    "add",
    stores_text=True,
    example="learning add 'Never use `print()` in src/'\n"
    "learning add 'Name the ticket' --require 'T-[0-9]+' --messages\n"
    "learning add 'Keep the docs in step' --path 'api/' --with docs/api.md",
)
@click.argument("text")
@_check_options
@click.option("--client", metavar="NAME", help="The client that it is for.")
@click.option(
    "--date", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="When it was learned, if earlier."
)
def add(text: str, client: str | None, date: datetime | None, **given: Unpack[_CheckOptions]) -> None:
    """Log a learning. With no check given, one is derived if the wording allows only one reading."""
    from coherence_git.features.conduct.clients import DEFAULT_CLIENT, every_client
    from coherence_git.features.conduct.learnings.catalog import add_learning

    here = workspace(quick=True)
    (whose,) = every_client(here, client or DEFAULT_CLIENT)
    logged = date and date.replace(tzinfo=whose.zone)
    if logged and not (logged.year > 1970 and logged <= here.now()):
        raise InputError(f"{logged.date()} is not a day in this repository's past", "give the day that it was learned")
    added, is_new = add_learning(here, text, whose, _given_check(text, **given), logged)
    lines: list[Line] = [["Logged " if is_new else "Already logged as ", ident(added.id)], _check_line(added)]
    hint = [] if added.check else [next_step(f"learning set-check {added.id} --forbid PATTERN")]
    emit(added.as_json() | {"new": is_new}, [*lines, *hint])


@learning.command("set-check", stores_text=True, example="learning set-check l-3f9a --forbid 'TODO' --path src/")
@click.argument("id", shell_complete=ids_of("learning"))
@_check_options
def set_check(id: str, **given: Unpack[_CheckOptions]) -> None:
    """Give a learning a check, or another one."""
    from coherence_git.features.conduct.clients import every_client
    from coherence_git.features.conduct.learnings.catalog import add_learning, find_learning

    here = workspace(quick=True)
    found = find_learning(here, id)
    check = _given_check(found.text, **given)
    if check is None:
        raise InputError("no check is given", "give --forbid, --require, or --path and --with")
    changed, _ = add_learning(here, found.text, every_client(here, found.client)[0], check)
    emit(changed.as_json(), [[ident(changed.id), " ", one_line(changed.text)], _check_line(changed)])


def _given_check(
    text: str,
    forbid: str | None,
    require: str | None,
    paths: Sequence[str],
    partners: Sequence[str],
    messages: bool,
    subjects: bool,
) -> "Check | None":
    from dataclasses import replace

    from coherence_git.core.checks.model import Check
    from coherence_git.features.conduct.learnings.checks import check_from_wording

    if [forbid is not None, require is not None, bool(partners)].count(True) > 1:
        raise InputError("a learning has one check", "give one of --forbid, --require and --with")
    if partners:
        return Check("together", "files", paths=tuple(paths), partners=tuple(partners))
    check: Check | None
    if forbid is not None:
        check = Check("forbid", "files", pattern=forbid)
    elif require is not None:
        check = Check("require", "files", pattern=require)
    elif not (paths or messages or subjects):
        return None
    else:
        check = check_from_wording(text)
    if check is None:
        raise InputError("the wording does not say what to look for", "give --forbid, --require or --with as well")
    parts = [_in_messages(part, subjects_only=subjects) if subjects or messages else part for part in check.parts]
    return Check.all_of([replace(part, paths=tuple(paths) or part.paths) for part in parts])


def _in_messages(check: "Check", *, subjects_only: bool) -> "Check":
    """A message is no code, so what the check names is sought there as text."""
    from dataclasses import replace

    text = (*check.text, *(name.removesuffix(")") for name in (*check.names, *check.keywords, *check.imports)))
    place: Literal["subjects", "messages"] = "subjects" if subjects_only else "messages"
    return replace(check, place=place, text=text, names=(), keywords=(), imports=(), also=())


@learning.command("list", example="learning list")
@_CLIENT
@click.option(
    "--status", type=click.Choice(["active", "retired", "all"]), default="active", show_default=True, help="Which ones."
)
def list_command(client: str | None, status: str) -> None:
    """List learnings from logs, archived checkpoints, voice reports and `learning add`."""
    from coherence_git.features.conduct.learnings.catalog import list_learnings

    found = list_learnings(workspace(), client, retired=status != "active")
    found = [one for one in found if status != "retired" or one.status == "retired"]
    lines = [line for one in found for line in _listed_lines(one)]
    emit({"learnings": [one.as_json() for one in found]}, lines or ["No learnings."])


@learning.command("verify", example="learning verify")
@click.argument("id", required=False, shell_complete=ids_of("learning"))
@_CLIENT
def verify(id: str | None, client: str | None) -> None:
    """Compare commits before and after each learning. Exits 1 when one is not applied."""
    from coherence_git.features.conduct.learnings.catalog import find_learning
    from coherence_git.features.conduct.learnings.verification import verify_learnings

    here = workspace()
    verdicts = verify_learnings(here, client, find_learning(here, id).id if id else None)
    say(*(f"{verdict.learning.id}: {verdict.problem}" for verdict in verdicts if verdict.problem))
    is_ignored = any(verdict.status == "not applied" for verdict in verdicts)
    emit(
        {"learnings": [verdict.as_json() for verdict in verdicts]}, _verdict_lines(verdicts), exit_code=int(is_ignored)
    )


@learning.command("retire", stores_text=True, example='learning retire l-3f9a --reason "The linter does this now"')
@click.argument("id", shell_complete=ids_of("learning"))
@click.option("--reason", required=True, help="Why it no longer holds.")
def retire(id: str, reason: str) -> None:
    """Stop verifying a learning, and stop its pre-flight check."""
    from coherence_git.features.conduct.learnings.catalog import retire_learning
    from coherence_git.features.conduct.learnings.verification import stand_down

    here = workspace(quick=True)
    with here.write():
        retired = retire_learning(here, id, reason)
        stand_down(here, retired)
    emit(retired.as_json(), [["Retired ", ident(retired.id)]])


def _listed_lines(shown: "Learning") -> Iterator[Line]:
    yield _heading(shown, shown.status)
    if shown.advice:
        yield wrapped([dim("  Advice: ")], one_line(shown.advice[0], 300))
    yield _check_line(shown)
    yield _source_line(shown)


def _heading(shown: "Learning", status: str) -> Line:
    return wrapped([ident(shown.id), " ", Styled(status.ljust(16), _COLOURS.get(status))], one_line(shown.text, 300))


def _check_line(shown: "Learning") -> Line:
    if not shown.check:
        return dim("  No check: none follows from the wording alone.")
    return [dim("  Check, from the wording: " if shown.is_derived else "  Check: "), one_line(shown.check.wording)]


def _source_line(shown: "Learning") -> Line:
    whose = "" if shown.client == "default" else f" for {shown.client}"
    return dim(f"  Logged {shown.logged.date()}{whose}, from {one_line(shown.source)}")


def _verdict_lines(verdicts: Sequence["LearningVerdict"]) -> Iterator[Line]:
    from coherence_git.features.conduct.learnings.cases import count_followed
    from coherence_git.features.conduct.learnings.verification import summarise

    for verdict in verdicts:
        yield _heading(verdict.learning, verdict.status)
        if verdict.learning.check:
            yield _check_line(verdict.learning)
        if verdict.after:
            periods = {"before": verdict.before, "since": verdict.after}
            if len(verdict.new) not in (0, len(verdict.after)):
                periods["since the last verification"] = verdict.new
            counts = [f"{count_followed(cases)} of {len(cases)} {when}" for when, cases in periods.items() if cases]
            yield [dim("  Followed: "), ", ".join(counts) + ("" if verdict.new else "; nothing new")]
        if verdict.status == "applied" and verdict.earlier_example:
            yield [dim("  Before: "), str(verdict.earlier_example)]
        examples = verdict.examples[-1:] if verdict.status == "applied" else verdict.examples
        for example in examples:
            yield [dim("  Now: " if example.followed else "  Ignored: "), str(example)]
        if verdict.climbs:
            id = verdict.enforcement.proposal or verdict.enforcement.question
            yield [
                f"  Rung {verdict.rung} of 3: {_STEPS[verdict.rung]}, ",
                ident(id) if id else "which is already there",
            ]
    if verdicts:
        yield ""
        yield summarise(verdicts)
    else:
        yield "No learnings."
    if proposal := next((verdict.enforcement.proposal for verdict in verdicts if verdict.enforcement.proposal), None):
        yield next_step(f"proposal show {proposal}")
