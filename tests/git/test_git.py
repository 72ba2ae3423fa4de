"""What the git layer reads from a repository."""

import os
import re
from pathlib import Path

import pytest

import coherence_git
from coherence_git.git import history
from coherence_git.git import history as searching
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import WorktreeSnapshot
from tests.sandbox import Repo, numbered


@pytest.fixture
def both(tmp_path):
    sandbox = Repo.create(tmp_path / "repo")
    repo = Repository.discover(sandbox.path, quick=True)
    yield sandbox, repo
    repo.close()


def test_staged_changes_need_no_commit_and_leave_out_what_is_only_intended(both):
    sandbox, repo = both
    sandbox.write({"a.py": numbered(9), "later.py": "x\n"})
    sandbox.git("add", "a.py")
    sandbox.git("add", "--intent-to-add", "later.py")
    assert [(change.old_path, change.new_path) for change in history.changes_staged(repo)] == [(None, "a.py")]

    sandbox.git("commit", "-m", "First")
    sandbox.git("mv", "a.py", "b.py")
    assert [(change.old_path, change.new_path) for change in history.changes_staged(repo)] == [("a.py", "b.py")]
    assert [change.path for change in history.changes_staged(repo, renames=False)] == ["a.py", "b.py"]


def test_a_reflog_is_newest_first_and_can_be_narrowed(both):
    sandbox, repo = both
    first = sandbox.commit({"a": "1\n"}, "Mention main@{1} here")
    sandbox.git("branch", "-m", "topic")
    second = sandbox.commit({"a": "2\n"})

    entries = repo.reflog("refs/heads/topic")
    assert [entry.commit for entry in entries] == [second, first, first]
    assert entries[-1].action == "commit (initial): Mention main@{1} here"
    assert repo.reflog("refs/heads/topic", newest=1) == entries[:1]
    assert repo.reflog("refs/heads/topic", action="Branch: renamed") == entries[1:2]
    assert repo.reflog("refs/heads/absent") == []


def test_uncommitted_files_name_their_old_side(both):
    sandbox, repo = both
    head = sandbox.commit({"edited": "1\n", "old name": numbered(9)})
    sandbox.git("mv", "old name", "new name")
    sandbox.write({"edited": "2\n", "A file": "3\n"})

    found = {each.path: each.old_path for each in WorktreeSnapshot(repo, head).uncommitted()}
    assert found == {"edited": "edited", "new name": "old name", "A file": None}


def test_searching_a_commit_and_the_working_tree(both):
    sandbox, repo = both
    head = sandbox.commit({"docs/a.md": "title: one\ntitle: two\n", "b.md": "title: outside\n"})
    sandbox.write({"src/new.py": "def retry(): ...\n"})

    assert searching.first_line_starting(repo, head, "docs/", "title: ") == {"docs/a.md": "one"}
    assert searching.has_word(repo, "retry", None, among=["new.py"])
    assert not searching.has_word(repo, "retry", None, excluding=["*.py"])
    assert not searching.has_word(repo, "retry", head)


def test_only_the_git_package_runs_git():
    package = Path(coherence_git.__file__).parent
    runs_git = re.compile(r"""git(\.offline\(\))?\.(run|text|fields|start)\(|(Popen|run|call|output)\(\s*[\[(]"git",""")
    outside = (file for file in package.rglob("*.py") if file.parent != package / "git")

    assert [file.name for file in outside if runs_git.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize("folder", ["plain", "one\nbreak", "two\nline\nbreaks"])
def test_discovery_tells_where_head_is_or_leaves_it_to_be_asked(tmp_path, folder):
    sandbox = Repo.create(tmp_path / folder)
    sandbox.write({"HEAD": "A file of this name is no revision.\n"})
    unborn = Repository.discover(sandbox.path)
    assert (unborn.worktree, unborn.head_when_found) == (sandbox.path, None)

    sandbox.commit({"a.py": "a = 1\n"})
    for place in ("main", "--detach"):
        sandbox.git("switch", "-q", place)
        repo = Repository.discover(sandbox.path)
        assert (repo.worktree, repo.head_when_found) == (sandbox.path, repo.head() if folder == "plain" else None)


@pytest.mark.parametrize("options", [(), ("--ref-format=reftable",)], ids=str)
def test_refs_and_checkouts_are_found_however_git_keeps_them(tmp_path, request, options):
    if options:
        request.getfixturevalue("new_git")
    sandbox = Repo.create(tmp_path / "main", *options)
    commit = sandbox.commit({"a.py": "a = 1\n"})
    sandbox.git("worktree", "add", "-q", "-b", "topic", str(tmp_path / "other"))
    sandbox.git("branch", "idle")
    repo = Repository.discover(sandbox.path)

    checkouts = [repo.checkout_of(f"refs/heads/{name}") for name in ("main", "topic", "idle")]
    assert checkouts == [str(sandbox.path), str(tmp_path / "other"), None]
    assert repo.loose_ref("refs/heads/idle") == (None if options else commit)
    sandbox.git("pack-refs", "--all")
    assert (repo.loose_ref("refs/heads/idle"), repo.ref("refs/heads/idle")) == (None, commit)


@pytest.mark.parametrize("options", [(), ("--ref-format=reftable",)], ids=str)
def test_the_stamp_of_the_tags_changes_with_any_of_them(tmp_path, request, options):
    if options:
        request.getfixturevalue("new_git")
    sandbox = Repo.create(tmp_path / "main", *options)
    sandbox.commit({"a.py": "a = 1\n"})
    repo = Repository.discover(sandbox.path)

    for command in ("tag cli/v1", "tag cli/v2", "tag -fam Moved cli/v1", "pack-refs --all", "tag -d cli/v2"):
        # The clock of a disk may not tick between two commands.
        for place in (repo.common_dir / "packed-refs", *repo.common_dir.glob("ref*/**/")):
            if place.exists():
                os.utime(place, (0, 0))
        before = repo.tags_stamp()
        assert repo.tags_stamp() == before
        sandbox.git(*command.split())
        assert repo.tags_stamp() != before, command
