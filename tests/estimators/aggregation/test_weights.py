import subprocess
import sys

import cvxpy as cp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import minimize_scalar, nnls
from scipy.special import softmax

from riskbounds.estimators import aggregate
from riskbounds.estimators.aggregation.weights import METHODS

KINDS = ("independent", "factors", "duplicates", "collinear", "close", "scales", "signs", "useless")
every_method = pytest.mark.parametrize("method", METHODS)


def problem(seed, kind="independent", n=None, width=None):
    rng = np.random.default_rng(seed)
    n, width = n or rng.choice([1, 2, 5, 30, 150]), width or rng.choice([1, 2, 3, 10, 40, 200])
    truth = rng.normal(size=n)
    errors = rng.normal(size=(n, width))
    if kind == "factors":
        errors = rng.normal(size=(n, 3)) @ rng.normal(size=(3, width)) + 0.05 * errors
    elif kind == "duplicates":
        errors = errors[:, rng.integers(max(width // 3, 1), size=width)]
    elif kind == "collinear":
        errors = rng.normal(size=(n, 4)) @ rng.dirichlet(np.full(4, 0.3), width).T
    elif kind == "close":
        errors = errors[:, :1] + 1e-6 * rng.normal(size=(n, width))
    elif kind == "scales":
        errors *= 10 ** rng.uniform(-1, 3, width)
    elif kind == "signs":
        return np.sign(errors), np.sign(truth)
    elif kind == "useless":
        return 5 + errors, truth
    return truth[:, None] + errors, truth + rng.normal(size=n)


def risks(predictions, y):
    return np.mean((predictions - y[:, None]) ** 2, axis=0)


def objective(predictions, y, weights, nu):
    mixed = np.mean((predictions @ weights - y) ** 2)
    return (1 - nu) * mixed + nu * weights @ risks(predictions, y)


def by_cvxpy(predictions, y, nu):
    errors, weights = predictions - y[:, None], cp.Variable(predictions.shape[1])
    goal = (1 - nu) * cp.sum_squares(errors @ weights) / len(y)
    goal += nu * risks(predictions, y) @ weights
    cp.Problem(cp.Minimize(goal), [weights >= 0, cp.sum(weights) == 1]).solve(
        cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-13, tol_feas=1e-13
    )
    found = np.maximum(weights.value, 0)
    return found / found.sum()


def on_simplex(weights):
    return weights.min() >= 0 and weights.sum() == pytest.approx(1, abs=1e-14)


@pytest.mark.parametrize("kind", KINDS)
def test_convex_has_the_objective_of_non_negative_least_squares(kind):
    for seed in range(100):
        predictions, y = problem(seed, kind)
        # The solution with a row for the sum is the optimum on the simplex, times a constant.
        rows = np.vstack([predictions - y[:, None], np.ones(predictions.shape[1])])
        oracle = nnls(rows, np.eye(len(rows))[-1], maxiter=10_000)[0]
        least = objective(predictions, y, oracle / oracle.sum(), 0)
        fit = aggregate(predictions, y)
        assert on_simplex(fit.weights)
        assert objective(predictions, y, fit.weights, 0) == pytest.approx(least, abs=1e-10)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize(("method", "nu"), [("convex", 0), ("q", 0.5), ("q", 0.05)])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "scales"])
def test_the_objective_is_that_of_cvxpy(kind, method, nu):
    for seed in range(10):
        predictions, y = problem(seed, kind)
        ours = objective(predictions, y, aggregate(predictions, y, method, nu=nu).weights, nu)
        theirs = objective(predictions, y, by_cvxpy(predictions, y, nu), nu)
        assert ours == pytest.approx(theirs, abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_the_tangent_plane_certifies_q_and_matches_the_reported_gap(kind):
    for seed in range(100):
        predictions, y = problem(seed, kind)
        nu = (0.5, 0.1, 0.001)[seed % 3]
        fit, own = aggregate(predictions, y, "q", nu=nu), risks(predictions, y)
        errors = predictions - y[:, None]
        gradient = 2 * (1 - nu) * errors.T @ (errors @ fit.weights) / len(y) + nu * own
        gap = fit.weights @ gradient - gradient.min()
        assert on_simplex(fit.weights)
        assert gap < 1e-10
        assert fit.optimality_gap * own.min() == pytest.approx(gap, abs=1e-10)


def test_the_gap_shows_a_solver_that_stopped_early(monkeypatch):
    monkeypatch.setattr("riskbounds.estimators.aggregation.simplex._descend", lambda *_: None)
    assert aggregate([[0, 2]], [1]).optimality_gap == pytest.approx(4)


@pytest.mark.parametrize("seed", range(10))
def test_the_closed_forms_follow_their_definitions(seed):
    predictions, y = problem(seed, n=30, width=6)
    own, corners = risks(predictions, y), np.eye(6)
    best = corners[own.argmin()]
    assert (aggregate(predictions, y, "select").weights == best).all()
    for temperature in (None, 7.0):
        weights = aggregate(predictions, y, "exponential", temperature=temperature).weights
        assert weights == pytest.approx(softmax(-30 * own / (temperature or 4 * own.min())))
    segments = [
        minimize_scalar(
            lambda t, end=end: objective(predictions, y, best + t * (end - best), 0), bounds=(0, 1)
        ).fun
        for end in corners
    ]
    star = aggregate(predictions, y, "star")
    assert star.risk == pytest.approx(min(segments), abs=1e-9)
    assert np.count_nonzero(star.weights) <= 2


@every_method
@pytest.mark.parametrize("width", [5, 150])
def test_observation_weights_equal_repeated_rows(method, width):
    predictions, y = problem(1, n=300, width=width)
    counts = np.random.default_rng(0).integers(4, size=300)
    weighted = aggregate(predictions, y, method, counts)
    repeated = aggregate(predictions.repeat(counts, axis=0), y.repeat(counts), method)
    assert weighted.weights == pytest.approx(repeated.weights, abs=1e-10)
    errors = weighted.predict(predictions) - y
    assert weighted.risk == pytest.approx(np.average(errors**2, weights=counts))


@every_method
@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e-12, 0), (1e200, 0), (1, 1e9)])
def test_the_weights_ignore_the_unit_and_the_origin(method, scale, shift):
    predictions, y = problem(2, n=40, width=5)
    moved = aggregate(scale * predictions + shift, scale * y + shift, method)
    assert moved.weights == pytest.approx(aggregate(predictions, y, method).weights, abs=1e-6)


@every_method
@pytest.mark.parametrize("kind", ["duplicates", "collinear", "useless"])
def test_weights_sum_to_one_with_more_columns_than_rows(method, kind):
    assert on_simplex(aggregate(*problem(3, kind, n=4, width=300), method).weights)


@pytest.mark.parametrize("temperature", [None, 1.0, 1e-300])
def test_exponential_weights_survive_large_losses(temperature):
    predictions = np.tile([316.0, 400.0, 316.0, 1000.0], (1000, 1))
    fit = aggregate(predictions, np.zeros(1000), "exponential", temperature=temperature)
    assert fit.weights == pytest.approx([0.5, 0, 0.5, 0], abs=1e-12)


@every_method
def test_a_perfect_column_gets_all_the_weight(method):
    fit = aggregate([[0, 1, 2], [1, 2, 3]], [1, 2], method)
    assert (fit.weights.tolist(), fit.risk) == ([0, 1, 0], 0)


def test_a_wild_column_does_not_disturb_the_others():
    predictions, y = problem(4, n=100, width=5)
    fit = aggregate(np.c_[predictions, 1e30 * np.arange(100)], y)
    assert fit.risk <= aggregate(predictions, y).risk + 1e-12


@pytest.mark.parametrize("form", [np.float32, np.asfortranarray, pd.DataFrame, pl.DataFrame, list])
def test_any_container_gives_the_float64_answer(form):
    predictions, y = (np.round(8 * part) for part in problem(5, n=20, width=4))
    expected = aggregate(predictions, y).weights
    predictions.flags.writeable = False
    assert (aggregate(form(predictions), y.astype(int)).weights == expected).all()


@every_method
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_an_entry_that_is_not_finite_is_located(method, bad):
    predictions = np.ones((4, 3))
    predictions[2, 1] = bad
    with pytest.raises(ValueError, match=r"predictions must be finite.*\(2, 1\)"):
        aggregate(predictions, np.ones(4), method, [1, 1, 0, 1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, 2, 3]}, "each of the 2 rows"),
        ({"y": [1, np.nan]}, "y must be finite"),
        ({"sample_weight": [1, -1]}, "position 1"),
        ({"predictions": np.ones((2, 0))}, "shape"),
        ({"predictions": [[1, 1e200], [1, 1]]}, "column 1"),
        ({"method": "best"}, "method must be one of"),
        ({"temperature": 0}, "temperature"),
        ({"nu": 1}, "nu must"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        aggregate(**{"predictions": np.eye(2), "y": [1, 2]} | change)


def test_aggregate_loads_neither_scikit_learn_nor_cvxpy():
    code = "import sys; from riskbounds.estimators import aggregate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "cvxpy", "sympy"} & set(loaded)
