"""Making new records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from coherence_git.store.parser import parse_record
from coherence_git.store.record import FORMAT_VERSION, Record, RecordT, heads, serialise, timestamp


@dataclass(frozen=True)
class Origin:
    """Who writes records, when, and on which source commit."""

    commit: str | None
    time: datetime
    author: str
    auto: bool = False
    scoped: bool = False

    @cached_property
    def _timestamp(self) -> str:
        return timestamp(self.time)

    def only_here(self) -> "Origin":
        """For the consequence of a person's act that holds only where the source commit has landed."""
        return replace(self, scoped=not self.auto and self.commit is not None)

    def record(
        self,
        kind: type[RecordT],
        id: str,
        summary: str,
        /,
        *,
        body: str = "",
        after: Iterable[Record] = (),
        **fields: Any,
    ) -> RecordT:
        """A record that follows `after`. Fields that are None are left out."""
        front = {
            "v": FORMAT_VERSION,
            "kind": kind.kind,
            "id": id,
            "summary": summary,
            "commit": self.commit,
            "time": self._timestamp,
            "author": self.author,
            "auto": self.auto or None,
            "scoped": self.scoped or None,
            "after": sorted(record.key for record in heads(after)) or None,
            **fields,
        }
        # Reading it back gives the same lists and strings that every later reader will see.
        record = parse_record(serialise({name: value for name, value in front.items() if value is not None}, body))
        assert isinstance(record, kind)
        return record

    def event(self, kind: type[RecordT], history: Sequence[Record], summary: str, /, **fields: Any) -> RecordT:
        """What happened next to the subject whose history this is."""
        return self.record(kind, history[0].subject, summary, after=history, **fields)
