"""The identity check: a sample of interactions against each stated trait, and the habits that are new.

An interaction is one of an agent's commits, or one entry of its logs.
"""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from coherence_git.core.notify import OwnerAlert
from coherence_git.core.proposals import Proposal
from coherence_git.core.readings.assessment import VOICE_SCORE, assess
from coherence_git.core.settings import SettingsSection
from coherence_git.core.workspace import Workspace
from coherence_git.features.conduct.clients import (
    IDENTITY_NAMES,
    Client,
    documents_of,
    every_client,
    read_document,
    rules_document,
)
from coherence_git.features.conduct.content import Piece
from coherence_git.features.conduct.evolution.edits import ProposedLine
from coherence_git.features.conduct.evolution.suggestions import EditSuggestion, offer, proposals_for, suggestion_key
from coherence_git.features.conduct.identity.traits import (
    EXACT,
    Habit,
    NewHabit,
    Trait,
    new_habits,
    parse_traits,
    probes_for,
)
from coherence_git.features.conduct.learnings.cases import (
    CheckedCase,
    Contribution,
    case_at,
    committed_since,
    count_followed,
    worst_case,
)
from coherence_git.features.conduct.report_loop import ClientReading, ConductReport, publish
from coherence_git.features.conduct.voice.judge import ask_judge
from coherence_git.features.conduct.voice.profile import ToneDimension, VoiceProfile
from coherence_git.features.conduct.voice.tone import JUDGE
from coherence_git.git.history import Commit
from coherence_git.git.repository import Repository
from coherence_git.store.kinds import IdentityReportRecord
from coherence_git.store.record import derive_id
from coherence_git.store.secrets import redacted
from coherence_git.store.transaction import Transaction
from coherence_git.util.display import counted, markdown_text, one_line
from coherence_git.util.errors import InputError
from coherence_git.util.patterns import matcher

SAMPLE_SIZE = 20
_AGENT = re.compile(r"\b(?:claude|codex|copilot|cursor|devin|aider|gemini|agent|assistant)\b", re.IGNORECASE)
_CO_AUTHOR = re.compile(r"^Co-authored-by: (.*)$", re.IGNORECASE | re.MULTILINE)
OUT_OF_CHARACTER = "out of character"
_EARLIER_PERIODS = 3
_EXAMPLES = 3


class IdentitySettings(SettingsSection):
    SECTION = "identity"

    authors: Sequence[str] = ()
    logs: Sequence[str] = ("**/memory/*.md", "content-log*.md")
    days: int = 30


def committed_interactions(
    repo: Repository, head: str | None, since: datetime, client: Client, settings: IdentitySettings
) -> list[Contribution]:
    """Of the authors named; with none, of known agents; and if they have made no commit, of everyone."""
    commits = [one for one in committed_since(repo, head, since) if one.belongs_to(client)]
    chosen = [one for one in commits if one.commit and _is_agents(one.commit, settings.authors)]
    if not chosen and not settings.authors:
        chosen = commits
    is_log = matcher(settings.logs)
    logged = []
    for commit in commits:
        for file in commit.changes:
            if is_log(file.path):
                logged += commit.added(file)
    return [*chosen, *log_entries(repo, logged)]


def _is_agents(commit: Commit, authors: Sequence[str]) -> bool:
    people = " ".join([f"{commit.author_name} <{commit.author_email}>", *_CO_AUTHOR.findall(commit.message)])
    if authors:
        return any(author.casefold() in people.casefold() for author in authors)
    return bool(_AGENT.search(people))


def log_entries(repo: Repository, logs: Iterable[Piece]) -> Iterator[Contribution]:
    """What stands under each heading; in a log with no headings but its title, each paragraph or item."""
    for log in logs:
        lines = log.prose.split("\n")
        opening = r"#{2,6} " if any(re.match(r"#{2,6} ", line) for line in lines) else r"\s*$|[-*] "
        entry, entry_of = 0, {}
        for number, line in enumerate(lines, start=1):
            if re.match(opening, line):
                entry += 1
            entry_of[number] = entry
        said = (number for number in log.numbers if lines[number - 1].strip() and lines[number - 1][0] != "#")
        for _, numbers in groupby(said, entry_of.get):
            yield Contribution(repo, commit=log.commit, text=replace(log, numbers=tuple(numbers)))


def key_of(contribution: Contribution) -> str:
    """Its name in a report: the commit, the place in a log, or both."""
    place = f"{contribution.text.path}:{contribution.text.numbers[0]}" if contribution.text else ""
    return " ".join(filter(None, (contribution.commit.oid if contribution.commit else "", place)))


def sample(contributions: Sequence[Contribution], size: int = SAMPLE_SIZE) -> list[Contribution]:
    """Those whose names hash lowest, in their order: the same in every clone, and nobody's choice."""
    by_hash = sorted(map(key_of, contributions), key=lambda key: hashlib.sha256(key.encode(errors="replace")).digest())
    chosen = set(by_hash[:size])
    return [contribution for contribution in contributions if key_of(contribution) in chosen]


def _percentage(exact: float) -> int:
    """100 says that nothing was broken, so nothing less is rounded up to it."""
    return 100 if math.isclose(exact, 100) else min(99, round(exact))


@dataclass
class TraitResult:
    """How well the sampled interactions keep to one trait."""

    text: str
    path: str
    line: int
    tested_as: Sequence[str]
    """The wording of each probe that stands for it."""
    method: str | None
    """That of its least sure probe, or the judge. None when nothing could test it."""
    confidence: float | None
    cases: Sequence[CheckedCase]
    """One for each interaction in which it came into play."""

    @property
    def matched(self) -> int:
        return count_followed(self.cases)

    @property
    def match(self) -> int | None:
        """The percentage of its cases that keep to it."""
        return _percentage(100 * self.matched / len(self.cases)) if self.cases else None

    @property
    def examples(self) -> Sequence[CheckedCase]:
        """The latest cases that break it, or else the latest case."""
        broken = [case for case in self.cases if not case.followed]
        return broken[-_EXAMPLES:] or self.cases[-1:]

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "path": self.path,
            "line": self.line,
            "method": self.method,
            "confidence": self.confidence,
            "tested_as": list(self.tested_as),
            "match": self.match,
            "matched": self.matched,
            "occasions": len(self.cases),
            "evidence": [case.as_json() | {"place": case.place} for case in self.examples],
        }


@dataclass(frozen=True)
class ProposedHabit:
    """A new habit with its proposal. To approve is to call it evolution; to reject makes it a learning."""

    habit: Habit
    seen: str
    evidence: Sequence[str]
    proposal: Proposal

    @property
    def verdict(self) -> str:
        if self.proposal.status == "approved":
            return "evolution"
        if self.proposal.status == "rejected" or self.habit.is_generic:
            return "drift"
        return "drift or evolution"

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.habit.name,
            "seen": self.seen,
            "evidence": list(self.evidence),
            "proposal": self.proposal.id,
            "status": self.proposal.status,
            "verdict": self.verdict,
        }


@dataclass
class IdentityReport(ConductReport):
    """A sample of one client's interactions, held against its identity files."""

    client: Client
    files: Sequence[str]
    interactions: int
    sample: Sequence[str]
    traits: Sequence[TraitResult]
    new_habits: Sequence[NewHabit]
    judge_problem: str | None
    # Set when it is stored.
    habits: Sequence[ProposedHabit] = ()
    id: str | None = None
    is_new: bool = False

    @property
    def match(self) -> int | None:
        """The mean of the measured traits' percentages, each weighted by its confidence."""
        rates = [(one.match, one.confidence) for one in self.traits if one.match is not None and one.confidence]
        if not rates:
            return None
        return _percentage(sum(rate * weight for rate, weight in rates) / sum(weight for _, weight in rates))

    @property
    def status(self) -> str:
        if not self.sample:
            return "no interactions"
        if self.match is None:
            return "not measured"
        assessment = assess(VOICE_SCORE, self.match)
        if assessment.in_band:
            return "in character"
        return OUT_OF_CHARACTER if assessment.boundary_status == "crossed" else "drifting"

    @property
    def headline(self) -> str:
        return f"Identity: {self.status}" + ("" if self.match is None else f", at {self.match}%")

    @property
    def problem(self) -> str | None:
        return self.notify_problem or self.judge_problem

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "client": self.client.name,
            "files": list(self.files),
            "interactions": self.interactions,
            "sample": list(self.sample),
            "match": self.match,
            "status": self.status,
            "traits": [trait.as_json() for trait in self.traits],
            "problem": self.problem,
            "habits": [habit.as_json() for habit in self.habits],
        }

    def store(self, workspace: Workspace, transaction: Transaction) -> ClientReading | None:
        self.habits = [_propose_habit(workspace, self.client, habit, len(self.sample)) for habit in self.new_habits]
        if self.match is None and not self.habits:
            return None
        shown = self.as_json()
        self.id = derive_id("i", self.client.name, shown["sample"], shown["traits"])
        self.is_new = not workspace.store.index.with_id(self.id)
        if not self.is_new:
            return None
        kept: dict[str, Any] = {
            name: shown[name] for name in ("client", "match", "status", "sample", "traits", "habits")
        }
        body = "".join(f"{line}\n" for line in self._page())
        record = workspace.origin().record(IdentityReportRecord, self.id, self.headline, body=body, note={}, **kept)
        transaction.commit(record.summary, [record])
        if self.match is None:
            return None
        advice = f"See `git coherence show {record.id}`."
        return ClientReading("identity_match", VOICE_SCORE, self.match, self.client.name, record.id, advice)

    def alert(self) -> OwnerAlert | None:
        if self.is_new and self.status == OUT_OF_CHARACTER:
            return OwnerAlert("out-of-character", self.headline, self.as_json())
        return None

    def _page(self) -> Iterator[str]:
        yield f"# {self.headline}\n"
        for trait in self.traits:
            yield f"- {markdown_text(trait.text)}: {'not measured' if trait.match is None else trait.match}"
            for example in trait.examples:
                yield f"  - {markdown_text(example.place)}: {markdown_text(example.text)}"
        for proposed in self.habits:
            yield f"- New habit: {proposed.habit.name}, {proposed.seen} ({proposed.proposal.id})"


def check_identity(
    workspace: Workspace,
    name: str | None = None,
    *,
    days: int | None = None,
    authors: Sequence[str] = (),
    logs: Sequence[Piece] = (),
    use_judge: bool = True,
) -> list[IdentityReport]:
    """A report for each client that has an identity file of its own. With `logs`, those are the interactions."""
    files = workspace.working_files()
    clients = [client for client in every_client(workspace, name) if documents_of(files, client, IDENTITY_NAMES)]
    if not clients:
        raise InputError(f"{name or 'this repository'} has no identity file", "write SOUL.md or AGENTS.md")
    settings = workspace.settings.section(IdentitySettings)
    settings = IdentitySettings(authors=authors or settings.authors, logs=settings.logs, days=days or settings.days)
    reports = []
    for client in clients:
        reports += publish(workspace, [_examine(workspace, client, settings, logs, use_judge)])
    return reports


def _examine(
    workspace: Workspace, client: Client, settings: IdentitySettings, logs: Sequence[Piece], use_judge: bool
) -> IdentityReport:
    repo, files, period = workspace.repo, workspace.working_files(), timedelta(settings.days)
    texts = {path: read_document(files, path) for path in documents_of(files, client, IDENTITY_NAMES)}
    # A trait that several files state is credited to the first of them.
    traits = {trait.text: trait for path, text in reversed(texts.items()) for trait in parse_traits(text, path)}

    start = workspace.now() - period
    committed = committed_interactions(repo, workspace.head.commit, start - period * _EARLIER_PERIODS, client, settings)
    earlier = [one for one in committed if one.commit and one.commit.committed < start]
    if logs:
        recent = list(log_entries(repo, logs))
    else:
        recent = [one for one in committed if one.commit and one.commit.committed >= start]
    sampled = sample(recent)

    results = [_test_trait(trait, client, sampled, recent) for trait in traits.values()]
    problem = _judge_untested(workspace, "\n\n".join(texts.values()), results, sampled) if use_judge else None
    stated = "\n".join([*texts.values(), read_document(files, client.guide, is_quoted=False)])
    habits = list(new_habits(_wordings(sampled), _wordings(sample(earlier)), stated))
    return IdentityReport(client, list(texts), len(recent), list(map(key_of, sampled)), results, habits, problem)


def _wordings(contributions: Sequence[Contribution]) -> list[Piece]:
    return [contribution.wording for contribution in contributions if contribution.wording]


def _test_trait(
    trait: Trait, client: Client, sampled: Sequence[Contribution], recent: Sequence[Contribution]
) -> TraitResult:
    """An interaction matches when it passes every probe that applies to it. A check is run on all, not on a sample."""
    probes = probes_for(trait, client)
    contributions = recent if all(probe.method == EXACT for probe in probes) else sampled
    cases = []
    for contribution in contributions:
        tested = [probe.test(contribution) for probe in probes]
        if case := worst_case(one for one in tested if one):
            cases.append(case)
    least_sure = min(probes, key=lambda probe: probe.confidence, default=None)
    return TraitResult(
        one_line(redacted(trait.text), 300),
        trait.path,
        trait.line,
        tested_as=[probe.wording for probe in probes],
        method=least_sure.method if least_sure else None,
        confidence=least_sure.confidence if least_sure else None,
        cases=cases,
    )


def _judge_untested(
    workspace: Workspace, identity: str, results: Sequence[TraitResult], contributions: Sequence[Contribution]
) -> str | None:
    """Fill in the results that no probe stands for. Returns what went wrong with the judge, if anything did."""
    untested = [result for result in results if not result.tested_as]
    # The judge rates each trait as a dimension of a voice, from breaking it to keeping it.
    dimensions = [ToneDimension("breaks:", result.text, 100, result.line, "") for result in untested]
    pieces = _wordings(contributions) if untested else []
    judgement = ask_judge(workspace.repo, identity, VoiceProfile(dimensions=dimensions), pieces)
    for dimension, result in zip(dimensions, untested, strict=True):
        cases = []
        for position, opinion in judgement.opinions.items():
            rating = opinion.dimensions.get(dimension.name)
            if rating is not None:
                cases.append(case_at(pieces[position], rating >= 50, opinion.line))
        if cases:
            result.cases, result.method, result.confidence = cases, JUDGE.name, JUDGE.confidence
    return judgement.problem


def _propose_habit(workspace: Workspace, client: Client, new: NewHabit, among: int) -> ProposedHabit:
    """A habit that the owner has ruled on is not proposed again."""
    habit, path = new.habit, rules_document(workspace.working_files(), client)
    seen = f"in {len(new.cases)} of {counted(among, 'interaction')}, against {new.cases_before} in the earlier sample"
    evidence = [str(case) for case in new.cases[-_EXAMPLES:]]
    for proposal in proposals_for(workspace, "habit", client.name):
        if proposal.ruling and suggestion_key(proposal) == habit.key:
            return ProposedHabit(habit, seen, evidence, proposal)
    edit = ProposedLine(path, f"May use {habit.name}", "New habit:", section="Habits")
    summary = f"Accept a new habit in {path}: {habit.name}"
    suggestion = EditSuggestion(habit.key, summary, edit, f"seen {seen}", [f"Seen {seen}", *evidence])
    return ProposedHabit(habit, seen, evidence, offer(workspace, "habit", client.name, suggestion))
