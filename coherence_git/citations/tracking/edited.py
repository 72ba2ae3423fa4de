"""Turns what became of each line of an edited region into one range."""

import re
from math import sqrt
from typing import NamedTuple

from coherence_git.citations.tracking.alignment import FREE, Alignment
from coherence_git.citations.tracking.pairing import Link, Pairing
from coherence_git.citations.tracking.text import Text

# Only this many edited lines at each end of a region are looked for: the middle does not move its edges.
MAX_PAIRED = 40
MIN_SURVIVING = 0.2
MAX_CONTINUATION = 12

_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<!:)//.*""")


class Survivor(NamedTuple):
    lines: range
    share: float


def find_edited(alignment: Alignment, pairing: Pairing, region: range) -> Survivor | None:
    old = alignment.old
    free = [i for i in region if alignment.forward[i] == FREE and old.keys[i]]
    skipped = set(free[MAX_PAIRED:-MAX_PAIRED])
    links = []
    for i in region:
        j = alignment.forward[i]
        if j == FREE and (len(region) == 1 or not old.weight(i)):
            j = alignment.stray.get(i, FREE)
        if j != FREE:
            links.append(Link(i, range(j, j + 1), 1.0))
        elif old.keys[i] and i not in skipped and (link := pairing.link(i)):
            links.append(link)
    weights = {i: _weight(old, i) for i in region if i not in skipped}
    links = _main_group(alignment, links, weights, region)
    share = sum(weights[link.old] * link.similarity for link in links) / sum(weights.values())
    if not links or (len(region) > 1 and share < MIN_SURVIVING and not _ends_survive(alignment, links, region)):
        return None
    return Survivor(_edges(alignment, pairing, links, region), share)


def _weight(text: Text, line: int) -> float:
    return 0.1 + text.weight(line) / sqrt(len(text.places[text.keys[line]]))


def _ends_survive(alignment: Alignment, links: list[Link], region: range) -> bool:
    return links[0].old == region[0] and links[-1].old == region[-1] and alignment.old.weight(region[0]) > 0


def _main_group(alignment: Alignment, links: list[Link], weights: dict[int, float], region: range) -> list[Link]:
    """The links that stayed together. Lines that went off on their own do not stretch the region."""
    groups: list[list[Link]] = []
    for link in sorted(links, key=lambda link: link.new.start):
        if groups and not _are_apart(alignment, groups[-1][-1], link, region):
            groups[-1].append(link)
        else:
            groups.append([link])
    best = max(groups, key=lambda group: sum(weights[link.old] * link.similarity for link in group), default=[])
    return sorted(best, key=lambda link: link.old)


def _are_apart(alignment: Alignment, above: Link, below: Link, region: range) -> bool:
    between = range(above.new.stop, below.new.start)
    if below.old < above.old and len(between) > 3:
        return True
    strangers = [j for j in between if alignment.backward[j] != FREE and alignment.backward[j] not in region]
    if sum(1 for j in strangers if alignment.new.weight(j)) > 2:
        return True
    in_order = alignment.forward[above.old] != FREE != alignment.forward[below.old]
    return not in_order and len(between) > max(10, 2 * len(region))


def _edges(alignment: Alignment, pairing: Pairing, links: list[Link], region: range) -> range:
    old, new = alignment.old, alignment.new
    start, stop = min(link.new.start for link in links), max(link.new.stop for link in links)
    # An edge line that was rewritten past recognition is still part of the region.
    for _ in range(region.start, links[0].old):
        if not (start > 0 and alignment.backward[start - 1] == FREE and new.keys[start - 1]):
            break
        start -= 1
    for _ in range(links[-1].old + 1, region.stop):
        if not (stop < len(new) and alignment.backward[stop] == FREE and new.keys[stop]):
            break
        stop += 1
    stop = _balanced_stop(alignment, region, range(start, stop))
    while old.keys[region[0]] and not new.keys[start] and start < stop - 1:
        start += 1
    while old.keys[region[-1]] and not new.keys[stop - 1] and start < stop - 1:
        stop -= 1
    return range(start, stop)


def _depth_change(line: str) -> int:
    code = _QUOTED.sub("", line[:2000])
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _depths(text: Text, lines: range) -> list[int]:
    depth, depths = 0, []
    for line in lines:
        depth += _depth_change(text.lines[line])
        depths.append(depth)
    return depths


def _balanced_stop(alignment: Alignment, region: range, found: range) -> int:
    """A region that closed every bracket it opened ends where its brackets close now."""
    old, new = alignment.old, alignment.new
    before = _depths(old, region)
    if before[-1] != 0 or min(before) < 0:
        return found.stop
    is_block = len(before) > 1 and before[-2] > 0
    reach = range(found.start, min(len(new), found.stop + (len(found) + 50 if is_block else MAX_CONTINUATION)))
    after = _depths(new, reach)
    end = len(found) - 1
    if after[end] > 0:
        for index in range(end + 1, len(after)):
            if not is_block and alignment.backward[found.start + index] != FREE and new.weight(found.start + index):
                break
            if after[index] <= 0:
                return found.start + index + 1
    elif after[end] < 0 and is_block:
        for index in range(end - 1, 0, -1):
            if after[index] == 0 and after[index - 1] > 0:
                return found.start + index + 1
    return found.stop
