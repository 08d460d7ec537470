"""Passes over the rows for piecewise polynomials, and the small solve in each cell.

A cell's basis is the products of Legendre polynomials, orthonormal under the uniform law on that
cell. Rows go through in blocks that fit the cache, so no n-by-coefficients matrix exists.

A grid is given by `box` (lower corner, then 2 over the widths), `m` cells along each axis,
and `powers`, the degree of each term along each axis. Cells are numbered in C order.
"""

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel
from riskbounds.estimators.core.sums import dot

BLOCK = 256
EDGE = 1e-10  # In cell widths. A row on an edge goes to the upper cell, however it was rounded.
SINGULAR = 1e-10  # A term's mean square on the rows, over that on the cell, that is only rounding.
REACH = 5.0  # How many times the residuals a term may be, in root mean square over its cell.


@kernel
def _workspace(powers: Indices) -> tuple[Indices, Floats, Floats]:
    terms, d = powers.shape
    legendre = np.ones((d, max(2, powers[-1, -1] + 1), BLOCK))
    return np.empty(BLOCK, np.int64), legendre, np.ones((terms + 1, BLOCK))


@kernel
def _expand(
    X: Floats, box: Floats, m: int, powers: Indices, cell: Indices, legendre: Floats, basis: Floats
) -> None:
    """Fill in each row's cell, and put term j of its basis in `basis[j + 1]`."""
    rows, d = X.shape
    for i in range(rows):
        cell[i] = 0
    for axis in range(d):
        low, scale, last = box[0, axis], box[1, axis], m - 1.0
        first = legendre[axis, 1]
        for i in range(rows):
            first[i] = X[i, axis]
        for i in range(rows):
            u = (0.5 * first[i] - 0.5 * low) * scale * m  # Halved, so that it cannot overflow.
            index = np.floor(min(max(u + EDGE, 0.0), last))
            cell[i] = cell[i] * m + np.int32(index)
            first[i] = np.sqrt(12.0) * (u - index - 0.5)
        for k in range(2, legendre.shape[1]):
            a = np.sqrt((4 * k * k - 1) / 3) / k
            b = (k - 1) / k * np.sqrt((2 * k + 1) / (2 * k - 3))
            new, old, older = legendre[axis, k], legendre[axis, k - 1], legendre[axis, k - 2]
            for i in range(rows):
                new[i] = a * first[i] * old[i] - b * older[i]
    for j in range(1, len(powers)):
        term, started = basis[j + 1], False
        for axis in range(d):
            if powers[j, axis]:
                factor = legendre[axis, powers[j, axis]]
                for i in range(rows):
                    term[i] = factor[i] * term[i] if started else factor[i]
                started = True


@kernel
def cells_of(X: Floats, box: Floats, m: int) -> Indices:
    """Each row's cell."""
    cells, constant = np.empty(len(X), np.int64), np.zeros((1, X.shape[1]), np.int64)
    _, legendre, basis = _workspace(constant)
    for start in range(0, len(X), BLOCK):
        _expand(X[start : start + BLOCK], box, m, constant, cells[start:], legendre, basis)
    return cells


@kernel
def cell_sums(
    X: Floats, y: Floats, w: Floats, box: Floats, m: int, powers: Indices, depth: int
) -> Floats:
    """In each cell, the weighted Gram matrix of (y, term 0, term 1, ...): its first `depth` rows.

    Only the upper triangle is filled. An empty `w` stands for unit weights.
    """
    n, size = len(X), len(powers) + 1
    sums = np.zeros((m ** X.shape[1], depth, size))
    cell, legendre, basis = _workspace(powers)
    weighted, ends = np.empty(BLOCK), np.zeros(BLOCK + 1, np.int64)
    for start in range(0, n, BLOCK):
        rows = min(BLOCK, n - start)
        _expand(X[start : start + rows], box, m, powers, cell, legendre, basis)
        responses, weights, runs = y[start:], w[start:], 0
        for i in range(rows):
            basis[0, i] = responses[i]
        for i in range(1, rows):
            ends[runs + 1] = i
            runs += cell[i] != cell[i - 1]
        ends[runs + 1] = rows
        for a in range(depth):
            left = basis[a]
            if len(w):
                for i in range(rows):
                    weighted[i] = weights[i] * left[i]
                left = weighted
            for b in range(a, size):
                right, target = basis[b], sums[:, a, b]
                if 16 * runs < rows:  # Sorted rows would queue up to add to one address.
                    for run in range(runs + 1):
                        lo, hi = ends[run], ends[run + 1]
                        target[cell[lo]] += dot(left[lo:hi], right[lo:hi])
                else:
                    for i in range(rows):
                        target[np.uint64(cell[i])] += left[i] * right[i]
    return sums


@kernel
def evaluate(
    X: Floats,
    box: Floats,
    m: int,
    powers: Indices,
    coefficients: Floats,
    inverses: Floats,
) -> Floats:
    """The fit at each row; below it, if there are `inverses`, the leverage of a unit weight."""
    n, terms = len(X), len(powers)
    result = np.empty((2 if len(inverses) else 1, n))
    cell, legendre, basis = _workspace(powers)
    for start in range(0, n, BLOCK):
        rows = min(BLOCK, n - start)
        _expand(X[start : start + rows], box, m, powers, cell, legendre, basis)
        values, leverage = result[0, start:], result[-1, start:]
        for i in range(rows):
            values[i] = leverage[i] = 0.0
        for a in range(terms):
            left, source = basis[a + 1], coefficients[:, a]
            for i in range(rows):
                values[i] += source[np.uint64(cell[i])] * left[i]
            for b in range(a + 1 if len(inverses) else 0):
                right, source = basis[b + 1], inverses[:, a, b]
                copies = 1.0 if a == b else 2.0
                for i in range(rows):
                    leverage[i] += copies * source[np.uint64(cell[i])] * left[i] * right[i]
    return result


@kernel
def solve(sums: Floats, coefficients: Floats, limit: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Correct each cell's `coefficients`, in place, by least squares on their residuals.

    Terms enter in order of degree, each made orthogonal on the rows to those before it. One whose
    root mean square over the cell would pass `limit` is left out; a NaN limit stands for REACH
    times the residuals'. Returns each cell's inverse Gram matrix on the terms that entered (lower
    triangle), and which cells left one out.
    """
    cells, terms = coefficients.shape
    inverses = np.zeros((cells, terms, terms))
    gram, moments = np.empty((terms, terms)), np.empty(terms)
    q, gram_q = np.empty((terms, terms)), np.empty((terms, terms))
    thin = np.ones(cells, np.bool_)
    for c in range(cells):
        mass = sums[c, 1, 1]
        if mass < 1e-290:
            continue
        squares = sums[c, 0, 0] / mass
        for a in range(terms):
            moments[a] = sums[c, 0, a + 1] / mass
            squares -= coefficients[c, a] * moments[a]
            for b in range(terms):
                gram[a, b] = sums[c, min(a, b) + 1, max(a, b) + 1] / mass
                moments[a] -= gram[a, b] * coefficients[c, b]
            squares -= coefficients[c, a] * moments[a]
        allowed = REACH**2 * squares if np.isnan(limit) else limit**2
        kept = 0
        for j in range(terms):
            on_rows, on_cell = _next_term(gram, q, gram_q, kept, j)
            step = 0.0
            for a in range(j + 1):
                step += q[kept, a] * moments[a] / on_rows
            # The first test implies the second for a NaN limit, and is immune to its rounding.
            if on_rows * REACH**2 >= on_cell or (
                on_rows > SINGULAR * on_cell and step**2 * on_cell < allowed
            ):
                for a in range(j + 1):
                    coefficients[c, a] += step * q[kept, a]
                    for b in range(a + 1):
                        inverses[c, a, b] += q[kept, a] * q[kept, b] / (on_rows * mass)
                for a in range(terms):
                    gram_q[kept, a] /= on_rows
                kept += 1
        thin[c] = kept < terms
    return inverses, thin


@kernel
def _next_term(gram: Floats, q: Floats, gram_q: Floats, kept: int, j: int) -> tuple[float, float]:
    """Put term j, less its fit by the terms kept, in `q[kept]`. Returns its two mean squares."""
    for a in range(len(gram)):
        q[kept, a] = a == j
        gram_q[kept, a] = gram[j, a]
    for k in range(kept):
        overlap = gram_q[k, j]
        for a in range(len(gram)):
            q[kept, a] -= overlap * q[k, a]
    on_rows = on_cell = 0.0
    for a in range(len(gram)):
        total = 0.0
        for b in range(j + 1):
            total += gram[a, b] * q[kept, b]
        gram_q[kept, a] = total
        on_rows += total * q[kept, a]
        on_cell += q[kept, a] ** 2
    return on_rows, on_cell


@kernel
def inherit(coarse: Floats, parents: Indices, shifts: Floats, powers: Indices) -> Floats:
    """Coarse cells' polynomials in the bases of fine cells.

    Along any axis, fine cell i takes after coarse cell `parents[i]`, whose Legendre polynomial k
    has the coefficients `shifts[i, k]` there.
    """
    (terms, d), m = powers.shape, len(parents)
    fine, index = np.zeros((m**d, terms)), np.empty(d, np.int64)
    for c in range(m**d):
        parent = 0
        for axis in range(d):
            index[axis] = c // m ** (d - 1 - axis) % m
            parent = parent * (m // 2) + parents[index[axis]]
        for a in range(terms):
            for b in range(a + 1):
                share = coarse[parent, a]
                for axis in range(d):
                    share *= shifts[index[axis], powers[a, axis], powers[b, axis]]
                fine[c, b] += share
    return fine


@kernel
def extent(X: Floats) -> Floats:
    """The least and the greatest entry of each column."""
    n, d = X.shape
    flat, width = X.reshape(-1), min(n, 32) * d  # Lanes of whole rows, for vector instructions.
    low, high = flat[:width].copy(), flat[:width].copy()
    for start in range(width, n * d, width):
        part = flat[start : start + width]
        for i in range(len(part)):
            low[i] = part[i] if part[i] < low[i] else low[i]
            high[i] = part[i] if part[i] > high[i] else high[i]
    ends = np.empty((2, d))
    for i in range(width):
        ends[0, i % d] = low[i] if i < d else min(low[i], ends[0, i % d])
        ends[1, i % d] = high[i] if i < d else max(high[i], ends[1, i % d])
    return ends
