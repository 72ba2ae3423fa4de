"""What is known of a region's old file: all of it, or only the stored excerpt with its context."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

from coherence_git.citations.tracking.comparison import Comparison, Match, shifted
from coherence_git.citations.tracking.model import Region
from coherence_git.citations.tracking.text import Text

MAX_VOTES_PER_LINE = 200
MAX_SAMPLED_LINES = 200
PLACES_TRIED = 12
MIN_SLACK = 10
MIN_UNIQUE_WEIGHT = 20
MIN_LINES_TO_LEAVE_CONTEXT = 3


@dataclass(frozen=True)
class Origin:
    """`lines` are the region's within `text`, and None for a whole file."""

    region: Region
    text: Text
    lines: range | None
    is_excerpt: bool = False

    @classmethod
    def from_excerpt(cls, region: Region) -> "Origin":
        text = Text([*region.before, *region.excerpt, *region.after])
        return cls(region, text, shifted(range(len(region.excerpt)), len(region.before)), is_excerpt=True)


def follow_excerpt(origin: Origin, new: Text) -> Match | None:
    """Compare the excerpt with the part of the file where most of it and its context now stand."""
    assert origin.lines and origin.region.lines
    old, region = origin.text, origin.lines
    expected = origin.region.lines[0] - 1 - region.start
    if (place := new.nearest_place_of(old.lines, expected)) is not None:
        return Match(shifted(region, place), same=True)
    place = _likeliest_place(old, new, expected)
    slack = max(MIN_SLACK, len(old))
    start, stop = (0, len(new)) if place is None else (max(place - slack, 0), place + len(old) + slack)
    comparison = Comparison(old, Text(new.lines[start:stop]))
    match = comparison.follow(region)
    if match and (_is_unmistakable(old, region, new) or _has_context(comparison, region, match)):
        return match._replace(lines=shifted(match.lines, start))
    if sum(1 for i in region if old.weight(i)) >= MIN_LINES_TO_LEAVE_CONTEXT:
        return _moved_alone(old, region, new)
    return None


def _likeliest_place(old: Text, new: Text, expected: int) -> int | None:
    sample = range(0, len(old), 1 + len(old) // MAX_SAMPLED_LINES)
    places = {i: new.places[old.keys[i]] for i in sample if old.keys[i] in new.places}
    votes: Counter[int] = Counter()
    for i, found in places.items():
        middle = bisect_left(found, expected + i)
        votes.update(j - i for j in found[max(middle - MAX_VOTES_PER_LINE, 0) : middle + MAX_VOTES_PER_LINE])

    def support(place: int) -> tuple[float, int]:
        total = 0.0
        for i, found in places.items():
            index = bisect_left(found, place + i)
            distance = min(abs(j - place - i) for j in found[max(index - 1, 0) : index + 1])
            if distance <= MIN_SLACK:
                total += (1 if old.weight(i) else 0.1) * (1 - distance / (4 * MIN_SLACK))
        return total, -abs(place - expected)

    popular = sorted(votes, key=lambda place: (-votes[place], abs(place - expected)))[:PLACES_TRIED]
    rare = [found[0] - i for i, found in places.items() if len(found) == 1][:PLACES_TRIED]
    return max([*popular, *rare], key=support, default=None)


def _is_unmistakable(old: Text, region: range, new: Text) -> bool:
    return sum(old.weight(i) for i in region if len(new.places.get(old.keys[i], ())) <= 1) >= MIN_UNIQUE_WEIGHT


def _has_context(comparison: Comparison, region: range, match: Match) -> bool:
    old = comparison.old
    telling = [i for i in range(len(old)) if i not in region and old.weight(i)]
    return not telling or any(comparison.is_beside(i, match) for i in telling)


def _moved_alone(old: Text, region: range, new: Text) -> Match | None:
    place = Text(new.keys).only_place_of(old.keys[region.start : region.stop])
    if place is None:
        return None
    lines = shifted(region, place - region.start)
    return Match(lines, Comparison(old, new).is_same(region, lines))
