"""Regression on [0, 1] as a problem for the engine: a truth, a design, noise and the loss (2)."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from riskbounds.verify.engine import Cell
from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.truths import Truth, evaluate, name_of
from riskbounds.verify.simulate.typesetting import neat

DESIGNS = ("equispaced", "jittered", "random")
NOISES = ("gaussian", "bounded", "unequal")
# The constants c_1 and c_2 of condition (3). A random design has none.
GAPS = {"equispaced": (1.0, 1.0), "jittered": (0.5, 1.5)}
COVERAGE = 1  # Where `Regression.loss` puts the share of the truth that a band covers.


class Fit(NamedTuple):
    """What an estimator returns: its values at the design, and perhaps an (n, 2) band."""

    x: Array
    fitted: Array
    band: Array | None = None


def noise_shape(x: Array) -> Array:
    """A standard deviation that grows fivefold over [0, 1], with mean square 1."""
    return (1 + 4 * x) / math.sqrt(31 / 3)


def fixed_design(design: str, n: int) -> Array:
    """x_i = i/n; or, if jittered, moved left by up to half a gap, the same way on every call."""
    steps = np.arange(1.0, n + 1)
    return (steps - np.random.default_rng(n).random(n) / 2 if design == "jittered" else steps) / n


def design_points(design: str, n: int) -> Array:
    """A fixed design; or, for a random one, the midpoints of a grid fine enough to integrate on."""
    if design in GAPS:
        return fixed_design(design, n)
    return (np.arange(max(n, 2**14)) + 0.5) / max(n, 2**14)


@dataclass(frozen=True)
class Regression:
    """y_i = truth(x_i) + noise of variance sigma^2 (on average over x, if unequal).

    With `from_projection`, the loss is measured from the truth's convex projection. With
    `names_sigma`, the label gives sigma.
    """

    truth: Truth
    sigma: float = 0.1
    design: str = "equispaced"
    noise: str = "gaussian"
    from_projection: bool = False
    names_sigma: bool = False

    @property
    def label(self) -> str:
        extras = [f"{self.design} design"] * (self.design != "equispaced")
        extras += [f"{self.noise} noise"] * (self.noise != "gaussian")
        extras += [f"σ = {self.sigma:g}"] * self.names_sigma
        name = neat(self.truth) if isinstance(self.truth, str) else name_of(self.truth)
        return ", ".join([name, *extras])

    def cell(self, n: int, reps: int) -> Cell:
        return Cell(f"{name_of(self.truth)}, {self.design}, {self.noise}", self, n, reps)

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        if self.design == "random":
            x = np.sort(1 - rng.random(n))
            mean = evaluate(self.truth, x)
        else:
            x, mean, _ = self.on_design(n)
        if self.noise == "bounded":
            y = rng.uniform(-math.sqrt(3), math.sqrt(3), n)
        else:
            y = rng.standard_normal(n)
        y *= self.sigma * noise_shape(x) if self.noise == "unequal" else self.sigma
        y += mean
        return x, y

    def loss(self, fit: Fit) -> float | tuple[float, float]:
        x, fitted, band = fit
        target = self.target(x) if self.design == "random" else self.on_design(len(x))[2]
        error = fitted - target
        loss = float(error.dot(error)) / len(x)
        if band is None:
            return loss
        covered = np.mean((band[:, 0] <= target) & (target <= band[:, 1]))
        return loss, math.nan if np.isnan(band).any() else float(covered)

    def target(self, x: Array) -> Array:
        """What the loss is measured from."""
        from riskbounds.estimators import convex_regression

        mean = evaluate(self.truth, x)
        return convex_regression(x, mean).fitted if self.from_projection else mean

    @lru_cache(maxsize=2)  # noqa: B019 (the cache is small, and problems are values)
    def on_design(self, n: int) -> tuple[Array, Array, Array]:
        """A fixed design, the truth on it, and the target of the loss."""
        x = fixed_design(self.design, n)
        mean = evaluate(self.truth, x)
        return x, mean, self.target(x) if self.from_projection else mean
