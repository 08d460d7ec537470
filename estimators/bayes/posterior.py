"""The spline's posterior, reduced to what both samplers need. Nothing in it grows with n.

x is scaled to [0, 1]. y has its least-squares line taken off and is scaled to unit spread, with
the sign that makes the curve convex. Then, for hinges at the inner knots t₁ < ... < t_J,

    f(x) = a + bx + Σ βⱼ(x − tⱼ)₊,   yᵢ ~ N(f(xᵢ), σ²/wᵢ),   p(a, b, σ) ∝ 1/σ,
    βⱼ = 0 with probability 1 − λ/J, and otherwise exponential with mean τ·slabⱼ·e^(tilt·rⱼ),
    τ ~ half-Cauchy(SCALE),   tilt ~ N(0, TILT²),   log λ uniform from 0 to a cut-off.

rⱼ is the knot's rank, from −½ to ½. If no knot is active, one is made so. The chance of k of them
falls only like 1/k, so many small hinges can make a smooth curve. But with probability
`prior_linear`, τ is 0 and the curve is a line.
A monotone curve keeps its line in y, and has a slope of the right sign at its flatter end.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.convex.hats import PP, PQ, PY, QQ, QY, point_moments, store
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel

SCALE = 1.5
TILT = 3.0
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

    @property
    def active(self) -> Indices:
        """The number of active knots in each draw."""
        return np.asarray(np.count_nonzero(self.beta[..., 1:-1], axis=-1))

    def thinned_and(self, later: "Trace") -> "Trace":
        """Every second draw of this trace, followed by the later one."""
        pairs = zip(self[:-1], later[:-1], strict=True)
        beta, line, sigma, tau, tilt = (np.hstack([old[:, 1::2], new]) for old, new in pairs)
        return Trace(beta, line, sigma, tau, tilt, self.divergences + later.divergences)


class Posterior(NamedTuple):
    """The marginal density of (β, σ) is the prior times σ^(−dof)·exp(−RSS(β)/2σ²), where

        RSS(β) = squares − 2·pull·β + β·gram·β.

    Arrays have an entry for each knot. The first and last knots are 0 and 1,
    where a hinge is a line. Their rows are zero, but for a monotone curve's `flat_end`, whose
    β is the slope there. At the knots, f is β @ hinges + σ·z @ lines, with z ~ N(0, I₂).
    """

    knots: Floats
    slab: Floats
    most_active: float
    gram: Floats
    pull: Floats
    squares: float
    dof: float
    hinges: Floats
    lines: Floats
    flat_end: int | None = None
    prior_linear: float = 0.5
    scale: float = SCALE

    def prior_draws(self, size: int, rng: np.random.Generator) -> Floats:
        """Draws of the inner knots' β from the prior."""
        knots = len(self.knots)
        chances = rng.random((size, knots - 2))
        limits = self.most_active ** rng.random((size, 1)) / max(knots - 2, 1)
        active = (chances < limits) | (chances == chances.min(axis=1, keepdims=True, initial=1))
        active = np.pad(active & (rng.random((size, 1)) >= self.prior_linear), ((0, 0), (1, 1)))
        tilted = np.exp(rng.normal(0, TILT, (size, 1)) * np.linspace(-0.5, 0.5, knots))
        tau = self.scale * abs(rng.standard_cauchy((size, 1)))
        return np.asarray(active * rng.exponential(tau * tilted * self.slab))

    def log_prior(self) -> Floats:
        """For k = 0, ..., J: the log probability of one set of k knots."""
        bent = _log_subset_prior(len(self.knots) - 2, self.most_active)
        return np.append(math.log(self.prior_linear), math.log1p(-self.prior_linear) + bent)

    def curves(self, trace: Trace) -> Floats:
        """Draws of f at the knots."""
        coefficients = np.concatenate([trace.beta, trace.sigma[..., None] * trace.line], axis=-1)
        curves: Floats = coefficients @ np.vstack([self.hinges, self.lines])
        return curves

    def shrinkage(self, trace: Trace) -> Floats:
        """What the posterior mean would gain at each knot if its residuals were added to y.

        To first order that is the covariance of f with the residuals' score. It estimates how far
        the prior has pulled the curve from the data.
        """
        beta = trace.beta.reshape(-1, len(self.knots))
        mean = beta.mean(axis=0)
        centred = beta - mean
        score = centred @ (self.pull - self.gram @ mean) / trace.sigma.ravel() ** 2
        gain: Floats = score @ centred @ self.hinges / len(beta)
        return gain


def posterior(
    x: Floats,
    y: Floats,
    w: Floats,
    knots: Floats,
    slab: Floats,
    most_active: float,
    flat_end: int | None = None,
) -> Posterior:
    """The posterior given rows sorted by x, which runs from 0 to 1."""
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
    hinges -= hinges @ weigh(lines).T @ lines
    gram = weigh(hinges) @ hinges.T
    squares = (w @ y**2 - np.sum((lines @ response) ** 2)) * (1 + ROUNDING)
    return Posterior(
        knots,
        slab,
        float(min(most_active, len(knots) - 2)),
        (gram + gram.T) / 2,
        hinges @ response,
        float(squares),
        len(x) - (2.0 if flat_end is None else 1.0),
        hinges,
        lines,
        flat_end,
    )


@lru_cache(maxsize=256)
def _log_subset_prior(inner: int, most_active: float) -> Floats:
    """`log_prior` for k = 1, ..., inner, given that the curve is no line."""
    if inner < 2:
        return np.zeros(inner)
    nodes, weights = _quadrature()
    p, k = most_active**nodes / inner, np.arange(inner + 1)[:, None]
    terms = k * np.log(p) + (inner - k) * np.log1p(-p) + np.log(weights)
    log_prior: Floats = np.logaddexp.reduce(terms, axis=1)
    log_prior[1] = np.logaddexp(log_prior[1], log_prior[0] - math.log(inner))
    return log_prior[1:]


@lru_cache
def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(96)
    return (nodes + 1) / 2, weights / 2


@kernel
def _cell_moments(x: Floats, y: Floats, w: Floats, knots: Floats, starts: Indices) -> Floats:
    cells = np.empty((len(knots) - 1, QY + 1))
    for k in range(len(cells)):
        stop = starts[k + 1] if k + 1 < len(cells) else len(x)
        store(cells, k, point_moments(x, y, w, starts[k], stop, knots[k], knots[k + 1]))
    return cells
