"""A continuous piecewise linear curve, whose end pieces continue."""

import numpy as np

from riskbounds.estimators.inputs import Floats
from riskbounds.estimators.jit import kernel

LARGEST = float(np.finfo(np.float64).max)
RUN = 64


def polyline(knots: Floats, values: Floats, x: Floats) -> Floats:
    """The curve through (knots, values) at x, in any order. Always finite."""
    out = np.empty(len(x))
    _evaluate(knots, values, x, out)
    return out


@kernel
def find_piece(knots: Floats, position: float) -> int:
    """The k with knots[k] ≤ position < knots[k + 1], or the nearer end piece."""
    k, size = np.uint64(0), np.uint64(len(knots) - 1)
    while size > 1:  # The same steps for every position, so no branch is mispredicted.
        half = size >> np.uint64(1)
        k += half * np.uint64(knots[k + half] <= position)
        size -= half
    return np.int64(k)  # type: ignore[return-value]


@kernel
def _line(left: float, right: float, v_left: float, v_right: float, position: float) -> float:
    share = min(max((position - left) / (right - left), -LARGEST), LARGEST)
    return min(max(v_left + (v_right - v_left) * share, -LARGEST), LARGEST)


@kernel
def _evaluate(knots: Floats, values: Floats, x: Floats, out: Floats) -> None:
    if len(knots) == 1:
        out.fill(values[0])
        return
    for start in range(0, len(x), RUN):
        run = range(np.uint64(start), np.uint64(min(start + RUN, len(x))))
        k = find_piece(knots, x[start])
        left, right, v_left, v_right = knots[k], knots[k + 1], values[k], values[k + 1]
        inside = True
        for i in run:
            inside &= (left <= x[i]) & (x[i] < right)
            out[i] = _line(left, right, v_left, v_right, x[i])
        if not inside:
            for i in run:
                k = find_piece(knots, x[i])
                out[i] = _line(knots[k], knots[k + 1], values[k], values[k + 1], x[i])
