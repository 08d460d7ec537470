"""Least squares in each cell of a grid, with a coarser grid behind the thin cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel
from riskbounds.estimators.piecewise.grid import coarser
from riskbounds.estimators.piecewise.kernels import cell_sums, evaluate, inherit, solve

CAUTION = 0.5  # The share of the fit's optimism that its score counts a second time.
ALONE = 0.99  # From this leverage on, a row's cell would be thin without it.


class Level(NamedTuple):
    """The fit on one grid, its cells' inverse Gram matrices, and how many of them are thin."""

    coefficients: Floats
    inverses: Floats
    thin: int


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
            if level.thin and m > 1:
                parents, shifts = coarser(m, int(self.powers[-1, -1]))
                start = inherit(self.fit(m // 2).coefficients, parents, shifts, self.powers)
                level = _solved(sums, start, np.nan)
            elif level.thin:
                level = self._whole_box(sums)
            self.levels[m] = level
        return self.levels[m]

    def _whole_box(self, sums: Floats) -> Level:
        """Nothing is coarser, so y's scale limits the terms, unless that costs the fit much."""
        free, held = (_solved(sums, np.zeros((1, len(self.powers))), top) for top in (np.inf, 1.0))
        left = [sums[0, 0, 0] - level.coefficients[0] @ sums[0, 0, 1:] for level in (free, held)]
        return free if left[0] < 0.9 * left[1] else held

    def limits(self, m: int, low: float, high: float) -> Floats:
        """Each cell's bounds on its predictions; none at all if no cell needs them.

        A cell that may stray more than y's range outside that range is held there, unless y is one
        polynomial.
        """
        band = np.array([2 * low - high, 2 * high - low])
        wild = _may_leave(self.fit(m).coefficients, self.powers, band)
        if not wild.any() or self._is_polynomial():
            return np.empty((0, 2))
        return np.where(wild[:, None], band, [-np.inf, np.inf])

    def _is_polynomial(self) -> bool:
        misfit = abs(self._evaluate(1, self.X)[0] - self.y).max()
        return misfit < 1e-6 and len(np.unique(self.X, axis=0)) > len(self.powers)

    def _evaluate(self, m: int, X: Floats) -> Floats:
        coefficients, inverses, _ = self.fit(m)
        return evaluate(X, self.box, m, self.powers, coefficients, inverses, np.empty((0, 2)))

    def score(self, m: int) -> float:
        """The mean squared leave-one-out error, plus CAUTION times its excess over the fit's."""
        held_out, fitted = self._errors(m, self.X, self.y, self.w)
        mass = self.w.sum() if len(self.w) else len(self.y)
        return float((held_out + CAUTION * (held_out - fitted)) / mass)

    def _errors(self, m: int, X: Floats, y: Floats, w: Floats) -> tuple[float, float]:
        """These rows' weighted sums of squares: each left out in turn, and all left in."""
        values, leverage = self._evaluate(m, X)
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
    return Level(start, *solve(sums, start, limit))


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
