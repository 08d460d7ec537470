"""The function that a saved result stands for, and the columns that it needs."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from riskbounds.estimators.core.controls import Coding
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.polyline import polyline
from riskbounds.verify.records import AggregateResult, CompareResult, CurveResult, Figure, Result


class Curve(NamedTuple):
    """Straight between its knots. `origin` has been taken off x, which for dates is in seconds."""

    column: str
    kind: Literal["numbers", "dates"]
    origin: int
    knots: Floats
    values: Floats


class Model(NamedTuple):
    """The curve, if there is one, plus each term of the columns in `levels` times its `coef`."""

    name: str
    curve: Curve | None
    levels: dict[str, list[str] | None]
    coef: Floats
    notes: list[str]

    def predict(self, columns: Mapping[str, Any], rows: int) -> Floats:
        total = np.zeros(rows)
        if not any(self.levels.values()):  # A stack has many columns, and need not copy them.
            for name, coef in zip(self.levels, self.coef, strict=True):
                total += coef * columns[name]
        else:
            terms = Coding(self.levels, np.zeros(len(self.coef))).encode(columns, rows)
            total += terms.times(self.coef)
        if curve := self.curve:
            total += polyline(curve.knots, curve.values, columns[curve.column])
        return total


def model_of(result: Result) -> Model:
    """The fit of `fit`, the spline of `compare`, or the weights that `aggregate` concluded with."""
    if not isinstance(result, AggregateResult | CurveResult):
        raise InputError(
            "predict needs a result of fit, compare or aggregate, but this is one of "
            f"{result.__struct_config__.tag}."
        )
    try:
        return _stack(result) if isinstance(result, AggregateResult) else _regression(result)
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"this result cannot be applied ({error}). Run the command that made it again."
        ) from error


def _stack(result: AggregateResult) -> Model:
    selects = result.recommendation == "select"
    weights = result.weights["select" if selects else "convex"]
    used = {name: weight for name, weight in weights.items() if weight}
    if not abs(sum(used.values()) - 1) < 1e-6:
        raise ValueError("its weights do not sum to 1")
    name = "the selected column" if selects else "the convex mixture"
    return Model(name, None, dict.fromkeys(used), np.array([*used.values()]), [])


def _regression(result: CurveResult) -> Model:
    figure = result.exhibits[0]
    if not isinstance(figure, Figure):
        raise ValueError("it lacks its figure")
    column, notes = str(result.options.get("x", figure.x_label)), []
    x: list[Any] = [knot.x for knot in result.knots]
    y: list[Any] = [knot.y for knot in result.knots]
    if not x:
        drawn = {series.label: series for series in figure.series}["Bayesian spline"]
        x, y = drawn.x, drawn.y
        notes.append(
            f"This result is from an earlier release, which saved the spline at {len(x):,} points. "
            "They are joined by straight lines. For exact values, run compare again."
        )
    dated = isinstance(x[0], str)
    origin, knots = _seconds(x) if dated else _numbers(x)
    values = np.array(y, dtype=float)
    if not (len(x) == len(y) and np.isfinite([knots, values]).all() and np.all(np.diff(knots) > 0)):
        raise ValueError("its knots are not distinct points in order")
    kind: Literal["numbers", "dates"] = "dates" if dated or figure.x_dates else "numbers"
    terms = Coding(result.levels, np.zeros(0)).names
    coef = np.array([result.controls[term].estimate for term in terms], dtype=float)
    name = "the Bayesian spline" if isinstance(result, CompareResult) else "the least-squares fit"
    return Model(name, Curve(column, kind, origin, knots, values), result.levels, coef, notes)


def _numbers(x: list[Any]) -> tuple[int, Floats]:
    origin = x[0] if isinstance(x[0], int) else 0
    return origin, np.array([place - origin for place in x], dtype=float)


def _seconds(dates: list[Any]) -> tuple[int, Floats]:
    moments = np.array(dates, dtype="datetime64")
    start = moments[0].astype("datetime64[s]")
    return int(start.astype(np.int64)), (moments - start) / np.timedelta64(1, "s")
