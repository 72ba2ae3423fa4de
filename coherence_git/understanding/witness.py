"""Recognising a change in a file when its commit is gone, as after a forge's squash merge."""

import zlib
from collections.abc import Mapping
from typing import Any

from coherence_git.git.snapshot import Snapshot

_SAMPLE = 20
_AGREEMENT = 0.9


def witness_of(old: bytes | None, new: bytes | None, blob: str | None) -> dict[str, Any]:
    """The new blob's id, and hashes of a few lines that the change added, kept and removed."""
    before, after = _line_hashes(old), _line_hashes(new)
    parts = {"added": after - before, "kept": after & before, "removed": before - after}
    return {"blob": blob} | {name: sorted(hashes)[:_SAMPLE] for name, hashes in parts.items() if new is not None}


def shows_in(witness: Mapping[str, Any], snapshot: Snapshot, path: str) -> bool:
    blob = snapshot.blob_id(path)
    if blob == witness["blob"]:
        return True
    if blob is None or not (witness.get("added") or witness.get("removed")):
        return False
    lines = _line_hashes(snapshot.read(path))
    agreements = (
        [line in lines for line in witness.get("added", ())],
        [line in lines for line in witness.get("kept", ())],
        [line not in lines for line in witness.get("removed", ())],
    )
    return all(sum(votes) >= _AGREEMENT * len(votes) for votes in agreements)


def _line_hashes(data: bytes | None) -> set[int]:
    return {zlib.crc32(line) for line in map(bytes.strip, (data or b"").split(b"\n")) if line}
