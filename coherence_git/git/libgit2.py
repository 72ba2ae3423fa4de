"""Objects through pygit2. Only the object database is opened, so reftable and sparse indexes do not matter."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from pathlib import Path

import pygit2
from pygit2.enums import ObjectType

from coherence_git.git.objects import FILE_MODE, TREE_MODE, NewCommit, ObjectStore, TreeEntry
from coherence_git.git.process import encode
from coherence_git.util.errors import EnvironmentFailure

# Past this many commits and files, one pack is cheaper than syncing each loose object.
_LOOSE_LIMIT = 40
_MAPPED_BYTES = 24 * 1024 * 1024


class Libgit2Objects(ObjectStore):
    """`twin` writes packs, and in a partial clone fetches what is missing."""

    def __init__(self, directory: Path, twin: ObjectStore, *, partial: bool) -> None:
        super().__init__("sha1")
        pygit2.settings.enable_fsync_gitdir(True)
        # Git does not hash an object again each time that it reads one either.
        pygit2.settings.enable_strict_hash_verification(False)
        pygit2.settings.mwindow_size = _MAPPED_BYTES // 6
        pygit2.settings.mwindow_mapped_limit = _MAPPED_BYTES
        self._odb = pygit2.Odb(str(directory))
        self._twin = twin
        self._partial = partial

    def read(self, oid: str) -> bytes | None:
        try:
            return self._odb.read(oid)[1]
        except (KeyError, ValueError):
            return self._twin.read(oid) if self._partial else None
        except pygit2.GitError:
            return self._twin.read(oid)

    def size(self, oid: str) -> int | None:
        try:
            return self._odb.read_header(oid)[1]
        except (KeyError, ValueError):
            return self._twin.size(oid) if self._partial else None
        except pygit2.GitError:
            return self._twin.size(oid)

    def write_commits(self, parent: str | None, commits: Iterable[NewCommit]) -> str:
        remaining = iter(commits)
        first = list(islice(remaining, _LOOSE_LIMIT + 1))
        if sum(1 + len(commit.files) for commit in first) > _LOOSE_LIMIT:
            return self._twin.write_commits(parent, chain(first, remaining))
        for commit in first:
            parent = self._write_commit(parent, commit)
        assert parent
        return parent

    def close(self) -> None:
        self._twin.close()

    def _write_commit(self, parent: str | None, commit: NewCommit) -> str:
        base = self.root_tree(parent) if parent else None
        tree = self._write_tree(base, commit.files) or self._write(ObjectType.TREE, b"")
        parents = "".join(f"parent {oid}\n" for oid in (parent, *commit.merges) if oid)
        header = f"tree {tree}\n{parents}author {commit.author}\ncommitter {commit.author}\n"
        return self._write(ObjectType.COMMIT, encode(f"{header}\n{commit.message}"))

    def _write_tree(self, base: str | None, files: Mapping[str, bytes | str | None]) -> str | None:
        """The edited tree's id, or None when nothing is left in it."""
        entries = dict(self.tree(base)) if base else {}
        below: dict[str, dict[str, bytes | str | None]] = defaultdict(dict)
        for path, content in files.items():
            name, _, rest = path.partition("/")
            if rest:
                below[name][rest] = content
            elif content is None:
                entries.pop(name, None)
            else:
                blob = content if isinstance(content, str) else self._write(ObjectType.BLOB, content)
                entries[name] = TreeEntry(FILE_MODE, blob)
        for name, inner in below.items():
            old = entries.pop(name, None)
            if subtree := self._write_tree(old.oid if old and old.is_tree else None, inner):
                entries[name] = TreeEntry(TREE_MODE, subtree)
        # Git sorts a folder as if its name ended in a slash.
        ordered = sorted(entries.items(), key=lambda item: encode(f"{item[0]}/" if item[1].is_tree else item[0]))
        data = b"".join(encode(f"{entry.mode} {name}\0") + bytes.fromhex(entry.oid) for name, entry in ordered)
        return self._write(ObjectType.TREE, data) if data else None

    def _write(self, kind: ObjectType, data: bytes) -> str:
        try:
            return str(self._odb.write(kind, data))
        except (OSError, pygit2.GitError) as error:
            remedy = "check the disk's free space and the repository's permissions"
            raise EnvironmentFailure(f"cannot write a git object: {error}", remedy) from None
