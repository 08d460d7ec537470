"""Five ways to turn M columns of predictions into one, by weights on the simplex."""

import math
from collections import Counter
from collections.abc import Hashable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.aggregation.residuals import Residuals
from riskbounds.estimators.aggregation.simplex import minimise
from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, as_floats, as_vector, as_weights, check_choice

METHODS = ("select", "convex", "exponential", "star", "q")
TEMPERATURE = 4  # Times the best column's risk, which is at least the variance of the noise.
NU = 0.5


class Aggregate(NamedTuple):
    """Non-negative `weights` that sum to 1, and their mean squared error on the rows fitted.

    For "convex" and "q", `optimality_gap` bounds how far the objective is above its minimum, as a
    share of the best column's risk. The other methods have closed forms, and it is None. `columns`
    holds the names of a data frame's columns.
    """

    weights: Floats
    risk: float
    optimality_gap: float | None = None
    columns: tuple[Hashable, ...] | None = None

    def predict(self, predictions: ArrayLike) -> Floats:
        """The weighted mean of the same models' predictions for other rows.

        If both these and the predictions fitted are data frames, columns are matched by name.
        """
        names = _names(predictions)
        if self.columns and names and names != self.columns:
            predictions = _by_name(predictions, names, self.columns)
        matrix = _as_matrix(as_floats(predictions, "predictions"))
        if matrix.shape[1] != len(self.weights):
            raise InputError(
                f"predictions must have the {len(self.weights)} columns that were fitted, but has "
                f"{matrix.shape[1]}."
            )
        return matrix @ self.weights


def aggregate(
    predictions: ArrayLike,
    y: ArrayLike,
    method: str = "convex",
    sample_weight: ArrayLike | None = None,
    *,
    temperature: float | None = None,
    nu: float = NU,
) -> Aggregate:
    """Weights λ on the simplex for the mixture Σ λⱼfⱼ, chosen by its mean squared error R.

    The methods are:

    - "select": all weight on the column of least risk; of equals, the first.
    - "convex": the exact minimiser of R(λ).
    - "exponential": λⱼ ∝ exp(−n·R(fⱼ)/temperature). By default the temperature is four times
      the least R(fⱼ), so the weights do not depend on the unit of y.
    - "star": Audibert's empirical star, the best point between the best column and one other.
    - "q": Q-aggregation, the exact minimiser of (1 − nu)·R(λ) + nu·Σ λⱼR(fⱼ).

    The closed forms take O(nM) time. "convex" and "q" take O(nM²) up to 128 columns; beyond that
    a few passes of O(nM + nk²), where k columns get weight.

    Args:
        predictions: Shape (n, M). They should be held out: made without these rows' y.
        y: Shape (n,).
        method: One of those above.
        sample_weight: A row of weight k counts as k copies of it.
        temperature: For "exponential".
        nu: For "q".

    Returns:
        A fit with `weights`, `risk`, `optimality_gap` and `predict`.

    References:
        Tsybakov, Optimal rates of aggregation (COLT 2003); docs/methods/aggregation.md.

    >>> fit = aggregate([[0, 2, 5], [0, 2, 5]], [1, 1])
    >>> fit.predict([[10, 20, 10]]).shape, round(fit.risk, 12)
    ((1,), 0.0)
    >>> aggregate([[0, 3], [0, 3]], [1, 1], "q").weights.round(3)
    array([0.833, 0.167])
    """
    check_options(method, temperature, nu)
    matrix = _as_matrix(predictions)
    y = as_vector(y, "y", len(matrix))
    w = as_weights(sample_weight, len(matrix))
    residuals = Residuals(matrix, y, w, whole=method in ("convex", "q"))
    fit = fit_weights(residuals, method, temperature, nu)
    return fit._replace(columns=names) if (names := _names(predictions)) else fit


def check_options(method: str, temperature: float | None, nu: float) -> None:
    """Refuse a method or a tuning value that `aggregate` cannot use."""
    check_choice(method, "method", METHODS)
    if temperature is not None and not (isinstance(temperature, Real) and temperature > 0):
        raise InputError(f"temperature must be a positive number or None, not {temperature!r}.")
    if not (isinstance(nu, Real) and 0 <= nu < 1):
        raise InputError(f"nu must be at least 0 and below 1, not {nu!r}.")


def fit_weights(
    residuals: Residuals, method: str, temperature: float | None = None, nu: float = NU
) -> Aggregate:
    """`aggregate` on checked input. Several methods can share one set of residuals."""
    risks, least = residuals.risks, float(residuals.risks[residuals.best])
    gap = None
    if method in ("convex", "q"):
        share = nu if method == "q" else 0.0
        costs = share / (1 - share) / 2 * risks
        weights, products = minimise(residuals, costs)
        risk, slopes = float(weights @ products), products + costs
        # The objective is convex, so it cannot fall by more than its tangent plane does.
        fall = 2 * (1 - share) * float(weights @ slopes - slopes.min())
        gap = max(fall, 0.0) / least if least else 0.0
    elif method == "exponential":
        weights = _exponential(residuals, temperature)
        risk = float(weights @ residuals.products(weights))
    else:
        weights, risk = np.zeros(residuals.width), least
        weights[residuals.best] = 1.0
        if method == "star":
            risk -= _lean(weights, residuals)
    return Aggregate(weights, max(risk, 0.0) * residuals.unit * residuals.unit, gap)


def _exponential(residuals: Residuals, temperature: float | None) -> Floats:
    least, unit = float(residuals.risks[residuals.best]), residuals.unit
    heat = TEMPERATURE * least if temperature is None else temperature / unit / unit
    regrets = residuals.risks - least
    weights = np.ones(residuals.width)
    with np.errstate(over="ignore", under="ignore"):
        rate = residuals.count / heat if heat else math.inf
        weights[regrets > 0] = np.exp(-rate * regrets[regrets > 0])
    weights /= weights.sum()
    return weights


def _lean(weights: Floats, residuals: Residuals) -> float:
    """Move weight, in place, from the best column to the partner that gains most: that gain."""
    least, products = residuals.risks[residuals.best], residuals.products(weights)
    descent = np.maximum(least - products, 0.0)
    descent[residuals.best] = 0.0
    # No column beats the best one, so the curvature is at least twice the descent.
    curvature = np.maximum(residuals.risks - 2 * products + least, 2 * descent)
    steps = np.divide(descent, curvature, out=np.zeros_like(descent), where=descent > 1e-13 * least)
    partner = np.argmax(steps * descent)
    weights[residuals.best] -= steps[partner]
    weights[partner] += steps[partner]
    return float(steps[partner] * descent[partner])


def _names(table: Any) -> tuple[Hashable, ...]:
    """A data frame's column names. Arrow keeps its arrays under `columns`, and the names apart."""
    return tuple(getattr(table, "column_names" if hasattr(table, "num_rows") else "columns", ()))


def _by_name(table: Any, names: tuple[Hashable, ...], wanted: tuple[Hashable, ...]) -> Floats:
    present, fitted = Counter(names), Counter(wanted)
    for name in wanted:
        if present[name] != 1 or fitted[name] != 1:
            raise InputError(
                f"predictions must have each fitted column once, but {name!r} was fitted "
                f"{fitted[name]} time(s) and is there {present[name]}. Name the columns as they "
                "were fitted, or pass an array to match them by position."
            )
    return np.column_stack([as_vector(table[name], f"column {name!r}") for name in wanted])


def _as_matrix(predictions: ArrayLike) -> Floats:
    """Shape (n, M), from that or from (n,). `Residuals` finds the NaN in a ready array."""
    if type(predictions) is np.ndarray and predictions.dtype == float and predictions.flags.carray:
        matrix = predictions
    else:
        matrix = as_floats(predictions, "predictions")
    if matrix.ndim not in (1, 2) or matrix.size == 0:
        raise InputError(
            f"predictions must have shape (n, M), with a row for each observation and a column "
            f"for each model, but has shape {matrix.shape}."
        )
    return matrix.reshape(len(matrix), -1)
