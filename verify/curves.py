"""What `fit` and `compare` both say about a curve: where to draw it, and what to warn of."""

import math

import numpy as np

from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.shape_tests import ShapeCheck
from riskbounds.verify.sample import DAY, MAX_DRAWN

FEWEST_STEPS = 120


def grid(x: Floats, dates: bool, *marks: Floats) -> Floats:
    """Round steps over sorted x (in whole days or seconds, for dates), and the marks, thinned."""
    most = max(x[-1] / FEWEST_STEPS - x[0] / FEWEST_STEPS, 1e-300)
    decade = 10.0 ** math.floor(math.log10(most))
    step = decade * (5 if most >= 5 * decade else 2 if most >= 2 * decade else 1)
    with np.errstate(over="ignore"):
        even = (step * (x[0] // step + np.arange(3 * FEWEST_STEPS))).clip(x[0], x[-1])
    if dates:
        unit = 1 if (x % DAY).any() else DAY
        even = (np.round(even / unit) * unit).clip(x[0], x[-1])
    thinned = [places[:: math.ceil(len(places) / MAX_DRAWN)] for places in marks]
    return np.unique(np.concatenate([x[[0, -1]], even, *thinned]))


def kind_of(shape: str, monotone: str | None) -> str:
    return f"{shape}, {monotone}" if monotone else shape


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def contradiction(
    shape: str, monotone: str | None, check: ShapeCheck, distrust: str, command_line: bool
) -> str:
    """The sentence that leads a summary when the data contradict the shape asked for."""
    remedy = "they are neither convex nor concave"
    if check.shape:
        if command_line:
            options = f"--shape {check.shape}"
            direction = f" --monotone {check.monotone}" if check.monotone else " without --monotone"
        else:
            options, direction = f"shape={check.shape!r}", f" and monotone={check.monotone!r}"
        if monotone:
            options += direction
        remedy = f"a {kind_of(check.shape, check.monotone)} curve does fit them, so use {options}"
    kind = kind_of(shape, monotone)
    return (
        f"The data contradict a {kind} curve ({p_value(check.p_value)}), so {distrust}: {remedy}."
    )
