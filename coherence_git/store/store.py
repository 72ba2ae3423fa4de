"""The store: reading through the index, and locked, compare-and-swap writes."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from coherence_git.git.objects import MissingObject, NewCommit, Signature
from coherence_git.git.process import GitError
from coherence_git.git.repository import RefUpdate, Repository
from coherence_git.store.branch import DATA_BRANCH, DATA_REF, check_format, first_files, read_record, record_changes
from coherence_git.store.index import Index
from coherence_git.store.notes import NOTES_REF, commits_to_note, note_edits
from coherence_git.store.record import Record
from coherence_git.util.display import listed
from coherence_git.util.errors import EnvironmentFailure, InputError
from coherence_git.util.processes import file_lock
from coherence_git.util.progress import with_progress

if TYPE_CHECKING:
    from coherence_git.store.transaction import Transaction
    from coherence_git.syntax.cache import SyntaxCache

LOCK_TIMEOUT_SECONDS = 300
_SWAP_ATTEMPTS = 5
# Git holds a ref's lock file for milliseconds; one this old was left by a kill.
ABANDONED_LOCK_SECONDS = 3
Pages = Mapping[str, bytes | None]
RenderPages = Callable[[Sequence[Record]], Pages]
# A write leaves about ten loose objects, and git starts a `gc` in the user's own command at 6,700.
RECORDS_BETWEEN_PACKS = 150


class Unwritable(EnvironmentFailure):
    """The store can be read here, but not written."""


def state_folder(repo: Repository) -> Path:
    """Where the cache, spool, locks and log are."""
    return repo.common_dir / "coherence"


def clear_abandoned_lock(repo: Repository, ref: str) -> None:
    """Wait for git's lock on one of the tool's own refs to go, and remove it if it does not."""
    lock = repo.common_dir / f"{ref}.lock"
    with suppress(FileNotFoundError, NotADirectoryError):
        for _ in range(10 * ABANDONED_LOCK_SECONDS):
            if time.time() - lock.stat().st_mtime > ABANDONED_LOCK_SECONDS:
                break
            time.sleep(0.1)
        lock.unlink()


class Store:
    """The shared store, or with another `ref` a local one that has no notes and is never synced."""

    def __init__(self, repo: Repository, ref: str = DATA_REF) -> None:
        self.repo = repo
        self.ref = ref
        self.is_shared = ref == DATA_REF
        self.index_file = state_folder(repo) / f"{'index' if self.is_shared else ref.rpartition('/')[2]}.sqlite"
        self.tip: str | None = None
        """The commit that the index shows: the branch's, or in a fresh clone the remote branch's."""
        self.local_tip: str | None = None
        self.notes_tip: str | None = None
        self.allow_secrets = False
        self.written: list[Record] = []
        """What this process's transactions have put on the branch."""
        self._transaction: Transaction | None = None
        self._is_locked = False
        self._read_refs()

    @property
    def exists(self) -> bool:
        return self.tip is not None

    @property
    def is_writing(self) -> bool:
        """Whether records added now will be written, and not only rehearsed."""
        return self._is_locked

    @cached_property
    def index(self) -> Index:
        if self.exists and os.access(self.repo.common_dir, os.W_OK):
            index = Index.open(self.index_file)
        else:
            index = Index.private()
        try:
            self._bring_up_to_date(index)
        except BaseException:
            index.close()
            raise
        return index

    @cached_property
    def syntax(self) -> "SyntaxCache":
        """Reads code. It keeps outlines in the index, which before `init` lasts only as long as the command."""
        from coherence_git.syntax.cache import SyntaxCache

        return SyntaxCache(self.index)

    def refresh(self) -> None:
        """See what other processes have written since this store was opened."""
        self._read_refs()
        if self.exists and "index" in self.__dict__ and self.index.is_private:
            self.close()
        self._bring_up_to_date(self.index)

    def close(self) -> None:
        if "syntax" in self.__dict__:
            self.__dict__.pop("syntax").save()
        if "index" in self.__dict__:
            self.__dict__.pop("index").close()

    def resolve(self, typed: str, *kinds: str) -> str:
        """The id that was meant by a unique prefix, among records of these kinds."""
        matches = self.index.ids_starting(typed, kinds) if typed else []
        if typed in matches or len(matches) == 1:
            return matches[0]
        noun = kinds[0] if kinds else "record"
        if matches:
            raise InputError(f"{typed!r} could be {listed(matches, 5)}", "type more of the id")
        raise InputError(f"no {noun} has the id {typed!r}", f"see `git coherence {f'{noun} list' if kinds else 'log'}`")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out, with the index up to date. It nests."""
        if self._is_locked:
            yield
            return
        self.check_writable()
        with self.exclusive():
            self._is_locked = True
            try:
                if self.is_shared and self.repo.is_shared_with_jj:
                    from coherence_git.store.jj_guard import guard_data_branch

                    # `jj undo` may have run since this process opened the repository.
                    guard_data_branch(self.repo)
                self.refresh()
                yield
            finally:
                self._is_locked = False

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """The lock alone, for work that does not read the store."""
        folder = state_folder(self.repo)
        folder.mkdir(exist_ok=True)
        with file_lock(folder / f"{self.index_file.stem}.lock", LOCK_TIMEOUT_SECONDS) as won:
            if not won:
                raise EnvironmentFailure("another git coherence process is still writing", "try again when it is done")
            yield

    def check_writable(self) -> None:
        if not all(os.access(folder, os.W_OK) for folder in (self.repo.common_dir, self.repo.objects_dir)):
            raise Unwritable(f"{self.repo.common_dir} is read-only", "run this in a clone that you can write to")
        if not self.is_shared:
            return
        if folder := self.repo.checkout_of(self.ref):
            # The next commit made there would delete whatever was written in between.
            raise Unwritable(f"{DATA_BRANCH} is checked out in {folder}", "switch that working tree to another branch")
        if self.local_tip is None and self.repo.ref("refs/heads/coherence"):
            remedy = "rename it with `git branch -m coherence NEW-NAME`"
            raise Unwritable(f"a branch named coherence is in the way of {DATA_BRANCH}", remedy)

    @contextmanager
    def write(self, render_pages: RenderPages | None = None) -> Iterator["Transaction"]:
        """A transaction that is on disk when the block ends. Inside another, it joins that one."""
        if self._transaction:
            yield self._transaction
            return
        with self.locked():
            with self._staging() as transaction:
                yield transaction
                if records := transaction.records:
                    self._publish(transaction, render_pages(records) if render_pages else {})
                    self.written += records
            if self.local_tip:
                self.settle()

    @contextmanager
    def rehearse(self, *, keep: bool = False) -> Iterator["Transaction"]:
        """A transaction that writes nothing. With `keep`, this process goes on seeing its records."""
        if keep and not self.index.is_private:
            shared, self.index = self.index, self.index.private_copy()
            shared.close()
        with self._staging() as transaction:
            yield transaction
            if not keep:
                self.index.db.rollback()

    @contextmanager
    def _staging(self) -> Iterator["Transaction"]:
        from coherence_git.store.transaction import Transaction
        from coherence_git.store.withheld import WithheldText

        withheld = WithheldText(self.repo) if self.is_shared else None
        self._transaction = Transaction(self.index, withheld, allow_secrets=self.allow_secrets)
        try:
            with self.index.transaction():
                yield self._transaction
        finally:
            self._transaction = None

    def _publish(self, transaction: "Transaction", pages: Pages) -> None:
        for attempts_left in reversed(range(_SWAP_ATTEMPTS)):
            commits = transaction.as_commits(self.signature(), {} if self.exists else first_files(), pages)
            new_tip = self.repo.objects.write_commits(self.tip, commits)
            expected = self.local_tip
            try:
                self.swap(RefUpdate(self.ref, new_tip, expected))
            except GitError:
                # Git itself moved the branch, by a fetch perhaps. The records are as true on its new tip.
                self._bring_up_to_date(self.index, force=True)
                if self.local_tip == expected or not attempts_left:
                    raise
                for record in transaction.records:
                    self.index.insert(record)
            else:
                self.tip = self.local_tip = new_tip
                self.index.remember("store", {"tip": new_tip})
                return

    def rebuild(self, base: str | None, commits: Sequence[NewCommit], pages: Callable[[], Pages] = dict) -> None:
        """Move the branch to `base` and these commits, whatever it descended from. `pages` sees their records."""
        objects = self.repo.objects
        with self.locked(), self.index.transaction():
            if commits:
                *earlier, last = commits
                base = objects.write_commits(base, earlier) if earlier else base
                self._show(self.index, objects.write_commits(base, [last]))
                base = objects.write_commits(base, [last._replace(files={**last.files, **pages()})])
            self._show(self.index, base)
            self.swap(RefUpdate(self.ref, base, self.local_tip))
            self.local_tip = base

    @property
    def is_settled(self) -> bool:
        """Whether the notes are known to show every record."""
        return bool(self.index.recall("store", "notes") == [self.notes_tip, self.index.last_seq()])

    def settle(self) -> None:
        """Bring the notes level with the records. The branch moves first, so this also mends what a kill left."""
        if not (self.is_shared and self.exists):
            return
        with self.locked():
            if self.local_tip is None:
                self.swap(RefUpdate(self.ref, self.tip, None))
                self.local_tip = self.tip
            new_tip = self.notes_tip
            if edits := note_edits(self.repo.objects, self.index, self.notes_tip, self.unsettled_commits()):
                new_tip = self.write_notes(self.notes_tip, edits)
            self.settle_on(new_tip)

    def unsettled_commits(self) -> list[str]:
        """The source commits whose notes may lag behind the records."""
        noted_tip, noted_seq = self.index.recall("store", "notes") or (None, 0)
        return commits_to_note(self.index, noted_seq if noted_tip == self.notes_tip else 0)

    def write_notes(self, parent: str | None, edits: Mapping[str, bytes | None]) -> str:
        commit = NewCommit(f"Update notes from {DATA_BRANCH}\n", self.signature(), edits)
        return self.repo.objects.write_commits(parent, [commit])

    def settle_on(self, notes_tip: str | None) -> None:
        """Move the notes, under the lock, to a commit that shows every record."""
        if notes_tip != self.notes_tip:
            self.swap(RefUpdate(NOTES_REF, notes_tip, self.notes_tip))
            self.notes_tip = notes_tip
        with self.index.transaction():
            self.index.remember("store", {"notes": [self.notes_tip, self.index.last_seq()]})

    def signature(self) -> Signature:
        return Signature(*self.repo.user, int(time.time()))

    def swap(self, update: RefUpdate) -> None:
        """Move one of the tool's own refs, under the lock."""
        clear_abandoned_lock(self.repo, update.name)
        self.repo.update_refs([update], "git coherence")

    def _read_refs(self) -> None:
        if (tip := self.repo.loose_ref(self.ref)) and (notes_tip := self.repo.loose_ref(NOTES_REF)):
            self.tip, self.local_tip, self.notes_tip = tip, tip, notes_tip
            return
        refs = self.repo.refs(self.ref, NOTES_REF, f"refs/remotes/*/{DATA_BRANCH}")
        self.local_tip, self.notes_tip = refs.get(self.ref), refs.get(NOTES_REF)
        remote = sorted(name for name in refs if self.is_shared and name.startswith("refs/remotes/"))
        fallback = refs.get(f"refs/remotes/origin/{DATA_BRANCH}", refs[remote[0]]) if remote else None
        self.tip = self.local_tip or fallback

    def _bring_up_to_date(self, index: Index, *, force: bool = False) -> None:
        if index.recall("store", "tip") == self.tip and not force:
            return
        with index.transaction():
            # A writer may have been between moving the branch and committing the index.
            self._read_refs()
            if self.tip and self.repo.is_partial:
                from coherence_git.git.transport import fetch_missing

                # Offline, what is missing is named when it is read.
                with suppress(EnvironmentFailure):
                    fetch_missing(self.repo, [self.tip])
            self._show(index, self.tip)

    def _show(self, index: Index, tip: str | None) -> None:
        """Make the index hold the records of this commit."""
        objects = self.repo.objects
        if tip:
            check_format(objects, tip, self.ref.removeprefix("refs/heads/"))
        try:
            changes = list(record_changes(objects, index.recall("store", "tip"), tip))
            is_rewritten = any(entry is None for _, entry in changes)
        except MissingObject:
            is_rewritten = True
        if is_rewritten:
            index.reset()
            changes = list(record_changes(objects, None, tip))
        for path, entry in with_progress(changes, "Indexing records"):
            assert entry
            try:
                index.insert(read_record(objects, path, entry))
            except InputError as error:
                index.reject(path, error.cause)
        index.remember("store", {"tip": tip})
        self.tip = tip


class DraftStore(Store):
    """It starts empty, has a private index, and keeps its tips in memory. It writes objects, and moves no ref."""

    def __init__(self, repo: Repository) -> None:
        super().__init__(repo)
        self.tip = self.local_tip = self.notes_tip = None
        self.index = Index.private()

    def refresh(self) -> None:
        """No other process writes to it."""

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        yield

    def swap(self, update: RefUpdate) -> None:
        """The caller reads the new tips from this object."""


def pack_if_due(store: Store) -> None:
    """Pack the store's own objects and no others."""
    index = store.index
    if store.local_tip is None or index.db.in_transaction:
        return
    packed_seq, packed_tips = index.recall("store", "packed") or (0, [])
    if index.last_seq() - packed_seq < RECORDS_BETWEEN_PACKS:
        return
    tips = [tip for tip in (store.local_tip, store.notes_tip) if tip]
    index.remember("store", {"packed": [index.last_seq(), tips]})
    # The write has succeeded, whatever becomes of this.
    with suppress(EnvironmentFailure):
        from coherence_git.git.maintenance import pack_loose

        pack_loose(store.repo, tips, packed_tips)
