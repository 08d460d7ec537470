"""How the noise varies with x, estimated without assuming any shape for the curve.

Row i has variance σ²·v(xᵢ)/wᵢ. The evidence is the scatter among tied rows, and each distinct
x's distance from the chord of its two neighbours (Gasser, Sroka and Jennen-Steinmetz, 1986).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.design import UNWEIGHTED, sort_rows, standardise
from riskbounds.estimators.inputs import Floats, as_observations, as_vector
from riskbounds.estimators.jit import kernel
from riskbounds.estimators.polyline import polyline

# Neighbouring chord distances are correlated; each is worth this many degrees of freedom.
CHORD_FREEDOM = 18 / 35
MOST_BINS = 128
# The fall in scaled deviance that each parameter of log v must earn.
PENALTY = 7.0
# No bin counts as quieter than this share of the average, so that v stays positive.
QUIETEST = 1e-8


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

    y is (the user's − y_centre)·y_scale, and w has mean 1.
    """

    x: Floats
    y: Floats
    w: Floats
    y_centre: float
    y_scale: float
    variance: VarianceFunction
    sigma_squared: float
    freedom: float


def variance_function(
    x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> VarianceFunction:
    """The relative variance v of the noise: positive, and of mean about 1 over the rows.

    log v is a linear spline in the rank of x, with as few pieces as the data allow; v is exactly
    1 unless they give evidence otherwise. Weights are relative precisions. O(n) after sorting.

    >>> variance_function([1, 2, 3, 4], [1, 3, 2, 5])([0, 2.5])
    array([1., 1.])
    """
    return estimate_noise(x, y, sample_weight).variance


def estimate_noise(x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Noise:
    """What the band and the tests of shape need to know about the noise."""
    x, y, w = sort_rows(*as_observations(x, y, sample_weight))
    if w is not None:
        w = w / w.max()
        w /= w.mean()
    design = standardise(x, y, w, 1.0, 1.0)
    y = (y - design.y_centre) * design.y_scale
    # The design's weights are the rows' times a power of two; bring them back to mean 1.
    pooled = design.w if w is None else design.w * (len(x) / design.w.sum())
    bins = np.zeros((min(MOST_BINS, max(len(x) // 6, 1)), 5))
    rows = (x, y, UNWEIGHTED if w is None else w)
    _bin_scatter(rows, (design.x, design.y, pooled), design.x_scale, bins)
    squares, freedom, counts, sums, fourths = bins[bins[:, 1] > 0].T

    variance, v = VarianceFunction(x[:1].copy(), np.ones(1)), np.ones(len(counts))
    if len(counts) > 1 and squares.any():
        v = _smooth(squares, fourths, freedom, counts.cumsum() - counts / 2)
        if v.min() < v.max():
            v /= np.average(v, weights=counts)
            knots, first = np.unique(x[0] + sums / counts / design.x_scale, return_index=True)
            variance = VarianceFunction(knots, v[first])
    total = float(freedom.sum())
    sigma_squared = float((squares / v).sum() / total) if total else np.nan
    w = np.ones(len(x)) if w is None else w
    return Noise(x, y, w, design.y_centre, design.y_scale, variance, sigma_squared, total)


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
    overall = squares.sum() / freedom.sum()
    observed = np.maximum(squares / freedom / overall, QUIETEST)
    rank = (rank - rank[0]) / (rank[-1] - rank[0])
    v = np.ones(len(rank))
    fits = {0: v}
    for pieces in (1, 2, 4, 8, 16):
        if len(rank) <= pieces or freedom.sum() < 10 * pieces:
            break
        hats = np.maximum(1 - abs(rank[:, None] * pieces - np.arange(pieces + 1)), 0)
        root = np.sqrt(freedom)
        projection = hats @ (np.linalg.pinv(hats * root[:, None]) * root)
        log_v = np.log(v)
        for _ in range(50):  # Fisher scoring, with steps short enough not to overshoot.
            step = projection @ (observed * np.exp(-log_v) - 1)
            size = abs(step).max()
            log_v += step / max(size, 1.0)
            if size < 1e-3:
                break
        v = fits[pieces] = np.exp(log_v).clip(observed.min(), observed.max())
    # Heavy tails scatter the bins more than Gaussian noise would, and must not pass as trend.
    scatter = (fourths / overall / overall / fits.get(2, v) ** 2).sum() / freedom.sum() - 1
    price = PENALTY * max(scatter / 2, 1.0)
    return min(
        (freedom @ (observed / v + np.log(v)) + price * pieces, pieces, v)
        for pieces, v in fits.items()
    )[2]
