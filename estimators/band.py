"""Pointwise confidence intervals for the curve, around a convex least-squares fit.

The half-width at x is a critical value times the standard error, at x, of a straight line
fitted to the rows on x's linear piece. For m evenly spaced rows that error is
σ·√((1 + 12(t − ½)²)/m), with t the position in the piece: the pivot of Deng, Han and Sen,
widened towards corners and ends. benchmarks/calibrate_band.py simulates the critical values.

A convex fit lies above the truth at its corners, so there the band reaches down by the larger of
the two pieces' errors, and up by the smaller.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from riskbounds.estimators.answers import Answers, tilted
from riskbounds.estimators.convex.fit import ConvexFit
from riskbounds.estimators.core.errors import NoInterval
from riskbounds.estimators.core.inputs import Floats, Indices, as_vector, check_level
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows, prepare
from riskbounds.estimators.noise import Noise, VarianceFunction, estimate_noise
from riskbounds.estimators.noise.effects import corners, estimate_effects
from riskbounds.estimators.pieces import Lines, piece_lines

# Level: critical value, when σ is known.
CRITICAL = {
    0.1: 0.109,
    0.3: 0.36,
    0.5: 0.655,
    0.68: 1.001,
    0.8: 1.313,
    0.9: 1.708,
    0.95: 2.075,
    0.98: 2.612,
    0.99: 2.94,
    0.995: 3.262,
    0.999: 4.154,
}
# The other side has no such bias, and needs only the normal quantile.
UNBIASED = 1.96 / CRITICAL[0.95]
# A slope's critical value over the curve's.
SLOPE = 1.3
# Level: critical value for the place of the minimum.
LOWEST = {0.0: 0.0, 0.5: 0.2, 0.8: 0.37, 0.9: 0.49, 0.95: 0.61, 0.99: 0.86, 1.0: 1.5}
# Each piece is drawn in this many parts.
PARTS = 8


class Band(NamedTuple):
    """A fit with its uncertainty.

    At `nodes`, the curve is `centre`, and the truth may lie `below` or `above` it by so much for
    each unit of the critical value, and beyond that by the `sag`. All are straight between nodes.
    The slope of each piece has the standard error `slope_errors`, and the `depths` of its sag.
    `noise_level` is σ; NaN if the fit leaves no residual to estimate it from.
    """

    knots: Floats
    values: Floats
    slope_errors: Floats
    depths: Floats
    nodes: Floats
    centre: Floats
    below: Floats
    above: Floats
    sag: Floats
    noise_level: float
    freedom: float
    variance: VarianceFunction

    def __repr__(self) -> str:
        return f"<Band: {len(self.knots):,} knots, noise level {self.noise_level:.3g}>"

    def interval(self, x: ArrayLike, level: float = 0.95) -> Floats:
        """Lower and upper bounds for the curve, of shape (n, 2); NoInterval if there are none."""
        self._check(level)
        x = as_vector(x, "x")
        if len(self.nodes) == 1 and (x != self.nodes[0]).any():
            raise NoInterval(
                f"The interval cannot be estimated away from x = {self.nodes[0]:g}, the only x "
                "in the data. It needs rows at a second x."
            )
        factor, bounds = critical_value(level, self.freedom), np.empty((2, len(x)))
        low = self.centre - factor * self.below + np.minimum(self.sag, 0)
        high = self.centre + factor * self.above + np.maximum(self.sag, 0)
        for edge, out in zip((low, high), bounds, strict=True):
            polyline(self.nodes, edge, x, out)
        return bounds.T

    def slope_bounds(self, pieces: Indices, x: Floats, level: float) -> Floats:
        """Deng, Han and Sen's pivot for the slope, and the slope of any sag."""
        self._check(level)
        lengths = np.diff(self.knots)[pieces]
        slopes = np.diff(self.values)[pieces] / lengths
        half = SLOPE * critical_value(level, self.freedom) * self.slope_errors[pieces]
        t = ((x - self.knots[pieces]) / lengths).clip(0, 1)
        sag = self.depths[pieces] * 4 * (1 - 2 * t) / lengths
        return np.array([slopes - half + sag.clip(max=0), slopes + half + sag.clip(min=0)])

    def lowest_bounds(self, sign: float, slope: float, level: float) -> tuple[float, float]:
        """Their pivot for the minimiser: its error over the distance between the knots beside it.

        It needs no noise level, so it holds under unequal and serial noise too.
        """
        self._check(level)
        knots, heights = self.knots, tilted(self.knots, self.values, sign, slope)
        first, last = np.flatnonzero(heights == heights.min())[[0, -1]]
        beside = np.pad(knots, 1, "reflect", reflect_type="odd")
        reach = np.interp(level, list(LOWEST), list(LOWEST.values()))
        reach *= beside[last + 2] - beside[first]
        return knots[first] - reach, knots[last] + reach

    def _check(self, level: float) -> None:
        check_level(level)
        if np.isnan(self.noise_level):
            raise NoInterval(
                "The interval cannot be estimated: the fit passes through every row, which "
                "leaves nothing to measure the noise by. It needs more rows, or repeated ones."
            )


def convex_band(
    fit: ConvexFit,
    x: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Band:
    """The pointwise confidence band of a convex fit, in O(n) time after sorting.

    Args:
        fit: What `convex_regression` returned.
        x, y: The rows that it was fitted to.
        sample_weight: Relative precisions.
        groups: A label for each row. Rows that share one may be correlated in any way.

    Returns:
        A `Band`, with `interval(x, level)` and `noise_level`.

    References:
        docs/methods/least-squares.md and docs/methods/noise.md.
    """
    return band_around(fit.knots, fit.values, estimate_noise(prepare(x, y, sample_weight, groups)))


def least_squares_answers(
    knots: Floats, values: Floats, rows: Rows, noise: Noise, shape: str
) -> Answers:
    """All the intervals of a least-squares fit, to rows that are adjusted for their controls."""
    noise = noise.or_misfit(knots, values)
    band = band_around(knots, values, noise)
    if not rows.controls:
        return Answers(band, shape)
    effects = estimate_effects(rows.controls, corners(knots, values, noise), noise, noise.w)
    if len(knots) > 1:
        band = band._replace(slope_errors=np.hypot(band.slope_errors, effects.tilts(knots)))
    return Answers(band, shape, effects)


def band_around(knots: Floats, values: Floats, noise: Noise) -> Band:
    """The band of the least-squares fit with these knots and values, given the rows' noise."""
    noise = noise.or_misfit(knots, values)
    lines, summary = piece_lines(knots, noise), (noise.level, noise.freedom, noise.variance)
    if len(knots) == 1:
        error = lines.error(np.zeros(1))[0]
        return Band(knots, values, error, error, knots, values, error, error, np.zeros(1), *summary)
    span, lengths = knots[-1] - knots[0], np.diff(knots)
    shares = np.maximum(lengths / span, 1e-100)
    t = np.tile(np.linspace(0, 1, PARTS + 1), (len(lengths), 1))
    # The width passes from one piece's to the next's within a fifth of the shorter piece.
    ramp = np.minimum(shares[1:], shares[:-1]) / 5
    t[1:, 1], t[:-1, -2] = ramp / shares[1:], 1 - ramp / shares[:-1]

    # One more node, a range beyond each end, carries the uncertainty of the end pieces' slopes.
    far = np.array([knots[0] - span, knots[-1] + span])
    outer = lines.error(np.array([[-1 / shares[0]], [1 + 1 / shares[-1]]]), [0, -1])[:, 0]
    nodes = _joined(
        np.minimum(knots[:-1, None] + lengths[:, None] * t, knots[1:, None]), knots[1:-1], far
    )
    errors = lines.error(t)
    below = above = _joined(errors, np.maximum(errors[:-1, -1], errors[1:, 0]), outer)
    sag, depths = np.zeros(len(nodes)), np.zeros(len(lengths))
    if len(knots) > 2:
        bends = 2 * np.diff(np.diff(values * noise.y_scale) / shares) / (shares[1:] + shares[:-1])
        depths = _hidden_depths(abs(bends), shares, lines, noise.y_scale)
        sag = _joined(depths[:, None] * 4 * t * (1 - t), 0.0, 0 * far)
        above = UNBIASED * _joined(errors, np.minimum(errors[:-1, -1], errors[1:, 0]), outer)
        if bends @ (shares[1:] + shares[:-1]) > 0:
            sag, depths = -sag, -depths
        else:
            below, above = above, below
    reaches = np.array([below, above])
    below, above = noise.stretch(nodes, reaches) * reaches
    kept = np.append(True, np.diff(nodes) > 0)
    columns = (nodes, polyline(knots, values, nodes), below, above, sag)
    nodes, centre, below, above, sag = (column[kept] for column in columns)
    slope_errors = lines.unit * np.sqrt(lines.covariance[2]) / lengths
    return Band(knots, values, slope_errors, depths, nodes, centre, below, above, sag, *summary)


def _hidden_depths(bends: Floats, shares: Floats, lines: Lines, y_scale: float) -> Floats:
    """How far the truth may curve away under each piece, beyond the error of its line.

    That is half as much again as the fit's own bends suggest, unless the piece's inner rows would
    have shown it. It matters between doses, across gaps, and between a few very heavy rows.
    """
    beside = np.pad(bends, 1)
    suggested = np.maximum(beside[1:], beside[:-1]) * shares**2 / 8 / y_scale
    unseen = 1.5 * lines.hidden - 2 * lines.error(np.array([0.5]))[:, 0]
    return np.clip(unseen, 0, 1.5 * suggested)


def _joined(pieces: Floats, corners: Floats | float, beyond: Floats) -> Floats:
    """Values at all the nodes, from those on each piece, at the inner knots and beyond the ends."""
    inside = pieces[:, :-1].copy()
    inside[1:, 0] = corners
    return np.concatenate([beyond[:1], inside.ravel(), pieces[-1, -1:], beyond[1:]])


@lru_cache
def critical_value(level: float, freedom: float) -> float:
    """The table's value at any level, widened as Student's t widens the normal quantile."""
    normal = -ndtri((1 - np.array(list(CRITICAL))) / 2)
    tail = (1 - level) / 2
    ratio = np.interp(-ndtri(tail), normal, np.array(list(CRITICAL.values())) / normal)
    return float(-stdtrit(freedom, tail) * ratio)
