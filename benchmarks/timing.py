"""What the benchmarks share. Each `bench_*.py` has a `measure()` that yields `Ratio`s."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Ratio(NamedTuple):
    """A measured ratio, which should be at least (or at most) its target, if it has one."""

    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""


def once(job: Callable[[], object]) -> float:
    """The wall time of one run of `job`."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def seconds(job: Callable[[], object], budget: float = 0.5, runs: int = 3) -> float:
    """The best wall time of `job` after a warm-up, over at least `runs` runs and `budget` s."""
    job()
    times: list[float] = []
    while len(times) < runs or sum(times) < budget:
        times.append(once(job))
    return min(times)


def show(ratios: Iterable[Ratio]) -> None:
    """Print each ratio beside its target, as the rows of a Markdown table."""
    print("| Measure | Ratio | Target | Met | Detail |\n|---|---|---|---|---|")
    for name, value, at_least, at_most, detail in ratios:
        if at_least is not None:
            target, met = f"≥ {at_least:g}", "yes" if value >= at_least else "**no**"
        elif at_most is not None:
            target, met = f"≤ {at_most:g}", "yes" if value <= at_most else "**no**"
        else:
            target = met = ""
        figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        print(f"| {name} | {figure} | {target} | {met} | {detail} |", flush=True)
