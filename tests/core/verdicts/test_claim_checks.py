"""Checks that belong to claims."""

import json

import pytest

from coherence_git.core.verdicts.derivation import derive
from coherence_git.core.verdicts.files import SourceFiles
from coherence_git.registry import open_workspace

SQLITE = "Only net.py uses sqlite3"


def add(project, claim, code=0):
    finding = {"summary": "About the network", "claims": [{"sources": ["net.py:1"], **claim}]}
    return project.repo.run("finding", "add", "--json", "-F", "-", stdin=json.dumps(finding), code=code)


def test_wordings(project):
    expected = {
        SQLITE: "no import of `sqlite3` in code, except in /net.py",
        "No other module imports sqlite3": "no import of `sqlite3` in code, except in /net.py",
        "The only module that imports sqlite3 is net.py": "no import of `sqlite3` in code, except in /net.py",
        "`sqlite3` is only imported by net.py.": "no import of `sqlite3` in code, except in /net.py",
        "Sleeping is rare; fetch() is the only caller of pause": "no `pause()` in code",
        "There is no call to eval": "no `eval()` in code",
        "There is no `pickle` in ui.py": "no `pickle` in /ui.py",
        "Nothing reads HTTP_PROXY": "no `HTTP_PROXY` in code and strings",
        "fetch never calls print": "no `print()` in /net.py, within fetch",
        "MAX_TRIES is 3, which is few": "`MAX_TRIES` is 3 in /net.py",
        "MAX_TRIES is 4 seconds": None,
        "Only net.py uses sqlite3 for writing": None,
        "Only administrators use sqlite3": None,
        "There is no reason to wait": None,
        "fetch never calls print when it is quiet": None,
    }
    with open_workspace(project.repo.path) as workspace:
        files = SourceFiles(workspace.store, workspace.view.snapshot)
        for text, start in expected.items():
            wordings = [check.wording for derived in derive(text, ["net.py"], files) for check in derived.checks[:1]]
            assert (text, [wording[: len(start or "")] for wording in wordings]) == (text, [start] if start else [])


def test_another_module_starts_to_use_it(project):
    id = project.claim(SQLITE, "net.py:1")
    project.repo.commit({"ui.py": '# Not sqlite3\nNAME = "sqlite3"\n', "tests/test_net.py": "import sqlite3\n"})
    assert project.in_doubt() == set()

    commit = project.repo.commit({"cache.py": "import os\nimport sqlite3\n"})
    project.repo.commit({"cache.py": "import os\nimport sqlite3\nimport re\n"})

    checked = project.checked(id)
    assert (checked["state"], checked["verdict"]) == ("fresh", "broken")
    assert (checked["reason"], checked["since"]["id"]) == ("cache.py:2 has `import sqlite3`", commit)
    assert project.in_doubt() == {id}
    assert [line["verdict"] for line in project.repo.note(commit, "stale")] == ["broken"]
    [error] = project.repo.json("review", f"{commit}^!")["diagnostics"][:1]
    assert (error["rule"], error["path"], error["lines"]) == ("stale", "cache.py", [2, 2])
    project.repo.commit({"cache.py": None})
    assert project.in_doubt() == set()


def test_the_working_tree_and_the_agent(project):
    id = project.claim(SQLITE, "net.py:1")
    project.repo.write({"cache.py": "import sqlite3\n"})
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(project.repo.path), "tool_name": "Write"}
    event["tool_input"] = {"file_path": str(project.repo.path / "cache.py")}

    assert (project.verdict(id)[0], project.verdict(id, "--worktree")[0]) == ("holds", "broken")
    assert f"{id} broken (cache.py:1 has" in project.repo.run("agent", "hook", stdin=json.dumps(event)).out


def test_the_allowed_file_may_be_renamed(project):
    id = project.claim(SQLITE, "net.py:1-16")
    project.repo.git("mv", "net.py", "network.py")
    project.repo.commit()
    assert project.verdict(id)[0] == "holds"


def test_a_stated_value(project):
    id = project.claim("MAX_TRIES is 3", "net.py:3")
    project.edit("MAX_TRIES = 3", "MAX_TRIES: int = 3")
    assert project.verdict(id) == ("holds", "only annotations changed")
    project.edit("int = 3", "int = 5")
    assert project.verdict(id) == ("broken", "MAX_TRIES: 3 -> 5 at net.py:3")


def test_a_derived_check_is_kept_only_if_it_passes(project):
    project.repo.commit({"cache.py": "import sqlite3\n"})
    result = add(project, {"text": SQLITE}).json
    assert result["warnings"] == [f'"{SQLITE}" gets no check, since cache.py:1 has `import sqlite3`.']
    assert project.verdict(result["ids"][0])[0] == "holds"
    said_twice = project.repo.json("finding", "add", "--summary", SQLITE.lower(), "--claim", SQLITE, "net.py:1")
    assert said_twice["warnings"] == result["warnings"]


def test_a_check_that_is_given(project):
    claim = {"text": "The database is plain sqlite3"}
    plain = add(project, claim).json["ids"]
    [id] = add(project, claim | {"check": {"kind": "forbid", "imports": "sqlalchemy"}}).json["ids"]
    project.repo.commit({"orm.py": "from sqlalchemy.orm import Session\n"})
    assert project.in_doubt() == {id} != set(plain)


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"kind": "forbid", "names": ["print()"]}, "its check fails already: ui.py:2 has `print(page)`"),
        ({"kind": "forbid", "nmes": ["print()"]}, "nmes"),
        ({"kind": "protect", "paths": ["net.py"]}, "that check is about a change"),
    ],
)
def test_a_bad_check_is_refused(project, check, cause):
    assert cause in add(project, {"text": "So", "check": check}, code=2).err
    assert project.repo.json("finding", "list")["findings"] == []


def test_confirming_makes_an_exception_and_keeps_the_check(project):
    id = project.claim(SQLITE, "net.py:1")
    project.repo.commit({"tools/dump.py": "import sqlite3\n"})
    assert "passes over tools/dump.py" in project.repo.run("finding", "confirm", id, "--reason", "A script").err
    assert project.in_doubt() == set()
    project.repo.commit({"cache.py": "import sqlite3\n"})
    assert project.verdict(id) == ("broken", "cache.py:1 has `import sqlite3`")


def test_a_check_does_not_fail_where_its_clean_up_has_not_landed(project):
    project.repo.commit({"cache.py": "import sqlite3\n"})
    project.repo.git("switch", "-qc", "topic")
    project.repo.commit({"cache.py": "import shelve\n"})
    id = project.claim(SQLITE, "net.py:1")
    project.repo.git("switch", "-q", "main")
    assert project.verdict(id) == ("unknown", "from a branch not merged here")


def test_a_citation_that_has_nothing_to_do_with_its_claim(project):
    warning = 'Nothing in net.py:1 matches "The -h flag prints help". Are those the right lines?'
    assert warning in add(project, {"text": "The -h flag prints help"}).err
    assert add(project, {"text": "The database is sqlite3"}).json["warnings"] == []
    assert add(project, {"text": "pause() grows linearly", "sources": ["net.py:7"]}).json["warnings"] == []


def test_a_second_offender_is_named_and_fails_its_own_review(project):
    id = project.claim(SQLITE, "net.py:1")
    project.repo.commit({"cache.py": "import sqlite3\n"})
    project.repo.commit({"dump.py": "import sqlite3\n", "ui.py": "def show():\n    sqlite3 = 1\n"})
    project.repo.commit({"cache.py": "import os\nimport sqlite3\n"})

    def errors(commit):
        return [each["path"] for each in project.repo.json("review", f"{commit}^!")["diagnostics"] if each["id"] == id]

    assert project.verdict(id) == ("broken", "cache.py:2 has `import sqlite3`; it also fails in dump.py")
    assert (errors("HEAD~"), errors("HEAD")) == (["dump.py"], [])


def test_a_value_that_is_false_as_it_is_written(project):
    [warning] = add(project, {"text": "MAX_TRIES is 7", "sources": ["net.py:3"]}).json["warnings"]
    assert warning.endswith("since net.py:3 has `MAX_TRIES = 3`.")


def test_a_choice_by_commit_does_not_weaken_a_check(project):
    id = project.claim("MAX_TRIES is 3", "net.py:3")
    commit = project.edit("= 3", "= 5")
    result = project.repo.json("finding", "confirm", "--commit", commit, "--reason", "Fine")
    assert (result["ids"], "its check fails" in result["passed_over"][0], project.in_doubt()) == ([], True, {id})


def test_the_listing_counts_as_the_json_does_where_no_cited_file_changed(project):
    repo = project.repo
    repo.commit({"limits.py": "MAX_PAGES = 5\n", "pager.py": "from limits import MAX_PAGES\n\nlast = MAX_PAGES\n"})
    project.claim(SQLITE, "net.py:1")
    project.claim("The last page is MAX_PAGES", "pager.py:3")
    project.claim("Pages are printed", "ui.py:2")
    repo.run("finding", "retract", project.claim("Pages are shown", "ui.py:1"), "--reason", "Wrong")
    repo.commit({"cache.py": "import sqlite3\n", "limits.py": "MAX_PAGES = 6\n"})

    assert repo.json("check", code=1)["verdicts"] == {"holds": 1, "touched": 0, "unknown": 0, "suspect": 1, "broken": 1}
    assert "3 findings: 1 holds, 1 suspect, 1 broken." in repo.run("check", code=1).out
