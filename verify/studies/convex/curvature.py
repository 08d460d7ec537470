"""How a truth on [0, 1] curves, judged on a grid."""

from typing import NamedTuple

import numpy as np

from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.truths import Truth, evaluate

GRID = 2**14


class Curvature(NamedTuple):
    """kappa_1 <= second derivative <= kappa_2 on [a, b]."""

    a: float
    b: float
    kappa1: float
    kappa2: float


def _second_differences(truth: Truth, steps: int) -> tuple[Array, float]:
    """At the inner points of a grid on [0, 1], and the size of their rounding error."""
    values = evaluate(truth, np.linspace(0, 1, steps + 1))
    size = np.abs(values[np.isfinite(values)]).max(initial=0)
    with np.errstate(all="ignore"):
        return np.diff(values, 2) * steps**2, 32 * np.finfo(float).eps * size * steps**2


def is_convex(truth: Truth) -> bool:
    """Whether no second difference is negative beyond rounding, on a fine and a coarse grid."""
    grids = (_second_differences(truth, steps) for steps in (GRID, 64))
    return not any((second < -noise).any() for second, noise in grids)


def curved_stretches(truth: Truth) -> list[Curvature]:
    """The intervals between sixteenths where the second derivative is positive and bounded."""
    (fine, noise), (coarse, _) = (_second_differences(truth, s) for s in (GRID, GRID // 4))
    stretches = []
    for b in range(1, 17):
        for a in range(b):
            inner, rough = (
                v[a * (len(v) + 1) // 16 : b * (len(v) + 1) // 16 - 1] for v in (fine, coarse)
            )
            # At a kink or a pole the second difference grows as the grid is refined, and where
            # the second derivative touches zero it shrinks.
            settled = inner.max() < 1.1 * rough.max() and inner.min() > 0.9 * rough.min()
            if inner.min() > 100 * noise and settled:
                stretches.append(Curvature(a / 16, b / 16, float(inner.min()), float(inner.max())))
    return stretches
