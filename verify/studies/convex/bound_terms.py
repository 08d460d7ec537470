"""What the upper bounds need to know of a convex truth on a design."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.proofs import Formula, value_of
from riskbounds.proofs.sources.convex import bounds
from riskbounds.proofs.sources.convex import notation as paper
from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.problems import GAPS, Regression

Indices = NDArray[np.intp]

BLOCKS = 512
_DISTANCE = bounds.approximation.base


class BoundTerms(NamedTuple):
    """`distance` is the paper's L(phi_0). The infimum over alpha lies between `low` and `high`."""

    n: int
    sigma: float
    c1: float
    distance: float
    low: float
    high: float

    def bound(self, formula: Formula, infimum: float | None = None) -> float:
        """A formula of the paper's `bounds`; by default at the infimum's upper end."""
        values = {paper.n: self.n, paper.sigma: self.sigma, paper.c1: self.c1}
        values[paper.R] = max(1.0, self.distance)
        values[bounds.infimum] = self.high if infimum is None else infimum
        return value_of(formula, values)

    def bracket(self, bound: Formula) -> tuple[float, float]:
        return self.bound(bound, self.low), self.bound(bound, self.high)

    def shown(self) -> dict[str, float]:
        return {
            "𝔏(φ₀)": self.distance,
            "Infimum, at least": self.low,
            "Infimum, at most": self.high,
        }


def _block_starts(x: Array, f: Array) -> Indices:
    """Short blocks where the best knots lie close: their density is the curvature to the 2/5."""
    if len(x) <= BLOCKS:
        return np.arange(len(x))
    density = np.r_[0, np.abs(np.diff(np.diff(f) / np.diff(x))) ** 0.4, 0]
    share = np.cumsum(density + (density.mean() or 1) / 4)
    return np.unique(np.searchsorted(share, np.arange(BLOCKS) * share[-1] / BLOCKS))


def _line_fits(x: Array, f: Array, starts: Indices) -> tuple[Array, Array, Array]:
    """Residual sum of squares, intercept and slope of the best line on blocks i to j - 1."""
    columns = (np.ones_like(x), x, f, x * x, x * f, f * f)
    sums = [np.r_[0, np.add.reduceat(column, starts).cumsum()] for column in columns]
    count, sx, sf, sxx, sxf, sff = (s[None, :] - s[:, None] for s in sums)
    with np.errstate(all="ignore"):
        spread, joint = sxx - sx * sx / count, sxf - sx * sf / count
        slope = np.where(count > 1, joint / spread, 0)
        rss = np.maximum(sff - sf * sf / count - slope * joint, 0)
        intercept = (sf - slope * sx) / count
    rss = np.where(count > 2, rss, np.where(count >= 0, 0, np.inf))
    return rss, np.where(count > 1, intercept, -np.inf), slope


def bound_terms(x: Array, convex: Array, sigma: float, c1: float) -> BoundTerms:
    """Bracket the least of l^2(phi_0, alpha) + sigma^2 k^(5/4) / n over piecewise affine alpha.

    Cut the design into blocks. Any alpha with k pieces is affine on at most k runs of whole
    blocks, with one block between runs. The best such lines, free of the blocks between and of
    continuity, cost no more than alpha: that is the lower end, found by dynamic programming. The
    maximum of those lines is itself an alpha, and gives the upper end.
    """
    n = len(x)
    x = x - x.mean()
    f = convex - convex.mean()
    f = f - x * (x @ f) / (x @ x) if n > 1 else f  # Taking a line off changes no distance.
    starts = _block_starts(x, f)
    blocks = len(starts)
    skip = int(blocks < n)  # Between single points, a knot needs no block of its own.
    rss, intercept, slope = _line_fits(x, f, starts)

    def cost(pieces: int, squares: float) -> float:
        values = {paper.k: pieces, paper.n: n, paper.sigma: sigma}
        return value_of(bounds.trade_off, values | {_DISTANCE: (squares / n) ** 0.5})

    # best[j] is the least cost of blocks 0 to j - 1 with k runs; origins[k - 1][j] starts the last.
    best, origins = rss[0], [np.zeros(blocks + 1, dtype=int)]
    lows = [cost(1, best[-1])]
    while cost(len(lows) + 1, 0) < min(lows):
        before = np.minimum(best, np.r_[np.full(skip, np.inf), best[: blocks + 1 - skip]])
        totals = before[:, None] + rss
        origins.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
        lows.append(cost(len(lows) + 1, best[-1]))

    high = min(lows[0], cost(max(n - 1, 1), 0))
    for pieces in np.argsort(lows)[:4] + 1:
        alpha, end = np.full(n, -np.inf), blocks
        for origin in origins[pieces - 1 :: -1]:
            start = origin[end]
            np.maximum(alpha, intercept[start, end] + slope[start, end] * x, out=alpha)
            end = max(start - skip, 0)
        high = min(high, cost(pieces, float(np.sum((alpha - f) ** 2))))
    return BoundTerms(n, sigma, c1, float(np.sqrt(f @ f / n)), min(*lows, high), high)


@cache
def terms_of(problem: Regression, n: int) -> BoundTerms:
    x, _, convex = problem.on_design(n)
    return bound_terms(x, convex, problem.sigma, GAPS[problem.design][0])
