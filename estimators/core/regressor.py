"""What the two convex regressors share: one feature, and a curve that is straight between knots."""

from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from riskbounds.estimators.core.inputs import Floats, as_vector
from riskbounds.estimators.core.origins import find_origin, from_origin
from riskbounds.estimators.core.polyline import polyline


class CurveRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass's `fit` calls `_set_curve`, and provides `band_`, which has an `interval`."""

    def _fit_column(self, X: ArrayLike) -> Floats:
        """x for the fit. Timestamps count from `origin_`, and so do the knots."""
        self.origin_ = find_origin(X)
        return as_vector(from_origin(X, self.origin_), "X")

    def _set_curve(self, X: ArrayLike, knots: Floats, values: Floats) -> None:
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)
        else:
            self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = 1
        self.knots_, self.values_ = knots, values

    def predict(self, X: ArrayLike) -> Floats:
        """The curve at X. Beyond the data its end pieces continue."""
        x = self._column(X)
        return polyline(self.knots_, self.values_, x)

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> Floats:
        """Pointwise bounds for the curve, of shape (n, 2); NoInterval if there are none."""
        x = self._column(X)
        bounds: Floats = self.band_.interval(x, level)
        return bounds

    def _column(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "knots_"):  # The check costs more than a small prediction.
            check_is_fitted(self)
        x = as_vector(from_origin(X, self.origin_), "X")
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=False, skip_check_array=True)
        return x

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags
