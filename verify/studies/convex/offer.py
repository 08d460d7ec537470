"""The bounds on convex regression that `simulate` judges, each where its hypotheses hold."""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from riskbounds.proofs import Formula, ge, kept, le
from riskbounds.proofs.language.typesetting import tex
from riskbounds.proofs.sources.convex.bounds import bound_2_1
from riskbounds.proofs.sources.convex.explicit import oracle, theorem
from riskbounds.proofs.sources.convex.notation import C, minimax_risk, risk
from riskbounds.proofs.sources.convex.section_5 import eq_31, sample_size
from riskbounds.proofs.sources.convex.section_5_sharper import lowered_cube, sharper
from riskbounds.verify.engine import Measured
from riskbounds.verify.records import Table
from riskbounds.verify.simulate.bounds import Bound
from riskbounds.verify.simulate.offers import Offer, Tallies
from riskbounds.verify.simulate.problems import GAPS, Regression, noise_shape
from riskbounds.verify.studies.convex.bound_terms import bound_terms
from riskbounds.verify.studies.convex.curvature import Curvature, curved_stretches, is_convex
from riskbounds.verify.studies.convex.explicit import (
    MISS,
    UpperBounds,
    at_truth,
    by_size,
    sandwich,
)
from riskbounds.verify.studies.convex.ladder import evaluate_bound

PAPER = "Guntuboyina and Sen (arXiv 1305.1648)"
WORST_CASE = (
    "It bounds any estimator's worst risk over the convex functions near the truth, so one truth "
    "may lie below it. On [a, b] the second derivative is between κ₁ and κ₂, and the design's gaps "
    "are between c₁/n and c₂/n."
)


class Lower(NamedTuple):
    """What the lower bounds offer, and the stretch and sample sizes for which they hold."""

    offer: Offer
    stretch: Curvature | None = None
    sizes: Sequence[int] = ()


def _explicit(
    problem: Regression,
    tallies: Tallies,
    names: Sequence[str],
    uppers: Mapping[int, UpperBounds],
    lower: Lower,
) -> Offer:
    if problem.noise != "gaussian":
        return Offer("The explicit upper bounds need Gaussian noise of one variance.")
    simulated, derived, columns = {}, {}, {}
    for n, upper in uppers.items():
        tally = tallies[n]
        fits = tally.reps  # A quick study stays quick.
        simulated[n], derived[n] = Measured(upper.simulated(fits=fits)), Measured(upper.derived())
        risks = {name: tally.risk(name) for name in tally.measures}
        columns[n] = at_truth(risks, simulated[n].value, derived[n].value)
        if lower.stretch and n in lower.sizes:
            columns[n] |= sandwich(upper, lower.stretch, GAPS[problem.design], fits=fits).rows()
    caption = "The upper bounds are for least squares."
    if lower.sizes:
        caption += " Nearby means in the neighbourhood of Theorem 5.1, and its lower bound is the "
        caption += f"better of the sharpened one and the audit's {lowered_cube.id}."
    pieces = "It holds for least squares at any truth, on any design. α is a convex function with"
    bounds = [
        Bound(
            "The explicit upper bound",
            "upper",
            tex(theorem.shown.conclusion),
            f"The audit's {theorem.id}, by the route of Bellec (2018). {pieces} k pieces, chosen "
            "to make the bound small.",
            names,
            derived,
        ),
        Bound(
            "The upper bound with simulated δ",
            "upper",
            tex(oracle.shown.conclusion),
            f"The audit's {oracle.id}. {pieces} pieces of mⱼ points, and δ is the statistical "
            "dimension of the convex cone on them, at the upper end of its simulated "
            f"{1 - MISS:.0%} interval. At a straight line the exact δ makes this an equality.",
            names,
            simulated,
        ),
    ]
    return Offer(
        "", bounds, [by_size(f"The bounds in numbers at {problem.label}", columns, caption)]
    )


def _theorem_2_1(
    problem: Regression, tallies: Tallies, names: Sequence[str], uppers: Mapping[int, UpperBounds]
) -> Offer:
    # Unequal noise is sub-Gaussian with its largest standard deviation.
    sigma = problem.sigma * (float(noise_shape(np.ones(1))[0]) if problem.noise == "unequal" else 1)
    values = {}
    rows: list[list[Any]] = []
    for n, tally in tallies.items():
        parts = bound_terms(uppers[n].polygons, sigma, GAPS[problem.design][0])
        value = parts.bound(bound_2_1)
        values[n] = partial(mul, value)
        needed = [tally.risk(name).scaled(1 / value).record() for name in names]
        rows.append([n, *(float(f"{v:.3g}") for v in (*parts.shown().values(), value)), *needed])
    table = Table(
        f"Theorem 2.1 at {problem.label}",
        ["n", *parts.shown(), "Bound with C = 1", *(f"C for {name}" for name in names)],
        rows,
        "Each C is the risk over the bound, with the infimum at its upper end.",
    )
    source = (
        f"{PAPER}, for convex least squares. C is unknown, so no simulation can contradict it. "
        "R is the truth's distance from the straight lines, or 1 if that is more."
    )
    formula = tex(le(risk, kept(C) * kept(bound_2_1)))
    bound = Bound("The upper bound of Theorem 2.1", "upper", formula, source, names, values)
    return Offer(
        f"The truth is convex, so Theorem 2.1 applies to {', '.join(names)}.", [bound], [table]
    )


def _lower(problem: Regression, sizes: Sequence[int], names: Sequence[str]) -> Lower:
    """(31) on the stretch of the truth where it is largest."""

    def value(formula: Formula, n: int, stretch: Curvature) -> float:
        return evaluate_bound(formula, n, problem.sigma, stretch, GAPS[problem.design])

    stretches = curved_stretches(problem.truth)
    if not stretches:
        return Lower(
            Offer("It has no stretch of positive, bounded curvature, so (31) does not apply.")
        )
    best = max(stretches, key=partial(value, eq_31.printed, sizes[-1]))
    found = (
        f"On [{best.a:g}, {best.b:g}] its second derivative lies between κ₁ = {best.kappa1:.3g} "
        f"and κ₂ = {best.kappa2:.3g}."
    )
    if problem.noise != "gaussian":
        return Lower(Offer(f"{found} The bound (31) needs Gaussian noise of one variance."))
    spare = sample_size.printed.lhs - sample_size.printed.rhs
    sizes = [n for n in sizes if value(spare, n, best) >= 0]
    if not sizes:
        return Lower(Offer(f"{found} These sample sizes are too small for (31)."))

    def bound(name: str, shown: Formula, source: str) -> Bound:
        values = {n: Measured(value(shown.rhs, n, best)) for n in sizes}
        return Bound(name, "lower", tex(shown), f"{source} {WORST_CASE}", names, values)

    # Both fixed designs reach the ends of every stretch, as both bounds demand.
    printed = ge(minimax_risk, eq_31.shown.conclusion)
    bounds = [
        bound("The sharpened lower bound", sharper.shown.conclusion, f"The audit's {sharper.id}."),
        bound("The lower bound (31)", printed, f"{PAPER}, Theorem 5.1."),
    ]
    return Lower(Offer(found, bounds), best, sizes)


def _unmet(problem: Regression) -> str:
    """Why none of the paper's bounds applies, if that is so."""
    if not is_convex(problem.truth):
        return (
            "The truth is not convex: no convex fit can converge to it, and the paper bounds only "
            "the risk from its convex projection (Theorem 6.1)."
        )
    if problem.design not in GAPS:
        return "The paper's bounds do not apply: the design breaks condition (3)."
    return ""


def offer(problem: Regression, tallies: Tallies, kinds: Mapping[str, str | None]) -> Offer:
    """Upper bounds for least squares, and lower bounds for any estimator."""
    if not problem.sigma:
        return Offer(f"On {problem.label}: The bounds on convex regression need σ > 0.")
    unmet = _unmet(problem)
    lower = Lower(Offer(unmet)) if unmet else _lower(problem, list(tallies), list(kinds))
    parts = [Offer("The upper bounds are only about convex least squares."), lower.offer]
    if names := [name for name, kind in kinds.items() if kind == "lse"]:
        uppers = {n: UpperBounds.of(problem, n) for n in tallies}
        of_paper = [] if unmet else [_theorem_2_1(problem, tallies, names, uppers)]
        parts = [_explicit(problem, tallies, names, uppers, lower), *of_paper, lower.offer]
    return Offer(
        f"On {problem.label}: " + " ".join(part.note for part in parts if part.note),
        [bound for part in parts for bound in part.bounds],
        [table for part in parts for table in part.tables],
    )
