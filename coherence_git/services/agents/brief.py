"""The brief: what somebody starting work here should know, checked against the working tree and held to a budget."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from coherence_git import __version__
from coherence_git.core.citations.checker import CitationChecker
from coherence_git.core.citations.places import is_within
from coherence_git.core.citations.typed import read_place
from coherence_git.core.findings.built_in import live_built_in
from coherence_git.core.findings.catalog import live_findings
from coherence_git.core.findings.check import CheckedFinding, check_findings
from coherence_git.core.findings.lookup import check_near
from coherence_git.core.findings.summary import Summary, summary_at, version_of
from coherence_git.core.workspace import Workspace
from coherence_git.features.docs.instructions import stale_instructions
from coherence_git.features.sentinel.status import corrections, protections
from coherence_git.git.objects import MissingObject
from coherence_git.git.snapshot import CommitSnapshot, Snapshot
from coherence_git.services.agents.context_text import (
    FRAME,
    HOLDS,
    STALE,
    TOUCHED,
    UNCHECKED,
    ContextItem,
    ItemGroup,
    finding_forms,
    fit,
    heading_for,
    question_line,
    render,
)
from coherence_git.services.agents.ranking import interleave
from coherence_git.store.kinds import BlockerRecord, CommitmentRecord
from coherence_git.store.queries import computed_findings, findings_citing
from coherence_git.store.record import only
from coherence_git.util.display import markdown_block, one_line
from coherence_git.util.errors import InputError

DEFAULT_BUDGET = 8000
_CORRECTIONS, _CHECKPOINT, _BLOCKERS = "Corrections that stand", "Current checkpoint", "Blockers"
_COMMITMENTS, _QUESTION = "Open commitments", "Next question"
_PROTECTED = "Protected paths"
_INSTRUCTIONS = "Lines of your instructions that the code no longer bears out"
_PRINTED_ORDER = (
    _INSTRUCTIONS,
    _PROTECTED,
    _CORRECTIONS,
    _CHECKPOINT,
    HOLDS,
    TOUCHED,
    STALE,
    UNCHECKED,
    _BLOCKERS,
    _COMMITMENTS,
    _QUESTION,
)
_FOOTER = "\nMore: `git coherence show ID`, `why PATH`, `search TEXT`.\n"
_SELECTION = "\nSome findings are left out."
_UNCITED = "\nNo finding cites what you named."
_NOTHING = "\nNothing is recorded that bears on this yet.\n"
# Judging is most of a brief's cost, so it takes only about as many findings as could be shown.
_CHARACTERS_PER_FINDING = 400
_MAX_STALE_ELSEWHERE = 5
_MAX_LEDGER_ENTRIES = 20
_RECENT_COMMITS = 5
_MAX_PATHS = 200


class Brief(NamedTuple):
    """A brief's text, and what went into it."""

    text: str
    paths: Sequence[str]
    """The files and folders that it is about."""
    shown: dict[str, dict[str, str]]
    """For each heading, the text of each id under it."""
    findings: Sequence[CheckedFinding]

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "paths": list(self.paths),
            "checkpoint": next(iter(self.shown[_CHECKPOINT]), None),
            "findings": [checked.as_json() for checked in self.findings if not checked.is_alarm],
            "stale": [checked.as_json() for checked in self.findings if checked.is_alarm],
            "stale_instructions": list(self.shown[_INSTRUCTIONS]),
            "blockers": list(self.shown[_BLOCKERS]),
            "commitments": list(self.shown[_COMMITMENTS]),
            "question": next(iter(self.shown[_QUESTION]), None),
        }

    @property
    def is_empty(self) -> bool:
        return not any(self.shown.values())


def brief(
    workspace: Workspace, places: Sequence[str] = (), budget: int = DEFAULT_BUDGET, working: Snapshot | None = None
) -> Brief:
    """About these files, folders or lines, as the user typed them; with none, about the work in progress."""
    if budget < 1:
        raise InputError(f"a budget of {budget} characters holds nothing", "give a positive number")
    share = 0.3 if places else 0.5
    checkpoint, planned = _checkpoint(workspace, int(budget * share))
    checker = CitationChecker(workspace.view, working or workspace.working_files())
    most = 3 + budget // _CHARACTERS_PER_FINDING
    summary = summary_at(workspace.view)
    if places:
        paths, ids = _about_places(workspace, checker, summary, places, most)
    else:
        paths, ids = _about_work(workspace, checker.snapshot, summary, planned, most)
    ids = _built_in_last(workspace, ids, paths if places else None)
    stale_elsewhere = [id for id in reversed(summary.alarms) if id not in ids[:most]]
    findings = _judged(checker, ids[:most], stale_elsewhere[:_MAX_STALE_ELSEWHERE])

    def findings_under(heading: str, share: float) -> ItemGroup:
        under = (checked for checked in findings if heading_for(checked) == heading)
        items = [ContextItem(checked.finding.id, finding_forms(checked, paths if places else ())) for checked in under]
        return ItemGroup(heading, items, share)

    sections = [
        findings_under(HOLDS, 0.4),
        findings_under(TOUCHED, 0.15),
        ItemGroup(_CORRECTIONS, _sentences(corrections(workspace)), 0.15),
        findings_under(STALE, 0.15),
        ItemGroup(_BLOCKERS, _ledger_items(workspace, BlockerRecord), 0.1),
        ItemGroup(_QUESTION, _next_question(workspace), 0.1),
        ItemGroup(_COMMITMENTS, _ledger_items(workspace, CommitmentRecord), 0.05),
        findings_under(UNCHECKED, 0.05),
    ]
    sections.insert(4 if places else 0, ItemGroup(_CHECKPOINT, checkpoint))
    sections.insert(0, ItemGroup(_PROTECTED, _sentences(protections(workspace)), 0.1))
    sections.insert(1, ItemGroup(_INSTRUCTIONS, _stale_instructions(workspace, checker.snapshot), 0.15))
    has_footer = budget > 10 * len(_FOOTER)
    is_uncited = bool(places) and not ids
    remark = _UNCITED if is_uncited else _SELECTION
    room = budget - len(FRAME) - 1
    if has_footer:
        room -= len(remark + _FOOTER)
    fitted = fit(sections, room)
    shown = {heading: fitted[heading] for heading in _PRINTED_ORDER}

    body = render(shown)
    if not any(section.items for section in sections):
        body = _NOTHING
    elif has_footer:
        left_out = set(ids).difference(*shown.values())
        if is_uncited or left_out:
            body += remark
        body += _FOOTER
    text = f"{FRAME}\n{body}"[: budget - 1].rstrip("\n") + "\n"
    shown_findings = [checked for checked in findings if checked.finding.id in shown[heading_for(checked)]]
    return Brief(text, paths, shown, shown_findings)


def _sentences(texts: Sequence[str]) -> list[ContextItem]:
    return [ContextItem(text, [f"- {one_line(text, 400)}"]) for text in texts]


def _stale_instructions(workspace: Workspace, working: Snapshot) -> list[ContextItem]:
    """One item for each line. A check that cannot be made here must not cost the rest of the brief."""
    by_line: dict[str, list[str]] = {}
    with suppress(InputError, MissingObject):
        for problem in stale_instructions(workspace, working):
            by_line.setdefault(f"{problem.path}:{problem.line}", []).append(problem.message)
    return [
        ContextItem(place, [f"- {one_line(place + ': ' + '; '.join(messages), width)}" for width in (400, 120)])
        for place, messages in by_line.items()
    ]


def _about_places(
    workspace: Workspace, checker: CitationChecker, summary: Summary, places: Sequence[str], most: int
) -> tuple[list[str], list[str]]:
    """The paths that these places name, and the ids of the findings about them, most relevant first."""
    paths, rankings = [], []
    for place in places:
        path, lines = read_place(workspace.repo, checker.snapshot, place)
        if lines:
            # Only judging shows which findings are on these lines now.
            near = sorted(check_near(checker, [path]), key=lambda checked: not checked.touching(path, lines))
            ids = [checked.finding.id for checked in near]
        else:
            ids = _citing(workspace, summary, path, 2 * most)
        paths.append(path)
        rankings.append(ids)
    return paths, interleave(rankings)


def _about_work(
    workspace: Workspace, working: Snapshot, summary: Summary, planned: Sequence[str], most: int
) -> tuple[list[str], list[str]]:
    """The paths in progress, and the ids of findings: those about them, then the newest."""
    paths = _paths_in_progress(workspace, working, planned)
    rankings = (_citing(workspace, summary, path, most) for path in paths)
    near = interleave(islice(filter(None, rankings), most))
    computed = computed_findings(workspace.store.index)
    newest = workspace.store.index.subjects("finding", newest=most // 3 + len(computed))[::-1]
    newest = [id for id in newest if id not in computed][: most // 3]
    revived = summary.revived[::-1][: most // 3]
    return paths, list(dict.fromkeys([*near, *newest, *revived]))


def _built_in_last(workspace: Workspace, ids: Sequence[str], paths: Sequence[str] | None) -> list[str]:
    """The findings of people and agents, and then the built-in ones that cite these paths, or with None all of them."""
    computed = computed_findings(workspace.store.index)
    built_in = [
        finding.id
        for finding in (live_built_in(workspace.view) if computed else ())
        if paths is None or any(is_within(cited, path) for cited in finding.record.paths for path in paths)
    ]
    built_in.sort(key=lambda id: id not in ids)
    return [*(id for id in ids if id not in computed), *built_in]


def _citing(workspace: Workspace, summary: Summary, path: str, most: int) -> list[str]:
    cited_there = findings_citing(workspace.store.index, path, most, summary.revived)
    return list(dict.fromkeys([*cited_there, *summary.moved_into(path)]))


def _judged(checker: CitationChecker, ids: Sequence[str], stale_at_head: Sequence[str]) -> list[CheckedFinding]:
    """These findings, and those from elsewhere in the repository that are stale in the working tree too."""
    results = check_findings(checker, live_findings(checker.view, [*ids, *stale_at_head], files=checker.snapshot))
    results = [checked for checked in results if not checked.awaits_renewal]
    return [checked for checked in results if checked.is_alarm or checked.finding.id not in stale_at_head]


def _checkpoint(workspace: Workspace, characters: int) -> tuple[list[ContextItem], list[str]]:
    """With the files that it names. Cached, because folding a checkpoint takes a Markdown parser."""
    index = workspace.store.index
    if not index.count("checkpoint"):
        return [], []
    choices = workspace.state_folder / "current-checkpoints.json"
    chosen = choices.read_text(errors="replace") if choices.is_file() else ""
    version = [__version__, *workspace.head, index.last_seq(), chosen]
    cached = index.recall("brief", f"checkpoint {characters}")
    if not cached or cached["version"] != version:
        items, paths = _read_checkpoint(workspace, characters)
        cached = {"version": version, "items": items, "paths": paths}
        index.remember("brief", {f"checkpoint {characters}": cached})
    return [ContextItem(*item) for item in cached["items"]], cached["paths"]


def _read_checkpoint(workspace: Workspace, characters: int) -> tuple[list[ContextItem], list[str]]:
    from coherence_git.features.checkpoints import content, current, recall

    checkpoint, trimmed = current.current(workspace), recall.resume(workspace, characters)
    if checkpoint is None or trimmed is None:
        return [], []
    whole = [markdown_block(trimmed.text.strip(), "markdown")] if checkpoint.id in trimmed.text else []
    pointer = f"- {checkpoint.id}: see `git coherence checkpoint show`"
    return [ContextItem(checkpoint.id, [*whole, pointer])], sorted(content.named_paths(checkpoint.document))


def _ledger_items(workspace: Workspace, kind: type[BlockerRecord | CommitmentRecord]) -> list[ContextItem]:
    """The soonest due first, and then the newest."""
    index = workspace.store.index
    histories = index.histories(index.subjects(kind.kind, newest=_MAX_LEDGER_ENTRIES)[::-1]).values()
    records = [only(kind, history)[0] for history in histories]
    due_dates = {record.id: record.due for record in only(CommitmentRecord, records) if record.due}
    items = []
    for record in sorted(records, key=lambda record: due_dates.get(record.id, "9999")):
        due = f" (due {one_line(due_dates[record.id])})" if record.id in due_dates else ""
        items.append(
            ContextItem(record.id, [f"- {record.id} {one_line(record.summary, width)}{due}" for width in (300, 80)])
        )
    return items


def _next_question(workspace: Workspace) -> list[ContextItem]:
    """Cached, because ranking the queue reads all of it."""
    index = workspace.store.index
    version = [*version_of(workspace.view), workspace.settings.values.get("questions")]
    cached = index.recall("brief", "question")
    # An answer whose code has not landed at HEAD still counts while the working tree has that code.
    if not cached or cached["version"] != version or cached["is_reopened"]:
        from coherence_git.core.questions.queue import Queue

        first = Queue.at_head(workspace).open()[:1]
        items = [(one.id, [question_line(one, width) for width in (300, 80)]) for one in first]
        cached = {"version": version, "items": items, "is_reopened": any(one.void_answers for one in first)}
        index.remember("brief", {"question": cached})
    return [ContextItem(*item) for item in cached["items"]]


def _paths_in_progress(workspace: Workspace, working: Snapshot, planned: Sequence[str]) -> list[str]:
    """Files with uncommitted changes, then those that the checkpoint names, then those of the last few commits."""
    repo, commit = workspace.repo, workspace.head.commit
    if commit is None:
        return list(planned)
    logged, recent = workspace.store.index.recall("brief", "recent paths") or (None, [])
    if logged != commit:
        recent = CommitSnapshot(repo, commit).recently_changed(_RECENT_COMMITS)
        workspace.store.index.remember("brief", {"recent paths": (commit, recent[:_MAX_PATHS])})
    return [path for path in dict.fromkeys([*working.edited(), *planned, *recent[:_MAX_PATHS]]) if path][:_MAX_PATHS]
