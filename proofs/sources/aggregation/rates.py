"""The two rates, their regimes, boundary and cap, and the note's worked numbers."""

from decimal import Decimal

from sympy import And, Rational, exp, log, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Formula,
    Holds,
    RoundsTo,
    ge,
    gt,
    le,
    lt,
    positive,
)
from riskbounds.proofs.sources.aggregation.notation import (
    M,
    convex_rate,
    high,
    low,
    n,
    selection_rate,
)

REGIMES = "Minimax rates and their regimes"
SIZES = "When the comparison changes with dictionary size"
TSYBAKOV = "Tsybakov, Optimal rates of aggregation (COLT 2003, 303–313)"
u, s = positive("u s")


def scaled(rate: Formula) -> Formula:
    """A rate in terms of s = √n and u = M/√n."""
    return rate.subs({M: u * s, n: s**2}, simultaneous=True)


formulas = [
    Definition(
        f"aggregation/rates/psi-{short}",
        f"The {name} rate, for $M \\ge 2$, up to a constant that depends on $B$.",
        rate,
        lead=rf"\psi_{{\mathrm{{{short}}}}} =",
        place=REGIMES,
    )
    for short, name, rate in (("sel", "selection", selection_rate), ("conv", "convex", convex_rate))
]

selection = Claim(
    "aggregation/rates/selection",
    "Over all procedures, those that mix included, the minimax excess over $R_{\\mathrm{sel}}$ has "
    "the order $\\psi_{\\mathrm{sel}}$. The note gives no reference.",
    check=Cited(
        f"{TSYBAKOV}; for bounded responses, Lecué and Rigollet, Optimal learning with "
        "Q-aggregation (arXiv 1301.6080)"
    ),
    place=REGIMES,
)

convex = Claim(
    "aggregation/rates/convex",
    "The minimax excess over $R_{\\mathrm{conv}}$ has the order $\\psi_{\\mathrm{conv}}$. The "
    "note gives no reference.",
    check=Cited(
        f"{TSYBAKOV}; for bounded responses, Lecué, Empirical risk minimization is optimal for the "
        "convex aggregation problem (Bernoulli 19, 2013, 2153–2166)"
    ),
    place=REGIMES,
)

small_ratio = Claim(
    "aggregation/regime/low",
    "For $2 \\le M \\le \\sqrt{n}$, the ratio of the rates before the cap.",
    lead=r"\psi_{\mathrm{conv}} / \psi_{\mathrm{sel}} =",
    printed=M / log(M),
    given=[M >= 2],
    check=Equals(low / (log(M) / n)),
    place=REGIMES,
)

small_order = Claim(
    "aggregation/regime/low/order",
    "That ratio grows without bound: at $M = u^2$ it is at least $u/2$.",
    printed=ge(small_ratio.printed.subs(M, u**2).expand(), u / 2),
    given=[u > 1],
    check=Holds(),
    uses=[small_ratio],
    place=REGIMES,
)

high_floor = sqrt(log(2) / n)

slower = Claim(
    "aggregation/regime/high",
    "For $M = u\\sqrt{n}$ with $u > 1$ the rate is slower in $n = s^2$, of order at least "
    "$1/\\sqrt{n}$. It is still below what the first formula would give.",
    printed=And(gt(scaled(high), scaled(high_floor)), lt(scaled(high), scaled(low))),
    given=[u > 1],
    check=Holds(),
    place=REGIMES,
)

premium = Claim(
    "aggregation/regime/high/order",
    "There it can exceed $\\log M / n$ by any factor: at $M = n = u^4$, by at least $u/4$.",
    printed=ge((high / (log(M) / n)).subs({M: u**4, n: u**4}).expand(), u / 4),
    given=[u >= 2],
    check=Holds(),
    place=SIZES,
)

costlier = Claim(
    "aggregation/regime/costlier",
    "Convex aggregation has the larger minimax cost. This holds in order; just below the cap the "
    "selection formula can be slightly the larger one.",
    printed=le(selection_rate, Rational(9, 4) * convex_rate),
    given=[M >= 2],
    check=Holds(),
    place="Key takeaway",
)

cap_reached = Claim(
    "aggregation/cap/reached",
    "The high-dimensional expression equals the cap at this $M$, which is exponential in $n$.",
    printed=Rational(1),
    lead=r"\psi_{\mathrm{conv}}(\sqrt{n}(e^n - 1), n) =",
    check=Equals(high.subs(M, sqrt(n) * (exp(n) - 1))),
    origin="added",
    place=SIZES,
)

low_at_boundary = Claim(
    "aggregation/boundary/low",
    "The low-dimensional rate at $M = \\sqrt{n}$.",
    printed=1 / sqrt(n),
    check=Equals(low.subs(M, sqrt(n)), steps=[("Put $M = \\sqrt{n}$ in", low)]),
    place=REGIMES,
)

high_at_boundary = Claim(
    "aggregation/boundary/high",
    "The high-dimensional rate at $M = \\sqrt{n}$.",
    printed=sqrt(log(2) / n),
    check=Equals(high.subs(M, sqrt(n)), steps=[("Put $M = \\sqrt{n}$ in", high)]),
    place=REGIMES,
)

boundary = Claim(
    "aggregation/boundary",
    "At $M = \\sqrt{n}$ the two branches have the same order: their ratio is free of $n$.",
    printed=sqrt(log(2)),
    check=Equals(high_at_boundary.printed / low_at_boundary.printed),
    uses=[low_at_boundary, high_at_boundary],
    place=REGIMES,
)

no_jump = Claim(
    "aggregation/boundary/no-jump",
    "The order does not jump at the boundary: for $M = u\\sqrt{n}$ with $1 < u \\le 2$ the rate is "
    "within a factor 1.25 of its value at $u = 1$. The note's sentence is read in order, as the "
    "one before it is stated.",
    printed=And(
        ge(scaled(high * sqrt(n)), Rational(4, 5)), le(scaled(high * sqrt(n)), Rational(5, 4))
    ),
    given=[u > 1, u <= 2],
    check=Holds(),
    uses=[boundary],
    place=REGIMES,
)

drop = Claim(
    "aggregation/boundary/drop",
    "The formula itself drops at the boundary, so it is not monotone in $M$. For $n = 10^4$ it is "
    "below its value at $M = 100$ from $M = 101$ to 171, just short of $(e - 1)\\sqrt{n}$.",
    printed=lt(high.subs(n, 10_000), low.subs({n: 10_000, M: 100})),
    given=[M >= 101, M <= 171],
    check=Holds(),
    origin="added",
    place=REGIMES,
)


def worked(example: str, size: int, members: int, digits: dict[str, str]) -> list[Claim]:
    """One claim for each number printed in a worked example."""
    select, combine = (rate.subs({n: size, M: members}) for rate in (selection_rate, convex_rate))
    figures: dict[str, tuple[str, Formula]] = {
        "selection": (r"\psi_{\mathrm{sel}}", select),
        "convex": (r"\psi_{\mathrm{conv}}", combine),
        "square": (r"\psi_{\mathrm{conv}}^2", combine**2),
        "ratio": (r"\psi_{\mathrm{conv}} / \psi_{\mathrm{sel}}", combine / select),
        "threshold": (r"\psi_{\mathrm{conv}} - \psi_{\mathrm{sel}}", combine - select),
    }
    claims = []
    for name, printed in digits.items():
        symbol, value = figures[name]
        rounded = not value.is_Rational  # The note gives those that are fractions in full.
        claims.append(
            Claim(
                f"aggregation/example-{example}/{name}",
                f"The value of ${symbol}$ at $n = {size}$ and $M = {members}$.",
                lead=symbol + (r" \approx" if rounded else " ="),
                printed=Decimal(printed) if rounded else float(printed),
                check=RoundsTo(value) if rounded else Equals(value),
                place=f"Worked example {example}",
            )
        )
    return claims


small = worked("2", 400, 10, {"selection": "0.00576", "convex": "0.025", "ratio": "4.34"})
at_boundary = worked(
    "3", 10_000, 100, {"selection": "0.000461", "convex": "0.01", "threshold": "0.009539"}
)
beyond = worked(
    "4",
    10_000,
    1000,
    {"square": "0.0002398", "convex": "0.0155", "selection": "0.000691", "ratio": "22.4"},
)

exercise_2 = Claim(
    "aggregation/exercise-2/convex",
    "For $M = 16$ and $n = 1024$ the first regime applies, as $M \\le \\sqrt{n} = 32$.",
    lead=r"\psi_{\mathrm{conv}} =",
    printed=Rational(16, 1024),
    check=Equals(convex_rate.subs({M: 16, n: 1024})),
    origin="reconstructed",
)
