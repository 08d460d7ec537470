"""Monte-Carlo means with their errors, accumulated in memory that does not grow."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.verify.records import Estimate, finite

Array = NDArray[np.float64]


class Measured(NamedTuple):
    """An estimate, with its standard error, its replicates, and the skewness of its error.

    An exact figure is `Measured(value)`. `failures` counts the replicates that gave nothing, and
    `error` says why the first of them did. `n` is the size of each data set.
    """

    value: float
    se: float = 0.0
    count: float = math.inf  # type: ignore[assignment]
    skew: float = 0.0
    failures: int = 0
    error: str = ""
    n: int | None = None

    def scaled(self, factor: float, shift: float = 0.0) -> "Measured":
        return self._replace(value=self.value * factor + shift, se=self.se * abs(factor))

    def minus(self, other: "Measured") -> "Measured":
        """The difference from an independent estimate."""
        return self._joined(other, self.value - other.value, self.se, other.se)

    def over(self, other: "Measured") -> "Measured":
        """The ratio to an independent estimate, by the delta method."""
        if not other.value:
            return self._joined(other, math.nan, math.nan, math.nan)
        ratio = self.value / other.value
        return self._joined(other, ratio, self.se / other.value, ratio * other.se / other.value)

    def _joined(self, other: "Measured", value: float, *errors: float) -> "Measured":
        skew = max(abs(self.skew), abs(other.skew))
        count = min(self.count, other.count)
        failures, error = self.failures + other.failures, self.error or other.error
        return Measured(value, math.hypot(*errors), count, skew, failures, error, self.n or other.n)

    def margin(self, alpha: float) -> float:
        """Half the width of an interval that misses with probability about `alpha` at most.

        Losses are skewed, and far in the tails that matters more than the degrees of freedom. So
        Student's quantile is widened on both sides by the first Cornish-Fisher term, and by its
        square. A sample that misses the tail hides its skew too, so a squared normal's skew is
        the least assumed.
        """
        from scipy.special import stdtrit

        t = -float(stdtrit(min(self.count - 1, 1e9), alpha / 2))
        skew = max(abs(self.skew), math.sqrt(8 / max(self.count, 1)))
        widening = skew * (2 * t**2 + 1) / (6 * t)
        return self.se * t * (1 + widening + widening**2)

    def replicates_for(self, alpha: float) -> float:
        """About how many replicates would tell a mean of this value from 0, nine times in ten."""
        more = 1.0
        while self.count * more < 1e12:
            shrink = 1 / math.sqrt(more)
            then = Measured(self.value, self.se * shrink, self.count * more, self.skew * shrink)
            if abs(self.value) > then.margin(alpha) + 1.28 * then.se:
                return float(f"{then.count:.2g}")
            more *= 1.1
        return math.inf

    def text(self, digits: int = 3) -> str:
        return f"{self.value:.{digits}g}" + f" ± {self.se:.2g}" * bool(self.se)

    def record(self) -> Estimate:
        return Estimate(finite(self.value), finite(self.se))


class Moments(NamedTuple):
    """Of each column of a sample: the mean, and the summed squares and cubes about it."""

    size: int
    mean: Array
    squares: Array
    cubes: Array

    @classmethod
    def of(cls, rows: Sequence[object] | Array) -> "Moments":
        if len(rows) == 0:
            return cls(0, np.empty(0), np.empty(0), np.empty(0))
        sample = np.asarray(rows, dtype=float).reshape(len(rows), -1)
        mean = sample.mean(axis=0)
        centred = sample - mean
        squares = centred * centred
        return cls(len(sample), mean, squares.sum(axis=0), (squares * centred).sum(axis=0))

    def merge(self, other: "Moments") -> "Moments":
        """The moments of both samples together (Chan, Golub and LeVeque's update)."""
        a, b = self.size, other.size
        if not a or not b:
            return self if a else other
        step = (other.mean - self.mean) / (a + b)
        squares = self.squares + other.squares + step**2 * a * b * (a + b)
        cubes = self.cubes + other.cubes + step**3 * a * b * (a - b) * (a + b)
        cubes += 3 * step * (a * other.squares - b * self.squares)
        return Moments(a + b, self.mean + step * b, squares, cubes)

    def measured(self, column: int = 0, failures: int = 0) -> Measured:
        n = self.size
        if n < 2:
            value = float(self.mean[column]) if n else math.nan
            return Measured(value, math.nan, n, 0.0, failures)
        squares, cubes = float(self.squares[column]), float(self.cubes[column])
        scale = squares * math.sqrt(squares)
        se = math.sqrt(squares / (n - 1) / n)
        return Measured(float(self.mean[column]), se, n, cubes / scale if scale else 0.0, failures)
