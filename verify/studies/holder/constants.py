"""The constant at the best resolution, and the table of what the sharper arguments gain."""

from dataclasses import replace

from sympy import powsimp

from riskbounds.proofs import Claim, Context, Equals, Formula, Outcome, kept
from riskbounds.proofs.sources.holder.balancing import bias, constant, rate
from riskbounds.proofs.sources.holder.notation import C1, C3, L, beta, d, m, sigma
from riskbounds.proofs.sources.holder.sharper import (
    PLACE,
    SHARPER,
    A,
    B,
    best_m,
    best_m_rounding,
    sharper_bound,
)
from riskbounds.proofs.sources.holder.worked import with_constants
from riskbounds.verify.records import Table


def _row(axes: int, name: str, note: Formula, best: Formula) -> list[str]:
    point = with_constants({d: axes, beta: 2, L: 1, sigma: 1}, SHARPER)
    values = [formula.xreplace(point) for formula in (note, best)]
    cells = [f"{float(value):.4g}" for value in values]
    return [str(axes), name, *cells, f"{float(values[0] / values[1]):.3g}×"]


def _at_best_m(claim: Claim, context: Context) -> Outcome:
    bound = sharper_bound.printed.rhs
    first = A * bias
    ratio = powsimp((bound - first) / first).subs(m, best_m.printed)
    least = (1 + ratio) * first.subs(m, best_m.printed)
    steps = [("There, the second term of the bound over the first is", ratio)]
    outcome = Equals(least / rate.printed, steps=steps)(claim, context)
    at_best = "$C$, with the best $m$, as $n$ grows"
    rows = [
        _row(1, "$C_1$ (squared bias)", C1, A),
        _row(1, "$C_3$ (variance)", C3, B),
        _row(
            1, "$C$, with the note's $m$", constant.printed, constant.printed.subs({C1: A, C3: B})
        ),
        _row(1, at_best, constant.printed, claim.printed),
        _row(2, at_best, constant.printed, claim.printed),
    ]
    table = Table(
        "The note's argument against the sharper one",
        ["$d$", "Constant", "By the note's argument", "Sharper", "Ratio"],
        [[*row] for row in rows],
        "The note prints no value, so both columns are this audit's. Here β = 2, L = σ = 1.",
    )
    return replace(outcome, exhibits=[table])


best_constant = Claim(
    "holder/best-m/constant",
    "The constant before the rate at the best real $m$. Rounding that $m$ up costs a factor that "
    "tends to 1 as $n$ grows.",
    lead="C =",
    printed=kept(1 + 2 * beta / d)
    * A
    * kept(d * B / (2 * beta * A)) ** (2 * beta / (2 * beta + d)),
    check=_at_best_m,
    uses=[sharper_bound, best_m, best_m_rounding],
    origin="added",
    place=PLACE,
)
