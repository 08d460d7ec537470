"""From a user's rows to the spline's posterior: its units, its knots, and the way back."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtrit

from riskbounds.estimators.bayes.excess import Excess, excess_noise
from riskbounds.estimators.bayes.posterior import ROUNDING, Posterior, posterior
from riskbounds.estimators.bayes.prior import ARC_SLAB, Prior, arc_shapes
from riskbounds.estimators.convex.fit import ConvexFit
from riskbounds.estimators.core.controls import Terms
from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.sums import line
from riskbounds.estimators.noise import Noise

FEWEST_INTERVALS = 48
# A hinge closer than this to an end, in units of the range of x, is lost in rounding.
MARGIN = 1e-12
WINDOW = 9
FREEDOM_PER_KNOT = 20
# The prior has no arcs for a bend of more standard errors than this. An arc and a polygon of
# several kinks would be modes that chains seldom pass between.
STRONGEST_FOR_ARCS = 70


class Spline(NamedTuple):
    """A posterior with its units: at `knots`, the user's curve is `line` + `unit`·f.

    The noise level is `noise_unit`·σ. With the bends' coefficients at β, those of the
    controls are expected to change by `unit`·(1, β) @ `drift`. `excess` is the noise that
    its likelihood leaves out, if weights are not precisions.
    """

    posterior: Posterior
    knots: Floats
    line: Floats
    unit: float
    noise_unit: float
    drift: Floats
    excess: Excess | None


def build_spline(
    y: Floats,
    noise: Noise,
    pilot: ConvexFit,
    sign: float,
    flat_end: int | None,
    terms: Terms | None,
    prior_linear: float,
) -> Spline:
    """The spline for the sorted rows of `noise`, whose x must vary; `sign` is −1 if concave.

    `pilot` is their least-squares fit, weighted by precision. It must leave a residual.
    A monotone curve has its `flat_end` first (0) or last (−1).
    """
    x, typical = noise.x, noise.precision.mean()
    w = noise.precision / typical
    origin, span = x[0], x[-1] - x[0]
    level, height = y[0], np.ptp(y)
    t, z = (x - origin) / span, (y - level) / height
    misfit = _spread((y - pilot.fitted) / height, w)
    (intercept, slope), _ = line(t, z, w)
    z -= intercept + slope * t
    spread = max(_spread(z, w), misfit)
    if flat_end is not None:  # The constraint is on the whole slope.
        middle = float(np.average(t, weights=w))
        z, intercept, slope = z + slope * (t - middle), intercept + slope * middle, 0.0
    z *= sign / spread

    signal = np.sqrt(len(x) * max((spread / misfit) ** 2 - 1, 0) / noise.serial.inflation)
    knots = _choose_knots(x, pilot.knots[1:-1], signal)
    places, first = np.unique((knots - origin) / span, return_index=True)
    straight = level + height * (intercept + slope * places)
    unit = float(sign * spread * height)
    slab = _crowding(places)
    if len(pilot.knots) - 2 > WINDOW:
        slab *= _steepness(pilot.values / height, (pilot.knots - origin) / span, places, slab)
    kinks = len(places) - 2
    arcs = arc_shapes(places) if kinks and signal < STRONGEST_FOR_ARCS else np.empty((0, kinks))
    slab = np.append(slab[1:-1], np.full(len(arcs), ARC_SLAB))
    prior = Prior(slab, kinks, 2 * len(pilot.knots) + 4, prior_linear)
    p = posterior(t, z, w, places, arcs, prior, flat_end)
    drift = np.empty((len(p.pull) + 1, 0))
    if terms:
        p, drift = _without_controls(p, t, z, w, terms)
    excess = None if noise.trusted else excess_noise(p, t, noise)

    # The likelihood is that of independent rows, with the noise that a bend of the curve sees,
    # known as well as the noise model knows it. What the pilot leaves is thus not used twice.
    of_line, of_bends = _inflation(t, noise)
    if flat_end is not None:  # The slope is then sampled with the bends.
        of_bends = max(of_bends, of_line[1, 1])
    freedom = noise.freedom
    if noise.groups:
        # The pilot's corners follow single rows, which can be far more precise than groups are. So
        # they must not outweigh the evidence on σ, and Student's factor stands in for its doubt.
        freedom = max(freedom, FREEDOM_PER_KNOT * len(pilot.knots))
        of_bends *= (stdtrit(noise.freedom, 0.975) / stdtrit(freedom, 0.975)) ** 2
    noise_unit = abs(unit) * float(np.sqrt(typical / of_bends))
    explained = max(p.squares - len(x) * (misfit / spread) ** 2, ROUNDING * p.squares)
    p = p._replace(
        squares=explained + freedom * (noise.level / noise_unit) ** 2,
        dof=freedom + 1.5 * (len(pilot.knots) - 2) + (flat_end is not None),
        lines=np.linalg.cholesky(of_line / of_bends).T @ p.lines,
    )
    return Spline(p, knots[first], straight, unit, noise_unit, drift, excess)


def _without_controls(
    p: Posterior, t: Floats, z: Floats, w: Floats, terms: Terms
) -> tuple[Posterior, Floats]:
    """The posterior with the controls integrated out, as the line is; and their `drift`."""
    cross = Terms.hats(p.knots, t).cross(w, terms)
    along = p.lines @ cross
    root = np.linalg.cholesky(terms.cross(w, terms) - along.T @ along)
    # z has had its line taken off, as the bends have.
    parts = np.linalg.solve(root, np.column_stack([terms.totals(w * z), -(p.bends @ cross).T]))
    of_y, of_bends = parts[:, 0], -parts[:, 1:]
    gram, pull = p.gram - of_bends.T @ of_bends, p.pull - of_y @ of_bends
    p = p._replace(gram=gram, pull=pull, squares=p.squares - float(of_y @ of_y))
    return p, np.linalg.solve(root.T, parts).T


def _inflation(t: Floats, noise: Noise) -> tuple[Floats, float]:
    """How correlation inflates the covariance of the line, and the variance of a broad bend."""
    if not noise.groups:
        return noise.serial.inflation * np.diag([noise.serial.memory, 1]), noise.serial.inflation
    root, rank = np.sqrt(noise.own_precision), t.searchsorted(t) / len(t)
    basis, triangle = np.linalg.qr((root * np.array([t**0, t, rank**2, rank**3])).T)
    sizes = np.diag(triangle)
    inflation = noise.inflation(basis.T * np.sign(sizes)[:, None] * root)
    bends = np.diag(inflation)[2:][abs(sizes[2:]) > 1e-8 * abs(sizes[0])]
    return inflation[:2, :2] + 1e-9 * np.eye(2), float(bends.max(initial=1e-9) if len(bends) else 1)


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


def _crowding(places: Floats) -> Floats:
    """How densely the knots lie, as seen from each: 1 on an even grid.

    Where a skewed design crowds the knots, a bend that the data can see is a large change of slope.
    """
    rank, t = np.linspace(0, 1, len(places))[1:-1], places[1:-1]
    return np.concatenate([[1.0], rank**2 / t + (1 - rank) ** 2 / (1 - t), [1.0]])


def _steepness(values: Floats, corners: Floats, places: Floats, crowding: Floats) -> Floats:
    """A factor for slabs where the pilot's changes of slope are of another order than elsewhere.

    On 1/x they span many decades, and no single scale suits them all. A running median ignores
    lone kinks, and the first factor of e is taken for noise, so for most data this is 1.
    """
    gaps = np.maximum(np.diff(corners), MARGIN)
    changes = abs(np.diff(np.diff(values) / gaps)) / np.interp(corners[1:-1], places, crowding)
    sizes = np.median(sliding_window_view(np.log(changes + MARGIN), WINDOW), axis=1)
    sizes -= np.median(sizes)
    middles = corners[1 + WINDOW // 2 :][: len(sizes)]
    factor: Floats = np.exp(np.interp(places, middles, sizes - sizes.clip(-1, 1)))
    return factor
