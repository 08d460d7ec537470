"""Two questions about shape: would a straight line do, and do the data contradict the shape?

A hinge less its least-squares line is positive, negative and positive in turn, so its sum against
any convex curve is at least zero, and against a line it is zero. That holds within any window of
x, and for the means of bins. Both tests look for the largest such contrast.
"""

from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.contrasts import Chain, Contrasts
from riskbounds.estimators.convex.fit import DIRECTIONS, SHAPES
from riskbounds.estimators.core.inputs import check_choice
from riskbounds.estimators.core.rows import Rows, prepare
from riskbounds.estimators.noise import Noise, estimate_noise
from riskbounds.estimators.noise.correlation.serial import Serial
from riskbounds.estimators.noise.effects import Effects

FALSE_ALARM = 0.01
# Shares of the line test's level. The two overlap so far that together they stay within it.
PARABOLA, HINGES = 0.5, 0.7
# Shares of the shape test's level: for a bend the wrong way over the whole range, and for a slope.
WHOLE = 0.4
# For such a bend within a window that reaches so far from its hinge, as a share of the bins.
WINDOWS, LOCAL = (0.3, 0.16, 0.08, 0.03), 0.06
# For a misfit of any form, in the means of so many bins.
MISFITS = {8: 0.2, 24: 0.16}


class ShapeCheck(NamedTuple):
    """Whether the data contradict a shape, and the `shape` and `monotone` that they allow.

    These are the ones asked for unless `contradicted`; `shape` is None if neither shape fits.
    The check is `confounded` if the shape passes only because the noise is serially correlated.
    """

    contradicted: bool
    p_value: float
    shape: str | None
    monotone: str | None
    confounded: bool = False


class ShapeTests:
    """The tests on one data set. They are deterministic, and allow for unequal variance, heavy
    tails, and correlation between neighbours or, given `groups`, within each group.

    Args:
        x, y: One value each for each row.
        sample_weight: Relative precisions.
        groups: A label for each row. Rows that share one may be correlated in any way.

    References:
        docs/methods/noise.md.

    >>> x = np.linspace(0, 1, 50)
    >>> tests = ShapeTests(x, np.sqrt(x) + 0.02 * np.cos(1000 * x))
    >>> tests.check("convex").shape, tests.line_p_value("concave") < 0.001
    ('concave', True)
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> None:
        self._contrasts = Contrasts(estimate_noise(prepare(x, y, sample_weight, groups)))

    @classmethod
    def from_noise(cls, rows: Rows, noise: Noise, effects: Effects | None) -> Self:
        """The tests on rows that are adjusted by these effects, and whose noise is known."""
        return cls._of(Contrasts(noise, rows.controls.terms if rows.controls else None, effects))

    @classmethod
    def _of(cls, contrasts: Contrasts) -> Self:
        tests = cls.__new__(cls)
        tests._contrasts = contrasts
        return tests

    def line_p_value(self, shape: str = "convex") -> float:
        """The p-value of a straight line against the shape; 1 if the data cannot tell."""
        check_choice(shape, "shape", SHAPES)
        sign = 1 if shape == "convex" else -1
        anywhere = self._hinges.p_value(sign)
        if len(self._hinges.scores) < 6:
            return anywhere
        return min(self._parabola.p_value(sign) / PARABOLA, anywhere / HINGES, 1.0)

    def check(self, shape: str = "convex", monotone: str | None = None) -> ShapeCheck:
        """Test the shape at the 1% level and, if it fails, look for one that passes."""
        check_choice(shape, "shape", SHAPES)
        check_choice(monotone, "monotone", DIRECTIONS)
        p_value = self._shape_p_value(shape, monotone)
        if p_value >= FALSE_ALARM:
            return ShapeCheck(False, p_value, shape, monotone, self._confounded(shape, monotone))
        reverse = {"increasing": "decreasing", "decreasing": "increasing", None: None}[monotone]
        for direction in dict.fromkeys((monotone, reverse, None)):
            p_values = {other: self._shape_p_value(other, direction) for other in SHAPES}
            best = max(p_values, key=p_values.__getitem__)
            if p_values[best] >= FALSE_ALARM:
                return ShapeCheck(True, p_value, best, direction)
        return ShapeCheck(True, p_value, None, None)

    def _confounded(self, shape: str, monotone: str | None) -> bool:
        if self._contrasts.serial.inflation == 1:
            return False
        independent = copy(self._contrasts)
        independent.serial = Serial()
        return self._of(independent)._shape_p_value(shape, monotone) < FALSE_ALARM

    def _shape_p_value(self, shape: str, monotone: str | None) -> float:
        """Bonferroni over the ways to breach the shape."""
        sign = 1 if shape == "convex" else -1
        tests = [(self.line_p_value("concave" if sign > 0 else "convex"), WHOLE)]
        tests += [(chain.p_value(-sign), LOCAL) for chain in self._bends]
        if self._bends:
            misfit = self._contrasts.misfit_p_value
            tests += [(misfit(bins, shape, monotone), share) for bins, share in MISFITS.items()]
        if monotone:
            direction = 1 if monotone == "increasing" else -1
            tests.append((self._slopes(left=sign == direction).p_value(-direction), WHOLE))
        total = sum(share for _, share in tests)
        return min(1.0, *(p * total / share for p, share in tests))

    @cached_property
    def _hinges(self) -> Chain:
        """A hinge at each inner bin, over the whole range."""
        x = self._contrasts.means.x
        hinges = abs(x - x[1:-1, None])
        return self._contrasts.chain(np.ones(hinges.shape, bool), hinges)

    @cached_property
    def _parabola(self) -> Chain:
        x = self._contrasts.means.x[None]
        return self._contrasts.chain(np.ones(x.shape, bool), x * x)

    @cached_property
    def _bends(self) -> list[Chain]:
        """Each window, as it slides along x."""
        x = self._contrasts.means.x
        if len(x) < 4:  # Three bins have but one bend.
            return []
        bins, chains = np.arange(len(x)), []
        for reach in np.unique(np.ceil(np.multiply(WINDOWS, len(x))).astype(int)):
            inset = max(reach // 2, 1)
            hinges = bins[inset : len(x) - inset : max(reach // 6, 1), None]
            windows = abs(bins - hinges) <= reach
            chains.append(self._contrasts.chain(windows, abs(x - x[hinges])))
        return chains

    def _slopes(self, left: bool) -> Chain:
        """The slopes over ever more bins, from the end at which the shape makes them least."""
        x = self._contrasts.means.x
        windows = np.tri(len(x), dtype=bool)[1:, :: 1 if left else -1]
        return self._contrasts.chain(windows, x, line=False)
