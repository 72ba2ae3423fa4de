"""A finding's state, folded from its records."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from coherence_git.core.citations.pin import Pin
from coherence_git.core.findings.tags import SEEKS, USES
from coherence_git.store.kinds import (
    ConfirmationRecord,
    FindingRecord,
    RestorationRecord,
    RetractionRecord,
    SightingRecord,
    StaleRecord,
)
from coherence_git.store.queries import BUILT_IN_TAG, computed_findings
from coherence_git.store.record import Record, only
from coherence_git.store.view import StoreView

if TYPE_CHECKING:
    from coherence_git.core.checks.model import Check
    from coherence_git.store.fields import ClaimFields

# The tag of a retraction that ends a built-in finding because the code has moved on, and not because it was wrong.
LAPSED = "ended:lapsed"


class Use(NamedTuple):
    """A constant or function outside a claim's citations, which the cited code uses and the claim speaks of."""

    name: str
    path: str
    blob: str
    value: str | None = None
    """A constant's, as it is written."""


def with_summary(text: str, summary: str) -> str:
    """A finding's only claim and its summary say one thing, and each may have words that the other lacks."""
    return text if summary in ("", text) else f"{text}. {summary}"


class Claim(NamedTuple):
    """One statement of a finding, and the citations that back it."""

    text: str
    pins: tuple[Pin, ...]
    check: "Check | None" = None
    """It passed when the claim was pinned."""
    uses: tuple[Use, ...] = ()

    def as_stored(self) -> dict[str, Any]:
        stored: dict[str, Any] = {"text": self.text, "sources": [pin.as_json() for pin in self.pins]}
        if self.check:
            stored["check"] = self.check.as_stored()
        if self.uses:
            stored["uses"] = [{name: value for name, value in use._asdict().items() if value} for use in self.uses]
        return stored

    def as_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {"text": self.text, "sources": [str(pin) for pin in self.pins]}
        return shown | {"check": self.check.as_stored()} if self.check else shown

    @classmethod
    def from_stored(cls, stored: "ClaimFields") -> "Claim":
        check = None
        if "check" in stored:
            from coherence_git.core.checks.model import Check

            check = Check.from_stored(stored["check"])
        uses = tuple(Use(use["name"], use["path"], use["blob"], use.get("value")) for use in stored.get("uses", ()))
        return cls(stored["text"], tuple(map(Pin.from_json, stored["sources"])), check, uses)


class Pinning:
    """A finding's claims as they were pinned once: when it was written, or at a confirmation."""

    def __init__(self, record: FindingRecord | ConfirmationRecord) -> None:
        self.record = record

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(map(Claim.from_stored, self.record.claims))

    @property
    def pins(self) -> Iterator[Pin]:
        return (pin for claim in self.claims for pin in claim.pins)


class Finding:
    """A finding as it stands at one commit."""

    def __init__(
        self,
        history: Sequence[Record],
        history_elsewhere: Sequence[Record] = (),
        retraction: RetractionRecord | None = None,
        is_built_in: bool = False,
    ) -> None:
        self.history = history
        """Its records that count there, in causal order."""
        self.history_elsewhere = history_elsewhere
        """Those that count only on other branches."""
        self.retraction = retraction
        """The retraction that applies there, if one does. Superseding a finding retracts it too."""
        self.is_built_in = is_built_in
        """Whether a built-in investigator computed it. Such a finding renews itself, and is never an alarm."""

    def ended_by(self, retraction: RetractionRecord) -> "Finding":
        return Finding(self.history, self.history_elsewhere, retraction, self.is_built_in)

    @cached_property
    def record(self) -> FindingRecord:
        return only(FindingRecord, self.history)[0]

    @cached_property
    def pinnings(self) -> list[Pinning]:
        """Oldest first. Citations that were never verified count only until a confirmation replaces them."""
        records = [record for record in self.history if isinstance(record, FindingRecord | ConfirmationRecord)]
        if len(records) > 1 and self.record.status == "unverified":
            records.remove(self.record)
        return [Pinning(record) for record in records]

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def summary(self) -> str:
        return self.record.summary

    @property
    def claims(self) -> tuple[Claim, ...]:
        return self.pinnings[-1].claims

    @property
    def retractions(self) -> list[RetractionRecord]:
        """Those that have not been undone, wherever they apply."""
        undone = {key for record in only(RestorationRecord, self.history) for key in record.undoes}
        return [record for record in only(RetractionRecord, self.history) if record.key not in undone]

    @property
    def successor(self) -> str | None:
        """The id of the finding that has superseded this one."""
        return self.retraction.superseded_by if self.retraction else None

    @property
    def has_lapsed(self) -> bool:
        """Whether it is a built-in finding that ended, with no successor, because the code moved on."""
        return self.retraction is not None and LAPSED in self.retraction.tags

    @property
    def status(self) -> str:
        """As its author gave it, until it is `retracted` or `superseded`."""
        if self.retraction:
            return "superseded" if self.successor else "retracted"
        is_verified_since = self.record.status == "unverified" and self.pinnings[-1].record is not self.record
        return "complete" if is_verified_since else self.record.status

    @property
    def alarm(self) -> StaleRecord | None:
        """The `stale` event that catch-up recorded last, unless the text has been restored or confirmed since."""
        events = [record for record in self.history if isinstance(record, StaleRecord | ConfirmationRecord)]
        last = events[-1] if events else None
        return last if isinstance(last, StaleRecord) and last.state != "restored" else None

    def sighted(self, pinning: Pinning, *, anywhere: bool = False) -> list[Pin]:
        """The pins whose text catch-up has seen in a commit that has landed here, or in any commit."""
        records = [*self.history, *self.history_elsewhere] if anywhere else self.history
        sightings = [each for each in only(SightingRecord, records) if each.pinning == pinning.record.key]
        citations = {citation for sighting in sightings for citation in sighting.citations}
        return [pin for pin in pinning.pins if str(pin) in citations] if citations else []

    def as_json(self, pinning: Pinning | None = None) -> dict[str, Any]:
        """With the citations of one pinning, or of the latest."""
        record, pinning = self.record, pinning or self.pinnings[-1]
        return {
            "id": self.id,
            "summary": self.summary,
            "status": self.status,
            "claims": [claim.as_json() for claim in pinning.claims],
            "answers": record.answers,
            "topic": record.topic,
            "built_in": self.is_built_in,
            "author": record.author,
            "created": record.timestamp,
            "verified": pinning.record.timestamp,
            "commit": record.commit,
            "record": record.path,
            "supersedes": record.supersedes,
            "superseded_by": self.successor,
        }


def read_findings(view: StoreView, ids: Iterable[str]) -> list[Finding]:
    """The findings with their records, but as if no retraction applied. `catalog.load_findings` decides that."""
    findings, computed = [], cache(lambda: computed_findings(view.store.index))
    for history in view.store.index.histories(ids).values():
        here: list[Record] = []
        elsewhere: list[Record] = []
        for record in history:
            (here if view.counts(record) else elsewhere).append(record)
        for record in only(FindingRecord, here)[:1]:
            # An older store has no tag: only the attempt at its question tells who wrote it.
            is_built_in = BUILT_IN_TAG in record.tags or bool(record.topic and record.id in computed())
            findings.append(Finding(here, elsewhere, is_built_in=is_built_in))
    return findings


def tags_of(claims: Sequence[Claim], more: Sequence[str] = ()) -> dict[str, Any]:
    """The `paths` and `tags` fields that let a record with these claims be found by what they cite and rest on."""
    pins = [pin for claim in claims for pin in claim.pins]
    paths = dict.fromkeys(pin.target for pin in pins if pin.kind == "file")
    tags = [pin.target for pin in pins if pin.kind == "source"] + [f"repo:{pin.repo}" for pin in pins if pin.repo]
    tags += [f"{USES}{use.name}" for claim in claims for use in claim.uses]
    tags += [f"{SEEKS}{word}" for claim in claims if claim.check for word in claim.check.needles or [""]]
    return {"paths": list(paths) or None, "tags": list(dict.fromkeys([*tags, *more])) or None}
