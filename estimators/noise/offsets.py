"""How far a row's weight says that it lies off the weighted curve.

A survey is weighted because y differs between the kinds of row that it samples at different rates.
Rows of like weight then err alike, so a stretch that holds no heavy row misses as a whole.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import chdtrc, chdtri

from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.noise.correlation.groups import Groups
from riskbounds.estimators.noise.weighting import LIGHTEST, heaviest_ordinary

# Offsets have a weighted mean of zero within runs of at least this many rows.
RUN = 400
# A long table is first tested on so many rows. They show any offsets that matter.
SAMPLE = 30_000
# By their terms, the shares of a false alarm that go to the tests of one slope on the log weight,
# and of a slope that changes along x.
TESTS = {1: 0.8, 3: 0.2}
# The p-values below which offsets are reported, and allowed for. Few rows can hide large ones.
CLEAR, LIKELY = 0.05, 1 / 3


class Offsets(NamedTuple):
    """The offset of each row, the share of the residuals' variance that they leave, and whether
    they are beyond chance.

    A sample usually lacks the population's heaviest rows, and then looks precise too. `unseen` is
    how far the weighted curve would move, at each row, if one more were drawn: twice as heavy as
    any, and offset by a standard deviation more.
    """

    values: Floats
    unseen: Floats
    left: float
    clear: bool


def fit_offsets(
    x: Floats, w: Floats, precision: Floats, residuals: Floats, groups: Groups | None, echo: float
) -> Offsets | None:
    """The residuals' regression on the log weight, with a slope that is quadratic in x's rank.

    It is None if there is little sign of one. The residuals have this precision and, as evidence,
    `echo` of them are worth one independent row. Anchors take no part.
    """
    n = len(x)
    if n > 2 * SAMPLE:
        some = np.sort(np.random.default_rng(0).choice(n, SAMPLE, replace=False))
        among = groups._replace(codes=groups.codes[some]) if groups else None
        found = fit_offsets(x[some], w[some], precision[some], residuals[some], among, echo)
        if not (found and found.clear):
            return None
    most = heaviest_ordinary(w)
    ordinary, w = w <= most, w.clip(LIGHTEST, most)
    precision = precision * ordinary
    trends = np.asarray(legvander(2 / n * x.searchsorted(x) - 1, 3).T, float)
    logs = np.log(w)
    local = _less(trends, np.ones(n), logs)
    scatter = local.var()
    if scatter < 1e-12 or _monotone(x, w):  # The weights are a function of x.
        return None
    # A trend of the weights along x offsets nothing. One that chance made does, so it stays in.
    if n * (logs.var() / scatter - 1) > chdtri(3, 0.01):
        logs = local
    runs = np.arange(n) * max(n // RUN, 1) // n
    shares = w / np.bincount(runs, w)[runs]
    logs = logs - np.bincount(runs, shares * logs)[runs]
    root = np.sqrt(precision)
    free, z = (root * _less(trends, precision, part) for part in (trends[:3] * logs, residuals))

    totals, gram = free @ z, free @ free.T
    spread = echo * gram
    if groups:
        common, seen = (
            np.array([np.bincount(groups.codes, row) for row in part]) for part in (free, free * z)
        )
        spread = groups.blend(gram, common @ common.T, seen @ seen.T, groups.freedom)
    p_value = min(
        float(chdtrc(k, abs(totals[:k] @ np.linalg.lstsq(spread[:k, :k], totals[:k])[0]))) / share
        for k, share in TESTS.items()
    )
    if p_value >= LIKELY:
        return None
    # Where few rows are heavy, a prior holds the offsets to about the size of the residuals.
    square = np.average(logs**2, weights=w)
    slopes = np.linalg.lstsq(gram + square * np.eye(3), totals)[0]
    slope = slopes @ trends[:3]
    # A row is measured from the mean of the others, which it has not drawn towards itself.
    values = ordinary * slope * logs / (1 - shares).clip(0.1)
    unseen = slope * (logs.max() + square**0.5) * 2 * most / (w.sum() + 2 * most)
    left = max(float(1 - slopes @ totals / (z @ z)), 1e-3)
    return Offsets(values, unseen, left, p_value < CLEAR)


def _monotone(x: Floats, w: Floats) -> bool:
    """Whether w only rises or only falls with the sorted x, as a power of x does."""
    steps = np.diff(w) * np.sign(w[-1] - w[0])
    return bool(w[-1] != w[0] and (steps >= 0).all() and not steps[np.diff(x) == 0].any())


def _less(basis: Floats, w: Floats, values: Floats) -> Floats:
    """`values`, or each of its rows, less the weighted least-squares fit of the rows of `basis`."""
    weighted = w * basis
    slopes = np.linalg.lstsq(weighted @ basis.T, weighted @ values.T)[0]
    return np.asarray(values - slopes.T @ basis)
