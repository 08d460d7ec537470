import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.signal import lfilter

from riskbounds.estimators import BayesianConvexSpline, ConvexRegression, InputError
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.noise import estimate_noise, variance_function
from riskbounds.estimators.shape_tests import ShapeTests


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


def test_a_run_of_equal_values_keeps_the_variance_of_an_event_that_it_may_have_missed():
    x = np.linspace(0, 1, 1000)
    far, near, noisy = variance_function(x, np.random.default_rng(0).normal(0, x > 0.5))(
        [0.05, 0.45, 0.8]
    )
    assert 1 / 500 < far / noisy < near / noisy < 0.2


def test_a_trend_carries_on_through_a_sparse_tail():
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 0.6, 300)
    v = variance_function(x, rng.normal(x, 0.1 * x))
    assert np.sqrt(v([x.max()]) / v([1])) == pytest.approx(x.max(), rel=0.3)


@pytest.mark.parametrize("rho", [0.3, 0.8])
def test_an_autoregression_is_recovered_with_its_long_run_variance(rho):
    x = np.linspace(0, 1, 20_000)
    errors = lfilter([1], [1, -rho], np.random.default_rng(0).standard_normal((15, len(x))))
    found = np.array([estimate_noise(prepare(x, y)).serial[:2] for y in 9 * x**2 + errors])
    assert found[:, 0] == pytest.approx(rho, abs=0.03)
    assert np.median(found[:, 1]) == pytest.approx((1 + rho) / (1 - rho), rel=0.15)


def test_a_drift_that_neighbours_barely_show_is_allowed_for():
    x, rng = np.linspace(0, 1, 20_000), np.random.default_rng(0)
    drift = lfilter([0.02], [1, -0.99], rng.standard_normal((15, len(x))))
    found = [estimate_noise(prepare(x, y)).serial for y in rng.normal(x + drift)]
    assert max(serial.correlation for serial in found) < 0.05
    assert np.mean([serial.inflation > 2.5 for serial in found]) > 0.7  # It is 1 + (0.02/0.01)².


def test_slow_noise_leaves_the_band_on_a_short_piece_within_a_few_times_a_rows_noise():
    x, rng = np.arange(730.0), np.random.default_rng(0)
    drift = lfilter([0.26], [1, -0.93], rng.standard_normal((20, len(x))))
    for y in rng.normal((x / 200) ** 2 + drift, 0.7):  # Each row has noise of variance 1.
        low, high = ConvexRegression().fit(x, y).predict_interval(x).T
        assert (high - low).max() / 2 < 5


@pytest.mark.parametrize("n", [200, 5000])
@pytest.mark.parametrize("sd", [0.1, 0.001])
@pytest.mark.parametrize("truth", [lambda x: np.sin(9 * x), lambda x: x > 0.4])
def test_a_plain_wave_or_step_does_not_pass_for_noise(n, sd, truth):
    x = np.linspace(0, 1, n)
    draws = np.random.default_rng(n).normal(truth(x), sd, (10, n))
    assert sum(ShapeTests(x, y).check().contradicted for y in draws) >= 9


def test_seasons_are_either_followed_or_counted_as_correlation():
    month = np.arange(144.0)
    y = np.random.default_rng(0).normal(month / 50 + np.sin(month * np.pi / 6), 0.3)
    noise = estimate_noise(prepare(month, y))
    assert noise.level < 0.4 or noise.serial.clear


def test_repeating_every_row_within_its_group_leaves_the_band_about_as_wide():
    rng = np.random.default_rng(0)
    x = rng.random(200)
    y, labels = rng.normal(x**2, 0.1), np.array([f"row {i}" for i in range(200)])
    once = ConvexRegression().fit(x, y)
    repeated = ConvexRegression().fit(x.repeat(9), y.repeat(9), groups=labels.repeat(9))
    widths = [np.median(np.diff(model.predict_interval(x))) for model in (once, repeated)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15)


def test_where_subjects_differ_by_a_shift_both_bands_are_students_interval_for_its_mean():
    x, subject, rng = np.arange(100) // 5 / 19, np.arange(100) % 5, np.random.default_rng(0)
    shifts = rng.standard_normal(5)
    y = rng.normal(20 * x**2 + shifts[subject], 0.05)
    student = np.ptp(stats.t.interval(0.95, 4, scale=stats.sem(shifts)))
    for model in ConvexRegression(), BayesianConvexSpline(random_state=0):
        widths = np.diff(model.fit(x, y, groups=subject).predict_interval(x))
        assert np.median(widths) == pytest.approx(student, rel=0.15)


def test_one_vast_group_leaves_a_band_that_covers_and_is_of_the_noises_order():
    x, rng = np.arange(12).repeat([2] * 5 + [100] + [2] * 6), np.random.default_rng(0)
    draws = rng.normal((x / 3) ** 2 + rng.normal(0, 0.6, (40, 12))[:, x], 0.8)
    bands = np.array([ConvexRegression().fit(x, y, groups=x).predict_interval(x) for y in draws])
    assert np.mean((bands[..., 0] < (x / 3) ** 2) & ((x / 3) ** 2 < bands[..., 1])) > 0.8
    assert np.median(np.diff(bands), axis=1).max() < 10


def test_both_fits_aim_at_the_population_of_a_survey_that_oversamples_low_values():
    rng = np.random.default_rng(0)
    x, errors = rng.random((2, 10_000))
    chance = np.exp(-3 * errors)
    asked = rng.random(10_000) < chance  # Their mean error is 0.28, and the population's 0.5.
    for model in ConvexRegression(), BayesianConvexSpline(random_state=0):
        model.fit(x[asked], (x**2 + errors)[asked], 1 / chance[asked])
        assert np.mean(model.predict(x) - x**2) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("anchors", [[40], [0, 79], [0, 30, 79], [5, 20, 40, 60, 75]])
def test_a_few_very_heavy_rows_anchor_both_fits_and_their_bands_still_cover(anchors):
    x, w = np.linspace(0, 1, 80), np.ones(80)
    w[anchors] = 1e6
    y = np.random.default_rng(0).normal(x**2, 0.05)
    y[anchors] = x[anchors] ** 2 + 0.03  # Off the truth, by less than the other rows' noise.
    for model in ConvexRegression(monotone="increasing"), BayesianConvexSpline(random_state=0):
        assert model.fit(x, y, w).predict(x[anchors]) == pytest.approx(y[anchors], abs=0.002)
        low, high = model.predict_interval(x).T
        assert np.all((low < x**2)[anchors])
        assert np.median(abs(model.predict(x) - x**2)) < 0.04
        assert np.max(high - low) < 0.4


@pytest.mark.parametrize("law", [lambda w: w, lambda w: w**0, lambda w: 1 / (1 / w + 1), np.sqrt])
def test_the_precision_that_a_weight_brings_is_recovered(law):
    rng = np.random.default_rng(0)
    x, w = rng.random(3000), rng.lognormal(0, 1.5, 3000)
    noise = estimate_noise(prepare(x, rng.normal(x**2, 0.1 / np.sqrt(law(w))), w))
    ratios = noise.own_precision / noise.level**2 / (100 * law(w[x.argsort()]))
    assert np.quantile(ratios, [0.05, 0.95]) == pytest.approx([1, 1], abs=0.25)


@pytest.mark.parametrize("n", [4000, 70_000])
def test_each_stratum_is_offset_by_its_distance_from_the_weighted_curve(n):
    rng = np.random.default_rng(0)
    x, heavy = np.arange(n) / n, rng.random(n) < 0.1
    offsets = (heavy - 0.5) * (0.1 + 0.3 * x)
    noise = estimate_noise(prepare(x, rng.normal(x**2 + offsets, 0.1), np.where(heavy, 9, 1)))
    assert np.sqrt(np.mean((noise.level * noise.offsets.values - offsets) ** 2)) < 0.02


@pytest.mark.parametrize("sign", [1, -1])
def test_the_band_of_a_small_survey_reaches_towards_the_heavy_rows_that_it_lacks(sign):
    rng, x = np.random.default_rng(0), np.arange(50) / 50
    short = []
    for logs in rng.exponential(0.4, (300, 50)):  # Weighted, their mean is 2/3.
        y = rng.normal(x + sign * 0.2 * (logs - 2 / 3), 0.1)
        bounds = ConvexRegression().fit(x, y, np.exp(logs)).predict_interval(x)
        short.append(np.mean(np.max(sign * (bounds - x[:, None]), axis=1) < 0))
    assert np.mean(short) < 0.08


def test_weights_that_are_a_power_of_x_offset_nothing():
    rng, x = np.random.default_rng(0), np.linspace(0.05, 1, 50)
    for _ in range(20):
        assert estimate_noise(prepare(x, rng.normal(x, 0.1), x**-2)).offsets is None


def test_offsets_are_not_taken_for_slow_noise():
    rng, x = np.random.default_rng(0), np.arange(2000) / 2000
    serial = [
        estimate_noise(prepare(x, rng.normal(x - 0.1 * logs, 0.05), np.exp(logs))).serial
        for logs in rng.normal(size=(20, 2000))
    ]
    assert sum(found.inflation > 1 for found in serial) <= stats.binom.ppf(0.99, 20, 0.05)


def test_offsets_seldom_make_the_spline_sure_that_a_line_bends():
    rng, x = np.random.default_rng(0), np.arange(200) / 200
    model = BayesianConvexSpline(random_state=0)
    chances = [
        model.fit(x, rng.normal(x - 0.1 * logs, 0.05), np.exp(logs)).probability_linear_
        for logs in rng.normal(size=(60, 200))
    ]
    assert np.sum(np.less(chances, 0.05)) <= stats.binom.ppf(0.95, 60, 0.025)


@pytest.mark.parametrize("size", [1, 10])
def test_weights_that_say_nothing_of_y_are_rarely_thought_to(size):
    rng, found = np.random.default_rng(0), 0
    x, groups = np.arange(300) / 300, np.arange(300) % (300 // size)
    for _ in range(100):
        logs, effects = rng.normal(size=(2, 300))[:, groups]
        rows = prepare(x, rng.normal(9 * x**2 + effects), np.exp(logs + 2 * x), groups)
        offsets = estimate_noise(rows).offsets
        found += bool(offsets and offsets.clear)
    assert found <= stats.binom.ppf(0.99, 100, 0.05)


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ([1, 2, 3], "one label for each of the 4 rows"),
        (["a"] * 4, "at least two labels"),
        (["a", None, "b", "b"], "no label at position 1"),
        ([1, 1, np.nan, 2], "no label at position 2"),
    ],
)
def test_unusable_groups_are_refused(groups, cause):
    with pytest.raises(InputError, match=cause):
        ConvexRegression().fit([1, 2, 3, 4], [1, 3, 2, 5], groups=groups)
