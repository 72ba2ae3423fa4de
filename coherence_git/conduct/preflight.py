"""Approved pre-flight checks, run on what is staged and on its message."""

import re
from collections.abc import Iterator

from coherence_git.errors import InputError
from coherence_git.git.history import changes_staged
from coherence_git.store.record import Record
from coherence_git.text import one_line
from coherence_git.workspace import Workspace

_MOST_SHOWN = 10


def guards(workspace: Workspace) -> list[Record]:
    """Those in force: approved, for a learning that is not retired."""
    index = workspace.store.index
    ended = {record.id for record in index.of_kind("retirement")}
    return list({guard.id: guard for guard in index.of_kind("guard") if guard["learning"] not in ended}.values())


def refusals(workspace: Workspace) -> list[str]:
    return list(_refusals(workspace, None))


def message_refusals(workspace: Workspace, message: str) -> list[str]:
    """For the message as the commit-msg hook is given it, with git's comments still in it."""
    config = workspace.repo.config
    comment = config.get("core.commentstring") or config.get("core.commentchar") or "#"
    comment = re.escape("#" if comment == "auto" else comment)
    written = re.split(rf"(?m)^{comment} -+ >8 -+$", message)[0]
    return list(_refusals(workspace, re.sub(rf"(?m)^{comment}.*\n?", "", written).strip()))


def _refusals(workspace: Workspace, message: str | None) -> Iterator[str]:
    repo = workspace.repo
    in_force = guards(workspace) if workspace.store.exists else []
    # The lines of a merge were written elsewhere.
    if not in_force or (repo.git_dir / "MERGE_HEAD").exists():
        return
    from coherence_git.conduct.documents import every_client
    from coherence_git.conduct.learnings.checks import Check
    from coherence_git.conduct.learnings.occasions import Work, occasions

    work = Work(repo, changes_staged(repo), message or "")
    clients = {client.name: client for client in every_client(workspace)}
    for guard in (guard for guard in in_force if guard["client"] in clients):
        check = Check.from_stored(guard["check"])
        try:
            found = occasions(check, work, clients[guard["client"]])
        except InputError as error:
            yield f"{guard['learning']} cannot be checked: {error}; or run `git coherence learning retire`"
            continue
        broken = [one for one in found if not one.followed and (one.path is None) == (message is not None)]
        for occasion in broken[:_MOST_SHOWN]:
            yield one_line(f"{occasion} ({guard['learning']}: {check.wording})")
