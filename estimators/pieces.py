"""The standard errors of a straight line through the rows on each piece of a fit."""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import vector_kernel
from riskbounds.estimators.noise import Noise


class Lines(NamedTuple):
    """For each piece, scaled to [0, 1] and with the rows at both its ends, in units of `unit`.

    `covariance` has three rows: the variance of the line's level at the rows' `centre`, its
    covariance with the slope, and the slope's variance. `hidden` is the standard error of the
    depth of a parabola under the piece.
    """

    centre: Floats
    covariance: Floats
    hidden: Floats
    unit: float

    def error(self, t: Floats, pieces: list[int] | slice = slice(None)) -> Floats:
        """The standard error of these pieces' lines, at a row of places t for each."""
        d = t - self.centre[pieces, None]
        level, cross, slope = self.covariance[:, pieces, None]
        errors: Floats = self.unit * np.sqrt(np.maximum(level + d * (2 * cross + d * slope), 0))
        return errors


def piece_lines(knots: Floats, noise: Noise) -> Lines:
    """The sandwich covariance of each piece's weighted line. One knot counts as one flat piece."""
    if len(knots) == 1:
        knots = np.append(knots, np.inf)
    starts, stops = noise.x.searchsorted(knots[:-1]), noise.x.searchsorted(knots[1:], "right")
    sums = _piece_sums(knots, starts, stops, noise.x, noise.w, noise.own_precision)
    centre, total, spread, inside = sums[:4]
    counts = stops - starts
    of_level, of_slope = noise.serial.over(counts, len(noise.x))
    scatter = sums[4:] * [of_level, np.sqrt(of_level * of_slope), of_slope]
    if noise.groups or noise.offsets is not None:
        pieces = np.arange(len(counts)).repeat(counts)
        rows = np.arange(len(pieces)) + (starts - counts.cumsum() + counts)[pieces]
        d = (noise.x[rows] - knots[pieces]) / np.diff(knots)[pieces] - centre[pieces]
    if groups := noise.groups:

        def by_group(errors: Floats) -> Floats:
            a, b = (groups.totals(errors[rows] * part, pieces, rows) for part in (1, d))
            return np.array([(u * v).sum(axis=0) for u, v in [(a, a), (a, b), (b, b)]])

        errors = noise.w / np.sqrt(noise.own_precision)
        seen = by_group(noise.w * noise.residuals) / noise.sigma_squared
        worth = np.clip(sums[4] ** 2 / by_group(errors**2)[0] - 2, 0, groups.freedom)
        scatter = groups.blend(scatter, by_group(errors), seen, worth)
    if noise.offsets is not None:
        shared = (noise.w * noise.offsets.values)[rows]
        a, b = np.bincount(pieces, shared), np.bincount(pieces, shared * d)
        scatter += [a * a, a * b, b * b]
    spread = np.where(spread > 0, spread, np.inf)
    covariance = scatter / np.array([total**2, total * spread, spread**2])
    hidden = noise.level * np.sqrt(of_slope / np.maximum(inside, 1e-200))
    return Lines(centre, covariance, hidden, noise.level)


@vector_kernel
def _piece_sums(
    knots: Floats, starts: Indices, stops: Indices, x: Floats, w: Floats, precision: Floats
) -> Floats:
    """For each piece: its rows' centre, weight and spread, the information on a parabola under it,
    and the three sums in the middle of the sandwich."""
    sums = np.empty((7, len(starts)))
    for k in range(len(starts)):
        rows = range(np.uint64(starts[k]), np.uint64(stops[k]))
        left, length = knots[k], knots[k + 1] - knots[k]
        total = centre = 0.0
        for i in rows:
            total += w[i]
            centre += w[i] * ((x[i] - left) / length)
        centre /= total
        spread = level = cross = slope = inside = 0.0
        for i in rows:
            t = (x[i] - left) / length
            d, noise = t - centre, w[i] * (w[i] / precision[i])
            spread += w[i] * d * d
            inside += precision[i] * (4 * t * (1 - t)) ** 2
            level += noise
            cross += noise * d
            slope += noise * d * d
        sums[0, k], sums[1, k], sums[2, k], sums[3, k] = centre, total, spread, inside
        sums[4, k], sums[5, k], sums[6, k] = level, cross, slope
    return sums
