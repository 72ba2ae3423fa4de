"""Rewrites as records, so that notes and questions follow a commit through an amend or a rebase."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from coherence_git.git.history import Commit, list_commits
from coherence_git.step import origin_of
from coherence_git.store.record import derive_id
from coherence_git.store.transaction import Transaction
from coherence_git.text import counted, listed
from coherence_git.workspace import Workspace


def record_rewrites(workspace: Workspace, transaction: Transaction, pairs: Iterable[tuple[str, str]]) -> list[Commit]:
    """Record the (old, new) pairs that carry records along, and return the new commits."""
    index = workspace.store.index
    successors = defaultdict(set)
    for old, new in pairs:
        if old != new:
            successors[old].add(new)
    # A commit amended twice before the worker came has records only at the start of its chain.
    replaced = defaultdict(set)
    waiting = [old for old in successors if index.is_source(old)]
    while waiting:
        old = waiting.pop()
        for new in successors.pop(old, ()):
            replaced[new].add(old)
            waiting.append(new)
    present = workspace.repo.find_commits(replaced)
    commits = list_commits(workspace.repo, present, "--no-walk") if present else []
    records = []
    for commit in commits:
        olds = sorted(replaced[commit.oid])
        summary = f"{commit.oid[:7]} replaces {listed([old[:7] for old in olds])}"
        # Not `auto`, which would mark the new commit as examined.
        origin = replace(origin_of(commit), auto=False, scoped=True)
        records.append(origin.record("rewrite", derive_id("r", commit.oid, olds), summary, replaces=olds))
    transaction.commit(f"Follow {counted(len(records), 'rewritten commit')}", records)
    return commits
