"""Running a command from the user's own git config, within limits of time and output."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import IO, NamedTuple

from coherence_git.git.process import environment_outside_repository
from coherence_git.util.display import one_line
from coherence_git.util.errors import EnvironmentFailure
from coherence_git.util.lifeline import tied_process
from coherence_git.util.limits import MIB
from coherence_git.util.processes import kill_group

_POLL_SECONDS = 0.02
# Progress is no part of a reply. This only keeps a runaway command from filling the disk.
_MOST_PROGRESS_BYTES = 256 * MIB
# The shell's statuses for a program that cannot be run, and for one that is not found.
_NOT_STARTED = (126, 127)
_LAST_LINES = 10
_NOT_READY = (
    r"(?i)not (?:logged|signed) in|(?:log|sign) ?in again|run \S*login\b|\b(?:claude|codex) login\b|\bunauthori[sz]ed\b"
    r"|authentication[ _](?:failed|error|required)|failed to authenticate|(?:invalid|missing|incorrect) api key"
    r"|token (?:has |is )?(?:expired|revoked)|(?:could not load|missing) (?:\w+ )?credentials"
    r"|credit balance|(?:usage|rate|session|weekly)[ _]limit|hit your limit|quota exceeded|too many requests"
    r"|unable to connect|connection error|stream disconnected|missing environment variable"
    r"|unknown option|unexpected argument|error loading config|not inside a trusted directory"
)


class CommandFailed(EnvironmentFailure):
    """The user's command did not start, did not finish in time, or did not succeed."""


class CommandUnavailable(CommandFailed):
    """It could not start, sign in or reach its model, so the failure says nothing of what it was asked."""


def failure(cause: str) -> CommandFailed:
    """Of the kind that the command's own words show."""
    return CommandUnavailable(cause) if re.search(_NOT_READY, cause) else CommandFailed(cause)


class Finished(NamedTuple):
    """How the user's command ended, and what it printed."""

    status: int
    stdout: bytes
    stderr: bytes
    """Its end, if it is long."""

    def check(self, name: str) -> bytes:
        """Standard output, or CommandFailed if the command did not succeed."""
        if not self.status:
            return self.stdout
        cause = f"{name} exited with status {self.status}"
        if lines := self.stderr.decode(errors="replace").strip().splitlines()[-_LAST_LINES:]:
            # A usage message or a count of tokens may follow the error.
            errors = [line for line in lines if re.match(r"(?i)error\b", line)]
            cause += f": {one_line((errors or lines)[-1], 200)}"
        raise CommandUnavailable(cause) if self.status in _NOT_STARTED else failure(cause)


def run_external(
    command: str | Sequence[str],
    name: str,
    *,
    cwd: Path,
    stdin: bytes = b"",
    seconds: float,
    max_bytes: int = MIB,
    environment: Mapping[str, str] | None = None,
    stop: Event | None = None,
) -> Finished:
    """A string is run by the shell, as git runs its own configured commands; stored text goes in by `stdin` alone.

    CommandFailed when a limit is passed or `stop` is set. Whatever the command started is killed when this returns.
    """
    if isinstance(command, str):
        command = ["/bin/sh", "-c", command]
    elif not shutil.which(command[0]):
        raise CommandUnavailable(f"{name} could not be started", "check that it is installed")
    # Files rather than pipes: nothing can block on a full pipe, or on a grandchild that keeps one open.
    with (
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
        tied_process(
            command,
            stdin,
            cwd=cwd,
            env=environment_outside_repository() | dict(environment or {}),
            stdout=out,
            stderr=err,
            start_new_session=True,
        ) as process,
    ):
        try:
            limits: dict[IO[bytes], int] = {out: max_bytes, err: max(max_bytes, _MOST_PROGRESS_BYTES)}
            _wait(process, name, limits, seconds, stop or Event())
        finally:
            kill_group(process.pid)
            process.wait()
        out.seek(0)
        err.seek(max(0, os.fstat(err.fileno()).st_size - max_bytes))
        return Finished(process.returncode, out.read(max_bytes), err.read(max_bytes))


def _wait(
    process: "subprocess.Popen[bytes]",
    name: str,
    limits: Mapping[IO[bytes], int],
    seconds: float,
    stop: Event,
) -> None:
    deadline = time.monotonic() + seconds
    while True:
        has_ended = process.poll() is not None
        for output, max_bytes in limits.items():
            if os.fstat(output.fileno()).st_size > max_bytes:
                raise CommandFailed(f"{name} printed more than the limit of {max_bytes:,} bytes")
        if has_ended:
            return
        if time.monotonic() > deadline:
            raise CommandFailed(f"{name} did not finish within {seconds:g} seconds")
        if stop.wait(_POLL_SECONDS):
            raise CommandFailed(f"{name} was interrupted")
