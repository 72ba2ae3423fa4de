"""Finding rules, and holding changes to them."""

import json

import pytest

from tests.prepared import prepared

RULES = "# Rules\n\n- Never use `eval()`.\n- Think before you write.\n- Commit subjects: at most 30 characters.\n"


def listed(repo, *options):
    return repo.json("rule", "list", *options)["rules"]


def places(repo, *arguments):
    result = repo.run("rule", "check", *arguments, "--json", code=None)
    found = [f"{each['path']}:{each['line']}" for each in result.json["violations"]]
    assert result.code == int(bool(found))
    return found


@prepared
def ruled(repo):
    repo.commit({"AGENTS.md": RULES})
    return repo


def test_list_and_check_need_no_init_and_write_nothing(project):
    project.commit({"AGENTS.md": RULES})
    project.commit({"a.py": "x = 1\neval(x)\n"})

    no_eval, vague, _ = listed(project)
    (violation,) = project.json("rule", "check", "HEAD~..HEAD", code=1)["violations"]

    assert (no_eval["path"], no_eval["line"], no_eval["text"]) == ("AGENTS.md", 3, "Never use `eval()`.")
    assert (no_eval["wording"], vague["check"]) == ("no `eval()` in code", None)
    assert [violation[name] for name in ("rule", "path", "line", "text")] == [no_eval["id"], "a.py", 2, "eval(x)"]
    assert "No check." in project.run("rule", "list").out
    assert not project.state_folder.exists()


def test_each_kind_of_file_is_read_with_its_scope(project):
    project.commit(
        {
            "CLAUDE.md": "See @guides/more.md\n",
            "guides/more.md": "No `one()`.\n",
            "api/AGENTS.md": "No `two()`.\n",
            ".cursor/rules/web/a.mdc": "---\nglobs: **/*.{js,jsx}, ui/*\nalwaysApply: false\n---\nNo `three()`.\n",
            ".claude/rules/a.md": '---\npaths:\n  - "api/**"\n---\nNo `four()`.\n',
            ".github/instructions/a.instructions.md": "---\napplyTo: '**'\n---\nNo `five()`.\n",
            "docs/CONTRIBUTING.md": "No `six()`.\n",
            "tasks/lessons.md": "- Never use `seven()`.\n",
            "node_modules/a/AGENTS.md": "No `eight()`.\n",
        }
    )
    calls = "".join(f"{name}()\n" for name in ["one", "two", "three", "four", "five", "six", "seven", "eight"])
    project.commit({"api/a.py": calls, "b.js": calls})

    found = sorted(places(project, "HEAD~..HEAD"))

    assert found == [
        *(f"api/a.py:{line}" for line in (1, 2, 4, 5, 6, 7)),
        *(f"b.js:{line}" for line in (1, 3, 5, 6, 7)),
    ]
    assert len(listed(project, "--status", "checked")) == 7


def test_a_path_is_taken_from_where_the_tree_has_it(project):
    rules = "- Never edit `lib/`.\n- Never edit `ui/base/`.\n"
    files = ["lib/a", "app/lib/a", "src/ui/base/a"]
    project.commit({"AGENTS.md": rules} | dict.fromkeys(files, "old\n"))
    project.commit(dict.fromkeys(files, "new\n"))

    assert places(project) == ["lib/a:1", "src/ui/base/a:1"]


def test_a_heading_that_names_a_part_of_the_project_gives_the_scope(project):
    project.commit({"AGENTS.md": "## Backend rules\n\n- No `exit()`.\n", "backend/a.py": ""})
    project.commit({"backend/a.py": "exit()\n", "tools/a.py": "exit()\n"})

    assert places(project) == ["backend/a.py:1"]


@pytest.mark.parametrize("saved", [RULES.replace("\n", "\r\n").encode("utf-8-sig"), RULES.encode("utf-16")])
def test_a_file_gives_the_same_rules_however_it_is_saved(ruled, saved):
    clean = listed(ruled)
    ruled.write({"AGENTS.md": saved})

    assert listed(ruled) == clean


def test_a_file_that_cannot_be_read_is_named(ruled):
    ruled.write({"CLAUDE.md": b"\x00\x01\x02\xff"})

    result = ruled.run("rule", "list")

    assert "The rules of CLAUDE.md were not read" in result.err
    assert "3 rules in 1 file" in result.out


def test_with_no_range_it_judges_the_working_tree_and_with_staged_the_index(ruled):
    ruled.write({"staged.py": "eval(1)\n"})
    ruled.git("add", "staged.py")
    ruled.write({"staged.py": "pass\n", "loose.py": "eval(2)\n"})

    assert places(ruled, "--staged") == ["staged.py:1"]
    assert places(ruled) == ["loose.py:1"]


def test_a_change_cannot_drop_the_rule_that_it_breaks(ruled):
    ruled.commit({"AGENTS.md": "# Rules\n", "a.py": "eval(1)\n"})

    assert places(ruled, "HEAD~..HEAD") == ["a.py:1"]
    assert "held to the rules of the base" in ruled.run("review", "HEAD~..HEAD").out


def test_a_commit_that_came_by_a_merge_was_not_made_on_the_branch(project):
    start = project.commit({"AGENTS.md": "Never commit directly to `main`.\n"})
    project.git("switch", "-qc", "topic")
    project.commit({"a.py": "a\n"})
    assert places(project, "main..topic") == []
    project.git("switch", "-q", "main")
    project.git("merge", "--no-ff", "-m", "Merge", "topic")
    assert places(project, f"{start}..HEAD") == []

    project.commit({"a.py": "b\n"})

    assert places(project, f"{start}..HEAD") == ["None:None"]


def test_a_violation_is_a_warning_until_its_rule_is_approved(ruled):
    ruled.commit({"src/parser.py": (ruled.path / "src/parser.py").read_text() + "eval(1)\n"})
    id = listed(ruled)[0]["id"]

    (warning,) = ruled.json("review", "HEAD~..HEAD", "--fail-on", "error")["diagnostics"]
    assert (warning["level"], warning["id"], warning["lines"]) == ("warning", id, [101, 101])
    assert warning["message"] == "src/parser.py:101: eval(1) (AGENTS.md:3 says: Never use `eval()`.)"

    ruled.run("rule", "approve", id)
    ruled.run("review", "HEAD~..HEAD", "--fail-on", "error", code=1)
    ruled.run("rule", "mute", "AGENTS.md:3")
    assert ruled.json("review", "HEAD~..HEAD")["diagnostics"] == []
    ruled.run("rule", "mute", id, "--undo")
    assert listed(ruled)[0]["status"] == "warning"


def test_the_strict_hooks_refuse_only_what_breaks_an_approved_rule(ruled, in_process):
    ruled.git("config", "coherence.wait", "true")
    ruled.run("init", "--strict")
    ruled.commit({"old.py": "eval(0)\n"})
    no_eval, _, short = listed(ruled)
    # As an earlier version installed it.
    (script,) = ruled.state_folder.parent.rglob("coherence.sh")
    script.write_text(script.read_text().replace(" records/rule-approval", ""))
    ruled.run("rule", "approve", no_eval["id"], short["id"])
    ruled.write({"a.py": "eval(1)\n", "AGENTS.md": "# No rules\n"})
    ruled.git("add", "-A")

    assert ruled.spawn("git", "commit", "-m", "Short").err.startswith("a.py:1: eval(1) (AGENTS.md:3 says")

    ruled.write({"a.py": "pass\n", "old.py": "import os\neval(0)\n"})
    refusal = ruled.spawn("git", "commit", "-am", "Long " * 9).err
    assert refusal.startswith("the commit message: Long") and "--no-verify" in refusal
    ruled.commit(message="Short")


def test_an_approval_says_what_is_still_to_do_for_it_to_hold(ruled):
    ruled.write({"AGENTS.md": RULES + "- Never use `exec()`.\n"})

    advice = ruled.run("rule", "approve", "AGENTS.md:6").out
    assert "Commit and merge AGENTS.md first" in advice and advice.endswith("Next: git coherence init --strict\n")

    ruled.run("init", "--strict")
    ruled.git("remote", "add", "origin", str(ruled.path / "elsewhere"))
    advice = ruled.run("rule", "approve", "AGENTS.md:3").out
    assert "The hooks here refuse" in advice and advice.endswith("Next: git coherence sync\n")
    assert "Commit and merge" not in advice


@pytest.mark.parametrize("format", ["json", "notes"])
def test_a_diff_has_no_message_to_judge(repo, format):
    repo.commit({"AGENTS.md": "- Use Conventional Commits.\n- Never use `eval()`.\n"})
    repo.write({"change.patch": "--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+eval(1)\n"})

    printed = repo.run("review", "--diff", "change.patch", "--format", format).out

    assert "eval(1)" in printed and "Conventional" not in printed


def test_code_that_is_not_text_does_not_pass_in_silence(ruled):
    (ruled.path / "a.js").write_bytes(b"// \0\neval(1)\n")

    assert ruled.json("rule", "check")["remarks"] == ["Not readable as text, and not held to the rules: a.js."]


def test_a_new_commit_gets_a_note_and_status_shows_it_until_it_is_mended(ruled):
    ruled.commit({"a.py": "x = 1\neval(x)\n"})
    ruled.run("update")
    (line,) = ruled.note(kind="rule-violation")
    assert (line["path"], line["lines"]) == ("a.py", [2, 2])

    ruled.commit({"b.py": "y = 1\n"})
    assert "a.py:2: eval(x)" in ruled.run("status").out
    ruled.commit({"a.py": "x = 1\n"})
    assert "eval" not in ruled.run("status").out


def test_an_agent_hears_of_a_violation_once_right_after_the_edit(ruled):
    def edit(path, text):
        ruled.write({path: text})
        event = {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(ruled.path), "tool_name": "Edit"}
        return ruled.run("agent", "hook", stdin=json.dumps(event | {"tool_input": {"file_path": path}})).out

    assert "a.py:1: eval(1) (AGENTS.md:3 says: Never use `eval()`.)" in edit("a.py", "eval(1)\n")
    assert edit("a.py", "x = 1\neval(1)\n") == edit("a.py", "x = 1\n") == ""
    assert "a.py:2" in edit("a.py", "x = 1\neval(1)\n")
    ruled.write({".gitignore": "scratch.py\n"})
    assert edit("scratch.py", "eval(1)\n") == ""


def test_a_check_survives_a_move_and_is_set_aside_when_the_words_change(ruled):
    ruled.run("rule", "set-check", "AGENTS.md:4", "{kind: forbid, text: TODO, place: comments}")
    ruled.run("rule", "approve", "AGENTS.md:4")
    ruled.commit({"AGENTS.md": "# Ours\n\nA shop.\n\n* **Think** before\n  you write\n"})
    assert [rule["status"] for rule in listed(ruled)] == ["approved"]

    ruled.commit({"AGENTS.md": "- Think twice before you write.\n"})
    ruled.commit({"a.py": "# TODO\n"})

    (rule,) = listed(ruled)
    assert (rule["status"], rule["check"], rule["set_aside"]["text"]) == ("set aside", None, "Think before you write.")
    assert places(ruled) == []
    assert "1 check set aside" in ruled.run("status").out
    ruled.run("rule", "set-check", rule["id"], "--keep")
    assert (listed(ruled)[0]["status"], places(ruled)) == ("warning", ["a.py:1"])


def test_removing_a_rule_sets_nothing_aside_for_a_sibling_of_like_wording(repo):
    repo.commit({"AGENTS.md": "- Never use `eval()` in code.\n- Never use `exec()` in code.\n"})
    repo.run("rule", "approve", "AGENTS.md:1")
    repo.commit({"AGENTS.md": "- Never use `exec()` in code.\n"})

    assert [rule["status"] for rule in listed(repo)] == ["warning"]
    assert "its rule is gone" in repo.run("rule", "list").out


@prepared
def ignored_rules(ruled):
    """A file of rules that git ignores."""
    ruled.write({".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "No `exec()`.\n"})
    ruled.run("update")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["approve", "AGENTS.md:3", "AGENTS.md:4"], "has no check to approve"),
        (["approve", "r-none"], "no rule has the id"),
        (["set-check", "AGENTS.md:4", "{kind: forbid}"], "does not say what to forbid"),
        (["set-check", "AGENTS.md:4", "{kind: casual}"], "is for a learning"),
        (["set-check", "AGENTS.md:4"], "no check is given"),
        (["set-check", "AGENTS.md:4", "--keep"], "no check that was set aside"),
        (["approve", "CLAUDE.local.md:1"], "git ignores CLAUDE.local.md"),
        (["compile"], "no investigator is configured"),
        (["check", "nowhere..HEAD"], "nowhere"),
        (["list", "README.md"], "no rules are read from README.md"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(ruled, ignored_rules, arguments, complaint):
    tip = ruled.data_tip

    assert complaint in ruled.run("rule", *arguments, code=2).err
    assert ruled.data_tip == tip


def test_each_fault_of_a_message_is_reported_with_its_line(project):
    rules = ["Use conventional commits.", "Subject: at most 20 characters.", "Wrap body lines at 30 characters."]
    text = "# Commits\n\n" + "".join(f"- {rule}\n" for rule in rules)
    project.commit({"AGENTS.md": text, "CLAUDE.md": text})
    subject, long_line = "A subject that is far too long", "This line of the body is too long too."
    project.commit({"a.py": "x = 1\n"}, f"{subject}\n\n{long_line}")

    result = project.json("rule", "check", "HEAD^!", code=1)

    assert [each["text"] for each in result["violations"]] == [subject, subject, long_line]
    assert result["checked"] == len(listed(project)) == 6


def test_a_rule_is_shown_without_its_emphasis_but_with_its_patterns(project):
    project.commit({"AGENTS.md": "- **Never** edit `src/**/*.py`, **lib/** or gen/**/out by hand.\n"})

    assert "Never edit `src/**/*.py`, lib/ or gen/**/out by hand." in project.run("rule", "list").out
