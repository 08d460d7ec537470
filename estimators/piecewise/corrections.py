"""Exact least squares in the cells whose rows fill them badly.

There the cautious fit may have left terms out, and Gram matrices have lost their digits. So its
residuals are fitted again, by Givens rotations in a Newton basis on Leja points of the cell's own
rows. That basis stays well conditioned however the values of a column are spread.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel
from riskbounds.estimators.piecewise.grid import quadrature
from riskbounds.estimators.piecewise.kernels import cells_of

ROUNDING = 1e-13  # A singular value over the largest that is only rounding.
CHANCE = 1e-3


class Corrections(NamedTuple):
    """A polynomial for each of `cells`, added where the leverage is within `reach`, or in `hulls`.

    Factor k along an axis is (x − nodes[k]) / scales[k]. The leverage of a point is the squared
    length of `whiteners` times its terms, and `reach` covers every row. A hull is the box round
    the rows if the correction is too large for chance, all space if it leaves no residual, and
    otherwise empty.
    """

    cells: Indices
    nodes: Floats
    scales: Floats
    coefficients: Floats
    whiteners: Floats
    reach: Floats
    hulls: Floats

    def at(self, X: Floats, box: Floats, m: int, powers: Indices) -> Floats:
        slots = np.full(m ** X.shape[1], -1)
        slots[self.cells] = np.arange(len(self.cells))
        values: Floats = _apply(X, slots[cells_of(X, box, m)], powers, *self[1:])[0]
        return values

    def in_legendre(self, box: Floats, m: int, powers: Indices) -> Floats:
        """The polynomials in each cell's orthonormal basis."""
        d, (points, projector) = powers.shape[1], quadrature(int(powers[-1, -1]))
        terms = np.ones((len(self.cells), len(powers), len(powers)))
        for axis in range(d):
            index = self.cells // m ** (d - 1 - axis) % m
            half = 1 / box[1, axis] if box[1, axis] else 0.0
            x = box[0, axis] + (index[:, None] + points) / m * 2 * half
            factors = (x[:, None] - self.nodes[:, axis, :, None]) / self.scales[:, axis, :, None]
            newton = np.concatenate([np.ones_like(x[:, None]), factors.cumprod(axis=1)], axis=1)
            terms *= np.tril(newton @ projector)[:, powers[:, axis, None], powers[:, axis]]
        return np.asarray(np.einsum("ca,cab->cb", self.coefficients, terms))


def correct(
    X: Floats, y: Floats, residuals: Floats, w: Floats, cell: Indices, powers: Indices, ends: Floats
) -> Corrections | None:
    """The corrections for these rows' cells; None unless one has as many rows as terms.

    A hull that reaches the `ends` of all the data goes on beyond them.
    """
    terms = len(powers)
    # Copies of a row count once, as one row with their weight would.
    mark = X @ np.sqrt(np.arange(2.0, X.shape[1] + 2)) / (abs(X).max() or 1) + y
    order = np.lexsort((mark, cell))
    fresh = (np.diff(mark[order], prepend=np.nan) != 0) | (np.diff(cell[order], prepend=-1) != 0)
    distinct = np.bincount(cell[order], fresh)
    order = order[distinct[cell[order]] >= terms]
    if not len(order):
        return None
    cells, starts, slots = np.unique(cell[order], return_index=True, return_inverse=True)
    X, root = X[order], np.sqrt(w[order]) if len(w) else np.ones(len(order))
    nodes, scales, R = _factor(X, residuals[order], root, np.r_[starts, len(X)], powers)

    lengths = np.linalg.norm(R[:, :-1, :-1], axis=1, keepdims=True)
    lengths[lengths == 0] = 1.0
    left, values, right = np.linalg.svd(R[:, :-1, :-1] / lengths)
    floor = ROUNDING * values[:, :1]
    whiteners = right / lengths / np.maximum(values, floor)[:, :, None]
    parts = np.einsum("cab,ca->cb", left, R[:, :-1, -1]) * (values > floor)
    coefficients = np.einsum("ca,cab->cb", parts, whiteners)

    hulls = np.full((len(cells), 2, X.shape[1]), np.nan)
    found = Corrections(cells, nodes, scales, coefficients, whiteners, np.zeros(len(cells)), hulls)
    reach = 1.001 * np.maximum.reduceat(_apply(X, slots, powers, *found[1:])[1], starts)
    rank = (values > floor).sum(axis=1)
    spare, gain = distinct[cells] - rank, np.sum(parts**2, axis=1)
    rest = np.maximum(np.sum(R[:, :, -1] ** 2, axis=1) - gain, 1e-16 * gain + 1e-300)
    real = fdtrc(rank, np.maximum(spare, 1), gain / rest * spare / rank) < CHANCE
    boxes = np.stack([np.minimum.reduceat(X, starts), np.maximum.reduceat(X, starts)], axis=1)
    hulls[real] = np.where(boxes == ends, [[-np.inf], [np.inf]], boxes)[real]
    hulls[real & (rest < 1e-12 * gain)] = [[-np.inf], [np.inf]]
    return found._replace(reach=reach)


@kernel
def _terms(x: Floats, nodes: Floats, scales: Floats, powers: Indices, out: Floats) -> None:
    for j in range(len(powers)):
        out[j] = 1.0
        for axis in range(len(x)):
            for k in range(powers[j, axis]):
                out[j] *= (x[axis] - nodes[axis, k]) / scales[axis, k]


@kernel
def _leja(x: Floats, nodes: Floats, scales: Floats) -> None:
    """Each node is the value at which the product of the earlier factors is largest."""
    product, node = np.ones(len(x)), x[len(x) // 2]
    for k in range(len(nodes)):
        nodes[k], largest = node, 0.0
        for i in range(len(x)):
            product[i] *= abs(x[i] - nodes[k])
            if product[i] > largest:
                largest, node = product[i], x[i]
        scales[k] = largest if largest > 1e-308 else np.inf
        for i in range(len(x)):
            product[i] /= scales[k]


@kernel
def _factor(
    X: Floats, y: Floats, root: Floats, starts: Indices, powers: Indices
) -> tuple[Floats, Floats, Floats]:
    """For each run of rows: its basis, and the triangle of the QR factors of (terms, y)."""
    cells, (terms, d), degree = len(starts) - 1, powers.shape, powers[-1, -1]
    nodes, scales = np.empty((cells, d, degree)), np.empty((cells, d, degree))
    R, row = np.zeros((cells, terms + 1, terms + 1)), np.empty(terms + 1)
    for c in range(cells):
        for axis in range(d):
            _leja(X[starts[c] : starts[c + 1], axis], nodes[c, axis], scales[c, axis])
        for i in range(starts[c], starts[c + 1]):
            _terms(X[i], nodes[c], scales[c], powers, row)
            row[terms] = y[i]
            for a in range(terms + 1):
                row[a] *= root[i]
            for a in range(terms + 1):
                above = R[c, a]
                length = np.sqrt(above[a] ** 2 + row[a] ** 2)
                if length > 0:
                    cos, sin = above[a] / length, row[a] / length
                    for b in range(a, terms + 1):
                        above[b], row[b] = (
                            cos * above[b] + sin * row[b],
                            cos * row[b] - sin * above[b],
                        )
    return nodes, scales, R


@kernel
def _apply(
    X: Floats,
    slots: Indices,
    powers: Indices,
    nodes: Floats,
    scales: Floats,
    coefficients: Floats,
    whiteners: Floats,
    reach: Floats,
    hulls: Floats,
) -> Floats:
    """Each row's correction and, outside its hull, its leverage. Slot −1 has neither."""
    result, row = np.zeros((2, len(X))), np.empty(len(powers))
    for i in range(len(X)):
        c = slots[i]
        if c < 0:
            continue
        _terms(X[i], nodes[c], scales[c], powers, row)
        outside = False
        for axis in range(X.shape[1]):
            outside |= not hulls[c, 0, axis] <= X[i, axis] <= hulls[c, 1, axis]
        for a in range(len(row) if outside else 0):
            total = 0.0
            for b in range(len(row)):
                total += whiteners[c, a, b] * row[b]
            result[1, i] += total * total
        for a in range(len(row) if result[1, i] <= reach[c] else 0):
            result[0, i] += coefficients[c, a] * row[a]
    return result
