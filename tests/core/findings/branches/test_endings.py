"""Where a retraction or a supersession applies."""

import pytest

from tests.core.findings.branches.retries import (
    LIMIT,
    abandon_topic,
    doubted,
    net,
    on_topic,
    squash_topic,
    states,
    without_topic,
)
from tests.prepared import prepared


def retract(repo, id, *options):
    return repo.run("finding", "retract", id, "--reason", "Not so", *options)


def supersede(repo, id, summary="Retries stop after five"):
    return repo.add_finding(LIMIT, summary=summary, options=("--supersedes", id))


@pytest.mark.parametrize("tries", [5, None], ids=["changed", "gone"])
def test_a_retraction_travels_with_its_change(repo, three, tries):
    on_topic(repo, tries)
    assert "still stands on branches that lack the change" in retract(repo, three).out
    assert states(repo) == {}
    assert states(repo, "--at", "main") == {three: "fresh"}

    squash_topic(repo)

    assert states(without_topic(repo)) == states(repo) == {}
    assert (repo.json("status")["findings"], doubted(repo)) == (0, [])


def test_another_change_to_the_same_line_is_still_reported(repo, three):
    on_topic(repo, 5)
    retract(repo, three)
    abandon_topic(repo)

    repo.commit({"net.py": net(7)})

    for clone in (repo, without_topic(repo)):
        assert [each["id"] for each in clone.json("review", "HEAD~..HEAD")["diagnostics"]] == [three]
        assert (states(clone), doubted(clone)) == ({three: "changed"}, [three])


def test_a_finding_that_is_ended_elsewhere_is_shown_wherever_it_stands(repo, three):
    on_topic(repo, 5)
    five = supersede(repo, three)
    repo.git("switch", "-q", "main")
    repo.add_finding("net.py:1", summary="Written on main")

    assert {each["id"]: each["status"] for each in repo.json("finding", "list")["findings"]}[three] == "complete"
    assert [(each["id"], each["state"]) for each in repo.json("why", LIMIT)["findings"]] == [(three, "fresh")]
    assert three in [each["id"] for each in repo.json("brief")["findings"]]
    assert {each["id"]: each["state"] for each in repo.json("search", "retries")["findings"]} == {
        three: "fresh",
        five: "unknown",
    }
    assert three in repo.git("show", "coherence/data:understanding.md")


def test_it_stays_ended_once_its_change_has_been_there(repo, three):
    on_topic(repo, 5)
    retract(repo, three)
    squash_topic(repo)
    repo.commit({"net.py": net(7)})

    assert states(without_topic(repo)) == {}


def test_older_text_is_not_taken_for_the_change(repo):
    repo.commit({"net.py": net(5)})
    repo.commit({"net.py": net(3)})
    repo.commit({"net.py": net(5)})
    five = repo.add_finding(LIMIT)
    on_topic(repo, 3)
    retract(repo, five)
    repo.git("switch", "-qc", "release", "main~")
    repo.commit({"net.py": net(3) + "patched = True\n"})
    repo.run("update")
    repo.git("switch", "-q", "main")

    repo.git("merge", "-q", "--no-edit", "release")

    assert states(repo) == {five: "fresh"}


def test_a_squash_may_skip_the_code_that_was_confirmed(repo, three):
    on_topic(repo, 5)
    repo.run("finding", "confirm", three, "--reason", "Five is few too")
    repo.commit({"net.py": net(50)})
    retract(repo, three)

    squash_topic(repo)

    assert states(without_topic(repo)) == {}


def test_a_finding_whose_code_held_was_wrong_everywhere(repo, three):
    repo.git("switch", "-qc", "topic")
    repo.commit({"notes.txt": "Other work\n"})

    assert retract(repo, three, "--json").json["everywhere"]

    abandon_topic(repo)
    assert states(repo) == {}


def test_a_stale_finding_can_be_retracted_everywhere_after_all(repo, three):
    on_topic(repo, 5)
    retract(repo, three)

    retract(repo, three, "--everywhere")

    assert states(repo, "--at", "main") == {}


def test_an_ending_in_the_working_tree_waits_for_the_commit(repo, three):
    repo.write({"net.py": net(5)})

    assert "until your edit is committed" in retract(repo, three).out

    assert (states(repo), states(repo, "--worktree")) == ({three: "fresh"}, {})
    assert repo.json("why", LIMIT)["findings"] == []
    repo.git("stash")
    assert states(repo, "--worktree") == {three: "fresh"}
    repo.git("stash", "pop")
    repo.commit()
    assert (states(repo), doubted(repo), repo.note(kind="stale")) == ({}, [], [])


def test_a_successor_that_is_edited_before_the_commit_still_takes_over(repo, three):
    repo.write({"net.py": net(5)})
    five = supersede(repo, three)

    repo.commit({"net.py": net(6)})

    assert states(repo) == {five: "changed"}


def test_a_review_leaves_out_what_the_target_has_ended_since_the_fork(repo, three):
    on_topic(repo, 7)
    repo.git("switch", "-q", "main")
    repo.commit({"net.py": net(5)})
    retract(repo, three)

    assert repo.json("review", "main..topic")["diagnostics"] == []


@pytest.mark.parametrize(
    "removed", [net(None), net(3).replace("MAX_TRIES = 3", "import socket")], ids=["line", "other"]
)
def test_another_way_of_removing_the_code_is_still_reported(repo, three, removed):
    repo.git("switch", "-qc", "topic")
    repo.commit({"net.py": None})
    retract(repo, three)
    abandon_topic(repo)

    repo.commit({"net.py": removed})

    assert [each["id"] for each in repo.json("review", "HEAD~..HEAD")["diagnostics"]] == [three]


def test_a_backport_of_the_commit_that_it_was_written_on_brings_nothing(repo, three):
    repo.git("branch", "release")
    repo.commit({"net.py": net(5), "only_here.py": "NEW = 1\n"})
    unrelated = repo.commit({"notes.txt": "Worth a backport\n"}, "Take notes")
    retract(repo, three)
    newer = repo.add_finding("only_here.py:1")
    repo.git("switch", "-q", "release")
    repo.commit({"version.txt": "1.0\n"})

    repo.git("cherry-pick", unrelated)

    assert states(repo) == {three: "fresh", newer: "unknown"}
    assert repo.note(kind="retraction")
    repo.commit({"net.py": net(9)})
    assert states(repo)[three] == "changed"


@pytest.mark.parametrize(("amended", "expected"), [(3, ["fresh"]), (6, [])])
def test_it_follows_an_amend_that_keeps_a_change(project, amended, expected, in_process):
    project.commit({"net.py": net(3)})
    project.git("config", "coherence.wait", "true")
    project.run("init")
    three = project.add_finding(LIMIT)
    project.commit({"net.py": net(5), "notes.txt": "More\n"})
    retract(project, three)

    project.commit({"net.py": net(amended)}, "Amended", "--amend")

    assert list(states(project).values()) == expected


@pytest.mark.parametrize("end", [retract, supersede])
def test_ending_a_finding_whose_code_is_not_here_leaves_it_where_its_code_is(repo, end):
    repo.git("branch", "release")
    repo.commit({"net.py": net(5)})
    five = repo.add_finding(LIMIT)
    repo.git("switch", "-q", "release")

    end(repo, five)

    assert five not in states(repo)
    assert states(repo, "--at", "main")[five] == "fresh"


def test_a_shallow_clone_does_not_bring_superseded_findings_back(repo, three):
    repo.commit({"net.py": net(5)})
    five = supersede(repo, three)
    repo.commit({"net.py": net(7)})
    seven = supersede(repo, five, "Retries stop after seven")
    repo.commit({"notes.txt": "More\n"})

    clone = repo.clone("shallow", "--depth=1", "--no-single-branch")

    assert (states(clone), clone.json("status")["findings"]) == ({seven: "fresh"}, 1)


class TestRestore:
    def test_it_undoes_a_retraction_in_every_clone(self, repo, three):
        retract(repo, three)

        assert repo.json("finding", "restore", three, "--reason", "It was right")["restored"]

        assert states(without_topic(repo)) == states(repo) == {three: "fresh"}
        assert repo.json("status")["findings"] == 1
        assert [line["summary"] for line in repo.note(kind="restoration")] == ["It was right"]

    def test_it_can_be_retracted_again(self, repo, three):
        retract(repo, three)
        repo.run("finding", "restore", three, "--reason", "It was right")

        retract(repo, three)

        assert (states(repo), repo.json("status")["findings"]) == ({}, 0)

    def test_a_live_finding_is_left_as_it_is(self, repo, three):
        tip = repo.data_tip

        assert not repo.json("finding", "restore", three, "--reason", "Just in case")["restored"]

        assert repo.data_tip == tip


class TestTwoSuccessors:
    @prepared
    def successors(self, repo, three):
        first = supersede(repo, three, "It gives up early")
        added = repo.run(
            "finding", "add", "-m", "There is a cap", "--claim", "So", LIMIT, "--supersedes", three, "--json"
        )
        assert f"already superseded by {first}" in added.err
        return {first, added.json["ids"][0]}

    def test_they_are_pointed_out(self, repo, three, successors):
        [question] = repo.questions("conflict")
        [conflict] = repo.json("conflicts")["conflicts"]

        assert (set(question["about"]), set(conflict["findings"])) == (successors, successors)
        assert f"Both supersede {three}" in question["text"]
        assert (conflict["kind"], conflict["question"]) == ("successors", question["id"])

    def test_until_one_is_retracted(self, repo, successors):
        retract(repo, min(successors))

        assert repo.questions("conflict") == repo.json("conflicts")["conflicts"] == []

    def test_or_somebody_says_that_both_hold(self, repo, successors):
        repo.run("question", "close", repo.questions("conflict")[0]["id"], "--reason", "Both hold")

        assert repo.questions("conflict") == repo.json("conflicts")["conflicts"] == []

    def test_a_chain_is_not(self, repo, three):
        supersede(repo, supersede(repo, three), "Retries are few")

        assert repo.questions("conflict") == []
