"""Corrects an answer from lines alone by the definitions of the two versions: their names say which is which."""

from collections import defaultdict
from functools import cached_property

from coherence_git.core.citations.tracking.brackets import depths, statement_at
from coherence_git.core.citations.tracking.comparison import Comparison, Match, shifted
from coherence_git.core.citations.tracking.model import MIN_SETTLED_SHARE, occurrences
from coherence_git.core.citations.tracking.text import Text
from coherence_git.syntax.model import CALLABLE_KINDS, VALUE_KINDS, Definition
from coherence_git.syntax.source import Source

MIN_LIKENESS = 0.5
MAX_STRETCH = 12


class _Version:
    """One side, parsed."""

    def __init__(self, path: str, text: Text) -> None:
        self.text = text
        self.source = Source(path, "\n".join(text.lines) + "\n")
        self.definitions = [each for each in self.source.sketch.definitions if each.last <= len(text)]

    @cached_property
    def by_name(self) -> dict[str, list[Definition]]:
        by_name = defaultdict(list)
        for each in self.definitions:
            by_name[each.full_name].append(each)
        return dict(by_name)

    def home_of(self, lines: range) -> Definition | None:
        """The innermost function or type that holds these lines."""
        around = (each for each in self.definitions if each.first <= lines.start + 1 and lines.stop <= each.last)
        return min((each for each in around if each.kind not in VALUE_KINDS), key=_size, default=None)

    def lines_of(self, definition: Definition) -> list[str]:
        return list(self.text.lines[definition.first - 1 : definition.last])

    def signature(self, definition: Definition) -> str:
        """What tells one overload from another: its parameters, as they are written."""
        start = definition.line - 1
        header = "".join(self.text.keys[line] for line in statement_at(self.text, start))
        return header.partition(definition.name)[2].partition(")")[0].replace("final", "")


class Structure:
    """The definitions of the two texts of a comparison."""

    def __init__(self, comparison: Comparison, path: str) -> None:
        self._comparison = comparison
        self._path = path
        self._old = _Version(path, comparison.old)

    @cached_property
    def _new(self) -> _Version:
        return _Version(self._path, self._comparison.new)

    def among_twins(self, region: range, match: Match | None) -> Match | None:
        """Text that stands in several places belongs to the definition that it was in."""
        home = self._old.home_of(region)
        now = home and self._namesake(home, None)
        if not (home and now) or (match and _overlap(_span(now), match.lines) == len(match.lines)):
            return match
        inside = self._follow_inside(home, now, region)
        if match is None or self._was_there_already(region, match):
            return inside
        is_better = inside and (inside.same or (not match.same and inside.share >= MIN_SETTLED_SHARE * match.share))
        return inside if is_better else match

    def _was_there_already(self, region: range, match: Match) -> bool:
        """Whether the definition in which a match lies had as many copies of the region's text before."""
        there = self._new.home_of(match.lines)
        before = self._old.by_name.get(there.full_name, []) if there else []
        if not (match.same and there and len(before) == 1) or _overlap(_span(before[0]), region):
            return False
        text = self._comparison.old.lines[region.start : region.stop]
        return occurrences(text, self._old.lines_of(before[0])) >= occurrences(text, self._new.lines_of(there))

    def with_edges(self, region: range, match: Match | None) -> Match | None:
        """An edited region that began or ended with a definition still does."""
        keys = self._comparison.old.keys
        filled = [i + 1 for i in region if keys[i]]
        first, last = filled[0], filled[-1]
        opening = max(
            (each for each in self._old.definitions if first in (each.first, each.line)), key=_size, default=None
        )
        inside = (each for each in self._old.definitions if each.last == last and each.line >= first)
        closing = max(inside, key=_size, default=None)
        if opening and opening is closing:
            lines = self._whole(opening, first, match)
        elif opening or closing:
            lines = self._snapped(region, match, opening, closing)
        elif first == last:
            lines = self._declaration(first - 1, match)
        else:
            lines = match and self._compound(first, last, match.lines)
        if lines is None:
            return match
        lines = self._padded(lines, first - 1 - region.start, region.stop - last)
        if match and lines == match.lines:
            return match
        return Match(lines, self._comparison.is_same(region, lines), match.share if match else 0)

    def _padded(self, lines: range, above: int, below: int) -> range:
        """With as many blank lines at each end as the region had, if they are there."""
        keys = self._comparison.new.keys
        start, stop = lines.start, lines.stop
        while keys[lines.start] and start > max(lines.start - above, 0) and not keys[start - 1]:
            start -= 1
        while keys[lines.stop - 1] and stop < min(lines.stop + below, len(keys)) and not keys[stop]:
            stop += 1
        return range(start, stop)

    def _whole(self, definition: Definition, first: int, match: Match | None) -> range | None:
        now = self._counterpart(definition, match)
        return now and range((now.first if first == definition.first else now.line) - 1, now.last)

    def _snapped(
        self, region: range, match: Match | None, opening: Definition | None, closing: Definition | None
    ) -> range | None:
        lines = match.lines if match else range(0)
        if opening and (now := self._counterpart(opening, match)):
            start = (now.line if opening.line <= region.start + 1 else now.first) - 1
            if _overlap(_span(now), lines):
                # A member that went to the other end of its class does not take the class's first line along.
                is_far = now.kind not in CALLABLE_KINDS and lines.start - start > MAX_STRETCH
                if not (is_far or now.first - 1 <= lines.start <= start):
                    lines = range(start, max(lines.stop, now.line))
            elif region.stop <= opening.last and not (match and match.share > MIN_SETTLED_SHARE and len(region) > 3):
                inside = self._follow_inside(opening, now, range(max(region.start, opening.first - 1), region.stop))
                lines = range(start, max(inside.lines.stop if inside else 0, now.line))
        if closing and (now := self._counterpart(closing, match)) and _overlap(_span(now), lines):
            lines = range(lines.start, now.last)
        return lines or None

    def _compound(self, first: int, last: int, found: range) -> range | None:
        """A region that was exactly one loop or condition is the one of that kind that best fits what was found."""
        exact = (
            each for each in self._old.source.compounds_on(first, first) if (each.first, each.last) == (first, last)
        )
        if not (before := next(exact, None)):
            return None
        alike = (
            each
            for each in self._new.source.compounds_on(found.start + 1, found.stop)
            if each.keyword == before.keyword
        )
        spans = [range(each.first - 1, each.last) for each in alike]
        opening = self._comparison.alignment.forward[first - 1]
        same_opening = [span for span in spans if span.start == opening and _overlap(span, found) > 1]
        fitting = [span for span in spans if _likeness(span, found) >= MIN_LIKENESS]
        return max(same_opening or fitting, key=lambda span: _likeness(span, found), default=None)

    def _declaration(self, line: int, match: Match | None) -> range | None:
        """The line that declares a function's variable goes where that function declares it now."""
        home = self._old.home_of(range(line, line + 1))
        now = self._namesake(home, match) if home and home.kind in CALLABLE_KINDS else None
        if home is None or now is None:
            return None
        before = self._old.source.declarations(*home.lines)
        names = [name for name, lines in before.items() if lines == [line + 1]]
        places = self._new.source.declarations(*now.lines).get(names[0], []) if len(names) == 1 else []
        if len(places) != 1 or (match and places[0] - 1 in match.lines):
            return None
        is_complete = next(depths(self._old.text, range(line, line + 1))).end <= 0
        return statement_at(self._new.text, places[0] - 1) if is_complete else range(places[0] - 1, places[0])

    def _follow_inside(self, home: Definition, now: Definition, region: range) -> Match | None:
        comparison = Comparison(Text(self._old.lines_of(home)), Text(self._new.lines_of(now)))
        match = comparison.follow(shifted(region, 1 - home.first))
        return match and match._replace(lines=shifted(match.lines, now.first - 1))

    def _counterpart(self, definition: Definition, match: Match | None) -> Definition | None:
        """What a definition has become: its namesake, or else the one with a new name that most of its lines are in."""
        if (namesake := self._namesake(definition, match)) or match is None:
            return namesake
        is_callable = definition.kind in CALLABLE_KINDS
        alike = (each for each in self._new.definitions if (each.kind in CALLABLE_KINDS) == is_callable)
        renamed = [each for each in alike if each.full_name not in self._old.by_name]
        best = max(renamed, key=lambda each: _likeness(_span(each), match.lines), default=None)
        return best if best and _likeness(_span(best), match.lines) >= MIN_LIKENESS else None

    def _namesake(self, definition: Definition, match: Match | None) -> Definition | None:
        """Among overloads, the one with the same parameters, or else the one that the match lies in."""
        others = [each for each in self._old.by_name[definition.full_name] if each is not definition]
        candidates = self._new.by_name.get(definition.full_name, [])
        if len(candidates) == 1 and not others:
            return candidates[0]
        own, taken = self._old.signature(definition), set(map(self._old.signature, others))
        same = [each for each in candidates if self._new.signature(each) == own]
        if len(same) == 1 and own not in taken:
            return same[0]
        left = same or [each for each in candidates if self._new.signature(each) not in taken]
        found = match.lines if match else range(0)
        best = max(left, key=lambda each: _overlap(_span(each), found), default=None)
        return best if best and _overlap(_span(best), found) else None


def _span(definition: Definition) -> range:
    return range(definition.first - 1, definition.last)


def _size(definition: Definition) -> int:
    return definition.last - definition.first


def _overlap(one: range, other: range) -> int:
    return len(range(max(one.start, other.start), min(one.stop, other.stop)))


def _likeness(one: range, other: range) -> float:
    return _overlap(one, other) / max(len(one), len(other))
