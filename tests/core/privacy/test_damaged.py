"""A record's body is as untrusted as its front matter."""

import hashlib
import re

import pytest

from coherence_git.store.parser import parse_record
from coherence_git.store.record import in_causal_order
from tests.features.checkpoints.samples import CHECKPOINT
from tests.features.conduct.samples import GUIDE
from tests.prepared import prepared
from tests.services.sync.branches import DATA, commit_files, record_file, records

DAMAGED = [
    record_file("source", "s-short", body="abc", name="a.png", binary=True),
    record_file("source", "s-letters", body="QUJDé\n", name="b.png", binary=True),
    record_file("source", "s-stray", body="QU*JD\n", name="c.png", binary=True),
    record_file("source", "s-copy", body="text\n", name="d.txt", saved={"bytes": "abc"}),
    record_file("source", "s-codec", body="text\n", name="e.txt", saved={"encoding": "none"}),
    record_file("source", "s-endings", body="text\n", name="f.txt", saved={"endings": "n\n"}),
    record_file("kept", "k-short", body="abc", paths=[".claude/coherence/a.bin"], binary=True),
    record_file("checkpoint-file", "cf-short", name="a.bin", base64="abc"),
]


def test_damaged_content_is_set_aside(repo, tmp_path):
    clone = repo.clone("clone")
    clone.run("init", "--no-hooks")
    commit_files(repo, dict(DAMAGED))

    clone.run("sync", "--fetch-only")

    for each in (repo, clone):
        each.run("export", tmp_path / f"from-{each.path.name}")
        assert each.json("source", "list")["sources"] == []
    schemas = next(check for check in repo.json("doctor", code=1)["checks"] if check["check"] == "schemas")
    assert sorted(detail.partition(":")[0] for detail in schemas["details"]) == sorted(dict(DAMAGED))


def replace_bodies(repo, body):
    """Every record gets this body, and so a new key, which the records that follow it then name."""
    old = [parse_record(repo.spawn("git", "show", f"{DATA}:{path}").stdout) for path in records(repo)]
    keys, files = {}, {}
    for record in in_causal_order(old):
        front = record.to_bytes().decode().removesuffix(record.body)
        text = re.sub('(?<=")[0-9a-f]{16}(?=")', lambda key: keys.get(key[0], key[0]), front) + body
        keys[record.key] = hashlib.sha256(text.encode()).hexdigest()[:16]
        files |= {record.path: None, parse_record(text.encode()).path: text}
    commit_files(repo, files)
    return {record.id for record in old}


@prepared
def filled(repo):
    """The store gets records of many kinds."""
    repo.commit({"voice.md": GUIDE, "post.md": "We automate it.\n"})
    repo.run("source", "add", "-", stdin="We decided to ship.\n")
    repo.run("source", "add", "-", stdin=b"\x89PNG\0")
    repo.add_finding("src/parser.py:3")
    repo.run("decision", "add", "Ship it", "README.md:1")
    repo.run("voice", "check", code=None)
    repo.run("checkpoint", "add", "-", stdin=CHECKPOINT)
    repo.run("checkpoint", "delta", "--summary", "More", "--decision", "Use cookies: simple")
    repo.run("checkpoint", "fork", "chk-login", "side")
    repo.run("checkpoint", "archive", "side", "--outcome", "Done", "--force")


@pytest.mark.parametrize(
    "body",
    ["", "\0\x1b[2J\r\ufeff", "---\n: [\n---\n## Problem\n```", "---\n- a\n---\n" + "> " * 3000 + "\n" + "#" * 9],
    ids=["empty", "control", "bad-yaml", "nested"],
)
def test_no_reader_chokes_on_a_body(repo, filled, tmp_path, body):
    ids = replace_bodies(repo, body)

    for id in ids:
        assert repo.run("show", id, code=None).code in (0, 2)
    for command in ("status", "brief", "search ship", "learning list", "cycle --count 3", "doctor --fix"):
        assert repo.run(*command.split(), code=None).code in (0, 1)
    for command in ("list", "tree", "show chk-login", "suggest", "delta chk-login -m Again", "eval chk-login"):
        assert repo.run("checkpoint", *command.split(), code=None).code in (0, 1, 2)
    repo.run("export", tmp_path / "out")
    repo.run("report", "--html", tmp_path / "report.html")
