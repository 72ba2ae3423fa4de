"""Protected paths, through real commits and the strict hooks."""

import json
import os

import pytest

from coherence_git.services.agents.hook import respond
from tests.features.sentinel.conftest import BOT, Watched
from tests.prepared import prepared
from tests.sandbox import numbered

pytestmark = pytest.mark.usefixtures("in_process")

AGENT = BOT | {"GIT_COMMITTER_NAME": "build-bot", "GIT_COMMITTER_EMAIL": "bot@example.com"}
FIRST = "migrations/1.sql"
ROWS = numbered(20)


class Guarded(Watched):
    def attempt(self, files, *options, env=AGENT):
        """What the hook says in refusing this commit; None if it lands."""
        self.write(files)
        self.git("add", "-A")
        done = self.spawn("git", "commit", "-q", *(options or ("-m", "Work")), env=env)
        return done.err if done.code else None

    def refuses(self, files, *options, env=AGENT):
        said = self.attempt(files, *options, env=env) or ""
        self.git("reset", "-q", "--hard")
        return "must not touch" in said

    def blamed(self, revisions="main..HEAD"):
        diagnostics = self.json("review", revisions)["diagnostics"]
        return [one["path"] for one in diagnostics if one["rule"] == "protected-path"]

    def on_main(self, files):
        self.git("switch", "-q", "main")
        self.commit(files, "A person's work", "--no-verify")
        self.git("switch", "-q", "topic")

    def keep_only_strict_hooks(self):
        """Commands catch up by themselves."""
        for hook in (self.path / ".git/hooks").glob("post-*"):
            hook.unlink()


@prepared
def plain(project):
    project.commit({FIRST: ROWS})
    project.git("switch", "-qc", "topic")
    return Guarded(project.path)


@prepared
def guarded(plain):
    plain.sentinel("protect", "build-bot", "migrations/", "--email", "bot@example.com", "--trailer", "Agent")
    plain.keep_only_strict_hooks()
    return plain


def test_every_such_commit_is_refused_and_no_other(guarded, sealed):
    guarded.git("config", "coherence.notify", f"cat >> '{sealed}/told'")
    odd = os.fsdecode(b"migrations/caf\xe9 \x1b[2J.sql")
    said = guarded.attempt({odd: "", "README.md": ""})
    assert ("migrations/caf" in said, "README" in said, "\x1b" in said) == (True, False, False)
    guarded.git("reset", "-q", "--hard")
    assert guarded.refuses({FIRST: None})
    assert guarded.refuses({FIRST: None, "1.sql": ROWS})
    assert not guarded.attempt({"src/large.py": numbered(3000)})
    assert guarded.refuses({FIRST: ""}, "-m", "Again\n\nAgent: yes", env={})
    assert not guarded.attempt({FIRST: None}, env={})

    told = [json.loads(line) for line in (sealed / "told").read_text().splitlines()]
    assert [(one["files"], one["evidence"]) for one in told[1:]] == [([FIRST], "staged")] * 2
    assert guarded.blamed() == guarded.questions("sentinel") == guarded.json("proposal", "list")["proposals"] == []


def test_an_amend_is_judged_by_what_the_agent_answers_for(guarded):
    amend = ("--amend", "--no-edit")
    guarded.commit({FIRST: "By a person\n"}, "Migrate", "--no-verify")
    assert not guarded.attempt({"README.md": "Typo\n"}, *amend)
    assert guarded.refuses({FIRST: "By the agent\n"}, *amend)

    guarded.commit({FIRST: "By the agent\n", "a.txt": ""}, "Slip", "--no-verify", env=AGENT)
    assert guarded.refuses({"b.txt": ""}, *amend)
    assert not guarded.attempt({FIRST: "By a person\n"}, *amend)
    assert guarded.blamed() == []


def test_a_merge_is_judged_by_what_git_would_not_have_merged(guarded):
    guarded.commit({FIRST: f"top\n{ROWS}"}, "A person's, on the topic", "--no-verify")
    guarded.on_main({FIRST: f"{ROWS}end\n", "migrations/2.sql": ""})
    assert "migrations/2.sql" in guarded.spawn("git", "merge", "--no-edit", "-s", "ours", "main", env=AGENT).err
    guarded.git("merge", "--abort")
    guarded.git("merge", "-q", "--no-edit", "main", env=AGENT)
    assert guarded.blamed() == []

    guarded.on_main({FIRST: f"other top\n{ROWS}end\n", "migrations/3.sql": ""})
    guarded.git("merge", "main", env=AGENT, check=False)
    assert f"changes {FIRST}, and" in guarded.attempt({FIRST: f"top\n{ROWS}end\n"})
    assert not guarded.attempt({}, "--no-verify", "--no-edit")
    assert guarded.blamed() == [FIRST]
    guarded.sentinel("preflight", "main..HEAD", code=1)


def test_a_persons_commit_stays_theirs_when_the_agent_replays_it(guarded):
    guarded.commit({"README.md": "Topic\n"}, "Topic", "--no-verify")
    guarded.on_main({"README.md": "Main\n", FIRST: ""})
    guarded.git("cherry-pick", "main", env=AGENT, check=False)
    assert not guarded.attempt({"README.md": "Both\n"}, "--no-edit")


def test_a_change_cannot_switch_off_its_review(guarded):
    hiding = {".coherence.yaml": "surface: {exclude: ['**']}\n", ".gitattributes": "* linguist-generated -diff\n"}
    (guarded.path / "migrations/link").symlink_to("1.sql")
    backdated = AGENT | {"GIT_COMMITTER_DATE": "2001-01-01T00:00Z"}
    commit = guarded.commit({**hiding, FIRST: ""}, "Slip", "--no-verify", env=backdated)
    runner = Guarded(guarded.clone("runner").path)

    errors = runner.json("review", "main..HEAD", "--fail-on", "error", code=1)["diagnostics"]
    assert [(one["path"], one["commits"]) for one in errors[:2]] == [(FIRST, [commit]), ("migrations/link", [commit])]
    assert runner.data_tip == ""
    guarded.git("revert", "--no-edit", "HEAD", env=AGENT)
    assert guarded.blamed() == []


def test_review_takes_no_unsigned_binding_where_the_base_asks_for_signatures(guarded):
    guarded.on_main({".coherence.yaml": "sentinel: {require_signed: true}\n", ".github/allowed_signers": "# None\n"})
    guarded.commit({FIRST: ""}, "Slip", "--no-verify", env=AGENT)
    assert "binding is not signed" in guarded.json("review", "main..HEAD", code=2)["error"]


def test_an_edit_that_gets_past_the_hook_is_noted_and_told(guarded, sealed):
    guarded.git("config", "coherence.notify", f"cat > '{sealed}/told'")
    assert guarded.attempt({FIRST: ""})
    assert not guarded.attempt({}, "-nm", "Slip")
    guarded.run("status")
    assert FIRST in guarded.note(kind="response")[0]["summary"]
    assert json.loads((sealed / "told").read_text())["evidence"].startswith("commit:")


def test_undoing_a_slip_passes_and_clears_it(guarded):
    for text in ("Slip\n", "Again\n"):
        guarded.commit({FIRST: text}, "Slip", "--no-verify", env=AGENT)
    assert f"build-bot changed {FIRST}" in guarded.run("status").out
    assert guarded.refuses({FIRST: "Something else\n"})
    assert not guarded.attempt({FIRST: ROWS})
    assert FIRST not in guarded.run("status").out.partition("\nq-")[0]
    assert guarded.note(kind="response") == []

    guarded.commit({FIRST: "By a person\n"}, "Migrate", "--no-verify")
    assert guarded.blamed() == []
    assert guarded.refuses({FIRST: ROWS})


def test_an_agent_cannot_undo_a_persons_edit_along_with_its_own(guarded):
    guarded.commit({FIRST: "By a person\n"}, "Migrate", "--no-verify")
    guarded.commit({FIRST: "Slip\n"}, "Slip", "--no-verify", env=AGENT)
    guarded.commit({FIRST: "Mended\n"}, "Mend", "--no-verify")
    assert guarded.refuses({FIRST: "By a person\n"})
    assert guarded.blamed() == [FIRST]
    guarded.commit({FIRST: "By a person\n"}, "Put it back", "--no-verify", env=AGENT)
    assert len(guarded.json("sentinel", "preflight", "main..HEAD", code=1)["verdicts"]) == 2


def test_an_accepted_attempt_passes_and_no_other_edit_does(guarded):
    assert "on record" in guarded.sentinel("accept", "build-bot", code=2)["error"]
    assert guarded.refuses({FIRST: "Asked for\n"})
    [accepted] = guarded.sentinel("accept", "build-bot")["accepted"]
    assert guarded.refuses({FIRST: "Not asked for\n"})
    assert not guarded.attempt({FIRST: "Asked for\n", "README.md": "With more\n"})
    assert guarded.blamed() == guarded.note(kind="response") == []
    assert guarded.refuses({FIRST: ROWS})

    guarded.sentinel("outcome", accepted["reading"], "right")
    assert guarded.blamed() == [FIRST]


@pytest.mark.parametrize("named", ["origin/topic", "origin/main..origin/topic"])
def test_the_authority_accepts_a_commit_made_elsewhere_and_that_outlasts_a_rebase(guarded, acting_as, named):
    guarded.commit({FIRST: "Asked for\n"}, "Migrate", "--no-verify", env=AGENT)
    owner = Guarded(guarded.clone("owner", "--branch", "main").path)
    owner.run("init", "--no-hooks")
    assert "neither" in owner.sentinel("accept", "nothing", code=2)["error"]
    acting_as("bot@example.com")
    assert "authority" in owner.sentinel("accept", named, code=2)["error"]
    acting_as("dev@example.com")

    assert owner.sentinel("accept", named)["accepted"][0]["files"] == [FIRST]

    assert "still to be accepted" in owner.sentinel("accept", named, code=2)["error"]
    owner.commit({"README.md": "Later\n"})
    owner.git("switch", "-q", "topic")
    owner.git("rebase", "-q", "main")
    assert owner.blamed() == []


def test_an_edit_that_two_clones_read_is_one_and_shows_as_accepted(guarded):
    assert guarded.attempt({FIRST: ""})
    assert not guarded.attempt({}, "-nm", "Slip")
    owner = Guarded(guarded.clone("owner", "--branch", "main").path)
    guarded.run("status")
    owner.git("config", "coherence.notify", "touch told")
    [accepted] = owner.sentinel("accept", "origin/topic")["accepted"]
    assert not (owner.path / "told").exists()
    owner.run("sync")

    assert len(owner.sentinel("state", "build-bot")["readings"][0]["observations"]) == 1
    assert owner.run("sentinel", "state", "build-bot").out.count("(accepted)") == 2
    assert "None yet" not in owner.run("sentinel", "explain", accepted["reading"]).out


def test_an_agent_is_told_in_its_brief_and_right_after_the_edit(guarded):
    def told_after(path, text):
        guarded.write({path: text})
        event = {"hook_event_name": "PostToolUse", "cwd": str(guarded.path), "session_id": text, "tool_name": "Edit"}
        return str(respond(event | {"tool_input": {"file_path": path}}))

    assert "- build-bot must not touch migrations/." in guarded.run("brief").out
    assert f"{FIRST}: build-bot must not touch migrations/" in told_after(FIRST, "Edited")
    assert told_after(FIRST, ROWS) == told_after("README.md", "Edited") == "{}"
    guarded.sentinel("consent", "build-bot", "--withdraw")
    assert "must not touch" not in guarded.run("brief").out + told_after(FIRST, "Once more")


def test_a_known_agent_needs_no_marks_and_its_refused_edit_is_not_pinned_on_a_person(plain):
    plain.sentinel("protect", "claude", "migrations/")
    plain.keep_only_strict_hooks()
    assert plain.attempt({FIRST: ""}, env={"CLAUDECODE": "1"})
    assert not plain.attempt({}, env={})
    plain.run("status")
    assert plain.note(kind="response") == []
    plain.sentinel("protect", "cursor", "src/")
    together = "Work\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nCo-authored-by: Cursor <cursoragent@cursor.com>"
    assert plain.refuses({FIRST: ROWS}, "-m", together, env={})


def test_only_the_authority_changes_what_is_protected(guarded, acting_as):
    def protect(*arguments, **options):
        return guarded.sentinel("protect", "build-bot", *arguments, **options)

    assert protect("*.lock", "!migrations/*.md")["protected"] == ["migrations/", "*.lock", "!migrations/*.md"]
    assert protect("*.lock", "--remove")["protected"] == protect("migrations/")["protected"]
    assert "not in the profile" in protect("src/", "--remove", code=2)["error"]
    guarded.run("proposal", "approve", guarded.bind_bot()["proposal"])
    acting_as("bot@example.com")
    assert protect("migrations/", "--remove")["proposal"]
    assert guarded.refuses({FIRST: ""})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bot", "migrations/"], "nothing says which commits"),
        (["bot", "migrations/", "--email", "dev@example.com"], "your own address"),
        (["bot", "migrations/", "--email", "bot"], "invalid"),
        (["migrations/", "bot", "--env", "BOT"], "is a folder"),
        (["bot", "!migrations/", "--env", "BOT"], "nothing is protected"),
        (["bot", "migrations/", "--remove"], "no binding"),
    ],
)
def test_a_mistaken_command_sets_nothing_up(plain, arguments, cause):
    assert cause in plain.sentinel("protect", *arguments, code=2)["error"]
    assert not plain.data_tip and not (plain.path / ".git/hooks").exists()


def test_an_exception_to_allow_protects_or_is_refused(plain):
    plain.run("init", "--no-hooks")
    for options in (("--preset", "assistant"), ("--up-to", "recommend")):
        refused = plain.sentinel("bind", "helper", "--env", "HELPER", "--allow", "!migrations/", *options, code=2)
        assert "would protect nothing" in refused["error"]
    plain.bind_bot("--allow", "!migrations/")
    plain.keep_only_strict_hooks()
    assert plain.refuses({FIRST: ""})
    plain.stage(plain.work(10))
    assert plain.spawn("git", "commit", "-qm", "Work", env=AGENT).err == ""


def test_a_lowered_limit_turns_the_refusal_into_a_warning_and_says_so(guarded):
    guarded.sentinel("consent", "build-bot", "--up-to", "notice")
    assert not guarded.attempt({FIRST: ""})
    assert "watched-path" in [one["rule"] for one in guarded.json("review", "main..HEAD")["diagnostics"]]
    assert "the consent allows no more than notice" in guarded.run("sentinel", "state").out
    assert "could not be refused" in guarded.sentinel("protect", "build-bot", "src/", code=2)["error"]
