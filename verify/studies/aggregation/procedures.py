"""The procedures against the rates, on hard problems."""

import math
from functools import cache

from sympy import Rational, log, sqrt

from riskbounds.proofs import Claim, Context, value_of
from riskbounds.proofs.sources.aggregation import comparison, rates
from riskbounds.proofs.sources.aggregation.notation import (
    M,
    convex_rate,
    high,
    low,
    n,
    selection_rate,
)
from riskbounds.verify.engine import Cell, Tally, run
from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.records import Figure
from riskbounds.verify.simulated import Comparison, Simulated, Study, series
from riskbounds.verify.studies.aggregation.problems import (
    TwoConstants,
    faint_leader,
    faint_mixture,
    procedures,
    rate_at,
)

PLACE = "The procedures against the rates"
RATIOS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
MIXING = ("star", "q")


@cache
def convex_excess(context: Context) -> dict[tuple[int, int], Measured]:
    """By (M, n), for M/√n in RATIOS."""
    quick = context.depth == "quick"
    roots, reps = ((16, 24, 40), 64) if quick else ((16, 24, 40, 80), 160)
    sizes = [(round(ratio * root), root**2) for root in roots for ratio in RATIOS]
    cells = [
        Cell(f"mixture {m}", faint_mixture(m, rate_at(convex_rate, m, rows)), rows, reps)
        for m, rows in sizes
    ]
    tallies = run(cells, procedures("convex"), context.seed, context.jobs)
    return {size: tally.risk("convex") for size, tally in zip(sizes, tallies, strict=True)}


def _band(label: str, risk: Measured, rate: float, least: float, most: float) -> list[Comparison]:
    ratio = risk.scaled(1 / rate)
    return [Comparison(label, ratio, ">=", least), Comparison(label, ratio, "<=", most)]


def _convex_band(claim: Claim, context: Context, above: bool) -> list[Comparison]:
    return [
        part
        for (m, rows), risk in convex_excess(context).items()
        if (m**2 > rows) == above
        for part in _band(f"n = {rows}, M = {m}", risk, rate_at(claim.printed, m, rows), 0.3, 1.5)
    ]


def _below(claim: Claim, context: Context) -> Study:
    return Study(_convex_band(claim, context, above=False))


def _above(claim: Claim, context: Context) -> Study:
    excess = convex_excess(context)
    curves = [
        series(
            f"n = {rows:,}",
            RATIOS,
            [r.scaled(rows**0.5) for s, r in excess.items() if s[1] == rows],
        )
        for rows in sorted({rows for _, rows in excess})
    ]
    grid = [round(100 * 2 ** (k / 4)) for k in range(-8, 21)]
    grid.insert(grid.index(100) + 1, 101)
    rate = [100 * rate_at(convex_rate, m, 10_000) for m in grid]
    figure = Figure(
        "The change of regime",
        "M / √n",
        "√n × excess risk of convex",
        [*curves, series("The note's rate", [m / 100 for m in grid], rate)],
        "On these axes the rate is one curve for all n. Bars are two standard errors.",
        log_x=True,
        log_y=True,
    )
    return Study(_convex_band(claim, context, above=True), exhibits=[figure])


MIXTURE = (
    "The members are independent signs, and the truth is an even mixture of "
    "$\\min(M, 1/\\psi_{\\mathrm{conv}})$ of them. For $n$ from 256 to 1,600 (6,400 at full depth)"
)

convex_below = Claim(
    "aggregation/procedures/convex-low",
    f"{MIXTURE} and $M/\\sqrt{{n}}$ from 1/4 to 1, least squares on the simplex has an excess risk "
    "between 0.3 and 1.5 times this.",
    printed=low,
    check=Simulated(_below),
    supports=[rates.convex],
    origin="added",
    place=PLACE,
)

convex_above = Claim(
    "aggregation/procedures/convex-high",
    f"{MIXTURE} and $M/\\sqrt{{n}}$ from 2 to 32, its excess risk is 0.3 to 1.5 times this.",
    printed=high,
    check=Simulated(_above),
    supports=[rates.convex],
    origin="added",
    place=PLACE,
)


@cache
def leaders(context: Context) -> dict[tuple[int, int], tuple[Tally, Tally]]:
    """By (M, n): the members close together, and far apart. The lead is √(log M / n) in both."""
    quick = context.depth == "quick"
    ladder, reps = ((100, 400, 1600), 256) if quick else ((100, 400, 1600, 6400, 25_600), 1000)
    sizes = [(m, rows) for m in (4, 16, 64) for rows in ladder]
    cells = [
        Cell(f"leader {m} {kind}", faint_leader(m, lead, scale), rows, reps)
        for m, rows in sizes
        for lead in [math.sqrt(rate_at(selection_rate, m, rows))]
        for kind, scale in (("close", lead), ("far", 1.0))
    ]
    tallies = run(cells, procedures("select", *MIXING), context.seed, context.jobs)
    return dict(zip(sizes, zip(tallies[::2], tallies[1::2], strict=True), strict=True))


def _mixing(claim: Claim, context: Context) -> Study:
    found, comparisons = leaders(context), []
    for (m, rows), (close, far) in found.items():
        rate = rate_at(claim.printed, m, rows)
        for method in MIXING:
            label = f"{method}, n = {rows}, M = {m}"
            comparisons += _band(f"{label}, close", close.risk(method), rate, 0.2, 2)
            comparisons.append(
                Comparison(f"{label}, far", far.risk(method).scaled(1 / rate), "<=", 2)
            )
    ladder = [rows for m, rows in found if m == 16]
    curves = [
        series(method, ladder, [max(t.risk(method) for t in found[16, rows]) for rows in ladder])
        for method in ("select", *MIXING)
    ]
    guides = [
        series(label, ladder, [rate_at(rate, 16, rows) for rows in ladder])
        for label, rate in (("log M / n", selection_rate), ("√(log M / n)", sqrt(selection_rate)))
    ]
    figure = Figure(
        "Competing with the best of 16 members",
        "n",
        "Excess risk on the worse problem",
        [*curves, *guides],
        "Where the members are far apart, mixing beats the best of them, and selection is at its "
        "worst. Bars are two standard errors.",
        log_x=True,
        log_y=True,
    )
    return Study(comparisons, exhibits=[figure])


def _stuck(claim: Claim, context: Context) -> Study:
    return Study(
        [
            part
            for (m, rows), (_, far) in leaders(context).items()
            for rate in [rate_at(claim.printed, m, rows)]
            for part in _band(f"n = {rows}, M = {m}", far.risk("select"), rate, 0.5, 2)
        ]
    )


def _two_constants(claim: Claim, context: Context) -> Study:
    reps, z = 2000 if context.depth == "quick" else 40_000, float(comparison.z)
    cells = [
        Cell("constants", TwoConstants(z / rows**0.5), rows, reps) for rows in (101, 401, 1601)
    ]
    tallies = run(cells, procedures("select"), context.seed, context.jobs)
    return Study(
        [
            Comparison(f"n = {c.n}", t.risk("select"), "==", value_of(claim.printed, {n: c.n}))
            for c, t in zip(cells, tallies, strict=True)
        ]
    )


SIZES = "For $M$ from 4 to 64 and $n$ from 100 to 1,600 (25,600 at full depth)"

mixing = Claim(
    "aggregation/procedures/star-and-q",
    "The members are independent signs times a scale, and one leads by $\\sqrt{\\log M / n}$. "
    f"{SIZES}, the empirical star and Q-aggregation exceed the best member's risk by 0.2 to 2 "
    "times this when the scale equals the lead, and by at most twice this when it is 1.",
    printed=selection_rate,
    check=Simulated(_mixing),
    supports=[rates.selection],
    origin="added",
    place=PLACE,
)

stuck = Claim(
    "aggregation/procedures/select",
    f"{SIZES}, on the same problem at scale 1, the member of least empirical risk exceeds the best "
    "member's risk by 0.5 to 2 times this.",
    printed=sqrt(log(M) / n),
    check=Simulated(_stuck),
    supports=[comparison.beyond_any_constant],
    origin="added",
    place=PLACE,
)

two_constants = Claim(
    "aggregation/procedures/two-constants",
    "For the members $\\pm 1$ and $n$ = 101, 401 and 1,601, the member of least empirical risk has "
    "the excess risk that the normal limit gives, within Monte-Carlo error.",
    printed=Rational(str(comparison.least_squares.printed)) / sqrt(n),
    check=Simulated(_two_constants),
    supports=[comparison.least_squares],
    origin="added",
    place=PLACE,
)
