"""Theorem 3.2 as printed: two gaps in its proof, and the hypothesis that it lacks."""

from sympy import Rational, Symbol, floor, log, sqrt

from riskbounds.proofs import Claim, Follows, Holds, eq, positive, quantity
from riskbounds.proofs.convex.arguments import Deduced
from riskbounds.proofs.convex.coverage import MISSING
from riskbounds.proofs.convex.notation import (
    c1,
    c2,
    entropy,
    epsilon,
    kappa1,
    kappa2,
    n,
    r,
    standing,
    width,
)
from riskbounds.proofs.convex.section_3_2 import c, cells, epsilon_0, epsilon_1, eq_7, eq_7_range

whole_m = Claim(
    "convex/theorem-3.2/whole-m",
    "The chosen number of cells is a whole number, as the construction needs.",
    printed=eq(floor(cells.printed), cells.printed),
    given=[*standing, *eq_7_range],
    check=Holds(
        family=dict.fromkeys([c1, c2, width, kappa1], 1) | {kappa2: 2, n: 100},
        witness={epsilon: Rational(1, 800), r: 1},
    ),
    repair="convex/theorem-3.2/whole-cells",
    consequence="proof",
    effect="It is a real number, and may be below 1. Rounding it down costs less than the slack "
    "in Lemma 7.1, so the constants stand.",
)

covering = quantity(r"\log M(\epsilon, \mathcal{F}, \ell)")
separation, size = positive("delta"), Symbol("|W|", positive=True, integer=True)
one_ball = {covering: 0, size: 2, separation: 2 * r, epsilon: r}

wide_packing = Claim(
    "convex/theorem-3.2/covering",
    "If $\\mathcal{F}$ holds $|W|$ functions at least $\\delta$ apart, and $\\delta$ exceeds "
    "$2\\epsilon$, its covering number is at least $|W|$.",
    printed=covering >= log(size),
    given=[separation > 2 * epsilon],
    check=Deduced(
        facts=[("Otherwise:", (covering < log(size)) >> (separation <= epsilon + epsilon))],
        family=one_ball,
    ),
    assumes=[
        "With fewer than $|W|$ balls, one holds two of the functions. Each is within $\\epsilon$ "
        "of its centre, and the triangle inequality applies."
    ],
    origin="added",
)

packing = Claim(
    "convex/theorem-3.2/packing",
    "The proof's last step: $|W|$ functions in $\\mathcal{F}$ at least $\\delta \\ge \\epsilon$ "
    "apart bound its covering number from below.",
    printed=wide_packing.printed,
    given=[separation >= epsilon],
    check=Holds(
        family=one_ball,
        steps=[
            (
                "Take $\\mathcal{F} = S(\\phi_0, r)$ and $\\epsilon = r$. The functions "
                "$\\phi_0 \\pm r$ are $2r$ apart, and one ball covers the set.",
                None,
            )
        ],
    ),
    repair=wide_packing,
    consequence="proof",
    effect="The functions must be more than $2\\epsilon$ apart. The slack in Lemma 7.1 provides "
    "that, so the constants stand.",
)

constants = Claim(
    "convex/theorem-3.2/constants",
    "Inequality (7) with the constants $c$, $\\epsilon_0$ and $\\epsilon_1$ of its proof.",
    printed=entropy >= eq_7.printed.lhs,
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
    repair="convex/theorem-3.2/repair",
    consequence="theorem",
    effect=MISSING,
)

# The negation takes any three constants, and meets them at the lower end of the range of epsilon.
any_c, any_0, any_1, root = positive("c epsilon_0 epsilon_1 nu")
at_the_edge = {epsilon: any_1 / n**2, r: any_1 / (any_0 * n**2)}
levels = (2 * sqrt(n) * r / epsilon + 1).xreplace(at_the_edge)

negation = Claim(
    "convex/theorem-3.2/negation",
    "No constants serve. Take $\\phi_0 = \\kappa_1 (x - 1/2)_+^2/2$, $[a, b] = [3/4, 1]$ and "
    "$x_i = i/(2n)$. For any $c$, $\\epsilon_0$ and $\\epsilon_1$, (7) fails for large $n$ at "
    "$\\epsilon = \\epsilon_1 n^{-2} = r \\epsilon_0$, and so for the smaller ball $S'$ too.",
    printed=entropy < (any_c / sqrt(epsilon)).xreplace(at_the_edge),
    given=[n >= 2, n >= (8 * (2 / any_0 + 1) * sqrt(any_1) / any_c) ** 4],
    check=Deduced(
        facts=[("Counting the classes gives", entropy <= levels * 2 * log(n))],
        change={n: root**4},
        family={entropy: log(1 / any_0)},  # What the functions phi_0 + constant alone require.
    ),
    assumes=[
        "$\\phi_0$ vanishes on the design, so each member of the ball is at most $r \\sqrt{n}$ in "
        "size there. Round its values down to multiples of $\\epsilon$: functions with the same "
        "rounding are within $\\epsilon$ of each other.",
        "The rounding is fixed by where the function lies below each of at most "
        "$2 \\sqrt{n} r/\\epsilon + 1$ levels. By convexity each such set is a run of design "
        "points, and there are at most $n^2$ runs.",
    ],
    origin="added",
)

INEQUALITY = (
    r"\log M(\epsilon, S(\phi_0, r), \ell) \ge c \epsilon^{-1/2} \quad \text{for} \quad "
    r"\epsilon_1 n^{-2} \le \epsilon \le r \epsilon_0"
)

theorem = Claim(
    "convex/theorem-3.2",
    "For $\\phi_0 \\in \\mathfrak{K}(a, b, \\kappa_1, \\kappa_2)$ there are positive $c$, "
    "$\\epsilon_0$ and $\\epsilon_1$, depending only on $\\kappa_1$, $\\kappa_2$, $b - a$ and "
    "$c_2$, for which (7) holds.",
    lead=INEQUALITY,
    check=Follows(),
    negation=negation,
    repair="convex/theorem-3.2/repair",
    consequence="theorem",
    effect=MISSING,
)

remark = Claim(
    "convex/remark-3.2",
    "The bound (7) holds even for the smaller ball $S'(\\phi_0, r)$.",
    lead=INEQUALITY.replace("S(", "S'("),
    check=Follows(),
    negation=negation,
    repair="convex/remark-3.2/repair",
    consequence="theorem",
    effect=MISSING,
)
