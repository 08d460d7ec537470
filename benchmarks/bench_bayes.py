"""Effective draws per second of the Bayesian spline, against PyMC.

The data are x² plus noise of 0.1 at xᵢ = i/n, with n = 1,000. Effective size is the bulk figure of
Vehtari et al., at the knot where the curve's is least. Time is CPU time on one core. Ours is that
of the whole `fit`: pilot, variance function, warm-up and diagnostics. A peer's is that of its
sampling call, with tuning and without compilation. Sizes and times are summed over five data sets,
or over one where a peer is slow. The peers:

- the plain model, with half-normal priors on 40 hinges, under `pm.sample`;
- the same on sufficient statistics, with the line and σ integrated out, under nutpie: once with its
  default 4 × 1,000 draws, and once with 4 × 5,000, over which its tuning hardly counts;
- our own posterior, `pymc_model()`, under nutpie: the best of three runs, as a chain may stick.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits
from timing import Ratio, show

from riskbounds.estimators import BayesianConvexSpline
from riskbounds.estimators.bayes.diagnostics import diagnose
from riskbounds.estimators.bayes.pymc import quiet

N = 1000
X = np.arange(1, N + 1) / N
DATA = [X**2 + 0.1 * np.random.default_rng(seed).standard_normal(N) for seed in range(700, 705)]
HINGES = np.maximum(X[:, None] - np.linspace(0, 1, 42)[1:-1], 0)
SHOWN = np.linspace(0, N - 1, 42).astype(int)
NUTPIE = {"chains": 4, "cores": 1, "progress_bar": False, "seed": 0}


def timed(job: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return job(*args, **options), time.process_time() - start


def rate(runs: list[tuple[np.ndarray, float]]) -> float:
    return sum(diagnose(curves)[1].min() for curves, _ in runs) / sum(time for _, time in runs)


def gibbs(data: list[np.ndarray], x: np.ndarray = X) -> float:
    BayesianConvexSpline(random_state=0).fit(X, DATA[0])
    runs = [timed(BayesianConvexSpline(random_state=0).fit, x, y) for y in data]
    return sum(model.diagnostics_["ess"] for model, _ in runs) / sum(time for _, time in runs)


def plain() -> float:
    import pymc as pm

    y = (DATA[0] - DATA[0].mean()) / DATA[0].std()
    with pm.Model():
        line, beta = pm.Normal("line", 0, 10, shape=2), pm.HalfNormal("beta", 1, shape=40)
        mean = line[0] + line[1] * X + pm.math.dot(HINGES, beta)
        pm.Normal("y", mean, pm.HalfNormal("sigma", 1), observed=y)
        pm.Deterministic("curve", mean[SHOWN])
        options = {"cores": 1, "progressbar": False, "nuts_sampler": "pymc", "random_seed": 0}
        options["compute_convergence_checks"] = False
        pm.sample(2, tune=2, chains=1, **options)  # Fills the cache of compiled code.
        run, seconds = timed(pm.sample, chains=2, **options)
    return rate([(run.posterior["curve"].values, seconds)])


def plain_on_statistics() -> list[float]:
    import nutpie
    import pymc as pm

    lines = np.linalg.qr(np.column_stack([np.ones(N), X]))[0]
    hinges = HINGES - lines @ (lines.T @ HINGES)
    gram = hinges.T @ hinges
    with pm.Model() as model:
        beta = pm.HalfNormal("beta", 1, shape=40)
        slope = pm.math.dot(gram, beta) - 2 * pm.Data("pull", np.zeros(40))
        pm.Potential("y", (1 - N / 2) * pm.math.log(pm.Data("yy", 1.0) + pm.math.dot(beta, slope)))
    compiled = nutpie.compile_pymc_model(model)
    rng = np.random.default_rng(0)

    def run(y: np.ndarray, draws: int) -> tuple[np.ndarray, float]:
        r = (y - lines @ (lines.T @ y)) / y.std()
        given = compiled.with_data(pull=hinges.T @ r, yy=np.array(r @ r))
        found, seconds = timed(nutpie.sample, given, draws=draws, **NUTPIE)
        line = 0.1 / y.std() * rng.standard_normal((4, draws, 2))
        return found.posterior["beta"].values @ hinges[SHOWN].T + line @ lines[SHOWN].T, seconds

    run(DATA[0], 100)
    return [rate([run(y, draws) for y in DATA]) for draws in (1000, 5000)]


def same_posterior() -> float:
    import nutpie

    compiled = nutpie.compile_pymc_model(BayesianConvexSpline().fit(X, DATA[0]).pymc_model())
    runs = [timed(nutpie.sample, compiled, draws=500, **NUTPIE | {"seed": s}) for s in range(3)]
    return max(rate([(found.posterior["curve"].values, seconds)]) for found, seconds in runs)


def measure() -> Iterator[Ratio]:
    def against(name: str, ours: float, peer: float, target: float | None = None) -> Ratio:
        detail = f"{ours:,.0f} against {peer:,.0f} a second"
        return Ratio(f"Effective draws: Gibbs over {name}", ours / peer, target, detail=detail)

    with quiet(), threadpool_limits(1):
        first, ours = gibbs(DATA[:1]), gibbs(DATA)
        yield against("the plain model under pm.sample", first, plain(), 1000)
        usual, long = plain_on_statistics()
        yield against("the plain model on statistics under nutpie", ours, usual, 5)
        yield against("the same, in long runs", ours, long)
        yield against("the same posterior under nutpie", first, same_posterior(), 5)
        x = np.arange(1, 1000 * N + 1) / (1000 * N)
        noise = 0.1 * np.sqrt(1000) * np.random.default_rng(1).standard_normal(len(x))
        yield against("itself, at n = 10⁶ with the same signal", gibbs([x**2 + noise], x), ours)


if __name__ == "__main__":
    show(measure())
