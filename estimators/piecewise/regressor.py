"""Piecewise polynomials on a grid of equal cells, as a scikit-learn regressor."""

import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, as_floats, as_vector, as_weights, check_choice
from riskbounds.estimators.core.origins import find_origin, from_origin
from riskbounds.estimators.piecewise.grid import (
    cells_for_smoothness,
    check_size,
    search_cells,
    term_powers,
)
from riskbounds.estimators.piecewise.kernels import extent
from riskbounds.estimators.piecewise.least_squares import LeastSquares, Pieces
from riskbounds.estimators.piecewise.projection import Projection, check_uniform, refuse


class PiecewisePolynomial(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A polynomial of total degree r on each of m^d equal cells, with no continuity between them.

    X has shape (n, d). A row on an edge belongs to the upper cell, and beyond the box the end
    pieces continue. A fit with M terms in each cell takes time of order n·M², and may have
    10⁶ coefficients, or 10⁹/M² if that is fewer.

    Args:
        degree: The total degree r. None takes ⌈β⌉ − 1 from `smoothness`.
        cells: The number m along each axis, or "auto": from `smoothness` if that is given, and
            otherwise by leave-one-out cross-validation.
        method: "least-squares" suits any design: a cell with as many rows as terms has the fitted
            values of least squares, and what its rows cannot determine comes from a coarser grid.
            "projection" estimates each coefficient by a sample mean, as the Hölder note does, and
            refuses rows that plainly are not uniform on the unit cube.
        smoothness: The Hölder exponent β, for the note's rule m = ⌈n^(1/(2β+d))⌉.
        box: `(low, high)`, each a number or one for each column: the region that is divided. By
            default it is the rows' bounding box, or the unit cube for "projection".

    Attributes:
        cells_, degree_, box_: What was used; `box_` has shape (2, d).
        origin_: None; or, for timestamps, what was taken off each column. Dates count seconds.
        coef_: Shape (m^d, M), cells in C order. The basis is orthonormal under the uniform law on
            each cell, so column 0 holds the cells' mean values.
        powers_: Shape (M, d): each term's Legendre degree along each axis.
        thin_cells_: How many cells took some term from a coarser fit, away from their rows.
        limits_: Shape (m^d, 2), or empty: the bounds that keep least squares, inside the box,
            within y's range widened by itself on each side.
        cv_scores_: The score of each number of cells tried, if they were cross-validated.

    References:
        The note The Hölder L2 Minimax Upper Rate; docs/methods/piecewise.md.

    >>> x = np.linspace(0, 3, 200)[:, None]
    >>> model = PiecewisePolynomial().fit(x, abs(x[:, 0] - 1))
    >>> model.cells_, model.predict([[0.5], [4.0]]).round(6).tolist()
    (3, [0.5, 3.0])
    """

    def __init__(
        self,
        degree: int | None = 1,
        cells: int | str = "auto",
        method: str = "least-squares",
        *,
        smoothness: float | None = None,
        box: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        self.degree = degree
        self.cells = cells
        self.method = method
        self.smoothness = smoothness
        self.box = box

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Weights are relative precisions, for least squares only. Rows of weight 0 are ignored."""
        degree = self._checked_degree()
        self.origin_ = find_origin(X) if self.box is None else None
        X = self._columns(X, reset=True)
        if not (type(y) is np.ndarray and y.ndim == 1):
            y = column_or_1d(y, warn=True)
        y, w = as_vector(y, "y", len(X)), as_weights(sample_weight, len(X))
        if w is not None and not w.all():
            X, y, w = X[w > 0], y[w > 0], w[w > 0]
        w = np.empty(0) if w is None or w.min() == w.max() else w / w.max()
        n, d = X.shape
        cells = 0 if isinstance(self.cells, str) else int(self.cells)
        check_size(d, degree, cells or 1)
        if self.smoothness is not None:
            cells = cells_for_smoothness(n, d, float(self.smoothness))
            check_size(d, degree, cells)
        box, powers = self._checked_box(X, w), term_powers(d, degree)

        low, high = extent(y[:, None])[:, 0].tolist()
        # Of y's range, the point nearest 0: subtracting it can cost no value its digits.
        offset = min(max(0.0, low), high) if self.method == "least-squares" else 0.0
        spread = max(high - offset, offset - low) or 1.0
        y = _standardised(y, offset, spread)
        fits: LeastSquares | Projection
        if self.method == "projection":
            fits = Projection(X, y, _frame(box), powers)
        else:
            fits = LeastSquares(X, y, w, _frame(box), powers)
        scores = {} if cells else search_cells(fits.score, n, d, len(powers))
        if scores:  # The coarsest of the grids that only rounding tells apart.
            cells = min(m for m, score in scores.items() if score <= min(scores.values()) + 1e-24)
        if isinstance(fits, Projection):
            pieces, thin = Pieces(fits.box, cells, powers, fits.fit(cells)), 0
        else:
            pieces = fits.pieces(cells, (low - offset) / spread, (high - offset) / spread)
            thin = int(np.count_nonzero(fits.fit(cells).thin))

        self._pieces = pieces.rescaled(spread, offset)
        self.coef_, self.limits_ = self._pieces.polynomials(), self._pieces.limits
        self.cells_, self.degree_, self.box_, self.powers_ = cells, degree, box, powers.copy()
        self.thin_cells_ = thin
        self.cv_scores_ = {m: score * spread * spread for m, score in scores.items()}
        return self

    def predict(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        return as_floats(self._pieces.at(self._columns(X, reset=False)), "the prediction")

    def _columns(self, X: Any, reset: bool) -> Floats:
        # scikit-learn's checks cost more than a small fit, and a plain array needs few of them.
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
        if plain and not self.origin_ and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return as_floats(X, "X")
        if self.origin_ and np.ndim(X) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return as_floats(from_origin(X, self.origin_), "X")
        return as_floats(validate_data(self, X, reset=reset, ensure_all_finite=False), "X")

    def _checked_degree(self) -> int:
        """The degree, once all the options are known to make sense together."""
        check_choice(self.method, "method", ("least-squares", "projection"))
        beta, degree, cells = self.smoothness, self.degree, self.cells
        if not (cells == "auto" if isinstance(cells, str) else _is_whole(cells, 1)):
            raise InputError(f'cells must be a positive integer or "auto", not {cells!r}.')
        needed = 0
        if beta is not None:
            if not (isinstance(beta, Real) and 0 < beta < math.inf):
                raise InputError(f"smoothness must be a positive number, not {beta!r}.")
            if cells != "auto":
                raise InputError(f"smoothness sets the cells, but cells={cells} too. Give one.")
            needed = math.ceil(beta) - 1
            degree = needed if degree is None else degree
        if degree is None or not _is_whole(degree, 0):
            raise InputError(f"degree must be an integer from 0 up, not {degree!r}.")
        if degree < needed:
            raise InputError(
                f"smoothness {beta} needs a degree of at least {needed}, but degree={degree}. "
                "Raise it, or pass degree=None."
            )
        return int(degree)

    def _checked_box(self, X: Floats, w: Floats) -> Floats:
        """The region to divide, once the rows are known to suit it and the method."""
        ends, d = extent(X), X.shape[1]
        if self.box is None and self.method == "least-squares":
            return ends
        box = np.empty((2, d))
        try:
            box[0], box[1] = (0, 1) if self.box is None else self.box
        except (TypeError, ValueError):
            box[:] = np.nan
        if not (np.isfinite(box).all() and (box[0] < box[1]).all()):
            raise InputError(
                f"box must be (low, high) with low < high, each a finite number or {d} of them, "
                f"not {self.box!r}."
            )
        outside = (ends[0] < box[0]) | (ends[1] > box[1])
        if outside.any():
            column = int(outside.argmax())
            found = f"column {column} runs from {ends[0, column]:.6g} to {ends[1, column]:.6g}"
            if self.box is None:
                refuse(found)
            raise InputError(f"box must hold every row, but {found}. Widen it, or leave it out.")
        if self.method == "projection":
            if len(w):
                refuse("the rows have unequal weights")
            check_uniform(X if self.box is None else (X - box[0]) / (box[1] - box[0]))
        return box


def _is_whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _standardised(y: Floats, offset: float, spread: float) -> Floats:
    result = y - offset
    result /= spread
    return result


def _frame(box: Floats) -> Floats:
    """The lower corner and 2 over the widths. A column that does not vary gets 0."""
    frame = box.copy()
    frame[1] = [1 / half if half > 1e-308 else 0.0 for half in (box[1] / 2 - box[0] / 2).tolist()]
    return frame
