"""The explicit upper bounds in numbers, and the sandwich that they make with the lower bound."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators import convex_regression
from riskbounds.proofs import Formula, value_of
from riskbounds.proofs.sources.convex import notation as paper
from riskbounds.proofs.sources.convex.explicit import (
    dimensions,
    distance,
    neighbourhood,
    oracle,
    rho,
    theorem,
)
from riskbounds.proofs.sources.convex.section_5 import radius
from riskbounds.proofs.sources.convex.section_5_sharper import lowered_cube, sharper
from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.records import Estimate, Table, finite
from riskbounds.verify.simulate.problems import GAPS, Regression, design_points
from riskbounds.verify.simulate.truths import evaluate
from riskbounds.verify.studies.convex.curvature import Curvature
from riskbounds.verify.studies.convex.ladder import evaluate_bound
from riskbounds.verify.studies.convex.polygons import Polygons

FEWEST_REPLICATES, MOST_REPLICATES = 16, 100
MISS = 0.01  # The chance that a simulated dimension's upper end lies below the true one.
NEARBY = oracle.printed.rhs.xreplace({distance: rho + distance})


@dataclass(frozen=True, eq=False)
class _Noise:
    """Pure noise, on the design x or on a uniform random one."""

    x: Array | None

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        return np.sort(rng.random(n)) if self.x is None else self.x, rng.standard_normal(n)

    def loss(self, knots: int) -> int:
        return knots


def _knots(corners: Array, x: Array, y: Array) -> int:
    ends = np.r_[0, np.searchsorted(x, corners), len(x)]
    sizes = np.diff(ends)
    blocks = (slice(*ends[j : j + 2]) for j in np.flatnonzero(sizes > 2))
    return int(sizes[sizes <= 2].sum()) + sum(
        len(convex_regression(x[b], y[b]).knots) for b in blocks
    )


def simulated_dimensions(x: Array | None, n: int, corners: Array, reps: int, seed: int) -> Measured:
    """The sum of delta over the blocks between the corners.

    A cone's statistical dimension is also the mean dimension of the face on which the projection
    lands. That is the fit's number of knots, which varies far less than its squared norm.
    """
    cell = engine.Cell("dimension", _Noise(x), n, reps)
    return engine.run([cell], {"": partial(_knots, corners)}, seed)[0].risk("")


class UpperBounds:
    """Bounds on the risk of least squares at the values `mean` on the increasing points x.

    With `random`, the design is that many uniform points, and x is a grid to integrate on. Each
    bound is taken at its own best alpha. A formula may hold the `radius` of a neighbourhood.
    """

    def __init__(self, x: Array, mean: Array, sigma: float, random: int | None = None) -> None:
        self.x, self.n, self.sigma = None if random else x, random or len(x), sigma
        self.polygons = Polygons(x, convex_regression(x, mean).fitted, mean)
        self._dimensions: dict[tuple[bytes, int, int], float] = {}

    @classmethod
    def of(cls, problem: Regression, n: int) -> "UpperBounds":
        x, random = design_points(problem.design, n), None if problem.design in GAPS else n
        return cls(x, evaluate(problem.truth, x), problem.sigma, random)

    def derived(self, formula: Formula = theorem.printed.rhs, radius: float = 0.0) -> float:
        def cost(pieces: int, far: float) -> float:
            return self._value(formula, {paper.k: pieces, distance: far, rho: radius})

        alpha = self.polygons.cheapest(cost)
        return cost(alpha.pieces, alpha.distance)

    def simulated(
        self,
        formula: Formula = oracle.printed.rhs,
        radius: float = 0.0,
        fits: float = math.inf,
        seed: int = 0,
    ) -> float:
        """With the sum of the dimensions at the upper end of its interval, and never above n.

        That takes about so many `fits` to a block: a sum over many blocks needs few replicates.
        """

        def cost(total: float, far: float) -> float:
            values = {dimensions: min(total, self.n), distance: far, rho: radius}
            return self._value(formula, values)

        def guess(pieces: int, far: float) -> float:
            # A fit to the dimensions of even designs. It guides the choice of alpha, and no more.
            return cost(pieces * (2.3 + 0.46 * math.log1p(self.n / pieces)), far)

        alpha = self.polygons.cheapest(guess)
        reps = int(np.clip(fits / alpha.pieces, FEWEST_REPLICATES, MOST_REPLICATES))
        key = alpha.corners.tobytes(), reps, seed
        if key not in self._dimensions:
            found = simulated_dimensions(self.x, self.n, alpha.corners, reps, seed)
            # Whole numbers can all come out alike by chance, and that is no sign of certainty.
            found = found._replace(se=max(found.se, 1 / reps))
            self._dimensions[key] = found.value + found.margin(2 * MISS)
        return cost(self._dimensions[key], alpha.distance)

    def _value(self, formula: Formula, values: dict[Formula, float]) -> float:
        return value_of(formula, {paper.n: self.n, paper.sigma: self.sigma, **values})


class Sandwich(NamedTuple):
    """Bounds on the worst risk of least squares over N(phi_0). The first binds any estimator."""

    lower: float
    simulated: float
    derived: float

    def rows(self, found: Measured | None = None) -> dict[str, Measured]:
        """From the least to the greatest, round the worst risk that was `found`."""
        return {
            "Worst risk nearby: lower bound": Measured(self.lower),
            **({"Worst risk nearby: the most found": found} if found else {}),
            "Worst risk nearby: upper bound, simulated δ": Measured(self.simulated),
            "Worst risk nearby: upper bound, derived": Measured(self.derived),
        }


def sandwich(
    upper: UpperBounds,
    stretch: Curvature,
    gaps: tuple[float, float],
    formula: Formula = NEARBY,
    fits: float = math.inf,
    seed: int = 0,
) -> Sandwich:
    """For a design that meets the hypotheses of the sharpened lower bound."""
    reach, *lower = (
        evaluate_bound(part, upper.n, upper.sigma, stretch, gaps)
        for part in (radius.printed, sharper.printed.rhs, lowered_cube.printed.rhs)
    )
    derived = upper.derived(neighbourhood.printed.rhs, reach)
    return Sandwich(max(lower), upper.simulated(formula, reach, fits, seed), derived)


def at_truth(
    risks: Mapping[str, Measured], simulated: float, derived: float
) -> dict[str, Measured]:
    return {f"Risk at the truth: {name}": risk for name, risk in risks.items()} | {
        "Risk at the truth: upper bound, simulated δ": Measured(simulated),
        "Risk at the truth: upper bound, derived": Measured(derived),
    }


def by_size(title: str, columns: Mapping[int, Mapping[str, Measured]], caption: str) -> Table:
    """A row for each figure, and a column for each n. The largest n has every figure."""

    def cell(figure: Measured | None) -> Estimate | float | None:
        if figure is None:
            return None
        return figure.record() if figure.se else finite(float(f"{figure.value:.3g}"))

    rows: list[list[Any]] = [
        [name, *(cell(column.get(name)) for column in columns.values())]
        for name in columns[max(columns)]
    ]
    return Table(title, ["", *(f"n = {n:,}" for n in columns)], rows, caption)
