"""Adding findings: checking one as it is handed in, storing it, and settling the question that it answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

from coherence_git.core.citations.pinner import Pinner
from coherence_git.core.findings.model import Claim, tags_of
from coherence_git.core.findings.revision import supersession_records
from coherence_git.core.questions.model import Question, QuestionText
from coherence_git.core.questions.queue import Queue, id_for_text, question_record
from coherence_git.core.verdicts.grounds import Grounds
from coherence_git.core.workspace import Workspace
from coherence_git.git.snapshot import CommitSnapshot, Snapshot
from coherence_git.store.kinds import AnswerRecord, ClosureRecord, FindingRecord
from coherence_git.store.origin import Origin
from coherence_git.store.record import Record, derive_id
from coherence_git.store.store import Store
from coherence_git.util.display import markdown_code, markdown_text, one_line
from coherence_git.util.errors import InputError
from coherence_git.util.progress import with_progress
from coherence_git.util.schemas import problems

_REPORTED_FAULTS = 5
_EXAMINED_CLAIMS = 1000
_MANY_FINDINGS = 200


class FindingRefused(InputError):
    """`faults` holds every cause, for an agent that will try again."""

    def __init__(self, faults: Sequence[InputError], where: str = "") -> None:
        self.faults = [str(fault) for fault in faults]
        causes = "; ".join(fault.cause for fault in faults[:_REPORTED_FAULTS])
        more = f" (and {len(faults) - _REPORTED_FAULTS} more)" if len(faults) > _REPORTED_FAULTS else ""
        super().__init__(f"{where}{': ' if where else ''}{causes}{more}", faults[0].remedy)


@dataclass(frozen=True)
class FindingDraft:
    """A finding whose citations have been checked and pinned, but which is not stored yet."""

    summary: str
    claims: tuple[Claim, ...]
    status: str = "complete"
    answers: str | None = None
    supersedes: str | None = None
    sub_questions: tuple[str, ...] = ()
    topic: str | None = None
    given_checks: tuple[Any, ...] = ()
    """Those that its author wrote out, as they are stored."""
    remarks: tuple[str, ...] = ()
    """What its author should hear, such as that a citation seems to be the wrong one."""
    tags: tuple[str, ...] = ()
    """Beyond those that follow from its claims."""

    @cached_property
    def id(self) -> str:
        """From what it says and the text that it cites; not from when, or on which commit, it was written."""
        claims = [
            (normalize("NFC", claim.text), [(str(pin), pin.excerpt or pin.digest or pin.blob) for pin in claim.pins])
            for claim in self.claims
        ]
        summary = normalize("NFC", self.summary)
        return derive_id("f", summary, claims, self.status, self.answers, self.supersedes, *self.given_checks)


def check_finding(
    store: Store, pinner: Pinner, given: Any, where: str = "", queue: Queue | None = None
) -> FindingDraft:
    """The finding, ready to store; or FindingRefused, naming each claim that does not hold.

    With a queue, it may answer a question that has not been stored yet.
    """
    if faults := _uncited_claims(given) or [
        InputError(str(problem), "see `git coherence help finding add`") for problem in problems("finding", given)
    ]:
        raise FindingRefused(faults, where)
    claims = tuple(pin_claim(pinner, number, claim, faults) for number, claim in enumerate(given["claims"], start=1))
    resolvers: dict[str, Callable[[str], str]] = {
        "answers": queue.resolve if queue else lambda typed: store.resolve(typed, "question"),
        "supersedes": lambda typed: store.resolve(typed, "finding"),
    }
    named = {}
    for field, resolve in resolvers.items():
        try:
            named[field] = resolve(given[field]) if given.get(field) else None
        except InputError as fault:
            faults.append(fault)
    if faults:
        raise FindingRefused(faults, where)
    return FindingDraft(
        given["summary"],
        claims,
        given.get("status") or "complete",
        named["answers"],
        named["supersedes"],
        tuple(given.get("sub_questions") or ()),
        given.get("topic"),
        tuple(claim.check.as_stored() for claim in claims if claim.check),
    )


def with_grounds(grounds: Grounds, draft: FindingDraft, where: str = "") -> FindingDraft:
    """With the check and the uses of each claim. FindingRefused if a check that was given fails."""
    claims, faults = [], []
    for number, claim in enumerate(draft.claims, start=1):
        try:
            claims.append(grounds.added_to(claim, draft.summary if len(draft.claims) == 1 else ""))
        except InputError as fault:
            faults.append(InputError(f"{_claim_name(number, {'text': claim.text})}: {fault.cause}", fault.remedy))
    if faults:
        raise FindingRefused(faults, where)
    return replace(draft, claims=tuple(claims), remarks=tuple(grounds.take_remarks()))


def pin_claim(pinner: Pinner, number: int, claim: Mapping[str, Any], faults: list[InputError]) -> Claim:
    """The claim with the sources that hold. What is wrong with the others is added to `faults`."""
    pins = []
    for source in claim["sources"]:
        citation, quote = (source, None) if isinstance(source, str) else (source["cite"], source.get("quote"))
        try:
            pins.append(pinner.pin(citation, quote))
        except InputError as fault:
            faults.append(InputError(f"{_claim_name(number, claim)}: {fault.cause}", fault.remedy))
    check = None
    if claim.get("check") is not None:
        from coherence_git.core.verdicts.claim_checks import given_check

        try:
            check = given_check(claim["check"])
        except InputError as fault:
            faults.append(InputError(f"{_claim_name(number, claim)}: {fault.cause}", fault.remedy))
    return Claim(claim["text"], tuple(dict.fromkeys(pins)), check)


def _uncited_claims(given: Any) -> list[InputError]:
    """The commonest mistake gets better words than the schema would give it."""
    claims = given.get("claims") if isinstance(given, dict) else None
    return [
        InputError(f"{_claim_name(number, claim)} has no citation", "add one, such as PATH:FIRST-LAST")
        for number, claim in enumerate(claims[:_EXAMINED_CLAIMS] if isinstance(claims, list) else (), start=1)
        if isinstance(claim, dict) and not claim.get("sources")
    ]


def _claim_name(number: int, claim: Mapping[str, Any]) -> str:
    return f'claim {number} ("{one_line(str(claim.get("text", "")), 80)}")'


class Stored(NamedTuple):
    """The id of something that was handed in, and whether the store lacked it."""

    id: str
    is_new: bool
    remarks: Sequence[str] = ()


def pinner_for(workspace: Workspace, at: str | None = None, *, allow_ignored: bool = False) -> Pinner:
    """Reads lines at a commit, or with none in the working tree."""
    return Pinner(workspace.store, _files_at(workspace, at), allow_ignored=allow_ignored)


def _files_at(workspace: Workspace, at: str | None) -> Snapshot:
    return CommitSnapshot(workspace.repo, at) if at else workspace.working_files()


def add_findings(
    workspace: Workspace, given: Iterable[tuple[str, Any]], *, at: str | None = None, allow_ignored: bool = False
) -> list[Stored]:
    """Check findings, each given with where it came from, and store all or none."""
    workspace.require_store()
    pinner, queue = pinner_for(workspace, at, allow_ignored=allow_ignored), Queue.at_head(workspace)
    grounds = Grounds(workspace.store, pinner.snapshot)
    pinned: list[tuple[str, FindingDraft]] = []
    for where, finding in given:
        pinned.append((where, check_finding(workspace.store, pinner, finding, where, queue)))
        if len(pinned) == _MANY_FINDINGS:
            pinner.expect_many()
    # In the order of the cited files, so that each is parsed once.
    order = sorted(range(len(pinned)), key=lambda position: pinned[position][1].claims[0].pins[0].target)
    drafts = [draft for _, draft in pinned]
    for position in with_progress(order, "Reading the cited code"):
        where, draft = pinned[position]
        drafts[position] = with_grounds(grounds, draft, where)
    return store_findings(workspace, drafts, workspace.origin(at), at=at)


def store_findings(
    workspace: Workspace,
    drafts: Sequence[FindingDraft],
    origin: Origin,
    *,
    at: str | None = None,
    attempt: str | None = None,
) -> list[Stored]:
    """Each becomes a commit of its own. `attempt` is the key of the attempt that produced them."""
    files = _files_at(workspace, at)
    stored = []
    with workspace.write() as transaction:
        # Found before anything is added: storing one finding can close, or regroup, a question that another answers.
        queue = Queue.at_head(workspace)
        for question in queue.load(draft.answers for draft in drafts if draft.answers):
            transaction.commit(f"Question: {question.text}", question.unstored)
        for draft in with_progress(drafts, "Storing findings"):
            id = draft.id
            is_new = not workspace.store.index.with_id(id)
            if is_new:
                transaction.commit(f"Finding: {draft.summary}", _records_for(workspace, origin, files, draft, attempt))
            stored.append(Stored(id, is_new, draft.remarks))
    return stored


def _records_for(
    workspace: Workspace, origin: Origin, files: Snapshot, draft: FindingDraft, attempt: str | None
) -> Iterator[Record]:
    finding = finding_record(origin, draft)
    yield finding
    question = Queue.recorded(workspace).find(draft.answers) if draft.answers else None
    if question:
        is_complete = draft.status == "complete"
        outcome = {"finding": finding.id, "status": draft.status, "attempt": attempt, "final": is_complete or None}
        yield origin.event(AnswerRecord, question.history, draft.summary, **outcome)
        if is_complete:
            yield from _consequences(workspace, origin, question, finding.id)
    if draft.supersedes:
        cited = [pin for claim in draft.claims for pin in claim.pins]
        yield from supersession_records(workspace, origin, files, draft.supersedes, finding.id, cited)
    for text in draft.sub_questions:
        id = id_for_text(text)
        if not workspace.store.index.with_id(id):
            why = f"It came up in {finding.id}: {draft.summary}"
            wording = QuestionText(
                text, why, "Start from what that finding cites.", question.priority if question else "medium"
            )
            named = [path for path in finding.paths if path.rpartition("/")[2] in text]
            yield question_record(origin, id, "follow-up", wording, paths=named, raised_by=finding.id)


def finding_record(
    origin: Origin,
    draft: FindingDraft,
    *,
    id: str | None = None,
    body: str | None = None,
    imported: str | None = None,
    is_noted: bool = True,
) -> FindingRecord:
    claims = "".join(
        f"- {markdown_text(claim.text)} ({', '.join(markdown_code(str(pin)) for pin in claim.pins)})\n"
        for claim in draft.claims
    )
    pins = [pin for claim in draft.claims for pin in claim.pins]
    first = next((pin for pin in pins if pin.kind == "file"), None)
    note = {
        "path": first and first.target,
        "lines": first and first.lines,
        "citations": list(dict.fromkeys(map(str, pins))),
        "answers": draft.answers,
    }
    return origin.record(
        FindingRecord,
        id or draft.id,
        draft.summary,
        imported=imported,
        body=body or f"# {markdown_text(draft.summary)}\n\n{claims}",
        status=draft.status,
        claims=[claim.as_stored() for claim in draft.claims],
        answers=draft.answers,
        supersedes=draft.supersedes,
        sub_questions=draft.sub_questions or None,
        topic=draft.topic,
        note={name: value for name, value in note.items() if value} if is_noted else None,
        **tags_of(draft.claims, draft.tags),
    )


def close_question(workspace: Workspace, typed: str, reason: str) -> tuple[Question, bool]:
    """Returns the question, and whether this closed it."""
    if not reason.strip():
        raise InputError("the reason is empty", "say why the question needs no answer")
    workspace.require_store()
    queue, origin = Queue.at_head(workspace), workspace.origin()
    with workspace.write() as transaction:
        question = queue.find(typed)
        if question.is_waiting:
            closure = origin.event(ClosureRecord, question.history, reason, final=True, note={})
            records = [*question.unstored, closure, *_consequences(workspace, origin, question, None)]
            transaction.commit(f"Close {question.id}: {reason}", records)
    return queue.find(question.id), question.is_waiting


def _consequences(workspace: Workspace, origin: Origin, question: Question, answer: str | None) -> Iterator[Record]:
    for feature in workspace.features:
        if question.is_waiting and feature.on_question_settled:
            yield from feature.on_question_settled(workspace, origin, question, answer)
