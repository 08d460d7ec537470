"""The explicit constants behind the upper bounds, beside the best ones that the audit finds."""

from dataclasses import replace

import sympy

from riskbounds.proofs import Claim, Context, Formula, Outcome, ge
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.language.formulas import Statement
from riskbounds.proofs.language.typesetting import tex
from riskbounds.proofs.sources.convex import section_3_0, section_3_1_3, section_7_3, section_7_4
from riskbounds.proofs.sources.convex.notation import c1, c2, n, r
from riskbounds.verify.studies.gains import gains_table


def _rows() -> list[tuple[str, str, Formula, Formula]]:
    """Where, what, and the printed and best constants, each read off its claim."""
    root = sympy.sqrt(section_3_1_3.x)
    [log_best] = (part.rhs for part in section_3_1_3.log_best.printed.args if part.has(root))
    return [
        (
            "Remark 3.1",
            r"$\epsilon/r$ beyond which the entropy is zero",
            section_3_0.large_epsilon.given[0].rhs / r,
            section_3_0.large_epsilon_best.given[0].rhs / r,
        ),
        (
            "Section 3.1.3",
            r"Factor of $\sqrt{x}$ above $\log(1 + x)$",
            section_3_1_3.log_bound.printed.rhs / root,
            log_best / root,
        ),
        (
            "Lemma 7.3",
            r"Factor in the bound on $|\phi(y)|$",
            section_7_3.lemma.printed.rhs / section_7_3.from_ends,
            section_7_3.best.printed.rhs / section_7_3.from_ends,
        ),
        (
            "Lemma 7.4",
            r"Factor of the integral over $c_1$, above $\ell^2$",
            section_7_4.upper * c1 / section_7_4.integral,
            section_7_4.best_upper.printed,
        ),
        (
            "Lemma 7.4",
            r"Factor of $c_2 \ell^2$, above the integral",
            section_7_4.integral / (c2 * section_7_4.lower),
            sympy.limit(1 / section_7_4.best_lower.printed, n, sympy.oo),
        ),
    ]


def _cell(constant: Formula) -> str:
    is_fraction = constant.is_Rational and not constant.is_Integer
    return f"${float(constant):g}$" if is_fraction else f"${tex(constant)}$"


def _compare(claim: Claim, context: Context) -> Outcome:
    rows = _rows()
    least_gain = sympy.Min(*(printed / best for _, _, printed, best in rows))
    table = gains_table(
        [
            (where, what, _cell(printed), _cell(best), printed / best)
            for where, what, printed, best in rows
        ],
        caption="The gain is the printed constant over the best one. The lemmas are reconstructed "
        "from how the paper uses them.",
    )
    return replace(decide(Statement((), ge(least_gain, 1))), exhibits=[table])


constants = Claim(
    "convex/section-3/constants",
    "Each constant in this table is safe: it is at least the best one.",
    check=_compare,
    uses=[
        section_3_0.large_epsilon_best,
        section_3_1_3.log_best,
        section_7_3.best,
        section_7_4.lemma,
        section_7_4.best_upper,
        section_7_4.best_lower,
    ],
    origin="added",
)
