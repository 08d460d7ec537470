"""How the noise varies with x, estimated without assuming any shape for the curve.

Row i has variance σ²·v(xᵢ)/wᵢ. The evidence is the scatter among tied rows, and each distinct
x's distance from the chord of its two neighbours (Gasser, Sroka and Jennen-Steinmetz, 1986).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbounds.estimators.core.inputs import Floats, as_vector
from riskbounds.estimators.core.jit import kernel, vector_kernel
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import UNWEIGHTED, Rows, prepare
from riskbounds.estimators.core.sums import dot

# Neighbouring chord distances are correlated; each is worth this many degrees of freedom.
CHORD_FREEDOM = 18 / 35
MOST_BINS = 128
# The fall in scaled deviance that each parameter of log v must earn.
PENALTY = 7.0
# No bin counts as quieter than this share of the average, so that v stays positive.
QUIETEST = 1e-8
# Two estimates of v differ by more than chance if their ratio varies by this factor.
DISCORD = 50.0


class VarianceFunction(NamedTuple):
    """v(x): linear between `knots`, and constant beyond them."""

    knots: Floats
    values: Floats

    @property
    def constant(self) -> bool:
        return len(self.knots) == 1

    def __call__(self, x: ArrayLike) -> Floats:
        x = as_vector(x, "x")
        return polyline(self.knots, self.values, x.clip(self.knots[0], self.knots[-1]))


class Noise(NamedTuple):
    """Sorted rows in standard units, their variance function, and a shape-free estimate of σ².

    y is (the user's − y_centre)·y_scale, w has mean 1, and `precision` is w/v.
    """

    x: Floats
    y: Floats
    w: Floats
    precision: Floats
    distinct: int
    y_centre: float
    y_scale: float
    variance: VarianceFunction
    sigma_squared: float
    freedom: float

    @property
    def rounding(self) -> float:
        """The size of the rounding errors in y."""
        return float(4 * np.spacing(1 + abs(self.y_centre) * self.y_scale))

    def residuals(self, knots: Floats, values: Floats) -> Floats:
        """y less a fit, in standard units."""
        fitted = polyline(knots, (values - self.y_centre) * self.y_scale, self.x)
        return np.subtract(self.y, fitted, out=fitted)

    def missed(self, residuals: Floats) -> NDArray[np.bool_]:
        """Which residuals are more than rounding."""
        return abs(residuals) > 1e-12 + self.rounding


def variance_function(
    x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> VarianceFunction:
    """The relative variance v of the noise: positive, and of mean about 1 over the rows.

    log v is a linear spline in the rank of x, with as few pieces as the data allow; v is exactly
    1 unless they give evidence otherwise. Weights are relative precisions. O(n) after sorting.

    >>> variance_function([1, 2, 3, 4], [1, 3, 2, 5])([0, 2.5])
    array([1., 1.])
    """
    return estimate_noise(prepare(x, y, sample_weight)).variance


def estimate_noise(rows: Rows) -> Noise:
    """What the band and the tests of shape need to know about the noise."""
    x, y, w, design = rows
    if w is not None:
        w = w / w.max()
        w /= w.mean()
    distinct = len(design.x)
    y = design.y if distinct == len(x) else (y - design.y_centre) * design.y_scale
    # The design's weights are the rows' times a power of two; bring them back to mean 1.
    pooled = design.w if w is None else design.w * (len(x) / design.w.sum())
    bins = np.zeros((min(MOST_BINS, max(len(x) // 6, 1)), 5))
    columns = (x, y, UNWEIGHTED if w is None else w)
    _bin_scatter(columns, (design.x, design.y, pooled), design.x_scale, bins)
    squares, freedom, counts, sums, fourths = bins[bins[:, 1] > 0].T

    variance, v = VarianceFunction(x[:1].copy(), np.ones(1)), np.ones(len(counts))
    if len(counts) > 1 and squares.any():
        v = _smooth(squares, fourths, freedom, counts.cumsum() - counts / 2)
        if v.min() < v.max():
            v /= v @ counts / counts.sum()
            knots, first = np.unique(x[0] + sums / counts / design.x_scale, return_index=True)
            variance = VarianceFunction(knots, v[first])
    total = float(freedom.sum())
    sigma_squared = float((squares / v).sum() / total) if total else np.nan
    if w is None:
        w = design.w if distinct == len(x) else np.ones(len(x))
    precision = w if variance.constant else w / variance(x)
    return Noise(
        x,
        y,
        w,
        precision,
        distinct,
        design.y_centre,
        design.y_scale,
        variance,
        sigma_squared,
        total,
    )


def without_bends(noise: Noise, knots: Floats, values: Floats) -> Noise:
    """The noise with the v that both bands use: from a fit's residuals, if need be.

    Where the curve bends by more than the noise from one row to the next, as 1/x does near zero,
    the chord distances take the bend for noise. The residuals of a fit do not.
    """
    v = noise.variance
    if v.values.max() <= DISCORD * v.values.min():
        return noise
    residuals = noise.residuals(knots, values)
    missed = noise.missed(residuals)
    if not missed.any():
        return noise
    unbent = variance_function(noise.x[missed], residuals[missed], noise.w[missed])
    if np.ptp(np.log(v.values / unbent(v.knots))) <= np.log(DISCORD):
        return noise
    return noise._replace(variance=unbent, precision=noise.w / unbent(noise.x))


@kernel
def _bin_scatter(
    rows: tuple[Floats, Floats, Floats],
    points: tuple[Floats, Floats, Floats],
    x_scale: float,
    bins: Floats,
) -> None:
    """Add to each bin its sum of squares, degrees of freedom, rows, x and fourth powers."""
    row_x, row_y, row_w = rows
    x, y, w = points
    i, n, m = 0, len(row_x), len(x)
    bins_per_row = len(bins) / n
    for j in range(m):
        start, squares, fourths = i, 0.0, 0.0
        while i < n and (j == m - 1 or row_x[i] * x_scale < x[j + 1]):
            square = (row_w[i] if len(row_w) else 1.0) * (row_y[i] - y[j]) ** 2
            squares, fourths = squares + square, fourths + square**2
            i += 1
        freedom = i - start - 1.0
        if 0 < j < m - 1:
            q = (x[j] - x[j - 1]) / (x[j + 1] - x[j - 1])
            distance = y[j - 1] + q * (y[j + 1] - y[j - 1]) - y[j]
            spread = (1 - q) ** 2 / w[j - 1] + 1 / w[j] + q**2 / w[j + 1]
            square = distance**2 / spread
            squares += CHORD_FREEDOM * square
            fourths += CHORD_FREEDOM * square**2
            freedom += CHORD_FREEDOM
        k = int(start * bins_per_row)
        bins[k, 0] += squares
        bins[k, 1] += freedom
        bins[k, 2] += i - start
        bins[k, 3] += (i - start) * (x[j] - x[0])
        bins[k, 4] += fourths


def _smooth(squares: Floats, fourths: Floats, freedom: Floats, rank: Floats) -> Floats:
    """The best log-linear spline through the bins' variances, by penalised gamma deviance."""
    total = freedom.sum()
    overall = squares.sum() / total
    observed = np.maximum(squares / freedom / overall, QUIETEST)
    rank = (rank - rank[0]) / (rank[-1] - rank[0])
    pieces = [count for count in (1, 2, 4, 8, 16) if count < len(rank) and 10 * count <= total]
    fits = np.ones((1 + len(pieces), len(rank)))
    _fit_splines(observed, np.sqrt(freedom), rank, observed.min(), observed.max(), fits)
    # Heavy tails scatter the bins more than Gaussian noise would, and must not pass as trend.
    scatter = (fourths / overall / overall / fits[:3][-1] ** 2).sum() / total - 1
    price = PENALTY * max(scatter / 2, 1.0)
    scores = (observed / fits + np.log(fits)) @ freedom + price * np.array([0, *pieces])
    best: Floats = fits[scores.argmin()]
    return best


@vector_kernel
def _fit_splines(
    observed: Floats, root: Floats, rank: Floats, least: float, most: float, fits: Floats
) -> None:
    """Fill rows 1, 2, 3, ... of `fits` with the gamma fits on 1, 2, 4, ... pieces."""
    bins = len(rank)
    basis, rest, log_v = np.empty((1 << len(fits), bins)), np.empty(bins), np.empty(bins)
    size = np.int64(0)
    for row in range(1, len(fits)):
        pieces = 1 << (row - 1)
        # The splines are nested, so only the hats at new knots extend the orthonormal basis.
        for knot in range(min(row - 1, 1), pieces + 1, min(row, 2)):
            for i in range(bins):
                rest[i] = root[i] * max(1 - abs(rank[i] * pieces - knot), 0.0)
            whole = dot(rest, rest)
            _project_out(basis, size, rest)
            left = dot(rest, rest)
            if left > 1e-18 * whole:
                for i in range(bins):
                    basis[size, i] = rest[i] / np.sqrt(left)
                size += 1
        for i in range(bins):
            log_v[i] = np.log(fits[row - 1, i])
        score = fits[row]
        for _ in range(50):  # Fisher scoring, with steps short enough not to overshoot.
            for i in range(bins):
                score[i] = root[i] * (observed[i] * np.exp(-log_v[i]) - 1)
                rest[i] = score[i]
            _project_out(basis, size, rest)
            longest = 0.0
            for i in range(bins):
                score[i] = (score[i] - rest[i]) / root[i]
                longest = max(longest, abs(score[i]))
            for i in range(bins):
                log_v[i] += score[i] / max(longest, 1.0)
            if longest < 1e-3:
                break
        for i in range(bins):
            fits[row, i] = min(max(np.exp(log_v[i]), least), most)


@vector_kernel
def _project_out(basis: Floats, size: np.int64, vector: Floats) -> None:
    for k in range(size):
        share = dot(basis[k], vector)
        for i in range(len(vector)):
            vector[i] -= share * basis[k, i]
