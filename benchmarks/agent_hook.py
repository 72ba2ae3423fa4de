"""The agent's file hook, against `python -c "import click"`. Each edit is new, and is held to an AGENTS.md."""

import itertools
import json
import shutil
import sys
from pathlib import Path

from benchmarks.repositories import NO_HOOKS
from benchmarks.stopwatch import CLICK, IMPORT_CLICK, Timed, compare
from tests.sandbox import Repo

# Agents start the program itself, not through git.
HOOK = (Path(sys.executable).with_name("git-coherence"), "agent", "hook", "--agent", "claude")
INSTRUCTIONS = """# Working here

Uploads start in `send_all()`, in `upload.py`, and are tried `MAX_TRIES` times. Jobs call `put_all()`.

- Never use `eval()`.
- Do not import `pickle`.
- Do not edit `vendor/`.
"""
UPLOAD = "MAX_TRIES = 3\n\n\ndef send_all(files):\n    return [send(file, MAX_TRIES) for file in files]\n"
SPOOL = "def put_all(files):\n    waiting.extend(files)\n"
JOB = """import spool


def run(folder):
    spool.put_all(_list_files(folder))
    spool.put_all(_list_files(folder / "extra"))


def _list_files(folder):
    return sorted(folder.iterdir())
"""
_runs = itertools.count()


def agent(fixtures, sizes):
    clone = Repo(fixtures.folder / "with-agent")
    shutil.rmtree(clone.path, ignore_errors=True)
    shutil.copytree(fixtures.store(sizes.medium).path, clone.path, symlinks=True)
    clone.write({"AGENTS.md": INSTRUCTIONS, "upload.py": UPLOAD, "plain.py": "size = 1\n"})
    clone.write({"spool.py": SPOOL, "job.py": JOB})
    clone.git("add", "-A")
    clone.git(*NO_HOOKS, "commit", "-qm", "Add instructions")
    clone.git("coherence", "finding", "add", "--summary", "Three tries", "--claim", "MAX_TRIES is 3", "upload.py:1")
    clone.git("coherence", "brief")
    cited = fixtures.cited_file(sizes.medium)

    def breaking(text):
        return text.replace("= 3", "= eval(tries)").replace("send_all", "send_each")

    def renaming(text):
        return text.replace("_list_files", "_files_in").replace("sorted", "list")

    def dropping_calls(text):
        return text.replace("spool.put_all", "print")

    def changing_cited_line(text):
        return text.replace("= 3", "= 3  # the server asks for no more").replace("in files", "in files if file")

    rows = (
        ("An agent reads a file with no findings", _hook(clone, "Read", "plain.py"), 1.5),
        ("It first reads a file with findings", _hook(clone, "Read", cited, says=["f-"]), 1.5),
        ("It edits a file with no findings", _hook(clone, "Edit", "plain.py", str), 3),
        ("It changes a line, and renames a private function", _hook(clone, "Edit", "job.py", renaming), 3),
        ("It removes calls that its instructions name", _hook(clone, "Edit", "job.py", dropping_calls), 3),
        ("It edits a file with findings, and harms none", _hook(clone, "Edit", cited, str), 3),
        ("It edits a cited line, and the finding holds", _hook(clone, "Edit", "upload.py", changing_cited_line), 3),
        (
            "Its edit breaks a finding, a rule and a line of its instructions",
            _hook(clone, "Edit", "upload.py", breaking, says=["f-", "eval", "send_all"]),
            3,
        ),
    )
    for work, timed, target in rows:
        compare(work, timed, CLICK, Timed(IMPORT_CLICK, clone), target, 21)


def _hook(clone, tool, path, change=None, says=()):
    """Each run is in a conversation of its own, which has been told nothing yet."""
    original = (clone.path / path).read_text()

    def event():
        fields = {"hook_event_name": "PostToolUse", "session_id": f"run {next(_runs)}", "cwd": str(clone.path)}
        return json.dumps(fields | {"tool_name": tool, "tool_input": {"file_path": str(clone.path / path)}})

    timed = Timed(HOOK, clone, stdin=event, says=says)
    if change:
        timed.before = lambda: clone.write({path: f"{change(original)}\n{' ' * next(_runs)}\n"})
        timed.after = lambda: clone.write({path: original})
    return timed
