"""Repositories to measure on: a generated one, and clones that hold a given number of findings."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import closing
from functools import cached_property
from pathlib import Path

from coherence_git.git.process import decode
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.secrets import looks_secret

BATCH = 10_000
COMMITS_LATER = 1000
_WORDS = [
    "retry",
    "cache",
    "token",
    "parser",
    "socket",
    "buffer",
    "schema",
    "worker",
    "timeout",
    "index",
    "header",
    "stream",
    "config",
    "session",
]


def git(folder, *arguments, stdin=None):
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, input=stdin, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode(errors="surrogateescape").strip()


def generate(folder, files=3000):
    """A repository of Python-like files, and enough commits that each edit a few."""
    chance = random.Random(1)

    def line():
        first, second, third = chance.sample(_WORDS, 3)
        return f"    {first}_{chance.randrange(1000)} = {second}({third}, {chance.randrange(10**6)})\n"

    texts = {
        f"pkg{n % 40}/mod{n % 7}/file{n}.py": [line() for _ in range(chance.randint(20, 300))] for n in range(files)
    }
    stream, paths = [], list(texts)
    for number in range(COMMITS_LATER + 1):
        stream.append(
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1700000000 + number} +0000\ndata 5\nEdit\n"
        )
        for path in chance.sample(paths, 3) if number else paths:
            start = chance.randrange(len(texts[path]))
            texts[path][start : start + chance.randint(0, 4)] = [line() for _ in range(chance.randint(1, 6))]
            text = "".join(texts[path])
            stream.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
    git(folder.parent, "init", "-q", "--bare", "--initial-branch=main", folder)
    git(folder, "fast-import", "--quiet", stdin="".join(stream).encode())
    return folder


class Fixtures:
    """Each is built on first use, and kept if `folder` is."""

    def __init__(self, source, folder):
        self.source = source
        self.folder = folder

    def _once(self, name, build):
        path, done = self.folder / name, self.folder / f"{name}.done"
        if not done.exists():
            print(f"(building {name})", file=sys.stderr, flush=True)
            shutil.rmtree(path, ignore_errors=True)
            build(path)
            done.touch()
        return path

    def clone(self, path, of=None, *options):
        git(self.folder, "clone", "-q", "--shared", *options, of or self.source, path)
        return path

    @cached_property
    def plain(self):
        """A checkout that has never been set up."""
        return self._once("plain", self.clone)

    @cached_property
    def head(self):
        return git(self.source, "rev-parse", "HEAD")

    @cached_property
    def old(self):
        """The commit that findings are written on."""
        return git(self.source, "rev-list", "--first-parent", f"-{COMMITS_LATER + 1}", "HEAD").split()[-1]

    @cached_property
    def old_files(self):
        """The files of code in the old commit, with their line counts."""

        def build(path):
            git(self.clone(path, None, "--bare"), "update-ref", "--no-deref", "HEAD", self.old)
            (path / "surface.json").write_text(git(path, "coherence", "surface", "--files", "--json"))
            with closing(Repository.discover(path)) as repo:
                blobs = CommitSnapshot(repo, self.old).files().items()
                secrets = [name for name, blob in blobs if looks_secret(decode(repo.objects.read(blob) or b""))]
            (path / "secrets").write_text("\n".join(secrets), errors="replace")

        old = self._once("old", build)
        files = json.loads((old / "surface.json").read_text())["files"]
        code = {file["path"]: file["lines"] for file in files if file["language"] and file["lines"] > 20}
        # Test keys and tokens would be refused.
        refused = set((old / "secrets").read_text().split("\n"))
        return {path: lines for path, lines in code.items() if path not in refused}

    @cached_property
    def lasting_files(self):
        """Those that HEAD has too, in a fixed random order."""
        paths = [path for path in self.old_files if (self.plain / path).is_file()]
        return random.Random(2).sample(paths, len(paths))

    def findings_file(self, count, seed=0):
        """Findings that each cite six lines, spread evenly over the files."""
        chance, paths, lines = random.Random(seed), list(self.old_files), []
        for _ in range(count):
            path = chance.choice(paths)
            first, words = chance.randint(1, self.old_files[path] - 5), chance.sample(_WORDS, 5)
            summary = f"The {words[0]} in {Path(path).stem} outlives its {words[1]} after {chance.randrange(999)} calls"
            claim = {"text": f"The {words[2]} is read before the {words[3]} and the {words[4]} are checked"}
            lines.append(
                json.dumps({"summary": summary, "claims": [claim | {"sources": [f"{path}:{first}-{first + 5}"]}]})
            )
        file = self.folder / f"findings-{count}-{seed}.jsonl"
        file.write_text("\n".join(lines))
        return file

    def store(self, count):
        """A checkout at HEAD, set up with hooks, with this many findings that were written on the old commit."""

        def build(path):
            git(self.clone(path), "coherence", "init")
            for seed, start in enumerate(range(0, count, BATCH)):
                file = self.findings_file(min(BATCH, count - start), seed)
                git(path, "coherence", "finding", "add", "--file", file, "--at", self.old)

        path = self._once(f"store-{count}", build)
        git(path, "-c", "core.hooksPath=/dev/null", "reset", "-q", "--hard", self.head)
        return path
