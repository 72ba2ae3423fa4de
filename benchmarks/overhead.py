"""What the two hook benchmarks share: a pair of scratch clones, one with the hooks and one without."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_SETTINGS = {"user.name": "Dev", "user.email": "dev@example.com", "gc.auto": "0", "maintenance.auto": "false"}


class Clone:
    def __init__(self, path):
        self.path = path
        self.state = path / ".git/coherence"
        # The user's own hooks, signing and settings would be timed too.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.environment = inherited | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def run(self, *command):
        """The seconds that it took, until its output was closed."""
        started = time.perf_counter()
        subprocess.run(command, cwd=self.path, env=self.environment, check=True, capture_output=True)
        return time.perf_counter() - started

    def init(self):
        self.run(sys.executable, "-P", "-m", "coherence_git", "init")

    def grow(self, name, lines):
        with (self.path / name).open("a") as file:
            start = file.tell()
            file.writelines(f"value_{start}_{number} = {number}\n" for number in range(lines))

    def wait_for_worker(self):
        deadline = time.monotonic() + 600
        while list(self.state.glob("spool/*")) or (self.state / "worker.pid").exists():
            if (self.state / "worker-error").exists() or time.monotonic() > deadline:
                raise RuntimeError(f"the worker did not finish; see {self.state / 'log'}")
            time.sleep(0.01)


@contextmanager
def two_clones(repository):
    with tempfile.TemporaryDirectory() as scratch:
        clones = [Clone(Path(scratch, name)) for name in ("plain", "hooked")]
        for clone in clones:
            settings = [f"--config={key}={value}" for key, value in _SETTINGS.items()]
            Clone(Path(scratch)).run(
                "git", "clone", "-q", "--single-branch", *settings, Path(repository).resolve(), clone.path
            )
        yield clones
