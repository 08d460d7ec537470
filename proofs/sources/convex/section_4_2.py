"""Section 4.2: the proof of Theorem 2.3. Equations (5) and (28) to (30)."""

from sympy import And, Max, Or, Rational, sqrt

from riskbounds.proofs import (
    Claim,
    Definition,
    Equals,
    Follows,
    Holds,
    counting,
    ge,
    le,
    nonnegative,
    positive,
)
from riskbounds.proofs.sources.convex import bounds
from riskbounds.proofs.sources.convex.notation import (
    C,
    Log,
    as_algebra,
    c1,
    c2,
    k,
    log_factor,
    n,
    r,
    sigma,
    spaced,
)
from riskbounds.proofs.sources.convex.section_1 import least_log, usual_log
from riskbounds.proofs.sources.convex.section_3_0 import distance
from riskbounds.proofs.sources.convex.section_4_0 import (
    TAIL,
    A,
    K,
    decreasing,
    delta_0,
    eq_24,
    expectation,
    theorem_4_1,
)

u = counting("u")
at_u, before_u, at_next = nonnegative(r"\ell_u \ell_{u-1} \ell_{k+1}")
x, knot = nonnegative("x s")
kink, C_2 = positive("t C_2")
price = bounds.trade_off - bounds.approximation

approximation = Definition(
    "convex/section-4.2/approximation",
    "The error of the best approximation with exactly $k$ pieces.",
    lead=r"\ell_k^2 = \inf \{\ell^2(\phi_0, \alpha) : \alpha \in \mathcal{P}, k(\alpha) = k\}",
)

monotone = Claim(
    "convex/section-4.2/monotone",
    r"$\ell_1 \ge \ell_2 \ge \dots \ge \ell_n = 0$, although $\ell_k$ asks for exactly $k$ pieces: "
    r"a new kink of size $t$ at $s$ moves $\alpha$ by at most $t$.",
    printed=le(kink * Max(0, x - knot), kink),
    given=[x <= 1],
    check=Holds(),
    assumes=[
        "Let $t$ tend to zero.",
        r"The broken line through $\phi_0$ on the design has at most $n - 1$ pieces.",
    ],
)

few_pieces = Claim(
    "convex/section-4.2/infimum",
    r"The infimum may stop at $k = n$: more pieces cost more than $n$ do, and $\ell_n = 0$.",
    printed=bounds.trade_off >= price.subs(k, n),
    given=[k >= n],
    check=Holds(),
    uses=[monotone],
)

crossing = Claim(
    "convex/section-4.2/crossing",
    r"Once the error is below the price of its pieces it stays below. The first such $k$ is "
    "called $u$.",
    printed=at_next**2 <= price.subs(k, k + 1),
    given=[bounds.approximation <= price, at_next**2 <= bounds.approximation],
    check=Holds(),
    uses=[monotone],
)

least_cost = sigma**2 * u ** Rational(5, 4) / (2 ** Rational(5, 4) * n)

halving = Claim(
    "convex/section-4.2/halving",
    r"For $u \ge 2$, the price of $u - 1$ pieces is within a factor $2^{5/4}$ of that of $u$.",
    printed=price.subs(k, u - 1) >= least_cost,
    given=[u >= 2],
    check=Holds(),
)

every_cost = Claim(
    "convex/section-4.2/least-cost",
    "Every $k$ costs at least that much: below $u$ by its error, and from $u$ on by its price.",
    printed=bounds.trade_off >= least_cost,
    given=[Or(k >= u, And(bounds.approximation >= before_u**2, before_u**2 > least_cost))],
    check=Holds(),
    uses=[halving, crossing, monotone],
)

entropy_integral = Claim(
    "convex/section-4.2/h",
    r"The bound (24) for the best $\alpha$ with $u$ pieces.",
    lead="H(r) =",
    printed=K
    * Log ** Rational(5, 8)
    * u ** Rational(5, 8)
    * r ** Rational(3, 4)
    * (r**2 + at_u**2) ** Rational(1, 8),
    check=Equals(eq_24.printed.subs({k: u, distance: at_u})),
    uses=[eq_24],
)

at_delta = Claim(
    "convex/section-4.2/h-at-delta-0",
    r"A bound on $H(\sqrt{\delta_0})$, if $\ell_u^2 \le \delta_0/A$.",
    printed=entropy_integral.printed.subs(r, sqrt(delta_0))
    <= K
    * Log ** Rational(5, 8)
    * u ** Rational(5, 8)
    * sqrt(delta_0)
    * (1 + 1 / A) ** Rational(1, 8),
    given=[at_u**2 <= delta_0 / A],
    check=Holds(),
    uses=[entropy_integral],
)

chosen = Definition(
    "convex/section-4.2/delta-0",
    "The level from which the tail bound is applied.",
    A * Log ** Rational(5, 4) * sigma**2 * u ** Rational(5, 4) / n,
    lead=r"\delta_0 =",
)

small_error = Claim(
    "convex/section-4.2/small-error",
    r"$\ell_u^2 \le \delta_0/A$. This needs a logarithm of at least 1. That fails only at "
    r"$n = 2$, and there $\ell_u = 0$.",
    printed=at_u**2 <= chosen.printed / A,
    given=[at_u**2 <= price.subs(k, u), Or(Log >= 1, le(at_u, 0))],
    check=Holds(),
    uses=[usual_log, monotone],
)

eq_29 = Claim(
    "convex/eq-29",
    r"What that gives at the chosen $\delta_0$.",
    lead=r"H(\sqrt{\delta_0})/\delta_0 \le",
    printed=K / sqrt(A) * (1 + 1 / A) ** Rational(1, 8) * sqrt(n) / sigma,
    check=Equals((at_delta.printed.rhs / delta_0).subs(delta_0, chosen.printed)),
    uses=[at_delta, small_error],
)

constant = Claim(
    "convex/section-4.2/a",
    "An $A$ that depends only on $C$ and $K$ meets the condition of Theorem 4.1.",
    printed=C * sigma * eq_29.printed <= sqrt(n),
    given=[ge(A, 1), ge(A, 2 ** Rational(1, 4) * C**2 * K**2)],
    check=Holds(),
    uses=[eq_29],
)

eq_30 = Claim(
    "convex/eq-30",
    r"The tail bound holds for all $\delta \ge \delta_0$.",
    lead=TAIL,
    check=Follows(),
    uses=[theorem_4_1, decreasing, constant],
    assumes=["Apply Theorem 4.1, whose two conditions are the steps named here."],
)

floor_repair = Claim(
    "convex/section-4.2/least-delta/repair",
    r"$\delta_0$ is at least a fifth of that. Every design of two or more points meets the "
    "condition on the logarithm.",
    printed=ge(chosen.printed, sigma**2 * A / (5 * n)),
    given=[Log >= least_log.printed.rhs],
    check=Holds(),
    uses=[least_log],
    origin="added",
)

least_delta = Claim(
    "convex/section-4.2/least-delta",
    r"By its definition (left), $\delta_0 \ge \sigma^2 A/n$. (The witness is the design $(0, 1)$, "
    r"whose logarithm is $\log(e/2) < 1$.)",
    printed=ge(chosen.printed.subs(Log, log_factor), sigma**2 * A / n),
    given=[*spaced, u <= n],
    check=Holds(witness={n: 2, c1: 2, c2: 2, u: 1, A: 1, sigma: 1}),
    repair=floor_repair,
    consequence="slip",
    effect=r"$\delta_0 \ge \sigma^2 A/n$ fails only for two points with $c_1 > 1$. A fifth of it "
    "holds, and serves the proof.",
    place="Section 4.2, after (30)",
)

eq_28 = Claim(
    "convex/eq-28",
    r"The risk is at most $C_2 \delta_0$, which is this with $C = C_2 A$.",
    lead=r"\mathbb{E} \ell^2(\phi_0, \hat\phi_{ls}) \le",
    printed=C * Log ** Rational(5, 4) * sigma**2 * u ** Rational(5, 4) / n,
    check=Equals((C_2 * chosen.printed).subs(C_2, C / A)),
    uses=[eq_30, least_delta, expectation],
)

eq_5 = Claim(
    "convex/eq-5",
    "The right side of (28) is at most $2^{5/4}$ times that of (5).",
    printed=eq_28.printed <= 2 ** Rational(5, 4) * C * bounds.bound_2_3.xreplace(as_algebra),
    given=[bounds.infimum >= every_cost.printed.rhs],
    check=Holds(),
    uses=[every_cost, few_pieces],
)
