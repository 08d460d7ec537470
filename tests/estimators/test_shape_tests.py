from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from riskbounds.estimators.shape_tests import ShapeTests

X = np.linspace(0, 1, 300)
NOISE = 0.05 * np.random.default_rng(0).standard_normal(300)


def test_engel_contradicts_convexity_and_allows_concavity():
    table = np.genfromtxt(
        Path(__file__).parents[2] / "examples/engel.csv", delimiter=",", names=True
    )
    tests = ShapeTests(table["income"], table["foodexp"])
    check = tests.check("convex")
    assert (check.contradicted, check.shape) == (True, "concave")
    assert not tests.check("concave", "increasing").contradicted
    assert tests.line_p_value("concave") < 0.001
    assert check == ShapeTests(table["income"], table["foodexp"]).check("convex")


@pytest.mark.parametrize(
    ("truth", "asked", "named"),
    [
        (X**2, ("concave", None), ("convex", None)),
        (X**2, ("convex", "decreasing"), ("convex", "increasing")),
        (abs(X - 0.5), ("convex", "increasing"), ("convex", None)),
        (np.sin(7 * X), ("convex", None), (None, None)),
    ],
)
def test_a_wrong_shape_is_flagged_and_the_right_one_named(truth, asked, named):
    check = ShapeTests(X, truth + NOISE).check(*asked)
    assert (check.contradicted, check.shape, check.monotone) == (True, *named)


def error_rates(n, growth, replicates):
    """Under a constant truth: rejections of a line at 5%, and false alarms of the check."""
    rng, x = np.random.default_rng([n, growth]), np.arange(n) / n
    lines = alarms = 0
    for _ in range(replicates):
        tests = ShapeTests(x, rng.normal(0, 1 + growth * x))
        lines += tests.line_p_value() < 0.05
        alarms += tests.check("convex", "increasing").contradicted
    return lines / replicates, alarms / replicates


@pytest.mark.parametrize("growth", [0, 4])
@pytest.mark.parametrize(
    ("n", "replicates"),
    [
        (20, 60),
        (200, 150),
        *(pytest.param(n, 1000, marks=pytest.mark.slow) for n in (20, 100, 1000)),
    ],
)
def test_a_straight_truth_is_rarely_rejected(n, growth, replicates):
    lines, alarms = error_rates(n, growth, replicates)
    assert lines * replicates <= stats.binom.ppf(0.999, replicates, 0.05)
    assert alarms * replicates <= stats.binom.ppf(0.999, replicates, 0.01)


@pytest.mark.parametrize("truth", [0 * X, 1e9 + 0.3 * X, X**2, abs(X - 0.3)])
def test_noise_free_convex_data_are_not_flagged(truth):
    assert not ShapeTests(X, truth).check().contradicted


@pytest.mark.parametrize(
    ("x", "y"), [([1], [1]), ([1, 2], [2, 1]), ([1, 2, 3], [0, 1, 0]), ([2] * 9, range(9))]
)
def test_too_few_points_reject_nothing(x, y):
    tests = ShapeTests(x, y)
    assert tests.line_p_value() == 1
    assert not tests.check("convex", "increasing").contradicted
