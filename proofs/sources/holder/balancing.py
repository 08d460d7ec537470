"""Balancing the two errors: the resolution, the rate and the final constant."""

from sympy import ceiling

from riskbounds.proofs import Claim, Equals, Holds, Solves, eq, le, positive
from riskbounds.proofs.sources.holder.notation import BALANCE, C1, C3, beta, d, m, n

u = positive("u")

bias, variance = m ** (-2 * beta), m**d / n

balance = Claim(
    "holder/balance",
    "The resolution at which $m^{-2\\beta}$ equals $m^d/n$.",
    lead="m =",
    printed=n ** (1 / (2 * beta + d)),
    check=Solves(eq(bias, variance), m),
    place=BALANCE,
)

rate = Claim(
    "holder/balance/rate",
    "The rate of the risk: either error at that resolution.",
    printed=n ** (-2 * beta / (2 * beta + d)),
    check=Equals(variance.subs(m, balance.printed), steps=[("Put the resolution in", variance)]),
    uses=[balance],
    place=BALANCE,
)

rounding = Claim(
    "holder/rounding",
    "Rounding a resolution $u \\ge 1$ up at most doubles it.",
    printed=le(u, ceiling(u)) & le(ceiling(u), 2 * u),
    given=[u >= 1],
    check=Holds(),
    origin="reconstructed",
    place=BALANCE,
)

rounded_bias = Claim(
    "holder/rounding/bias",
    "Rounding up does not raise the squared bias.",
    printed=bias <= rate.printed,
    given=[m >= balance.printed],
    check=Holds(),
    origin="reconstructed",
    place=BALANCE,
)

rounded_variance = Claim(
    "holder/rounding/variance",
    "Doubling the resolution multiplies the variance by at most $2^d$.",
    printed=variance <= 2**d * rate.printed,
    given=[m <= 2 * balance.printed],
    check=Holds(),
    origin="reconstructed",
    place=BALANCE,
)

bound = C1 * rounded_bias.printed.rhs + C3 * rounded_variance.printed.rhs

constant = Claim(
    "holder/constant",
    "The constant before the rate, for $m = \\lceil n^{1/(2\\beta+d)} \\rceil$.",
    lead="C =",
    printed=C1 + 2**d * C3,
    check=Equals(bound / rate.printed, steps=[("After rounding, the risk is at most", bound)]),
    uses=[rate, rounding, rounded_bias, rounded_variance],
    place=BALANCE,
)
