"""The spline as a PyMC model, and its posterior by PyMC's NUTS.

The prior has no discrete variable here. A bend is active if its clock rings before a deadline:
time 1, or the second ring if that is later. Given that, the chance of ringing as early as it did is
uniform, so minus its logarithm is the exponential coefficient, and is 0 at the deadline. τ is 0
below a quantile. So the density is continuous, any gradient sampler applies, and β can be 0.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from riskbounds.estimators.bayes.posterior import Posterior, Trace
from riskbounds.estimators.bayes.prior import TILT
from riskbounds.estimators.bayes.spline import Spline
from riskbounds.estimators.core.inputs import Floats

NEVER = 1e30  # The second ring of a lone clock. Infinity would spoil the gradient.


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back what PyMC, PyTensor and ArviZ say about themselves. Our own checks judge a run."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.ERROR))
    try:
        with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)


def spline_model(spline: Spline) -> Any:
    """The whole model, on sufficient statistics. `curve` and `sigma` are in the user's units."""
    pm, p = _pymc(), spline.posterior
    with pm.Model(coords={"knot": spline.knots}) as model:
        beta = _coefficients(p)
        log_sigma = pm.Flat("log_sigma")
        sigma = pm.math.exp(log_sigma)
        rss = p.squares + pm.math.dot(beta, pm.math.dot(p.gram, beta) - 2 * p.pull)
        pm.Potential("likelihood", -p.dof * log_sigma - rss / (2 * sigma**2))
        _curve(spline, beta, sigma * pm.Normal("line", shape=2))
        pm.Deterministic("sigma", spline.noise_unit * sigma)
    return model


def spline_prior(spline: Spline, x: Floats) -> Any:
    """Add the curve's prior alone to the open PyMC model, and return the curve at x."""
    pm, knots = _pymc(), spline.knots
    pm.modelcontext(None).add_coord("knot", knots)
    curve = _curve(spline, _coefficients(spline.posterior), pm.Flat("line", shape=2))
    piece = np.searchsorted(knots, x).clip(1, len(knots) - 1) - 1
    share = (x - knots[piece]) / np.diff(knots)[piece]
    return curve[piece] * (1 - share) + curve[piece + 1] * share


def _coefficients(p: Posterior) -> Any:
    pm, prior = _pymc(), p.prior
    share = (pm.Uniform("tau_quantile", 0, 1) - prior.linear) / (1 - prior.linear)
    tau = pm.Deterministic("tau", prior.scale * pm.math.tan(np.pi / 2 * pm.math.maximum(share, 0)))
    slab = tau * prior.slab * pm.math.exp(pm.Normal("tilt", 0, TILT) * prior.ranks)
    beta = [np.zeros(1) if p.flat_end is None else pm.HalfFlat("end_slope")[None]]
    if prior.kinks:
        rates = prior.rates(pm.Uniform("rate_quantile", 0, 1, shape=2))
        clocks = pm.Exponential("clock", 1, shape=len(prior.slab))
        times = clocks / rates
        second = pm.math.switch(times > times.min(), times, NEVER).min()
        deadline = pm.math.maximum(second, 1)
        sizes = pm.math.log1mexp(-rates * deadline) - pm.math.log1mexp(-clocks)
        beta.append(slab * pm.math.switch(times < deadline, sizes, 0))
    return pm.Deterministic("beta", pm.math.concatenate(beta))


def _curve(spline: Spline, beta: Any, line: Any) -> Any:
    pm, p = _pymc(), spline.posterior
    f = pm.math.dot(beta, p.bends) + pm.math.dot(line, p.lines)
    return pm.Deterministic("curve", spline.line + spline.unit * f, dims="knot")


def _pymc() -> Any:
    with quiet():
        import pymc
    return pymc


class Nuts:
    """PyMC's own NUTS on `spline_model`. Every call tunes afresh."""

    least_thinning, most_thinning = 2, 16

    def __init__(self, spline: Spline, chains: int, rng: np.random.Generator, jobs: int) -> None:
        self._spline, self._chains, self._rng, self._jobs = spline, chains, rng, jobs

    def sample(self, draws: int, thinning: int) -> Trace:
        names = ["beta", "line", "log_sigma", "tau", "tilt"]
        with quiet(), spline_model(self._spline):
            run = _pymc().sample(
                draws * thinning,
                tune=min(1000, draws * thinning // 2),
                chains=self._chains,
                cores=min(self._jobs, self._chains),
                random_seed=int(self._rng.integers(2**31)),
                nuts_sampler="pymc",
                target_accept=0.9,
                var_names=names,
                progressbar=False,
                compute_convergence_checks=False,
            )
        beta, line, log_sigma, tau, tilt = (run.posterior[n].values[:, ::thinning] for n in names)
        divergences = int(run.sample_stats["diverging"].values.sum())
        return Trace(beta, line, np.exp(log_sigma), tau, tilt, divergences)
