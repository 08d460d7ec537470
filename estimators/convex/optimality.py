"""How far fitted values are from the convex least-squares fit, judged without any solver."""

import numpy as np

from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.jit import kernel


@kernel
def optimality_gap(x: Floats, y: Floats, w: Floats, fitted: Floats, increasing: bool) -> float:
    """The largest breach of shape, dual feasibility or complementarity, in the units of y.

    The data are in standard form (see `Design`). NaN among the fitted values gives infinity.
    """
    n = len(x)
    total = residual = hinge = largest_hinge = product = 0.0
    lowest, previous = fitted[0], x[n - 1]
    for step in range(n):
        i = np.uint64(n - 1 - step)
        hinge += residual * (previous - x[i])  # Σ w·r·(x − xᵢ)₊
        largest_hinge = max(largest_hinge, hinge)
        weighted = w[i] * (y[i] - fitted[i])
        residual += weighted
        product += weighted * fitted[i]
        total += w[i]
        lowest, previous = min(lowest, fitted[i]), x[i]
    if np.isnan(product):
        return np.inf
    # The hinge at the first point is a line, whose coefficient is free unless the fit must rise.
    dual = largest_hinge if increasing else max(largest_hinge, -hinge)
    dual = dual / (x[n - 1] - x[0]) if n > 1 else 0.0
    fall = fitted[0] - lowest if increasing else 0.0
    return float(max(max(dual, abs(residual), abs(product)) / total, fall, _bulge(x, fitted)))


@kernel
def _bulge(x: Floats, fitted: Floats) -> float:
    """The greatest height of a point above the chord of its neighbours 1, 8, 64, ... away.

    Nearest neighbours alone would miss a gentle concave stretch on a fine design.
    """
    worst, stride, last = 0.0, 1, len(x) - 1
    heights = np.empty(256)
    for start in range(0, last - 1, 256):  # Nearest neighbours, in vector instructions.
        count, higher = np.uint64(min(256, last - 1 - start)), False
        for j in range(count):
            i = np.uint64(start) + j
            heights[j] = _height(x, fitted, i, i + np.uint64(1), i + np.uint64(2))
            higher |= heights[j] > worst
        if higher:
            for j in range(count):
                worst = max(worst, heights[j])
    while 8 * stride < last:
        stride *= 8
        for middle in range(stride, last, stride):
            a, c = np.uint64(middle - stride), np.uint64(min(middle + stride, last))
            worst = max(worst, _height(x, fitted, a, np.uint64(middle), c))
    return worst


@kernel
def _height(x: Floats, f: Floats, a: np.uint64, b: np.uint64, c: np.uint64) -> float:
    return float(f[b] - f[a] - (f[c] - f[a]) * ((x[b] - x[a]) / (x[c] - x[a])))
