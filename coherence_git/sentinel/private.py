"""The private store: a local ref that is never synced."""

from contextlib import closing

from coherence_git.git.repository import Repository
from coherence_git.store.store import Store

PRIVATE_REF = "refs/coherence/private"


def private_store(repo: Repository) -> "closing[Store]":
    return closing(Store(repo, PRIVATE_REF))
