"""Section 3.1.2: convex functions with a bounded integral. Theorems 3.3 and 3.4, (11) to (14)."""

from sympy import And, E, Integral, Rational, Symbol, ceiling, log, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Examples,
    Holds,
    Solves,
    eq,
    kept,
    le,
    lt,
    positive,
    quantity,
    substitute,
)
from riskbounds.proofs.sources.convex import section_7_3
from riskbounds.proofs.sources.convex.notation import any_c, c_0, epsilon, in_full, some_c, width
from riskbounds.proofs.sources.convex.section_7_3 import size, y

B, eta, eta_i, alpha, epsilon_0, t, d = positive("B eta eta_i alpha_i epsilon_0 t d")
count = Symbol("(l+1)", positive=True)
inner = quantity(r"\log M(\epsilon, \mathfrak{I}([0, 1], B), L_2[\eta, 1 - \eta])")
bounded = quantity(r"\log M(\epsilon, \mathcal{C}([a, b], B), L_2[a, b])")
half = Rational(1, 2)

eq_11 = Definition(
    "convex/eq-11",
    "The constraint that defines $S(0, r)$.",
    lead=r"\frac{1}{n} \sum_{i=1}^n \phi^2(x_i) \le r^2",
)

classes = Definition(
    "convex/section-3.1.2/classes",
    r"The convex functions on $[a, b]$ with $\int f^2 \le B^2$, and those with $|f| \le B$.",
    lead=r"\mathfrak{I}([a, b], B), \quad \mathcal{C}([a, b], B)",
)

theorem_3_4 = Claim(
    "convex/theorem-3.4",
    "For some absolute $c$, this bounds the entropy of the bounded convex functions.",
    printed=bounded <= some_c * kept(epsilon / (B * sqrt(width))) ** -half,
    check=Cited(
        "Dryanov, as the paper cites him",
        Examples(
            {bounded: log(2), epsilon: B * sqrt(width) / (2 + 4 * some_c**2)},
            steps=[(r"A test: no small ball holds both of the constants $\pm B$.", None)],
        ),
    ),
)
dryanov = theorem_3_4.printed.rhs.subs(some_c, any_c)

on_unit = substitute(dryanov, {B: 1, width: 1})

eq_14 = Claim(
    "convex/eq-14",
    "Dryanov's bound. As a test, it scales as it must: mapping the class onto $[0, 1]$ with "
    r"$B = 1$ divides distances by $B \sqrt{b - a}$.",
    lead=rf"{bounded} \le",
    printed=dryanov,
    check=Cited(
        "Dryanov, as the paper cites him",
        Equals(on_unit.subs(epsilon, epsilon / sqrt(Integral(B**2, (t, 0, width))))),
    ),
)

diameter = Claim(
    "convex/remark-3.4/diameter",
    "Two functions of the bounded class differ by at most $2B$, which bounds their distance.",
    printed=2 * B * sqrt(width),
    check=Equals(sqrt(Integral((2 * B) ** 2, (t, 0, width)))),
)

old_limit = epsilon_0 * B * sqrt(width)

remark_3_4 = Claim(
    "convex/remark-3.4",
    r"Dryanov's limit on $\epsilon$ can go. Up to the diameter, the bound at that limit (left) is "
    r"within (14) once $c$ grows by $\sqrt{2/\epsilon_0}$.",
    printed=dryanov.subs(epsilon, old_limit) <= sqrt(2 / epsilon_0) * dryanov,
    given=[epsilon >= old_limit, epsilon <= diameter.printed],
    check=Holds(),
    uses=[diameter],
    assumes=[r"Entropy does not grow with $\epsilon$, and is zero beyond the diameter."],
)

last = ceiling(-log(2 * eta) / log(2)) - 1

dyadic = Claim(
    "convex/theorem-3.3/dyadic",
    r"The points $\eta_i = 2^i \eta$ pass 1/2 between $i = l$ and $i = l + 1$.",
    printed=And(lt(2**last * eta, half), le(half, 2 ** (last + 1) * eta)),
    given=[eta < half],
    check=Holds(),
)

hinge = Claim(
    "convex/theorem-3.3/uniform-bound/hinge",
    r"A hinge that starts at $1 - 3d$ and has $\int \phi^2 = 1$ takes this value at $1 - d$.",
    printed=2 / (3 * sqrt(d)),
    check=Equals(2 * d / sqrt(Integral(t**2, (t, 0, 3 * d)))),
    origin="added",
)

in_cell = [eta_i < half, eta_i <= y, y <= 2 * eta_i]
uniformly = size <= 2 * sqrt(3) / sqrt(eta_i)
at_right_end = {y: 2 * eta_i, size: hinge.printed.subs(d, 1 - 2 * eta_i)}

uniform_repair = Claim(
    "convex/theorem-3.3/uniform-bound/repair",
    "The same bound holds when the last interval stops at 1/2.",
    printed=uniformly,
    given=[*in_cell, y <= half],
    check=Holds(using=[section_7_3.lemma.at()], family=at_right_end),
    origin="added",
)

uniform_bound = Claim(
    "convex/theorem-3.3/uniform-bound",
    r"For each $i \le l$, this bounds every $\phi$ in $\mathfrak{I}([0, 1], 1)$ at every $y$ in "
    r"$[\eta_i, \eta_{i+1}]$. (The witness has $i = l = 0$, $\phi(x) = (1000/3) \max(0, x - 0.97)$ "
    "and $y = 0.99$, so the sides are 6.67 and 4.92.)",
    printed=uniformly,
    given=in_cell,
    check=Holds(
        family=at_right_end,
        witness={eta_i: Rational(99, 200)},
        steps=[
            (
                r"For $\eta$ just below 1/2, $l = 0$ and the interval ends at $y = 2\eta$, just "
                r"below 1. Take the hinge with $d = 1 - y$.",
                None,
            )
        ],
    ),
    uses=[hinge],
    repair=uniform_repair,
    consequence="proof",
    effect="The last dyadic interval can reach almost to 1, where neither the uniform bound nor "
    "the cover built on it holds. Only its part below 1/2 is needed, so the theorem stands.",
    place="Proof of Theorem 3.3",
)

one_cell = Claim(
    "convex/theorem-3.3/one-cell",
    r"What (14) gives at radius $\alpha_i$ on an interval of length at most $\eta_i$, with $c$ "
    r"renamed by $12^{1/4}$.",
    printed=any_c / sqrt(alpha),
    check=Equals(
        substitute(dryanov, {epsilon: alpha, B: uniform_repair.printed.rhs, width: eta_i})
        / 12 ** Rational(1, 4)
    ),
    uses=[theorem_3_4, remark_3_4, uniform_bound],
)

radii = Claim(
    "convex/theorem-3.3/radii",
    r"The common radius at which the squared errors on the $l + 1$ intervals add to $\epsilon^2$.",
    lead=r"\alpha_i =",
    printed=epsilon / sqrt(count),
    check=Solves(eq(count * alpha**2, epsilon**2), alpha),
)

one_half = Claim(
    "convex/theorem-3.3/one-half",
    r"The entropies of the intervals that make up $[\eta, 1/2]$ add.",
    lead=r"\log M(\epsilon, \mathfrak{I}([0, 1], 1), L_2[\eta, 1/2]) \le",
    printed=any_c / sqrt(epsilon) * count ** Rational(5, 4),
    check=Equals(count * one_cell.printed.subs(alpha, radii.printed)),
    uses=[one_cell, radii, dyadic],
    assumes=["One centre for each interval makes one function, which need not be convex."],
)

few_cells = Claim(
    "convex/theorem-3.3/few-cells",
    "The number $l + 1$ of intervals is at most a multiple of the logarithm in (12).",
    printed=le(last + 1, log(E / (2 * eta)) / log(2)),
    given=[eta < half],
    check=Holds(),
)

eq_12 = Claim(
    "convex/eq-12",
    r"Both halves at radius $\epsilon/(\sqrt{2} B)$, with $c$ renamed by $(2/\log 2)^{5/4}$.",
    printed=any_c * log(E / (2 * eta)) ** Rational(5, 4) * kept(epsilon / B) ** -half,
    given=[eta < half],
    check=Equals(
        2
        * substitute(
            one_half.printed, {epsilon: epsilon / (sqrt(2) * B), count: few_cells.printed.rhs}
        )
        / (2 / log(2)) ** Rational(5, 4)
    ),
    uses=[one_half, few_cells],
)

theorem_3_3 = Claim(
    "convex/theorem-3.3",
    "For some absolute $c$, this bounds the entropy away from the ends.",
    printed=inner <= some_c * log(E / (2 * eta)) ** Rational(5, 4) * kept(epsilon / B) ** -half,
    given=[eta < half],
    check=Holds(
        facts=[("The two halves give", in_full(inner <= eq_12.printed)), ("Take", some_c >= c_0)],
        family={inner: log(2), eta: Rational(1, 4), epsilon: B / 2},
        steps=[(r"A test: no ball of radius $B/2$ holds both of the constants $\pm B$.", None)],
    ),
    uses=[eq_12],
    assumes=[
        r"Dividing by $B$ maps the class onto that with $B = 1$, and $x \mapsto 1 - x$ swaps "
        "the halves."
    ],
)
