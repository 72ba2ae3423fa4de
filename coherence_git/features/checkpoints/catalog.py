"""The stored checkpoints, read from front matter alone, so that `status` parses no Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from coherence_git.core.workspace import Workspace
from coherence_git.store.kinds import CheckpointArchiveRecord, CheckpointRecord, DeltaRecord
from coherence_git.store.record import Record, heads
from coherence_git.store.view import StoreView
from coherence_git.util.display import listed
from coherence_git.util.errors import InputError

if TYPE_CHECKING:
    from coherence_git.core.change import CommitChange
    from coherence_git.features.checkpoints.document import Document

TextRecord = CheckpointRecord | DeltaRecord | CheckpointArchiveRecord
"""One of the records that together make a checkpoint's text."""
TEXT_KINDS = (CheckpointRecord.kind, DeltaRecord.kind, CheckpointArchiveRecord.kind)


class CheckpointOutline(NamedTuple):
    """A checkpoint in brief. Each of its records carries one, so that listing checkpoints parses no Markdown."""

    id: str
    created: str
    updated: str
    parent: str | None = None
    status: Literal["active", "archived"] = "active"
    description: str = ""
    problem: str = ""
    scope: str = ""
    state: str = ""
    looks_complete: bool = False
    is_disputed: bool = False
    """Whether concurrent deltas disagree about the Current State or the Next Actions."""
    risky_step: str = ""
    """The first open action, when it sounds risky."""

    @property
    def is_active(self) -> bool:
        return self.status == "active"


class Position(NamedTuple):
    """Where the work stood. The author's time finds the commit again after a rebase."""

    commit: str | None = None
    authored: int = 0
    uncommitted: Mapping[str, str] = MappingProxyType({})
    """A fingerprint of each file whose uncommitted changes have been reported, by path."""

    @staticmethod
    def of(record: TextRecord) -> "Position":
        return Position(record.commit, **record.position) if record.position else Position(record.commit)


class Checkpoint:
    """A stored checkpoint: the records that make its text, in causal order."""

    def __init__(self, records: tuple[TextRecord, ...]) -> None:
        self.records = records

    @property
    def id(self) -> str:
        return self.records[0].subject

    @property
    def is_active(self) -> bool:
        return all(record.outline["status"] == "active" for record in self.records)

    @property
    def positions(self) -> list[Position]:
        return [Position.of(record) for record in self.records]

    @property
    def last_outline(self) -> CheckpointOutline:
        """As its last record saw it, which may not include a concurrent one."""
        return self._completed(CheckpointOutline(**self.records[-1].outline))

    @cached_property
    def outline(self) -> CheckpointOutline:
        if len(heads(self.records)) == 1:
            return self.last_outline
        from coherence_git.features.checkpoints import content

        return self._completed(content.outline(self.document))

    def _completed(self, outline: CheckpointOutline) -> CheckpointOutline:
        """With what only the whole history shows. An imported index's description stands for good."""
        description = self.records[0].description
        if description is None:
            description = outline.description
        return outline._replace(id=self.id, status="active" if self.is_active else "archived", description=description)

    @cached_property
    def document(self) -> "Document":
        from coherence_git.features.checkpoints.records import states

        return states(self.records)[-1]

    def to_bytes(self) -> bytes:
        """The folded text. While it is that of a file which was handed in, that file's very bytes."""
        from coherence_git.store import saved

        text = self.document.text
        for record in reversed(self.records):
            if record.body == text:
                return saved.restore(text, record.saved or {})
        return saved.restore(text, {})


def with_ancestors(chosen: Iterable[TextRecord], history: Sequence[TextRecord]) -> tuple[TextRecord, ...]:
    """The chosen records and all that they follow, in the history's order."""
    keys = {record.key for record in chosen}
    for record in reversed(history):
        if record.key in keys:
            keys.update(record.after)
    return tuple(record for record in history if record.key in keys)


def assemble(history: Sequence[Record], view: StoreView | None) -> Checkpoint | None:
    """A tracked file's edits count where their commits have landed, or where a record that counts builds on them."""
    written = [record for record in history if isinstance(record, TextRecord)]
    records = with_ancestors((each for each in written if view is None or view.counts(each)), written)
    return Checkpoint(records) if records else None


def find(view: StoreView, id: str) -> Checkpoint | None:
    return assemble(view.store.index.history(id), view)


def checkpoints(workspace: Workspace, *, archived: bool = True, everywhere: bool = False) -> list[Checkpoint]:
    """Oldest first: those that count at HEAD, or those of every branch."""
    index = workspace.store.index
    histories = index.histories(index.subjects(CheckpointRecord.kind, ended=None if archived else False)).values()
    found = (assemble(history, None if everywhere else workspace.view) for history in histories)
    kept = (each for each in found if each and (archived or each.is_active))
    return sorted(kept, key=lambda each: (each.last_outline.created, each.records[0].timestamp, each.id))


def resolve(workspace: Workspace, typed: str) -> Checkpoint:
    """By its id or a unique prefix, with or without `chk-`, or by the id of one of its deltas."""
    index = workspace.store.index
    spellings = (typed, f"chk-{typed}")
    matches: list[str] = []
    if typed:
        for spelling in spellings:
            matches += index.ids_starting(spelling, (CheckpointRecord.kind,))
    if exact := [id for id in matches if id in spellings]:
        matches = exact[:1]
    if not matches:
        matches = [record.subject for record in index.with_id(typed)[:1] if isinstance(record, DeltaRecord)]
    if len(matches) > 1:
        raise InputError(f"{typed!r} could be {listed(matches, 5)}", "type more of the id")
    if not matches:
        raise InputError(f"no checkpoint has the id {typed!r}", "see `git coherence checkpoint list`")
    checkpoint = find(workspace.view, matches[0])
    if checkpoint is None:
        raise InputError(f"{matches[0]} was committed on another branch", "switch to that branch, or merge it")
    return checkpoint


def require_active(checkpoint: Checkpoint, refused: str) -> Checkpoint:
    if not checkpoint.is_active:
        remedy = f"carry the work on with `git coherence checkpoint fork {checkpoint.id} NAME`"
        raise InputError(f"{checkpoint.id} is archived, and {refused}", remedy)
    return checkpoint


def days_neglected(change: "CommitChange") -> float | None:
    """Whole days since the most neglected active checkpoint was written to."""
    found = (find(change.view, id) for id in change.view.store.index.subjects(CheckpointRecord.kind))
    written = [max(record.time for record in one.records) for one in found if one and one.is_active]
    return max(0, (change.commit.committed - min(written)).days) if written else None
