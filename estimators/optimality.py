"""How far fitted values are from the convex least-squares fit, judged without any solver."""

import numpy as np

from riskbounds.estimators.inputs import Floats
from riskbounds.estimators.jit import kernel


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
    """The greatest height of a point above the chord of its neighbours 1, 4, 16, ... away.

    Nearest neighbours alone would miss a gentle concave stretch on a fine design.
    """
    worst, stride, last = 0.0, 1, len(x) - 1
    while stride < last:
        x0, f0, x1, f1 = x[0], fitted[0], x[stride], fitted[stride]
        for middle in range(stride, last, stride):
            i = np.uint64(min(middle + stride, last))
            x2, f2 = x[i], fitted[i]
            height = (f1 - f0) * (x2 - x1) - (f2 - f1) * (x1 - x0)
            if height > worst * (x2 - x0):
                worst = height / (x2 - x0)
            x0, f0, x1, f1 = x1, f1, x2, f2
        stride *= 4
    return worst
