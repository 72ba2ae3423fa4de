"""How alike two lines are, from 0 to 1."""

import re
from functools import lru_cache

from rapidfuzz.distance import Indel, Prefix

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]")
MAX_COMPARED = 600
FULL_PREFIX = 20
PREFIX_SHARE = 0.25


def clip(line: str) -> str:
    """Both ends of a very long line, since comparing takes quadratic time."""
    return line if len(line) <= MAX_COMPARED else line[: MAX_COMPARED // 2] + line[-MAX_COMPARED // 2 :]


def character_similarity(a: str, b: str) -> float:
    return Indel.normalized_similarity(clip(a), clip(b))


@lru_cache(maxsize=8192)
def _words(line: str) -> frozenset[str]:
    return frozenset(map(str.lower, _WORD.findall(line)))


def line_similarity(a: str, b: str) -> float:
    """Characters in order, and words in any order. Unrelated lines share many letters but few words."""
    a, b = clip(a.strip()), clip(b.strip())
    characters = Indel.normalized_similarity(a, b)
    left, right = _words(a), _words(b)
    if not left or not right:
        return characters
    shared = len(left & right)
    words = shared / (len(left) + len(right)) + shared / min(len(left), len(right)) / 2
    similarity = (characters + words) / 2
    # A line's start tends to say what it is about: the name assigned to, the function called, the key.
    start = min(Prefix.similarity(a, b) / FULL_PREFIX, 1)
    return similarity + (1 - similarity) * start * PREFIX_SHARE
