"""Rank-normalised split R-hat and bulk effective size, as ArviZ defines them, for many variables.

Source: Vehtari, Gelman, Simpson, Carpenter and Bürkner, Bayesian Analysis 16 (2021).
"""

import math
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel


def diagnose(draws: Floats) -> tuple[Floats, Floats]:
    """R-hat and effective size of each variable in draws[chain, draw, variable].

    The chains have an even length, and no variable repeats a value.
    """
    chains, length, variables = draws.shape
    rows = np.ascontiguousarray(draws.reshape(chains * length, variables).T)
    r_hat, size = np.empty((2, variables))
    _diagnose(rows, np.argsort(rows), _normal_scores(chains * length), 2 * chains, r_hat, size)
    return r_hat, size


@lru_cache(maxsize=8)
def _normal_scores(count: int) -> Floats:
    scores: Floats = ndtri((np.arange(count) + 5 / 8) / (count + 1 / 4))
    return scores


@kernel
def _diagnose(
    rows: Floats, orders: Indices, scores: Floats, halves: int, r_hat: Floats, size: Floats
) -> None:
    count = len(scores)
    bulk, folded = np.empty(count), np.empty(count)
    for v in range(len(rows)):
        row, order = rows[v], orders[v]
        low, high = 0, count - 1
        twice_median = row[order[count // 2 - 1]] + row[order[count // 2]]
        for rank in range(count):
            bulk[order[rank]] = scores[rank]
            # The draw farthest from the median is the lowest or the highest of those left.
            upper = row[order[low]] + row[order[high]] > twice_median
            folded[order[high if upper else low]] = scores[count - 1 - rank]
            low, high = low + (not upper), high - upper
        within, total = _centre(folded, halves)
        tails = total / within
        within, total = _centre(bulk, halves)
        r_hat[v] = math.sqrt(max(tails, total / within))
        size[v] = count / _autocorrelation_time(bulk, halves, within, total)


@vector_kernel
def _centre(z: Floats, halves: int) -> tuple[float, float]:
    """Take each half chain's mean off. Return the variance within them, and the pooled one."""
    length = len(z) // halves
    means = mean_squares = 0.0
    for half in range(halves):
        span = range(np.uint64(half * length), np.uint64((half + 1) * length))
        mean = 0.0
        for i in span:
            mean += z[i] / length
        for i in span:
            z[i] -= mean
        means += mean
        mean_squares += mean * mean
    variance = _autocovariance(z, halves, 0)
    between = (mean_squares - means * means / halves) / (halves - 1)
    return variance * length / (length - 1), variance + between


@vector_kernel
def _autocovariance(z: Floats, halves: int, lag: int) -> float:
    length, total = len(z) // halves, 0.0
    for half in range(halves):
        for i in range(np.uint64(half * length), np.uint64((half + 1) * length - lag)):
            total += z[i] * z[i + np.uint64(lag)]
    return total / len(z)


@kernel
def _autocorrelation_time(z: Floats, halves: int, within: float, total: float) -> float:
    """Geyer's sum of pairs of autocorrelations, while they are positive, made to decrease."""
    time, last = -1.0, np.inf
    for lag in range(0, len(z) // halves - 1, 2):
        even = 1 - (within - _autocovariance(z, halves, lag)) / total if lag else 1.0
        odd = 1 - (within - _autocovariance(z, halves, lag + 1)) / total
        if even + odd <= 0:
            time += max(even, 0.0)
            break
        last = min(last, even + odd)
        time += 2 * last
    return max(time, 1 / math.log10(len(z)))
