"""The convex least-squares estimator as a scikit-learn regressor."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.band import Band, band_around
from riskbounds.estimators.convex.fit import fit_rows
from riskbounds.estimators.core.regressor import CurveRegressor
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.noise import estimate_noise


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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the curve. Rows with the same label in `groups` may be correlated in any way."""
        rows = prepare(self._fit_column(X), y, sample_weight, groups)
        fit = fit_rows(rows, self.shape, self.monotone, self.solver, at=np.empty(0))
        self._set_curve(X, fit.knots, fit.values)
        self.optimality_gap_ = fit.optimality_gap
        columns = (rows.x, rows.y, rows.w, rows.groups)
        self._rows: list[Any] = [None if column is None else column.copy() for column in columns]
        self.__dict__.pop("band_", None)
        return self

    @cached_property
    def band_(self) -> Band:
        """The band, with the noise level and the variance function."""
        return band_around(self.knots_, self.values_, estimate_noise(prepare(*self._rows)))
