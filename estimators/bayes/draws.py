"""The spline's draws in the user's units, and the intervals that they give."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbounds.estimators.answers import tilted
from riskbounds.estimators.bayes.spline import Spline
from riskbounds.estimators.core.errors import NoInterval
from riskbounds.estimators.core.inputs import Floats, Indices, as_vector, check_level
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.noise import VarianceFunction
from riskbounds.estimators.noise.effects import Effects

# How many times the estimated shrinkage is added to the band, for a curve with an arc and for one
# without. Chosen by simulation.
WIDENINGS = (1.0, 3.5)


class Draws(NamedTuple):
    """Indexed by chain and draw, in the user's units but for `tau`.

    `shrinkage`, and both rows of the noise's `stretch`, have one value for each knot.
    Intervals add the `excess` errors to the curves, which they would bend out of shape.
    """

    curve: Floats
    sigma: Floats
    tau: Floats
    active_knots: Indices
    active_arcs: Indices
    coef: Floats
    shrinkage: Floats
    stretch: Floats
    excess: Floats
    diagnostics: dict[str, float]

    def __repr__(self) -> str:
        return "<Draws: {} chains of {} at {} knots>".format(*self.curve.shape)

    @property
    def straight(self) -> NDArray[np.bool_]:
        return np.asarray(self.active_knots + self.active_arcs == 0)

    @property
    def widening(self) -> Floats:
        """How far the band is extended at each knot. The prior's bias is greatest at kinks."""
        return self.shrinkage * float(np.where(self.active_arcs, *WIDENINGS).mean())


class SplineFit(NamedTuple):
    """The posterior mean, `values` at `knots`. An exact fit has no spline and no draws."""

    knots: Floats
    values: Floats
    noise_level: float
    freedom: float
    variance: VarianceFunction
    effects: Effects | None
    spline: Spline | None = None
    draws: Draws | None = None

    def __repr__(self) -> str:
        return f"<SplineFit: {len(self.knots):,} knots, noise level {self.noise_level:.3g}>"

    def predict(self, x: ArrayLike) -> Floats:
        """The posterior mean at x. Beyond the data its end pieces continue."""
        return polyline(self.knots, self.values, as_vector(x, "x"))

    def interval(self, x: ArrayLike, level: float = 0.95) -> Floats:
        """Pointwise credible bounds, of shape (n, 2), widened where the prior pulls the curve.

        They leave out the uncertainty of any controls, which `Answers` adds.
        """
        draws = self.sampled("The interval")[1]
        # A knot one range beyond each end carries the uncertainty of the end pieces' slopes.
        span = self.knots[-1] - self.knots[0]
        knots = np.concatenate([[self.knots[0] - span], self.knots, [self.knots[-1] + span]])
        curves = self._curves()
        if self.effects:
            errors = (draws.coef - self.effects.coef).reshape(len(curves), -1)
            curves = curves + errors @ self.effects.local_means(self.knots).T
        curves = self._continued(curves)
        mean, stretch = curves.mean(axis=0), np.pad(draws.stretch, ((0, 0), (1, 1)), "edge")
        edges = mean + stretch * (_tails(curves, level) - mean)
        edges = _widened(edges, self._continued(draws.widening[None])[0])
        x = as_vector(x, "x")
        return np.column_stack([polyline(knots, edge, x) for edge in edges])

    def slope_bounds(self, pieces: Indices, x: Floats, level: float) -> Floats:
        """Credible bounds, widened as the band is. A piece's slope is that of its middle, so they
        reach to the next piece's on x's side."""
        lengths, widening = np.diff(self.knots), self.sampled("A slope")[1].widening
        edges = _tails(np.diff(self._curves()) / lengths, level)
        edges = _widened(edges, np.diff(widening) / lengths)
        between = np.array([np.interp(x, self.knots[:-1] + lengths / 2, edge) for edge in edges])
        low, high = edges[:, pieces]
        return np.array([np.minimum(low, between[0]), np.maximum(high, between[1])])

    def lowest_bounds(self, sign: float, slope: float, level: float) -> tuple[float, float]:
        """Credible bounds. A draw is least at a knot, which stands for all x nearest to it."""
        best = tilted(self.knots, self._curves(), sign, slope).argmin(axis=1)
        beside = np.pad(self.knots, 1, "edge")
        lows, highs = (
            (beside[best] + beside[best + 1]) / 2,
            (beside[best + 1] + beside[best + 2]) / 2,
        )
        return _tails(lows, level)[0], _tails(highs, level)[1]

    @property
    def probability_linear(self) -> float:
        """The share of draws that are straight; NaN if the data cannot tell."""
        if self.draws is None or len(self.knots) == 2:
            return math.nan
        return float(np.mean(self.draws.straight))

    def linear_under(self, prior_linear: float, stretch: float) -> float:
        """`probability_linear` with another prior, whose bends are `stretch` times as large.

        The draws are reweighted. Half a draw is added to each side, so it is never 0 or 1.
        """
        spline, draws = self.sampled("The probability of a line")
        before = spline.posterior.prior
        tau = draws.tau[~draws.straight] / before.scale
        bent = np.sum(stretch * (1 + tau**2) / (stretch**2 + tau**2)) + 0.5
        odds = (draws.tau.size - len(tau) + 0.5) / bent
        odds *= prior_linear / (1 - prior_linear) * (1 / before.linear - 1)
        return float(odds / (1 + odds))

    def sampled(self, wanted: str) -> tuple[Spline, Draws]:
        """The spline and its draws, or a NoInterval that says why `wanted` cannot be had."""
        if self.spline is not None and self.draws is not None:
            return self.spline, self.draws
        if len(self.knots) == 1:
            raise NoInterval(
                f"{wanted} cannot be estimated from one value of x. It needs a second."
            )
        raise NoInterval(
            f"{wanted} cannot be estimated: a curve of this shape passes through every row, so "
            "the noise is unknown. It needs more rows, or repeated ones."
        )

    def _curves(self) -> Floats:
        draws = self.sampled("The interval")[1]
        return (draws.curve + draws.excess).reshape(-1, len(self.knots))

    def _continued(self, curves: Floats) -> Floats:
        reach = (self.knots[-1] - self.knots[0]) / np.diff(self.knots)[[0, -1]]
        beyond = curves[:, [0, -1]] + (curves[:, [0, -1]] - curves[:, [1, -2]]) * reach
        return np.column_stack([beyond[:, 0], curves, beyond[:, 1]])


def _tails(draws: Floats, level: float) -> Floats:
    check_level(level)
    return np.quantile(np.sort(draws.T), [(1 - level) / 2, (1 + level) / 2], axis=-1)


def _widened(edges: Floats, widening: Floats) -> Floats:
    return np.asarray(edges + np.array([widening.clip(max=0), widening.clip(min=0)]))
