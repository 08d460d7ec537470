from dataclasses import replace
from itertools import product
from math import prod

import pytest
from sympy import Rational

from riskbounds.proofs import Context
from riskbounds.proofs.sources.holder import approximation, averages, conclusion, sharper, worked
from riskbounds.proofs.sources.holder.notation import C1, C2, C3, L, beta, d, m, n, r, risk, sigma
from riskbounds.proofs.verdicts import Graph
from riskbounds.verify.audit.collect import select


def test_every_step_holds_and_the_theorem_is_derived_from_them(outcome_of):
    selection = select(["holder"])
    claims = [c for c in selection.claims if ".proofs." in selection.homes[c.id]]
    final = Graph(claims).settle({c.id: outcome_of(c) for c in claims})
    assert {outcome.verdict for outcome in final.values()} == {"proved", "derived"}
    assert final["holder/theorem"].verdict == "derived"
    assert "holds in 18 of 18" in final["holder/split"].evidence


@pytest.mark.parametrize(("axes", "degree"), list(product((1, 2, 5), (0, 1, 3))))
def test_the_counts_match_an_enumeration_of_multi_indices(axes, degree):
    indices = [s for s in product(range(degree + 1), repeat=axes) if sum(s) <= degree]
    point = worked.with_constants({d: axes, r: degree}, {C2: averages.basis.printed})
    assert point[C2] == sum(prod(2 * k + 1 for k in s) for s in indices)
    assert approximation.terms.printed.xreplace(point) == len(indices)


def test_the_constants_for_two_derivatives_on_a_line():
    point = worked.with_constants({d: 1, beta: 2, L: 3, sigma: 2}, sharper.SHARPER)
    found = [point[symbol] for symbol in (r, C1, C2, C3, sharper.A, sharper.B)]
    assert found == [1, Rational(9, 4), 4, 52, Rational(9, 320), 26]


def test_the_risk_of_a_line_matches_direct_integration():
    for cells, rows in product((1, 2, 7), (1, 5)):
        formula = conclusion.line_risk.xreplace({m: Rational(cells), n: rows})
        assert formula == worked.errors(1, 0, cells, rows)[risk]


def test_a_count_that_starts_right_but_breaks_the_recurrence_is_refuted():
    claim = replace(approximation.terms, printed=(r + 1) ** d)
    assert claim.check(claim, Context()).verdict == "refuted"
