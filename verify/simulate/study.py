"""Any estimator's risk on known truths, beside the bounds that apply."""

import math
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from riskbounds.estimators.core.errors import InputError
from riskbounds.verify import engine
from riskbounds.verify.records import SimulateResult
from riskbounds.verify.simulate.bounds import check_own
from riskbounds.verify.simulate.estimators import (
    BUILT_IN,
    as_callable,
    is_local,
    kind_of,
    module_of,
)
from riskbounds.verify.simulate.problems import DESIGNS, NOISES, Regression, design_points
from riskbounds.verify.simulate.result import result
from riskbounds.verify.simulate.truths import Truth, evaluate, name_of

MAX_N = 10**8
MAX_REPS = 10**8
LARGEST = 1e25  # Far beyond this, the cube of a squared error overflows.


def _several(value: Any) -> list[Any]:
    """One value or several, as a list with no repeats."""
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    return [v for position, v in enumerate(values) if v not in values[:position]]


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if not (
        isinstance(value, int | float | np.integer) and low <= value <= high and value % 1 == 0
    ):
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, but is {value}.")
    return int(value)


def _named(estimators: Any) -> dict[str, Any]:
    if isinstance(estimators, Mapping):
        return dict(estimators)
    named: dict[str, Any] = {}
    for estimator in _several(estimators):
        name = " ".join(name_of(estimator).split())
        named[name if name not in named else f"{name} ({len(named) + 1})"] = estimator
    return named


class Simulation:
    """A study that crosses truths, sigmas, designs, noises and sizes. Arguments as for `simulate`.

    Building it checks every option and does no simulating.
    """

    def __init__(
        self,
        truth: Truth | Sequence[Truth],
        estimators: Any = "lse",
        n: int | Sequence[int] = (100, 1000, 10_000),
        sigma: float | Sequence[float] = 0.1,
        *,
        bound: str | Sequence[str] = (),
        reps: int = 200,
        design: str | Sequence[str] = "equispaced",
        noise: str | Sequence[str] = "gaussian",
        coverage: bool = True,
        seed: int = 0,
    ) -> None:
        sigmas, bounds = _several(sigma), _several(bound)
        for s in sigmas:
            if not (s == 0 or 1 / LARGEST <= s <= LARGEST):
                raise InputError(f"sigma must be zero or positive, and of finite size, but is {s}.")
        truths, designs, noises = _several(truth), _several(design), _several(noise)
        for name, values, known in (("design", designs, DESIGNS), ("noise", noises, NOISES)):
            if not values or not set(values) <= set(known):
                raise InputError(f"{name} must be among {', '.join(known)}, but is {values}.")
        sizes = sorted({_whole("n", size, 1, MAX_N) for size in _several(n)})
        reps = _whole("reps", reps, 2, MAX_REPS)
        named = _named(estimators)
        if not (truths and sizes and sigmas and named):
            raise InputError("a study needs at least one truth, n, sigma and estimator.")
        for text in bounds:
            check_own(text, sizes, sigmas)
        self.problems = [
            Regression(*how, names_sigma=len(sigmas) > 1)
            for how in product(truths, sigmas, designs, noises)
        ]
        self.cells = [problem.cell(size, reps) for problem in self.problems for size in sizes]
        for function, layout, size in product(truths, designs, sizes):
            _require_finite(function, design_points(layout, size))
        self.estimators = {name: as_callable(e, coverage) for name, e in named.items()}
        self.kinds = {name: kind_of(e) for name, e in named.items()}
        self.seed = seed
        self.options = {
            "truth": list(map(name_of, truths)),
            "estimator": list(named),
            "n": sizes,
            "sigma": sigmas if sigmas[1:] else sigmas[0],
            "reps": reps,
            "design": designs,
            "noise": noises,
            "coverage": coverage,
        } | ({"bound": bounds} if bounds else {})

    def fingerprint(self) -> int:
        """A checksum of the user's estimators' modules, and of those loaded from this folder."""
        names = [module_of(name) for name in self.estimators if name not in BUILT_IN]
        names += filter(is_local, sorted(sys.modules) if names else ())
        modules = map(sys.modules.get, dict.fromkeys(names))
        files = (Path(file) for module in modules if (file := getattr(module, "__file__", None)))
        return zlib.crc32(b"".join(file.read_bytes() for file in files))

    def tallies(
        self,
        start: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int], None] = lambda replicates: None,
    ) -> Iterator[engine.Tally]:
        """The tally of each cell from `start` on, as it is completed."""
        cells, jobs = self.cells[start:], jobs or cpu_count()
        if scheduler is None and jobs > 1:  # Compile once here, and not in every worker.
            built_in = {k: v for k, v in self.estimators.items() if k in BUILT_IN}
            engine.run([Regression("x**2").cell(200, 1)], built_in)
        return engine.stream(cells, self.estimators, self.seed, jobs, scheduler, progress)

    def result(self, tallies: Sequence[engine.Tally]) -> SimulateResult:
        """The record of the finished study."""
        return result(self.cells, tallies, self.kinds, self.options, self.seed)


def _require_finite(truth: Truth, x: Any) -> None:
    values = evaluate(truth, x)
    bad = ~(np.abs(values) <= LARGEST)
    if bad.any():
        found = values[bad.argmax()]
        raise InputError(
            f"the truth must be finite on the design, but {name_of(truth)!r} is "
            f"{'undefined' if math.isnan(found) else f'{found:g}'} at x = {x[bad.argmax()]:g}."
        )


def simulate(
    truth: Truth | Sequence[Truth],
    estimators: Any = "lse",
    n: int | Sequence[int] = (100, 1000, 10_000),
    sigma: float | Sequence[float] = 0.1,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> SimulateResult:
    """The risk of each estimator, as a mean squared error, with its Monte-Carlo error.

    All the estimators see the same data sets.

    Args:
        truth: A formula in x, or a function of an array; or a list of them.
        estimators: "lse", "bayes", "piecewise", "module:Class", a scikit-learn regressor, or a
            function from (x, y) to fitted values; a list of them, or a dictionary that names them.
        n: A sample size, or a list.
        sigma: The noise's standard deviation, or a list.
        jobs: The number of cores. By default, all.
        scheduler: The address of a Dask cluster to run on.
        options: `bound`, an upper bound to judge, as a formula in n, sigma and perhaps C; `design`
            and `noise`. Each of those may be a list. Also `reps`, `coverage` and `seed`.

    Returns:
        A `SimulateResult`.

    References:
        docs/methods/simulation.md.

    >>> from sklearn.linear_model import LinearRegression
    >>> [cell] = simulate("1 + x", LinearRegression(), n=50, sigma=1, reps=300, jobs=1).cells
    >>> abs(cell.risk - 2 / 50) < 3 * cell.risk_se
    True
    """
    study = Simulation(truth, estimators, n, sigma, **options)
    return study.result(list(study.tallies(jobs=jobs, scheduler=scheduler)))
