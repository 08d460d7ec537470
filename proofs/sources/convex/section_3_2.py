"""Theorem 3.2: a ball around a curved function holds a large packing. Equations (18) to (22).

The steps are checked as algebra: each formula against what the steps before it give. Whether
Lemma 7.1 applies is a question for the theorem, which rests on both.
"""

from sympy import Abs, Rational, Symbol, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Follows,
    Holds,
    Solves,
    eq,
    le,
    quantity,
)
from riskbounds.proofs.checkers import Satisfies
from riskbounds.proofs.sources.convex import section_7_1
from riskbounds.proofs.sources.convex.codes import gilbert, log_size
from riskbounds.proofs.sources.convex.coverage import ALGEBRA
from riskbounds.proofs.sources.convex.notation import c2, epsilon, kappa1, kappa2, m, n, r, width
from riskbounds.proofs.sources.convex.section_7_1 import LOWER_NEEDS, kappa, offset

hamming = Symbol(r"\Upsilon(\tau, \tau')", positive=True)
uniform_entropy = quantity(r"\log M(\epsilon, S'(\phi_{0}, r), \ell)")
cell = width / m

vertices = Definition(
    "convex/section-3.2/vertices",
    "$[a, b]$ is cut into $m$ equal cells, and $\\alpha_i$ is the line through the ends of "
    "$\\phi_0$ on cell $i$. Each $\\tau \\in \\{0, 1\\}^m$ gives a vertex of a cube of functions. "
    "$\\Upsilon$ counts the cells in which two vertices differ.",
    lead=r"\phi_\tau = \max(\phi_0, \max_{i : \tau_i = 1} \alpha_i)",
)

uniform_ball = Definition(
    "convex/remark-3.2/ball",
    "$S'(\\phi_0, r)$ holds the convex functions within $r$ of $\\phi_0$ at every point. A mean "
    "of squares is at most the largest of them, so it lies inside $S(\\phi_0, r)$.",
)

# Lemma 7.1 on an interval of length b - a, and the Varshamov-Gilbert lemma, as the proof uses them.
lemma_38 = section_7_1.eq_38.printed.rhs
code_distance, code_log_size = m / 4, m / 8

varshamov_gilbert = Claim(
    "convex/section-3.2/varshamov-gilbert",
    "Some subset $W$ of $\\{0, 1\\}^m$ is this large, and has any two members differ in at least "
    "$m/4$ places.",
    printed=log_size >= code_log_size,
    check=Cited("Massart, Lemma 4.7, as the paper cites it", test=gilbert(code_distance)),
)

chord_error = section_7_1.chord.printed.subs({width: cell, kappa: kappa2})

eq_18 = Claim(
    "convex/eq-18/right-side",
    "The right side of (18) is the peak of the interpolation error over one of the $m$ cells.",
    printed=width**2 * kappa2 / (8 * m**2),
    check=Satisfies(
        lambda peak: [
            ("At distance $u$ into the cell, the error is at most", le(chord_error, peak)),
            ("In the middle,", eq(chord_error.subs(offset, cell / 2), peak)),
        ]
    ),
    place="Equation (18), right side only",
)

line_error = quantity(r"|\phi_{0}(x) - \alpha_{1}(x)|")
on_a_parabola = {line_error: Abs(chord_error.subs(kappa2, kappa1))}

in_cell = Claim(
    "convex/eq-18/range-repair",
    "The bound (18) at every $x = a + u$ in $[t_{i-1}, t_i]$, here for $i = 1$.",
    printed=line_error <= eq_18.printed,
    given=[kappa1 < kappa2, width <= 1, offset <= cell],
    check=Holds(
        facts=[("Inside the cell,", (offset <= cell) >> (line_error <= chord_error))],
        family=on_a_parabola,
    ),
    uses=[section_7_1.chord],
    assumes=["Inside its cell the line is the chord, and the error of interpolation applies."],
    origin="added",
)

everywhere = Claim(
    "convex/eq-18/range",
    "The bound (18) at every $x = a + u$ in $[a, b]$, here for $i = 1$. (The witness has "
    r"$\phi_0 = x^2/2$ on $[0, 1]$ and $x = 1$, so the sides are 1/4 and 1/16.)",
    printed=in_cell.printed,
    given=[kappa1 < kappa2, width <= 1, offset <= width],
    check=Holds(
        family=on_a_parabola,
        witness={width: 1, kappa1: 1, kappa2: 2, m: 2, offset: 1},
        steps=[("Take $\\phi_0 = \\kappa_1 x^2/2$. The left side is", on_a_parabola[line_error])],
    ),
    repair=in_cell,
    consequence="slip",
    effect="The range of (18) should be $[t_{i-1}, t_i]$, not $[a, b]$. The proof uses it only "
    "there.",
)

cube = Claim(
    "convex/section-3.2/cube",
    "Each $\\phi_\\tau$ is convex. It equals $\\alpha_i$ on a cell with $\\tau_i = 1$ and "
    "$\\phi_0$ elsewhere, so it lies above $\\phi_0$ by at most (18), and squared distances add "
    "over the cells, as (20) says.",
    check=Follows(),
    uses=[in_cell],
    assumes=[
        "A maximum of convex functions is convex. A line through two points of a convex function "
        "lies above it between them and below it elsewhere, so $\\alpha_i$ matters only on cell "
        "$i$. At the ends of the cells all the vertices agree."
    ],
)

eq_19 = Claim(
    "convex/eq-19",
    "The radius from which every $\\phi_\\tau$ lies in the ball $S(\\phi_0, r)$.",
    printed=r >= width**2 * kappa2 / (8 * m**2),
    check=Solves(eq_18.printed <= r, r),
    uses=[eq_18],
)

cell_distance = Claim(
    "convex/eq-20/cell-right-side",
    f"The right side of (38), for one cell. {ALGEBRA}",
    printed=kappa1**2 * width**5 / (4096 * c2 * m**5),
    check=Equals(lemma_38.subs(width, cell), steps=[("Put $(b-a)/m$ for $b-a$ in", lemma_38)]),
    place="After (20), right side only",
)

eq_20 = Claim(
    "convex/eq-20/right-side",
    f"The right side of the bound that (20) then gives, as printed after (21). {ALGEBRA}",
    printed=hamming * kappa1**2 * width**5 / (4096 * c2 * m**5),
    check=Equals(hamming * cell_distance.printed),
    uses=[cell_distance],
    place="Equation (20), right side only",
)

eq_21 = Claim(
    "convex/eq-21",
    "The sample size that (38) asks for on one cell.",
    printed=n >= 4 * m * c2 / width,
    check=Solves(LOWER_NEEDS.subs(width, cell), n),
)

eq_22 = Claim(
    "convex/eq-22/right-side",
    f"The right side of (22) is that bound at the Hamming distance $m/4$. {ALGEBRA}",
    printed=kappa1**2 * width**5 / (16384 * c2 * m**4),
    check=Equals(
        eq_20.printed.subs(hamming, code_distance),
        steps=[("Put $m/4$ for the Hamming distance in", eq_20.printed)],
    ),
    uses=[eq_20],
    place="Equation (22), right side only",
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

eq_7 = Claim(
    "convex/eq-7/right-side",
    f"The right side of (7), with that $c$, is at most the code's $m/8$ at that $m$. {ALGEBRA}",
    printed=c.printed.lhs / sqrt(epsilon) <= code_log_size.subs(m, cells.printed),
    check=Holds(),
    uses=[c, cells],
    place="Equation (7), right side only",
)

eq_7_range = [epsilon >= epsilon_1.printed / n**2, epsilon <= r * epsilon_0.printed]
