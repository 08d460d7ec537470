"""Theorem 5.1 carried through, with coverage and a whole number of cells.

From m = 1 on this is the paper's own route, through Assouad and Pinsker. For small m two shifts of
phi_0 take the cube's place.
"""

from sympy import And, Max, exp, floor, sqrt

from riskbounds.proofs import (
    Claim,
    Equals,
    Formula,
    Holds,
    eq,
    ge,
    kept,
    positive,
    quantity,
    real,
)
from riskbounds.proofs.deciding.roots import power_root
from riskbounds.proofs.sources.convex import section_7_1
from riskbounds.proofs.sources.convex.coverage import CELLS, COVERED, centred, coverage, span
from riskbounds.proofs.sources.convex.notation import (
    c1,
    c2,
    m,
    minimax_risk,
    n,
    sigma,
    standing,
    width,
)
from riskbounds.proofs.sources.convex.section_3_2 import cube
from riskbounds.proofs.sources.convex.section_3_2_repair import real_m
from riskbounds.proofs.sources.convex.section_5 import (
    cells,
    density,
    distance,
    eq_31,
    eq_34,
    radius,
    sample_size,
    total_variation,
    z,
)
from riskbounds.proofs.sources.convex.section_5_cited import (
    assouad,
    least_ratio,
    most_variation,
    p,
    pinsker,
    q,
)
from riskbounds.proofs.sources.convex.section_7_1 import LOWER_NEEDS, UPPER_NEEDS

covered = [*standing, sample_size.printed, *coverage]

# Noise is measured by the real number of cells that it calls for, and risk in units of (31).
_noise = {sigma: power_root(eq(cells.printed, real_m), sigma)}
in_cells = _noise | {minimax_risk: quantity("G") * eq_31.printed.xreplace(_noise)}

# The estimator that always answers phi_0 errs by at most the radius.
by_radius = centred | {minimax_risk: radius.printed.subs(c1, c2) ** 2}


def times_31(factor: int, share: Formula = 1) -> Formula:
    """A lower bound, set as a multiple of (31)."""
    return ge(minimax_risk, kept(factor) * share * eq_31.shown.conclusion)


def cell_of(h: Formula) -> tuple[Formula, Formula, Formula, Formula]:
    """For a cell of width h: when Lemma 7.1 applies, its two bounds, and the bump's height."""
    parts = (
        And(LOWER_NEEDS, UPPER_NEEDS),
        section_7_1.lower.printed.rhs,
        section_7_1.upper.printed.rhs,
    )
    applies, least, most = (part.xreplace({width: h}) for part in parts)
    return applies, least, most, eq_34.printed.rhs.xreplace({m: width / h})


guess = real("g")

posterior = Claim(
    "convex/theorem-5.1/posterior",
    "If the data have density $p$ when a bit is 0 and $q$ when it is 1, no guess $g$ at the bit "
    "has a smaller average squared error there than this.",
    printed=(p * guess**2 + q * (1 - guess) ** 2) / 2 >= p * q / (2 * (p + q)),
    check=Holds(),
    origin="added",
)

half = sqrt(n) * distance / 2
overlap = (density.subs(z, z - half) * density.subs(z, z + half) / density**2).powsimp()

two_points = Claim(
    "convex/theorem-5.1/two-points",
    "If two functions are equally likely, every estimator has at least this average risk.",
    printed=distance**2 / 4 * exp(-n * distance**2 / (4 * sigma**2)),
    check=Equals(
        lambda: distance**2 / 4 * overlap.func(overlap.exp.expand()),
        steps=[("$pq$ is the square of the density halfway between them, times", overlap)],
    ),
    uses=[posterior],
    assumes=[
        "Only the data's component along the line through the two functions matters. Integrate "
        "the least error over it. By Cauchy-Schwarz, $\\int 2pq/(p + q)$ is at least "
        "$(\\int \\sqrt{pq})^2$."
    ],
    origin="added",
)


def _shifted_by(shift: Formula) -> Formula:
    risk = two_points.printed.xreplace({distance: 2 * shift})
    return (shift <= radius.printed) >> (minimax_risk >= risk)


signal = positive("y")

discount = Claim(
    "convex/theorem-5.1/discount",
    "Two bounds on the exponential in the risk for two points.",
    printed=exp(-signal) >= Max(1 - signal, exp(-1)),
    given=[signal <= 1],
    check=Holds(),
    origin="added",
)

noise_level = sigma / sqrt(n)
SHIFTS = "For $u \\le \\rho$, the functions $\\phi_0 \\pm u$ lie in $N(\\phi_0)$, $2u$ apart."

small_radius = Claim(
    "convex/theorem-5.1/small-radius",
    f"If $\\rho \\le \\sigma/\\sqrt{{n}}$, the shifts $\\phi_0 \\pm \\rho$ give 250 times "
    f"(31), {COVERED}.",
    printed=times_31(250),
    given=[*covered, radius.printed <= noise_level],
    check=Holds(
        facts=[span, ("These two points give", _shifted_by(radius.printed))],
        using=[discount.at({signal: (radius.printed / noise_level) ** 2})],
        change=in_cells,
        family=by_radius,
    ),
    uses=[two_points, radius],
    assumes=[SHIFTS],
    origin="added",
)

few_cells = Claim(
    "convex/theorem-5.1/few-cells",
    f"While $m \\le 3$, two shifts of $\\phi_0$ give 250 times (31), {COVERED}.",
    printed=small_radius.printed,
    given=[*covered, cells.printed <= 3],
    check=Holds(
        facts=[("The shifts by $\\sigma/\\sqrt{n}$ give", _shifted_by(noise_level))],
        using=[small_radius.at()],
        change=in_cells,
        family=by_radius,
    ),
    uses=[two_points, radius],
    assumes=[SHIFTS],
    origin="added",
)

whole = floor(cells.printed)
applies, least, most, height = cell_of(width / cells.printed)
by_assouad = assouad.printed.xreplace(
    {
        m: whole,
        least_ratio: least,
        most_variation: total_variation.printed.xreplace({distance: sqrt(most)}),
    }
)

whole_cells = Claim(
    "convex/theorem-5.1/whole-cells",
    "Keep the width $(b-a)/m$, and use the $\\lfloor m \\rfloor$ cells that fit. With 121.53 and "
    "118.74 for the 4096 and 32 of Lemma 7.1, the paper's own argument gives "
    f"$49 \\lfloor m \\rfloor/m$ times (31), {COVERED}.",
    printed=times_31(49, kept(whole) / kept(cells.printed)),
    given=[*covered, cells.printed >= 1],
    check=Holds(
        facts=[
            (
                "Assouad's lemma gives",
                And(applies, whole >= 1, height <= radius.printed) >> by_assouad,
            )
        ],
        change=in_cells,
        family=by_radius,
    ),
    uses=[cube, section_7_1.lower, section_7_1.upper, eq_34, total_variation, pinsker, assouad],
    assumes=[CELLS],
    origin="added",
)

theorem = Claim(
    "convex/theorem-5.1/repair",
    f"The bound (31), {COVERED}.",
    printed=ge(minimax_risk, eq_31.shown.conclusion),
    given=covered,
    check=Holds(using=[whole_cells.at(), few_cells.at()], change=in_cells, family=by_radius),
    origin="added",
)
