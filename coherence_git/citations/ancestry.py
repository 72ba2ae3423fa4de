"""A cited text's past on one line of history: whether it was ever there, and which commit took it away."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

from coherence_git.citations.pin import Pin, text_digest
from coherence_git.citations.tracking.model import occurrences, split_lines
from coherence_git.git.history import Commit, FileChange, changes_of, list_commits, list_ids, parents_of
from coherence_git.git.repository import Repository
from coherence_git.git.snapshot import CommitSnapshot

MAX_COMMITS_SEARCHED = 2000
# With more paths than this, walking every commit is quicker than having git filter them.
_MAX_PATH_FILTER = 200


class Past:
    """The recent versions of some files up to one commit, read in two git processes."""

    def __init__(self, repo: Repository, tip: str, paths: Collection[str], since: str | None = None) -> None:
        self._repo = repo
        self._range = [tip, f"^{since}"] if since else [tip]
        self._paths = paths
        self._lines = lru_cache(maxsize=128)(self._read_lines)

    @cached_property
    def _edits(self) -> dict[str, list[tuple[Commit, FileChange]]]:
        """For each path, newest first."""
        paths = sorted(self._paths) if len(self._paths) <= _MAX_PATH_FILTER else []
        options = ("--no-merges", "--date-order", f"--max-count={MAX_COMMITS_SEARCHED}")
        commits = list_commits(self._repo, self._range, *options, paths=paths)
        changes = changes_of(self._repo, commits, renames=False, paths=paths)
        edits = defaultdict(list)
        for commit in commits:
            for change in changes[commit.oid]:
                if change.path in self._paths:
                    edits[change.path].append((commit, change))
        return edits

    def ever_held(self, pin: Pin) -> bool:
        blobs = (blob for _, change in self._edits[pin.target] for blob in (change.old_blob, change.new_blob))
        return any(self.copies(pin, blob) for blob in blobs)

    def breaking_commit(self, pin: Pin, path_now: str | None) -> Commit | None:
        """The latest commit that took a copy of the text away, in the file where it is now or where it was."""
        for path in dict.fromkeys(filter(None, (path_now, pin.target))):
            for commit, change in self._edits[path]:
                if self.copies(pin, change.old_blob) > self.copies(pin, change.new_blob):
                    return commit
        return None

    def copies(self, pin: Pin, blob: str | None) -> int:
        """How often a version of a file holds the cited text."""
        if blob is None:
            return 0
        if pin.excerpt:
            return occurrences(pin.excerpt, self._lines(blob))
        if blob == pin.blob:
            return 1
        lines = self._lines(blob)
        return int(pin.digest == text_digest(lines[pin.lines[0] - 1 : pin.lines[1]] if pin.lines else lines))

    def _read_lines(self, blob: str) -> list[str]:
        return split_lines(self._repo.objects.read(blob) or b"")


def landed_by_content(repo: Repository, tip: str, pins: Sequence[Pin]) -> set[Pin]:
    """Of pins whose commit is no ancestor of `tip`, those whose text was once there, as after a squash merge.

    Text that was there before a branch forked shows nothing about that branch, so it does not count while the
    branch is still alive.
    """
    past = Past(repo, tip, {pin.target for pin in pins})
    held = [pin for pin in pins if past.ever_held(pin)]
    commits = set(repo.find_commits(pin.commit for pin in held if pin.commit))
    if not commits:
        return set(held)
    alive = commits - set(list_ids(repo, commits, "--not", "--branches", "--remotes", "--not"))
    graph = parents_of(repo, [*alive, f"^{tip}"]) if alive else {}

    def predates_fork(pin: Pin) -> bool:
        forks = _fork_points(graph, pin.commit) if pin.commit in alive and not pin.uncommitted else ()
        return any(past.copies(pin, CommitSnapshot(repo, fork).blob_id(pin.target)) for fork in forks)

    return {pin for pin in held if not predates_fork(pin)}


def _fork_points(graph: dict[str, list[str]], commit: str | None) -> set[str]:
    seen, waiting = set(), [commit] if commit else []
    while waiting:
        if (current := waiting.pop()) not in seen:
            seen.add(current)
            waiting += graph.get(current, ())
    return seen - graph.keys()
