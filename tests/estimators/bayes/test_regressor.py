import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from riskbounds.estimators import BayesianConvexSpline, convex_regression
from riskbounds.estimators.bayes.pymc import quiet

X = np.arange(80.0)
NOISE = np.random.default_rng(0).standard_normal(80)
Y = (X / 20 - 1) ** 2 + NOISE / 2
W = 1 + np.arange(80) % 3


def fit(x=X, y=Y, w=None, **options):
    return BayesianConvexSpline(**{"random_state": 0} | options).fit(x, y, w)


def summary(model, x=X):
    return np.column_stack([model.predict(x), model.predict_interval(x)])


def assert_same(found, expected):
    """Rounding may send the chains another way, so equal means within Monte-Carlo error."""
    assert np.all(abs(found - expected) < 0.15 * (expected[:, 2:] - expected[:, 1:2]))


@pytest.mark.parametrize(("shape", "sign"), [("convex", 1), ("concave", -1)])
@pytest.mark.parametrize("y", [Y, -Y, NOISE])
def test_every_draw_has_the_shape_whatever_the_data(shape, sign, y):
    model = fit(y=y, shape=shape)
    slopes = np.diff(model.idata_.posterior["curve"].values) / np.diff(model.knots_)
    assert (sign * np.diff(slopes)).min() > -1e-12


def test_arviz_confirms_the_diagnostics_and_the_mean():
    with quiet():
        import arviz
    model = fit()
    assert float(arviz.rhat(model.idata_)["curve"].max()) <= 1.01
    assert float(arviz.ess(model.idata_)["curve"].min()) >= 400
    curves = model.idata_.posterior["curve"]
    assert curves.dims == ("chain", "draw", "knot")
    assert np.all(abs(curves.mean(("chain", "draw")) - model.values_) < 0.1 * curves.std("draw"))


def test_the_band_holds_the_credible_interval_and_grows_with_its_level():
    model = fit()
    low, high = np.quantile(model.idata_.posterior["curve"], [0.05, 0.95], axis=(0, 1))
    band, wider = (model.predict_interval(model.knots_, level) for level in (0.9, 0.99))
    assert np.all((wider[:, 0] < band[:, 0]) & (band[:, 0] <= low + 1e-12))
    assert np.all((wider[:, 1] > band[:, 1]) & (band[:, 1] >= high - 1e-12))
    assert np.mean(np.diff(band)) < 1.3 * np.mean(high - low)


def test_a_line_is_probable_only_if_the_data_are_straight():
    assert fit(y=X + NOISE).probability_linear_ > 0.5
    assert fit().probability_linear_ == 0
    assert fit().noise_level_ == pytest.approx(np.std(NOISE / 2), rel=0.1)


def test_a_parabola_is_told_from_a_kink():
    smooth, kinked = (
        fit(y=y + NOISE / 4).band_.draws for y in ((X / 20 - 2) ** 2, abs(X / 10 - 4))
    )
    assert np.mean(smooth.active_arcs > 0) > 0.5 > np.mean(kinked.active_arcs > 0)
    assert np.median(kinked.active_knots) == 1


def test_two_values_of_x_give_students_interval():
    x, y = np.repeat([1.0, 3.0], 4), NOISE[:8]
    model = fit(x, y, draws=20_000)
    means = y.reshape(2, 4).mean(axis=1)
    half = stats.t.ppf(0.975, 6) * np.sqrt(y.reshape(2, 4).var(axis=1, ddof=1).mean() / 4)
    assert model.predict([1, 3]) == pytest.approx(means)
    assert model.predict_interval([1, 3]) - means[:, None] == pytest.approx(
        np.array([[-half, half]] * 2), rel=0.03
    )
    assert np.isnan(model.probability_linear_)


def test_the_seed_fixes_the_draws():
    assert np.array_equal(summary(fit()), summary(fit()))
    assert not np.array_equal(summary(fit()), summary(fit(random_state=1)))
    assert_same(summary(fit(random_state=np.random.RandomState(0))), summary(fit()))


def test_weights_are_relative_precisions():
    assert_same(summary(fit(w=W / W.sum())), summary(fit(w=W)))
    assert_same(summary(fit(w=W * 1e200)), summary(fit(w=W)))
    heavy = fit(w=np.where(X == 40, 1e6, 1))
    assert heavy.predict([40]) == pytest.approx(Y[40], abs=0.01)


def test_rows_of_zero_weight_do_not_count_and_still_get_a_value():
    used = (X > 5) & (X < 70) & (X % 10 > 2)
    model = fit(y=np.where(used, Y, 1e6), w=used.astype(float))
    assert np.array_equal(summary(model), summary(fit(X[used], Y[used])))


def test_the_order_of_rows_does_not_matter():
    order = np.random.default_rng(1).permutation(80)
    assert_same(
        summary(fit(X[order] // 2, Y[order], W[order]), X // 2), summary(fit(X // 2, Y, W), X // 2)
    )


@pytest.mark.parametrize(
    ("x0", "dx", "y0", "dy"),
    [(1.7e9, 60, 0, 1), (0, 1, 1e9, 1), (0, 1e12, 0, 1e-12), (0, 1e-12, 0, 1e12), (0, 1, 0, 1e200)],
)
def test_units_shift_and_scale_the_curve_and_its_band(x0, dx, y0, dy):
    found = summary(fit(x0 + dx * X, y0 + dy * Y), x0 + dx * X)
    assert_same((found - y0) / dy, summary(fit()))


def test_adding_a_line_to_the_data_adds_it_to_the_fit():
    assert_same(summary(fit(y=Y + 1000 * X)) - 1000 * X[:, None], summary(fit()))


@pytest.mark.parametrize(
    "convert", [list, pd.Series, pl.Series, lambda a: np.repeat(a, 2)[::2], lambda a: a.copy()]
)
def test_any_kind_of_column_gives_the_float64_answer(convert):
    x, y = X.astype(np.float32), np.round(10 * Y).astype(int)
    assert np.array_equal(summary(fit(convert(x), convert(y))), summary(fit(X, y.astype(float))))


def test_inputs_are_left_as_they_were():
    x, y, w = X.copy(), Y.copy(), W.astype(float)
    fit(x, y, w)
    assert np.array_equal([x, y, w], [X, Y, W])


def test_beyond_the_data_the_end_pieces_continue_and_the_band_widens():
    model, far = fit(), np.array([79, 100, 121, 1000, 1e300])
    slopes = np.diff(model.predict(far)) / np.diff(far)
    assert slopes == pytest.approx(np.diff(model.values_)[-1] / np.diff(model.knots_)[-1])
    for x in (far, 79 - far):
        assert np.all(np.diff(np.diff(model.predict_interval(x))[:, 0]) > 0)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([0, 1e-300, 1, 2], [0, 1, 0.2, 3]),
        ([0, 1e-300, 1, 1], [0, 1, 0.2, 3]),
        ([0, 1, 2], [0, 1, 0]),
        (np.repeat([0, 1, 50], 5), NOISE[:15]),
        (np.append(X, 1e9), np.append(Y, 1e9)),
        (np.append(X, X + 1e8), np.append(Y, -Y)),
    ],
)
def test_awkward_designs_converge_to_a_finite_fit(x, y):
    model = fit(x, y)
    assert np.isfinite(summary(model, np.append(x, [-1, 0.5, 3]))).all()
    assert model.diagnostics_["r_hat"] <= 1.01


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([2], [5], [5]),
        ([1, 2], [3, 1], [3, 1]),
        ([1, 2, 3], [3, 1, 2], [3, 1, 2]),
        ([4, 4, 4], [1, 2, 6], [3, 3, 3]),
        (X, 0 * X + 7, 0 * X + 7),
        (np.arange(1e5), np.arange(1e5) ** 2, np.arange(1e5) ** 2),
    ],
)
def test_without_noise_to_measure_the_fit_is_exact_and_has_no_band(x, y, expected):
    model = fit(x, y)
    assert np.allclose(model.predict(x), expected, rtol=1e-12, atol=1e-5)
    assert model.idata_ is None
    with pytest.raises(ValueError, match="interval cannot be estimated"):
        model.predict_interval(x)


@pytest.mark.parametrize(
    ("x", "curve"),
    [
        (np.arange(1, 301) / 300, lambda x: 1 / x),
        (np.exp(np.linspace(0, 12, 300)), lambda x: -np.log(x)),
        (np.arange(1, 301) / 300, lambda x: 1e4 * abs(x - 1 / np.pi)),
    ],
)
def test_steep_curves_and_skewed_designs_are_followed(x, curve):
    y = curve(x) + 0.1 * np.random.default_rng(2).standard_normal(len(x))
    fits = (fit(x, y).predict(x), convex_regression(x, y).fitted)
    ours, least_squares = (np.mean((found - curve(x)) ** 2) for found in fits)
    assert ours < 2 * least_squares


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": np.where(X == 3, np.nan, Y)}, "y must be finite, but holds NaN at position 3"),
        ({"x": np.where(X == 4, np.inf, X)}, "X must be finite, but holds inf at position 4"),
        ({"w": 5 - X}, "sample_weight must not be negative.* position 6"),
        ({"x": np.c_[X, X]}, r"X must have shape \(n,\) or \(n, 1\)"),
        ({"shape": "round"}, "shape must be one of"),
        ({"sampler": "nuts"}, "sampler must be one of"),
        ({"draws": 10}, "draws must be an even number of at least 500"),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(**arguments)


def test_a_level_in_percent_is_refused():
    with pytest.raises(ValueError, match="level must lie between 0 and 1"):
        fit().predict_interval(X, 95)


def test_it_works_in_a_pipeline_under_grid_search():
    steps = make_pipeline(StandardScaler(), BayesianConvexSpline(random_state=0))
    grid = {"bayesianconvexspline__shape": ["convex", "concave"]}
    search = GridSearchCV(steps, grid, cv=KFold(3, shuffle=True, random_state=0))
    assert search.fit(X[:, None], -Y).best_params_ == {"bayesianconvexspline__shape": "concave"}


def test_a_pickle_keeps_the_fit_and_needs_no_arviz():
    model = fit()
    draws = model.idata_.posterior["curve"].values
    saved = pickle.dumps(model)
    assert b"xarray" not in saved
    assert np.array_equal(summary(pickle.loads(saved)), summary(model))
    assert np.array_equal(pickle.loads(saved).idata_.posterior["curve"], draws)
    assert not np.array_equal(model.fit(X, Y + 1).idata_.posterior["curve"], draws)
    with pytest.raises(NotFittedError):
        clone(model).predict_interval(X)
