"""`git coherence checkpoint`: the group, and the commands that leave a checkpoint's text as it is."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from coherence_git.core.commands import group, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit, emit_document, next_step, say, wants_json
from coherence_git.core.workspace import system_clock
from coherence_git.features.checkpoints import catalog, cli_write, current
from coherence_git.features.checkpoints.catalog import Checkpoint
from coherence_git.features.checkpoints.cli_write import has_terminal, optional_id
from coherence_git.features.checkpoints.problems import ValidationReport
from coherence_git.git.files import display_name, read_bytes
from coherence_git.store.kinds import CheckpointArchiveRecord, CheckpointRecord
from coherence_git.util.display import counted, one_line
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.features.checkpoints.evaluation import EvaluationStatus
    from coherence_git.features.checkpoints.scores import Evaluation

_SUGGESTION_HEADLINES = {
    "create": "This work could use a checkpoint.",
    "none": "Nothing to record.",
    "delta": "{id} is behind the work: time for a delta.",
    "fork": "The work seems to be diverging from {id}.",
    "archive": "{id} looks complete.",
}
_SUGGESTION_CHOICES = {
    "create": [("Create one", "new NAME"), ("Decline", "dismiss")],
    "none": [],
    "delta": [("Record it", "delta"), ("Decline", "dismiss")],
    "fork": [
        ("Give it its own", "fork {id} NAME"),
        ("Widen this one", "delta --problem TEXT"),
        ("Carry on as is", "dismiss"),
    ],
    "archive": [("Archive it", "archive --outcome TEXT"), ("Decline", "dismiss")],
}


@group("checkpoint", invoke_without_command=True, example="checkpoint\ncheckpoint new login\ncheckpoint delta")
@click.pass_context
def checkpoint(context: click.Context) -> None:
    """Keep the state of a piece of work, so that anyone can resume it.

    With no command, suggest what the work at hand calls for.
    """
    if context.invoked_subcommand is None:
        context.invoke(suggest_command)


# The help lists commands in the order in which they are added.
for subcommand in cli_write.COMMANDS:
    checkpoint.add_command(subcommand)


@checkpoint.command("suggest", example="checkpoint suggest --risky 'Migrate the users table'")
@click.option("--done", is_flag=True, help="Say that the work is finished.")
@click.option("--unrelated", is_flag=True, help="Say that the latest work is another subject.")
@click.option("--risky", metavar="STEP", help="Say that a risky step is next.")
def suggest_command(done: bool = False, unrelated: bool = False, risky: str | None = None) -> None:
    """Say what the work calls for, and why. That is create, none, delta, fork or archive. It never acts."""
    from coherence_git.features.checkpoints.suggest import UserHints, suggest

    here = workspace(quick=True)
    suggestion = suggest(here, UserHints(done, unrelated, risky))
    action, id = suggestion.action, suggestion.checkpoint
    lines = [_SUGGESTION_HEADLINES[action].format(id=id), *(f"  - {one_line(reason)}" for reason in suggestion.reasons)]
    lines += [
        f"{label + ':':17}git coherence checkpoint {words.format(id=id)}"
        for label, words in _SUGGESTION_CHOICES[action]
    ]
    if action == "fork":
        lines.append("Or set the other work aside.")
    emit(suggestion.as_json(), lines)


@checkpoint.command("dismiss", example="checkpoint dismiss")
def dismiss_command() -> None:
    """Decline the present suggestion. The same evidence will not raise it again."""
    from coherence_git.features.checkpoints.suggest import dismiss

    here = workspace(quick=True)
    suggestion = dismiss(here)
    action = suggestion.action if suggestion.keys else None
    emit({"dismissed": action}, [f"Dismissed the suggestion: {action}." if action else "Nothing is being suggested."])


@checkpoint.command("eval", example="checkpoint eval login --answers ABABC")
@optional_id
@click.option("--answers", metavar="ABABC", help="Five letters from A (best) to E. Asked for at a terminal.")
@click.option("--inbox", is_flag=True, help="Only queue it for evaluation.")
@click.option("--promote", is_flag=True, help="Keep it as an example, if its score allows.")
@click.option("--list", "listing", is_flag=True, help="List what is in the inbox, scored and promoted.")
def evaluate(id: str | None, answers: str | None, inbox: bool, promote: bool, listing: bool) -> None:
    """Score a checkpoint. Five answers are modified by what the repository confirms.

    The answers are for recoverability, completeness, clarity, token efficiency and actionability.
    """
    from coherence_git.features.checkpoints import evaluation

    modes = [listing, inbox, answers is not None or promote]
    if modes.count(True) > 1:
        raise InputError("--list and --inbox each go alone", "give one of them, or --answers and --promote")
    here = workspace(quick=True)
    if listing:
        statuses = evaluation.statuses(here)
        text = "\n".join(map(_evaluation_headline, statuses)) or "Nothing has been evaluated or queued."
        return emit({"evaluations": [each.as_json() for each in statuses]}, [text])
    judged = current.named_or_current(here, id)
    if inbox:
        status = evaluation.submit(here, judged)
    elif promote and answers is None:
        status = evaluation.promote(here, judged)
    else:
        status = evaluation.evaluate(here, judged, answers or _interview(), promote=promote)
    lines = [_evaluation_headline(status)]
    if status.evaluation:
        lines += _evaluation_details(status.evaluation)
    is_refused = promote and status.state != "promoted"
    return emit(status.as_json(), lines, exit_code=1 if is_refused else 0)


def _interview() -> str:
    from coherence_git.features.checkpoints.scores import DIMENSIONS, LETTERS

    if not has_terminal():
        raise InputError("there is no terminal to ask the five questions on", "answer them with --answers ABABC")
    answers = ""
    for dimension in DIMENSIONS:
        choices = (f"  {letter}  {choice}" for letter, choice in zip(LETTERS, dimension.choices, strict=True))
        say("\n".join(["", dimension.question, *choices]))
        answers += click.prompt(
            "Answer", type=click.Choice(LETTERS, case_sensitive=False), show_choices=False, err=True
        )
    return answers


def _evaluation_headline(status: "EvaluationStatus") -> str:
    score = f", {status.evaluation.overall} of 5" if status.evaluation else ""
    return f"{status.judged.id}: {status.state}{score}{' (changed since)' if status.is_outdated else ''}"


def _evaluation_details(evaluation: "Evaluation") -> list[str]:
    lines = [
        f"  {name.replace('_', ' '):17} {score}  (answer {answer}, evidence {evaluation.modifiers[name]:+})"
        for (name, score), answer in zip(evaluation.scores.items(), evaluation.answers, strict=True)
    ]
    for topic in dict.fromkeys(check.topic for check in evaluation.checks):
        checks = [check for check in evaluation.checks if check.topic == topic]
        tally = Counter(check.result for check in checks)
        lines.append(f"{topic.capitalize()}: {', '.join(f'{count} {result}' for result, count in tally.items())}")
        doubts = (check for check in checks if check.result not in ("verified", "unchecked"))
        lines += [f"  {check.result}: {one_line(check.claim, 60)} ({check.reason})" for check in doubts]
    return [*lines, "Promotable." if evaluation.promotable else f"Not promotable: {', '.join(evaluation.obstacles)}."]


@checkpoint.command("validate", example="checkpoint validate chk-login.md")
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option("--staged", is_flag=True, help="Check the checkpoint files that are staged, as they are staged.")
def validate(files: tuple[str, ...], staged: bool) -> None:
    """Check checkpoints and INDEX.md files. Exits 1 on an error; advice is only printed."""
    from coherence_git.features.checkpoints import validation

    if not (files or staged):
        raise InputError("there is nothing to validate", "name a file, or use --staged")
    reports = [validation.validate_bytes(read_bytes(file), display_name(file), system_clock()) for file in files]
    if staged:
        here = workspace(quick=True, catch_up=False, needs_store=False)
        reports += validation.validate_staged(here.repo)
    data = [report.as_json() for report in reports]
    emit({"files": data}, map(_describe, reports), exit_code=0 if all(each.valid for each in reports) else 1)


def _describe(report: ValidationReport) -> str:
    lines = [error.at(report.path) for error in report.errors]
    lines += [warning.at(report.path, "advice") for warning in report.warnings]
    verdict = "valid" if report.valid else f"invalid, {counted(len(report.errors), 'error')}"
    return "\n".join([*lines, f"{report.path}: {verdict}"])


@checkpoint.command("show", example="checkpoint show\ncheckpoint show login --budget 4000 --follow")
@optional_id
@click.option("--at", metavar="WHEN", help="As it stood at a delta (its id, or its number from 0), a commit or a date.")
@click.option("--budget", metavar="CHARS", type=click.IntRange(1), help="Trim to this many characters.")
@click.option("--follow", is_flag=True, help="Bring files and lines to where they are now, or mark them gone.")
def show(id: str | None, at: str | None, budget: int | None, follow: bool) -> None:
    """Print a checkpoint, with its deltas folded in. The default is the branch's current one."""
    from coherence_git.features.checkpoints import merge, recall
    from coherence_git.features.checkpoints.budget import trim

    here = workspace(quick=True)
    shown = current.named_or_current(here, id)
    if at:
        shown = recall.earlier(here, shown, at)
    document, moves = shown.document, {}
    if follow:
        from coherence_git.features.checkpoints import references

        followed = references.follow(here, shown)
        document, moves = followed.document, followed.locations
    trimmed = trim(document, budget or len(document.text))
    entry = _outline_json(shown, current.current(here))
    if not trimmed.fits:
        say(f"Its required sections need {len(trimmed.text):,} characters, which is over the budget.")
    data = {
        **entry,
        "checkpoints": [entry],
        "markdown": trimmed.text,
        "left_out": list(trimmed.left_out),
        "disagreements": merge.disagreements(document),
        "references": [{"reference": written, **location._asdict()} for written, location in moves.items()],
    }
    if wants_json():
        emit(data)
    else:
        is_whole = trimmed.text == shown.document.text
        emit_document(shown.to_bytes() if is_whole else trimmed.text.encode("utf-8", "backslashreplace"))


def _is_current(checkpoint: Checkpoint, chosen: Checkpoint | None) -> bool:
    return chosen is not None and chosen.id == checkpoint.id


def _outline_json(checkpoint: Checkpoint, chosen: Checkpoint | None) -> dict[str, object]:
    return {**checkpoint.outline._asdict(), "current": _is_current(checkpoint, chosen)}


@checkpoint.command("list", example="checkpoint list --status active")
@click.option(
    "--status", type=click.Choice(["active", "archived", "all"]), default="all", show_default=True, help="Which ones."
)
def list_(status: str) -> None:
    """List checkpoints, oldest first. A star marks the branch's current one."""
    here = workspace(quick=True)
    chosen = current.current(here)
    listed = [each for each in catalog.checkpoints(here) if status in ("all", each.outline.status)]
    width = max((len(each.id) for each in listed), default=0)
    lines = []
    for each in listed:
        star = "*" if _is_current(each, chosen) else " "
        outline = each.outline
        description = one_line(outline.description, 60)
        lines.append(f"{star} {each.id:{width}}  {outline.status:8}  {outline.updated[:10]}  {description}")
    entries = [_outline_json(each, chosen) for each in listed]
    emit({"checkpoints": entries}, lines or ["No checkpoints.", next_step("checkpoint new NAME")])


@checkpoint.command("tree", example="checkpoint tree")
def tree() -> None:
    """Draw which checkpoint was forked from which."""
    from coherence_git.features.checkpoints import recall

    here = workspace(quick=True)
    drawn = recall.tree(here)
    entries = [{**node.outline._asdict(), "depth": node.depth} for node in drawn.nodes]
    lines = [str(drawn) or "No checkpoints.", *(f"warning: {problem}" for problem in drawn.problems)]
    emit({"checkpoints": entries, "problems": list(drawn.problems)}, lines)


@checkpoint.command("log", example="checkpoint log login")
@optional_id
def log(id: str | None) -> None:
    """List a checkpoint's deltas, numbered as `checkpoint show --at` takes them."""
    here = workspace(quick=True)
    records = current.named_or_current(here, id).records
    entries = [
        {
            "number": number,
            "id": each.id,
            "kind": each.kind,
            "time": each.timestamp,
            "commit": each.commit,
            "summary": each.summary,
        }
        for number, each in enumerate(records)
    ]
    labels = {CheckpointRecord.kind: "created", CheckpointArchiveRecord.kind: "archived"}
    lines = [
        f"{number:>3}  {labels.get(each.kind, each.id):13}  {each.timestamp[:10]}  {(each.commit or '-')[:7]:7}  "
        + one_line(each.summary, 80)
        for number, each in enumerate(records)
    ]
    emit({"records": entries}, lines)


@checkpoint.command("switch", example="checkpoint switch login")
@click.argument("id", shell_complete=ids_of(CheckpointRecord.kind))
def switch(id: str) -> None:
    """Make a checkpoint this branch's current one."""
    here = workspace(quick=True)
    chosen = current.switch(here, id)
    text = f"{chosen.id} is now current on {current.branch_of(here)}."
    emit({"id": chosen.id, "checkpoints": [_outline_json(chosen, chosen)]}, [text])
