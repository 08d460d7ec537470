"""Running estimators on many data sets.

Replicates are seeded in blocks and summed in tasks whose bounds depend on the cell alone, and
tasks are merged in order. So a result is the same, bit for bit, wherever it is computed.
"""

import inspect
import math
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import combinations
from typing import Any, NamedTuple, Protocol

import numpy as np

from riskbounds.verify.engine.backends import in_order
from riskbounds.verify.engine.moments import Measured, Moments

BLOCK = 16  # Replicates to a seed: seeding a generator costs as much as a small fit.
BLOCK_POINTS = 2**17
TASKS = 16
TASK_BLOCKS = 128

Estimator = Callable[..., Any]


class Problem(Protocol):
    """How data are drawn, and how a fit to them is scored, by a method `loss(fit)`."""

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Any, ...]:
        """One data set: the arrays that each estimator is called on, and must not change."""

    @property
    def loss(self) -> Callable[..., Any]:
        """A method from what an estimator returned to its loss, or to that and other measures.

        If it asks for more, as `loss(self, fit, x, y)` does, it gets the arrays of `draw` too.
        """


class Cell(NamedTuple):
    """`reps` data sets of size n. Cells that differ in name or n draw independent data."""

    name: str
    problem: Problem
    n: int
    reps: int

    @property
    def block(self) -> int:
        return max(1, min(BLOCK, BLOCK_POINTS // self.n))

    def generator(self, seed: int, block: int) -> np.random.Generator:
        key = (zlib.crc32(self.name.encode()), self.n, block)
        return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))

    def tasks(self) -> Iterator[range]:
        size = self.block * min(TASK_BLOCKS, math.ceil(self.reps / self.block / TASKS))
        return (range(start, min(start + size, self.reps)) for start in range(0, self.reps, size))


class Tally(NamedTuple):
    """What the estimators did in one cell.

    `pairs` has the moments of (a, b, a - b) for each pair of estimators, over the replicates that
    both survived. `first_failure` has an estimator's first failed replicate, and the reason;
    `first_warning` has its first warning. `n` is the cell's.
    """

    reps: int
    measures: dict[str, Moments]
    pairs: list[Moments]
    first_failure: dict[str, tuple[int, str]]
    first_warning: dict[str, str]
    n: int | None = None

    def merge(self, later: "Tally") -> "Tally":
        return Tally(
            self.reps + later.reps,
            {name: moments.merge(later.measures[name]) for name, moments in self.measures.items()},
            [a.merge(b) for a, b in zip(self.pairs, later.pairs, strict=True)],
            later.first_failure | self.first_failure,
            later.first_warning | self.first_warning,
            self.n,
        )

    def _measured(self, moments: Moments, column: int, *names: str) -> Measured:
        failed = [self.first_failure[name] for name in names if name in self.first_failure]
        error = "replicate {}: {}".format(*min(failed)) if failed else ""
        return moments.measured(column, self.reps - moments.size)._replace(error=error, n=self.n)

    def risk(self, name: str, measure: int = 0) -> Measured:
        """The estimator's mean loss, or the mean of another of the problem's measures."""
        return self._measured(self.measures[name], measure, name)

    def _paired(self, a: str, b: str) -> tuple[Measured, Measured, Measured]:
        pairs = dict(zip(combinations(self.measures, 2), self.pairs, strict=True))
        moments = pairs[(a, b) if (a, b) in pairs else (b, a)]
        first, second, gap = (self._measured(moments, k, a, b) for k in range(3))
        return (first, second, gap) if (a, b) in pairs else (second, first, gap.scaled(-1))

    def difference(self, a: str, b: str) -> Measured:
        """The risk of a minus that of b, on the same data sets."""
        return self._paired(a, b)[2]

    def ratio(self, a: str, b: str) -> Measured:
        """The risk of a over that of b, on the same data sets."""
        top, bottom, gap = self._paired(a, b)
        ratio = top.over(bottom)
        r = ratio.value  # Var(a - rb), from the variances of a, b and a - b.
        variance = (1 - r) * (top.se**2 - r * bottom.se**2) + r * gap.se**2
        se = math.sqrt(max(variance, 0)) / abs(bottom.value) if math.isfinite(r) else math.nan
        return ratio._replace(se=se, failures=gap.failures)


def replay(cell: Cell, seed: int, replicate: int) -> tuple[Any, ...]:
    """The data set that the estimators saw in one replicate, counted from 0."""
    block, earlier = divmod(replicate, cell.block)
    rng = cell.generator(seed, block)
    for _ in range(earlier):
        cell.problem.draw(rng, cell.n)
    return cell.problem.draw(rng, cell.n)


def _task(cell: Cell, estimators: Mapping[str, Estimator], seed: int, replicates: range) -> Tally:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        return _tally(cell, estimators, seed, replicates, caught)


def _sees_data(loss: Callable[..., Any]) -> bool:
    more = list(inspect.signature(loss).parameters.values())[1:]
    return any(p.default is p.empty and p.kind <= p.VAR_POSITIONAL for p in more)


def _tally(
    cell: Cell,
    estimators: Mapping[str, Estimator],
    seed: int,
    replicates: range,
    caught: list[warnings.WarningMessage],
) -> Tally:
    problem, block, sees_data = cell.problem, cell.block, _sees_data(cell.problem.loss)
    rows: dict[str, list[Any]] = {name: [] for name in estimators}
    losses = {name: [math.nan] * len(replicates) for name in estimators}
    first_failure: dict[str, tuple[int, str]] = {}
    first_warning: dict[str, str] = {}
    for index, replicate in enumerate(replicates):
        if replicate % block == 0:
            rng = cell.generator(seed, replicate // block)
        data = problem.draw(rng, cell.n)
        for name, estimator in estimators.items():
            caught.clear()
            try:
                fit = estimator(*data)
                measures = problem.loss(fit, *data) if sees_data else problem.loss(fit)
                loss = measures[0] if hasattr(measures, "__len__") else measures
                if not math.isfinite(loss):
                    raise ArithmeticError(f"the loss is {loss}")
            except SystemError:  # Ctrl-C inside a numba kernel arrives as this.
                raise
            except (Exception, SystemExit) as error:
                first_failure.setdefault(name, (replicate, f"{type(error).__name__}: {error}"))
            else:
                rows[name].append(measures)
                losses[name][index] = loss
            if caught:
                first_warning.setdefault(
                    name, f"{caught[0].category.__name__}: {caught[0].message}"
                )
    pairs = []
    for a, b in combinations(map(np.array, losses.values()), 2):
        pairs.append(Moments.of(np.column_stack([a, b, a - b])[~np.isnan(a - b)]))
    moments = {name: Moments.of(rows[name]) for name in estimators}
    return Tally(len(replicates), moments, pairs, first_failure, first_warning, cell.n)


def stream(
    cells: Sequence[Cell],
    estimators: Mapping[str, Estimator],
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int], None] = lambda replicates: None,
) -> Iterator[Tally]:
    """Each cell's tally, in order, as soon as it is complete. Arguments as for `run`."""
    calls = ((cell, estimators, seed, task) for cell in cells for task in cell.tasks())
    warned: set[str] = set()
    with closing(in_order(_task, calls, jobs, scheduler)) as parts:
        for cell in cells:
            total: Tally | None = None
            while total is None or total.reps < cell.reps:
                part = next(parts)
                total = part if total is None else total.merge(part)
                progress(part.reps)
            for name in total.first_warning.keys() - warned:
                warned.add(name)
                warnings.warn(f"{name} warned: {total.first_warning[name]}", stacklevel=2)
            yield total
        next(parts, None)  # Lets the back end see that all is done.


def run(
    cells: Sequence[Cell],
    estimators: Mapping[str, Estimator],
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[Tally]:
    """Run every estimator on the same data sets of each cell.

    Args:
        cells: The problems, each with its size and its number of replicates.
        estimators: Functions of a data set's arrays, by name.
        seed: With a cell's name and size, it fixes that cell's data.
        jobs: The number of local processes.
        scheduler: The address of a Dask cluster, to use in their place.

    Returns:
        A `Tally` for each cell.

    >>> class Normal:
    ...     def draw(self, rng, n):
    ...         return (rng.standard_normal(n),)
    ...     def loss(self, fit):
    ...         return fit**2
    >>> [tally] = run([Cell("normal", Normal(), 25, 2000)], {"mean": np.mean, "median": np.median})
    >>> 1.3 < tally.ratio("median", "mean").value < 1.8
    True
    """
    return list(stream(cells, estimators, seed, jobs, scheduler))
