"""The Gibbs sampler's one move of the curve: exchange a bump for another, or for none.

A bump gives a bend the coefficient α, and takes from a few active bends, its anchors, the shares
that make up for it best. So a kink can replace an arc, or join one, while the curve hardly changes.

Along a bump the posterior is a truncated normal. α is proposed once from a close envelope and
accepted by Metropolis' rule, so there is no loop that a singular Gram matrix could hold up.
"""

import math

import numpy as np
from numpy.random import Generator

from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel

# The rows that follow the Gram matrix in a chain's table. RATE is the reciprocal of a slab's mean,
# and LEVEL is that before τ and the tilt. They share one array, since numba counts the references
# to each array in every call.
PULL, LEVEL, RATE, BETA = range(-4, 0)
NONE = -1  # In place of a bend: no bump.
TINY = 1e-300  # Rounding must not switch an active bend off.
RIDGE = 1e-11  # Keeps the shares finite where anchors are collinear.
UNIFORM, NORMAL, EXPONENTIAL = range(3)

Line = tuple[float, float, float, float]  # The log density pull·α − curvature·α²/2, low < α < high.
Envelope = tuple[int, float, float]  # The family, origin and signed rate of α's proposal.


@kernel
def exchange(
    table: Floats,
    active: Indices,
    moved: Indices,
    work: Floats,
    precision: float,
    log_odds: float,
    rng: Generator,
) -> bool:
    """Try the move, whose odds from the choice of bends are exp(log_odds).

    `moved` lists the anchors, the old bend and the new one.
    """
    anchors = len(moved) - 2
    old, new = moved[anchors], moved[anchors + 1]
    before = table[BETA, old] if old != NONE else 0.0
    was, will = _lines(table, active, moved, work, precision, before)
    alpha, odds = 0.0, 1.0
    if new != NONE:
        envelope = _envelope(will)
        alpha = _propose(envelope, rng)
        exponent, divisor = _weight(will, envelope, alpha)
        log_odds += exponent
        odds *= (table[RATE, new] if new != old else 1.0) / divisor
    if old != NONE:
        exponent, divisor = _weight(was, _envelope(was), before)
        log_odds -= exponent
        odds /= (table[RATE, old] if new != old else 1.0) / divisor
    accepted = will[2] <= alpha < will[3] and rng.random() < odds * math.exp(log_odds)
    if accepted:
        for p in range(anchors):
            change = before * work[p, anchors] - alpha * work[p, anchors + 1]
            table[BETA, moved[p]] = max(table[BETA, moved[p]] + change, TINY)
        if old != NONE:
            table[BETA, old] = 0.0
        if new != NONE:
            table[BETA, new] = max(alpha, TINY)
    return accepted


@vector_kernel
def _lines(
    table: Floats,
    active: Indices,
    moved: Indices,
    work: Floats,
    precision: float,
    before: float,
) -> tuple[Line, Line]:
    """The density along the old bump and along the new one, from the curve with neither.

    The shares are left in `work`, in the anchors' rows and the two bends' columns.
    """
    # Unsigned indices spare numba its test for negative ones.
    size, one = np.uint64(len(moved)), np.uint64(1)
    old, new = size - one - one, size - one
    pull, ridge = size, size + one
    for p in range(size):
        i = np.uint64(max(moved[p], 0))
        rest, rate = table[PULL, i], table[RATE, i]
        for q in range(np.uint64(len(active))):
            j = np.uint64(active[q])
            rest -= table[i, j] * table[BETA, j]
        for q in range(size):
            work[p, q] = precision * table[i, np.uint64(max(moved[q], 0))]
        work[p, pull], work[p, ridge] = precision * rest - rate, rate**2 + RIDGE * work[p, p]
    for p in range(old):  # Ridge regression on the anchors, by Gauss-Jordan elimination.
        inverse = 1 / (work[p, p] + work[p, ridge])
        for q in range(p + one, ridge):
            work[p, q] *= inverse
        for row in range(size):
            if row != p:
                factor = work[row, p]
                for q in range(p + one, ridge):
                    work[row, q] -= factor * work[p, q]
    old_old, old_new, new_new = work[old, old], work[old, new], work[new, new]
    was = will = (0.0, np.inf)
    for p in range(old):  # The ridge chose the shares, but is no part of the density.
        old_share, new_share = work[p, old], work[p, new] if moved[new] != NONE else 0.0
        old_old -= work[p, ridge] * old_share * old_share
        old_new -= work[p, ridge] * old_share * new_share
        new_new -= work[p, ridge] * new_share * new_share
        spare = table[BETA, moved[p]] + before * old_share
        was, will = _within(was, spare, old_share), _within(will, spare, new_share)
    return (
        (max(old_old, 0.0), work[old, pull] + before * old_old, was[0], was[1]),
        (max(new_new, 0.0), work[new, pull] + before * old_new, will[0], will[1]),
    )


@kernel
def _within(limits: tuple[float, float], spare: float, share: float) -> tuple[float, float]:
    """The limits on α, narrowed so that spare − α·share is positive."""
    low, high = limits
    if share > 0:
        return low, min(high, spare / share)
    if share < 0:
        return max(low, spare / share), high
    return low, high if spare > 0 else low


@kernel
def _envelope(line: Line) -> Envelope:
    curvature, pull, low, high = line
    root = math.sqrt(curvature)
    if pull <= curvature * low:
        family, origin, rate = EXPONENTIAL, low, curvature * low - pull + 0.7 * root
    elif pull >= curvature * high:
        family, origin, rate = EXPONENTIAL, high, curvature * high - pull - 0.7 * root
    else:
        family, origin, rate = NORMAL, pull / curvature, root
    if abs(rate) * (high - low) < 2:
        return UNIFORM, low, 1 / (high - low)
    return family, origin, rate


@kernel
def _propose(envelope: Envelope, rng: Generator) -> float:
    family, origin, rate = envelope
    if family == UNIFORM:
        return origin + rng.random() / rate
    if family == NORMAL:
        return origin + rng.standard_normal() / rate
    return origin + rng.standard_exponential() / rate


@kernel
def _weight(line: Line, envelope: Envelope, alpha: float) -> tuple[float, float]:
    """The density over the proposal's at α, as exp(first) / second."""
    curvature, pull, _, _ = line
    family, origin, rate = envelope
    exponent, z = alpha * (pull - curvature * alpha / 2), (alpha - origin) * rate
    if family == NORMAL:
        return exponent + z * z / 2, rate / math.sqrt(2 * math.pi)
    return exponent + z * (family == EXPONENTIAL), abs(rate)
