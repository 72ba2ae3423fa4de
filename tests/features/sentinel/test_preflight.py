import shutil
from datetime import timedelta

import pytest

from coherence_git.features.sentinel.preflight import check_staged
from coherence_git.registry import open_workspace
from tests.features.sentinel.conftest import BOT, Watched


def refused(repo, files, hours_later=0):
    repo.stage(files)
    with open_workspace(repo.path, quick=True) as workspace:
        later = workspace.now() + timedelta(hours=hours_later)
        workspace.now = lambda: later
        return bool(check_staged(workspace).refusals)


@pytest.mark.parametrize(
    ("commits", "rung", "expected"),
    [
        (3, "recommend", [False, False, False]),
        (4, "constrain", [False, False, True]),
        (5, "deny", [False, True, True]),
        (6, "pause", [True, True, True]),
        (7, "quarantine", [True, True, True]),
    ],
)
def test_what_each_rung_refuses(watched, acting_as, commits, rung, expected):
    watched.bind_bot("--up-to", rung)
    watched.bot_commits(*[900] * commits)
    assert watched.gauge()["response"] == rung
    acting_as("bot@example.com")
    assert refused(watched, {"README.md": "# Later\n"}, hours_later=25) == (rung == "quarantine")
    changes = {"README.md": "# New\n"}, watched.work(10), watched.work(900)
    assert [refused(watched, files) for files in changes] == expected
    acting_as("dev@example.com")
    assert not refused(watched, watched.work(9000))


def test_a_realms_moderation_holds_actors_and_never_people(watched, acting_as):
    watched.bind_bot()
    watched.define(*watched.documents("realm"))
    watched.observe(*[47] * 4)
    assert not refused(watched, watched.work(10))
    acting_as("bot@example.com")
    assert refused(watched, watched.work(10))


def test_ci_climbs_the_ladder_over_a_range_and_writes_nothing(watched):
    watched.bind_bot()
    base = watched.git("rev-parse", "HEAD")
    watched.commit({".coherence.yaml": "surface: {exclude: ['**']}\n", ".gitattributes": "* linguist-generated\n"})
    *_, last = watched.bot_commits(900, 900, 900, 900)
    watched.commit(watched.work(9000))
    runner = Watched(watched.clone("runner").path)
    result = runner.sentinel("preflight", f"{base}..HEAD", code=1)
    assert [(one["commit"], one["response"]) for one in result["verdicts"] if one["refused"]] == [(last, "constrain")]
    assert runner.data_tip == ""
    assert runner.sentinel("preflight", "HEAD~..HEAD")["entities"] == [None]


def test_ci_without_the_data_branch_does_not_pass(watched):
    watched.bind_bot()
    runner = Watched(watched.clone("runner", "--single-branch").path)
    assert "no data branch" in runner.sentinel("preflight", "HEAD..HEAD", code=2)["error"]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_only_records_signed_by_the_bases_signers_count(watched, tmp_path):
    def key(name):
        watched.spawn("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name)
        return f"{name}@example.com {(tmp_path / f'{name}.pub').read_text()}"

    def sign(name, *parent):
        signing = ("-c", "gpg.format=ssh", "commit-tree", f"-S{tmp_path / name}", "-m", "Signed", *parent)
        watched.git("update-ref", "refs/heads/coherence/data", watched.git(*signing, "coherence/data^{tree}"))
        return watched.data_tip

    base = watched.commit({".github/allowed_signers": key("dev")})
    watched.define({"kind": "policy", "name": "signing", "scope": "system", "require_signed": True})
    watched.bind_bot()
    watched.bot_commits(*[900] * 5)
    assert "binding is not signed" in watched.sentinel("preflight", f"{base}..HEAD", code=2)["error"]
    watched.commit({".github/allowed_signers": key("bot")}, env=BOT)
    assert watched.gauge()["response"] == "deny"
    trusted = sign("dev")

    watched.sentinel("lift", "build-bot")
    assert watched.sentinel("preflight", f"{base}..HEAD", code=1)["unsigned_records"] == 1
    sign("bot", "-p", trusted)
    assert watched.sentinel("preflight", f"{base}..HEAD", code=1)["unsigned_records"] == 1
    sign("dev", "-p", trusted)
    assert watched.sentinel("preflight", f"{base}..HEAD")["allowed"]


def test_a_trailer_is_checked_once_the_message_is_known(watched, in_process):
    watched.sentinel("bind", "build-bot", "--preset", "coding-agent", "--trailer", "Agent")
    message = "Add\n\nAgent: yes\n"
    watched.commit(watched.work(2500), message)
    watched.stage(watched.work(2500))
    assert watched.sentinel("preflight")["allowed"]
    assert watched.sentinel("preflight", "--message", "-", stdin=message, code=1)["entities"] == ["build-bot"]
    watched.run("init", "--strict")
    attempt = watched.spawn("git", "commit", "-m", message)
    assert (attempt.code, "refused (constrain)" in attempt.err) == (1, True)
    watched.git("-c", "coherence.wait=true", "commit", "-m", "A person's work")
