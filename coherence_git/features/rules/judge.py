"""Holding a piece of work to the rules."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from coherence_git.core.change import Change
from coherence_git.core.checks.changes import violations_of
from coherence_git.core.checks.commits import TRUNKS
from coherence_git.core.checks.files import may_read
from coherence_git.core.checks.model import Check, Violation
from coherence_git.core.checks.work import Work
from coherence_git.core.file_kinds import language_of
from coherence_git.features.rules.catalog import Catalog, Rule, read_catalog
from coherence_git.git.history import Commit
from coherence_git.git.snapshot import CommitSnapshot
from coherence_git.store.secrets import redacted
from coherence_git.util.display import listed, one_line, without_bold
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MAX_FILE_BYTES, MIB

_RULE_WIDTH = 200


class BrokenRule(NamedTuple):
    """One violation of one rule."""

    rule: Rule
    violation: Violation

    @property
    def message(self) -> str:
        words = one_line(without_bold(self.rule.stated.text), _RULE_WIDTH)
        return f"{self.violation.place}: {redacted(self.violation.text)} ({self.rule.place} says: {words})"

    def as_json(self) -> dict[str, object]:
        return {
            "rule": self.rule.id,
            "path": self.violation.path,
            "line": self.violation.line,
            "text": redacted(self.violation.text),
            "commit": self.violation.commit,
            "rule_text": self.rule.stated.text,
            "rule_path": self.rule.stated.path,
            "rule_line": self.rule.stated.line,
            "approved": self.rule.ruling.is_approved,
        }


class UncheckedRule(NamedTuple):
    """A rule whose check could not be run."""

    rule: Rule
    cause: str

    @property
    def message(self) -> str:
        return f"The rule {self.rule.id} at {self.rule.place} could not be checked: {self.cause}."


@dataclass
class RuleResults:
    """How a piece of work stands against the rules."""

    checked: int = 0
    broken: list[BrokenRule] = field(default_factory=list)
    unchecked: list[UncheckedRule] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def judge(catalog: Catalog, work: Work, runs: Callable[[Check], bool] = lambda _part: True) -> RuleResults:
    """Where several rules forbid the same thing in one place, as copies of a file do, only the first is broken."""
    judgement = RuleResults(remarks=list(catalog.problems))
    rule_files = {rule.stated.path for rule in catalog.rules}
    done: set[Check] = set()
    reported: set[tuple[Violation, frozenset[str]]] = set()
    for rule in sorted(catalog.rules, key=lambda rule: not rule.ruling.is_approved):
        if rule.check is None or rule.ruling.is_muted:
            continue
        judgement.checked += 1
        if rule.check in done:
            continue
        done.add(rule.check)
        try:
            rule.check.validate()  # It may have come from another clone.
            violations = violations_of(Check("all", checks=tuple(filter(runs, rule.check.parts))), work)
        except InputError as error:
            judgement.unchecked.append(UncheckedRule(rule, error.cause))
            continue
        # A file of rules has to name what it forbids.
        is_quoting = all(part.kind == "forbid" for part in rule.check.parts)
        for violation in violations:
            # A subject that lacks a prefix and is too long has two faults, though both quote the whole of it.
            fault = violation, frozenset(() if violation.path else (part.kind for part in rule.check.parts))
            if fault not in reported and not (is_quoting and violation.path in rule_files):
                reported.add(fault)
                judgement.broken.append(BrokenRule(rule, violation))
    judgement.remarks += _unread(done, work)
    return judgement


def _unread(checks: Iterable[Check], work: Work) -> Iterator[str]:
    """A file that a check could not read must not pass in silence."""
    parts = [part for check in checks for part in check.parts if part.measure != "file-bytes"]
    read = [file.new for file in work.files if file.new and any(may_read(part, file.path) for part in parts)]
    if large := [version.path for version in read if version.size > MAX_FILE_BYTES]:
        yield f"Over {MAX_FILE_BYTES // MIB} MiB, and not held to the rules: {listed(large)}."
    programs = (each for each in read if each.size <= MAX_FILE_BYTES and language_of(posixpath.basename(each.path)))
    if binary := [version.path for version in programs if version.source is None]:
        yield f"Not readable as text, and not held to the rules: {listed(binary)}."


def judge_range(change: Change, branch: str | None) -> RuleResults:
    """By the rules of the commit that the change is meant for, so that it cannot switch off its own check."""
    workspace, base = change.workspace, change.target or change.base
    catalog = read_catalog(workspace, CommitSnapshot(change.repo, base), workspace.view_at(base), change.paths)
    if not any(rule.check for rule in catalog.rules):
        return RuleResults(remarks=catalog.problems)
    is_made_there = _is_made_on(branch, change.commits)
    judgement = judge(catalog, Work.of_change(change, branch if is_made_there else None))
    if edited := sorted({rule.stated.path for rule in catalog.rules if rule.check} & change.paths):
        judgement.remarks.append(f"This change edits {listed(edited)}. It was held to the rules of the base.")
    return judgement


def _is_made_on(branch: str | None, commits: Sequence[Commit]) -> bool:
    """Whether any of the commits was made on the branch, and did not arrive by a merge or a forge's squash."""
    if branch not in TRUNKS and not any(len(commit.parents) > 1 for commit in commits):
        return bool(commits)
    by_id = {commit.oid: commit for commit in commits}
    commit = commits[-1] if commits else None
    while commit and (len(commit.parents) > 1 or re.search(r"\([#!]\d+\)$", commit.subject)):
        commit = by_id.get(commit.first_parent or "")
    return commit is not None
