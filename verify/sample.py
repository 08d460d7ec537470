"""Observations of a curve, with the names and remarks that their report needs."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from riskbounds.verify.records import Figure, Series

MAX_DRAWN = 2000
FEWEST_STEPS = 120
DAY = 86_400


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Complete rows. With `x_dates`, x counts seconds from 1970-01-01.

    Rows with the same label in `groups` may be correlated.
    Each column of `controls`, of numbers or text, enters linearly.
    `x_origin` has been taken off x, where floats would have lost its last digits.
    `notes` says how the table was read, and `lines` where each row stands in it.
    """

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    weights: NDArray[np.float64] | None = None
    groups: NDArray[Any] | None = None
    controls: dict[str, NDArray[Any]] = field(default_factory=dict)
    x_name: str = "x"
    y_name: str = "y"
    groups_name: str = ""
    x_dates: bool = False
    x_origin: int = 0
    left_out: int = 0
    notes: list[str] = field(default_factory=list)
    lines: NDArray[np.integer] | None = None

    def __repr__(self) -> str:
        return f"<Sample: {self.y_name} on {self.x_name}, {len(self.x):,} rows>"

    @property
    def slope_unit(self) -> int:
        """The change in x for which slopes are given."""
        return DAY if self.x_dates else 1

    @property
    def slope_name(self) -> str:
        return "slope per day" if self.x_dates else "slope"

    def as_options(self, weight: str | None, groups: str | None) -> dict[str, Any]:
        """The columns used, for a result's `options`."""
        axes = {"x": self.x_name, "y": self.y_name}
        return axes | {"weight": weight, "groups": groups, "controls": list(self.controls)}

    def drawn(self) -> NDArray[np.intp]:
        """The rows for a figure: all, or a fixed random choice of MAX_DRAWN."""
        n = len(self.x)
        if n <= MAX_DRAWN:
            return np.arange(n)
        return np.random.default_rng(0).choice(n, MAX_DRAWN, replace=False)

    def points(self, label: str = "Data", y: NDArray[np.float64] | None = None) -> Series:
        """The rows `drawn`, at their own y or at those given."""
        rows, n = self.drawn(), len(self.x)
        label += f" ({MAX_DRAWN:,} of {n:,} rows)" * (n > MAX_DRAWN)
        heights = self.y[rows] if y is None else y
        return Series(label, self.x[rows].tolist(), heights.tolist(), "points")

    def grid(self, x: NDArray[np.float64], *marks: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where to draw: round steps over sorted x (in days or seconds, for dates), and marks."""
        most = max(x[-1] / FEWEST_STEPS - x[0] / FEWEST_STEPS, 1e-300)
        decade = 10.0 ** math.floor(math.log10(most))
        step = decade * (5 if most >= 5 * decade else 2 if most >= 2 * decade else 1)
        with np.errstate(over="ignore"):
            even = (step * (x[0] // step + np.arange(3 * FEWEST_STEPS))).clip(x[0], x[-1])
        if self.x_dates:
            unit = DAY if step >= DAY else self._step() or 1
            even = (np.round(even / unit) * unit).clip(x[0], x[-1])
        thinned = [places[:: math.ceil(len(places) / MAX_DRAWN)] for places in marks]
        return np.unique(np.concatenate([x[[0, -1]], even, *thinned]))

    def label(self, x: float) -> str:
        """One value of x, for a sentence."""
        [given] = self.as_plain(np.array([x]))
        return str(given) if self.x_dates or self.x_origin else f"{given:.10g}"

    def columns(self, **computed: Any) -> dict[str, Any]:
        """The rows used and `computed` values for them, by name, for a CSV file."""
        ours = {"line": self.lines, "weight": self.weights} | computed
        x_name = f"{self.x_name} (x)" if self.x_name in (*ours, self.y_name) else self.x_name
        y_name = f"{self.y_name} (y)" if self.y_name in ours else self.y_name
        named = {"line": self.lines, x_name: self.as_given(self.x), y_name: self.y} | ours
        return {name: column for name, column in named.items() if column is not None}

    def expressible(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        """Increasing x or, if the table counts whole days or ticks, those next to each."""
        if not (step := self._step()):
            return x
        return np.unique(step * np.append(np.floor(x / step), np.ceil(x / step)))

    def _step(self) -> int:
        if not self.x_dates:
            return int(2**53 < abs(self.x_origin) < 2**62)
        return 0 if self.x_origin or (self.x % DAY).any() else DAY

    def as_plain(self, x: NDArray[np.float64]) -> list[Any]:
        """`as_given`, for a record: a date is in ISO 8601."""
        given = self.as_given(x)
        return list((np.datetime_as_string(given, unit="auto") if self.x_dates else given).tolist())

    def as_given(self, x: NDArray[np.float64]) -> NDArray[Any]:
        """Values of x as the table gave them: numbers, or dates."""
        origin = self.x_origin
        if not self.x_dates:
            return origin + np.round(x).astype(np.int64) if self._step() else float(origin) + x
        if self._step() and not (x % DAY).any():
            return (x / DAY).astype("datetime64[D]")
        # Floats hold nanoseconds for some days, and 64 bits hold them for some centuries.
        fine = 0 < abs(origin) < 9e9 and np.ptp(self.x) < 1e6
        since = np.round(x * 1e9).astype("m8[ns]") if fine else np.round(x * 1e6).astype("m8[us]")
        moments: NDArray[Any] = np.datetime64(origin, "s") + since
        return moments

    def placed(self, figure: Figure) -> Figure:
        """A figure over x, with the table's own values on its axis if those can be told apart."""
        origin = self.x_origin
        if np.ptp(self.x) < 1e-9 * abs(origin):
            start = np.datetime64(origin, "s") if self.x_dates else origin
            since = "in seconds after" if self.x_dates else "less"
            return replace(figure, x_label=f"{figure.x_label}, {since} {start}")
        moved = [
            replace(series, x=[None if x is None else origin + x for x in series.x])
            for series in figure.series
        ]
        return replace(figure, series=moved, x_dates=self.x_dates)
