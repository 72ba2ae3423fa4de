"""A progress bar for long work, shown only on a terminal."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 0.5


def with_progress(items: Collection[T], description: str) -> Iterator[T]:
    """The items. Work that ends quickly shows nothing, and does not pay for importing the bar."""
    remaining = iter(items)
    if not sys.stderr.isatty():
        yield from remaining
        return
    deadline, done = time.monotonic() + _QUIET_SECONDS, 0
    for done, item in enumerate(remaining, start=1):  # noqa: B007 (it is read after the loop)
        yield item
        if time.monotonic() > deadline:
            break
    if done < len(items):
        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        yield from track(remaining, description, total=len(items), completed=done, console=console, transient=True)
