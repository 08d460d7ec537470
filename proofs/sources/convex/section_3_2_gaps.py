"""Theorem 3.2 as printed: two gaps in its proof, and the hypothesis that it lacks."""

from sympy import Max, Rational, Symbol, floor, log, sqrt

from riskbounds.proofs import Claim, Follows, Holds, eq, positive, quantity
from riskbounds.proofs.sources.convex.coverage import MISSING
from riskbounds.proofs.sources.convex.notation import (
    any_c,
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
from riskbounds.proofs.sources.convex.section_3_2 import (
    c,
    cells,
    epsilon_0,
    epsilon_1,
    eq_7,
    eq_7_range,
)

plain = dict.fromkeys([c1, c2, width, kappa1], 1) | {kappa2: 2, n: 100}

whole_m = Claim(
    "convex/theorem-3.2/whole-m",
    "The proof's choice of $m$ (right) is used as a number of cells, and so as a whole number. "
    "(In the witness $m = 5/2$.)",
    printed=eq(floor(cells.printed), cells.printed),
    given=[*standing, *eq_7_range],
    check=Holds(witness=plain | {epsilon: Rational(1, 800), r: 1}),
    repair="convex/theorem-3.2/whole-cells",
    origin="implicit",
    consequence="proof",
    effect="The chosen $m$ need not be whole, and may be below 1. For large $m$ the margin in the "
    r"96 of $c$ pays for rounding down; for small $m$, vertical shifts of $\phi_0$ replace the "
    r"$\phi_\tau$. So this gap costs the constants nothing.",
    place="Proof of Theorem 3.2, the choice of m",
)

covering = quantity(r"\log M(\epsilon, \mathcal{F}, \ell)")
separation, size = positive("delta"), Symbol("|W|", positive=True, integer=True)
apart, to_f, to_g = (quantity(rf"\ell({pair})") for pair in ("f, g", "f, h", "g, h"))
one_ball = {covering: 0, size: 2, separation: 2 * r, epsilon: r}

wide_packing = Claim(
    "convex/theorem-3.2/covering",
    "If $\\mathcal{F}$ holds $|W|$ functions at least $\\delta$ apart, and $\\delta$ exceeds "
    "$2\\epsilon$, its covering number is at least $|W|$.",
    printed=covering >= log(size),
    given=[separation > 2 * epsilon],
    check=Holds(
        facts=[
            ("Too few balls:", (covering < log(size)) >> (Max(to_f, to_g) <= epsilon)),
            ("Any two of the functions have", (separation <= apart) & (apart <= to_f + to_g)),
        ],
        family=one_ball,
    ),
    assumes=[
        "With fewer than $|W|$ balls, one holds two of the functions, $f$ and $g$. Call its centre "
        "$h$. The loss $\\ell$ obeys the triangle inequality."
    ],
    origin="added",
)

packing = Claim(
    "convex/theorem-3.2/packing",
    r"The proof ends with an $\epsilon$-packing. That takes $|W|$ functions in a set "
    r"$\mathcal{F}$, at least $\delta \ge \epsilon$ apart, to bound its covering number. (The "
    r"witness has $\mathcal{F} = S(\phi_0, r)$ and $\epsilon = r$: the two functions "
    r"$\phi_0 \pm r$ are $2r$ apart, yet one ball covers.)",
    printed=wide_packing.printed,
    given=[separation >= epsilon],
    check=Holds(family=one_ball),
    repair=wide_packing,
    origin="implicit",
    consequence="proof",
    effect=r"To bound the covering number, the functions should be more than $2\epsilon$ apart. "
    "The slack in Lemma 7.1 provides that, so this gap costs the constants nothing.",
    place="Proof of Theorem 3.2, last step",
)

# The negation takes any three constants, and meets them at the lower end of the range of epsilon.
any_0, any_1, root = positive("epsilon_0 epsilon_1 nu")
at_the_edge = {epsilon: any_1 / n**2, r: any_1 / (any_0 * n**2)}
levels = (2 * sqrt(n) * r / epsilon + 1).xreplace(at_the_edge)

negation = Claim(
    "convex/theorem-3.2/negation",
    "No constants serve. Take $\\phi_0 = \\kappa_1 (x - 1/2)_+^2/2$, $[a, b] = [3/4, 1]$ and "
    "$x_i = i/(2n)$. For any $c$, $\\epsilon_0$ and $\\epsilon_1$, (7) fails for large $n$ at "
    "$\\epsilon = \\epsilon_1 n^{-2} = r \\epsilon_0$, and so for the smaller ball $S'$ too.",
    printed=entropy < (any_c / sqrt(epsilon)).xreplace(at_the_edge),
    given=[n >= 2, n >= (8 * (2 / any_0 + 1) * sqrt(any_1) / any_c) ** 4],
    check=Holds(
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
    "$c_2$, for which (7) holds. (A counterexample: $\\phi_0 = \\max(0, x - 1/2)^2$, "
    "$[a, b] = [3/4, 1]$ and $x_i = i/(2n)$. As $\\phi_0$ vanishes on the design, (8) allows only "
    "order $(\\log n)^{5/4}$ at $\\epsilon = \\epsilon_1 n^{-2} = r \\epsilon_0$, where (7) claims "
    "order $n$.)",
    lead=INEQUALITY,
    given=standing,
    check=Follows(),
    negation=negation,
    repair="convex/theorem-3.2/repair",
    consequence="theorem",
    effect=MISSING,
)

constants = Claim(
    "convex/theorem-3.2/constants",
    "Inequality (7) with the constants $c$, $\\epsilon_0$ and $\\epsilon_1$ of its proof. (The "
    "witness has $\\phi_0 = x^2$, $c_1 = c_2$, $x_i = c_2 (i-1)/n$ and $\\epsilon = r$. One ball "
    "then covers, so the sides are 0 and 1/12.)",
    printed=entropy >= eq_7.printed.lhs,
    given=[*standing, *eq_7_range],
    check=Holds(
        family={entropy: 0, epsilon: r, c1: c2},
        witness={kappa1: 2, kappa2: Rational(5, 2), width: 1, c2: Rational(1, 1024), r: 1, n: 100},
    ),
    uses=[c, epsilon_0, epsilon_1],
    repair="convex/theorem-3.2/repair",
    consequence="theorem",
    effect=MISSING,
    place="Theorem 3.2's constants",
)

remark = Claim(
    "convex/remark-3.2",
    "The bound (7) holds even for the smaller ball $S'(\\phi_0, r)$. (The counterexample to "
    "Theorem 3.2 applies to it too.)",
    lead=INEQUALITY.replace("S(", "S'("),
    given=standing,
    check=Follows(),
    negation=negation,
    repair="convex/remark-3.2/repair",
    consequence="theorem",
    effect=MISSING,
)
