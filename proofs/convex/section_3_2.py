"""Theorem 3.2: a ball around a curved function holds a large packing. Equations (18) to (22).

The steps are checked as algebra: each formula against what the steps before it give. Whether
Lemma 7.1 applies is a question for the theorem, which rests on both.
"""

from sympy import Rational, Symbol, diff, solve, sqrt

from riskbounds.proofs import Claim, Equals, Holds, Solves, eq, positive
from riskbounds.proofs.convex.notation import (
    c1,
    c2,
    entropy,
    epsilon,
    kappa1,
    kappa2,
    m,
    n,
    r,
    standing,
    width,
)

hamming = Symbol(r"\Upsilon(\tau, \tau')", positive=True)
offset = positive("s")
cell = width / m

# Lemma 7.1 on an interval of length b - a, and the Varshamov-Gilbert lemma, as the proof uses them.
lemma_38, lemma_38_needs = kappa1**2 * width**5 / (4096 * c2), n >= 4 * c2 / width
code_distance, code_log_size = m / 4, m / 8

chord_error = offset * (cell - offset) * kappa2 / 2
[widest] = solve(diff(chord_error, offset), offset)

eq_18 = Claim(
    "convex/eq-18",
    "The largest distance between $\\phi_0$ and its chord over one of the $m$ cells.",
    lead=r"|\phi_0(x) - \alpha_i(x)| \le",
    printed=width**2 * kappa2 / (8 * m**2),
    check=Equals(
        chord_error.subs(offset, widest),
        steps=[
            ("At distance $s$ into the cell, interpolation errs by at most", chord_error),
            ("This parabola peaks at", eq(offset, widest)),
        ],
    ),
)

eq_19 = Claim(
    "convex/eq-19",
    "The radius from which every $\\phi_\\tau$ lies in the ball $S(\\phi_0, r)$.",
    printed=r >= width**2 * kappa2 / (8 * m**2),
    check=Solves(eq_18.printed <= r, r),
    uses=[eq_18],
)

cell_distance = Claim(
    "convex/eq-20/cell",
    "What (38) gives for the squared distance that one raised cell adds.",
    lead=r"\ell^2(\phi_0, \max(\phi_0, \alpha_i)) \ge",
    printed=kappa1**2 * width**5 / (4096 * c2 * m**5),
    check=Equals(lemma_38.subs(width, cell), steps=[("Put $(b-a)/m$ for $b-a$ in", lemma_38)]),
)

eq_20 = Claim(
    "convex/eq-20",
    "What that gives for two vertices of the cube, since distinct cells do not overlap.",
    lead=r"\ell^2(\phi_\tau, \phi_{\tau'}) \ge",
    printed=hamming * kappa1**2 * width**5 / (4096 * c2 * m**5),
    check=Equals(hamming * cell_distance.printed),
    uses=[cell_distance],
)

eq_21 = Claim(
    "convex/eq-21",
    "The sample size that (38) asks for on one cell.",
    printed=n >= 4 * m * c2 / width,
    check=Solves(lemma_38_needs.subs(width, cell), n),
)

eq_22 = Claim(
    "convex/eq-22",
    "What (20) gives for the separation of a code with Hamming distance $m/4$.",
    lead=r"\ell^2(\phi_\tau, \phi_{\tau'}) \ge",
    printed=kappa1**2 * width**5 / (16384 * c2 * m**4),
    check=Equals(
        eq_20.printed.subs(hamming, code_distance),
        steps=[("Put $m/4$ for the Hamming distance in", eq_20.printed)],
    ),
    uses=[eq_20],
)

cells = Claim(
    "convex/theorem-3.2/m",
    "The number of cells, as a real number, at which the separation (22) equals $\\epsilon^2$.",
    lead="m =",
    printed=(kappa1**2 * width**5 / (16384 * c2 * epsilon**2)) ** Rational(1, 4),
    check=Solves(eq(eq_22.printed, epsilon**2), m),
    uses=[eq_22],
)

upper_range = Claim(
    "convex/theorem-3.2/upper-range",
    "What (19) asks of $\\epsilon$ at that $m$.",
    printed=epsilon <= kappa1 * sqrt(width) / (16 * sqrt(c2) * kappa2) * r,
    check=Solves(eq_19.printed.subs(m, cells.printed), epsilon),
    uses=[eq_19, cells],
)

lower_range = Claim(
    "convex/theorem-3.2/lower-range",
    "What (21) asks of $\\epsilon$ at that $m$.",
    printed=epsilon >= c2**2 * sqrt(width) * kappa1 / (8 * sqrt(c2) * n**2),
    check=Solves(eq_21.printed.subs(m, cells.printed), epsilon),
    uses=[eq_21, cells],
)

epsilon_0 = Claim(
    "convex/theorem-3.2/epsilon-0",
    "The constant in the upper end $r \\epsilon_0$ of the range of (7).",
    lead=r"\epsilon_0 =",
    printed=kappa1 * sqrt(width) / (16 * kappa2 * sqrt(c2)),
    check=Equals(upper_range.printed.rhs / r, steps=[("Read it off", upper_range.printed)]),
    uses=[upper_range],
)

epsilon_1 = Claim(
    "convex/theorem-3.2/epsilon-1",
    "The constant in the lower end $\\epsilon_1 n^{-2}$ of the range of (7).",
    lead=r"\epsilon_1 =",
    printed=c2**2 * sqrt(width) * kappa1 / (8 * sqrt(c2)),
    check=Equals(lower_range.printed.rhs * n**2, steps=[("Read it off", lower_range.printed)]),
    uses=[lower_range],
)

best_c = code_log_size.subs(m, cells.printed) * sqrt(epsilon)

c = Claim(
    "convex/theorem-3.2/c",
    "The printed $c$ (left) is at most what $\\log |W| \\ge m/8$ gives (right), so its 96 is a "
    "safe rounding.",
    printed=sqrt(kappa1) * width ** Rational(5, 4) / (96 * c2 ** Rational(1, 4)) <= best_c,
    check=Holds(steps=[("At that $m$, the factor of $\\epsilon^{-1/2}$ in $m/8$ is", best_c)]),
    uses=[cells],
)

eq_7 = entropy >= c.printed.lhs / sqrt(epsilon)
eq_7_range = [epsilon >= epsilon_1.printed / n**2, epsilon <= r * epsilon_0.printed]

with_coverage = Claim(
    "convex/theorem-3.2/repair",
    "Inequality (7) with the proof's constants, for designs that reach both ends of $[a, b]$: "
    "$x_1 \\le a + c_2/n$ and $x_n \\ge b - c_2/n$.",
    printed=eq_7,
    given=[*standing, *eq_7_range],
    check=Holds(),
    origin="added",
)

constants = Claim(
    "convex/theorem-3.2/constants",
    "Inequality (7) with the constants $c$, $\\epsilon_0$ and $\\epsilon_1$ of its proof.",
    printed=eq_7,
    given=[*standing, *eq_7_range],
    check=Holds(
        family={entropy: 0, epsilon: r, c1: c2},
        witness={kappa1: 2, kappa2: Rational(5, 2), width: 1, c2: Rational(1, 1024), r: 1, n: 100},
        steps=[
            (
                "Take $\\phi_0 = \\kappa_1 x^2/2$, the design $x_i = c_2 (i-1)/n$ and "
                "$\\epsilon = r$. One ball then covers $S(\\phi_0, r)$, so the entropy is zero.",
                None,
            )
        ],
    ),
    uses=[c, epsilon_0, epsilon_1],
    repair=with_coverage,
    consequence="theorem",
    effect="Condition (3) does not make the design reach $[a, b]$. The hypothesis is missing, and "
    "ordinary designs such as $x_i = i/n$ satisfy it.",
)
