import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from riskbounds.estimators import ConvexRegression
from riskbounds.estimators.band import CRITICAL

TRUTHS = {
    "square": np.square,
    "exponential": lambda x: np.exp(3 * x),
    "affine": lambda x: 1 + 2 * x,
    "kink at 1/pi": lambda x: abs(x - 1 / np.pi),
    "kink at 1/2": lambda x: abs(x - 0.5),
}
SIZES = [(100, 600)] + [
    pytest.param(n, replicates, marks=pytest.mark.slow)
    for n, replicates in [(100, 4000), (1000, 4000), (100_000, 1000)]
]


def coverage(x, truth, sd, replicates, level=0.95, w=None, **options):
    """How often the band holds the truth, at up to 200 design points, both ends among them."""
    rng = np.random.default_rng([2027, len(x)])
    at = x[np.linspace(0, len(x) - 1, min(len(x), 201)).round().astype(int)]
    hits, mean = np.zeros(len(at)), truth(x)
    for _ in range(replicates):
        model = ConvexRegression(**options).fit(x, mean + sd * rng.standard_normal(len(x)), w)
        low, high = model.predict_interval(at, level).T
        hits += (low <= truth(at)) & (truth(at) <= high)
    return hits / replicates


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize(("n", "replicates"), SIZES)
def test_the_band_covers_on_average_and_at_its_worst_point(truth, n, replicates):
    covered = coverage(np.arange(1, n + 1) / n, TRUTHS[truth], 0.1, replicates)
    assert 0.93 <= covered.mean() <= 0.99
    assert covered.min() >= 0.90


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize(("n", "replicates"), SIZES)
def test_the_band_covers_both_halves_when_the_noise_grows_fivefold(truth, n, replicates):
    x = np.arange(1, n + 1) / n
    covered = coverage(x, TRUTHS[truth], 0.1 * (1 + 4 * x), replicates // 5)
    assert min(half.mean() for half in np.array_split(covered, 2)) >= 0.90


@pytest.mark.parametrize("level", [0.6, 0.85, 0.99])
def test_other_levels_cover_with_ties_weights_and_a_direction(level):
    x, w = np.repeat(np.linspace(0, 1, 30) ** 2, 4), np.tile([1, 2, 5, 10], 30)
    covered = coverage(x, np.square, 0.1 / np.sqrt(w), 300, level, w, monotone="increasing")
    assert level - 0.02 <= covered.mean() <= level + 0.12


def test_the_table_agrees_with_a_fresh_calibration():
    script = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "calibrate_band.py")
    fresh = script["critical_values"](replicates=1000, seed=2)
    assert list(fresh) == list(CRITICAL)
    for level in (0.5, 0.8, 0.9, 0.95, 0.99):
        assert fresh[level] == pytest.approx(CRITICAL[level], rel=0.06)


def test_the_band_ignores_the_scale_of_weights_and_the_order_of_rows():
    rng = np.random.default_rng(0)
    x, w = rng.random(500).round(2), rng.exponential(size=500)
    y = x**2 + rng.normal(0, (0.1 + x) / np.sqrt(w))
    band = ConvexRegression().fit(x, y, w).predict_interval(x)
    other = ConvexRegression().fit(x[::-1], y[::-1], w[::-1] / w.sum()).predict_interval(x)
    assert_allclose(other, band, atol=1e-10)


def test_the_band_is_continuous_at_the_knots():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=200)
    model = ConvexRegression("concave").fit(x, rng.normal(np.sqrt(x), 0.1 * x))
    left, right = (model.predict_interval(model.knots_ + step) for step in (-1e-9, 1e-9))
    assert len(model.knots_) > 3
    assert_allclose(left, right, atol=1e-5)


def test_the_band_widens_beyond_the_data():
    x = np.linspace(0, 1, 100)
    model = ConvexRegression().fit(x, np.random.default_rng(0).normal(x**2, 0.1))
    assert (np.diff(np.diff(model.predict_interval([1, 2, 1e3]))[:, 0]) > 0).all()
    assert model.band_.noise_level == pytest.approx(0.1, rel=0.2)


def test_a_single_x_gets_about_students_interval_there_and_none_elsewhere():
    y = np.array([1.0, 4, 2, 8, 5])
    model = ConvexRegression().fit(np.ones(5), y)
    expected = np.diff(stats.t.interval(0.95, 4, scale=stats.sem(y)))
    assert_allclose(np.diff(model.predict_interval([1])[0]), expected, rtol=0.15)
    with pytest.raises(ValueError, match="cannot be estimated"):
        model.predict_interval([2])


@pytest.mark.parametrize("y", [[1], [1, 2], [1, 0, 1], [3] * 20, 0.1 * np.arange(20)])
def test_a_fit_without_residuals_says_that_it_has_no_interval(y):
    with pytest.raises(ValueError, match="cannot be estimated"):
        ConvexRegression().fit(np.arange(len(y)), y).predict_interval([0])


def test_a_level_in_percent_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        ConvexRegression().fit([0, 1, 2], [0, 1, 0]).predict_interval([0], 95)


def test_a_steep_bend_is_not_taken_for_noise():
    x = np.arange(1, 1001) / 1000
    y = 1 / x + 0.1 * np.random.default_rng(0).standard_normal(1000)
    band = ConvexRegression().fit(x, y).band_
    assert band.noise_level * np.sqrt(band.variance(x)) == pytest.approx(
        np.full(1000, 0.1), rel=0.5
    )
