"""Patch ids that add up: a squash has the sum of the ids of the commits that went into it.

A file's content is valued as the sum of a hash of each pair of adjacent lines, and a change as the new value less the
old. Like `git patch-id` that ignores line numbers and edits elsewhere in the file, but needs the same neighbouring
lines. Unlike it, it depends on no diff algorithm, and a run of commits needs no diff of its own.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from coherence_git.git.history import FileChange
from coherence_git.git.objects import MissingObject, ObjectStore
from coherence_git.git.process import encode

NO_CHANGE = "0" * 16
MAX_FILES = 500
# A larger file, like a binary one, is valued by its blob id.
_MAX_TEXT_BYTES = 1024 * 1024
_EDGE = b"\0"


def patch_id(objects: ObjectStore, files: Sequence[FileChange]) -> str | None:
    """None when the change is too large, or this clone lacks one of its blobs."""
    if len(files) > MAX_FILES:
        return None
    try:
        return _as_id(sum(_value_of_change(objects, file) for file in files))
    except MissingObject:
        return None


def combined(ids: Iterable[str]) -> str:
    return _as_id(sum(int(id, 16) for id in ids))


def _as_id(value: int) -> str:
    return f"{value % 2**64:016x}"


def _value_of_change(objects: ObjectStore, file: FileChange) -> int:
    old, new = _line_pairs(objects, file.old_blob), _line_pairs(objects, file.new_blob)
    if file.old_path == file.new_path:
        return _value(file.path, new.items() - old.items()) - _value(file.path, old.items() - new.items())
    return _value(file.new_path or "", new.items()) - _value(file.old_path or "", old.items())


def _line_pairs(objects: ObjectStore, blob: str | None) -> Counter[tuple[bytes, bytes]]:
    if blob is None:
        return Counter()
    data = objects.require(blob) if (objects.size(blob) or 0) <= _MAX_TEXT_BYTES else b"\0"
    lines = [blob.encode()] if b"\0" in data else data.splitlines()
    return Counter(pairwise((_EDGE, *lines, _EDGE)))


def _value(path: str, pairs: Iterable[tuple[tuple[bytes, bytes], int]]) -> int:
    name = encode(path)
    digests = ((hashlib.blake2b(b"\n".join((name, *pair)), digest_size=8).digest(), count) for pair, count in pairs)
    return sum(int.from_bytes(digest) * count for digest, count in digests)
