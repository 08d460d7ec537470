"""The approximation space: its dimension, the Taylor bound and the squared bias."""

from sympy import Sum, binomial, floor, gamma, sqrt

from riskbounds.proofs import (
    Claim,
    Equals,
    Formula,
    Holds,
    counting,
    eq,
    kept,
    le,
    positive,
)
from riskbounds.proofs.checkers import Satisfies
from riskbounds.proofs.sources.holder.notation import (
    C1,
    SPACE,
    UNIT,
    L,
    beta,
    d,
    m,
    r,
    squared_bias,
    standing,
)

t, alpha = positive("t alpha")

terms = Claim(
    "holder/dimension/terms",
    "The number of monomials of total degree at most $r$ in $d$ variables.",
    lead="M =",
    printed=binomial(d + r, r),
    check=Satisfies(
        lambda M: [
            ("Degree 0 has one monomial:", eq(M.subs(r, 0), 1)),
            ("So has a space with no variable:", eq(M.subs(d, 0), 1)),
            (
                "A monomial is the last variable times one of lower degree, or lacks it:",
                eq(M.subs(r, r + 1), M + M.subs(r, r + 1).subs(d, d - 1)),
            ),
        ]
    ),
    assumes=["The count obeys those three conditions, and by induction they determine it."],
    origin="reconstructed",
    place=SPACE,
)

dimension = Claim(
    "holder/dimension",
    "The dimension of $S_m$: no constraint ties one cube's terms to another's.",
    lead="K_m =",
    printed=binomial(d + r, r) * m**d,
    given=[eq(floor(m**d), m**d)],
    check=Equals(Sum(terms.printed, (counting("Q"), 1, m**d))),
    uses=[terms],
    origin="reconstructed",
    place=SPACE,
)


def _integrated(factor: Formula) -> list[tuple[str, Formula]]:
    power = (factor * t**beta).subs(beta, r + alpha)
    return [
        ("Nothing is integrated when $r = 0$:", eq(power.subs(r, 0), t**alpha)),
        ("Each is the derivative of the next:", eq(power.subs(r, r + 1).diff(t), power)),
    ]


factor = Claim(
    "holder/taylor/factor",
    "Integrating $t^\\alpha$ from 0, $r$ times over, gives $t^\\beta$ times this factor.",
    printed=gamma(beta - r + 1) / gamma(beta + 1),
    check=Satisfies(_integrated),
    origin="reconstructed",
    place=SPACE,
)


def remainder(reach: Formula) -> Formula:
    """The Taylor error where no coordinate is further than `reach` from the base point."""
    return factor.printed * L * (d * reach) ** r * (sqrt(d) * reach) ** (beta - r)


taylor = Claim(
    "holder/taylor",
    "The error, anywhere on a cube, of the Taylor polynomial at one of its corners $a$.",
    lead=r"|f - T_{a,r}| \le",
    printed=L * factor.printed * d ** ((beta + r) / 2) / m**beta,
    given=standing,
    check=Equals(remainder(1 / m)),
    uses=[factor],
    assumes=[
        "For $g(t) = f(a + tv)$, the multinomial theorem and the Hölder condition give "
        "$|g^{(r)}(t) - g^{(r)}(0)| \\le L \\|v\\|_1^r \\|v\\|_2^\\alpha t^\\alpha$. The error is "
        "that difference integrated $r$ times. On the cube, $\\|v\\|_1 \\le d/m$ and "
        "$\\|v\\|_2 \\le \\sqrt{d}/m$."
    ],
    origin="reconstructed",
    place=SPACE,
)

bias_constant = Claim(
    "holder/bias/constant",
    "The square of that error, without its power of $m$.",
    lead="C_1 =",
    printed=L**2 * d ** (beta + r) * kept(factor.printed) ** 2,
    given=standing,
    check=Equals(taylor.printed**2 * m ** (2 * beta)),
    uses=[taylor],
    origin="reconstructed",
    place=SPACE,
)

bias_bound = Claim(
    "holder/bias",
    "The squared bias, for every $f$ in the class and with that $C_1$.",
    printed=le(squared_bias, C1 * m ** (-2 * beta)),
    check=Holds(
        facts=[
            ("The constant is", eq(C1, bias_constant.printed)),
            ("On a domain of volume 1,", squared_bias <= taylor.printed**2),
        ],
        family={C1: bias_constant.printed.xreplace(UNIT), **UNIT, squared_bias: 1 / (12 * m**2)},
        steps=[(r"A test: $f(x) = x$, with $d = \beta = L = 1$.", None)],
    ),
    uses=[bias_constant, taylor],
    assumes=[
        "The cubes' Taylor polynomials form a member of $S_m$, and $\\Pi_m f$ is at least as near."
    ],
    origin="reconstructed",
    place=SPACE,
)
