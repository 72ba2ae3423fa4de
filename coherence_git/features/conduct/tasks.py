"""The conduct checks as scheduled tasks, and the jobs that come with a guide, a learning or an identity file."""

import re
from collections.abc import Callable

from coherence_git.core.jobs import Job, TaskOutcome
from coherence_git.core.lesson_logs import find_logs
from coherence_git.core.workspace import Workspace
from coherence_git.features.conduct.clients import DEFAULT_CLIENT, IDENTITY_NAMES, documents_of, every_client
from coherence_git.store.kinds import CheckpointRecord, IdentityReportRecord, LearningRecord
from coherence_git.util.display import counted

_CRON_LINES = {"voice": "0 9 * * 1", "evolution": "0 9 * * 1", "learnings": "0 10 1,15 * *", "identity": "0 10 1 * *"}


def conduct_jobs(workspace: Workspace) -> list[Job]:
    """Each client's checks, where there is something to check. No document is read to tell."""
    files, index = workspace.working_files(), workspace.store.index
    logged = {record.client for record in index.of_kind(LearningRecord)}
    logged |= {record.client for record in index.of_kind(IdentityReportRecord) if record.habits}
    if index.subjects(CheckpointRecord.kind, ended=True, newest=1):
        logged.add(DEFAULT_CLIENT)
    jobs = []
    for client in every_client(workspace):
        has_guide = files.size(client.guide) is not None
        has_identity = bool(documents_of(files, client, IDENTITY_NAMES))
        has_learnings = has_guide or client.name in logged or find_logs(files, client.folder)
        wanted = {"voice": has_guide, "evolution": has_guide, "learnings": has_learnings, "identity": has_identity}
        suffix = "" if client.name == DEFAULT_CLIENT else "." + re.sub(r"\s", "-", client.name)
        jobs += [
            Job(task + suffix, task, _CRON_LINES[task], client.timezone, client=client.name)
            for task in _CRON_LINES
            if wanted[task]
        ]
    return jobs


def run_task(workspace: Workspace, job: Job) -> TaskOutcome:
    return _TASKS[job.task](workspace, job)


def _voice(workspace: Workspace, job: Job) -> TaskOutcome:
    from coherence_git.features.conduct.voice.check import voice_reports
    from coherence_git.features.conduct.voice.scores import OFF_BRAND

    reports = voice_reports(workspace, job.client)
    parts = []
    for report in reports:
        score = "" if report.score is None else f", at {report.score}%"
        parts.append(f"{report.client.guide}: {report.status}{score}")
    return TaskOutcome(any(report.status == OFF_BRAND for report in reports), "; ".join(parts))


def _learnings(workspace: Workspace, job: Job) -> TaskOutcome:
    from coherence_git.features.conduct.learnings.verification import NOT_APPLIED, summarise, verify_learnings

    reports = verify_learnings(workspace, job.client)
    return TaskOutcome(any(report.status == NOT_APPLIED for report in reports), summarise(reports) or "No learnings")


def _identity(workspace: Workspace, job: Job) -> TaskOutcome:
    from coherence_git.features.conduct.identity.check import check_identity
    from coherence_git.features.conduct.identity.report import OUT_OF_CHARACTER

    reports = check_identity(workspace, job.client)
    is_out_of_character = any(report.status == OUT_OF_CHARACTER for report in reports)
    return TaskOutcome(is_out_of_character, "; ".join(report.headline for report in reports))


def _evolution(workspace: Workspace, job: Job) -> TaskOutcome:
    from coherence_git.features.conduct.evolution.check import check_evolution

    waiting = sum(len(report.waiting) for report in check_evolution(workspace, job.client))
    return TaskOutcome(False, f"{counted(waiting, 'proposal')} waiting")


_TASKS: dict[str, Callable[[Workspace, Job], TaskOutcome]] = {
    "voice": _voice,
    "learnings": _learnings,
    "identity": _identity,
    "evolution": _evolution,
}
