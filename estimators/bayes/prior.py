"""The spline's prior: a curve is a line plus a few bends, each of them a kink or an arc.

On [0, 1], the kink at an inner knot t is (x − t)₊. An arc is smooth, and spreads its change of
slope over all the knots.

Every bend has an exponential clock. Those of one kind share a total rate λ. A bend is active if its
clock rings before time 1, or is the first to ring. Its coefficient is then exponential with mean
τ·slab·e^(tilt·rank), and otherwise 0, where

    τ ~ half-Cauchy(SCALE),   tilt ~ N(0, TILT²),
    P(λ > z) = median/(median + z), up to a cut-off.

A kink's rank runs from −½ to ½; an arc's is 0.
So most curves are one kink or one arc, and the chance of k of a kind falls like 1/k².
But with probability `linear`, τ is 0 and the curve is a line.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, roots_legendre

from riskbounds.estimators.core.inputs import Floats, Indices

SCALE, TILT = 4.0, 2.0
KINK_MEDIAN, ARC_MEDIAN = 0.3, 0.15
ARC_SLAB, ARC_CUT_OFF = 1.5, 10.0
POWERS = (-3, -2, -1, 0, 1, 2, 4)
# An arc's poles lie beyond the ends, by this share of their distances to the middle knot.
OFFSET = 0.2
HUMPS, HUMP_WIDTH = np.arange(1, 16) / 16, 0.1


class Prior(NamedTuple):
    """`slab` has an entry for each of the `kinks`, and then for each arc."""

    slab: Floats
    kinks: int
    cut_off: float  # Of the kinks' λ.
    linear: float = 0.5
    scale: float = SCALE

    @property
    def arcs(self) -> int:
        return len(self.slab) - self.kinks

    @property
    def ranks(self) -> Floats:
        return np.pad(np.linspace(-0.5, 0.5, self.kinks + 2)[1:-1], (0, self.arcs))

    def counts(self, coefficients: Floats) -> tuple[Indices, Indices]:
        """How many kinks, and how many arcs, are active."""
        kinks, arcs = np.split(coefficients > 0, [self.kinks], axis=-1)
        return kinks.sum(axis=-1), arcs.sum(axis=-1)

    def rates(self, quantiles: Floats) -> Floats:
        """The rate of each clock, at quantiles of the two λ. It serves PyMC's variables too."""
        medians, sizes = np.array([KINK_MEDIAN, ARC_MEDIAN]), np.array([self.kinks, self.arcs])
        totals = medians * quantiles / (1 + medians / [self.cut_off, ARC_CUT_OFF] - quantiles)
        kinds = np.repeat([0, 1], sizes)
        rates: Floats = totals[..., kinds] / sizes[kinds]
        return rates

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        """Draws of the bends' coefficients."""
        times = rng.exponential(1 / self.rates(1 - rng.random((size, 2))))
        active = times <= times.min(axis=1, keepdims=True, initial=np.inf).clip(min=1)
        active &= rng.random((size, 1)) >= self.linear
        tau = self.scale * abs(rng.standard_cauchy((size, 1)))
        tilted = np.exp(rng.normal(0, TILT, (size, 1)) * self.ranks)
        return np.asarray(active * rng.exponential(tau * tilted * self.slab))

    def log_counts(self) -> Floats:
        """At [k, m], the log probability of k kinks and m arcs."""
        kinks, kink_rates = _rings(self.kinks, KINK_MEDIAN, self.cut_off)
        arcs, arc_rates = _rings(self.arcs, ARC_MEDIAN, ARC_CUT_OFF)
        table: Floats = np.add.outer(np.logaddexp.reduce(kinks), np.logaddexp.reduce(arcs))
        if self.kinks:  # If no clock rings in time, each kind is first in proportion to its rate.
            late = np.exp(np.add.outer(kinks[:, 0], arcs[:, 0]))
            late /= np.add.outer(kink_rates, arc_rates)
            table[1, 0] = np.logaddexp(table[1, 0], np.log(np.sum(kink_rates @ late)))
            if self.arcs:
                table[0, 1] = np.logaddexp(table[0, 1], np.log(np.sum(late @ arc_rates)))
        table += np.log1p(-self.linear)
        table[0, 0] = np.log(self.linear)
        return table


def arc_shapes(knots: Floats) -> Floats:
    """Each arc's changes of slope at the inner knots. Its area is that of a kink in the middle.

    Its curvature is a power of the distance to each end, or else a hump, which rounds a corner.
    """
    t = knots[1:-1]
    middle = np.median(t)
    left, right = t + OFFSET * middle, 1 - t + OFFSET * (1 - middle)
    powers = [left**a * right**b for a, b in product(POWERS, POWERS)]
    humps = (np.interp(t, [0, middle, 1], [0, 0.5, 1]) - HUMPS[:, None]) / HUMP_WIDTH
    changes: Floats = np.vstack([powers, np.exp(-(humps**2) / 2)]) * (knots[2:] - knots[:-2])
    changes /= (changes @ (4 * t * (1 - t)))[:, None]
    return changes


@lru_cache(maxsize=64)
def _rings(clocks: int, median: float, cut_off: float) -> tuple[Floats, Floats]:
    """At [i, k], the log probability that λ is the ith node and k clocks ring in time; and λ.

    The nodes are Gauss's, in log(1 + λ/median), which has a truncated exponential law.
    """
    if clocks == 0:
        return np.zeros((1, 1)), np.zeros(1)
    nodes, weights = roots_legendre(64)
    nodes = (nodes + 1) / 2 * np.log1p(cut_off / median)
    rates, weights = median * np.expm1(nodes), weights * np.exp(-nodes)
    k = np.arange(clocks + 1)
    subsets = gammaln(clocks + 1) - gammaln(k + 1) - gammaln(clocks - k + 1)
    given = subsets + np.outer(np.log(np.expm1(rates / clocks)), k)
    return given + (np.log(weights / weights.sum()) - rates)[:, None], rates
