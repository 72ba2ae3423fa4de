"""The docs in the loop: catch-up, branches, `status`, `why`, reviews, the API and agents."""

import itertools
import json

import pytest

from coherence_git import api
from coherence_git.services.agents.hook import respond
from tests.prepared import prepared

CODE = "import rows\n\n\ndef fetch_one(key):\n    return rows.get(key)\n\n\ndef drop_table():\n    rows.clear()\n"
RENAMED = CODE.replace("fetch_one", "fetch_row")
README = "# Shop\n\nCall `fetch_one()` for a row.\n\nCall `drop_table()` to start again.\n"
MENDED = README.replace("fetch_one", "fetch_row")
CHECK_OF_AN_EDIT = "coherence_git.features.docs.uncommitted.check_uncommitted"


@prepared
def bare_shop(empty):
    empty.commit({"README.md": README, "db.py": CODE}, "Start")
    return empty


@prepared
def shop(bare_shop):
    bare_shop.run("init", "--no-hooks")
    return bare_shop


def asked(repo):
    return repo.questions("stale-doc")


def known(repo):
    return [(each["path"], each["line"], each["text"]) for each in repo.json("why", ".")["docs"]]


def forget_cache(repo):
    for file in repo.state_folder.glob("index.sqlite*"):
        file.unlink()


def test_a_break_gets_a_note_line_and_a_question_that_quote_nothing(shop):
    commit = shop.commit({"db.py": RENAMED})

    [question] = asked(shop)

    assert question["text"] == (
        f"What should README.md now say at line 3? {commit[:7]} changed db.py, which put a symbol out of date."
    )
    [line] = shop.note(kind="stale-doc")
    assert (line["path"], line["lines"]) == ("README.md", [3, 3])
    assert "fetch_" not in shop.git("log", "-p", "coherence/data", "refs/notes/coherence")


@pytest.mark.parametrize(
    "mend",
    [
        {"README.md": MENDED},
        {"db.py": CODE},
        {"README.md": None},
        {"compat.py": "def fetch_one(key):\n    return db.fetch_row(key)\n"},
        {"README.md": README.replace("Call `fetch_one()` for a row.", "`fetch_one()` was removed.")},
        {".coherence-docs-baseline": "README.md\tsymbol\tfetch_one\n"},
        {".coherence.yaml": "docs:\n  exclude: [README.md]\n"},
    ],
)
def test_the_question_closes_when_the_problem_is_gone(shop, mend):
    shop.commit({"db.py": RENAMED})
    assert asked(shop)

    shop.commit(mend)

    assert (asked(shop), known(shop)) == ([], [])
    assert shop.note(kind="mended-doc")


def test_edits_that_mend_nothing_write_nothing(shop):
    shop.commit({"db.py": RENAMED})
    before = asked(shop)

    shop.commit({"README.md": "Intro\n\n" + README.replace("for a row", "to get one row")})
    shop.commit({"db.py": RENAMED + "# fetch_one is what it was called\n"})

    assert (asked(shop), shop.note(kind="stale-doc"), shop.note("HEAD~", "stale-doc")) == (before, [], [])
    assert known(shop) == [("README.md", 5, "fetch_one")]


def test_a_commit_that_takes_nothing_from_the_docs_is_not_checked(shop, monkeypatch):
    shop.commit({"db.py": CODE + "start = 1\n"})
    assert asked(shop) == []
    monkeypatch.setattr("coherence_git.features.docs.changes.check_change", lambda *_: pytest.fail("it was checked"))

    # The README has the word "start", but refers to nothing by it.
    shop.commit({"db.py": CODE, "CHANGELOG.md": "- Less state\n"})

    assert asked(shop) == []


def test_a_doc_has_one_question_until_its_last_problem_is_mended(shop):
    shop.commit({"db.py": RENAMED})
    [first] = asked(shop)
    shop.commit({"db.py": RENAMED.replace("drop_table", "drop_rows")})
    [second] = asked(shop)
    shop.commit({"README.md": MENDED})
    [third] = asked(shop)

    assert first["id"] == second["id"] == third["id"]
    assert ("lines 3 and 5?" in second["text"], "line 5?" in third["text"]) == (True, True)


def test_a_replacement_that_is_replaced_in_turn_is_no_longer_offered(shop):
    shop.commit({"db.py": RENAMED})
    assert shop.json("why", "README.md")["docs"][0]["replacement"] == "fetch_row"

    shop.commit({"db.py": CODE.replace("fetch_one", "get_row")})

    assert shop.json("why", "README.md")["docs"][0]["replacement"] is None


def test_a_value_is_told_from_an_equal_one(shop):
    doc = "`MAX_TRIES` is 3.\n\n`THEIR_LIMIT` is 3.\n"
    shop.commit({"net.md": doc, "net.py": "MAX_TRIES = 3\n"})
    shop.commit({"net.py": "MAX_TRIES = 5\n"})
    assert known(shop) == [("net.md", 1, "3")]

    shop.commit({"net.md": doc.replace("3", "5", 1)})

    assert asked(shop) == []


def test_the_question_follows_a_renamed_doc(shop):
    shop.commit({"db.py": RENAMED})
    shop.commit({"README.md": None, "docs/guide.md": README})

    assert [question["paths"] for question in asked(shop)] == [["docs/guide.md"]]


def test_a_question_that_a_person_closed_returns_only_with_news(shop):
    shop.commit({"db.py": RENAMED.replace("drop_table", "drop_rows")})
    shop.run("question", "close", asked(shop)[0]["id"], "--reason", "Later")
    shop.commit({"README.md": MENDED})
    assert asked(shop) == []

    shop.commit({"db.py": "def fetch_many(keys): ...\n"})

    assert len(asked(shop)) == 1


@pytest.mark.parametrize("merge", [["merge", "--no-ff", "topic"], ["merge", "--squash", "topic"]])
def test_a_break_counts_only_where_it_has_landed(shop, merge):
    shop.git("switch", "-qc", "topic")
    shop.commit({"db.py": RENAMED})
    [question] = asked(shop)
    shop.git("switch", "-q", "main")
    shop.commit({"other.txt": "a\n"})
    assert (asked(shop), known(shop)) == ([], [])

    shop.git(*merge, "--no-commit")
    shop.commit()

    assert [each["id"] for each in asked(shop)] == [question["id"]]


def test_a_mend_counts_only_where_it_has_landed(shop):
    shop.commit({"db.py": RENAMED})
    assert asked(shop)
    shop.git("switch", "-qc", "topic")
    shop.commit({"README.md": MENDED})
    assert asked(shop) == []
    shop.git("switch", "-q", "main")
    assert len(asked(shop)) == len(known(shop)) == 1


def test_a_merge_settles_what_each_side_says(shop):
    shop.commit({"db.py": RENAMED})
    assert asked(shop)
    shop.git("switch", "-qc", "topic")
    shop.commit({"db.py": RENAMED.replace("drop_table", "drop_rows")})
    assert asked(shop)
    shop.git("switch", "-q", "main")
    shop.commit({"README.md": MENDED})
    assert asked(shop) == []

    shop.git("merge", "--no-edit", "topic")

    [question] = asked(shop)
    assert "at line 5?" in question["text"]
    assert known(shop) == [("README.md", 5, "drop_table")]


def test_an_amend_that_takes_the_break_out_closes_the_question(shop):
    shop.commit({"db.py": RENAMED, "other.txt": "a\n"})
    assert asked(shop)

    shop.commit({"db.py": CODE}, "Change", "--amend")

    assert (asked(shop), shop.note(kind="stale-doc")) == ([], [])


def test_a_clone_without_the_words_reads_them_from_the_doc(shop):
    commit = shop.commit({"db.py": RENAMED})
    assert asked(shop)
    forget_cache(shop)
    assert f"README.md:3: `fetch_one` is no longer true of db.py (since {commit[:7]})" in shop.run("status").out
    forget_cache(shop)

    shop.commit({"compat.py": "def fetch_one(key): ...\n"})

    assert asked(shop) == []


def test_status_follows_what_was_wrong_at_set_up_without_another_check(bare_shop, monkeypatch):
    bare_shop.commit({"db.py": RENAMED})
    assert "1 place in 1 doc is out of date" in bare_shop.run("init", "--no-hooks").out
    monkeypatch.delattr("coherence_git.features.docs.check.check_tree")
    bare_shop.commit({"README.md": "Intro\n\n" + README})
    status = bare_shop.json("status")
    assert (status["docs"], asked(bare_shop)) == ({"problems": 1, "paths": ["README.md"]}, [])
    assert any(each["text"].startswith("README.md:5: ") for each in status["attention"])

    bare_shop.git("switch", "-qc", "topic")
    bare_shop.commit({"README.md": MENDED})
    assert bare_shop.json("status")["docs"]["problems"] == 0
    bare_shop.git("switch", "-q", "main")
    assert bare_shop.json("status")["docs"]["problems"] == 1


def test_why_shows_a_problem_from_both_ends_on_todays_line(shop):
    shop.commit({"db.py": RENAMED, "other.py": "a = 1\n"})
    shop.write({"README.md": "Intro\n\n" + README})

    found = {
        place: len(shop.json("why", place)["docs"]) for place in ("db.py", "other.py", "README.md:5", "README.md:3")
    }

    assert found == {"db.py": 1, "other.py": 0, "README.md:5": 1, "README.md:3": 0}
    assert "README.md:5: " in shop.run("why", "db.py").out


def test_a_review_warns_on_the_code_of_only_what_it_breaks(bare_shop):
    bare_shop.commit({"db.py": CODE.replace("drop_table", "drop_rows"), "docs/a.md": "Thé `fetch_one()`.\n"})
    bare_shop.commit({"db.py": "# Rows\n" + RENAMED.replace("drop_table", "drop_rows")})

    def review(format):
        return bare_shop.run("review", "HEAD~..HEAD", "--format", format, "--fail-on", "error").out

    [found] = json.loads(review("json"))["diagnostics"]
    assert (found["rule"], found["level"], found["path"], found["lines"]) == ("stale-doc", "warning", "db.py", [5, 5])
    assert found["message"].startswith("README.md:3 and docs/a.md:1: ")
    assert "+Call `fetch_row()` for a row." in review("markdown")
    [result] = json.loads(review("sarif"))["runs"][0]["results"]
    assert result["fixes"][0]["artifactChanges"][1] == {
        "artifactLocation": {"uri": "docs/a.md", "uriBaseId": "%SRCROOT%"},
        "replacements": [
            {
                "deletedRegion": {"startLine": 1, "startColumn": 6, "endColumn": 15},
                "insertedContent": {"text": "fetch_row"},
            }
        ],
    }
    on_code, _, on_doc = json.loads(review("rdjson"))["diagnostics"]
    assert "suggestions" not in on_code
    words = {"start": {"line": 1, "column": 7}, "end": {"line": 1, "column": 16}}
    assert (on_doc["location"]["path"], on_doc["suggestions"]) == ("docs/a.md", [{"range": words, "text": "fetch_row"}])


@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "cp1252")])
def test_a_doc_is_followed_however_it_was_saved(shop, newline, encoding):
    def saved(text):
        return text.replace("Shop", "Café").replace("\n", newline).encode(encoding)

    shop.commit({"README.md": saved(README)})
    shop.commit({"db.py": RENAMED})
    assert (len(asked(shop)), known(shop)) == (1, [("README.md", 3, "fetch_one")])
    assert "  +Call `fetch_row()` for a row.\n" in shop.run("review", "HEAD~..HEAD").out

    shop.commit({"README.md": saved(MENDED)})

    assert asked(shop) == []


def test_a_review_of_a_diff_warns_on_a_moved_file_and_on_a_new_dead_link(bare_shop):
    bare_shop.commit({"guide.md": "Read [the code](db.py).\n"})
    bare_shop.git("mv", "db.py", "rows.py")
    bare_shop.write({"README.md": README + "\nSee [more](docs/more.md).\n"})

    found = bare_shop.json("review", "--diff", "-", stdin=bare_shop.git("diff", "HEAD") + "\n")["diagnostics"]

    assert [(each["path"], each["lines"], each["docs"][0]["replacement"]) for each in found] == [
        ("README.md", [7, 7], None),
        ("rows.py", [1, 1], "rows.py"),
    ]


def test_a_lost_anchor_is_shown_on_its_heading(shop):
    guide = "# Guide\n\nFirst.\n\nSecond.\n\n## Set it up\n\nThird.\n"
    shop.commit({"guide.md": guide, "a [b] *c*/d e.md": "See [this](../guide.md#set-it-up).\n"})
    shop.commit({"guide.md": guide.replace("First", "1st").replace("Set it up", "Install")})

    [found] = shop.json("review", "HEAD~..HEAD")["diagnostics"]

    assert (found["path"], found["lines"]) == ("guide.md", [7, 7])
    assert [question["paths"] for question in asked(shop)] == [["a [b] *c*/d e.md"]]


def test_a_change_cannot_silence_its_own_review(bare_shop):
    silencers = {
        ".coherence-docs-baseline": "README.md\tsymbol\tfetch_one\n",
        ".coherence.yaml": "docs:\n  ignore: ['*']\n",
    }
    bare_shop.commit({"db.py": RENAMED} | silencers)
    bare_shop.commit({"db.py": RENAMED.replace("drop_table", "drop_rows")})

    counts = [len(bare_shop.json("review", span)["diagnostics"]) for span in ("HEAD~2..HEAD~", "HEAD~..HEAD")]

    assert counts == [1, 0]


def test_a_broken_baseline_stops_nothing(shop):
    shop.commit({".coherence-docs-baseline": "nonsense\n"})
    shop.commit({"db.py": RENAMED})

    assert "The docs were not checked" in shop.json("review", "HEAD~..HEAD")["remarks"][0]
    shop.run("status")
    assert ".coherence-docs-baseline:1" in shop.note(kind="skipped")[0]["summary"]


def test_the_api_needs_no_set_up(bare_shop):
    commit = bare_shop.commit({"db.py": RENAMED})
    bare_shop.write({"README.md": MENDED})
    repository = api.open_repository(bare_shop.path)

    [stale] = repository.docs()

    assert (stale.path, stale.line, stale.since, stale.replacement) == ("README.md", 3, commit, "fetch_row")
    assert repository.docs("HEAD~") == repository.docs(worktree=True) == []


def tell(repo, event, **fields):
    reply = respond({"hook_event_name": event, "cwd": str(repo.path), "session_id": "one", **fields})
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_an_agent_starts_with_the_stale_lines_of_its_instructions(shop):
    shop.commit({"CLAUDE.md": README, ".cursor/rules/db.mdc": "Start at `fetch_one()`.\n"})
    shop.write({"db.py": RENAMED})
    lines = ["CLAUDE.md:3", ".cursor/rules/db.mdc:1"]
    assert shop.json("brief")["stale_instructions"] == lines
    shop.commit()
    assert shop.json("brief")["stale_instructions"] == lines
    forget_cache(shop)

    assert "- CLAUDE.md:3: `fetch_one` was renamed to `fetch_row`" in tell(shop, "SessionStart")


def test_an_agent_is_told_of_the_other_docs_that_its_edit_outdates(shop, monkeypatch):
    def edit(text):
        shop.write({"db.py": text})
        return tell(shop, "PostToolUse", tool_name="Edit", tool_input={"file_path": "db.py"})

    assert "Lines of the docs that are now out of date:\n- README.md:3: `fetch_one` was renamed" in edit(RENAMED)
    shop.write({"moved.py": CODE})
    assert edit("") == ""
    monkeypatch.setattr(CHECK_OF_AN_EDIT, lambda *_: pytest.fail("it was checked"))
    assert edit("import moved\n") == edit(CODE.replace("key", "name")) == ""


def test_an_agent_is_told_when_a_renamed_name_leaves_its_last_caller(shop):
    def edit(path, text):
        shop.write({path: text})
        return tell(shop, "PostToolUse", tool_name="Edit", tool_input={"file_path": path})

    shop.commit({"use.py": "db.fetch_one(1)\n"})
    assert edit("db.py", RENAMED) == ""
    assert "README.md:3: `fetch_one` was renamed" in edit("use.py", "db.fetch_row(1)\n")


def test_what_an_agent_is_told_of_each_kind_of_edit(shop, monkeypatch):
    instructions = "Call `fetch_one()` and `drop_table()`. Run `src/main.py`.\n\nSee [the old page](gone.md).\n"
    instructions += "`MAX_TRIES` is 3. Mind `MAX_ROWS`.\n"
    files = {
        "AGENTS.md": instructions,
        "db.py": CODE,
        "use.py": "db.fetch_one(1)\ndb.fetch_one(2)\n",
        "limits.py": "MAX_ROWS = 5\nMAX_TRIES = 3\n",
        "app/src/main.py": "start()\n",
    }
    shop.commit(files | {"README.md": "# Shop\n"})
    sessions = map(str, itertools.count())

    def edit(path, text):
        shop.write({path: text})
        said = tell(shop, "PostToolUse", session_id=next(sessions), tool_name="Edit", tool_input={"file_path": path})
        shop.write(files)
        return said.splitlines()[1:]

    with monkeypatch.context() as patched:
        patched.setattr(CHECK_OF_AN_EDIT, lambda *_: pytest.fail("it was checked"))
        assert edit("use.py", "db.fetch_one(1)\n") == edit("use.py", "") == []
        assert edit("limits.py", "MAX_ROWS = 6\nMAX_TRIES = 3\n") == []
    assert edit("limits.py", "MAX_ROWS = 5\nMAX_TRIES = 4\n") == ["- AGENTS.md:4: `MAX_TRIES` is now 4, not 3"]
    assert edit("app/src/main.py", None) == ["- AGENTS.md:1: `app/src/main.py` was removed"]
    assert edit("AGENTS.md", instructions + "Or [this](new.md).\n") == ["- AGENTS.md:5: `new.md` does not exist"]
    assert edit("db.py", "") == ["- AGENTS.md:1: `drop_table` was removed from db.py"]
    shop.commit({".coherence.yaml": "docs:\n  exclude: [AGENTS.md]\n"})
    assert edit("db.py", "") == []
    shop.commit({".coherence.yaml": None})
    shop.git("sparse-checkout", "set", "--no-cone", "/*", "!/use.py")
    del files["use.py"]
    assert edit("db.py", "") == ["- AGENTS.md:1: `drop_table` was removed from db.py"]


def test_status_and_the_report_take_what_a_check_found(bare_shop, monkeypatch):
    bare_shop.commit({"db.py": RENAMED})
    bare_shop.run("init", "--no-hooks")
    forget_cache(bare_shop)
    assert bare_shop.json("status")["docs"]["problems"] == 0

    bare_shop.run("docs", "check", code=1)

    monkeypatch.setattr("coherence_git.features.docs.check.check_tree", lambda *_, **__: pytest.fail("it was checked"))
    assert bare_shop.json("status")["docs"]["problems"] == 1
    bare_shop.run("report", "--html", "page.html")
    assert "fetch_row" in (bare_shop.path / "page.html").read_text()


def test_an_agent_is_told_once_of_what_its_edit_outdates(shop, monkeypatch):
    shop.commit({"AGENTS.md": README})

    def edit(text):
        shop.write({"db.py": text})
        return tell(shop, "PostToolUse", tool_name="Edit", tool_input={"file_path": "db.py"})

    with monkeypatch.context() as patched:
        patched.setattr(CHECK_OF_AN_EDIT, lambda *_: pytest.fail("it was checked"))
        assert edit(CODE.replace("rows.clear()", "pass")) == ""
    assert "AGENTS.md:3: `fetch_one` was renamed" in edit(RENAMED)
    assert edit(RENAMED + "\n") == ""
