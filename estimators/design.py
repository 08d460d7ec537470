"""The standard form that both convex solvers see: distinct increasing x, positive weights."""

import math
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.inputs import Floats, Indices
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
    order = _rough_order(x)
    ordered = x.take(order)
    if not _is_sorted(ordered):
        repair = np.argsort(ordered, kind="stable")  # Near-linear on nearly sorted input.
        order, ordered = order.take(repair), ordered.take(repair)
    return ordered, y.take(order), None if w is None else w.take(order)


def _rough_order(x: Floats) -> Indices:
    """The order of x, but for very close values: a plain sort of x's leading bits and the index.

    That is several times as fast as `np.argsort`.
    """
    low, high = _extremes(x)
    bits = len(x).bit_length()
    keys = np.empty(len(x), np.int64)
    _pack(x, low, _unit_scale(high - low, "x"), bits, keys)
    keys.sort()
    keys &= (1 << bits) - 1
    return keys


@kernel
def _pack(x: Floats, low: float, scale: float, bits: int, keys: Indices) -> None:
    steps = float(1 << (61 - bits))
    for i in range(len(x)):
        keys[i] = int((x[i] - low) * scale * steps) << bits | i


def _extremes(values: Floats) -> tuple[float, float]:
    # On small arrays, these two cost a fraction of the calls to `min` and `max`.
    return values.item(values.argmin()), values.item(values.argmax())


def standardise(x: Floats, y: Floats, w: Floats | None, x_sign: float, y_sign: float) -> Design:
    """The standard form of rows from `sort_rows`."""
    low, high = _extremes(y)
    x_scale = x_sign * _unit_scale(x.item(-1) - x.item(0), "x")
    y_scale = y_sign * _unit_scale(high - low, "y")
    centre = low + (high - low) / 2
    w_scale = 1.0 if w is None else _unit_scale(_extremes(w)[1], "sample_weight")
    if x_sign < 0:
        x, y, w = x[::-1].copy(), y[::-1].copy(), None if w is None else w[::-1].copy()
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
    position, value, weight = out[0], out[1], out[2]
    for i in range(len(x)):
        position[i], value[i] = x[i] * x_scale, (y[i] - centre) * y_scale
        weight[i] = 1.0
    for i in range(len(w)):
        weight[i] = max(w[i] * w_scale, SMALLEST_GAP)
    tied = False
    for i in range(len(x) - 1):
        tied |= position[i + 1] - position[i] <= SMALLEST_GAP
    return _merge_ties(position, value, weight) if tied else len(x)


@kernel
def _merge_ties(x: Floats, y: Floats, w: Floats) -> int:
    m = i = 0
    while i < len(x):
        position, first, total, moment = x[i], y[i], 0.0, 0.0
        while i < len(x) and x[i] - position <= SMALLEST_GAP:
            total += w[i]
            moment += w[i] * (y[i] - first)  # Equal values keep their mean exactly.
            i += 1
        x[m], y[m], w[m] = position, first + moment / total, total
        m += 1
    return m
