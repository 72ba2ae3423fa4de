"""Findings and their citations, as lines for the terminal."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from coherence_git.core.citations.checker import CitationStatus
from coherence_git.core.citations.pin import join_citation
from coherence_git.core.findings.built_in import ITEM
from coherence_git.core.findings.check import CheckedFinding, inventory_lines
from coherence_git.core.output import Colour, Line, Styled, bold, dim, ident, word, wrapped
from coherence_git.core.redaction import hide_in_code, hide_in_diff
from coherence_git.core.verdicts.model import Judgement
from coherence_git.store.kinds import ConfirmationRecord
from coherence_git.util.display import age, one_line

if TYPE_CHECKING:
    from coherence_git.core.citations.explanation import Explanation
    from coherence_git.core.findings.alarms import ExplainedFinding
    from coherence_git.core.verdicts.judge import CitedClaim
    from coherence_git.git.history import Commit

_EXCERPT_LINES = 12
_CUT_SUMMARY = 90
_DIFF_COLOURS: dict[str, Colour] = {"-": "red", "+": "green"}


def finding_lines(
    checked: CheckedFinding,
    now: datetime,
    *,
    excerpts: bool = False,
    explained: "ExplainedFinding | None" = None,
    only: "Collection[CitedClaim] | None" = None,
) -> Iterator[Line]:
    finding, pinned = checked.finding, checked.pinning.record
    yield title_line(checked)
    author = "Built in" if finding.is_built_in else one_line(finding.record.author.partition(" <")[0])
    byline = [f"{author}, {age(finding.record.time, now)}"]
    if isinstance(pinned, ConfirmationRecord):
        byline.append(f"confirmed {age(pinned.time, now)}")
    if finding.status != "complete":
        byline.append(finding.status)
    yield dim("  " + "; ".join(byline))
    explanations = explained.explanations if explained else {}
    for cited, judgement in zip(checked.claims, checked.judgements, strict=True):
        if only is not None and cited not in only:
            # Of an inventory, some lines may be wanted.
            for item in filter(only.__contains__, inventory_lines(cited)):
                yield from (wrapped(["  - "], one_line(item.claim.text)), _citation_line(item.citations[0]))
            continue
        heading, *items = cited.claim.text.split(ITEM) if finding.is_built_in else [cited.claim.text]
        yield wrapped(["  - "], one_line(heading))
        yield from (wrapped(["    - "], one_line(item)) for item in items)
        if excerpts and cited.claim.check:
            yield wrapped([dim("    checked: ")], one_line(cited.claim.check.wording))
        if judgement.reason and (judgement.verdict != "unknown" or checked.rests_on_code_elsewhere):
            yield reason_line(judgement, indent="    ")
        if explained and explained.commit and judgement is checked.judgement and judgement.is_outside:
            yield _by_line(explained.commit, "since" if explained.is_edited_since else "by")
        for citation in cited.citations:
            yield _citation_line(citation)
            if citation in explanations:
                yield from _explanation_lines(explanations[citation])
            elif excerpts:
                yield from _excerpt_lines(citation)


def title_line(checked: CheckedFinding, *, indent: str = "", is_cut: bool = False) -> Line:
    summary = one_line(checked.finding.summary, _CUT_SUMMARY if is_cut else None)
    return [indent, ident(checked.finding.id), " ", word(checked.verdict), " ", summary if is_cut else bold(summary)]


def reason_line(judgement: Judgement, *, indent: str) -> Line:
    """An alarm's starts with the place to look at, unless it names that itself."""
    place = join_citation(judgement.path, judgement.lines) if judgement.path and judgement.is_alarm else ""
    if not place or place in judgement.reason:
        return [indent, one_line(judgement.reason)]
    return [indent, Styled(one_line(place), "cyan"), ": ", one_line(judgement.reason)]


def commit_line(commit: "Commit", now: datetime) -> Line:
    byline = dim(f" ({one_line(commit.author_name)}, {age(commit.committed, now)})")
    return [ident(commit.oid[:7]), " ", bold(one_line(commit.subject, _CUT_SUMMARY)), byline]


def _by_line(commit: "Commit", preposition: str) -> Line:
    return [
        f"      {preposition} ",
        ident(commit.oid[:7]),
        f" {one_line(commit.subject)}",
        dim(f" ({one_line(commit.author_name)})"),
    ]


def _citation_line(citation: CitationStatus) -> Line:
    line: list[str | Styled] = ["    ", Styled(one_line(citation.where), "cyan")]
    if citation.state != "fresh":
        was = f" (cited as {one_line(str(citation.pin))})" if citation.where != str(citation.pin) else ""
        line += [" ", word(citation.state), dim(was + (f": {citation.reason}" if citation.reason else ""))]
    return line


def _explanation_lines(explanation: "Explanation") -> Iterator[Line]:
    if explanation.commit:
        yield _by_line(explanation.commit, "by several edits, among them" if explanation.has_other_edits else "by")
    yield from (Styled(f"      {line}", _DIFF_COLOURS.get(line[:1])) for line in hide_in_diff(explanation.diff))


def _excerpt_lines(citation: CitationStatus) -> Iterator[Line]:
    excerpt = citation.pin.excerpt
    yield from (dim(f"      | {hide_in_code(line)[:200]}") for line in excerpt[:_EXCERPT_LINES])
    if len(excerpt) > _EXCERPT_LINES:
        yield dim("      | …")
