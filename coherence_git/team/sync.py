"""Sync: fetch, merge, push, and go round again when another clone pushed first.

Each step leaves a state that the next run can start from, so an interruption loses nothing.
"""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from coherence_git.errors import EnvironmentFailure, InputError
from coherence_git.git.history import list_ids
from coherence_git.git.transport import PushRejected
from coherence_git.store.branch import read_record
from coherence_git.team.merge import Difference, compare, merge
from coherence_git.team.notes import rebase_notes
from coherence_git.team.purged import purges_in
from coherence_git.team.remote import Remote, Tips, one_at_a_time
from coherence_git.watch.catch_up import catch_up
from coherence_git.watch.copies import exchange_patches
from coherence_git.workspace import Workspace

T = TypeVar("T")
_ATTEMPTS = 40
_REFUSALS_BEFORE_GIVING_UP = 3


@dataclass
class Report:
    """The sets hold records' paths."""

    received: set[str] = field(default_factory=set)
    sent: set[str] = field(default_factory=set)
    unsent: set[str] = field(default_factory=set)
    purged: set[str] = field(default_factory=set)
    set_aside: dict[str, str] = field(default_factory=dict)
    has_pushed: bool = False
    attempts: int = 0

    def add(self, difference: Difference, rejected: dict[str, str]) -> None:
        self.received |= difference.incoming.keys() - rejected.keys() - difference.outgoing.keys()
        self.unsent = set(difference.outgoing)
        self.purged |= {record.path for record in difference.purged}
        self.set_aside |= {path: rejected[path] for path in difference.incoming if path in rejected}
        self.set_aside |= difference.invalid


def sync(workspace: Workspace, remote: Remote, *, push: bool = True, verify: bool = True) -> Report:
    """With `push` off it only fetches and merges. `verify` is whether the user's pre-push hook runs."""
    report = Report()

    def attempt(theirs: Tips) -> None:
        report.attempts += 1
        _check(workspace, remote, theirs)
        ours = _take_in(workspace, theirs, report)
        # After the merge, so that commits which another clone has examined are not examined again.
        if report.attempts == 1:
            catch_up(workspace)
            exchange_patches(workspace)
        if workspace.store.local_tip != ours.data:
            ours = _take_in(workspace, theirs, report)
        if not push or ours == theirs:
            return
        if theirs.data is None:
            remote.refuse_first_branch()
        pushed = remote.push(ours, theirs, verify=verify)
        report.sent, report.unsent, report.has_pushed = report.unsent, set(), True
        if pushed != ours:
            _take_in(workspace, pushed, report)  # The signed commits replace ours.

    with one_at_a_time(workspace):
        until_pushed(remote, attempt)
    return report


def rehearse_sync(workspace: Workspace, remote: Remote) -> Report:
    """What a sync would bring and send. Only the tracking refs move."""
    with one_at_a_time(workspace):
        theirs = remote.fetch()
    _check(workspace, remote, theirs)
    objects = workspace.repo.objects
    difference = compare(objects, workspace.store.tip, theirs.data)
    rejected = {}
    for path, entry in difference.incoming.items():
        try:
            read_record(objects, path, entry)
        except InputError as error:
            rejected[path] = error.cause
    report = Report()
    report.add(difference, rejected)
    return report


def until_pushed(remote: Remote, attempt: Callable[[Tips], T]) -> T:
    """Try with what the remote holds, and again while its push is rejected because another got there first."""
    theirs, refusals = remote.fetch(), 0
    for number in range(_ATTEMPTS):
        try:
            return attempt(theirs)
        except PushRejected as rejection:
            time.sleep(random.uniform(0, min(2, 0.05 * 2**number)))
            before, theirs = theirs, remote.fetch()
            # Servers word a lost race in many ways. If nothing has moved it was none, or the winner is not done yet.
            refusals = refusals + 1 if theirs == before else 0
            if refusals >= (1 if "declined" in rejection.cause else _REFUSALS_BEFORE_GIVING_UP):
                raise PushRejected(rejection.cause, rejection.remedy or "nothing here is lost") from None
    raise EnvironmentFailure(f"{remote} changed during each of {_ATTEMPTS} attempts to push", "run the command again")


def _take_in(workspace: Workspace, theirs: Tips, report: Report) -> Tips:
    store = workspace.store
    with store.locked():
        report.add(merge(workspace, theirs.data), store.index.rejected())
        rebase_notes(store, theirs.notes)
        return Tips(store.local_tip, store.notes_tip)


def _check(workspace: Workspace, remote: Remote, theirs: Tips) -> None:
    """There must be records on one side, and the remote's history must not hold any that were purged."""
    repo, ours = workspace.repo, workspace.store.tip
    if theirs.data is None:
        if ours is None:
            raise InputError(f"neither this repository nor {remote} has any records", "run `git coherence init`")
        return
    known, tree = purges_in(repo.objects, theirs.data), repo.objects.root_tree(theirs.data)
    for key, purge in (purges_in(repo.objects, ours) | known).items():
        paths = purge["records"]
        if key in known:
            is_held = any(repo.objects.entry(tree, path) for path in paths)
        else:
            is_held = bool(paths and list_ids(repo, [theirs.data, "--", *paths], "--full-history", "-1"))
        if is_held:
            raise EnvironmentFailure(
                f"{remote} still holds records that were purged, and sync never forces",
                f"run `git coherence purge {purge.id} --remote {remote}`",
            )
