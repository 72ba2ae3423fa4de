"""Notes and questions follow their commits through what git reports as a rewrite."""

import pytest

from tests.prepared import prepared
from tests.sandbox import numbered
from tests.services.hooks.helpers import GROWN, drifted, noted, spooled

pytestmark = pytest.mark.usefixtures("in_process")


def rebase(repo, todo, *arguments, check=True):
    """An interactive rebase, with a sed script for its list."""
    editor = {"GIT_SEQUENCE_EDITOR": f"sed -i.old '{todo}'", "GIT_EDITOR": "true"}
    repo.git("rebase", "-i", *arguments, env=editor, check=check)


def work(repo, name):
    """A commit that adds a file, with a finding on it."""
    commit = repo.commit({f"src/{name}.py": numbered(30, name)}, f"Add {name}")
    repo.add_finding(f"src/{name}.py:1", summary=name)
    return commit


@prepared
def topic(spooling):
    """On a branch of two commits, behind main by one."""
    spooling.git("switch", "-qc", "topic")
    work(spooling, "one")
    work(spooling, "two")
    spooling.git("switch", "-q", "main")
    spooling.commit({"NEWS.md": "News\n"}, "Move on")
    spooling.git("switch", "-q", "topic")
    spooling.run("update")
    return spooling


def ids(repo):
    return sorted(question["id"] for question in repo.questions(status="all"))


def test_the_hooks_alone_carry_a_note_through_an_amend(hooked):
    work(hooked, "one")
    hooked.commit({"src/one.py": numbered(50, "one")}, "Another subject", "--amend", "--reset-author")
    assert noted(hooked) == ["one"]
    assert noted(hooked, kind="drift") == ["src/one.py is new (50 lines)"]
    assert len(hooked.questions("drift", "all")) == 1


def test_a_chain_of_amends_is_one_rewrite(spooling):
    work(spooling, "one")
    for size in (40, 50, 60):
        spooling.commit({"src/one.py": numbered(size, "one")}, f"Size {size}", "--amend")
    spooling.run("update")
    assert noted(spooling) == ["one"]
    assert len(spooling.git("ls-tree", "-r", "coherence/data", "records/rewrite").splitlines()) == 1


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_rebase_is_spooled_once_and_repeats_no_question(topic, backend):
    asked = ids(topic)
    topic.git("rebase", backend, "main")
    assert spooled(topic).count("end\n") == 1
    assert ids(topic) == asked
    assert [noted(topic, f"HEAD~{back}") for back in range(3)] == [["two"], ["one"], []]


def test_the_hooks_alone_handle_a_rebase_that_ends_detached(hooked):
    hooked.git("switch", "-qc", "topic")
    work(hooked, "one")
    hooked.git("switch", "-q", "main")
    hooked.write(GROWN)
    hooked.git(
        "-c", "core.hooksPath=/dev/null", "-c", "hook.coherence-post-commit.enabled=false", "commit", "-qam", "Grow"
    )
    hooked.git("rebase", "--apply", "main", "topic")
    assert noted(hooked) == ["one"]
    assert drifted(hooked, "HEAD~") == ["src/parser.py"]


@pytest.mark.parametrize("verb", ["squash", "fixup"])
def test_a_squash_keeps_every_part_of_the_notes(topic, verb):
    work(topic, "three")
    asked = ids(topic)
    rebase(topic, f"2,3s/^pick/{verb}/", "main")
    assert ids(topic) == asked
    assert noted(topic) == ["one", "three", "two"]
    assert drifted(topic) == ["src/one.py", "src/three.py", "src/two.py"]
    assert noted(topic, "main") == []


def test_a_fixup_into_a_commit_that_stays_in_place(topic):
    rebase(topic, "2s/^pick/fixup/", "HEAD~2")
    topic.run("update")
    assert noted(topic) == ["one", "two"]


def test_a_closed_question_is_not_asked_again(topic):
    for question in topic.questions("drift"):
        topic.run("question", "close", question["id"], "--reason", "Known")
    topic.git("rebase", "main")
    topic.commit({}, "Reworded", "--amend")
    assert topic.questions("drift") == []


def test_a_dropped_commit_takes_its_notes_and_question_away(topic):
    rebase(topic, "1s/^pick/drop/", "main")
    assert [path for question in topic.questions("drift") for path in question["paths"]] == ["src/two.py"]
    assert (noted(topic), noted(topic, "main")) == (["two"], [])


@pytest.mark.parametrize(("conflicting", "survivor"), [("one", "two"), ("two", "one")])
@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_skipped_commit_leaves_its_notes_on_no_other(topic, backend, conflicting, survivor):
    topic.git("switch", "-q", "main")
    topic.commit({f"src/{conflicting}.py": "other = 1\n"}, "Get there first")
    topic.git("rebase", backend, "main", "topic", check=False)
    topic.git("rebase", "--skip")
    topic.run("update")
    assert (noted(topic), noted(topic, "main")) == ([survivor], [])


def test_a_resolved_conflict_keeps_the_note(topic):
    topic.git("switch", "-q", "main")
    topic.commit({"src/two.py": "other = 1\n"}, "Get there first")
    topic.git("rebase", "main", "topic", check=False)
    topic.commit({"src/two.py": "other = 1\n" + numbered(30, "two")}, "Resolved")
    topic.git("rebase", "--continue")
    topic.run("update")
    assert noted(topic) == ["two"]


def test_an_aborted_rebase_leaves_nothing(topic):
    before = topic.git("rev-parse", "coherence/data", "refs/notes/coherence")
    rebase(topic, "1s/^pick/edit/", "main")
    topic.commit(GROWN, "Amended", "--amend")
    topic.commit({"src/extra.py": numbered(40)}, "Extra")
    topic.run("status")
    topic.git("rebase", "--abort")
    assert spooled(topic) == ""
    topic.run("update")
    assert topic.git("rev-parse", "coherence/data", "refs/notes/coherence") == before


@pytest.mark.parametrize("base", ["main", "HEAD~2"])
def test_a_commit_added_at_a_stop_gets_its_own_note_and_no_other(topic, base):
    rebase(topic, "1s/^pick/edit/", base)
    topic.commit(GROWN, "Grow the parser")
    topic.git("rebase", "--continue")
    topic.run("update")
    assert [noted(topic, f"HEAD~{back}") for back in range(3)] == [["two"], [], ["one"]]
    assert drifted(topic, "HEAD~") == ["src/parser.py"]


def test_a_finding_written_at_a_stop_follows_the_amend_made_there(topic):
    rebase(topic, "1s/^pick/edit/", "main")
    topic.add_finding("src/one.py:2", summary="at the stop")
    topic.commit({"src/one.py": numbered(35, "one")}, "Amended", "--amend")
    topic.git("rebase", "--continue")
    topic.run("update")
    assert noted(topic, "HEAD~") == ["at the stop", "one"]


def test_update_refs_moves_a_stacked_branch_with_its_notes(topic):
    topic.git("branch", "lower", "HEAD~")
    asked = ids(topic)
    topic.git("rebase", "--update-refs", "main")
    assert ids(topic) == asked
    tip = topic.data_tip
    topic.git("switch", "-q", "lower")
    assert [question["paths"] for question in topic.questions("drift")] == [["src/one.py"]]
    assert (noted(topic), topic.data_tip) == (["one"], tip)


def test_pull_with_rebase_examines_what_came_and_carries_what_was_here(spooling):
    upstream = spooling.clone("upstream")
    upstream.commit(GROWN, "Grow the parser")
    work(spooling, "one")
    spooling.git("pull", "-q", "--rebase", str(upstream.path), "main")
    assert len(spooling.questions("drift", "all")) == 2
    assert (noted(spooling), drifted(spooling, "HEAD~")) == (["one"], ["src/parser.py"])


@pytest.mark.parametrize(
    ("mode", "names"),
    [
        ("spooling", ["src/reader.py"]),
        ("spooling", ["src/parser.py"]),
        ("spooling", ["src/lexer.py", "src/last.py"]),
        ("hooked", ["src/lexer.py"]),
    ],
)
def test_an_amended_rename_is_still_no_drift(request, mode, names):
    repo, current = request.getfixturevalue(mode), "src/reader.py"
    repo.git("mv", "src/parser.py", current)
    repo.commit({}, "Rename")
    for name in names:
        repo.run("update")
        (repo.path / current).rename(repo.path / name)
        repo.commit({}, f"Rename to {name}", "--amend")
        current = name
    assert repo.json("drift")["files"] == []
    assert repo.questions("drift") == []


def test_notes_of_rewritten_commits_can_be_rebuilt_from_the_records(topic):
    rebase(topic, "2s/^pick/fixup/", "main")
    topic.run("update")
    note = topic.note()
    topic.git("update-ref", "-d", "refs/notes/coherence")
    for file in topic.state_folder.glob("*.sqlite*"):
        file.unlink()
    topic.run("update")
    assert topic.note() == note != []
