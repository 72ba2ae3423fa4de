"""What the MCP server offers an agent about the rules. An agent cannot approve a check, or replace another's."""

from collections.abc import Mapping, Sequence

from coherence_git.core.checks.work import Work
from coherence_git.core.workspace import Workspace
from coherence_git.features.rules.catalog import catalog_before_commit, working_catalog
from coherence_git.features.rules.compiling import HOW_TO_WRITE, Compiled, awaiting_checks, check_schema, describe_rule
from coherence_git.features.rules.judge import judge
from coherence_git.features.rules.rulings import store_offer
from coherence_git.features.rules.trial import read_offer
from coherence_git.util.errors import InputError

_MOST_LISTED = 40


def uncommitted_violations(workspace: Workspace) -> dict[str, object]:
    workspace.repo.require_worktree()
    work = Work.uncommitted(workspace)
    judgement = judge(catalog_before_commit(workspace, work.paths), work)
    return {
        "checked": judgement.checked,
        "violations": [each.as_json() for each in judgement.broken[:_MOST_LISTED]],
        "violations_left_out": max(0, len(judgement.broken) - _MOST_LISTED),
        "remarks": [*judgement.remarks, *(each.message for each in judgement.unchecked)],
    }


def rules_to_compile(workspace: Workspace, paths: Sequence[str]) -> dict[str, object]:
    catalog = working_catalog(workspace)
    rules = [rule for rule in awaiting_checks(workspace, catalog) if not paths or rule.stated.path in paths]
    return {
        "rules": [describe_rule(rule) for rule in rules[:_MOST_LISTED]],
        "rules_left_out": max(0, len(rules) - _MOST_LISTED),
        "instructions": HOW_TO_WRITE,
        "check_schema": check_schema(),
    }


def store_agents_check(workspace: Workspace, id: str, reply: Mapping[str, object]) -> dict[str, object]:
    catalog = working_catalog(workspace)
    rule = catalog.find(id)
    is_own = rule.ruling.by == "agent" and rule.status in ("warning", "needs judgement")
    if not is_own and (rule.check or rule.ruling.is_muted):
        cause = f"the rule {rule.id} {'is muted' if rule.ruling.is_muted else 'already has a check'}"
        raise InputError(cause, "leave it to the user, who can run `git coherence rule set-check`")
    offer = read_offer(rule, dict(reply), needs_examples=True)
    if rule.check and offer.check is None:
        raise InputError(f"the rule {rule.id} has a check, which an agent may correct but not remove", "ask the user")
    return Compiled(rule, offer, store_offer(workspace, catalog, rule, offer, "agent")).as_json()
