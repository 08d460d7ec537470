import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from sympy import Min, exp, log, sqrt

from riskbounds.proofs import Claim, Context, unspecified, value_of
from riskbounds.proofs.sources.convex.notation import n, sigma
from riskbounds.verify import engine
from riskbounds.verify.audit.collect import select
from riskbounds.verify.engine.moments import Measured, Moments
from riskbounds.verify.simulate.estimators import as_callable
from riskbounds.verify.simulate.growth import Growth, along_n
from riskbounds.verify.simulate.problems import Regression
from riskbounds.verify.simulated import Comparison, Simulated, Study
from riskbounds.verify.studies.convex.bound_terms import terms_of

PARABOLA = Growth("n", {"x²": along_n(Regression("x**2"), (10**3, 10**5))}, terms_of)
ISOTONIC = replace(PARABOLA, estimator=as_callable(lambda x, y: isotonic_regression(y).x))


def verdict(study, printed=None, seed=0):
    claim = Claim("planted/claim", "", printed, check=Simulated(study))
    return claim.check(claim, Context(seed=seed)).verdict


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        (Comparison("", Measured(0.99, 0.1, 10_000), "<=", 1), "supported"),
        (Comparison("", Measured(1.1, 0.1, 10_000), "<=", 1), "open"),
        (Comparison("", Measured(1.5, 0.1, 10_000), "<=", 1), "refuted"),
        (Comparison("", Measured(1.5, 0.1, 10_000), "<=", 1, slack=0.2), "open"),
        (Comparison("", Measured(0.5, 0.1, 10_000), ">=", 1), "refuted"),
        (Comparison("", Measured(0.5, 0.1, 10_000), ">=", Measured(1, 0.1, 10_000)), "open"),
        (Comparison("", Measured(1.1, 0.1, 10_000), "==", 1), "supported"),
        (Comparison("", Measured(0.5, 0.1, 10_000), "==", 1), "refuted"),
        (Comparison("", Measured(0.5, 0.1, 99, failures=1), "<=", 1), "open"),
        (Comparison("", Measured(math.nan, math.nan, 0), "<=", 1), "open"),
    ],
)
def test_only_a_breach_beyond_the_margin_refutes(comparison, expected):
    assert verdict(lambda claim, context: Study([comparison])) == expected


class Normal:
    def draw(self, rng, size):
        return (rng.standard_normal(size),)

    def loss(self, fit):
        return fit**2


def of_the_mean(printed, relation="<=", estimator=np.mean, given=()):
    """The outcome for the mean of n standard normals, whose risk is 1/n."""

    def study(claim, context):
        cells = [engine.Cell(f"n = {size}", Normal(), size, 1000) for size in (10, 100)]
        return Study(
            [
                Comparison(c.name, t.risk(""), relation, value_of(claim.printed, {n: c.n}))
                for c, t in zip(cells, engine.run(cells, {"": estimator}), strict=True)
            ]
        )

    claim = Claim("planted/claim", "", printed, check=Simulated(study), given=given)
    return claim.check(claim, Context())


C = unspecified("C")


@pytest.mark.parametrize(
    ("printed", "relation", "exact"),
    [
        (C / (4 * n), "<=", 4),
        (sqrt(log(C)) / n, "<=", math.e),
        (exp(C) / (3 * n), "<=", math.log(3)),
        (1 / (5 * C * n), "<=", 0.2),
        (C / (4 * n), ">=", 4),
    ],
)
def test_an_unspecified_constant_is_estimated(printed, relation, exact):
    outcome = of_the_mean(printed, relation)
    assert outcome.verdict == "supported"
    for *_, constant in outcome.exhibits[0].rows:
        assert abs(constant.mean - exact) < 4 * constant.se < 0.6 * exact


@pytest.mark.parametrize(
    ("printed", "relation", "expected", "says"),
    [
        (C / n**2, "<=", "open", "grows with n"),
        (C / sqrt(n), ">=", "open", "shrinks with n"),
        (C / sqrt(n), "<=", "supported", "for n = 10."),
        (Min(C, 0.5) / n, "<=", "refuted", "contradicts"),
    ],
)
def test_a_constant_cannot_hide_a_wrong_rate(printed, relation, expected, says):
    outcome = of_the_mean(printed, relation)
    assert outcome.verdict == expected
    assert says in outcome.evidence


def test_small_samples_cannot_refute_a_bound_for_large_n():
    assert of_the_mean(1 / (2 * n)).verdict == "refuted"
    assert of_the_mean(1 / (2 * n), given=[n >= C]).verdict == "open"


@pytest.mark.parametrize("printed", [2 / n, C / n])
def test_failed_replicates_give_their_first_error(printed):
    outcome = of_the_mean(printed, estimator=lambda y: y[500])
    assert outcome.verdict == "open"
    assert "replicate 0: IndexError: index 500" in outcome.evidence
    assert "nan" not in outcome.evidence


def test_a_loss_that_asks_for_the_data_sees_its_own_replicate():
    class RandomDesign:
        def draw(self, rng, size):
            x = rng.random(size)
            return x, 3 * x + rng.standard_normal(size)

        def loss(self, fit, x, y):
            return np.mean((fit - 3 * x) ** 2)

    line = {"": lambda x, y: np.polyval(np.polyfit(x, y, 1), x)}
    risk = engine.run([engine.Cell("", RandomDesign(), 20, 1000)], line)[0].risk("")
    assert abs(risk.value - 2 / 20) < 4 * risk.se


def test_the_margin_holds_its_level_on_skewed_losses():
    samples = np.random.default_rng(0).chisquare(1, size=(40, 40_000))
    moments = Moments.of(samples)
    means = [moments.measured(column) for column in range(samples.shape[1])]
    assert np.mean([abs(mean.value - 1) > mean.margin(0.01) for mean in means]) < 0.01


def test_the_lse_at_a_parabola_does_not_fall_like_one_over_n():
    assert verdict(PARABOLA, sigma**2 / n) == "refuted"
    assert verdict(PARABOLA, (sigma**2 / n) ** 0.8) == "supported"


def test_isotonic_regression_does_not_fall_like_the_convex_rate():
    assert verdict(ISOTONIC, (sigma**2 / n) ** 0.8) == "refuted"
    assert verdict(ISOTONIC, (sigma**2 / n) ** (2 / 3)) == "supported"


@pytest.mark.slow
def test_a_true_simulated_claim_is_refuted_in_at_most_one_of_twenty_seeds():
    claims = [claim for claim in select().claims if isinstance(claim.check, Simulated)]
    true = [claim for claim in claims if not claim.repair]
    refuted = {
        seed: [c.id for c in true if c.check(c, Context(seed=seed, jobs=2)).verdict == "refuted"]
        for seed in range(1, 21)
    }
    assert sum(map(bool, refuted.values())) <= 1, refuted
