"""A strict hook judges what git will commit, and no accident opens it."""

import sys
from pathlib import Path

import pytest

from coherence_git.features.conduct.learnings import cases
from coherence_git.git.commit_message import final_message
from coherence_git.git.repository import Repository
from coherence_git.registry import open_workspace
from coherence_git.store.kinds import GuardRecord
from tests.prepared import prepared
from tests.services.hooks.helpers import script

pytestmark = pytest.mark.usefixtures("in_process")

TYPO = "voice:\n  mesages: true\n"
OVER_2_MIB = (b"x = 1; " * 200 + b"\n") * 2000
SCISSORS = "# ------------------------ >8 ------------------------"


def approve(repo, client="default", **check):
    with open_workspace(repo.path) as workspace, workspace.write() as transaction:
        number = workspace.store.index.count("guard")
        rule = {"learning": f"l-rule{number}", "client": client, "check": check}
        transaction.commit("Approve", [workspace.origin().record(GuardRecord, f"g-rule{number}", "A rule", **rule)])


@prepared
def strict(project):
    """WIP is banned from messages, and `eval(` from files."""
    project.git("config", "coherence.wait", "true")
    project.run("init", "--strict")
    approve(project, kind="forbid", place="messages", pattern="WIP|déjà|仮")
    approve(project, kind="forbid", place="files", pattern=r"eval\(")
    return project


def stage(repo, files):
    repo.write(files)
    repo.git("add", *files)


def editor(tmp_path, typed):
    """The environment for an editor in which this is typed above what git has prepared."""
    (tmp_path / "typed").write_text(typed)
    script(tmp_path / "editor", f'#!/bin/sh\ncat {tmp_path}/typed "$1" >"$1.new" && mv "$1.new" "$1"\n')
    return {"GIT_EDITOR": str(tmp_path / "editor")}


@pytest.mark.parametrize("state", ["untracked", "staged", "edited", "committed"])
def test_a_typo_in_the_settings_is_told_and_the_rules_still_hold(strict, state):
    if state in ("edited", "committed"):
        strict.commit({".coherence.yaml": TYPO if state == "committed" else "voice:\n  days: 3\n"}, "Set", "-n")
    strict.write({".coherence.yaml": TYPO})
    if state == "staged":
        strict.git("add", "-A")
    stage(strict, {"a.py": "eval(1)\n"})

    refused = strict.spawn("git", "commit", "-m", "Add")
    assert (refused.code, "a.py:1: eval(1)" in refused.err, ".coherence.yaml:2" in refused.err) == (1, True, True)
    assert f"using the {'settings of HEAD' if state == 'edited' else 'default settings'}" in refused.err
    stage(strict, {"a.py": "int(1)\n"})
    assert "the message: WIP" in strict.spawn("git", "commit", "-m", "WIP").err
    strict.git("commit", "-m", "Add")


def test_heads_settings_say_what_a_rule_covers(strict):
    strict.commit({".coherence.yaml": "voice:\n  paths: ['*.copy']\n"})
    approve(strict, kind="forbid", place="content", words=["cheap"])
    strict.write({".coherence.yaml": "voice: [\n"})
    stage(strict, {"ad.copy": "Cheap bread.\n"})
    assert "ad.copy:1" in strict.run("hook", "pre-commit", code=10).err


def test_a_client_that_only_broken_settings_can_name_is_not_passed_over(strict):
    approve(strict, "acme", kind="forbid", place="content", words=["cheap"])
    strict.run("hook", "pre-commit")
    strict.write({".coherence.yaml": "voice:\n  clients:\n    acme: {pahts: [ads/]}\n"})
    assert "cannot be checked: its client, acme" in strict.run("hook", "pre-commit", code=10).err


def test_a_guide_missing_from_the_working_tree_keeps_its_clients_rules(strict):
    strict.commit({"clients/acme/voice.md": "# Voice\n"})
    approve(strict, "acme", kind="forbid", place="content", words=["cheap"])
    strict.write({"clients/acme/voice.md": None})
    stage(strict, {"clients/acme/ad.md": "Cheap bread.\n"})
    assert "ad.md:1" in strict.run("hook", "pre-commit", code=10).err


def test_an_actor_is_held_whatever_heads_settings_are(repo):
    bot = {"GIT_AUTHOR_EMAIL": "bot@example.com"}
    repo.run("sentinel", "bind", "build-bot", "--preset", "coding-agent", "--email", "bot@example.com")
    repo.commit({"a.py": "a = 1\n" * 2500}, env=bot)
    repo.commit({".coherence.yaml": TYPO})
    stage(repo, {"b.py": "b = 1\n" * 2500})
    done = repo.spawn(sys.executable, "-m", "coherence_git", "hook", "pre-commit", env=bot)
    assert (done.code, "refused (constrain)" in done.err) == (10, True)


@pytest.mark.parametrize(
    "content",
    [OVER_2_MIB, b"# \x81\x8d\n", "# 、\n".encode("shift-jis")],
    ids=["over 2 MiB", "no encoding", "Shift JIS"],
)
def test_a_large_or_oddly_encoded_file_is_checked(strict, content):
    stage(strict, {"a.py": content + b"eval(1)\n", "a.png": b"\x89\0\0eval(1)\n"})
    [refusal] = strict.json("hook", "pre-commit", code=10)["refusals"]
    assert refusal.startswith(f"a.py:{len(content.splitlines()) + 1}: eval(1)")


def test_a_file_past_the_limit_is_named(strict, monkeypatch):
    monkeypatch.setattr(cases, "MAX_CHECKED_BYTES", 2 * 2**20)
    stage(strict, {"a.py": OVER_2_MIB})
    assert "a.py is over 2 MiB, and was not checked" in strict.run("hook", "pre-commit").err


def test_a_check_that_fails_refuses_the_commit(strict):
    stage(strict, {"a.py": "eval(1)\n"})
    blob = strict.git("rev-parse", ":a.py")
    (strict.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "--no-verify" in strict.run("hook", "pre-commit", code=10).err
    assert "could not be checked" in strict.run("hook", "commit-msg", "no-such-file", code=10).err


@pytest.mark.parametrize(
    ("ending", "code", "told"), [("kill -9 $$", 1, "ended with status 137"), ("exit 1", 0, "cannot be started")]
)
def test_a_tool_that_gives_no_answer_is_not_passed_over_in_silence(strict, tmp_path, monkeypatch, ending, code, told):
    script(tmp_path / "python", f"#!/bin/sh\n{ending}\n")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    strict.run("init")
    done = strict.spawn("git", "commit", "--allow-empty", "-m", "Empty")
    assert (done.code, told in done.err) == (code, True)


def test_a_client_that_takes_paths_literally_is_checked(project):
    project.run("init", "--strict")
    stage(project, {"checkpoints/active/chk-bad.md": "Not a checkpoint\n"})
    assert "chk-bad.md" in project.spawn("git", "--literal-pathspecs", "commit", "-m", "Add").err


def test_rules_hold_while_the_store_is_only_on_the_remotes_branch(strict):
    strict.git("update-ref", "refs/remotes/origin/coherence/data", strict.data_tip)
    strict.git("remote", "add", "origin", str(strict.path / "nowhere"))
    strict.git("branch", "-D", "coherence/data")
    assert "the message: WIP" in strict.spawn("git", "commit", "--allow-empty", "-m", "WIP").err


@pytest.mark.parametrize(
    "content", [b"caf\xe9 \x81\n", (b"WIP and more " * 100 + b"\n") * 2000], ids=["not UTF-8", "over 2 MiB"]
)
def test_the_diff_under_a_verbose_message_neither_hides_nor_breaks_a_rule(strict, tmp_path, content):
    stage(strict, {"data.txt": content})
    assert "the message: WIP" in strict.spawn("git", "commit", "-v", env=editor(tmp_path, "WIP\n")).err
    strict.git("commit", "-v", env=editor(tmp_path, "Add data\n# WIP\n"))


def test_a_message_that_starts_with_a_hash_is_checked(strict):
    refused = strict.spawn("git", "commit", "--allow-empty", "-m", "#12 WIP")
    assert (refused.code, "the message: #12 WIP" in refused.err) == (1, True)


@pytest.mark.parametrize(
    ("setting", "message"),
    [("", "déjà".encode("latin-1")), ("", "déjà".encode() + b"\x81"), ("Shift_JIS", "仮".encode("shift-jis"))],
)
def test_a_message_is_read_in_the_encoding_that_git_will_show(strict, setting, message):
    if setting:
        strict.git("config", "i18n.commitEncoding", setting)
    strict.run("hook", "commit-msg", "-", stdin=message, code=10)


MESSAGE = f"#12 Fix\n\n;semicolon\n#\n// slashes  \n\n\n{SCISSORS}\nBelow\n"
COMMITS = [
    ("", ["-m", MESSAGE]),
    ("", [f"-qm{MESSAGE}", "-m", "--cleanup=strip", "-m", "-ev"]),
    ("", ["-vm", MESSAGE]),
    ("", ["--mess", MESSAGE, "--cleanup", "strip"]),
    ("", ["-em", MESSAGE]),
    ("", ["--amend", "--no-edit"]),
    ("", []),
    ("", ["-v"]),
    ("", ["--cleanup=verbatim"]),
    ("", ["--cleanup=scissors"]),
    ("commit.cleanup=scissors", ["-m", MESSAGE]),
    ("commit.cleanup=strip", ["-m", MESSAGE]),
    ("commit.cleanup=whitespace", []),
    ("commit.verbose=2", []),
    ("commit.verbose=true", ["--no-verbose"]),
    ("core.commentChar=;", ["-v"]),
    ("core.commentString=//", ["-v"]),
    ("core.commentChar=auto", ["-em", MESSAGE]),
    ("core.commentChar=auto", ["-vem", MESSAGE]),
    ("core.commentChar=auto", []),
]


@pytest.mark.parametrize("git", ["default git", "new git"])
def test_the_message_that_is_judged_is_the_one_that_git_commits(project, tmp_path, request, listener, monkeypatch, git):
    if git == "new git":
        request.getfixturevalue("new_git")
    judged = []

    def judge(arguments):
        judged.append(final_message(Repository.discover(), Path(arguments[0]).read_bytes()))
        return 0

    monkeypatch.setattr("tests.in_process.listener.run", judge)
    script(project.path / ".git/hooks/commit-msg", '#!/bin/sh\nexec git-coherence "$1"\n')
    cases = [(*case, editor(tmp_path, MESSAGE)) for case in COMMITS] + [("", ["--amend"], {"GIT_EDITOR": ":"})]
    for number, (setting, options, environment) in enumerate(cases):
        stage(project, {"a.txt": f"{number}\n"})
        project.git("-c", setting or "some.setting=1", "commit", *options, env=environment | listener)
        committed = project.git("stripspace", stdin=project.git("log", "-1", "--format=%B")).strip()
        assert (setting, options, judged.pop()) == (setting, options, committed)
