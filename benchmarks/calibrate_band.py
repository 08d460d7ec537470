"""Simulate the table `CRITICAL` of estimators/band.py.

The pivot is |fit − truth| over the band's standard error, with σ known. Its quantiles are taken
over all design points of straight, smooth and kinked truths, and again over the hardest points
alone: the ends and the kink. The table blends the two, and leans towards the hardest points as
the level rises: a high level is a promise about the worst case, a low one about the typical.
"""

import numpy as np

from riskbounds.estimators.convex.fit import convex_regression
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.noise import estimate_noise
from riskbounds.estimators.pieces import piece_lines

LEVELS = (0.1, 0.3, 0.5, 0.68, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


def standard_error(knots, x, noise):
    """Of the line on x's piece, when σ is 1. A corner takes the larger of its two pieces'."""
    t = (x - knots[:-1, None]) / np.diff(knots)[:, None]
    errors = piece_lines(knots, noise)._replace(unit=1.0).error(t)
    return np.where((t >= 0) & (t <= 1), errors, 0).max(axis=0)


def critical_values(replicates: int, seed: int) -> dict[float, float]:
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 1, 501)
    noise = estimate_noise(prepare(x, x))  # Rows of equal weight, without noise to estimate.
    pivots = []
    for truth in (0 * x, 20 * x**2, 20 * abs(x - 0.4)):
        for _ in range(replicates):
            y = truth + rng.standard_normal(len(x))
            fit = convex_regression(x, y)
            pivots.append(abs(fit.fitted - truth) / standard_error(fit.knots, x, noise))
    everywhere = np.array(pivots)
    hardest = np.maximum(
        np.quantile(everywhere[:, [0, -1]], LEVELS),
        np.quantile(everywhere[-replicates:, 200], LEVELS),
    )
    share = 0.8 * np.array(LEVELS)
    values = (1 - share) * np.quantile(everywhere, LEVELS) + share * hardest
    return dict(zip(LEVELS, values.round(3).tolist(), strict=True))


if __name__ == "__main__":
    print("CRITICAL =", critical_values(replicates=4000, seed=1))
