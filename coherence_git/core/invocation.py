"""The command that is running: the flags that every command takes, and its workspace.

Nothing here imports click, so that a command line with no options can be run without it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from coherence_git.core.workspace import Workspace


class Opener(Protocol):
    """How commands get their repository. The entry point supplies it, since it takes every feature to open one."""

    def open(self, *, quick: bool) -> "Workspace": ...

    def bring_up_to_date(self, workspace: "Workspace", *, needs_store: bool) -> None: ...

    def set_up(self, workspace: "Workspace") -> None:
        """Start the store, as `init` does."""

    def install_strict_hooks(self, workspace: "Workspace") -> bool:
        """False when the hooks folder is not ours to edit, so that they will not run."""

    def has_strict_hooks(self, workspace: "Workspace") -> bool:
        """Whether they run in this clone."""


class Invocation:
    def __init__(self, opener: Opener) -> None:
        self.opener = opener
        self.flags: set[str] = set()
        """Those of --json and --allow-secrets that were given."""
        self.resources = ExitStack()
        """What is closed when the command ends."""


class CommandExit(Exception):
    """The command has said all that it has to, and ends with this exit code."""

    def __init__(self, code: int) -> None:
        self.code = code


_current: ContextVar[Invocation] = ContextVar("invocation")


@contextmanager
def invoking(opener: Opener) -> Iterator[None]:
    started = Invocation(opener)
    token = _current.set(started)
    try:
        with started.resources:
            yield
    finally:
        _current.reset(token)


def invocation() -> Invocation:
    return _current.get()


def opener() -> Opener:
    return invocation().opener


def workspace(*, quick: bool = False, catch_up: bool = True, needs_store: bool = True) -> "Workspace":
    """The repository here, caught up on new commits, and closed when the command ends.

    `quick` is for commands that read few objects: it spares them the import of pygit2.
    """
    opened = invocation().resources.enter_context(opener().open(quick=quick))
    if catch_up:
        opener().bring_up_to_date(opened, needs_store=needs_store)
    elif needs_store:
        opened.require_store()
    if "--allow-secrets" in invocation().flags:
        opened.store.allow_secrets = True
    return opened
