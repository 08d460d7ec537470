"""Correlation between neighbours in order of x, as the factor by which it inflates a long mean.

An AR(1) is fitted to the residuals, and again to the means of ever doubled blocks of them, which
show a slow drift that hides under independent noise.
"""

import math
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.core.inputs import Floats

FEWEST_POINTS = 20
# In standard errors: the evidence that counts between neighbours, and between blocks. To overlook
# a correlation does more harm than to allow for one that is not there.
NEAR, FAR = 1.2, 3.0
# A short series needs more, by this over its length: there a false alarm costs most.
SMALL = 15
LEAST_FREEDOM = 5.0
STEPS = np.linspace(0, 1, 200)


class Serial(NamedTuple):
    """The `correlation` of neighbours, and the variance of a long mean over that under
    independence. This `inflation` is known to `freedom` degrees of freedom. It is
    `clear` if chance could hardly have made it."""

    correlation: float = 0.0
    inflation: float = 1.0
    freedom: float = math.inf
    clear: bool = False


def fit_serial(z: Floats, spent: float, search: float, tied: float) -> Serial:
    """From residuals at distinct x, of variance 1 if independent. `tied` is the share of the rows
    that repeat an x.

    Their fit `spent` so many degrees of freedom on slow waves. Its `search` for knots spent more,
    on waves as slow as the noise's own: so that counts only once a correlation is found.
    """
    found, length, near = Serial(), 1, 0.0
    while len(z) >= max(FEWEST_POINTS, 10 + spent * (4 if length == 1 else 7)) and z.any():
        # How far the size of z is free to vary: without ties, single residuals define it.
        loose = tied if length == 1 else 1.0
        wobble = math.sqrt(2 * loose / (len(z) - spent))
        needed = min(NEAR + SMALL / len(z) + (FAR - NEAR) * loose, FAR)
        if length == 2 and found.clear:  # Correlation that is sure need not prove its reach too.
            needed = 0.0
        rho, seen, least = _autoregression(z, spent, needed)
        near = max(rho, 0.0) if length == 1 else near
        margin = math.hypot(seen - least, needed * wobble)
        # Blocks of an AR(1) overstate its log inflation by up to a seventh.
        if seen - margin > 1.15 * math.log(found.inflation):
            clear = found.clear or bool(seen * needed > FAR * margin)
            seen, least = _autoregression(z, spent + search, 1.0)[1:]
            freedom = max(2 / ((seen - least) ** 2 + wobble**2 + 1e-12), LEAST_FREEDOM)
            found = Serial(near, math.exp(seen), freedom, clear)
        z = (z[:-1:2] + z[1::2]) / math.sqrt(2)
        length *= 2
    return found


def _autoregression(z: Floats, spent: float, errors: float) -> tuple[float, float, float]:
    """ρ, and the log of the spectrum at zero, were the autocorrelation so many `errors` lower.

    The fit has taken the `spent` lowest frequencies out of z, which biases its autocorrelation
    downwards. So ρ is the value at which what is left of an AR(1) has that autocorrelation.
    """
    m = len(z)
    squares = float(z @ z)
    seen = (float(z[1:] @ z[:-1]) + (z[0] ** 2 + z[-1] ** 2) / 2) / squares
    # Noise that stays correlated along a whole piece of the fit cannot be told from the curve.
    ratio = 0.1 * (20 * m / spent) ** STEPS
    rho, cut = (ratio - 1) / (ratio + 1), (spent - 0.5) / m
    kept = 1 - 2 / np.pi * np.arctan(ratio * math.tan(np.pi * cut / 2))
    expected = (1 + rho**2 - (1 - rho**2) * (1 - cut) / kept) / (2 * rho)
    spectrum = np.log(ratio / kept * squares / m)
    lowered = seen - errors * math.sqrt(max(1 - seen**2, 1 / m) * (1 - cut) / m)
    centre, lower = np.interp([seen, lowered], expected, spectrum)
    return float(np.interp(seen, expected, rho)), centre, lower
