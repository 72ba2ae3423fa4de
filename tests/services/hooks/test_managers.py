"""The real pre-commit, lefthook and husky: theirs still run, and ours does."""

import os
import shutil

import pytest
import yaml

from tests.sandbox import TOP
from tests.services.hooks.helpers import EVENTS, GROWN, drifted, init_spooling, script, setup_of, spooled

PROJECT = TOP
THEIRS = "echo theirs >>.git/seen"


def require(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program} on PATH")


def run(repo, *command):
    done = repo.spawn(*command)
    assert done.code == 0, done.err + done.out


def install_pre_commit(repo):
    require("pre-commit")
    hook = {"id": "theirs", "name": "theirs", "language": "system", "entry": f"sh -c '{THEIRS}'", "always_run": True}
    config = {"repos": [{"repo": "local", "hooks": [{**hook, "stages": ["post-commit"]}]}]}
    repo.write({".pre-commit-config.yaml": yaml.dump(config)})
    run(repo, "pre-commit", "install", "-t", "post-commit")


def install_lefthook(repo):
    require("lefthook")
    repo.write({"lefthook.yml": yaml.dump({"post-commit": {"commands": {"theirs": {"run": THEIRS}}}})})
    run(repo, "lefthook", "install")


def install_husky(repo):
    require("node")
    husky = os.environ.get("COHERENCE_TEST_HUSKY") or shutil.which("husky")
    if not husky:
        pytest.skip("needs husky on PATH, or its bin.js named by COHERENCE_TEST_HUSKY")
    if not (repo.path / ".husky").exists():
        repo.write({".husky/post-commit": f"{THEIRS}\n"})
    run(repo, "node", husky)


MANAGERS = pytest.mark.parametrize("install", [install_pre_commit, install_lefthook, install_husky])


def who_ran(repo):
    """How often their hook and ours run for one commit."""
    seen = repo.path / ".git/seen"
    seen.write_text("")
    before = spooled(repo).count("end\n")
    repo.commit()
    return seen.read_text().count("theirs"), spooled(repo).count("end\n") - before


@MANAGERS
def test_installed_after_the_manager(project, install):
    install(project)
    project.git("add", "-A")
    before = setup_of(project), project.git("status", "--porcelain")
    init_spooling(project)
    assert project.git("status", "--porcelain") == before[1]
    assert who_ran(project) == (1, 1)
    project.run("uninstall")
    assert setup_of(project) == before[0]
    assert who_ran(project) == (1, 0)


@MANAGERS
def test_status_is_right_about_what_a_managers_install_did_and_init_mends_it(project, install):
    init_spooling(project)
    for _ in range(2):
        install(project)
        is_missing = "post-commit" in project.json("status")["missing_hooks"]
        assert who_ran(project) == (1, 0 if is_missing else 1)
        init_spooling(project)
        assert who_ran(project) == (1, 1)
    project.run("uninstall")
    left = {name: os.fsencode(data) for name, (_, data) in setup_of(project).items() if data}
    assert not [name for name, data in left.items() if b"coherence.sh" in data or b"git coherence" in data]


def test_pre_commit_goes_on_running_the_hook_that_it_replaces(project, old_git):
    init_spooling(project)
    install_pre_commit(project)
    assert who_ran(project) == (1, 1)
    run(project, "pre-commit", "uninstall", "-t", "post-commit")
    assert who_ran(project) == (0, 1)


@MANAGERS
def test_declared_hooks_outlive_any_manager(project, new_git, install):
    init_spooling(project)
    install(project)
    assert who_ran(project) == (1, 1)


def test_lines_in_huskys_tracked_file_outlive_its_reinstall(project, old_git):
    from coherence_git.services.hooks.hook_files import hook_lines

    install_husky(project)
    for event in EVENTS:
        script(project.path / ".husky" / event, hook_lines(event) + f"{THEIRS}\n")
    init_spooling(project)
    assert who_ran(project) == (1, 1)
    install_husky(project)
    assert project.json("status")["missing_hooks"] == []
    assert who_ran(project) == (1, 1)


def test_the_documented_lefthook_settings_outlive_its_reinstall(project, old_git):
    page = (PROJECT / "docs/reference/hooks.md").read_text()
    project.write({"lefthook-local.yml": page.partition("# lefthook-local.yml\n")[2].partition("```")[0]})
    init_spooling(project)
    install_lefthook(project)
    assert project.json("status")["missing_hooks"] == []
    assert who_ran(project) == (1, 1)
    old, new = project.git("rev-parse", "HEAD"), project.commit({}, "Reworded", "--amend")
    assert f"rewrite {old} {new}" in spooled(project)


def test_the_shipped_pre_commit_hooks(repo, in_process):
    require("pre-commit")
    manifest = PROJECT / ".pre-commit-hooks.yaml"
    run(repo, "pre-commit", "validate-manifest", str(manifest))
    # As they are, but with the tool that is under test, which needs no download.
    hooks = [{**hook, "language": "system"} for hook in yaml.safe_load(manifest.read_text())]
    repo.write({".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]})})
    run(repo, "pre-commit", "install", "-t", "pre-commit", "-t", "post-commit")
    repo.commit(GROWN)
    assert drifted(repo) == ["src/parser.py"]
    repo.write({"work/checkpoints/active/chk-bad.md": "Not a checkpoint\n"})
    repo.git("add", "-A")
    done = repo.spawn("git", "commit", "-m", "Add it")
    assert (done.code, "chk-bad.md" in done.err) == (1, True)
    repo.write({"work/checkpoints/active/chk-bad.md": None, "README.md": "See [the guide](docs/guide.md).\n"})
    repo.git("add", "-A")
    done = repo.spawn("git", "commit", "-m", "Link it")
    assert (done.code, "README.md:1" in done.err) == (1, True)
