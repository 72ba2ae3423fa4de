"""Timing whole commands side by side."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

IMPORT_CLICK = (sys.executable, "-c", "import click")


@dataclass
class Timed:
    """A command, with work before and after each run that is not on the clock."""

    command: tuple
    cwd: Path
    stdin: bytes = b""
    before: Callable = lambda: None
    after: Callable = lambda: None
    ok: tuple = (0,)
    seconds: list = field(default_factory=list)
    peak_mb: float = 0

    def run(self):
        self.before()
        command = [part() if callable(part) else str(part) for part in self.command]
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=self.cwd, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        process.stdin.write(self.stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        self.seconds.append(time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in self.ok:
            sys.exit(f"{' '.join(command)} exited with status {process.returncode}")
        # The largest of the process and its children; in bytes on macOS, and in KiB elsewhere.
        self.peak_mb = max(self.peak_mb, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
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
