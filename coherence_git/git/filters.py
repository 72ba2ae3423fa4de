"""What git does to a file between the working tree and a commit: a filter, `ident` or `working-tree-encoding`."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from coherence_git.git.objects import Unreadable
from coherence_git.git.process import GitError
from coherence_git.git.repository import Repository

LFS = "lfs"
_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")
_NAMES_AN_ATTRIBUTE = rb"\s(?:filter=|ident\b|working-tree-encoding=)"
_NO_VALUE = ("unspecified", "unset", "set", "")


class Conversion(NamedTuple):
    """A path's attributes. Line endings are not among them, since no comparison counts those."""

    filter: str | None = None
    ident: bool = False
    encoding: str | None = None

    def __bool__(self) -> bool:
        return bool(self.filter or self.ident or self.encoding)


class Filters:
    """Git is asked about a path only when an attributes file names a conversion, so most repositories pay nothing.

    Without `reads_config`, an attributes file that only git's configuration names is overlooked.
    """

    def __init__(self, repo: Repository, *, reads_config: bool = True) -> None:
        self._repo = repo
        self._reads_config = reads_config
        self._conversions: dict[str, Conversion] = {}
        self._is_named_above = cache(self._find_named_above)

    def conversion(self, path: str) -> Conversion:
        return self.conversions([path])[path]

    def conversions(self, paths: Iterable[str]) -> dict[str, Conversion]:
        """For each path, which need not exist, in at most one git process."""
        paths = list(paths)
        if asked := [path for path in paths if path not in self._conversions and self._may_be_converted(path)]:
            given = "".join(f"{path}\0" for path in asked)
            fields = self._repo.git.offline().fields("check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=given)
            # Each answer is a path, an attribute and its value.
            answers = fields[2::3]
            for path, name, ident, encoding in zip(asked, answers[0::3], answers[1::3], answers[2::3], strict=True):
                self._conversions[path] = Conversion(_value(name), ident == "set", _value(encoding))
        return {path: self._conversions.get(path, Conversion()) for path in paths}

    @cached_property
    def drivers(self) -> frozenset[str]:
        """The filters that this clone has a command for. Git passes a file through any other unchanged."""
        settings = (key.rpartition(".") for key, command in self._repo.config.items() if command)
        return frozenset(
            section.removeprefix("filter.")
            for section, _, name in settings
            if section.startswith("filter.") and name in ("clean", "process")
        )

    @property
    def is_lfs_plain(self) -> bool:
        """Whether LFS keeps a file's bytes as they are. An extension may compress or encrypt them."""
        return not any(key.startswith("lfs.extension.") for key in self._repo.config)

    def cleaned(self, path: str, data: bytes) -> bytes:
        """The blob that `git add` would make of these bytes at this path. The repository gains no object."""
        settings = ["-c", "core.safecrlf=false"]
        if (name := self.conversion(path).filter) in self.drivers:
            # Git would otherwise answer a filter's failure with the bytes that it was given.
            settings += ["-c", f"filter.{name}.required=true"]
        from coherence_git.git.maintenance import throwaway_objects

        with throwaway_objects(self._repo) as scratch, closing(scratch.reopened(scratch.git, quick=True)) as reader:
            try:
                blob = scratch.git.offline().run(*settings, "hash-object", "-w", "--stdin", "--path", path, stdin=data)
            except GitError as error:
                reason = error.cause.partition("failed: ")[2]
                raise Unreadable(f"git cannot convert it ({reason})", "see whether `git add` takes the file") from None
            return reader.objects.require(blob.decode().strip())

    def checked_out(self, path: str, blob: str) -> bytes | None:
        """The working-tree form of a blob under `ident` or an encoding. None under a filter, which might fetch."""
        conversion = self.conversion(path)
        if not conversion or conversion.filter:
            return None
        return self._repo.git.offline().run("cat-file", "--filters", f"--path={path}", blob, ok=(0, 128))

    def _may_be_converted(self, path: str) -> bool:
        if self._repo.worktree is None:
            return False
        return self._is_named_everywhere or self._is_named_above(path.rpartition("/")[0])

    def _find_named_above(self, folder: str) -> bool:
        """Whether the attributes file of this folder, or of one that it is in, names a conversion."""
        if folder and self._is_named_above(folder.rpartition("/")[0]):
            return True
        return _names_a_conversion(self._repo.require_worktree() / folder / ".gitattributes")

    @cached_property
    def _is_named_everywhere(self) -> bool:
        # A driver may be applied from a file that only git can find: its system's own, or one that is only staged.
        if self._reads_config and self.drivers - {LFS}:
            return True
        return any(map(_names_a_conversion, self._outer_files()))

    def _outer_files(self) -> Iterator[Path]:
        yield self._repo.common_dir / "info" / "attributes"
        if configured := self._reads_config and self._repo.config.get("core.attributesfile"):
            yield self._repo.git.cwd / os.path.expanduser(configured)  # noqa: PTH111 (Path's raises for an unknown user)
        elif folder := os.environ.get("XDG_CONFIG_HOME"):
            yield Path(folder, "git", "attributes")
        elif home := os.environ.get("HOME"):
            yield Path(home, ".config", "git", "attributes")


def _value(answer: str) -> str | None:
    return None if answer in _NO_VALUE else answer


def _names_a_conversion(file: Path) -> bool:
    try:
        mode = file.lstat().st_mode
        if stat.S_ISLNK(mode):
            # Git decides whether to follow it.
            return True
        return stat.S_ISREG(mode) and re.search(_NAMES_AN_ATTRIBUTE, file.read_bytes()) is not None
    except (OSError, ValueError):
        return False
