"""Fits and scores against dense linear algebra and rational arithmetic."""

import math
from itertools import product

import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from numpy.testing import assert_allclose

from riskbounds.estimators import PiecewisePolynomial
from riskbounds.estimators.piecewise.least_squares import CAUTION

SHAPES = [(1, 0, 7), (1, 1, 5), (1, 4, 3), (2, 0, 4), (2, 2, 3), (3, 1, 2), (3, 3, 1)]


def powers(d, r):
    return np.array([p for p in product(range(r + 1), repeat=d) if sum(p) <= r])


def monomials(X, r):
    return np.prod(X[:, None, :] ** powers(X.shape[1], r), axis=2)


def dense(X, r, m):
    """The textbook design matrix on the unit cube: each cube's indicator times its monomials."""
    index = np.clip(np.floor(X * m), 0, m - 1).astype(int)
    indicators = np.eye(m ** X.shape[1])[np.ravel_multi_index(index.T, [m] * X.shape[1])]
    local = monomials(X * m - index - 0.5, r)
    return (indicators[:, :, None] * local[:, None, :]).reshape(len(X), -1)


def dense_projection(X, y, fresh, r, m):
    d = X.shape[1]
    total = powers(d, r)[:, None] + powers(d, r)
    gram = np.prod((total % 2 == 0) * 0.5**total / (total + 1), axis=2)
    gram = np.kron(np.eye(m**d), gram) / m**d
    return dense(fresh, r, m) @ np.linalg.solve(gram, dense(X, r, m).T @ y / len(y))


@pytest.mark.parametrize(("d", "r", "m"), SHAPES)
@pytest.mark.parametrize("ordered", [False, True])
def test_both_methods_match_dense_linear_algebra(rng, sample, d, r, m, ordered):
    X, y = sample(1500, d)
    X = X[X[:, 0].argsort()] if ordered else X
    fresh, w = rng.random((300, d)), rng.uniform(0.5, 2, len(y))
    model = PiecewisePolynomial(r, m, box=(0, 1))
    for weights in (None, w):
        root = np.ones(len(y)) if weights is None else np.sqrt(w)
        expected = dense(fresh, r, m) @ np.linalg.lstsq(dense(X, r, m) * root[:, None], y * root)[0]
        assert_allclose(model.fit(X, y, weights).predict(fresh), expected, rtol=0, atol=1e-10)
    found = PiecewisePolynomial(r, m, "projection").fit(X, y).predict(fresh)
    assert_allclose(found, dense_projection(X, y, fresh, r, m), rtol=0, atol=1e-10)


@pytest.mark.parametrize(("d", "r"), list(product((1, 2, 3), (0, 1, 2, 3))))
@pytest.mark.parametrize("cells", [1, 3, 11, "auto"])
def test_polynomials_are_reproduced_even_in_empty_cells_and_beyond_the_box(rng, d, r, cells):
    X, fresh = rng.exponential(size=(150, d)), rng.uniform(-1, 6, (200, d))
    coefficients = rng.standard_normal(math.comb(d + r, r))
    model = PiecewisePolynomial(r, cells).fit(X, monomials(X, r) @ coefficients)
    expected = monomials(fresh, r) @ coefficients
    assert_allclose(model.predict(fresh), expected, rtol=0, atol=1e-8 * abs(expected).max())


def test_the_score_is_built_from_refits_without_each_row(rng, sample):
    X, y = sample(90, 1)
    w, design = rng.uniform(0.5, 2, 90), dense(X, 1, 3)

    def fitted(weights):
        root = np.sqrt(weights)
        return design @ np.linalg.lstsq(design * root[:, None], y * root)[0]

    held_out = [fitted(w * (np.arange(90) != i))[i] for i in range(90)]
    outside, inside = (np.average((y - f) ** 2, weights=w) for f in (held_out, fitted(w)))
    scores = PiecewisePolynomial(box=(0, 1)).fit(X, y, w).cv_scores_
    assert scores[3] == pytest.approx(outside + CAUTION * (outside - inside))


def test_the_projections_score_is_built_from_refits_without_each_row(sample):
    X, y = sample(60, 1)
    others = ~np.eye(60, dtype=bool)
    held_out = [dense_projection(X[rest], y[rest], X[~rest], 1, 3)[0] for rest in others]
    fit = dense_projection(X, y, (np.arange(30_000)[:, None] + 0.5) / 30_000, 1, 3)
    scores = PiecewisePolynomial(method="projection").fit(X, y).cv_scores_
    assert scores[3] == pytest.approx(np.mean(fit**2) - 2 * np.mean(y * held_out))


def exact_fit(X, y, w, r):
    """Least squares from the normal equations in rational arithmetic."""
    rational = np.vectorize(lambda value: fmpq(*float(value).as_integer_ratio()), otypes=[object])
    A = np.prod(rational(X)[:, None, :] ** powers(X.shape[1], r).astype(object), axis=2)
    plain, weighted = fmpq_mat(A.tolist()), fmpq_mat((A.T * rational(w)).tolist())
    solution = (weighted * plain).solve(weighted * fmpq_mat(rational(y[:, None]).tolist()))
    return np.array([float(value) for value in (plain * solution).entries()])


@pytest.mark.parametrize("cells", [1, 3])
@pytest.mark.parametrize(
    ("r", "design"),
    [
        (3, lambda rng: np.r_[rng.random(100), 300][:, None]),
        (5, lambda rng: np.r_[rng.random(100), -1e7, 1e4][:, None]),
        (8, lambda rng: rng.lognormal(0, 2, (150, 1))),
        (4, lambda rng: np.repeat([0, 0.01, 0.1, 1, 1000], 3)[:, None]),
        (2, lambda rng: np.r_[rng.random((100, 2)), [[300, 500]]]),
        (3, lambda rng: rng.lognormal(0, 2, (150, 2))),
    ],
    ids=["outlier", "outliers", "log-normal", "doses", "outlier in a plane", "skewed plane"],
)
def test_rows_that_determine_a_cells_polynomial_get_least_squares(rng, r, design, cells):
    X = design(rng)
    y = np.sin(3 * np.arctan(X.sum(axis=1))) + 0.1 * rng.standard_normal(len(X))
    w = rng.uniform(0.5, 2, len(X))
    fitted = PiecewisePolynomial(r, cells).fit(X, y, w).predict(X)
    index = np.minimum((X - X.min(axis=0)) / np.ptp(X, axis=0) * cells // 1, cells - 1)
    rows = (index == np.median(index, axis=0)).all(axis=1)
    if len(np.unique(X[rows], axis=0)) < len(powers(X.shape[1], r)):
        r = len(np.unique(X[rows])) - 1
    assert_allclose(fitted[rows], exact_fit(X[rows], y[rows], w[rows], r), rtol=0, atol=1e-7)


def test_a_cubic_with_one_far_row_is_found_everywhere_and_in_the_coefficients():
    x, fresh = np.r_[np.linspace(0, 1, 100), 300][:, None], np.array([[-5.0], [0.5], [150], [400]])
    cubic = np.polynomial.Polynomial([1, -2, 0.5, 3])
    model = PiecewisePolynomial(3, 1).fit(x, cubic(x[:, 0]))
    assert_allclose(model.predict(fresh), cubic(fresh[:, 0]), rtol=1e-5)
    assert model.coef_[0, 0] == pytest.approx(cubic.integ()(300) / 300)
