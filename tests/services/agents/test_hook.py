import json
import sys

import pytest

from coherence_git.services.agents.file_findings import BROKEN
from tests.sandbox import Repo, numbered

EDITED = numbered(100).replace("value_2 = 14", "value_2 = 15")


def event(repo, name, session="one", **fields):
    return json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(repo.path), **fields})


def send(repo, name, **fields):
    out = repo.run("agent", "hook", stdin=event(repo, name, **fields)).out
    reply = json.loads(out) if out else {}
    if name == "Stop":
        assert set(reply) <= {"systemMessage"}
        return reply.get("systemMessage", "")
    assert not reply or reply["hookSpecificOutput"]["hookEventName"] == name
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def touch(repo, tool="Read", path="src/parser.py", **fields):
    return send(repo, "PostToolUse", tool_name=tool, tool_input={"file_path": str(repo.path / path)}, **fields)


def test_findings_come_up_once_in_a_conversation_and_again_after_compaction(repo):
    id = repo.add_finding("src/parser.py:3")
    assert touch(repo, path="README.md") == ""
    assert id in touch(repo)
    assert touch(repo) == touch(repo, "Edit") == ""
    later = repo.add_finding("src/parser.py:9")
    text = touch(repo)
    assert later in text and id not in text
    assert id in touch(repo, session="../two")
    assert id in touch(repo, agent_id="helper")
    assert id in send(repo, "SessionStart", source="resume")
    assert touch(repo) == ""
    assert id in send(repo, "SessionStart", source="compact")
    assert id in touch(repo)


@pytest.mark.parametrize("was_read", [True, False])
def test_an_edit_that_breaks_a_finding_is_reported_once(repo, was_read):
    id = repo.add_finding("src/parser.py:3")
    if was_read:
        touch(repo)
        repo.write({"src/parser.py": "import os\n" + numbered(100)})
        assert touch(repo, "Edit") == ""
    repo.write({"src/parser.py": EDITED})
    assert f"{BROKEN}\n- {id} suspect" in touch(repo, "Edit")
    repo.write({"src/parser.py": EDITED + "more = 1\n"})
    assert touch(repo, "Edit") == ""


def test_an_edit_is_not_blamed_for_what_was_stale_and_nothing_is_caught_up(repo):
    id = repo.add_finding("src/parser.py:3")
    repo.commit({"src/parser.py": EDITED})
    tip = repo.data_tip
    text = touch(repo, "Write")
    assert f"{id} suspect" in text and BROKEN not in text
    assert repo.data_tip == tip


def test_a_crowded_file_shows_a_few_but_any_that_breaks(repo):
    claims = (
        {"summary": "x" * 900, "claims": [{"text": "So", "sources": [f"src/parser.py:{n}"]}]} for n in range(3, 33)
    )
    oldest = repo.json("finding", "add", "--file", "-", stdin="\n".join(map(json.dumps, claims)))["ids"][0]
    text = touch(repo)
    assert len(text) < 4000 and "22 more findings" in text and oldest not in text
    repo.write({"src/parser.py": EDITED})
    assert f"{BROKEN}\n- {oldest} suspect" in touch(repo, "Edit")


def test_it_works_in_a_linked_worktree_and_with_an_index_that_is_missing_or_behind(repo):
    before = repo.data_tip
    id = repo.add_finding("src/parser.py:3")
    after = repo.data_tip
    repo.git("worktree", "add", "-q", "../other")
    assert id in touch(Repo(repo.path.parent / "other"), session="linked")
    assert id in touch(repo.clone("fresh"))
    repo.git("update-ref", "refs/heads/coherence/data", before)
    repo.run("status")
    repo.git("update-ref", "refs/heads/coherence/data", after)
    assert id in touch(repo)


@pytest.mark.parametrize("folder", [".claude/coherence/sources", "minutes"])
def test_a_write_into_the_sources_folder_is_taken_in(repo, folder):
    if folder == "minutes":
        repo.write({".coherence.yaml": "surface:\n  sources: minutes\n"})
    repo.write({f"{folder}/call.md": "We agreed on it\n", f"{folder}/own.md": "Private\n", ".gitignore": "own.md\n"})
    text = touch(repo, "Write", f"{folder}/call.md")
    assert "git ignores it" in touch(repo, "Write", f"{folder}/own.md")
    [source] = repo.json("source", "list")["sources"]
    assert source["id"] in text
    assert touch(repo, "Write", f"{folder}/call.md") == ""


def test_stop_says_once_that_a_checkpoint_is_due(repo):
    repo.git("switch", "-qc", "topic")
    assert send(repo, "Stop") == ""
    repo.commit({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    assert "checkpoint new NAME" in send(repo, "Stop")
    assert send(repo, "Stop") == ""
    repo.run("checkpoint", "new", "letters", "--problem", "Add a.py and b.py")
    assert send(repo, "Stop") == ""
    repo.commit({"a.py": "a = 2\n", "b.py": "b = 2\n"})
    assert "chk-letters is due a delta" in send(repo, "Stop")


def test_a_milestone_with_no_work_since_calls_for_no_checkpoint(repo):
    repo.git("tag", "v1.0.0")
    repo.git("switch", "-qc", "topic")
    assert send(repo, "Stop") == ""
    repo.commit({"a.py": "a = 1\n"})
    repo.git("tag", "v1.1.0")
    assert "milestone" in send(repo, "Stop")


def test_stop_runs_a_built_in_cycle_only_when_enabled(repo):
    repo.commit({"pyproject.toml": '[project]\nname = "demo"\ndependencies = ["click"]\n'})
    repo.git("config", "coherence.investigator", "touch consulted")
    send(repo, "Stop")
    assert repo.json("finding", "list")["findings"] == []
    repo.git("config", "coherence.agentCycle", "true")
    message = send(repo, "Stop")
    [finding] = repo.json("finding", "list")["findings"]
    assert finding["id"] in message
    assert not (repo.path / "consulted").exists()


def test_it_is_silent_and_exits_0_whatever_it_is_given(repo, tmp_path):
    repo.add_finding("src/parser.py:3")
    paths = (None, 7, "", "\0", "/", "x" * 5000, "\ud800", ".git/config", str(tmp_path))
    odd = [event(repo, "PostToolUse", tool_name="Edit", tool_input={"file_path": path}) for path in paths]
    odd += [event(repo, "SessionStart", cwd=cwd) for cwd in (str(tmp_path), "/no/such", "\0")]
    for given in (b"", b"\xff", "[", "[" * 100_000, "null", "{}", event(repo, "PreCompact"), *odd):
        result = repo.run("agent", "hook", "--what", "ever", stdin=given)
        assert (result.out, result.err) == ("", "")
    assert repo.json("agent", "hook") == {}
    repo.write({".coherence.yaml": "[broken"})
    assert send(repo, "SessionStart") == send(repo, "Stop") == ""


def test_a_repository_that_is_not_set_up_is_left_alone(project):
    assert send(project, "SessionStart") == touch(project, "Edit") == send(project, "Stop") == ""
    assert not project.state_folder.exists()


def test_a_broken_rule_is_told_once_also_without_init(project):
    project.commit({"AGENTS.md": "- Never use `eval()`.\n"})
    project.write({"src/parser.py": "eval(text)\n"})
    assert "Never use" in touch(project, "Edit")
    assert touch(project, "Edit") == ""


def test_a_file_without_findings_costs_neither_click_nor_the_store(repo):
    repo.add_finding("src/parser.py:3")
    read = event(repo, "PostToolUse", tool_name="Read", tool_input={"file_path": "README.md"})
    command = (sys.executable, "-X", "importtime", "-m", "coherence_git", "agent", "hook", "--bad")
    result = repo.spawn(*command, stdin=read)
    assert (result.code, result.out) == (0, "")
    assert "coherence_git.services.agents.hook" in result.err
    assert not any(name in result.err for name in ("click", "subprocess"))
    assert {word for word in result.err.split() if word.startswith("coherence_git.store.")} == {
        "coherence_git.store.peek"
    }


def test_an_edit_that_bears_on_nothing_loads_no_checker_of_findings_or_docs(repo):
    repo.commit({"AGENTS.md": "- Never use `eval()`.\n\nStart at `src/parser.py`.\n"})
    repo.add_finding("README.md:1")
    repo.write({"src/parser.py": numbered(101)})
    assert touch(repo, "Edit") == ""
    edit = event(repo, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/parser.py"})
    loaded = repo.spawn(sys.executable, "-X", "importtime", "-m", "coherence_git", "agent", "hook", stdin=edit).err
    assert "rules.catalog" in loaded and "docs.instructions" in loaded
    unwanted = ("findings.check", "docs.known", "rules.judge", "core.lessons", "click")
    assert not [name for name in unwanted if name in loaded]
