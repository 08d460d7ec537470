"""The standard form that both convex solvers see: distinct increasing x, positive weights."""

import math
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.inputs import Floats
from riskbounds.estimators.jit import kernel

UNWEIGHTED = np.empty(0)
# The reciprocal of a smaller gap, in units of the range of x, would overflow.
SMALLEST_GAP = 1e-305


class Design(NamedTuple):
    """Rows pooled by x. Here x is the user's times `x_scale`, y is (y − y_centre)·y_scale.

    The scales are powers of two, so they round nothing. They bring each range to between 1 and
    2, and their signs turn concave into convex and decreasing into increasing.
    """

    x: Floats
    y: Floats
    w: Floats
    x_scale: float
    y_centre: float
    y_scale: float
    y_spread: float


def sort_rows(x: Floats, y: Floats, w: Floats | None) -> tuple[Floats, Floats, Floats | None]:
    """The rows in order of x, without those of zero weight; the same arrays if they already are."""
    if w is not None and not w.all():
        used = w > 0
        x, y, w = x[used], y[used], w[used]
    if _is_sorted(x):
        return x, y, w
    order = np.argsort(x)
    return x[order], y[order], None if w is None else w[order]


def standardise(x: Floats, y: Floats, w: Floats | None, x_sign: float, y_sign: float) -> Design:
    """The standard form of rows from `sort_rows`."""
    low, high = float(y.min()), float(y.max())
    x_scale = x_sign * _unit_scale(float(x[-1]) - float(x[0]), "x")
    y_scale = y_sign * _unit_scale(high - low, "y")
    centre = low + (high - low) / 2
    w_scale = 1.0 if w is None else _unit_scale(float(w.max()), "sample_weight")
    out = np.empty((3, len(x)))
    m = _pool(x, y, UNWEIGHTED if w is None else w, x_scale, centre, y_scale, w_scale, out)
    spread = (high - low) * abs(y_scale) or 1.0
    return Design(out[0, :m], out[1, :m], out[2, :m], x_scale, centre, y_scale, spread)


def _unit_scale(extent: float, name: str) -> float:
    if extent > 1e300:
        raise ValueError(f"{name} must span less than 1e300, but spans {extent:.3g}. Rescale it.")
    return math.ldexp(2.0, -max(math.frexp(extent)[1], -1000)) if extent else 1.0


@kernel
def _is_sorted(x: Floats) -> bool:
    ordered = True
    for i in range(len(x) - 1):
        ordered &= x[i] <= x[i + 1]
    return ordered


@kernel
def _pool(
    x: Floats,
    y: Floats,
    w: Floats,
    x_scale: float,
    centre: float,
    y_scale: float,
    w_scale: float,
    out: Floats,
) -> int:
    """Write each distinct x, its mean y and its total weight to `out`; return their number."""
    n, m = len(x), -1
    last = total = moment = 0.0
    for step in range(n):
        i = step if x_scale > 0 else n - 1 - step
        position, value = x[i] * x_scale, (y[i] - centre) * y_scale
        weight = max(w[i] * w_scale, SMALLEST_GAP) if len(w) else 1.0
        if m < 0 or position - last > SMALLEST_GAP:
            m += 1
            last, total, moment = position, weight, weight * value
            out[0, m], out[1, m], out[2, m] = position, value, weight
        else:
            total += weight
            moment += weight * value
            out[1, m], out[2, m] = moment / total, total
    return m + 1
