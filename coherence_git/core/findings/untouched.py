"""The findings that plainly hold, told from their records alone. In a large store that is most of them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from coherence_git.core.citations.checker import CitationChecker
from coherence_git.store.queries import lone_findings

if TYPE_CHECKING:
    from coherence_git.store.fields import ClaimFields


def untouched_findings(checker: CitationChecker, ids: Sequence[str]) -> Iterator[str]:
    """Those to which nothing has happened since they were written, and whose files are as their authors saw them.

    Each is live, `fresh` and `holds`.
    """
    checker.expect_files(len(ids))
    for id, claims in lone_findings(checker.view.store.index, ids):
        if all(_is_as_pinned(checker, claim) for claim in claims):
            yield id


def _is_as_pinned(checker: CitationChecker, claim: "ClaimFields") -> bool:
    for pin in claim["sources"]:
        if pin["kind"] != "file" or checker.blob_id(pin["target"]) != pin.get("blob", ""):
            return False
    return "check" not in claim and all(checker.blob_id(use["path"]) == use["blob"] for use in claim.get("uses", ()))
