"""The opening of Section 4, (23) and (24), and the two steps that both of its proofs share."""

from sympy import Rational, exp, expand_log, integrate, log, oo, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Formula,
    Holds,
    lt,
    nonnegative,
    positive,
)
from riskbounds.proofs.sources.convex.notation import (
    C,
    Log,
    any_c,
    as_algebra,
    epsilon,
    k,
    n,
    r,
    sigma,
)
from riskbounds.proofs.sources.convex.section_3_0 import distance, gamma, gamma_term
from riskbounds.proofs.sources.convex.section_3_1 import theorem

A, K, C_1, delta, delta_0, t, t_0 = positive("A K C_1 delta delta_0 t t_0")
s, power = nonnegative("s p")

TAIL = (
    r"\mathbb{P}\left(\ell^2(\hat\phi_{ls}, \phi_0) > \delta\right) \le C \sum_{s \ge 0} "
    r"\exp\left(-\frac{n 2^{2s} \delta}{C^2 \sigma^2}\right)"
)

theorem_4_1 = Claim(
    "convex/theorem-4.1",
    r"If $H$ bounds the entropy integral and $H(r)/r^2$ decreases, this holds with a universal $C$ "
    r"whenever $\sqrt{n} \delta \ge C \sigma H(\sqrt{\delta})$.",
    lead=TAIL,
    check=Cited("van de Geer, Theorem 9.1, as the paper cites it"),
)

eq_23 = Definition(
    "convex/eq-23",
    "The entropy integral.",
    lead=r"\int_0^r \sqrt{\log M(\epsilon, S(\phi_0, r), \ell)} \, d\epsilon",
)

eq_24 = Claim(
    "convex/eq-24",
    r"For each $\alpha$, integrating (6) bounds the entropy integral by this, with "
    r"$K = 4\sqrt{c}/3$.",
    printed=K
    * Log ** Rational(5, 8)
    * r ** Rational(3, 4)
    * k ** Rational(5, 8)
    * (r**2 + distance**2) ** Rational(1, 8),
    check=Equals(
        lambda: integrate(sqrt(theorem.printed.rhs.xreplace(as_algebra)), (epsilon, 0, r)).subs(
            {gamma: gamma_term, any_c: (3 * K / 4) ** 2}
        )
    ),
    uses=[theorem],
)


def slope(objective: Formula, over: Formula) -> Formula:
    """The derivative of the logarithm, which has the sign of the derivative."""
    return expand_log(log(objective)).diff(over)


decreasing = Claim(
    "convex/eq-24/decreasing",
    "Both proofs take a case of (24) for $H$. The logarithm of $H(r)/r^2$ has a negative slope.",
    printed=lt(slope(eq_24.printed / r**2, r), 0),
    check=Holds(),
)

geometric = Claim(
    "convex/section-4/geometric",
    r"If $p = 4^s$ is at least $1 + 3s$, the same holds at $s + 1$. So $\sum_s e^{-4^s t}$ is at "
    r"most the geometric series $e^{-t}/(1 - e^{-3t})$.",
    printed=4 * power >= 1 + 3 * (s + 1),
    given=[power >= 1 + 3 * s],
    check=Holds(),
    assumes=["Induction from $s = 0$, and the sum of a geometric series."],
    origin="added",
)

first_term = Claim(
    "convex/section-4/first-term",
    r"The first term dominates the sum. With $t = n\delta/(C^2 \sigma^2)$ at least a constant "
    r"$t_0$, the tail is at most $C_1 \exp(-n\delta/(C_1 \sigma^2))$.",
    printed=C * exp(-t) / (1 - exp(-3 * t)) <= C_1 * exp(-(C**2) * t / C_1),
    given=[t >= t_0, C_1 >= C**2, C_1 * (1 - exp(-3 * t_0)) >= C],
    check=Holds(),
    uses=[geometric],
)

tail = first_term.printed.rhs.subs(t, n * delta / (C**2 * sigma**2))

tail_integral = Claim(
    "convex/section-4/tail-integral",
    r"The integral of that tail from $\delta_0$ on.",
    printed=C_1**2 * sigma**2 / n * exp(-n * delta_0 / (C_1 * sigma**2)),
    check=Equals(
        lambda: integrate(tail, delta).subs(delta, oo) - integrate(tail, delta).subs(delta, delta_0)
    ),
    uses=[first_term],
    origin="added",
)

expectation = Claim(
    "convex/section-4/expectation",
    r"So the risk (left) is at most a multiple $C_2$ of $\delta_0$, if $n\delta_0/\sigma^2$ is at "
    "least a constant.",
    printed=delta_0 + tail_integral.printed <= (1 + C_1**2 / t_0) * delta_0,
    given=[n * delta_0 / sigma**2 >= t_0],
    check=Holds(),
    uses=[tail_integral],
    assumes=[r"A mean is the integral of the tail, which is at most 1 below $\delta_0$."],
)
