"""What checkpoints add to `status`."""

from coherence_git.checkpoints import catalog, current, moments
from coherence_git.standing import Notice, Standing, Urgency
from coherence_git.workspace import Workspace

_COMMANDS = {"create": "checkpoint new NAME", "delta": "checkpoint delta", "archive": "checkpoint archive"}
_ADVICE = {
    "create": "a good moment for a checkpoint",
    "delta": "time for a delta to {}",
    "archive": "{} looks complete",
}


def standing(workspace: Workspace) -> Standing:
    checkpoint = current.current(workspace)
    id = checkpoint.id if checkpoint else None
    triggers = moments.unheard(workspace, checkpoint)
    notices = []
    if checkpoint and checkpoint.outline.is_disputed:
        notices.append(Notice(Urgency.WAITING, f"concurrent deltas to {id} disagree", "checkpoint show"))
    for action in dict.fromkeys(trigger.action for trigger in triggers):
        reasons = ", ".join(trigger.reason for trigger in triggers if trigger.action == action)
        notices.append(Notice(Urgency.ADVICE, f"{reasons}: {_ADVICE[action].format(id)}", _COMMANDS[action]))
    fields = {
        "active_checkpoints": len(catalog.checkpoints(workspace, archived=False)),
        "current_checkpoint": id,
        "checkpoint_advice": [{"action": trigger.action, "reason": trigger.reason} for trigger in triggers],
    }
    return Standing(fields, notices)
