"""How the size of the noise changes along x, from the squared residuals in bins of rows.

log v is an average of small regressions, weighted by their penalised likelihood: on x, on log x,
on the logarithm of the mean or of a share's variance, and on splines in the rank of x. The first
four carry a trend on through a sparse tail, where a smoother would have nothing to go on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.core.inputs import Floats, Indices, as_vector
from riskbounds.estimators.core.jit import vector_kernel
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.noise.weighting import Weighting

MOST_BINS = 128
ROWS_PER_BIN = 4
# The equal values from a row to the nearest that varies may hide this many departures, but no more
# than so many for each row.
UNSEEN, MOST_RATE = 2.0, 0.2
PIECES = (2, 4, 8, 16)
# The fall in scaled deviance that a trend must earn, and that each knot must earn after it.
PRICE, KNOT_PRICE = 6.0, 5.0


class VarianceFunction(NamedTuple):
    """v(x): linear between `knots`, and constant beyond them.

    It mostly `follows` "x" or "the mean", and has that many `parameters`. The `weighting` says what
    a row's weight does to its variance besides.
    """

    knots: Floats
    values: Floats
    follows: str = "x"
    parameters: float = 0.0
    weighting: Weighting = Weighting()

    @property
    def constant(self) -> bool:
        return len(self.knots) == 1

    def __call__(self, x: ArrayLike) -> Floats:
        x = as_vector(x, "x")
        return polyline(self.knots, self.values, x.clip(self.knots[0], self.knots[-1]))


class Bins(NamedTuple):
    """Of consecutive rows: their number, mean x and fitted value, and range of y; the sums of
    their weighted squared residuals, of the squares of those, and of 1 − leverage."""

    rows: Floats
    x: Floats
    mean: Floats
    low: Floats
    high: Floats
    squares: Floats
    fourths: Floats
    freedom: Floats


def bin_edges(x: Floats, count: int, steps: int) -> Indices:
    """Of `count` bins of equally many sorted rows. Ties stay together.

    Bins that are wider than one of so many even `steps`, as in a sparse tail, are cut at those.
    """
    cuts = np.append(x[np.arange(count) * len(x) // count], x[-1])
    step = (x[-1] - x[0]) / steps
    even = x[0] + step * np.arange(1, steps)
    within = cuts.searchsorted(even).clip(1, count)
    cuts = np.append(cuts[:-1], even[cuts[within] - cuts[within - 1] > step])
    return np.unique(np.append(x.searchsorted(cuts), len(x)))


def fit_variance(
    x: Floats, y: Floats, w: Floats, residuals: Floats, leverage: Floats, unit: float, echo: float
) -> VarianceFunction:
    """v for sorted rows. `residuals` are in this `unit` of y, and each square is repeated by its
    neighbours, so that it is worth 1/`echo` of an independent one."""
    count = min(MOST_BINS, len(x) // ROWS_PER_BIN + 1)
    bins = Bins(
        *_summarise(x, y, w, residuals, leverage, unit, bin_edges(x, count, count // 2 + 1))
    )
    constant = VarianceFunction(x[:1].copy(), np.ones(1))
    total, squares = bins.freedom.sum(), bins.squares.sum()
    if len(bins.x) == 1 or total < 2 or not squares:
        return constant
    overall = squares / total
    freedom = np.maximum(bins.freedom, 1e-9)
    observed = _with_unseen_events(bins) / freedom / overall
    models = _models(bins, observed, freedom)
    logs = _gamma_fit(observed, freedom, [basis for _, basis in models])
    deviances = (observed * np.exp(-logs) + logs) @ freedom
    sizes = np.array([len(basis) - 1 for _, basis in models])
    # Heavy tails scatter the bins more than Gaussian noise would, and must not pass as trend.
    simple = np.where(sizes > 1, np.inf, deviances + 2 * KNOT_PRICE * sizes).argmin()
    smooth = np.exp(logs[simple]) * overall
    dispersion = max(((bins.fourths / smooth / smooth).sum() / total - 1) / 2, 1.0) * echo
    scores = deviances / dispersion + np.where(sizes, PRICE + KNOT_PRICE * (sizes - 1), 0)
    if scores.argmin() == 0:
        return constant
    shares = np.exp((scores.min() - scores) / 2)
    shares /= shares.sum()
    v = np.exp(shares @ logs)
    v /= v @ bins.rows / len(x)
    knots, first = np.unique(bins.x, return_index=True)
    return VarianceFunction(knots, v[first], models[scores.argmin()][0], float(shares @ sizes))


def _with_unseen_events(bins: Bins) -> Floats:
    """The bins' squares, with the events that a run of bins without noise may have missed.

    Equal values show that departures are rare, not that there are none. An event has the size of
    the residuals in the nearest bins that do vary.
    """
    repeats = np.pad((bins.low[1:] == bins.high[:-1]) & (bins.high[1:] == bins.low[:-1]), 1)
    silent = (bins.low == bins.high) & ((bins.rows > 1) | repeats[1:] | repeats[:-1])
    silent |= bins.squares < 1e-20 * bins.squares.max()
    if silent.all() or not silent.any():
        return bins.squares.clip(1e-20 * bins.squares.max())
    places = np.arange(len(silent))
    event = np.interp(places, places[~silent], bins.fourths[~silent] / bins.squares[~silent])
    middles = bins.rows.cumsum() - bins.rows / 2
    distance = abs(middles[:, None] - middles[~silent]).min(axis=1)
    rate = np.minimum(MOST_RATE, UNSEEN / np.maximum(distance, 1))
    return bins.squares.clip(silent * event * rate * bins.freedom)


def _models(bins: Bins, observed: Floats, freedom: Floats) -> list[tuple[str, Floats]]:
    """What each regression for log v follows, and its basis. The first is the constant."""
    one, rank = np.ones(len(bins.x)), bins.rows.cumsum() - bins.rows / 2
    rank = (rank - rank[0]) / (rank[-1] - rank[0])
    place = (bins.x - bins.x[0]) / (bins.x[-1] - bins.x[0] or 1.0)
    # Against log(x − x₀) a skewed design is even; on an even design x₀ is far away.
    middle = np.clip(np.interp(0.5, rank, place), 1e-9, 1 - 1e-9)
    skew = (1 - 2 * middle) / middle**2
    even = np.log1p(skew * place) if abs(skew) > 1e-6 else place
    trends = [("x", even)]
    if bins.x[0] > 0:
        trends.append(("x", np.log(bins.x)))
    if bins.low.min() >= 0 and bins.high.max() > 0:
        mean = np.maximum(bins.mean / bins.high.max(), 0)
        spreads = [mean, mean * np.maximum(1 - mean, 0)][: 1 + (bins.high.max() == 1)]
        for spread in spreads:  # A mean near zero is known no better than this.
            least = np.sqrt(spread @ bins.rows) / bins.rows.sum() * np.sqrt(np.median(spread))
            trends.append(("the mean", np.log(spread + least + 1e-12)))
    models = [("x", one[None]), *((name, np.array([one, trend])) for name, trend in trends)]
    for pieces in PIECES:
        if pieces < len(rank) and 6 * pieces <= freedom.sum():
            hinges = np.maximum(rank - np.arange(1, pieces)[:, None] / pieces, 0)
            models.append(("x", np.vstack([one, even, hinges])))
    if jump := _jump(observed, freedom):
        after = np.arange(len(rank)) >= jump
        models.append(("x", np.array([one, after, even, after * even])))
    return models


def _jump(observed: Floats, freedom: Floats) -> int:
    """The first bin after the likeliest step between two constant variances; 0 if none fits in."""
    squares, total = (
        np.array([part.cumsum()[:-1], part[::-1].cumsum()[-2::-1]])
        for part in (observed * freedom, freedom)
    )
    deviance = (total * np.log(squares / total + 1e-30)).sum(axis=0)
    roomy = np.flatnonzero(total.min(axis=0) >= max(10, freedom.sum() / 10))
    return int(roomy[deviance[roomy].argmin()]) + 1 if len(roomy) else 0


@vector_kernel
def _summarise(
    x: Floats,
    y: Floats,
    w: Floats,
    residuals: Floats,
    leverage: Floats,
    unit: float,
    edges: Indices,
) -> Floats:
    """The fields of `Bins`, as rows."""
    bins = np.empty((8, len(edges) - 1))
    for k in range(len(edges) - 1):
        start, rows = edges[k], float(edges[k + 1] - edges[k])
        left, first, low, high = x[start], y[start], y[start], y[start]
        place = mean = squares = fourths = freedom = 0.0
        for i in range(np.uint64(start), np.uint64(edges[k + 1])):
            square = w[i] * residuals[i] ** 2
            place += x[i] - left
            mean += y[i] - first - residuals[i] * unit
            squares += square
            fourths += square * square
            freedom += 1 - leverage[i]
        for i in range(np.uint64(start), np.uint64(edges[k + 1])):
            low, high = min(low, y[i]), max(high, y[i])
        bins[0, k], bins[1, k], bins[2, k] = rows, left + place / rows, first + mean / rows
        bins[3, k], bins[4, k], bins[5, k] = low, high, squares
        bins[6, k], bins[7, k] = fourths, freedom
    return bins


def _gamma_fit(observed: Floats, freedom: Floats, bases: list[Floats]) -> Floats:
    """log v in the span of each basis, by Fisher scoring with steps too short to overshoot."""
    size = max(map(len, bases))
    padded = np.zeros((len(bases), size, len(observed)))
    for rows, basis in zip(padded, bases, strict=True):
        rows[: len(basis)] = basis
    weighted = padded * freedom
    gram = weighted @ padded.mT
    # The ridge takes care of dependent rows, and of those that pad.
    inverse = np.linalg.inv(gram + np.eye(size) * (1e-10 * gram + 1e-100))
    log_v, column = np.zeros((len(bases), len(observed), 1)), observed[:, None]
    for _ in range(60):
        step = padded.mT @ (inverse @ (weighted @ (column * np.exp(-log_v) - 1)))
        longest = abs(step).max(axis=1, keepdims=True)
        log_v += step / np.maximum(longest, 1.0)
        if longest.max() < 1e-3:
            break
    return log_v[..., 0]
