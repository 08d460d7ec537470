"""A Gibbs sampler for the spline, whose moves cost O(k) for k active knots, whatever n is.

A sweep draws σ, then τ and the tilt, then offers each active knot a new place and coefficient,
and then tries some births and deaths of knots. `bumps` describes those moves.

`active` lists the left end, the k active knots in order, and the right end.
"""

import math

import numpy as np
from numpy.random import Generator

from riskbounds.estimators.bayes.bumps import (
    BETA,
    LEVEL,
    NONE,
    PULL,
    RATE,
    SPARE,
    chain_table,
    exchange,
    redraw_slope,
)
from riskbounds.estimators.bayes.posterior import TILT, Posterior, Trace
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import kernel, vector_kernel


class Gibbs:
    """Independent chains, which start from the straight line."""

    def __init__(self, posterior: Posterior, chains: int, rng: Generator) -> None:
        self._posterior, self._rng = posterior, rng
        self._table = chain_table(posterior)
        self._beta = np.tile(self._table[BETA], (chains, 1))
        self._slabs = np.tile([posterior.scale, 0.0], (chains, 1))
        # Many active knots mix more slowly, and on a fine grid a second try is dear.
        slowness = max(int(posterior.most_active) // 20, len(posterior.knots) // 100)
        self.least_thinning = 3 + min(slowness, 5)
        self.most_thinning = max(64, min(2048, int(2**21 / (1 + posterior.most_active) ** 2)))

    def sample(self, draws: int, thinning: int) -> Trace:
        """Continue each chain, keeping one sweep in `thinning`, after a warm-up."""
        p, chains = self._posterior, len(self._beta)
        model = (p.squares, p.dof, p.scale, p.log_prior())
        counts = (min(draws // 10, 50), thinning, 2 + int(p.most_active) // 4)
        beta, scales = np.zeros((chains, draws, len(p.knots))), np.empty((chains, draws, 3))
        for chain in range(chains):
            self._table[BETA] = self._beta[chain]
            active = np.zeros(len(p.knots), np.int64)
            places = np.flatnonzero(self._table[BETA])
            active[: len(places)] = places
            tau, tilt = self._slabs[chain]
            state = (self._table, active, len(places) - 2, tau, tilt)
            _run(state, model, counts, beta[chain], scales[chain], self._rng)
            self._beta[chain] = self._table[BETA]
        self._slabs = scales[:, -1, 1:]
        line = self._rng.standard_normal((chains, draws, 2))
        return Trace(beta, line, scales[..., 0], scales[..., 1], scales[..., 2])


@kernel
def _run(
    state: tuple[Floats, Indices, int, float, float],
    model: tuple[float, float, float, Floats],
    counts: tuple[int, int, int],
    beta: Floats,
    scales: Floats,
    rng: Generator,
) -> None:
    table, active, k, tau, tilt = state
    squares, dof, scale, log_prior = model
    warm_up, thinning, jumps = counts
    precision = 1.0
    _set_rates(table, tau, tilt)
    for draw in range(-warm_up, len(beta)):
        for _ in range(thinning):
            precision = 2 * rng.standard_gamma(dof / 2) / (squares - _explained(table, active, k))
            tau, tilt = _draw_slab(table, active, k, tau, tilt, scale, rng)
            k = _sweep(table, active, k, precision, log_prior, jumps, rng)
            for end in (active[0], active[k + 1]):
                if table[BETA, end] < SPARE:
                    redraw_slope(table, active, k, end, precision, rng)
        if draw >= 0:
            for q in range(k + 2):
                if table[BETA, active[q]] < SPARE:
                    beta[draw, active[q]] = table[BETA, active[q]]
            scales[draw, 0], scales[draw, 1], scales[draw, 2] = precision**-0.5, tau, tilt


@vector_kernel
def _explained(table: Floats, active: Indices, k: int) -> float:
    """2·pull·β − β·gram·β."""
    half = 0.0
    for p in range(np.uint64(k + 2)):
        i = np.uint64(active[p])
        row = table[PULL, i] - table[i, i] * table[BETA, i] / 2
        for q in range(p):
            j = np.uint64(active[q])
            row -= table[i, j] * table[BETA, j]
        half += table[BETA, i] * row
    return 2 * half


@kernel
def _draw_slab(
    table: Floats, active: Indices, k: int, tau: float, tilt: float, scale: float, rng: Generator
) -> tuple[float, float]:
    """A random-walk step in the tilt, together with the τ that the coefficients then suggest."""
    if k == 0:
        new_tau = scale * math.tan(math.pi / 2 * (1 - rng.random()))
        new_tilt = TILT * rng.standard_normal()
    else:
        new_tilt = tilt + 2 * rng.standard_normal() / math.sqrt(k / 12 + TILT**-2)
        total = new_total = ranks = 0.0
        for q in range(1, k + 1):
            j = active[q]
            rank = j / (table.shape[1] - 1) - 0.5
            ranks += rank
            total += table[BETA, j] * table[RATE, j] * tau
            new_total += table[BETA, j] * table[LEVEL, j] * math.exp(-new_tilt * rank)
        new_tau = new_total / rng.standard_gamma(float(k))
        log_odds = k * math.log(total / new_total)
        log_odds += (tilt - new_tilt) * (ranks + (tilt + new_tilt) / (2 * TILT**2))
        odds = math.exp(log_odds) * (scale**2 / tau + tau) / (scale**2 / new_tau + new_tau)
        if not rng.random() < odds:
            return tau, tilt
    _set_rates(table, new_tau, new_tilt)
    return new_tau, new_tilt


@kernel
def _set_rates(table: Floats, tau: float, tilt: float) -> None:
    factor, step = math.exp(tilt / 2) / tau, math.exp(-tilt / (table.shape[1] - 1))
    for j in range(table.shape[1]):
        table[RATE, j] = table[LEVEL, j] * factor
        factor *= step


@kernel
def _sweep(
    table: Floats,
    active: Indices,
    k: int,
    precision: float,
    log_prior: Floats,
    jumps: int,
    rng: Generator,
) -> int:
    """Move the knots, and return how many are then active.

    Shifts keep k, so their number may depend on it; the number of jumps must not. Jumps go on in
    one direction until one fails, which moves k faster than a random walk and is as exact.
    """
    inner, shifts = table.shape[1] - 2, k
    grow = False
    for step in range(shifts + jumps):
        grow = rng.random() < 0.5 if step == shifts else not grow
        if step < shifts:
            place = step + 1
            old, right, log_odds, odds = active[place], place + 1, 0.0, 1.0
            new = _nearby(active[place - 1], old, active[right], rng.random(), rng.random())
        elif grow:
            old, new = NONE, 1 + int(rng.random() * inner)
            if table[BETA, new] > 0:
                continue
            place = 1
            for q in range(np.uint64(1), np.uint64(k + 1)):
                place += active[q] < new
            right, log_odds, odds = place, log_prior[k + 1] - log_prior[k], inner / (k + 1)
        elif k > 0:
            place = 1 + int(rng.random() * k)
            old, new = active[place], NONE
            right, log_odds, odds = place + 1, log_prior[k - 1] - log_prior[k], k / inner
        else:
            continue
        # Adjacent anchors mix what the data fix, and distant ones what the prior fixes.
        reach = int(rng.random() ** 3 * (k + (old == NONE)))
        knots = (active[max(place - 1 - reach, 0)], active[min(right + reach, k + 1)], old, new)
        if exchange(table, active, k, knots, precision, (log_odds, odds), rng):
            k = _relist(active, k, place, old, new)
            grow = not grow
    return k


@kernel
def _nearby(low: int, old: int, high: int, size: float, choice: float) -> int:
    """A knot between the neighbours `low` and `high`, by a symmetric step of any scale."""
    reach = 1 + int((high - low) * size**3 / 2)
    new = old - reach + int(choice * (2 * reach + 1))
    return new if low < new < high else old


@kernel
def _relist(active: Indices, k: int, place: int, old: int, new: int) -> int:
    if new == NONE:
        for q in range(place, k + 1):
            active[q] = active[q + 1]
        return k - 1
    if old == NONE:
        for q in range(k + 1, place - 1, -1):
            active[q + 1] = active[q]
        k += 1
    active[place] = new
    return k
