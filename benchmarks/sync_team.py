"""A bare remote and its clones, for the sync and kill benchmarks."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.sandbox import Repo, numbered

COMMAND = (sys.executable, "-m", "coherence_git")
REFS = ("refs/heads/coherence/data", "refs/notes/coherence")


@contextmanager
def scratch():
    """A temporary folder, with none of the user's git configuration in force."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "gitconfig")
        config.write_text("[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n")
        with mock.patch.dict(os.environ, GIT_CONFIG_GLOBAL=str(config), GIT_CONFIG_NOSYSTEM="1"):
            yield Path(folder)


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
