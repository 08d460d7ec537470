"""The convex least-squares estimator as a scikit-learn regressor."""

from functools import cached_property
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from riskbounds.estimators.band import Band, convex_band
from riskbounds.estimators.convex import ConvexFit, convex_regression
from riskbounds.estimators.inputs import Floats, as_observations, as_vector
from riskbounds.estimators.polyline import polyline


class ConvexRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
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
        if hasattr(X, "columns") or hasattr(self, "feature_names_in_"):
            validate_data(self, X if hasattr(X, "columns") else x[:, None], skip_check_array=True)
        self.n_features_in_ = 1
        self.knots_, self.values_, self.optimality_gap_ = fit.knots, fit.values, fit.optimality_gap
        self._rows = (x.copy(), y.copy(), None if w is None else w.copy())
        self.__dict__.pop("band_", None)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The curve at X. Beyond the data its end pieces continue."""
        x = self._column(X)
        return polyline(self.knots_, self.values_, x)

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> Floats:
        """Pointwise bounds for the curve, of shape (n, 2); ValueError if there are none."""
        x = self._column(X)
        return self.band_.interval(x, level)

    @cached_property
    def band_(self) -> Band:
        """The band, with the noise level and the variance function."""
        fit = ConvexFit(self.values_[:0], self.knots_, self.values_, self.optimality_gap_)
        return convex_band(fit, *self._rows)

    def _column(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "knots_"):  # The check costs more than a small prediction.
            check_is_fitted(self)
        x = as_vector(X, "X")
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=False, skip_check_array=True)
        return x

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags
