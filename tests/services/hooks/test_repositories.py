"""Every kind of repository that git makes."""

import os
import shutil
import sys
import time

import pytest

from tests.sandbox import Repo, numbered
from tests.services.hooks.helpers import GROWN, contents, drifted, init_spooling, noted, spooled

ODD_NAMES = ["with space", "quo\"te's $HOME", "new\nline", "grüße", os.fsdecode(b"latin\xe9"), "-dash*[a]"]


def hook_up(repo):
    repo.git("config", "coherence.wait", "true")
    repo.run("init")
    return repo


def spool_up(repo):
    init_spooling(repo)
    return repo


def start(path, *options):
    repo = Repo.create(path, *options)
    repo.commit({"README.md": "# Demo\n", "src/parser.py": numbered(100)}, "Start")
    return repo


def assert_the_flow_works(repo):
    """A hook reports a commit, a finding answers its question, and both follow an amend."""
    repo.commit(GROWN, "Grow")
    assert spooled(repo) or drifted(repo)
    repo.run("update")
    assert drifted(repo) == ["src/parser.py"]
    repo.add_finding("src/parser.py:120", options=("--answers", repo.questions("drift")[0]["id"]))
    repo.commit({}, "Reworded", "--amend", "--reset-author")
    assert "rewrite" in spooled(repo) or noted(repo)
    repo.run("update")
    assert noted(repo) == ["It holds"]
    assert repo.questions("drift") == []
    assert repo.json("check")["findings"][0]["state"] == "fresh"
    assert repo.git("status", "--porcelain") == ""
    assert repo.spawn("git", "fsck", "--strict", "--no-dangling").code == 0


def test_sha256(tmp_path):
    assert_the_flow_works(spool_up(start(tmp_path / "repo", "--object-format=sha256")))


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_reftable(tmp_path, new_git, object_format):
    repo = start(tmp_path / "repo", "--ref-format=reftable", f"--object-format={object_format}")
    assert_the_flow_works(spool_up(repo))


def test_a_linked_worktree_shares_the_store(hooked, tmp_path, in_process):
    hooked.git("worktree", "add", "-q", "-b", "topic", str(tmp_path / "linked"))
    assert_the_flow_works(Repo(tmp_path / "linked"))
    assert hooked.json("status")["findings"] == 1
    assert hooked.json("drift")["files"] == []


def test_a_submodule_and_its_parent_each_keep_their_own(spooling, tmp_path):
    start(tmp_path / "library")
    spooling.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "library"), "lib/inner")
    spooling.commit({}, "Add the library")
    assert_the_flow_works(spool_up(Repo(spooling.path / "lib/inner")))
    spooling.commit({}, "Update the library")
    assert (spooling.json("status")["findings"], spooling.json("drift")["files"]) == (0, [])


def test_a_git_directory_elsewhere(tmp_path):
    assert_the_flow_works(spool_up(start(tmp_path / "repo", f"--separate-git-dir={tmp_path / 'elsewhere'}")))


def test_a_bare_repository_catches_up_on_what_is_pushed(project):
    bare = project.clone("bare.git", "--bare")
    bare.run("init")
    project.commit(GROWN)
    project.git("push", "-q", str(bare.path), "main")
    assert len(bare.questions("drift")) == 1
    bare.add_finding("src/parser.py:120")
    assert bare.json("check")["findings"][0]["state"] == "fresh"
    bare.run("uninstall")


def test_a_worktree_of_a_bare_repository(project, tmp_path):
    project.clone("bare.git", "--bare").git("worktree", "add", "-q", str(tmp_path / "linked"), "main")
    assert_the_flow_works(spool_up(Repo(tmp_path / "linked")))


def test_a_sparse_checkout_does_not_take_absent_files_for_removed(project):
    project.commit({"lib/far.py": numbered(50, "far")})
    project.git("sparse-checkout", "set", "--sparse-index", "src")
    assert_the_flow_works(spool_up(project))
    project.add_finding("lib/far.py:3", summary="Far")
    assert {finding["state"] for finding in project.json("check", "--worktree")["findings"]} == {"fresh"}
    assert project.json("drift")["files"] == []


def test_a_split_index_and_loud_settings(project):
    settings = {"core.splitIndex": "true", "color.ui": "always", "diff.renames": "copies", "diff.external": "false"}
    for key, value in (settings | {"log.showSignature": "true", "format.pretty": "oneline"}).items():
        project.git("config", key, value)
    assert_the_flow_works(spool_up(project))


def test_a_shallow_clones_boundary_is_no_new_code(project):
    project.commit({"lib/more.py": numbered(50, "more")})
    shallow = spool_up(project.clone("shallow", "--depth=1"))
    shallow.run("update", "HEAD")
    assert shallow.questions("drift") == []
    assert_the_flow_works(shallow)


@pytest.fixture
def blobless(project):
    project.git("config", "uploadpack.allowFilter", "true")
    return lambda *options: project.clone("blobless", "--filter=blob:none", *options)


def fetches(repo, tmp_path, *command):
    """How often a git command and its hooks fetch what is missing."""
    repo.git(*command, env={"GIT_TRACE": str(tmp_path / "trace")})
    return (tmp_path / "trace").read_text().count("built-in: git upload-pack")


def test_a_hook_in_a_blobless_clone_notes_a_pull_without_the_network(project, blobless, tmp_path):
    clone = hook_up(blobless())
    project.commit({"src/parser.py": numbered(120), "src/lexer.py": numbered(30, "token")})
    project.commit(GROWN)
    project.commit({"README.md": "# Demo!\n"})
    clone.git("-c", "core.hooksPath=/dev/null", "-c", "hook.coherence-post-merge.enabled=false", "pull", "-q")
    clone.write({"src/own.py": numbered(20, "own")})
    clone.git("add", "-A")
    assert fetches(clone, tmp_path, "commit", "-m", "Own work") == 0
    assert [drifted(clone, at) for at in ("HEAD~2", "HEAD")] == [["src/lexer.py", "src/parser.py"], ["src/own.py"]]


def test_what_a_hook_cannot_read_waits_for_a_command(project, blobless, tmp_path):
    clone = blobless("--sparse")
    clone.run("init")
    project.commit(GROWN)
    clone.git("fetch", "-q")
    clone.git("merge", "-q", "origin/main", env={"GIT_TRACE": str(tmp_path / "trace")})
    while (clone.state_folder / "worker.pid").exists():
        time.sleep(0.02)
    assert "built-in: git upload-pack" not in (tmp_path / "trace").read_text()
    assert not (clone.state_folder / "worker-error").exists()
    assert len(clone.questions("drift")) == 1


def test_a_missing_blob_is_never_read_as_no_record(repo, blobless):
    repo.add_finding("src/parser.py:1")
    clone = blobless()
    away = shutil.move(repo.path, repo.path.with_name("away"))
    assert "is not in this clone" in clone.run("finding", "list", code=3).err
    shutil.move(away, repo.path)
    assert len(clone.json("finding", "list")["findings"]) == 1


def test_a_detached_head_is_noted_when_committed_to_and_not_when_browsed(spooling):
    spooling.commit({"lib/more.py": numbered(50, "more")})
    spooling.run("update")
    tip = spooling.data_tip
    spooling.git("switch", "-q", "--detach", "HEAD~")
    spooling.run("status")
    assert spooling.data_tip == tip
    assert_the_flow_works(spooling)


def test_no_identity_set(project, sealed):
    (sealed / ".gitconfig").write_text("[user]\n    useConfigOnly = true\n")
    hook_up(project).write(GROWN)
    once = {f"GIT_{role}_{part}": "dev@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    project.git("commit", "-qam", "Grow", env=once)
    project.add_finding("src/parser.py:1")
    assert (drifted(project), noted(project)) == (["src/parser.py"], ["It holds"])
    assert project.spawn("git", "fsck", "--strict").code == 0


def test_a_read_only_repository_answers_and_refuses_to_write(repo):
    repo.commit(GROWN)
    # Root may write anywhere until it gives that up.
    powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    repo.spawn("chmod", "-R", "a-w", ".")
    try:
        if powerless and (not shutil.which("setpriv") or repo.spawn(*powerless, "test", "!", "-w", ".").code):
            pytest.skip("root needs setpriv to be refused a write")
        before = contents(repo.path)
        tool = (*powerless, sys.executable, "-m", "coherence_git")
        assert repo.spawn(*tool, "status", "--json").json["open_questions"] == 2
        for command in (("question", "add", "Why?"), ("init",)):
            refused = repo.spawn(*tool, *command)
            assert (refused.code, "read-only" in refused.err) == (3, True)
        assert contents(repo.path) == before
    finally:
        repo.spawn("chmod", "-R", "u+w", ".")


def test_odd_characters_in_the_repositorys_own_path(tmp_path):
    repo = start(tmp_path / "".join(ODD_NAMES))
    assert_the_flow_works(spool_up(repo))
    hook_up(repo)
    repo.git("worktree", "add", "-q", "-b", "topic/grüße'\"", str(tmp_path / 'linked "tree\'s"'))
    linked = Repo(tmp_path / 'linked "tree\'s"')
    linked.commit({"src/more.py": numbered(20, "more")})
    assert drifted(linked) == ["src/more.py"]


def test_odd_file_names_are_tracked_through_drift_rename_and_cherry_pick(repo):
    paths = [f"src/{name}.py" for name in ODD_NAMES]
    repo.git("switch", "-qc", "topic")
    repo.commit({path: numbered(20, f"v{number}") for number, path in enumerate(paths)})
    repo.add_finding(*(f"{path}:2" for path in paths))
    assert drifted(repo) == sorted(paths)
    repo.git("switch", "-q", "main")
    repo.commit()
    repo.git("cherry-pick", "topic")
    repo.run("update")
    assert noted(repo) == ["It holds"]
    repo.git("mv", "src", "lib")
    repo.commit()
    citations = repo.json("check")["findings"][0]["citations"]
    assert [(cited["state"], cited["path"]) for cited in citations] == [("moved", f"lib{path[3:]}") for path in paths]
