"""Two checks that the estimator under audit is the paper's."""

import numpy as np
from sympy import Rational, acos, pi

from riskbounds import estimators
from riskbounds.proofs import Claim, Context, value_of
from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.simulate.estimators import lse
from riskbounds.verify.simulate.problems import Regression
from riskbounds.verify.simulated import Comparison, Simulated, Study


class _Disagreement(Regression):
    def loss(self, fit: Array) -> float:  # type: ignore[override]
        return float(np.abs(fit).max())


def _between_solvers(x: Array, y: Array) -> Array:
    fast, plain = (estimators.convex_regression(x, y, solver=s) for s in ("active-set", "cvxpy"))
    return np.asarray((fast.fitted - plain.fitted) / y.std())


def _solvers(claim: Claim, context: Context) -> Study:
    reps = 20 if context.depth == "full" else 2
    problems = [_Disagreement(truth, design="random") for truth in ("x**2", "x", "abs(x - 1/2)")]
    cells = [problem.cell(n, reps) for problem in problems for n in (10, 100, 1000)]
    tallies = engine.run(cells, {"": _between_solvers}, context.seed, context.jobs)
    # The sum over the replicates bounds the worst of them, with no sampling error.
    totals = [Measured(t.risk("").value * reps, failures=t.risk("").failures) for t in tallies]
    return Study(
        [
            Comparison(f"{cell.name}, n = {cell.n}", total, "<=", value_of(claim.printed))
            for cell, total in zip(cells, totals, strict=True)
        ],
        f"No fitted value differs by more than {max(t.value for t in totals):.1e} of y's spread.",
    )


solvers_agree = Claim(
    "convex/estimator/solvers-agree",
    "The active-set solver and the paper's quadratic program give the same fit, relative to the "
    "spread of $y$, on simulated data sets with $n$ up to 1,000.",
    lead=r"\max_i |\hat\phi_1(x_i) - \hat\phi_2(x_i)| \le",
    printed=Rational(1, 10**9),
    check=Simulated(_solvers),
    origin="added",
    place="The estimator",
)


def _dimension(n: int) -> Simulated:
    def study(claim: Claim, context: Context) -> Study:
        cell = Regression("x", sigma=1).cell(n, 1_000_000 if context.depth == "full" else 50_000)
        [tally] = engine.run([cell], {"": lse}, context.seed, context.jobs)
        measured = tally.risk("").scaled(n)
        return Study([Comparison(f"n = {n}", measured, "==", value_of(claim.printed))])

    return Simulated(study)


# Beside the two affine directions, the cone is a ray for n = 3. For n = 4 it is a wedge, whose
# polar is spanned by two second differences at an angle of arccos(-2/3).
dimensions = [
    Claim(
        f"convex/estimator/dimension-{n}",
        f"At an affine truth with $n = {n}$ equispaced points, the scaled risk is the statistical "
        "dimension of the cone of convex sequences.",
        lead=r"n \, \mathbb{E} \ell^2 / \sigma^2 =",
        printed=dimension,
        check=_dimension(n),
        origin="added",
        place="The estimator",
    )
    for n, dimension in ((3, Rational(5, 2)), (4, Rational(5, 2) + acos(Rational(2, 3)) / pi))
]
