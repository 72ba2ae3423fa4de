"""Lines that were split, joined or rewrapped, found by aligning a gap token by token."""

import re

from rapidfuzz.distance import Indel

from coherence_git.citations.tracking.alignment import Gap, Link
from coherence_git.citations.tracking.similarity import character_similarity
from coherence_git.citations.tracking.text import Text

MAX_REFLOW_CHARACTERS = 20_000
MIN_REFLOWED = 0.8
MIN_WEIGHT = 4

_TOKEN = re.compile(r"\w+|\S")


def reflow(old: Text, new: Text, gap: Gap) -> dict[int, Link]:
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
        if similarity >= MIN_REFLOWED and old.weight(i) >= MIN_WEIGHT:
            links[i] = Link(i, range(right[first][1], right[last][1] + 1), similarity)
    return links
