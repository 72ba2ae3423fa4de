"""Where the records are shared, and what this clone last saw there."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from coherence_git.core.settings import SettingsSection
from coherence_git.core.workspace import Workspace
from coherence_git.git import transport
from coherence_git.git.process import encode
from coherence_git.git.repository import RefUpdate, Repository
from coherence_git.git.signatures import signed
from coherence_git.store.branch import DATA_BRANCH, DATA_REF, check_format
from coherence_git.store.notes import NOTES_REF
from coherence_git.store.store import LOCK_TIMEOUT_SECONDS, clear_abandoned_lock
from coherence_git.util.digests import hex_digest
from coherence_git.util.display import listed
from coherence_git.util.errors import EnvironmentFailure, InputError
from coherence_git.util.processes import file_lock

TRACKING_REFS = "refs/coherence/remotes"
_REF_NAME = re.compile(r"refs/(?!notes/|tags/|remotes/)[\w-]+(/[\w-]+)+", re.ASCII)


class SyncSettings(SettingsSection):
    """The `sync` section of the settings."""

    SECTION = "sync"
    ref: str = DATA_REF


class Tips(NamedTuple):
    """Where the data branch and the notes stand. None stands for a ref that does not exist."""

    data: str | None
    notes: str | None


@dataclass(frozen=True)
class Remote:
    """A repository that the records are shared with."""

    repo: Repository
    name: str
    """A configured remote, or a URL."""
    ref: str
    """The data branch's name there."""
    fetch_url: str | None = None
    """For a place that the remote pushes to and does not fetch from: its URL."""
    push_url: str | None = None
    """For one of several places that the remote pushes to: its URL."""

    def __str__(self) -> str:
        return transport.shown(self.fetch_url or self.name)

    def destinations(self) -> list["Remote"]:
        """The places that a push goes to. Each may be a repository of its own, and so is fetched from first."""
        urls = transport.separate_urls(self.repo, self.name)
        if urls is None:
            return [self]
        has_several = len(urls.push) > 1
        return [
            replace(self, fetch_url=None if url == urls.fetch else url, push_url=url if has_several else None)
            for url in urls.push
        ]

    def _address(self, url: str | None) -> tuple[Repository, str]:
        """What to give git: the name where that will do, so that the remote's settings apply and hooks are told it."""
        return (transport.taking_literally(self.repo, url), url) if url else (self.repo, self.name)

    def tracked_code(self) -> list[str]:
        """The tips of the branches that this clone has seen there. For a remote of records alone, at the code's."""
        branches = self.repo.refs("refs/remotes")
        code = {name: tip for name, tip in branches.items() if not name.endswith(f"/{DATA_BRANCH}")}
        for remote in (self.name, "origin"):
            if tips := [tip for name, tip in code.items() if name.startswith(f"refs/remotes/{remote}/")]:
                return tips
        return []

    def listed_code(self) -> list[str]:
        """The commits of this clone that branches and tags there now point to."""
        refs = transport.list_refs(*self._address(self.push_url), "--heads", "--tags")
        return list(self.repo.find_commits(tip for name, tip in refs.items() if name != self.ref).values())

    @property
    def _tracking(self) -> tuple[str, str]:
        """The refs for its data branch and notes. Not in refs/remotes, where `git fetch --prune` would delete them."""
        place = self.fetch_url or self.name
        is_plain = re.fullmatch(r"[\w-]+", place, re.ASCII)
        folder = f"{TRACKING_REFS}/{place if is_plain else hex_digest(encode(place))[:16]}"
        return f"{folder}/data", f"{folder}/notes"

    def last_seen(self) -> Tips:
        data_ref, notes_ref = self._tracking
        refs = self.repo.refs(data_ref, notes_ref)
        return Tips(refs.get(data_ref), refs.get(notes_ref))

    def fetch(self) -> Tips:
        for ref in self._tracking:
            clear_abandoned_lock(self.repo, ref)
        transport.fetch(*self._address(self.fetch_url), dict(zip((self.ref, NOTES_REF), self._tracking, strict=True)))
        tips = self.last_seen()
        transport.fetch_missing(self.repo, [tip for tip in tips if tip], self.name)
        if tips.data:
            check_format(self.repo.objects, tips.data, f"{self.ref} at {self}")
        self._update_tracking_refs(tips)
        return tips

    def push(self, ours: Tips, theirs: Tips, *, verify: bool = True, afresh: bool = False) -> Tips:
        """Sign and push what follows `theirs`, or with `afresh` replace exactly that. Returns what is then there."""
        published = Tips(None, None) if afresh else theirs
        tips = Tips(
            signed(self.repo, ours.data, published.data) if ours.data else None,
            signed(self.repo, ours.notes, published.notes) if ours.notes else None,
        )
        # The branch is named even when it has not moved: the notes must not land beside records that we have not seen.
        refs = {ref: tip for ref, tip in zip((self.ref, NOTES_REF), tips, strict=True) if tip}
        leases = {self.ref: theirs.data, NOTES_REF: theirs.notes} if afresh else None
        transport.push(*self._address(self.push_url), refs, leases=leases, verify=verify)
        self._update_tracking_refs(tips)
        return tips

    def _update_tracking_refs(self, tips: Tips) -> None:
        """Move the tracking refs, and git's own for the data branch if this clone keeps one."""
        usual = f"refs/remotes/{self.name}/{DATA_BRANCH}"
        now = self.repo.refs(*self._tracking, usual)
        wanted = dict(zip(self._tracking, tips, strict=True))
        if usual in now and self.ref == DATA_REF and tips.data and not self.fetch_url:
            wanted[usual] = tips.data
        if updates := [RefUpdate(ref, tip, now.get(ref)) for ref, tip in wanted.items() if tip != now.get(ref)]:
            for update in updates:
                clear_abandoned_lock(self.repo, update.name)
            self.repo.update_refs(updates, "git coherence sync")

    def refuse_first_branch(self) -> None:
        """Raise if the data branch would be the remote's first, which a forge makes the default one."""
        if self.ref.startswith("refs/heads/") and not transport.list_refs(*self._address(self.push_url), "--heads"):
            raise EnvironmentFailure(
                f"{self} has no branches yet, and {DATA_BRANCH} would become its default one",
                "push your code first, or run `git config coherence.remoteRef refs/coherence/data`",
            )


def default_remote_name(repo: Repository) -> str | None:
    names = repo.remote_names
    if repo.options.remote:
        return repo.options.remote
    if "origin" in names:
        return "origin"
    return names[0] if len(names) == 1 else None


def find_remote(workspace: Workspace, name: str | None = None) -> Remote:
    """The remote comes from the user alone: a tracked file cannot send the records elsewhere."""
    repo = workspace.repo
    name, names = name or default_remote_name(repo), repo.remote_names
    if name is None:
        if names:
            raise InputError(f"the remotes are {listed(names, 5)}", "name one, or set coherence.remote")
        raise InputError("this repository has no remote", "add one with `git remote add origin URL`")
    if name not in names and not re.search("[/:]", name) and not (repo.git.cwd / name).exists():
        raise InputError(f"{name!r} is not a remote", "see `git remote`, or give a URL")
    ref = repo.options.remote_ref or workspace.settings.section(SyncSettings).ref
    if not _REF_NAME.fullmatch(ref):
        raise InputError(f"the records cannot be kept at {ref!r}", "use a full ref name such as refs/coherence/data")
    return Remote(repo, name, ref)


@contextmanager
def sync_lock(workspace: Workspace) -> Iterator[None]:
    """Keep other syncs and purges out. Writers go on: the store's own lock is never held across the network."""
    workspace.store.check_writable()
    workspace.state_folder.mkdir(exist_ok=True)
    with file_lock(workspace.state_folder / "sync.lock", LOCK_TIMEOUT_SECONDS) as won:
        if not won:
            raise EnvironmentFailure("another sync is still running in this clone", "try again when it is done")
        yield
