"""The convex least-squares estimator as a scikit-learn regressor."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.answers import Answers
from riskbounds.estimators.band import Band, least_squares_answers
from riskbounds.estimators.convex.fit import fit_adjusted
from riskbounds.estimators.core.regressor import CurveRegressor
from riskbounds.estimators.noise import estimate_noise


class ConvexRegression(CurveRegressor):
    """The convex or concave least-squares fit, as a scikit-learn regressor.

    It keeps a copy of the rows, from which intervals are computed when needed.

    Args:
        shape: "convex" or "concave".
        monotone: "increasing" or "decreasing", to require that too.
        solver: As for `convex_regression`.
        curve: The position or name of the column that gets the curve. The others enter linearly.
            With None, X has shape (n,) or (n, 1).

    Attributes:
        knots_, values_: The curve's corners, both ends included.
        coef_: The coefficients of the other columns.
        optimality_gap_: The distance from optimal.

    References:
        Guntuboyina and Sen, Global risk bounds and adaptation in univariate convex regression
        (arXiv 1305.1648); docs/methods/least-squares.md.

    >>> ConvexRegression().fit([0, 1, 2, 3], [3, 0, 2, 1]).predict([2, 5]).round(3)
    array([1. , 2.5])
    """

    def __init__(
        self,
        shape: str = "convex",
        monotone: str | None = None,
        solver: str = "active-set",
        curve: int | str | None = None,
    ) -> None:
        self.shape = shape
        self.monotone = monotone
        self.solver = solver
        self.curve = curve

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the curve. Rows with the same label in `groups` may be correlated in any way."""
        rows = self._prepare(X, y, sample_weight, groups)
        rows, fit = fit_adjusted(rows, self.shape, self.monotone, self.solver, at=np.empty(0))
        self._set_curve(fit.knots, fit.values, rows)
        self.optimality_gap_ = fit.optimality_gap
        return self

    def _describe(self) -> tuple[str, list[str]]:
        gap = f"{self.optimality_gap_:.1e}"
        return "Least squares", [f"Knots: {len(self.knots_):,}. Optimality gap: {gap}."]

    @cached_property
    def _answers(self) -> Answers:  # type: ignore[override]
        noise = estimate_noise(self._rows)
        return least_squares_answers(self.knots_, self.values_, self._rows, noise, self.shape)

    @property
    def band_(self) -> Band:
        """The band, with the noise level and the variance function."""
        assert isinstance(self._answers.fit, Band)
        return self._answers.fit
