"""The spline as a PyMC model, and its posterior by PyMC's NUTS.

The spike and slab has no discrete variable here. Each knot has a standard exponential `height`,
and is active by as much as that exceeds log(J/λ). That happens with probability λ/J, and the
excess is again standard exponential; so is the highest one's lead, which serves if no second knot
is active. τ is 0 below a quantile. So the density is continuous, any gradient sampler applies, and
β can be exactly 0.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from riskbounds.estimators.bayes.posterior import TILT, Posterior, Trace
from riskbounds.estimators.bayes.spline import Spline
from riskbounds.estimators.core.inputs import Floats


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
    pm, size = _pymc(), len(p.knots)
    share = (pm.Uniform("tau_quantile", 0, 1) - p.prior_linear) / (1 - p.prior_linear)
    tau = pm.Deterministic("tau", p.scale * pm.math.tan(np.pi / 2 * pm.math.maximum(share, 0)))
    tilt = pm.Normal("tilt", 0, TILT)
    ends = np.zeros(size)
    if p.flat_end is not None:
        ends = np.eye(size)[p.flat_end] * pm.HalfFlat("end_slope")
    if size == 2:
        return pm.Deterministic("beta", tau * np.zeros(2) + ends, dims="knot")
    count = p.most_active ** pm.Uniform("count_quantile", 0, 1)
    height = pm.Exponential("height", 1, shape=size - 2)
    second = pm.math.switch(height < height.max(), height, 0).max()
    excess = pm.math.maximum(height - pm.math.minimum(pm.math.log((size - 2) / count), second), 0)
    slab = tau * p.slab * pm.math.exp(tilt * np.linspace(-0.5, 0.5, size))
    beta = slab * pm.math.concatenate([[0.0], excess, [0.0]]) + ends
    return pm.Deterministic("beta", beta, dims="knot")


def _curve(spline: Spline, beta: Any, line: Any) -> Any:
    pm, p = _pymc(), spline.posterior
    f = pm.math.dot(beta, p.hinges) + pm.math.dot(line, p.lines)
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
