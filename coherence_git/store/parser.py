"""Reading a record's file, and checking it against its schema."""

import base64
import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from coherence_git.store.kinds import CheckpointFileRecord, KeptRecord, SourceRecord
from coherence_git.store.record import (
    FORMAT_VERSION,
    Record,
)
from coherence_git.util.digests import hex_digest
from coherence_git.util.errors import InputError
from coherence_git.util.limits import MIB, check_size, finite_number, is_deeper
from coherence_git.util.schemas import problems, schema_names

MAX_RECORD_BYTES = 8 * MIB
_MAX_NESTING = 50
_FRONT_KEY = re.compile(r"\n([A-Za-z][A-Za-z0-9_]*): ")


class InvalidRecord(InputError):
    """A file among the records that is not a valid record."""


def make_record(front: Mapping[str, Any], body: str, key: str, data: bytes = b"") -> Record:
    """An instance of the class for its kind. A record of an unknown kind is a plain Record."""
    kind = front.get("kind")
    return (Record.CLASSES.get(kind, Record) if isinstance(kind, str) else Record)(front, body, key, data)


_decode_json = json.JSONDecoder(parse_constant=finite_number, parse_float=finite_number).decode


def parse_record(data: bytes) -> Record:
    """The record in these bytes, not yet checked against its schema."""
    check_size(len(data), "the record", MAX_RECORD_BYTES)
    try:
        head, closed, body = data.decode().partition("\n---\n")
        if not (closed and head.startswith("---\n")):
            raise ValueError("it has no front matter")
        names, values = (parts := _FRONT_KEY.split(head))[1::2], parts[2::2]
        front = _decode_json("{" + ",".join(map('"{}":{}'.format, names, values)) + "}")
        if parts[0] != "---" or list(front) != names or head.count("\n") != len(names):
            raise ValueError("a key is repeated or malformed")
        if head.count("[") + head.count("{") > _MAX_NESTING and is_deeper(front, _MAX_NESTING):
            raise ValueError("it is nested too deeply")
    except (ValueError, RecursionError) as error:
        raise InvalidRecord(f"not a record ({error})") from None
    return make_record(front, body, hex_digest(data)[:16], data)


def check_record(record: Record) -> None:
    version, kind = record.front.get("v"), record.front.get("kind")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InvalidRecord(f"the record has the newer format {version}", "upgrade git coherence")
    found = problems("record", record.front)
    if not found and kind not in schema_names("records"):
        raise InvalidRecord(f"the record is of the unknown kind {kind!r}", "upgrade git coherence")
    if found := found or problems(f"records/{kind}", record.front):
        raise InvalidRecord(f"the {kind} record is invalid: {found[0]}")
    try:
        datetime.fromisoformat(record.timestamp)
    except ValueError:
        raise InvalidRecord(f"the {kind} record is invalid: {record.timestamp} is not a time") from None
    try:
        encoded_bytes(record)
    except ValueError:
        raise InvalidRecord(f"the {kind} record is invalid: its content is not base64") from None


def encoded_bytes(record: Record) -> bytes | None:
    """The file that a record holds as base64, if it holds one. ValueError when that is damaged."""
    if is_base64(record):
        return base64.b64decode("".join(record.body.split()), validate=True)
    if isinstance(record, CheckpointFileRecord) and record.base64:
        return base64.b64decode(record.base64, validate=True)
    if isinstance(record, SourceRecord) and record.saved and "bytes" in record.saved:
        return base64.b64decode(record.saved["bytes"], validate=True)
    return None


def is_base64(record: Record) -> bool:
    """Whether its body is a binary file, and not text."""
    return isinstance(record, SourceRecord | KeptRecord) and record.binary


def load_record(path: str, data: bytes) -> Record:
    """The valid record that a file on the data branch holds, or InputError saying why it holds none."""
    record = parse_record(data)
    check_record(record)
    if record.path != path:
        raise InvalidRecord("the record's path does not match its content")
    return record
