"""From a simulation's tallies to its record: risks, paired ratios, and the bounds that apply."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from riskbounds.verify import engine
from riskbounds.verify.constants import least_constant
from riskbounds.verify.engine import Measured
from riskbounds.verify.records import (
    BoundRecord,
    CellRecord,
    Exhibit,
    Figure,
    Series,
    SimulateResult,
    Table,
    finite,
)
from riskbounds.verify.simulate.bounds import Bound, Case, judge, own, sentences
from riskbounds.verify.simulate.offers import Tallies, offers
from riskbounds.verify.simulate.problems import COVERAGE, Regression, design_points
from riskbounds.verify.simulate.truths import Truth, evaluate, name_of
from riskbounds.verify.simulated import series

ROUNDING = 1e-13  # Of a fitted value, over the size of the truth.


def _cells(problem: Regression, n: int, tally: engine.Tally) -> list[CellRecord]:
    first, cells = next(iter(tally.measures)), []
    for name, moments in tally.measures.items():
        risk = tally.risk(name)
        cells.append(
            CellRecord(
                truth=name_of(problem.truth),
                estimator=name,
                n=n,
                risk=finite(risk.value),
                risk_se=finite(risk.se),
                design=problem.design,
                noise=problem.noise,
                reps=tally.reps,
                failures=risk.failures,
                coverage=tally.risk(name, COVERAGE).record() if len(moments.mean) > 1 else None,
                ratio=tally.ratio(name, first).record() if name != first else None,
                sigma=problem.sigma,
            )
        )
    return cells


def _risk_table(label: str, cells: Sequence[CellRecord], tallies: Tallies) -> Table:
    columns: dict[str, list[Any]] = {
        "n": [cell.n for cell in cells],
        "Estimator": [cell.estimator for cell in cells],
        "Risk": [tallies[cell.n].risk(cell.estimator).record() for cell in cells],
        f"Risk over {cells[0].estimator}'s": [cell.ratio for cell in cells],
        "Coverage": [cell.coverage for cell in cells],
        "Failed": [cell.failures or None for cell in cells],
    }
    shown = {name: v for name, v in columns.items() if any(value is not None for value in v)}
    caption = f"Means of {cells[0].reps:,} replicates, ± one standard error. Ratios are paired."
    if "Coverage" in shown:
        caption += " Coverage is the share of design points where the 95% band holds the truth."
    rows = [list(row) for row in zip(*shown.values(), strict=True)]
    return Table(f"Risk at {label}", list(shown), rows, caption, headline=True)


def _curve(bound: Bound, tallies: Tallies) -> Series:
    """A user's bound is drawn with the least constant that serves, and a source's with C = 1."""
    families = {n: value for n, value in bound.values.items() if callable(value)}
    needed = (
        least_constant(tallies[n].risk(name), family).value
        for n, family in families.items()
        for name in bound.estimators
    )
    constant = max((c for c in needed if 0 < c < math.inf), default=1) if bound.typed else 1
    values = [v.value if isinstance(v, Measured) else v(constant) for v in bound.values.values()]
    label = bound.name + f" with C = {constant:.3g}" * bool(families)
    return series(label, list(bound.values), values)


def _figure(label: str, tallies: Tallies, bounds: Sequence[Bound]) -> Figure:
    sizes, names = list(tallies), list(next(iter(tallies.values())).measures)
    curves = [series(name, sizes, [t.risk(name) for t in tallies.values()]) for name in names]
    caption = "Bars are two standard errors."
    if any(bound.side == "lower" for bound in bounds):
        caption += " A lower bound is on the worst case near the truth, so one truth may lie below."
    positive = all(value is None or value > 0 for curve in curves for value in curve.y)
    curves += [_curve(bound, tallies) for bound in bounds]
    title = f"Risk against n at {label}"
    return Figure(title, "n", "risk", curves, caption, log_x=True, log_y=positive)


def _cases(problem: Regression, tallies: Tallies, bound: Bound, name: str) -> Iterator[Case]:
    for n, value in bound.values.items():
        risk = tallies[n].risk(name)
        size = np.abs(evaluate(problem.truth, design_points(problem.design, min(n, 1000))))
        error = ROUNDING * float(size[np.isfinite(size)].max(initial=0))
        rounding = error * (2 * math.sqrt(risk.value) + error)
        yield Case(f"{problem.label} with n = {n:,}", risk, value, rounding)


def _verdict(label: str, n: int, tally: engine.Tally) -> str:
    """Who did best at the largest n, among the estimators that never failed."""
    risks = {name: tally.risk(name) for name in tally.measures}
    ranked = sorted((k for k in risks if not risks[k].failures), key=lambda k: risks[k].value)
    where = f"At {label} with n = {n:,}"
    if not ranked:
        return f"{where}, every estimator failed in some replicates."
    best = ranked[0]
    risk = risks[best].text()
    if len(ranked) == 1:
        return f"{where}, the risk of {best} is {risk}."
    lead, ratio = tally.difference(ranked[1], best), tally.ratio(best, ranked[1])
    if lead.value <= lead.margin(0.05):
        return f"{where}, {best} (risk {risk}) and {ranked[1]} cannot be told apart."
    share = f"{ratio.value:.2g} ± {ratio.se:.1g} times that of the next best, {ranked[1]}"
    return f"{where}, {best} has the lowest risk: {risk}, or {share}."


def _troubles(label: str, tallies: Tallies, cells: Sequence[CellRecord]) -> list[str]:
    notes = []
    for cell in cells:
        where = f"{cell.estimator} at {label} with n = {cell.n:,}"
        if cell.failures:
            replicate, reason = tallies[cell.n].first_failure[cell.estimator]
            notes.append(
                f"{where} failed in {cell.failures:,} of {cell.reps:,} replicates, which its risk "
                f"leaves out. The first was replicate {replicate}: {reason}"
            )
        if cell.coverage is not None and cell.coverage.mean is None:
            notes.append(f"{where} did not always give a band, so its coverage is unknown.")
    return notes


def result(
    plan: Sequence[engine.Cell],
    found: Sequence[engine.Tally],
    kinds: Mapping[str, str | None],
    options: dict[str, Any],
    seed: int,
) -> SimulateResult:
    """The record of a study whose cells are `Regression` problems, by problem and then by n."""
    cells: list[CellRecord] = []
    exhibits: list[Exhibit] = []
    verdicts, troubles, hypotheses = [], [], []
    judged: dict[tuple[str, Truth, str], tuple[Bound, list[Case]]] = {}
    for problem, group in groupby(zip(plan, found, strict=True), lambda pair: pair[0].problem):
        assert isinstance(problem, Regression)
        label, tallies = problem.label, {cell.n: tally for cell, tally in group}
        rows = [cell for n, tally in tallies.items() for cell in _cells(problem, n, tally)]
        offered = offers(problem, tallies, kinds)
        tables = [table for offer in offered for table in offer.tables]
        bounds = [
            own(b, list(tallies), problem.sigma, list(kinds)) for b in options.get("bound", ())
        ]
        bounds += [bound for offer in offered for bound in offer.bounds]
        for bound in bounds:
            for name in bound.estimators:
                key = bound.typed or bound.name, problem.truth, name
                judged.setdefault(key, (bound, []))[1].extend(_cases(problem, tallies, bound, name))
        cells += rows
        exhibits += [_figure(label, tallies, bounds), _risk_table(label, rows, tallies), *tables]
        verdicts.append(_verdict(label, max(tallies), tallies[max(tallies)]))
        troubles += _troubles(label, tallies, rows)
        hypotheses += [offer.note for offer in offered]
    failures = sum(cell.failures for cell in cells)
    first = {name: text for tally in reversed(found) for name, text in tally.first_warning.items()}
    warned = [f"{name} warned: {text}" for name, text in first.items()]
    warning = f" {failures:,} fits failed." if failures else ""
    records: dict[bool, list[BoundRecord]] = {True: [], False: []}
    for (_, truth, name), (bound, cases) in judged.items():
        records[bool(bound.typed)].append(judge(bound, name_of(truth), name, cases))
    sigmas = ", ".join(f"{sigma:g}" for sigma in np.atleast_1d(options["sigma"]))
    return SimulateResult(
        title=f"Simulated risk with σ = {sigmas}",
        conclusion="\n".join(
            [*sentences(records[True]), verdicts[0] + warning, *sentences(records[False])]
        ),
        notes=verdicts[1:] + troubles + warned + hypotheses,
        exhibits=exhibits,
        options=options,
        seed=seed,
        cells=cells,
        bounds=records[True],
        known_bounds=records[False],
    )
