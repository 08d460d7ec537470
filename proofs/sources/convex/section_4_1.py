"""Section 4.1: the proof of Theorem 2.2. Equations (25) to (27)."""

from sympy import Rational, sqrt

from riskbounds.proofs import Claim, Equals, Follows, Holds, Solves, eq, kept, positive
from riskbounds.proofs.sources.convex import bounds
from riskbounds.proofs.sources.convex.notation import C, Log, R, as_algebra, k, n, r, sigma
from riskbounds.proofs.sources.convex.section_1 import least_log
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

C_2 = positive("C_2")

eq_25 = Claim(
    "convex/eq-25",
    r"The bound (24) for an affine $\alpha$, within $R$ of $\phi_0$.",
    lead="H(r) =",
    printed=K * Log ** Rational(5, 8) * r ** Rational(3, 4) * (r**2 + R**2) ** Rational(1, 8),
    check=Equals(eq_24.printed.subs({k: 1, distance: R})),
    uses=[eq_24],
)

ratio = Claim(
    "convex/section-4.1/ratio",
    r"The ratio that Theorem 4.1 needs to be at most $\sqrt{n}/(C \sigma)$.",
    lead=r"H(\sqrt{\delta_0})/\delta_0 =",
    printed=K
    * Log ** Rational(5, 8)
    * delta_0 ** Rational(-5, 8)
    * (delta_0 + R**2) ** Rational(1, 8),
    check=Equals(eq_25.printed.subs(r, sqrt(delta_0)) / delta_0),
    uses=[eq_25],
)

simpler = Claim(
    "convex/section-4.1/simpler-ratio",
    r"A simpler bound on it, while $\delta_0 \le R^2$.",
    printed=ratio.printed
    <= 2 ** Rational(1, 8)
    * K
    * Log ** Rational(5, 8)
    * delta_0 ** Rational(-5, 8)
    * R ** Rational(1, 4),
    given=[delta_0 <= R**2],
    check=Holds(),
    uses=[ratio],
)

target = 2 ** Rational(1, 8) * K * A ** Rational(-5, 8) * sqrt(n) / sigma

delta_value = Claim(
    "convex/section-4.1/delta-0",
    r"The chosen $\delta_0$ is where that bound equals $2^{1/8} K A^{-5/8} \sqrt{n}/\sigma$.",
    lead=r"\delta_0 =",
    printed=A * kept(sigma**2 / n) ** Rational(4, 5) * R ** Rational(2, 5) * Log,
    check=Solves(eq(simpler.printed.rhs, target), delta_0),
    uses=[simpler],
)

eq_26 = Claim(
    "convex/eq-26",
    r"The sample size from which $\delta_0 \le R^2$.",
    printed=n >= A ** Rational(5, 4) * Log ** Rational(5, 4) * sigma**2 / R**2,
    check=Solves(delta_value.printed <= R**2, n),
    uses=[delta_value],
)

least_n = Claim(
    "convex/eq-26/theorem",
    "The condition on $n$ in Theorems 2.1, 2.2 and 6.1 is (26), without its constant $A^{5/4}$.",
    printed=bounds.least_n.xreplace(as_algebra),
    check=Equals(eq_26.printed.rhs / A ** Rational(5, 4)),
    uses=[eq_26],
)

constant = Claim(
    "convex/section-4.1/a",
    r"The constant at which $\delta_0$ meets the condition of Theorem 4.1.",
    lead="A =",
    printed=2 ** Rational(1, 5) * (C * K) ** Rational(8, 5),
    check=Solves(eq(C * sigma * target, sqrt(n)), A),
    uses=[delta_value],
)

tail = Claim(
    "convex/section-4.1/tail",
    r"Under (26), the tail bound holds for all $\delta \ge \delta_0$.",
    lead=TAIL,
    check=Follows(),
    uses=[theorem_4_1, decreasing, constant, eq_26],
    assumes=["Apply Theorem 4.1, whose two conditions are the steps named here."],
)

exponent = Claim(
    "convex/eq-27/value",
    r"The exponent at $\delta_0$.",
    lead=r"n \delta_0/\sigma^2 =",
    printed=A * kept(n / sigma**2) ** Rational(1, 5) * R ** Rational(2, 5) * Log,
    check=Equals(n * delta_value.printed / sigma**2),
    uses=[delta_value],
)

eq_27 = Claim(
    "convex/eq-27",
    "Under (26), that exponent is bounded below.",
    printed=exponent.printed >= A ** Rational(5, 4) * Log ** Rational(5, 4),
    given=[eq_26.printed],
    check=Holds(),
    uses=[exponent, eq_26],
)

risk = Claim(
    "convex/section-4.1/risk",
    r"The risk is at most $C_2 \delta_0$, which is $C_2 A$ times the rate of Theorem 2.2.",
    printed=C_2 * A * bounds.bound_2_2.xreplace(as_algebra),
    check=Equals(C_2 * delta_value.printed),
    uses=[tail, eq_27, least_log, expectation],
)
