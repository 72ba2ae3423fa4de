"""Working on many findings with several processors.

Each further process is a fork of this one, which sends its result back. If one fails, this one does that work itself.
"""

import gc
import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from typing import TYPE_CHECKING, TypeVar

from coherence_git.core.findings.tags import SEEKS, USES
from coherence_git.store.queries import findings_by_path
from coherence_git.store.store import Store

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

# With fewer findings than this for each, further processes save less time than they take to start.
MIN_SHARE = 300
_MAX_PROCESSES = 4
_RUNS_IN_A_SHARE = 32
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def shares_of_findings(store: Store, ids: Sequence[str]) -> list[list[str]]:
    """Findings about one file mostly stay together, so that it is parsed once."""
    if len(ids) < 2 * MIN_SHARE:
        return [list(ids)]
    wanted = set(ids)
    ordered = dict.fromkeys([*findings_by_path(store.index, (USES, SEEKS)), *ids])
    return shares_of(store, [id for id in ordered if id in wanted], MIN_SHARE)


def shares_of(store: Store, items: Sequence[Item], least: int) -> list[list[Item]]:
    """One for each process. Runs of neighbours are dealt out in turn, since slow items tend to lie together."""
    count = min(os.cpu_count() or 1, _MAX_PROCESSES, len(items) // least)
    # A private index would have to be built again in each process.
    if count < 2 or store.index.is_private:
        return [list(items)]
    run = max(1, len(items) // (count * _RUNS_IN_A_SHARE))
    return [[item for at, item in enumerate(items) if at // run % count == share] for share in range(count)]


def in_parallel(store: Store, work: Callable[[Item], Result], shares: Sequence[Item]) -> list[Result]:
    """The result for each share. `work` must use no index that was opened before it was called."""
    with _collecting_seldom():
        return _in_forks(store, work, shares) if len(shares) > 1 else list(map(work, shares))


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """The work makes many objects and little garbage, and a collection has a fork copy the pages that it visits."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        # What is alive now becomes old, or the next collection would visit all of it.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*thresholds)


def _in_forks(store: Store, work: Callable[[Item], Result], shares: Sequence[Item]) -> list[Result]:
    # Two processes can share neither a connection to SQLite nor the pipes to git. Each opens them again.
    store.close()
    store.repo.close()
    with ExitStack() as running:
        others = [_start(running, store, work, share) for share in shares[1:]]
        results = [work(shares[0])]
        for other, share in zip(others, shares[1:], strict=True):
            try:
                results.append(other.recv())
            except (EOFError, OSError):
                results.append(work(share))
    return results


def _start(running: ExitStack, store: Store, work: Callable[[Item], object], share: Item) -> "Connection":
    import multiprocessing

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    running.enter_context(receiver)

    def send_result() -> None:
        receiver.close()
        # The first process alone shows progress and errors.
        with redirect_stderr(io.StringIO()), suppress(BaseException):
            result = work(share)
            store.close()
            store.repo.close()
            sender.send(result)

    process = context.Process(target=send_result)
    with sender, suppress(OSError):
        process.start()
        # It has nothing left to do by then, and waiting while its memory is freed would only take time.
        running.callback(process.kill)
    return receiver
