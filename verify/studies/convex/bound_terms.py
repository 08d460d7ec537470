"""What the upper bounds need to know of a convex truth on a design."""

from functools import cache
from typing import NamedTuple

import numpy as np

from riskbounds.proofs import Formula, value_of
from riskbounds.proofs.sources.convex import bounds
from riskbounds.proofs.sources.convex import notation as paper
from riskbounds.verify.simulate.problems import GAPS, Regression
from riskbounds.verify.studies.convex.polygons import Polygons

_DISTANCE = bounds.approximation.base


class BoundTerms(NamedTuple):
    """`distance` is the paper's L(phi_0). The infimum over alpha lies between `low` and `high`."""

    n: int
    sigma: float
    c1: float
    distance: float
    low: float
    high: float

    def bound(self, formula: Formula, infimum: float | None = None) -> float:
        """A formula of the paper's `bounds`; by default at the infimum's upper end."""
        values = {paper.n: self.n, paper.sigma: self.sigma, paper.c1: self.c1}
        values[paper.R] = max(1.0, self.distance)
        values[bounds.infimum] = self.high if infimum is None else infimum
        return value_of(formula, values)

    def bracket(self, bound: Formula) -> tuple[float, float]:
        return self.bound(bound, self.low), self.bound(bound, self.high)

    def shown(self) -> dict[str, float]:
        return {
            "𝔏(φ₀)": self.distance,
            "Infimum, at least": self.low,
            "Infimum, at most": self.high,
        }


def bound_terms(polygons: Polygons, sigma: float, c1: float) -> BoundTerms:
    """Bracket the least of l^2(phi_0, alpha) + sigma^2 k^(5/4) / n over piecewise affine alpha."""
    n, f = len(polygons.x), polygons.f

    def cost(pieces: int, distance: float) -> float:
        values = {paper.k: pieces, paper.n: n, paper.sigma: sigma, _DISTANCE: distance}
        return value_of(bounds.trade_off, values)

    alpha = polygons.cheapest(cost)
    high = cost(alpha.pieces, alpha.distance)
    return BoundTerms(
        n, sigma, c1, float(np.sqrt(f @ f / n)), min(*polygons.floors(cost), high), high
    )


@cache
def terms_of(problem: Regression, n: int) -> BoundTerms:
    x, _, convex = problem.on_design(n)
    return bound_terms(Polygons(x, convex), problem.sigma, GAPS[problem.design][0])
