"""Overdue commitments and open blockers in `status`."""

from coherence_git.standing import Notice, Standing, Urgency
from coherence_git.text import counted, one_line
from coherence_git.understanding.ledger.entries import Entry, list_entries
from coherence_git.workspace import Workspace


def standing(workspace: Workspace) -> Standing:
    index, today = workspace.store.index, workspace.now().astimezone().date()
    overdue = [entry for entry in list_entries(index, "commitment") if entry.status(today) == "overdue"]
    overdue.sort(key=lambda entry: entry.record["due"])
    blockers = list_entries(index, "blocker")
    notices = []
    if overdue:
        first = overdue[0].record
        to = f" to {one_line(first['to'])}" if "to" in first.front else ""
        notices.append(
            Notice(Urgency.WRONG, f"Overdue since {first['due']}{to}: {_first_of(overdue)}", "commitment list")
        )
    if blockers:
        notices.append(Notice(Urgency.WRONG, f"Blocker: {_first_of(blockers)}", "blocker list"))
    return Standing({"overdue_commitments": len(overdue), "open_blockers": len(blockers)}, notices)


def _first_of(entries: list[Entry]) -> str:
    record = entries[0].record
    others = f", and {counted(len(entries) - 1, 'other')}" if len(entries) > 1 else ""
    return f"{one_line(record.summary, 120)} ({record.id}){others}"
