"""Objects through git's plumbing at first, and through pygit2 once the work is enough to repay importing it."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property

from coherence_git.git.objects import NewCommit, ObjectStore

# The import takes as long as about this many reads through a pipe.
_READS_BEFORE_SWITCHING = 400


class SwitchingObjects(ObjectStore):
    """Most commits lead to a few reads and no write."""

    def __init__(self, plumbing: ObjectStore, open_library: Callable[[], ObjectStore]) -> None:
        super().__init__(plumbing.object_format)
        self._plumbing = plumbing
        self._open_library = open_library
        self._reads = 0

    @cached_property
    def _library(self) -> ObjectStore:
        return self._open_library()

    def _reader(self) -> ObjectStore:
        self._reads += 1
        return self._library if self._reads > _READS_BEFORE_SWITCHING or "pygit2" in sys.modules else self._plumbing

    def expect_reads(self, count: int) -> None:
        if count > _READS_BEFORE_SWITCHING:
            self._reads += count

    def read(self, oid: str) -> bytes | None:
        return self._reader().read(oid)

    def size(self, oid: str) -> int | None:
        return self._reader().size(oid)

    def write_commits(self, parent: str | None, commits: Iterable[NewCommit]) -> str:
        return self._library.write_commits(parent, commits)

    def close(self) -> None:
        self._plumbing.close()
