"""Which checkpoint was forked from which."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from coherence_git.checkpoints.outline import Outline


@dataclass(frozen=True)
class Node:
    """`branches` is the drawing that leads to it, and is empty for a root."""

    outline: Outline
    depth: int
    branches: str

    def __str__(self) -> str:
        each = self.outline
        symbol = "⦿" if self.depth == 0 else "○" if each.is_active else "◉"
        return f"{self.branches}{symbol} {each.id} ({each.created[:10]}) [{each.status}]"


@dataclass(frozen=True)
class Tree:
    """Every checkpoint once, parents before children and the oldest first."""

    nodes: tuple[Node, ...]
    problems: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.nodes))


def build(outlines: Sequence[Outline]) -> Tree:
    known = {each.id: each for each in sorted(outlines, key=lambda each: each.created)}
    children: dict[str | None, list[Outline]] = defaultdict(list)
    problems = []
    cut: set[str] = set()
    for each in known.values():
        if each.parent and each.parent not in known:
            problems.append(f"{each.id} names an unknown parent, {each.parent}")
            cut.add(each.id)
        elif (cycle := _cycle(each, known)) and cut.isdisjoint(cycle):
            problems.append(f"the parents form a cycle: {' → '.join([*cycle, each.id])}")
            cut.add(each.id)
        children[None if each.id in cut else each.parent].append(each)
    nodes = []
    pending = [(Node(root, 0, ""), "") for root in reversed(children[None])]
    while pending:
        node, indent = pending.pop()
        nodes.append(node)
        for position, child in enumerate(reversed(children[node.outline.id])):
            branch, below = ("├── ", "│   ") if position else ("└── ", "    ")
            pending.append((Node(child, node.depth + 1, indent + branch), indent + below))
    return Tree(tuple(nodes), tuple(problems))


def _cycle(start: Outline, known: dict[str, Outline]) -> list[str]:
    """The ids on the way from `start` back to itself, if its parents lead there."""
    path = {start.id: None}
    parent = start.parent
    while parent in known and parent not in path:
        path[parent] = None
        parent = known[parent].parent
    return list(path) if parent == start.id else []
