"""Checks on a change: only what it adds counts."""

import pytest

from coherence_git.core.checks.changes import violations_of
from coherence_git.core.checks.model import Check
from coherence_git.core.checks.work import Work
from coherence_git.util.errors import InputError

ALIASED = 'import { print as p } from "x"\n'
PRINT = {"kind": "forbid", "names": "print()"}
HEADER = {"kind": "require", "text": "SPDX", "place": "comments"}
SHORT = {"kind": "size", "measure": "file-lines", "limit": 2}
FROZEN = {"kind": "protect", "paths": "db/", "actions": ["edit", "remove"]}
PAIR = {"kind": "together", "paths": "api.py", "partners": "api.md"}
NO_NEW_FOLDER = {"kind": "protect", "paths": "/*/", "actions": "add-folder"}
NUMBERED = {"kind": "require", "place": "paths", "paths": "db/", "pattern": r"/\d+_\w+\.sql$"}
SETTINGS = "class Settings:\n    a = 1\n    b = 2\n\ndef other():\n    pass\n"


def places(written, before, after, message="", branch=None):
    work = Work.of_example(before, after, message, branch)
    return [violation.place for violation in violations_of(Check.from_input(written), work)]


@pytest.mark.parametrize(
    ("written", "before", "after", "expected"),
    [
        (PRINT, {}, {"a.py": "x = 1\nprint(x)\n"}, ["a.py:2"]),
        (PRINT, {"a.py": "print(1)\n"}, {"a.py": "x = 1\nprint(1)\n"}, []),
        (PRINT, {"a.py": "a\nb\nprint(1)\n"}, {"a.py": "print(1)\na\nb\nprint(1)\n"}, ["a.py:1"]),
        (PRINT, {"a.py": "shown = print('a')\n"}, {"a.py": 'if x:\n    show = print("a")\n'}, []),
        (PRINT, {"a.py": "print(1)\n"}, {"a.py": "print(2)\n"}, ["a.py:1"]),
        (PRINT, {"a.py": "print(first, second)\n"}, {"a.py": "print(\n    first,\n    second,\n)\n"}, []),
        (PRINT, {"a.py": "print(1)\n"}, {"a.py": "print(user.secret, flush=True)\n"}, ["a.py:1"]),
        (PRINT, {"a.py": "print(1)\n"}, {"a.py": None, "b.py": "print(1)\n"}, []),
        (PRINT | {"paths": "b.py"}, {"a.py": "print(1)\n"}, {"a.py": None, "b.py": "print(1)\n"}, ["b.py:1"]),
        (PRINT | {"within": "ui/"}, {}, {"a.py": "print(1)\n", "ui/a.py": "print(1)\n"}, ["ui/a.py:1"]),
        (PRINT | {"except_paths": ":tests"}, {}, {"test_a.py": "print(1)\n", "a.py": "print(1)\n"}, ["a.py:1"]),
        (PRINT | {"except_paths": ":tests"}, {}, {"a.rs": "mod tests {\n fn a() { print(1); }\n}\n"}, []),
        (PRINT, {"a.py": "from x import print as p\n"}, {"a.py": "from x import print as p\np(1)\n"}, ["a.py:2"]),
        (PRINT, {"a.js": ALIASED}, {"a.js": ALIASED + "p(1)\n"}, ["a.js:2"]),
        ({"kind": "forbid", "pattern": "go"}, {"a.py": "# go\n"}, {"a.py": "go\n"}, ["a.py:1"]),
        ({"kind": "forbid", "pattern": r"pass\s*$"}, {"a.py": "a\n"}, {"a.py": "pass  # now\n"}, ["a.py:1"]),
        (PRINT, {}, {"a_pb2.py": "print(1)\n", "b.py": "\0print(1)"}, []),
        ({"kind": "forbid", "text": "=="}, {}, {"a.js": "a === b\na !== b\na == b\n"}, ["a.js:3"]),
        (HEADER, {"a.py": "a\n"}, {"a.py": "b\n", "b.py": "b\n", "c.json": "{}\n"}, ["b.py:1"]),
        (HEADER, {"a.py": "# SPDX\na\n"}, {"a.py": "a\n"}, ["a.py:1"]),
        ({"kind": "value", "names": "A", "value": "1"}, {"a.py": "A = 2\n"}, {"a.py": "A = 3\n"}, ["a.py:1"]),
        (SHORT, {"a.py": "a\nb\n"}, {"a.py": "a\nb\nc\n"}, ["a.py:3"]),
        (SHORT, {"a.py": "a\nb\nc\n"}, {"a.py": "a\nb\nc\nd\n"}, []),
        (SHORT | {"measure": "file-bytes"}, {"a": "abc"}, {"a": "abcd", "b": "abc"}, ["b:1"]),
        (SHORT | {"measure": "changed-lines"}, {"a": "a\n"}, {"a": "b\nc\n"}, ["this change"]),
        (SHORT | {"measure": "changed-files"}, {}, {"a": "a", "b": "b", "uv.lock": "c"}, []),
        (FROZEN, {"db/1": "a\n", "db/2": "b\n"}, {"db/1": "a\nc\n", "db/2": None, "db/3": "c"}, ["db/1:2", "db/2:1"]),
        (NO_NEW_FOLDER, {"app/a": "a"}, {"app/x/a": "a", "b": "b", "lib/x/a": "a"}, ["lib/x/a:1"]),
        (NUMBERED, {"db/old.sql": "a"}, {"db/old.sql": "b", "db/2_a.sql": "a", "db/a.sql": "a"}, ["db/a.sql:1"]),
        (PAIR, {}, {"api.py": "a\n"}, ["api.py:1"]),
        (PAIR, {}, {"api.py": "a\n", "api.md": "a\n"}, []),
        (PAIR | {"text": "route("}, {"api.py": "route(1)\n"}, {"api.py": "route(1)\na\n"}, []),
        (PAIR | {"text": "route("}, {"api.py": "route(1)\n"}, {"api.py": "route(1)\nroute(2)\n"}, ["api.py:2"]),
        (PAIR | {"only_in": "Settings"}, {"api.py": SETTINGS}, {"api.py": SETTINGS.replace("pass", "x")}, []),
        (
            PAIR | {"only_in": "Settings"},
            {"api.py": SETTINGS},
            {"api.py": SETTINGS.replace("    b = 2\n", "")},
            ["api.py:1"],
        ),
    ],
)
def test_a_change_to_files_breaks_a_check_at_these_places(written, before, after, expected):
    assert places(written, before, after) == expected
    # The quick test that an agent's edit is put to first must let each of them through.
    check, paths = Check.from_input(written), [place.partition(":")[0] for place in expected if ":" in place]
    assert check.kind == "together" or all(check.may_fail_in(path, after[path] or "") for path in paths)


TYPED = {"kind": "require", "place": "subjects", "pattern": "^(feat|fix): "}
BRIEF = {"kind": "size", "place": "subjects", "measure": "line-length", "limit": 10}


@pytest.mark.parametrize(
    ("written", "message", "branch", "is_broken"),
    [
        (TYPED, "fix: it", None, False),
        (TYPED, "Mend it\n\nfix: it", None, True),
        (TYPED, 'Revert "fix: it"', None, False),
        (TYPED, "fixup! fix: it", None, False),
        (TYPED | {"paths": "ui/"}, "Mend it", None, False),
        (BRIEF, "Mend it up (#1234)\n\nA body that is far longer", None, False),
        (BRIEF, "Mend it all up", None, True),
        ({"kind": "forbid", "place": "messages", "text": "wip", "ignore_case": True}, "A\n\nWIP", None, True),
        ({"kind": "forbid", "place": "messages", "mark": "emoji"}, "Ship 🎉", None, True),
        ({"kind": "protect", "paths": "a.py", "unless": "^Approved-by:"}, "A\n\nApproved-by: B", None, False),
        ({"kind": "forbid", "place": "branch", "names": "main"}, "", "main", True),
        ({"kind": "forbid", "place": "branch", "names": "main"}, "", "fix/main", False),
        ({"kind": "require", "place": "branch", "names": "fix/*"}, "", "topic", True),
        ({"kind": "require", "place": "branch", "names": "fix/*"}, "", "main", False),
    ],
)
def test_messages_and_branches(written, message, branch, is_broken):
    assert bool(places(written, {}, {"a.py": "a\n"}, message, branch)) == is_broken


def test_a_check_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr("coherence_git.core.checks.changes.CHECK_SECONDS", -1)

    with pytest.raises(InputError, match="ran past the limit"):
        places(PRINT, {}, {"a.py": "print(1)\n"})
