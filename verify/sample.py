"""Observations of a curve, with the names and remarks that their report needs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskbounds.verify.records import Series

MAX_DRAWN = 2000


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Complete rows. With `x_dates`, x counts seconds from 1970-01-01.

    `notes` says how the table was read, and `lines` where each row stands in it.
    """

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    weights: NDArray[np.float64] | None = None
    x_name: str = "x"
    y_name: str = "y"
    x_dates: bool = False
    left_out: int = 0
    notes: list[str] = field(default_factory=list)
    lines: NDArray[np.integer] | None = None

    def points(self) -> Series:
        """The data for a figure: every row, or a fixed random choice of MAX_DRAWN rows."""
        n = len(self.x)
        if n <= MAX_DRAWN:
            return Series("Data", self.x.tolist(), self.y.tolist(), "points")
        rows = np.random.default_rng(0).choice(n, MAX_DRAWN, replace=False)
        label = f"Data ({MAX_DRAWN:,} of {n:,} rows)"
        return Series(label, self.x[rows].tolist(), self.y[rows].tolist(), "points")

    def columns(self, **computed: Any) -> dict[str, Any]:
        """The rows used and `computed` values for them, by name, for a CSV file."""
        ours = {"line": self.lines, "weight": self.weights} | computed
        x_name = f"{self.x_name} (x)" if self.x_name in (*ours, self.y_name) else self.x_name
        y_name = f"{self.y_name} (y)" if self.y_name in ours else self.y_name
        named = {"line": self.lines, x_name: self.as_given(self.x), y_name: self.y} | ours
        return {name: column for name, column in named.items() if column is not None}

    def as_given(self, x: NDArray[np.float64]) -> NDArray[Any]:
        """Values of x as the table gave them: numbers, or dates."""
        if not self.x_dates:
            return x
        moments = np.round(x * 1e6).astype("datetime64[us]")
        return moments if (self.x % 86_400).any() else moments.astype("datetime64[D]")
