"""Notes follow commits that are folded with no word to any hook, and not those that are dropped."""

import pytest

from tests.sandbox import numbered
from tests.services.hooks.helpers import noted

pytestmark = pytest.mark.usefixtures("in_process")

LOW = "src/low.py"


def work(repo, name, files=None):
    """A commit, by default one that adds a file, with a finding noted on it."""
    commit = repo.commit(files or {f"src/{name}.py": numbered(30, name)}, f"Work on {name}")
    repo.add_finding("README.md:1", summary=name, claim=f"About {name}")
    return commit


def grow_twice(repo):
    work(repo, "first", {LOW: numbered(30, "low")})
    work(repo, "second", {LOW: numbered(60, "low")})


def noted_after_update(repo, *commits):
    repo.run("update")
    return [noted(repo, commit) for commit in commits or ["HEAD"]]


@pytest.mark.parametrize("mode", ["repo", "spooling", "hooked"])
@pytest.mark.parametrize("edit", [{}, {LOW: numbered(55, "low") + "last = 1\n", "NEWS.md": "News\n"}])
def test_reset_soft_and_amend(request, mode, edit):
    repo = request.getfixturevalue(mode)
    grow_twice(repo)
    asked = [question["id"] for question in repo.questions("drift")]

    repo.git("reset", "-q", "--soft", "HEAD~")
    repo.commit(edit, "Both", "--amend")

    if mode != "hooked":
        repo.run("update")
    assert (noted(repo), noted(repo, "HEAD~")) == (["first", "second"], [])
    assert [question["id"] for question in repo.questions("drift", "all")] == asked


@pytest.mark.parametrize("has_reflog", [True, False])
def test_a_fold_by_plumbing(repo, has_reflog):
    grow_twice(repo)
    work(repo, "third")
    repo.write({"NEWS.md": "News\n"})
    repo.git("add", "-A")
    repo.git("update-ref", "HEAD", repo.git("commit-tree", repo.git("write-tree"), "-p", "HEAD~3", "-m", "All"))
    if not has_reflog:
        repo.git("reflog", "expire", "--expire=all", "--all")

    assert noted_after_update(repo) == [["first", "second", "third"]]


def test_a_command_between_the_reset_and_the_commit_changes_nothing(repo):
    grow_twice(repo)
    repo.git("reset", "-q", "HEAD~2")
    repo.run("status")
    repo.commit({"NEWS.md": "News\n"}, "Both")

    assert noted_after_update(repo) == [["first", "second"]]


def test_a_fold_on_a_detached_head(spooling):
    spooling.git("switch", "-q", "--detach")
    grow_twice(spooling)
    spooling.git("reset", "-q", "--soft", "HEAD~")
    spooling.commit({"NEWS.md": "News\n"}, "Both", "--amend")

    assert noted_after_update(spooling) == [["first", "second"]]


def test_a_fold_into_the_first_commit(empty):
    empty.run("init", "--no-hooks")
    work(empty, "first", {"README.md": "# Demo\n", LOW: numbered(30, "low")})
    work(empty, "second")
    empty.git("reset", "-q", "--soft", "HEAD~")
    empty.commit({}, "Both", "--amend")

    assert noted_after_update(empty) == [["first", "second"]]


def test_commits_that_later_ones_overwrote_or_took_back_in_part_are_folded_too(repo):
    work(repo, "four", {LOW: "tries = 4\n"})
    work(repo, "five", {LOW: "tries = 5\n" + numbered(10, "spare")})
    work(repo, "tidy", {LOW: "tries = 5\n"})
    repo.git("reset", "-q", "--soft", "HEAD~3")
    repo.commit({"NEWS.md": "News\n"}, "All")

    assert noted_after_update(repo) == [["five", "four", "tidy"]]


def test_commits_that_are_divided_anew_each_go_where_their_work_went(hooked):
    for name in ("one", "two", "three"):
        work(hooked, name)
    hooked.git("reset", "-q", "HEAD~3")
    hooked.git("add", "src/one.py", "src/three.py")
    hooked.git("commit", "-qm", "Odd")
    hooked.commit({"NEWS.md": "News\n"}, "Even")

    assert (noted(hooked, "HEAD~"), noted(hooked)) == (["one", "three"], ["two"])


@pytest.mark.parametrize("mode", ["repo", "hooked"])
@pytest.mark.parametrize("edit", [{}, {LOW: numbered(30, "low") + numbered(30, "other")}])
def test_a_commit_that_was_dropped_lends_nothing(request, mode, edit):
    repo = request.getfixturevalue(mode)
    grow_twice(repo)
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.commit(edit, "Only the first", "--amend")

    assert noted_after_update(repo) == [["first"]]


def test_a_commit_whose_file_was_left_out_of_the_fold_lends_nothing(repo):
    for name in ("one", "two", "three"):
        work(repo, name)
    repo.git("reset", "-q", "--soft", "HEAD~3")
    repo.commit({"src/two.py": None}, "Without two")

    assert noted_after_update(repo) == [["one", "three"]]


def test_another_way_to_replace_the_same_lines_is_not_the_dropped_one(repo):
    work(repo, "rewrite", {"src/parser.py": "def parse():\n\n    return [\n    ]\n\n"})
    work(repo, "tidy", {"src/parser.py": "def parse():\n"})
    repo.git("reset", "-q", "--hard", "HEAD~2")
    repo.commit({"src/parser.py": "class Parser:\n\n    rules = [\n    ]\n\n"})

    assert noted_after_update(repo) == [[]]
