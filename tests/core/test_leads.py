from contextlib import closing

import pytest

from coherence_git.core.leads.definitions import best_definitions
from coherence_git.core.leads.named import names_in
from coherence_git.core.leads.query import Query
from coherence_git.core.leads.stated_values import compare_with_code, stated_values
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.syntax.cache import SyntaxCache
from tests.prepared import prepared

FILES = {
    "app/net.py": '''\
# Copyright the authors
"""Sends requests. Nothing is cached."""

MAX_TRIES = 5
TIMEOUT_MS = 30 * 1000
errors = 0


def send_request(url, pool_size=8):
    """Posts one request."""
    return url
''',
    "app/main.py": "from app.net import send_request\n\n\ndef main():\n    send_request('/')\n",
    "tests/test_net.py": "from app import net\n",
    "app/other.py": "# The net is not used here.\n",
    "store/disk.go": "package store\n\n// Removes what has expired.\nfunc sweep() {\n}\n\nfunc loadCfg() {\n}\n",
    "web/Cart.java": "class Cart {\n  int total;\n\n  void addCoupon() {\n    total -= 1;\n  }\n}\n",
    "examples/cart.ts": "export function addCoupon() {\n  return 1;\n}\n",
    "deploy.yaml": "version: 2\nworkers: 4\n",
    "store/clock.go": "package store\n\nconst sweepInterval = time.Second * 120\n",
    "docs/guide.md": "# Guide\n\nCall `send_request` to reach a server.\n",
    "CHANGELOG.md": "# Changes\n\nWe added `send_request` to the library.\n",
}


@prepared
def committed(repo):
    return repo.commit(FILES)


@pytest.fixture
def files(repo, committed):
    with closing(Repository.discover(repo.path)) as opened:
        yield CommitSnapshot(opened, opened.head().commit)


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("Where are requests sent?", ["send_request"]),
        ("Where are the settings read?", ["loadCfg"]),
        ("Where are expired entries deleted?", ["sweep"]),
        ("Where are coupons added?", ["Cart.addCoupon"]),
        ("What is `TIMEOUT_MS` for?", ["TIMEOUT_MS"]),
        ("Where are invoices emailed?", []),
        ("Where is it?", []),
    ],
)
def test_the_best_definition(files, question, best):
    code = [path for path in FILES if not path.endswith((".md", ".yaml"))]
    leads = best_definitions(SyntaxCache(), files, code, Query(question), 1)
    assert [lead.definition.full_name for lead in leads] == best


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Retries stay at 3.", [("MAX_TRIES", False)]),
        ("We agreed to keep five retries", [("MAX_TRIES", True)]),
        ("Raise `MAX_TRIES` from 5 to 7", [("MAX_TRIES", False)]),
        ("The timeout is 30 seconds, and the pool size is 16", [("TIMEOUT_MS", True), ("pool_size", False)]),
        ("- **Workers**: 2", [("workers", False)]),
        ("Should retries stay at 3?", []),
        ("Retries were capped at 3", []),
        ("The lunch timeout is 5 minutes", []),
        ("Errors are at 12", []),
        ("The version is 3", []),
        ("The sweep interval is 2 minutes", [("sweepInterval", True)]),
        ("We discuss retries at 10:30", []),
    ],
)
def test_a_stated_value_is_compared_with_the_code(files, sentence, expected):
    compared = compare_with_code(SyntaxCache(), files, list(FILES), list(stated_values(sentence)))
    assert [(each.code[0].name, each.agrees) for each in compared] == expected


def test_only_what_is_written_as_code_is_a_name():
    text = "Ask @ana_b on GitHub whether net.send_request, `loadCfg` or sweep() reads my_notes.md"
    assert names_in(text) == ["send_request", "loadCfg", "sweep"]


@pytest.mark.usefixtures("files")
def test_why_describes_a_file_until_a_finding_cites_it(repo):
    file = repo.json("why", "app/net.py")["file"]
    assert (file["language"], file["description"]) == ("Python", "Sends requests.")
    assert file["definitions"][0]["description"] == "Posts one request."
    assert [(user["path"], user["is_test"]) for user in file["users"]] == [
        ("app/main.py", False),
        ("tests/test_net.py", True),
    ]
    assert [(each["path"], each["lines"]) for each in file["docs"]] == [("docs/guide.md", [3, 3])]
    assert "Used by 1 file\n  app/main.py:1\n" in repo.run("why", "app/net.py::send_request").out
    assert repo.json("why", "app")["file"] is None
    repo.write({".gitignore": "ignored.py\n", "new.py": '"""Not added yet."""\n', "ignored.py": '"""Private."""\n'})
    assert repo.json("why", "new.py")["file"]["description"] == "Not added yet."
    assert repo.json("why", "ignored.py")["file"] is None
    repo.run("finding", "add", "-m", "Five tries", "--claim", "It tries five times", "app/net.py:4")
    assert repo.json("why", "app/net.py")["file"] is None
