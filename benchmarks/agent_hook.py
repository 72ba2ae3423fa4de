"""The agent's file hook, `brief` and `search`, against `python -c "import click"`.

    python benchmarks/agent_hook.py [--findings 10000] [--runs 30]

It builds a scratch repository with ten findings on each file, and runs the commands in turn with a warm index.
It exits 1 if a hook takes over 1.5 times the baseline, or a command over 2 times. On a busy machine, pass --cpu.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from overhead import Clone

TOOL = str(Path(sys.executable).with_name("git-coherence"))
WORDS = [
    "retry",
    "upload",
    "cache",
    "token",
    "parser",
    "socket",
    "queue",
    "schema",
    "worker",
    "lock",
    "timeout",
    "cursor",
    "buffer",
]


def build(clone, findings):
    clone.run("git", "init", "-q")
    clone.run("git", "config", "user.name", "Dev")
    clone.run("git", "config", "user.email", "dev@example.com")
    for name in ["plain.py", *(f"module_{number}.py" for number in range((findings + 9) // 10))]:
        clone.grow(name, 50)
    clone.run("git", "add", ".")
    clone.run("git", "commit", "-qm", "Start")
    clone.run(TOOL, "init", "--no-hooks")
    batch = clone.path / ".git/findings.jsonl"
    with batch.open("w") as file:
        for n in range(findings):
            summary = f"The {WORDS[n % 11]} of part {n} depends on the {WORDS[n // 11 % 11]}"
            claim = {"text": "It is set in one place", "sources": [f"module_{n // 10}.py:{n % 10 * 4 + 1}"]}
            print(json.dumps({"summary": summary, "claims": [claim]}), file=file)
    clone.run(TOOL, "finding", "add", "--file", batch)
    clone.run(TOOL, "question", "add", "Who drains the queue?")
    clone.run(TOOL, "checkpoint", "new", "work", "--problem", "Uploads time out", "--next", "Measure them")


def cases(clone, run):
    """Each with its limit, its command, its input, and whether it should print."""

    def read(path, session):
        event = {"hook_event_name": "PostToolUse", "session_id": session, "cwd": str(clone.path), "tool_name": "Read"}
        return [TOOL, "agent", "hook"], json.dumps(event | {"tool_input": {"file_path": str(clone.path / path)}})

    return {
        "import click": (1, [sys.executable, "-c", "import click"], "", False),
        "hook, a file with no findings": (1.5, *read("plain.py", f"run {run}"), False),
        "hook, first read of a file with 10": (1.5, *read("module_0.py", f"run {run}"), True),
        "hook, the same file again": (1.5, *read("module_0.py", f"run {run}"), False),
        "brief": (2, [TOOL, "brief"], "", True),
        "brief PATH": (2, [TOOL, "brief", "module_0.py"], "", True),
        "search": (2, [TOOL, "search", "upload timeout"], "", True),
    }


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(clone, runs, clock):
    times = {}
    for run in range(runs + 1):
        for name, (limit, command, given, prints) in cases(clone, run).items():
            started = clock()
            done = subprocess.run(
                command, input=given.encode(), cwd=clone.path, env=clone.environment, check=True, capture_output=True
            )
            if run:  # The first round warms the caches.
                times.setdefault((name, limit), []).append(clock() - started)
            assert (b"f-" in done.stdout) == prints, (name, done)
    return {case: statistics.median(seconds) for case, seconds in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--findings", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--cpu", action="store_true", help="count processor time, not time on the clock")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Clone(Path(scratch))
        # An installed package has its bytecode.
        clone.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        build(clone, options.findings)
        medians = measure(clone, options.runs, processor_seconds if options.cpu else time.perf_counter)
    baseline = medians["import click", 1]
    for (name, limit), seconds in medians.items():
        print(f"{name:36}{seconds * 1000:7.1f} ms {seconds / baseline:5.2f}x{'  OVER' * (seconds > limit * baseline)}")
    return any(seconds > limit * baseline for (_, limit), seconds in medians.items())


if __name__ == "__main__":
    sys.exit(main())
