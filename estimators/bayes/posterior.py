"""The spline's posterior, reduced to what both samplers need. Nothing in it grows with n.

x is scaled to [0, 1]. y has its least-squares line taken off and is scaled to unit spread, with
the sign that makes the curve convex. Then, with the bends hⱼ and the law of β that `prior` gives,

    f(x) = a + bx + Σ βⱼhⱼ(x),   yᵢ ~ N(f(xᵢ), σ²/wᵢ),   p(a, b, σ) ∝ 1/σ.

A monotone curve keeps its line in y, and has a slope of the right sign at its flatter end.
"""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.bayes.prior import Prior
from riskbounds.estimators.convex.hats import PP, PQ, PY, QQ, QY, point_moments, store
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel

# The sum of squares is a difference of large terms. This share of it keeps σ above its rounding.
ROUNDING = 1e-12


class Trace(NamedTuple):
    """Draws, indexed first by chain and draw. `line` holds the two standard normals z."""

    beta: Floats
    line: Floats
    sigma: Floats
    tau: Floats
    tilt: Floats
    divergences: int = 0

    def thinned_and(self, later: "Trace") -> "Trace":
        """Every second draw of this trace, followed by the later one."""
        pairs = zip(self[:-1], later[:-1], strict=True)
        beta, line, sigma, tau, tilt = (np.hstack([old[:, 1::2], new]) for old, new in pairs)
        return Trace(beta, line, sigma, tau, tilt, self.divergences + later.divergences)


class Posterior(NamedTuple):
    """The marginal density of (β, σ) is the prior times σ^(−dof)·exp(−RSS(β)/2σ²), where

        RSS(β) = squares − 2·pull·β + β·gram·β.

    β is the slope at a monotone curve's `flat_end`, or else 0, and then the prior's coefficients.
    At the knots, which run from 0 to 1, f is β @ bends + σ·z @ lines, with z ~ N(0, I₂).
    """

    knots: Floats
    prior: Prior
    gram: Floats
    pull: Floats
    squares: float
    dof: float
    bends: Floats
    lines: Floats
    flat_end: int | None = None

    def curves(self, trace: Trace) -> Floats:
        """Draws of f at the knots."""
        coefficients = np.concatenate([trace.beta, trace.sigma[..., None] * trace.line], axis=-1)
        curves: Floats = coefficients @ np.vstack([self.bends, self.lines])
        return curves

    def shrinkage(self, trace: Trace) -> Floats:
        """What the posterior mean would gain at each knot if its residuals were added to y.

        To first order that is the covariance of f with the residuals' score. It estimates how far
        the prior has pulled the curve from the data.
        """
        beta = trace.beta.reshape(-1, len(self.pull))
        mean = beta.mean(axis=0)
        centred = beta - mean
        score = centred @ (self.pull - self.gram @ mean) / trace.sigma.ravel() ** 2
        gain: Floats = score @ centred @ self.bends / len(beta)
        return gain


def posterior(
    x: Floats,
    y: Floats,
    w: Floats,
    knots: Floats,
    arcs: Floats,
    prior: Prior,
    flat_end: int | None = None,
) -> Posterior:
    """The posterior given rows sorted by x, which runs from 0 to 1.

    `arcs` holds their changes of slope at the inner knots.
    """
    cells = _cell_moments(x, y, w, knots, np.searchsorted(x, knots))
    diagonal = np.append(cells[:, PP], 0.0) + np.append(0.0, cells[:, QQ])
    response = np.append(cells[:, PY], 0.0) + np.append(0.0, cells[:, QY])

    def weigh(values: Floats) -> Floats:
        """weigh(f) @ g is Σ wᵢf(xᵢ)g(xᵢ), for functions given by their values at the knots."""
        weighed: Floats = values * diagonal
        weighed[..., 1:] += values[..., :-1] * cells[:, PQ]
        weighed[..., :-1] += values[..., 1:] * cells[:, PQ]
        return weighed

    mass = weigh(np.ones(len(knots)))
    centred = knots - mass @ knots / mass.sum()
    lines = np.array([np.ones(len(knots)), centred])
    lines /= np.sqrt((weigh(lines) * lines).sum(axis=1, keepdims=True))
    if flat_end is None:
        # (x − t)₊ and (t − x)₊ differ by a line. The smaller loses fewer digits as that is removed.
        hinges = np.maximum((knots - knots[:, None]) * np.where(centred > 0, 1, -1)[:, None], 0)
        hinges[[0, -1]] = 0
    else:
        hinges = np.maximum((knots - knots[:, None]) * (1 if flat_end == 0 else -1), 0)
        lines[1] = 0
    bends = np.vstack([hinges[flat_end or 0], hinges[1:-1], arcs @ hinges[1:-1]])
    bends -= bends @ weigh(lines).T @ lines
    gram = weigh(bends) @ bends.T
    squares = (w @ y**2 - np.sum((lines @ response) ** 2)) * (1 + ROUNDING)
    return Posterior(
        knots,
        prior,
        (gram + gram.T) / 2,
        bends @ response,
        float(squares),
        len(x) - (2.0 if flat_end is None else 1.0),
        bends,
        lines,
        flat_end,
    )


@kernel
def _cell_moments(x: Floats, y: Floats, w: Floats, knots: Floats, starts: Indices) -> Floats:
    cells = np.empty((len(knots) - 1, QY + 1))
    for k in range(len(cells)):
        stop = starts[k + 1] if k + 1 < len(cells) else len(x)
        store(cells, k, point_moments(x, y, w, starts[k], stop, knots[k], knots[k + 1]))
    return cells
