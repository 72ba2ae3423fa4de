"""Running the git executable, with output that a user's settings cannot change."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from coherence_git.util.errors import EnvironmentFailure

_PINNED_SETTINGS = ("core.quotePath=false", "color.ui=false", "core.fsync=objects,reference", "log.showSignature=false")
_PINNED_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
# Older git does not know the first; the second stops its fetch before it connects.
_OFFLINE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SIGNS_OF_A_FULL_DISK = ("No space left", "Out of diskspace", "Disk quota exceeded", "couldn't write '")
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_WORK_TREE",
    }
)
_NOT_FOUND = 127
_OLDEST_GIT = (2, 39)
_UPGRADE = "install git {}.{} or later".format(*_OLDEST_GIT)
_NOT_UNDERSTOOD = re.compile(rb"unknown (switch|option|field)|unrecognized argument|^usage: |not a git command")


class GitError(EnvironmentFailure):
    """Git ended with a status that the caller did not expect."""

    def __init__(self, command: str, status: int, stderr: bytes) -> None:
        self.status = status
        self.stderr = decode(stderr).strip()
        lines = self.stderr.splitlines() or [f"exit status {status}"]
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
        cause = cause.removeprefix("fatal: ").removeprefix("error: ")
        super().__init__(f"git {command} failed: {cause}", _remedy(self.stderr))


def _remedy(stderr: str) -> str:
    if any(sign in stderr for sign in _SIGNS_OF_A_FULL_DISK):
        return "free some disk space and run the command again"
    if exception := re.search(r"(?m)^\s*(git config --global --add safe\.directory .*)", stderr):
        return f"if you trust its owner, run `{exception[1]}`"
    return ""


def decode(data: bytes) -> str:
    """Git's paths are bytes; those that are not UTF-8 survive the round trip."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def pathspecs(paths: Iterable[str]) -> list[str]:
    """Paths from the top of the repository, in which no character is a pattern."""
    return [f":(top,literal){path}" for path in paths]


def environment_outside_repository() -> dict[str, str]:
    """This process's environment without what git exports to hooks, which would override `git -C`."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def untranslated(environment: Mapping[str, str]) -> dict[str, str]:
    """An environment in which git's messages are in English, since some are read. The rest of the locale stays."""
    kept = dict(environment)
    if everything := kept.get("LC_ALL"):
        # It would override LC_MESSAGES. LANG means the same once no category is set.
        kept = {name: value for name, value in kept.items() if not name.startswith("LC_")} | {"LANG": everything}
    return kept | {"LC_MESSAGES": "C", "LANGUAGE": ""}


class Git(NamedTuple):
    """The git executable, bound to a folder and an environment."""

    cwd: Path
    environment: Mapping[str, str] = os.environ

    def with_environment(self, **variables: str) -> "Git":
        return self._replace(environment={**self.environment, **variables})

    def offline(self) -> "Git":
        """The same git, unable to fetch what a partial clone lacks."""
        return self.with_environment(**_OFFLINE_ENVIRONMENT)

    def start(self, *args: str, stderr: int = subprocess.PIPE) -> "subprocess.Popen[bytes]":
        settings = [word for setting in _PINNED_SETTINGS for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", *settings, *args],
                cwd=self.cwd,
                env=untranslated(self.environment) | _PINNED_ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except FileNotFoundError:
            if not self.cwd.is_dir():
                raise EnvironmentFailure(f"{self.cwd} does not exist", "check the path") from None
            raise EnvironmentFailure("git is not on PATH", _UPGRADE) from None

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Standard output, or GitError when the exit status is not in `ok`."""
        with self.start(*args) as process:
            stdout, stderr = process.communicate(stdin)
        if process.returncode not in ok:
            if args != ("version",) and _NOT_UNDERSTOOD.search(stderr):
                self.require_supported()
            raise GitError(args[0], process.returncode, stderr)
        return stdout

    def text(self, *args: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
        return decode(self.run(*args, stdin=encode(stdin), ok=ok)).removesuffix("\n")

    def fields(self, *args: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The NUL-terminated fields of a command run with `-z`."""
        return decode(self.run(*args, stdin=encode(stdin), ok=ok)).split("\0")[:-1]

    def version(self) -> tuple[int, ...]:
        """Major and minor."""
        return tuple(map(int, re.findall(r"\d+", self.text("version"))[:2]))

    def require_supported(self) -> None:
        """It costs a process, so only `init` asks before it starts. Others ask once git has not understood them."""
        if (version := self.version()) < _OLDEST_GIT:
            raise EnvironmentFailure(f"git {'.'.join(map(str, version))} is too old", _UPGRADE)


def page(text: str) -> bool:
    """False when there is no pager, and the text has not been shown."""
    command = Git(Path.cwd()).text("var", "GIT_PAGER", ok=(0, 1, 128))
    if command in ("", "cat"):
        return False
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}
    return subprocess.run(command, shell=True, input=encode(text), env=environment).returncode != _NOT_FOUND
