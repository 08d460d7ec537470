"""The Gibbs sampler's one move of the curve: exchange a bump for another, or for none.

A bump gives a knot the coefficient α, and takes that slope from an active knot on each side, its
anchors, so that the curve changes only between them. The two ends are always active, and have
slope to spare, since the line is integrated out. So with both ends as anchors a bump changes one
coefficient, with one end it shifts slope between two knots, and otherwise it is local to three.
Only the flat end of a monotone curve has a slope that can run out.

Along a bump the posterior is a truncated normal. α is proposed once from a close envelope and
accepted by Metropolis' rule, so there is no loop that a singular Gram matrix could hold up.
"""

import math

import numpy as np
from numpy.random import Generator

from riskbounds.estimators.bayes.posterior import Posterior
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel

# The rows that follow the Gram matrix in a chain's table. RATE is the reciprocal of a slab's mean,
# and LEVEL is that before τ and the tilt. A NamedTuple of arrays makes a fit 39% slower, since
# numba counts the references to each array in every call.
PULL, KNOT, LEVEL, RATE, BETA = range(-5, 0)
NONE = 0  # In place of a knot: no bump. It is the left end, which is never a bump.
SPARE = 1e100  # The slope at an end that has no constraint.
TINY = 1e-300  # Rounding must not switch an active knot off.
UNIFORM, NORMAL, EXPONENTIAL = range(3)

Line = tuple[float, float, float]  # The log density pull·α − curvature·α²/2, on 0 < α < room.
Envelope = tuple[int, float, float]  # The family, origin and signed rate of α's proposal.
Knots = tuple[int, int, int, int]  # The two anchors, the old knot and the new one.


def chain_table(posterior: Posterior) -> Floats:
    """All that a move reads, in one array, with the coefficients of the straight line."""
    level, beta = 1 / posterior.slab, np.zeros(len(posterior.knots))
    level[[0, -1]], beta[[0, -1]] = 0, SPARE
    if posterior.flat_end is not None:
        beta[posterior.flat_end] = 1.0
    return np.vstack([posterior.gram, posterior.pull, posterior.knots, level, level, beta])


@kernel
def exchange(
    table: Floats,
    active: Indices,
    k: int,
    knots: Knots,
    precision: float,
    prior: tuple[float, float],
    rng: Generator,
) -> bool:
    """Try the move, whose odds from the choice of knots are exp(prior[0])·prior[1]."""
    a, b, old, new = knots
    log_odds, odds = prior
    was, will = _lines(table, active, k, knots, precision)
    alpha = 0.0
    if new != NONE:
        envelope = _envelope(will)
        alpha = _propose(envelope, rng)
        exponent, divisor = _weight(will, envelope, alpha)
        log_odds += exponent
        odds *= table[RATE, new] / divisor if 0 < alpha < will[2] else 0.0
    if old != NONE:
        exponent, divisor = _weight(was, _envelope(was), table[BETA, old])
        log_odds -= exponent
        odds *= divisor / table[RATE, old]
    accepted = rng.random() < odds * math.exp(log_odds)
    if accepted and old != NONE:
        _bump(table, a, old, b, -table[BETA, old])
    if accepted and new != NONE:
        _bump(table, a, new, b, alpha)
    return accepted


@kernel
def redraw_slope(
    table: Floats, active: Indices, k: int, end: int, precision: float, rng: Generator
) -> None:
    """Try a new slope at the flat end of a monotone curve, with the knots as they are."""
    pull = table[PULL, end]
    for q in range(k + 2):
        if active[q] != end:
            pull -= table[end, active[q]] * table[BETA, active[q]]
    line = (table[end, end] * precision, pull * precision, SPARE)
    envelope = _envelope(line)
    slope = _propose(envelope, rng)
    gain = _weight(line, envelope, slope)[0] - _weight(line, envelope, table[BETA, end])[0]
    if slope > 0 and rng.random() < math.exp(gain):
        table[BETA, end] = slope


@kernel
def _propose(envelope: Envelope, rng: Generator) -> float:
    family, origin, rate = envelope
    if family == UNIFORM:
        return rng.random() / rate
    if family == NORMAL:
        return origin + rng.standard_normal() / rate
    return origin + rng.standard_exponential() / rate


@kernel
def _shares(table: Floats, a: int, j: int, b: int) -> tuple[float, float]:
    """What a bump at j takes from the slopes at its anchors a and b."""
    inverse = 1 / (table[KNOT, b] - table[KNOT, a])
    return (table[KNOT, b] - table[KNOT, j]) * inverse, (table[KNOT, j] - table[KNOT, a]) * inverse


@kernel
def _bump(table: Floats, a: int, j: int, b: int, alpha: float) -> None:
    from_a, from_b = _shares(table, a, j, b)
    table[BETA, j] += alpha
    table[BETA, a] = max(table[BETA, a] - alpha * from_a, TINY)
    table[BETA, b] = max(table[BETA, b] - alpha * from_b, TINY)


@vector_kernel
def _lines(
    table: Floats, active: Indices, k: int, knots: Knots, precision: float
) -> tuple[Line, Line]:
    """The density along the old bump and along the new one, from the curve with neither."""
    a, b = np.uint64(knots[0]), np.uint64(knots[1])
    old, new = np.uint64(knots[2]), np.uint64(knots[3])
    at_a, at_b, at_old, at_new = table[PULL, a], table[PULL, b], table[PULL, old], table[PULL, new]
    for q in range(np.uint64(k + 2)):
        j = np.uint64(active[q])
        beta = table[BETA, j]
        at_a -= table[a, j] * beta
        at_b -= table[b, j] * beta
        at_old -= table[old, j] * beta
        at_new -= table[new, j] * beta
    alpha = table[BETA, old] if old != NONE else 0.0
    pa, pb = _shares(table, knots[0], knots[2], knots[1])
    qa, qb = _shares(table, knots[0], knots[3], knots[1])
    # Inner products of the two bumps with the anchors' hinges, and then with each other.
    aa, ab, bb = table[a, a], table[a, b], table[b, b]
    old_a, old_b = table[a, old] - pa * aa - pb * ab, table[b, old] - pa * ab - pb * bb
    new_a, new_b = table[a, new] - qa * aa - qb * ab, table[b, new] - qa * ab - qb * bb
    old_old = table[old, old] - pa * (table[a, old] + old_a) - pb * (table[b, old] + old_b)
    new_new = table[new, new] - qa * (table[a, new] + new_a) - qb * (table[b, new] + new_b)
    old_new = table[new, old] - pa * table[a, new] - pb * table[b, new] - qa * old_a - qb * old_b
    spare_a, spare_b = table[BETA, a] + alpha * pa, table[BETA, b] + alpha * pb
    old_cost = table[RATE, old] - pa * table[RATE, a] - pb * table[RATE, b]
    new_cost = table[RATE, new] - qa * table[RATE, a] - qb * table[RATE, b]
    old_pull = (at_old - pa * at_a - pb * at_b + alpha * old_old) * precision - old_cost
    new_pull = (at_new - qa * at_a - qb * at_b + alpha * old_new) * precision - new_cost
    return (
        (max(old_old, 0.0) * precision, old_pull, min(spare_a / pa, spare_b / pb)),
        (max(new_new, 0.0) * precision, new_pull, min(spare_a / qa, spare_b / qb)),
    )


@kernel
def _envelope(line: Line) -> Envelope:
    curvature, pull, room = line
    root = math.sqrt(curvature)
    if pull <= 0:
        family, origin, rate = EXPONENTIAL, 0.0, 0.7 * root - pull
    elif pull >= curvature * room:
        family, origin, rate = EXPONENTIAL, room, curvature * room - pull - 0.7 * root
    else:
        family, origin, rate = NORMAL, pull / curvature, root
    return (UNIFORM, 0.0, 1 / room) if abs(rate) * room < 2 else (family, origin, rate)


@kernel
def _weight(line: Line, envelope: Envelope, alpha: float) -> tuple[float, float]:
    """The density over the proposal's at α, as exp(first) / second."""
    curvature, pull, _ = line
    family, origin, rate = envelope
    exponent, z = alpha * (pull - curvature * alpha / 2), (alpha - origin) * rate
    if family == NORMAL:
        return exponent + z * z / 2, rate / math.sqrt(2 * math.pi)
    return exponent + z * (family == EXPONENTIAL), abs(rate)
