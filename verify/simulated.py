"""The checker for finite statements about simulated means. It supports or refutes; never proves."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs import Claim, Context, Formula, Outcome, value_of
from riskbounds.proofs.claims import Check
from riskbounds.proofs.language.formulas import Unspecified
from riskbounds.proofs.language.typesetting import tex
from riskbounds.verify.constants import LARGEST, Family, direction, least_constant, requirement
from riskbounds.verify.engine.moments import Measured
from riskbounds.verify.records import Estimate, Exhibit, Series, Table, finite

ROUNDING = 1e-12
SIGNS = {"<=": "≤", ">=": "≥", "==": "="}
_SIDES = {"<=": 1, ">=": -1}


class Comparison(NamedTuple):
    """One part of a finite statement. A `Measured` bound must be independent of `measured`.

    Where an ingredient is only bracketed, `measured` takes the end that is worse for the claim,
    and `slack` says how much better the other end would be. The bound may also be a formula in one
    unspecified constant, which `Simulated` then estimates.
    """

    label: str
    measured: Measured
    relation: Literal["<=", ">=", "=="]
    bound: float | Measured | Formula
    slack: float = 0.0

    @property
    def limit(self) -> Measured:
        return self.bound if isinstance(self.bound, Measured) else Measured(float(self.bound))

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
        judge = _with_constant if any(map(_constants, comparisons)) else _judged
        outcome = judge(comparisons, context.alpha)
        if outcome.verdict == "refuted" and any(h.has(Unspecified) for h in claim.given):
            doubt = "But a hypothesis has an unspecified constant, so these cases may not meet it."
            outcome = replace(outcome, verdict="open", evidence=f"{outcome.evidence} {doubt}")
        evidence = f"{outcome.evidence} {finding}".strip()
        return replace(outcome, evidence=evidence, exhibits=[*exhibits, *outcome.exhibits])


def _judged(comparisons: Sequence[Comparison], alpha: float) -> Outcome:
    results = [c.judge(alpha / len(comparisons)) for c in comparisons]
    table = Table(
        "Comparisons",
        ["Case", "Measured", "Claimed", "Bound", "Replicates", "Failed", "Result"],
        [_row(c, result) for c, result in zip(comparisons, results, strict=True)],
    )
    sampled = any(math.isfinite(c.measured.minus(c.limit).count) for c in comparisons)
    method = f"Simulation, at a false-alarm level of {alpha:.2g},"
    method = method if sampled else "Computation in floating point"
    if "contradicted" in results:
        worst = comparisons[results.index("contradicted")]
        return Outcome("refuted", f"{method} contradicts it. {_describe(worst)}", exhibits=[table])
    if "undecided" in results:
        doubts = (c for c, result in zip(comparisons, results, strict=True) if result != "holds")
        doubt = max(doubts, key=lambda c: bool(c.measured.failures))
        return Outcome("open", f"{method} cannot decide it. {_describe(doubt)}", exhibits=[table])
    holds = f"all {len(results)} comparisons." if results[1:] else "it."
    single = "" if results[1:] else f" {_describe(comparisons[0])}"
    return Outcome("supported", f"{method} bears out {holds}{single}", exhibits=[table])


def _constants(c: Comparison) -> set[Formula]:
    return set(getattr(c.bound, "free_symbols", ()))


def _family(c: Comparison, constant: Formula, power: int) -> Family:
    """The bound at a power of the constant, negated if it is a lower bound."""

    def bound(value: float) -> float:
        try:
            return _SIDES[c.relation] * value_of(c.bound, {constant: value**power})
        except (TypeError, ZeroDivisionError):  # It is not a real number there.
            return math.nan

    return bound


def _with_constant(comparisons: Sequence[Comparison], alpha: float) -> Outcome:
    """Supported if one constant serves every comparison, and larger n do not ask more of it."""
    free = [c for c in comparisons if _constants(c)]
    constant, *others = set().union(*map(_constants, free))
    if others or not isinstance(constant, Unspecified) or any(c.relation == "==" for c in free):
        names = ", ".join(sorted(map(str, [constant, *others])))
        raise InputError(
            "a simulation can estimate one unspecified constant in an inequality, but the "
            f"comparisons leave {names} without a value."
        )
    # A lower bound usually asks for a small constant. Its reciprocal is then the least that serves.
    power = min(direction(_family(c, constant, 1)) for c in free)
    if any(direction(_family(c, constant, power)) < 0 for c in free):
        raise InputError(
            f"some comparisons want {constant} large, and others small. Use two claims."
        )

    def most_generous(c: Comparison) -> Comparison:
        if not _constants(c):
            return c
        return c._replace(
            bound=_SIDES[c.relation] * min(_family(c, constant, power)(LARGEST), LARGEST**2)
        )

    at_best = _judged(list(map(most_generous, comparisons)), alpha)
    if at_best.verdict != "supported":
        return at_best
    needed = [
        least_constant(c.measured.scaled(_SIDES[c.relation]), _family(c, constant, power))
        for c in free
    ]
    found = requirement([(c.label, least) for c, least in zip(free, needed, strict=True)], alpha)

    def shown(least: Measured) -> Measured:
        if power == 1:
            return least
        return Measured(1).over(least) if least.value else Measured(math.inf, n=least.n)

    name = f"${tex(constant)}$"
    extreme, moves = ("least", "grow") if power == 1 else ("greatest", "shrink")
    evidence = (
        f"The {extreme} {name} that these data allow is {shown(found.constant).text()}, "
        f"for {found.case}."
    )
    if found.trend:
        does = f"{moves}s with n, so the rate is in doubt" if found.grows else ""
        evidence += (
            f" It {does or f'is not seen to {moves} with n'}: {found.describe_trend(shown)}."
        )
    else:
        evidence += f" One sample size cannot show whether it {moves}s with n."
    rows: list[list[Any]] = [
        [c.label, c.measured.record(), shown(least).record()]
        for c, least in zip(free, needed, strict=True)
    ]
    table = Table("Constants", ["Case", "Measured", f"The {extreme} {name}"], rows)
    return Outcome("open" if found.grows else "supported", evidence, exhibits=[table])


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
    gap = c.measured.minus(c.limit)
    if gap.failures:
        error = gap.error.replace("$", r"\$")
        return (
            f"For {c.label}, {gap.failures:,} replicates failed."
            + f" The first was {error}" * bool(error)
        )
    claimed = f"{SIGNS[c.relation]} {c.limit.value:.5g}"
    return f"For {c.label}: measured {c.measured.text(5)}, claimed {claimed}."
