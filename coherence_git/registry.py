"""The one list of features, and opening a repository with them."""

from pathlib import Path

from coherence_git.core import builtin
from coherence_git.core.feature import Feature
from coherence_git.core.workspace import Workspace
from coherence_git.features import checkpoints, conduct, cycle, docs, drift, ledger, rules, sentinel
from coherence_git.git.repository import Repository

# Diagnostics of the same level are shown in this order.
FEATURES: tuple[Feature, ...] = (
    builtin.FINDINGS,
    docs.FEATURE,
    cycle.FEATURE,
    ledger.FEATURE,
    checkpoints.FEATURE,
    drift.FEATURE,
    rules.FEATURE,
    conduct.FEATURE,
    sentinel.FEATURE,
    builtin.SOURCES,
)


def open_workspace(start: Path | None = None, *, quick: bool = False, offline: bool = False) -> Workspace:
    repo = Repository.discover(start, quick=quick, offline=offline)
    if repo.is_shared_with_jj:
        from coherence_git.store.jj_guard import guard_data_branch

        guard_data_branch(repo)
    workspace = Workspace(repo, FEATURES)
    if repo.head_when_found:
        workspace.head = repo.head_when_found
    return workspace
