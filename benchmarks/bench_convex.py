"""`convex_regression`, validation and optimality gap included, beside its peers.

Times are the best of several warm runs. Peers get sorted x = i/n. R is timed inside R, and a
row against it gives the least favourable of the truths and noise levels. Memory is the peak that
tracemalloc sees, which includes numba's arrays and the result, over the bytes of x and y.
The sweep of σ fits x² at n = 10⁴, 10⁵ and 10⁶.
"""

import shutil
import subprocess
import tempfile
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cvxpy as cp
import numpy as np
from scipy.optimize import isotonic_regression
from timing import Ratio, seconds, show

from riskbounds.estimators import ConvexRegression, convex_regression
from riskbounds.estimators.band import convex_band
from riskbounds.estimators.shape_tests import ShapeTests

CASES = {
    "x², σ = 0.1": (np.square, 0.1),
    "exp(3x), σ = 0.1": (lambda x: np.exp(3 * x), 0.1),
    "affine, σ = 1": (lambda x: 1 + 2 * x, 1.0),
    "kink, σ = 0.01": (lambda x: abs(x - 1 / np.pi), 0.01),
}
SIGMAS = (0.1, *(10.0**-power for power in range(3, 15)), 0)
CONREG = """
data <- readBin(commandArgs(TRUE)[1], "double", 1e7); n <- length(data) / 2
x <- data[1:n]; y <- data[n + 1:n]
once <- function() {
  start <- Sys.time()
  suppressWarnings(cobs::conreg(x, y, convex = TRUE, method = "SR"))
  as.numeric(Sys.time() - start, units = "secs")
}
invisible(cobs::conreg(1:9, (1:9)^2, convex = TRUE, method = "SR"))
cat(min(replicate(max(1, min(20, 3e5 %/% n)), once())))
"""


def sample(n: int, truth=np.square, sigma: float = 0.1) -> tuple[np.ndarray, np.ndarray]:
    x = np.arange(1, n + 1) / n
    return x, truth(x) + sigma * np.random.default_rng(n).standard_normal(n)


def ours(*arguments, **options) -> float:
    return seconds(partial(convex_regression, *arguments, **options), budget=0.15)


def conreg(x: np.ndarray, y: np.ndarray) -> float:
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "conreg.R"), Path(folder, "data")
        script.write_text(CONREG)
        np.concatenate([x, y]).tofile(data)
        return float(subprocess.check_output(["Rscript", script, data]))


def against_r() -> Iterator[Ratio]:
    probe = ["Rscript", "-e", "library(cobs)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        yield Ratio("R's conreg", np.nan, detail="skipped: needs Rscript on PATH, with cobs")
        return
    for n in (10**3, 10**4, 10**5, 10**6):
        data = {name: sample(n, *case) for name, case in CASES.items()}
        times = {name: (conreg(*xy), ours(*xy)) for name, xy in data.items()}
        name, (peer, own) = min(times.items(), key=lambda item: item[1][0] / item[1][1])
        detail = f"{name}: {1e3 * own:.3g} ms against {1e3 * peer:.4g} ms"
        yield Ratio(
            f"Speed over R's conreg, n = {n:,}", peer / own, 10 if n == 1000 else 25, None, detail
        )


def bare_cvxpy(x: np.ndarray, y: np.ndarray) -> None:
    theta = cp.Variable(len(x))
    convex = cp.diff(cp.multiply(1 / np.diff(x), cp.diff(theta))) >= 0
    with warnings.catch_warnings(action="ignore"):
        cp.Problem(cp.Minimize(cp.sum_squares(theta - y)), [convex]).solve(solver=cp.CLARABEL)


def against_python() -> Iterator[Ratio]:
    x, y = sample(10**4)
    ratio = seconds(partial(bare_cvxpy, x, y)) / ours(x, y)
    yield Ratio("Speed over cvxpy with Clarabel, n = 10,000", ratio, at_least=1000)
    for name, case in CASES.items():
        x, y = sample(10**6, *case)
        ratio = ours(x, y) / seconds(partial(isotonic_regression, y), budget=0.15)
        yield Ratio(f"Time over isotonic regression, n = 10⁶, {name}", ratio, at_most=4)


def scaling() -> Iterator[Ratio]:
    sizes, steps, per_point, memory = (10**4, 10**5, 10**6), {}, {}, {}
    for sigma in SIGMAS:
        times = {}
        for n in sizes:
            x, y = sample(n, sigma=sigma)
            times[n] = ours(x, y)
            tracemalloc.start()
            case = f"σ = {sigma:g}, n = {n:,}, {len(convex_regression(x, y).knots):,} knots"
            memory[case] = tracemalloc.get_traced_memory()[1] / (2 * x.nbytes)
            tracemalloc.stop()
            per_point[case] = 1e9 * times[n] / n
            if n // 10 in times:
                steps[case] = times[n] / times[n // 10]
        detail = f"{1e3 * times[n]:.3g} ms; 10⁵ over 10⁴ is {times[10**5] / times[10**4]:.3g}"
        target = 15 if sigma >= 1e-3 else None  # Nearly convex data take a path of their own.
        yield Ratio(f"Time at 10⁶ over 10⁵, x², σ = {sigma:g}", steps[case], None, target, detail)
    for name, figures, target in (
        ("time for 10 times the points", steps, None),
        ("time per point, in ns", per_point, None),
        ("memory over input", memory, 5),
    ):
        case = max(figures, key=figures.__getitem__)
        yield Ratio(f"Worst {name}, over every σ and n", figures[case], None, target, case)


def with_interval() -> Iterator[Ratio]:
    for n in (10**2, 10**3, 10**4, 10**5, 10**6):
        x, y = sample(n)
        time = seconds(lambda x=x, y=y: ConvexRegression().fit(x, y).predict_interval(x), 0.15)
        name = f"`fit` and `predict_interval` over `convex_regression`, n = {n:,}"
        yield Ratio(name, time / ours(x, y), detail=f"{1e3 * time:.3g} ms")


def other_inputs() -> Iterator[Ratio]:
    n, rng = 10**6, np.random.default_rng(0)
    x, y = sample(n)
    mixed, skewed, noise = rng.random(n), np.sort(rng.lognormal(size=n)), y - x**2
    fit, dense = convex_regression(x, y), convex_regression(x, x**2 + 1e-8 * noise)
    band = convex_band(fit, x, y)
    jobs = {
        "unsorted": partial(convex_regression, mixed, mixed**2 + noise),
        "unsorted, 101 distinct x": partial(convex_regression, mixed.round(2), mixed**2 + noise),
        "weighted": partial(convex_regression, x, y, rng.exponential(size=n)),
        "monotone": partial(convex_regression, x, y - 1.5 * x, monotone="decreasing"),
        "log-normal x": partial(
            convex_regression, skewed, np.sqrt(skewed) + noise, None, "concave"
        ),
        "ConvexRegression.fit": partial(ConvexRegression().fit, x, y),
        "predict, sorted": partial(fit.predict, x),
        "predict, unsorted": partial(fit.predict, mixed),
        f"predict, unsorted, {len(dense.knots):,} knots": partial(dense.predict, mixed),
        "band": partial(convex_band, fit, x, y),
        "interval": partial(band.interval, x),
        "tests of shape": lambda: ShapeTests(x, y).check(),
    }
    plain = ours(x, y)
    for name, job in jobs.items():
        time = seconds(job, budget=0.15)
        yield Ratio(
            f"Time over a sorted fit, n = 10⁶: {name}", time / plain, detail=f"{1e3 * time:.3g} ms"
        )
    x, y = sample(4)
    time = ours(x, y)
    ratio = time / seconds(partial(isotonic_regression, y), budget=0.15)
    yield Ratio("Time over isotonic regression, n = 4", ratio, detail=f"{1e6 * time:.3g} µs")


def measure() -> Iterator[Ratio]:
    for part in (against_python, scaling, with_interval, other_inputs, against_r):
        yield from part()


if __name__ == "__main__":
    show(measure())
