"""What checkpoints add to `status`, and the settings that say when to give advice.

Each trigger is raised once, so the work is read again only when it has changed. Until then nothing else is imported.
"""

from typing import TYPE_CHECKING

from coherence_git.core.diagnostic import ADVICE, WAITING, Diagnostic
from coherence_git.core.feature import StatusSection
from coherence_git.core.settings import SettingsSection
from coherence_git.core.workspace import Workspace
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import WorktreeSnapshot
from coherence_git.store.kinds import CheckpointRecord
from coherence_git.util.display import counted

if TYPE_CHECKING:
    from coherence_git.features.checkpoints.catalog import Checkpoint
    from coherence_git.features.checkpoints.triggers import Trigger

_COMMANDS = {"create": "checkpoint new NAME", "delta": "checkpoint delta", "archive": "checkpoint archive"}
_ADVICE = {
    "create": "a good moment for a checkpoint",
    "delta": "time for a delta to {}",
    "archive": "{} looks complete",
}
_LAST_SCENE = "checkpoint-scene"
# About 2,000 files. Past that, `git status` alone would take longer than the rest of our `status`.
_SMALL_INDEX_BYTES = 200_000


class CheckpointSettings(SettingsSection):
    """The `checkpoints` section of the settings file."""

    SECTION = "checkpoints"

    advise: bool = True
    many_files: int = 5
    gap_days: float = 3


def status(workspace: Workspace) -> StatusSection:
    active, checkpoint = _active_and_current(workspace)
    id = checkpoint.id if checkpoint else None
    triggers = _new_triggers(workspace, checkpoint)
    diagnostics = []
    if checkpoint and checkpoint.outline.is_disputed:
        diagnostics.append(Diagnostic(WAITING, f"concurrent deltas to {id} disagree", command="checkpoint show"))
    for action in dict.fromkeys(trigger.action for trigger in triggers):
        reasons = ", ".join(trigger.reason for trigger in triggers if trigger.action == action)
        diagnostics.append(Diagnostic(ADVICE, f"{reasons}: {_ADVICE[action].format(id)}", command=_COMMANDS[action]))
    fields = {
        "active_checkpoints": active,
        "current_checkpoint": id,
        "checkpoint_advice": [{"action": trigger.action, "reason": trigger.reason} for trigger in triggers],
    }
    return StatusSection(fields, diagnostics, [counted(active, "active checkpoint")] if active else [])


def _active_and_current(workspace: Workspace) -> tuple[int, "Checkpoint | None"]:
    if not workspace.store.index.count(CheckpointRecord.kind):
        return 0, None
    from coherence_git.features.checkpoints import catalog, current

    active = catalog.checkpoints(workspace, archived=False)
    return len(active), current.among(workspace, active)


def _new_triggers(workspace: Workspace, checkpoint: "Checkpoint | None") -> list["Trigger"]:
    settings = workspace.settings.section(CheckpointSettings)
    if not settings.advise:
        return []
    repo, head, index = workspace.repo, workspace.head, workspace.store.index
    in_tree = _is_small(repo)
    records = checkpoint and [each.key for each in checkpoint.records]
    uncommitted = WorktreeSnapshot(repo, head.commit).uncommitted() if in_tree else []
    scene = repr((head, vars(settings), records, repo.tags_stamp(), uncommitted))
    # A file that a delta reported as uncommitted can change again with no sign of it in `git status`.
    may_hide_changes = checkpoint and checkpoint.positions[-1].uncommitted
    if not may_hide_changes and index.recall(_LAST_SCENE, str(head.branch)) == scene:
        return []
    from coherence_git.features.checkpoints.triggers import unheard, unrecorded_work

    triggers = unheard(workspace, unrecorded_work(workspace, checkpoint, in_tree=in_tree))
    index.remember(_LAST_SCENE, {str(head.branch): scene})
    return triggers


def _is_small(repo: Repository) -> bool:
    index = repo.git_dir / "index"
    return repo.worktree is not None and not (index.exists() and index.stat().st_size > _SMALL_INDEX_BYTES)
