"""Convex functions with few pieces near a given one: the alpha that the upper bounds leave free."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.verify.engine.moments import Array

Indices = NDArray[np.intp]
# The price of so many pieces at so great a distance. It rises with both.
Cost = Callable[[int, float], float]

BLOCKS = 512


class Polygon(NamedTuple):
    """A convex function that is affine between its `corners`, and its distance from the target."""

    corners: Array
    distance: float

    @property
    def pieces(self) -> int:
        return len(self.corners) + 1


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


class Polygons:
    """The search near `convex`, on the increasing points x. Distances are from `target`.

    Cut the design into blocks. Any alpha with k pieces is affine on at most k runs of whole
    blocks, with one block between runs. The best such lines, free of the blocks between and of
    continuity, are no farther from `convex` than alpha is, and dynamic programming finds them.
    Their maximum is itself an alpha.
    """

    def __init__(self, x: Array, convex: Array, target: Array | None = None) -> None:
        self.x, self._centre = x, x.mean()
        u, f = x - self._centre, convex - convex.mean()
        self.f = f - u * (u @ f) / (u @ u) if u.any() else f  # A line changes no distance.
        self.target = self.f if target is None else target - convex + self.f
        starts = _block_starts(x, self.f)
        self._skip = int(len(starts) < len(x))  # Between single points, a knot needs no block.
        self._rss, self._intercept, self._slope = _line_fits(u, self.f, starts)
        # _best[k - 1][j] is the least sum of squares on blocks 0 to j - 1 with k runs, and
        # _origins[k - 1][j] starts the last of them.
        self._best, self._origins = [self._rss[0]], [np.zeros(len(starts) + 1, dtype=int)]
        self._built: dict[int, Polygon] = {}

    def floors(self, cost: Cost) -> list[float]:
        """For k = 1, 2, ..., while k may be best: no alpha with k pieces costs less at `convex`."""
        found: list[float] = []
        while not found or (cost(len(found) + 1, 0) < min(found) and len(found) < len(self._rss)):
            if len(found) == len(self._best):
                best, skip = self._best[-1], self._skip
                before = np.minimum(best, np.r_[np.full(skip, np.inf), best[: len(best) - skip]])
                totals = before[:, None] + self._rss
                self._origins.append(totals.argmin(axis=0))
                self._best.append(totals.min(axis=0))
            found.append(cost(len(found) + 1, (self._best[len(found)][-1] / len(self.x)) ** 0.5))
        return found

    def cheapest(self, cost: Cost) -> Polygon:
        """The best of the promising maxima of lines, and of `convex` itself."""
        promising = (np.argsort(self.floors(cost))[:4] + 1).tolist()
        self._built |= {k: self._of_lines(k) for k in promising if k not in self._built}
        candidates = [self._polygon(self.x[1:-1], self.f), *(self._built[k] for k in promising)]
        return min(candidates, key=lambda alpha: cost(alpha.pieces, alpha.distance))

    def _of_lines(self, runs: int) -> Polygon:
        lines, end = set(), len(self._rss) - 1
        for origin in self._origins[runs - 1 :: -1]:
            start = origin[end]
            lines.add((self._slope[start, end], self._intercept[start, end]))
            end = max(start - self._skip, 0)
        whole = [line for line in lines if np.isfinite(line).all()] or [(0.0, 0.0)]
        slope, intercept = np.array(sorted(whole)).T
        with np.errstate(divide="ignore"):
            crossings = np.unique(self._centre - np.diff(intercept) / np.diff(slope))
        corners = crossings[(self.x[0] < crossings) & (crossings < self.x[-1])]
        # Chords of a convex function are convex, wherever they end.
        ends = np.r_[self.x[0], corners, self.x[-1]]
        heights = (intercept + slope * (ends[:, None] - self._centre)).max(axis=1)
        return self._polygon(corners, np.interp(self.x, ends, heights))

    def _polygon(self, corners: Array, values: Array) -> Polygon:
        errors = values - self.target
        return Polygon(corners, float(errors @ errors / len(errors)) ** 0.5)
