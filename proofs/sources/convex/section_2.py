"""Section 2: the risk bounds, Theorems 2.1 to 2.3, and the remarks on them."""

from sympy import And, E, Max, Min, Rational, exp, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Examples,
    Follows,
    Formula,
    Holds,
    ge,
    kept,
    le,
    positive,
    substitute,
)
from riskbounds.proofs.sources.convex import bounds, section_4_0, section_4_1, section_4_2
from riskbounds.proofs.sources.convex.coverage import COVERED
from riskbounds.proofs.sources.convex.notation import (
    C,
    Log,
    R,
    as_algebra,
    c1,
    c2,
    in_full,
    k,
    log_factor,
    n,
    risk,
    sigma,
    some_C,
    spaced,
)
from riskbounds.proofs.sources.convex.section_1 import least_log

h, rho, C_a, C_b = positive("h rho C_a C_b")
A, C_2 = section_4_0.A, section_4_1.C_2
large_n = [*spaced, R >= 1, n >= some_C * bounds.least_n]

two_points = Examples(
    {n: 2, c1: 1, c2: 1, R: 1, k: 1}
    | {sigma: 1 / sqrt(some_C), risk: 1 / some_C, bounds.infimum: 1 / (2 * some_C)},
    steps=[
        (
            r"A test: on two points the fit interpolates, so its risk is $\sigma^2$. Taking "
            r"$\sigma^2 = 1/C$ meets the condition on $n$.",
            None,
        )
    ],
)

distance_from_affine = Definition(
    "convex/section-2/distance",
    r"The distance from the affine functions. The theorems write $R = \max(1, "
    r"\mathfrak{L}(\phi_0))$.",
    lead=r"\mathfrak{L}(\phi) = \inf \{\ell(\phi, \tau) : \tau \text{ affine}\}",
)

pieces = Definition(
    "convex/section-2/pieces",
    r"The piecewise affine convex functions, and those among them with at most $k$ pieces. "
    r"$k(\alpha)$ is the least number of pieces of $\alpha$.",
    lead=r"\mathcal{P}, \quad \mathcal{P}_k = \{\alpha \in \mathcal{P} : k(\alpha) \le k\}",
)


def as_printed(bound: Formula) -> Formula:
    return bound.subs(bounds.smooth_rate, kept(sigma**2 * sqrt(R) / n) ** Rational(4, 5))


theorem_2_2 = Claim(
    "convex/theorem-2.2",
    "For some $C$ that depends only on $c_1/c_2$, the risk is of order $n^{-4/5}$ up to a "
    "logarithm.",
    printed=risk <= some_C * as_printed(bounds.bound_2_2),
    given=large_n,
    check=Holds(
        facts=[
            (
                "Section 4.1 ends with",
                in_full(section_4_1.eq_26.printed >> (risk <= section_4_1.risk.printed)),
            ),
            ("Take", some_C >= Max(A * C_2, A ** Rational(5, 4))),
        ],
        using=[least_log.at()],
        family=two_points.family,
        steps=two_points.steps,
    ),
    uses=[section_4_1.risk],
    assumes=["$A$ and $C_2$ depend only on $c_1/c_2$."],
)

theorem_2_3 = Claim(
    "convex/theorem-2.3",
    r"For some $C$ that depends only on $c_1/c_2$, and all $n \ge 2$, the risk is at most the best "
    "trade-off between approximation and pieces, up to a logarithm.",
    printed=risk <= some_C * bounds.bound_2_3,
    given=spaced,
    check=Holds(
        facts=[
            ("By (28),", in_full(risk <= section_4_2.eq_28.printed.subs(C, C_b))),
            ("Every $k$ costs at least", bounds.infimum >= section_4_2.every_cost.printed.rhs),
            ("Take", some_C >= 2 ** Rational(5, 4) * C_b),
        ],
        using=[least_log.at(), section_4_2.eq_5.at({Log: log_factor, C: C_b})],
        family=two_points.family,
        steps=two_points.steps,
    ),
    uses=[section_4_2.eq_28],
    assumes=["The constant $C_b$ of (28) depends only on $c_1/c_2$."],
)

# The smooth rate can be any positive number, so it gets a symbol of its own.
with_rho = {R: rho ** Rational(5, 2) * n**2 / sigma**4}
lesser, combined = (
    bound.xreplace(as_algebra | with_rho)
    for bound in (Min(bounds.bound_2_2, bounds.bound_2_3), bounds.bound_2_1)
)

combination = Claim(
    "convex/theorem-2.1/combination",
    r"The lesser of the bounds of Theorems 2.2 and 2.3 (left, with $\rho$ for the smooth rate) is "
    "within a factor of that of Theorem 2.1. The factor is needed only at $n = 2$.",
    printed=le(lesser, Rational(27, 20) * combined),
    given=[Log >= least_log.printed.rhs],
    check=Holds(),
    uses=[least_log],
)


def with_constant(theorem: Claim, constant: Formula) -> Formula:
    """The theorem, with a name for its constant."""
    return substitute(And(*theorem.given) >> theorem.printed, {some_C: constant})


theorem_2_1 = Claim(
    "convex/theorem-2.1",
    "For some $C$ that depends only on $c_1/c_2$, the risk is at most the lesser of the two rates, "
    "up to a logarithm.",
    printed=risk <= some_C * as_printed(bounds.bound_2_1),
    given=large_n,
    check=Holds(
        facts=[
            ("The bound of Theorem 2.2:", with_constant(theorem_2_2, C_a)),
            ("The bound of Theorem 2.3:", with_constant(theorem_2_3, C_b)),
            ("Take", some_C >= Rational(27, 20) * Max(C_a, C_b)),
        ],
        using=[least_log.at(), combination.at({Log: log_factor, rho: bounds.smooth_rate})],
        family=two_points.family,
        steps=two_points.steps,
    ),
    uses=[theorem_2_2, theorem_2_3],
    assumes=["$C_a$ and $C_b$ are the constants of those two theorems."],
)

balance, unit_rate = h**4 + 1 / (n * h), bounds.smooth_rate.subs({sigma: 1, R: 1})
best_h = kept(n ** Rational(-1, 5))

smooth_exponent = Claim(
    "convex/remark-2.1/exponent",
    "A squared bias $h^4$, as two bounded derivatives give, and a variance $1/(nh)$ add up to at "
    r"least the rate of Theorem 2.2. At $h = n^{-1/5}$ they are twice that rate.",
    printed=And(ge(balance, unit_rate), le(balance.subs(h, best_h), 2 * unit_rate)),
    check=Holds(),
)

remark_2_1 = Claim(
    "convex/remark-2.1",
    "Up to a logarithm, convexity alone gives the rate that two bounded derivatives give.",
    check=Follows(),
    uses=[theorem_2_2, smooth_exponent],
    assumes=[
        "The classical rate for two bounded derivatives is that balance of bias and variance."
    ],
)

remark_2_2 = Claim(
    "convex/remark-2.2",
    r"If $\phi_0$ has $k$ affine pieces, $\alpha = \phi_0$ in (5) gives the parametric rate, up to "
    "a logarithm.",
    lead=r"\mathbb{E} \ell^2(\hat\phi_{ls}, \phi_0) / C \le",
    printed=Log ** Rational(5, 4) * sigma**2 * k ** Rational(5, 4) / n,
    check=Equals(
        bounds.bound_2_3.xreplace(
            {log_factor: Log, bounds.infimum: bounds.trade_off.subs(bounds.approximation, 0)}
        )
    ),
    uses=[theorem_2_3],
)

remark_2_3 = Claim(
    "convex/remark-2.3",
    r"The one estimator adapts to every class $\mathcal{P}_k$, without knowing $k$ or $\sigma$.",
    check=Follows(),
    uses=[remark_2_2],
    assumes=["Neither the estimator's definition nor the constant in (5) involves $k$."],
)

rate_ratio = (remark_2_2.printed / bounds.smooth_rate).subs({sigma: 1, R: 1, k: 1})

much_smaller = Claim(
    "convex/remark-2.2/much-smaller",
    r"The parametric bound over $n^{-4/5}$ tends to zero. Here $c_1 = \sigma = k = 1$, which moves "
    "only the constant, and $n$ is written through its logarithm.",
    printed=le(rate_ratio.subs(n, 2 * exp(Log) / E), 8 * exp(-Log / 10)),
    check=Holds(),
)

remark_2_4 = Claim(
    "convex/remark-2.4",
    "The rate is not uniform over the convex functions: the worst risk near a curved function is "
    f"of a larger order than the risk at an affine one, {COVERED}.",
    check=Follows(),
    uses=[remark_2_2, much_smaller, "convex/theorem-5.1"],
    assumes=["The lower bound of Theorem 5.1 holds for every estimator, and so for this one."],
)

smooth_balls = Claim(
    "convex/remark-2.4/smooth-balls",
    "Among twice differentiable functions, all balls of one radius have the same entropy, and it "
    f"is at least that of (7), {COVERED}.",
    check=Follows(),
    uses=["convex/theorem-3.2"],
    assumes=[
        "Such functions take any values on the design. So each ball is a whole Euclidean ball, and "
        r"holds a translate of $S(\phi_0, r)$."
    ],
)

LATER = "The audit has not compared the hypotheses of that proof with these."

no_log = Claim(
    "convex/remark-2.5/no-log",
    f"A conjecture, since proved: Theorem 2.2 holds without its logarithm. {LATER}",
    printed=risk <= some_C * as_printed(bounds.conjecture_2_2),
    given=large_n,
    check=Cited(
        "Chatterjee, An improved global risk bound in concave regression (arXiv 1512.04658)",
        two_points,
    ),
)

single_log = Claim(
    "convex/remark-2.5/single-log",
    "A conjecture, since proved, and with $k$ for $k^{5/4}$: Theorem 2.3 holds with the first "
    f"power of its logarithm. {LATER}",
    printed=risk <= some_C * bounds.conjecture_2_3,
    given=spaced,
    check=Cited(
        "Bellec, Sharp oracle inequalities for least squares estimators in shape restricted "
        "regression (Annals of Statistics 46, 2018, 745–780)",
        two_points,
    ),
)
