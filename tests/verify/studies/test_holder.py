import math
from itertools import product

import numpy as np
import pytest
from scipy.integrate import dblquad

from riskbounds.estimators.piecewise.grid import cells_for_smoothness
from riskbounds.proofs import Context
from riskbounds.proofs.sources.holder import notation as s
from riskbounds.proofs.sources.holder import worked
from riskbounds.proofs.sources.holder.balancing import constant, rate
from riskbounds.verify.audit.collect import select
from riskbounds.verify.studies.holder import problems
from riskbounds.verify.studies.holder.constants import best_constant
from riskbounds.verify.studies.holder.problems import WAVES, Case, cases, truth

SELECTION = select(["holder"])
NUMERICAL = [c for c in SELECTION.claims if ".verify." in SELECTION.homes[c.id]]
NUMERICAL.remove(best_constant)


@pytest.mark.parametrize("claim", NUMERICAL, ids=lambda claim: claim.id)
@pytest.mark.parametrize(
    "context", [Context(), pytest.param(Context("full", seed=1), marks=pytest.mark.slow)]
)
def test_the_numerical_claims_are_supported(claim, context):
    assert claim.check(claim, context).verdict == "supported"


def test_the_estimator_rounds_m_exactly_as_the_claims_do():
    for case in cases(1):
        edges = [round(m ** (2 * case.beta + case.d)) for m in (2, 5, 10, 49)]
        for n in [1, *(edge + step for edge in edges for step in (-1, 0, 1))]:
            assert cells_for_smoothness(n, case.d, case.beta) == case.cells(n)


@pytest.mark.parametrize(("beta", "m"), list(product((1, 2, 3), (1, 4))))
def test_quadrature_matches_rational_arithmetic(beta, m):
    case, exact = Case(1, beta, 1), worked.errors(beta, beta - 1, m, 7)
    assert case.bias(m) == pytest.approx(float(exact[s.squared_bias]), rel=1e-10, abs=0)
    assert case.risk(7, m) == pytest.approx(float(exact[s.risk]), rel=1e-12)


def test_the_variance_in_two_dimensions_matches_a_double_integral():
    def integrand(x2, x1):
        return ((x1**2 / 2) ** 2 + 0.25) * (1 + 12 * (x1 - 0.5) ** 2 + 12 * (x2 - 0.5) ** 2)

    expected = dblquad(integrand, 0, 1, 0, 1)[0] - (1 / 20 - 1 / 720)
    assert Case(2, 2, 0.5).variance(10, 1) == pytest.approx(expected / 10)


@pytest.mark.parametrize("beta", [0.5, 1.5])
def test_twice_the_nodes_change_no_integral_of_the_waves(beta, monkeypatch):
    usual = [problems.integrals(beta, m) for m in (1, 3, 1000)]
    monkeypatch.setattr(problems, "NODES", 2 * problems.NODES)
    for m, found in zip((1, 3, 1000), usual, strict=True):
        finer = problems.integrals.__wrapped__(beta, m)
        np.testing.assert_allclose(np.hstack(found), np.hstack(finer), rtol=1e-10, atol=1e-25)


@pytest.mark.parametrize("beta", problems.SMOOTHNESSES)
def test_each_truth_is_in_the_class_and_uses_a_fair_part_of_it(beta):
    r = math.ceil(beta) - 1
    points = 2 ** (WAVES + 3) if beta % 1 else 256
    f = truth(beta, np.linspace(0, 1, points + 1))
    derivative = np.diff(f, r) * points**r
    steps = np.unique(np.geomspace(1, points - 3, 60).astype(int))
    quotients = [
        abs(derivative[k:] - derivative[:-k]).max() / (k / points) ** (beta - r) for k in steps
    ]
    assert abs(f).max() <= 1
    assert 0.4 < max(quotients) <= 1 + 1e-8


@pytest.mark.parametrize("case", cases(1), ids=str)
def test_the_exact_risk_breaks_the_bound_for_one_more_derivative(case):
    planted = constant.printed * rate.printed.subs(s.beta, s.beta + 1)
    m = 2**17 if case.beta > 1.5 else 2**12
    n = m ** int(2 * case.beta + case.d)
    assert case.value(constant.printed * rate.printed, n) > case.risk(n) > case.value(planted, n)


def test_the_table_of_constants_agrees_with_a_numerical_minimum():
    outcome = best_constant.check(best_constant, Context())
    m = np.geomspace(0.01, 10, 100_001)
    least = (m**-4 / 320 + 4 * m).min()
    assert outcome.verdict == "proved"
    gains = [row[-1] for row in outcome.exhibits[0].rows[:4]]
    assert gains == [f"{gain:.3g}×" for gain in (80, 2, 16.25 / (8 + 1 / 320), 16.25 / least)]
