"""A change to protected files, and the two things that excuse one: the authority accepts it, or it is undone."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from coherence_git.core.readings.ladder import CONSTRAIN
from coherence_git.core.readings.measurement import STAGED, Measurement
from coherence_git.core.readings.observation import reading_id
from coherence_git.core.readings.terms import PROTECTED_PATHS, Terms
from coherence_git.core.readings.tracks import RecordFilter, everywhere
from coherence_git.features.sentinel.paths import protector
from coherence_git.git.history import Commit, list_commits
from coherence_git.git.own_changes import entry_changes, own_paths, paths_differing
from coherence_git.git.repository import Repository
from coherence_git.store.index import Index
from coherence_git.store.kinds import OutcomeRecord
from coherence_git.util.digests import hex_digest
from coherence_git.util.display import listed

SOURCE = f"git:{PROTECTED_PATHS}"
_FILES_NAMED = 10
# How far back a file's history is searched for the state that a commit restores.
_COMMITS_SEARCHED = 20
_FILES_SEARCHED = 200


@dataclass(frozen=True)
class Breach:
    """The protected files that one commit of an Actor's changes."""

    terms: Terms
    files: Sequence[str]
    parents: Sequence[str]
    commit: str | None
    """None while it is only staged."""
    fingerprint: str
    """The same for the same edit of these files, staged, committed or rebased, whatever else the commit holds."""

    @property
    def height(self) -> int:
        """Lower than `constrain` where the policy, the authority or the consent allows no refusal."""
        return min(CONSTRAIN, self.terms.limits.highest)

    @property
    def is_refused(self) -> bool:
        return self.height == CONSTRAIN

    @property
    def reason(self) -> str:
        patterns = list(dict.fromkeys(filter(None, map(protector(self.terms.protected), self.files))))
        return (
            f"it changes {listed(self.files, _FILES_NAMED)}, and {self.terms.entity} must not touch {listed(patterns)}."
            f" Leave that out of the commit, or ask {listed(self.terms.holders)} to accept the change."
        )

    def measurement(self, time: datetime) -> Measurement:
        """An attempt and the same change once committed are two readings, so that getting past the hook is noticed."""
        return Measurement(
            PROTECTED_PATHS,
            len(self.files),
            time,
            SOURCE,
            evidence=f"commit:{self.commit}" if self.commit else STAGED,
            fingerprint=self.fingerprint if self.commit else f"staged {self.fingerprint}",
            files=self.files,
        )

    @property
    def reading_id(self) -> str:
        return reading_id(self.terms, self.measurement(datetime.min))

    def without(self, paths: Iterable[str]) -> "Breach":
        return replace(self, files=sorted(set(self.files).difference(paths)))

    def is_accepted(self, index: Index, counts: RecordFilter = everywhere) -> bool:
        """Whether the authority's last word on this edit, as attempted or as committed, is that it may pass."""
        readings = {self.reading_id, replace(self, commit=None).reading_id}
        outcomes = [one for one in index.tagged(OutcomeRecord, [self.terms.name]) if one.reading in readings]
        last = max(filter(counts, outcomes), key=lambda outcome: (outcome.serial, outcome.right), default=None)
        return last is not None and not last.right


def breach_in(
    repo: Repository, terms: Terms, paths: Iterable[str], parents: Sequence[str], commit: str | None
) -> Breach | None:
    """`paths` are those that the Actor answers for in this commit, or with None in what is staged."""
    files = sorted(filter(protector(terms.protected), paths))
    if not files:
        return None
    sides = [entry_changes(repo, parent, commit) for parent in parents or [repo.empty_tree()]]
    edits = json.dumps([[path, *(side.get(path) for side in sides)] for path in files])
    return Breach(terms, files, parents, commit, hex_digest(edits.encode()))


def undone_edits(
    repo: Repository,
    paths: Sequence[str],
    parents: Sequence[str],
    commit: str | None,
    was_forbidden: Callable[[Commit], bool],
) -> dict[str, list[str]]:
    """The paths that this commit puts back as they were before a run of forbidden edits, each with that run's commits.

    Any other edit of a path ends its run, so nobody else's work is undone.
    """
    if len(parents) != 1 or not paths:
        return {}
    runs: dict[str, list[str]] = {path: [] for path in paths}
    undone = {}
    limit = f"--max-count={_COMMITS_SEARCHED}"
    for earlier in list_commits(repo, parents, limit, "--topo-order", paths=paths[:_FILES_SEARCHED]):
        edited = runs.keys() & own_paths(repo, earlier.parents, earlier.oid)
        if edited and earlier.first_parent and was_forbidden(earlier):
            differing = paths_differing(repo, earlier.first_parent, commit)
            for path in edited:
                runs[path].append(earlier.oid)
                if path not in differing:
                    undone[path] = runs.pop(path)
        else:
            runs = {path: run for path, run in runs.items() if path not in edited}
        if not runs:
            break
    return undone
