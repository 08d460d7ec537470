"""The least-squares estimator against the paper's upper bounds. Throughout, sigma = 0.1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from riskbounds.proofs import Claim, Formula
from riskbounds.proofs.sources.convex import bounds
from riskbounds.verify.engine.moments import Array
from riskbounds.verify.simulate.growth import GROWTH, Case, Growth, along_n
from riskbounds.verify.simulate.problems import Regression
from riskbounds.verify.simulated import Simulated
from riskbounds.verify.studies.convex.bound_terms import terms_of


@dataclass(frozen=True)
class Polygon:
    """The chords of 100 x^2 over k equal pieces: steep enough for every kink to show."""

    k: int

    def __call__(self, x: Array) -> Array:
        ends = np.linspace(0, 1, self.k + 1)
        return np.interp(x, ends, 100 * ends**2)


growth = partial(Growth, terms=terms_of)


def limited(
    name: str, span: str, bound: Formula, study: Growth, supports: Sequence[str] = ()
) -> Claim:
    theorem = name.rpartition("/")[0]
    return Claim(
        name,
        f"The LSE's risk over this bound grows by at most {GROWTH} {span}, with $\\sigma = 0.1$, "
        f"for each of: {'; '.join(study.paths)}.",
        printed=bound,
        check=Simulated(study),
        supports=supports or [theorem],
        origin="added",
    )


SMOOTH, KINKED, AFFINE = Regression("x**2"), Regression("abs(x - 1/2)"), Regression("x")
STEEP, FIVE = Regression("exp(5*x)"), Regression(Polygon(5))
UP_TO_1E5 = "from $n = 10^3$ to $10^5$"
UP_TO_1E6 = "from $n = 10^3$ to $10^6$"

truths = growth(
    "n",
    {
        "x²": along_n(SMOOTH),
        "x² on a jittered design": along_n(Regression("x**2", design="jittered")),
        "x": along_n(AFFINE),
        "|x − ½|": along_n(KINKED),
        "5 pieces": along_n(FIVE),
        "exp(5x)": along_n(STEEP),
    },
)
in_n = [
    limited("convex/theorem-2.1/growth-in-n", UP_TO_1E5, bounds.bound_2_1, truths),
    limited(
        "convex/theorem-2.2/growth-in-n",
        UP_TO_1E5,
        bounds.bound_2_2,
        truths,
        ["convex/theorem-2.2", "convex/remark-2.1"],
    ),
    limited(
        "convex/theorem-2.3/growth-in-n",
        UP_TO_1E5,
        bounds.bound_2_3,
        truths,
        ["convex/theorem-2.3", "convex/remark-2.2"],
    ),
]

# x^2 lies 1 / sqrt(180) from the affine functions.
scaled = [Case(R, Regression(f"{R} * sqrt(180) * x**2"), 10_000) for R in (1, 10, 100, 1000)]
in_r = limited(
    "convex/theorem-2.2/growth-in-r",
    "from $R = 1$ to $1000$ at $n = 10^4$",
    bounds.bound_2_2,
    growth("R", {"multiples of x²": scaled}),
)

polygons = [Case(k, Regression(Polygon(k)), 10_000) for k in (1, 2, 4, 8, 16, 32)]
in_k = limited(
    "convex/theorem-2.3/growth-in-k",
    "from $k = 1$ to $32$ at $n = 10^4$",
    bounds.bound_2_3,
    growth("k", {"the chords of 100x² on k pieces": polygons}),
)

concave, wavy = (Regression(f, from_projection=True) for f in ("-x**2", "x**2 + sin(6*pi*x)/5"))
misspecified = limited(
    "convex/theorem-6.1/growth-in-n",
    f"{UP_TO_1E5}, measured from the convex projection",
    bounds.bound_2_1,
    growth("n", {"−x²": along_n(concave), "x² + sin(6πx)/5": along_n(wavy)}),
    ["convex/theorem-6.1", "convex/section-6/concave"],
)

other_noise = growth(
    "n",
    {
        f"{label} in {noise} noise": along_n(Regression(problem.truth, noise=noise), (10**3, 10**5))
        for label, problem in (("x²", SMOOTH), ("|x − ½|", KINKED))
        for noise in ("bounded", "unequal")
    },
)
sub_gaussian = limited(
    "convex/section-1/sub-gaussian-growth",
    UP_TO_1E5,
    bounds.bound_2_1,
    other_noise,
    ["convex/section-1/sub-gaussian"],
)

FAR = (10**3, 10**4, 10**5, 10**6)
conjectures = [
    limited(
        "convex/remark-2.5/no-log/growth",
        UP_TO_1E6,
        bounds.conjecture_2_2,
        growth("n", {"x²": along_n(SMOOTH, FAR), "exp(5x)": along_n(STEEP, FAR)}),
    ),
    limited(
        "convex/remark-2.5/single-log/growth",
        UP_TO_1E6,
        bounds.conjecture_2_3,
        growth("n", {"x": along_n(AFFINE, FAR), "5 pieces": along_n(FIVE, FAR)}),
    ),
]
