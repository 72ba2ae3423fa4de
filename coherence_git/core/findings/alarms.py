"""What to show of findings whose code has changed: the difference, and the commit to blame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from coherence_git.core.citations.ancestry import Past
from coherence_git.core.citations.checker import CitationChecker, CitationStatus
from coherence_git.core.citations.explanation import Explanation, commit_json, explain
from coherence_git.core.findings.blame import blame, past_of
from coherence_git.core.findings.check import CheckedFinding
from coherence_git.git.history import Commit
from coherence_git.git.snapshot import CommitSnapshot, Snapshot
from coherence_git.store.view import StoreView

# As `parallel.MIN_SHARE`. Explaining a finding takes far longer than checking one.
MIN_SHARE = 20


@dataclass(frozen=True)
class ExplainedFinding:
    """A checked finding, with what happened to it."""

    checked: CheckedFinding
    explanations: dict[CitationStatus, Explanation]
    """For each citation whose text has changed or is gone."""
    commit: Commit | None
    """For an alarm, the commit that changed what the claim rests on."""
    is_edited_since: bool = False
    """For an alarm outside the cited lines, whether its file has changed again since that commit."""

    @property
    def commits(self) -> list[Commit]:
        """That of its alarm, or else those that changed its text."""
        if self.checked.is_alarm:
            return [self.commit] if self.commit else []
        return [each.commit for each in self.explanations.values() if each.commit]

    def as_json(self) -> dict[str, Any]:
        citations = [
            citation.as_json() | (self.explanations[citation].as_json() if citation in self.explanations else {})
            for citation in self.checked.citations
        ]
        return self.checked.as_json() | {"citations": citations, "since": commit_json(self.commit)}


def explain_in_parallel(
    view: StoreView, files: Snapshot, changed: Sequence[CheckedFinding], *, only_commits: bool
) -> list[ExplainedFinding]:
    """As `explain_findings`, but in any order. With `only_commits`, no difference is worked out."""
    from coherence_git.core.findings.parallel import in_parallel, shares_of

    shares = shares_of(view.store, sorted(changed, key=lambda checked: checked.place[0]), MIN_SHARE)
    past = past_of(view, changed)
    if past and len(shares) > 1:
        past.read()

    def explain_share(share: Sequence[CheckedFinding]) -> list[ExplainedFinding]:
        checker = CitationChecker(view, files)
        if not only_commits:
            return explain_findings(checker, share, past)
        guilty = blame(checker, share, past)
        return [ExplainedFinding(checked, {}, guilty.get(checked.finding.id)) for checked in share]

    parts = in_parallel(view.store, explain_share, shares)
    return [explained for part in parts for explained in part]


def explain_findings(
    checker: CitationChecker, results: Sequence[CheckedFinding], past: Past | None = None
) -> list[ExplainedFinding]:
    """`past` is the history of their files, if that is at hand."""
    changed = [checked for checked in results if checked.is_stale or checked.is_alarm]
    past = past or past_of(checker.view, changed)
    explanations = explain(checker, [citation for checked in changed for citation in checked.citations], past)
    guilty = blame(checker, changed, past)
    explained = []
    for checked in results:
        own = {citation: explanations[citation] for citation in checked.citations if citation in explanations}
        commit = guilty.get(checked.finding.id)
        if commit and not checked.judgement.is_outside:
            concerned = (
                each for each in checked.gravest_claim.citations if checked.judgement.path in (None, each.path)
            )
            blamed = {each: commit for each in concerned if each in own and own[each].commit != commit}
            own |= explain(checker, list(blamed), past, blamed) if blamed else {}
        path = checked.judgement.path
        then = CommitSnapshot(checker.view.store.repo, commit.oid) if commit and checked.judgement.is_outside else None
        is_edited_since = bool(then and path and then.blob_id(path) != checker.snapshot.blob_id(path))
        explained.append(ExplainedFinding(checked, own, commit, is_edited_since))
    return explained
