"""What the two convex regressors share: a curve in one column, which is straight between its
knots, and a linear term in each of the others."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from riskbounds.estimators.answers import Answers, Optimum
from riskbounds.estimators.core.controls import Terms, named_columns
from riskbounds.estimators.core.display import Display, Summary
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, as_vector
from riskbounds.estimators.core.origins import find_origin, from_origin
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows, prepare


def _name(column: Any, otherwise: str) -> str:
    """That of a series, or of a frame's first column."""
    if hasattr(column, "columns"):
        return str(next(iter(column.columns), otherwise))
    return str(getattr(column, "name", None) or otherwise)


class CurveRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass's `fit` calls `_prepare` and then `_set_curve`, and provides `_answers` and
    `_describe`."""

    curve: int | str | None
    monotone: str | None
    _answers: Answers

    def predict(self, X: ArrayLike) -> Floats:
        """The curve at X, plus the controls' effect. Beyond the data its end pieces continue."""
        x, terms = self._split(X)
        heights = polyline(self.knots_, self.values_, x)
        return heights + self._coding.effect(terms, self.coef_) if terms else heights

    def predict_interval(self, X: ArrayLike, level: float = 0.95, kind: str = "curve") -> Floats:
        """Pointwise bounds of shape (n, 2); NoInterval if there are none.

        They are for the mean at X or, with kind="observation", for a new row of average weight.
        """
        x, terms = self._split(X)
        return self._answers.interval(x, level, terms, kind)

    def coef_interval(self, level: float = 0.95) -> Floats:
        """The estimate, low and high of each of `coef_`, whose names are `coef_names_`."""
        check_is_fitted(self)
        effects = self._answers.effects
        return effects.intervals(level) if effects else np.empty((0, 3))

    def slope(self, x: ArrayLike, level: float = 0.95) -> Floats:
        """The estimate, low and high of the curve's slope at each x, of shape (n, 3)."""
        check_is_fitted(self)
        return self._answers.slope(self._counted(x, "x"), level)

    def optimum(self, slope: float = 0.0, level: float = 0.95) -> Optimum:
        """The estimate, low and high of the x at which the curve has this slope.

        All lie within the data, and an end of the data means there or beyond.
        """
        check_is_fitted(self)
        return self._answers.optimum(slope, level)

    def summary(self) -> Summary:
        """The fit in words: its shape's tests, its optimum, the noise and the controls' effects."""
        return self._display().summary(*self._describe())

    def plot(self, ax: Any = None) -> Any:
        """Draw the rows, the curve and its 95% band on these Axes or on new ones; return them."""
        return self._display().plot(ax)

    def _display(self) -> Display:
        check_is_fitted(self)
        return Display(self._answers, self._rows, self.monotone, self.origin_, *self._names)

    def _describe(self) -> tuple[str, list[str]]:
        """The method's name, and its own lines of the summary."""
        raise NotImplementedError

    def _prepare(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Rows:
        """The rows for the fit. Timestamps count from `origin_`, and so do the knots."""
        for name in ("knots_", "_answers", "idata_"):
            self.__dict__.pop(name, None)
        others: dict[str, Any] = {}
        y_name = _name(y, "y")
        if hasattr(X, "columns"):
            self._validate(X, skip_check_array=True)
        elif self.curve is None:
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = 1
        else:
            X, y = self._validate(X, y, y_numeric=True)
        if self.curve is not None:
            others = named_columns(X)
            self._columns, self._position = list(others), self._find_curve(list(others))
            X = others.pop(self._columns[self._position])
        self.origin_, self._names = find_origin(X), (_name(X, "x"), y_name)
        return prepare(self._counted(X, "X"), y, sample_weight, groups, others)

    def _set_curve(self, knots: Floats, values: Floats, rows: Rows) -> None:
        """`rows` are adjusted for their controls. Their columns may still be the caller's."""
        controls, w = rows.controls, None if rows.w is None else rows.w.copy()
        self._rows = rows._replace(x=rows.x.copy(), y=rows.y.copy(), w=w)
        self.knots_, self.values_ = knots, values
        self.coef_, self.coef_names_ = np.empty(0), []
        if controls:
            self._coding = controls.coding
            self.coef_, self.coef_names_ = controls.coef, controls.coding.names

    def _find_curve(self, names: list[str]) -> int:
        if isinstance(self.curve, str) and self.curve in names:
            return names.index(self.curve)
        if isinstance(self.curve, int | np.integer) and -len(names) <= self.curve < len(names):
            return int(self.curve)
        raise InputError(
            f"curve must be the position or name of one of X's {len(names)} columns "
            f"({', '.join(names[:20])}), but is {self.curve!r}."
        )

    def _split(self, X: Any) -> tuple[Floats, Terms | None]:
        """x and the controls' terms, for new rows."""
        if not self.__sklearn_is_fitted__():  # The check costs more than a small prediction.
            check_is_fitted(self)
        if not hasattr(X, "columns"):
            X = X if self.curve is None else self._validate(X, reset=False)
        elif self.curve is not None or hasattr(self, "feature_names_in_"):
            self._validate(X, reset=False, skip_check_array=True)
        if self.curve is None:
            return self._counted(X, "X"), None
        others = dict(zip(self._columns, named_columns(X).values(), strict=True))
        x = self._counted(others.pop(self._columns[self._position]), "X")
        return x, self._coding.encode(others, len(x)) if others else None

    def _counted(self, x: ArrayLike, name: str) -> Floats:
        return as_vector(from_origin(x, self.origin_), name)

    def _validate(self, *data: Any, **options: Any) -> Any:
        try:
            return validate_data(self, *data, **options)
        except ValueError as error:
            raise InputError(str(error)) from None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "knots_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = self.curve is None
        tags.input_tags.two_d_array = self.curve is not None
        return tags
