"""Which concerns share a question, and how a commit's few questions are shared out."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol, TypeVar


class Located(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def family(self) -> str: ...


LocatedT = TypeVar("LocatedT", bound=Located)


def group_by_folder(items: Sequence[LocatedT], most: int | None = None) -> list[list[LocatedT]]:
    """One group for each folder and family.

    While there are more than `most`, families join within their folder, then the deepest folders join their parents.
    """
    groups: dict[tuple[str, str], list[LocatedT]] = defaultdict(list)
    for item in items:
        groups[posixpath.dirname(item.path), item.family].append(item)
    limit = len(groups) if most is None else max(most, 1)
    for folder, family in sorted(groups):
        if family and len(groups) > limit:
            groups[folder, ""] += groups.pop((folder, family))
    while len(groups) > limit:
        deepest = max(_depth(folder) for folder, _ in groups)
        for folder, family in sorted(groups, key=lambda key: (len(groups[key]), key)):
            if _depth(folder) == deepest and len(groups) > limit:
                groups[posixpath.dirname(folder), ""] += groups.pop((folder, family))
    return [groups[key] for key in sorted(groups)]


def _depth(folder: str) -> int:
    return folder.count("/") + 1 if folder else 0


def share_out(total: int, wanted: Sequence[int]) -> list[int]:
    """One each in turn, until all have what they want or nothing is left."""
    shares = [0] * len(wanted)
    for turn in range(min(total, max(wanted, default=0))):
        for position, want in enumerate(wanted):
            if want > turn and sum(shares) < total:
                shares[position] += 1
    return shares
