"""Convex least squares by support reduction, on a design in standard form.

Each pass adds the best knot in every segment, solves on the hats, and drops knots until the fit
is convex again. For an increasing fit the first knot is a constraint too: without it, the first
piece is `flat`.
"""

import numpy as np

from riskbounds.estimators.convex.blocks import best_knots, block_table, fill_moments
from riskbounds.estimators.convex.hats import add, load, solve_hats, store, widen
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, knot_kernel, variable

# The data must lie this far below the fit, on average under a hat, to earn a knot. At the end
# the fit is then within a small multiple of it from the exact one, whatever n is.
ROUNDING = 4e-15
MOST_PASSES = 2000


@knot_kernel
def support_reduction(
    x: Floats, y: Floats, w: Floats, increasing: bool, knots: Indices
) -> tuple[Indices, Floats]:
    """The fit's knots and values, starting from `knots` at which y is convex; overwrites them."""
    n = len(x)
    bits = int(np.log2(n))
    shift = max(4, bits // 2 - 1)
    blocks = block_table(x, y, w, shift)

    values, table = np.empty(len(knots)), np.zeros((len(knots) - 1, 5))
    for k in range(len(knots)):
        values[k] = y[knots[k]]
    reach, idle, flat = variable(2), 0, variable(False)
    count, old_knots, old_values = len(knots), knots[:0], values
    for done in range(MOST_PASSES):
        fill_moments(x, y, w, blocks, shift, knots, table)
        count, flat = drop_knots(x, y, w, knots, table, values, increasing, flat, reach)
        # Dropping many knots at once could cycle, so late passes drop ever fewer.
        if _same_fit(old_knots, old_values, knots[:count], values):
            idle, reach = idle + 1, n
            if idle == 3:
                break
        elif done > 2 * bits + 9:
            reach = min(2 * reach, n)
        old_knots, old_values = knots[:count], values[:count]
        new = best_knots(x, y, w, blocks, shift, old_knots, old_values, flat, ROUNDING)
        if _count_new(new) == 0:
            break
        if new[0] == 0:
            new[0], flat = -1, False
        knots, table, values = _add_knots(x, knots, table, values, new)
        count = len(knots)
    return knots[:count], values[:count]


@kernel
def _count_new(new: Indices) -> int:
    count = 0
    for k in range(len(new)):
        count += new[k] >= 0
    return count


@kernel
def _same_fit(old_knots: Indices, old_values: Floats, knots: Indices, values: Floats) -> bool:
    if len(old_knots) != len(knots):
        return False
    for k in range(len(knots)):
        if old_knots[k] != knots[k] or abs(old_values[k] - values[k]) > ROUNDING:
            return False
    return True


@knot_kernel
def _add_knots(
    x: Floats, knots: Indices, table: Floats, values: Floats, new: Indices
) -> tuple[Indices, Floats, Floats]:
    """The same curve on more knots: segment k is split at new[k], unless that is −1.

    The moments of the halves are left zero.
    """
    count = len(new) + 1 + _count_new(new)
    more_knots, more_values = np.empty(count, np.int64), np.empty(count)
    more_table = np.zeros((count - 1, 5))
    m = variable(0)
    for k in range(len(new)):
        a, j, b = knots[k], new[k], knots[k + 1]
        more_knots[m], more_values[m] = a, values[k]
        if j < 0:
            store(more_table, m, load(table, k))
        else:
            m += 1
            more_knots[m] = j
            more_values[m] = values[k] + (values[k + 1] - values[k]) * (x[j] - x[a]) / (x[b] - x[a])
        m += 1
    more_knots[m], more_values[m] = knots[len(new)], values[len(new)]
    return more_knots, more_table, more_values


@kernel
def _step_to_zero(old: float, new: float) -> float:
    """How far from `old` towards `new` a constraint holds; 2 if it holds all the way."""
    old = max(old, 0.0)
    return old / (old - new) if new < 0 else 2.0


@kernel
def _bend(values: Floats, k: int, before: float, after: float) -> float:
    """The rise in slope at knot k, less rounding, times the lengths of its two segments."""
    rise = (values[k + 1] - values[k]) * before - (values[k] - values[k - 1]) * after
    return float(rise - ROUNDING / 4 * (before + after))


@knot_kernel
def drop_knots(
    x: Floats,
    y: Floats,
    w: Floats,
    knots: Indices,
    table: Floats,
    values: Floats,
    increasing: bool,
    flat: bool,
    reach: int,
) -> tuple[int, bool]:
    """Drop knots, in place, until least squares on the rest has the shape; return their number.

    `values` comes in with the shape and leaves as that solution. On the way from the one to the
    other, a knot goes if it straightens no later than any other within `reach` knots. With
    unlimited reach this is Lawson and Hanson's step, which always lowers the sum of squares.
    Distant knots barely interact, so a short reach does the same in far fewer solves.
    """
    count = len(knots)
    target, steps = np.empty(count), np.empty(count)
    while True:
        solve_hats(y, w, knots[:count], table, flat, target, steps)
        steps[0] = steps[count - 1] = 2.0
        if increasing and not flat:
            steps[0] = _step_to_zero(values[1] - values[0], target[1] - target[0])
        step = steps[0]
        for k in range(1, count - 1):
            before, after = x[knots[k]] - x[knots[k - 1]], x[knots[k + 1]] - x[knots[k]]
            old, new = _bend(values, k, before, after), _bend(target, k, before, after)
            if flat and k == 1:  # Without this knot the next piece is flat too, however long.
                old, new = values[2] - values[1], target[2] - target[1] - ROUNDING / 4
            steps[k] = _step_to_zero(old, new)
            step = min(step, steps[k])
        if not step <= 1:
            for k in range(count):
                values[k] = target[k]
            return count, flat

        kept, dropped = variable(0), False
        for k in range(count):
            # Of two neighbours a hair apart, each may look straight only beside the other.
            dropped = not dropped and steps[k] <= 1
            if dropped and steps[k] > step:
                dropped = reach < count
                if dropped:
                    for near in range(max(k - reach, 0), min(k + reach + 1, count)):
                        dropped &= steps[k] <= steps[near]
            if dropped and k == 0:
                flat = True
            elif dropped:
                left, middle, right = x[knots[kept - 1]], x[knots[k]], x[knots[k + 1]]
                first = widen(load(table, kept - 1), left, middle, left, right)
                store(
                    table, kept - 1, add(first, widen(load(table, k), middle, right, left, right))
                )
                continue
            knots[kept], values[kept] = knots[k], values[k] + step * (target[k] - values[k])
            if k < count - 1:
                store(table, kept, load(table, k))
            kept += 1
        count = kept
