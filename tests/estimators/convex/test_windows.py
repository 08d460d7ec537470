import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls

from riskbounds.estimators import convex_regression
from riskbounds.estimators.convex import windows


@pytest.fixture
def seams(monkeypatch):
    """Windows small enough for a dense oracle; the list of the seams that were sought."""
    found, seam = [], windows._seam
    monkeypatch.setattr(windows, "WINDOW", 50)
    monkeypatch.setattr(windows, "OVERLAP", 40)
    monkeypatch.setattr(windows, "_seam", lambda *fits: found.append(seam(*fits)) or found[-1])
    return found


def dense_fit(x, y, w, monotone):
    ones = np.ones((len(x), 1))
    free = [ones, -ones] if monotone else [ones, -ones, -x[:, None]]
    basis, root = np.hstack([np.maximum(x[:, None] - x[:-1], 0), *free]), np.sqrt(w)
    return basis @ nnls(basis * root[:, None], y * root, maxiter=10**5)[0]


@pytest.mark.parametrize("monotone", [None, "increasing"])
@pytest.mark.parametrize("seed", range(3))
def test_joined_windows_give_the_dense_least_squares_fit(seams, monotone, seed):
    rng = np.random.default_rng(seed)
    x, w = np.sort(rng.random(400)), rng.uniform(0.2, 5, 400)
    y = (x - 0.001) ** 2 + 5e-7 * rng.standard_normal(400)
    fit = convex_regression(x, y, w, monotone=monotone)
    assert len(seams) > 2
    assert None not in seams
    assert_allclose(fit.fitted, dense_fit(x, y, w, monotone), atol=1e-10, rtol=0)


def test_windows_that_share_no_segment_give_way_to_one_solve(seams, monkeypatch):
    monkeypatch.setattr(windows, "OVERLAP", 1)
    rng = np.random.default_rng(0)
    x, w = np.sort(rng.random(400)), np.ones(400)
    y = x**2 + 5e-7 * rng.standard_normal(400)
    fit = convex_regression(x, y, w)
    assert None in seams
    assert_allclose(fit.fitted, dense_fit(x, y, w, None), atol=1e-10, rtol=0)


@pytest.mark.parametrize("sigma", [1e-6, 1e-9, 1e-10, 3e-11])
def test_the_gap_is_at_rounding_level_when_many_points_are_knots(sigma):
    x = np.arange(10**5) / 10**5
    fit = convex_regression(x, x**2 + sigma * np.random.default_rng(0).standard_normal(len(x)))
    assert 2000 < len(fit.knots) < len(x)
    assert fit.optimality_gap < 1e-14
