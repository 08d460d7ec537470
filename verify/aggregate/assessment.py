"""Select or combine? The five methods cross-validated on the same folds, and the decision."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.aggregation.residuals import Residuals
from riskbounds.estimators.aggregation.weights import METHODS, Aggregate, fit_weights
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.aggregate.oracle_gap import Gap, oracle_gap, quantile
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.folds import FOLDS, deal

MOST_REPEATS = 5
REPEAT_CELLS = 10**6  # The folds are drawn again until about this many predictions are scored.
FEWEST_ROWS = 20
ERROR_LEVEL = 0.02  # Each way; well under 5%, as a cross-validated mean's error is only rough.

Recommendation = Literal["select", "combine", "undecided"]


class Assessment(NamedTuple):
    """What the rows say. A figure that they are too few for is NaN.

    `risks` are cross-validated. `savings` are the risk of "select" less each method's, paired by
    row. `columns` has each column's own risk, and `spread` is that of the best constant.
    """

    fits: dict[str, Aggregate]
    columns: Array
    spread: float
    risks: dict[str, Measured]
    savings: dict[str, Measured]
    gap: Gap
    recommendation: Recommendation
    folds: int
    repeats: int


def assess(
    predictions: Array, y: Array, seed: int = 0, jobs: int = 1, w: Array | None = None
) -> Assessment:
    """Fit and cross-validate every method on finite float64 arrays of shapes (n, M) and (n,).

    With positive weights w, a risk is a weighted mean. Each row is still one observation.

    >>> y = np.random.default_rng(0).normal(size=100)
    >>> assess(np.c_[y - 1, y + 1], y).recommendation, assess(np.c_[y + 1, y + 2], y).recommendation
    ('combine', 'select')
    """
    n, width = predictions.shape
    whole = Residuals(predictions, y, w, whole=True)
    fits = {method: fit_weights(whole, method) for method in METHODS}
    # The variance of a loss holds fourth powers, so errors are measured in the best column's.
    size = math.sqrt(whole.risks[whole.best]) * whole.unit or whole.unit
    scale = size * size
    if not 1e-290 < scale < 1e290:
        raise InputError(
            f"the errors must have squares that floats can hold, but are near {size:.0e}. "
            "Give the target and the predictions in another unit."
        )
    w = np.ones(n) if w is None else w
    shares = w / w.max() / np.mean(w / w.max())
    # Satterthwaite's count: a few heavy rows make every standard error unsure.
    rows = min(n, 1 + float(np.sum(shares**2) ** 2 / np.sum(shares**4)))
    errors = np.subtract(predictions.T, y, order="C")
    errors *= np.sqrt(shares) / size
    columns = np.einsum("ji,ji->j", errors, errors) / n * scale

    folds, repeats = min(FOLDS, n), min(max(REPEAT_CELLS // (n * width), 1), MOST_REPEATS)
    held_out = shares * _losses(whole, w, size, folds, repeats, seed, jobs)
    losses = dict(zip(METHODS, held_out, strict=True))
    risks = {method: _mean(loss, rows) for method, loss in losses.items()}
    plain = max(fits["select"].risk - fits["convex"].risk, 0.0) / scale
    optimism = [risks[m].value - fits[m].risk / scale for m in ("select", "convex")]
    if width == 1:
        gap = Gap(0.0, 0.0, 0.0, 0.0, 0.0)
    elif n < FEWEST_ROWS:
        gap = Gap(plain, math.nan, math.nan, plain, 0.0)
    else:
        gap = oracle_gap(errors, fits["convex"].weights, rows, *optimism)
    # Each row also moves the weights and the winner that score the other folds. Its own loss
    # hides that, so the variance gains that of one fitted weight and of a changing winner.
    hidden = 2 * gap.price**2 + optimism[0] ** 2 / folds
    savings = {m: _mean(losses["select"] - loss, rows, hidden) for m, loss in losses.items()}
    return Assessment(
        fits,
        columns,
        float(np.mean(shares * (y - np.mean(shares * y)) ** 2)) if np.ptp(y) else 0.0,
        {method: risk.scaled(scale) for method, risk in risks.items()},
        {method: saving.scaled(scale) for method, saving in savings.items()},
        Gap(*(float(figure * scale) for figure in gap)),
        _recommend(savings["convex"], gap),
        folds,
        repeats,
    )


def margin(saving: Measured, comparisons: int = 1) -> float:
    """How far from zero a saving must be to count, when it is the best of several."""
    return quantile(ERROR_LEVEL / comparisons, saving.count) * saving.se


def _recommend(saving: Measured, gap: Gap) -> Recommendation:
    if gap.high == 0:  # No mixture beats the best column, however well it is fitted.
        return "select"
    if math.isnan(gap.low) or abs(saving.value) <= margin(saving):
        return "undecided"
    return "combine" if saving.value > 0 else "select"


def _losses(
    whole: Residuals, w: Array, size: float, folds: int, repeats: int, seed: int, jobs: int
) -> Array:
    """Each method's held-out squared error on each row, in units of size², over the repeats."""
    predictions, y = whole.predictions, whole.y
    if folds == 1:
        return np.full((len(METHODS), 1), math.nan)

    def held_out(test: NDArray[np.intp]) -> Array:
        kept = w.copy()
        kept[test] = 0.0
        training = Residuals(predictions, y, kept, whole=True)
        weights = np.array([fit_weights(training, method).weights for method in METHODS])
        return np.square(weights @ (predictions[test] - y[test, None]).T / size)

    rng = np.random.default_rng(seed)
    labels = (deal(len(y), folds, rng) for _ in range(repeats))
    tests = [np.flatnonzero(label == fold) for label in labels for fold in range(folds)]
    total = np.zeros((len(METHODS), len(y)))
    with ThreadPoolExecutor(jobs) as pool:
        for test, losses in zip(
            tests, (pool.map if jobs > 1 else map)(held_out, tests), strict=True
        ):
            total[:, test] += losses
    return total / repeats


def _mean(values: Array, rows: float, added_variance: float = 0.0) -> Measured:
    n = len(values)
    se = math.sqrt(values.var(ddof=1) / n + added_variance) if n > 1 else math.nan
    return Measured(float(values.mean()), se, rows)
