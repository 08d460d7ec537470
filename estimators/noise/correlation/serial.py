"""Correlation between neighbours in order of x, as the factor by which it inflates a long mean."""

import math
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.noise.correlation.spectrum import CURVE, LEVEL, fit_spectrum

FEWEST_POINTS = 20
# A longer series is averaged down to so many blocks, or to so many for each degree of freedom of
# its fit. Fast noise then shows in their size, and cannot distract from slow noise.
BLOCKS, PER_FREEDOM = 256, 8
# Rows count as independent while that has this probability; below CLEAR they surely are not.
LIKELY, CLEAR = 0.3, 0.01
# With this probability of a wave, the noise is measured about the curve that follows it.
WAVE = 0.9
# The variance of the inflation's logarithm at 7 degrees of freedom.
MOST_DOUBT = 2 / 7
# A smaller inflation would widen a band by a twentieth at most.
LEAST = 1.11


class Serial(NamedTuple):
    """The `correlation` of neighbours, and the variance of a broad bend over that under
    independence. This `inflation` is known to `freedom` degrees of freedom. It is `clear` if chance
    could hardly have made it. The mean of all rows is inflated by a further `memory`."""

    correlation: float = 0.0
    inflation: float = 1.0
    freedom: float = math.inf
    clear: bool = False
    memory: float = 1.0

    def over(self, rows: Indices, n: int) -> Floats:
        """The inflations of the mean, and of the slope, of runs of so many `rows` out of n."""
        # At worst, all in a run are as alike as neighbours, or as the ties at two values of x.
        most = 1 + (rows - 1) * max(self.correlation, 0.5)
        slowness = np.interp(np.log(LEVEL * n / rows), np.log([LEVEL, CURVE]), [1, 0])
        return np.minimum(self.inflation * self.memory ** np.outer([1, 0], slowness), most)


class Series(NamedTuple):
    """Residuals at distinct x, of variance 1 if the rows are independent, and the degrees of
    freedom that their fit `spent`."""

    z: Floats
    spent: float


def fit_serial(shaped: Series, free: Series) -> Serial:
    """From the residuals of a convex or concave fit, and those of a fit that assumes no shape.

    The second follows slow noise as it would a wave, so it can show a correlation but not its size.
    """
    n = len(shaped.z)
    if n < max(FEWEST_POINTS, 10 + 3 * shaped.spent) or not free.z.any():
        return Serial()
    length = math.ceil(n / max(BLOCKS, PER_FREEDOM * shaped.spent))
    blocks = _blocks(free.z, length)
    freedom = max(len(blocks) - free.spent, 1)
    # Blocks are too large if noise is shared within them, or among tied rows.
    level = float(blocks @ blocks) / freedom
    sure = level > 1 + 3 * math.sqrt(2 / freedom) or _alike(free.z)

    z, spectrum = shaped.z, fit_spectrum(_blocks(shaped.z, length), shaped.spent, waves=True)
    if spectrum.wave > WAVE and (sure or spectrum.flat <= LIKELY):
        z, spectrum = free.z, fit_spectrum(blocks, free.spent, waves=False)
    if spectrum.flat <= LIKELY:
        # Student's tails would overstate a great doubt, so the rest of that raises the estimate.
        doubt = min(spectrum.variance, MOST_DOUBT)
        inflation = math.exp(spectrum.log + (spectrum.variance - doubt) / 2)
        memory = max(math.exp(spectrum.level) / inflation, 1)
    elif sure:  # What correlation there is reaches no further than the next block.
        doubt, inflation, memory = 6 / freedom, level * (1 + 2 * _correlation(blocks)), 1
    else:
        return Serial()
    clear = bool(sure or spectrum.flat < CLEAR)
    return (
        Serial(_correlation(z), inflation, 2 / doubt, clear, memory)
        if inflation > LEAST
        else Serial()
    )


def _correlation(z: Floats) -> float:
    return max(float(z[1:] @ z[:-1] / (z @ z + 1e-300)), 0.0)


def _blocks(z: Floats, length: int) -> Floats:
    sums: Floats = z[: len(z) // length * length].reshape(-1, length).sum(axis=1)
    return sums / math.sqrt(length)


def _alike(z: Floats) -> bool:
    """Whether neighbours differ less than next neighbours do, by three standard errors."""
    whole = 2 * (z @ z)
    near, far = (
        whole - z[:lag] @ z[:lag] - z[-lag:] @ z[-lag:] - 2 * (z[lag:] @ z[:-lag]) for lag in (1, 2)
    )
    # A correlation below 0.05 does no harm, however sure it is.
    return bool(far > near * (1 + max(3 / math.sqrt(len(z)), 0.05)))
