"""A curve that follows the data whatever their shape, so that its residuals are the noise.

It is least squares on the knots of the better of the convex and the concave fit, which follow
kinks and steep ends, and on as many evenly ranked knots besides as the data ask for.
"""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.convex.hats import PP, PQ, QQ, QY, point_moments, solve_hats, store
from riskbounds.estimators.convex.windows import active_set
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, variable, vector_kernel
from riskbounds.estimators.core.rows import Design
from riskbounds.estimators.noise.correlation.serial import FEWEST_POINTS

PIECES = (4, 8, 16, 32, 128)
ROWS_PER_PIECE = 4
# The fall in deviance that each knot must earn; and more for each unit of correlation, before and
# after the knots are added, since slow noise looks like a wave.
PRICE, WAVE_PRICE = 2.5, 2.5


class Pilot(NamedTuple):
    """At each distinct x, the residual and the leverage.

    `shaped` holds both for the convex or concave fit, before so many knots were `added`. `search`
    is the degrees of freedom that choosing the knots cost beyond their number, and `correlation`
    is that of neighbouring residuals.
    """

    residuals: Floats
    leverage: Floats
    shaped: Floats
    added: int
    search: float
    correlation: float


class _Trial(NamedTuple):
    deviance: float
    knots: Indices
    values: Floats
    table: Floats
    correlation: float


def fit_pilot(design: Design, rows: int, scatter: float, units: int) -> Pilot:
    """`scatter` is the sum of squares among tied rows, and `units` counts the rows or groups."""
    x, y, w = design[:3]
    points = len(x)
    if points == 1:
        return Pilot(np.zeros(1), np.ones(1), np.array([[0.0], [1.0]]), 0, 0.0, 0.0)
    serial = points >= FEWEST_POINTS
    # Where tied rows may share their noise, only the distinct x count as evidence.
    count, scatter = (points, 0.0) if serial else (rows, scatter)

    def attempt(knots: Indices, added: int = 0, wander: float = 0.0) -> _Trial:
        values, table, squares, products = _fit(x, y, w, knots)
        correlation = min(max(products / squares, 0.0), 0.9999) if serial and squares else 0.0
        left = scatter + squares * (1 - correlation**2) + 1e-300
        price = PRICE * len(knots) + WAVE_PRICE * (correlation + wander) * added
        return _Trial(count * np.log(left) + price, knots, values, table, correlation)

    def misses(trial: _Trial) -> Floats:
        both = np.empty((2, points))
        _residuals(x, y, w, trial.knots, trial.values, trial.table, both[0], both[1])
        return both

    trials = [attempt(active_set(x, signed, w, False)[0]) for signed in (y, -y)]
    best = shaped = min(trials, key=lambda trial: trial.deviance)
    corners, wander = best.knots, best.correlation
    for pieces in PIECES:
        if ROWS_PER_PIECE * min(pieces, points - 1) + len(corners) <= min(count, units):
            even = np.arange(pieces) * (points - 1) // pieces
            trial = attempt(np.union1d(corners, even), pieces, wander)
            best = trial if trial.deviance < best.deviance else best
    first = misses(shaped)
    residuals, leverage = first if best is shaped else misses(best)
    # Choosing a corner's place costs about half a degree of freedom more than its value does.
    search = min(len(corners) - 2, points - len(best.knots)) / 2
    return Pilot(
        residuals, leverage, first, len(best.knots) - len(corners), search, best.correlation
    )


@vector_kernel
def _fit(x: Floats, y: Floats, w: Floats, knots: Indices) -> tuple[Floats, Floats, float, float]:
    """The values at the knots, the moments, and the residuals' squares and lagged products."""
    table = np.empty((len(knots) - 1, QY + 1))
    for k in range(len(table)):
        a, b = knots[k], knots[k + 1]
        store(table, k, point_moments(x, y, w, a, b, x[a], x[b]))
    values = np.empty(len(knots))
    solve_hats(y, w, knots, table, variable(False), values, np.empty(len(knots)))
    squares, products = w[-1] * (y[-1] - values[-1]) ** 2, 0.0
    for k in range(len(table)):
        left, level = x[knots[k]], values[k]
        slope = (values[k + 1] - level) / (x[knots[k + 1]] - left)
        for i in range(np.uint64(knots[k]), np.uint64(knots[k + 1])):
            j = i + np.uint64(1)
            here, after = y[i] - level - slope * (x[i] - left), y[j] - level - slope * (x[j] - left)
            squares += w[i] * here * here
            products += min(w[i], w[j]) * here * after
    return values, table, squares, products


@kernel
def _residuals(
    x: Floats,
    y: Floats,
    w: Floats,
    knots: Indices,
    values: Floats,
    table: Floats,
    residuals: Floats,
    leverage: Floats,
) -> None:
    """Fill the last two. The leverages need only the middle three diagonals of an inverse."""
    pivots, carried = np.empty(len(table)), 0.0
    for k in range(len(table)):
        pivots[k] = max(carried + table[k, PP], w[knots[k]])
        carried = table[k, QQ] - table[k, PQ] ** 2 / pivots[k]
    qq = 1 / (max(carried, 0.0) + w[-1])
    residuals[-1], leverage[-1] = y[-1] - values[-1], w[-1] * qq
    for k in range(len(table) - 1, -1, -1):
        ratio = table[k, PQ] / pivots[k]
        pp, pq = 1 / pivots[k] + ratio * ratio * qq, -ratio * qq
        left, level, rise = x[knots[k]], values[k], values[k + 1] - values[k]
        inverse = 1 / (x[knots[k + 1]] - left)
        for i in range(np.uint64(knots[k]), np.uint64(knots[k + 1])):
            q = (x[i] - left) * inverse
            p = 1 - q
            residuals[i] = y[i] - level - rise * q
            leverage[i] = min(w[i] * (p * p * pp + 2 * p * q * pq + q * q * qq), 1.0)
        qq = pp
