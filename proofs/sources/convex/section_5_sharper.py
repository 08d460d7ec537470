"""A lower bound several hundred times (31), from the same neighbourhood and condition on n.

The paper's cube only rises above phi_0, so it fills half of N(phi_0). Lowered by the radius, it has
room for bumps twice as high, on cells wider by the root of 2. Its Bayes risk then replaces
Assouad's lemma.
"""

from sympy import And, exp, floor, sqrt

from riskbounds.proofs import Claim, Equals, Holds, kept
from riskbounds.proofs.sources.convex import section_7_1
from riskbounds.proofs.sources.convex.coverage import CELLS, COVERED
from riskbounds.proofs.sources.convex.notation import (
    c1,
    c2,
    kappa1,
    kappa2,
    minimax_risk,
    n,
    sigma,
    width,
)
from riskbounds.proofs.sources.convex.section_3_2 import cube
from riskbounds.proofs.sources.convex.section_5 import cells, distance, eq_31, eq_34, radius
from riskbounds.proofs.sources.convex.section_5_repair import (
    by_radius,
    cell_of,
    covered,
    few_cells,
    in_cells,
    times_31,
    two_points,
)

wide_cells = cells.printed / sqrt(2)
whole = floor(wide_cells)
applies, least, most, height = cell_of(width / wide_cells)

# The bound for two points is a rising factor times a falling one. Each takes its worst distance.
rising, falling = two_points.printed.as_independent(exp)
one_cell = rising.xreplace({distance: sqrt(least)}) * falling.xreplace({distance: sqrt(most)})

lowered_cube = Claim(
    "convex/theorem-5.1/lowered-cube",
    "The cube on $\\lfloor m/\\sqrt{2} \\rfloor$ cells, lowered by $\\rho$, gives 368 times (31) "
    f"for the share of $[a, b]$ that its cells fill, {COVERED}.",
    printed=times_31(368, kept(whole) / kept(wide_cells)),
    given=covered,
    check=Holds(
        facts=[
            (
                "The cells' risks add up to",
                And(applies, height <= 2 * radius.printed) >> (minimax_risk >= whole * one_cell),
            )
        ],
        change=in_cells,
        family=by_radius,
    ),
    uses=[cube, section_7_1.lower, section_7_1.upper, eq_34, radius, two_points],
    assumes=[
        CELLS,
        "If no chord is over $2\\rho$ above $\\phi_0$, every $\\phi_\\tau - \\rho$ lies in "
        "$N(\\phi_0)$.",
        "Draw the bits independently and fairly. The cells hold different observations, so each is "
        "a problem of two points, and the risks add. The worst risk is at least the average.",
    ],
    origin="added",
)

sharper = Claim(
    "convex/theorem-5.1/sharper",
    "The local minimax risk is at least 240 times (31), under the same condition on $n$, "
    f"{COVERED}.",
    printed=times_31(240),
    given=covered,
    check=Holds(using=[lowered_cube.at(), few_cells.at()], change=in_cells, family=by_radius),
    origin="added",
)

large_n = Claim(
    "convex/theorem-5.1/sharper-large-n",
    f"Once $n$ is so large that $m \\ge 32$, it is at least 350 times (31), {COVERED}.",
    printed=times_31(350),
    given=[*covered, n >= kept(2) ** 30 * c1 * sigma**2 / (kappa2**2 * width**5)],
    check=Holds(using=[lowered_cube.at()], change=in_cells, family=by_radius),
    origin="added",
)

ceiling = Claim(
    "convex/theorem-5.1/ceiling",
    "The estimator that always answers $\\phi_0$ has risk at most $\\rho^2$, which is this "
    "multiple of (31). For $x_i = i/n$ on $[0, 1]$ it nears 1024 as $\\kappa_2$ falls to "
    "$\\kappa_1$, so no larger factor can hold.",
    lead=r"\rho^2 / (31) =",
    printed=1024 * c2 * kappa2**2 / (kappa1**2 * width),
    check=Equals(radius.printed**2 / eq_31.printed),
    uses=[radius, eq_31],
    origin="added",
)
