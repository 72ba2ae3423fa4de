"""Beside the real Git LFS, which writes three of the same hook files: no push may lack its large files."""

import shutil

import pytest

from coherence_git.services.hooks.hook_files import text_of
from tests.prepared import prepared
from tests.sandbox import Repo
from tests.services.hooks.helpers import contents, init_spooling, script, spooled

pytestmark = [
    pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs on PATH"),
    pytest.mark.usefixtures("in_process"),
]

SHARED = ("post-commit", "post-merge", "pre-push")


@pytest.fixture(params=["default git", "new git"])
def any_git(request):
    if request.param == "new git":
        request.getfixturevalue("new_git")


@prepared
def remote(project, tmp_path):
    """Not the remote that records go to, so that no sync follows a push."""
    project.git("remote", "add", "origin", str(tmp_path / "unused"))
    bare = Repo.create(tmp_path / "files.git", "--bare")
    project.git("remote", "add", "files", bare.path.as_uri())
    return bare


def hook(repo, event):
    return repo.path / ".git/hooks" / event


def commit_large_file(repo):
    repo.git("lfs", "track", "*.bin")
    repo.commit({"a.bin": b"\0" * 999})


def uploaded(remote):
    return [file.stat().st_size for file in remote.path.glob("lfs/objects/*/*/*")]


def lose_large_files(repo):
    for file in repo.path.glob(".git/lfs/objects/*/*/*"):
        file.rename(file.with_name("0" * 64))
    (repo.path / "a.bin").unlink()


def commit_reaches_us(repo):
    before = spooled(repo).count("end\n")
    done = repo.spawn("git", "commit", "-q", "--allow-empty", "-m", "Empty")
    assert (done.code, done.err) == (0, "")
    return spooled(repo).count("end\n") == before + 1


def init_as_the_release_did(repo):
    """Its hook files had no preamble, and its pre-push could not fail."""
    repo.git("config", "coherence.wait", "true")
    repo.run("init", "--sync-on-push")
    for event in SHARED:
        script(hook(repo, event), text_of(hook(repo, event)).replace("INPUT || exit 1", "INPUT || :"))
        hook(repo, f"{event}.legacy").unlink(missing_ok=True)


def diagnosis(repo, *options):
    checks = repo.json("doctor", *options, code=None)["checks"]
    return next(check["status"] for check in checks if check["check"] == "hooks")


@pytest.mark.parametrize(
    "steps",
    [
        ["install --local", "init"],
        ["init", "install --local"],
        ["install --skip-repo", "init"],
        ["install --local", "init", "install --local", "update"],
        ["init", "install --local --force"],
        ["install --local", "init", "update --force"],
    ],
    ids=", ".join,
)
def test_both_work_in_any_order(project, remote, any_git, steps):
    for step in steps:
        if step == "init":
            init_spooling(project, "--sync-on-push")
        else:
            project.git("lfs", *step.split())
    commit_large_file(project)
    project.git("push", "-q", "files", "main")
    assert uploaded(remote) == [999]

    assert project.json("status")["missing_hooks"] == []
    assert diagnosis(project) == "ok"
    project.git("lfs", "update")
    assert commit_reaches_us(project)


def test_each_hook_runs_once_with_the_whole_input(project, remote, any_git, tmp_path):
    project.git("lfs", "install", "--local")
    commit_large_file(project)
    init_spooling(project, "--sync-on-push")
    script(tmp_path / "bin/git-lfs", f'#!/bin/sh\necho "$1" >>{tmp_path}/seen; cat >>{tmp_path}/seen\n')
    script(tmp_path / "python", f"#!/bin/sh\necho ours >>{tmp_path}/seen; cat >>{tmp_path}/seen\n")
    ours = project.path / ".git/coherence-hooks/coherence.sh"
    ours.write_text(ours.read_text().replace(f"python={shutil.which('true')}", f"python={tmp_path}/python"))

    project.git(f"--exec-path={tmp_path}/bin", "push", "-q", "files", "main")

    line = f"refs/heads/main {project.git('rev-parse', 'HEAD')} refs/heads/main {'0' * 40}\n"
    assert (tmp_path / "seen").read_text() == f"ours\n{line}pre-push\n{line}"


def test_a_repository_without_large_files_never_starts_git_lfs(project, remote, tmp_path):
    project.git("lfs", "install", "--skip-repo")
    project.git("config", "coherence.wait", "true")
    project.run("init", "--sync-on-push")
    trace = {"GIT_TRACE": str(tmp_path / "trace")}
    project.commit(env=trace)
    done = project.spawn("git", "push", "-q", "files", "main", env=trace)
    assert (done.code, done.err) == (0, "")
    assert "git-lfs" not in (tmp_path / "trace").read_text()


@pytest.mark.parametrize("own_lines", ["", "echo mine >>.git/seen\n"], ids=["its own hook", "in its place"])
def test_a_failed_upload_fails_the_push(project, remote, old_git, own_lines):
    project.git("config", "coherence.wait", "true")
    project.run("init", "--sync-on-push")
    script(hook(project, "pre-push"), hook(project, "pre-push").read_text() + own_lines)
    project.run("status")
    project.git("lfs", "install", "--skip-repo")
    commit_large_file(project)
    project.run("status")
    project.git("push", "-q", "files", "main")
    assert uploaded(remote) == [999]

    pushed = project.git("rev-parse", "HEAD")
    project.commit({"a.bin": b"\1" * 500})
    lose_large_files(project)
    assert project.spawn("git", "push", "-q", "files", "main").code == 1
    assert remote.git("rev-parse", "main") == pushed


def test_lines_added_to_our_file_are_out_of_its_reach_after_the_next_commit(hooked, old_git):
    script(hook(hooked, "post-merge"), hook(hooked, "post-merge").read_text() + "make tags\n")
    hooked.commit()
    assert "Hook already exists: post-merge" in hooked.spawn("git", "lfs", "install", "--local").err
    assert hook(hooked, "post-merge").read_text().endswith("\nmake tags\n")


@pytest.mark.parametrize("is_lfs_first", [True, False])
def test_our_uninstall_leaves_what_git_lfs_alone_would_have(project, any_git, tmp_path, is_lfs_first):
    alone = Repo.create(tmp_path / "alone")
    alone.git("lfs", "install", "--local")
    if is_lfs_first:
        project.git("lfs", "install", "--local")
    project.run("init", "--sync-on-push")
    project.git("lfs", "install", "--local")
    project.run("status")
    project.run("uninstall")
    assert contents(project.path / ".git/hooks") == contents(alone.path / ".git/hooks")


def test_its_uninstall_takes_our_lines_along_and_status_says_so(project, old_git):
    project.git("lfs", "install", "--local")
    init_spooling(project, "--sync-on-push")
    project.git("lfs", "uninstall", "--local")
    assert project.json("status")["missing_hooks"] == list(SHARED)
    init_spooling(project)
    assert commit_reaches_us(project)
    assert not [event for event in SHARED if "lfs" in text_of(hook(project, event))]


@pytest.mark.parametrize("mend", ["init", "doctor --fix", "uninstall", "init with a new git"])
def test_hooks_of_the_release_are_reported_and_mended(project, remote, old_git, request, mend):
    init_as_the_release_did(project)
    project.git("lfs", "install", "--skip-repo")
    assert diagnosis(project) == "ok"
    commit_large_file(project)
    assert diagnosis(project) == "problem"
    assert "keep Git LFS from installing its own: pre-push" in " ".join(project.run("status").out.split())

    if mend == "init with a new git":
        request.getfixturevalue("new_git")
    assert "git lfs push --all" in project.run(*mend.partition(" with")[0].split()).err

    assert diagnosis(project) == "ok"
    assert 'git lfs pre-push "$@"' in text_of(hook(project, "pre-push"))
    project.git("push", "-q", "files", "main")
    assert uploaded(remote) == [999]


def test_the_releases_pre_push_uploads_before_it_is_mended(project, remote, old_git):
    init_as_the_release_did(project)
    project.git("lfs", "install", "--skip-repo")
    commit_large_file(project)
    project.git("push", "-q", "files", "main")
    assert uploaded(remote) == [999]

    project.commit({"a.bin": b"\1" * 500})
    lose_large_files(project)
    assert "were not uploaded" in project.spawn("git", "push", "-q", "files", "main").err


def test_the_releases_lines_in_its_own_hooks_are_mended(project, old_git):
    project.git("lfs", "install", "--local")
    init_as_the_release_did(project)
    assert project.spawn("git", "lfs", "update").code == 2
    assert diagnosis(project, "--fix") == "fixed"
    project.git("lfs", "update")
    assert diagnosis(project) == "ok"
