"""Giving claims their verdicts. A verdict depends on the commit asked about, so it is cached, not stored."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from coherence_git import __version__
from coherence_git.core.citations.checker import CitationChecker, CitationStatus
from coherence_git.core.findings.model import Claim, with_summary
from coherence_git.core.verdicts.model import HOLDS, Judgement, by_state, gravest
from coherence_git.git.snapshot import WorktreeSnapshot
from coherence_git.util.progress import with_progress

if TYPE_CHECKING:
    from coherence_git.core.verdicts.comparison import ClaimComparison


class CitedClaim(NamedTuple):
    """A claim, with the state of each of its citations."""

    claim: Claim
    citations: Sequence[CitationStatus]
    summary: str = ""
    """The finding's, where it has no other claim, and so says the same in other words."""

    @property
    def text(self) -> str:
        """As it is compared with edits. Where a check looks after its "only", added code is no threat to that."""
        text, check = with_summary(self.claim.text, self.summary), self.claim.check
        has_only_checked = check and any(part.except_paths and part.except_in for part in check.parts)
        is_one_only = has_only_checked and self.claim.text.lower().count("only") == 1
        return re.sub(r"(?i)\bonly\b", "", text) if is_one_only else text


class Judge:
    """It answers from blob ids and its cache where it can, and otherwise has the code compared.

    A probe is a look at an earlier snapshot than the checker's view. It keeps nothing, and asks nothing about branches.
    """

    def __init__(self, checker: CitationChecker, *, is_probe: bool = False) -> None:
        self._checker = checker
        self._index = checker.view.store.index
        self._is_probe = is_probe
        self._learned: dict[str, object] = {}

    @cached_property
    def _comparison(self) -> "ClaimComparison":
        from coherence_git.core.verdicts.comparison import ClaimComparison

        return ClaimComparison(self._checker.view.store, self._checker.snapshot, self._checker.kept)

    def verdicts(self, claims: Sequence[CitedClaim]) -> list[Judgement]:
        judgements = [HOLDS] * len(claims)
        waiting = []
        for position, cited in enumerate(claims):
            if self._is_as_pinned(cited):
                judgements[position] = gravest(map(by_state, cited.citations))
                continue
            key, version = _key(cited), self._version(cited)
            cached_version, cached = self._index.recall("verdict", key) or (None, None)
            if cached and cached_version == version:
                judgements[position] = Judgement.from_json(cached)
            else:
                waiting.append((position, key, version))
        # In the order of their files, so that each is parsed once.
        waiting.sort(key=lambda each: claims[each[0]].citations[0].pin.target)
        for position, key, version in with_progress(waiting, "Judging claims"):
            cited = claims[position]
            judgements[position] = self._comparison.judge(cited.text, cited.citations, cited.claim.uses)
            if not self._comparison.is_provisional:
                self._learned[key] = [version, judgements[position]]
        self._index.remember("verdict", {} if self._is_probe else self._learned)
        broken = dict(self._broken(claims))
        return [
            gravest(self._where_landed(cited, each) for each in (judgement, broken.get(position, HOLDS)))
            for position, (cited, judgement) in enumerate(zip(claims, judgements, strict=True))
        ]

    def _is_as_pinned(self, cited: CitedClaim) -> bool:
        files = [each for each in cited.citations if each.pin.kind == "file" and each.state != "unknown"]
        is_as_pinned = all(each.path and self._checker.blob_id(each.path) == each.pin.blob for each in files)
        return is_as_pinned and all(self._checker.blob_id(use.path) == use.blob for use in cited.claim.uses)

    def _version(self, cited: CitedClaim) -> list[object]:
        places = [
            [each.state, each.reason, each.where, self._checker.blob_id(each.path or each.pin.target)]
            for each in cited.citations
        ]
        return [__version__, places, [self._checker.blob_id(use.path) for use in cited.claim.uses]]

    def _broken(self, claims: Sequence[CitedClaim]) -> Iterator[tuple[int, Judgement]]:
        checked = {
            position: cited
            for position, cited in enumerate(claims)
            if cited.claim.check
            and not any(each.state == "unknown" and each.pin.kind == "file" for each in cited.citations)
        }
        if not checked:
            return
        from coherence_git.core.verdicts.claim_checks import CheckRunner

        is_cached = not (self._is_probe or isinstance(self._checker.snapshot, WorktreeSnapshot))
        runner = CheckRunner(self._comparison.files, self._index if is_cached else None)
        runner.run(cited.claim.check for cited in checked.values() if cited.claim.check)
        for position, cited in checked.items():
            assert cited.claim.check
            yield position, runner.judgement(cited.claim.check, cited.citations, self._checker.paths_of_interest)

    def _where_landed(self, cited: CitedClaim, judgement: Judgement) -> Judgement:
        """Its author may have seen a version of that code which has not come here. Then nothing has changed here."""
        if self._is_probe or not (judgement.is_alarm and judgement.is_outside and judgement.path):
            return judgement
        from coherence_git.core.verdicts.landing import why_not_landed

        reason = why_not_landed(self._checker, cited.claim, judgement.path)
        return Judgement("unknown", reason) if reason else judgement


def _key(cited: CitedClaim) -> str:
    pins = [(str(each.pin), each.pin.blob, each.pin.quote) for each in cited.citations]
    return json.dumps([cited.text, pins, cited.claim.uses])
