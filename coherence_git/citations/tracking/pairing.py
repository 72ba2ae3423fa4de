"""Finds what an edited line became, among the lines that the alignment left unmatched."""

import re
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from coherence_git.citations.tracking.alignment import Alignment, Gap
from coherence_git.citations.tracking.similarity import character_similarity, clip, line_similarity
from coherence_git.citations.tracking.text import Text

CANDIDATES = 8
MAX_GAP_LINES = 12
MAX_POOL = 5000
MAX_REFLOW_CHARACTERS = 20_000
CONTEXT_SHARE = 0.35
IN_PLACE_BONUS = 0.15
MIN_IN_PLACE = 0.4
MIN_REPLACED = 0.2
MIN_ELSEWHERE = 0.72
MIN_REFLOWED = 0.8

_TOKEN = re.compile(r"\w+|\S")


class Link(NamedTuple):
    """The new lines that an old line became."""

    old: int
    new: range
    similarity: float


class Pairing:
    """Each answer is worked out on demand, and does not depend on which lines were asked about before."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self._old, self._new = alignment.old, alignment.new
        self._choices: dict[int, list[tuple[float, int]]] = {}
        self._token_maps: dict[Gap, dict[int, Link]] = {}

    def link(self, line: int) -> Link | None:
        paired, reflowed = self._partner(line), self._reflowed(line)
        if reflowed and (not paired or (reflowed.similarity > paired.similarity and paired.new[0] in reflowed.new)):
            return reflowed
        if reflowed and paired and reflowed.similarity > paired.similarity + 0.25:
            return reflowed
        return paired

    def _partner(self, i: int) -> Link | None:
        for score, j in self._ranked(i)[:3]:
            if not any(self._prefers(rival, j, score, i) for rival in self._rivals(i, j)):
                return Link(i, range(j, j + 1), line_similarity(self._old.lines[i], self._new.lines[j]))
        return None

    def _rivals(self, i: int, j: int) -> set[int]:
        neighbours = _near(self._alignment.gaps_at(i)[0].old, i)
        return {*_most_alike(self._new.keys[j], self._old_pool), *(n for n in neighbours if self._old.keys[n])} - {i}

    def _prefers(self, rival: int, j: int, score: float, i: int) -> bool:
        """Whether another old line has the better claim to a new one, and nothing better to take."""
        claim = self._score(rival, j)
        return (claim, -rival) > (score, -i) and claim >= max(self._ranked(rival), default=(0.0, 0))[0]

    def _ranked(self, i: int) -> list[tuple[float, int]]:
        if i not in self._choices:
            candidates = set(_most_alike(self._old.keys[i], self._new_pool))
            for gap in self._alignment.gaps_at(i):
                candidates.update(_near(gap.new, gap.new.start + i - gap.old.start))
            scored = [(score, j) for j in candidates if self._new.keys[j] and (score := self._score(i, j))]
            self._choices[i] = sorted(scored, key=lambda choice: (-choice[0], choice[1]))
        return self._choices[i]

    def _score(self, i: int, j: int) -> float:
        """How well a new line stands for an old one; 0 if it does not."""
        similarity = line_similarity(self._old.lines[i], self._new.lines[j])
        if similarity < MIN_REPLACED:
            return 0
        gap = next((gap for gap in self._alignment.gaps_at(i) if j in gap.new), None)
        context = self._context(i, j)
        score = (1 - CONTEXT_SHARE) * similarity + CONTEXT_SHARE * context
        if gap is None:
            return score if score >= MIN_ELSEWHERE and self._is_telling(i, j, context) else 0
        replaced = len(gap.old) == len(gap.new) and i - gap.old.start == j - gap.new.start
        if similarity < MIN_IN_PLACE and not (replaced and context > 0.7):
            return 0
        return score + IN_PLACE_BONUS

    def _is_telling(self, i: int, j: int, context: float) -> bool:
        """A short or repeated line has moved only if its surroundings came along."""
        alone = len(self._old.places[self._old.keys[i]]) == 1 == len(self._new.places[self._new.keys[j]])
        return context >= 0.6 or (alone and self._old.weight(i) >= 15)

    def _context(self, i: int, j: int) -> float:
        total = 0.0
        for step in (-1, 1):
            left, right = _neighbours(self._old, i, step), _neighbours(self._new, j, step)
            total += character_similarity("".join(left[:1]), "".join(right[:1]))
            total += character_similarity("".join(left), "".join(right))
        return total / 4

    @cached_property
    def _old_pool(self) -> dict[int, str]:
        return _pool(self._old, self._alignment.free_old)

    @cached_property
    def _new_pool(self) -> dict[int, str]:
        return _pool(self._new, self._alignment.free_new)

    def _reflowed(self, i: int) -> Link | None:
        for gap in self._alignment.gaps_at(i):
            if gap not in self._token_maps:
                self._token_maps[gap] = _reflow(self._old, self._new, gap)
            if link := self._token_maps[gap].get(i):
                return link
        return None


def _pool(text: Text, lines: list[int]) -> dict[int, str]:
    return {line: clip(text.keys[line]) for line in lines} if len(lines) <= MAX_POOL else {}


def _most_alike(key: str, pool: dict[int, str]) -> list[int]:
    found = process.extract(clip(key), pool, scorer=Indel.normalized_similarity, limit=CANDIDATES, score_cutoff=0.4)
    return [line for _, _, line in found]


def _near(lines: range, centre: int) -> range:
    start = max(lines.start, min(centre - MAX_GAP_LINES // 2, lines.stop - MAX_GAP_LINES))
    return range(start, min(start + MAX_GAP_LINES, lines.stop))


def _neighbours(text: Text, line: int, step: int) -> list[str]:
    """Up to three lines that are not blank, nearest first."""
    keys = text.keys[line + 1 : line + 7] if step > 0 else text.keys[max(line - 6, 0) : line][::-1]
    return [key for key in keys if key][:3]


def _reflow(old: Text, new: Text, gap: Gap) -> dict[int, Link]:
    """Old lines whose tokens are still together, wherever the line breaks now fall."""
    size = sum(len(old.keys[i]) for i in gap.old) + sum(len(new.keys[j]) for j in gap.new)
    if not gap.new or size > MAX_REFLOW_CHARACTERS:
        return {}
    left = [(token, i) for i in gap.old for token in _TOKEN.findall(old.lines[i])]
    right = [(token, j) for j in gap.new for token in _TOKEN.findall(new.lines[j])]
    tokens = [token for token, _ in right]
    reached: dict[int, list[int]] = {}
    for block in Indel.editops([token for token, _ in left], tokens).as_matching_blocks():
        for step in range(block.size):
            reached.setdefault(left[block.a + step][1], []).append(block.b + step)
    links = {}
    for i, places in reached.items():
        first, last = places[0], places[-1]
        similarity = character_similarity(old.keys[i], "".join(tokens[first : last + 1]))
        if similarity >= MIN_REFLOWED and old.weight(i) >= 4:
            links[i] = Link(i, range(right[first][1], right[last][1] + 1), similarity)
    return links
