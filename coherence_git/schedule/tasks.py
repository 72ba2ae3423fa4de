"""What each scheduled task does."""

from coherence_git.schedule.jobs import Job
from coherence_git.text import counted
from coherence_git.workspace import Workspace


def conduct_jobs(workspace: Workspace) -> list[Job]:
    return []


def perform(workspace: Workspace, job: Job) -> tuple[bool, str]:
    """Whether the task found something that needs a person, and a line about it."""
    from coherence_git.understanding.cycle.run import run_cycles

    cycles = run_cycles(workspace, count=job.count).cycles
    found = sum(cycle.outcome.finding is not None for cycle in cycles)
    return False, f"{counted(len(cycles), 'cycle')}, {counted(found, 'finding')}" if cycles else "Nothing to do"
