"""What the rules have to say at set-up, and of a commit that breaks one."""

from collections.abc import Iterator, Sequence

from coherence_git.core.feature import FirstLook
from coherence_git.core.news import NewsItem
from coherence_git.core.workspace import Workspace
from coherence_git.store.kinds import RuleViolationRecord
from coherence_git.store.record import Record, only
from coherence_git.util.display import counted, listed, one_line, without_bold

_EXAMPLES = 2
_WIDTH = 90


def news(workspace: Workspace, records: Sequence[Record]) -> Iterator[NewsItem]:
    for record in only(RuleViolationRecord, records):
        commit = record.commit[:7]
        yield NewsItem(
            record.id,
            record.id,
            f"{commit}: {record.summary.removeprefix(f'commit {commit}: ')}",
            f"rule check {commit}^!",
        )


def first_look(workspace: Workspace) -> FirstLook | None:
    from coherence_git.features.rules.catalog import read_catalog

    rules = read_catalog(workspace, workspace.view.snapshot, workspace.view).instructions
    if not rules:
        return None
    checked = [rule for rule in rules if rule.check and not rule.ruling.is_muted]
    files = listed(list(dict.fromkeys(rule.stated.path for rule in rules)), 2)
    fields = {"rules": {"found": len(rules), "with_a_check": len(checked)}}
    if not checked:
        return FirstLook([f"{counted(len(rules), 'rule')} in {files}, but none in words that give it a check."], fields)
    heading = f"{counted(len(rules), 'rule')} in {files}. Each commit is now checked against {len(checked):,}:"
    examples = [f"  {rule.place}: {one_line(without_bold(rule.stated.text), _WIDTH)}" for rule in checked[:_EXAMPLES]]
    if checked[_EXAMPLES:]:
        examples.append(f"  and {len(checked) - _EXAMPLES:,} more")
    return FirstLook([heading, *examples], fields, "rule list")
