"""The explicit upper bound against real risks, and the sandwich. Throughout, sigma = 0.1."""

from functools import cache

import numpy as np
from msgspec.structs import replace
from scipy.optimize import isotonic_regression
from sympy import harmonic

from riskbounds.proofs import Claim, Context, value_of
from riskbounds.proofs.language.typesetting import tex
from riskbounds.proofs.sources.convex import explicit, explicit_dimension
from riskbounds.proofs.sources.convex.explicit_dimension import added
from riskbounds.proofs.sources.convex.notation import m
from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.simulate.estimators import as_callable, lse
from riskbounds.verify.simulate.problems import GAPS, Regression
from riskbounds.verify.simulated import Comparison, Simulated, Study
from riskbounds.verify.studies.convex.explicit import (
    NEARBY,
    UpperBounds,
    at_truth,
    by_size,
    sandwich,
)
from riskbounds.verify.studies.convex.ladder import CURVATURE, SIGMA, TRUTH, worst_risks

SIZES = (100, 1000, 10_000, 100_000)
PARABOLA = Regression(TRUTH, SIGMA)
CASES = [(PARABOLA, n) for n in SIZES] + [
    (Regression(truth, SIGMA, design), 1000)
    for truth, design in (
        ("abs(x - 1/pi) + abs(x - 4/5)", "equispaced"),
        ("exp(5*x)", "random"),
        ("x**2 + sin(6*pi*x)/50", "jittered"),
    )
]
SCOPE = (
    r"with $\sigma = 0.1$: at $x^2$ for $n$ from $10^2$ to $10^5$, and at $n = 1000$ for a kinked "
    "truth, a steep one on a random design, and one that is not convex"
)
upper_bounds = cache(UpperBounds.of)


def _reps(n: int, context: Context) -> int:
    return min(400, max(40, 10**6 // n)) * (5 if context.depth == "full" else 1)


@cache
def _risk(problem: Regression, n: int, context: Context) -> Measured:
    cell = problem.cell(n, _reps(n, context))
    return engine.run([cell], {"": lse}, context.seed, context.jobs)[0].risk("")


def _against(bounds: list[float], context: Context) -> Study:
    comparisons = [
        Comparison(f"{problem.label}, n = {n:,}", _risk(problem, n, context), "<=", bound)
        for (problem, n), bound in zip(CASES, bounds, strict=True)
    ]
    ratios = [c.limit.value / c.measured.value for c in comparisons[: len(SIZES)]]
    return Study(
        comparisons, f"At $x^2$ it is {min(ratios):.1f} to {max(ratios):.1f} times the risk."
    )


def _derived(claim: Claim, context: Context) -> Study:
    return _against([upper_bounds(*case).derived(claim.printed.rhs) for case in CASES], context)


def _simulated(claim: Claim, context: Context) -> Study:
    formula, seed = claim.printed.rhs, context.seed
    return _against([upper_bounds(*c).simulated(formula, seed=seed) for c in CASES], context)


closed_form = added(
    "convex/theorem-explicit/simulated",
    f"The LSE's risk is under the explicit bound, {SCOPE}.",
    printed=explicit.theorem.printed,
    check=Simulated(_derived),
    supports=[explicit.theorem],
)

simulated_delta = added(
    "convex/theorem-explicit/simulated-delta",
    rf"With each $\delta$ simulated, the bound is far tighter. It holds {SCOPE}.",
    printed=explicit.oracle.printed,
    check=Simulated(_simulated),
    supports=[explicit.oracle],
)


@cache
def _spline(n: int, context: Context) -> Measured:
    cell = PARABOLA.cell(n, 100 if context.depth == "full" else 16)
    spline = {"": as_callable("bayes", bands=False)}
    return engine.run([cell], spline, context.seed, context.jobs)[0].risk("")


def _sandwich(claim: Claim, context: Context) -> Study:
    comparisons, columns, widths = [], {}, []
    for n in SIZES if context.depth == "full" else SIZES[:-1]:
        upper = upper_bounds(PARABOLA, n)
        ends = sandwich(upper, CURVATURE, GAPS[PARABOLA.design], claim.printed, seed=context.seed)
        risks = {
            "least squares": _risk(PARABOLA, n, context),
            "Bayesian spline": _spline(n, context),
        }
        nearby = worst_risks({"": lse}, n, _reps(n, context) // 2, context)[""]
        worst = max(nearby, risks["least squares"], key=lambda r: (r.failures, r.value))
        comparisons += [
            Comparison(f"n = {n:,}: the lower bound", worst, ">=", ends.lower),
            Comparison(f"n = {n:,}: the upper bound", worst, "<=", ends.simulated),
        ]
        rows = ends.rows(worst) | at_truth(
            risks, upper.simulated(seed=context.seed), upper.derived()
        )
        columns[n] = {name: figure.scaled(1e6) for name, figure in rows.items()}
        widths.append(ends.simulated / ends.lower)
    finding = f"The two ends are {min(widths):.0f} to {max(widths):.0f} times apart."
    caption = (
        r"Risks in millionths, for $\phi_0 = x^2$, $x_i = i/n$ and $\sigma = 0.1$. Nearby means in "
        r"the neighbourhood $N(\phi_0)$ of Theorem 5.1. The lower bound binds every estimator. The "
        f"upper bounds are for least squares, and come from {explicit.theorem.id}: "
        rf"${tex(explicit.theorem.shown.conclusion.rhs)}$. With a simulated $\delta$ in place "
        f"of its logarithmic factor, {finding.lower()}"
    )
    table = by_size("What the paper lacks: both sides in numbers", columns, caption)
    return Study(comparisons, finding, [replace(table, first_screen=True)])


both_sides = added(
    "convex/theorem-explicit/sandwich",
    r"For $\phi_0 = x^2$, $x_i = i/n$, $\sigma = 0.1$ and $n$ from $10^2$ to $10^4$ ($10^5$ at "
    r"full depth), the LSE's worst risk at $\phi_0$ and at the vertices of the cube lies between "
    r"the lowered cube's bound and this one, with $\delta$ simulated.",
    printed=NEARBY,
    check=Simulated(_sandwich),
    supports=[explicit.neighbourhood],
)


class _Gain:
    """Q_m: the squared norm of the isotonic fit's positive part."""

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Array]:
        return (rng.standard_normal(n),)

    def loss(self, fitted: Array) -> float:
        return float(np.sum(np.maximum(fitted, 0) ** 2))


def _cycles(claim: Claim, context: Context) -> Study:
    cells = [engine.Cell("gain", _Gain(), n, 2000) for n in (1, 3, 30, 300)]
    tallies = engine.run(cells, {"": lambda y: isotonic_regression(y).x}, context.seed)
    return Study(
        [
            Comparison(f"m = {c.n}", tally.risk(""), "==", value_of(claim.printed, {m: c.n}))
            for c, tally in zip(cells, tallies, strict=True)
        ]
    )


cycles = added(
    "convex/theorem-explicit/cycles-simulated",
    "The mean that the cited law implies, for $m$ = 1, 3, 30 and 300.",
    lead=r"\mathbb{E} Q_m =",
    printed=explicit_dimension.half.printed * harmonic(m),
    check=Simulated(_cycles),
    supports=[explicit_dimension.dimension],
)
