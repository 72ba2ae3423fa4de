"""Telling any exception as a cause and a remedy."""

import errno
from contextlib import suppress

from coherence_git.git.repository import Repository
from coherence_git.store.index import delete_index
from coherence_git.store.store import state_folder
from coherence_git.util.errors import CoherenceError, EnvironmentFailure
from coherence_git.util.log import log_failure


def as_failure(error: Exception) -> CoherenceError:
    if isinstance(error, CoherenceError):
        return error
    sqlite_error = getattr(error, "sqlite_errorname", "")
    if sqlite_error == "SQLITE_FULL" or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return EnvironmentFailure("the disk is full", "free some space and run the command again")
    if isinstance(error, OSError) and error.strerror:
        return EnvironmentFailure(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    return _log_unexpected(error, sqlite_error)


def _log_unexpected(error: Exception, sqlite_error: str) -> CoherenceError:
    folder = None
    with suppress(CoherenceError, OSError):
        folder = state_folder(Repository.discover())
        if sqlite_error.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            for file in folder.glob("*.sqlite"):
                delete_index(file)
            return EnvironmentFailure("the index was damaged, and has been deleted", "run the command again")
    if sqlite_error.startswith("SQLITE_IOERR"):
        return EnvironmentFailure(f"the index cannot be written ({error})", "check that the disk is not full")
    log = log_failure(folder, "a command", error)
    return EnvironmentFailure(f"unexpected {type(error).__name__}: {error}", f"the details are in {log}" if log else "")
