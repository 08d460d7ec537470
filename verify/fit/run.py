"""The result of a convex least-squares fit to a sample."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from riskbounds.estimators.answers import Answers
from riskbounds.estimators.band import least_squares_answers
from riskbounds.estimators.convex.fit import ConvexFit, fit_adjusted
from riskbounds.estimators.core import wording
from riskbounds.estimators.core.controls import Controls
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.noise import estimate_noise
from riskbounds.estimators.shape_tests import ShapeCheck, ShapeTests
from riskbounds.verify.fit import answers, remarks
from riskbounds.verify.records import Figure, FitResult, Series, Table, finite
from riskbounds.verify.sample import Sample

BLOCK = 1 << 15
MAX_LISTED = 50


class Fitted(NamedTuple):
    """The result, and the columns to save beside it with one value for each row."""

    result: FitResult
    columns: dict[str, Floats]

    def __repr__(self) -> str:
        return f"Fitted({self.result!r}, columns={list(self.columns)})"


def fit(
    sample: Sample,
    shape: str = "convex",
    monotone: str | None = None,
    options: Mapping[str, Any] | None = None,
    command_line: bool = False,
    at: Sequence[float] = (),
) -> Fitted:
    """The least-squares fit, with its band, its tests and remarks on the rows.

    With `command_line`, advice names options as they are typed there. The curve and its slope
    are read off `at` these values of x.

    >>> result, columns = fit(Sample(x=np.array([0.0, 1, 2]), y=np.array([0.0, 3, 0])))
    >>> round(result.rss, 9), columns["fitted"].round(9).tolist()
    (6.0, [1.0, 1.0, 1.0])
    """
    curve, found, every, check, p_linear, grid, remarked = _estimate(sample, shape, monotone)
    terms, shown = every.terms if every else None, answers.adjusted(sample, found, every)
    columns = {"fitted": curve.fitted + found.effect(terms) if terms else curve.fitted}
    rss = _sum_of_squares(sample, columns["fitted"])
    reading = answers.read(sample, found, every, at, monotone)

    notes = answers.notes(sample, reading, shape, "The fit", not check.contradicted)
    notes += [*sample.notes, *remarked]
    notes += remarks.on_range(sample, columns["fitted"] if terms else curve.values)
    line = Series("Fit", grid.tolist(), curve.predict(grid).tolist())
    try:
        low, high = found.interval(grid).T.tolist()
        line = replace(line, label="Fit, with its 95% band", low=low, high=high)
        columns["low"], columns["high"] = found.interval(sample.x, terms=terms).T
    except NoInterval as error:
        notes.append(f"There is no band. {error}")

    kind = wording.kind_of(shape, monotone)
    conclusion = _conclusion(sample, kind, len(curve.knots), rss)
    if check.contradicted:
        notes.insert(0, conclusion)
        conclusion = wording.contradiction(
            shape, monotone, check, "do not trust this fit", command_line
        )
    elif "low" in columns and len(curve.knots) > 2:
        conclusion += f" {wording.on_line(p_linear)}"
    result = FitResult(
        title=f"{kind.capitalize()} fit of {sample.y_name} on {sample.x_name}",
        conclusion=conclusion,
        notes=notes,
        exhibits=[
            _figure(shown, line, curve.knots, curve.values),
            *answers.tables(sample, {"": reading}),
            remarks.residual_figure(shown, found.fit, grid, "the fit"),
            _knot_table(sample, curve.knots, curve.values),
        ],
        options={**(options or {}), "shape": shape, "monotone": monotone},
        n=len(sample.x),
        left_out=sample.left_out,
        rss=rss,
        **reading._asdict(),
        optimality_gap=curve.optimality_gap,
        noise=finite(found.fit.noise_level),
        p_linear=p_linear,
        better_shape=check.shape if check.contradicted else None,
    )
    result.exhibits.append(_evidence(sample, result))
    return Fitted(result, columns)


def _estimate(
    sample: Sample, shape: str, monotone: str | None
) -> tuple[ConvexFit, Answers, Controls | None, ShapeCheck, float, Floats, list[str]]:
    """All that needs the sorted rows, whose memory is free afterwards: the fit, its answers and
    controls, the check of its shape, the p-value of a line, the grid to draw on, and remarks."""
    rows, every = answers.prepared(sample)
    rows, curve = fit_adjusted(rows, shape, monotone, at=sample.x)
    noise = estimate_noise(rows)
    found = least_squares_answers(curve.knots, curve.values, rows, noise, shape)
    tests = ShapeTests.from_noise(rows, noise, found.effects)
    check, grid = tests.check(shape, monotone), sample.grid(noise.x, curve.knots)
    notes = remarks.on_rows(sample, rows, curve, noise, shape, monotone)
    notes += wording.on_noise(noise, check, sample.groups_name)
    return curve, found, every, check, tests.line_p_value(shape), grid, notes


def _sum_of_squares(sample: Sample, centre: Floats) -> float:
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
        raise InputError("y is too large for its squares to be summed. Give it in a larger unit.")
    return total


def _conclusion(sample: Sample, kind: str, knots: int, rss: float) -> str:
    form = {1: "a single point, since x takes one value", 2: "a straight line"}.get(
        knots, f"a curve of {knots - 1:,} straight pieces"
    )
    rows = "1 row" if len(sample.x) == 1 else f"{len(sample.x):,} rows"
    digits = ",.0f" if 1e5 <= rss < 1e12 else ",.6g"
    weighted = "" if sample.weights is None else "weighted "
    return (
        f"The best {kind} fit to {rows} is {form}. "
        f"Its {weighted}residual sum of squares is {rss:{digits}}."
    )


def _spread(count: int, most: int) -> NDArray[np.intp]:
    """At most `most` positions out of `count`, evenly spread, both ends included."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _figure(sample: Sample, line: Series, knots: Floats, values: Floats) -> Figure:
    series = [sample.points(), line]
    caption = f"The {len(knots):,} knots are too many to mark."
    if len(knots) <= MAX_LISTED:
        series.append(Series("Knots", knots.tolist(), values.tolist(), "markers"))
        caption = "The fit is straight between its knots."
    if line.low:
        caption += " The band is for the curve at each x in turn, not for new observations."
    title = "Data and fit"
    return sample.placed(Figure(title, sample.x_name, sample.y_name, series, caption))


def _knot_table(sample: Sample, x: Floats, y: Floats) -> Table:
    listed, unit = _spread(len(x), MAX_LISTED), sample.slope_unit
    return Table(
        "Knots",
        [sample.x_name, f"Fitted {sample.y_name}", f"Next {sample.slope_name}"],
        [
            [
                place.replace("T", " ") if sample.x_dates else place,
                float(y[i]),
                float(unit * (y[i + 1] - y[i]) / (x[i + 1] - x[i])) if i + 1 < len(x) else None,
            ]
            for i, place in zip(listed, sample.as_plain(x[listed]), strict=True)
        ],
        "" if len(listed) == len(x) else f"{len(listed)} of {len(x):,}; result.json has them all.",
        headline=len(x) <= 12,
    )


def _evidence(sample: Sample, result: FitResult) -> Table:
    mean = np.average(sample.y, weights=sample.weights)
    total = _sum_of_squares(sample, np.broadcast_to(mean, sample.y.shape))
    varies = total > 0 and np.ptp(sample.y) > 0
    return Table(
        "Quality of the fit",
        ["Measure", "Value"],
        [
            ["Rows used", len(sample.x)],
            ["Rows left out", sample.left_out],
            ["Residual sum of squares", result.rss],
            ["Share of variance explained", 1 - result.rss / total if varies else None],
            ["Noise level (standard deviation)", result.noise],
            ["p-value of a straight line against the shape", float(f"{result.p_linear:.2g}")],
            ["Optimality gap", float(f"{result.optimality_gap:.2g}")],
        ],
        "The optimality gap is the largest breach of the conditions that define the exact fit, "
        "relative to the spread of y. Rounding alone leaves about 1e-15.",
    )
