"""The paper's bounds, as `simulate` draws them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from riskbounds.proofs.sources.convex.bounds import bound_2_1
from riskbounds.proofs.sources.convex.section_5 import eq_31, sample_size
from riskbounds.proofs.sources.convex.section_5_sharper import sharper
from riskbounds.verify.records import Series, Table
from riskbounds.verify.simulate.offers import Offer, Tallies
from riskbounds.verify.simulate.problems import GAPS, Regression, noise_shape
from riskbounds.verify.simulated import series
from riskbounds.verify.studies.convex.bound_terms import bound_terms
from riskbounds.verify.studies.convex.curvature import curved_stretches, is_convex
from riskbounds.verify.studies.convex.ladder import evaluate_bound

WORST_CASE = (
    "(31) bounds the worst risk over the neighbourhood N(φ₀), so a smaller risk at this one truth "
    "would contradict nothing."
)


def _upper(problem: Regression, tallies: Tallies, names: Sequence[str]) -> tuple[Series, Table]:
    """Theorem 2.1 with C = 1, and the C that each least-squares fit would need."""
    # Unequal noise is sub-Gaussian with its largest standard deviation.
    sigma = problem.sigma * (float(noise_shape(np.ones(1))[0]) if problem.noise == "unequal" else 1)
    bounds = []
    rows: list[list[Any]] = []
    for n, tally in tallies.items():
        x, mean, _ = problem.on_design(n)
        parts = bound_terms(x, mean, sigma, GAPS[problem.design][0])
        bounds.append(parts.bound(bound_2_1))
        needed = [tally.risk(name).scaled(1 / bounds[-1]).record() for name in names]
        figures = (*parts.shown().values(), bounds[-1])
        rows.append([n, *(float(f"{figure:.3g}") for figure in figures), *needed])
    columns = ["n", *parts.shown(), "Bound with C = 1"]
    table = Table(
        f"Theorem 2.1 at {problem.label}",
        columns + [f"C for {name}" for name in names],
        rows,
        "The theorem is about the LSE, and leaves its constant C unknown. Each C here is the risk "
        "over the bound, with the infimum at its upper end.",
    )
    return series("Theorem 2.1 with C = 1", list(tallies), bounds), table


def _lower(problem: Regression, sizes: Sequence[int]) -> tuple[list[Series], str]:
    """(31) on the stretch of the truth where it is largest, and a sentence on that."""
    stretches = curved_stretches(problem.truth)
    if not stretches:
        return [], "It has no stretch of positive, bounded curvature, so (31) does not apply."
    how: dict[str, Any] = {"sigma": problem.sigma, "gaps": GAPS[problem.design]}
    best = max(
        stretches, key=lambda s: evaluate_bound(eq_31.printed, sizes[-1], curvature=s, **how)
    )
    found = (
        f"On [{best.a:g}, {best.b:g}] its second derivative lies between κ₁ = {best.kappa1:.3g} "
        f"and κ₂ = {best.kappa2:.3g}."
    )
    if problem.noise != "gaussian":
        return [], f"{found} The bound (31) needs Gaussian noise of one variance."
    spare = sample_size.printed.lhs - sample_size.printed.rhs
    sizes = [n for n in sizes if evaluate_bound(spare, n, curvature=best, **how) >= 0]
    if not sizes:
        return [], f"{found} These sample sizes are too small for (31)."
    # Both fixed designs reach the ends of every stretch, as the sharper bound demands.
    bounds = {"The sharpened (31)": sharper.printed.rhs, "(31)": eq_31.printed}
    return [
        series(
            f"{name}, a worst case over N(φ₀)",
            sizes,
            [evaluate_bound(bound, n, curvature=best, **how) for n in sizes],
        )
        for name, bound in bounds.items()
    ], found


def offer(problem: Regression, tallies: Tallies, kinds: Mapping[str, str | None]) -> Offer:
    """Theorem 2.1 for least squares, and (31) for any estimator, where their hypotheses hold."""
    label = problem.label
    if not is_convex(problem.truth):
        why = "no convex fit can converge to it, and the paper bounds only the risk from its "
        return Offer(f"{label} is not convex: {why}convex projection (Theorem 6.1).")
    if problem.design not in GAPS:
        return Offer(f"{label} is convex, but no bound applies: the design breaks condition (3).")
    if not problem.sigma:
        return Offer(f"{label} is convex, but the bounds need σ > 0.")
    lower, curvature = _lower(problem, list(tallies))
    caption = WORST_CASE if lower else ""
    names = [name for name, kind in kinds.items() if kind == "lse"]
    if not names:
        note = f"{label} is convex, but Theorem 2.1 is only about least squares. {curvature}"
        return Offer(note, lower, caption)
    upper, table = _upper(problem, tallies, names)
    note = f"{label} is convex, so Theorem 2.1 applies to {', '.join(names)}. {curvature}"
    return Offer(note, [upper, *lower], caption, [table])
