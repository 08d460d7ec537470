"""The note's theorem, its constant in two cases, and the pitfall that it warns of."""

from sympy import Rational, ceiling, expand_log, log

from riskbounds.proofs import Claim, Equals, Formula, Holds, Solves, eq, kept, le
from riskbounds.proofs.sources.holder.approximation import bias_bound, bias_constant
from riskbounds.proofs.sources.holder.averages import (
    basis,
    split,
    variance_bound,
    variance_constant,
)
from riskbounds.proofs.sources.holder.balancing import (
    balance,
    constant,
    rate,
    rounded_bias,
    rounded_variance,
    rounding,
    u,
)
from riskbounds.proofs.sources.holder.notation import (
    C1,
    C2,
    C3,
    L,
    beta,
    d,
    degree,
    m,
    n,
    r,
    risk,
    sigma,
)
from riskbounds.proofs.sources.holder.worked import with_constants

PITFALL = "Common pitfall"
CONSTANTS = {r: degree, C1: bias_constant.printed, C2: basis.printed, C3: variance_constant.printed}
resolution = ceiling(balance.printed)

# For f(x) = x and σ = 1. The cubes' means are (2i - 1)/(2m), and Y² has the mean 4/3.
line_bias = 1 / (12 * m**2)
line_risk = line_bias + (Rational(4, 3) * m - Rational(1, 3) + line_bias) / n
line = with_constants({d: 1, beta: 1, L: 1, sigma: 1}, CONSTANTS)

theorem = Claim(
    "holder/theorem",
    "At the note's resolution, the risk for every $f$ in the class is at most $C_1 + 2^d C_3$ "
    "times the rate, with $C_1$ and $C_3$ as derived from $d$, $\\beta$, $L$ and $\\sigma$.",
    printed=le(risk, kept(constant.printed) * rate.printed),
    given=[eq(m, resolution)],
    check=Holds(
        using=[
            split.at(),
            bias_bound.at(),
            variance_bound.at(),
            rounding.at({u: balance.printed}),
            rounded_bias.at(),
            rounded_variance.at(),
        ],
        family=line | {risk: line_risk},
        steps=[
            (
                "A counterexample is sought at $f(x) = x$ with $d = \\beta = L = \\sigma = 1$, "
                "where the risk is exactly",
                line_risk,
            )
        ],
    ),
    uses=[constant],
    origin="reconstructed",
    place="The note's theorem",
)

examples = [
    Claim(
        f"holder/constant/d-{axes}",
        f"The constant for $d = {axes}$, $\\beta = 2$ and $L = \\sigma = 1$.",
        lead="C =",
        printed=value,
        check=Equals(
            constant.printed.xreplace(with_constants({d: axes, beta: 2, L: 1, sigma: 1}, CONSTANTS))
        ),
        uses=[constant, bias_constant, variance_constant],
        origin="added",
        place="Worked examples",
    )
    for axes, value in [(1, Rational(65, 4)), (2, 58)]
]


def exponent(power: Formula) -> Formula:
    return expand_log(log(power)) / log(n)


pitfall = Claim(
    "holder/pitfall",
    "The resolution's exponent is not the risk's. The second over the first is",
    printed=-2 * beta,
    check=Equals(exponent(rate.printed) / exponent(balance.printed)),
    uses=[balance, rate],
    place=PITFALL,
)

coincidence = Claim(
    "holder/pitfall/coincidence",
    "The one smoothness at which mistaking $1/m$ for the rate gives the right answer.",
    lead=r"\beta =",
    printed=Rational(1, 2),
    check=Solves(eq(exponent(rate.printed), -exponent(balance.printed)), beta),
    uses=[balance, rate],
    origin="added",
    place=PITFALL,
)
