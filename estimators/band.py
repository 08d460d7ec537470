"""Pointwise confidence intervals for the curve, around a convex least-squares fit.

The half-width at x is a critical value times the standard error, at x, of a straight line
fitted to the rows on x's linear piece. For m evenly spaced rows that error is
σ·√((1 + 12(t − ½)²)/m), with t the position in the piece: the pivot of Deng, Han and Sen,
widened towards corners and ends. benchmarks/calibrate_band.py simulates the critical values.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from riskbounds.estimators.convex.fit import ConvexFit
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.estimators.core.inputs import Floats, Indices, as_vector
from riskbounds.estimators.core.jit import kernel, variable, vector_kernel
from riskbounds.estimators.core.polyline import RUN, find_pieces, polyline
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.noise import Noise, VarianceFunction, estimate_noise, without_bends

# Level: critical value, when σ is known.
CRITICAL = {
    0.1: 0.109,
    0.3: 0.36,
    0.5: 0.655,
    0.68: 1.001,
    0.8: 1.313,
    0.9: 1.708,
    0.95: 2.075,
    0.98: 2.612,
    0.99: 2.94,
    0.995: 3.262,
    0.999: 4.154,
}


class Band(NamedTuple):
    """A fit with its uncertainty.

    `noise_level` is σ for a row of average weight where v = 1; NaN if the fit leaves no residual
    to estimate it from. A row of `pieces` holds the rows' centre, and the coefficients of the
    squared standard error over σ² as a quadratic about it, with the piece scaled to [0, 1].
    """

    knots: Floats
    values: Floats
    pieces: Floats
    noise_level: float
    freedom: float
    variance: VarianceFunction

    def interval(self, x: ArrayLike, level: float = 0.95) -> Floats:
        """Lower and upper bounds for the curve, of shape (n, 2); NoInterval if there are none."""
        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.95, but is {level}.")
        if np.isnan(self.noise_level):
            raise NoInterval(
                "The interval cannot be estimated: the fit passes through every row, which "
                "leaves nothing to measure the noise by. It needs more rows, or repeated ones."
            )
        x = as_vector(x, "x")
        bounds = np.empty((2, len(x)))
        polyline(self.knots, self.values, x, out=bounds[0])
        self.relative_error(x, out=bounds[1])
        _spread(bounds[0], bounds[1], self.noise_level * critical_value(level, self.freedom))
        return bounds.T

    def relative_error(self, x: Floats, out: Floats | None = None) -> Floats:
        """The standard error at x, in units of the noise level."""
        out = np.empty(len(x)) if out is None else out
        if len(self.knots) > 1:
            _relative_error(self.knots, self.pieces, x, out)
            return out
        if (x != self.knots[0]).any():
            raise NoInterval(
                f"The interval cannot be estimated away from x = {self.knots[0]:g}, the only x "
                "in the data. It needs rows at a second x."
            )
        out.fill(np.sqrt(self.pieces[0, 1]))
        return out


def convex_band(
    fit: ConvexFit, x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Band:
    """The band and noise level of `fit`, from the rows it was fitted to. O(n) after sorting."""
    return band_around(fit.knots, fit.values, estimate_noise(prepare(x, y, sample_weight)))


def band_around(knots: Floats, values: Floats, noise: Noise) -> Band:
    """The band of the least-squares fit with these knots and values, given the rows' noise."""
    noise = without_bends(noise, knots, values)
    residuals = noise.residuals(knots, values)
    squares = float(np.einsum("i,i,i", residuals, residuals, noise.precision))
    # Choosing a knot's place costs about half a degree of freedom more than its value does.
    rows, size = len(noise.x), len(knots)
    freedom = rows - size - max(min(size - 2, noise.distinct - size), 0) / 2
    estimable = freedom > 0 and squares > rows * noise.rounding**2
    sigma = float(np.sqrt(squares / freedom)) / noise.y_scale if estimable else np.nan
    if size == 1:
        pieces = np.array([[0, 1 / rows, 0, 0]])
    else:
        ends = noise.x.searchsorted(knots), noise.x.searchsorted(knots, "right")
        pieces = _piece_errors(knots, *ends, noise.x, noise.w, noise.precision)
    return Band(knots, values, pieces, sigma, freedom, noise.variance)


@lru_cache
def critical_value(level: float, freedom: float) -> float:
    """The table's value at any level, widened as Student's t widens the normal quantile."""
    normal = -ndtri((1 - np.array(list(CRITICAL))) / 2)
    tail = (1 - level) / 2
    ratio = np.interp(-ndtri(tail), normal, np.array(list(CRITICAL.values())) / normal)
    return float(-stdtrit(freedom, tail) * ratio)


@vector_kernel
def _piece_errors(
    knots: Floats, starts: Indices, stops: Indices, x: Floats, w: Floats, precision: Floats
) -> Floats:
    """The sandwich variance of a weighted line through each piece's rows, both ends included.

    The rows at knot k are starts[k] ≤ i < stops[k].
    """
    pieces = np.empty((len(starts) - 1, 4))
    for k in range(len(pieces)):
        rows = range(np.uint64(starts[k]), np.uint64(stops[k + 1]))
        left, length = knots[k], knots[k + 1] - knots[k]
        total = centre = 0.0
        for i in rows:
            total += w[i]
            centre += w[i] * ((x[i] - left) / length)
        centre /= total
        spread = level = cross = slope = 0.0
        for i in rows:
            d, noise = (x[i] - left) / length - centre, w[i] * (w[i] / precision[i])
            spread += w[i] * d * d
            level += noise
            cross += noise * d
            slope += noise * d * d
        pieces[k, 0], pieces[k, 1] = centre, level / total**2
        pieces[k, 2], pieces[k, 3] = 2 * cross / (total * spread), slope / spread**2
    return pieces


@kernel
def _relative_error(knots: Floats, pieces: Floats, x: Floats, out: Floats) -> None:
    found, k = np.empty(RUN, np.uint64), variable(0)
    for start in range(0, len(x), RUN):
        run, errors = x[start : start + RUN], out[start : start + RUN]
        inside = True
        for i in range(len(run)):  # Sorted x mostly stays on the last piece.
            inside &= (knots[k] < run[i]) & (run[i] < knots[k + 1])
        if inside:
            for i in range(len(run)):
                errors[i] = _error(knots, pieces, k, run[i])
            continue
        find_pieces(knots, run, k, found)
        for i in range(len(run)):
            k = int(np.int64(found[i]))
            errors[i] = _error(knots, pieces, k, run[i])
            if run[i] == knots[k] and k > 0:  # A corner takes the larger of its pieces' errors.
                errors[i] = max(errors[i], _error(knots, pieces, k - 1, run[i]))


@kernel
def _error(knots: Floats, pieces: Floats, k: int, position: float) -> float:
    d = min(max((position - knots[k]) / (knots[k + 1] - knots[k]), -1e100), 1e100) - pieces[k, 0]
    return float(np.sqrt(max(0.0, pieces[k, 1] + d * (pieces[k, 2] + d * pieces[k, 3]))))


@kernel
def _spread(low: Floats, high: Floats, factor: float) -> None:
    """Turn the centre in `low` and the error in `high` into the two bounds."""
    for i in range(len(low)):
        centre, half = low[i], high[i] * factor
        low[i], high[i] = centre - half, centre + half
