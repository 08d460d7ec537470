"""A plain verdict on a bound, from the simulated risks of one estimator at one truth."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.constants import LARGEST, Family, direction, least_constant, requirement
from riskbounds.verify.engine import Measured
from riskbounds.verify.records import BoundRecord, finite
from riskbounds.verify.simulate.formulas import Formula, read
from riskbounds.verify.simulate.typesetting import as_tex, neat

ALPHA = 0.01  # The chance of a wrong verdict, shared among its cells.
ORDER = ("contradicted", "undecided", "holds")


class Bound(NamedTuple):
    """A bound on the risk of `estimators` in one problem. A lower one is on their worst case.

    `values` gives it at each n where it applies: a figure, or a function of its constant C.
    `typed` is the text of a user's own.
    """

    name: str
    side: Literal["upper", "lower"]
    tex: str
    source: str
    estimators: Sequence[str]
    values: Mapping[int, Measured | Family]
    typed: str | None = None


class Case(NamedTuple):
    """One cell. `rounding` is how far floating point may have moved its risk."""

    where: str
    risk: Measured
    bound: Measured | Family
    rounding: float


def _value(formula: Formula, n: int, sigma: float, constant: float) -> float:
    return float(formula.at({"n": n, "sigma": sigma, "C": constant}))


def _read(text: str) -> Formula:
    return read(text, "a bound", ("n", "sigma", "C"))


def check_own(text: str, sizes: Sequence[int], sigmas: Sequence[float]) -> None:
    """Raise InputError unless a user's bound can be judged in every cell."""
    for n, sigma in product(sizes, sigmas):
        bound = partial(_value, _read(text), n, sigma)
        if not any(math.isfinite(bound(c)) for c in (1, LARGEST)) or math.isnan(bound(LARGEST)):
            raise InputError(
                f"a bound must be finite, but {text!r} is not at n = {n:,} and sigma = {sigma:g}."
            )
        if direction(bound) < 0:
            raise InputError(f"a bound must grow with C, but {text!r} falls. Put 1/C for C.")


def own(text: str, sizes: Sequence[int], sigma: float, estimators: Sequence[str]) -> Bound:
    """A user's upper bound."""
    formula = _read(text)
    families = {n: partial(_value, formula, n, sigma) for n in sizes}
    values = {n: f if "C" in formula.names() else Measured(f(1)) for n, f in families.items()}
    tex = rf"\text{{risk}} \le {as_tex(formula)}"
    return Bound(f"Your upper bound {neat(text)}", "upper", tex, "", estimators, values, text)


def judge(bound: Bound, truth: str, estimator: str, cases: Sequence[Case]) -> BoundRecord:
    """The verdict over all the cells of one truth and estimator."""
    alpha = ALPHA / len(cases)
    found: dict[str, Any]
    if failed := [case for case in cases if case.risk.failures]:
        where, risk = failed[0][:2]
        why = f"{risk.failures:,} replicates failed at {where}. The first was {risk.error}"
        found = {"verdict": "undecided", "evidence": why}
    elif bound.side == "lower":
        found = _lower(cases, alpha)
    elif isinstance(cases[0].bound, Measured):
        found = _upper(cases, alpha)
    else:
        found = _with_constant(cases, alpha)
    return BoundRecord(
        bound=bound.typed or bound.name,
        truth=truth,
        estimator=estimator,
        name=bound.name,
        side=bound.side,
        tex=bound.tex,
        source=bound.source,
        **found,
    )


def _limit(case: Case) -> Measured:
    """The bound; if it has a constant, at the most generous one."""
    if isinstance(case.bound, Measured):
        return case.bound
    return Measured(min(case.bound(LARGEST), LARGEST**2))


def _gap(case: Case) -> Measured:
    """How far the risk lies above the bound, beyond what rounding could explain."""
    gap = case.risk.minus(_limit(case))
    return gap._replace(value=math.copysign(max(abs(gap.value) - case.rounding, 0), gap.value))


def _decided(case: Case, alpha: float) -> int:
    """1 if the risk is above the bound, −1 if it is below, and 0 if the data cannot tell."""
    gap = _gap(case)
    return int(np.sign(gap.value)) if abs(gap.value) > gap.margin(alpha) else 0


def _factor(case: Case) -> float:
    """The bound over the risk."""
    return _limit(case).value / case.risk.value if case.risk.value else math.inf


def _figure(factor: float) -> str:
    """Two digits, or as many as tell it from 1."""
    digits = 2 + sum(abs(factor - 1) < 2 * 10.0**-k for k in range(1, 6))
    return f"{float(f'{factor:.{digits}g}'):,.10g}"


def _upper(cases: Sequence[Case], alpha: float) -> dict[str, Any]:
    if above := [case for case in cases if _decided(case, alpha) > 0]:
        case = min(above, key=_factor)
        risk, factor = case.risk.text(), _factor(case)
        excess = (
            f"{_figure(1 / factor)} times the bound"
            if factor > 0
            else "and the bound is not positive"
        )
        why = f"the risk at {case.where} is {risk}, {excess}"
        return {"verdict": "contradicted", "evidence": why, "factor": finite(factor)}
    if doubts := [case for case in cases if not _decided(case, alpha)]:
        # One cell can contradict the bound, but it holds only once every cell is decided.
        needs = [(_gap(case).replicates_for(alpha), case) for case in doubts]
        against = [pair for pair in needs if _gap(pair[1]).value > 0]
        needed, case = (min if against else max)(against or needs, key=lambda pair: pair[0])
        why = (
            f"at {case.where} the risk is {case.risk.text()} and the bound {_limit(case).text()}. "
        )
        if math.isinf(needed):
            why += "No number of replicates can tell them apart"
            return {"verdict": "undecided", "evidence": why}
        why += f"If that gap is real, about {needed:,.0f} replicates would decide it"
        fields = {"factor": finite(_factor(case)), "replicates": int(needed)}
        return {"verdict": "undecided", "evidence": why} | fields
    case = min(cases, key=_factor)
    if math.isinf(_factor(case)):
        return {"verdict": "holds", "evidence": "the risk is 0"}
    why = f"where it is closest, at {case.where}, it is {_figure(_factor(case))} times the risk"
    return {"verdict": "holds", "evidence": why, "factor": _factor(case)}


def _lower(cases: Sequence[Case], alpha: float) -> dict[str, Any]:
    """The worst risk is at least the risk at the truth, so that can bear the bound out, no more."""
    doubts = [case for case in cases if _decided(case, alpha) <= 0]
    case = max(doubts or cases, key=_factor)
    ratio = f"the risk at {case.where} is {_figure(1 / _factor(case))} times the bound"
    why = f"where it is closest, {ratio}"
    if doubts:
        why = f"{ratio}. The bound is on the worst case, so one truth may lie below it"
    verdict = "undecided" if doubts else "holds"
    return {"verdict": verdict, "evidence": why, "factor": finite(_factor(case))}


def _with_constant(cases: Sequence[Case], alpha: float) -> dict[str, Any]:
    """Growth over finitely many n may yet level off, so it casts doubt and contradicts nothing."""
    at_best = _upper(cases, alpha)
    if at_best["verdict"] != "holds":
        return at_best | {"evidence": f"however large C is, {at_best['evidence']}"}
    needed = [(c.where, least_constant(c.risk, c.bound)) for c in cases if callable(c.bound)]
    found = requirement(needed, ALPHA)
    why = f"the least C is {found.constant.text()}, needed at {found.case}. "
    if found.grows:
        why += f"C grows with n, so the rate is in doubt: it is {found.describe_trend()}"
    elif found.trend:
        why += f"C is not seen to grow with n: it is {found.describe_trend()}"
    else:
        why += "One sample size cannot show whether C grows with n"
    verdict = "undecided" if found.grows else "holds"
    return {"verdict": verdict, "evidence": why, "constant": found.constant.record()}


def _severity(record: BoundRecord) -> tuple[int, float]:
    """The worst verdict first; within it, the greatest constant or the tightest factor."""
    if record.constant and record.constant.mean is not None:
        return ORDER.index(record.verdict), -record.constant.mean
    factor = math.inf if record.factor is None else record.factor
    return ORDER.index(record.verdict), factor if record.side == "upper" else -factor


def _reason(record: BoundRecord) -> str:
    if record.verdict == "holds" and record.source:  # The report gives the rest below.
        if record.constant:
            return f", with C = {record.constant.mean:.2g}"
        if factor := record.factor:
            return f", by a factor of {_figure(max(factor, 1 / factor))} or more"
    return f": {record.evidence}"


def sentences(records: Sequence[BoundRecord]) -> Iterator[str]:
    """For each bound, each estimator's worst verdict over the truths, and the reason."""
    for name in dict.fromkeys(record.name for record in records):
        worst: dict[str, BoundRecord] = {}
        for record in sorted((r for r in records if r.name == name), key=_severity):
            worst.setdefault(record.estimator, record)
        held = [r for r in worst.values() if r.verdict == "holds" and r.source]
        for record in (r for r in worst.values() if r not in held[1:]):
            says = "holds" if record.verdict == "holds" else f"is {record.verdict}"
            whom = ", ".join(r.estimator for r in (held if record in held else [record]))
            yield " ".join(f"{name} {says} for {whom}{_reason(record)}.".split())
