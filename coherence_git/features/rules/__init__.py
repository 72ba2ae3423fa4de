"""Rules: what a team already wrote in AGENTS.md and the like, held against each change."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coherence_git.core.feature import CommandEntry, Feature, FirstLook, HelpSection, Observer, StatusSection

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    import click

    from coherence_git.core.change import Change, CommitChange
    from coherence_git.core.diagnostic import Diagnostic
    from coherence_git.core.news import NewsItem
    from coherence_git.core.workspace import Workspace
    from coherence_git.store.record import Record


def _commands() -> list[click.Command]:
    from coherence_git.features.rules.cli import rule

    return [rule]


def _review(change: Change) -> Iterable[Diagnostic]:
    from coherence_git.features.rules.change_checks import review_rules

    return review_rules(change)


def _refusals(change: Change) -> Iterable[Diagnostic]:
    from coherence_git.features.rules.change_checks import refusals

    return refusals(change)


def _after_edit(workspace: Workspace, path: str) -> Iterable[Diagnostic]:
    from coherence_git.features.rules.edits import after_edit

    return after_edit(workspace, path)


def _observe(change: CommitChange) -> Iterable[Record]:
    from coherence_git.features.rules.observer import observe

    return observe(change)


def _first_look(workspace: Workspace) -> FirstLook | None:
    from coherence_git.features.rules.news import first_look

    return first_look(workspace)


def _news(workspace: Workspace, records: Sequence[Record]) -> Iterable[NewsItem]:
    from coherence_git.features.rules.news import news

    return news(workspace, records)


def _status(workspace: Workspace) -> StatusSection:
    from coherence_git.features.rules.status import status

    return status(workspace)


FEATURE = Feature(
    commands=[CommandEntry("rule", _commands, HelpSection.CHECK, 25, everyday=4)],
    review_checks=[_review],
    pre_commit_checks=[_refusals],
    commit_message_checks=[_refusals],
    edit_checks=[_after_edit],
    observer=Observer(_observe),
    first_look=_first_look,
    news=_news,
    status=_status,
)
