"""Both samplers draw from the posterior that the model defines."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from riskbounds.estimators import BayesianConvexSpline
from riskbounds.estimators.bayes import fit as bayes_fit
from riskbounds.estimators.bayes.diagnostics import diagnose
from riskbounds.estimators.bayes.gibbs import Gibbs
from riskbounds.estimators.bayes.posterior import posterior
from riskbounds.estimators.bayes.prior import (
    ARC_CUT_OFF,
    ARC_MEDIAN,
    KINK_MEDIAN,
    SCALE,
    TILT,
    Prior,
    arc_shapes,
)
from riskbounds.estimators.bayes.pymc import Nuts, quiet

# Ties, and more knots than distinct x, so that the Gram matrix is singular.
X = np.repeat([0, 0.1, 0.15, 0.4, 0.5, 0.55, 0.9, 1], 2)
W = np.linspace(0.5, 1.5, len(X))
KNOTS = np.linspace(0, 1, 14) ** 1.3
ARCS = arc_shapes(KNOTS)[::8]
PRIOR = Prior(np.linspace(2, 0.5, 12 + 8), kinks=12, cut_off=8.0)
PRIOR_FREEDOM, PRIOR_SQUARES = 6, 0.5


def bends(x):
    hinges = np.maximum(x[:, None] - KNOTS[1:-1], 0)
    return np.hstack([hinges, hinges @ ARCS.T])


def active_by_the_definition(rng, size):
    """Which kinks and arcs a bent curve has."""
    clocks = []
    for count, median, cut_off in (12, KINK_MEDIAN, 8), (8, ARC_MEDIAN, ARC_CUT_OFF):
        odds = 1 / (1 / rng.uniform(0, cut_off / (median + cut_off), (size, 1)) - 1)
        clocks.append(rng.exponential(count / (median * odds), (size, count)))
    times = np.hstack(clocks)
    return (times < 1) | (times == times.min(axis=1, keepdims=True))


def line_through(y, at, degree=1):
    return np.polyval(np.polyfit(X, y, degree, w=np.sqrt(W)), at)


def ranks(rng, scale):
    """Draw everything from the prior, and rank it among 9 draws of the sampler."""
    on = active_by_the_definition(rng, 1)[0] & (rng.random() < 0.5)
    tau, tilt = SCALE * abs(rng.standard_cauchy()), rng.normal(0, TILT)
    tilted = np.exp(tilt * np.append(np.arange(1, 13) / 13 - 0.5, np.zeros(8)))
    beta = on * rng.exponential(tau * PRIOR.slab * tilted)
    sigma = np.sqrt(PRIOR_SQUARES / rng.chisquare(PRIOR_FREEDOM))
    y = bends(X) @ beta + sigma * rng.standard_normal(len(X)) / np.sqrt(W)

    p = posterior(X, y, W, KNOTS, ARCS, PRIOR._replace(scale=scale))
    # An inverse-gamma prior on σ² acts as so many more residuals.
    p = p._replace(squares=p.squares + PRIOR_SQUARES, dof=p.dof + PRIOR_FREEDOM)
    chain = Gibbs(p, 1, rng)
    chain.sample(1, 150)
    trace = chain.sample(9, 40)
    curves = p.curves(trace)[0] + line_through(y, KNOTS)
    counts = np.transpose(PRIOR.counts(trace.beta[0, :, 1:])) + rng.random((9, 2))
    drawn = np.column_stack([curves[:, ::4], trace.sigma[0], trace.tau[0], trace.tilt[0], counts])
    true = [*(bends(KNOTS) @ beta)[::4], sigma, tau, tilt, *(PRIOR.counts(beta) + rng.random(2))]
    return np.sum(drawn < true, axis=0)


def calibration_p_value(replicates, scale=SCALE):
    rng = np.random.default_rng(replicates)
    found = np.array([ranks(rng, scale) for _ in range(replicates)]).T
    return len(found) * min(stats.chisquare(np.bincount(r, minlength=10)).pvalue for r in found)


@pytest.mark.parametrize("replicates", [1500, pytest.param(30_000, marks=pytest.mark.slow)])
def test_the_gibbs_sampler_passes_simulation_based_calibration(replicates):
    assert calibration_p_value(replicates) > 0.001


def test_calibration_rejects_a_sampler_with_the_wrong_prior():
    assert calibration_p_value(500, scale=2 * SCALE) < 0.001


@pytest.mark.parametrize("linear", [0.5, 0.1])
def test_with_no_data_the_numbers_of_kinks_and_arcs_follow_their_prior(linear):
    prior, rng = PRIOR._replace(linear=linear), np.random.default_rng(0)
    p = posterior(X, np.sin(9 * X), W, KNOTS, ARCS, prior)
    chains = Gibbs(p._replace(gram=0 * p.gram, pull=0 * p.pull), 4, rng)
    defined = active_by_the_definition(rng, 10_000) & (rng.random((10_000, 1)) > linear)

    def tally(beta):
        kinks, arcs = np.minimum(prior.counts(beta), 3)
        return np.bincount((4 * kinks + arcs).ravel())

    for drawn in chains.sample(2500, 20).beta[..., 1:], prior.draw(10_000, rng):
        assert stats.chi2_contingency([tally(drawn), tally(defined)]).pvalue > 1e-4


@pytest.mark.parametrize(("end", "tilt"), [(0, 0.3), (-1, -0.3), (0, -0.3)])
def test_a_monotone_posterior_is_the_free_one_less_the_draws_that_turn(end, tilt):
    y, rng = (X - 0.5) ** 2 + tilt * X + 0.3 * np.sin(np.arange(16) ** 2), np.random.default_rng(0)
    found = []
    for flat_end, degree, draws in (None, 1, 25_000), (end, 0, 2500):
        p = posterior(X, y, W, KNOTS, ARCS, PRIOR, flat_end)
        trace = Gibbs(p, 4, rng).sample(draws, 4)
        curves = p.curves(trace) + line_through(y, KNOTS, degree)
        rising = np.diff(curves)[..., end] * (1 if end == 0 else -1) >= 0
        assert rising.all() == (flat_end is not None)
        kept = np.dstack([curves[..., ::4], trace.sigma, ~trace.beta[..., 1:].any(axis=-1)])[rising]
        found.append([part.mean(axis=0) for part in np.array_split(kept, 40)])
    assert stats.ttest_ind(*found, equal_var=False).pvalue.min() > 1e-4


def test_the_chains_mix_where_the_data_press_the_end_slope_against_zero():
    x = np.linspace(0, 1, 30_000)
    y = 4 * (x - 0.3) ** 2 + 0.3 * np.random.default_rng(0).standard_normal(len(x))
    fit = BayesianConvexSpline(monotone="increasing", random_state=0).fit(x, y)
    assert fit.diagnostics_["thinning"] <= 24


def test_the_sufficient_statistics_give_the_residual_sum_of_squares():
    rng = np.random.default_rng(0)
    y, beta = rng.standard_normal(len(X)), np.append(0, rng.random(len(PRIOR.slab)))
    p = posterior(X, y, W, KNOTS, ARCS, PRIOR)
    rest = y - bends(X) @ beta[1:]
    direct = W @ (rest - line_through(rest, X)) ** 2
    assert p.squares - 2 * p.pull @ beta + beta @ p.gram @ beta == pytest.approx(direct, rel=1e-10)


def test_the_diagnostics_are_those_of_arviz():
    with quiet():
        import arviz
    draws = np.random.default_rng(0).standard_normal((4, 500, 4))
    for t in range(1, 500):
        draws[:, t, 1] += 0.8 * draws[:, t - 1, 1]
    draws[0, :, 2] *= 2
    draws[1, :, 3] += 0.3
    for column, r_hat, size in zip(np.moveaxis(draws, -1, 0), *diagnose(draws), strict=True):
        assert r_hat == pytest.approx(float(arviz.rhat(column)), abs=1e-4)
        assert size == pytest.approx(float(arviz.ess(column)), rel=0.02)


def test_a_sampler_that_does_not_converge_fails_loudly(monkeypatch):
    class Stuck(Gibbs):
        def sample(self, draws, thinning):
            trace = super().sample(draws, 1)
            trace.sigma[0] *= 2
            return trace

    monkeypatch.setattr(bayes_fit, "Gibbs", Stuck)
    with pytest.raises(
        ValueError, match=r"must reach R-hat ≤ 1\.01 .* but stopped at 1\.\d"
    ) as caught:
        BayesianConvexSpline(random_state=0).fit(X, np.sin(9 * X))
    sigma = caught.value.draws.posterior["sigma"].values.mean(axis=1)
    assert sigma[0] > 1.5 * sigma[1:].max()


BOTH_SAMPLERS = """
import sys
import numpy as np
from riskbounds.estimators import BayesianConvexSpline

x = np.repeat(np.arange(5.0), 4)
y = -0.15 * x**2 + np.sin(np.arange(20) ** 2)
options = {"monotone": sys.argv[2] or None, "prior_linear": 0.7}
gibbs = BayesianConvexSpline("concave", random_state=0, draws=5000, **options).fit(x, y, 1 + x)
assert not {"pymc", "arviz", "xarray", "pytensor"} & set(sys.modules)
nuts = BayesianConvexSpline("concave", "pymc", random_state=0, **options).fit(x, y, 1 + x)
found = []
for data in (gibbs.idata_, nuts.idata_):
    curve, sigma = data.posterior["curve"].values, data.posterior["sigma"].values
    straight = (data.sample_stats["active_knots"] + data.sample_stats["active_arcs"]).values == 0
    found.append(np.dstack([curve, sigma, straight]))
np.savez(sys.argv[1], *found, knots=nuts.knots_)
"""


@pytest.mark.slow
@pytest.mark.parametrize("monotone", ["decreasing", ""])
def test_pymc_agrees_with_the_gibbs_sampler_and_says_nothing(tmp_path, monotone):
    file = tmp_path / "draws.npz"
    run = subprocess.run(
        [sys.executable, "-c", BOTH_SAMPLERS, file, monotone], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    saved = np.load(file)
    gibbs, nuts = saved["arr_0"], saved["arr_1"]
    assert 0.05 < gibbs[..., -1].mean() < 0.95  # Both the spike and the slab matter.
    slopes = np.diff(nuts[..., :-2]) / np.diff(saved["knots"])
    assert np.diff(slopes).max() < 1e-9
    centre = np.median(gibbs, axis=(0, 1))
    for statistic in (lambda d: d, lambda d: abs(d - centre)):
        a, b = (statistic(d).reshape(40, -1, d.shape[-1]).mean(axis=1) for d in (gibbs, nuts))
        assert stats.ttest_ind(a, b, equal_var=False).pvalue.min() > 0.001 / len(centre)


def test_pymc_has_the_same_prior_and_samples_monotone_curves():
    fit = BayesianConvexSpline(monotone="decreasing", prior_linear=0.3, random_state=0)
    spline, rng = fit.fit(X, np.sin(9 * X)).band_.spline, np.random.default_rng(0)
    with quiet():
        import pymc

        model = fit.pymc_model()
        free = pymc.do(model, {"end_slope": 0.0})["beta"]
        theirs = pymc.draw(free, 2000, random_seed=0, mode="FAST_COMPILE")
    ours = spline.posterior.prior.draw(2000, rng)
    for statistic in (np.count_nonzero, np.sum):
        assert stats.ks_2samp(statistic(ours, axis=1), statistic(theirs, axis=1)).pvalue > 0.001
    curves = spline.posterior.curves(Nuts(spline, 1, rng, 1).sample(20, 1))
    assert np.diff(spline.line + spline.unit * curves).max() < 1e-9


def test_the_prior_joins_a_users_own_pymc_model():
    x = np.linspace(10, 20, 40)
    fit = BayesianConvexSpline(random_state=0).fit(x, (x - 14) ** 2 + np.sin(x**3))
    with quiet():
        import pymc

        with pymc.Model() as model:
            at_x = fit.pymc_curve(x)
        values = {model["line"]: np.array([1.0, 2.0]), model["tau_quantile"]: 0.8}
        values[model["tilt"]] = 0.0
        values[model["rate_quantile"]] = np.array([0.9, 0.9])
        values[model["clock"]] = np.linspace(0.01, 1, len(fit.band_.spline.posterior.prior.slab))
        curve, found = (v.eval(values, mode="FAST_COMPILE") for v in (model["curve"], at_x))
    assert found == pytest.approx(np.interp(x, fit.knots_, curve))
    bends = np.diff(np.diff(curve) / np.diff(fit.knots_))
    assert bends.min() > -1e-9
    assert bends.max() > 0.1
