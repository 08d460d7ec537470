"""A continuous piecewise linear curve, whose end pieces continue."""

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.jit import kernel, variable

LARGEST = float(np.finfo(np.float64).max)
RUN = 64


def polyline(knots: Floats, values: Floats, x: Floats, out: Floats | None = None) -> Floats:
    """The curve through (knots, values) at x, in any order. Always finite."""
    out = np.empty(len(x)) if out is None else out
    if len(knots) == 1:
        out.fill(values[0])
    else:
        _evaluate(knots, values, x, out)
    return out


@kernel
def _line(left: float, right: float, v_left: float, v_right: float, position: float) -> float:
    share = min(max((position - left) / (right - left), -LARGEST), LARGEST)
    return min(max(v_left + (v_right - v_left) * share, -LARGEST), LARGEST)


@kernel
def _evaluate(knots: Floats, values: Floats, x: Floats, out: Floats) -> None:
    pieces = np.empty(RUN, np.uint64)
    k = variable(0)
    for start in range(0, len(x), RUN):
        run = range(np.uint64(start), np.uint64(min(start + RUN, len(x))))
        left, right, v_left, v_right = knots[k], knots[k + 1], values[k], values[k + 1]
        inside = True
        for i in run:  # Sorted x mostly stays on the last piece.
            inside &= (left <= x[i]) & (x[i] < right)
            out[i] = _line(left, right, v_left, v_right, x[i])
        if inside:
            continue
        find_pieces(knots, x[start : start + RUN], k, pieces)
        for i in run:
            k = np.int64(pieces[i % np.uint64(RUN)])  # type: ignore[assignment]
            out[i] = _line(knots[k], knots[k + 1], values[k], values[k + 1], x[i])


@kernel
def find_pieces(knots: Floats, x: Floats, last: int, pieces: NDArray[np.uint64]) -> None:
    """Write the piece of each of up to RUN points; faster if they lie just after piece `last`."""
    reach = min(last + RUN + 1, len(knots) - 1)
    near, left, horizon = True, knots[last], knots[reach]
    for i in range(len(x)):
        near &= (left <= x[i]) & (x[i] < horizon)
    for i in range(len(x)):
        pieces[i] = last if near else 0
    size = reach - last if near else len(knots) - 1
    while size > 1:  # Bisect for all in step: nothing waits, and no branch is mispredicted.
        half = np.uint64(size >> 1)
        for i in range(len(x)):
            pieces[i] += half * np.uint64(knots[pieces[i] + half] <= x[i])
        size -= size >> 1
