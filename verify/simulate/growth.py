"""Finite statements of one form: the constant that a bound needs hardly grows along a path.

No simulation can refute a bound whose constant is unknown. It can refute the statement that the
smallest sufficient C, risk over bound, grows by at most `GROWTH` from one case to another.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol

from riskbounds.proofs import Claim, Context, Formula
from riskbounds.verify import engine
from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.records import Figure, Table
from riskbounds.verify.simulate.estimators import lse
from riskbounds.verify.simulate.problems import Regression
from riskbounds.verify.simulated import Comparison, Study, series

GROWTH = 1.5
POINTS = {"quick": 10**7, "full": 10**8}  # Data points for one case, as replicates times n.


class Case(NamedTuple):
    """A problem and a sample size, at position `at` along a path."""

    at: float
    problem: Regression
    n: int


def along_n(problem: Regression, sizes: Sequence[int] = (10**3, 10**4, 10**5)) -> list[Case]:
    return [Case(n, problem, n) for n in sizes]


@cache
def risk(problem: Regression, n: int, estimator: engine.Estimator, context: Context) -> Measured:
    points = POINTS[context.depth]
    reps = max(points // 250_000, min(points // 10_000, points // n))
    [tally] = engine.run([problem.cell(n, reps)], {"": estimator}, context.seed, context.jobs)
    return tally.risk("")


class Terms(Protocol):
    """What a bound needs to know of one case."""

    def bracket(self, bound: Formula) -> tuple[float, float]:
        """The least and the greatest value that the bound can have, with C = 1."""

    def shown(self) -> dict[str, float]:
        """The terms for a table, under their headings."""


@dataclass(frozen=True)
class Growth:
    """The study of `claim.printed` as a bound, from the first to the last case of each path."""

    axis: str
    paths: Mapping[str, Sequence[Case]]
    terms: Callable[[Regression, int], Terms]
    estimator: engine.Estimator = lse

    def _needed(self, case: Case, claim: Claim, context: Context) -> tuple[Measured, Measured]:
        """The smallest C, with the bound at the upper and at the lower end of its bracket."""
        measured = risk(case.problem, case.n, self.estimator, context)
        low, high = self.terms(case.problem, case.n).bracket(claim.printed)
        return measured.scaled(1 / high), measured.scaled(1 / low)

    def __call__(self, claim: Claim, context: Context) -> Study:
        comparisons, curves = [], []
        rows: list[list[Any]] = []
        largest = ("", Measured(0))
        for label, path in self.paths.items():
            needed = [self._needed(case, claim, context) for case in path]
            most, least = needed[-1][1].over(needed[0][0]), needed[-1][0].over(needed[0][1])
            comparisons.append(Comparison(label, most, "<=", GROWTH, most.value - least.value))
            curves.append(series(label, [case.at for case in path], [c for _, c in needed]))
            worst = max((c for _, c in needed), key=lambda c: c.value)
            largest = max(largest, (label, worst), key=lambda pair: pair[1].value)
            shown = self.terms(path[-1].problem, path[-1].n).shown()
            rows.append([label, *shown.values(), worst.record()])
        label, constant = largest
        steepest = max(comparisons, key=lambda c: c.measured.value).measured
        finding = (
            f"The smallest C that these data require is {constant.value:.3g} ± {constant.se:.1g} "
            f"(for {label}). Along {self.axis}, C changes by a factor of at most "
            f"{steepest.value:.3g} ± {steepest.se:.1g}."
        )
        figure = Figure(
            "The smallest C that the data require",
            self.axis,
            "risk over bound",
            curves,
            "Bars are two standard errors.",
            log_x=True,
            log_y=True,
        )
        columns = ["Truth", *shown, "Largest C"]
        caption = f"The ingredients are those at the largest {self.axis}."
        return Study(comparisons, finding, [figure, Table("Ingredients", columns, rows, caption)])
