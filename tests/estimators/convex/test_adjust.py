import tracemalloc
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls

from riskbounds.estimators import ConvexRegression, InputError, convex_regression
from riskbounds.estimators.core.errors import NoInterval


def dense_fit(x, y, w, Z, shape, monotone):
    """Non-negative least squares on hinges, with the free columns projected out."""
    sign, places, root = 1 if shape == "convex" else -1, np.unique(x), np.sqrt(w)[:, None]
    free = np.column_stack([np.ones(len(x)), Z, *([] if monotone else [x])]) * root
    rightwards = monotone is None or (monotone == "increasing") == (sign > 0)
    corners = places[:-1] if rightwards else places[1:]
    hinges = sign * np.maximum((x[:, None] - corners) * (1 if rightwards else -1), 0) * root
    hinges = hinges[:, 0 if monotone else 1 :]
    basis = np.linalg.qr(free)[0]
    rest, hinges = (a - basis @ (basis.T @ a) for a in (y * root[:, 0], hinges))
    return y - (rest - hinges @ nnls(hinges, rest, maxiter=10_000)[0]) / root[:, 0]


@pytest.mark.parametrize("monotone", [None, "increasing", "decreasing"])
@pytest.mark.parametrize("shape", ["convex", "concave"])
def test_the_fit_is_that_of_dense_non_negative_least_squares(shape, monotone):
    rng = np.random.default_rng(0)
    for _ in range(40):
        n, p = rng.integers(12, 150), rng.integers(1, 5)
        x, w = rng.random(n).round(rng.choice([1, 2, 9])), rng.exponential(size=n)
        Z = rng.standard_normal((n, p)) + rng.normal(0, 3, p) * np.sin(4 * x)[:, None]
        y = rng.normal(0, 5) * (x - rng.random()) ** 2 + Z @ rng.standard_normal(p)
        y += rng.normal(0, 10 ** rng.uniform(-3, 0), n)
        fit = convex_regression(x, y, w, shape, monotone, controls=Z)
        assert_allclose(fit.fitted, dense_fit(x, y, w, Z, shape, monotone), rtol=0, atol=1e-9)
        assert_allclose(fit.predict(x) + Z @ fit.coef, fit.fitted, atol=1e-10)
        assert fit.optimality_gap < 1e-12


def shops(n=300):
    rng = np.random.default_rng(0)
    table = {"size": rng.random(n), "area": rng.choice(["west", "east", "north"], n)}
    table["year"] = 1.7e9 + rng.integers(0, 100, n)
    y = table["size"] ** 2 + (table["area"] == "west") + 0.01 * (table["year"] - 1.7e9)
    return table, rng.normal(y, 0.1)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_text_stands_for_an_indicator_of_each_level_but_the_first(frame):
    table, y = shops()
    Z = np.column_stack([table["area"] == "north", table["area"] == "west", table["year"] - 1.7e9])
    model = ConvexRegression(curve="size").fit(frame(table), y)
    by_hand = convex_regression(table["size"], y, controls=Z)
    assert model.coef_names_ == ["area=north", "area=west", "year"]
    assert_allclose(model.coef_, by_hand.coef, rtol=1e-8)
    assert_allclose(model.predict(frame(table)), by_hand.fitted, atol=1e-7)
    with pytest.raises(InputError, match=r'"area" must hold the levels .* holds "south"'):
        model.predict(frame({"size": [0.5], "area": ["south"], "year": [1.7e9]}))


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (lambda t: 3 - 2 * t["size"], "collinear with x"),
        (lambda t: 0 * t["size"] + 7, "is constant"),
        (lambda t: t["size"] + (t["area"] == "west"), 'collinear with "area=west"'),
        (lambda t: t["size"] ** 2, "convex or concave function of x"),
        (lambda t: ["same"] * 300, "must vary"),
        (lambda t: np.where(t["size"] > 0.5, np.nan, 1), "must be finite"),
    ],
)
def test_a_control_without_an_effect_of_its_own_is_named(extra, words):
    table, y = shops()
    with pytest.raises(InputError, match=f'control "extra" .*{words}'):
        ConvexRegression(curve=0).fit(pd.DataFrame(table | {"extra": extra(table)}), y)


def test_hundreds_of_levels_take_no_memory_for_each_row():
    rng = np.random.default_rng(0)
    x, codes, effects = rng.random(60_000), rng.integers(400, size=60_000), rng.normal(0, 1, 400)
    X = pd.DataFrame({"x": x, "town": pd.Categorical(codes)})
    y = rng.normal(x**2 + effects[codes], 0.1)
    ConvexRegression(curve=0).fit(X[:2000], y[:2000]).coef_interval()  # Compiles.
    tracemalloc.start()
    found = ConvexRegression(curve=0).fit(X, y).coef_interval()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60_000 * 400 * 8 / 5
    assert_allclose(found[:, 0], effects[1:] - effects[0], atol=0.06)


@pytest.mark.parametrize("level", ["a first level", "the last level"])
@pytest.mark.parametrize("offset", [-5, 5])
def test_the_only_row_of_a_level_at_an_end_leaves_the_curve_as_it_is(level, offset):
    table, y = shops()
    without = ConvexRegression(curve=0).fit(pd.DataFrame(table), y)
    row = pd.DataFrame({"size": [1.01], "area": [level], "year": [1.7e9]})
    model = ConvexRegression(curve=0).fit(pd.concat([pd.DataFrame(table), row]), [*y, offset])
    every = pd.DataFrame(table)
    assert_allclose(model.predict(every), without.predict(every), atol=1e-6)
    assert_allclose(model.slope([1.005])[0, 0], without.slope([1.005])[0, 0], rtol=1e-4)
    assert_allclose(model.predict(row), offset, atol=1e-6)
    assert np.diff(model.coef_interval()[:, 1:]).max() < 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [7, 150])
def test_rows_that_weigh_next_to_nothing_leave_finite_intervals(n):
    rng, checked = np.random.default_rng(0), 0
    for _ in range(40):
        X = np.column_stack([rng.lognormal(0, 2, n), rng.normal(size=n)])
        w = 10.0 ** rng.uniform(-9, 9, n) if n < 10 else np.where(rng.random(n) < 0.6, 1e-30, 1)
        model = ConvexRegression(curve=0).fit(X, rng.normal(X[:, 0] ** 2, 0.1), w)
        with suppress(NoInterval):
            assert np.isfinite(model.predict_interval(X)).all()
            checked += 1
    assert checked >= 10
