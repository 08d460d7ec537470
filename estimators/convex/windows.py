"""Where support reduction starts, and how nearly convex data are solved a window at a time.

With very little noise a large share of the points are knots. The lower hull of the data is then
a close start, and distant knots do not interact. Each condition of optimality involves only the
two segments beside a knot, so fits to overlapping windows that share a segment join into the fit
to their union.
"""

import numpy as np

from riskbounds.estimators.convex.active_set import ROUNDING, support_reduction
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel

# Data that rise further than this above a chord are noisy, and their hull is no help.
QUIET = 1e-5
GLANCE = 16  # So many points mostly show that, and are too few to need compiled code.
# Both count corners of the hull.
WINDOW, OVERLAP = 1024, 64

Curve = tuple[Indices, Floats]


def active_set(x: Floats, y: Floats, w: Floats, increasing: bool) -> Curve:
    """The knots, as indices, and the values there, of the fit to two or more points."""
    corners, convex = _lower_hull(x[:GLANCE], y[:GLANCE])
    if len(corners):
        corners, convex = _lower_hull(x, y)
    if len(corners):
        fall = y[0] - y[corners].min() if increasing else 0.0
        if convex and fall == 0:
            return corners, y[corners]
        if fall < QUIET and (curve := _by_windows(x, y, w, increasing, corners)):
            return curve
    return support_reduction(x, y, w, increasing, np.array([0, len(x) - 1]))


def _by_windows(
    x: Floats, y: Floats, w: Floats, increasing: bool, corners: Indices
) -> Curve | None:
    """The fit, unless two neighbouring windows share no segment."""
    knots, values = np.empty(len(x), np.int64), np.empty(len(x))
    count = 0
    for first in range(0, max(len(corners) - OVERLAP, 1), WINDOW):
        start = corners[first : first + WINDOW + OVERLAP]
        rows = slice(start[0], start[-1] + 1)
        places, heights = support_reduction(
            x[rows], y[rows], w[rows], increasing and not first, start - start[0]
        )
        places += start[0]
        seam = _seam((knots[:count], values[:count]), (places, heights)) if first else (0, 0)
        if seam is None:
            return None
        old, new = seam
        count = old + len(places) - new
        knots[old:count], values[old:count] = places[new:], heights[new:]
    return knots[:count], values[:count]


def _seam(left: Curve, right: Curve) -> tuple[int, int] | None:
    """The position in each curve of the right end of a segment that they share."""
    start = int(left[0].searchsorted(right[0][0]))
    knots, values = left[0][start:], left[1][start:]
    match = right[0].searchsorted(knots)
    same = (right[0][match] == knots) & (abs(right[1][match] - values) <= ROUNDING / 4)
    (shared,) = (same[:-1] & same[1:] & (match[1:] == match[:-1] + 1)).nonzero()
    if not len(shared):
        return None
    end = shared[len(shared) // 2] + 1
    return start + end, match[end]


@kernel
def _lower_hull(x: Floats, y: Floats) -> tuple[Indices, bool]:
    """The hull's corners, and whether the data lie on it; no corners, in O(1), if noisy."""
    hull, top, convex = np.empty(min(len(x), 64), np.int64), 0, True
    hull[0] = 0
    for c in range(1, len(x)):
        while top > 0:
            a, b = hull[top - 1], hull[top]
            height = (y[b] - y[a]) * (x[c] - x[b]) - (y[c] - y[b]) * (x[b] - x[a])
            if height < -ROUNDING / 4 * (x[c] - x[a]):
                break
            if height > QUIET * (x[c] - x[a]):
                return hull[:0], False
            convex &= height <= ROUNDING * (x[c] - x[a])
            top -= 1
        top += 1
        if top == len(hull):
            short, hull = hull, np.empty(len(x), np.int64)
            for k in range(top):
                hull[k] = short[k]
        hull[top] = c
    for k in range(top):  # Many small steps can add up.
        a, c = hull[k], hull[k + 1]
        for b in range(a + 1, c):
            height = abs(y[a] + (y[c] - y[a]) * ((x[b] - x[a]) / (x[c] - x[a])) - y[b])
            if height > QUIET:
                return hull[:0], False
            convex &= height <= 4 * ROUNDING
    return hull[: top + 1], convex
