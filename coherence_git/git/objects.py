"""Git objects: what the pygit2 backend and its plumbing twin have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from coherence_git.git.process import decode
from coherence_git.util.digests import hex_digest
from coherence_git.util.errors import EnvironmentFailure

TREE_MODE = "40000"
FILE_MODE = "100644"
_ID_BYTES = {"sha1": 20, "sha256": 32}
_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class MissingObject(EnvironmentFailure):
    """An object is not in this clone. That never means that it is empty."""

    def __init__(self, oid: str) -> None:
        super().__init__(f"object {oid[:12]} is not in this clone", "run `git fetch --refetch`, or `git fsck`")
        self.oid = oid


class Unreadable(MissingObject):
    """A file's text cannot be had here, though its blob may be. The cause speaks of the file as "it"."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        EnvironmentFailure.__init__(self, cause, remedy)
        self.oid = ""


class TreeEntry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_tree(self) -> bool:
        return self.mode == TREE_MODE

    @property
    def is_file(self) -> bool:
        """True for a regular file; false for a folder, a symbolic link or a submodule."""
        return self.mode.startswith("100")


class Signature(NamedTuple):
    name: str
    email: str
    time: int

    def __str__(self) -> str:
        name, email = (re.sub(r"[<>\n\0]", "", part).strip() for part in (self.name, self.email))
        return f"{name or 'unknown'} <{email}> {self.time} +0000"


class NewCommit(NamedTuple):
    """A commit to build on its parent's tree. A file is new bytes, an existing blob's id, or None to delete it."""

    message: str
    author: Signature
    files: Mapping[str, bytes | str | None]
    merges: tuple[str, ...] = ()


def is_object_id(text: str) -> bool:
    return _FULL_ID.fullmatch(text) is not None


def is_binary(data: bytes) -> bool:
    """Git's own test."""
    return b"\0" in data[:8000]


def count_lines(data: bytes) -> int:
    """As git counts them: only LF ends one, and the last needs no ending."""
    return data.count(b"\n") + (bool(data) and not data.endswith(b"\n"))


class ObjectStore(ABC):
    """Reads and writes objects without an index, a checkout or a ref."""

    def __init__(self, object_format: str) -> None:
        self.object_format = object_format
        self._tree_entry = rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % _ID_BYTES[object_format]
        self.tree = lru_cache(maxsize=4096)(self._parse_tree)

    @abstractmethod
    def read(self, oid: str) -> bytes | None:
        """The object's content, or None when this clone does not have it."""

    @abstractmethod
    def size(self, oid: str) -> int | None:
        """The object's size without reading it, or None when this clone does not have it."""

    @abstractmethod
    def write_commits(self, parent: str | None, commits: Iterable[NewCommit]) -> str:
        """Write a chain of one or more commits to disk, and return the last one's id. No ref moves."""

    @abstractmethod
    def close(self) -> None: ...

    def expect_reads(self, count: int) -> None:  # noqa: B027 (most backends have nothing to prepare)
        """Prepare for this many."""

    def require(self, oid: str) -> bytes:
        data = self.read(oid)
        if data is None:
            raise MissingObject(oid)
        return data

    def blob_id(self, data: bytes) -> str:
        return hex_digest(b"blob %d\0%b" % (len(data), data), self.object_format)

    def root_tree(self, commit: str) -> str:
        return self.require(commit).partition(b"\n")[0].removeprefix(b"tree ").decode()

    def entry(self, tree: str, path: str) -> TreeEntry | None:
        found: TreeEntry | None = TreeEntry(TREE_MODE, tree)
        for name in path.split("/") if path else ():
            if found is None or not found.is_tree:
                return None
            found = self.tree(found.oid).get(name)
        return found

    def walk(self, tree: str, prefix: str = "") -> Iterator[tuple[str, TreeEntry]]:
        """Everything below a tree that is not itself a tree, with its path."""
        for name, entry in self.tree(tree).items():
            if entry.is_tree:
                yield from self.walk(entry.oid, f"{prefix}{name}/")
            else:
                yield prefix + name, entry

    def _parse_tree(self, oid: str) -> Mapping[str, TreeEntry]:
        return {
            decode(name): TreeEntry(mode.decode(), raw_id.hex())
            for mode, name, raw_id in re.findall(self._tree_entry, self.require(oid))
        }
