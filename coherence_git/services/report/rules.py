"""Written rules for the page: each with its check, and the commits that were seen to break it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from coherence_git.core.workspace import Workspace
from coherence_git.features.rules.catalog import Rule, read_catalog
from coherence_git.features.rules.status import stands
from coherence_git.store.kinds import RuleCheckRecord, RuleViolationRecord
from coherence_git.util.display import without_bold

MAX_VIOLATIONS = 10


@dataclass(frozen=True)
class ViolationRow:
    commit: str
    day: str
    stands: bool
    places: Sequence[Mapping[str, object]]
    """As they are stored: the `text`, with a `path` and `line` of that commit where there is one."""


@dataclass(frozen=True)
class RuleRow:
    id: str
    path: str
    line: int
    text: str
    status: str
    wording: str
    """What its check does. Empty if it has none."""
    check: Mapping[str, object] | None
    note: str
    """Why it has no check, if that is known."""
    is_broken: bool
    violations: list[ViolationRow]
    """Newest first."""
    more_violations: int


def rule_rows(workspace: Workspace) -> tuple[list[RuleRow], Sequence[str]]:
    """The rules at HEAD, those that are broken first and then those with a check; and what could not be read."""
    view = workspace.view
    catalog = read_catalog(workspace, view.snapshot, view)
    violations = defaultdict(list)
    for record in filter(view.counts, reversed(view.store.index.of_kind(RuleViolationRecord))):
        violations[record.rule].append(record)
    rows = [_rule_row(workspace, rule, violations[rule.id]) for rule in catalog.instructions]
    return sorted(rows, key=lambda row: (not row.is_broken, not row.wording)), catalog.problems


def _rule_row(workspace: Workspace, rule: Rule, records: Sequence[RuleViolationRecord]) -> RuleRow:
    violations = [
        ViolationRow(record.commit, record.timestamp[:10], stands(workspace, record, rule), record.places)
        for record in sorted(records, key=lambda record: record.time, reverse=True)[:MAX_VIOLATIONS]
    ]
    return RuleRow(
        id=rule.id,
        path=rule.stated.path,
        line=rule.stated.line,
        text=without_bold(rule.stated.text),
        status=rule.status,
        wording=rule.check.wording if rule.check else "",
        check=rule.check.as_stored() if rule.check else None,
        note=_note(rule),
        is_broken=any(violation.stands for violation in violations),
        violations=violations,
        more_violations=len(records) - len(violations),
    )


def _note(rule: Rule) -> str:
    if rule.earlier and rule.earlier.check:
        return f"The check for its earlier words is set aside: {rule.earlier.check.wording}"
    latest = rule.ruling.latest
    return f"It needs judgement: {latest.reason}" if isinstance(latest, RuleCheckRecord) and latest.reason else ""
