"""The few outlying rows without which a least-squares fit would lie outside its band."""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.band import Band, band_around
from riskbounds.estimators.convex.fit import ConvexFit, fit_rows
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.rows import Rows, arrange
from riskbounds.estimators.noise import Noise, estimate_noise

MOST_ROWS, TRIED = 5, 12
NEIGHBOURS = 10
# In standard deviations: how far off a row must look to be tried, and be to be named.
SUSPECT, OUTLYING = 2.0, 4.0


class Influence(NamedTuple):
    """Positions among the sorted rows, and the curve at the x where they move it most."""

    rows: Indices
    x: float
    with_rows: float
    without: float


def influential_rows(
    rows: Rows, fit: ConvexFit, noise: Noise, shape: str, monotone: str | None
) -> Influence | None:
    """Leave the suspects out together, so that none masks another, and clear those that then fit.

    The band and noise that judge them are those of the other rows, which they have not inflated.
    """
    suspects = _suspects(fit, noise.or_misfit(fit.knots, fit.values))
    while len(suspects) and len(rows.x) >= 3 * len(suspects) + 5:
        w = np.ones(len(rows.x)) if rows.w is None else rows.w.copy()
        w[suspects] = 0
        rest = arrange(rows.x, rows.y, w)
        refit = fit_rows(rest, shape, monotone, at=rows.x[suspects])
        other = band_around(refit.knots, refit.values, estimate_noise(rest))
        if len(refit.knots) == 1:
            return None
        x = rows.x[suspects]
        # The noise of the rest is zero if they lie on a curve of the shape.
        error = np.diff(_bounds(other, refit, x))[:, 0] / 4
        variance = other.variance(x) / other.variance.weighting(noise.w[suspects])
        spread = np.nan_to_num(other.noise_level) * np.sqrt(variance)
        outlying = abs(rows.y[suspects] - refit.fitted) > OUTLYING * np.hypot(spread, error)
        if outlying.all():
            places = np.union1d(fit.knots, x)
            ours, theirs = fit.predict(places), refit.predict(places)
            low, high = _bounds(other, refit, places).T
            if not ((ours < low) | (ours > high)).any():
                return None
            at = np.argmax(np.maximum(low - ours, ours - high))
            return Influence(suspects, places[at], ours[at], theirs[at])
        suspects = suspects[outlying]
    return None


def _bounds(band: Band, fit: ConvexFit, x: Floats) -> Floats:
    return (
        fit.predict(x).repeat(2).reshape(-1, 2) if np.isnan(band.noise_level) else band.interval(x)
    )


def _suspects(fit: ConvexFit, noise: Noise) -> Indices:
    """Rows that look far off, and could move the curve by a good part of its standard error."""
    x, knots, values = noise.x, fit.knots, fit.values
    if np.isnan(noise.level) or len(knots) == 1:
        return np.empty(0, np.int64)
    misses = noise.about(knots, values)
    if len(knots) > 2:  # A fit can follow an end row all the way, so continue the next piece to it.
        for end, inner, far in [(0, 1, 2), (-1, -2, -3)]:
            if np.sum(x[:3] < knots[1] if end == 0 else x[-3:] > knots[-2]) < 3:
                slope = (values[far] - values[inner]) / (knots[far] - knots[inner])
                reached = values[inner] + slope * (knots[end] - knots[inner])
                misses[end] += (values[end] - reached) * noise.y_scale
                misses[end] = np.clip(misses[end], -1e6, 1e6)  # The piece may be all but vertical.
    squares = misses * misses
    squares *= np.maximum(noise.w, noise.precision)  # An outlier inflates v around itself.
    far_off = np.flatnonzero(squares > SUSPECT**2 * noise.sigma_squared)
    if len(far_off) > TRIED:
        far_off = far_off[np.argpartition(-squares[far_off], TRIED)[:TRIED]]
    far_off = far_off[np.argsort(-squares[far_off])]
    shifts = {}
    for i in {0, len(x) - 1, *far_off}:
        reach = max(NEIGHBOURS, len(x) // 500)
        near = np.setdiff1d(
            np.arange(max(i - reach, 0), min(i + reach + 1, len(x))), far_off[:MOST_ROWS]
        )
        near = near[near != i]
        if len(near) < 3:
            continue
        level = np.average(misses[near], weights=noise.w[near])
        scatter = np.sqrt(np.mean(noise.w[near] * (misses[near] - level) ** 2)) + noise.rounding
        z = abs(misses[i] - level) * np.sqrt(noise.w[i]) / scatter
        # A row moves a line through m rows by up to 2z/√m of its standard error.
        piece = knots.searchsorted(x[i]).clip(1, len(knots) - 1)
        rows = slice(x.searchsorted(knots[piece - 1]), x.searchsorted(knots[piece], "right"))
        if z > OUTLYING:
            shifts[i] = 2 * z * np.sqrt(noise.w[i] / noise.w[rows].sum())
    largest = sorted(shifts, key=lambda i: -shifts[i])[:MOST_ROWS]
    # A value that many rows share, such as 1 among 0/1 outcomes, is no slip, however rare here.
    kept = [i for i in largest if shifts[i] > 1.5 and np.sum(noise.y == noise.y[i]) <= MOST_ROWS]
    return np.array(kept, np.int64)
