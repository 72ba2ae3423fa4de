"""The process that a hook detaches. There is one at a time, and it leaves only when the spool is empty."""

import os
from contextlib import suppress
from pathlib import Path

from coherence_git.core.workspace import Workspace
from coherence_git.git.objects import MissingObject
from coherence_git.git.repository import Repository
from coherence_git.registry import open_workspace
from coherence_git.services.hooks.catch_up import catch_up
from coherence_git.services.hooks.installation import keep_hooks
from coherence_git.services.hooks.spool_and_marks import read_spool
from coherence_git.store.record import Record
from coherence_git.store.store import state_folder
from coherence_git.util.processes import detach, file_lock

PID_FILE = "worker.pid"
LAST_ERROR_FILE = "worker-error"
# While this is newer than the config files, hooks/coherence.sh does not ask git about coherence.wait.
_NO_WAIT_FILE = "no-wait"


def work() -> None:
    """Detach, and handle the spool unless another worker is doing so."""
    detach()
    repo = Repository.discover()
    folder = state_folder(repo)
    if repo.options.is_wait_set:
        (folder / _NO_WAIT_FILE).unlink(missing_ok=True)
    while True:
        with file_lock(folder / "worker.lock", 0) as won:
            try:
                has_drained = won and _drain(repo, folder)
            finally:
                _leave(folder, is_the_worker=won)
        # A hook that saw this worker alive started no other, so its event is this worker's to find.
        if not (has_drained and read_spool(folder).files):
            return


def _leave(folder: Path, *, is_the_worker: bool) -> None:
    """Remove the pid file, unless it is that of another worker which is still at work."""
    with suppress(FileNotFoundError):
        if is_the_worker or (folder / PID_FILE).read_text().strip() == str(os.getpid()):
            (folder / PID_FILE).unlink()


def _drain(repo: Repository, folder: Path) -> bool:
    """Handle the spool until it is empty. False when it has to wait for a later worker or command."""
    try:
        (folder / PID_FILE).write_text(f"{os.getpid()}\n")
        while waiting := read_spool(folder).files:
            work_in_foreground()
            if all(file.exists() for file in waiting):
                return False
    except Exception as error:
        if isinstance(error, MissingObject) and repo.is_partial:
            return False  # A hook never fetches. The next command will.
        from coherence_git.util.log import log_failure

        log_failure(folder, "the hook's worker", error)
        (folder / LAST_ERROR_FILE).write_text(f"{error}\n", errors="backslashreplace")
        return False
    (folder / LAST_ERROR_FILE).unlink(missing_ok=True)
    return True


def _run_scheduled_jobs(workspace: Workspace) -> None:
    if workspace.repo.options.schedule_in_hooks:
        from coherence_git.services.schedule.jobs import run_due

        run_due(workspace)


def work_in_foreground() -> list[Record]:
    """Catch up once, run the jobs that are due, and return the records of catching up."""
    with open_workspace(offline=True) as workspace:
        keep_hooks(workspace.repo)
        records = catch_up(workspace)
        if workspace.store.exists and not read_spool(workspace.state_folder).files:
            _run_scheduled_jobs(workspace)
        return records
