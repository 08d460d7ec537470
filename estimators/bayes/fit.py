"""The Bayesian convex spline as a function: sample until the chains agree, then summarise."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.bayes.diagnostics import diagnose
from riskbounds.estimators.bayes.gibbs import Gibbs
from riskbounds.estimators.bayes.posterior import Posterior, Trace
from riskbounds.estimators.bayes.spline import Spline, build_spline
from riskbounds.estimators.convex.fit import SHAPES, ConvexFit, convex_regression, fit_rows
from riskbounds.estimators.core.errors import ConvergenceError, InputError, NoInterval
from riskbounds.estimators.core.inputs import (
    Floats,
    Indices,
    as_vector,
    check_choice,
)
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows
from riskbounds.estimators.noise import Noise, estimate_noise

SAMPLERS = ("gibbs", "pymc")
CHAINS = 4
LARGEST_R_HAT = 1.01
LEAST_SIZE = 400
# How many times the estimated shrinkage is added to the band. Chosen by simulation at kinks.
WIDENING = 3.0

Seed = int | np.random.Generator | np.random.RandomState | np.random.SeedSequence | None


class Sampler(Protocol):
    least_thinning: int
    most_thinning: int

    def sample(self, draws: int, thinning: int) -> Trace: ...


class Draws(NamedTuple):
    """Indexed by chain and draw, in the user's units.

    `shrinkage`, and both rows of the noise's `stretch`, have one value for each knot.
    """

    curve: Floats
    sigma: Floats
    active_knots: Indices
    shrinkage: Floats
    stretch: Floats
    diagnostics: dict[str, float]


class SplineFit(NamedTuple):
    """The posterior mean, `values` at `knots`. An exact fit has no spline and no draws."""

    knots: Floats
    values: Floats
    spline: Spline | None = None
    draws: Draws | None = None
    noise_level: float = math.nan

    def predict(self, x: ArrayLike) -> Floats:
        """The posterior mean at x. Beyond the data its end pieces continue."""
        return polyline(self.knots, self.values, as_vector(x, "x"))

    def interval(self, x: ArrayLike, level: float = 0.95) -> Floats:
        """Pointwise credible bounds, of shape (n, 2), widened where the prior pulls the curve."""
        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.95, but is {level}.")
        draws = self.sampled("The interval")[1]
        # A knot one range beyond each end carries the uncertainty of the end pieces' slopes.
        span = self.knots[-1] - self.knots[0]
        knots = np.concatenate([[self.knots[0] - span], self.knots, [self.knots[-1] + span]])
        curves = self._continued(draws.curve.reshape(-1, len(self.knots)))
        low, high = np.quantile(np.sort(curves.T), [(1 - level) / 2, (1 + level) / 2], axis=1)
        mean = curves.mean(axis=0)
        low, high = mean + np.pad(draws.stretch, ((0, 0), (1, 1)), "edge") * [
            low - mean,
            high - mean,
        ]
        pull = WIDENING * self._continued(draws.shrinkage[None])[0]
        x = as_vector(x, "x")
        edges = (low + np.minimum(pull, 0), high + np.maximum(pull, 0))
        return np.column_stack([polyline(knots, edge, x) for edge in edges])

    @property
    def probability_linear(self) -> float:
        """The share of draws with no active knot; NaN if the data cannot tell."""
        if self.draws is None or len(self.knots) == 2:
            return math.nan
        return float(np.mean(self.draws.active_knots == 0))

    def sampled(self, wanted: str) -> tuple[Spline, Draws]:
        """The spline and its draws, or a NoInterval that says why `wanted` cannot be had."""
        if self.spline is not None and self.draws is not None:
            return self.spline, self.draws
        if len(self.knots) == 1:
            raise NoInterval(
                f"{wanted} cannot be estimated from one value of x. It needs a second."
            )
        raise NoInterval(
            f"{wanted} cannot be estimated: a curve of this shape passes through every row, so "
            "the noise is unknown. It needs more rows, or repeated ones."
        )

    def _continued(self, curves: Floats) -> Floats:
        reach = (self.knots[-1] - self.knots[0]) / np.diff(self.knots)[[0, -1]]
        beyond = curves[:, [0, -1]] + (curves[:, [0, -1]] - curves[:, [1, -2]]) * reach
        return np.column_stack([beyond[:, 0], curves, beyond[:, 1]])


def fit_spline(
    rows: Rows,
    shape: str = "convex",
    sampler: str = "gibbs",
    draws: int = 500,
    random_state: Seed = None,
    jobs: int = 1,
    pilot: ConvexFit | None = None,
    noise: Noise | None = None,
) -> SplineFit:
    """The fit of `BayesianConvexSpline`, without scikit-learn. `jobs` is for PyMC's chains.

    A caller that has the rows' least-squares fit or their noise can pass them.
    """
    check_choice(shape, "shape", SHAPES)
    check_choice(sampler, "sampler", SAMPLERS)
    # With fewer, R-hat at some knot exceeds its limit by chance alone.
    if not isinstance(draws, int | np.integer) or draws < 500 or draws % 2:
        raise InputError(f"draws must be an even number of at least 500, but is {draws!r}.")
    rng = _generator(random_state)
    x, y = rows.x, rows.y
    pilot, noise = pilot or fit_rows(rows, shape), noise or estimate_noise(rows)
    if x[0] == x[-1] or abs(noise.about(pilot.knots, pilot.values)).max() <= noise.rounding:
        return SplineFit(pilot.knots, pilot.values)  # The posterior collapses on this curve.

    noise = noise.or_misfit(pilot.knots, pilot.values)
    if not noise.variance.constant:
        pilot = convex_regression(x, y, noise.precision, shape)
    spline = build_spline(y, noise, pilot, 1.0 if shape == "convex" else -1.0)
    posterior = spline.posterior
    if sampler == "gibbs":
        chains: Sampler = Gibbs(posterior, CHAINS, rng)
    else:
        from riskbounds.estimators.bayes.pymc import Nuts

        chains = Nuts(spline, CHAINS, rng, jobs)
    trace, curves, diagnostics = _converge(chains, posterior, int(draws), sampler)
    stretch = noise.stretch(spline.knots, abs(spline.unit) * curves[0].std(axis=0))
    curves *= spline.unit
    curves += spline.line
    mean = spline.line + spline.unit * (trace.beta.mean(axis=(0, 1)) @ posterior.hinges)
    sigma, active = spline.noise_unit * trace.sigma, np.count_nonzero(trace.beta, axis=-1)
    shrinkage = spline.unit * posterior.shrinkage(trace)
    drawn = Draws(curves, sigma, active, shrinkage, stretch, diagnostics)
    return SplineFit(spline.knots, mean, spline, drawn, noise.level)


def _generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.Generator(np.random.SFC64(np.random.default_rng(seed).integers(2**63)))
    except (TypeError, ValueError):
        raise InputError(
            f"random_state must be None, a non-negative integer or a generator, but is {seed!r}."
        ) from None


def _converge(
    chains: Sampler, posterior: Posterior, draws: int, name: str
) -> tuple[Trace, Floats, dict[str, float]]:
    """Sample ever longer, with the same number of draws kept, until the diagnostics pass."""
    thinning = chains.least_thinning
    trace = chains.sample(draws, thinning)
    while True:
        curves = posterior.curves(trace)
        r_hats, sizes = diagnose(np.concatenate([curves, trace.sigma[..., None]], axis=-1))
        r_hat, size = float(r_hats.max()), float(sizes.min())
        if r_hat <= LARGEST_R_HAT and size >= LEAST_SIZE:
            counts = {"draws": CHAINS * draws, "thinning": thinning}
            found = {"r_hat": r_hat, "ess": size, "divergences": trace.divergences}
            return trace, curves, found | counts
        if thinning >= chains.most_thinning:
            remedy = (
                'Use sampler="gibbs"' if name == "pymc" else "Raise draws, or use least squares"
            )
            raise ConvergenceError(
                f'sampler="{name}" must reach R-hat ≤ {LARGEST_R_HAT} and an effective size of '
                f"{LEAST_SIZE}, but stopped at {r_hat:.3f} and {size:.0f} after "
                f"{draws * thinning:,} steps of each chain. {remedy}."
            )
        if size > LEAST_SIZE / 4:  # Nearly there: thin what there is, and run as long again.
            thinning *= 2
            trace = trace.thinned_and(chains.sample(draws // 2, thinning))
        else:  # Count it all as warm-up.
            thinning = min(4 * thinning, chains.most_thinning)
            trace = chains.sample(draws, thinning)
