"""A Gibbs sampler for the spline, whose moves cost O(k) for k active bends, whatever n is.

A sweep draws σ, τ and the tilt, offers each active bend a new place and coefficient, and then
tries some jumps: births, deaths and swaps of bends. `bumps` describes those moves.

`active` lists in order the flat end's slope, which is 0 unless the curve is monotone, then the
active kinks, and then the active arcs.
"""

import math

import numpy as np
from numpy.random import Generator

from riskbounds.estimators.bayes.bumps import BETA, LEVEL, NONE, PULL, RATE, exchange
from riskbounds.estimators.bayes.posterior import Posterior, Trace
from riskbounds.estimators.bayes.prior import TILT
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel

KINK, ARC, NEITHER = range(3)
WIDEST = 3  # The most kinks on each side that anchor a bump.

Slab = tuple[float, float]  # τ and the tilt.


class Gibbs:
    """Independent chains, which start from the straight line."""

    least_thinning = 3

    def __init__(self, posterior: Posterior, chains: int, rng: Generator) -> None:
        self._posterior, self._rng = posterior, rng
        prior = posterior.prior
        self._beta = np.zeros((chains, len(posterior.pull)))
        self._beta[:, 0] = posterior.flat_end is not None
        self._slabs = np.tile([prior.scale, 0.0], (chains, 1))
        self._model = (posterior.squares, posterior.dof, prior.scale, prior.log_counts())
        self.most_thinning = max(64, min(2048, int(2**21 / (1 + prior.cut_off) ** 2)))

    def sample(self, draws: int, thinning: int) -> Trace:
        """Continue each chain, keeping one sweep in `thinning`, after a warm-up."""
        p, (chains, size) = self._posterior, self._beta.shape
        table = np.vstack([p.gram, p.pull, np.append(0, 1 / p.prior.slab), np.zeros((2, size))])
        counts = (min(draws // 10, 50), thinning, 8 + int(p.prior.cut_off) // 4)
        beta, scales = np.zeros((chains, draws, size)), np.empty((chains, draws, 3))
        for chain, (tau, tilt) in enumerate(self._slabs):
            table[BETA] = self._beta[chain]
            _run(table, (tau, tilt), self._model, counts, beta[chain], scales[chain], self._rng)
        self._beta, self._slabs = beta[:, -1], scales[:, -1, 1:]
        line = self._rng.standard_normal((chains, draws, 2))
        return Trace(beta, line, scales[..., 0], scales[..., 1], scales[..., 2])


@kernel
def _run(
    table: Floats,
    slab: Slab,
    model: tuple[float, float, float, Floats],
    counts: tuple[int, int, int],
    beta: Floats,
    scales: Floats,
    rng: Generator,
) -> None:
    squares, dof, scale, log_counts = model
    warm_up, thinning, jumps = counts
    size, first_arc = table.shape[1], len(log_counts)
    most = 2 * WIDEST + log_counts.shape[1] + 2
    moved, work = np.empty(most, np.int64), np.empty((most, most + 2))
    active, k, precision = np.zeros(size, np.int64), 1, 1.0
    for j in range(1, size):
        if table[BETA, j] > 0:
            active[k] = j
            k += 1
    monotone = table[BETA, 0] > 0
    _set_rates(table, slab, first_arc)
    for draw in range(-warm_up, len(beta)):
        for _ in range(thinning):
            precision = 2 * rng.standard_gamma(dof / 2) / (squares - _explained(table, active[:k]))
            slab = _draw_slab(table, active[1:k], slab, scale, first_arc, rng)
            _set_rates(table, slab, first_arc)
            # Shifts keep k, so their number may depend on it; the number of jumps must not.
            shifts = k
            for step in range(0 if monotone else 1, shifts + jumps):
                listed = active[:k]
                if step < shifts:
                    old, log_odds = listed[step], 0.0
                    new = _nearby(listed, step, first_arc, size, rng)
                else:
                    old, new, log_odds = _jump(listed, log_counts, rng)
                if old == new == NONE:
                    continue
                count = _anchor(listed, old, new, first_arc, monotone, moved, rng)
                if exchange(table, listed, moved[:count], work, precision, log_odds, rng):
                    k = _relist(active, k, old, new)
        if draw >= 0:
            for j in active[:k]:
                beta[draw, j] = table[BETA, j]
            scales[draw, 0] = precision**-0.5
            scales[draw, 1], scales[draw, 2] = slab


@vector_kernel
def _explained(table: Floats, active: Indices) -> float:
    """2·pull·β − β·gram·β."""
    half = 0.0
    for p in range(np.uint64(len(active))):
        i = np.uint64(active[p])
        row = table[PULL, i] - table[i, i] * table[BETA, i] / 2
        for q in range(p):
            j = np.uint64(active[q])
            row -= table[i, j] * table[BETA, j]
        half += table[BETA, i] * row
    return 2 * half


@kernel
def _draw_slab(
    table: Floats, bends: Indices, slab: Slab, scale: float, first_arc: int, rng: Generator
) -> Slab:
    """A random-walk step in the tilt, together with the τ that the coefficients then suggest."""
    (tau, tilt), k = slab, len(bends)
    if k == 0:
        return scale * math.tan(math.pi / 2 * (1 - rng.random())), TILT * rng.standard_normal()
    new_tilt = tilt + 2 * rng.standard_normal() / math.sqrt(k / 12 + TILT**-2)
    total = new_total = ranks = 0.0
    for j in bends:
        rank = j / first_arc - 0.5 if j < first_arc else 0.0
        ranks += rank
        total += table[BETA, j] * table[RATE, j] * tau
        new_total += table[BETA, j] * table[LEVEL, j] * math.exp(-new_tilt * rank)
    new_tau = new_total / rng.standard_gamma(float(k))
    log_odds = k * math.log(total / new_total)
    log_odds += (tilt - new_tilt) * (ranks + (tilt + new_tilt) / (2 * TILT**2))
    odds = math.exp(log_odds) * (scale**2 / tau + tau) / (scale**2 / new_tau + new_tau)
    return (new_tau, new_tilt) if rng.random() < odds else slab


@kernel
def _set_rates(table: Floats, slab: Slab, first_arc: int) -> None:
    tau, tilt = slab
    factor, step = math.exp(tilt / 2) / tau, math.exp(-tilt / first_arc)
    for j in range(np.uint64(first_arc)):
        table[RATE, j] = table[LEVEL, j] * factor
        factor *= step
    for j in range(np.uint64(first_arc), np.uint64(table.shape[1])):
        table[RATE, j] = table[LEVEL, j] / tau


@kernel
def _nearby(active: Indices, place: int, first_arc: int, size: int, rng: Generator) -> int:
    """A bend like the one at `place`, between its neighbours, by a symmetric step of any scale."""
    old: int = active[place]
    if place == 0:
        return old
    low, high = (0, first_arc) if old < first_arc else (first_arc - 1, size)
    low = max(low, active[place - 1])
    if place + 1 < len(active):
        high = min(high, active[place + 1])
    reach = 1 + int((high - low) * rng.random() ** 3 / 2)
    new = old - reach + int(rng.random() * (2 * reach + 1))
    return new if low < new < high else old


@kernel
def _jump(active: Indices, log_counts: Floats, rng: Generator) -> tuple[int, int, float]:
    """An active bend or none, an idle one or none, and the prior's log odds on their exchange.

    Each is uniform within its kind, as under the prior, so only the counts enter the odds.
    """
    first_arc = len(log_counts)
    kinks = _below(active, first_arc) - 1
    arcs = len(active) - 1 - kinks
    dies, born = divmod(int(rng.random() * 8), 3)
    old = new = NONE
    if dies != NEITHER:
        first, count = (1, kinks) if dies == KINK else (1 + kinks, arcs)
        if count == 0:
            return NONE, NONE, 0.0
        old = active[first + int(rng.random() * count)]
    if born != NEITHER:
        first, count = (1, kinks) if born == KINK else (first_arc, arcs)
        idle = log_counts.shape[born] - 1 - count
        if idle == 0:
            return NONE, NONE, 0.0
        new = first + int(rng.random() * idle)
        for j in active:
            if j > new:
                break
            new += j >= first
    more_kinks, more_arcs = (born == KINK) - (dies == KINK), (born == ARC) - (dies == ARC)
    return old, new, log_counts[kinks + more_kinks, arcs + more_arcs] - log_counts[kinks, arcs]


@kernel
def _anchor(
    active: Indices,
    old: int,
    new: int,
    first_arc: int,
    monotone: bool,
    moved: Indices,
    rng: Generator,
) -> int:
    """List some anchors and then the two bends in `moved`, and return the length of that list.

    The choice is the same for the move and its reverse. Adjacent kinks mix what the data fix, and
    distant ones what the prior fixes. An anchor with little to spare blocks a move, so any may be
    left out. That includes the end slope, which data that slope the wrong way press against 0.
    """
    centre, width = old if new == NONE or (old != NONE and rng.random() < 0.5) else new, 1
    if not 0 < centre < first_arc:
        centre, width = int(rng.random() * first_arc), int(rng.random() * (WIDEST + 1))
    moved[0] = 0
    count = int(monotone and old != 0 and rng.random() < 0.5)
    # Places are counted as if the old bend were gone.
    arcs_from = _below(active, first_arc)
    kinks = arcs_from - 1 - (0 < old < first_arc)
    place = _below(active, centre) - (0 < old < centre)
    stride = 1 + int(rng.random() ** 3 * (kinks + 1))
    for i in range(-width, width):
        q = place + i * stride if i < 0 else place - 1 + (i + 1) * stride
        if 1 <= q <= kinks:
            moved[count] = active[q + (0 < old <= active[q])]
            count += 1
    share = 2 * rng.random()
    for q in range(arcs_from, len(active)):
        if active[q] != old and (share > 1 or rng.random() < share):
            moved[count] = active[q]
            count += 1
    moved[count], moved[count + 1] = old, new
    return count + 2


@kernel
def _below(active: Indices, bend: int) -> int:
    count = 0
    for q in range(np.uint64(len(active))):
        count += active[q] < bend
    return count


@kernel
def _relist(active: Indices, k: int, old: int, new: int) -> int:
    """Take `old` off the list and put `new` on it. Return its length."""
    if old == new:
        return k
    if old != NONE:
        k -= 1
        for q in range(_below(active[:k], old), k):
            active[q] = active[q + 1]
    if new != NONE:
        place = _below(active[:k], new)
        for q in range(k, place, -1):
            active[q] = active[q - 1]
        active[place] = new
        k += 1
    return k
