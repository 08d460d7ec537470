"""The convex least-squares estimator as a scikit-learn regressor."""

from functools import cached_property
from typing import Self

from numpy.typing import ArrayLike

from riskbounds.estimators.band import Band, convex_band
from riskbounds.estimators.convex import ConvexFit, convex_regression
from riskbounds.estimators.curve_regressor import CurveRegressor
from riskbounds.estimators.inputs import as_observations, as_vector


class ConvexRegression(CurveRegressor):
    """The convex or concave least-squares fit in one variable; see `convex_regression`.

    X has shape (n,) or (n, 1). Fitting sets `knots_`, `values_` and `optimality_gap_`, and keeps
    a copy of the rows, from which `band_` is computed when first needed.

    >>> ConvexRegression().fit([0, 1, 2, 3], [3, 0, 2, 1]).predict([2, 5]).round(3)
    array([1. , 2.5])
    """

    def __init__(
        self, shape: str = "convex", monotone: str | None = None, solver: str = "active-set"
    ) -> None:
        self.shape = shape
        self.monotone = monotone
        self.solver = solver

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        x, y, w = as_observations(as_vector(X, "X"), y, sample_weight)
        fit = convex_regression(x, y, w, self.shape, self.monotone, self.solver)
        self._set_curve(X, fit.knots, fit.values)
        self.optimality_gap_ = fit.optimality_gap
        self._rows = (x.copy(), y.copy(), None if w is None else w.copy())
        self.__dict__.pop("band_", None)
        return self

    @cached_property
    def band_(self) -> Band:
        """The band, with the noise level and the variance function."""
        fit = ConvexFit(self.values_[:0], self.knots_, self.values_, self.optimality_gap_)
        return convex_band(fit, *self._rows)
