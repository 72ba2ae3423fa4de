"""`init`, `update` and `uninstall`, and the hidden commands that the git hooks run."""

from collections.abc import Callable, Iterator, Sequence

import click

from coherence_git.core.change import Change
from coherence_git.core.commands import command, group
from coherence_git.core.feature import ChangeCheck, FirstLook
from coherence_git.core.invocation import workspace
from coherence_git.core.news import take_news
from coherence_git.core.output import Line, dim, emit, next_step, noted_lines, say
from coherence_git.core.questions.queue import Queue
from coherence_git.core.surface_map import largest_first
from coherence_git.core.workspace import Workspace
from coherence_git.git.history import resolve_range
from coherence_git.git.objects import MissingObject
from coherence_git.git.repository import Repository
from coherence_git.services.hooks.backlog import examine_range
from coherence_git.services.hooks.catch_up import catch_up
from coherence_git.services.hooks.installation import (
    Installation,
    disabled_hooks,
    install_hooks,
    syncs_on_push,
    uninstall_hooks,
)
from coherence_git.services.hooks.setup import purge, set_up
from coherence_git.store.branch import DATA_BRANCH
from coherence_git.store.kinds import SkippedRecord, SurfaceRecord
from coherence_git.store.notes import note_line
from coherence_git.store.record import Record, only
from coherence_git.store.store import state_folder
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import HookRefusal, InputError


@command("init", example="init --strict")
@click.option(
    "--strict", is_flag=True, help="Also refuse commits with an invalid checkpoint, or against an approved rule."
)
@click.option("--no-hooks", is_flag=True, help="Install no hooks. Commands still catch up by themselves.")
@click.option("--sync-on-push", is_flag=True, help="Also sync the records with each push.")
@click.option("--hook-files", is_flag=True, help="Edit the hooks folder, even a tracked or shared one, on any git.")
def init(strict: bool, no_hooks: bool, sync_on_push: bool, hook_files: bool) -> None:
    """Set this repository up. Running it again is harmless."""
    for option, is_given in (("--strict", strict), ("--sync-on-push", sync_on_push), ("--hook-files", hook_files)):
        if is_given and no_hooks:
            raise click.UsageError(f"{option} adds hooks, so it cannot go with --no-hooks")
    here = workspace(catch_up=False, needs_store=False)
    here.repo.git.require_supported()
    _ = here.settings  # Broken settings are refused before anything is written.
    if here.store.local_tip:
        start = "kept"
    elif here.store.exists:
        start = "continued"
    else:
        start = "created"
    records = set_up(here)
    hooks = Installation()
    if not no_hooks:
        hooks = install_hooks(here.repo, strict=strict, sync_on_push=sync_on_push, in_files=hook_files)
    if disabled := disabled_hooks(here.repo):
        say(f"These hooks are disabled in git config: {listed(list(disabled), 6)}; see `git coherence doctor`.")
    has_remote = bool(here.repo.remote_names)
    offers_sync = has_remote and not syncs_on_push(here.repo)
    questions = len(Queue.at_head(here).open())
    data: dict[str, object] = {
        "store": start,
        "branch": DATA_BRANCH,
        "hooks": list(hooks.installed),
        "lines_to_add": {str(file): lines for file, lines in hooks.to_add},
        "open_questions": questions,
    }
    looks = _first_looks(here)
    for look in looks:
        data |= look.fields
    found = (line for look in looks if look.lines for line in ("", *look.lines))
    emit(
        data,
        [*_init_lines(start, records, hooks, offers_sync=offers_sync), *found, "", next_step(_first_step(here, looks))],
    )


def _first_looks(here: Workspace) -> list[FirstLook]:
    """The store is set up by now, so a file that cannot be read must not make it seem to have failed."""
    looks = []
    for feature in here.features if here.head.commit else ():
        try:
            looks.append(feature.first_look(here) if feature.first_look else None)
        except (InputError, MissingObject) as error:
            say(one_line(str(error)))
    return [look for look in looks if look]


def _first_step(here: Workspace, looks: Sequence[FirstLook]) -> str:
    otherwise = "status" if here.store.index.count("finding") else "overview"
    return next((look.command for look in looks if look.command), otherwise)


def _chief_languages(scan: SurfaceRecord) -> str:
    """Those with a tenth as many lines as the first. Less is likely to be fixtures or scripts."""
    sizes = {name: size["lines"] for name, size in largest_first(scan.languages)}
    chief = [name for name, lines in sizes.items() if 10 * lines >= max(sizes.values())]
    return listed(chief) if len(chief) == len(sizes) else f"code, mostly {listed(chief)}"


def _init_lines(start: str, records: Sequence[Record], hooks: Installation, *, offers_sync: bool) -> Iterator[Line]:
    yield {
        "created": f"Created the branch {DATA_BRANCH}.",
        "continued": f"Continuing from the remote's {DATA_BRANCH}.",
        "kept": f"Already set up: {DATA_BRANCH} is kept as it is.",
    }[start]
    for scan in only(SurfaceRecord, records):
        languages = _chief_languages(scan)
        source = scan.kinds.get("source")
        size = f"; the baseline is {counted(source['lines'], 'line')} of {languages}" if source else ""
        yield f"{scan.summary}{size}."
    yield from (record.summary for record in only(SkippedRecord, records))
    yield from _hook_lines(hooks)
    if offers_sync:
        yield "Records stay here until `git coherence sync`. To sync with each push: git coherence init --sync-on-push"


def _hook_lines(hooks: Installation) -> Iterator[Line]:
    if hooks.installed:
        yield f"Hooks{' (in git config)' if hooks.is_declared else ''}: {', '.join(hooks.installed)}."
    for manager in hooks.managers:
        yield f"Reinstalling {manager} drops them; `status` then says so, and `init` puts them back."
    if hooks.to_add:
        yield "The hooks folder is shared or tracked, so it was left alone. Run `git coherence init --hook-files`,"
        yield "or add these lines near the top of each file (a new one needs #!/bin/sh and chmod +x):"
        for file, lines in hooks.to_add:
            yield from ("", dim(f"# {file}"), lines.rstrip())
        yield ""


@command("update", example="update\nupdate origin/main..HEAD")
@click.argument("range_", metavar="[RANGE]", required=False)
def update(range_: str | None) -> None:
    """Examine new commits now, or a range where no hook ran."""
    here = workspace(catch_up=False)
    ends = resolve_range(here.repo, range_) if range_ is not None else None
    _ = here.settings  # Broken settings are refused before anything is written.
    with here.store.locked():
        # The range goes first: it may begin before what catch-up would look at.
        with here.write() as transaction:
            records = examine_range(here, transaction, *ends) if ends else []
        records += catch_up(here)
        here.store.settle()
    lines = _note_lines(records)
    emit({"records": len(records), "notes": lines}, noted_lines(lines) if lines else ["Nothing new."])


def _note_lines(records: Sequence[Record]) -> list[dict[str, object]]:
    """The lines that these records add to notes, each with its commit."""
    return [{**note_line(record), "commit": record.commit} for record in records if record.note is not None]


@command("uninstall", example="uninstall")
@click.option("--purge", "purging", is_flag=True, help="Also delete this clone's records, notes and cache.")
def uninstall(purging: bool) -> None:
    """Put the hooks back as they were. The records stay."""
    here = workspace(catch_up=False, needs_store=False)
    tip = here.store.local_tip
    deleted = purge(here) if purging else []
    hooks = uninstall_hooks(here.repo)
    lines = [f"Removed the hooks: {', '.join(hooks)}." if hooks else "No hooks were installed."]
    if deleted:
        lines.append(f"Deleted {listed(deleted)}.")
    if tip:
        undo = f"To get the records back: git branch {DATA_BRANCH} {tip[:12]}"
        lines.append(undo if purging else f"The records stay on {DATA_BRANCH}; --purge deletes them.")
    emit({"hooks": hooks, "deleted": deleted}, lines)


@group("hook", hidden=True)
def hook() -> None:
    """For the git hooks' use."""


@hook.command("work")
@click.option("--wait", is_flag=True, help="Stay in the foreground and print the result.")
def work(wait: bool) -> None:
    """Handle what the hooks have spooled."""
    from coherence_git.services.hooks import worker

    if not wait:
        worker.work()
        return
    records = worker.work_in_foreground()
    noted = ((record, record.note.get("kind", record.kind)) for record in records if record.note is not None)
    news = take_news(state_folder(Repository.discover()))
    say(*(news or (f"coherence: {kind} {record.id}: {one_line(record.summary)}" for record, kind in noted)))
    emit({"records": len(records), "notes": _note_lines(records)})


@hook.command("pre-commit")
def pre_commit() -> None:
    """Refuse the staged commit if a checkpoint in it is invalid, or an approved rule forbids it."""

    def check(here: Workspace) -> list[str]:
        # The commit-msg hook follows this one, and need not say it again.
        if notice := here.fall_back_on_usable_settings():
            say(f"coherence: {one_line(notice)}")
        checks = [check for feature in here.features for check in feature.pre_commit_checks]
        return _refusals(checks, Change.staged(here))

    _run_strict_hook(check)


@hook.command("commit-msg")
@click.argument("file")
def commit_msg(file: str) -> None:
    """Refuse the message in this file if an approved rule forbids it, or it names an Actor who is held back."""
    from coherence_git.git.commit_message import final_message

    def check(here: Workspace) -> list[str]:
        here.fall_back_on_usable_settings()
        with click.open_file(file, "rb") as draft:
            message = final_message(here.repo, draft.read())
        checks = [check for feature in here.features for check in feature.commit_message_checks]
        return _refusals(checks, Change.staged(here, message))

    _run_strict_hook(check)


def _refusals(checks: Sequence[ChangeCheck], change: Change) -> list[str]:
    return [diagnostic.message for check in checks for diagnostic in check(change)]


def _run_strict_hook(check: Callable[[Workspace], list[str]]) -> None:
    """A commit that cannot be checked is refused, whatever the cause: any other status would let it through."""
    from coherence_git.core.failures import as_failure

    try:
        refusals = check(workspace(catch_up=False, needs_store=False))
    except Exception as error:
        refusals = [
            f"coherence: this commit could not be checked: {one_line(str(as_failure(error)))}",
            "coherence: `git commit --no-verify` skips the check",
        ]
    say(*refusals)
    emit({"refusals": refusals}, exit_code=HookRefusal.exit_code if refusals else 0)
