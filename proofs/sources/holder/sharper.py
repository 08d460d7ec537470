"""Smaller constants for the same estimator, and the resolution that makes the most of them."""

from sympy import Integral, Max, binomial

from riskbounds.proofs import (
    Claim,
    Equals,
    Holds,
    Minimises,
    kept,
    le,
    positive,
    substitute,
)
from riskbounds.proofs.sources.holder.approximation import (
    bias_bound,
    bias_constant,
    dimension,
    remainder,
    taylor,
)
from riskbounds.proofs.sources.holder.averages import (
    coefficient,
    second_moment,
    split,
    summed_errors,
    variance_bound,
)
from riskbounds.proofs.sources.holder.balancing import bias, u, variance
from riskbounds.proofs.sources.holder.conclusion import CONSTANTS
from riskbounds.proofs.sources.holder.notation import (
    AT_FLAT,
    C1,
    C3,
    FLAT,
    UNIT,
    L,
    beta,
    d,
    m,
    n,
    r,
    risk,
    sigma,
)
from riskbounds.proofs.sources.holder.worked import with_constants

PLACE = "Sharper constants"
A, B, t = positive("A B t")

centre = Claim(
    "holder/sharper/centre",
    "What becomes of $C_1$ if each Taylor polynomial is taken at the centre of its cube.",
    printed=C1 / 4**beta,
    check=Equals(C1 * (remainder(1 / (2 * m)) / remainder(1 / m)) ** 2),
    uses=[taylor, bias_constant],
    origin="added",
    place=PLACE,
)

sharper_bias = Claim(
    "holder/sharper/bias",
    "What is left of it if the squared error is averaged over the cube, not taken at its worst.",
    lead="A =",
    printed=C1 / 4**beta * Max(3**-beta, 1 / (2 * beta + 1)),
    check=Equals(
        centre.printed
        * Max(Integral(t**2, (t, 0, 1)) ** beta, Integral(t ** (2 * beta), (t, 0, 1)))
    ),
    uses=[centre],
    assumes=[
        "As $\\|v\\|_1 \\le \\sqrt{d} \\|v\\|_2$, the squared error is at most its worst-case "
        "bound times $V^\\beta$, where $V$ is the mean of the $U_i^2$, and $U_i = 2m|v_i|$ is "
        "uniform on $[0,1]$. Jensen's inequality bounds $\\mathbb{E} V^\\beta$ by "
        "$(\\mathbb{E} U^2)^\\beta$ if $\\beta \\le 1$, and by $\\mathbb{E} U^{2\\beta}$ otherwise."
    ],
    origin="added",
    place=PLACE,
)

sharper_variance = Claim(
    "holder/sharper/variance",
    "The number of terms $M$ can replace $C_2$ in $C_3$.",
    lead="B =",
    printed=binomial(d + r, r) * (L**2 + sigma**2),
    check=Equals(summed_errors(dimension.printed) / variance),
    uses=[dimension, second_moment, coefficient],
    assumes=[
        "Only the mean of $\\sum_j \\phi_j(X)^2$ matters, and it is the dimension $K_m$. No "
        "smaller constant holds for all $m$: at $f = L$ the error is $(B m^d - L^2)/n$."
    ],
    origin="added",
    place=PLACE,
)

SHARPER = CONSTANTS | {A: sharper_bias.printed, B: sharper_variance.printed}

sharper_bound = Claim(
    "holder/sharper",
    "The risk at any resolution, for every $f$ in the class and with those $A$ and $B$.",
    printed=le(risk, A * bias + B * variance),
    check=Holds(
        facts=[
            ("The squared bias has", substitute(bias_bound.printed, {C1: A})),
            ("The estimation error has", substitute(variance_bound.printed, {C3: B})),
        ],
        using=[split.at()],
        family=FLAT | with_constants(UNIT, SHARPER),
        steps=AT_FLAT,
    ),
    uses=[sharper_bias, sharper_variance],
    assumes=["Each bounds its own term of the split, as $C_1$ and $C_3$ did."],
    origin="added",
    place=PLACE,
)

best_m = Claim(
    "holder/best-m",
    "The real resolution that minimises that bound.",
    lead="m =",
    printed=kept(2 * beta * A * n / (d * B)) ** (1 / (2 * beta + d)),
    check=Minimises(sharper_bound.printed.rhs, over=m),
    origin="added",
    place=PLACE,
)

best_m_rounding = Claim(
    "holder/best-m/rounding",
    "Rounding any resolution $u$ up multiplies neither term by more than $(1 + 1/u)^d$.",
    printed=le(bias, bias.subs(m, u)) & le(variance, ((u + 1) / u) ** d * variance.subs(m, u)),
    given=[u <= m, m <= u + 1],
    check=Holds(),
    origin="added",
    place=PLACE,
)
