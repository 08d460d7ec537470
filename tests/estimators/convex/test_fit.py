import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls

from riskbounds.estimators import convex_regression
from riskbounds.estimators.convex.optimality import optimality_gap

ENGEL = pd.read_csv(Path(__file__).parents[3] / "examples" / "engel.csv")
OPTIONS = [(s, m) for s in ("convex", "concave") for m in (None, "increasing", "decreasing")]


def dense_fit(x, y, w, shape="convex", monotone=None):
    """Non-negative least squares on hinge functions."""
    sign = 1 if shape == "convex" else -1
    if monotone and (monotone == "increasing") != (shape == "convex"):
        x = -x
    ones = np.ones((len(x), 1))
    free = [ones, -ones] if monotone else [ones, -ones, -x[:, None]]
    basis = np.hstack([np.maximum(x[:, None] - np.unique(x)[:-1], 0), *free])
    root = np.sqrt(w)
    return sign * basis @ nnls(basis * root[:, None], sign * y * root, maxiter=10**5)[0]


def sample(n=60, seed=0, sigma=0.05):
    rng = np.random.default_rng(seed)
    x = np.arange(n) / n
    return x, (x - 0.4) ** 2 + sigma * rng.standard_normal(n)


@pytest.mark.parametrize(("shape", "monotone"), OPTIONS)
@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(st.integers(1, 250), st.integers(1, 4), st.integers(-4, 0), st.integers(0, 2**32))
def test_the_fit_matches_dense_least_squares(shape, monotone, n, digits, noise, seed):
    rng = np.random.default_rng(seed)
    x, w = rng.random(n).round(digits), rng.exponential(size=n)
    y = rng.normal() * abs(x - rng.random()) ** rng.integers(1, 4)
    y += 10.0**noise * rng.standard_normal(n)
    fit = convex_regression(x, y, w, shape, monotone)
    assert_allclose(fit.fitted, dense_fit(x, y, w, shape, monotone), atol=1e-9, rtol=0)
    assert (fit.knots[0], fit.knots[-1]) == (x.min(), x.max())
    assert_array_equal(fit.predict(x), fit.fitted)


@pytest.mark.parametrize(("shape", "monotone"), OPTIONS)
@pytest.mark.parametrize("n", [2, 3, 4, 1000])
def test_the_two_solvers_agree(shape, monotone, n):
    rng = np.random.default_rng(n)
    x, w = rng.random(n), rng.exponential(size=n)
    y = np.sin(6 * x) + 0.1 * rng.standard_normal(n)
    fits = [convex_regression(x, y, w, shape, monotone, s) for s in ("active-set", "cvxpy")]
    assert_allclose(fits[0].fitted, fits[1].fitted, atol=1e-9, rtol=0)


def test_the_reference_solver_raises_rather_than_return_a_wrong_fit(monkeypatch):
    monkeypatch.setattr(
        "riskbounds.estimators.convex.quadratic_program._solve", lambda x, *_: 0 * x
    )
    with pytest.raises(ValueError, match="optimality gap"):
        convex_regression(*sample(), solver="cvxpy")


@pytest.mark.parametrize("solver", ["active-set", "cvxpy"])
def test_engel_has_the_sum_of_squares_of_dense_least_squares(solver):
    fit = convex_regression(ENGEL.income, ENGEL.foodexp, shape="concave", solver=solver)
    assert ((ENGEL.foodexp - fit.fitted) ** 2).sum() == pytest.approx(2287615.539777, rel=1e-12)


@pytest.mark.parametrize("n", [10**5, pytest.param(10**7, marks=pytest.mark.slow)])
@pytest.mark.parametrize("sigma", [1, 1e-3, 1e-8, 0])
@pytest.mark.parametrize("truth", [np.square, lambda x: 0.3 * x, lambda x: abs(x - 1 / np.pi)])
def test_the_gap_is_at_rounding_level_on_large_samples(n, sigma, truth):
    rng = np.random.default_rng(1)
    x = np.sort(rng.random(n))
    assert convex_regression(x, truth(x) + sigma * rng.standard_normal(n)).optimality_gap < 1e-13


def test_the_gap_exposes_each_kind_of_wrong_fit():
    x, y = sample()
    w = np.ones(len(x))
    best = dense_fit(x, y, w)
    assert optimality_gap(x, y, w, best, False) < 1e-13
    line = np.polyval(np.polyfit(x, y, 1), x)
    for wrong in (y, line, best + 1e-6, best + 1e-5 * (best - line), best * np.nan):
        assert optimality_gap(x, y, w, wrong, False) > 1e-9
    assert optimality_gap(x, y, w, best, True) > 1e-3


def test_the_gap_sees_a_gentle_concave_bend_on_a_fine_design():
    x = np.linspace(0, 1, 10**5)
    y = -1e-6 * x**2
    assert optimality_gap(x, y, np.ones(len(x)), y, False) > 1e-8


def test_weights_equal_repeated_rows_with_a_tie_at_the_smallest_x():
    x, y = sample()
    x[1] = x[0]
    counts = np.arange(len(x)) % 3 + 1
    repeated = convex_regression(x.repeat(counts), y.repeat(counts)).fitted
    for w in (counts, counts / counts.sum(), counts * 1e200):
        assert_allclose(convex_regression(x, y, w).fitted.repeat(counts), repeated, atol=1e-13)


def test_unsorted_rows_come_back_in_their_order():
    x, y = sample(5000)
    order = np.random.default_rng(0).permutation(len(x))
    assert_array_equal(
        convex_regression(x[order], y[order]).fitted, convex_regression(x, y).fitted[order]
    )


@pytest.mark.parametrize(
    ("x_shift", "x_scale", "y_shift", "y_scale"),
    [(1.7e9, 3600, 0, 1), (0, 1, 1e9, 1)]
    + [(0, a, 0, b) for a in (1e-12, 1e12) for b in (1e-12, 1e12)],
)
def test_shifting_and_scaling_the_data_does_the_same_to_the_fit(x_shift, x_scale, y_shift, y_scale):
    x, y = sample()
    moved = convex_regression(x_shift + x_scale * x, y_shift + y_scale * y)
    tolerance = 1e-12 + 4 * np.spacing(float(y_shift))
    expected = convex_regression(x, y).fitted
    assert_allclose((moved.fitted - y_shift) / y_scale, expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("y", "expected"), [([5, 0, 1, 3], [5, 0, 1, 3]), ([0, 2, 1, 3], [1, 1, 1, 3])]
)
def test_a_gap_of_1e_minus_300_gives_the_exact_fit(side, y, expected):
    fit = convex_regression(side * np.array([0, 1e-300, 1, 2]), y)
    assert_allclose(fit.fitted, expected, atol=1e-14)
    assert np.isfinite(fit.predict([-1e20, -1, 0.5, 1e20])).all()


def test_rows_of_zero_weight_do_not_pull_and_get_a_value():
    x, y = sample()
    used = np.ones(len(x), bool)
    used[:5] = used[20:30] = used[-5:] = False
    fit = convex_regression(x, np.where(used, y, 1e30), used)
    assert_array_equal(fit.fitted, convex_regression(x[used], y[used]).predict(x))


def read_only(values):
    values = values.astype(float)
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "convert", [np.array, list, pd.Series, pl.Series, read_only, lambda a: a.repeat(2)[::2]]
)
def test_every_container_gives_the_float64_answer_and_is_unchanged(convert):
    x, y = np.arange(9, dtype=np.float32)[::-1] / 7, np.array([9, 4, 5, 1, 2, 0, 3, 3, 8])
    given_x, given_y = convert(x), convert(y)
    expected = convex_regression(x.astype(float), y.astype(float)).fitted
    assert_array_equal(convex_regression(given_x, given_y).fitted, expected)
    assert_array_equal(given_x, x)
    assert_array_equal(given_y, y)


def test_the_end_pieces_continue():
    assert_allclose(convex_regression([0, 1, 2], [1, 0, 2]).predict([-2, 4]), [3, 6])
    assert convex_regression([0, 1, 2], [1, 0, 2], monotone="increasing").predict([-9]) == 0.5


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([1], [2], [2]),
        ([1, 2], [5, 3], [5, 3]),
        ([1, 2, 3], [0, 3, 0], [1, 1, 1]),
        ([4, 4, 4], [1, 2, 6], [3, 3, 3]),
        ([1, 2, 3, 4], [7, 7, 7, 7], [7, 7, 7, 7]),
    ],
)
def test_tiny_and_degenerate_samples_get_the_exact_fit(x, y, expected):
    assert_allclose(convex_regression(x, y).fitted, expected, atol=1e-14)


def test_noise_free_data_come_back_with_only_their_own_corners():
    x = np.linspace(0, 1, 100_001)
    fit = convex_regression(x, np.exp(x))
    assert_allclose(fit.fitted, np.exp(x), atol=1e-14, rtol=0)
    assert len(fit.knots) == len(x)
    assert convex_regression(x, abs(x - 0.5) + 0.1 * x).knots.tolist() == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("name", "value"),
    [(n, v) for n in ("x", "y", "sample_weight") for v in (np.nan, np.inf)]
    + [("sample_weight", -1)],
)
def test_a_bad_entry_is_named_with_its_first_position(name, value):
    arrays = {key: np.arange(6.0) for key in ("x", "y", "sample_weight")}
    arrays[name][[2, 4]] = value
    with pytest.raises(ValueError, match=f"^{name} .* position 2"):
        convex_regression(**arrays)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": [], "y": []}, "empty"),
        ({"y": [1, 2]}, "each of the 3 rows"),
        ({"x": np.eye(3)}, "single column"),
        ({"y": ["a", "b", "c"]}, "y must hold real numbers"),
        ({"sample_weight": [0, 0, 0]}, "all weights are zero"),
        ({"shape": "round"}, "'convex', 'concave'"),
    ],
)
def test_unusable_arguments_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        convex_regression(**({"x": [1, 2, 3], "y": [1, 2, 3]} | changes))


def test_the_fit_band_and_tests_load_no_heavy_library():
    script = (
        "import sys, riskbounds.estimators.band, riskbounds.estimators.shape_tests;"
        "assert not {'sklearn', 'scipy.stats', 'cvxpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("seed", range(20))
def test_an_increasing_fit_gets_past_a_dense_cluster_at_the_left_end(seed):
    rng = np.random.default_rng(seed)
    x = rng.random(50) ** 30
    y = x + 0.01 * rng.standard_normal(50)
    expected = dense_fit(x, y, np.ones(50), monotone="increasing")
    assert_allclose(convex_regression(x, y, monotone="increasing").fitted, expected, atol=1e-9)
