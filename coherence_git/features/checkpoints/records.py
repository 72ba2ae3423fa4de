"""The records that make a checkpoint's text, and the fold that gives the text back."""

from collections.abc import Mapping, Sequence

from coherence_git.features.checkpoints import content, delta, markdown, merge
from coherence_git.features.checkpoints import document as doc
from coherence_git.features.checkpoints.catalog import Checkpoint, CheckpointOutline, Position, TextRecord
from coherence_git.features.checkpoints.document import Document, parse, stamp
from coherence_git.store import saved
from coherence_git.store.kinds import CheckpointArchiveRecord, CheckpointRecord, DeltaRecord
from coherence_git.store.origin import Origin
from coherence_git.store.record import derive_id
from coherence_git.util.display import one_line

_NOTHING = Document("", "", ())
_SUMMARY_WIDTH = 200


def states(records: Sequence[TextRecord]) -> list[Document]:
    """The text after each record. They are given in causal order.

    Each record is an edit of the text that its author saw, and is merged into the text that the earlier ones left.
    """
    # A set of records is a number with a bit for each, by its position.
    texts: dict[int, Document] = {0: _NOTHING}
    edits: list[tuple[Document, Document]] = []
    with_ancestors: dict[str, int] = {}

    def text_of(wanted: int) -> Document:
        if wanted in texts:
            return texts[wanted]
        done = 0
        for position in range(wanted.bit_length()):
            bit = 1 << position
            if wanted & bit:
                before = texts[done]
                done |= bit
                if done not in texts:
                    base, edited = edits[position]
                    texts[done] = merge.keep_history(before, merge.merge(base, before, edited))
        return texts[wanted]

    folded = []
    so_far = 0
    for position, record in enumerate(records):
        seen = 0
        for key in record.after:
            seen |= with_ancestors.get(key, 0)
        bit = 1 << position
        with_ancestors[record.key] = seen | bit
        so_far |= bit
        base = text_of(seen)
        edits.append((base, merge.keep_history(base, _edited(base, record))))
        folded.append(text_of(so_far))
    return folded


def _edited(base: Document, record: TextRecord) -> Document:
    if record.change:
        return delta.apply(base, delta.Delta.from_stored(record.change))
    if record.completion:
        return delta.complete(base, **record.completion)
    return parse(record.body)


def whole_file(
    origin: Origin,
    document: Document,
    data: bytes,
    follows: Sequence[TextRecord],
    *,
    archived: bool = False,
    summary: str = "",
    outline: CheckpointOutline | None = None,
    position: Position | None = None,
    path: str | None = None,
    **fields: object,
) -> TextRecord:
    """A new checkpoint when it follows nothing; else a delta or its archiving, given as the complete text."""
    outline = outline or content.outline(document)
    if archived:
        outline = outline._replace(status="archived")
    kind: type[TextRecord]
    if not follows:
        kind, summary = CheckpointRecord, outline.description
    else:
        outline = outline._replace(updated=max(outline.updated, stamp(origin.time)))
        kind = DeltaRecord if outline.is_active else CheckpointArchiveRecord
        summary = content.completion(document).outcome or summary or "Edited"
    fields["saved"] = saved.describe(data, document.text) or None
    return _record(origin, kind, outline, summary, document.text, follows, fields, position, path)


def change(origin: Origin, checkpoint: Checkpoint, edit: delta.Delta, position: Position) -> TextRecord:
    """A delta that holds only what changed."""
    outline = content.outline(delta.apply(checkpoint.document, edit))
    body, fields = delta.section(edit).text, {"change": edit.as_stored()}
    return _record(origin, DeltaRecord, outline, edit.summary, body, checkpoint.records, fields, position)


def archive(origin: Origin, checkpoint: Checkpoint, outcome: str, learnings: str) -> TextRecord:
    """The record that adds the Completion section."""
    completion = {"outcome": outcome, "learnings": learnings, "time": stamp(origin.time)}
    document = delta.complete(checkpoint.document, **completion)
    outline, body = content.outline(document), document.content(doc.COMPLETION) + "\n"
    fields = {"completion": completion}
    return _record(origin, CheckpointArchiveRecord, outline, outcome, body, checkpoint.records, fields)


def commit_subject(record: TextRecord) -> str:
    verbs = {CheckpointRecord: "Checkpoint", DeltaRecord: "Delta to", CheckpointArchiveRecord: "Archive"}
    return f"{verbs[type(record)]} {record.subject}: {record.summary}"


def _record(
    origin: Origin,
    kind: type[TextRecord],
    outline: CheckpointOutline,
    summary: str,
    body: str,
    follows: Sequence[TextRecord],
    fields: Mapping[str, object],
    position: Position | None = None,
    path: str | None = None,
) -> TextRecord:
    id, of = outline.id, None
    if kind is DeltaRecord:
        earlier = sorted(record.key for record in follows)
        id, of = derive_id("cd", outline.id, earlier, body, fields.get("change")), outline.id
    note = {"checkpoint": outline.id}
    if path:
        note["path"] = path
    # A committed file is archived only on the branches that have the commit.
    is_final = not outline.is_active and not origin.auto
    return origin.record(
        kind,
        id,
        one_line(markdown.plain(summary), _SUMMARY_WIDTH) or kind.kind,
        body=body,
        after=follows,
        of=of,
        outline=outline._asdict(),
        position={"authored": position.authored, "uncommitted": dict(position.uncommitted)} if position else None,
        final=is_final or None,
        note=note,
        **fields,
    )
