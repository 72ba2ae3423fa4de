"""Rules, violations and new checks, as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from coherence_git.core.output import Line, Styled, bold, dim, ident, next_step, wrapped
from coherence_git.features.rules.catalog import Catalog, Rule
from coherence_git.store.kinds import RuleCheckRecord
from coherence_git.util.display import counted, listed, one_line, without_bold

if TYPE_CHECKING:
    from coherence_git.features.rules.compiling import Compiled
    from coherence_git.features.rules.judge import RuleResults
    from coherence_git.features.rules.trial import Backtest

_TEXT_WIDTH = 200
_MOST_PLACES = 10
_MOST_COMMITS = 5
# A check that flags this share of past commits more likely misreads its rule than finds that nobody keeps it.
_SUSPICIOUS_SHARE = 0.3


def _heading(rule: Rule, place: str) -> Line:
    return wrapped([ident(rule.id), " ", dim(place), " "], one_line(without_bold(rule.stated.text), _TEXT_WIDTH))


def rule_lines(rule: Rule, place: str | None = None) -> Iterator[Line]:
    yield _heading(rule, place or rule.place)
    latest, earlier = rule.ruling.latest, rule.earlier.latest if rule.earlier else None
    if rule.check:
        label = {"approved": "Approved", "muted": "Muted"}.get(rule.status, "Check")
        yield wrapped(["  ", Styled(f"{label}: ", None if label == "Muted" else "green")], one_line(rule.check.wording))
    elif isinstance(latest, RuleCheckRecord) and latest.reason:
        yield dim(f"  No check, since it needs judgement: {one_line(latest.reason, _TEXT_WIDTH)}")
    elif not earlier:
        yield dim("  No check, and muted." if rule.ruling.is_muted else "  No check.")
    if rule.earlier and rule.earlier.check and earlier:
        what = "approved check" if rule.earlier.is_approved else "check"
        yield wrapped(
            ["  ", Styled("Set aside: ", "yellow")],
            f"the {what} for its earlier words, {one_line(rule.earlier.check.wording)}",
        )
        yield dim(f"  It read: {one_line(earlier.words, _TEXT_WIDTH)}")


def catalog_lines(catalog: Catalog, shown: Sequence[Rule]) -> Iterator[Line]:
    if not catalog.rules and catalog.problems:
        yield "No rules were read."
        return
    if not catalog.rules:
        yield "No rules are written here. They are read from AGENTS.md, CLAUDE.md, CONTRIBUTING.md and the like."
        return
    for path, rules in groupby(shown, lambda rule: rule.stated.path):
        yield bold(path)
        for rule in rules:
            yield from rule_lines(rule, f"line {rule.stated.line}")
        yield ""
    every = catalog.instructions
    statuses = Counter(rule.status for rule in every)
    counts = [f"{sum(rule.check is not None for rule in every):,} with a check"]
    counts += [f"{statuses[status]:,} {status}" for status in ("approved", "muted", "set aside") if statuses[status]]
    files = {rule.stated.path for rule in every}
    if every:
        yield f"{counted(len(every), 'rule')} in {counted(len(files), 'file')}: {', '.join(counts)}."
    else:
        yield f"No rules were found in {listed(sorted({rule.stated.path for rule in catalog.rules}))}."
    if len(shown) < len(catalog.rules) and (others := len(catalog.rules) - len(every)):
        yield dim(f"Not counted, since they seem only to describe: {counted(others, 'statement')}. --all lists them.")
    for orphan in catalog.orphans:
        if orphan.latest:
            yield dim(f"Not in force, since its rule is gone: the check for {one_line(orphan.latest.words, 100)}")
    if set_aside := next((rule for rule in every if rule.earlier), None):
        yield next_step(f"rule set-check {set_aside.id} --keep")
    elif every:
        yield next_step("rule compile" if statuses["no check"] else "rule check")


def judgement_lines(judgement: "RuleResults", judged: str) -> Iterator[Line]:
    for _, group in groupby(judgement.broken, lambda broken: broken.rule.id):
        rules, violations = zip(*group, strict=True)
        yield _heading(rules[0], f"{rules[0].place}{', approved' if rules[0].ruling.is_approved else ''}")
        for violation in violations[:_MOST_PLACES]:
            yield ["  ", Styled(violation.place, "red"), ": ", violation.text]
        if len(violations) > _MOST_PLACES:
            yield dim(f"  and {len(violations) - _MOST_PLACES:,} more")
        yield ""
    if not judgement.checked:
        yield f"Nothing was checked: no rule that covers {judged} has a check."
        yield next_step("rule list")
    else:
        found = counted(len(judgement.broken), "violation") if judgement.broken else "No violations"
        yield f"{found} in {judged}, of {counted(judgement.checked, 'rule')} with a check."
        if judgement.broken:
            yield dim("If a check misreads its rule: git coherence rule mute ID")


def compiled_lines(done: "Compiled") -> Iterator[Line]:
    yield _heading(done.rule, done.rule.place)
    if done.offer is None:
        yield wrapped(["  ", Styled("Refused: ", "red")], one_line(done.errors[-1], 400))
    elif done.offer.check is None:
        yield wrapped(["  No check, since it needs judgement: "], one_line(done.offer.reason or "", 400))
    else:
        yield wrapped(["  ", Styled("Check: ", "green")], one_line(done.offer.check.wording))
        yield from (dim(f"  Its pattern: /{one_line(part.pattern)}/") for part in done.offer.check.parts if part.means)
        if done.offer.breaks and done.offer.keeps:
            yield "  It flags the example that breaks the rule, and passes the one that keeps it."
    if done.history and done.history.commits:
        yield from _history_lines(done.history)


def _history_lines(history: "Backtest") -> Iterator[Line]:
    if history.commits == 1:
        yield f"  It would {'have' if history.flagged else 'not have'} flagged the last commit."
    else:
        yield f"  It would have flagged {len(history.flagged) or 'none'} of the last {history.commits:,} commits."
    for commit, violations in history.flagged[:_MOST_COMMITS]:
        first = violations[0]
        yield ["    ", ident(commit.oid[:7]), f" {first.place}: " if first.path else " ", first.text]
    if len(history.flagged) > max(2, _SUSPICIOUS_SHARE * history.commits):
        yield Styled("  That is a lot: see whether the check says what the rule means.", "yellow")
