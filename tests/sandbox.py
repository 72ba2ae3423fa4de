"""Real git repositories for tests, and the command line run in them."""

import contextlib
import io
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from unittest import mock

from coherence_git.cli.main import run

TOP = Path(__file__).parents[1]


def numbered(count, name="value", start=0):
    """Lines of Python that are all different."""
    return "".join(f"{name}_{number} = {number * 7}\n" for number in range(start, start + count))


@dataclass
class Result:
    code: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def json(self):
        return json.loads(self.stdout)


class Repo:
    environment: ClassVar[dict[str, str]] = {}
    """Variables that only the programs started here get."""

    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *init_options):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q", *init_options)
        return repo

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), str(self.path.parent / name))
        return Repo(self.path.parent / name)

    def git(self, *arguments, stdin=None, env=None, check=True):
        """Standard output without its last newline."""
        done = self.spawn("git", *arguments, stdin=stdin, env=env)
        assert done.code == 0 or not check, done.err
        return os.fsdecode(done.stdout).removesuffix("\n")

    def spawn(self, *command, stdin=None, env=None):
        """Any program, as a process of its own."""
        added = self.environment | (env or {})
        environment = {**os.environ, **added} if added else None
        done = subprocess.run(
            command, cwd=self.path, input=_as_bytes(stdin or b""), env=environment, capture_output=True
        )
        return Result(done.returncode, done.stdout, os.fsdecode(done.stderr))

    def write(self, files):
        """Text or bytes for each path; None deletes it."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(_as_bytes(content))

    def commit(self, files=None, message="Change", *options, env=None):
        """Write the files, commit everything, and return the commit's id."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, *options, env=env)
        return self.head

    @property
    def head(self):
        """The commit's id. In most repositories the branch is a plain file, which spares a process."""
        with contextlib.suppress(OSError):
            branch = os.fsdecode((self.path / ".git/HEAD").read_bytes()).removeprefix("ref: ").strip()
            return (self.path / ".git" / branch).read_text().strip()
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, stdin=b"", code=0, folder=""):
        """`git coherence`, in this process. `code` is the exit code to insist on; None takes any."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        given = io.TextIOWrapper(io.BytesIO(_as_bytes(stdin)), "utf-8")
        with contextlib.chdir(self.path / folder), mock.patch.multiple(sys, stdin=given, stdout=out, stderr=err):
            exit_code = run([str(argument) for argument in arguments])
        result = Result(exit_code, out.buffer.getvalue(), err.buffer.getvalue().decode())
        if "git coherence: unexpected" in result.err:
            raise AssertionError(Path(result.err.rpartition(" are in ")[2].strip()).read_text())
        assert code in (None, result.code), f"exit {result.code}: {result.err}{result.out}"
        return result

    def json(self, *arguments, **options):
        return self.run(*arguments, "--json", **options).json

    def questions(self, kind=None, status="open"):
        listed = self.json("question", "list", "--status", status)["questions"]
        return [question for question in listed if kind in (None, question["kind"])]

    def add_finding(self, *citations, summary="It holds", claim="This is so", options=()):
        return self.json("finding", "add", "--summary", summary, "--claim", claim, *citations, *options)["ids"][0]

    def note(self, commit="HEAD", kind=None):
        text = self.git("notes", "--ref=coherence", "show", commit, check=False)
        return [line for line in map(json.loads, text.splitlines()) if kind in (None, line["kind"])]

    @property
    def data_tip(self):
        return self.git("rev-parse", "-q", "--verify", "refs/heads/coherence/data", check=False)

    @property
    def state_folder(self):
        return Path(self.git("rev-parse", "--path-format=absolute", "--git-common-dir")) / "coherence"

    def wait_for_worker(self):
        folder, deadline = self.state_folder, time.monotonic() + 120
        while list(folder.glob("spool/*")) or (folder / "worker.pid").exists():
            assert not (folder / "worker-error").exists(), (folder / "log").read_text()
            assert time.monotonic() < deadline, "the worker did not finish"
            time.sleep(0.02)


def _as_bytes(content):
    return os.fsencode(content) if isinstance(content, str) else content
