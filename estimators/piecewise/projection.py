"""The projection estimator, whose coefficients are sample means, and the design that it needs."""

import math
from typing import NoReturn

import numpy as np

from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel
from riskbounds.estimators.piecewise.kernels import cell_sums

FALSE_ALARM = 1e-12
BINS = 64
SIDE = 4


class Projection:
    """The estimates from one uniform sample on any number of cells."""

    def __init__(self, X: Floats, y: Floats, box: Floats, powers: Indices) -> None:
        self.X, self.y, self.box, self.powers = X, y, box, powers

    def fit(self, m: int) -> Floats:
        sums = cell_sums(self.X, self.y, np.empty(0), self.box, m, self.powers, 1)
        return sums[:, 0, 1:] * (len(sums) / len(self.y))

    def score(self, m: int) -> float:
        """The leave-one-out estimate of ‖f̂ − f‖² − ‖f‖², which is unbiased."""
        n, size = len(self.y), len(self.powers) + 1
        sums = cell_sums(self.X, self.y, self.y**2, self.box, m, self.powers, size)
        own = np.einsum("cjj->", sums[:, 1:, 1:]) * len(sums) / n
        norm = np.sum(self.fit(m) ** 2) / len(sums)
        return float(norm - 2 * (n * norm - own) / max(n - 1, 1))


def refuse(reason: str) -> NoReturn:
    raise InputError(
        f'method="projection" needs a uniform sample of the unit cube, but {reason}. '
        'Use method="least-squares", which suits any design.'
    )


def check_uniform(X: Floats) -> None:
    """Refuse rows of the unit cube that crowd into, or shun, some interval or square.

    Each count is binomial, so by Chernoff's bound a uniform sample is refused with probability at
    most FALSE_ALARM, whatever its size.
    """
    n, d = X.shape
    tests = d * BINS * (BINS + 1) / 2 + d * (d - 1) / 2 * SIDE**2
    surprise, a, b, low, high, count = _most_surprising(X)
    if surprise > math.log(2 * tests / FALSE_ALARM):
        where = f"column {a} between {low / BINS:.3g} and {high / BINS:.3g}"
        share = (high - low) / BINS
        if a != b:
            where, share = f"columns {a} and {b} in one square of side 1/{SIDE}", 1 / SIDE**2
        refuse(f"{count:,} of the {n:,} rows have {where}, where about {n * share:,.1f} should")


@kernel
def _surprise(count: int, n: int, share: float) -> float:
    """n times the Kullback-Leibler divergence of count/n from `share`."""
    inside = count * math.log(count / (n * share)) if count else 0.0
    return inside + ((n - count) * math.log((n - count) / (n - n * share)) if count < n else 0.0)


@kernel
def _most_surprising(X: Floats) -> tuple[float, int, int, int, int, int]:
    """The greatest surprise, its two columns (one twice for an interval), its ends and count."""
    n, d = X.shape
    worst = (0.0, 0, 0, 0, 0, 0)
    bins = np.empty((d, n), np.uint8)
    for a in range(d):
        counts = np.zeros(BINS, np.int64)
        for i in range(n):
            bins[a, i] = min(int(X[i, a] * BINS), BINS - 1)
            counts[bins[a, i]] += 1
        for low in range(BINS):
            count = 0
            for high in range(low + 1, BINS + 1):
                count += counts[high - 1]
                share = (high - low) / BINS
                # Pearson's statistic is above the surprise, and needs no logarithm.
                if (count - n * share) ** 2 > worst[0] * n * share * (1 - share):
                    surprise = _surprise(count, n, share)
                    if surprise > worst[0]:
                        worst = (surprise, a, a, low, high, count)
        for b in range(a):
            counts = np.zeros(SIDE**2, np.int64)
            for i in range(n):
                counts[bins[a, i] // (BINS // SIDE) * SIDE + bins[b, i] // (BINS // SIDE)] += 1
            for square in range(SIDE**2):
                count = counts[square]
                surprise = _surprise(count, n, 1 / SIDE**2)
                if surprise > worst[0]:
                    worst = (surprise, b, a, 0, 0, count)
    return worst
