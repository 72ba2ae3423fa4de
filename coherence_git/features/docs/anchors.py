"""The headings of a doc, and the anchors that a link may lead to."""

import re
from functools import lru_cache

_HEADING = re.compile(
    r"^[ \t>]*(?:#{1,6}|={1,6}) +(.+)|^(\S.*)\n(?:={3,}|-{3,}|~{3,}) *$|<h\d[^>]*>(.+?)</h", re.MULTILINE
)
_EXPLICIT_ANCHOR = re.compile(
    r"""\{:? *#([\w.:-]+)|\b(?:id|name)=["']?([^"'\s>]+)|\[\[([\w.:-]+)|\[#([\w.:-]+)|^\.\. _(.+):""", re.MULTILINE
)
_MARKUP = re.compile(r"\]\([^)]{0,500}\)|\{:? *#[^{}]*\}|(?<!`)</?[a-zA-Z][^<>`]*>(?!`)|&\w+;|:\w+:")


def letters(text: str) -> str:
    """Each site makes its anchors in its own way, but they all keep a heading's letters and digits."""
    return "".join(filter(str.isalnum, text.lower()))


@lru_cache(maxsize=256)
def headings_of(text: str) -> list[str]:
    return [_MARKUP.sub("", "".join(groups)).strip(" #") for groups in _HEADING.findall(text)]


@lru_cache(maxsize=256)
def anchors_of(text: str) -> frozenset[str]:
    as_written = ["".join(groups) for pattern in (_HEADING, _EXPLICIT_ANCHOR) for groups in pattern.findall(text)]
    return frozenset(map(letters, [*as_written, *headings_of(text)]))


def slug(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def slugs(text: str) -> list[str]:
    """The anchors that a forge gives to a doc's headings, in order."""
    return [slug(title) for title in headings_of(text)]


def lost_anchors(before: str, after: str) -> frozenset[str]:
    return anchors_of(before) - anchors_of(after)
