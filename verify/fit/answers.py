"""What `fit` and `compare` both read off a curve: its controls, chosen points and its optimum.

They draw and quote the curve at the controls' averages, where the data are. Only the saved knots
are those at Z = 0, so that a prediction is the curve plus Zβ.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.answers import Answers
from riskbounds.estimators.core.controls import Controls, as_controls
from riskbounds.estimators.core.errors import NoInterval
from riskbounds.estimators.core.inputs import Floats, Indices, as_vector
from riskbounds.estimators.core.rows import Rows, prepare
from riskbounds.estimators.core.wording import on_optimum
from riskbounds.verify.records import Interval, Knot, Optimum, Point, Table, finite
from riskbounds.verify.sample import Sample

MOST_TERMS = 30


class Reading(NamedTuple):
    """The fields that the results of `fit` and `compare` share."""

    knots: list[Knot]
    controls: dict[str, Interval]
    levels: dict[str, list[str] | None]
    at: list[Point]
    optimum: Optimum | None


def prepared(sample: Sample, order: Indices | slice = slice(None)) -> tuple[Rows, Controls | None]:
    """The rows to fit, whose ties keep this order; and the controls of all the sample's rows."""
    weights, groups = (
        None if column is None else np.asarray(column)[order]
        for column in (sample.weights, sample.groups)
    )
    rows = prepare(np.asarray(sample.x)[order], np.asarray(sample.y)[order], weights, groups)
    if not isinstance(order, slice):
        rows = rows._replace(order=order[rows.order])
    if not (every := as_controls(sample.controls, len(sample.x))):
        return rows, None
    every = every.averaged(sample.weights)
    return rows._replace(controls=every.take(rows.order)), every


def adjusted(sample: Sample, answers: Answers, every: Controls | None) -> Sample:
    """With y as it would be at the controls' averages."""
    return replace(sample, y=sample.y - answers.effect(every.terms)) if every else sample


def read(
    sample: Sample,
    answers: Answers,
    every: Controls | None,
    at: Sequence[float],
    monotone: str | None,
) -> Reading:
    knots = sample.expressible(answers.fit.knots)
    values = answers.predict(knots)
    controls, levels = {}, {}
    if every and (effects := answers.effects):
        values -= (every.origin + every.coding.centre) @ effects.coef
        found = _intervals(effects.coef, lambda: effects.intervals()[:, 1:])
        controls, levels = dict(zip(every.coding.names, found, strict=True)), every.coding.levels
    return Reading(
        list(map(Knot, sample.as_plain(knots), values.tolist())),
        controls,
        levels,
        _points(sample, answers, as_vector(at, "at")) if len(at) else [],
        None if monotone else _optimum(sample, answers),
    )


def _intervals(estimates: Floats, bounds: Callable[[], Floats]) -> list[Interval]:
    try:
        ends = bounds()
    except NoInterval:
        ends = np.full((len(estimates), 2), np.nan)
    return [Interval(*map(finite, row)) for row in np.column_stack([estimates, ends])]


def _points(sample: Sample, answers: Answers, x: Floats) -> list[Point]:
    heights = _intervals(answers.predict(x), lambda: answers.interval(x))
    unit = sample.slope_unit
    slopes = _intervals(unit * answers.slopes(x), lambda: unit * answers.slope(x)[:, 1:])
    return list(map(Point, sample.as_plain(x), heights, slopes))


def _optimum(sample: Sample, answers: Answers) -> Optimum | None:
    """The curve's minimum or maximum, if that lies inside the data."""
    ends, best = answers.fit.knots[[0, -1]], answers.lowest()
    if best in ends:
        return None
    try:
        _, low, high = answers.optimum()
    except NoInterval:
        return Optimum(sample.as_plain(np.array([best]))[0], None, None, False)
    places = (sample.expressible(np.array([x]))[i] for x, i in [(best, 0), (low, 0), (high, -1)])
    estimate, first, last = sample.as_plain(np.fromiter(places, float))
    return Optimum(estimate, first, last, bool(ends[0] < low and high < ends[1]))


def notes(sample: Sample, reading: Reading, shape: str, name: str, trusted: bool) -> list[str]:
    """On the optimum of the curve called `name`, if its shape is `trusted`; and on controls."""
    found = []
    if (optimum := reading.optimum) and trusted:
        places = [x for x in (optimum.estimate, optimum.low, optimum.high) if x is not None]
        found.append(on_optimum(name, shape, sample.x_name, places, optimum.inside))
    if reading.controls:
        found.append("Curves are shown at the controls' averages, and rows are adjusted to those.")
    return found


def interval_cells(interval: Interval) -> list[Any]:
    """To the second digit of half the interval's width. The record keeps every digit."""
    estimate, low, high = interval.estimate, interval.low, interval.high
    if estimate is None or low is None or high is None or not high / 2 > low / 2:
        return [estimate, low, high]
    decimals = 1 - math.floor(math.log10(high / 2 - low / 2))
    return [round(figure, decimals) for figure in (estimate, low, high)]


def tables(sample: Sample, readings: Mapping[str, Reading]) -> list[Table]:
    """The controls and the chosen points of one fit, or of several by name."""
    first, named = next(iter(readings.values())), len(readings) > 1
    fit, found = ["Fit"] * named, []

    if first.controls:
        rows = [
            [term, *[name] * named, *interval_cells(reading.controls[term])]
            for term in list(first.controls)[:MOST_TERMS]
            for name, reading in readings.items()
        ]
        caption = "With 95% intervals."
        bases = [f"{column}={levels[0]}" for column, levels in first.levels.items() if levels]
        caption += f" Levels are measured from {', '.join(bases)}." * bool(bases)
        if len(first.controls) > MOST_TERMS:
            caption += f" {MOST_TERMS} of {len(first.controls):,}; result.json has them all."
        columns = ["Term", *fit, "Effect", "Low", "High"]
        found.append(Table("Controls", columns, rows, caption, headline=True))
    caption = "With 95% intervals. Beyond the data they assume that the end piece continues."
    for part, heading in [("curve", sample.y_name), ("slope", sample.slope_name.capitalize())]:
        rows = [
            [
                point.x,
                *[name] * named,
                *interval_cells(point.curve if part == "curve" else point.slope),
            ]
            for points in zip(*(reading.at for reading in readings.values()), strict=True)
            for name, point in zip(readings, points, strict=True)
        ]
        if rows:
            columns = [sample.x_name, *fit, heading, "Low", "High"]
            found.append(Table(f"The {part} at chosen points", columns, rows, caption, True))
    return found
