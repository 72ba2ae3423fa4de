"""What keeps costs flat, checked by counting rather than by the clock."""

import json
import os
import subprocess
import sys

import pytest

from coherence_git.cli import main
from coherence_git.core.citations.tracking.elsewhere import Search
from coherence_git.core.citations.tracking.tracker import Tracker
from coherence_git.core.findings import alarms, parallel
from coherence_git.registry import open_workspace
from coherence_git.store import partial, store
from tests.sandbox import Repo, numbered

HEAVY = {
    *("charset_normalizer", "fastjsonschema", "identify", "jinja2", "jsonschema", "markdown_it", "mcp", "numpy"),
    *("onnxruntime", "pathspec", "pygit2", "rapidfuzz", "regex", "rich", "shutil", "tempfile", "unidiff", "yaml"),
    *("click", "dataclasses", "inspect"),
}


def add_findings(repo, paths):
    findings = ({"summary": f"About {path}", "claims": [{"text": "So", "sources": [f"{path}:3-8"]}]} for path in paths)
    return repo.json("finding", "add", "--file", "-", stdin="\n".join(map(json.dumps, findings)))["ids"]


def test_quick_commands_import_no_heavy_library(repo):
    repo.commit({".coherence.yaml": "drift:\n  percent: 5\n", "src/parser.py": numbered(150)})
    add_findings(repo, ["src/parser.py"])
    repo.commit({"src/parser.py": "import os\n" + numbered(150).replace("= 28\n", "= 29\n")})
    repo.run("blocker", "add", "No key", "README.md")
    repo.run("checkpoint", "new", "parser", "--problem", "It is slow", "--next", "Tune it", "--no-edit")
    for command in (["status"], ["why", "src/parser.py"], ["question", "next"], ["brief", "src"], ["search", "parser"]):
        repo.run(*command)

        done = repo.spawn(sys.executable, "-X", "importtime", "-m", "coherence_git", *command)

        imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.err.splitlines()}
        assert (command, done.code, "sqlite3" in imported, imported & HEAVY) == (command, 0, True, set())


def test_a_command_line_with_no_options_does_the_same_without_click(repo, monkeypatch):
    add_findings(repo, ["src/parser.py"])
    lines = ["", "status", "why src", "why ../out", "brief", "brief src README.md", "search about it", "question next"]

    def results():
        return [repo.run(*line.split(), *flag, code=None) for line in lines for flag in ([], ["--json"])]

    plain = results()
    monkeypatch.setattr(main, "run_if_plain", lambda arguments: False)

    assert plain == results()


def test_a_commit_with_nothing_to_say_is_examined_without_pygit2_or_a_parser(repo):
    repo.commit({"src/parser.py": numbered(101)})
    repo.write({".git/coherence/spool/0.0": "head refs/heads/main\nend\n"})

    done = repo.spawn(sys.executable, "-X", "importtime", "-m", "coherence_git", "hook", "work")

    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "coherence_git.features.docs.observer" in imported
    assert imported.isdisjoint({"click", "pygit2", "ast_grep_py", "markdown_it", "fastjsonschema"})


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_git_processes_do_not_grow_with_files_or_citations(tmp_path, monkeypatch, object_format):
    monkeypatch.setattr(store, "RECORDS_BETWEEN_PACKS", 10_000)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    started = []
    start = subprocess.Popen.__init__
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: (started.append(a[1]), start(*a, **k))[1])

    def processes(files):
        repo = Repo.create(tmp_path / str(files), f"--object-format={object_format}")
        paths = [f"pkg{n}/mod.py" for n in range(files)]
        repo.commit({path: numbered(30, f"v{n}") for n, path in enumerate(paths)})
        counts = {}

        def count(name, action):
            started.clear()
            action()
            counts[name] = len(started)

        count("init", lambda: repo.run("init", "--no-hooks"))
        count("add", lambda: add_findings(repo, paths))
        edited = {path: numbered(60, f"v{n}").replace("= 28\n", "= 29\n") for n, path in enumerate(paths)}
        repo.commit(edited | dict.fromkeys(paths[::3]))
        for command in (["review", "HEAD~..HEAD"], ["update"], ["check"], ["drift"], ["why", "."], ["status"]):
            count(command[0], lambda command=command: repo.run(*command, code=None))
        return counts

    assert processes(25) == processes(60)


def test_loose_objects_are_packed_and_the_users_own_are_left_alone(repo, monkeypatch):
    monkeypatch.setattr(store, "RECORDS_BETWEEN_PACKS", 6)
    own = len(repo.git("rev-list", "--objects", "main").splitlines())

    for line in range(3):
        repo.add_finding(f"src/parser.py:{line + 1}")

    assert repo.git("count-objects").startswith(f"{own} objects")
    repo.git("fsck", "--strict")


def test_a_review_with_no_index_reads_only_what_it_needs_and_says_the_same(repo, monkeypatch):
    monkeypatch.setattr(partial, "_WORTH_NARROWING", 0)
    texts = {name: numbered(20, name) for name in ("edited", "seen", "unseen", "untouched")}
    repo.commit({f"{name}.py": text for name, text in texts.items()})
    add_findings(repo, [f"{name}.py" for name in texts])
    repo.commit({"seen.py": "x = 1\n", "edited.py": texts["edited"] + texts["seen"]})
    repo.run("update")
    repo.commit({"unseen.py": None, "renamed.py": texts["unseen"]})
    repo.commit(
        {name: (repo.path / name).read_text().replace("= 28\n", "= 29\n") for name in ("edited.py", "renamed.py")}
    )
    clone = repo.clone("clone")

    cold = clone.json("review", "HEAD~..HEAD")

    assert not (clone.state_folder / "index.sqlite").exists()
    clone.run("status")
    assert (cold, cold["counts"]["error"]) == (clone.json("review", "HEAD~..HEAD"), 3)


def test_code_that_left_its_file_is_searched_for_once_until_either_file_is_edited(repo, monkeypatch):
    moved = numbered(12, "moved_value")
    repo.commit({"old.py": numbered(20, "kept") + moved, "new.py": numbered(20, "other")})
    repo.add_finding("old.py:21-32")
    repo.commit({"old.py": numbered(20, "kept"), "new.py": numbered(20, "other") + moved})
    repo.run("check")
    searches = []
    search = Search.__init__
    monkeypatch.setattr(Search, "__init__", lambda *arguments: (searches.append(1), search(*arguments))[1])

    def place():
        [citation] = repo.json("check", "--worktree", code=None)["findings"][0]["citations"]
        return citation["path"], citation["lines"], len(searches)

    repo.write({"README.md": "# Edited\n"})
    assert place() == ("new.py", [21, 32], 0)
    repo.write({"new.py": "import os\n" + numbered(20, "other") + moved})
    assert place() == ("new.py", [22, 33], 1)


def test_a_check_that_is_shared_among_processes_says_the_same(repo, monkeypatch):
    texts = {f"{name}.py": numbered(20, name) for name in ("one", "two", "three", "four")}
    repo.commit(texts)
    add_findings(repo, texts)
    edits = [("= 28\n", "= 29\n"), ("= 0\n", "= 0\nadded = 1\n")]
    repo.commit({path: text.replace(*edits[number % 2]) for number, (path, text) in enumerate(texts.items())})
    alone = repo.json("check", code=1)
    monkeypatch.setattr(parallel, "MIN_SHARE", 2)
    monkeypatch.setattr(alarms, "MIN_SHARE", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    locate, first_process = Tracker.locate, os.getpid()

    def tracked_here(others_fail):
        tracked = []

        def counting(tracker, regions, *rest, **options):
            if others_fail and os.getpid() != first_process:
                raise OSError
            tracked.extend(regions)
            return locate(tracker, regions, *rest, **options)

        with open_workspace(repo.path) as workspace:
            workspace.store.index.db.execute("DELETE FROM cache WHERE space IN ('places', 'verdict', 'blame')")
        monkeypatch.setattr(Tracker, "locate", counting)
        assert repo.json("check", code=1) == alone
        return len(tracked)

    assert tracked_here(others_fail=False) == 2
    assert tracked_here(others_fail=True) == 4
