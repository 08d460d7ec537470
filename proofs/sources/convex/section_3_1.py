"""Theorem 3.1, from the last step of its proof."""

from sympy import Rational, sqrt

from riskbounds.proofs import Claim, Holds
from riskbounds.proofs.sources.convex import section_3_1_1
from riskbounds.proofs.sources.convex.notation import (
    c_0,
    entropy,
    epsilon,
    in_full,
    log_factor,
    some_c,
    spaced,
)
from riskbounds.proofs.sources.convex.section_1 import least_log
from riskbounds.proofs.sources.convex.section_3_0 import gamma, gamma_term, two_balls

theorem = Claim(
    "convex/theorem-3.1",
    "For some $c$ that depends only on $c_1/c_2$, this bounds the entropy of every ball.",
    printed=entropy <= some_c * log_factor ** Rational(5, 4) * sqrt(gamma / epsilon),
    given=spaced,
    check=Holds(
        facts=[
            (r"Some $\alpha$ comes near the infimum:", gamma_term <= 4 * gamma),
            ("For it,", in_full(entropy <= section_3_1_1.eq_6.printed)),
            ("Take", some_c >= 2 * c_0),
        ],
        using=[least_log.at()],
        family=two_balls.family,
        steps=two_balls.steps,
    ),
    uses=[section_3_1_1.eq_6],
    assumes=[r"The infimum $\Gamma$ is positive, and $c_0$ depends only on $c_1/c_2$."],
)
