"""The simulation engine's overhead, its use of two cores, and its memory.

A replicate through the engine is timed beside a bare loop that draws the noise and solves. Both
run in this process, on x^2 with sigma = 0.1. Memory is the peak that tracemalloc sees.
"""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from timing import Ratio, seconds, show

from riskbounds.estimators import convex_regression
from riskbounds.verify.simulate import Simulation


def bare(n: int, reps: int) -> None:
    rng = np.random.Generator(np.random.SFC64(0))
    x = np.arange(1, n + 1) / n
    mean = x * x
    for _ in range(reps):
        convex_regression(x, mean + 0.1 * rng.standard_normal(n))


def engine(n: int, reps: int, jobs: int = 1, coverage: bool = False) -> None:
    list(Simulation("x**2", "lse", n, reps=reps, coverage=coverage).tallies(jobs=jobs))


def peak(reps: int) -> int:
    tracemalloc.start()
    engine(10, reps)
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def measure() -> Iterator[Ratio]:
    for n, reps in ((10**3, 5000), (10**4, 1000), (10**5, 100), (10**6, 20)):
        floor, ours = (seconds(partial(job, n, reps)) for job in (bare, engine))
        each = f"{ours / reps * 1e6:,.0f} µs a replicate"
        yield Ratio(f"replicate over noise and solve, n = {n:,}", ours / floor, None, 1.3, each)
        banded = seconds(partial(engine, n, reps // 5, coverage=True)) * 5
        yield Ratio(f"the same with the band and its coverage, n = {n:,}", banded / floor)
    for n, reps in ((10**3, 50_000), (10**5, 1000)):
        one, two = (seconds(partial(engine, n, reps, jobs)) for jobs in (1, 2))
        yield Ratio(f"two cores over one, n = {n:,}", one / two, at_least=1.7)
    yield Ratio("memory for ten times the replicates", peak(400_000) / peak(40_000), at_most=1.2)


if __name__ == "__main__":
    show(measure())
