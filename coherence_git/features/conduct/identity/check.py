"""The identity check: a sample of interactions against each stated trait, and the habits that are new."""

from collections.abc import Sequence
from datetime import timedelta

from coherence_git.core.workspace import Workspace
from coherence_git.features.conduct.clients import IDENTITY_NAMES, Client, documents_of, every_client, read_document
from coherence_git.features.conduct.content import Piece
from coherence_git.features.conduct.identity.interactions import (
    IdentitySettings,
    committed_interactions,
    key_of,
    log_entries,
    sample,
)
from coherence_git.features.conduct.identity.report import IdentityReport, TraitResult
from coherence_git.features.conduct.identity.traits import EXACT, Trait, new_habits, parse_traits, probes_for
from coherence_git.features.conduct.learnings.cases import Contribution, case_at, worst_case
from coherence_git.features.conduct.report_loop import publish
from coherence_git.features.conduct.voice.judge import ask_judge
from coherence_git.features.conduct.voice.profile import ToneDimension, VoiceProfile
from coherence_git.features.conduct.voice.tone import JUDGE
from coherence_git.store.secrets import redacted
from coherence_git.util.display import one_line
from coherence_git.util.errors import InputError

_EARLIER_PERIODS = 3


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
