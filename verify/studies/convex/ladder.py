"""Theorem 5.1 as a ladder: from the printed bound up to what real estimators suffer."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from riskbounds.proofs import Claim, Context, Formula, value_of
from riskbounds.proofs.sources.convex import notation as paper
from riskbounds.proofs.sources.convex.section_5 import cells, eq_31, radius
from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.records import Figure, Table
from riskbounds.verify.simulate.estimators import lse
from riskbounds.verify.simulate.problems import Fit, fixed_design
from riskbounds.verify.simulated import Comparison, Simulated, Study, series
from riskbounds.verify.studies.convex.curvature import Curvature
from riskbounds.verify.studies.convex.hypercube import Hypercube, Vertex

TRUTH, CURVATURE, SIGMA = "x**2", Curvature(0, 1, 2, 2), 0.1


def evaluate_bound(
    formula: Formula,
    n: int,
    sigma: float = SIGMA,
    curvature: Curvature = CURVATURE,
    gaps: tuple[float, float] = (1, 1),
) -> float:
    """A formula of Section 5; by default for x^2 on the design i/n, as kappa_2 falls to 2."""
    values = {paper.n: n, paper.sigma: sigma, paper.width: curvature.b - curvature.a}
    values |= {paper.kappa1: curvature.kappa1, paper.kappa2: curvature.kappa2}
    return value_of(formula, values | {paper.c1: gaps[0], paper.c2: gaps[1]})


def hypercube(n: int) -> Hypercube:
    """The proof's hypercube, its number of cells rounded up so that it lies inside N(phi_0)."""
    return Hypercube(
        TRUTH, fixed_design("equispaced", n), math.ceil(evaluate_bound(cells.printed, n))
    )


class Rungs(NamedTuple):
    printed: float
    assouad: float
    bayes: float


def exact_rungs(n: int, printed: Formula = eq_31.printed) -> Rungs:
    cube = hypercube(n)
    return Rungs(evaluate_bound(printed, n), cube.assouad(SIGMA), cube.bayes_risk(SIGMA))


def worst_risks(
    estimators: Mapping[str, engine.Estimator], n: int, reps: int, context: Context
) -> dict[str, Measured]:
    """Each estimator's largest simulated risk at four vertices: none, all, odd or even cells up.

    Of the 2^m vertices these are the extremes, and each cell is up in half of them.
    """
    cube = hypercube(n)
    odd = np.arange(cube.m) % 2
    vertices = {"none": 0 * odd, "all": 0 * odd + 1, "odd": odd, "even": 1 - odd}
    problems = [
        engine.Cell(f"vertex {name}", Vertex(cube.x, cube.vertex(tau), SIGMA), n, reps)
        for name, tau in vertices.items()
    ]
    tallies = engine.run(problems, estimators, context.seed, context.jobs)
    risks = {name: [tally.risk(name) for tally in tallies] for name in estimators}
    return {name: max(found, key=lambda r: (r.failures, r.value)) for name, found in risks.items()}


def _centre(x: Array, y: Array) -> Fit:
    return Fit(x, x * x)


def _climb(claim: Claim, context: Context) -> Study:
    full = context.depth == "full"
    sizes = [100, 1000, 10_000, 100_000, 1_000_000][: 4 + full]
    estimators = {"the estimator φ₀": _centre, "the LSE": lse}
    rungs = [exact_rungs(n, claim.printed) for n in sizes]
    reps = [min(2000, max(40, 10**6 // n)) * (5 if full else 1) for n in sizes]
    worst = [worst_risks(estimators, *size, context) for size in zip(sizes, reps, strict=True)]
    names = ["the bound (31)", "Assouad, exact distances", "the Bayes risk"]
    comparisons = []
    for n, exact, risks in zip(sizes, rungs, worst, strict=True):
        for (below, low), (above, high) in pairwise(zip(names, exact, strict=True)):
            comparisons.append(
                Comparison(f"n = {n:,}: {above} over {below}", Measured(high), ">=", low)
            )
        for name, risk in risks.items():
            comparisons.append(
                Comparison(f"n = {n:,}: {name} over {names[2]}", risk, ">=", exact.bayes)
            )
    curves = [series(name, sizes, [r[k] for r in rungs]) for k, name in enumerate(names)]
    curves += [
        series(f"worst risk of {name}", sizes, [w[name] for w in worst]) for name in estimators
    ]
    figure = Figure(
        "Lower bounds and simulated risks for Theorem 5.1",
        "n",
        "risk",
        curves[::-1],
        "φ₀ = x², xᵢ = i/n, σ = 0.1. Each curve is about the hypercube inside N(φ₀).",
        log_x=True,
        log_y=True,
    )
    table = Table(
        "The bounds and risks in numbers",
        ["n", "m", "(31)", "Assouad", "Bayes risk", "Worst of φ₀", "ρ²", "Worst of the LSE"],
        [
            [
                n,
                hypercube(n).m,
                *exact,
                centre.value,
                evaluate_bound(radius.printed, n) ** 2,
                fit.record(),
            ]
            for n, exact, (centre, fit) in zip(sizes, rungs, map(dict.values, worst), strict=True)
        ],
    )
    gains = [exact.bayes / exact.printed for exact in rungs]
    finding = f"The Bayes risk is {min(gains):.0f} to {max(gains):.0f} times the printed bound."
    return Study(comparisons, finding, [figure, table])


ladder = Claim(
    "convex/theorem-5.1/ladder",
    "For $\\phi_0 = x^2$, $x_i = i/n$, $\\sigma = 0.1$ and $n$ from $10^2$ to $10^5$ ($10^6$ at "
    "full depth), each of these is at most the next: the bound (31); Assouad's bound with exact "
    "distances; the exact Bayes risk on the hypercube; and the worst risk at four of its "
    "vertices, of the LSE and of the estimator that always answers $\\phi_0$.",
    printed=eq_31.shown.conclusion,
    check=Simulated(_climb),
    supports=["convex/theorem-5.1/repair"],
    origin="added",
)
