"""The estimator's exact risk against the bounds. Nothing here is random."""

from collections.abc import Callable
from dataclasses import dataclass

from riskbounds.proofs import Claim, Context, Outcome, eq, le, quantity
from riskbounds.proofs.sources.holder import sharper
from riskbounds.proofs.sources.holder.conclusion import resolution, theorem
from riskbounds.proofs.sources.holder.notation import m
from riskbounds.proofs.sources.holder.truths import monomial, weierstrass
from riskbounds.verify.records import Exhibit, Figure, Series, Table
from riskbounds.verify.studies.holder.problems import (
    DIMENSIONS,
    SMOOTHNESSES,
    TRUTHS,
    WAVES,
    Case,
    cases,
)

PLACE = "The estimator against the bound"
TOLERANCE = 1e-9  # Relative, and far above the quadrature's error.
SIZES = [10**k for k in range(1, 7)]
RESOLUTIONS = [*range(1, 9), 11, 16, 23, 32, 45, 64, 91, 128]
NOISES = (0.1, 1)

Ratios = tuple[dict[str, float], list[Exhibit]]


@dataclass(frozen=True)
class Integrated:
    """In every case of the study, the ratio of the left side to the right is at most 1."""

    study: Callable[[Claim], Ratios]

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        ratios, exhibits = self.study(claim)
        worst = max(ratios, key=ratios.__getitem__)
        broken = sum(not ratio <= 1 + TOLERANCE for ratio in ratios.values())
        found = f"fails in {broken} of" if broken else "holds in all"
        evidence = (
            f"By Gauss-Legendre quadrature it {found} {len(ratios)} cases. The left side is at "
            f"most {ratios[worst]:.3g} times the right, at {worst}."
        )
        return Outcome("refuted" if broken else "supported", evidence, exhibits=exhibits)


def _against_n(claim: Claim) -> Ratios:
    bound = claim.printed.rhs
    ratios = {
        f"{case}, n = {n:,}": case.risk(n) / case.value(bound, n)
        for sigma in NOISES
        for case in cases(sigma)
        for n in SIZES
    }
    shown, last = [Case(1, 2, 1), Case(3, 2, 1)], SIZES[-1]
    curves = []
    for case in shown:
        name = f"d = {case.d}, β = {case.beta:g}"
        curves += [
            Series(f"Risk, {name}", [*SIZES], [case.risk(n) for n in SIZES], "line-markers"),
            Series(f"Bound, {name}", [*SIZES], [case.value(bound, n) for n in SIZES], "dashed"),
        ]
    caption = "Exact risk at the note's m, with L = σ = 1. Rounding m up makes the risk uneven."
    figure = Figure("Risk against n", "n", "Risk", curves, caption, log_x=True, log_y=True)
    table = Table(
        "The bound over the exact risk",
        ["d", *(f"β = {beta:g}" for beta in SMOOTHNESSES)],
        [
            [d, *(1 / ratios[f"{Case(d, beta, 1)}, n = {last:,}"] for beta in SMOOTHNESSES)]
            for d in DIMENSIONS
        ],
        f"At n = {last:,} and L = σ = 1.",
    )
    return ratios, [figure, table]


exact_risk = Claim(
    "holder/theorem/exact-risk",
    f"The exact risk is under the theorem's bound for {TRUTHS}, with $L = 1$, $\\sigma$ = 0.1 and "
    "1, and $n = 10, 10^2, \\dots, 10^6$. The truth is $x_1^\\beta/\\beta!$ for whole $\\beta$, "
    f"and otherwise a Weierstrass series of {WAVES} waves.",
    printed=theorem.shown.conclusion,
    given=[eq(m, resolution)],
    check=Integrated(_against_n),
    uses=[monomial, weierstrass],
    supports=[theorem],
    origin="added",
    place=PLACE,
)


def _against_m(claim: Claim) -> Ratios:
    return {
        f"{case}, n = {n:,}, m = {cells}": case.risk(n, cells)
        / case.value(claim.printed.rhs, n, cells)
        for case in cases(1)
        for n in (10, 10**6)
        for cells in (1, 2, 3, 8, 32)
    }, []


exact_sharper = Claim(
    "holder/sharper/exact-risk",
    f"The exact risk is under the sharper bound for the same truths, {TRUTHS}, with $\\sigma = 1$, "
    "$n$ = 10 and $10^6$, and $m$ = 1, 2, 3, 8, 32.",
    printed=sharper.sharper_bound.printed,
    check=Integrated(_against_m),
    supports=[sharper.sharper_bound],
    origin="added",
    place=PLACE,
)


def _bias_order(claim: Claim) -> Ratios:
    curves, ratios = [], {}
    for beta in SMOOTHNESSES:
        scaled = [Case(1, beta, 1).bias(cells) * cells ** (2 * beta) for cells in RESOLUTIONS]
        ratios[f"β = {beta:g}"] = max(scaled) / min(scaled) / float(claim.printed.rhs)
        curves.append(Series(f"β = {beta:g}", [*RESOLUTIONS], [*scaled], "line-markers"))
    title, caption = "The order of the squared bias", "A level curve has the order m^(−2β)."
    figure = Figure(title, "m", "Squared bias × m^(2β)", curves, caption, log_x=True, log_y=True)
    return ratios, [figure]


bias_order = Claim(
    "holder/truths/order",
    f"Each truth's squared bias has the order $m^{{-2\\beta}}$: over {len(RESOLUTIONS)} values of "
    f"$m$ from 1 to {RESOLUTIONS[-1]}, its product $b_m$ with $m^{{2\\beta}}$ stays within a "
    "factor of 4. One more derivative's worth of decay would make that factor $128^2$.",
    printed=le(quantity(r"\max_m b_m / \min_m b_m"), 4),
    check=Integrated(_bias_order),
    origin="added",
    place=PLACE,
)
