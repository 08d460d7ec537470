"""The comparison rule for Δ, and what a rule that must output one member can attain."""

from decimal import Decimal

from sympy import Equivalent, Rational, Symbol, erfc, log, sqrt

from riskbounds.proofs import (
    Claim,
    Equals,
    Follows,
    Holds,
    RoundsTo,
    gt,
    le,
    lt,
    nonnegative,
    positive,
)
from riskbounds.proofs.sources.aggregation import rates
from riskbounds.proofs.sources.aggregation.notation import B, n

A, C, mu = positive("A C mu")
gap = nonnegative("Delta")
hull = Symbol(r"R_{\mathrm{conv}}", nonnegative=True)
psi_sel = Symbol(r"\psi_{\mathrm{sel}}", nonnegative=True)
psi_conv = Symbol(r"\psi_{\mathrm{conv}}", nonnegative=True)
threshold = C * psi_conv - A * psi_sel

rule = Claim(
    "aggregation/comparison",
    "With constants $A$ and $C$, the convex bound is the smaller one exactly when the gap "
    "exceeds the difference of the penalties. This is also the key takeaway, and it answers the "
    "third exercise.",
    printed=Equivalent(lt(hull + C * psi_conv, hull + gap + A * psi_sel), gt(gap, threshold)),
    check=Holds(),
    place="Worked example 3",
)

unit_constants = Claim(
    "aggregation/example-3/rule",
    "The same comparison with unit constants and the example's rounded rates.",
    printed=Equivalent(
        lt(hull + Rational("0.01"), hull + gap + Rational("0.000461")),
        gt(gap, Rational("0.009539")),
    ),
    check=Holds(using=[rule.at({A: 1, C: 1})]),
    place="Worked example 3",
)

# Y is B or −B, with mean μB or −μB. The members are the constants B and −B.
heads, tails = (1 + mu) / 2, (1 - mu) / 2

wrong_pick = Claim(
    "aggregation/one-member/regret",
    "Let the members be the constants $\\pm B$, and $Y = \\pm B$ with mean $\\mu B$ or $-\\mu B$. "
    "Picking the wrong member costs this much.",
    printed=4 * B**2 * mu,
    check=Equals(heads * (B + B) ** 2 - tails * (-B - B) ** 2),
    origin="added",
    place=rates.REGIMES,
)

affinity = Claim(
    "aggregation/one-member/affinity",
    "The squared Hellinger affinity of those two laws of $Y$.",
    printed=1 - mu**2,
    check=Equals(2**2 * heads * tails),
    origin="added",
    place=rates.REGIMES,
)

bernoulli = Claim(
    "aggregation/one-member/bernoulli",
    "Over $n$ observations, 1 less the squared affinity is at most $n \\mu^2$.",
    printed=le(1 - affinity.printed**n, n * mu**2),
    given=[mu <= 1],
    uses=[affinity],
    check=Holds(),
    origin="added",
    place=rates.REGIMES,
)

distance = sqrt(bernoulli.printed.rhs)

floor = Claim(
    "aggregation/one-member/floor",
    "At $\\mu = 1/(2\\sqrt{n})$, every rule that outputs one member has at least this expected "
    "excess risk under one of the two laws.",
    printed=B**2 / (2 * sqrt(n)),
    check=Equals(
        (wrong_pick.printed * (1 - distance) / 2).subs(mu, 1 / (2 * sqrt(n))),
        steps=[("The laws of the two samples differ in total variation by at most", distance)],
    ),
    uses=[wrong_pick, affinity, bernoulli],
    assumes=[
        "Le Cam's inequalities: at total variation $V$, a test errs with probability at least "
        "$(1 - V)/2$ under one of two laws, and $V^2$ is at most 1 less the squared affinity. "
        "Affinities multiply over independent observations."
    ],
    origin="added",
    place=rates.REGIMES,
)

beyond_any_constant = Claim(
    "aggregation/one-member/no-constant",
    "Whatever the constant $C$, that floor exceeds $C \\log 2 / n$ once $n$ is large.",
    printed=gt(floor.printed, C * log(2) / n),
    given=[sqrt(n) * B**2 >= 2 * C],
    check=Holds(),
    uses=[floor],
    origin="added",
    place=rates.REGIMES,
)

z = Rational(3, 4)
least_squares = Claim(
    "aggregation/one-member/least-squares",
    "At $\\mu = z/\\sqrt{n}$ the member of least empirical risk is the wrong one with probability "
    "near $\\Phi(-z)$. For $z = 3/4$, its excess risk tends to this multiple of $B^2/\\sqrt{n}$.",
    printed=Decimal("0.68"),
    check=RoundsTo(wrong_pick.printed.subs({B: 1, mu: z}) * erfc(z / sqrt(2)) / 2),
    uses=[wrong_pick],
    assumes=["The central limit theorem, for the sum of the $Y_i$."],
    origin="added",
    place=rates.REGIMES,
)

one_member = Claim(
    "aggregation/one-member",
    "A caveat on the word selection. The rate $\\log M / n$ is right for competing with the best "
    "member, but only a procedure that mixes, such as the empirical star or Q-aggregation, attains "
    "it. A rule that outputs one member pays order $1/\\sqrt{n}$ already at $M = 2$.",
    check=Follows(),
    uses=[beyond_any_constant, rates.selection],
    assumes=["The two laws of $Y$ are bounded problems, so a worst case is at least as bad."],
    origin="added",
    place=rates.REGIMES,
)
