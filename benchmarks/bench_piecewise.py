"""PiecewisePolynomial beside SciPy, through `fit` and `predict`, validation included.

The design is uniform and y is a sine plus noise. Each time is the best of several runs after a
warm-up. `make_lsq_spline` needs sorted x, so both sides get it sorted, and SciPy gets the faster
of its two solvers; it fits a continuous spline on the same cells. Predictions are at unsorted
points. The peer for `cells="auto"` is a five-fold search with that spline over the same numbers
of cells up to 64. Memory is the peak that tracemalloc sees during a fit, numba's arrays included.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.interpolate import make_lsq_spline
from scipy.stats import binned_statistic_dd
from timing import Ratio, seconds, show

from riskbounds.estimators import PiecewisePolynomial

SIZES = (1000, 10**6)


def sample(n, d, ordered=False):
    rng = np.random.default_rng(n + d)
    X = rng.random((n, d))
    X = np.sort(X, axis=0) if ordered else X
    return X, np.sin(5 * X.sum(axis=1)) + 0.3 * rng.standard_normal(n)


def spline(x, y, degree, cells, method="norm-eq"):
    knots = np.r_[[0] * degree, np.linspace(0, 1, cells + 1), [1] * degree]
    return make_lsq_spline(x, y, knots, degree, method=method)


def spline_search(x, y, choices):
    folds = [np.arange(len(x)) % 5 == k for k in range(5)]

    def error(cells):
        return sum(np.sum((spline(x[~f], y[~f], 1, cells)(x[f]) - y[f]) ** 2) for f in folds)

    return spline(x, y, 1, min(choices, key=error))


def speed_up(name: str, ours: Callable, *peers: Callable, target: float | None = None) -> Ratio:
    own, peer = seconds(ours), min(map(seconds, peers))
    return Ratio(name, peer / own, target, detail=f"{own * 1e3:.3g} ms against {peer * 1e3:.3g} ms")


def peak_memory(job: Callable) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def against_splines(n: int) -> Iterator[Ratio]:
    (X, y), fresh = sample(n, 1, ordered=True), sample(n, 1)[0]
    x = X[:, 0]
    for degree, cells in [(1, 20), (3, 20)] + [(1, 1000)] * (n > 1000):
        model, case = PiecewisePolynomial(degree, cells), f"degree {degree}, {cells} cells"
        yield speed_up(
            f"Piecewise fit over make_lsq_spline, {case}, n = {n:,}",
            partial(model.fit, X, y),
            *(partial(spline, x, y, degree, cells, method) for method in ("qr", "norm-eq")),
            target=2 if n == 10**6 else None,
        )
        yield speed_up(
            f"Piecewise predict over BSpline, {case}, n = {n:,}",
            partial(model.predict, fresh),
            partial(spline(x, y, degree, cells), fresh[:, 0]),
        )
    model = PiecewisePolynomial().fit(X, y)
    yield speed_up(
        f"Piecewise automatic cells over a spline search, n = {n:,}",
        partial(model.fit, X, y),
        partial(spline_search, x, y, [m for m in model.cv_scores_ if m <= 64]),
    )


def against_bins(n: int) -> Iterator[Ratio]:
    for d in (2, 3):
        (X, y), cells = sample(n, d), 20 if n > 1000 else 4
        yield speed_up(
            f"Piecewise fit over binned_statistic_dd, d = {d}, {cells} cells, n = {n:,}",
            partial(PiecewisePolynomial(0, cells).fit, X, y),
            partial(binned_statistic_dd, X, y, "mean", cells, [(0, 1)] * d),
            target=2 if n == 10**6 else None,
        )


def scaling() -> Iterator[Ratio]:
    for name, model, d, n in [
        ("least squares", PiecewisePolynomial(2, 10), 2, 10**6),
        ("projection", PiecewisePolynomial(2, 10, "projection"), 2, 10**6),
        ("automatic cells", PiecewisePolynomial(), 1, 10**5),
    ]:
        jobs = [partial(model.fit, *sample(rows, d)) for rows in (n, 10 * n)]
        where = f"Piecewise {name}, d = {d}, n = {n:,} to {10 * n:,}"
        small, large = map(seconds, jobs)
        linear = None if model.cells == "auto" else 15  # The search tries about log n grids.
        yield Ratio(f"{where}: time", large / small, at_most=linear, detail=f"{large:.3g} s")
        small, large = map(peak_memory, jobs)
        detail = f"{large / (10 * n):.3g} bytes a row"
        yield Ratio(f"{where}: memory", large / small, at_most=12, detail=detail)


def measure() -> Iterator[Ratio]:
    for n in SIZES:
        yield from against_splines(n)
        yield from against_bins(n)
    yield from scaling()


if __name__ == "__main__":
    show(measure())
