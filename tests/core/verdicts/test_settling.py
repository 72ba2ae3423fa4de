"""Reading alarms, and settling them."""

import json
import sys

import pytest

from tests.prepared import prepared


@prepared
def alarms(project):
    """Three alarms from two commits, after a commit that edits the same lines to no effect; and a touched finding."""
    ids = [
        project.claim("The pause doubles with each attempt", "net.py:6-7"),
        project.claim("fetch returns True when get succeeds", "net.py:13-14"),
        project.claim("fetch returns False in the end", "net.py:16"),
        project.claim("fetch loops over range(MAX_TRIES)", "net.py:11-12"),
    ]
    project.edit("def pause(attempt):", "def pause(attempt: int) -> int:", message="Add types")
    project.edit('tally("fetch")', 'tally("get")', message="Rename a counter")
    project.first = project.edit("attempt * 2", "attempt * 3", message="Wait longer")
    project.repo.write({"net.py": (project.repo.path / "net.py").read_text().replace("True", "1")})
    project.second = project.edit("return False", "return 0", message="Return numbers")
    project.edit("attempt * 3", "attempt * 3  # Seconds", message="Name the unit")
    return ids


def test_alarms_are_grouped_by_the_commit_behind_them(project, alarms):
    lines = project.repo.run("check", code=1).out.splitlines()

    groups = {line[:7]: position for position, line in enumerate(lines) if "(" in line and line[0] != " "}
    assert groups.keys() == {project.first[:7], project.second[:7]}
    assert lines[groups[project.first[:7]] + 1 :][:2] == [
        f"  {alarms[0]} suspect The pause doubles with each attempt",
        "    net.py:7: `return attempt * 2` -> `return attempt * 3`",
    ]
    assert lines[-2:] == ["4 findings: 1 touched, 3 suspect.", "Next: git coherence finding confirm --patch"]
    assert project.checked(alarms[0])["citations"][0]["commit"]["subject"] == "Wait longer"


def test_blame_passes_over_a_branch_that_lacks_the_change(project):
    id = project.claim("The pause doubles with each attempt", "net.py:6-7")
    project.repo.git("branch", "side")
    guilty = project.edit("attempt * 2", "attempt * 3")
    project.repo.git("switch", "-q", "side")
    for number in range(4):
        project.edit("    return False\n", f"    note({number})\n    return False\n")
    project.repo.git("switch", "-q", "main")
    project.repo.git("merge", "-q", "--no-edit", "side")
    assert project.checked(id)["since"]["id"] == guilty


def test_many_alarms_fit_on_two_screens(project):
    project.repo.commit({"table.py": "".join(f"size_{n} = {n}\n" for n in range(60))})
    findings = (
        {"summary": f"Size {n}", "claims": [{"text": "So", "sources": [f"table.py:{n + 1}"]}]} for n in range(60)
    )
    project.repo.run("finding", "add", "-F", "-", stdin="\n".join(map(json.dumps, findings)))
    project.repo.commit({"table.py": "".join(f"size_{n} = {n + 100}\n" for n in range(60))})

    lines = project.repo.run("check", code=1).out.splitlines()

    assert len(lines) < 60 and "  and 36 more" in lines


def test_fail_on(project):
    project.claim("fetch loops over range(MAX_TRIES)", "net.py:11-12")

    def codes():
        choices = ([], *(["--fail-on", verdict] for verdict in ("touched", "suspect", "broken")))
        return [project.repo.run("check", *options, code=None).code for options in choices]

    project.edit('tally("fetch")', 'tally("fetch")  # Once')
    assert codes() == [1, 0, 0, 0]
    project.edit('"fetch"', '"get"')
    assert codes() == [1, 1, 0, 0]
    project.repo.commit({".coherence.yaml": "check:\n  fail_on: suspect\n"})
    assert codes() == [0, 1, 0, 0]
    project.edit("MAX_TRIES = 3", "MAX_TRIES = 4")
    assert codes() == [1, 1, 1, 0]


def test_touched_is_shown_as_such_and_asks_nothing(project):
    id = project.claim("fetch loops over range(MAX_TRIES)", "net.py:11-12")
    commit = project.edit('"fetch"', '"get"')
    repo = project.repo

    brief = repo.json("brief", "net.py")
    assert ([each["verdict"] for each in brief["findings"]], brief["stale"]) == (["touched"], [])
    assert "; touched)" in brief["text"] and "1 finding (1 touched)" in repo.run("status").out
    assert (
        repo.json("why", "net.py")["findings"][0]["verdict"] == repo.json("search", "loops")["findings"][0]["verdict"]
    )
    assert f"{id} touched" in repo.run("why", "net.py").out
    assert [(each["rule"], each["level"]) for each in repo.json("review", "HEAD~")["diagnostics"]] == [
        ("touched", "notice")
    ]
    assert (project.in_doubt(), repo.note(commit, "stale"), repo.json("status")["stale_findings"]) == (set(), [], 1)


def test_confirming_many_by_id_is_all_or_nothing(project, alarms):
    assert "--reason" in project.repo.run("finding", "confirm", *alarms[:2], code=2).err
    project.repo.run("finding", "confirm", alarms[0], "f-none", "--reason", "Fine", code=2)
    assert project.in_doubt() == set(alarms[:3])
    assert project.repo.json("finding", "confirm", *alarms[:2], "--reason", "Fine")["ids"] == alarms[:2]
    assert project.in_doubt() == {alarms[2]}


def test_confirming_by_commit_and_by_verdict(project, alarms):
    def confirmed(*options):
        return set(project.repo.json("finding", "confirm", *options, "--reason", "Fine")["ids"])

    assert confirmed("--commit", project.second) == set(alarms[1:3])
    assert confirmed("--verdict", "touched") == {alarms[3]}
    assert confirmed("--verdict", "suspect") == {alarms[0]}
    project.repo.run("check")


def test_a_selection_passes_over_what_is_gone(project, alarms):
    lost = project.claim("show prints the page", "ui.py:1-2")
    project.repo.commit({"ui.py": None})
    result = project.repo.json("finding", "confirm", "--verdict", "suspect", "--reason", "Fine")
    assert (len(result["ids"]), result["passed_over"][0].startswith(f"{lost}: ui.py:1-2 is gone")) == (3, True)


def test_the_walk(project, alarms):
    def walk(answers):
        return project.repo.run("finding", "confirm", "--patch", "--json", stdin=answers)

    shown = walk("?\nq\n")
    assert "(1/3) Does it still hold [y,r,n,a,q,?]? " in shown.err and "r - it no longer holds" in shown.err
    assert shown.json == {"confirmed": [], "retracted": [], "left": 3}
    assert walk("n\n").json["left"] == 3
    # The two commits may share a second, and then either comes first.
    is_pause_first = alarms[0] in shown.err
    result = walk("r\nIt triples\na\n" if is_pause_first else "a\nr\nIt triples\n").json
    assert (set(result["confirmed"]), result["retracted"], result["left"]) == (set(alarms[1:3]), alarms[:1], 0)
    assert project.in_doubt() == set()


def investigate(project, tmp_path, reply):
    """Run one cycle on the stale question with a stand-in. Returns the cycle, and what the stand-in was told."""
    script, told = tmp_path / "investigator.py", tmp_path / "told.json"
    script.write_text(f"import sys\nopen({str(told)!r}, 'w').write(sys.stdin.read())\nprint({json.dumps(reply)!r})\n")
    project.repo.git("config", "coherence.investigator", f"{sys.executable} {script}")
    [cycle] = project.repo.json("cycle", "--question", project.repo.questions("stale")[0]["id"])["cycles"]
    return cycle, json.loads(told.read_text())


def evidence(cite="net.py:7", quote="attempt * 3", **fields):
    return {
        "summary": "It grows",
        "claims": [{"text": "It triples", "sources": [{"cite": cite, "quote": quote}]}],
        **fields,
    }


@prepared
def pause(project):
    id = project.claim("The pause grows with each attempt", "net.py:6-7")
    project.edit("attempt * 2", "attempt * 3", message="Wait longer")
    return id


def test_an_investigator_confirms(project, tmp_path, pause):
    cycle, told = investigate(project, tmp_path, evidence(confirms=[pause]))

    [doubt] = told["doubts"]
    assert (doubt["id"], doubt["since"]["subject"]) == (pause, "Wait longer")
    assert "+    return attempt * 3" in doubt["citations"][0]["diff"] and "confirms" in told["reply_schema"]["required"]
    assert (cycle["status"], cycle["finding"], project.in_doubt()) == ("complete", pause, set())
    assert len(project.repo.json("finding", "list")["findings"]) == 1


def test_an_investigator_supersedes(project, tmp_path, pause):
    cycle, _ = investigate(project, tmp_path, evidence(supersedes=pause))
    assert (project.checked(pause)["superseded_by"], project.in_doubt()) == (cycle["finding"], set())


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (evidence(quote="attempt * 2"), "is not in net.py:7"),
        (evidence("net.py:1", "import"), "no claim quotes net.py:7"),
    ],
)
def test_a_confirmation_needs_true_evidence_from_the_changed_file(project, tmp_path, pause, reply, error):
    cycle, told = investigate(project, tmp_path, reply | {"confirms": [pause]})
    assert (cycle["status"], error in told["errors"][0], project.in_doubt()) == ("blocked", True, {pause})


def test_an_investigator_cannot_confirm_against_a_check(project, tmp_path):
    id = project.claim("MAX_TRIES is 3", "net.py:3")
    project.edit("= 3", "= 5")
    cycle, told = investigate(project, tmp_path, evidence("net.py:3", "MAX_TRIES", confirms=[id]))
    assert (cycle["status"], "its check fails" in told["errors"][0]) == ("blocked", True)


def test_lost_code_is_not_pinned_to_whatever_an_investigator_quotes(project, tmp_path):
    id = project.claim("show prints the page", "ui.py:1-2")
    project.repo.commit({"ui.py": None})
    cycle, told = investigate(project, tmp_path, evidence("net.py:1", "import", confirms=[id]))
    assert (cycle["status"], "no claim quotes code that is like it" in told["errors"][0]) == ("blocked", True)
