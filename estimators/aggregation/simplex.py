"""The exact minimiser of λᵀGλ + 2cᵀλ over the simplex, for a Gram matrix G and costs c ≥ 0.

It is Wolfe's method for the nearest point of a polytope, with a linear term added. The support
gains the column that promises most, then drops columns until the minimiser on its affine hull has
positive weights. A slope is half a partial derivative, Gλ + c, and the level is their mean under
λ. At the optimum no slope is below the level.
"""

import numpy as np

from riskbounds.estimators.aggregation.residuals import Residuals
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel

ROUNDING = 4e-15  # Of an inner product, relative to the product of the two lengths.
FIRST_BATCH = 32


def minimise(residuals: Residuals, costs: Floats) -> tuple[Floats, Floats]:
    """The optimal weights λ, and Gλ.

    With many columns, G is formed only on a working set: the support, and the columns whose slopes
    were lowest in the last pass over the data.
    """
    risks = residuals.risks
    weights = np.zeros(residuals.width)
    weights[residuals.best] = 1.0
    if risks[residuals.best] == 0:
        return weights, np.zeros(residuals.width)
    if residuals.whole:
        _descend(residuals.matrix, costs, weights)
        return weights, residuals.products(weights)

    working, solved = np.zeros(0, np.int64), set()
    while True:
        products = residuals.products(weights)
        promise = _promise(products, costs, risks, weights)
        promise[working] = 0
        if not promise.any():
            return weights, products
        support = np.flatnonzero(weights)
        # The old set is kept if rounding has led back to an earlier support, so this must end.
        kept = working if support.tobytes() in solved else support
        solved.add(support.tobytes())
        promise[kept] = np.inf
        size = len(kept) + max(FIRST_BATCH, 2 * len(support))
        working = np.sort(np.argsort(-promise, kind="stable")[:size])
        part = weights[working]
        _descend(residuals.gram(working), costs[working], part)
        weights[working] = part


@kernel
def _promise(products: Floats, costs: Floats, risks: Floats, weights: Floats) -> Floats:
    """What a step towards each unused column would gain; zero if rounding could explain it."""
    risk = cost = length = 0.0
    for j in range(len(weights)):
        risk += weights[j] * products[j]
        cost += weights[j] * costs[j]
        length += weights[j] * np.sqrt(risks[j])
    promise = np.zeros(len(weights))
    for j in range(len(weights)):
        descent = risk + cost - products[j] - costs[j]
        noise = ROUNDING * (length * (length + np.sqrt(risks[j])) + cost)
        if weights[j] == 0 and descent > noise:
            curvature = max(risks[j] - 2 * products[j] + risk, descent)
            promise[j] = descent * (descent / curvature)
    return promise


@kernel
def _descend(gram: Floats, costs: Floats, weights: Floats) -> None:
    """Move `weights`, in place, from a point of the simplex to the optimum."""
    width = len(weights)
    risks, products = np.empty(width), np.empty(width)
    # On the simplex a constant added to G changes nothing, and it makes G positive definite on
    # any affinely independent columns. `factor` is the Cholesky factor of that, on the support.
    shift = np.inf
    for j in range(width):
        risks[j] = gram[j, j]
        shift = min(shift, risks[j])
    factor, support, size = np.empty((width, width)), np.empty(width, np.int64), 0
    for j in range(width):
        if weights[j] > 0:
            support[size] = j
            size += 1
            _extend(factor, gram, shift, support[:size])

    barred = np.zeros(width, np.bool_)
    entering, polished = -1, False
    for _ in range(100 + 20 * width):  # Far more than it takes; the caller measures the gap.
        _multiply(gram, weights, support[:size], products)
        promise = _promise(products, costs, risks, weights)
        entering, most = -1, 0.0
        for j in range(width):
            if promise[j] > most and not barred[j]:
                entering, most = j, promise[j]
        if entering >= 0:
            support[size] = entering
            size += 1
            _extend(factor, gram, shift, support[:size])
        elif polished:
            return
        polished = entering < 0  # One step more on the same support removes drift.
        size = _settle(factor, support, size, products, costs, weights)
        if entering >= 0 and weights[entering] == 0:
            barred[entering] = True  # Its promise was rounding error.


@kernel
def _settle(
    factor: Floats, support: Indices, size: int, products: Floats, costs: Floats, weights: Floats
) -> int:
    """Go to the minimiser on the support's affine hull, less any columns that block the way."""
    level = 0.0
    for j in support[:size]:
        level += weights[j] * (products[j] + costs[j])
    excess = np.empty(size)
    for a in range(size):
        excess[a] = products[support[a]] + costs[support[a]] - level
    while True:
        direction = _newton(factor, excess[:size])
        step, blocking = 1.0, -1
        for a in range(size):
            if weights[support[a]] + step * direction[a] <= 0:
                step, blocking = weights[support[a]] / max(-direction[a], 1e-300), a
        total = 0.0
        for a in range(size):
            moved = max(weights[support[a]] + step * direction[a], 1e-300)
            weights[support[a]] = 0.0 if a == blocking else moved
            total += weights[support[a]]
            excess[a] *= 1 - step  # Up to a constant, which the simplex ignores.
        for j in support[:size]:
            weights[j] /= total
        if blocking < 0:
            return size
        _remove(factor, blocking, size)
        size -= 1
        for a in range(blocking, size):
            support[a], excess[a] = support[a + 1], excess[a + 1]


@vector_kernel
def _multiply(gram: Floats, weights: Floats, support: Indices, out: Floats) -> None:
    for k in range(len(out)):
        out[k] = 0.0
    for j in support:
        row, weight = gram[j], weights[j]
        for k in range(len(out)):
            out[k] += weight * row[k]


@vector_kernel
def _extend(factor: Floats, gram: Floats, shift: float, support: Indices) -> None:
    """Add the factor's row for the last column of the support."""
    last = len(support) - 1
    row, source = factor[last], gram[support[last]]
    rest = diagonal = source[support[last]] + shift
    for a in range(last):
        total = source[support[a]] + shift
        for b in range(a):
            total -= factor[a, b] * row[b]
        row[a] = total / factor[a, a]
        rest -= row[a] * row[a]
    # A column in the others' affine hull can still lower the cost. With a pivot of rounding size
    # the step along that flat direction is so long that another column must leave.
    row[last] = np.sqrt(max(rest, ROUNDING * diagonal))


@vector_kernel
def _newton(factor: Floats, slopes: Floats) -> Floats:
    """The d that sums to zero and minimises dᵀLLᵀd + 2·slopesᵀd, where L is the factor."""
    size = len(slopes)
    u, v = np.empty(size), np.empty(size)
    uv = vv = 0.0
    for a in range(size):
        s, t = slopes[a], 1.0
        for b in range(a):
            s -= factor[a, b] * u[b]
            t -= factor[a, b] * v[b]
        u[a], v[a] = s / factor[a, a], t / factor[a, a]
        uv += u[a] * v[a]
        vv += v[a] * v[a]
    for a in range(size):
        u[a] = uv / vv * v[a] - u[a]
    for a in range(size - 1, -1, -1):
        u[a] = solved = u[a] / factor[a, a]
        for b in range(a):
            u[b] -= factor[a, b] * solved
    return u


@kernel
def _remove(factor: Floats, position: int, size: int) -> None:
    """Delete a row of the factor, and make it triangular again by Givens rotations."""
    cosines, sines = np.empty(size), np.empty(size)
    for a in range(position, size - 1):
        old, new = factor[a + 1], factor[a]
        for b in range(position):
            new[b] = old[b]
        carried = old[position]
        for b in range(position, a):
            new[b] = cosines[b] * carried + sines[b] * old[b + 1]
            carried = cosines[b] * old[b + 1] - sines[b] * carried
        new[a] = np.hypot(carried, old[a + 1])
        cosines[a], sines[a] = carried / new[a], old[a + 1] / new[a]
