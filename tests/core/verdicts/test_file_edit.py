import pytest

from coherence_git.core.verdicts.file_edit import FileEdit
from coherence_git.syntax.source import Source

# Each defines `limit` with the number 3 somewhere in it, and `other` with the number 7.
FILES = {
    "blank_lines.py": "@retry(3)\ndef limit():\n    a = 1\n\n    return a\n\n\ndef other():\n    return 7\n",
    "flush_string.py": 'def limit():\n    return """\n\nat most 3\n"""\n\n\ndef other():\n    return 7\n',
    "flush_comment.py": "def limit():\n    a = 1\n\n# Why.\n    return 3\n\n\ndef other():\n    return 7\n",
    "label.c": "int\nlimit(void)\n{\n\tgoto out;\n\nout:\n\treturn 3;\n}\n\nint other(void) { return 7; }\n",
    "quoted.go": 'func limit() int {\n\tskip(")")\n\nout:\n\treturn 3\n}\n\nfunc other() int { return 7 }\n',
    "remark.c": "int limit(void)\n{\n\t/* a) Stop. */\n\nout:\n\treturn 3;\n}\n\nint other(void) { return 7; }\n",
    "define.h": "#  define limit 3\n\nint other(void) { return 7; }\n",
    "rescue.rb": "def self.limit\n  run\n\nrescue\n  3\nend\n\ndef other\n  7\nend\n",
    "extension.kt": "val String.limit: Int\n    get() = 3\n\nfun other() = 7\n",
    "explicit.cs": "class A {\n  int IQueue.limit() {\n    return 3;\n  }\n\n  int other() { return 7; }\n}\n",
    "prose.py": '"""Cut at the\nrecord limit.\n"""\n\ndef limit():\n    return 3\n\n\ndef other():\n    return 7\n',
    "struct.cpp": "struct record limit() { return make(3); }\n\nint other() { return 7; }\n",
    "exports.js": "exports.limit = [\n\n3,\n];\n\nexports.other = () => exports.limit.length + 7;\n",
}


def redefines(path, old, new):
    return FileEdit(Source(path, old), Source(path, new)).may_redefine("limit")


@pytest.mark.parametrize("path", FILES)
def test_an_edit_is_placed_in_a_definition_or_beyond_it_without_parsing(path):
    text = FILES[path]

    assert redefines(path, text, text.replace("3", "4"))
    assert redefines(path, text, text.replace("limit", "bound"))
    assert redefines(path, text, text + text)
    assert not redefines(path, text, text.replace("7", "8"))


def test_a_definition_that_is_commented_out_from_afar_has_changed():
    text = "int first() { return 1; }\n\nint limit() { return 3; }\n\nint last() { return 7; }\n"

    assert redefines("a.c", text, f"/*\n{text}*/\n")


@pytest.mark.parametrize(
    ("path", "text", "is_redefined"),
    [
        ("a.py", '"""No\nrecord Limit rows long.\n"""\nLimit = 3\n', True),
        ("a.ts", "const Limit = { rows: 3 };\ninterface Limit { rows: number }\n", True),
        ("Limit.java", "public class Limit {\n  Limit() { rows = 3; }\n}\n", False),
    ],
)
def test_only_a_constructor_is_taken_for_the_class_of_its_name(path, text, is_redefined):
    assert FileEdit(Source(path, text), Source(path, text.replace("3", "4"))).may_redefine("Limit") is is_redefined
