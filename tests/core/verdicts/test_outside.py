"""What a claim rests on beyond its citation."""

import pytest

from tests.prepared import prepared

LOOP = "net.py:12-15"


@prepared
def tries(project):
    return project.claim("fetch gives up after three attempts", LOOP)


def test_a_constant_changes_its_value(project, tries):
    commit = project.edit("MAX_TRIES = 3", "MAX_TRIES = 5")

    checked = project.checked(tries)

    assert (checked["state"], checked["verdict"], checked["reason"]) == ("fresh", "suspect", "MAX_TRIES: 3 -> 5")
    assert checked["since"]["id"] == commit
    [line] = project.repo.note(commit, "stale")
    assert (line["verdict"], line["path"], line["lines"]) == ("suspect", "net.py", [3, 3])
    assert project.in_doubt() == {tries}
    project.edit("MAX_TRIES = 5", "MAX_TRIES = 3")
    assert project.in_doubt() == set()


def test_a_constant_is_set_again_further_down(project):
    id = project.claim("MAX_TRIES limits the attempts", "net.py:3")
    project.edit("    return False\n", "    return False\n\n\nMAX_TRIES = 10\n")

    assert project.verdict(id) == ("suspect", "MAX_TRIES is set again: `MAX_TRIES = 10`")
    error = project.repo.json("review", "HEAD~..HEAD")["diagnostics"][0]
    assert (error["level"], error["path"], error["lines"], error["verdict"]) == ("error", "net.py", [19, 19], "suspect")


def test_a_function_that_the_claim_names(project):
    id = project.claim("fetch sleeps for as long as pause() says", "net.py:15")
    other = project.claim("fetch gets the url", "net.py:13")
    project.edit("attempt * 2", "attempt * 60")
    assert project.verdict(id) == ("suspect", "in `pause`, `return attempt * 2` -> `return attempt * 60`")
    project.edit("def pause(attempt):\n    return attempt * 60\n", "")
    assert project.verdict(id) == ("suspect", "`pause` is no longer defined")
    assert project.in_doubt() == {id} != {other}


def test_a_constant_in_another_file(project):
    project.repo.commit({"limits.py": "MAX_TRIES = 3\nOTHER = 1\n"})
    project.edit("MAX_TRIES = 3", "from limits import MAX_TRIES")
    id = project.claim("fetch gives up after three attempts", LOOP)
    assert project.in_doubt() == set()

    project.edit("OTHER = 1", "OTHER = 2", "limits.py")
    assert project.in_doubt() == set()
    commit = project.edit("= 3", "= 4", "limits.py")

    assert project.verdict(id) == ("suspect", "MAX_TRIES: 3 -> 4")
    assert project.in_doubt() == {id}
    assert [line["path"] for line in project.repo.note(commit, "stale")] == ["limits.py"]
    assert [each["path"] for each in project.repo.json("review", "HEAD~..HEAD")["diagnostics"]] == ["limits.py"]


@pytest.mark.parametrize(("value", "verdict"), [(3, "holds"), (4, "suspect")])
def test_a_constant_is_followed_into_another_file(project, tries, value, verdict):
    project.repo.write({"limits.py": f"MAX_TRIES = {value}\n"})
    project.edit("MAX_TRIES = 3", "from limits import MAX_TRIES")
    assert project.verdict(tries)[0] == verdict


def test_the_rest_of_the_function_comes_to_do_what_was_denied(project):
    id = project.claim("A successful get is not cached", "net.py:13-14")
    project.edit('    tally("fetch")\n', "    if url in cache:\n        return True\n")
    assert project.verdict(id) == ("suspect", 'new code mentions "cached": `if url in cache:`')


def test_what_a_branch_saw_is_no_change_on_another(project):
    project.repo.git("switch", "-qc", "topic")
    project.edit("MAX_TRIES = 3", "MAX_TRIES = 5")
    id = project.claim("fetch gives up after five attempts", LOOP)
    project.repo.git("switch", "-q", "main")
    assert project.verdict(id) == ("unknown", "from a branch not merged here")
    assert project.in_doubt() == set()

    project.repo.git("merge", "-q", "--squash", "topic")
    project.repo.commit()
    assert project.verdict(id)[0] == "holds"
    project.edit("MAX_TRIES = 5", "MAX_TRIES = 7")
    assert project.in_doubt() == {id}


def test_what_is_not_committed_is_no_change_at_head(project):
    project.repo.write({"net.py": (project.repo.path / "net.py").read_text().replace("= 3", "= 5")})
    project.repo.git("add", "net.py")
    id = project.claim("fetch gives up after five attempts", LOOP)
    assert (project.verdict(id), project.verdict(id, "--worktree")[0]) == (("unknown", "not committed yet"), "holds")


def test_a_confirmation_holds_for_both_values(project, tries):
    project.edit("MAX_TRIES = 3", "MAX_TRIES = 5")
    assert "what" in project.repo.run("finding", "confirm", tries, code=2).err
    project.repo.run("finding", "confirm", tries, "--reason", "It is about giving up")
    assert (project.verdict(tries)[0], project.verdict(tries, "--at", "HEAD~")[0]) == ("holds", "holds")


def test_a_retraction_travels_with_the_constant(project, tries):
    project.repo.git("switch", "-qc", "topic")
    project.edit("MAX_TRIES = 3", "MAX_TRIES = 5")
    project.repo.run("finding", "retract", tries, "--reason", "It is five now")
    project.repo.git("switch", "-q", "main")
    assert project.checked(tries)["status"] == "complete"

    project.repo.git("merge", "-q", "--squash", "topic")
    project.repo.write({"more.txt": "Squashed with other work\n"})
    project.repo.commit()

    assert project.checked(tries)["status"] == "retracted"


def test_no_record_quotes_the_new_code(project, tries):
    project.edit("MAX_TRIES = 3", "MAX_TRIES = 98765")
    [question] = project.repo.questions("stale")
    assert "98765" in project.repo.run("show", question["id"]).out
    assert project.repo.git("grep", "-c", "98765", "coherence/data", "refs/notes/coherence", check=False) == ""


@pytest.mark.parametrize("value", ["3 * 2", "settings.retries"])
def test_any_other_value_of_a_constant(project, tries, value):
    project.edit("MAX_TRIES = 3", f"MAX_TRIES = {value}")
    assert project.verdict(tries) == ("suspect", f"MAX_TRIES: 3 -> {value}")


def test_a_constant_that_has_moved_is_still_watched(project, tries):
    project.repo.write({"limits.py": "MAX_TRIES = 3\n", "other_limits.py": "MAX_TRIES = 30\n"})
    project.edit("MAX_TRIES = 3", "from limits import MAX_TRIES")
    assert project.in_doubt() == set()
    project.edit("= 3", "= 4", "limits.py")
    assert project.in_doubt() == {tries}
    project.edit("= 4", "= 3", "limits.py")
    project.edit("from limits", "from other_limits")
    assert project.verdict(tries) == ("suspect", "MAX_TRIES: 3 -> 30")


def test_without_the_blob_that_its_author_saw(project):
    text = (project.repo.path / "net.py").read_text()
    project.repo.write({"net.py": f"{text}# A draft\n"})
    id = project.claim("fetch gives up after three attempts", LOOP)
    project.repo.commit({"net.py": f"{text}# Done\n"})
    assert project.in_doubt() == set()

    project.edit("MAX_TRIES = 3", "MAX_TRIES = 6")

    assert project.verdict(id) == ("suspect", "MAX_TRIES: 3 -> 6")
    shallow = project.repo.clone("shallow", "--depth=1", "--no-single-branch")
    assert shallow.json("check")["findings"][0]["reason"] == "its commit is not in this shallow clone"
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.json("check", code=1)["findings"][0]["verdict"] == "suspect"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("def fetch", "def download", "`fetch` is no longer defined"),
        ("    return False\n", "    return False\n\n\ndef fetch(url):\n    pass\n", "`fetch` is defined again"),
    ],
)
def test_the_function_that_is_cited(project, tries, old, new, reason):
    project.edit(old, new)
    assert project.verdict(tries) == ("suspect", reason)


def test_why_shows_a_finding_at_the_line_that_its_alarm_names(project, tries):
    project.edit("MAX_TRIES = 3", "MAX_TRIES = 5")
    assert [each["id"] for each in project.repo.json("why", "net.py:3")["findings"]] == [tries]


def test_a_local_that_is_set_to_a_raw_string(project):
    project.repo.commit({"a.rs": 'fn f() {\n    let pattern = r#"a+"#;\n    start();\n    find(pattern);\n}\n'})
    id = project.claim('It finds `pattern`, which is "a+"', "a.rs:4")
    project.edit("a+", "b+", "a.rs")

    assert project.verdict(id) == ("suspect", 'pattern: r#"a+"# -> r#"b+"#')
