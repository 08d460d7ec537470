"""Theorem 5.1: the local minimax lower bound. Equations (31) to (36).

As for Theorem 3.2, the steps are checked as algebra on the steps before them.
"""

from sympy import Integral, Rational, Symbol, exp, floor, oo, pi, sqrt

from riskbounds.proofs import Claim, Equals, Holds, Solves, eq, ge, kept, quantity, real
from riskbounds.proofs.sources.convex import section_5_cited, section_7_1
from riskbounds.proofs.sources.convex.coverage import ALGEBRA, MISSING
from riskbounds.proofs.sources.convex.notation import (
    c1,
    c2,
    kappa1,
    kappa2,
    m,
    minimax_risk,
    n,
    sigma,
    standing,
    width,
)
from riskbounds.proofs.sources.convex.section_3_2 import cell, cube, eq_21, hamming, lemma_38
from riskbounds.proofs.sources.convex.section_3_2_gaps import plain
from riskbounds.proofs.sources.convex.section_5_cited import least_ratio, most_variation
from riskbounds.proofs.sources.convex.section_7_1 import UPPER_NEEDS, kappa

distance = Symbol(r"\ell(\phi_\tau, \phi_{\tau'})", positive=True)
z, gap = real("z delta")
DIVERGENCE = r"D(\mathbb{P}_{\phi_\tau} \| \mathbb{P}_{\phi_{\tau'}}) ="

lemma_39 = section_7_1.eq_39.printed.rhs

height = quantity(r"\sup_x |\phi_\tau(x) - \phi_0(x)|")
on_cell = section_7_1.chord.printed.subs(width, cell)

eq_34 = Claim(
    "convex/eq-34",
    "Every vertex of the cube is this close to $\\phi_0$.",
    printed=height <= width**2 * kappa2 / (8 * m**2),
    check=Holds(
        facts=[("It is reached inside some cell:", eq(height, on_cell) & (kappa <= kappa2))],
        family={height: on_cell.subs(kappa, kappa2)},
    ),
    uses=[cube, section_7_1.chord],
    assumes=["On each cell a vertex is $\\phi_0$ or its chord, and their gap is continuous."],
)

eq_35 = Claim(
    "convex/eq-35/right-side",
    f"The right side of (35) is that of (38), for each cell that differs. {ALGEBRA}",
    printed=hamming * kappa1**2 * width**5 / (4096 * c2 * m**5),
    check=Equals(hamming * lemma_38.subs(width, cell)),
    place="Equation (35), right side only",
)

exponent = -(z**2) / (2 * sigma**2)
density = exp(exponent) / (sqrt(2 * pi) * sigma)
log_ratio = (exponent - exponent.subs(z, z - gap)).subs(z, sigma * z)
divergence_check = Equals(
    n * Integral(density.subs(sigma, 1) * log_ratio.subs(gap, distance), (z, -oo, oo)),
    steps=[
        (
            "For an observation with noise $\\sigma z$ and means $\\delta$ apart, average",
            log_ratio,
        ),
        ("Divergences add, and $\\sum_i \\delta_i^2 = n \\ell^2$.", None),
    ],
)

divergence_repair = Claim(
    "convex/theorem-5.1/divergence-repair",
    "The denominator is $2\\sigma^2$.",
    lead=DIVERGENCE,
    printed=n * distance**2 / (2 * sigma**2),
    check=divergence_check,
    origin="added",
)

divergence = Claim(
    "convex/theorem-5.1/divergence",
    "The Kullback-Leibler divergence between the laws of the data at $\\phi_\\tau$ and "
    "$\\phi_{\\tau'}$.",
    lead=DIVERGENCE,
    printed=n * distance**2 / (2 * sigma),
    check=divergence_check,
    repair=divergence_repair,
    consequence="slip",
    effect=r"The divergence is printed with $2\sigma$ for $2\sigma^2$. The next line already uses "
    "the right value, so nothing changes.",
    place="Proof of Theorem 5.1, before (36)",
)

total_variation = Claim(
    "convex/theorem-5.1/total-variation",
    "What Pinsker's inequality (32) then gives for the total variation.",
    lead=r"\| \mathbb{P}_{\phi_\tau} - \mathbb{P}_{\phi_{\tau'}} \|_{TV} \le",
    printed=sqrt(n) / (2 * sigma) * distance,
    check=Equals(sqrt(divergence_repair.printed / 2)),
    uses=[divergence, section_5_cited.pinsker],
)

neighbours = Claim(
    "convex/theorem-5.1/neighbours",
    "What (39) gives for two vertices that differ in one cell.",
    lead=r"\ell^2(\phi_\tau, \phi_{\tau'}) \le",
    printed=kappa2**2 * width**5 / (32 * c1 * m**5),
    check=Equals(lemma_39.subs(width, cell), steps=[("Put $(b-a)/m$ for $b-a$ in", lemma_39)]),
    uses=[section_7_1.eq_39, cube],
)

upper_needs = Claim(
    "convex/theorem-5.1/neighbours-size",
    "The sample size that (39) asks for on one cell.",
    printed=n >= 4 * m * c1 / width,
    check=Solves(UPPER_NEEDS.subs(width, cell), n),
)

one_condition = Claim(
    "convex/theorem-5.1/one-condition",
    "Condition (21) implies that one, so it serves both (38) and (39).",
    printed=upper_needs.printed,
    given=[c1 <= c2, eq_21.printed],
    check=Holds(),
    uses=[upper_needs, eq_21],
)

separation = eq_35.printed / hamming
confusion = total_variation.printed.subs(distance, sqrt(neighbours.printed))

eq_36 = Claim(
    "convex/eq-36/right-side",
    f"The right side of (36) is what Assouad's lemma (33) gives with these distances. {ALGEBRA}",
    printed=kept(m / 8)
    * kept(kappa1**2 * width**5 / (4096 * m**5 * c2))
    * (1 - kept(sqrt(n) * kappa2 / (2 * sigma)) * sqrt(kept(width**5 / (m**5 * 32 * c1)))),
    check=Equals(
        section_5_cited.assouad.printed.rhs.subs(
            {least_ratio: separation, most_variation: confusion}
        ),
        steps=[
            ("Each differing cell adds a squared distance of at least", separation),
            ("Neighbours differ in total variation by at most", confusion),
        ],
    ),
    uses=[eq_35, total_variation, neighbours, section_5_cited.assouad],
    place="Equation (36), right side only",
)

cells = Claim(
    "convex/theorem-5.1/m",
    "The chosen number of cells, a real number, is the one that makes that total variation 1/2.",
    lead="m =",
    printed=width * kept(sqrt(n) * kappa2 / (sigma * sqrt(32 * c1))) ** Rational(2, 5),
    check=Solves(eq(confusion, Rational(1, 2)), m),
    uses=[total_variation, neighbours],
)

radius = Claim(
    "convex/theorem-5.1/radius",
    "The radius of $N(\\phi_0)$ is the bound (34) at that $m$.",
    lead=r"\rho =",
    printed=kept(kappa2 * c1**2 / 32) ** Rational(1, 5) * kept(sigma**2 / n) ** Rational(2, 5),
    check=Equals(eq_34.printed.rhs.subs(m, cells.printed), steps=[("Put $m$ in", eq_34.printed)]),
    uses=[eq_34, cells],
)

eq_31 = Claim(
    "convex/eq-31/right-side",
    f"The right side of (31) is that of (36) at that $m$. {ALGEBRA}",
    printed=kept(kappa1**2 / (4096 * c2))
    * kept(sqrt(c1) / kappa2) ** Rational(8, 5)
    * kept(width)
    * kept(sigma**2 / n) ** Rational(4, 5),
    check=Equals(eq_36.printed.subs(m, cells.printed), steps=[("Put $m$ in", eq_36.printed)]),
    uses=[eq_36, cells],
    place="Equation (31), right side only",
)

sample_size = Claim(
    "convex/theorem-5.1/sample-size",
    "What (21) asks of $n$ at that $m$.",
    printed=n**2 >= (2 * c2) ** Rational(5, 2) * kappa2 / (sigma * sqrt(c1)),
    check=Solves(eq_21.printed.subs(m, cells.printed), n),
    uses=[eq_21, cells],
)

whole_m = Claim(
    "convex/theorem-5.1/whole-m",
    "The proof's choice of $m$ (right) is used as a number of cells, and so as a whole number. "
    r"(In the witness $m \approx 4.16$.)",
    printed=eq(floor(cells.printed), cells.printed),
    given=[*standing, sample_size.printed],
    check=Holds(witness=plain | {sigma: Rational(1, 10)}),
    repair="convex/theorem-5.1/whole-cells",
    origin="implicit",
    consequence="proof",
    effect="The chosen $m$ need not be whole, and may be below 1. The slack in Lemma 7.1 pays for "
    r"rounding down; for small $m$, two vertical shifts of $\phi_0$ replace the $\phi_\tau$. So "
    "this gap costs (31) nothing.",
    place="Proof of Theorem 5.1, the choice of m",
)

theorem = Claim(
    "convex/theorem-5.1",
    "The local minimax risk at any $\\phi_0 \\in \\mathfrak{K}(a, b, \\kappa_1, \\kappa_2)$ is at "
    "least (31). (The witness has $\\phi_0 = x^2$, $c_1 = c_2$ and $x_i = c_2 (i-1)/n$. There (31) "
    "is $2^{-14}$, but always answering $\\phi_0$ risks at most $25 \\cdot 2^{-20}$.)",
    printed=ge(minimax_risk, eq_31.shown.conclusion),
    given=[*standing, sample_size.printed],
    check=Holds(
        family={minimax_risk: radius.printed.subs(c1, c2) ** 2, c1: c2},
        witness={
            kappa1: 2,
            kappa2: Rational(5, 2),
            width: 1,
            c2: Rational(1, 4096),
            n: 100,
            sigma: Rational(25, 16),
        },
        steps=[
            (
                "Take $\\phi_0 = \\kappa_1 x^2/2$ and the design $x_i = c_2 (i-1)/n$. The "
                "estimator that always answers $\\phi_0$ errs by at most $\\rho$ on "
                "$N(\\phi_0)$, so the minimax risk is at most $\\rho^2$:",
                radius.printed**2,
            )
        ],
    ),
    uses=[eq_31, radius, sample_size],
    repair="convex/theorem-5.1/repair",
    consequence="theorem",
    effect=MISSING,
)
