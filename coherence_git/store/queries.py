"""Named queries of the index that know about particular kinds of record."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from coherence_git.git.process import encode
from coherence_git.store.index import Index
from coherence_git.store.kinds import (
    AttemptRecord,
    OutcomeRecord,
    OverrideRecord,
    QuestionRecord,
    ReadingRecord,
    SkippedRecord,
)
from coherence_git.store.record import Record, only

if TYPE_CHECKING:
    from coherence_git.store.fields import ClaimFields

BUILT_IN_TAG = "by:built-in"
_LISTED = "(SELECT value FROM json_each(?))"
_LIVE_FINDINGS = (
    f"FROM subjects INDEXED BY subjects_by_kind WHERE kind = 'finding' AND ended = 0 AND id NOT IN {_LISTED}"
)
_RELEASED_ATTEMPTS = "SELECT json_extract(front, '$.attempt') FROM records WHERE kind = 'release'"
_UNRELEASED_ATTEMPTS = f"WHERE kind = 'attempt' AND key NOT IN ({_RELEASED_ATTEMPTS})"


class Mark(NamedTuple):
    """A place in the order of findings. A batch shares one time, so the id breaks the tie."""

    time: str
    id: str


# Commits


def commits_with_records(index: Index, *, newest: int = -1) -> list[str]:
    """The commits that records rest on, the last to be indexed first: all of them, or the newest few."""
    return index.column("SELECT oid FROM sources ORDER BY seq DESC LIMIT ?", (newest,))


def first_baseline_commits(index: Index) -> list[str]:
    """The commits at which `init` was run."""
    return index.column("SELECT source FROM records WHERE kind = 'first-baseline'")


def has_patch_record(index: Index, commit: str) -> bool:
    return bool(index.column("SELECT 1 FROM records WHERE source = ? AND +kind = 'patch'", (commit,)))


def noted_records_on(index: Index, commit: str) -> list[Record]:
    """The records that have a line in this commit's note, in the note's order."""
    return index.select("WHERE source = ? AND noted = 1 ORDER BY time, kind, key", (commit,))


def skipped_records_on(index: Index, commit: str) -> list[SkippedRecord]:
    """What this commit's note says was not stored."""
    return only(SkippedRecord, index.select("WHERE source = ? AND noted = 1 AND kind = 'skipped'", (commit,)))


def paths_recorded_on(index: Index, commit: str, kinds: Sequence[str]) -> set[str]:
    """The paths of the records of these kinds that rest on this commit."""
    clauses = f"WHERE source = ? AND +kind IN ({','.join('?' * len(kinds))})"
    return {path for record in index.select(clauses, (commit, *kinds)) for path in record.paths}


# Findings


def findings_citing(index: Index, path: str, most: int = -1, revived: Sequence[str] = ()) -> list[str]:
    """Live findings on a file, or under a folder: those last written or confirmed come first.

    `revived` are those that are live here though they have ended on another branch.
    """
    query = """
        SELECT subject FROM tags
        WHERE kind IN ('finding', 'confirmation', 'sighting') AND tag BETWEEN ?1 AND ?3 AND (tag = ?1 OR tag >= ?2)
          AND (subject NOT IN (SELECT id FROM endings) OR subject IN (SELECT value FROM json_each(?5)))
        ORDER BY seq DESC LIMIT ?4"""
    folder = encode(f"{path}/" if path else "")
    parameters = (encode(path), folder, folder + b"\xff\xff", most, json.dumps(revived))
    return list(dict.fromkeys(index.column(query, parameters)))


def computed_findings(index: Index) -> set[str]:
    """What built-in investigators found, on any branch. Those of an older store are known by their attempts."""
    attempts = "SELECT key FROM records WHERE kind = 'attempt' AND json_extract(front, '$.investigator') = 'built-in'"
    answers = f"FROM records WHERE kind = 'answer' AND json_extract(front, '$.attempt') IN ({attempts})"
    untagged = index.column(f"SELECT json_extract(front, '$.finding') {answers}")
    return {*index.subjects_tagged("finding", [BUILT_IN_TAG], with_ended=True), *filter(None, untagged)}


def computed_topics(index: Index) -> dict[str, list[str]]:
    """Those findings' ids, by topic."""
    query = f"SELECT json_extract(front, '$.topic'), id FROM records WHERE id IN {_LISTED} AND +kind = 'finding'"
    topics: dict[str, list[str]] = {}
    for topic, id in index.db.execute(query, (json.dumps(sorted(computed_findings(index))),)):
        topics.setdefault(topic, []).append(id)
    return topics


def ending_commits(index: Index, ids: Collection[str]) -> list[tuple[str, str | None]]:
    """For each record that ends one of these subjects, the subject and the commit that the record rests on."""
    query = f"SELECT endings.id, source FROM endings JOIN records USING (key) WHERE endings.id IN {_LISTED}"
    return index.db.execute(query, (json.dumps(list(ids)),)).fetchall()


def findings_not_verified_since(index: Index, time: str) -> list[str]:
    """Live findings that were neither written nor confirmed since then, oldest first."""
    query = """
        SELECT id FROM subjects WHERE kind = 'finding' AND ended = 0 AND time < ?1
        AND id NOT IN (SELECT subject FROM records WHERE kind = 'confirmation' AND time >= ?1) ORDER BY time, id"""
    return index.column(query, (time,))


def mark_of_finding(index: Index, id: str) -> Mark | None:
    times = index.column("SELECT time FROM subjects WHERE id = ? AND kind = 'finding'", (id,))
    return Mark(times[0], id) if times else None


def _without_marks(index: Index) -> str:
    """As JSON, the findings that are not listed: the built-in ones, unless they report what people said."""
    return json.dumps([id for topic, ids in computed_topics(index).items() if topic != "source" for id in ids])


def newest_live_marks(index: Index, after: Mark, up_to: Mark, most: int) -> list[Mark]:
    """The marks of live findings, newest first. `up_to` is included, and `after` is not."""
    between = "(time, id) > (?, ?) AND (time, id) <= (?, ?)"
    query = f"SELECT time, id {_LIVE_FINDINGS} AND {between} ORDER BY time DESC, id DESC LIMIT ?"
    return [Mark(*row) for row in index.db.execute(query, (_without_marks(index), *after, *up_to, most))]


def last_live_mark_and_count(index: Index, after: Mark, before: Mark) -> tuple[Mark, int]:
    """The newest live finding strictly between two marks, and how many lie there. At least one must."""
    between = f"{_LIVE_FINDINGS} AND (time, id) > (?, ?) AND (time, id) < (?, ?)"
    bounds = (_without_marks(index), *after, *before)
    last = index.db.execute(f"SELECT time, id {between} ORDER BY time DESC, id DESC LIMIT 1", bounds).fetchone()
    return Mark(*last), index.column(f"SELECT count(*) {between}", bounds)[0]


def months_with_live_findings(index: Index, up_to: Mark) -> list[str]:
    """As YYYY-MM, oldest first. It reads one finding of each month."""
    months: list[str] = []
    left_out = _without_marks(index)
    query = f"SELECT time {_LIVE_FINDINGS} AND time > ? AND (time, id) <= (?, ?) ORDER BY time, id LIMIT 1"
    while found := index.column(query, (left_out, f"{months[-1]}~" if months else "", *up_to)):
        months.append(found[0][:7])
    return months


# Questions


def question_ids(index: Index) -> set[str]:
    return set(index.column("SELECT DISTINCT id FROM records WHERE kind = 'question'"))


def newest_open_questions(index: Index, topics: Sequence[str], most: int) -> list[str]:
    """Of these kinds, those that have not ended on any branch."""
    asked = "SELECT json_extract(front, '$.topic') FROM records WHERE records.id = subjects.id AND +kind = 'question'"
    query = f"SELECT id FROM subjects WHERE kind = 'question' AND ended = 0 AND ({asked}) IN {_LISTED}"
    return index.column(f"{query} ORDER BY time DESC, id LIMIT ?", (json.dumps(topics), most))


def questions_since(index: Index, seq: int) -> list[QuestionRecord]:
    """Those that came since `last_seq` gave this number."""
    return only(QuestionRecord, index.select("WHERE seq > ? AND kind = 'question'", (seq,)))


def count_unreleased_attempts(index: Index) -> int:
    return int(index.column(f"SELECT count(*) FROM records {_UNRELEASED_ATTEMPTS}")[0])


def unreleased_attempts(index: Index, *, newest: int) -> list[AttemptRecord]:
    """The newest few attempts that no release names, oldest first."""
    records = index.select(f"{_UNRELEASED_ATTEMPTS} ORDER BY time DESC, key LIMIT ?", (newest,))
    return only(AttemptRecord, reversed(records))


# Tracks of readings


def track_events(index: Index, track: str, *, newest: int) -> list[ReadingRecord | OutcomeRecord | OverrideRecord]:
    """The newest few events of a track, oldest first."""
    # Where two clones wrote at one position, a person's event comes after the automatic one.
    order = "json_extract(front, '$.position') DESC, kind = 'reading', key DESC"
    clauses = f"WHERE subject = ? AND +kind IN ('reading', 'outcome', 'override') ORDER BY {order} LIMIT ?"
    records = reversed(index.select(clauses, (track, newest)))
    return [record for record in records if isinstance(record, ReadingRecord | OutcomeRecord | OverrideRecord)]


def outcomes_and_overrides(index: Index, track: str) -> list[OutcomeRecord | OverrideRecord]:
    records = index.select("WHERE subject = ? AND +kind IN ('outcome', 'override')", (track,))
    return [record for record in records if isinstance(record, OutcomeRecord | OverrideRecord)]


def findings_by_path(index: Index, other_tags: tuple[str, ...]) -> list[str]:
    """In the order of the files that they cite, with repeats. `other_tags` are the starts of tags that are no paths."""
    prefixes = tuple(prefix.encode() for prefix in other_tags)
    rows = index.db.execute("SELECT tag, subject FROM tags WHERE kind = 'finding' ORDER BY tag")
    return [id for tag, id in rows if not tag.startswith(prefixes)]


def lone_findings(index: Index, ids: Sequence[str]) -> Iterator[tuple[str, list["ClaimFields"]]]:
    """With its claims, each of these findings that has one record only, which counts on every branch."""
    query = f"SELECT subject, front FROM records WHERE subject IN {_LISTED} GROUP BY subject HAVING count(*) = 1"
    for id, stored in index.db.execute(query, (json.dumps(ids),)):
        front = json.loads(stored)
        if front["kind"] == "finding" and not (front.get("auto") or front.get("scoped")):
            yield id, front["claims"]
