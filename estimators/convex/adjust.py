"""The coefficients of controls in y = f(x) + Zβ, exactly.

The sum of squares that the best curve leaves is convex in β, and quadratic while the curve keeps
its knots. So Newton's method ends after a few steps, each of which is one fit of the curve.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from riskbounds.estimators.core.controls import Controls, Terms
from riskbounds.estimators.core.errors import ConvergenceError, InputError
from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows, arrange

MOST_FITS = 300
# A term is collinear if the earlier ones leave less than this share of its squares.
COLLINEAR = 1e-11
# Fewer rows can have the shape, or a term each, by chance.
FEWEST_ROWS, END_ROWS = 20, 5


class Curve(Protocol):
    @property
    def fitted(self) -> Floats: ...
    @property
    def knots(self) -> Floats: ...
    @property
    def values(self) -> Floats: ...


class _Point(NamedTuple):
    coef: Floats
    curve: Curve
    squares: float
    pull: Floats
    gap: float


def adjust(
    rows: Rows, solve: Callable[[Rows], Curve], monotone: bool, largest_gap: float
) -> tuple[Rows, float]:
    """The rows with the controls' effect taken off y, and the optimality gap of the coefficients.

    `solve` fits the curve. If curve and controls pass through every row, y is that curve.
    """
    if rows.controls is None:
        return rows, 0.0
    x, controls, terms = rows.x, rows.controls, rows.controls.terms
    w = np.ones(len(x)) if rows.w is None else rows.w / rows.w.max()
    centre, spread = rows.design.y_centre, float(np.ptp(rows.y)) or 1.0
    y = (rows.y - centre) / spread
    gram = terms.cross(w, terms)
    sizes = np.sqrt(np.maximum(np.diag(gram), 1e-300))

    def curvature(knots: Floats) -> tuple[Floats, Terms, Floats]:
        hats = Terms.hats(knots, x)
        cross, means = _project(hats, w, terms)
        return (gram - cross.T @ means) / sizes / sizes[:, None], hats, means

    def at(coef: Floats) -> _Point:
        rest = y - terms.times(coef)
        curve = solve(rows.with_y(rest))
        rest -= curve.fitted
        pull = terms.totals(w * rest) / sizes
        return _Point(coef, curve, float(w @ rest**2), pull, abs(pull).max() / np.sqrt(w.sum()))

    def step(hessian: Floats, pull: Floats) -> Floats:
        change = np.zeros(terms.size)
        block = hessian[np.ix_(free, free)] + 1e-14 * np.eye(len(free))
        change[free] = np.linalg.solve(block, pull[free]) / sizes[free]
        return change

    def beside_line(z: Floats) -> Floats:
        """The terms' coefficients in the regression of z on them and a line."""
        return step(straight, (terms.totals(w * z) - hats.totals(w * z) @ means) / sizes)

    straight, hats, means = curvature(np.unique(x[[0, -1]]))
    free = _independent(straight)
    if len(free) < terms.size:
        _refuse_collinear(rows, controls, straight, free, hats.size)
    point, hessian, length, change = at(beside_line(y)), straight, 1.0, None
    for _ in range(MOST_FITS):
        if change is None:
            hessian = curvature(_moving_knots(point.curve, monotone))[0]
            change, length = step(hessian, point.pull), 1.0
        if point.gap < 1e-15:
            break
        trial = at(point.coef + length * change)
        level = trial.squares <= point.squares * (1 + 1e-13) and trial.gap < point.gap / 2
        if level or trial.squares < point.squares * (1 - 1e-13):
            point, change = trial, None
        elif point.gap < largest_gap / 10:
            break
        length /= 2
    if len(free) == terms.size and len(x) >= FEWEST_ROWS and len(_independent(hessian)) < len(free):
        _refuse_absorbed(rows, controls, solve)
        inner = _inner_rows(hats.beside(terms), w)
        curve = solve(arrange(x[inner], point.curve.fitted[inner], None))
        continued = polyline(curve.knots, curve.values, x)
        point = at(point.coef + beside_line(point.curve.fitted - continued))
    if point.gap > largest_gap:
        raise ConvergenceError(
            f"The controls must reach an optimality gap of {largest_gap:g}, but stopped at "
            f"{point.gap:.1e}. Remove one of those that are nearly collinear."
        )
    exact = len(free) < terms.size or point.squares < 1e-22 * w.sum()
    rest = point.curve.fitted if exact else y - terms.times(point.coef)
    adjusted = rows.with_y(centre + spread * (rest + controls.origin @ point.coef))
    controls = controls._replace(coef=controls.coef + spread * point.coef)
    return adjusted._replace(controls=controls), float(point.gap)


def _inner_rows(design: Terms, w: Floats) -> slice:
    """All but the rows at the ends that a term fits alone, such as the only row of a level.

    The curve could bend to such a row at no cost. Of those equal fits, take the one that does not.
    """
    gram = design.cross(w, design)
    sizes = np.sqrt(np.diag(gram))
    inverse = np.linalg.inv(gram / sizes / sizes[:, None]) / sizes / sizes[:, None]
    counts = []
    for rows in (np.arange(END_ROWS), -1 - np.arange(END_ROWS)):
        leverage = w[rows] * design.take(rows).paired(inverse, design.take(rows))
        counts.append(int(np.cumprod(abs(leverage - 1) < 1e-9).sum()))
    return slice(counts[0], len(w) - counts[1])


def estimable(rows: Rows) -> list[int]:
    """The terms that these rows can tell from a line and from each other."""
    assert rows.controls
    terms, w = rows.controls.terms, np.ones(len(rows.x))
    gram = terms.cross(w, terms)
    cross, means = _project(Terms.hats(np.unique(rows.x[[0, -1]]), rows.x), w, terms)
    sizes = np.sqrt(np.maximum(np.diag(gram), 1e-300))
    return _independent((gram - cross.T @ means) / sizes / sizes[:, None])


def _moving_knots(curve: Curve, monotone: bool) -> Floats:
    """The knots whose values are free: a monotone curve's flat end follows its neighbour."""
    knots, values = curve.knots, curve.values
    if monotone and len(knots) > 1 and values[0] == values[1]:
        return knots[1:]
    return knots[:-1] if monotone and len(knots) > 1 and values[-1] == values[-2] else knots


def _project(hats: Terms, w: Floats, terms: Terms) -> tuple[Floats, Floats]:
    """The terms' products with the hats, and their least-squares values at the knots."""
    from scipy.linalg import solve_banded

    left, (p, q) = hats.places[:, 0], hats.values.T
    beside = np.bincount(left, w * p * q, hats.size)
    # The ridge is for a knot that only rows of next to no weight hold.
    diagonal = hats._replace(values=hats.values**2).totals(w) * (1 + 1e-15)
    cross = hats.cross(w, terms)
    return cross, solve_banded((1, 1), np.array([np.roll(beside, 1), diagonal, beside]), cross)


def _independent(hessian: Floats) -> list[int]:
    """The terms that are no combination of earlier ones, by Cholesky's method."""
    factor, kept = np.zeros(hessian.shape), []
    for j in range(len(hessian)):
        column = hessian[j:, j] - factor[j:, :j] @ factor[j, :j]
        if column[0] > COLLINEAR:
            factor[j:, j] = column / np.sqrt(column[0])
            kept.append(j)
    return kept


def _refuse_collinear(
    rows: Rows, controls: Controls, hessian: Floats, free: list[int], line: int
) -> None:
    """Name the first such term, unless there are just too few rows: then any fit is exact."""
    terms, names = controls.terms, controls.coding.names
    distinct = len(np.unique(np.column_stack([rows.x, terms.places, terms.values]), axis=0))
    if distinct <= len(free) + line and terms.size + line > 2 * distinct:
        return
    j = min(set(range(terms.size)) - set(free))
    shares = abs(np.linalg.solve(hessian[:j, :j], hessian[:j, j]))
    others = [f'"{names[k]}"' for k in np.flatnonzero(shares > 1e-6)]
    cause = "is constant, or collinear with x"
    if others:
        cause = f"is collinear with {', '.join(others[:5])}{' and more' * (len(others) > 5)}"
        cause += ", given x"
    if distinct <= j + line:
        cause = f"is one more than {distinct} different rows can tell apart"
    raise InputError(
        f'control "{names[j]}" {cause}, so its effect cannot be estimated. Remove it, or add rows.'
    )


def _refuse_absorbed(rows: Rows, controls: Controls, solve: Callable[[Rows], Curve]) -> None:
    """Name a term that is itself a curve of the shape, or its negative: such as x²."""
    for name, unit in zip(controls.coding.names, np.eye(controls.terms.size), strict=True):
        column = controls.terms.times(unit)
        if np.count_nonzero(column != np.median(column)) == 1:  # See `_inner_rows`.
            continue
        for z in (column, -column):
            if abs(z - solve(rows.with_y(z)).fitted).max() < 1e-6 * np.ptp(z):
                raise InputError(
                    f'control "{name}" is a convex or concave function of x, so the curve can '
                    "take up any part of its effect. Remove it."
                )
