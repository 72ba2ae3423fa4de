"""The `checkpoints/` folder that people keep by hand: reading one in, and writing one out."""

import base64
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from coherence_git.core.import_filter import ImportFilter
from coherence_git.core.workspace import Workspace
from coherence_git.features.checkpoints import (
    catalog,
    content,
    current,
    evaluation,
    index,
    records,
    validation,
    work,
    write,
)
from coherence_git.features.checkpoints import document as doc
from coherence_git.features.checkpoints.catalog import Checkpoint, TextRecord
from coherence_git.features.checkpoints.document import Document
from coherence_git.features.checkpoints.index import IndexEntry
from coherence_git.features.checkpoints.tracked import is_in_archive
from coherence_git.store.kinds import CheckpointFileRecord
from coherence_git.store.record import derive_id, in_causal_order, only
from coherence_git.text.encoding import decode_text
from coherence_git.util.display import one_line
from coherence_git.util.errors import InputError

FOLDER = "checkpoints"
INDEX = "active/INDEX.md"
MARKER = "archive/.archive-marker"


def _locate(folder: Path) -> Path | None:
    """The checkpoints folder that this is, or that it holds."""
    for candidate in (folder / FOLDER, folder / ".claude" / FOLDER):
        if candidate.is_dir():
            return candidate
    has_some = any(any(folder.glob(pattern)) for pattern in ("chk-*.md", "active/chk-*.md", "archive/chk-*.md"))
    return folder if has_some or folder.resolve().name == FOLDER else None


def import_folder(workspace: Workspace, top: Path, warn: Callable[[str], None], wanted: ImportFilter) -> dict[str, int]:
    """Store every file of the checkpoints folder, and count what was new. `warn` hears of those that are not valid."""
    folder = _locate(top)
    if folder is None:
        return {}
    files = {file.relative_to(folder).as_posix(): wanted.read(file) for file in wanted.files_in(folder)}
    added = 0
    documents: dict[str, Document] = {}
    entries: dict[str, IndexEntry] = {}
    for name, data in files.items():
        try:
            if PurePosixPath(name).name == "INDEX.md":
                entries |= index.read_entries(doc.parse(decode_text(data, name)))
            elif name.lower().endswith(".md"):
                documents[name] = validation.require_valid(data, name)[0]
        except InputError as error:
            warn(f"kept as a plain file: {error}")
    in_order = sorted(documents, key=lambda name: (is_in_archive(name), content.outline(documents[name]).updated, name))
    latest = {documents[name].id: name for name in in_order}
    for name in (each for each in in_order if each not in latest.values()):
        warn(f"kept as a plain file: {name} is an earlier version of {latest[documents[name].id]}")
    with workspace.write() as transaction:
        stored = set()
        for id, name in latest.items():
            known = catalog.find(workspace.view, id)
            if known and write.is_recorded(known, documents[name], is_in_archive(name)):
                stored.add(name)
            elif known and not known.is_active:
                warn(f"kept as a plain file: {name} differs from {id}, which is archived")
            else:
                entry = entries.get(id, IndexEntry())
                record = _record(workspace, known, documents[name], files[name], name, entry)
                added += len(transaction.commit(records.commit_subject(record), [record]))
                stored.add(name)
        plain = (_plain_file(workspace, name, data) for name, data in files.items() if name not in stored)
        others = len(transaction.commit(f"Keep the other files of {FOLDER}/", filter(None, plain)))
    _choose_current(workspace, [documents[name] for name in latest.values()])
    # Beside the real folder, which a link that was left out must not choose.
    beside = folder.resolve().parent / evaluation.EVAL_FOLDER
    evaluations = (
        0 if wanted.left_out.get(str(folder)) else evaluation.import_evaluations(workspace, beside, warn, wanted)
    )
    return {"checkpoints": added, "checkpoint_files": others, "evaluations": evaluations}


def _record(
    workspace: Workspace, known: Checkpoint | None, document: Document, data: bytes, name: str, entry: IndexEntry
) -> TextRecord:
    """What a hand-kept index says of the checkpoint stands in for what would be generated."""
    outline = content.outline(document)
    return records.whole_file(
        workspace.origin(),
        document,
        data,
        write.seen_by(known, document) if known else (),
        archived=is_in_archive(name),
        summary=f"Imported from {name}",
        outline=outline._replace(
            problem=outline.problem if entry.problem is None else entry.problem,
            scope=outline.scope if entry.scope is None else entry.scope,
            state=outline.state if entry.status is None else entry.status,
        ),
        position=work.position(workspace.repo, workspace.head),
        description=entry.description,
        file=None if known else PurePosixPath(name).name,
    )


def _plain_file(workspace: Workspace, name: str, data: bytes) -> CheckpointFileRecord | None:
    """The record for a file that is no checkpoint, or None when the store has these bytes."""
    id = derive_id("cf", name)
    history = only(CheckpointFileRecord, workspace.store.index.history(id))
    if history and _content(history[-1]) == data:
        return None
    try:
        body, encoded = data.decode(), None
    except UnicodeDecodeError:
        body, encoded = "", base64.b64encode(data).decode()
    summary = one_line(f"{FOLDER}/{name}", 200)
    return workspace.origin().record(
        CheckpointFileRecord, id, summary, body=body, after=history, name=name, base64=encoded
    )


def _content(record: CheckpointFileRecord) -> bytes:
    return base64.b64decode(record.base64) if record.base64 else record.body.encode()


def _choose_current(workspace: Workspace, documents: list[Document]) -> None:
    active = [each for each in documents if (known := catalog.find(workspace.view, each.id)) and known.is_active]
    marked = [each for each in active if str(each.fields.get("status")).lower() == "current"] or active
    if len(marked) == 1 and current.current(workspace) is None:
        current.choose(workspace, marked[0].id)


def export_files(workspace: Workspace) -> Iterator[tuple[str, bytes]]:
    """`checkpoints/` and `eval/` by path; nothing when there are no checkpoints."""
    checkpoints = catalog.checkpoints(workspace)
    plain = in_causal_order(workspace.store.index.of_kind(CheckpointFileRecord))
    if not (checkpoints or plain):
        return
    files = {MARKER: b"These checkpoints are history. Do not resume work from them.\n"}
    files |= {each.name: _content(each) for each in plain if PurePosixPath(each.name).name != "INDEX.md"}
    files[INDEX] = index.render([each.outline for each in checkpoints], limit=None).encode()
    named = {INDEX}
    for checkpoint in checkpoints:
        place = "active" if checkpoint.is_active else "archive"
        first = checkpoint.records[0]
        candidates = [f"{place}/{each}" for each in (first.file, f"{checkpoint.id}.md", f"{first.key}.md") if each]
        name = next(path for path in candidates if path not in named)
        named.add(name)
        files[name] = checkpoint.to_bytes()
    yield from ((f"{FOLDER}/{name}", data) for name, data in files.items())
    yield from evaluation.export_evaluations(workspace)
