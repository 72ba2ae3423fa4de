"""A record: one Markdown file with YAML front matter, never edited.

Each front matter line is `key: JSON`. That is valid YAML, and parses a hundred times faster as JSON.
"""

import heapq
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from coherence_git.util.digests import hex_digest

if TYPE_CHECKING:
    from coherence_git.store.fields import NoteFields

FORMAT_VERSION = 1
RECORDS_FOLDER = "records"
_BASE32 = "abcdefghijklmnopqrstuvwxyz234567"
_LEADING_KEYS = ("v", "kind", "id", "of", "summary", "commit", "time", "author")
_COMMON_FIELDS = (
    *("kind", "id", "summary", "author", "commit", "after", "tags", "blobs", "note"),
    *("final", "auto", "scoped"),
)
# Attributes of some kinds, and the fields that they hold. Every record has an attribute with the field's own name.
_RENAMED_FIELDS = {"subject_text": "subject", "file_path": "path", "own_key": "key", "own_body": "body"}
# What JSON may leave as it is, but YAML refuses or reads as a line break.
_NOT_YAML = "[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
_encode_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, allow_nan=False, check_circular=False).encode


def to_json(value: Any) -> str:
    """Canonical JSON: sorted keys, one line, and valid both as YAML and as UTF-8."""
    text = _encode_json(value)
    return text if text.isprintable() else re.sub(_NOT_YAML, lambda match: f"\\u{ord(match[0]):04x}", text)


def strings_in(value: Any) -> list[str]:
    """Every string among a JSON value's values, at any depth."""
    if not isinstance(value, (dict, list)):
        return [value] if isinstance(value, str) else []
    found = []
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, str):
            found.append(item)
        else:
            found += strings_in(item)
    return found


def derive_id(prefix: str, *subject: Any) -> str:
    """An id that follows its subject, so that two clones which see one thing give it one name."""
    bits = int(hex_digest(to_json(subject).encode())[:14], 16)
    return f"{prefix}-{''.join(_BASE32[bits >> shift & 31] for shift in range(51, 1, -5))}"


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Record:
    """The fields that every record has. `kinds.py` has a subclass for each kind, which adds its own."""

    kind: str
    id: str
    summary: str
    author: str
    commit: str | None = None
    """The source commit that it rests on."""
    after: Sequence[str] = ()
    """The keys of the records that it follows."""
    tags: Sequence[str] = ()
    blobs: Mapping[str, str] | None = None
    note: "NoteFields | None" = None
    """What its line in its commit's note adds. None when it has no such line."""
    final: bool = False
    auto: bool = False
    scoped: bool = False

    CLASSES: ClassVar[dict[str, type["Record"]]] = {}
    _ATTRIBUTES: ClassVar[dict[str, str]] = {name: name for name in _COMMON_FIELDS}
    """For each field, the attribute that holds it."""

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        own = {_RENAMED_FIELDS.get(name, name): name for name in vars(cls).get("__annotations__", ())}
        cls._ATTRIBUTES = Record._ATTRIBUTES | own
        Record.CLASSES[kind] = cls

    def __init__(self, front: Mapping[str, Any], body: str, key: str, data: bytes = b"") -> None:
        attributes = self._ATTRIBUTES
        self.__dict__ = {attributes[name]: value for name, value in front.items() if name in attributes}
        self.front = front
        """The front matter as it is stored."""
        self.body = body
        self.key = key
        """The hash of the file's bytes. An id names a subject; a key names one record."""
        self._data = data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.front!r})"

    @property
    def subject(self) -> str:
        """The id whose history this record belongs to."""
        return str(self.front.get("of", self.id))

    @property
    def timestamp(self) -> str:
        """Its time as it is stored, which sorts as text."""
        return str(self.front["time"])

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.timestamp)

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that it is about."""
        return tuple(self.front.get("paths", ()))

    @property
    def is_scoped(self) -> bool:
        """Whether it counts only where its source commit has landed."""
        return self.auto or self.scoped

    @property
    def path(self) -> str:
        """Where it is on the data branch."""
        return f"{RECORDS_FOLDER}/{self.kind}/{self.key[0]}/{self.key[1]}/{self.id}.{self.key}.md"

    def to_bytes(self) -> bytes:
        return self._data or serialise(self.front, self.body)


RecordT = TypeVar("RecordT", bound=Record)


def only(kind: type[RecordT], records: Iterable[Record]) -> list[RecordT]:
    return [record for record in records if isinstance(record, kind)]


def serialise(front: Mapping[str, Any], body: str) -> bytes:
    names = [name for name in _LEADING_KEYS if name in front] + sorted(front.keys() - _LEADING_KEYS)
    lines = "".join([f"{name}: {to_json(front[name])}\n" for name in names])
    return f"---\n{lines}---\n{body}".encode("utf-8", "backslashreplace")


def heads(records: Iterable[RecordT]) -> list[RecordT]:
    """Those that no other of them follows. More than one means concurrent events."""
    records = list(records)
    followed = {key for record in records for key in record.after}
    return [record for record in records if record.key not in followed]


def in_causal_order(records: Iterable[RecordT]) -> list[RecordT]:
    """Each after those it follows. Concurrent records go by depth and then by hash, never by the clock."""
    by_key = {record.key: record for record in records}
    if len(by_key) < 2:
        return list(by_key.values())
    waiting = {key: by_key.keys() & record.after for key, record in by_key.items()}
    followers = defaultdict(list)
    for key, earlier in waiting.items():
        for before in earlier:
            followers[before].append(key)
    ready = sorted((0, key) for key, earlier in waiting.items() if not earlier)
    ordered = []
    while ready:
        depth, key = heapq.heappop(ready)
        ordered.append(by_key[key])
        for follower in followers[key]:
            waiting[follower].remove(key)
            if not waiting[follower]:
                heapq.heappush(ready, (depth + 1, follower))
    return ordered
