"""The result of a convex least-squares fit to a sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators import convex_regression
from riskbounds.verify.records import Figure, FitResult, Knot, Series, Table
from riskbounds.verify.sample import MAX_DRAWN, Sample

BLOCK = 1 << 15
MAX_LISTED = 50
SECONDS_PER_DAY = 86_400

Array = NDArray[np.float64]


def fit(
    sample: Sample,
    shape: str = "convex",
    monotone: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> tuple[FitResult, dict[str, Array]]:
    """The result, and the columns to save beside it with one value for each row.

    >>> result, columns = fit(Sample(x=np.array([0.0, 1, 2]), y=np.array([0.0, 3, 0])))
    >>> round(result.rss, 9), columns["fitted"].round(9).tolist()
    (6.0, [1.0, 1.0, 1.0])
    """
    curve = convex_regression(sample.x, sample.y, sample.weights, shape=shape, monotone=monotone)
    rss = _sum_of_squares(sample, curve.fitted)
    places = sample.as_given(curve.knots)
    if sample.x_dates:
        places = np.datetime_as_string(places, unit="auto")
    knots = list(map(Knot, places.tolist(), curve.values.tolist()))
    kind = f"{shape}, {monotone}" if monotone else shape
    result = FitResult(
        title=f"{kind.capitalize()} fit of {sample.y_name} on {sample.x_name}",
        conclusion=_conclusion(sample, kind, len(knots), rss),
        notes=sample.notes,
        exhibits=[
            _figure(sample, curve.knots, curve.values),
            _knot_table(sample, knots, curve.knots, curve.values),
            _evidence(sample, rss, curve.optimality_gap),
        ],
        options={**(options or {}), "shape": shape, "monotone": monotone},
        n=len(sample.x),
        left_out=sample.left_out,
        rss=rss,
        knots=knots,
        optimality_gap=curve.optimality_gap,
    )
    return result, {"fitted": curve.fitted}


def _sum_of_squares(sample: Sample, centre: Array) -> float:
    """The weighted sum of (y − centre)², in blocks that stay in the cache."""
    total = 0.0
    for start in range(0, len(sample.y), BLOCK):
        rows = slice(start, start + BLOCK)
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.square(sample.y[rows] - centre[rows])
            total += float(
                np.sum(squares if sample.weights is None else sample.weights[rows] * squares)
            )
    if not np.isfinite(total):
        raise ValueError("y is too large for its squares to be summed. Give it in a larger unit.")
    return total


def _conclusion(sample: Sample, kind: str, knots: int, rss: float) -> str:
    form = {1: "a single point, since x takes one value", 2: "a straight line"}.get(
        knots, f"a curve of {knots - 1:,} straight pieces"
    )
    rows = "1 row" if len(sample.x) == 1 else f"{len(sample.x):,} rows"
    weighted = "" if sample.weights is None else "weighted "
    return (
        f"The best {kind} fit to {rows} is {form}. "
        f"Its {weighted}residual sum of squares is {rss:.12g}."
    )


def _spread(count: int, most: int) -> NDArray[np.intp]:
    """At most `most` positions out of `count`, evenly spread, both ends included."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _figure(sample: Sample, knots: Array, values: Array) -> Figure:
    drawn = _spread(len(knots), MAX_DRAWN)
    x, y = knots[drawn].tolist(), values[drawn].tolist()
    series = [sample.points(), Series("Fit", x, y)]
    marked = len(knots) <= MAX_LISTED
    return Figure(
        "Data and fit",
        sample.x_name,
        sample.y_name,
        [*series, Series("Knots", x, y, "markers")] if marked else series,
        "The fit is straight between its knots."
        if marked
        else f"The {len(knots):,} knots are too many to mark.",
        x_dates=sample.x_dates,
    )


def _knot_table(sample: Sample, knots: list[Knot], x: Array, y: Array) -> Table:
    unit = SECONDS_PER_DAY if sample.x_dates else 1
    listed = _spread(len(knots), MAX_LISTED)
    return Table(
        "Knots",
        [sample.x_name, f"Fitted {sample.y_name}", "Next slope" + " per day" * sample.x_dates],
        [
            [
                knots[i].x,
                knots[i].y,
                float(unit * (y[i + 1] - y[i]) / (x[i + 1] - x[i])) if i + 1 < len(x) else None,
            ]
            for i in listed
        ],
        "" if len(listed) == len(x) else f"{len(listed)} of {len(x):,}; result.json has them all.",
        headline=len(knots) <= 12,
    )


def _evidence(sample: Sample, rss: float, gap: float) -> Table:
    mean = np.average(sample.y, weights=sample.weights)
    total = _sum_of_squares(sample, np.broadcast_to(mean, sample.y.shape))
    varies = total > 0 and np.ptp(sample.y) > 0
    return Table(
        "Quality of the fit",
        ["Measure", "Value"],
        [
            ["Rows used", len(sample.x)],
            ["Rows left out", sample.left_out],
            ["Residual sum of squares", rss],
            ["Share of variance explained", 1 - rss / total if varies else None],
            ["Optimality gap", float(f"{gap:.2g}")],
        ],
        "The optimality gap is the largest breach of the conditions that define the exact fit, "
        "relative to the spread of y. Rounding alone leaves about 1e-15.",
    )
