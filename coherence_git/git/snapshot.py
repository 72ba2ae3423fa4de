"""The files of a commit or of the working tree, behind one interface. Links and submodules are not files."""

import stat
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coherence_git.git.jj import JJ_FOLDER
from coherence_git.git.objects import TreeEntry
from coherence_git.git.process import decode
from coherence_git.git.repository import Repository
from coherence_git.git.spelling import DiskNames

_NAMES = ("--name-only", "-z", "--no-renames", "--ignore-submodules")


class Uncommitted(NamedTuple):
    """A file that `git status` lists. The old side is HEAD's: None for a new file, and no blob during a conflict."""

    path: str
    old_path: str | None
    old_blob: str | None
    state: str
    """Git's two letters for the index and the working tree."""


class Snapshot(ABC):
    """Files as they lie there. `published.Contents` reads them as git would publish them."""

    repo: Repository
    commit: str | None
    """The commit shown; for the working tree, the one it is based on."""

    @abstractmethod
    def blob_id(self, path: str) -> str | None:
        """None when there is no such file. A working-tree file's blob may not be in the object store."""

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """None when there is no such file. MissingObject when there is one that this clone cannot read."""

    @abstractmethod
    def size(self, path: str) -> int | None: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def files(self) -> Mapping[str, str]:
        """Every path with its blob id."""

    def tracked(self) -> Collection[str]:
        """The paths that git knows. In a working tree that is far quicker than `files`, which looks for new ones."""
        return self.files().keys()

    def edited(self) -> list[str]:
        """Tracked paths that may differ from the commit."""
        return []

    @contextmanager
    def listing_edits(self) -> Iterator[None]:
        """Git works `edited` out in the background meanwhile, which in a large working tree takes a while."""
        yield

    def names_in(self, folder: str) -> list[str]:
        """The names of what lies directly in a folder, sorted. The top folder is the empty string."""
        prefix = f"{folder}/" if folder else ""
        return sorted({path[len(prefix) :].partition("/")[0] for path in self.files() if path.startswith(prefix)})


class CommitSnapshot(Snapshot):
    """With no commit, the empty tree before the first one."""

    def __init__(self, repo: Repository, commit: str | None) -> None:
        self.repo = repo
        self.commit = commit

    @cached_property
    def _tree(self) -> str | None:
        return self.repo.objects.root_tree(self.commit) if self.commit else None

    def _entry(self, path: str) -> TreeEntry | None:
        return self.repo.objects.entry(self._tree, path) if self._tree else None

    def blob_id(self, path: str) -> str | None:
        if "_files" in self.__dict__:
            return self._files.get(path)
        entry = self._entry(path)
        return entry.oid if entry and entry.is_file else None

    def read(self, path: str) -> bytes | None:
        blob = self.blob_id(path)
        return self.repo.objects.require(blob) if blob else None

    def size(self, path: str) -> int | None:
        blob = self.blob_id(path)
        return self.repo.objects.size(blob) if blob else None

    def is_folder(self, path: str) -> bool:
        entry = self._entry(path)
        return entry is not None and entry.is_tree

    def children(self, folder: str) -> Mapping[str, TreeEntry]:
        entry = self._entry(folder)
        return self.repo.objects.tree(entry.oid) if entry and entry.is_tree else {}

    def names_in(self, folder: str) -> list[str]:
        return sorted(self.children(folder))

    def files(self) -> Mapping[str, str]:
        return self._files

    def recently_changed(self, commits: int) -> list[str]:
        """The paths that the last few commits changed, newest first, with repeats."""
        if self.commit is None:
            return []
        git = self.repo.git.offline()
        return git.fields("log", f"-{commits}", "--format=", *_NAMES, self.commit, "--", ok=(0, 128))

    @cached_property
    def _files(self) -> dict[str, str]:
        if self.commit is None:
            return {}
        rows = (field.partition("\t") for field in self.repo.git.fields("ls-tree", "-rz", "--full-tree", self.commit))
        return {path: about.rpartition(" ")[2] for about, _, path in rows if about.startswith("100")}


class WorktreeSnapshot(Snapshot):
    """What the author sees, with the files that a sparse checkout leaves out read from the index."""

    def __init__(self, repo: Repository, head: str | None) -> None:
        self.repo = repo
        self.commit = head
        self._top = repo.require_worktree()
        self._disk_names = DiskNames(self._top)
        self._real_folders: set[Path] = set()
        self._edit_lister: subprocess.Popen[bytes] | None = None

    def _file(self, path: str) -> Path | None:
        file = self._top / path
        try:
            is_there = stat.S_ISREG(file.lstat().st_mode) and self._has_no_link(file.parent)
            return file if is_there and self._is_spelled_right(path) else None
        except (OSError, ValueError):
            return None

    def _has_no_link(self, folder: Path) -> bool:
        """A link anywhere on the way could lead out of the repository."""
        if folder not in self._real_folders and folder.resolve() == folder:
            self._real_folders.add(folder)
        return folder in self._real_folders

    def _is_spelled_right(self, path: str) -> bool:
        """A disk that ignores case opens a file by names that no commit will have. Git may also know it by another."""
        if self._disk_names.has(path) or not self.repo.config_flag("core.ignoreCase"):
            return True
        return path in self._tracked_names

    @cached_property
    def _tracked_names(self) -> set[str]:
        """Of files and folders."""
        files = set(self.tracked())
        return files.union(str(folder) for path in files for folder in Path(path).parents)

    def blob_id(self, path: str) -> str | None:
        file = self._file(path)
        return self.repo.objects.blob_id(file.read_bytes()) if file else self._left_out.get(path)

    def read(self, path: str) -> bytes | None:
        if file := self._file(path):
            return file.read_bytes()
        return self.repo.objects.require(self._left_out[path]) if path in self._left_out else None

    def size(self, path: str) -> int | None:
        if file := self._file(path):
            return file.stat().st_size
        return self.repo.objects.size(self._left_out[path]) if path in self._left_out else None

    def is_folder(self, path: str) -> bool:
        try:
            return (self._top / path).is_dir() and self._is_spelled_right(path)
        except OSError:
            return False

    def names_in(self, folder: str) -> list[str]:
        directory = self._top / folder
        names = {path.rpartition("/")[2] for path in self._left_out if path.rpartition("/")[0] == folder}
        # As in a commit, a link is no folder.
        if self.is_folder(folder) and directory.resolve() == directory:
            with suppress(OSError):
                names.update(entry.name for entry in directory.iterdir())
        return sorted(names)

    def files(self) -> Mapping[str, str]:
        return self._files

    def tracked(self) -> Collection[str]:
        return {path for path, _, _ in self._staged}

    def edited(self) -> list[str]:
        """Quicker than `uncommitted`: it looks for no new file."""
        return self._edited

    @contextmanager
    def listing_edits(self) -> Iterator[None]:
        with self._start_listing_edits() as self._edit_lister:
            yield

    def _start_listing_edits(self) -> "subprocess.Popen[bytes]":
        arguments = ("diff-index", *_NAMES, self.commit or "HEAD", "--")
        return self.repo.git.offline().start(*arguments, stderr=subprocess.DEVNULL)

    @cached_property
    def _edited(self) -> list[str]:
        """Empty where git cannot tell, as before the first commit."""
        names, _ = (self._edit_lister or self._start_listing_edits()).communicate()
        return decode(names).split("\0")[:-1]

    def _is_in_inner_workspace(self, path: str) -> bool:
        """Git takes the files of a jj workspace inside this one for untracked files of this one."""
        folders = Path(path).parents[:-1] if self.repo.jj_workspace else ()
        return any((self._top / folder / JJ_FOLDER).is_dir() for folder in folders)

    def uncommitted(self) -> list[Uncommitted]:
        options = ("--porcelain=v2", "-z", "--untracked-files=all", "--renames", "--ignore-submodules=all")
        fields = iter(self.repo.git.fields("status", *options))
        entries = []
        for line in fields:
            if line[0] == "#" or (line[0] == "?" and self._is_in_inner_workspace(line[2:])):
                continue
            parts = line.split(" ", {"1": 8, "2": 9, "u": 10}.get(line[0], 1))
            path, state = parts[-1], "??" if line[0] == "?" else parts[1]
            old_path: str | None = next(fields) if line[0] == "2" else path
            old_blob = parts[6] if line[0] in "12" else None
            if state[0] in "?A" or state == ".A":
                old_path = old_blob = None
            entries.append(Uncommitted(path, old_path, old_blob, state))
        return entries

    @cached_property
    def _staged(self) -> list[tuple[str, str, str]]:
        rows = (field.partition("\t") for field in self.repo.git.fields("ls-files", "-z", "--stage", "-t"))
        entries = ((about.split(), path) for about, _, path in rows)
        return [(path, blob, tag) for (tag, mode, blob, _), path in entries if mode.startswith("100")]

    @cached_property
    def _left_out(self) -> dict[str, str]:
        if not self.repo.config_flag("core.sparseCheckout"):
            return {}
        return {path: blob for path, blob, tag in self._staged if tag == "S"}

    @cached_property
    def _files(self) -> dict[str, str]:
        files = {path: blob for path, blob, _ in self._staged}
        for path in self.repo.git.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard"):
            if self._is_in_inner_workspace(path):
                continue
            if blob := self.blob_id(path):
                files[path] = blob
            else:
                files.pop(path, None)
        return files
