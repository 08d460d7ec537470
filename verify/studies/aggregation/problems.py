"""Bounded aggregation problems whose risks are known exactly."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from riskbounds.proofs import Formula, value_of
from riskbounds.proofs.sources.aggregation.notation import M, n
from riskbounds.verify.engine import Estimator
from riskbounds.verify.engine.moments import Array


class Signs(NamedTuple):
    """X holds M fair signs, fⱼ = scaleⱼ·Xⱼ, and Y is a sign with mean Σ θⱼXⱼ, where Σ θⱼ ≤ 1.

    So B = 1, and a mixture's risk is a constant plus |scale·λ − θ|². The loss is that distance
    less `oracle`, which is the distance of the predictor to compete with.
    """

    scale: Array
    theta: Array
    oracle: float = 0.0

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        cells = n * len(self.theta)
        bits = np.unpackbits(np.frombuffer(rng.bytes(cells // 8 + 1), np.uint8), count=cells)
        x = (2 * bits.view(np.int8) - 1).astype(float).reshape(n, -1)
        y = np.where(rng.uniform(-1, 1, n) < x @ self.theta, 1.0, -1.0)
        x *= self.scale
        return x, y

    def loss(self, fit: Any) -> float:
        return float(np.sum((self.scale * fit.weights - self.theta) ** 2)) - self.oracle


class TwoConstants(NamedTuple):
    """The members are 1 and −1, and Y is a sign with a positive mean. The oracle is the first."""

    mean: float

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        y = np.where(rng.uniform(-1, 1, n) < self.mean, 1.0, -1.0)
        return np.tile([1.0, -1.0], (n, 1)), y

    def loss(self, fit: Any) -> float:
        return float((fit.weights[0] - fit.weights[1] - self.mean) ** 2 - (1 - self.mean) ** 2)


def faint_mixture(members: int, weight: float) -> Signs:
    """The truth is an even mixture of as many members as can each have that weight."""
    used = min(members, math.ceil(1 / weight))
    return Signs(np.ones(members), np.where(np.arange(members) < used, 1 / used, 0.0))


def faint_leader(members: int, lead: float, scale: float) -> Signs:
    """Only the last member is correlated with Y, by `lead`. The loss is over that member."""
    theta = np.where(np.arange(members) == members - 1, lead, 0.0)
    return Signs(np.full(members, scale), theta, (scale - lead) ** 2)


def with_gap(members: int, gap: float) -> Signs:
    """The best member is the constant 0, and the truth is a mixture that is `gap` better."""
    used = min(members - 1, math.floor(1 / gap))
    index = np.arange(members)
    theta = np.where((index > 0) & (index <= used), math.sqrt(gap / used), 0.0)
    return Signs(np.minimum(index, 1.0), theta)


def procedures(*methods: str) -> dict[str, Estimator]:
    from riskbounds.estimators import aggregate

    return {method: partial(aggregate, method=method) for method in methods}


def rate_at(rate: Formula, members: int, rows: int) -> float:
    return value_of(rate, {M: members, n: rows})
