"""The lower bounds' constants: the printed beside the certified, and those against exact risks."""

import math

from riskbounds.proofs import Claim, Context, Formula, Outcome
from riskbounds.proofs.language.typesetting import tex
from riskbounds.proofs.sources.convex import section_3_2, section_3_2_repair, section_5, section_7_1
from riskbounds.proofs.sources.convex.section_5_sharper import (
    large_n,
    lowered_cube,
    sharper,
    wide_cells,
)
from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.records import Figure
from riskbounds.verify.simulate.problems import fixed_design
from riskbounds.verify.simulated import Comparison, Simulated, Study, series
from riskbounds.verify.studies.convex.hypercube import Hypercube
from riskbounds.verify.studies.convex.ladder import SIGMA, TRUTH, evaluate_bound
from riskbounds.verify.studies.gains import gains_table

SIZES = [30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000]
FROM_N = f"for ${tex(large_n.given[-1])}$"

# Where, which constant, the printed bound, and the claim that improves on it.
IMPROVED = [
    ("Theorem 3.2", "Factor in $c$", section_3_2.eq_7.printed.lhs, section_3_2_repair.sharper),
    ("Theorem 5.1", "Factor in (31), same condition on $n$", section_5.eq_31.printed, sharper),
    (
        "Theorem 5.1",
        f"Factor in (31), {FROM_N}",
        section_5.eq_31.printed,
        large_n,
    ),
    ("Lemma 7.1", "Factor in (38)", section_7_1.eq_38.printed.rhs, section_7_1.lower),
    ("Lemma 7.1", "Factor in (39)", section_7_1.eq_39.printed.rhs, section_7_1.upper),
]


def gain(printed: Formula, best: Formula) -> Formula:
    """How many times tighter the bound in the relation `best` is than the printed one."""
    return best.rhs / printed if best.rel_op == ">=" else printed / best.rhs


def _factor(bound: Formula) -> str:
    return f"1/{float(1 / bound.subs(dict.fromkeys(bound.free_symbols, 1))):.5g}"


def _compare(claim: Claim, context: Context) -> Outcome:
    gains = [gain(printed, best.printed) for *_, printed, best in IMPROVED]
    if not all(ratio.is_Rational and ratio > 1 for ratio in gains):
        return Outcome("open", f"The ratios are {gains}, and not all are numbers above 1.")
    table = gains_table(
        [
            (where, name, _factor(printed), _factor(best.printed.rhs), ratio)
            for (where, name, printed, best), ratio in zip(IMPROVED, gains, strict=True)
        ],
        "In the lower bounds, best means the best that this audit derives, for designs that reach "
        "both ends of [a, b].",
    )
    return Outcome("proved", "Each ratio is an exact fraction above 1.", exhibits=[table])


improved = Claim(
    "convex/section-5/best-constants",
    "Each constant of the lower bounds can be improved, with the rest of its formula unchanged.",
    check=_compare,
    uses=[best for *_, best in IMPROVED],
    origin="added",
)


def lowered_risk(n: int) -> float:
    """The exact Bayes risk of the lowered cube. Lowering it changes no distance."""
    room = evaluate_bound(wide_cells, n)
    whole = math.floor(room)
    cube = Hypercube(TRUTH, fixed_design("equispaced", n), whole, b=whole / room)
    return cube.bayes_risk(SIGMA)


def _against_exact(claim: Claim, context: Context) -> Study:
    rungs = {
        "ρ², an upper bound": [evaluate_bound(section_5.radius.printed**2, n) for n in SIZES],
        "the lowered cube's Bayes risk": [lowered_risk(n) for n in SIZES],
        "the closed form": [evaluate_bound(claim.printed, n) for n in SIZES],
    }
    comparisons, curves = [], []
    for n, ceiling, exact, closed in zip(SIZES, *rungs.values(), strict=True):
        comparisons += [
            Comparison(f"n = {n:,}: over the closed form", Measured(exact), ">=", closed),
            Comparison(f"n = {n:,}: under ρ²", Measured(exact), "<=", ceiling),
        ]
    for name, risks in rungs.items():
        ratios = [
            r / evaluate_bound(section_5.eq_31.printed, n)
            for n, r in zip(SIZES, risks, strict=True)
        ]
        curves.append(series(name, SIZES, ratios))
    caption = "The local minimax risk lies between the two upper curves."
    figure = Figure("Multiples of the bound (31)", "n", "risk / (31)", curves, caption, log_x=True)
    return Study(comparisons, exhibits=[figure])


exact_risk = Claim(
    "convex/theorem-5.1/lowered-cube-exact",
    "For $\\phi_0 = x^2$, $x_i = i/n$, $\\sigma = 0.1$ and eight $n$ from 30 to $10^5$, the exact "
    "Bayes risk of the lowered cube lies between this closed form and $\\rho^2$.",
    printed=lowered_cube.printed.rhs,
    check=Simulated(_against_exact),
    supports=[lowered_cube],
    origin="added",
)
