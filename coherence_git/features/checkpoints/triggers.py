"""Triggers: the natural moments for a checkpoint or a delta, and which of them the user has heard or dismissed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from coherence_git.core.workspace import Workspace
from coherence_git.features.checkpoints import current, work
from coherence_git.features.checkpoints.catalog import Checkpoint, CheckpointOutline
from coherence_git.features.checkpoints.status import CheckpointSettings
from coherence_git.features.checkpoints.work import WorkDone
from coherence_git.store.kinds import CheckpointDismissalRecord
from coherence_git.util.digests import hex_digest

_HEARD = "checkpoint-triggers"


@dataclass(frozen=True)
class Trigger:
    """A reason to write a checkpoint now. `key` identifies it, so that it is raised once and can be dismissed."""

    key: str
    reason: str
    action: Literal["create", "delta", "archive"]


def key_of(*parts: str) -> str:
    """A key for a trigger or a signal. The first part is its kind, and stays readable."""
    digest = hex_digest("\0".join(parts).encode("utf-8", "surrogateescape"))
    return f"{parts[0]}-{digest[:12]}"


def find_triggers(
    current: CheckpointOutline | None, stretch: str, work: WorkDone, tags: Sequence[str], many_files: int
) -> list[Trigger]:
    """`stretch` names the work: the checkpoint's latest record, or the branch where there is none."""
    action: Literal["create", "delta"] = "delta" if current else "create"
    found = []
    if len(work.files) >= many_files:
        found.append(Trigger(key_of("files", stretch), f"{len(work.files)} files changed", action))
    milestones = []
    if merges := [commit.oid for commit in work.commits if len(commit.parents) > 1]:
        milestones.append((merges[-1], f"a merge ({merges[-1][:10]})"))
    if tags:
        milestones.append((tags[-1], f"the tag {tags[-1]}"))
    for name, reason in milestones:
        # Someone who keeps no checkpoint on a branch hears of its first milestone, and no more.
        found.append(Trigger(key_of("milestone", name if current else stretch), f"{reason} marks a milestone", action))
    if current and current.risky_step and (work.files or work.commits):
        reason = f"a risky step is next ({current.risky_step})"
        found.append(Trigger(key_of("risky", current.id, current.risky_step), reason, action))
    if current and current.looks_complete:
        found.append(Trigger(key_of("complete", stretch), "every next action is done", "archive"))
    return found


@dataclass(frozen=True)
class UnrecordedWork:
    """The work that no checkpoint has recorded yet, with the triggers that it sets off."""

    stretch: str
    """What names this work: the checkpoint's latest record, or the branch where there is none."""
    work: WorkDone
    triggers: list[Trigger]
    dismissed: frozenset[str]
    """The keys of the triggers and signals that the user has declined."""


def unrecorded_work(workspace: Workspace, checkpoint: Checkpoint | None, *, in_tree: bool = True) -> UnrecordedWork:
    repo, head = workspace.repo, workspace.head
    if checkpoint:
        done = work.since(repo, head, checkpoint.positions, in_tree=in_tree)
    else:
        done = work.of_branch(repo, head, in_tree=in_tree)
    stretch = checkpoint.records[-1].key if checkpoint else current.branch_of(workspace)
    tags = work.tags(repo, done, int(checkpoint.records[-1].time.timestamp()) if checkpoint else None)
    many_files = workspace.settings.section(CheckpointSettings).many_files
    found = find_triggers(checkpoint.outline if checkpoint else None, stretch, done, tags, many_files)
    dismissals = workspace.store.index.tagged(CheckpointDismissalRecord, [dismissal_tag(workspace, checkpoint)])
    return UnrecordedWork(stretch, done, found, frozenset(key for each in dismissals for key in each.keys))


def dismissal_tag(workspace: Workspace, checkpoint: Checkpoint | None) -> str:
    """A dismissal holds for one checkpoint, or for a branch that has none."""
    return checkpoint.id if checkpoint else f"branch:{current.branch_of(workspace)}"


def unheard(workspace: Workspace, now: UnrecordedWork) -> list[Trigger]:
    """The triggers that have not been raised in this clone. Asking counts as raising them."""
    index = workspace.store.index
    new = [each for each in now.triggers if each.key not in now.dismissed and not index.recall(_HEARD, each.key)]
    if new:
        index.remember(_HEARD, {each.key: True for each in new})
    return new
