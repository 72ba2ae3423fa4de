import shutil

import pytest
import yaml

from tests.sandbox import TOP, numbered

JOBS = TOP / "docs/ci"


def github(before):
    steps = yaml.safe_load((JOBS / "annotate-github.yml").read_text())["jobs"]["annotate"]["steps"]
    return steps[-1]["run"], {"BEFORE": before, "DEFAULT_BRANCH": "main"}


def gitlab(before):
    lines = yaml.safe_load((JOBS / "annotate-gitlab.yml").read_text())["coherence-annotate"]["script"]
    return "\n".join(lines), {"CI_COMMIT_BEFORE_SHA": before, "CI_DEFAULT_BRANCH": "main"}


@pytest.mark.parametrize(("job", "branch"), [(github, "main"), (github, "topic"), (gitlab, "topic")])
def test_the_job_annotates_what_was_pushed_without_the_hooks(one, hub, job, branch, in_process):
    colleague = hub.clone("colleague")
    before = hub.git("rev-parse", "main") if branch == "main" else "0" * 40
    grew = colleague.commit({"src/parser.py": numbered(300)})
    colleague.commit({"README.md": "# Demo, again\n"})
    colleague.git("push", "-q", "origin", f"HEAD:{branch}")
    runner = hub.clone("runner", f"--branch={branch}")
    if job is gitlab:
        runner.git("switch", "-q", "--detach")
    commands, variables = job(before)
    done = runner.spawn("sh", "-ec", commands, env=variables)
    assert done.code == 0, done.err
    assert [line["path"] for line in hub.note(grew, "drift")] == ["src/parser.py"]
    assert colleague.json("sync")["sent"] == 0


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_github_workflow_passes_actionlint(empty):
    checked = empty.spawn("actionlint", JOBS / "annotate-github.yml")
    assert checked.code == 0, checked.out
