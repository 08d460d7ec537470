"""Summaries of blocks of 2**shift points, which let a pass over the data skip most of it."""

import numpy as np

from riskbounds.estimators.convex.hats import PP, SAG, add, load, point_moments, store, widen
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, variable, vector_kernel

# A block's row also holds x and y at its first point, so that a pass reads nothing else.
X, Y = SAG + 1, SAG + 2
# A segment's ends, the line on it, and whether it is held flat.
Piece = tuple[float, float, float, float, bool]


@vector_kernel
def block_table(x: Floats, y: Floats, w: Floats, shift: int) -> Floats:
    """Each block's moments, and its sag: the sum of w·p·q times the depth of y below the chord."""
    count = (len(x) - 1) >> shift
    table = np.empty((count + 1, Y + 1))
    for k in range(count + 1):
        table[k, X], table[k, Y] = x[k << shift], y[k << shift]
    for k in range(count):
        start, stop = k << shift, (k + 1) << shift
        left, right, y_left, y_right = x[start], x[stop], y[start], y[stop]
        store(table, k, point_moments(x, y, w, start, stop, left, right))
        sag, inverse = 0.0, 1 / (right - left)
        for i in range(np.uint64(start), np.uint64(stop)):
            p, q = (right - x[i]) * inverse, (x[i] - left) * inverse
            sag += w[i] * p * q * max(p * y_left + q * y_right - y[i], 0.0)
        table[k, SAG] = sag
    return table


@kernel
def fill_moments(
    x: Floats, y: Floats, w: Floats, blocks: Floats, shift: int, knots: Indices, table: Floats
) -> None:
    """Compute the moments of each segment whose row of `table` is still zero."""
    for row in range(len(table)):
        if table[row, PP]:  # A knot's own weight makes this positive.
            continue
        a, b = knots[row], knots[row + 1]
        first, last = (a >> shift) + 1, b >> shift
        left, right = x[a], x[b]
        total = point_moments(x, y, w, a, first << shift if first < last else b, left, right)
        if first < last:
            total = add(total, point_moments(x, y, w, last << shift, b, left, right))
        for k in range(first, last):
            total = add(total, widen(load(blocks, k), blocks[k, X], blocks[k + 1, X], left, right))
        store(table, row, total)


@kernel
def _hats(piece: Piece, position: float) -> tuple[float, float, float]:
    """The falling hat, the rising hat (1 throughout a flat piece) and the line, at a position."""
    left, right, v_left, v_right, flat = piece
    inverse = 1 / (right - left)
    q = (position - left) * inverse
    return (right - position) * inverse, 1.0 if flat else q, v_left + (v_right - v_left) * q


@kernel
def _scan_points(
    x: Floats,
    y: Floats,
    w: Floats,
    piece: Piece,
    span: tuple[int, int],
    before: float,
    after: float,
    best: tuple[float, int],
    work: Floats,
) -> tuple[float, int]:
    """Improve on `best` within a span of points, given the sums of `best_knot` outside it."""
    start, count = np.uint64(span[0]), np.uint64(span[1] - span[0])
    for step in range(count):
        i = count - np.uint64(1) - np.uint64(step)
        p, _, line = _hats(piece, x[start + i])
        after += w[start + i] * (line - y[start + i]) * p
        work[i] = after
    most, where = best
    for j in range(count):
        p, q, line = _hats(piece, x[start + j])
        pull = p * before + q * work[j]
        if pull > most:
            most, where = pull, np.int64(start + j)  # type: ignore[assignment]
        before += w[start + j] * (line - y[start + j]) * q
    return most, where


@vector_kernel
def _point_sums(
    x: Floats, y: Floats, w: Floats, piece: Piece, start: int, stop: int
) -> tuple[float, float]:
    falling = rising = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        p, q, line = _hats(piece, x[i])
        excess = w[i] * (line - y[i])
        falling += excess * p
        rising += excess * q
    return falling, rising


@kernel
def best_knots(
    x: Floats,
    y: Floats,
    w: Floats,
    blocks: Floats,
    shift: int,
    knots: Indices,
    values: Floats,
    flat: bool,
    margin: float,
) -> Indices:
    """The point of each segment where the data pull hardest for a new corner; −1 if none pulls.

    With e = w·(line − margin − y), the pull at j is pⱼ·Σ_{i<j} eᵢqᵢ + qⱼ·Σ_{i≥j} eᵢpᵢ: the dual
    constraint of the hinge at j, written with its segment's points alone. Each sum runs from
    its own end, so a point next to a knot keeps its relative accuracy.
    """
    new, none = np.empty(len(knots) - 1, np.int64), (0.0, variable(-1))
    sums, work = np.empty((len(blocks), 4)), np.empty(2 << shift)
    for k in range(len(new)):
        a, b, level = knots[k], knots[k + 1], flat and k == 0
        piece = (x[a], x[b], values[k] - margin, values[k + 1] - margin, level)
        if b == a + 1 and not level:
            new[k] = -1
        elif b - a <= len(work):
            new[k] = _scan_points(x, y, w, piece, (a, b), 0.0, 0.0, none, work)[1]
        else:
            new[k] = _scan_blocks(x, y, w, blocks, shift, a, b, piece, sums, work)
    return new


@kernel
def _scan_blocks(
    x: Floats,
    y: Floats,
    w: Floats,
    blocks: Floats,
    shift: int,
    a: int,
    b: int,
    piece: Piece,
    sums: Floats,
    work: Floats,
) -> int:
    """The best point of a segment that holds a whole block, opening only blocks that may win."""
    first, last = (a >> shift) + 1, b >> shift
    head, tail = (a, first << shift), (last << shift, b)

    before = _point_sums(x, y, w, piece, head[0], head[1])[1]
    p0, q0, line0 = _hats(piece, blocks[first, X])
    for k in range(first, last):
        pp, pq, qq, py, qy = load(blocks, k)
        p1, q1, line1 = _hats(piece, blocks[k + 1, X])
        e0, e1 = pp * line0 + pq * line1 - py, pq * line0 + qq * line1 - qy
        # Inside a block, the pull exceeds the larger at its two ends by at most this much.
        above = max(line0 - blocks[k, Y], line1 - blocks[k + 1, Y], 0.0)
        sums[k, 3] = (p0 - p1) * (blocks[k, SAG] + pq * above)
        sums[k, 0], sums[k, 1] = before, e0 * p0 + e1 * p1
        before += e0 * q0 + e1 * q1
        p0, q0, line0 = p1, q1, line1

    after = _point_sums(x, y, w, piece, tail[0], tail[1])[0]
    sums[last, 1], sums[last, 2] = after, p0 * before + q0 * after
    best = (0.0, variable(-1))
    for k in range(last - 1, first - 1, -1):
        after += sums[k, 1]
        p, q, _ = _hats(piece, blocks[k, X])
        pull = p * sums[k, 0] + q * after
        sums[k, 1], sums[k, 2] = after, pull
        if pull > best[0]:
            best = (pull, k << shift)

    best = _scan_points(x, y, w, piece, head, 0.0, after, best, work)
    best = _scan_points(x, y, w, piece, tail, before, 0.0, best, work)
    for k in range(first, last):
        if max(sums[k, 2], sums[k + 1, 2]) + sums[k, 3] > best[0]:
            span = (k << shift, (k + 1) << shift)
            best = _scan_points(x, y, w, piece, span, sums[k, 0], sums[k + 1, 1], best, work)
    return best[1]
