"""The checker for finite statements about simulated means. It supports or refutes; never proves."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from riskbounds.proofs import Claim, Context, Outcome
from riskbounds.proofs.claims import Check
from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.records import Estimate, Exhibit, Series, Table, finite

ROUNDING = 1e-12
SIGNS = {"<=": "≤", ">=": "≥", "==": "="}


class Comparison(NamedTuple):
    """One part of a finite statement. A `Measured` bound must be independent of `measured`.

    Where an ingredient is only bracketed, `measured` takes the end that is worse for the claim,
    and `slack` says how much better the other end would be.
    """

    label: str
    measured: Measured
    relation: Literal["<=", ">=", "=="]
    bound: float | Measured
    slack: float = 0.0

    @property
    def limit(self) -> Measured:
        return self.bound if isinstance(self.bound, Measured) else Measured(self.bound)

    def judge(self, alpha: float) -> Literal["holds", "contradicted", "undecided"]:
        """An equality holds within the margin; an inequality only if the estimate meets it."""
        gap = self.measured.minus(self.limit)
        breach = {"<=": gap.value, ">=": -gap.value, "==": abs(gap.value)}[self.relation]
        breach -= ROUNDING * abs(self.limit.value)
        margin = gap.margin(alpha)
        if gap.failures or not math.isfinite(breach + margin):
            return "undecided"
        if breach > margin + self.slack:
            return "contradicted"
        return "holds" if breach <= 0 or self.relation == "==" else "undecided"


class Study(NamedTuple):
    """A statement's comparisons, a sentence on what was found, and figures and tables."""

    comparisons: Sequence[Comparison]
    finding: str = ""
    exhibits: Sequence[Exhibit] = ()


@dataclass(frozen=True)
class Simulated(Check):
    """Every comparison of the study holds.

    The study should read its bounds from `claim.printed`, and its seed, jobs and depth from the
    context. The claim's share of false alarms is split evenly among the comparisons.
    """

    study: Callable[[Claim, Context], Study]
    simulates = True

    def __call__(self, claim: Claim, context: Context) -> Outcome:
        comparisons, finding, exhibits = self.study(claim, context)
        if not comparisons:
            return Outcome("open", "The study compared nothing.")
        results = [c.judge(context.alpha / len(comparisons)) for c in comparisons]
        table = Table(
            "Comparisons",
            ["Case", "Measured", "Claimed", "Bound", "Replicates", "Failed", "Result"],
            [_row(c, result) for c, result in zip(comparisons, results, strict=True)],
        )
        exhibits = [*exhibits, table]
        sampled = any(math.isfinite(c.measured.minus(c.limit).count) for c in comparisons)
        method = f"Simulation, at a false-alarm level of {context.alpha:.2g},"
        method = method if sampled else "Computation in floating point"
        if "contradicted" in results:
            worst = comparisons[results.index("contradicted")]
            evidence = f"{method} contradicts it. {_describe(worst)} {finding}"
            return Outcome("refuted", evidence.strip(), exhibits=exhibits)
        if "undecided" in results:
            doubt = comparisons[results.index("undecided")]
            evidence = f"{method} cannot decide it. {_describe(doubt)} {finding}"
            return Outcome("open", evidence.strip(), exhibits=exhibits)
        holds = f"all {len(results)} comparisons" if results[1:] else "it"
        single = "" if results[1:] else f" {_describe(comparisons[0])}"
        evidence = f"{method} bears out {holds}.{single} {finding}"
        return Outcome("supported", evidence.strip(), exhibits=exhibits)


def series(label: str, x: Sequence[float], y: Sequence[Measured] | Sequence[float]) -> Series:
    """A curve for a figure: exact values dashed, simulated ones with bars of two errors."""
    points = [value if isinstance(value, Measured) else Measured(value) for value in y]
    values = [finite(point.value) for point in points]
    if all(math.isinf(point.count) for point in points):
        return Series(label, list(x), values, "dashed" if len(x) > 1 else "markers")
    low, high = ([finite(p.value + sign * 2 * p.se) for p in points] for sign in (-1, 1))
    return Series(label, list(x), values, "line-markers", low, high)


def _row(c: Comparison, result: str) -> list[str | int | float | Estimate | None]:
    bound = c.limit.record() if c.limit.se else finite(c.limit.value)
    reps = int(c.measured.count) if math.isfinite(c.measured.count) else None
    measured = c.measured.record() if reps is not None else finite(c.measured.value)
    return [c.label, measured, SIGNS[c.relation], bound, reps, c.measured.failures, result]


def _describe(c: Comparison) -> str:
    error = f" ± {c.measured.se:.2g}" if c.measured.se else ""
    failed = f" {c.measured.failures} replicates failed." if c.measured.failures else ""
    claimed = f"{SIGNS[c.relation]} {c.limit.value:.5g}"
    return f"For {c.label}: measured {c.measured.value:.5g}{error}, claimed {claimed}.{failed}"
