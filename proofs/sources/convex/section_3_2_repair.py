"""Theorem 3.2 carried through: with coverage, a whole number of cells, and a covering number.

The cells keep the width (b - a)/m that the paper gives them, with m real, so (19) and (21) hold as
printed. As many of them are used as fit into [a, b].
"""

from sympy import And, floor, log, sqrt

from riskbounds.proofs import Claim, Formula, Holds, eq, positive
from riskbounds.proofs.deciding.roots import power_root
from riskbounds.proofs.sources.convex import section_7_1
from riskbounds.proofs.sources.convex.coverage import CELLS, COVERED, centred, coverage, span
from riskbounds.proofs.sources.convex.notation import entropy, epsilon, m, n, r, standing, width
from riskbounds.proofs.sources.convex.section_3_2 import (
    cells,
    code_distance,
    cube,
    eq_7,
    eq_7_range,
    eq_19,
    uniform_entropy,
    varshamov_gilbert,
)
from riskbounds.proofs.sources.convex.section_3_2_gaps import separation, wide_packing
from riskbounds.proofs.sources.convex.section_7_1 import LOWER_NEEDS

real_m = positive("mu")  # The paper's m, which need not be whole.
in_cells = {epsilon: power_root(eq(cells.printed, real_m), epsilon)}
covered = [*standing, *eq_7_range, *coverage]

# Disjoint balls of radius epsilon/2 in R^n bound the entropy of any ball of radius r.
by_volume = centred | dict.fromkeys([entropy, uniform_entropy], n * log(1 + 2 * r / epsilon))

whole = floor(cells.printed)
one_cell = {width: width / cells.printed}
edge = section_7_1.lower.printed.rhs.xreplace(one_cell)
usable = And(whole >= 1, LOWER_NEEDS.xreplace(one_cell), eq_19.printed.xreplace({m: cells.printed}))

INSIDE = "By (19) every vertex lies in $S'(\\phi_0, r)$."


def from_code(hamming: Formula, log_size: Formula) -> Formula:
    """What a code with this distance and size gives, through the cube's vertices."""
    is_wide = wide_packing.given[0].xreplace({separation: sqrt(hamming * edge)})
    return And(usable, is_wide) >> (uniform_entropy >= log_size)


whole_cells = Claim(
    "convex/theorem-3.2/whole-cells",
    "Keep the width $(b-a)/m$, and use the $\\lfloor m \\rfloor$ cells that fit. The set $W$ then "
    f"gives $\\lfloor m \\rfloor/8$, {COVERED}.",
    printed=uniform_entropy >= whole / 8,
    given=[*covered, cells.printed >= 1],
    check=Holds(
        facts=[
            (
                "With the certified constant in (38), the code gives",
                from_code(
                    *(e.subs(m, whole) for e in (code_distance, varshamov_gilbert.printed.rhs))
                ),
            )
        ],
        change=in_cells,
        family=by_volume,
    ),
    uses=[cube, section_7_1.lower, varshamov_gilbert, wide_packing],
    assumes=[CELLS, INSIDE],
    origin="added",
)

few_cells = Claim(
    "convex/theorem-3.2/few-cells",
    f"Throughout the range of (7) at least 11 balls are needed, {COVERED}. This settles small $m$.",
    printed=uniform_entropy >= log(11),
    given=covered,
    check=Holds(
        facts=[span, ("The shifts give", (r >= 11 * epsilon) >> (uniform_entropy >= log(11)))],
        family=by_volume,
    ),
    assumes=[
        "The shifts $\\phi_0 + u$ with $|u| \\le r$ lie in $S'(\\phi_0, r)$ and form a segment of "
        "length $2r$. One ball covers at most $2\\epsilon$ of it."
    ],
    origin="added",
)

remark = Claim(
    "convex/remark-3.2/repair",
    f"Inequality (7) for the smaller ball, with the proof's constants, {COVERED}.",
    printed=uniform_entropy >= eq_7.printed.lhs,
    given=covered,
    check=Holds(using=[whole_cells.at(), few_cells.at()], change=in_cells, family=by_volume),
    origin="added",
)

nested = ("The larger ball needs no fewer:", entropy >= uniform_entropy)
NESTED = "$S'(\\phi_0, r)$ lies inside $S(\\phi_0, r)$."

theorem = Claim(
    "convex/theorem-3.2/repair",
    f"Inequality (7) with the proof's constants, {COVERED}.",
    printed=entropy >= eq_7.printed.lhs,
    given=covered,
    check=Holds(facts=[nested], using=[remark.at()], change=in_cells, family=by_volume),
    assumes=[NESTED],
    origin="added",
)

# Vertices that differ in more than this many cells are more than 2 epsilon apart.
enough = wide_packing.given[0].rhs ** 2 / edge
greedy = 2 * (whole / 2 - enough) ** 2 / whole

sharper = Claim(
    "convex/theorem-3.2/sharper",
    f"Inequality (7) holds on the same range with 32 for the 96 in $c$, {COVERED}.",
    printed=entropy >= 3 * eq_7.printed.lhs,
    given=covered,
    check=Holds(
        facts=[
            nested,
            (
                "The greedy code gives",
                And(usable, enough <= whole / 2) >> (uniform_entropy >= greedy),
            ),
        ],
        using=[few_cells.at()],
        change=in_cells,
        family=by_volume,
    ),
    uses=[cube, section_7_1.lower, wide_packing],
    assumes=[
        CELLS,
        INSIDE,
        NESTED,
        "Vertices are more than $2\\epsilon$ apart if they differ in more than $D = 121.53 m/4096$ "
        "of the $k = \\lfloor m \\rfloor$ cells. Choose such vertices greedily. By Hoeffding's "
        "inequality each rules out a share of at most $\\exp(-2 (k/2 - D)^2/k)$ of the cube.",
    ],
    origin="added",
)
