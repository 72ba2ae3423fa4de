"""The composite action's own steps, against a stand-in for GitHub."""

import json
import shutil
import threading
from pathlib import Path

import pytest
import yaml

from coherence_git.services.review.formats import MARKER
from coherence_git.services.review.github_comment import PullRequestComments
from tests.sandbox import TOP
from tests.services.review.changes import ORIGINAL, PARSER
from tests.services.review.github import (
    ACTION,
    APP,
    NUMBER,
    PERSONAL_TOKEN,
    READ_ONLY_TOKEN,
    REPOSITORY,
    USERS,
    WORKFLOW_TOKEN,
    GitHub,
    pull_request,
    run_action,
)

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def github(origin, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub(origin) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_reports_a_breakage_and_then_edits_its_one_comment(github, origin, finding):
    job = run_action(github, pull_request(github))

    assert (job.result.code, job.result.out.partition(",")[0]) == (1, "::error file=src/parser.py"), job.result.err
    assert [comment["body"] for comment in github.comments] == [job.summary.strip()]
    assert finding in job.summary
    assert job.outputs["errors"] == "1"
    assert json.loads(Path(job.outputs["json"]).read_text())["head"] == origin.git("rev-parse", "topic")
    assert len(json.loads(Path(job.outputs["sarif"]).read_text())["runs"][0]["results"]) == 1
    assert job.checkout.git("status", "--porcelain") == ""
    assert WORKFLOW_TOKEN not in job.checkout.git("config", "--list")

    origin.git("switch", "-q", "topic")
    origin.commit({PARSER: ORIGINAL})

    assert run_action(github, pull_request(github)).result.code == 0
    assert github.writes == ["POST", "PATCH"]
    assert "Nothing to report" in github.comments[0]["body"]


@pytest.mark.parametrize("source", ["stranger/demo", None])
def test_a_forks_pull_request_is_reviewed_without_a_comment(github, origin, finding, source):
    event = pull_request(github, source=source)
    origin.git("update-ref", f"refs/pull/{NUMBER}/head", "topic")
    origin.git("branch", "-D", "topic")

    job = run_action(github, event, token=READ_ONLY_TOKEN, inputs={"fail-on": "never"})

    assert (job.result.code, github.comments) == (0, [])
    assert [line.split()[0] for line in job.result.out.splitlines()] == ["::notice", "::error"]
    assert finding in job.summary


def test_a_merge_group_is_reviewed_from_its_own_base(github, origin):
    base = origin.git("rev-parse", "main")
    origin.git("switch", "-qc", "gh-readonly-queue/main/pr-7")
    origin.git("merge", "-q", "--no-edit", "topic")
    group = {"base_ref": "refs/heads/main", "base_sha": base, "head_sha": origin.git("rev-parse", "HEAD")}

    job = run_action(github, {"merge_group": group})

    assert (job.result.code, job.outputs["errors"], github.writes) == (1, "1", [])


def test_with_no_data_branch_and_no_news_it_passes_in_silence(github, origin):
    origin.git("branch", "-D", "coherence/data")

    job = run_action(github, pull_request(github))

    assert (job.result.code, job.result.out, github.writes) == (0, "", [])
    assert "no findings to check" in job.summary


def test_with_no_data_branch_it_still_holds_a_change_to_the_written_rules(github, origin):
    origin.git("branch", "-D", "coherence/data")
    origin.commit({"AGENTS.md": "# Rules\n\n- Never use `eval()`.\n"})
    origin.git("switch", "-qc", "evaluate")
    origin.commit({"src/run.py": "eval(input())\n"})

    job = run_action(github, pull_request(github, "evaluate"), inputs={"fail-on": "warning"})

    assert (job.result.code, job.result.out.partition(",")[0]) == (1, "::warning file=src/run.py")
    assert "Never use" in github.comments[0]["body"]


def test_with_no_data_branch_it_says_which_docs_a_change_puts_out_of_date(github, origin):
    origin.git("branch", "-D", "coherence/data")
    origin.commit({"GUIDE.md": "# Guide\n\nCall `load_all()` first.\n", "src/conf.py": "def load_all():\n    pass\n"})
    origin.git("switch", "-qc", "rename")
    origin.commit({"src/conf.py": "def read_all():\n    pass\n"})

    job = run_action(github, pull_request(github, "rename"))

    assert (job.result.code, job.result.out.partition(",")[0]) == (0, "::warning file=src/conf.py")
    assert "+Call `read_all()` first." in github.comments[0]["body"]


def test_a_partial_clone_gets_the_files_that_it_lacks_with_the_token(github, origin, finding):
    origin.commit({PARSER: ORIGINAL + "later = 1\n"})  # The merge base's text is now at neither end.

    job = run_action(github, pull_request(github), is_partial=True)

    assert job.result.code == 1, job.result.err
    assert finding in job.summary


def test_each_step_lets_python_find_its_library(github, tmp_path):
    """On a self-hosted runner or in a container, it is not where that Python was built to look."""
    python = tmp_path / "python/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        f'''#!/bin/sh
case $LD_LIBRARY_PATH in "{tmp_path}/python/lib"*) ;; *) exit 127 ;; esac
[ "$3" != venv ] || {{ mkdir -p "$4/bin" && cp "$0" "$4/bin/python" && cp "$0" "$4/bin/git-coherence"; }}
echo "$1"
'''
    )
    python.chmod(0o755)

    result = run_action(github, pull_request(github), python=python).result

    assert (result.code, result.out) == (0, "gh-action\n")


def test_a_comment_that_cannot_be_written_does_not_decide_the_job(github):
    lacking = run_action(github, pull_request(github), token=READ_ONLY_TOKEN, inputs={"fail-on": "never"}).result
    github.is_down = True
    down = run_action(github, pull_request(github)).result
    unasked = run_action(github, pull_request(github), inputs={"comment": "false"}).result

    assert (lacking.code, down.code, unasked.code) == (0, 1, 1)
    assert "pull-requests: write" in lacking.out
    assert "::warning" in down.out and "503 (Service unavailable)" in down.out
    assert "::warning" not in unasked.out


def test_a_job_that_could_not_review_does_not_pass(github):
    assert run_action(github, pull_request(github), token="expired").result.code == 3
    pushed = run_action(github, {"ref": "refs/heads/main"}).result
    assert pushed.code == 2 and "pull_request and merge_group" in pushed.err


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, PERSONAL_TOKEN])
def test_only_its_own_comment_is_edited_on_whichever_page_it_is(github, token):
    copied = github.add_comment(f"{MARKER}\nCopied", {"login": "stranger", "type": "User"})
    github.add_comment(f"{MARKER}\nBy a deleted account", None)
    for number in range(198):
        github.add_comment(f"Build {number} passed", APP)
    own = github.add_comment(f"{MARKER}\nOld", USERS[token])
    comments = PullRequestComments(f"{github.url}/api", REPOSITORY, NUMBER, token)

    for _ in range(2):
        comments.publish(f"{MARKER}\nNew ✓\n", is_news=True)

    assert (github.writes, own["body"], copied["body"]) == (["PATCH"], f"{MARKER}\nNew ✓", f"{MARKER}\nCopied")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_action_and_its_workflow_pass_actionlint(empty):
    """actionlint reads an action's metadata where a workflow uses it, but its steps only if they are a workflow's."""
    template = (TOP / "docs/ci/review-github.yml").read_text()
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    job["outputs"] = {name: output["value"] for name, output in ACTION["outputs"].items()}
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps_alone = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    empty.write(
        {
            "action.yml": (TOP / "action.yml").read_text(),
            ".github/workflows/template.yml": template,
            ".github/workflows/local.yml": template.replace("OWNER/coherence-git@REVISION", "./"),
            ".github/workflows/steps.yml": yaml.safe_dump(steps_alone),
        }
    )

    checked = empty.spawn("actionlint")

    assert checked.code == 0, checked.out
    assert "vars." not in template, "a fork's pull request is not given them"
