"""Pointwise confidence intervals for the curve, around a convex least-squares fit.

The half-width at x is a critical value times the standard error, at x, of a straight line
fitted to the rows on x's linear piece. For m evenly spaced rows that error is
σ·√((1 + 12(t − ½)²)/m), with t the position in the piece: the pivot of Deng, Han and Sen,
widened towards corners and ends. benchmarks/calibrate_band.py simulates the critical values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from riskbounds.estimators.convex import ConvexFit
from riskbounds.estimators.inputs import Floats, as_vector
from riskbounds.estimators.jit import kernel
from riskbounds.estimators.polyline import polyline
from riskbounds.estimators.variance import VarianceFunction, estimate_noise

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
        """Lower and upper bounds for the curve, of shape (n, 2); ValueError if there are none."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, but is {level}.")
        if np.isnan(self.noise_level):
            raise ValueError(
                "The interval cannot be estimated: the fit passes through every row, which "
                "leaves nothing to measure the noise by. It needs more rows, or repeated ones."
            )
        x = as_vector(x, "x")
        half = self.relative_error(x)
        half *= self.noise_level * critical_value(level, self.freedom)
        centre = polyline(self.knots, self.values, x)
        return np.column_stack([centre - half, centre + half])

    def relative_error(self, x: Floats) -> Floats:
        """The standard error at x, in units of the noise level."""
        if len(self.knots) > 1:
            return _relative_error(self.knots, self.pieces, x)
        if (x != self.knots[0]).any():
            raise ValueError(
                f"The interval cannot be estimated away from x = {self.knots[0]:g}, the only x "
                "in the data. It needs rows at a second x."
            )
        return np.full(len(x), np.sqrt(self.pieces[0, 1]))


def convex_band(
    fit: ConvexFit, x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Band:
    """The band and noise level of `fit`, from the rows it was fitted to. O(n) after sorting."""
    noise = estimate_noise(x, y, sample_weight)
    v = noise.variance(noise.x)
    residuals = polyline(fit.knots, (fit.values - noise.y_centre) * noise.y_scale, noise.x)
    residuals -= noise.y
    squares = float(np.einsum("i,i,i", residuals, residuals, noise.w / v))
    # Choosing a knot's place costs about half a degree of freedom more than its value does.
    rows, knots = len(noise.x), len(fit.knots)
    distinct = 1 + int(np.count_nonzero(noise.x[1:] != noise.x[:-1]))
    freedom = rows - knots - min(knots - 2, distinct - knots) / 2 * (knots > 2)
    rounding = 4 * np.spacing(1 + abs(noise.y_centre) * noise.y_scale)
    estimable = freedom > 0 and squares > rows * rounding**2
    sigma = float(np.sqrt(squares / freedom)) / noise.y_scale if estimable else np.nan
    if knots == 1:
        pieces = np.array([[0, 1 / rows, 0, 0]])
    else:
        pieces = _piece_errors(fit.knots, noise.x, noise.w, v)
    return Band(fit.knots, fit.values, pieces, sigma, freedom, noise.variance)


def critical_value(level: float, freedom: float) -> float:
    """The table's value at any level, widened as Student's t widens the normal quantile."""
    normal = -ndtri((1 - np.array(list(CRITICAL))) / 2)
    tail = (1 - level) / 2
    ratio = np.interp(-ndtri(tail), normal, np.array(list(CRITICAL.values())) / normal)
    return float(-stdtrit(freedom, tail) * ratio)


@kernel
def _piece_errors(knots: Floats, x: Floats, w: Floats, v: Floats) -> Floats:
    """The sandwich variance of a weighted line through each piece's rows, both ends included."""
    pieces = np.empty((len(knots) - 1, 4))
    start = 0
    for k in range(len(pieces)):
        left, length = knots[k], knots[k + 1] - knots[k]
        while x[start] < left:
            start += 1
        stop, total, centre = start, 0.0, 0.0
        while stop < len(x) and x[stop] <= knots[k + 1]:
            total += w[stop]
            centre += w[stop] * ((x[stop] - left) / length)
            stop += 1
        centre /= total
        spread = level = cross = slope = 0.0
        for i in range(start, stop):
            d = (x[i] - left) / length - centre
            spread += w[i] * d * d
            level += w[i] * v[i]
            cross += w[i] * v[i] * d
            slope += w[i] * v[i] * d * d
        pieces[k, 0], pieces[k, 1] = centre, level / total**2
        pieces[k, 2], pieces[k, 3] = 2 * cross / (total * spread), slope / spread**2
    return pieces


@kernel
def _relative_error(knots: Floats, pieces: Floats, x: Floats) -> Floats:
    out = np.zeros(len(x))
    k = 0
    for i in range(len(x)):
        if not knots[k] <= x[i] < knots[k + 1]:
            k = min(max(int(np.searchsorted(knots, x[i], side="right")) - 1, 0), len(pieces) - 1)
        # A corner belongs to two pieces, and takes the larger error.
        for j in range(k - (k > 0 and x[i] == knots[k]), k + 1):
            d = min(max((x[i] - knots[j]) / (knots[j + 1] - knots[j]), -1e100), 1e100)
            d -= pieces[j, 0]
            out[i] = max(out[i], pieces[j, 1] + d * (pieces[j, 2] + d * pieces[j, 3]))
        out[i] = np.sqrt(out[i])
    return out
