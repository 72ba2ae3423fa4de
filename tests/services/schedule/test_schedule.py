import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from coherence_git.core.jobs import Job
from coherence_git.registry import open_workspace
from coherence_git.services.schedule.callers import crontab_line, workflow
from coherence_git.services.schedule.jobs import run_due
from tests.sandbox import TOP


def slots_run_at(repo, moment):
    with open_workspace(repo.path) as workspace:
        workspace.now = lambda: datetime.fromisoformat(moment)
        return [run.slot for run in run_due(workspace)]


def test_a_job_runs_once_for_each_slot_in_its_own_zone(repo):
    repo.run("schedule", "add", "weekly", "--cron", "0 9 * * 1", "--tz", "America/New_York")

    assert slots_run_at(repo, "2030-03-04T14:00:00Z") == ["2030-03-04T14:00:00.000Z"]
    assert slots_run_at(repo, "2030-03-11T12:59:59Z") == []
    assert slots_run_at(repo, "2030-03-11T13:20:00Z") == ["2030-03-11T13:00:00.000Z"], "the clocks went forward"
    assert len(slots_run_at(repo, "2030-06-01T00:00:00Z")) == 1, "missed slots are not made up for"
    assert repo.json("status")["findings"] > 0


def test_clones_that_both_ran_a_slot_show_one_run(repo):
    repo.run("schedule", "add", "yearly", "--cron", "0 0 1 1 *")
    clone = repo.clone("clone")
    for each in (repo, clone):
        assert len(each.json("schedule", "run")["runs"]) == 1

    clone.run("sync")

    assert clone.git("ls-tree", "-r", "coherence/data", "records/run").count("\n") == 1
    assert len(clone.json("schedule", "list")["jobs"][0]["runs"]) == 1


def test_a_job_can_follow_activity_from_the_hook_when_that_is_enabled(repo, in_process):
    repo.run("init")
    repo.git("config", "coherence.wait", "true")
    repo.run("schedule", "add", "busy", "--commits", "2")
    repo.commit()
    assert not repo.json("schedule", "list")["jobs"][0]["due"]
    second = repo.commit()
    assert repo.json("schedule", "list")["jobs"][0]["due"], "the hook leaves it alone by default"

    repo.git("config", "coherence.scheduleInHooks", "true")
    repo.commit()

    assert [run["slot"] for run in repo.json("schedule", "list")["jobs"][0]["runs"]] == [second]


def test_a_removed_job_does_not_run(repo):
    repo.run("schedule", "add", "hourly", "--cron", "@hourly")
    repo.run("schedule", "remove", "hourly")

    assert repo.json("schedule", "run") == {"runs": []}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cron", "0 25 * * *"], "not a cron expression"),
        (["--cron", "* * * * * *"], "five fields"),
        (["--cron", "0 9 * * *", "--tz", "Mars/Olympus"], "not a time zone"),
        ([], "one of --cron and --commits"),
    ],
)
def test_a_bad_job_is_refused(repo, options, cause):
    assert cause in repo.run("schedule", "add", "job", *options, code=2).err


def test_the_crontab_line_runs_what_is_due(repo):
    repo.run("schedule", "add", "daily", "--cron", "0 9 * * *", "--tz", "Asia/Kolkata")
    *times, command = repo.run("schedule", "show").out.split(" ", 5)

    done = repo.spawn("sh", "-c", command, env={"PATH": "/usr/bin:/bin:" + shutil.which("git").rpartition("/")[0]})

    assert (times, done.code, done.out) == (["30", "*", "*", "*", "*"], 0, "")
    assert len(repo.json("schedule", "list")["jobs"][0]["runs"]) == 1


def test_the_crontab_line_finds_what_the_users_path_does(sealed, tmp_path, monkeypatch):
    tools = sealed / "100% my tools"
    tools.mkdir()
    python = tools / "python"
    python.write_text("#!/bin/sh\ncommand -v investigate\n")
    python.chmod(0o755)
    shutil.copy(python, tools / "investigate")
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("PATH", f".:{tmp_path}/gone:{tools}:{tools}")

    command = crontab_line([0], tmp_path).text.split(" ", 5)[5]

    assert re.search(r"(?<!\\)%|gone|=\.", command) is None
    as_cron_runs_it = ["/bin/sh", "-c", command.replace("\\%", "%")]
    assert subprocess.check_output(as_cron_runs_it, env={"PATH": "/usr/bin:/bin"}) == b"%s/investigate\n" % bytes(tools)


def test_a_path_that_cron_could_not_hold_is_cut_and_the_rest_named(repo, tmp_path, monkeypatch):
    folders = [tmp_path / f"tools-{number}" for number in range(60)]
    for folder in folders:
        folder.mkdir()
    monkeypatch.setenv("PATH", ":".join([str(Path(shutil.which("git")).parent), *map(str, folders)]))

    shown = repo.run("schedule", "show")

    assert len(shown.out.split(" ", 5)[5]) < 1000
    assert f"{folders[0]}:" in shown.out
    assert "Left out of the line's PATH" in shown.err


@pytest.mark.parametrize(
    ("nickname", "first"), [("@yearly", "2031-01-01"), ("@annually", "2031-01-01"), ("@midnight", "2030-03-05")]
)
def test_the_nicknames_of_crontab(nickname, first):
    times = Job("job", "cycle", nickname).times(datetime.fromisoformat("2030-03-04T14:00:00Z"))

    assert next(times) == datetime.fromisoformat(f"{first}T00:00:00Z")


@pytest.mark.parametrize(
    ("minutes", "polled"),
    [([7, 37], "7,37"), ([1, 3], "5"), ([1, 58], "0,5"), (range(60), "0,5,10,15,20,25,30,35,40,45,50,55")],
)
def test_the_workflow_polls_no_more_often_than_github_allows(minutes, polled):
    assert f'cron: "{polled} * * * *"' in workflow(minutes)


def test_the_workflow_installs_the_tool_as_the_other_one_does():
    other = yaml.safe_load((TOP / "docs/ci/annotate-github.yml").read_text())["jobs"]["annotate"]

    assert yaml.safe_load(workflow([0]))["jobs"]["run"]["steps"][:2] == other["steps"][:2]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_is_valid(repo):
    repo.run("schedule", "add", "often", "--cron", "*/2 * * * *")
    repo.write({".github/workflows/schedule.yml": repo.run("schedule", "show", "--format", "github").out})

    assert repo.spawn("actionlint").code == 0
