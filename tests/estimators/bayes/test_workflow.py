"""The options of the prior, and the draws that ArviZ needs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from riskbounds.estimators import BayesianConvexSpline, InputError
from riskbounds.estimators.bayes.pymc import quiet

RNG = np.random.default_rng(0)
X, Z, W = RNG.random(60), RNG.normal(2000, 1, 60), RNG.uniform(1, 4, 60)
NOISE = RNG.normal(0, 0.1, 60)


def fit(X, y, w=None, **options):
    return BayesianConvexSpline(random_state=0, **options).fit(X, y, w)


@pytest.mark.parametrize("monotone", ["increasing", "decreasing"])
@pytest.mark.parametrize(("shape", "sign"), [("convex", 1), ("concave", -1)])
def test_every_draw_is_monotone_whatever_the_data(shape, sign, monotone):
    y = sign * 3 * (X - 0.4) ** 2 + Z + NOISE
    model = fit(np.c_[X, Z], y, shape=shape, monotone=monotone, curve=0)
    rises = np.diff(model.band_.draws.curve) * (1 if monotone == "increasing" else -1)
    assert rises.min() > -1e-11
    assert (sign * np.diff(np.diff(model.values_) / np.diff(model.knots_))).min() > -1e-7


@pytest.mark.parametrize(("monotone", "slope"), [("increasing", 3), ("decreasing", -5)])
@pytest.mark.parametrize(("shape", "sign"), [("convex", 1), ("concave", -1)])
def test_a_direction_that_the_data_clearly_have_changes_little(shape, sign, monotone, slope):
    both, y = np.c_[X, Z], sign * X**2 + slope * X + Z + NOISE
    options = {"shape": shape, "curve": 0, "draws": 2000}
    free, bound = (fit(both, y, W, monotone=m, **options) for m in (None, monotone))
    assert_allclose(bound.predict(both), free.predict(both), rtol=0, atol=0.02)
    assert_allclose(bound.predict_interval(both), free.predict_interval(both), rtol=0, atol=0.04)
    assert_allclose(bound.coef_interval(), free.coef_interval(), atol=0.005)


def test_the_prior_odds_of_a_line_multiply_its_posterior_odds():
    even, keen = (fit(X, 0.3 * X**2 + NOISE, prior_linear=p, draws=4000) for p in (0.5, 0.8))
    odds = [1 / (1 / model.probability_linear_ - 1) for model in (even, keen)]
    assert odds[1] / odds[0] == pytest.approx(4, rel=0.25)
    assert even.band_.linear_under(0.8, 1) == pytest.approx(keen.probability_linear_, abs=0.04)
    with pytest.raises(InputError, match="prior_linear must lie between 0 and 1"):
        fit(X, NOISE, prior_linear=50)


def test_the_groups_for_rows_follow_the_order_weights_and_controls_given():
    y = X**2 + Z + NOISE / np.sqrt(W)
    model = fit(np.c_[X, Z], y, W, curve=0, prior_linear=0.3)
    data = model.to_arviz()
    curve, coef, sigma = (data.posterior[name].values[1, 7] for name in ("curve", "coef", "sigma"))
    mean = np.interp(X, model.knots_, curve) + coef * Z
    sd = sigma * np.sqrt(model.band_.variance(X) * W.mean() / W)
    assert_allclose(data.observed_data["y"].values, y)
    assert_allclose(data.log_likelihood["y"].values[1, 7], stats.norm.logpdf(y, mean, sd), 1e-6)
    assert_allclose(data.posterior_predictive["y"].mean(("chain", "draw")), X**2 + Z, atol=0.1)
    bends = np.diff(np.diff(data.prior["curve"].values) / np.diff(model.knots_))
    assert bends.min() > -1e-5
    assert np.mean(bends.max(axis=-1) < 1e-6) == pytest.approx(0.3, abs=0.04)
    assert_allclose(np.median(data.prior_predictive["y"].values, axis=(0, 1)), y, atol=0.5)
    assert not hasattr(model.to_arviz(False, False), "log_likelihood")


def test_arviz_ranks_the_right_shape_first_and_counts_few_parameters():
    with quiet():
        import arviz

        data = {s: fit(X, X**2 + NOISE, shape=s).to_arviz() for s in ("concave", "convex")}
        table = arviz.compare(data)
    assert table.index[0] == "convex"
    assert 2.5 < table["p_loo" if "p_loo" in table else "p"]["convex"] < 7
