"""From a user's rows to the spline's posterior: its units, its knots, and the way back."""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.bayes_posterior import Posterior, posterior
from riskbounds.estimators.convex import ConvexFit
from riskbounds.estimators.inputs import Floats

FEWEST_INTERVALS = 48
# A hinge closer than this to an end, in units of the range of x, is lost in rounding.
MARGIN = 1e-12


class Spline(NamedTuple):
    """A posterior with its units: at `knots`, the user's curve is `line` + `unit`·f."""

    posterior: Posterior
    knots: Floats
    line: Floats
    unit: float


def build_spline(x: Floats, y: Floats, w: Floats, pilot: ConvexFit, sign: float) -> Spline:
    """The spline for sorted rows with precisions w of mean 1; `sign` is −1 if concave.

    `pilot` is their least-squares fit. It must leave a residual, and x must vary.
    """
    origin, span = x[0], x[-1] - x[0]
    level, height = y[0], np.ptp(y)
    t, z = (x - origin) / span, (y - level) / height
    noise = _spread((y - pilot.fitted) / height, w)
    t_mean, z_mean = w @ t / len(x), w @ z / len(x)
    centred = t - t_mean
    slope = (w * centred) @ z / ((w * centred) @ centred)
    z -= z_mean + slope * centred
    spread = _spread(z, w)
    z *= sign / spread

    signal = np.sqrt(len(x) * max((spread / noise) ** 2 - 1, 0))
    knots = _choose_knots(x, pilot.knots[1:-1], signal)
    places, first = np.unique((knots - origin) / span, return_index=True)
    most_active = 2 * len(pilot.knots) + 4
    line = level + height * (z_mean + slope * (places - t_mean))
    unit = float(sign * spread * height)
    return Spline(posterior(t, z, w, places, most_active), knots[first], line, unit)


def _spread(residuals: Floats, w: Floats) -> float:
    return float(np.sqrt(np.einsum("i,i,i", residuals, residuals, w) / len(w)))


def _choose_knots(x: Floats, corners: Floats, signal: float) -> Floats:
    """Quantiles of x and the pilot's corners, with more knots in any wide gap between them.

    `signal` is the size of the pilot's bend in standard errors. A kink can be located to about
    its reciprocal, so the grid is that fine. A curve with many corners needs less precision.
    """
    span = x[-1] - x[0]
    inner = x[(x - x[0] > MARGIN * span) & (x[-1] - x > MARGIN * span)]
    if len(inner) == 0:  # Two values of x say nothing about curvature.
        return x[[0, -1]]
    intervals = int(np.clip(3 * signal, FEWEST_INTERVALS, 512 if len(corners) < 40 else 256))
    chosen = np.append(_quantiles(x, intervals + 1)[1:-1], _quantiles(corners, 128))
    knots = np.unique(np.append(x[[0, -1]], chosen.clip(inner[0], inner[-1])))
    # The factor is irrational so that, on a regular design, rounding never decides a count.
    parts = np.ceil(np.diff(knots) / span * intervals / np.sqrt(5))
    filled: Floats = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), knots)
    return filled


def _quantiles(ordered: Floats, most: int) -> Floats:
    count = min(most, len(ordered))
    return ordered[np.arange(count) * (len(ordered) - 1) // max(count - 1, 1)]
