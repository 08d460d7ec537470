"""`aggregate` beside SciPy's NNLS and cvxpy, and the core of `riskbounds aggregate`.

Each figure is the best of several wall times after a warm-up, on one BLAS thread; cvxpy runs once,
with Clarabel. NNLS gets the residuals with a row for the sum, built outside the timing; its
solution, rescaled, is the exact optimum. The columns' errors are either shared, so that few columns
get weight, or independent, so that many do. The other methods are set beside one pass that sums
the squares of the predictions, which is about what reading them costs.
"""

import time
from collections.abc import Iterator
from functools import partial

import cvxpy as cp
import numpy as np
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits
from timing import Ratio, seconds, show

from riskbounds.estimators import aggregate
from riskbounds.estimators.aggregation.weights import METHODS
from riskbounds.verify.aggregate.result import select_or_combine

TARGETS = ((10_000, 100), (2000, 1000), (10**6, 20))
OTHERS = ((200, 5), (1000, 10_000))


def problem(n: int, width: int, errors: str) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(n + width)
    truth, own = rng.normal(size=n), rng.normal(size=(n, width))
    if errors == "shared":
        own = 0.2 * own + rng.normal(size=(n, 5)) @ rng.uniform(-0.1, 0.5, (5, width))
    else:
        own *= rng.uniform(0.3, 1.5, width)
    return truth[:, None] + own, truth + rng.normal(size=n)


def against_nnls(n: int, width: int, errors: str) -> Iterator[Ratio]:
    predictions, y = problem(n, width, errors)
    residuals, name = predictions - y[:, None], f"n = {n:,}, M = {width:,}, {errors} errors"
    rows, goal = np.vstack([residuals, np.ones(width)]), np.r_[np.zeros(n), 1]
    ours = seconds(partial(aggregate, predictions, y), 0.3)
    theirs = seconds(partial(nnls, rows, goal), 0.3, 2)
    target = 2 if (n, width) in TARGETS else None
    yield Ratio(f"NNLS over convex, {name}", theirs / ours, target, detail=f"{ours * 1e3:.3g} ms")
    if width < 10_000:
        return
    oracle = nnls(rows, goal)[0]
    least = np.mean((residuals @ oracle / oracle.sum()) ** 2)
    error = abs(np.mean((residuals @ aggregate(predictions, y).weights) ** 2) - least)
    yield Ratio(f"convex's objective less NNLS's, {name}", error, at_most=1e-10)
    weights = aggregate(predictions, y, "q").weights
    gradient = (residuals.T @ (residuals @ weights) + np.sum(residuals**2, axis=0) / 2) / n
    bound = weights @ gradient - gradient.min()
    yield Ratio(f"q's objective less its tangent plane's minimum, {name}", bound, at_most=1e-10)


def against_cvxpy(n: int, width: int) -> Ratio:
    predictions, y = problem(n, width, "shared")
    start, weights = time.perf_counter(), cp.Variable(width, nonneg=True)
    goal = cp.Minimize(cp.sum_squares(predictions @ weights - y) / n)
    cp.Problem(goal, [cp.sum(weights) == 1]).solve(cp.CLARABEL)
    theirs = time.perf_counter() - start
    ratio = theirs / seconds(partial(aggregate, predictions, y), 0.3)
    return Ratio(
        f"cvxpy over convex, n = {n:,}, M = {width:,}", ratio, 100, detail=f"{theirs:.3g} s"
    )


def against_one_pass(n: int, width: int) -> Iterator[Ratio]:
    predictions, y = problem(n, width, "shared")
    flat, names = predictions.ravel(), [f"model {j}" for j in range(width)]
    reading = seconds(lambda: flat @ flat, 0.1)
    jobs = {method: partial(aggregate, predictions, y, method) for method in METHODS}
    jobs["The command's core"] = partial(select_or_combine, predictions, y, names)
    for name, job in jobs.items():
        taken = seconds(job, 0.1, 2)
        label = f"{name} over one pass, n = {n:,}, M = {width:,}"
        yield Ratio(label, taken / reading, detail=f"{taken * 1e3:.3g} ms")


def measure() -> Iterator[Ratio]:
    with threadpool_limits(1):
        for n, width in (*TARGETS, *OTHERS):
            for errors in ("shared", "independent"):
                yield from against_nnls(n, width, errors)
        for n, width in (OTHERS[0], *TARGETS[1:]):
            yield from against_one_pass(n, width)
        for n, width in TARGETS[:2]:  # On a million rows, cvxpy takes most of a minute.
            yield against_cvxpy(n, width)


if __name__ == "__main__":
    show(measure())
