"""Members of the class, with L = 1, whose squared bias has the order that the note allows it.

Both kinds depend on x₁ alone, so their other partial derivatives vanish.
"""

from sympy import Integral, Sum, factorial, legendre, oo, sqrt

from riskbounds.proofs import (
    Claim,
    Formula,
    Holds,
    counting,
    eq,
    kept,
    le,
    positive,
    real,
)
from riskbounds.proofs.checkers import Satisfies
from riskbounds.proofs.sources.holder.notation import beta, m

PLACE = "The truths tested"
a, t = real("a t")
s = positive("s")
j = counting("j")


def _monomial_bias(power: int) -> Formula:
    """The mean square, on [a, a + 1/m], of x^power/power! less its best fit of lower degree."""
    truth = (a + t / m) ** power / factorial(power)
    terms = (sqrt(2 * degree + 1) * legendre(degree, 2 * t - 1) for degree in range(power))
    fitted = sum(Integral(truth * term, (t, 0, 1)) ** 2 for term in terms)
    return Integral(truth**2, (t, 0, 1)) - fitted


monomial = Claim(
    "holder/truths/monomial",
    "The squared bias of $x_1^\\beta / \\beta!$ for $\\beta$ = 1, 2, 3. Its derivative of order "
    "$r$ is $x_1$, so $L = 1$. For $d = \\beta = 1$ this attains the sharper constant $A$.",
    lead=r"\|f - \Pi_m f\|_2^2 =",
    printed=kept(factorial(beta) / factorial(2 * beta)) ** 2 / ((2 * beta + 1) * m ** (2 * beta)),
    check=Satisfies(
        lambda bias: [
            (
                f"On each cube, for $\\beta = {power}$:",
                eq(bias.subs(beta, power), _monomial_bias(power)),
            )
            for power in (1, 2, 3)
        ]
    ),
    origin="added",
    place=PLACE,
)

slow_waves = sqrt(s) * Sum(sqrt(2) ** -j, (j, 1, oo))
fast_waves = 2 / sqrt(s) * Sum(sqrt(2) ** (1 - j), (j, 1, oo))

weierstrass = Claim(
    "holder/truths/weierstrass",
    "A sum of waves $2^{-k/2} \\cos(2^k x + c)$, over any whole numbers $k$, is Hölder with "
    "exponent 1/2 and the constant on the right.",
    printed=le(slow_waves + fast_waves, 4 + 3 * sqrt(2)),
    given=[s >= 2, s <= 4],
    check=Holds(),
    assumes=[
        "Over a distance $h$, wave $k$ changes by at most $2^{-k/2} \\min(2^k h, 2)$. Choose $N$ "
        "with $s = 2^N h$ between 2 and 4. The left side is the sum of those bounds over $k < N$ "
        "and over $k \\ge N$, divided by $\\sqrt{h}$."
    ],
    origin="added",
    place=PLACE,
)
