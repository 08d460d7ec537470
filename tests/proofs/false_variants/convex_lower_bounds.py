from sympy import Rational, exp

from riskbounds.proofs.sources.convex import section_3_2 as steps
from riskbounds.proofs.sources.convex import section_3_2_gaps as gaps
from riskbounds.proofs.sources.convex import section_3_2_repair as entropy
from riskbounds.proofs.sources.convex import section_5, section_5_cited, section_5_sharper
from riskbounds.proofs.sources.convex import section_5_prose as prose
from riskbounds.proofs.sources.convex import section_5_repair as risk
from riskbounds.proofs.sources.convex import section_7_1 as lemma
from riskbounds.proofs.sources.convex.notation import epsilon, n
from riskbounds.verify.studies.convex import lower_constants, packing


def times(claim, factor):
    """The claim with its bound multiplied."""
    printed, factor = claim.printed, Rational(str(factor))
    if printed.is_Relational:
        return {claim.id: {"printed": printed.func(printed.lhs, printed.rhs * factor)}}
    return {claim.id: {"printed": printed * factor}}


# Only an upper bound on a risk or an entropy can refute a lower one, so some factors are large.
# test_convex_lower_bounds.py shows that much smaller ones already cost these claims their proofs.
VARIANTS = {
    **times(steps.c, 0.94),
    **times(steps.eq_7, 0.94),
    **times(steps.in_cell, 0.99),
    **times(steps.eq_18, 0.99),
    **times(steps.varshamov_gilbert, 5),
    gaps.wide_packing.id: {"given": [gaps.separation >= 2 * epsilon]},
    gaps.negation.id: {"given": [n >= 2]},
    **times(entropy.whole_cells, 300),
    **times(entropy.few_cells, 2),
    **times(entropy.remark, 100),
    **times(entropy.theorem, 100),
    **times(entropy.sharper, 30),
    **times(section_5_cited.pinsker, 1.01),
    **times(section_5_cited.assouad, 2.01),
    **times(section_5_cited.eq_33, 1.001),
    **times(section_5.eq_34, 0.99),
    **times(section_5.one_condition, 1.01),
    prose.powers.id: {"given": [prose.k >= 1, *prose.powers.given[1:]]},
    **times(risk.posterior, 1.01),
    risk.discount.id: {"printed": exp(-risk.signal) >= 1 - risk.signal * Rational(99, 100)},
    **times(risk.small_radius, 3),
    **times(risk.few_cells, 3),
    **times(risk.whole_cells, 25),
    **times(risk.theorem, 600),
    **times(section_5_sharper.lowered_cube, 3),
    **times(section_5_sharper.sharper, 3),
    **times(section_5_sharper.large_n, 3.1),
    **times(lemma.lattice_below, 1.0001),
    **times(lemma.lattice_above, 0.9999),
    **times(lemma.lower, 1.0001),
    **times(lemma.upper, 0.9999),
    **times(lemma.eq_38_repair, 34),
    **times(lemma.eq_39, 0.26),
    **times(packing.radius, 0.9),
    **times(packing.growth, 210),
    **times(packing.separation, 250),
    **times(packing.size, 4),
    **times(lower_constants.exact_risk, 1.1),
}
