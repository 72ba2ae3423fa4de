"""Catching up on new commits. Hooks only hint that there are some: history is what gets examined."""

from coherence_git.core.workspace import Workspace
from coherence_git.registry import open_workspace
from coherence_git.services.hooks.spool_and_marks import jj_mark, read_marks, read_spool, write_marks
from coherence_git.store.branch import DATA_REF
from coherence_git.store.record import Record
from coherence_git.store.store import Unwritable


def is_behind(workspace: Workspace) -> bool:
    """Whether there may be commits to examine. It is cheap enough for every command.

    Ask before opening the store, or a worker that ends in between goes unseen.
    """
    commit, branch = workspace.head
    names = [branch] if branch and branch != DATA_REF else []
    if folder := workspace.repo.jj_workspace:
        names.append(jj_mark(folder))
    marks = read_marks(workspace.state_folder)
    has_moved = commit and any(marks.get(name) != commit for name in names)
    return bool(has_moved or read_spool(workspace.state_folder).files)


def catch_up(workspace: Workspace, *, has_news: bool | None = None) -> list[Record]:
    """Examine what is new on this branch and wherever a hook has fired, and return the records that it led to.

    Where the store cannot be written, this process still sees those records. `has_news` is what `is_behind` said,
    from a caller that has opened the store since.
    """
    if has_news is None:
        has_news = is_behind(workspace)
    store = workspace.store
    # A clone that only reads its remote's branch has no notes to keep level.
    if not store.exists or not (has_news or (store.local_tip and not store.is_settled)):
        return []
    from coherence_git.services.hooks.backlog import examine_new_commits

    head = workspace.head.commit or ""
    try:
        with store.locked():
            was_examined = store.index.recall("examined", head)
            spooled = read_spool(workspace.state_folder)
            with workspace.write() as transaction:
                marks = examine_new_commits(workspace, transaction, spooled)
            write_marks(workspace.state_folder, marks)
            spooled.discard()
    except Unwritable:
        with store.rehearse(keep=True) as transaction:
            examine_new_commits(workspace, transaction, read_spool(workspace.state_folder))
        return transaction.records
    if not was_examined and store.index.recall("examined", head):
        for feature in workspace.features:
            if feature.after_commits:
                feature.after_commits(workspace)
    return transaction.records


class WorkspaceOpener:
    """The `Opener` that `core.invocation` asks for."""

    def open(self, *, quick: bool) -> Workspace:
        workspace = open_workspace(quick=quick)
        workspace.catch_up = lambda: catch_up(workspace)
        return workspace

    def bring_up_to_date(self, workspace: Workspace, *, needs_store: bool) -> None:
        from coherence_git.services.hooks.installation import keep_hooks

        has_news = is_behind(workspace)
        if needs_store:
            workspace.require_store()
        _ = workspace.settings  # Broken settings are refused before anything is written.
        keep_hooks(workspace.repo)
        catch_up(workspace, has_news=has_news)

    def set_up(self, workspace: Workspace) -> None:
        from coherence_git.services.hooks.setup import set_up

        set_up(workspace)

    def install_strict_hooks(self, workspace: Workspace) -> bool:
        from coherence_git.services.hooks.installation import STRICT, install_hooks

        return set(STRICT) <= set(install_hooks(workspace.repo, strict=True).installed)

    def has_strict_hooks(self, workspace: Workspace) -> bool:
        from coherence_git.services.hooks.installation import runs_strict_hooks

        return runs_strict_hooks(workspace.repo)
