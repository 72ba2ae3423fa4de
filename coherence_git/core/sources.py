"""Source material: meeting notes, transcripts and screenshots, kept whole and never changed."""

import base64
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from coherence_git.core.change import Change, CommitChange, origin_of
from coherence_git.core.diagnostic import Category, Diagnostic
from coherence_git.core.questions.concerns import Concern, ConcernSet, Topic, concerns_of, reconcile
from coherence_git.core.questions.model import QuestionText
from coherence_git.core.questions.queue import Queue
from coherence_git.core.surface import SurfaceSettings
from coherence_git.core.workspace import Workspace
from coherence_git.git import lfs
from coherence_git.git.history import FileChange
from coherence_git.git.objects import Unreadable, count_lines
from coherence_git.git.published import Encrypted, is_ciphertext, publishable
from coherence_git.git.repository import Repository
from coherence_git.store import saved
from coherence_git.store.index import Index
from coherence_git.store.kinds import QuestionRecord, SourceRecord
from coherence_git.store.origin import Origin
from coherence_git.store.record import Record, derive_id, only
from coherence_git.store.secrets import refuse_secret_bytes, refuse_secrets
from coherence_git.text.encoding import decode_text
from coherence_git.util.digests import hex_digest
from coherence_git.util.display import counted, listed
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB, check_size

MAX_SOURCE_BYTES = 5 * MIB
SKIPPED = Category("skipped", "warning", "Source material that cannot be kept", "No finding can cite it as it is.")
SOURCE = Category("source", "notice", "New source material", "A finding cites it as `source:ID:FIRST-LAST`.")


@dataclass(frozen=True)
class SourceMaterial:
    """A piece of source material, such as meeting notes."""

    record: SourceRecord
    status: Literal["new", "ingested"]
    """Ingested once a finding cites it, or its question has been answered or closed."""

    def content(self) -> bytes:
        """The bytes that were handed in."""
        if self.record.binary:
            return base64.b64decode(self.record.body)
        return saved.restore(self.record.body, self.record.front.get("saved", {}))

    def as_json(self) -> dict[str, Any]:
        record = self.record
        details = {"lines": record.lines, "added": record.timestamp, "author": record.author}
        return {"id": record.id, "name": record.name, "status": self.status, "paths": list(record.paths), **details}


def source_record(
    origin: Origin,
    name: str,
    data: bytes,
    path: str | None = None,
    *,
    allow_secrets: bool = False,
    ingested: bool = False,
) -> SourceRecord:
    """Its id follows the text, so the same material is one source however it was saved or named."""
    check_size(len(data), name, MAX_SOURCE_BYTES)
    try:
        body = decode_text(data, name)
        lines: int | None = count_lines(body.encode())
    except InputError:
        body, lines = base64.encodebytes(data).decode(), None
    if not body.strip():
        raise InputError(f"{name} is empty", "there is nothing to keep")
    check_size(len(body.encode()) if lines else len(data), name, MAX_SOURCE_BYTES)
    if not allow_secrets:
        refuse_secrets(body if lines else "", path or name)
        refuse_secret_bytes(data, path or name)
    return origin.record(
        SourceRecord,
        derive_id("s", hex_digest(body.encode())),
        f"New source material: {name} ({counted(lines, 'line') if lines else counted(len(data), 'byte')})",
        body=body,
        name=name,
        lines=lines,
        binary=lines is None or None,
        saved=(lines and saved.describe(data, body)) or None,
        ingested=ingested or None,
        paths=[path] if path else None,
        note={"path": path} if path else {},
    )


def list_sources(index: Index, ids: Sequence[str] | None = None) -> list[SourceMaterial]:
    histories = index.histories(index.subjects("source") if ids is None else ids)
    records = [record for history in histories.values() for record in only(SourceRecord, history)[:1]]
    return [SourceMaterial(record, "ingested" if _is_ingested(index, record) else "new") for record in records]


def _is_ingested(index: Index, source: SourceRecord) -> bool:
    is_settled = any(index.has_ended(question.id) for question in index.tagged(QuestionRecord, [source.id]))
    return is_settled or bool(source.ingested or index.subjects_tagged("finding", [source.id]))


def add_source(
    workspace: Workspace, name: str, data: bytes, path: str | None = None, *, on_purpose: bool = False
) -> tuple[SourceMaterial, bool]:
    """Keep material and ask about it. Returns the source, and whether it is new.

    `path` is the working file that the data was read from, of which only what git would publish is kept.
    Material that a person adds `on_purpose` is shared, even if catch-up had taken it from a private commit.
    """
    workspace.require_store()
    if path:
        data = publishable(workspace.repo, workspace.repo.require_worktree() / path, data)
    origin = workspace.origin()
    record = source_record(origin, name, data, path, allow_secrets=workspace.store.allow_secrets)
    with workspace.write() as transaction:
        history = workspace.store.index.history(record.id)
        is_new = not history
        if on_purpose and history and all(each.auto for each in history):
            transaction.commit(f"Source: {name}", [record])
        if is_new:
            queue = Queue.recorded(workspace)
            concern_set = _concern_set(queue, [(record, path, True)])
            transaction.commit(f"Source: {name}", [record, *reconcile(queue, origin, [concern_set])])
    return list_sources(workspace.store.index, [record.id])[0], is_new


def committed_source(
    repo: Repository, origin: Origin, folder: SurfaceSettings, file: FileChange
) -> SourceRecord | None:
    """None unless the change brings material. InputError when that cannot be kept."""
    name = posixpath.basename(file.path)
    if not (file.new_blob and folder.is_material(file.path)) or name.startswith("."):
        return None
    size = repo.objects.size(file.new_blob)
    check_size(size or 0, name, MAX_SOURCE_BYTES)
    if size == 0:
        return None
    data = repo.objects.require(file.new_blob)
    if pointer := lfs.parse_pointer(data):
        check_size(pointer.size, name, MAX_SOURCE_BYTES)
    try:
        data = lfs.resolved(repo, data)
    except Unreadable as error:
        raise InputError(f"{file.path} cannot be read: {error.cause}", error.remedy) from None
    if is_ciphertext(data):
        raise Encrypted(file.path)
    return source_record(origin, name, data, file.path)


def observe(change: CommitChange) -> Iterator[Record | ConcernSet]:
    folder = change.settings.section(SurfaceSettings)
    seen = []
    for file in change.files:
        try:
            record = committed_source(change.repo, change.origin, folder, file)
        except InputError as error:
            yield change.skipped(error, file.path)
            continue
        if record is None:
            continue
        is_new = not change.view.store.index.history(record.id)
        if is_new:
            yield record
        seen.append((record, file.path, is_new))
    yield _concern_set(Queue(change.view, change.settings), seen)


def _concern_set(queue: Queue, seen: Sequence[tuple[SourceRecord, str | None, bool]]) -> ConcernSet:
    """A new version of a file takes the place of the old one in a question that is still waiting."""
    concerns = {}
    scopes: set[str] = set()
    waiting = queue.about(path for _, path, _ in seen if path)
    held = {c.path: c for question in waiting if question.kind == MATERIAL.name for c in concerns_of(question.asked)}
    for record, path, is_new in seen:
        earlier = held.get(path) if path else None
        facts = {"name": record.name, "lines": record.lines}
        key = earlier.key if earlier else record.id
        concerns[record.id] = Concern(key, record.id, path or "", facts, is_news=is_new)
        scopes.update((record.id, earlier.scope) if earlier else (record.id,))
    return ConcernSet(MATERIAL, scopes, list(concerns.values()))


def _word_material(concerns: Sequence[Concern]) -> QuestionText:
    names = listed([f"{concern.facts['name']} (source:{concern.scope})" for concern in concerns], 4)
    verb = "does" if len(concerns) == 1 else "do"
    return QuestionText(
        f"What decisions, commitments and blockers {verb} {names} state, and how does that bear on the code?",
        "Somebody chose to bring this material here, and nothing has been taken from it yet.",
        f"Read it with `git coherence show {concerns[0].scope}`, and cite it as `source:ID:FIRST-LAST`.",
        "high",
    )


MATERIAL = Topic("source", _word_material, "The material was replaced")


def review_sources(change: Change) -> Iterator[Diagnostic]:
    folder = change.settings.section(SurfaceSettings)
    for file in change.files:
        is_only_moved = file.old_blob == file.new_blob and folder.is_material(file.old_path or "")
        if is_only_moved or not folder.is_material(file.path):
            continue
        try:
            record = committed_source(change.repo, origin_of(change.commits[-1]), folder, file)
        except InputError as error:
            yield Diagnostic(SKIPPED, error.cause, file.path, change.lines.place(file.path).lines, key=file.path)
            continue
        if record:
            yield Diagnostic(
                SOURCE, record.summary, file.path, change.lines.place(file.path).lines, key=file.path, id=record.id
            )
