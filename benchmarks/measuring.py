"""Timing whole commands side by side."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

IMPORT_CLICK = (sys.executable, "-c", "import click")

# A child's peak memory starts from its parent's, so a small process does the measuring.
_STOPWATCH = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, os.waitstatus_to_exitcode(status), usage.ru_maxrss)
"""


@dataclass
class Timed:
    """A command, with work before and after each run that is not on the clock."""

    command: tuple
    cwd: Path
    before: Callable = lambda: None
    after: Callable = lambda: None
    ok: tuple = (0,)
    seconds: list = field(default_factory=list)
    peak_mb: float = 0

    def run(self):
        self.before()
        command = [part() if callable(part) else str(part) for part in self.command]
        stopwatch = (sys.executable, "-S", "-c", _STOPWATCH, *command)
        seconds, status, peak = subprocess.check_output(stopwatch, cwd=self.cwd, stdin=subprocess.DEVNULL).split()
        if int(status) not in self.ok:
            sys.exit(f"{' '.join(command)} exited with status {int(status)}")
        self.seconds.append(float(seconds))
        # The largest of the process and its children; in bytes on macOS, and in KiB elsewhere.
        self.peak_mb = max(self.peak_mb, int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
        self.after()

    @property
    def median(self):
        return statistics.median(self.seconds)


def heading():
    print("| Work | Median | Against | Median | Ratio | Target | Peak memory |\n|---|--:|---|--:|--:|--:|--:|")


def compare(work, measured, against, reference, target, runs):
    """Run the two in turn, so that whatever else the machine is doing falls on both, and print a row."""
    for _ in range(runs):
        reference.run()
        measured.run()
    ratio = measured.median / reference.median
    verdict = f"{target}×{'' if ratio <= target else ', missed'}"
    cells = (work, _time(measured.median), against, _time(reference.median), f"{ratio:.2f}×", verdict)
    print(f"| {' | '.join(cells)} | {measured.peak_mb:.0f} MB |", flush=True)


def _time(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"
