"""Showing commits to every system, and writing what each has to say."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from coherence_git.errors import InputError
from coherence_git.git.history import Commit, changes_of, parents_of
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.progress import with_progress
from coherence_git.questions.concerns import Survey, reconcile
from coherence_git.questions.queue import Queue
from coherence_git.settings import SETTINGS_FILE, Settings
from coherence_git.step import Step
from coherence_git.store.record import Record
from coherence_git.store.transaction import Transaction
from coherence_git.store.vantage import Vantage
from coherence_git.systems import observers
from coherence_git.workspace import Workspace

# These read as events of their own in the data branch's log.
_OWN_COMMIT = ("checkpoint", "delta")


class Examiner:
    """`settings` fixes them for every commit, as a review does so that a change cannot control its own check."""

    def __init__(self, workspace: Workspace, transaction: Transaction, settings: Settings | None = None) -> None:
        self._workspace = workspace
        self._transaction = transaction
        self._index = workspace.store.index
        self._fixed_settings = settings
        self._done: set[str] = set()

    def examine(self, commits: Sequence[Commit]) -> None:
        """Commits come oldest first. However many there are, git is asked for their changes once."""
        repo = self._workspace.repo
        # At a shallow clone's boundary every file looks new.
        wanted = [c for c in commits if (c.parents or not repo.is_shallow) and not self._is_examined(c.oid)]
        if not wanted:
            return
        changes = changes_of(repo, wanted)
        start = commits[0].first_parent
        has_merges = any(len(commit.parents) > 1 for commit in commits)
        graph = parents_of(repo, [*(c.oid for c in commits), *([f"^{start}"] if start else [])]) if has_merges else {}
        vantage = Vantage(self._workspace.store, start, by_content=False)
        for commit in with_progress(commits, "Examining commits"):
            arrived = _take_ancestors(graph, commit.oid)
            if commit.first_parent == vantage.commit:
                vantage.advance(commit.oid, arrived)
            else:
                vantage = Vantage(self._workspace.store, commit.oid, by_content=False)
            if commit.oid in changes:
                replaces = tuple(self._index.rewritten_from(commit.oid))
                revisit = self._paths_recorded_on({*arrived, *replaces} - {commit.oid})
                self.run(Step(commit, changes[commit.oid], vantage, self._settings(commit), start, revisit, replaces))
        self._done.update(changes)
        self._index.remember("examined", dict.fromkeys(changes, True))

    def revisit(self, rewritten: Iterable[Commit]) -> None:
        """An amend's post-commit can be handled before its post-rewrite is spooled. Look again at what it carried."""
        for commit in rewritten:
            if commit.oid not in self._done and self._is_examined(commit.oid):
                replaces = tuple(self._index.rewritten_from(commit.oid))
                vantage = Vantage(self._workspace.store, commit.oid, by_content=False)
                revisit = self._paths_recorded_on(replaces)
                self.run(Step(commit, (), vantage, self._settings(commit), commit.first_parent, revisit, replaces))

    def run(self, step: Step) -> None:
        self._transaction.commit(f"Examine {step.commit.oid[:7]}: {step.commit.subject}", self._records_of(step))

    def _records_of(self, step: Step) -> Iterator[Record]:
        surveys = []
        for observe in observers():
            try:
                for result in observe(step):
                    if isinstance(result, Survey):
                        surveys.append(result)
                    elif (record := self._admitted(step, result)).kind in _OWN_COMMIT:
                        self._transaction.commit(f"{record.kind.capitalize()}: {record.summary}", [record])
                    else:
                        yield record
            except InputError as error:
                # One commit's bad content must not stop every later commit from being examined.
                yield step.skipped(error)
        for record in reconcile(Queue(step.vantage, step.settings), step.origin, surveys):
            yield self._admitted(step, record)

    def _admitted(self, step: Step, record: Record) -> Record:
        try:
            self._transaction.check(record)
        except InputError as error:
            return step.skipped(error, next(iter(record.paths), None))
        return record

    def _is_examined(self, commit: str) -> bool:
        return bool(self._index.recall("examined", commit)) or self._index.is_covered(commit)

    def _paths_recorded_on(self, commits: Iterable[str]) -> frozenset[str]:
        clauses = "WHERE source = ? AND +kind IN ('drift', 'baseline', 'stale')"
        return frozenset(path for commit in commits for r in self._index.select(clauses, (commit,)) for path in r.paths)

    def _settings(self, commit: Commit) -> Settings:
        """The commit's own; or the working tree's, when those are untracked or the commit's are broken."""
        workspace = self._workspace
        if self._fixed_settings:
            return self._fixed_settings
        with suppress(InputError):
            snapshots = (CommitSnapshot(workspace.repo, at) for at in (commit.oid, workspace.head.commit))
            if any(snapshot.blob_id(SETTINGS_FILE) for snapshot in snapshots):
                return workspace.settings_at(commit.oid)
        with suppress(InputError):
            return workspace.settings
        return Settings()


def _take_ancestors(graph: dict[str, list[str]], commit: str) -> set[str]:
    """The commit, and those of its ancestors that are still in the graph, which gives them up."""
    taken, waiting = {commit}, graph.pop(commit, [])
    while waiting:
        if (ancestor := waiting.pop()) in graph:
            taken.add(ancestor)
            waiting += graph.pop(ancestor)
    return taken
