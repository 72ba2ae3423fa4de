import pytest

from coherence_git.git import transport
from coherence_git.util.processes import file_lock
from tests.prepared import prepared
from tests.sandbox import Repo, numbered
from tests.services.sync.branches import DATA, NOTES, ask, commit_files, records, script, subjects, tips


def test_two_clones_converge_and_each_finding_stays_a_commit(one, two, hub):
    first = one.add_finding("src/parser.py:1", summary="From one")
    ids = [two.add_finding("src/parser.py:2", summary=f"From two, {word}") for word in ("early", "late")]
    assert one.run("sync").out == "Sent 1 record to origin (finding 1).\n"
    published = tips(hub).split()
    assert two.run("sync").out == "Received 1 record from origin (finding 1).\nSent 2 records to origin (finding 2).\n"
    one.run("sync")
    assert tips(one) == tips(two) == tips(hub)
    assert {line["id"] for line in hub.note("main", "finding")} == {first, *ids}
    assert [subject.rpartition(" ")[2] for subject in subjects(hub)[:3]] == ["late", "early", "one"]
    assert "Source-Commit:" in hub.git("log", "-1", DATA)
    for old, ref in zip(published, (DATA, NOTES), strict=True):
        hub.git("merge-base", "--is-ancestor", old, ref)
    assert [check for check in one.json("doctor")["checks"] if check["status"] != "ok"] == []


def test_a_sync_with_nothing_new_writes_nothing(one, two):
    for clone in (one, two):
        before = clone.git("for-each-ref"), clone.git("count-objects", "-v")
        assert clone.run("sync").out == "Up to date with origin.\n"
        assert (clone.git("for-each-ref"), clone.git("count-objects", "-v")) == before


def test_fetch_only_and_dry_run(one, two, hub):
    ask(one, "Why one?")
    one.run("sync")
    two.add_finding("src/parser.py:1")
    here, there = tips(two), tips(hub)
    assert two.run("sync", "--dry-run").out.splitlines() == [
        "Would receive 1 record from origin (question 1).",
        "Would send 1 record to origin (finding 1).",
    ]
    assert tips(two) == here
    report = two.json("sync", "--fetch-only")
    assert (report["received"], report["sent"], report["unsent"]) == (1, 0, 1)
    assert records(two) > records(hub) and tips(hub) == there
    here = tips(two)
    two.run("sync", "--fetch-only")
    assert tips(two) == here


def test_new_commits_are_examined_before_the_push(one, hub):
    commit = one.commit({"src/parser.py": numbered(300)})
    one.git("push", "-q")
    one.run("sync")
    assert hub.note(commit, "drift")


def test_a_lost_race_is_retried_and_writers_are_not_kept_waiting(one, two, hub, monkeypatch):
    winner, loser, push = ask(one, "Who won?"), ask(two, "Who lost?"), transport.push
    meanwhile = []

    def overtaken(*arguments, **options):
        monkeypatch.setattr(transport, "push", push)
        with file_lock(two.state_folder / "index.lock", 0) as is_free:
            assert is_free
        meanwhile.append(ask(two, "Who came late?"))
        one.run("sync")
        push(*arguments, **options)

    monkeypatch.setattr(transport, "push", overtaken)
    assert two.json("sync")["attempts"] == 2
    assert {winner, loser, *meanwhile} <= {line["id"] for line in hub.note("main")}


@prepared
def theirs(one):
    """A question that is synced, on a pushed second commit."""
    one.commit({"notes.txt": "More\n"})
    one.git("push", "-q")
    question = ask(one, "What was here first?")
    one.run("sync")
    return question


@pytest.mark.parametrize("options", [("--depth=1",), ("--single-branch",), ("--depth=1", "--no-single-branch")])
@pytest.mark.parametrize("init_first", [False, True])
def test_narrow_clones_and_branches_with_no_common_root(hub, theirs, options, init_first):
    clone = hub.clone("narrow", *options)
    if not init_first:
        clone.run("sync")
    clone.run("init", "--no-hooks")
    ours = ask(clone, "What came later?")
    clone.run("sync")
    assert tips(clone) == tips(hub)
    assert {ours, theirs} <= {question["id"] for question in clone.questions()}
    assert len(hub.git("rev-list", "--max-parents=0", DATA).split()) == 1


def test_a_shallow_clone_can_start_a_new_remote(one, hub, tmp_path):
    ask(one, "Is this the second commit?")
    one.run("sync")
    clone = hub.clone("shallow", "--depth=1", "--no-single-branch")
    private = Repo.create(tmp_path / "private.git", "--bare")
    clone.git("config", "coherence.remoteRef", "refs/coherence/data")
    clone.run("sync", private.path)
    assert records(private, "refs/coherence/data") == records(hub)


@prepared
def filtering_hub(one, hub):
    """It has nine questions, and serves partial clones."""
    for number in range(8):
        ask(one, f"What about case {number}?")
    one.run("sync")
    hub.git("config", "uploadpack.allowFilter", "true")
    return hub


@pytest.mark.parametrize(("command", "omitted"), [("sync", "blob:none"), ("sync", "tree:0"), ("init", "blob:none")])
def test_a_partial_clone_fetches_the_records_in_one_go(filtering_hub, tmp_path, command, omitted):
    clone = filtering_hub.clone("partial", f"--filter={omitted}")
    log = tmp_path / "connections"
    counter = script(tmp_path / "upload-pack", f'echo >>{log}; exec git upload-pack "$@"')
    clone.git("config", "remote.origin.uploadpack", str(counter))
    clone.run(command, *["--no-hooks"] * (command == "init"))
    assert len(log.read_text()) <= 3
    assert len(clone.questions()) == 9
    ask(clone, "Can it write?")
    assert clone.json("sync")["sent"] == 1


def test_a_private_remote_with_a_ref_outside_the_branches(repo, hub, tmp_path):
    private = Repo.create(tmp_path / "private.git", "--bare")
    clone = hub.clone("two")
    repo.git("update-ref", "refs/coherence/private", "HEAD")
    repo.git("tag", "-a", "-m", "Release", "v1")
    for each in (repo, clone):
        each.git("config", "push.followTags", "true")
        each.git("config", "coherence.remote", private.path.as_uri())
        each.git("config", "coherence.remoteRef", "refs/coherence/data")
        each.run("sync")
    assert private.git("for-each-ref", "--format=%(refname)").split() == ["refs/coherence/data", NOTES]
    assert hub.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert tips(clone) == tips(repo)


def test_the_team_can_set_the_ref_but_not_aim_it_at_the_code(repo, hub):
    repo.commit({".coherence.yaml": "sync:\n  ref: refs/coherence/data\n"})
    repo.git("push", "-q")
    repo.run("sync")
    clone = hub.clone("two")
    clone.run("sync")
    assert not hub.data_tip and records(clone) == records(repo)
    clone.write({".coherence.yaml": "sync:\n  ref: refs/heads/release\n"})
    assert "sync.ref" in clone.run("sync", code=2).err
    repo.git("config", "coherence.remoteRef", "refs/heads/main")
    assert "not a git coherence store" in repo.run("sync", code=3).err


def test_it_is_never_an_empty_remotes_first_branch(repo, tmp_path):
    bare = Repo.create(tmp_path / "new.git", "--bare")
    assert "push your code first" in repo.run("sync", bare.path, code=3).err
    assert not bare.git("for-each-ref")


def test_records_that_the_remote_lost_come_back(one, hub):
    start = hub.data_tip
    ask(one, "Will this survive?")
    one.run("sync")
    everything = records(hub)
    for lose in (
        lambda: hub.git("update-ref", DATA, start),
        lambda: commit_files(hub, {"records": None}),
        lambda: commit_files(hub, {"records/question": "a file where the folder was"}),
        lambda: commit_files(hub, {min(everything): "edited"}),
        lambda: hub.git("update-ref", "-d", DATA),
        lambda: hub.git("update-ref", "-d", NOTES),
    ):
        lose()
        one.run("sync")
        assert records(hub) == everything and tips(one) == tips(hub)
        assert one.json("doctor")["healthy"]


def test_the_users_fetch_settings_do_no_harm(one, two):
    ask(one, "Is it theirs?")
    one.run("sync")
    mine = ask(two, "Is it mine?")
    two.git("tag", "local-only")
    two.git("config", "--add", "remote.origin.fetch", "+refs/heads/coherence/*:refs/heads/coherence/*")
    for name in ("fetch.prune", "fetch.pruneTags", "remote.origin.mirror"):
        two.git("config", name, "true")
    two.run("sync")
    assert mine in {question["id"] for question in two.questions()}
    assert two.git("tag") == "local-only"


def test_a_remote_without_atomic_pushes(one, hub):
    hub.git("config", "receive.advertiseAtomic", "false")
    ask(one, "Does it arrive?")
    one.run("sync")
    assert tips(one) == tips(hub)


def test_refusals_are_explained(one, hub):
    ask(one, "Does it arrive?")
    script(hub.path / "hooks/pre-receive", "echo 'Branch is protected' >&2; exit 1")
    assert one.run("sync", code=3).err == (
        "git coherence: origin refused the push: [remote rejected] (pre-receive hook declined): "
        "Branch is protected; nothing here is lost\n"
    )
    (hub.path / "hooks/pre-receive").unlink()
    script(one.path / ".git/hooks/pre-push", "echo 'Tests failed' >&2; exit 1")
    assert "a pre-push hook refused the push: Tests failed" in one.run("sync", code=3).err
    assert one.json("sync", "--no-verify")["sent"] == 1
    one.git("config", "coherence.syncVerify", "false")
    ask(one, "And again?")
    assert one.json("sync")["sent"] == 1


def test_bad_remotes(project, tmp_path):
    assert "has no remote" in project.run("sync", code=2).err
    assert "is not a remote" in project.run("sync", "orign", code=2).err
    assert "cannot fetch from" in project.run("sync", tmp_path / "absent", code=3).err
    project.run("sync", "--", f"--upload-pack=touch {tmp_path}/ran", code=3)
    assert not (tmp_path / "ran").exists()
    assert "git coherence init" in project.run("sync", project.path, code=2).err
    assert transport.shown("https://dev:password@example.com/a.git") == "https://example.com/a.git"


def test_ssh_is_the_users_own_and_cannot_wait_for_ever(repo, hub, tmp_path):
    repo.git("config", "ssh.variant", "simple")
    repo.git("config", "core.sshCommand", str(script(tmp_path / "ssh", 'exec sh -c "git ${2#git-}"')))
    repo.git("remote", "set-url", "origin", f"git.example.com:{hub.path}")
    repo.run("sync")
    assert tips(repo) == tips(hub)
    script(tmp_path / "ssh", "exec sleep 600")
    repo.git("config", "coherence.syncTimeout", "0.3")
    assert "no terminal" in repo.run("sync", code=3).err
    script(tmp_path / "ssh", "echo 'Host key verification failed.' >&2; exit 255")
    repo.git("config", "coherence.syncTimeout", "60")
    assert "run it once in a terminal" in repo.run("sync", code=3).err


def test_commits_are_signed_when_git_is_told_to_sign(one, two, hub, tmp_path):
    key = tmp_path / "key"
    one.spawn("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(key))
    (tmp_path / "signers").write_text(f"dev@example.com {key.with_suffix('.pub').read_text()}")
    hub.git("config", "gpg.ssh.allowedSignersFile", str(tmp_path / "signers"))
    for name, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": f"{key}-absent"}.items():
        two.git("config", name, value)
    ask(one, "Is this signed?")
    one.run("sync")
    data, notes = tips(hub).split()
    for summary in ("First", "Second"):
        two.add_finding("src/parser.py:1", summary=summary)
    assert "signing failed" in two.run("sync", code=3).err
    two.git("config", "user.signingKey", str(key))
    two.run("sync")
    assert hub.git("log", "--format=%G?", f"{data}..{DATA}", f"{notes}..{NOTES}").split() == ["G"] * 3
    assert tips(two) == tips(hub)
    assert not two.json("sync")["pushed"]


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_repository_formats(tmp_path, request, option):
    if "reftable" in option:
        request.getfixturevalue("new_git")
    hub = Repo.create(tmp_path / "hub.git", "--bare", option)
    clones = [Repo.create(tmp_path / name, option) for name in ("a", "b")]
    for clone in clones:
        clone.commit({f"{clone.path.name}.py": numbered(5)})
        clone.git("remote", "add", "origin", str(hub.path))
        clone.git("push", "-q", "origin", f"main:{clone.path.name}")
        clone.run("init", "--no-hooks")
        clone.run("sync")
    clones[0].run("sync")
    assert tips(clones[0]) == tips(clones[1]) == tips(hub)
    hub.git("fsck", "--strict")
