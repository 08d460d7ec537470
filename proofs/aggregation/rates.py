"""The two rates, their boundary at M = sqrt(n), and the note's worked numbers."""

from decimal import Decimal

from sympy import Min, Piecewise, log, sqrt

from riskbounds.proofs import Claim, Equals, Formula, RoundsTo, counting

M, n = counting("M n")
REGIMES = "Minimax rates and their regimes"

low, high = M / n, sqrt(log(1 + M / sqrt(n)) / n)
selection_rate = Min(log(M) / n, 1)
convex_rate = Min(Piecewise((low, sqrt(n) >= M), (high, True)), 1)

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
    return [
        Claim(
            f"aggregation/example-{example}/{name}",
            f"The value of ${figures[name][0]}$ at $n = {size}$ and $M = {members}$.",
            lead=rf"{figures[name][0]} \approx",
            printed=Decimal(printed),
            check=RoundsTo(figures[name][1]),
            place=f"Worked example {example}",
        )
        for name, printed in digits.items()
    ]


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
