"""Rows prepared once for every fit, band and test: checked, sorted and in standard form."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.core.controls import Controls, as_controls
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, Indices, as_labels, as_observations
from riskbounds.estimators.core.jit import kernel

UNWEIGHTED = np.empty(0)
# The reciprocal of a smaller gap, in units of the range of x, would overflow.
SMALLEST_GAP = 1e-305


class Design(NamedTuple):
    """Rows pooled by x. Here x is the user's times `x_scale`, y is (y − y_centre)·y_scale.

    The scales are powers of two, so they round nothing. They bring each range to between 1 and
    2. x is distinct and increasing, and the weights are positive.
    """

    x: Floats
    y: Floats
    w: Floats
    x_scale: float
    y_centre: float
    y_scale: float
    y_spread: float

    def turned(self, x_sign: float, y_sign: float) -> "Design":
        """With scales of these signs, to turn decreasing to increasing and concave to convex."""
        y_sign *= math.copysign(1.0, self.y_scale)
        if x_sign > 0 and y_sign > 0:
            return self
        x, y, w = self.x, y_sign * self.y, self.w
        if x_sign < 0:
            x, y, w = -x[::-1], y[::-1].copy(), w[::-1].copy()
        return Design(
            x, y, w, x_sign * self.x_scale, self.y_centre, y_sign * self.y_scale, self.y_spread
        )


class Rows(NamedTuple):
    """The rows of positive weight in order of x, in the user's units, and their standard form.

    `order` picks them from the rows as given, and `groups` numbers their groups from 0. The
    arrays may be the caller's own, so they must not be written to.
    """

    x: Floats
    y: Floats
    w: Floats | None
    design: Design
    order: Indices | slice
    groups: Indices | None = None
    controls: Controls | None = None

    def adjusted(self, coef: Floats) -> "Rows":
        """With y adjusted by these coefficients of the controls instead."""
        assert self.controls
        change = coef - self.controls.coef
        rows = self.with_y(self.y - self.controls.effect(change))
        return rows._replace(controls=self.controls._replace(coef=coef))

    def with_y(self, y: Floats) -> "Rows":
        return self._replace(y=y, design=_standardise(self.x, y, self.w, 1.0))


def prepare(
    x: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    controls: Any = None,
) -> Rows:
    """A user's columns as `Rows`. O(n) if x is sorted already."""
    x, y, w = as_observations(x, y, sample_weight)
    rows = arrange(x, y, w)
    if terms := as_controls(controls, len(x)):
        rows = rows._replace(controls=terms.take(rows.order))
    if groups is None:
        return rows
    used = np.unique(as_labels(groups, "groups", len(x))[1][rows.order], return_inverse=True)[1]
    if not used.any():
        raise InputError(
            "groups must have at least two labels, but has one. A single group says nothing about "
            "how groups vary, so leave it out."
        )
    return rows._replace(groups=used)


def arrange(x: Floats, y: Floats, w: Floats | None, y_sign: float = 1.0) -> Rows:
    """`prepare`, for checked columns. A `y_sign` of −1 spares a lone concave fit its reflection."""
    x, order = _sort(x, w)
    y, w = y[order], None if w is None else w[order]
    return Rows(x, y, w, _standardise(x, y, w, y_sign), order)


def _sort(x: Floats, w: Floats | None) -> tuple[Floats, Indices | slice]:
    """x in order, without the rows of zero weight, and the index that makes it so."""
    if w is not None and not w.all():
        used = np.flatnonzero(w)
        ordered, among = _sort(x[used], None)
        return ordered, used[among]
    if _is_sorted(x):
        return x, slice(None)
    order = _rough_order(x)
    ordered = x.take(order)
    if not _is_sorted(ordered):
        repair = np.argsort(ordered, kind="stable")  # Near-linear on nearly sorted input.
        order, ordered = order.take(repair), ordered.take(repair)
    return ordered, order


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


def _standardise(x: Floats, y: Floats, w: Floats | None, y_sign: float) -> Design:
    low, high = _extremes(y)
    x_scale = _unit_scale(x.item(-1) - x.item(0), "x")
    y_scale = y_sign * _unit_scale(high - low, "y")
    centre = low + (high - low) / 2
    w_scale = 1.0 if w is None else _unit_scale(_extremes(w)[1], "sample_weight")
    out = np.empty((3, len(x)))
    m = _pool(x, y, UNWEIGHTED if w is None else w, x_scale, centre, y_scale, w_scale, out)
    spread = (high - low) * abs(y_scale) or 1.0
    return Design(out[0, :m], out[1, :m], out[2, :m], x_scale, centre, y_scale, spread)


def _unit_scale(extent: float, name: str) -> float:
    if extent > 1e300:
        raise InputError(f"{name} must span less than 1e300, but spans {extent:.3g}. Rescale it.")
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
