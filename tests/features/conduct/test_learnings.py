import json

import pytest

from tests.features.conduct.samples import GUIDE, day, days_ago, proposals, verdicts


def test_each_verdict_compares_before_and_after(repo):
    repo.commit({"src/a.py": "print(1)\n"})
    for text in ("Never use `print()` in src/", "Update docs/ when you change src/", "No emoji in web/", "Be wise"):
        repo.run("learning", "add", text)
    commit = repo.commit({"src/a.py": "print(1)\nlog(2)\n"})

    applied, ignored, waiting, vague = found = verdicts(repo)

    assert [one["status"] for one in found] == ["applied", "not applied", "no occasion yet", "not checkable"]
    assert applied["example_before"]["text"] == "print(1)"
    assert applied["examples"] == [
        {"followed": True, "commit": commit, "path": "src/a.py", "line": 2, "text": "log(2)"}
    ]
    assert (ignored["rung"], waiting["rung"], vague["check"]) == (1, 0, None)
    assert len(repo.note(kind="verification")) == 2


def test_a_tone_that_cannot_be_measured_is_not_taken_for_no_occasion(repo):
    repo.run("learning", "add", "Use a casual tone in WhatsApp")
    assert verdicts(repo)[0]["status"] == "no occasion yet"
    repo.commit({"whatsapp/a.md": "Buenos días, le enviamos los pedidos de la semana para su revisión.\n"})
    [verdict] = verdicts(repo)
    assert (verdict["status"], "not in English" in verdict["problem"]) == ("not checkable", True)


def test_old_evidence_does_not_climb_even_after_a_rewrite(repo):
    repo.run("learning", "add", "No debugging", "--forbid", r"breakpoint\(")
    repo.commit({"src/a.py": "breakpoint()\n"})
    verdicts(repo)
    tip = repo.data_tip

    assert verdicts(repo)[0]["rung"] == 1
    assert repo.data_tip == tip
    repo.git("commit", "--amend", "-m", "Reworded")
    assert [(one["status"], one["rung"]) for one in verdicts(repo)] == [("not applied", 1)]


def test_a_logged_day_parts_the_history_and_an_undated_entry_dates_from_its_commit(empty):
    empty.commit({"a.py": "eval(1)\n"}, env=days_ago(9))
    empty.commit({"a.py": "exec(1)\n"}, env=days_ago(5))
    log = f"- {day(7)}: Never use `eval()`\n- Never use `exec()`\n- {day(6)}: Never use `exec(1)`\n"
    empty.commit({".learnings/LEARNINGS.md": log.encode("utf-16")}, env=days_ago(3))
    empty.run("init", "--no-hooks")

    assert [one["status"] for one in verdicts(empty)] == ["applied", "not applied", "no occasion yet"]


def test_an_approved_rule_on_messages_refuses_a_commit_until_it_is_retired(repo, sealed, in_process):
    repo.git("config", "coherence.wait", "true")
    repo.git("config", "coherence.notify", f"cat > {sealed}/told")
    id = repo.json("learning", "add", "Name the ticket", "--require", r"T-\d+", "--messages")["id"]
    for number in range(3):
        repo.commit({"src/a.py": f"a = {number}\n"}, f"Step {number}")
        verdicts(repo)
    assert json.loads((sealed / "told").read_text())["event"] == "learning-escalated"

    repo.run("proposal", "approve", next(one["id"] for one in proposals(repo) if one["kind"] == "guard"))

    refused = repo.spawn("git", "commit", "--allow-empty", "-m", "No ticket")
    assert refused.code == 1
    assert id in refused.err
    repo.commit(message="Fix T-1")
    repo.run("learning", "retire", id, "--reason", "No tracker now")
    repo.commit(message="No ticket")
    assert repo.questions("learning") == []
    assert repo.json("learning", "list")["learnings"] == []
    assert [one["id"] for one in repo.json("learning", "list", "--status", "retired")["learnings"]] == [id]


def test_a_slow_pattern_is_stopped_and_the_others_are_still_verified(repo, monkeypatch):
    monkeypatch.setattr("coherence_git.core.checks.expressions.PATTERN_SECONDS", 0.05)
    repo.run("learning", "add", "Slow", "--forbid", "^(a|aa)+$")
    repo.run("learning", "add", "Quick", "--forbid", "b")
    repo.commit({"a.txt": "a" * 80 + "b\n"})

    slow, quick = verdicts(repo)

    assert (slow["status"], quick["status"]) == ("not checkable", "not applied")
    assert "ran past the limit" in slow["problem"]


@pytest.mark.parametrize(
    "options",
    [("--forbid", "("), ("--forbid", "a*"), ("--with", "docs/"), ("--path", "src/"), ("--forbid", "(a{999}){999}")],
)
def test_a_check_that_cannot_run_is_refused(repo, options):
    tip = repo.data_tip
    repo.run("learning", "add", "Be careful", *options, code=2)
    assert repo.data_tip == tip


def test_an_archived_checkpoints_learnings_enter_the_loop(repo):
    id = repo.json(
        "checkpoint", "new", "parser", "--problem", "Slow", "--decision", "Cache", "--state", "Done", "--next", "Ship"
    )["id"]
    repo.run("checkpoint", "archive", id, "--force", "--outcome", "Shipped", "--learnings", "Never use `eval()`")
    repo.commit({"src/a.py": "eval(text)\n"})

    assert [(one["source"], one["status"]) for one in verdicts(repo)] == [(id, "not applied")]


def test_a_clients_learning_is_about_its_own_content(repo):
    repo.commit({f"clients/{name}/voice.md": GUIDE for name in ("north", "south")})
    repo.run("learning", "add", "No emoji", "--client", "north")
    repo.commit({"clients/south/post.md": "Hello 🎉\n"})
    assert verdicts(repo)[0]["status"] == "no occasion yet"

    repo.commit({"clients/north/post.md": "Hello 🎉\n"})
    assert verdicts(repo)[0]["status"] == "not applied"
    assert proposals(repo)[0]["change"]["value"] == "For north: No emoji"


def test_a_commit_of_code_is_no_occasion_for_a_learning_about_prose(repo):
    repo.run("learning", "add", 'Never say "cheap"')
    repo.commit({"src/a.py": "cheap = 1\n"})
    assert verdicts(repo)[0]["status"] == "no occasion yet"


def test_drift_in_tone_is_a_learning_for_that_folder(bakery):
    formal = "We hereby inform all customers that the establishment shall remain closed pursuant to the regulations.\n"
    bakery.commit({"posts/a.md": formal})
    bakery.run("voice", "check", code=None)
    bakery.commit({"posts/b.md": "hey folks, we're gonna be open late, so come on by!\n", "legal/terms.md": formal})

    assert [(one["text"], one["status"]) for one in verdicts(bakery)] == [("Keep posts/ less formal", "applied")]


def test_a_pre_flight_check_sees_what_commit_all_stages(repo):
    repo.git("config", "coherence.wait", "true")
    repo.run("learning", "add", "Never use `eval()`")
    for number in range(2):
        repo.commit({"a.py": f"eval({number})\n"})
        (verdict,) = verdicts(repo)
    repo.run("proposal", "approve", verdict["proposal"])
    repo.write({"a.py": "eval(1)\neval(2)\n"})

    assert repo.spawn("git", "commit", "-am", "More").err.startswith("a.py:2: eval(2)")


def test_an_approved_learning_is_a_warning_in_a_review(repo):
    id = repo.json("learning", "add", "Never use `eval()`")["id"]
    for number in range(2):
        repo.commit({f"{number}.py": f"eval({number})\n"})
        (verdict,) = verdicts(repo)
    assert "learning" not in [each["rule"] for each in repo.json("review", "HEAD~..HEAD")["diagnostics"]]

    repo.run("proposal", "approve", verdict["proposal"])

    diagnostics = repo.json("review", "HEAD~..HEAD", "--fail-on", "error")["diagnostics"]
    (diagnostic,) = (each for each in diagnostics if each["rule"] == "learning")
    assert (diagnostic["id"], diagnostic["level"], diagnostic["path"]) == (id, "warning", "1.py")
    assert "Never use `eval()`" in diagnostic["message"]
