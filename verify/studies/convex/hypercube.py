"""The paper's hypercube of convex functions on a real design, and how hard it is, exactly."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.problems import Fit
from riskbounds.verify.simulate.truths import Truth, evaluate


@dataclass(frozen=True, eq=False)
class Hypercube:
    """The functions phi_tau: on each of m equal cells of [a, b], the truth or its chord."""

    truth: Truth
    x: Array
    m: int
    a: float = 0.0
    b: float = 1.0

    @cached_property
    def cell(self) -> NDArray[np.intp]:
        """The cell of each design point; the nearest one, for a point outside [a, b]."""
        position = (self.x - self.a) / (self.b - self.a) * self.m
        return np.clip(position, 0, self.m - 1).astype(int)

    @cached_property
    def centre(self) -> Array:
        return evaluate(self.truth, self.x)

    @cached_property
    def bumps(self) -> Array:
        """How far the chord lies above the truth at each design point."""
        ends = np.linspace(self.a, self.b, self.m + 1)
        chords = np.interp(self.x, ends, evaluate(self.truth, ends))
        return np.where((self.a <= self.x) & (self.x <= self.b), chords - self.centre, 0.0)

    def vertex(self, tau: ArrayLike) -> Array:
        """phi_tau at the design points."""
        raised: Array = np.asarray(tau, dtype=float).take(self.cell)
        return self.centre + raised * self.bumps

    @cached_property
    def distances(self) -> Array:
        """The squared distance l^2 that raising each cell adds."""
        return np.bincount(self.cell, self.bumps**2, self.m) / len(self.x)

    def _signals(self, sigma: float) -> Array:
        """How many standard errors apart each cell's two states are."""
        return np.sqrt(len(self.x) * self.distances) / sigma

    def assouad(self, sigma: float) -> float:
        """Assouad's bound (33), with exact distances and exact total variation."""
        overlap = math.erfc(self._signals(sigma).max() / math.sqrt(8))
        return float(self.m / 8 * self.distances.min() * overlap)

    def bayes_risk(self, sigma: float) -> float:
        """The least average risk over the vertices. It bounds the minimax risk from below.

        The cells are independent problems. In each, the posterior variance of tau is
        sech^2(L/2)/4, where the log likelihood ratio L is normal with mean s^2/2 and variance s^2.
        """
        z = np.linspace(-12, 12, 2401)  # The trapezoid rule converges geometrically here.
        weights = np.exp(-z * z / 2)
        s = self._signals(sigma)[:, None]
        variances = (1 - np.tanh(s * s / 4 + s * z / 2) ** 2) @ weights / (4 * weights.sum())
        return float(self.distances @ variances)


@dataclass(frozen=True, eq=False)
class Vertex:
    """The engine's problem of estimating one function on a fixed design, in Gaussian noise."""

    x: Array
    mean: Array
    sigma: float

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        return self.x, self.mean + self.sigma * rng.standard_normal(n)

    def loss(self, fit: Fit) -> float:
        return float(np.mean((fit.fitted - self.mean) ** 2))
