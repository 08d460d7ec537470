"""What a fitted curve says, with intervals: its height, a new row, its slope and its optimum."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from riskbounds.estimators.core.controls import Terms
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.estimators.core.inputs import Floats, Indices, check_choice, check_level
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.noise import VarianceFunction
from riskbounds.estimators.noise.effects import Effects

KINDS = ("curve", "observation")


class Uncertain(Protocol):
    """A fit that is straight between its knots, as least squares' band and the spline are."""

    @property
    def knots(self) -> Floats: ...
    @property
    def values(self) -> Floats: ...
    @property
    def noise_level(self) -> float: ...
    @property
    def freedom(self) -> float: ...
    @property
    def variance(self) -> VarianceFunction: ...

    def interval(self, x: ArrayLike, level: float = 0.95) -> Floats:
        """Bounds for the curve, of shape (n, 2)."""

    def slope_bounds(self, pieces: Indices, x: Floats, level: float) -> Floats:
        """Bounds for the slope at each x, which lies on that piece, of shape (2, n)."""

    def lowest_bounds(self, sign: float, slope: float, level: float) -> tuple[float, float]:
        """Bounds for the x at which sign·(f(x) − slope·x) is least."""


class Optimum(NamedTuple):
    estimate: float
    low: float
    high: float


class Answers(NamedTuple):
    """A fit of the given `shape`, and the effects of its controls if it has any."""

    fit: Uncertain
    shape: str
    effects: Effects | None = None

    def predict(self, x: Floats, terms: Terms | None = None) -> Floats:
        """The curve at x, with the effect of these terms."""
        heights = polyline(self.fit.knots, self.fit.values, x)
        return heights + self.effect(terms) if terms else heights

    def effect(self, terms: Terms) -> Floats:
        """What these terms add to the curve."""
        assert self.effects
        return terms.times(self.effects.coef) - float(self.effects.origin @ self.effects.coef)

    def interval(
        self, x: Floats, level: float = 0.95, terms: Terms | None = None, kind: str = "curve"
    ) -> Floats:
        """Bounds for `predict`, or for a new row of average weight there, of shape (n, 2)."""
        check_choice(kind, "kind", KINDS)
        fit, bounds = self.fit, self.fit.interval(x, level)
        if kind == "curve" and not self.effects:
            return bounds
        more = self.effects.reach(x, terms, level) if self.effects else np.zeros(len(x))
        if kind == "observation":
            factor = stdtrit(fit.freedom, (1 + level) / 2)
            more = np.hypot(more, factor * fit.noise_level * np.sqrt(fit.variance(x)))
        reach = np.hypot(bounds - self.predict(x)[:, None], more[:, None])
        return np.asarray(self.predict(x, terms)[:, None] + reach * [-1, 1])

    def slopes(self, x: Floats) -> Floats:
        """The slope at each x; at a knot, the mean of both sides'. NaN if there is one knot."""
        if len(self.fit.knots) == 1:
            return np.full(len(x), np.nan)
        slopes = np.diff(self.fit.values) / np.diff(self.fit.knots)
        return np.asarray(slopes[self._sides(x)].mean(axis=0))

    def slope(self, x: Floats, level: float = 0.95) -> Floats:
        """The estimate, low and high of the slope at each x. A knot gets those of both sides."""
        self._knots("A slope", level)
        bounds = [self.fit.slope_bounds(side, x, level) for side in self._sides(x)]
        every = np.vstack([self.slopes(x), *bounds])
        return np.column_stack([every[0], every.min(axis=0), every.max(axis=0)])

    def lowest(self, slope: float = 0.0) -> float:
        """The knot at which the curve has this slope, or the end that comes nearest."""
        knots = self.fit.knots
        return float(knots[tilted(knots, self.fit.values, self._sign, slope).argmin()])

    def optimum(self, slope: float = 0.0, level: float = 0.95) -> Optimum:
        """`lowest`, with its bounds. An end of the data means there or beyond."""
        knots = self._knots("An optimum", level)
        if not np.isfinite(slope):
            raise InputError(f"slope must be a finite number, but is {slope}.")
        best = self.lowest(slope)
        low, high = np.clip(self.fit.lowest_bounds(self._sign, slope, level), knots[0], knots[-1])
        return Optimum(best, float(min(low, best)), float(max(high, best)))

    @property
    def _sign(self) -> float:
        return 1.0 if self.shape == "convex" else -1.0

    def _sides(self, x: Floats) -> Indices:
        """The pieces just left and just right of each x."""
        knots = self.fit.knots
        after = np.array([knots.searchsorted(x), knots.searchsorted(x, "right")])
        return np.asarray(after.clip(1, len(knots) - 1) - 1)

    def _knots(self, wanted: str, level: float) -> Floats:
        check_level(level)
        if len(self.fit.knots) == 1:
            raise NoInterval(
                f"{wanted} cannot be estimated from one value of x. It needs a second."
            )
        return self.fit.knots


def tilted(knots: Floats, values: Floats, sign: float, slope: float) -> Floats:
    """Convex curves, which are least where those given have this slope."""
    return np.asarray(sign * (values - slope * (knots - knots[0])))
