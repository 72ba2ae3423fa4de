"""The repositories that benchmarks run in. Each is a `Repo`, as in the tests, in a folder that `scratch` gives."""

import json
import os
import random
import shutil
import sys
import tempfile
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from unittest import mock

from coherence_git.git.process import decode
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.secrets import looks_secret
from tests.sandbox import Repo, numbered

COMMAND = (sys.executable, "-P", "-m", "coherence_git")
REFS = ("refs/heads/coherence/data", "refs/notes/coherence")
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")
BATCH = 10_000
COMMITS_LATER = 1000
_WORDS = "retry cache token parser socket buffer schema worker timeout index header stream config session"
WORDS = _WORDS.split()
_CONFIG = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"


@contextmanager
def scratch(keep=None, config=""):
    """A temporary folder, or the one to `keep`. Meanwhile git has a configuration of ours, with `config` added.

    The user's own hooks, signing and settings would be timed too.
    """
    with tempfile.TemporaryDirectory(prefix="coherence-bench-") as temporary:
        folder = (keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "gitconfig").write_text(_CONFIG + config)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        ours = {"GIT_CONFIG_GLOBAL": str(folder / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}
        with mock.patch.dict(os.environ, inherited | ours, clear=True):
            yield folder


def clone_of(source, path, *options):
    Repo(Path.cwd()).git("clone", "-q", *options, "--", source, path)
    return Repo(path)


def grow(repo, name, lines):
    """Add lines to the end of a file, each different from those before it."""
    with (repo.path / name).open("a") as file:
        start = file.tell()
        file.writelines(f"value_{start}_{number} = {number}\n" for number in range(lines))


@contextmanager
def two_clones(repository):
    """One to keep plain, and one to set up with the hooks."""
    with scratch(config="[maintenance]\nauto = false\n") as folder:
        yield [clone_of(repository, folder / name, "--single-branch") for name in ("plain", "hooked")]


def team(folder, size):
    """The remote has code and no records, so each clone starts a data branch of its own."""
    hub, seed = Repo.create(folder / "hub.git", "--bare"), Repo.create(folder / "seed")
    seed.commit({"README.md": "# Demo\n", "src/parser.py": numbered(100)}, "Start")
    seed.git("push", "-q", str(hub.path), "main")
    clones = [hub.clone(f"clone-{number}") for number in range(size)]
    for clone in clones:
        clone.run("init", "--no-hooks")
    return hub, clones


def finding_arguments(summary):
    return "finding", "add", "--summary", summary, "--claim", "This is so", "src/parser.py:1-3", "--json"


def finding_ids(repo):
    """Those on the data branch, read with git alone."""
    paths = repo.git("ls-tree", "-r", "--name-only", REFS[0], "records/finding").splitlines()
    return {path.rpartition("/")[2].partition(".")[0] for path in paths}


def noted_ids(repo):
    commits = [line.split()[1] for line in repo.git("notes", "--ref=coherence", "list").splitlines()]
    return {line["id"] for commit in commits for line in repo.note(commit, "finding")}


def have_converged(*repos):
    return len({repo.git("rev-parse", *REFS) for repo in repos}) == 1


def damage(repo):
    """What fsck objects to, if anything."""
    done = repo.spawn("git", "fsck", "--strict", "--no-dangling")
    return done.out + done.err if done.code else ""


def is_sound(repo):
    return not damage(repo)


def generate(folder, files=3000):
    """A repository of Python-like files, and enough commits that each edit a few."""
    chance = random.Random(1)

    def line():
        first, second, third = chance.sample(WORDS, 3)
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
    Repo.create(folder, "--bare").git("fast-import", "--quiet", stdin="".join(stream))
    return folder


class Fixtures:
    """Clones of one repository that hold given numbers of findings. Each is built in `folder` on first use."""

    def __init__(self, source, folder):
        self.source = Repo(source)
        self.folder = folder

    def _once(self, name, build):
        path, done = self.folder / name, self.folder / f"{name}.done"
        if not done.exists():
            print(f"(building {name})", file=sys.stderr, flush=True)
            shutil.rmtree(path, ignore_errors=True)
            build(path)
            done.touch()
        return Repo(path)

    def clone(self, path, of=None, *options):
        return clone_of((of or self.source).path, path, "--shared", *options)

    @cached_property
    def plain(self):
        """A checkout that has never been set up."""
        return self._once("plain", self.clone)

    @cached_property
    def head(self):
        return self.source.git("rev-parse", "HEAD")

    @cached_property
    def old(self):
        """The commit that findings are written on."""
        return self.source.git("rev-list", "--first-parent", f"-{COMMITS_LATER + 1}", "HEAD").split()[-1]

    @cached_property
    def old_files(self):
        """The files of code in the old commit, with their line counts."""

        def build(path):
            bare = self.clone(path, None, "--bare")
            bare.git("update-ref", "--no-deref", "HEAD", self.old)
            (path / "surface.json").write_text(bare.git("coherence", "surface", "--files", "--json"))
            with closing(Repository.discover(path)) as repo:
                blobs = CommitSnapshot(repo, self.old).files().items()
                secrets = [name for name, blob in blobs if looks_secret(decode(repo.objects.read(blob) or b""))]
            (path / "secrets").write_text("\n".join(secrets), errors="replace")

        old = self._once("old", build).path
        files = json.loads((old / "surface.json").read_text())["files"]
        code = {file["path"]: file["lines"] for file in files if file["language"] and file["lines"] > 20}
        # Test keys and tokens would be refused.
        refused = set((old / "secrets").read_text().split("\n"))
        return {path: lines for path, lines in code.items() if path not in refused}

    @cached_property
    def lasting_files(self):
        """Those that HEAD has too, in a fixed random order."""
        paths = [path for path in self.old_files if (self.plain.path / path).is_file()]
        return random.Random(2).sample(paths, len(paths))

    def findings_file(self, count, seed=0):
        """Findings that each cite six lines, spread evenly over the files."""
        chance, paths, lines = random.Random(seed), list(self.old_files), []
        for _ in range(count):
            path = chance.choice(paths)
            first, words = chance.randint(1, self.old_files[path] - 5), chance.sample(WORDS, 5)
            summary = f"The {words[0]} in {Path(path).stem} outlives its {words[1]} after {chance.randrange(999)} calls"
            claim = {"text": f"The {words[2]} is read before the {words[3]} and the {words[4]} are checked"}
            lines.append(
                json.dumps({"summary": summary, "claims": [claim | {"sources": [f"{path}:{first}-{first + 5}"]}]})
            )
        file = self.folder / f"findings-{count}-{seed}.jsonl"
        file.write_text("\n".join(lines))
        return file

    def cited_file(self, count):
        """A file at HEAD that the store of this size has a finding about."""
        return next(path for path in self._cited_files(count) if (self.plain.path / path).exists())

    def uncited_file(self, count):
        cited = set(self._cited_files(count))
        return next(path for path in self.lasting_files if path not in cited)

    def _cited_files(self, count):
        findings = map(json.loads, self.findings_file(count).read_text().splitlines())
        return [finding["claims"][0]["sources"][0].rpartition(":")[0] for finding in findings]

    def store(self, count):
        """A checkout at HEAD, set up with hooks, with this many findings that were written on the old commit."""

        def build(path):
            clone = self.clone(path)
            clone.git("coherence", "init")
            for seed, start in enumerate(range(0, count, BATCH)):
                file = self.findings_file(min(BATCH, count - start), seed)
                clone.git("coherence", "finding", "add", "--file", file, "--at", self.old)

        store = self._once(f"store-{count}", build)
        store.git(*NO_HOOKS, "reset", "-q", "--hard", self.head)
        return store
