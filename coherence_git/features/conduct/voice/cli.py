"""`voice`: content held against a voice guide."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import click

from coherence_git.core.commands import group
from coherence_git.core.invocation import workspace
from coherence_git.core.output import Colour, Line, Styled, bold, dim, emit, ident, next_step, say, table, wrapped
from coherence_git.git.files import display_name, read_text
from coherence_git.util.display import counted, listed, one_line
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB

if TYPE_CHECKING:
    from coherence_git.features.conduct.voice.check import VoiceReport
    from coherence_git.features.conduct.voice.profile import ToneDimension, VoiceProfile
    from coherence_git.features.conduct.voice.scores import ScoreReport

_FILE = click.Path(allow_dash=True, readable=False)
_NO_JUDGE = click.option("--no-judge", is_flag=True, help="Do not run the command in git config coherence.judge.")
_COLOURS: dict[str, Colour] = {"on brand": "green", "drifting": "yellow", "off brand": "red"}
_MOST_SHOWN = {"Matches": 5, "Drift": 40, "Evolution": 10, "Not checked": 10}


@group("voice", example="voice profile voice.md\nvoice check")
def voice() -> None:
    """Check content against a voice guide."""


@voice.command("profile", example="voice profile voice.md")
@click.argument("file", type=_FILE)
@click.option("--all", "show_all", is_flag=True, help="List every statement that is not checked.")
def profile_command(file: str, show_all: bool) -> None:
    """Show what was understood of a guide, and what was not."""
    from coherence_git.features.conduct.clients import MAX_GUIDE_BYTES
    from coherence_git.features.conduct.voice.guide import parse_guide

    profile = parse_guide(read_text(file, MAX_GUIDE_BYTES))
    emit(profile.as_json(), _profile_lines(profile, display_name(file), show_all))


@voice.command("score", example="voice score --profile voice.md draft.md")
@click.argument("files", nargs=-1, required=True, type=_FILE, metavar="TEXTFILE...")
@click.option("--profile", "guide", required=True, type=_FILE, metavar="FILE", help="The voice guide.")
@click.option("--channel", metavar="NAME", help="The guide's channel that these files are for.")
@_NO_JUDGE
def score(files: tuple[str, ...], guide: str, channel: str | None, no_judge: bool) -> None:
    """Score files against a guide, recording nothing. Exits 1 when they are off brand."""
    from dataclasses import replace

    from coherence_git.features.conduct.clients import MAX_GUIDE_BYTES
    from coherence_git.features.conduct.content import named_pieces
    from coherence_git.features.conduct.voice.guide import parse_guide
    from coherence_git.features.conduct.voice.judge import ask_judge
    from coherence_git.features.conduct.voice.scores import OFF_BRAND, ScoreReport, score_pieces
    from coherence_git.features.conduct.voice.violations import by_channel, names_channel
    from coherence_git.git.discovery import NotARepository
    from coherence_git.git.repository import Repository

    if (guide, *files).count("-") > 1:
        raise InputError("standard input is named twice", "give a path for all but one")
    text = read_text(guide, MAX_GUIDE_BYTES)
    profile = parse_guide(text)
    if channel and not any(names_channel(channel, known) for known in profile.channels):
        remedy = f"choose from {listed(profile.channels, 10)}" if profile.channels else "leave out --channel"
        raise InputError(f"{display_name(guide)} has no channel {channel!r}", remedy)
    pieces = by_channel(profile, (replace(piece, channel=channel or piece.channel) for piece in named_pieces(files)))
    judgement = None
    with suppress(NotARepository):
        judgement = None if no_judge else ask_judge(Repository.discover(), text, profile, pieces)
    report = ScoreReport(score_pieces(profile, pieces, judgement), display_name(guide))
    _warn_of_judge(report)
    emit(report.as_json(), _report_lines(report), exit_code=int(report.card.status == OFF_BRAND))


@voice.command("measure", example="voice measure 'Thanks a bunch!'\nvoice measure --stdin < sentences.txt")
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--stdin", "from_stdin", is_flag=True, help="Read a text from each line of standard input.")
def measure(texts: Sequence[str], from_stdin: bool) -> None:
    """Measure formality, from 0 (casual) to 100 (formal)."""
    if bool(texts) == from_stdin:
        cause = "give texts or --stdin, not both" if from_stdin else "give texts or --stdin"
        raise InputError(cause, "see `git coherence voice measure -h`")
    if from_stdin:
        given = read_text("-", 64 * MIB)
        texts = given.removesuffix("\n").split("\n") if given else []
    results = [_measure_formality(text) for text in texts]
    emit({"results": [result.as_json() for result in results]}, (result.as_line() for result in results))


class _MeasuredText(NamedTuple):
    """A text with its formality, or with the reason that it has none."""

    text: str
    formality: float | None = None
    reason: str | None = None

    def as_json(self) -> dict[str, object]:
        return {"formality": None, "reason": self.reason} if self.reason else {"formality": self.formality}

    def as_line(self) -> str:
        if self.formality is None:
            return f"  -  {self.text}  (not measured: {self.reason})"
        return f"{self.formality:3.0f}  {self.text}"


def _measure_formality(text: str) -> _MeasuredText:
    from coherence_git.features.conduct.voice.formality import formality
    from coherence_git.features.conduct.voice.tone import ENGLISH, language_of

    if not text.strip():
        return _MeasuredText(text, reason="it is empty")
    if language_of(text) != ENGLISH:
        return _MeasuredText(text, reason="it is not in English")
    return _MeasuredText(text, round(formality(text), 2))


@voice.command("check", stores_text=True, example="voice check\nvoice check --client bakery --days 30")
@click.argument("files", nargs=-1, type=_FILE, metavar="[FILE]...")
@click.option("--client", metavar="NAME", help="Check only this client.")
@click.option("--days", type=click.IntRange(1, 3660), metavar="N", help="How far back to look.  [default: 7]")
@click.option("--range", "commits", metavar="BASE..HEAD", help="Check these commits, whatever their age.")
@click.option("-n", "--dry-run", is_flag=True, help="Record nothing, and tell nobody.")
@_NO_JUDGE
def check(
    files: tuple[str, ...], client: str | None, days: int | None, commits: str | None, dry_run: bool, no_judge: bool
) -> None:
    """Score the content of the last week, or these files, and record the report. Exits 1 when off brand."""
    from dataclasses import replace

    from coherence_git.features.conduct.content import named_pieces
    from coherence_git.features.conduct.voice.check import voice_reports
    from coherence_git.features.conduct.voice.scores import OFF_BRAND
    from coherence_git.git.history import resolve_range

    if sum(map(bool, (files, days, commits))) > 1:
        raise InputError("files, --days and --range each choose the content", "give one of them")
    here = workspace(needs_store=not dry_run, catch_up=not dry_run)
    named = named_pieces(files, None if dry_run else here.repo)
    for position, file in enumerate(files):
        with suppress(InputError):
            if file != "-":
                named[position] = replace(named[position], path=here.repo.relative_path(file))
    base, tip = resolve_range(here.repo, commits) if commits else (None, None)
    revisions = [tip] if tip else []
    if base:
        revisions.append(f"^{base}")
    reports = voice_reports(
        here, client, days=days, revisions=revisions, named=named, use_judge=not no_judge, record=not dry_run
    )
    for report in reports:
        _warn_of_judge(report.results)
        if report.notify_problem:
            say(f"warning: {report.notify_problem}; nobody was told")
    worst = min(reports, key=lambda report: math.inf if report.score is None else report.score)
    data = worst.as_json() | {"reports": [report.as_json() for report in reports]}
    emit(data, _check_lines(reports), exit_code=int(worst.status == OFF_BRAND))


@voice.command("summary", example="voice summary --json")
def summary_command() -> None:
    """Show each client's latest score and trend, the lowest first."""
    from coherence_git.features.conduct.voice.reports import client_summaries

    summaries = client_summaries(workspace(quick=True).store.index)
    rows = []
    for one in summaries:
        latest, change = one.latest, _change(one.trend, one.previous)
        rows.append([one_line(one.client), f"{latest.score}%", latest.status, change, latest.time[:10], latest.id])
    nothing: list[Line] = ["No voice has been checked.", next_step("voice check")]
    emit({"clients": [one.as_json() for one in summaries]}, table(rows, right=[1]) or nothing)


def _warn_of_judge(report: "ScoreReport") -> None:
    if report.card.judge_problem:
        say(f"warning: {report.card.judge_problem}; scored without the judge")


def _change(trend: str | None, previous: int | None) -> str:
    return f"{trend}, from {previous}%" if trend else ""


def _check_lines(reports: Sequence["VoiceReport"]) -> Iterator[Line]:
    from coherence_git.features.conduct.clients import DEFAULT_CLIENT
    from coherence_git.features.conduct.voice.scores import OFF_BRAND

    overview = []
    for position, report in enumerate(reports):
        if position:
            yield ""
        name = one_line(report.client.name)
        title = "Voice" if report.client.name == DEFAULT_CLIENT else f"Voice of {name}"
        recorded: list[str | Styled] = ["  ", ident(report.id)] if report.id else []
        yield [bold(title), dim(f"  {report.client.guide}, {report.date}"), *recorded]
        yield from _report_lines(report.results, f"; {report.trend} from {report.previous}%" if report.trend else "")
        percent = "-" if report.score is None else f"{report.score}%"
        overview.append([name, percent, report.status, _change(report.trend, report.previous), "", report.id or ""])
    if len(reports) > 1:
        yield from _section("All clients", table(overview, right=[1]))
    if any(report.id and report.status == OFF_BRAND for report in reports):
        yield next_step("question next")


def _report_lines(report: "ScoreReport", comparison: str = "") -> Iterator[Line]:
    card = report.card
    percent = "" if card.score is None else f"{card.score}% "
    status = Styled(percent + card.status, _COLOURS.get(card.status), bold=True)
    yield [status, f" ({counted(len(card.pieces), 'piece')}{comparison})"]
    for title, rows in report.row_groups().items():
        cells = [[one_line(cell) for cell in row if cell] for row in rows[: _MOST_SHOWN[title]]]
        yield from _section(title, table(cells), len(rows), "--json")
    dimensions = defaultdict(list)
    for unmeasured, count in card.not_measured.items():
        dimensions[unmeasured.reason, count].append(unmeasured.dimension)
    missed = [f"{listed(names, 6)} in {counted(count, 'piece')}: {why}" for (why, count), names in dimensions.items()]
    yield from _section("Not measured, and left out of the score", missed)
    yield from _section("Recommendation", [*map(one_line, report.corrections), one_line(report.action)])


def _section(title: str, lines: Sequence[str], total: int = 0, option: str = "") -> Iterator[Line]:
    """A titled list, unless it is empty. Where `lines` are some of `total`, it names the option that shows all."""
    if lines:
        yield ""
        yield bold(title)
        yield from (f"  {line}" for line in lines)
    if total > len(lines):
        yield dim(f"  and {total - len(lines):,} more; {option} has them all")


def _profile_lines(profile: "VoiceProfile", name: str, show_all: bool) -> Iterator[Line]:
    yield bold(name) if profile.is_checkable else f"Nothing in {name} can be checked, so it gives no score."
    avoid = [term.text + (f" → {term.instead}" if term.instead else "") for term in profile.avoid]
    for title, words in (("Avoid", avoid), ("Use", [term.text for term in profile.prefer])):
        if words:
            yield ""
            yield bold(title)
            yield wrapped(["  "], " · ".join(words))
    rules = [
        [rule.wording + (f" in {rule.channel}" if rule.channel else ""), f"line {rule.line}"] for rule in profile.rules
    ]
    yield from _section("Style", table(rules))
    dimensions = []
    inferred = []
    for one in profile.dimensions:
        if one.inference:
            low, high = one.inference.band
            grounds = [*one.inference.adjectives[:4]]
            if one.inference.examples:
                grounds.append(counted(one.inference.examples, "example"))
            inferred.append([one.label, f"{low} to {high}", f"from {listed(grounds, 5)}"])
            continue
        shifted = (offset.channel for offset in profile.offsets if offset.dimension == one.name)
        channels = ", ".join(f"{channel} {profile.target(one, channel):.0f}" for channel in shifted)
        dimensions.append([one.label, f"{one.value:.0f}", _how_measured(one), channels])
    yield from _section("Tone, from 0 (the left-hand word) to 100", table(dimensions, right=[1]))
    yield from _section("Tone, inferred since the guide gives no number", table(inferred))
    # Those that looked like a rule come before general advice.
    unread = sorted(profile.unread, key=lambda one: one.reason == "no check stands for it")
    shown = unread if show_all else unread[: _MOST_SHOWN["Not checked"]]
    rows = [[f"line {one.line}", one_line(one.text, 60), one.reason] for one in shown]
    yield from _section("Not checked", table(rows), len(unread), "--all")


def _how_measured(dimension: "ToneDimension") -> str:
    from coherence_git.features.conduct.voice.profile import FORMALITY

    if dimension.trait == FORMALITY:
        return "by the model"
    return "by cues" if dimension.trait else "only by a judge"
