"""What simulated means require of a constant that a bound leaves unspecified."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.engine.moments import Measured

LARGEST = 1e100

# A bound as a function of its positive constant. It is NaN where it has no value.
Family = Callable[[float], float]


def direction(bound: Family) -> int:
    """1 if the bound never falls as its constant grows, and -1 if it never rises."""
    values = np.array([bound(float(c)) for c in np.geomspace(1 / LARGEST, LARGEST, 101)])
    values = values[~np.isnan(values)]
    for sign in (1, -1):
        if (sign * values[1:] >= sign * values[:-1]).all():
            return sign
    raise InputError("a bound must rise or fall with its constant, but this one does both.")


def _least(bound: Family, target: float) -> float:
    """The least constant at which a rising bound reaches the target; infinite if none does."""
    low, high = 1 / LARGEST, LARGEST
    if bound(low) >= target:
        return 0.0
    for _ in range(60):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if bound(middle) >= target else (middle, high)
    return high if bound(high) >= target else math.inf


def least_constant(measured: Measured, bound: Family) -> Measured:
    """The least constant at which a rising bound reaches the mean, with that mean's error.

    >>> needed = least_constant(Measured(7, 0.2, 100), lambda c: 1 + 2 * c)
    >>> round(needed.value, 9), round(needed.se, 9)
    (3.0, 0.1)
    """
    low, value, high = (_least(bound, measured.value + k * measured.se) for k in (-1, 0, 1))
    return measured._replace(value=value, se=max(high - value, value - low))


class Requirement(NamedTuple):
    """The constant that serves every case, and the case that needs it.

    `trend` has what an earlier n and the largest n need, if there are several sample sizes.
    """

    constant: Measured
    case: str
    trend: tuple[Measured, Measured] | None
    grows: bool

    def describe_trend(self, shown: Callable[[Measured], Measured] = lambda c: c) -> str:
        """Such as "0.1 ± 0.01 at n = 100 and 0.3 ± 0.02 at n = 1,000"."""
        return " and ".join(f"{shown(c).text()} at n = {c.n:,}" for c in self.trend or ())


def requirement(needed: Sequence[tuple[str, Measured]], alpha: float) -> Requirement:
    """From the least constant of each case. Growth is claimed falsely with chance `alpha`."""
    ranked = sorted(needed, key=lambda pair: pair[1].value)
    case, constant = ranked[-1]
    by_size = {c.n: c for _, c in ranked if c.n is not None}  # The largest at each n.
    if len(by_size) < 2:
        return Requirement(constant, case, None, False)
    *earlier, last = (by_size[n] for n in sorted(by_size))
    for first in earlier:
        rise = last.minus(first)
        if rise.value > rise.margin(alpha / len(needed)) + 1e-9 * last.value:
            return Requirement(constant, case, (first, last), True)
    return Requirement(constant, case, (earlier[0], last), False)
