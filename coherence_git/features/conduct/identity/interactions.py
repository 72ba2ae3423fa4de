"""What the identity check looks at. An interaction is one of an agent's commits, or one entry of its logs."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby

from coherence_git.core.settings import SettingsSection
from coherence_git.features.conduct.clients import Client
from coherence_git.features.conduct.content import Piece
from coherence_git.features.conduct.learnings.cases import Contribution, committed_since
from coherence_git.git.history import Commit
from coherence_git.git.repository import Repository
from coherence_git.util.patterns import matcher

SAMPLE_SIZE = 20
_AGENT = re.compile(r"\b(?:claude|codex|copilot|cursor|devin|aider|gemini|agent|assistant)\b", re.IGNORECASE)
_CO_AUTHOR = re.compile(r"^Co-authored-by: (.*)$", re.IGNORECASE | re.MULTILINE)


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
