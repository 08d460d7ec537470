from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from riskbounds.estimators.convex.fit import fit_adjusted
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.noise import estimate_noise
from riskbounds.estimators.noise.effects import estimate_effects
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
    assert tests.line_p_value("concave") < 0.01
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


@pytest.mark.parametrize("n", [20, 200])
def test_a_constant_in_growing_noise_is_rarely_denied_a_direction(n):
    rng, x = np.random.default_rng(n), np.arange(n) / n
    checks = [
        ShapeTests(x, y).check("convex", "increasing") for y in rng.normal(0, 1 + 4 * x, (150, n))
    ]
    assert sum(check.contradicted for check in checks) <= stats.binom.ppf(0.999, 150, 0.01)


@pytest.mark.parametrize("rows", [4, 30])
def test_three_doses_get_about_the_p_value_of_students_contrast(rows):
    x = np.arange(3).repeat(rows)
    y = np.random.default_rng(rows).normal(4 * (x - 1) ** 2 / np.sqrt(rows), 1).reshape(3, rows)
    error = np.sqrt(6 * y.var(axis=1, ddof=1).mean() / rows)
    student = stats.t.sf(y.mean(axis=1) @ [1, -2, 1] / error, 3 * rows - 3)
    ours = ShapeTests(x, y.ravel()).line_p_value()
    assert stats.norm.isf(ours) == pytest.approx(stats.norm.isf(student), rel=0.15)


def test_a_parabola_is_found_nearly_as_often_as_by_a_test_that_knows_it():
    draws = np.random.default_rng(0).normal(2 * X**2, 1, (150, len(X)))
    fits = [np.polyfit(X, y, 2, cov=True) for y in draws]
    known = np.mean([coef[0] / np.sqrt(cov[0, 0]) > stats.norm.isf(0.05) for coef, cov in fits])
    assert np.mean([ShapeTests(X, y).line_p_value() < 0.05 for y in draws]) > 0.8 * known


def test_a_curve_without_noise_is_no_line():
    tests = ShapeTests(X[::15], X[::15] ** 2)
    assert tests.line_p_value("convex") < 0.001
    assert tests.check("concave").shape == "convex"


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


def test_a_control_that_mostly_bends_with_x_does_not_pass_for_a_bend():
    rng, x, found = np.random.default_rng(0), np.linspace(0, 1, 100), []
    for _ in range(150):
        z = rng.normal(np.sin(3 * x), 0.1)
        rows, fit = fit_adjusted(prepare(x, rng.normal(x + z), controls=z))
        noise = estimate_noise(rows)
        effects = estimate_effects(rows.controls, fit.knots, noise, noise.w)
        found.append(ShapeTests.from_noise(rows, noise, effects).line_p_value())
    assert stats.binomtest(np.sum(np.less(found, 0.05)), 150, 0.05, "greater").pvalue > 0.01


@pytest.mark.parametrize("seed", range(20))
def test_two_values_of_x_that_all_but_coincide_count_as_a_tie(seed):
    rng = np.random.default_rng(seed)
    x = np.r_[0, 0, rng.random(28)]
    y = 2 * x**2 + rng.standard_normal(30)
    p = [ShapeTests(np.r_[0, gap, x[2:]], y).line_p_value() for gap in (1e-300, 1e-20, 1e-16)]
    assert p == pytest.approx([p[0]] * 3, rel=1e-6)
