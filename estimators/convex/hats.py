"""Least squares on hat functions: the moments of a segment, and the tridiagonal solve.

A segment between knots a and b holds the points a ≤ i < b. On it two hats are non-zero: p falls
from 1 to 0, and q = 1 − p rises. Its moments are the weighted sums of p², pq, q², py and qy.
Only differences of x enter, so timestamps lose no digits, and the first three never cancel.
"""

import numpy as np

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, knot_kernel, vector_kernel

Moments = tuple[float, float, float, float, float]
# Columns of a table of moments. Blocks have one more: see `block_table`.
PP, PQ, QQ, PY, QY, SAG = range(6)


@vector_kernel
def point_moments(
    x: Floats, y: Floats, w: Floats, start: int, stop: int, left: float, right: float
) -> Moments:
    """The moments of points start ≤ i < stop, in a segment from `left` to `right`."""
    pp = pq = qq = py = qy = 0.0
    inverse = 1 / (right - left)
    for i in range(np.uint64(start), np.uint64(stop)):
        p, q = (right - x[i]) * inverse, (x[i] - left) * inverse
        wp, wq = w[i] * p, w[i] * q
        pp += wp * p
        pq += wp * q
        qq += wq * q
        py += wp * y[i]
        qy += wq * y[i]
    return pp, pq, qq, py, qy


@kernel
def widen(part: Moments, start: float, stop: float, left: float, right: float) -> Moments:
    """Moments taken on [start, stop], restated in the hats of the wider [left, right]."""
    pp, pq, qq, py, qy = part
    inverse = 1 / (right - left)
    p0, p1 = (right - start) * inverse, (right - stop) * inverse
    q0, q1 = (start - left) * inverse, (stop - left) * inverse
    at_start, at_stop = pp * p0 + pq * p1, pq * p0 + qq * p1
    return (
        at_start * p0 + at_stop * p1,
        at_start * q0 + at_stop * q1,
        (pp * q0 + pq * q1) * q0 + (pq * q0 + qq * q1) * q1,
        py * p0 + qy * p1,
        py * q0 + qy * q1,
    )


@kernel
def add(a: Moments, b: Moments) -> Moments:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]


@kernel
def load(table: Floats, k: int) -> Moments:
    return table[k, PP], table[k, PQ], table[k, QQ], table[k, PY], table[k, QY]


@kernel
def store(table: Floats, k: int, moments: Moments) -> None:
    table[k, PP], table[k, PQ], table[k, QQ], table[k, PY], table[k, QY] = moments


@knot_kernel
def solve_hats(
    y: Floats, w: Floats, knots: Indices, table: Floats, flat: bool, values: Floats, work: Floats
) -> None:
    """Write the least-squares values at the knots; with `flat`, the first two are equal."""
    last = len(knots) - 1
    first = 1 if flat else 0
    diagonal = table[0, PP] + 2 * table[0, PQ] + table[0, QQ] if flat else 0.0
    side = table[0, PY] + table[0, QY] if flat else 0.0
    for k in range(first, last):
        # A knot's own point bounds its pivot from below, whatever rounding does.
        inverse = 1 / max(diagonal + table[k, PP], w[knots[k]])
        work[k] = table[k, PQ] * inverse
        values[k] = (side + table[k, PY]) * inverse
        diagonal = table[k, QQ] - table[k, PQ] * work[k]
        side = table[k, QY] - table[k, PQ] * values[k]
    value = (side + w[-1] * y[-1]) / (max(diagonal, 0.0) + w[-1])
    values[last] = value
    for k in range(last - 1, first - 1, -1):
        value = values[k] - work[k] * value
        values[k] = value
    values[0] = value
