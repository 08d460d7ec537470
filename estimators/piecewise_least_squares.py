"""Least squares in each cell of a grid, with a coarser grid behind the thin cells."""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.inputs import Floats, Indices
from riskbounds.estimators.jit import vector_kernel
from riskbounds.estimators.piecewise_grid import coarser
from riskbounds.estimators.piecewise_kernels import REACH, cell_sums, evaluate, inherit, solve

CAUTION = 0.5  # The share of the fit's optimism that its score counts a second time.
ALONE = 0.99  # From this leverage on, a row's cell would be thin without it.


class Level(NamedTuple):
    """The fit on one grid, its cells' inverse Gram matrices, and how many of them are thin."""

    coefficients: Floats
    inverses: Floats
    thin: int


class LeastSquares:
    """The fits to one data set on any number of cells. `y` has a range of at most 1."""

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
        """Nothing is coarser, so the range of y sets the limit, unless y is a polynomial."""
        terms = len(self.powers)
        free = _solved(sums, np.zeros((1, terms)), np.inf)
        unexplained = sums[0, 0, 0] - free.coefficients[0] @ sums[0, 0, 1:]
        if not free.thin and len(self.y) > terms and unexplained <= 1e-10 * sums[0, 0, 0]:
            return free
        return _solved(sums, np.zeros((1, terms)), REACH)

    def score(self, m: int) -> float:
        """The mean squared leave-one-out error, plus CAUTION times its excess over the fit's."""
        held_out, fitted = self._errors(m, self.X, self.y, self.w)
        mass = self.w.sum() if len(self.w) else len(self.y)
        return float((held_out + CAUTION * (held_out - fitted)) / mass)

    def _errors(self, m: int, X: Floats, y: Floats, w: Floats) -> tuple[float, float]:
        """These rows' weighted sums of squares: each left out in turn, and all left in."""
        level = self.fit(m)
        values, leverage = evaluate(X, self.box, m, self.powers, level.coefficients, level.inverses)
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
