"""The isotonic fit's risk bound. Check it: riskbounds audit examples/isotonic_bound.py

If the truth rises in k steps, and the noise is Gaussian, the risk is at most σ² (k/n) log(en/k).
See Bellec, Annals of Statistics 46 (2018), 745-780.
"""

import numpy as np
from scipy.optimize import isotonic_regression
from sympy import E, IndexedBase, Sum, harmonic, log

from riskbounds.proofs import Cited, Claim, Holds, counting, eq, positive, quantity, value_of
from riskbounds.verify import engine
from riskbounds.verify.simulated import Comparison, Simulated, Study

n, k, j = counting("n k j")
sigma = positive("sigma")
sizes = IndexedBase("m", positive=True, integer=True)
risk = quantity(r"\text{risk}")

constant = Claim(
    "isotonic/constant",
    "The exact risk at a constant truth.",
    printed=sigma**2 * harmonic(n) / n,
    check=Cited("Spitzer's lemma, by which the fit has as many steps as a permutation has cycles"),
)
one_step = Claim(
    "isotonic/one-step",
    "A harmonic sum is at most a logarithm.",
    printed=harmonic(n) <= log(E * n),
    check=Holds(),
)
equal_steps = Claim(
    "isotonic/equal-steps",
    "Steps of equal length are the worst.",
    printed=Sum(log(E * sizes[j]), (j, 1, k)) <= k * log(E * n / k),
    given=[eq(Sum(sizes[j], (j, 1, k)), n)],
    check=Holds(),
)
bound = Claim(
    "isotonic/bound",
    "The risk at a truth that rises in $k$ steps.",
    printed=risk <= sigma**2 * k / n * log(E * n / k),
    check=Holds(
        facts=[
            ("The steps fill the design:", equal_steps.given[0]),
            ("Step by step,", n * risk <= sigma**2 * equal_steps.printed.lhs),
        ],
        using=[equal_steps.at()],
    ),
    uses=[constant, one_step],
    assumes=[
        "The fit less the truth rises within each step. So its squared norm is at most that of the "
        "noise's projections on the steps' monotone cones, each a problem with a constant truth."
    ],
)


class Stairs:
    def __init__(self, steps):
        self.steps = steps

    def draw(self, rng, size):
        truth = np.arange(size) * self.steps // size * 10.0
        return truth, truth + rng.standard_normal(size)

    def loss(self, fit, truth, y):
        return np.mean((fit - truth) ** 2)


def study(formula, relation, steps, context):
    cases = [(count, size) for count in steps for size in (20, 200, 2000)]
    cells = [engine.Cell(f"k = {count}", Stairs(count), size, 2000) for count, size in cases]
    tallies = engine.run(cells, {"fit": lambda truth, y: isotonic_regression(y).x}, context.seed)
    return Study(
        [
            Comparison(
                f"k = {count}, n = {size}",
                tally.risk("fit"),
                relation,
                value_of(formula, {n: size, k: count, sigma: 1}),
            )
            for (count, size), tally in zip(cases, tallies, strict=True)
        ]
    )


exact = Claim(
    "isotonic/constant/simulated",
    "The risk at a constant truth, for $\\sigma = 1$ and $n$ from 20 to 2000.",
    printed=constant.printed,
    check=Simulated(lambda claim, context: study(claim.printed, "==", [1], context)),
    supports=[constant],
)
simulated = Claim(
    "isotonic/bound/simulated",
    "The bound holds for 1, 2 and 5 tall steps, with $\\sigma = 1$ and $n$ from 20 to 2000.",
    printed=bound.printed,
    check=Simulated(lambda claim, context: study(claim.printed.rhs, "<=", [1, 2, 5], context)),
    supports=[bound],
)
