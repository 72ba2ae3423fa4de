"""The rules in a review, in the strict hooks, and after an agent's edit."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from coherence_git.core.change import Change
from coherence_git.core.checks.model import Check
from coherence_git.core.checks.work import Work
from coherence_git.core.diagnostic import REFUSAL, Category, Diagnostic
from coherence_git.core.redaction import warn
from coherence_git.core.workspace import Workspace
from coherence_git.features.rules.catalog import Catalog, catalog_before_commit
from coherence_git.features.rules.judge import BrokenRule, judge, judge_range
from coherence_git.store.kinds import RuleApprovalRecord
from coherence_git.util.display import one_line

_ADVICE = "The rules are read from the base. If a check misreads its rule: `git coherence rule mute ID`."
RULE_BROKEN = Category("rule", "warning", "Written rules that are broken", _ADVICE)
APPROVED_RULE_BROKEN = Category("approved-rule", "error", "Approved rules that are broken", _ADVICE)
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
_MOST_REFUSALS = 10


def review_rules(change: Change) -> Iterator[Diagnostic]:
    judgement = judge_range(change, _branch_under_review(change))
    change.remarks += judgement.remarks
    for diagnostic in _diagnostics(judgement.broken):
        yield _on_a_changed_line(change, diagnostic)
    for unchecked in judgement.unchecked:
        if unchecked.rule.ruling.is_approved:
            diagnostic = Diagnostic(APPROVED_RULE_BROKEN, unchecked.message, key=unchecked.rule.id)
            yield _on_a_changed_line(change, diagnostic)
        else:
            change.remarks.append(unchecked.message)


def _branch_under_review(change: Change) -> str | None:
    head = change.workspace.head
    named = (os.environ[variable] for variable in _BRANCH_VARIABLES if os.environ.get(variable))
    return next(named, head.branch_name) if change.tip == head.commit else None


def _on_a_changed_line(change: Change, diagnostic: Diagnostic) -> Diagnostic:
    """A forge shows a remark nowhere else. One about a message or a branch goes on the first file."""
    path = diagnostic.path or next((file.path for file in change.files), "")
    lines = change.lines.place(path, diagnostic.lines if diagnostic.path else None).lines
    return diagnostic._replace(path=path, lines=lines)


def _diagnostics(broken: Sequence[BrokenRule]) -> Iterator[Diagnostic]:
    seen: Counter[str] = Counter()
    for each in broken:
        rule, violation = each
        key = f"{rule.id} {violation.path} {violation.text}"
        seen[key] += 1
        category = APPROVED_RULE_BROKEN if rule.ruling.is_approved else RULE_BROKEN
        facts = {"stated_at": rule.place, "rule_text": rule.stated.text, "commit": violation.commit}
        line = violation.line or 1
        yield Diagnostic(
            category, each.message, violation.path or "", (line, line), f"{key} {seen[key]}", rule.id, facts=facts
        )


def broken_by_edit(workspace: Workspace, catalog: Catalog, path: str) -> Iterator[Diagnostic]:
    broken = judge(catalog, Work.of_edit(workspace, path)).broken
    # A file that git ignores is never committed, and to write one such as .env breaks no rule about commits.
    if broken and not workspace.repo.is_ignored(path):
        yield from _diagnostics(broken)


def refusals(change: Change) -> Iterator[Diagnostic]:
    """Where the staged files break an approved rule; or, when the change has a message, where that does."""
    workspace = change.workspace
    # The lines of a merge were written elsewhere.
    if not workspace.store.index.of_kind(RuleApprovalRecord, newest=1) or (change.repo.git_dir / "MERGE_HEAD").exists():
        return
    catalog = catalog_before_commit(workspace, sorted(change.paths))
    catalog.rules = [rule for rule in catalog.rules if rule.ruling.is_approved]
    work = Work.of_change(change, workspace.head.branch_name)
    judgement = judge(catalog, work, lambda part: _runs_now(part, change))
    for remark in judgement.remarks if change.message is None else ():
        warn(remark)
    messages = [each.message for each in judgement.broken] + [each.message for each in judgement.unchecked]
    if len(messages) > _MOST_REFUSALS:
        messages[_MOST_REFUSALS:] = [f"and {len(messages) - _MOST_REFUSALS:,} more: git coherence rule check --staged"]
    if messages:
        messages.append("coherence: an approved rule refuses this commit; `git commit --no-verify` skips the check")
    yield from (Diagnostic(REFUSAL, one_line(message)) for message in messages)


def _runs_now(part: Check, change: Change) -> bool:
    """The pre-commit hook has no message. Whatever needs one waits for the commit-msg hook."""
    is_excused_by_message = bool(part.unless) and (part.kind in ("protect", "together") or part.is_about_whole_change)
    needs_message = part.reads_messages_only or is_excused_by_message
    return needs_message == (change.message is not None) or part.place == "content"
