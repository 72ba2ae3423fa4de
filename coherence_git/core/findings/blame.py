"""The commit behind each alarm: the one that changed what the claim rests on.

An earlier commit may have edited the same lines to no effect. So the commits that edit the files concerned are
bisected, judging the claim at each, for one that raises an alarm where its parent raises none.
"""

from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence

from coherence_git import __version__
from coherence_git.core.citations.ancestry import Past, digest_at
from coherence_git.core.citations.checker import CitationChecker, CitationStatus
from coherence_git.core.findings.check import CheckedFinding, check_pinnings
from coherence_git.core.verdicts.judge import CitedClaim, Judge
from coherence_git.core.verdicts.model import BEST_FIRST
from coherence_git.git.history import Commit, list_commits
from coherence_git.git.snapshot import CommitSnapshot, WorktreeSnapshot
from coherence_git.store.view import StoreView

# A branch that lacks the change can lead the bisection past it. Then this many earlier commits are tried in turn.
_MAX_TRIED = 30

Search = Generator[str, bool, Commit | None]
"""It yields commits, and is sent whether the alarm is raised at each."""


def files_behind(checked: CheckedFinding) -> set[str]:
    cited = (path for each in checked.citations if each.pin.kind == "file" for path in (each.pin.target, each.path))
    return set(filter(None, (*cited, checked.judgement.path)))


def past_of(view: StoreView, results: Sequence[CheckedFinding]) -> Past | None:
    """The history that `blame` and `explain` read for these findings, so that they can share it."""
    pins = [each.pin for checked in results for each in checked.citations if each.pin.kind == "file"]
    paths = {path for checked in results for path in files_behind(checked)}
    if not (view.commit and pins):
        return None
    since, *others = {pin.commit for pin in pins}
    if since and not others and view.is_ancestor(since):
        return Past(view.store.repo, view.commit, paths, since, merges=False)
    return Past.since_pinned(view.store.repo, view.commit, paths, pins, merges=False)


def blame(checker: CitationChecker, results: Sequence[CheckedFinding], past: Past | None) -> dict[str, Commit]:
    """By the finding's id. One whose cause is not committed, or lies beyond this clone's history, is left out."""
    view = checker.view
    alarms = [
        checked
        for checked in results
        if checked.is_alarm and any(pin.kind == "file" for pin in checked.gravest_claim.claim.pins)
    ]
    if isinstance(checker.snapshot, WorktreeSnapshot):
        at_head = check_pinnings(CitationChecker(view), [(each.finding, each.pinning) for each in alarms], judges=True)
        alarms = [checked for checked in at_head if checked.is_alarm]
    if past is None:
        return {}
    index, version = view.store.index, [__version__, view.commit, view.depth]
    recalled: dict[str, str] = {}
    searches: dict[str, Search] = {}
    for checked in alarms:
        cached_version, oid = index.recall("blame", checked.pinning.record.key) or (None, None)
        if cached_version != version:
            pinned_at = next(each.pin.commit for each in checked.citations if each.pin.kind == "file")
            searches[checked.finding.id] = _search(past.commits_editing(files_behind(checked), since=pinned_at))
        elif oid:
            recalled[checked.finding.id] = oid
    by_id = {checked.finding.id: checked for checked in alarms}
    found = _run(_Prober(view, by_id), searches)
    index.remember("blame", {by_id[id].pinning.record.key: [version, each and each.oid] for id, each in found.items()})
    read = list_commits(view.store.repo, set(recalled.values()), "--no-walk") if recalled else []
    commits = {commit.oid: commit for commit in read}
    return {id: commits[oid] for id, oid in recalled.items()} | {id: commit for id, commit in found.items() if commit}


def _search(commits: Sequence[Commit]) -> Search:
    """The commits come oldest first."""
    if len(commits) < 2:
        return commits[0] if commits else None
    low, high = 0, len(commits) - 1
    while low < high:
        middle = (low + high) // 2
        if (yield commits[middle].oid):
            high = middle
        else:
            low = middle + 1
    for commit in [commits[low], *commits[:low][::-1][:_MAX_TRIED]]:
        if (yield commit.oid) and not (commit.first_parent and (yield commit.first_parent)):
            return commit
    return None


def _run(prober: "_Prober", searches: Mapping[str, Search]) -> dict[str, Commit | None]:
    """In step, so that findings about one file share the versions of it that are read."""
    found: dict[str, Commit | None] = {}
    answers: dict[str, bool | None] = dict.fromkeys(searches)
    while answers:
        asked = defaultdict(list)
        for id, answer in answers.items():
            try:
                asked[next(searches[id]) if answer is None else searches[id].send(answer)].append(id)
            except StopIteration as end:
                found[id] = end.value
        answers = {id: answer for commit, ids in asked.items() for id, answer in prober.are_raised(commit, ids).items()}
    return found


class _Prober:
    """Tells whether alarms were raised at earlier commits. It leaves the caches, which are about today, alone."""

    def __init__(self, view: StoreView, alarms: Mapping[str, CheckedFinding]) -> None:
        self._view = view
        self._alarms = alarms
        self._known: dict[tuple[str | None, ...], bool] = {}

    def are_raised(self, commit: str, ids: Sequence[str]) -> dict[str, bool]:
        snapshot = CommitSnapshot(self._view.store.repo, commit)
        claims = self._claims_in(snapshot, ids)
        keys = {id: (id, *self._code_behind(self._alarms[id], claims[id], snapshot)) for id in ids}
        new = [id for id in ids if keys[id] not in self._known]
        judge = Judge(CitationChecker(self._view, snapshot), is_probe=True)
        for id, then in zip(new, judge.verdicts([claims[id] for id in new]), strict=True):
            self._known[keys[id]] = BEST_FIRST.index(then.verdict) >= BEST_FIRST.index(self._alarms[id].verdict)
        return {id: self._known[keys[id]] for id in ids}

    def _claims_in(self, snapshot: CommitSnapshot, ids: Sequence[str]) -> dict[str, CitedClaim]:
        from coherence_git.core.citations.tracking.tracker import Tracker

        today = {id: self._alarms[id].gravest_claim for id in ids}
        citations = list(
            dict.fromkeys(each for cited in today.values() for each in cited.citations if each.pin.kind == "file")
        )
        # Each is looked for in the file that it was cited in, and in the one where it is today.
        regions = [
            each.pin.region._replace(path=path)
            for each in citations
            for path in (each.pin.target, each.path or each.pin.target)
        ]
        located = Tracker(snapshot.repo).locate(regions, snapshot, in_own_files=True)
        statuses = {}
        for citation, *places in zip(citations, located[::2], located[1::2], strict=True):
            at = min(places, key=lambda place: (place.state == "gone", place.state == "changed"))
            statuses[citation.pin] = CitationStatus(citation.pin, at.state, at.path, at.lines)
        return {
            id: cited._replace(citations=[statuses[pin] for pin in cited.claim.pins if pin in statuses])
            for id, cited in today.items()
        }

    @staticmethod
    def _code_behind(alarm: CheckedFinding, cited: CitedClaim, snapshot: CommitSnapshot) -> list[str | None]:
        """Commits that agree in this get one answer. Most edit other parts of the file, and need not be parsed."""
        if alarm.judgement.is_outside:
            return [snapshot.blob_id(path) for path in sorted(files_behind(alarm))]
        return [digest_at(snapshot, each.pin, each.location) if each.path else None for each in cited.citations]
