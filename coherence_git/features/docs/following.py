"""Following known problems to a later commit: where each stands now, and whether it has been mended.

A doc is read again only if it has changed, or if the change may have brought back what it refers to.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from coherence_git.core.change import Change
from coherence_git.core.settings import SETTINGS_FILE
from coherence_git.features.docs.model import DocProblem, FollowedProblem
from coherence_git.features.docs.settings import BASELINE_FILE
from coherence_git.features.docs.spelling import as_keys, keys_of
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.util.limits import MIB

if TYPE_CHECKING:
    from coherence_git.features.docs.rereading import Rereader

# In a change to more files than this, a name is looked for only where it used to be.
_WIDE_CHANGE = 300


def by_doc(followed: Iterable[FollowedProblem]) -> dict[str, list[FollowedProblem]]:
    docs = defaultdict(list)
    for each in followed:
        docs[each.problem.path].append(each)
    return dict(docs)


class Follower:
    """Takes problems across one change, to its tip."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._files = CommitSnapshot(change.repo, change.tip)

    def start(self, problems: Iterable[DocProblem]) -> list[FollowedProblem]:
        """Begin to follow problems that were found at the tip."""
        return [FollowedProblem(self._rereader.key_of(each), self._files.blob_id(each.path), each) for each in problems]

    def follow(self, followed: Iterable[FollowedProblem], reread: Collection[str] = ()) -> list[FollowedProblem]:
        """Those that stand at the tip, on the lines that they have there. The docs in `reread` are read in any case."""
        standing = []
        for old_path, of_doc in by_doc(followed).items():
            doc = self._change.path_now(old_path)
            blob = self._files.blob_id(doc)
            if blob is None:
                continue
            is_as_it_was = doc == old_path and doc not in reread and all(each.blob == blob for each in of_doc)
            if is_as_it_was and not any(self._may_mend(each.problem) for each in of_doc):
                standing += of_doc
                continue
            for key, problem in {each.key: each.problem._replace(path=doc) for each in of_doc}.items():
                places = self._rereader.places_of(key, self._without_outdated_advice(problem), self._written)
                standing += [FollowedProblem(key, blob, each) for each in places]
        return standing

    def _without_outdated_advice(self, problem: DocProblem) -> DocProblem:
        """What took the words' place may have been replaced in turn. Only a check can say by what."""
        path, needed = problem.code_path, set(keys_of(problem.replacement or "")[-1:])
        if not (needed and path and path in self._change.paths):
            return problem
        before = CommitSnapshot(self._change.repo, self._change.base).read(path)
        after = self._files.read(self._change.path_now(path))
        was_there, is_there = (needed.issubset(as_keys(data or b"").split()) for data in (before, after))
        return problem._replace(replacement=None, message="") if was_there and not is_there else problem

    def _may_mend(self, problem: DocProblem) -> bool:
        paths = self._change.paths
        if problem.code_path in paths or BASELINE_FILE in paths or SETTINGS_FILE in paths:
            return True
        if problem.kind in ("path", "link"):
            return any(file.new_path != file.old_path for file in self._change.files)
        return not self._written_keys.isdisjoint(keys_of(problem.text)[-1:])

    @cached_property
    def _written(self) -> list[str]:
        files = self._change.files
        return [file.new_path for file in files if file.new_path] if len(files) <= _WIDE_CHANGE else []

    @cached_property
    def _written_keys(self) -> set[bytes]:
        paths = (path for path in self._written if (self._files.size(path) or 0) <= MIB)
        return {key for path in paths for key in as_keys(self._files.read(path) or b"").split()}

    @cached_property
    def _rereader(self) -> Rereader:
        from coherence_git.features.docs.rereading import Rereader

        return Rereader(self._change)
