import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from riskbounds.estimators.noise import variance_function


@pytest.mark.parametrize("n", [100, 2000])
@pytest.mark.parametrize("freedom", [3, 1000])
def test_equal_noise_around_a_wavy_curve_nearly_always_gives_a_constant(n, freedom):
    rng, x = np.random.default_rng(0), np.arange(n) / n
    draws = np.sin(9 * x) + 0.1 * rng.standard_t(freedom, (200, n))
    assert np.mean([variance_function(x, y).constant for y in draws]) > 0.9


@pytest.mark.parametrize("digits", [1, 12])
def test_growing_noise_is_recovered_with_or_without_ties(digits):
    rng = np.random.default_rng(0)
    x = rng.random(50_000).round(digits)
    sd = 1 + 4 * x
    v = pickle.loads(pickle.dumps(variance_function(x, np.sin(9 * x) + rng.normal(0, sd))))
    assert_allclose(v(x), sd**2 / np.mean(sd**2), rtol=0.2)
    assert v(x).mean() == pytest.approx(1, abs=0.01)
    assert (v([-1e9, 1e9]) > 0).all()


def test_weights_that_explain_the_noise_leave_a_constant():
    x = np.linspace(0, 1, 5000)
    y = np.random.default_rng(0).normal(0, 1 + 4 * x)
    assert variance_function(x, y, 1e-7 / (1 + 4 * x) ** 2).constant
    assert not variance_function(x, y).constant


@pytest.mark.parametrize(
    ("x", "y"),
    [([1], [1]), ([1, 2], [1, 5]), ([3] * 50, range(50)), (range(50), [2] * 50)],
)
def test_data_without_evidence_give_one(x, y):
    assert variance_function(x, y)([0, 3]).tolist() == [1, 1]


def test_a_stretch_without_noise_keeps_a_positive_variance():
    x = np.linspace(0, 1, 1000)
    v = variance_function(x, np.random.default_rng(0).normal(0, x > 0.5))
    assert 0 < v([0.2])[0] < 0.01 * v([0.8])[0]
