"""Systems that differ from the one that the tests run on, each by a stand-in."""

import io
import json
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import WorktreeSnapshot
from tests.services.hooks.helpers import script


@pytest.fixture
def git_2_34(tmp_path, monkeypatch):
    """It has no `worktree list -z`, and no `cat-file --batch-command`."""
    refusal = 'echo "error: unknown switch \\`z\'" >&2; exit 129'
    cases = f'*" version") echo "git version 2.34.1" ;; *" worktree list "* | *--batch-command) {refusal} ;;'
    script(tmp_path / "bin/git", f'#!/bin/sh\ncase " $*" in {cases} *) exec {shutil.which("git")} "$@" ;; esac\n')
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")


def test_an_old_git_is_called_old_before_anything_is_written(project, git_2_34):
    assert "git 2.34 is too old; install git 2.39 or later" in project.run("init", code=3).err
    assert not project.data_tip


def test_an_old_git_is_called_old_in_a_repository_that_is_set_up(repo, git_2_34):
    assert "git 2.34 is too old" in repo.run("question", "add", "Why?", code=3).err


def test_gits_remedy_for_another_owners_repository_is_passed_on(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    remedy = repo.json("status", code=3)["remedy"]
    assert repo.spawn("sh", "-c", remedy.split("`")[1]).code == 0
    repo.run("status")


@pytest.mark.parametrize(("arguments", "code"), [(["status", "--json"], 3), (["agent", "hook"], 0)])
def test_native_windows_is_told_to_use_wsl(arguments, code):
    program = "import sys; sys.modules['fcntl'] = None; import coherence_git.__main__"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (code, 1)
    assert "WSL" in done.stderr
    assert done.stdout == "" if code == 0 else "WSL" in json.loads(done.stdout)["remedy"]


@pytest.fixture
def on_a_mac(repo, monkeypatch):
    """In this process, the disk ignores case and how accents are encoded. Git is set as `git init` sets it there."""
    repo.git("config", "core.ignoreCase", "true")
    repo.git("config", "core.precomposeUnicode", "true")

    def folded(name):
        return unicodedata.normalize("NFD", name).casefold()

    def real(path):
        if not isinstance(path, str | Path) or not folded(str(path)).startswith(folded(str(repo.path))):
            return path
        found = repo.path
        for part in Path(path).parts[len(repo.path.parts) :]:
            names = next(([*folders, *files] for _, folders, files in os.walk(found)), [])
            found /= next((name for name in names if folded(name) == folded(part)), part)
        return found

    for module, name in ((os, "stat"), (io, "open")):
        call = getattr(module, name)
        monkeypatch.setattr(module, name, lambda path, *rest, call=call, **named: call(real(path), *rest, **named))
    return repo


def test_a_file_is_not_cited_by_a_name_that_no_commit_will_have(on_a_mac):
    assert (on_a_mac.path / "SRC/Parser.py").is_file()
    for misspelt in ("src/Parser.py", "SRC/parser.py"):
        on_a_mac.run("finding", "add", "--summary", "It holds", "--claim", "So", f"{misspelt}:1", code=2)
    on_a_mac.add_finding("src/parser.py:1")


def test_a_name_that_only_the_disk_has_changed_is_still_gits(on_a_mac):
    (on_a_mac.path / "src").rename(on_a_mac.path / "Src")
    files = WorktreeSnapshot(Repository.discover(on_a_mac.path, quick=True), None)
    assert files.read("src/parser.py") and files.is_folder("src")
    assert not files.is_folder("SRC")


def test_typed_paths_are_taken_as_git_takes_them(on_a_mac):
    repository = Repository.discover(on_a_mac.path)
    assert repository.relative_path("cafe\u0301.py") == "caf\u00e9.py"
    assert repository.relative_path(f"{on_a_mac.path.with_name('REPO')}/src/parser.py") == "src/parser.py"
    assert repository.relative_path(str(on_a_mac.path)) == ""
