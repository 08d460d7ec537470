"""A regression function on [0, 1], read from a formula in x."""

from collections.abc import Callable

import numpy as np

from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.formulas import read

Truth = str | Callable[[Array], Array]


def name_of(truth: Truth) -> str:
    return truth if isinstance(truth, str) else getattr(truth, "__name__", repr(truth))


def evaluate(truth: Truth, x: Array) -> Array:
    """The truth at x; NaN where it is not a real number."""
    with np.errstate(all="ignore"):
        found = (
            read(truth, "the truth", ("x",)).at({"x": x}) if isinstance(truth, str) else truth(x)
        )
    values = np.broadcast_to(found, x.shape)
    return np.where(np.isreal(values), values.real, np.nan).astype(float)
