"""The text alone may rule a definition out, but never one that the outline has."""

import pytest

from coherence_git.core.verdicts.mentions import declares_type, may_define, may_define_member, may_give_value
from coherence_git.syntax.model import CALLABLE_KINDS, VALUE_KINDS
from coherence_git.syntax.source import Source
from tests.syntax.test_outline import PROGRAMS

LOOKING_LIKE_USES = {
    "b.py": "first = second = 1\nclass Client:\n    def open(self):\n        self.limit: int = 3\n",
    "b.js": "exports.limit = 3\nconst { first, ...rest } = all\nconst options = { 'tries': 2 }\n",
    "b.rs": "macro_rules! retry {\n    () => {};\n}\n",
    "B.java": 'enum Level { LOW("("), HIGH(2); int sizes[] = {1}; @Old int tries = 2, limit = 3; }\n'
    "@interface Retry { int times() default 3; }\nrecord Pair<T>(T one) {}\n",
    "b.cpp": "int limit{3};\nauto client(new Client);\nvoid Client::send() {}\n",
    "b.cs": "class Client { void ISender.Send() {} }",
    "b.rb": "class Client\n  attr_reader :tries\n  def self.open\n    @limit = 3\n  end\nend\n",
    "b.kt": "fun Client.send() = 1\nclass Client(val tries: Int = 2)\n",
    "b.sh": "LIMIT=3\nsend() { :; }\n",
}


@pytest.mark.parametrize(("path", "text"), (PROGRAMS | LOOKING_LIKE_USES).items(), ids=[*PROGRAMS, *LOOKING_LIKE_USES])
def test_no_definition_is_ruled_out(path, text):
    source = Source(path, text)

    assert source.outline.definitions
    for each in source.outline.definitions:
        assert may_define(source, each.name), each
        assert may_define_member(source, each.name) or each.kind not in CALLABLE_KINDS | VALUE_KINDS, each
        assert may_give_value(source, each.name) or not each.value, each


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "# limit = 3\ntries = client.limit(unlimited)\ndef get():\n    return limit\n"),
        ("a.ts", "// limit\nconst tries = limit()\nthrow new limit()\n"),
        ("A.java", "import a.limit;\n/**\n * limit(3)\n */\nclass A { void f() { this.limit = g(limit); } }"),
        ("notes.txt", "limit = 3\n"),
    ],
)
def test_a_file_that_only_uses_a_name_does_not_define_it(path, text):
    assert not may_define(Source(path, text), "limit")


def test_types_functions_and_cited_lines_are_told_apart():
    source = Source("A.java", "class Client {\n  int limit = 3;\n  void send() {\n  }\n}\n")

    assert not may_define_member(source, "Client") and not may_give_value(source, "send")
    assert may_define(source, "limit", outside=(3, 4)) and not may_define(source, "limit", outside=(1, 2))
    assert not may_define(source, "")


def test_a_type_is_surely_declared_only_outside_quotes():
    assert declares_type(Source("a/Client.java", "public final class Client {}"), "Client")
    assert not declares_type(Source("a/Client.java", 'class A { String code = "class Client {}"; }'), "Client")
