"""What every feature works with: a repository, its store, its settings and a clock."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from coherence_git import __version__
from coherence_git.core.feature import Feature
from coherence_git.core.settings import MAX_SETTINGS_BYTES, SETTINGS_FILE, Settings, parse_settings
from coherence_git.git.discovery import Head
from coherence_git.git.files import read_bytes
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot, Snapshot, WorktreeSnapshot
from coherence_git.store.record import Record
from coherence_git.store.store import Store, state_folder
from coherence_git.store.view import StoreView
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.store.origin import Origin
    from coherence_git.store.transaction import Transaction


def system_clock() -> datetime:
    return datetime.now(UTC)


class Workspace:
    """A repository with its store, settings and features.

    HEAD is read once, so a long-lived program opens one for each request.
    """

    def __init__(
        self, repo: Repository, features: Sequence[Feature], clock: Callable[[], datetime] = system_clock
    ) -> None:
        self.repo = repo
        self.now = clock
        self.features = features
        self.catch_up: Callable[[], object] = lambda: None
        """Examines new commits, for a command that opened the repository without doing so and finds that it must."""
        self.has_broken_settings = False
        """Whether `settings` stands in for a file that could not be used."""
        self.made_up_commits: set[str] = set()
        """Those that only carry a diff under review. Nobody wrote their messages, so no check judges them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if "store" in self.__dict__ and self.store.written:
                for feature in self.features:
                    if feature.after_writing:
                        feature.after_writing(self, self.store.written)
        finally:
            if "store" in self.__dict__:
                self.store.close()
            self.repo.close()

    @cached_property
    def store(self) -> Store:
        return Store(self.repo)

    @cached_property
    def head(self) -> Head:
        return self.repo.head()

    @cached_property
    def view(self) -> StoreView:
        """The records as they count at HEAD."""
        return StoreView(self.store, self.head.commit)

    def view_at(self, commit: str | None) -> StoreView:
        return self.view if commit == self.head.commit else StoreView(self.store, commit)

    def working_files(self) -> Snapshot:
        """The files as the user sees them: the working tree, or HEAD in a bare repository."""
        if self.repo.worktree:
            return WorktreeSnapshot(self.repo, self.head.commit)
        return CommitSnapshot(self.repo, self.head.commit)

    @property
    def state_folder(self) -> Path:
        return state_folder(self.repo)

    @cached_property
    def settings(self) -> Settings:
        """From the working tree."""
        file = self.repo.worktree and self.repo.worktree / SETTINGS_FILE
        if file and file.exists():
            return self._parse_settings(read_bytes(file, MAX_SETTINGS_BYTES), SETTINGS_FILE)
        return self.settings_at(self.head.commit) if file is None else Settings()

    def settings_at(self, commit: str | None) -> Settings:
        data = CommitSnapshot(self.repo, commit).read(SETTINGS_FILE)
        return self._parse_settings(data, f"{commit[:7]}:{SETTINGS_FILE}") if data and commit else Settings()

    def usable_settings_at(self, commit: str | None) -> Settings:
        """The defaults, where the commit's are broken."""
        try:
            return self.settings_at(commit)
        except InputError:
            return Settings()

    def fall_back_on_usable_settings(self) -> str | None:
        """For work that a typo must not stop: `settings` becomes HEAD's, or the defaults. Returns what to tell."""
        try:
            _ = self.settings
        except InputError as error:
            self.settings = self.usable_settings_at(self.head.commit)
            self.has_broken_settings = True
            stand_in = "the settings of HEAD" if self.settings.values else "the default settings"
            return f"{error.cause}; using {stand_in}"
        return None

    def _parse_settings(self, data: bytes, name: str) -> Settings:
        """Cached, because importing YAML and the validator would double a quick command's time."""
        key = f"{__version__} {self.repo.objects.blob_id(data)}"
        values = self.store.index.recall("settings", key)
        if values is None:
            values = parse_settings(data, name).values
            self.store.index.remember("settings", {key: values})
        return Settings(values)

    def origin(self, commit: str | None = None) -> "Origin":
        """The user, now, on this commit or HEAD."""
        from coherence_git.store.origin import Origin

        name, email = self.repo.user
        return Origin(commit or self.head.commit, self.now(), f"{name} <{email}>")

    def render_pages(self, records: Sequence[Record]) -> dict[str, bytes | None]:
        """The generated pages that these new records change. None deletes a page."""
        pages: dict[str, bytes | None] = {}
        for feature in self.features:
            if feature.pages:
                pages.update(feature.pages(self, records))
        return pages

    def require_store(self) -> None:
        if not self.store.exists:
            remedy = "run `git coherence init` (`docs check` and `rule list` work without it)"
            raise InputError("this repository is not set up", remedy)

    @contextmanager
    def write(self) -> Iterator["Transaction"]:
        """A transaction, whose last commit also carries the pages that its records change."""
        try:
            with self.store.write(self.render_pages) as transaction:
                yield transaction
        except BaseException:
            # It may have counted source commits that the rollback has taken out of the index.
            self.__dict__.pop("view", None)
            raise
        if transaction.has_records:
            from coherence_git.store.store import pack_if_due

            pack_if_due(self.store)

    @contextmanager
    def rehearse(self) -> Iterator["Transaction"]:
        """A transaction whose records are seen inside the block, and never written."""
        try:
            with self.store.rehearse() as transaction:
                yield transaction
        finally:
            self.__dict__.pop("view", None)
