"""Ending a child process, and all that it started, when this process ends in any way.

SIGKILL leaves a process no time to do that itself, and only Linux can ask the kernel to. So a shell waits on a pipe,
which closes when we die, and then runs this module.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from coherence_git.util.processes import is_running, kill_group

_WATCHDOG = 'read -r pid || exit; read -r _; exec "$0" -P -m coherence_git.util.lifeline "$pid"'
# The watchdog's pipe comes as standard input, which the real input then replaces. A `preexec_fn` would do the same, but
# it is not safe beside threads, and makes Python copy this whole process.
_INTRODUCTION = 'echo $$ >&0; exec <"$1"; shift; exec "$@"'
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02
_PROCESSES = Path("/proc")


@contextmanager
def tied_process(command: Sequence[str], stdin: bytes, **options: Any) -> "Iterator[subprocess.Popen[bytes]]":
    """Start a child, with `options` for `Popen`. If this process dies inside the block, that child is ended.

    The child gives its own id, since this process could be killed between starting it and naming it.
    """
    with (
        tempfile.NamedTemporaryFile() as given,
        subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, sys.executable],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as watchdog,
    ):
        try:
            given.write(stdin)
            given.flush()
            yield subprocess.Popen(
                ["/bin/sh", "-c", _INTRODUCTION, "sh", given.name, *command], stdin=watchdog.stdin, **options
            )
        finally:
            watchdog.kill()


def end_family(pid: int, reap: Callable[[], object] = lambda: None) -> None:
    """End a process and its descendants. They are asked first, so that git removes its lock files.

    A child that shares our terminal leads no group of its own, so the family is looked up. A parent passes `reap`,
    since a child that has ended looks alive until it is waited for.
    """
    family = _family(pid)
    _send(family, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while family and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        reap()
        family = [member for member in family if is_running(member)]
    _send(family, signal.SIGKILL)
    kill_group(pid)


def _send(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _family(pid: int) -> list[int]:
    parents = dict(_parents())
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member and child not in family]
    return family


def _parents() -> Iterator[tuple[int, int]]:
    """Each process with its parent. Small Linux images have no ps, and macOS has no /proc."""
    if (_PROCESSES / "self/stat").exists():
        for folder in _PROCESSES.glob("[0-9]*"):
            with suppress(OSError, IndexError):
                yield int(folder.name), int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
        return
    with suppress(OSError):
        listing = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True).stdout
        yield from ((int(child), int(parent)) for child, parent in map(bytes.split, listing.splitlines()))


if __name__ == "__main__":
    end_family(int(sys.argv[1]))
