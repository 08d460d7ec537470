import numpy as np
import pytest
from scipy.stats import binom
from sympy import Abs

from riskbounds.proofs import Claim, Context, eq, value_of
from riskbounds.proofs.sources.aggregation import comparison
from riskbounds.proofs.sources.aggregation.benchmarks import j, k, mean, mixture
from riskbounds.proofs.sources.aggregation.checkers import E, ForEveryDictionary, Y, member, weight
from riskbounds.proofs.sources.aggregation.notation import B, n


def verdict(left, right):
    claim = Claim("demo/sums", "", eq(left, right), check=ForEveryDictionary())
    return claim.check(claim, Context()).verdict


def test_the_pairwise_form_of_the_disagreement_is_proved():
    pairwise = mean(mean((member[j] - member[k]) ** 2, k)) / 2
    assert verdict(pairwise, mean((member[j] - mixture) ** 2)) == "proved"


def test_squaring_the_weights_is_refuted():
    assert verdict(mean(weight[j] * member[j] ** 2), mixture**2) == "refuted"


@pytest.mark.parametrize(
    ("left", "right"), [(E(Y) ** 2, E(Y**2)), (Y, E(Y)), (E(Y), E(E(Y) ** 2 / Y))]
)
def test_what_holds_only_when_nothing_is_random_is_not_proved(left, right):
    assert verdict(left, right) == "open"


def test_a_sum_that_is_no_polynomial_is_not_proved_equal_to_a_moment():
    assert verdict(mean(Abs(member[j])), Abs(mixture)) != "proved"


@pytest.mark.parametrize("rows", [1, 11, 101, 10_001])
def test_the_floor_is_below_the_exact_risk_of_the_best_rule(rows):
    # For odd n and two symmetric laws, the majority vote is the minimax rule.
    mu = 1 / (2 * np.sqrt(rows))
    exact = 4 * mu * binom.cdf(rows // 2, rows, (1 + mu) / 2)
    assert exact / 1.3 < value_of(comparison.floor.printed, {B: 1, n: rows}) <= exact + 1e-12
