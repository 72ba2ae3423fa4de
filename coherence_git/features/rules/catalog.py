"""Rules as they stand: what their files state, with what the records add."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from coherence_git.core.checks.model import Check
from coherence_git.core.workspace import Workspace
from coherence_git.features.rules.documents import StatedRule, plain_words, read_rule_files
from coherence_git.features.rules.places import every_rule_file, rule_files_over
from coherence_git.git.snapshot import Snapshot
from coherence_git.store.kinds import RuleApprovalRecord, RuleCheckRecord, RuleLevelRecord
from coherence_git.store.record import Record
from coherence_git.store.view import StoreView
from coherence_git.util.display import listed
from coherence_git.util.errors import InputError

RuleStatus = Literal["approved", "warning", "muted", "set aside", "needs judgement", "no check"]
# How alike two wordings must be for one to be taken for a rewording of the other.
_REWORDED = 0.55


@dataclass(frozen=True)
class Ruling:
    """What the records say of one rule."""

    history: Sequence[Record] = ()
    latest: RuleCheckRecord | RuleApprovalRecord | None = None
    """The last record that gave it a check, or said that it can have none."""
    is_approved: bool = False
    is_muted: bool = False
    by: str = "wording"
    """Where its check came from."""

    @classmethod
    def of(cls, history: Sequence[Record]) -> "Ruling":
        """An approval is of one check, so whatever follows it ends it."""
        ruling = cls(history)
        for record in history:
            if isinstance(record, RuleCheckRecord):
                ruling = cls(history, record, by=record.by)
            elif isinstance(record, RuleApprovalRecord):
                ruling = cls(history, record, is_approved=True, by=ruling.by)
            elif isinstance(record, RuleLevelRecord):
                ruling = replace(ruling, is_approved=False, is_muted=record.level == "muted")
        return ruling

    @cached_property
    def check(self) -> Check | None:
        return Check.from_stored(self.latest.check) if self.latest and self.latest.check else None


@dataclass(frozen=True)
class Rule:
    """One rule, with the check that is in force for it."""

    stated: StatedRule
    ruling: Ruling = Ruling()
    earlier: Ruling | None = None
    """What was ruled of it before its words changed."""

    @property
    def id(self) -> str:
        return self.stated.id

    @property
    def place(self) -> str:
        return f"{self.stated.path}:{self.stated.line}"

    @property
    def check(self) -> Check | None:
        if self.earlier and self.earlier.by != "wording":
            return None
        return self.ruling.check or self.stated.derived

    @property
    def status(self) -> RuleStatus:
        if self.ruling.is_muted:
            return "muted"
        if self.ruling.is_approved:
            return "approved"
        if self.earlier:
            return "set aside"
        if self.check:
            return "warning"
        return "needs judgement" if self.ruling.latest else "no check"

    def as_json(self) -> dict[str, object]:
        earlier = self.earlier.latest if self.earlier else None
        return {
            "id": self.id,
            "path": self.stated.path,
            "line": self.stated.line,
            "text": self.stated.text,
            "scope": list(self.stated.within),
            "check": self.check and self.check.as_stored(),
            "wording": self.check and self.check.wording,
            "check_from": self.check and self.ruling.by,
            "status": self.status,
            "set_aside": earlier and {"text": earlier.words, "check": earlier.check},
        }


@dataclass
class Catalog:
    """The rules of some files."""

    rules: list[Rule]
    """With the statements that seem to give no instruction."""
    problems: list[str] = field(default_factory=list)
    orphans: list[Ruling] = field(default_factory=list)
    """Stored checks of these files whose rules are there no more, in any wording."""

    @property
    def instructions(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.stated.is_instruction or rule.ruling.history or rule.earlier]

    def find(self, typed: str) -> Rule:
        """By the start of its id, or by `PATH:LINE`."""
        found = {
            rule.id: rule for rule in self.rules[::-1] if typed and (rule.id.startswith(typed) or rule.place == typed)
        }
        if len(found) > 1:
            raise InputError(f"{typed!r} could be {listed(sorted(found), 5)}", "type more of the id")
        if not found:
            raise InputError(
                f"no rule has the id {typed!r}", "see `git coherence rule list`; an id changes with the words"
            )
        return next(iter(found.values()))

    def lookalikes(self, rule: Rule) -> list[str]:
        return sorted({other.id for other in self.rules if other.id != rule.id and _likeness(other, rule.stated.text)})


def working_catalog(workspace: Workspace) -> Catalog:
    """Every rule, as the user sees the files."""
    return read_catalog(workspace, workspace.working_files(), workspace.view)


def catalog_before_commit(workspace: Workspace, paths: Sequence[str]) -> Catalog:
    """The rules of HEAD and of the working tree. A new rule holds at once, and a commit cannot drop one to break it."""
    catalog = read_catalog(workspace, workspace.working_files(), workspace.view, paths)
    if workspace.store.index.of_kind(RuleApprovalRecord, newest=1):
        committed = read_catalog(workspace, workspace.view.snapshot, workspace.view, paths)
        known = {rule.id for rule in catalog.rules}
        catalog.rules += [rule for rule in committed.rules if rule.id not in known and rule.ruling.is_approved]
    return catalog


def read_catalog(workspace: Workspace, files: Snapshot, view: StoreView, paths: Iterable[str] | None = None) -> Catalog:
    """With `paths`, only the rules of the files that may hold for those."""
    found = every_rule_file(files) if paths is None else rule_files_over(files, paths)
    problems: list[str] = []
    stated = read_rule_files(workspace, files, found, problems)
    rulings = rulings_in(workspace) if stated else {}
    catalog = Catalog([Rule(each, rulings.get(each.id, Ruling())) for each in stated], problems)
    present, read = {each.id for each in stated}, {each.path for each in stated}
    for id, ruling in rulings.items():
        record = ruling.latest
        if id in present or ruling.is_muted or not (record and record.check) or read.isdisjoint(record.paths):
            continue
        # On another branch the rule may not have been written yet.
        if record.commit is None or view.landed(record.commit):
            _set_aside(catalog, ruling, record)
    return catalog


def rulings_in(workspace: Workspace) -> dict[str, Ruling]:
    index = workspace.store.index
    kinds = (RuleCheckRecord, RuleApprovalRecord, RuleLevelRecord)
    histories = index.histories({record.id for kind in kinds for record in index.of_kind(kind)})
    return {id: Ruling.of(history) for id, history in histories.items()}


def _set_aside(catalog: Catalog, ruling: Ruling, record: RuleCheckRecord | RuleApprovalRecord) -> None:
    """Give a ruling whose rule is gone to the rule that is most likely its rewording."""
    candidates = [
        (_likeness(rule, record.words), position)
        for position, rule in enumerate(catalog.rules)
        if rule.stated.path in record.paths and rule.id not in record.others
    ]
    likeness, position = max(candidates, default=(0, 0))
    if not likeness:
        catalog.orphans.append(ruling)
        return
    rule = catalog.rules[position]
    is_later = not (rule.earlier and rule.earlier.latest) or rule.earlier.latest.time < record.time
    if not rule.ruling.history and is_later:
        catalog.rules[position] = replace(rule, earlier=ruling)


def _likeness(rule: Rule, words: str) -> float:
    """From 0 to 1, and 0 for wordings that are too unlike. One may have grown from the other."""
    from difflib import SequenceMatcher

    shorter, longer = sorted((plain_words(text).lower().split()[:200] for text in (rule.stated.text, words)), key=len)
    matcher = SequenceMatcher(None, [word.strip(".,;:") for word in shorter], [word.strip(".,;:") for word in longer])
    shared = sum(block.size for block in matcher.get_matching_blocks())
    is_alike = matcher.ratio() >= _REWORDED or (len(shorter) > 2 and shared >= 0.8 * len(shorter))
    return matcher.ratio() if is_alike else 0
