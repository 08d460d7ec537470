"""The layout of the dependency graph: one small drawing for each connected set of claims.

Claims sit on a grid a few columns wide, each above what it rests on, so that a drawing grows
downwards and its labels keep their size however many claims there are.
"""

import textwrap
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, count
from typing import NamedTuple

from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.records import ClaimRecord

COLUMNS = 6
BOX_WIDTH, BOX_HEIGHT = 116, 36
STEP_X, STEP_Y = 132, 64
LABEL = 17  # Characters on a line of a box.

Links = dict[str, list[str]]


class Node(NamedTuple):
    claim: ClaimRecord
    x: int
    y: int
    label: list[str]


class Edge(NamedTuple):
    """`upper` rests on `lower` or, if `repair`, is corrected by it. `path` is SVG."""

    upper: str
    lower: str
    repair: bool
    path: str


class Drawing(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    edges: list[Edge]


def graphs(claims: Sequence[ClaimRecord]) -> list[Drawing]:
    """The drawings, largest first. A link that others imply is left out."""
    by_id = {claim.id: claim for claim in claims}
    below: Links = {c.id: [i for i in dict.fromkeys(c.uses) if i in by_id] for c in claims}
    for claim in claims:
        for tested in set(claim.supports) & by_id.keys():
            _add_unless_circular(below, tested, claim.id)
    below = _without_implied(below)
    for claim in claims:
        if claim.repair in by_id:
            _add_unless_circular(below, claim.id, claim.repair)
    above: Links = {i: [] for i in below}
    for upper, lowers in below.items():
        for lower in lowers:
            above[lower].append(upper)
    parts = sorted(_components(below, above), key=len, reverse=True)
    return [_drawing(_place(part, below, above), below, by_id) for part in parts]


def _reach(links: Links, start: str) -> set[str]:
    seen, stack = set(), list(links[start])
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += links[node]
    return seen


def _add_unless_circular(below: Links, upper: str, lower: str) -> None:
    if lower not in (upper, *below[upper]) and upper not in _reach(below, lower):
        below[upper].append(lower)


def _without_implied(below: Links) -> Links:
    try:
        TopologicalSorter(below).prepare()
    except CycleError as error:
        raise InputError(f"the result is damaged: {error.args[1][0]} rests on itself.") from error
    reach = {node: _reach(below, node) for node in below}
    return {
        node: [lower for lower in lowers if not any(lower in reach[other] for other in lowers)]
        for node, lowers in below.items()
    }


def _components(below: Links, above: Links) -> Iterator[list[str]]:
    both = {node: below[node] + above[node] for node in below}
    done: set[str] = set()
    for node in below:
        if node not in done:
            members = _reach(both, node) | {node}
            done |= members
            yield [other for other in below if other in members]


def _place(part: list[str], below: Links, above: Links) -> dict[str, tuple[int, int]]:
    """Each claim's (row, column), found by filling rows and then shortening the links."""
    columns = min(COLUMNS, len(part))
    cells: dict[tuple[int, int], str] = {}
    at: dict[str, tuple[int, int]] = {}
    stack = [node for node in reversed(part) if not above[node]]
    while stack:  # Depth first, so that the steps of one proof stay together.
        node = stack.pop()
        top = max((at[upper][0] + 1 for upper in above[node]), default=0)
        wish = sum(at[upper][1] for upper in above[node]) / max(len(above[node]), 1)
        order = sorted(range(columns), key=lambda column: abs(column - wish))
        at[node] = next((r, c) for r in count(top) for c in order if (r, c) not in cells)
        cells[at[node]] = node
        stack += [n for n in reversed(below[node]) if all(upper in at for upper in above[n])]

    def strain(node: str | None) -> float:
        """The squared length of a claim's links; infinite if one of them fails to point down."""
        if node is None:
            return 0
        pairs = [(at[u], at[node]) for u in above[node]] + [(at[node], at[n]) for n in below[node]]
        return sum(
            (b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2 if a[0] < b[0] else float("inf")
            for a, b in pairs
        )

    def swap(one: tuple[int, int], other: tuple[int, int]) -> None:
        moved = {other: cells.pop(one, None), one: cells.pop(other, None)}
        for cell, node in moved.items():
            if node is not None:
                cells[cell], at[node] = node, cell

    grid = [(r, c) for r in range(max(cells)[0] + 1) for c in range(columns)]
    nearby = [(a, b) for a, b in combinations(grid, 2) if b[0] - a[0] <= 3]
    for _ in range(12):
        start = dict(at)
        for one, other in nearby:
            pair = cells.get(one), cells.get(other)
            before = sum(map(strain, pair))
            swap(one, other)
            if sum(map(strain, pair)) >= before:
                swap(one, other)
        if at == start:
            break
    rows, used = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
    return {node: (rows.index(row), used.index(column)) for node, (row, column) in at.items()}


def _drawing(
    at: dict[str, tuple[int, int]], below: Links, by_id: dict[str, ClaimRecord]
) -> Drawing:
    nodes = {
        name: Node(by_id[name], column * STEP_X + 2, row * STEP_Y + 2, _label(name))
        for name, (row, column) in at.items()
    }
    edges = [
        Edge(name, lower, upper.claim.repair == lower, _route(upper, nodes[lower]))
        for name, upper in nodes.items()
        for lower in below[name]
    ]
    width = max(node.x for node in nodes.values()) + STEP_X
    height = max(node.y for node in nodes.values()) + BOX_HEIGHT + 2
    return Drawing(width, height, list(nodes.values()), edges)


def _route(upper: Node, lower: Node) -> str:
    """A curve that passes between the boxes, never behind one, where it would seem to end."""
    # A link leaves and arrives off centre, towards its other end, so that links stay apart.
    lean = (lower.x - upper.x) // STEP_X * 8
    x1, y1 = upper.x + BOX_WIDTH // 2, upper.y + BOX_HEIGHT
    x2, y2 = lower.x + BOX_WIDTH // 2, lower.y
    gap = STEP_Y - BOX_HEIGHT

    def bend(start: int, end: int, top: int) -> str:
        return f"C{start} {top + gap // 2} {end} {top + gap // 2} {end} {top + gap}"

    if y2 - y1 == gap:
        return f"M{x1 + lean} {y1}{bend(x1 + lean, x2 - lean, y1)}"
    # Long links run down the gutter beside the lower box, in a lane that depends on its row.
    side = -1 if lean > 0 else 1
    lane = x2 + side * (STEP_X // 2 + 3 * (lower.y // STEP_Y % 4) - 4)
    x1, x2 = x1 + (40 if lane > x1 else -40), x2 + side * 40
    return f"M{x1} {y1}{bend(x1, lane, y1)}V{y2 - gap}{bend(lane, x2, y2 - gap)}"


def _label(claim_id: str) -> list[str]:
    """The id without its source, on at most two lines."""
    place, *rest = claim_id.split("/")[1:] or [claim_id]
    lines = [place, "/".join(rest)] if rest else textwrap.wrap(place, LABEL, max_lines=2)
    return [line if len(line) <= LABEL else f"{line[:8]}…{line[-8:]}" for line in lines]
