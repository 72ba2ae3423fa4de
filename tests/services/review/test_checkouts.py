"""Clones as CI makes them, and the jobs and the recipe that the docs give."""

import json
import re
import shutil

import pytest
import yaml

from tests.sandbox import TOP, Repo, numbered
from tests.services.review.changes import BROKEN, PARSER, rules, traces

DOCS = TOP / "docs"
needs_jq = pytest.mark.skipif(not shutil.which("jq"), reason="jq is not on PATH")


def test_a_fresh_clone_with_a_detached_head(origin):
    clone = origin.clone("ci")
    clone.git("switch", "-q", "--detach", "origin/topic")
    clone.git("branch", "-D", "main")
    before = traces(clone)
    assert rules(clone) == rules(clone, "main..HEAD") == ["stale"]
    assert '"kind": "stale"' in clone.run("review", "--format", "notes").out
    assert traces(clone) == before


def test_the_default_base_is_not_the_topics_own_upstream(origin):
    clone = origin.clone("ci")
    clone.git("switch", "-q", "topic")
    assert rules(clone) == ["stale"]


@pytest.mark.parametrize(
    ("options", "base"),
    [
        (("--depth=1", "--branch=topic"), "origin/main"),
        (("--depth=1", "--branch=topic"), "HEAD~2"),
        (("--depth=1", "--branch=topic", "--no-single-branch"), "origin/main"),
        (("--single-branch", "--branch=topic"), "main"),
    ],
)
def test_the_fetch_that_it_names_is_enough(origin, options, base):
    clone = origin.clone("ci", *options)
    refusal = clone.run("review", f"{base}..HEAD", code=3)
    assert refusal.out == ""
    assert clone.spawn("sh", "-c", re.search("`(git fetch .*)`", refusal.err)[1]).code == 0
    assert rules(clone, f"{base}..HEAD") == ["stale"]


def test_a_checkout_of_one_commit_learns_the_base_from_the_forge(origin, tmp_path, monkeypatch):
    clone = Repo.create(tmp_path / "ci")
    clone.git("remote", "add", "origin", origin.path.as_uri())
    clone.git("fetch", "-q", "--depth=1", "origin", "+refs/heads/topic:refs/remotes/pull/1/merge")
    clone.git("switch", "-q", "--detach", "pull/1/merge")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert clone.spawn("sh", "-c", clone.json("review", code=3)["remedy"].split("`")[1]).code == 0
    assert rules(clone) == ["stale"]


def test_a_shallow_clone_that_has_the_merge_base_but_not_the_findings_commit(repo):
    repo.add_finding(f"{PARSER}:40-42")
    repo.commit({"other.txt": "Other\n"})
    repo.commit({PARSER: BROKEN})
    assert rules(repo.clone("ci", "--depth=2", "--no-single-branch"), "HEAD^..HEAD") == ["stale"]


def test_missing_objects_never_pass(origin):
    blob = origin.git("rev-parse", f"topic:{PARSER}")
    (origin.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "git fetch" in origin.run("review", "main..topic", code=3).err


def test_a_repository_that_was_never_set_up_is_reviewed_and_left_so(project):
    project.commit({PARSER: BROKEN, "src/new.py": numbered(300, "new")})
    diff = project.spawn("git", "show").stdout
    for each in (project, project.clone("ordinary")):
        before = traces(each)
        for review in (each.json("review", "HEAD^!"), each.json("review", "--diff", "-", stdin=diff)):
            assert (review["files"], review["diagnostics"]) == (2, [])
            assert review["remarks"] == ["There is no coherence/data branch, so there were no findings to check."]
        assert traces(each) == before
        assert not each.state_folder.exists()
    assert "git coherence init" in project.run("review", "HEAD^!", "--format", "notes", code=2).err
    assert "not a commit" in project.run("review", "mian..HEAD", code=2).err


def test_a_job_does_not_pass_for_having_left_the_data_branch_out(origin, tmp_path):
    fetched = Repo.create(tmp_path / "fetched")
    fetched.git("remote", "add", "origin", origin.path.as_uri())
    fetched.git("fetch", "-q", "origin", "topic")
    fetched.git("switch", "-q", "--detach", "origin/topic")
    for clone in (fetched, origin.clone("single", "--single-branch", "--branch=topic")):
        assert "--allow-missing-data" in clone.run("review", "HEAD~2..HEAD", code=3).err
        assert rules(clone, "HEAD~2..HEAD", "--allow-missing-data") == []


def test_it_says_when_the_remote_has_records_that_it_did_not_see(origin):
    clone = origin.clone("ci")
    clone.git("branch", "coherence/data", "origin/coherence/data~1")
    assert "git coherence sync" in clone.run("review", "main..origin/topic").out


def gitlab_report(clone, name):
    """The job's exit code, and the checks that its Code Quality report names."""
    job = yaml.safe_load((DOCS / "ci/review-gitlab.yml").read_text())[name]
    done = clone.spawn("sh", "-ec", "\n".join(job["script"]), env={"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"})
    report = json.loads((clone.path / job["artifacts"]["reports"]["codequality"]).read_text())
    return done.code, [issue["check_name"] for issue in report]


def test_the_gitlab_jobs_make_both_of_the_reports_that_gitlab_compares(origin, in_process):
    assert gitlab_report(origin, "coherence-baseline") == (0, [])
    clone = origin.clone("ci", "--single-branch", "--branch=topic")
    assert gitlab_report(clone, "coherence-review") == (1, ["coherence/stale"])


def test_the_gitlab_job_needs_no_data_branch(origin, in_process):
    origin.git("branch", "-D", "coherence/data")
    assert gitlab_report(origin.clone("ci", "--single-branch", "--branch=topic"), "coherence-review") == (0, [])


@needs_jq
def test_the_recipe_for_a_bot_that_only_reads_notes(origin, finding):
    (recipe,) = re.findall(r"```sh\n([^`]*\bjq [^`]*)```", (DOCS / "reference/review.md").read_text())
    clone = origin.clone("bot", "--branch=topic")
    origin.git("update-ref", "-d", "refs/notes/coherence")
    assert clone.spawn("sh", "-c", recipe).code != 0, "no notes must not read as no news"
    origin.run("update", "main..topic")
    done = clone.spawn("sh", "-c", recipe)
    assert (done.code, done.out) == (0, f"stale\t{finding}\tsrc/parser.py:40-42 changed: Values step by seven\n")

    origin.git("switch", "-q", "topic")
    origin.git("revert", "--no-edit", "HEAD~1")
    origin.run("update", "main..topic")
    clone.git("pull", "-q")
    done = clone.spawn("sh", "-c", recipe)
    assert (done.code, done.out) == (0, "")


@pytest.mark.parametrize("options", [("--depth=1", "--no-single-branch"), ("--filter=blob:none",), ("--bare",)])
def test_a_diff_in_a_clone_that_lacks_something(origin, options):
    origin.git("config", "uploadpack.allowFilter", "true")
    diff = origin.spawn("git", "diff", "main...topic").stdout
    assert rules(origin.clone("ci", *options), "--diff", "-", stdin=diff) == ["stale"]


def test_a_shallow_clone_of_the_change_alone_does_not_take_it_for_its_own_base(origin):
    origin.git("switch", "-q", "topic")
    clone = origin.clone("ci", "--depth=1", "--no-single-branch")
    assert "give BASE..HEAD" in clone.run("review", code=2).err
