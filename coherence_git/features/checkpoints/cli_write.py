"""The checkpoint commands that write (add, new, fork, delta and archive), and how they take text from the user."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from coherence_git.core.commands import command, ids_of
from coherence_git.core.invocation import workspace
from coherence_git.core.output import emit, say
from coherence_git.core.workspace import Workspace
from coherence_git.features.checkpoints import catalog, current
from coherence_git.features.checkpoints.problems import InvalidCheckpoint
from coherence_git.git.files import display_name, read_bytes
from coherence_git.git.published import publishable, read_publishable_text
from coherence_git.store.kinds import CheckpointRecord
from coherence_git.util.display import counted, one_line
from coherence_git.util.errors import EnvironmentFailure, InputError

if TYPE_CHECKING:
    from coherence_git.features.checkpoints.write import WriteResult

_Function = TypeVar("_Function", bound=Callable[..., None])
optional_id = click.argument("id", required=False, shell_complete=ids_of(CheckpointRecord.kind))
_STATEMENT_OPTIONS = (
    click.option("--problem", metavar="TEXT", help="What is being solved."),
    click.option("--intent", metavar="TEXT", help="What this stretch of work should achieve."),
    click.option(
        "--decision", "decisions", metavar="TEXT", multiple=True, help="A decision and its reason. May be repeated."
    ),
    click.option("--state", metavar="TEXT", help="The Current State: what works, and what does not yet."),
    click.option("--next", "actions", metavar="TEXT", multiple=True, help="One of the Next Actions. May be repeated."),
    click.option("--context", metavar="TEXT", multiple=True, help="A line of Technical Context. May be repeated."),
    click.option("--rule", "rules", metavar="TEXT", multiple=True, help="A User Rule. May be repeated."),
    click.option(
        "--breadcrumb",
        "breadcrumbs",
        metavar="TYPE REF HINT",
        nargs=3,
        multiple=True,
        help="Where to find something again. May be repeated.",
    ),
    click.option("--file", "-F", metavar="FILE", help="Take the text from a file, or with - from standard input."),
    click.option("--edit/--no-edit", "-e", default=None, help="Open the text in your editor first."),
)
_anchor = click.option("--anchor", metavar="TEXT", help="A phrase for where the work stands.")
_since = click.option("--since", metavar="REV", help="Take the commits after this one.")


def statement_options(function: _Function) -> _Function:
    """Adds --file, --edit, and an option for each field of a `AuthorInput`."""
    for option in reversed(_STATEMENT_OPTIONS):
        function = option(function)
    return function


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


@dataclass
class UnsavedText:
    """Text that would be lost if it were not stored: from standard input, a draft or the editor."""

    here: Workspace
    label: str
    """What the names of its draft files start with."""
    data: bytes | None = None
    file: Path | None = None

    def write(self) -> Path:
        """Put it in a draft file, under a name that no earlier draft has."""
        folder = self.here.state_folder / "drafts"
        folder.mkdir(parents=True, exist_ok=True)
        number = 0
        while self.file is None:
            number += 1
            file = folder / f"{self.label}-{number}.md"
            with suppress(FileExistsError), file.open("xb") as stream:
                stream.write(self.data or b"")
                self.file = file
        return self.file

    def edit(self) -> bytes:
        """As git does it: the editor is a shell command from the user's own config or environment."""
        editor = self.here.repo.editor()
        is_chosen = "core.editor" in self.here.repo.config or os.environ.keys() & {"GIT_EDITOR", "VISUAL", "EDITOR"}
        # Git's fallback is a terminal editor, which would wait for ever without one.
        if not (editor and (is_chosen or has_terminal())):
            raise InputError("there is no editor to open here", "set core.editor, or give the text with --file")
        if status := subprocess.call(["sh", "-c", f'{editor} "$@"', editor, str(self.write())]):
            raise EnvironmentFailure(f"the editor ended with status {status}", "check `git var GIT_EDITOR`")
        self.data = read_bytes(self.write())
        if not self.data.strip():
            self.write().unlink()
            self.data = self.file = None
            raise InputError("the draft was emptied, so nothing was written")
        return self.data


@contextmanager
def keeping_unsaved_text(here: Workspace, retry: Sequence[str]) -> Iterator[UnsavedText]:
    """When the block fails, every error is shown and the unsaved text is kept. Its path is added to `retry`."""
    unsaved = UnsavedText(here, retry[0])
    try:
        yield unsaved
    except BaseException as error:
        kept = os.path.relpath(unsaved.write()) if unsaved.data else None
        if isinstance(error, InvalidCheckpoint) and len(error.report.errors) > 1:
            say(*(each.at(kept or error.report.path) for each in error.report.errors))
        if kept:
            say(f"Your text is kept. Correct it, then run: git coherence checkpoint {shlex.join([*retry, kept])}")
        raise
    if unsaved.file:
        unsaved.file.unlink(missing_ok=True)


def _report(written: "WriteResult", text: str, id: str | None = None) -> None:
    for decision in written.kept_decisions:
        say(f"Kept a decision that the edit left out: {one_line(decision, 100)}")
    for warning in written.warnings:
        say(f"advice: {warning.message}; {warning.remedy}")
    data = {
        "id": id or written.checkpoint.id,
        "checkpoint": written.checkpoint.id,
        "status": written.checkpoint.outline.status,
        "written": written.record is not None,
        "warnings": [asdict(warning) for warning in written.warnings],
    }
    emit(data, [text])


@command("add", stores_text=True, example="checkpoint add chk-login.md")
@click.argument("file")
def add(file: str) -> None:
    """Store a checkpoint file as it is. A new version of a stored one becomes a delta."""
    from coherence_git.features.checkpoints import write as create

    here = workspace(quick=True)
    data = publishable(here.repo, file, read_bytes(file))
    with keeping_unsaved_text(here, ["add"]) as unsaved:
        unsaved.data = data if file == "-" else None
        written = create.add(here, data, display_name(file), archived=Path(file).parent.name == "archive")
    id, record = written.checkpoint.id, written.record
    if record is None:
        _report(written, f"{id} is stored already; nothing was written.")
    elif not written.checkpoint.is_active:
        _report(written, f"Added {id}, which is archived.")
    elif isinstance(record, CheckpointRecord):
        _report(written, f"Added {id}.")
    else:
        _report(written, f"Added delta {record.id} to {id}.")


@command(
    "new", stores_text=True, example="checkpoint new login --problem 'Visitors cannot sign in' --next 'Build the form'"
)
@click.argument("name")
@statement_options
@_anchor
@_since
def new(name: str, **options: Any) -> None:
    """Start a checkpoint, with the facts filled in from the branch.

    At a terminal, and with no text given, it opens your editor on the draft.
    """
    _create(name, None, **options)


@command("fork", stores_text=True, example="checkpoint fork login payments")
@click.argument("id", shell_complete=ids_of(CheckpointRecord.kind))
@click.argument("name")
@statement_options
@_anchor
@_since
def fork(id: str, name: str, **options: Any) -> None:
    """Start a checkpoint for work that has diverged from another.

    The parent stays active. The fork takes the work since its last delta, its Technical Context and its User Rules.
    """
    _create(name, id, **options)


def _create(
    name: str, parent: str | None, file: str | None, edit: bool | None, since: str | None, **options: Any
) -> None:
    from coherence_git.features.checkpoints import content
    from coherence_git.features.checkpoints import write as create
    from coherence_git.features.checkpoints.draft import AuthorInput

    here = workspace(quick=True)
    text = read_publishable_text(here.repo, file) if file else None
    if edit is None:
        edit = has_terminal() and not file and not any(options.values())
    forked = catalog.resolve(here, parent) if parent else None
    retry = ["fork", forked.id, name, "--file"] if forked else ["new", name, "--file"]
    with keeping_unsaved_text(here, retry) as unsaved:
        unsaved.data = text.encode() if text and file == "-" else None
        draft = create.new_draft(here, name, AuthorInput(**options), text=text, parent=forked, since=since)
        unsaved.data = draft.to_bytes()
        written = create.save(here, draft, unsaved.edit() if edit else None)
    branch = current.branch_of(here)
    files = counted(len(content.artifacts(written.checkpoint.document)), "file")
    verb = f"Forked {forked.id} into" if forked else "Created"
    where = f", current on {branch}" if written.checkpoint.is_active else ""
    _report(written, f"{verb} {written.checkpoint.id} ({files}){where}.")


@command("delta", stores_text=True, example="checkpoint delta --decision 'Use cookies: no server state' --done 1")
@optional_id
@click.option("--summary", "-m", metavar="TEXT", default="", help="What changed. The default comes from the commits.")
@statement_options
@click.option(
    "--done", metavar="ACTION", multiple=True, help="Tick a next action, by number or words. May be repeated."
)
@click.option(
    "--transition",
    "transitions",
    metavar="ITEM BEFORE AFTER",
    nargs=3,
    multiple=True,
    help="Something whose status changed. May be repeated.",
)
def delta(
    id: str | None,
    summary: str,
    file: str | None,
    edit: bool | None,
    done: tuple[str, ...],
    transitions: tuple[tuple[str, ...], ...],
    **options: Any,
) -> None:
    """Record what has happened since the last delta. Files and steps come from git.

    With --file or --edit, give the whole checkpoint as it should now read.
    """
    from coherence_git.features.checkpoints import write as update
    from coherence_git.features.checkpoints.draft import AuthorInput

    request = update.DeltaRequest(summary, AuthorInput(**options), done, transitions)
    here = workspace(quick=True)
    given = publishable(here.repo, file, read_bytes(file)) if file else None
    if given is None and not edit:
        written = update.add_delta(here, id, request)
    else:
        retry = ["delta", id, "--file"] if id else ["delta", "--file"]
        with keeping_unsaved_text(here, retry) as unsaved:
            unsaved.data = given if file == "-" else None
            seen = catalog.require_active(current.named_or_current(here, id), "takes no delta")
            source = "draft" if edit else display_name(file or "-")
            if edit:
                unsaved.data = given or seen.document.text.encode("utf-8", "backslashreplace")
                given = unsaved.edit()
            written = update.add_edited_file(here, seen, given or b"", source, request)
    name, record = written.checkpoint.id, written.record
    if record is None:
        _report(written, f"Nothing new since {name} was last written; nothing was written.")
    else:
        _report(written, f"Added delta {record.id} to {name}: {record.summary}", record.id)


@command("archive", stores_text=True, example="checkpoint archive login --outcome 'Visitors can sign in'")
@optional_id
@click.option("--outcome", metavar="TEXT", help="What was achieved. Asked for at a terminal.")
@click.option("--learnings", metavar="TEXT", default="", help="What the next person should know.")
@click.option("--force", is_flag=True, help="Archive it despite open next actions or active children.")
def archive(id: str | None, outcome: str | None, learnings: str, force: bool) -> None:
    """Finish a checkpoint. It stays readable, takes no more deltas, and is not offered for resuming."""
    from coherence_git.features.checkpoints import write as update

    here = workspace(quick=True)
    try:
        if outcome is None and has_terminal():
            update.require_archivable(here, id, force)
            outcome = click.prompt("What was achieved", err=True)
            learnings = learnings or click.prompt("What was learned", "", show_default=False, err=True)
        written = update.archive(here, id, outcome or "", learnings, force)
    except update.UnfinishedWork as unfinished:
        for item in unfinished.items:
            say(one_line(item, 120))
        raise
    _report(written, f"Archived {written.checkpoint.id}.")


COMMANDS = (new, add, delta, fork, archive)
