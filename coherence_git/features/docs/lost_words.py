"""The words that a change takes away. A doc that has none of them cannot be broken by it, and is not read."""

import posixpath
import re
from collections.abc import Iterable

from coherence_git.features.docs.anchors import lost_anchors
from coherence_git.features.docs.selection import MAX_READ_BYTES, code_role, doc_format
from coherence_git.features.docs.spelling import as_keys, key_of_setting, keys_of
from coherence_git.git.objects import is_binary
from coherence_git.git.repository import Repository
from coherence_git.git.timeline import PathEdit
from coherence_git.text.encoding import detect_encoding

_COMMENT = re.compile(rb"^[ \t]*(?:# |//|/?\*).*", re.MULTILINE)
_SENTENCE = re.compile(rb"""["'](?:[^"'\n ]{0,80}+ ){2}[^"'\n]{0,200}+["']|(?://| #) .*""")
# What a line may declare: what follows a keyword, the name at its start, or a string of one word.
_DECLARED = re.compile(
    rb"""\b(?:def|fn|func|fun|function|class|struct|enum|type)\b(.*)|^[ \t]*(?:pub )?([\w:-]+) ?[:,{]"""
    rb"""|["']([\w./:@-]+)["']|(?:Use:|desc|command\() ?["']([\w-]+)""",
    re.MULTILINE,
)
_HELPER = re.compile(rb"\b(?:def|fn|func|function|class|struct) (\w+)")
_LITERAL = re.compile(rb"\b(?:\d[\d_]*|[Tt]rue|[Ff]alse)\b")


def lost_keys(repo: Repository, edits: Iterable[PathEdit]) -> set[bytes]:
    """Of the code, the paths and the anchors that these edits remove."""

    def read(blob: str | None) -> bytes:
        data = repo.objects.read(blob) if blob else None
        return data if data and len(data) <= MAX_READ_BYTES else b""

    lost: set[bytes] = set()
    for path, old, new in edits:
        if old and not new:
            lost.update(keys_of(posixpath.basename(path).lstrip(".").partition(".")[0]))
        if old and doc_format(path):
            before, after = (data.decode(detect_encoding(data), "replace") for data in (read(old), read(new)))
            lost.update(keys_of(" ".join(lost_anchors(before, after))))
        elif old and code_role(path) == "product" and not is_binary(data := read(old)):
            lost |= _lost_from_code(data, read(new))
        elif old and code_role(path) == "test":
            before_names, after_names = (_keys(b" ".join(_HELPER.findall(read(blob)))) for blob in (old, new))
            lost |= before_names - after_names
    return lost


def _lost_from_code(old: bytes, new: bytes) -> set[bytes]:
    before, after = (set(_COMMENT.sub(b"", data).split(b"\n")) for data in (old, new))
    removed, added, whole = (b"\n".join(lines) for lines in (before - after, after - before, after))
    if not removed:
        return set()
    lost = _keys(_SENTENCE.sub(b"", removed)) - _keys(_SENTENCE.sub(b"", whole))
    lost |= _declared(removed) - _declared(added)
    if values := set(_LITERAL.findall(removed)) - set(_LITERAL.findall(added)):
        # A doc has a value beside its name, and may write the number in another way.
        names = _keys(b" ".join(line for line in before - after if not values.isdisjoint(_LITERAL.findall(line))))
        lost |= names | set(map(key_of_setting, names))
    return lost


def _keys(text: bytes) -> set[bytes]:
    return set(as_keys(text).split())


def _declared(text: bytes) -> set[bytes]:
    return _keys(b" ".join(part for parts in _DECLARED.findall(text) for part in parts))
