import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from riskbounds.proofs import Claim, Context
from riskbounds.proofs.sources.convex.notation import n, sigma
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
        seed: [c.id for c in true if c.check(c, Context(seed=seed)).verdict == "refuted"]
        for seed in range(1, 21)
    }
    assert sum(map(bool, refuted.values())) <= 1, refuted
