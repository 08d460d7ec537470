from types import SimpleNamespace

import numpy as np
import pytest

from riskbounds.verify.studies.aggregation import problems


@pytest.mark.parametrize(
    ("problem", "oracle"),
    [
        (problems.faint_mixture(4, 0.5), [0.5, 0.5, 0, 0]),
        (problems.faint_leader(3, 0.2, 0.7), [0, 0, 1]),
        (problems.with_gap(3, 0.08), [0.6, 0.2, 0.2]),
        (problems.TwoConstants(0.3), [1, 0]),
    ],
)
def test_the_exact_loss_is_the_excess_risk_on_fresh_bounded_data(problem, oracle):
    predictions, y = problem.draw(np.random.default_rng(0), 200_000)
    assert max(np.abs(predictions).max(), np.abs(y).max()) <= 1
    for weights in np.eye(len(oracle)):
        excess = (predictions @ weights - y) ** 2 - (predictions @ oracle - y) ** 2
        exact = problem.loss(SimpleNamespace(weights=weights))
        assert exact == pytest.approx(excess.mean(), abs=4 * excess.std() / 200_000**0.5 + 1e-12)
