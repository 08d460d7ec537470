"""Least squares in each cell of a grid, with a coarser grid behind the thin cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel
from riskbounds.estimators.piecewise.corrections import Corrections, correct
from riskbounds.estimators.piecewise.grid import coarser
from riskbounds.estimators.piecewise.kernels import (
    SINGULAR,
    cell_sums,
    cells_of,
    evaluate,
    extent,
    inherit,
    solve,
)

CAUTION = 0.5  # The share of the fit's optimism that its score counts a second time.
ALONE = 0.99  # From this leverage on, a row's cell would be thin without it.


class Level(NamedTuple):
    """The fit on one grid, its cells' inverse Gram matrices, and which cells are thin.

    `uneven` marks the cells whose rows hold some term far more weakly than a uniform sample would.
    """

    coefficients: Floats
    inverses: Floats
    thin: NDArray[np.bool_]
    uneven: NDArray[np.bool_]


class Pieces(NamedTuple):
    """A fitted function: a polynomial in each cell, plus any corrections, within any limits."""

    box: Floats
    m: int
    powers: Indices
    coefficients: Floats
    corrections: Corrections | None = None
    limits: Floats = np.empty((0, 2))

    def at(self, X: Floats) -> Floats:
        grid = self.box, self.m, self.powers
        values: Floats = evaluate(X, *grid, self.coefficients, np.empty((0, 0, 0)))[0]
        if self.corrections:
            values += self.corrections.at(X, *grid)
        if len(self.limits):
            values = values.clip(*self.limits[cells_of(X, self.box, self.m)].T)
        return values

    def rescaled(self, spread: float, offset: float) -> "Pieces":
        coefficients, fixes = self.coefficients * spread, self.corrections
        coefficients[:, 0] += offset
        fixes = fixes and fixes._replace(coefficients=fixes.coefficients * spread)
        return Pieces(*self[:3], coefficients, fixes, self.limits * spread + offset)

    def polynomials(self, local: bool = False) -> Floats:
        """Each cell's coefficients with its correction: if that is beyond chance, or `local`."""
        total = self.coefficients.copy()
        if fixes := self.corrections:
            added = local | ~np.isnan(fixes.hulls[:, 0, 0])
            total[fixes.cells[added]] += fixes.in_legendre(self.box, self.m, self.powers)[added]
        return total


class LeastSquares:
    """The fits to one data set on any number of cells. `y` is scaled into [-1, 1]."""

    def __init__(self, X: Floats, y: Floats, w: Floats, box: Floats, powers: Indices) -> None:
        self.X, self.y, self.w, self.box, self.powers = X, y, w, box, powers
        self.levels: dict[int, Level] = {}

    def fit(self, m: int) -> Level:
        if m not in self.levels:
            terms = len(self.powers)
            sums = cell_sums(self.X, self.y, self.w, self.box, m, self.powers, terms + 1)
            level = _solved(sums, np.zeros((len(sums), terms)), 0.0)
            uneven = level.thin
            if uneven.any() and m > 1:
                parents, shifts = coarser(m, int(self.powers[-1, -1]))
                start = inherit(self.fit(m // 2).coefficients, parents, shifts, self.powers)
                level = _solved(sums, start, np.nan)
            elif uneven.any():
                level = self._whole_box(sums)
            self.levels[m] = level._replace(uneven=uneven)
        return self.levels[m]

    def _whole_box(self, sums: Floats) -> Level:
        """Nothing is coarser, so y's scale limits the terms, unless that costs the fit much."""
        free, held = (_solved(sums, np.zeros((1, len(self.powers))), top) for top in (np.inf, 1.0))
        left = [sums[0, 0, 0] - level.coefficients[0] @ sums[0, 0, 1:] for level in (free, held)]
        # If both pass through every row, rounding must not choose between them.
        return free if left[0] < 0.9 * left[1] - SINGULAR * sums[0, 0, 0] else held

    def pieces(self, m: int, low: float, high: float) -> Pieces:
        """The finished fit. A cell that may stray more than y's range outside that range is held
        there, unless y is one polynomial. No fitted value is moved by that.
        """
        pieces, band = self._corrected(m), np.array([2 * low - high, 2 * high - low])
        wild = _may_leave(pieces.coefficients, self.powers, band)
        if pieces.corrections:
            wild |= _may_leave(pieces.polynomials(local=True), self.powers, band)
        if not wild.any() or self._is_polynomial(pieces if m == 1 else self._corrected(1)):
            return pieces
        fitted = pieces.at(self.X)
        band = np.array([min(band[0], fitted.min()), max(band[1], fitted.max())])
        return pieces._replace(limits=np.where(wild[:, None], band, [-np.inf, np.inf]))

    def _corrected(self, m: int) -> Pieces:
        level = self.fit(m)
        pieces = Pieces(self.box, m, self.powers, level.coefficients)
        if not level.uneven.any():
            return pieces
        cell = cells_of(self.X, self.box, m)
        rows = np.flatnonzero(level.uneven[cell])
        if len(rows) < len(self.powers):
            return pieces
        X, y, w = self.X[rows], self.y[rows], self.w[rows] if len(self.w) else self.w
        corrections = correct(X, y, y - pieces.at(X), w, cell[rows], self.powers, extent(self.X))
        return pieces._replace(corrections=corrections)

    def _is_polynomial(self, whole: Pieces) -> bool:
        misfit = abs(whole.at(self.X) - self.y).max()
        return misfit < 1e-6 and len(np.unique(self.X, axis=0)) > len(self.powers)

    def score(self, m: int) -> float:
        """The mean squared leave-one-out error, plus CAUTION times its excess over the fit's."""
        held_out, fitted = self._errors(m, self.X, self.y, self.w)
        mass = self.w.sum() if len(self.w) else len(self.y)
        return float((held_out + CAUTION * (held_out - fitted)) / mass)

    def _errors(self, m: int, X: Floats, y: Floats, w: Floats) -> tuple[float, float]:
        """These rows' weighted sums of squares: each left out in turn, and all left in."""
        values, leverage = evaluate(X, self.box, m, self.powers, *self.fit(m)[:2])
        if len(w):
            leverage *= w
        held_out, fitted, lonely = _squares(y, w, values, leverage)
        if lonely and m > 1:
            rows = np.flatnonzero(leverage >= ALONE)
            held_out += self._errors(m // 2, X[rows], y[rows], w[rows] if len(w) else w)[0]
        elif lonely:
            rows = np.flatnonzero(leverage >= ALONE)
            held_out += np.sum((y[rows] - self.y.mean()) ** 2 * (w[rows] if len(w) else 1))
        return held_out, fitted


def _solved(sums: Floats, start: Floats, limit: float) -> Level:
    inverses, thin = solve(sums, start, limit)
    return Level(start, inverses, thin, thin)


@vector_kernel
def _squares(y: Floats, w: Floats, values: Floats, leverage: Floats) -> tuple[float, float, int]:
    held_out = fitted = 0.0
    lonely = 0
    for i in range(len(y)):
        square = (y[i] - values[i]) ** 2 * (w[i] if len(w) else 1.0)
        fitted += square
        held_out += square / (1 - leverage[i]) ** 2 if leverage[i] < ALONE else 0.0
        lonely += leverage[i] >= ALONE
    return held_out, fitted, lonely


@kernel
def _may_leave(coefficients: Floats, powers: Indices, band: Floats) -> NDArray[np.bool_]:
    """Whether the sum of each cell's terms, all at their largest, is outside the band."""
    swing = np.zeros(len(coefficients))
    for j in range(1, len(powers)):
        largest = 1.0
        for power in powers[j]:
            largest *= np.sqrt(2 * power + 1)
        for c in range(len(swing)):
            swing[c] += abs(coefficients[c, j]) * largest
    wild = np.empty(len(swing), np.bool_)
    for c in range(len(swing)):
        wild[c] = not band[0] + swing[c] <= coefficients[c, 0] <= band[1] - swing[c]
    return wild
