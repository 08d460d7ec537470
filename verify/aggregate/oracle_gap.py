"""An interval for the oracle gap Δ = minⱼ R(fⱼ) − min_λ R(f_λ), from one sample.

The gap in the sample is biased, and not normal near zero. When k weights are free it behaves like
τ·χ²ₖ(Δ/τ), where τ is the risk that fitting one weight costs. The limits invert that law on the
scale of its square root, where it is close to normal, with kτ measured by cross-validation.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Array = NDArray[np.float64]

TAIL = 0.025
CHUNK = 2**16


class Gap(NamedTuple):
    """`plain` is the gap in the sample, and `price` is τ."""

    estimate: float
    low: float
    high: float
    plain: float
    price: float


def quantile(tail: float, n: float) -> float:
    """What Student's t exceeds with that probability, for a mean of n rows."""
    return -float(stdtrit(n - 1, tail))


def oracle_gap(
    errors: Array, weights: Array, rows: float, select_optimism: float, convex_optimism: float
) -> Gap:
    """The gap for `errors` of shape (M, n), whose least-squares mixture has these `weights`.

    A method's optimism is its cross-validated risk less its risk on the rows fitted. A standard
    error is as sure as that of so many `rows` of equal weight.
    """
    best = int(np.einsum("ji,ji->j", errors, errors).argmin())
    best_loss, mixed_loss = errors[best] ** 2, (weights @ errors) ** 2
    # Capping can only lower a risk, and stops one wild row from making a poor column a rival.
    cap = 4 * max(best_loss.max(), mixed_loss.max())
    parts = []
    for chunk in _chunks(errors):
        losses = np.minimum(chunk * chunk, cap)
        parts.append([*_mean(losses - mixed_loss), *_mean(losses - best_loss)])
    gains, gain_se, lags, lag_se = np.concatenate(parts, axis=1)
    gains = np.maximum(gains, 0.0)
    prices = np.divide(gain_se**2, 4 * gains, out=np.zeros_like(gains), where=gains > 0)
    plain, z = float(gains[best]), quantile(TAIL, rows)
    optimism = max(convex_optimism, 0.0)

    # Δ is the gain over one of the columns, so the least of their lower limits holds for it. The
    # whole optimism is taken off here: a mixture's held-out risk is never below the oracle's.
    low = float(_limit(gains, prices, optimism, -z).min())
    # The column that won may have been lucky, the more so the more rivals it had. Half of the
    # optimism is the fit's luck; the other half is its distance from the oracle.
    rivals = np.count_nonzero((lags < z * lag_se) & (lag_se > 0))
    z_winner = quantile(TAIL / (1 + rivals), rows)
    high = float(_limit(gains, prices, optimism / 2, z_winner)[best])
    # This limit decides only near zero, where the lower one cannot miss, so it gets both tails.
    pair_high, price = _pairs(errors, errors[best], quantile(2 * TAIL, rows), z_winner)

    # The floor keeps the estimate positive wherever the sample's gap is.
    floor = 2 * plain / (np.count_nonzero(weights) + 1)
    estimate = max(plain + (max(select_optimism, 0.0) - optimism) / 2, floor)
    return Gap(estimate, min(low, estimate), max(high, pair_high, estimate), plain, price)


def _chunks(errors: Array) -> Iterator[Array]:
    step = max(1, CHUNK // errors.shape[1])
    return (errors[start : start + step] for start in range(0, len(errors), step))


def _mean(values: Array) -> tuple[Array, Array]:
    """Each row's mean and its standard error. Overwrites `values`."""
    n, mean = values.shape[1], values.mean(axis=1)
    values -= mean[:, None]
    return mean, np.sqrt(np.einsum("ji,ji->j", values, values) / (n * (n - 1)))


def _limit(gain: Array, price: Array, bias: float, z: float) -> Array:
    """The Δ that is z standard errors from the gain in the sample, whose mean is Δ + bias.

    With c = (bias − τ)/2, √(gain − c) is about normal, with mean √(Δ + c) and variance τ.
    """
    c = np.maximum(bias - price, 0.0) / 2
    root = np.sqrt(np.maximum(gain - c, 0.0)) + z * np.sqrt(price)
    limit: Array = np.maximum(np.maximum(root, 0.0) ** 2 - c, 0.0)
    return limit


def _pairs(errors: Array, best: Array, z: float, z_winner: float) -> tuple[float, float]:
    """The most that mixing the best column with one other could gain, and τ for that pair.

    This sees a gap that the sample hides by giving a useful column no weight.
    """
    parts = []
    for chunk in _chunks(errors):
        away = best - chunk
        squares = away * away
        size = squares.max(axis=1) + 1e-300  # A wild column's fourth powers would overflow.
        parts.append([*(size * _mean(squares / size[:, None])), *_mean(away * best)])
    distance, distance_se, slope, se = np.concatenate(parts, axis=1)
    apart = np.where(distance > 0, distance, math.inf)
    # Beyond half way the other column would be the better one. If m columns could all tie with the
    # best, they gain at most what the corners of a regular simplex do: m/(m + 1) of distance/2.
    tied = max(int(np.sum(slope + z_winner * se >= apart / 2)), 1)
    most = (distance + z * distance_se) / 2 * tied / (tied + 1)
    slope = np.maximum(slope + z * se, 0.0)
    gains = np.minimum(slope / apart * slope, most)
    partner = gains.argmax()
    return float(gains[partner]), float(se[partner] ** 2 / apart[partner])
