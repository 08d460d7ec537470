"""The Bayesian convex spline as a function: sample until the chains agree, then summarise."""

import math
from numbers import Real
from typing import Protocol

import numpy as np

from riskbounds.estimators.bayes.diagnostics import diagnose
from riskbounds.estimators.bayes.draws import Draws, SplineFit
from riskbounds.estimators.bayes.gibbs import Gibbs
from riskbounds.estimators.bayes.posterior import Posterior, Trace
from riskbounds.estimators.bayes.spline import build_spline
from riskbounds.estimators.convex.fit import DIRECTIONS, SHAPES, ConvexFit, fit_adjusted
from riskbounds.estimators.core.controls import Controls
from riskbounds.estimators.core.errors import ConvergenceError, InputError
from riskbounds.estimators.core.inputs import Floats, check_choice
from riskbounds.estimators.core.rows import Rows, arrange
from riskbounds.estimators.noise import Noise, estimate_noise
from riskbounds.estimators.noise.effects import corners, estimate_effects

SAMPLERS = ("gibbs", "pymc")
CHAINS, DRAWS = 4, 500
LARGEST_R_HAT = 1.01
LEAST_SIZE = 400

Seed = int | np.random.Generator | np.random.RandomState | np.random.SeedSequence | None


class Sampler(Protocol):
    least_thinning: int
    most_thinning: int

    def sample(self, draws: int, thinning: int) -> Trace: ...


def fit_spline(
    rows: Rows,
    shape: str = "convex",
    sampler: str = "gibbs",
    draws: int = DRAWS,
    random_state: Seed = None,
    jobs: int = 1,
    pilot: ConvexFit | None = None,
    noise: Noise | None = None,
    monotone: str | None = None,
    prior_linear: float = 0.5,
) -> SplineFit:
    """The fit of `BayesianConvexSpline`, without scikit-learn. `jobs` is for PyMC's chains.

    A caller that has adjusted the rows passes their least-squares fit, and may pass their noise.
    """
    check_choice(shape, "shape", SHAPES)
    check_choice(monotone, "monotone", DIRECTIONS)
    if not (isinstance(prior_linear, Real) and 0 < prior_linear < 1):
        raise InputError(f"prior_linear must lie between 0 and 1, but is {prior_linear!r}.")
    check_choice(sampler, "sampler", SAMPLERS)
    # With fewer, R-hat at some knot exceeds its limit by chance alone.
    if not isinstance(draws, int | np.integer) or draws < 500 or draws % 2:
        raise InputError(f"draws must be an even number of at least 500, but is {draws!r}.")
    rng = generator(random_state)
    if pilot is None:
        rows, pilot = fit_adjusted(rows, shape, monotone)
    noise = (noise or estimate_noise(rows)).or_misfit(pilot.knots, pilot.values)
    scatter = (noise.level, noise.freedom, noise.variance)
    x, controls = rows.x, rows.controls
    effects = None
    if controls:
        bends = corners(pilot.knots, pilot.values, noise)
        effects = estimate_effects(controls, bends, noise, noise.precision)
    exact = abs(noise.about(pilot.knots, pilot.values)).max() <= noise.rounding
    if x[0] == x[-1] or exact or math.isnan(noise.level):  # The posterior collapses on this curve.
        return SplineFit(pilot.knots, pilot.values, *scatter, effects)

    if not (noise.variance.constant and noise.trusted):
        weighted = arrange(x, rows.y, noise.precision)._replace(controls=controls)
        rows, pilot = fit_adjusted(weighted, shape, monotone)
    sign = 1.0 if shape == "convex" else -1.0
    flat_end = None if monotone is None else 0 if (monotone == "increasing") == (sign > 0) else -1
    terms = controls.terms if controls else None
    spline = build_spline(rows.y, noise, pilot, sign, flat_end, terms, float(prior_linear))
    posterior = spline.posterior
    if sampler == "gibbs":
        chains: Sampler = Gibbs(posterior, CHAINS, rng)
    else:
        from riskbounds.estimators.bayes.pymc import Nuts

        chains = Nuts(spline, CHAINS, rng, jobs)
    trace, curves, diagnostics = _converge(chains, posterior, int(draws))
    if noise.groups or noise.serial.inflation > 1:
        # The bends then say nothing of the line's noise. It is known only as the model knows it.
        doubt = np.sqrt(noise.freedom / rng.chisquare(noise.freedom, trace.sigma.shape))
        ratio = doubt * noise.level / (spline.noise_unit * trace.sigma)
        curves = posterior.curves(trace._replace(line=ratio[..., None] * trace.line))
    excess = spline.excess.errors(posterior, trace, rng) if spline.excess else np.zeros(1)
    errors = abs(spline.unit) * (curves[0] + excess[0]).std(axis=0)
    stretch = noise.stretch(spline.knots, np.array([errors, errors]))
    curves *= spline.unit
    curves += spline.line
    mean = spline.line + spline.unit * (trace.beta.mean(axis=(0, 1)) @ posterior.bends)
    sigma = spline.noise_unit * trace.sigma
    shrinkage = spline.unit * posterior.shrinkage(trace)
    drawn = Draws(
        curves,
        sigma,
        trace.tau,
        *posterior.prior.counts(trace.beta[..., 1:]),
        np.empty((*sigma.shape, 0)),
        shrinkage,
        stretch,
        spline.unit * excess,
        diagnostics,
    )
    fit = SplineFit(spline.knots, mean, *scatter, effects, spline, drawn)
    if rows.controls:
        fit = _with_controls(fit, rows.controls, noise, trace, rng)
    if not _converged(diagnostics):
        raise _failure(fit, sampler, rows.controls.coding.names if rows.controls else [])
    return fit


def _with_controls(
    fit: SplineFit, controls: Controls, noise: Noise, trace: Trace, rng: np.random.Generator
) -> SplineFit:
    """Draw the coefficients given each curve, and take their share out of its line."""
    spline, draws = fit.sampled("The controls")
    assert fit.effects
    integrated = [0, -1] if spline.posterior.flat_end is None else [0]
    given = estimate_effects(controls, fit.knots[integrated], noise, noise.precision)
    drift = spline.drift[0] + trace.beta @ spline.drift[1:]
    drift *= spline.unit / noise.level
    errors = rng.standard_normal(drift.shape) @ np.linalg.cholesky(given.covariance).T
    share = noise.level * given.local_means(fit.knots).T
    centre = drift.mean(axis=(0, 1))
    centred = (drift - centre).reshape(-1, len(centre))
    effects = fit.effects._replace(coef=controls.coef + noise.level * centre)
    if not noise.groups:  # With groups the tempered curve understates it, so the sandwich stays.
        effects = effects._replace(covariance=given.covariance + centred.T @ centred / len(centred))
    draws = draws._replace(
        curve=draws.curve - (drift + errors) @ share,
        coef=controls.coef + noise.level * (drift + errors),
    )
    return fit._replace(values=fit.values - centre @ share, effects=effects, draws=draws)


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.Generator(np.random.SFC64(np.random.default_rng(seed).integers(2**63)))
    except (TypeError, ValueError):
        raise InputError(
            f"random_state must be None, a non-negative integer or a generator, but is {seed!r}."
        ) from None


def _converged(diagnostics: dict[str, float]) -> bool:
    return diagnostics["r_hat"] <= LARGEST_R_HAT and diagnostics["ess"] >= LEAST_SIZE


def _failure(fit: SplineFit, sampler: str, names: list[str]) -> ConvergenceError:
    from riskbounds.estimators.bayes.arviz import inference_data, posterior_groups

    draws = fit.sampled("The draws")[1]
    found = draws.diagnostics
    remedy = 'Use sampler="gibbs"' if sampler == "pymc" else "Raise draws, or use least squares"
    error = ConvergenceError(
        f'sampler="{sampler}" must reach R-hat ≤ {LARGEST_R_HAT} and an effective size of '
        f"{LEAST_SIZE}, but stopped at {found['r_hat']:.3f} and {found['ess']:.0f} after "
        f"{found['draws'] * found['thinning'] // CHAINS:,} steps of each chain. {remedy}."
    )
    error.draws = inference_data(posterior_groups(draws, fit.knots, names))
    return error


def _converge(
    chains: Sampler, posterior: Posterior, draws: int
) -> tuple[Trace, Floats, dict[str, float]]:
    """Sample ever longer, with the same number of draws kept, until the diagnostics pass."""
    thinning = chains.least_thinning
    trace = chains.sample(draws, thinning)
    while True:
        curves = posterior.curves(trace)
        r_hats, sizes = diagnose(np.concatenate([curves, trace.sigma[..., None]], axis=-1))
        r_hat, size = float(r_hats.max()), float(sizes.min())
        found = {"r_hat": r_hat, "ess": size, "divergences": trace.divergences}
        if _converged(found) or thinning >= chains.most_thinning:
            return trace, curves, found | {"draws": CHAINS * draws, "thinning": thinning}
        if size > LEAST_SIZE / 4:  # Nearly there: thin what there is, and run as long again.
            thinning *= 2
            trace = trace.thinned_and(chains.sample(draws // 2, thinning))
        else:  # Count it all as warm-up.
            thinning = min(4 * thinning, chains.most_thinning)
            trace = chains.sample(draws, thinning)
