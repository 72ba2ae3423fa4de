"""Records on their way to the data branch."""

from collections.abc import Iterable, Iterator, Mapping

from coherence_git.git.objects import NewCommit, Signature
from coherence_git.store.index import Index
from coherence_git.store.parser import check_record
from coherence_git.store.record import Record
from coherence_git.store.secrets import redacted, refuse_secrets_in
from coherence_git.store.withheld import WithheldText
from coherence_git.util.display import one_line

_SUBJECT_WIDTH = 72
_LISTED_RECORDS = 20


class Transaction:
    """All or nothing. What is added shows in the index at once, to this process alone."""

    def __init__(self, index: Index, withheld: WithheldText | None = None, *, allow_secrets: bool = False) -> None:
        self._index = index
        self._withheld = withheld
        self._allow_secrets = allow_secrets
        self._commits: list[tuple[str, list[Record]]] = []

    @property
    def records(self) -> list[Record]:
        return [record for _, records in self._commits for record in records]

    @property
    def has_records(self) -> bool:
        return bool(self._commits)

    def check(self, record: Record) -> None:
        """InputError when this record would be refused."""
        check_record(record)
        if not self._allow_secrets:
            refuse_secrets_in(record)
            if self._withheld:
                self._withheld.refuse_in(record)

    def commit(self, subject: str, records: Iterable[Record]) -> list[Record]:
        """Make these records one data commit, and return those that were not stored already.

        Each is indexed as it is drawn, so a generator can build on what it has yielded.
        """
        added = []
        for record in records:
            self.check(record)
            if self._index.insert(record):
                added.append(record)
        if added:
            self._commits.append((subject, added))
        return added

    def as_commits(
        self, author: Signature, first: Mapping[str, bytes], last: Mapping[str, bytes | None]
    ) -> Iterator[NewCommit]:
        """The git commits, with further files for the first and the last."""
        for position, (subject, records) in enumerate(self._commits, start=1):
            files: dict[str, bytes | None] = {record.path: record.to_bytes() for record in records}
            if position == 1:
                files |= first
            if position == len(self._commits):
                files |= last
            yield NewCommit(_message(subject, records), author, files)


def _message(subject: str, records: list[Record]) -> str:
    sources = dict.fromkeys(record.commit for record in records if record.commit)
    paragraphs = (
        one_line(redacted(subject), _SUBJECT_WIDTH),
        _listing(records) if len(records) > 1 else "",
        "\n".join(f"Source-Commit: {source}" for source in sources),
    )
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _listing(records: list[Record]) -> str:
    lines = [f"{record.kind} {record.id}: {one_line(record.summary, 100)}" for record in records[:_LISTED_RECORDS]]
    if len(records) > _LISTED_RECORDS:
        lines.append(f"and {len(records) - _LISTED_RECORDS:,} more")
    return "\n".join(lines)
