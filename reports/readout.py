"""The values of a figure's curves as text: a short table, and a readout that follows a pointer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.reports.cells import interval_text, table_text
from riskbounds.reports.figures import Drawing
from riskbounds.verify.records import Figure, Series, Table

STOPS = 500  # About one for each pixel.


class Readout(NamedTuple):
    """`stops` pairs each place across the plot, from 0 to 1, with the cells to show there."""

    table: Table
    stops: list[tuple[float, list[str]]]


def readout(figure: Figure, drawing: Drawing, caption: str) -> Readout | None:
    """Only points that were saved are shown, so nothing is interpolated."""
    lines = [series for series in figure.series if series.style == "line"]
    curves = [series for series in lines if series.x == lines[0].x]
    if not curves or len(curves[0].x) < 2 or None in curves[0].x:
        return None
    x = np.array(curves[0].x, dtype=float)

    def nearest(targets: NDArray[np.float64]) -> list[int]:
        found = np.searchsorted(x[:-1] / 2 + x[1:] / 2, targets)
        return sorted({0, *found.tolist(), len(x) - 1})

    listed = nearest(drawing.ticks)
    stops = nearest(np.r_[drawing.ticks, np.linspace(x[0], x[-1], STOPS)])
    rows = {
        i: [label, *(_value(curve, i) for curve in curves)]
        for i, label in zip(stops, _labels(x[stops], figure.x_dates), strict=True)
    }
    names = [figure.x_label, *(curve.label for curve in curves)]
    table = Table(f"Values of {figure.y_label}", names, [[*rows[i]] for i in listed], caption)
    places = np.interp(x, drawing.limits, drawing.edges).round(4).tolist()
    return Readout(table, [(places[i], row) for i, row in rows.items()])


def _labels(x: NDArray[np.float64], dates: bool) -> list[str]:
    if dates:
        moments = np.round(x * 1e3).astype("datetime64[ms]")
        return [text.replace("T", " ") for text in np.datetime_as_string(moments, unit="auto")]
    return [text for [text] in table_text(Table("", [""], [[value] for value in x.tolist()]))]


def _value(curve: Series, i: int) -> str:
    low, high = (ends[i] if ends else None for ends in (curve.low, curve.high))
    return interval_text(curve.y[i], low, high)
