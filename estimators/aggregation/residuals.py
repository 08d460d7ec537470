"""The residuals of M prediction columns, known only through their inner products.

With weights that sum to 1, the residual of a mixture is the mixture of the residuals. So its risk
is λᵀGλ, where G is their Gram matrix, and an offset that y and the columns share costs no digits.
"""

import math
from functools import cached_property

import numpy as np

from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, Indices, as_floats
from riskbounds.estimators.core.jit import kernel

NARROW = 128  # Up to here, all of G costs less than the passes that a working set needs.
BLOCK_BYTES = 2**18


class Residuals:
    """The columns eⱼ = (fⱼ − y)/unit, under the inner product of a weighted mean over the rows.

    `unit` is a power of two near the size of y, so that squares neither overflow nor vanish.
    `count` is the number of rows that the weights stand for. With `whole`, a narrow G is computed
    at once, and answers every later question without another pass over the data.
    """

    def __init__(self, predictions: Floats, y: Floats, w: Floats | None, whole: bool) -> None:
        self.predictions, self.y = predictions, y
        self.width = predictions.shape[1]
        self.whole = whole and self.width <= NARROW
        size = max(y.max(), -y.min()) or np.abs(predictions).max(axis=0).min()
        self.unit = math.ldexp(1.0, min(max(math.frexp(size)[1], -1000), 1000))
        if w is None:
            self.count = float(len(y))
            self.roots = np.full(len(y), 1 / math.sqrt(len(y)) / self.unit)
        else:
            largest = float(w.max())
            shares = w / largest
            total = float(shares.sum())
            self.count = total * largest
            self.roots = np.sqrt(shares, out=shares)
            self.roots *= 1 / math.sqrt(total) / self.unit

    @cached_property
    def risks(self) -> Floats:
        """The diagonal of G. Any entry that is not finite shows here, which saves a pass."""
        if self.whole:
            risks = self.matrix.diagonal().copy()
        else:
            risks = _squares(self.predictions, self.y, self.roots)
        if not risks.max() < 1e300:
            as_floats(self.predictions, "predictions")
            raise InputError(
                f"predictions must be within 1e150 times the size of y, but column "
                f"{np.argmin(risks < 1e300)} is not. Correct or remove that column."
            )
        return risks

    @cached_property
    def best(self) -> int:
        """The first column of least risk."""
        return int(self.risks.argmin())

    @cached_property
    def matrix(self) -> Floats:
        """All of G."""
        return self.gram(np.arange(self.width))

    def gram(self, columns: Indices) -> Floats:
        """G on some of the columns, which are in order. Rows go in blocks that stay in cache."""
        rows = max(BLOCK_BYTES // (8 * len(columns)), 4 * len(columns))
        buffer = np.empty((min(rows, len(self.y)), len(columns)))
        gram = np.zeros((len(columns), len(columns)))
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, len(self.y), rows):
                block = buffer[: len(self.y) - start]
                _gather(self.predictions, self.y, self.roots, columns, start, block)
                gram += block.T @ block
        return gram

    def products(self, weights: Floats) -> Floats:
        """Gλ: the inner product of each column's residual with the mixture's."""
        if self.whole:
            return self.matrix @ weights
        return _products(self.predictions, self.y, self.roots, weights, np.flatnonzero(weights))


@kernel
def _squares(f: Floats, y: Floats, roots: Floats) -> Floats:
    total = np.zeros(f.shape[1])
    for i in range(len(y)):
        target, root = y[i], roots[i]
        for j in range(f.shape[1]):
            error = (f[i, j] - target) * root
            total[j] += error * error
    return total


@kernel
def _gather(f: Floats, y: Floats, roots: Floats, columns: Indices, start: int, out: Floats) -> None:
    for i in range(len(out)):
        row, target, root = f[start + i], y[start + i], roots[start + i]
        if len(columns) == len(row):  # Without the lookup, the loop uses vector instructions.
            for j in range(len(row)):
                out[i, j] = (row[j] - target) * root
        else:
            for j in range(len(columns)):
                out[i, j] = (row[columns[j]] - target) * root


@kernel
def _products(f: Floats, y: Floats, roots: Floats, weights: Floats, support: Indices) -> Floats:
    total = np.zeros(f.shape[1])
    for i in range(len(y)):
        target, root, mixed = y[i], roots[i], 0.0
        for j in support:
            mixed += weights[j] * (f[i, j] - target)
        factor = mixed * root * root
        for j in range(f.shape[1]):
            total[j] += (f[i, j] - target) * factor
    return total
