"""The convex least-squares estimator."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.convex.adjust import adjust
from riskbounds.estimators.convex.optimality import optimality_gap
from riskbounds.estimators.convex.windows import active_set
from riskbounds.estimators.core.controls import as_controls
from riskbounds.estimators.core.errors import ConvergenceError
from riskbounds.estimators.core.inputs import Floats, as_observations, as_vector, check_choice
from riskbounds.estimators.core.origins import Origin, find_origin, from_origin
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Design, Rows, arrange

SHAPES = ("convex", "concave")
DIRECTIONS = (None, "increasing", "decreasing")
SOLVERS = ("active-set", "cvxpy")
LARGEST_GAP = 1e-12


class ConvexFit(NamedTuple):
    """A piecewise linear fit: `values` at `knots`, which increase and include both ends.

    If x held timestamps, the knots count from `origin`; for dates, in seconds. With controls,
    `fitted` includes their effect, whose coefficients are `coef`, and the curve is that at Z = 0.
    """

    fitted: Floats
    knots: Floats
    values: Floats
    optimality_gap: float
    origin: Origin = None
    coef: Floats = np.empty(0)

    def __repr__(self) -> str:
        sizes = f"{len(self.fitted):,} rows, {len(self.knots):,} knots, {len(self.coef):,} terms"
        return f"<ConvexFit: {sizes}, optimality gap {self.optimality_gap:.1e}>"

    def predict(self, x: ArrayLike) -> Floats:
        """The curve at x. Beyond the data its end pieces continue."""
        return polyline(self.knots, self.values, as_vector(from_origin(x, self.origin), "x"))


def convex_regression(
    x: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    shape: str = "convex",
    monotone: str | None = None,
    solver: str = "active-set",
    controls: Any = None,
) -> ConvexFit:
    """The convex or concave function f that minimises Σ wᵢ(yᵢ − f(xᵢ) − Zᵢβ)², with its β.

    Args:
        x: One value for each row, in any order.
        y: One value for each row.
        sample_weight: The wᵢ. Those of tied x add, and a row of weight 0 only gets a fitted value.
        shape: "convex" or "concave".
        monotone: "increasing" or "decreasing", to require that too.
        solver: "active-set" is exact, and takes about linear time after sorting. "cvxpy" is the
            slow reference.
        controls: Z, a matrix or a data frame. A text column stands for each of its sorted levels
            but the first.

    Returns:
        A `ConvexFit`, with `knots`, `values`, `coef`, `predict`, and `fitted` in the order of the
        rows. Either solver raises rather than leave `optimality_gap` above rounding level.

    References:
        Guntuboyina and Sen, Global risk bounds and adaptation in univariate convex regression
        (arXiv 1305.1648); docs/methods/least-squares.md.

    >>> fit = convex_regression([0, 1, 2, 3], [3, 0, 2, 1])
    >>> fit.knots, fit.fitted.round(3)
    (array([0., 1., 3.]), array([3. , 0.5, 1. , 1.5]))
    """
    origin = find_origin(x)
    x, y, w = as_observations(from_origin(x, origin), y, sample_weight)
    rows = arrange(x, y, w, -1.0 if shape == "concave" else 1.0)
    if every := as_controls(controls, len(x)):
        rows = rows._replace(controls=every.take(rows.order))
        fit = fit_adjusted(rows, shape, monotone, solver, at=x)[1]
        fit.fitted[:] += every.coding.effect(every.terms, fit.coef)
    else:
        fit = fit_rows(rows, shape, monotone, solver, at=x)
    return fit._replace(origin=origin) if origin else fit


def fit_adjusted(
    rows: Rows,
    shape: str = "convex",
    monotone: str | None = None,
    solver: str = "active-set",
    at: Floats | None = None,
) -> tuple[Rows, ConvexFit]:
    """The rows less the effect of any controls, and their fit."""
    solve = partial(fit_rows, shape=shape, monotone=monotone, solver=solver)
    rows, gap = adjust(rows, solve, monotone is not None, LARGEST_GAP)
    fit = solve(rows, at=at)
    if rows.controls:
        fit = fit._replace(coef=rows.controls.coef, optimality_gap=max(gap, fit.optimality_gap))
    return rows, fit


def fit_rows(
    rows: Rows,
    shape: str = "convex",
    monotone: str | None = None,
    solver: str = "active-set",
    at: Floats | None = None,
) -> ConvexFit:
    """`convex_regression` of prepared rows. `fitted` is the curve `at` x, by default theirs."""
    check_choice(shape, "shape", SHAPES)
    check_choice(monotone, "monotone", DIRECTIONS)
    check_choice(solver, "solver", SOLVERS)
    x = rows.x if at is None else at
    y_sign = 1.0 if shape == "convex" else -1.0
    x_sign = 1.0 if monotone is None else y_sign if monotone == "increasing" else -y_sign
    design = rows.design.turned(x_sign, y_sign)

    knots, values = _solve(design, monotone is not None, solver)
    fitted = values if len(knots) == len(design.x) else polyline(knots, values, design.x)
    gap = optimality_gap(design.x, design.y, design.w, fitted, monotone is not None)
    gap /= design.y_spread
    if gap > LARGEST_GAP:
        remedy = 'Use solver="active-set"' if solver == "cvxpy" else "Narrow the range of weights"
        raise ConvergenceError(
            f'solver="{solver}" must reach an optimality gap of {LARGEST_GAP:g}, '
            f"but stopped at {gap:.1e}. {remedy}."
        )
    order = int(x_sign)
    knots = np.ascontiguousarray(knots[::order])
    knots /= design.x_scale
    values = values[::order] / design.y_scale + design.y_centre
    return ConvexFit(
        polyline(knots, values, x, out=fitted if len(fitted) == len(x) else None),
        knots,
        values,
        gap,
    )


def _solve(design: Design, increasing: bool, solver: str) -> tuple[Floats, Floats]:
    if len(design.x) == 1:
        return design.x.copy(), design.y.copy()
    solve = active_set
    if solver == "cvxpy":
        from riskbounds.estimators.convex.quadratic_program import quadratic_program as solve
    indices, values = solve(design.x, design.y, design.w, increasing)
    return design.x.take(indices), values
