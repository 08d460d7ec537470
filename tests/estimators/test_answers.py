"""Intervals for coefficients, slopes, optima and new rows.

`pytest -m slow -s` on this file prints the manual's table.
"""

import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.signal import lfilter
from sklearn.utils.estimator_checks import check_estimator

from riskbounds.estimators import BayesianConvexSpline, ConvexRegression, InputError, NoInterval

MODELS = (ConvexRegression, BayesianConvexSpline)
AT = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
# The curve, its slope and its minimiser.
TRUTHS = {
    "parabola": (lambda x: 3 * (x - 0.4) ** 2, lambda x: 6 * (x - 0.4), 0.4),
    "exponential": (lambda x: np.exp(-5 * x) + x, lambda x: 1 - 5 * np.exp(-5 * x), np.log(5) / 5),
    "kink": (lambda x: abs(x - 0.6), lambda x: np.sign(x - 0.6), 0.6),
}
SUBJECTS = np.arange(200) % 40
NOISES = {
    "Equal": lambda rng, X: rng.normal(0, 0.1, 200),
    "Growing fivefold": lambda rng, X: rng.normal(0, 0.1 * (1 + 4 * X[:, 0]) / 3),
    "Twice as large where a control is 1": lambda rng, X: rng.normal(0, 0.08 * (1 + X[:, 2])),
    "AR(1), ρ = 0.5": lambda rng, X: lfilter([0.087], [1, -0.5], rng.standard_normal(200)),
    "40 groups": lambda rng, X: rng.normal(rng.normal(0, 0.07, 40)[SUBJECTS], 0.07),
}


def seeded(model, rng, **options):
    return model(**options, **({"random_state": rng} if model is BayesianConvexSpline else {}))


def design(rng):
    """x; a control that bends with it; and one of 0 or 1, which is the same for a subject."""
    x = np.sort(rng.random(200))
    return np.column_stack([x, rng.normal(np.sin(5 * x), 0.5), SUBJECTS < 12])


def hits(model, truth, noise, replicates, rng):
    """For each replicate, the share covered: of β, the mean, the slopes, the optimum, new rows."""
    curve, slope, lowest = TRUTHS[truth]
    beta, found = np.array([0.5, -0.3]), []
    for _ in range(replicates):
        X, new = design(rng), design(rng)
        y, mean = (curve(rows[:, 0]) + rows[:, 1:] @ beta for rows in (X, new))
        fit = seeded(model, rng, curve=0)
        fit.fit(X, y + NOISES[noise](rng, X), groups=SUBJECTS if "groups" in noise else None)
        pairs = [
            (fit.coef_interval()[:, 1:], beta),
            (fit.predict_interval(new), mean),
            (fit.slope(AT)[:, 1:], slope(AT)),
            (np.array([fit.optimum()[1:]]), lowest),
            (fit.predict_interval(new, kind="observation"), mean + NOISES[noise](rng, new)),
        ]
        found.append([np.mean((ends[:, 0] <= v) & (v <= ends[:, 1])) for ends, v in pairs])
    return np.array(found)


def check(found, doubt):
    assert (found.mean(axis=0) + stats.norm.isf(doubt) * stats.sem(found) >= 0.92).all()


@pytest.mark.parametrize(("model", "replicates"), list(zip(MODELS, (100, 30), strict=True)))
def test_every_kind_of_interval_covers_under_growing_noise(model, replicates):
    check(hits(model, "parabola", "Growing fivefold", replicates, np.random.default_rng(0)), 0.001)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "replicates"), list(zip(MODELS, (300, 100), strict=True)))
@pytest.mark.parametrize("noise", NOISES)
def test_every_kind_of_interval_covers(noise, model, replicates):
    rng = np.random.default_rng(zlib.crc32(noise.encode()))
    found = np.vstack([hits(model, truth, noise, replicates, rng) for truth in TRUTHS])
    cells = " | ".join(f"{100 * share:.1f}" for share in found.mean(axis=0))
    print(f"\n| {noise} | {model.__name__} | {cells} |", flush=True)  # noqa: T201
    check(found, 0.025)


@pytest.mark.parametrize("model", MODELS)
def test_about_a_line_the_intervals_are_about_those_of_ordinary_least_squares(model):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 3)) + np.array([0, 50, 0])
    y = rng.normal(X @ [1, 2, 3], 0.5)
    A = np.column_stack([np.ones(2000), X])
    coef, squares = np.linalg.lstsq(A, y)[:2]
    half = 1.96 * np.sqrt(squares / 1996 * np.diag(np.linalg.inv(A.T @ A)))[2:]
    fit = seeded(model, rng, curve=0).fit(X, y)
    estimate, low, high = fit.coef_interval().T
    assert (abs(estimate - coef[2:]) < half / 10).all()
    assert_allclose((high - low) / 2, half, rtol=0.08)
    new = np.diff(fit.predict_interval(X[:50], kind="observation")) / 2
    assert_allclose(new, 1.96 * 0.5, rtol=0.08)


@pytest.mark.parametrize("model", MODELS)
def test_the_optimum_is_where_the_curve_has_the_slope_asked_for(model):
    rng, x = np.random.default_rng(0), np.linspace(0, 10, 400)
    fit = seeded(model, rng, shape="concave").fit(x, rng.normal(8 * x - x**2, 0.5))
    for slope, truth in [(0, 4), (4, 2), (-6, 7), (1000, 0), (-1000, 10)]:
        estimate, low, high = fit.optimum(slope, level=0.99)
        assert low <= truth <= high < low + 2.5
        assert estimate == x[np.argmax(fit.predict(x) - slope * x)] or model is not MODELS[0]
    assert_allclose(fit.slope([3.03])[0, 0], np.diff(fit.predict([3.03, 3.030001])) * 1e6, 1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_what_cannot_be_answered_is_refused(model):
    fit = model().fit([1, 1, 1], [1, 2, 4])
    for question in (lambda: fit.slope([1]), fit.optimum):
        with pytest.raises(NoInterval, match="one value of x"):
            question()
    with pytest.raises(InputError, match="kind must be"):
        fit.predict_interval([1], kind="row")
    with pytest.raises(InputError, match="position or name of one of X's 2 columns"):
        model(curve="dose").fit(np.eye(2), [1, 2])


@pytest.mark.parametrize("model", MODELS)
def test_with_a_column_for_the_curve_it_passes_scikit_learns_checks(model):
    check_estimator(model(curve=0), on_skip=None)
