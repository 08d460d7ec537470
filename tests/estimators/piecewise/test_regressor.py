import math
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from riskbounds.estimators import PiecewisePolynomial
from riskbounds.estimators.piecewise.grid import cells_for_smoothness


@parametrize_with_checks([PiecewisePolynomial()])
def test_the_default_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 3), st.integers(0, 3), st.integers(1, 12), st.integers(1, 80), st.integers(0))
def test_no_prediction_in_the_box_is_wild(d, r, m, n, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((5, d))[rng.integers(5, size=n)]
    X += 10 ** rng.uniform(-9, 0) * rng.standard_normal((n, d))
    y = rng.uniform(-1, 1, n)
    model = PiecewisePolynomial(r, m).fit(X, y)
    fitted = model.predict(rng.uniform(*model.box_, (500, d)))
    assert abs(fitted - (y.min() + y.max()) / 2).max() <= 1.5 * np.ptp(y) + 1e-9


def test_a_signal_in_the_small_difference_of_two_columns_is_fitted(rng):
    X = rng.standard_normal((500, 1)) + 1e-3 * rng.standard_normal((500, 2))
    f = 1000 * (X[:, 1] - X[:, 0])
    model = PiecewisePolynomial().fit(X, f + 0.3 * rng.standard_normal(500))
    assert np.mean((model.predict(X) - f) ** 2) < 0.01


def test_the_end_pieces_of_a_noisy_fit_continue_far_beyond_the_rows(rng):
    x = np.linspace(0, 1, 500)[:, None]
    model = PiecewisePolynomial().fit(x, abs(x[:, 0] - 0.5) + 0.01 * rng.standard_normal(500))
    assert_allclose(model.predict([[-99.5], [100.5]]), 100, rtol=0.05)


def test_an_empty_cell_takes_the_fit_on_half_as_many_cells(rng):
    x = np.r_[0, rng.uniform(0, 0.25, 200), rng.uniform(0.375, 1, 500), 1][:, None]
    y, gap = np.sin(6 * x[:, 0]), np.linspace(0.26, 0.37, 5)[:, None]
    fine, coarse = (PiecewisePolynomial(2, m).fit(x, y) for m in (8, 4))
    assert fine.thin_cells_ == 1
    assert_allclose(fine.predict(gap), coarse.predict(gap))


def test_two_close_rows_do_not_tilt_their_cell():
    x = np.r_[np.linspace(0, 0.49, 50), 0.999, 1][:, None]
    y = np.r_[np.zeros(50), -1, 1]
    assert abs(PiecewisePolynomial(1, 2).fit(x, y).predict([[0.5]])[0]) < 0.1


def test_a_binary_column_leaves_the_other_one_its_own_fit_in_each_group(rng):
    X = np.c_[np.linspace(0, 1, 400), rng.integers(2, size=400)]
    y = abs(X[:, 0] - 0.5) * (2 * X[:, 1] - 1)
    assert_allclose(PiecewisePolynomial().fit(X, y).predict(X), y, atol=1e-12)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([2], [5], [5]),
        ([0, 1], [1, 3], [1, 3]),
        ([4, 4, 4], [1, 2, 6], [3, 3, 3]),
        ([0, 1, 2], [7, 7, 7], [7, 7, 7]),
        ([0, 1e-300, 1, 2], [1, -1, 1, 2], [0, 0, 1, 2]),
        ([-1e308, 1e308], [1, 3], [1, 3]),
        ([0, 1e-320], [1, 3], [2, 2]),
    ],
)
def test_tiny_and_degenerate_samples_get_the_plain_fit(x, y, expected):
    X = np.array(x)[:, None]
    assert_allclose(PiecewisePolynomial().fit(X, y).predict(X), expected, atol=1e-12)


@pytest.mark.parametrize("cells", [10, "auto"])
@pytest.mark.parametrize(
    ("shift", "scale", "lift", "stretch"),
    [(1.7e9, 60, 1e9, 1), (0, 1e-12, 0, 1e200), (0, 1e12, 0, 1e-200), (0, 0.1, 0, 1)],
)
def test_units_and_row_order_do_not_change_the_fit(rng, cells, shift, scale, lift, stretch):
    x = np.arange(301.0)[:, None]
    y, order = np.sin(x[:, 0] / 30) + 0.1 * rng.standard_normal(301), rng.permutation(301)
    expected = PiecewisePolynomial(1, cells).fit(x, y).predict(x)
    model = PiecewisePolynomial(1, cells).fit(shift + scale * x[order], lift + stretch * y[order])
    assert_allclose((model.predict(shift + scale * x) - lift) / stretch, expected, atol=1e-6)


@pytest.mark.parametrize("cells", [2, 9])
def test_weights_act_as_repeated_rows_in_thin_cells_too(rng, sample, cells):
    X, y = sample(120, 2)
    w = rng.integers(4, size=120)
    repeated = PiecewisePolynomial(1, cells).fit(X.repeat(w, axis=0), y.repeat(w))
    weighted = PiecewisePolynomial(1, cells).fit(X, y, w * 1e-30)
    assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-10)


@pytest.mark.parametrize(
    "truth",
    [np.square, lambda x: abs(x - 0.5), lambda x: abs(x - 0.37), lambda x: np.sin(40 * x)],
    ids=["square", "kink", "off-grid kink", "waves"],
)
@pytest.mark.parametrize(
    ("n", "reps"),
    [(500, 60), *(pytest.param(n, 500, marks=pytest.mark.slow) for n in (100, 1000, 10_000))],
)
def test_automatic_cells_have_under_twice_the_risk_of_the_best_fixed_number(rng, truth, n, reps):
    x = np.arange(1, n + 1)[:, None] / n
    f, choices = truth(x[:, 0]), ["auto", *range(1, 13), *range(14, min(100, n // 2), 4)]
    risks = np.zeros(len(choices))
    for y in f + 0.1 * rng.standard_normal((reps, n)):
        fits = [PiecewisePolynomial(cells=m).fit(x, y).predict(x) for m in choices]
        risks += np.mean((fits - f) ** 2, axis=1)
    assert risks[0] < 2 * risks[1:].min()


@settings(derandomize=True, deadline=None)
@given(
    st.integers(1, 10**15), st.integers(1, 5), st.fractions(Fraction(1, 9), 6, max_denominator=9)
)
def test_the_rule_gives_the_least_m_whose_power_reaches_n(n, d, beta):
    m, (p, q) = cells_for_smoothness(n, d, float(beta)), (2 * beta + d).as_integer_ratio()
    assert (m - 1) ** p < n**q <= m**p


@pytest.mark.parametrize(("n", "cells"), [(3125, 5), (3126, 6)])
def test_smoothness_sets_the_cells_and_the_degree(sample, n, cells):
    model = PiecewisePolynomial(None, smoothness=2).fit(*sample(n, 1))
    assert (model.cells_, model.degree_) == (cells, 1)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X: 2 * X,
        lambda X: 0.9 * X,
        lambda X: X**1.5,
        lambda X: X.round(1),
        lambda X: X[:, [0, 0]],
    ],
    ids=["too wide", "too narrow", "skewed", "rounded", "dependent"],
)
def test_projection_refuses_other_designs_and_names_least_squares(sample, spoil):
    X, y = sample(2000, 2)
    with pytest.raises(ValueError, match=r"uniform sample.*least-squares"):
        PiecewisePolynomial(1, 2, "projection").fit(spoil(X), y)


def test_projection_accepts_uniform_samples_of_every_size_and_a_regular_grid(rng):
    designs = [rng.random((n, d)) for n in (1, 2, 10, 100, 3000) for d in (1, 3) * 100]
    for X in [*designs, np.linspace(0, 1, 500)[:, None]]:
        model = PiecewisePolynomial(0, 1, "projection").fit(X, X[:, 0])
        assert model.coef_[0, 0] == pytest.approx(X[:, 0].mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cells": 1000}, "at most 1,000,000 coefficients.*needs 4,000,000,000"),
        ({"cells": np.int64(10**7)}, "needs 4,000,000,000,000,000,000,000"),
        ({"degree": 1000}, "at most 1,000 coefficients.*needs 167,668,501"),
        ({"cells": 0}, "cells must be"),
        ({"cells": 2.5}, "cells must be"),
        ({"degree": -1}, "degree must be"),
        ({"degree": None}, "degree must be"),
        ({"method": "ols"}, "method must be"),
        ({"smoothness": math.nan}, "smoothness must be"),
        ({"smoothness": 3}, "degree of at least 2"),
        ({"smoothness": 2, "cells": 3}, "Give one"),
        ({"box": (1, 0)}, "box must be"),
        ({"box": ([0, 0], [1, 1])}, "box must be"),
        ({"box": (0, 0.5)}, "box must hold every row"),
    ],
)
def test_bad_options_are_refused_with_the_reason(sample, options, message):
    with pytest.raises(ValueError, match=message):
        PiecewisePolynomial(**options).fit(*sample(50, 3))


def test_bad_data_are_refused_with_the_position(sample):
    X, y = sample(50, 2)
    with pytest.raises(ValueError, match="unequal weights"):
        PiecewisePolynomial(method="projection").fit(X, y, X[:, 0])
    X[7, 1] = np.nan
    with pytest.raises(ValueError, match=r"X must be finite.*\(7, 1\)"):
        PiecewisePolynomial().fit(X, y)


def test_frames_lists_and_narrow_types_give_the_float64_answer(rng):
    X, y = rng.random((200, 2), dtype=np.float32), rng.integers(9, size=200)
    wide = X.astype(float)
    expected = PiecewisePolynomial(1, 3).fit(wide, y * 1.0).predict(wide)
    frames = pd.DataFrame(X, columns=["a", "b"]), pl.DataFrame(X, schema=["a", "b"])
    for table in (X, X.tolist(), np.asfortranarray(wide), *frames):
        assert_allclose(PiecewisePolynomial(1, 3).fit(table, y).predict(table), expected)


def test_it_works_in_a_pickled_search_over_a_pipeline(sample):
    X, y = sample(600, 1)
    pipeline = make_pipeline(StandardScaler(), PiecewisePolynomial())
    search = GridSearchCV(pipeline, {"piecewisepolynomial__cells": [1, 4, 200]}).fit(X, y)
    assert search.best_params_ == {"piecewisepolynomial__cells": 4}
    assert_allclose(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_a_fit_needs_less_memory_than_two_copies_of_y(sample):
    X, y = sample(200_000, 2)
    model = PiecewisePolynomial(3, 10).fit(X, y)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * y.nbytes


@pytest.mark.parametrize("seed", range(12))
def test_with_fewer_rows_than_terms_a_weight_still_acts_as_copies_of_its_row(seed):
    rng = np.random.default_rng(seed)
    X, y, copies = rng.random((15, 30)), rng.integers(3, size=15), rng.integers(5, size=15)
    repeated = PiecewisePolynomial().fit(X.repeat(copies, axis=0), y.repeat(copies))
    weighted = PiecewisePolynomial().fit(X, y, sample_weight=copies)
    assert weighted.predict(X) == pytest.approx(repeated.predict(X), abs=1e-8)
