"""Two questions about shape: would a straight line do, and do the data contradict the shape?

Both work on the means of consecutive bins of rows, weighted by precision. The bin means of a
straight, convex or monotone curve are again so, hence binning costs no validity, and the work
after it does not grow with n.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, fdtrc

from riskbounds.estimators.convex.fit import DIRECTIONS, SHAPES, convex_regression
from riskbounds.estimators.core.inputs import Floats, check_choice
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.core.sums import line, means
from riskbounds.estimators.noise import Noise, estimate_noise

FINE_BINS = 256
COARSE_BINS = (3, 8, 24, 96)
NULL_DRAWS = 400
FALSE_ALARM = 0.01
# With fewer rows unequal variance can go unnoticed, so a wild bootstrap must agree.
FEW_ROWS = 100


class ShapeCheck(NamedTuple):
    """Whether the data contradict a shape, and the `shape` and `monotone` that they allow.

    These are the ones asked for unless `contradicted`; `shape` is None if neither shape fits.
    """

    contradicted: bool
    p_value: float
    shape: str | None
    monotone: str | None


class ShapeTests:
    """The tests on one data set. They are deterministic, and allow for unequal variance.

    >>> x = np.linspace(0, 1, 50)
    >>> tests = ShapeTests(x, np.sqrt(x) + 0.02 * np.cos(1000 * x))
    >>> tests.check("convex").shape, tests.line_p_value("concave") < 0.001
    ('concave', True)
    """

    def __init__(self, x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> None:
        self._summarise(estimate_noise(prepare(x, y, sample_weight)))

    @classmethod
    def from_noise(cls, noise: Noise) -> Self:
        """The tests, for a caller that has the noise of the rows already."""
        tests = cls.__new__(cls)
        tests._summarise(noise)
        return tests

    def _summarise(self, noise: Noise) -> None:
        x, y, w = noise.x - noise.x[0], noise.y, noise.precision
        x /= x[-1] or 1.0
        # Scatter at the level of rounding is no evidence of anything.
        rounding = (1e-13 + 4 * np.spacing(abs(noise.y_centre) * noise.y_scale)) ** 2
        self._sigma_squared = max(noise.sigma_squared, rounding)
        self._freedom, self._rows = noise.freedom, len(x)
        self._fine = _bin_means(x, y, w, FINE_BINS)
        self._coarse = [_bin_means(*self._fine, count) for count in COARSE_BINS]
        self._testable = len(self._fine[0]) > 2 and len(x) > 3
        if self._testable:
            self._line_squares = line(x, y, w)[1]
            self._testable = self._line_squares > rounding * w.sum()
        self._corners = _null_corners(self._fine[0], self._fine[2]) if self._testable else None

    def line_p_value(self, shape: str = "convex") -> float:
        """The p-value of a straight line against the shape; 1 if the data cannot tell.

        The statistic is the share of the line's sum of squares that the shape removes. Under a
        line with Gaussian noise it is a mixture of beta laws, one for each number of corners.
        """
        check_choice(shape, "shape", SHAPES)
        if self._corners is None:
            return 1.0
        x, y, w = self._fine
        fit = convex_regression(x, y, w, shape)
        if len(fit.knots) == 2:
            return 1.0
        left = max(1 - line(x, fit.fitted, w)[1] / self._line_squares, 0.0)
        rest = self._rows - 2 - self._corners
        tails = np.where(rest > 0, betainc(np.maximum(rest, 1) / 2, self._corners / 2, left), 1.0)
        p_value = float(np.mean(np.where(self._corners > 0, tails, 0.0)))
        return (
            max(p_value, self._wild_p_value(shape, 1 - left)) if self._rows < FEW_ROWS else p_value
        )

    def _wild_p_value(self, shape: str, share: float) -> float:
        """How often the line's residuals, with random signs, let the shape remove this share."""
        x, y, w = self._fine
        (level, slope), squares = line(x, y, w)
        within_bins = max(self._line_squares - squares, 0.0)
        signs = np.random.default_rng(0).choice([-1, 1], (NULL_DRAWS, len(x)))
        reached = [
            line(x, convex_regression(x, draw, w, shape).fitted, w)[1]
            >= (share - 1e-12) * (within_bins + line(x, draw, w)[1])
            for draw in signs * (y - level - slope * x)
        ]
        return float(np.mean(reached))

    def check(self, shape: str = "convex", monotone: str | None = None) -> ShapeCheck:
        """Test the shape at the 1% level and, if it fails, look for one that passes."""
        check_choice(shape, "shape", SHAPES)
        check_choice(monotone, "monotone", DIRECTIONS)
        p_value = self._shape_p_value(shape, monotone)
        if p_value >= FALSE_ALARM:
            return ShapeCheck(False, p_value, shape, monotone)
        reverse = {"increasing": "decreasing", "decreasing": "increasing", None: None}[monotone]
        for direction in dict.fromkeys((monotone, reverse, None)):
            p_values = {other: self._shape_p_value(other, direction) for other in SHAPES}
            best = max(p_values, key=p_values.__getitem__)
            if p_values[best] >= FALSE_ALARM:
                return ShapeCheck(True, p_value, best, direction)
        return ShapeCheck(True, p_value, None, None)

    def _shape_p_value(self, shape: str, monotone: str | None) -> float:
        """Bonferroni: half the level for a bend the wrong way, half for lack of fit."""
        # A convex curve's concave projection is a line, so among convex curves a line is the
        # hardest case for the test against concavity, and that test is valid for them all.
        wrong_bend = self.line_p_value("concave" if shape == "convex" else "convex")
        misfit = min(self._misfit_p_value(*bins, shape, monotone) for bins in self._coarse)
        return min(1.0, 2 * wrong_bend, 2 * len(COARSE_BINS) * misfit)

    def _misfit_p_value(
        self, x: Floats, y: Floats, w: Floats, shape: str, monotone: str | None
    ) -> float:
        """An F test of the bins' distance from the shape, given the constraints that bind."""
        fit = convex_regression(x, y, w, shape, monotone)
        flat = monotone is not None and bool((np.diff(fit.values) == 0).any())
        binding = len(x) - len(fit.knots) + flat
        if binding == 0 or self._freedom < 1:
            return 1.0
        ratio = w @ (y - fit.fitted) ** 2 / binding / self._sigma_squared
        return float(fdtrc(binding, self._freedom, ratio))


def _bin_means(x: Floats, y: Floats, w: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """At most `count` bins of about equally many sorted rows; tied rows stay together."""
    starts = np.unique(np.searchsorted(x, x[np.arange(count) * len(x) // count]))
    rows = map(slice, starts, [*starts[1:], len(x)])
    x, y, w = np.array([means(x[part], y[part], w[part]) for part in rows]).T.copy()
    return x, y, w


def _null_corners(x: Floats, w: Floats) -> Floats:
    """The numbers of corners in convex fits to pure noise, from a fixed seed."""
    draws = np.random.default_rng(0).standard_normal((NULL_DRAWS, len(x))) / np.sqrt(w)
    return np.array([len(convex_regression(x, y, w).knots) - 2.0 for y in draws])
