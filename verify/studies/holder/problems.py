"""The truths that are tested, and the projection estimator's exact errors on them by quadrature."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs import Formula
from riskbounds.proofs.deciding.points import bounds
from riskbounds.proofs.language.formulas import Point
from riskbounds.proofs.sources.holder import notation as s
from riskbounds.proofs.sources.holder.balancing import balance
from riskbounds.proofs.sources.holder.sharper import SHARPER
from riskbounds.proofs.sources.holder.truths import weierstrass
from riskbounds.proofs.sources.holder.worked import with_constants
from riskbounds.verify.engine.moments import Array

DIMENSIONS = (1, 2, 3)
SMOOTHNESSES = (0.5, 1, 1.5, 2, 3)
TRUTHS = "$d$ = 1, 2, 3 and $\\beta$ = 0.5, 1, 1.5, 2, 3"
WAVES = 14
NODES = 16  # Gauss nodes to a panel. No panel is longer than the shortest wave.
TEST_POINTS = 512
WAVE_CONSTANT = float(weierstrass.printed.rhs)


def truth(beta: float, x: Array) -> Array:
    """x^β/β! for whole β, and for β = r + 1/2 a sum of waves 2^(−kβ)·cos(2^k·πx). L is 1."""
    if beta % 1 == 0:
        return x ** int(beta) / math.factorial(int(beta))
    if beta % 1 != 0.5:
        raise InputError(f"beta must be a multiple of 1/2, not {beta}.")
    wave, total = np.exp(1j * np.pi * x), np.zeros(x.shape)
    for k in range(WAVES):
        total += 2 ** (-k * beta) * wave.real
        wave *= wave
    return np.asarray(total / (np.pi**beta * WAVE_CONSTANT))


class Integrals(NamedTuple):
    """On [0, 1]: ‖f − Πf‖², ‖Πf‖², and for each degree k the mean of f² times a cell's φₖ²."""

    bias: float
    norm: float
    moments: Array


@cache
def integrals(beta: float, m: int) -> Integrals:
    r = math.ceil(beta) - 1
    panels = math.ceil(2 ** (WAVES - 2) / m) if beta % 1 else 1
    nodes, weights = leggauss(NODES)
    u = ((np.arange(panels)[:, None] + (nodes + 1) / 2) / panels).ravel()
    weights = np.tile(weights / (2 * panels), panels)
    basis = legvander(2 * u - 1, r) * np.sqrt(2 * np.arange(r + 1) + 1)
    f = truth(beta, (np.arange(m)[:, None] + u) / m)
    coefficients = (f * weights) @ basis
    return Integrals(
        float(np.mean((f - coefficients @ basis.T) ** 2 @ weights)),
        float(np.sum(coefficients**2) / m),
        (np.mean(f**2, axis=0) * weights) @ basis**2,
    )


@dataclass(frozen=True)
class Case:
    """The truth of smoothness β in d dimensions, with Gaussian noise and a uniform design."""

    d: int
    beta: float
    sigma: float

    def __str__(self) -> str:
        return f"d = {self.d}, β = {self.beta:g}, σ = {self.sigma:g}"

    def value(self, formula: Formula, n: int, m: int | None = None) -> float:
        """A formula of the note's, with the derived constants; m is the note's by default."""
        sizes = with_constants({s.n: n, s.m: m or self.cells(n)}, {})
        return float(formula.xreplace(_constants(self) | sizes))

    def cells(self, n: int) -> int:
        """The note's m, from an enclosure: sympy's own ceiling errs just above a whole number."""
        root = balance.printed.xreplace(_constants(self) | with_constants({s.n: n}, {}))
        ends = bounds(root)
        if ends is None or ends[0].ceiling() != ends[1].ceiling():
            raise ArithmeticError(f"cannot round {root} up with certainty.")
        return int(ends[0].ceiling())

    def bias(self, m: int) -> float:
        """The squared bias. Terms in the other variables do not help with a function of x₁."""
        return integrals(self.beta, m).bias

    def variance(self, n: int, m: int) -> float:
        """(E[Y²·Σφⱼ(X)²] − ‖Πf‖²)/n, where each term's factors in x₂, x₃, ... average 1."""
        _, norm, moments = integrals(self.beta, m)
        r = len(moments) - 1
        terms = [math.comb(self.d - 1 + r - k, r - k) for k in range(r + 1)]
        return float(((moments + self.sigma**2) @ terms * m**self.d - norm) / n)

    def risk(self, n: int, m: int | None = None) -> float:
        m = m or self.cells(n)
        return self.bias(m) + self.variance(n, m)

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Any, ...]:
        """The data, and fresh points at which to score the fit with no use of the quadrature."""
        X = rng.random((n + TEST_POINTS, self.d))
        f = truth(self.beta, X[:, 0])
        return X[:n], f[:n] + self.sigma * rng.standard_normal(n), X[n:], f[n:]

    def loss(self, errors: Array) -> float:
        return float(errors @ errors) / len(errors)


@cache
def _constants(case: Case) -> Point:
    return with_constants({s.d: case.d, s.beta: case.beta, s.L: 1, s.sigma: case.sigma}, SHARPER)


def cases(sigma: float) -> list[Case]:
    return [Case(d, beta, sigma) for d in DIMENSIONS for beta in SMOOTHNESSES]
