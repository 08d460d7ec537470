"""The heights that a plot of rows and curves shows, so that a few far rows flatten nothing."""

import numpy as np
from numpy.typing import NDArray

from riskbounds.verify.records import Series

FEWEST_ROWS = 10
REACH = 3  # Beyond the middle 80% of the rows and curves, in heights of that part.


def view(rows: Series, curves: list[Series]) -> tuple[float, float] | None:
    """The least and greatest height to show, or None if every row is to be shown.

    A curve is followed however steep it is, but not where it leaps to meet one row.
    """
    x, y = np.array([rows.x, rows.y], dtype=float)
    if len(y) < FEWEST_ROWS or not all(curve.x for curve in curves):
        return None
    heights = [np.interp(x, *np.array([curve.x, curve.y], dtype=float)) for curve in curves]
    if not np.isfinite([y, *heights]).all():
        return None
    bulk = np.quantile([y, *heights], [0.1, 0.9], axis=1)
    low, high = bulk.min(), bulk.max()
    reach, fitted = REACH * (high - low), np.append(heights, [low, high])
    bottom, top = -_followed(-fitted, -low, -high) - reach, _followed(fitted, high, low) + reach
    if not (reach > 0 and (y.min() < bottom or top < y.max())):
        return None
    ends = (part for curve in curves for part in (curve.y, curve.low, curve.high) if part)
    drawn = np.concatenate([y, *(np.array(part, dtype=float) for part in ends)])
    reached = np.append(y, fitted)
    reached = reached[(bottom <= reached) & (reached <= top)]
    low, high = reached.min(), reached.max()
    kept = drawn[(low - (high - low) / 4 <= drawn) & (drawn <= high + (high - low) / 4)]
    margin = 0.08 * np.ptp(kept)
    return kept.min() - margin, kept.max() + margin


def _followed(values: NDArray[np.float64], start: float, base: float) -> float:
    """The last value above `start` before a step that more than triples the height over `base`."""
    rising = np.sort(values[values >= start])
    leaps = np.flatnonzero(rising[1:] - base > 3 * (rising[:-1] - base))
    return float(rising[leaps[0] if len(leaps) else -1])
