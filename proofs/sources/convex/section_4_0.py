"""The opening of Section 4, (23) and (24), and the two steps that both of its proofs share."""

from sympy import Integral, Rational, Sum, Symbol, exp, oo, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Holds,
    le,
    positive,
    substitute,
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
stretch, s = positive("lambda"), Symbol("s", integer=True)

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

entropy_bound = theorem.printed.rhs.xreplace(as_algebra)
renamed = {gamma: gamma_term, any_c: (3 * K / 4) ** 2}

eq_24 = Claim(
    "convex/eq-24",
    r"For each $\alpha$, integrating (6) bounds the entropy integral by this, with "
    r"$K = 4\sqrt{c}/3$.",
    printed=K
    * Log ** Rational(5, 8)
    * r ** Rational(3, 4)
    * k ** Rational(5, 8)
    * (r**2 + distance**2) ** Rational(1, 8),
    check=Equals(Integral(sqrt(substitute(entropy_bound, renamed)), (epsilon, 0, r))),
    uses=[theorem],
)

decreasing = Claim(
    "convex/eq-24/decreasing",
    r"Both proofs take a case of (24) for $H$. The ratio $H(r)/r^2$ is no larger at $\lambda r$, "
    r"so the condition of Theorem 4.1 passes from $\delta_0$ to every larger $\delta$.",
    printed=le((eq_24.printed / r**2).subs(r, stretch * r), eq_24.printed / r**2),
    given=[stretch >= 1],
    check=Holds(),
)

terms = Claim(
    "convex/section-4/geometric/terms",
    "Each term of the sum in Theorem 4.1 is at most that of a geometric series.",
    printed=le(exp(-(4**s) * t), exp(-(1 + 3 * s) * t)),
    given=[s >= 0],
    check=Holds(),
    origin="added",
)

geometric = Claim(
    "convex/section-4/geometric",
    r"The sum of that series over $s \ge 0$.",
    printed=exp(-t) / (1 - exp(-3 * t)),
    check=Equals(Sum(terms.printed.rhs, (s, 0, oo))),
    uses=[terms],
    origin="added",
)

first_term = Claim(
    "convex/section-4/first-term",
    r"The first term dominates the sum. With $t = n\delta/(C^2 \sigma^2)$ at least a constant "
    r"$t_0$, the tail is at most $C_1 \exp(-n\delta/(C_1 \sigma^2))$.",
    printed=C * geometric.printed <= C_1 * exp(-(C**2) * t / C_1),
    given=[t >= t_0, C_1 >= C**2, C_1 * (1 - exp(-3 * t_0)) >= C],
    check=Holds(),
    uses=[geometric],
)

tail = first_term.printed.rhs.subs(t, n * delta / (C**2 * sigma**2))

tail_integral = Claim(
    "convex/section-4/tail-integral",
    r"The integral of that tail from $\delta_0$ on.",
    printed=C_1**2 * sigma**2 / n * exp(-n * delta_0 / (C_1 * sigma**2)),
    check=Equals(Integral(tail, (delta, delta_0, oo))),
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
