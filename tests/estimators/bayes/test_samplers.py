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
from riskbounds.estimators.bayes.posterior import SCALE, TILT, posterior
from riskbounds.estimators.bayes.pymc import Nuts, quiet

# Ties, and more knots than distinct x, so that the Gram matrix is singular.
X = np.repeat([0, 0.1, 0.15, 0.4, 0.5, 0.55, 0.9, 1], 2)
W = np.linspace(0.5, 1.5, len(X))
KNOTS = np.linspace(0, 1, 14) ** 1.3
SLAB = np.linspace(2, 0.5, len(KNOTS))
MOST_ACTIVE, PRIOR_FREEDOM, PRIOR_SQUARES = 8.0, 6, 0.5


def hinges(x):
    return np.maximum(x[:, None] - KNOTS, 0)


def line_through(y, at, degree=1):
    return np.polyval(np.polyfit(X, y, degree, w=np.sqrt(W)), at)


def ranks(rng, scale):
    """Draw everything from the prior, and rank it among 9 draws of the sampler."""
    on = rng.random(12) < stats.loguniform.rvs(1, MOST_ACTIVE, random_state=rng) / 12
    on[rng.integers(12)] |= not on.any()
    on &= rng.random() < 0.5
    tau, tilt = SCALE * abs(rng.standard_cauchy()), rng.normal(0, TILT)
    beta = rng.exponential(tau * SLAB * np.exp(tilt * np.linspace(-0.5, 0.5, len(KNOTS))))
    beta *= np.pad(on, 1)
    sigma = np.sqrt(PRIOR_SQUARES / rng.chisquare(PRIOR_FREEDOM))
    y = hinges(X) @ beta + sigma * rng.standard_normal(len(X)) / np.sqrt(W)

    p = posterior(X, y, W, KNOTS, SLAB, MOST_ACTIVE)
    # An inverse-gamma prior on σ² acts as so many more residuals.
    p = p._replace(squares=p.squares + PRIOR_SQUARES, dof=p.dof + PRIOR_FREEDOM, scale=scale)
    chain = Gibbs(p, 1, rng)
    chain.sample(1, 150)
    trace = chain.sample(9, 40)
    curves = p.curves(trace)[0] + line_through(y, KNOTS)
    active = np.count_nonzero(trace.beta[0], axis=1) + rng.random(9)
    drawn = np.column_stack([curves[:, ::4], trace.sigma[0], trace.tau[0], trace.tilt[0], active])
    true = [*(hinges(KNOTS) @ beta)[::4], sigma, tau, tilt, np.count_nonzero(beta) + rng.random()]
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


@pytest.mark.parametrize("prior_linear", [0.5, 0.1])
def test_with_no_data_the_number_of_knots_follows_its_prior(prior_linear):
    p = posterior(X, np.sin(9 * X), W, KNOTS, SLAB, MOST_ACTIVE)
    p = p._replace(gram=0 * p.gram, pull=0 * p.pull, prior_linear=prior_linear)
    active = np.count_nonzero(Gibbs(p, 4, np.random.default_rng(0)).sample(5000, 20).beta, axis=-1)
    counts = stats.loguniform.ppf(np.linspace(0, 1, 20_001)[1::2], 1, MOST_ACTIVE)
    bent = stats.binom.pmf(np.arange(13), 12, counts[:, None] / 12).mean(axis=0)
    expected = np.append(prior_linear, (1 - prior_linear) * np.append(bent[:2].sum(), bent[2:]))
    found = np.bincount(active.ravel(), minlength=13) / active.size
    assert np.all(abs(found - expected) < 5 * np.sqrt(expected / active.size))


@pytest.mark.parametrize(("end", "tilt"), [(0, 0.3), (-1, -0.3), (0, -0.3)])
def test_a_monotone_posterior_is_the_free_one_less_the_draws_that_turn(end, tilt):
    y, rng = (X - 0.5) ** 2 + tilt * X + 0.3 * np.sin(np.arange(16) ** 2), np.random.default_rng(0)
    found = []
    for flat_end, degree, draws in (None, 1, 25_000), (end, 0, 2500):
        p = posterior(X, y, W, KNOTS, SLAB, MOST_ACTIVE, flat_end)
        trace = Gibbs(p, 4, rng).sample(draws, 4)
        curves = p.curves(trace) + line_through(y, KNOTS, degree)
        rising = np.diff(curves)[..., end] * (1 if end == 0 else -1) >= 0
        assert rising.all() == (flat_end is not None)
        kept = np.dstack([curves[..., ::4], trace.sigma, trace.active == 0])[rising]
        found.append([part.mean(axis=0) for part in np.array_split(kept, 40)])
    assert stats.ttest_ind(*found, equal_var=False).pvalue.min() > 1e-4


def test_the_sufficient_statistics_give_the_residual_sum_of_squares():
    rng = np.random.default_rng(0)
    y, beta = rng.standard_normal(len(X)), np.pad(rng.random(len(KNOTS) - 2), 1)
    p = posterior(X, y, W, KNOTS, SLAB, MOST_ACTIVE)
    rest = y - hinges(X) @ beta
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
    straight = data.sample_stats["active_knots"].values == 0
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
    ours = spline.posterior.prior_draws(2000, rng)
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
        values[model["count_quantile"]] = 0.9
        values[model["height"]] = np.linspace(5, 0, len(fit.knots_) - 2)
        curve, found = (v.eval(values, mode="FAST_COMPILE") for v in (model["curve"], at_x))
    assert found == pytest.approx(np.interp(x, fit.knots_, curve))
    bends = np.diff(np.diff(curve) / np.diff(fit.knots_))
    assert bends.min() > -1e-9
    assert bends.max() > 0.1
