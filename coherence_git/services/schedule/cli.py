"""`schedule`: cycles and conduct checks, by the clock or by activity."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import click

from coherence_git.core.commands import group
from coherence_git.core.invocation import workspace
from coherence_git.core.jobs import Job
from coherence_git.core.output import emit, next_step, say, table
from coherence_git.core.workspace import Workspace
from coherence_git.services.schedule.callers import crontab_line, polling_minutes, workflow
from coherence_git.services.schedule.jobs import (
    TASKS,
    add_job,
    due_slot,
    find_job,
    list_jobs,
    remove_job,
    run_due,
    runs_of,
)
from coherence_git.store.kinds import RunRecord
from coherence_git.util.display import listed, one_line
from coherence_git.util.errors import EnvironmentFailure, InputError


@group("schedule", example='schedule add nightly --cron "0 2 * * *" --tz Europe/Madrid')
def schedule() -> None:
    """Run cycles and conduct checks by the clock, or by activity."""


@schedule.command("add", example='schedule add nightly --cron "0 2 * * *" --count 5\nschedule add busy --commits 20')
@click.argument("name")
@click.option("--task", type=click.Choice(list(TASKS)), default="cycle", show_default=True, help="What to run.")
@click.option("--cron", metavar="EXPRESSION", help="When, in the five fields of a crontab.")
@click.option("--tz", "zone", default="UTC", show_default=True, metavar="ZONE", help="The time zone of --cron.")
@click.option("--commits", type=click.IntRange(min=1), metavar="N", help="Run after every N commits instead.")
@click.option("--count", type=click.IntRange(1, 100), default=1, metavar="N", help="How many cycles at each run.")
@click.option("--client", metavar="NAME", help="For a conduct check, whose.")
def add(name: str, task: str, cron: str | None, zone: str, commits: int | None, count: int, client: str | None) -> None:
    """Add a job, or change the one of that name. Jobs are records, so they sync."""
    job = Job(name=name, task=task, cron=cron, zone=zone, commits=commits, count=count, client=client)
    add_job(workspace(quick=True), job)
    emit(
        {"id": job.id, **job.as_stored()},
        [f"Scheduled {job.name}: {job.task}, {job.when}.", next_step("schedule show")],
    )


@schedule.command("list", example="schedule list")
def list_() -> None:
    """List the jobs, with when each is next due and how it last went."""
    here = workspace(quick=True)
    states = [_state_of(here, job) for job in list_jobs(here)]
    rows = [["Job", "Task", "When", "Next", "Last run"], *(state.cells() for state in states)]
    emit({"jobs": [state.as_json() for state in states]}, table(rows) if states else ["Nothing is scheduled."])


@dataclass(frozen=True)
class _JobState:
    """A job with its past runs and its next one: a row of `schedule list`."""

    job: Job
    runs: Sequence[RunRecord]
    is_due: bool = False
    next_time: datetime | None = None
    error: str | None = None
    """Why its times cannot be worked out."""

    def cells(self) -> list[str]:
        last_run = one_line(self.runs[-1].summary, 60) if self.runs else ""
        return [self.job.name, self.job.task, one_line(self.job.when), self._next_text(), last_run]

    def _next_text(self) -> str:
        if self.error:
            return one_line(self.error)
        if self.is_due:
            return "due now"
        return f"{self.next_time:%Y-%m-%d %H:%M}" if self.next_time else ""

    def as_json(self) -> dict[str, object]:
        return {
            **self.job.as_stored(),
            "id": self.job.id,
            "runs": [_run_json(run) for run in self.runs],
            "due": self.is_due,
            "next": self.next_time.isoformat() if self.next_time else None,
            "error": self.error,
        }


def _state_of(here: Workspace, job: Job) -> _JobState:
    runs = runs_of(here, job)
    try:
        next_time = next(job.times(here.now()), None) if job.cron else None
        return _JobState(job, runs, is_due=due_slot(here, job) is not None, next_time=next_time)
    except InputError as error:
        return _JobState(job, runs, error=error.cause)


def _run_json(run: RunRecord) -> dict[str, str]:
    return {
        "id": run.id,
        "job": run.job,
        "slot": run.slot,
        "outcome": run.outcome,
        "summary": run.summary,
        "time": run.timestamp,
    }


@schedule.command("remove", example="schedule remove nightly")
@click.argument("name")
def remove(name: str) -> None:
    """Stop a job."""
    remove_job(workspace(quick=True), name)
    emit({"name": name}, [f"Removed {name}."])


@schedule.command("run", example="schedule run")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--quiet", is_flag=True, help="Print only what needs a person, as cron expects.")
def run(names: tuple[str, ...], quiet: bool) -> None:
    """Run the jobs that are due, once for each slot. Exits 1 if a check found something."""
    here = workspace()
    runs = run_due(here, [find_job(here, name) for name in names] or None)
    lines = [f"{run.job}: {one_line(run.summary)}" for run in runs if not quiet or run.outcome != "done"]
    if not runs and not quiet:
        lines = ["Nothing is due."]
    outcomes = {run.outcome for run in runs}
    if "failed" in outcomes:
        exit_code = EnvironmentFailure.exit_code
    elif "found" in outcomes:
        exit_code = 1
    else:
        exit_code = 0
    emit({"runs": [_run_json(run) for run in runs]}, lines, exit_code=exit_code)


@schedule.command("show", example="schedule show\nschedule show --format github > .github/workflows/coherence.yml")
@click.option(
    "--format", "form", type=click.Choice(["crontab", "github"]), default="crontab", show_default=True, help="Which."
)
def show(form: str) -> None:
    """Print the crontab line, or the workflow, that calls `schedule run`."""
    here = workspace(quick=True)
    minutes = polling_minutes(list_jobs(here), here.now())
    line = crontab_line(minutes, here.repo.worktree or here.repo.git_dir)
    if form == "crontab" and line.left_out:
        say(f"Left out of the line's PATH, since cron would not read so much: {one_line(listed(line.left_out))}")
    forms = {"crontab": line.text, "github": workflow(minutes)}
    emit(forms, [forms[form]])
