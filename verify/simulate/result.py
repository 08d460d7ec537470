"""From a simulation's tallies to its record: risks, paired ratios, and the bounds that apply."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from riskbounds.verify import engine
from riskbounds.verify.records import (
    CellRecord,
    Exhibit,
    Figure,
    SimulateResult,
    Table,
    finite,
)
from riskbounds.verify.simulate.offers import Offer, Tallies, offers
from riskbounds.verify.simulate.problems import COVERAGE, Regression
from riskbounds.verify.simulate.truths import name_of
from riskbounds.verify.simulated import series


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


def _figure(label: str, tallies: Tallies, offered: list[Offer]) -> Figure:
    sizes, names = list(tallies), list(next(iter(tallies.values())).measures)
    curves = [series(name, sizes, [t.risk(name) for t in tallies.values()]) for name in names]
    caption = " ".join(
        ["Bars are two standard errors.", *(o.caption for o in offered if o.caption)]
    )
    positive = all(value is None or value > 0 for curve in curves for value in curve.y)
    title = f"Risk against n at {label}"
    return Figure(
        title,
        "n",
        "risk",
        curves + [curve for offer in offered for curve in offer.curves],
        caption,
        log_x=True,
        log_y=positive,
    )


def _verdict(label: str, n: int, tally: engine.Tally) -> str:
    """Who did best at the largest n, among the estimators that never failed."""
    risks = {name: tally.risk(name) for name in tally.measures}
    ranked = sorted((k for k in risks if not risks[k].failures), key=lambda k: risks[k].value)
    where = f"At {label} with n = {n:,}"
    if not ranked:
        return f"{where}, every estimator failed in some replicates."
    best = ranked[0]
    risk = f"{risks[best].value:.3g} ± {risks[best].se:.2g}"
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
    for problem, group in groupby(zip(plan, found, strict=True), lambda pair: pair[0].problem):
        assert isinstance(problem, Regression)
        label, tallies = problem.label, {cell.n: tally for cell, tally in group}
        rows = [cell for n, tally in tallies.items() for cell in _cells(problem, n, tally)]
        offered = offers(problem, tallies, kinds)
        tables = [table for offer in offered for table in offer.tables]
        cells += rows
        exhibits += [_figure(label, tallies, offered), _risk_table(label, rows, tallies), *tables]
        verdicts.append(_verdict(label, max(tallies), tallies[max(tallies)]))
        troubles += _troubles(label, tallies, rows)
        hypotheses += [offer.note for offer in offered]
    failures = sum(cell.failures for cell in cells)
    first = {name: text for tally in reversed(found) for name, text in tally.first_warning.items()}
    warned = [f"{name} warned: {text}" for name, text in first.items()]
    warning = f" {failures:,} fits failed." if failures else ""
    return SimulateResult(
        title=f"Simulated risk with σ = {options['sigma']:g}",
        conclusion=verdicts[0] + warning,
        notes=verdicts[1:] + troubles + warned + hypotheses,
        exhibits=exhibits,
        options=options,
        seed=seed,
        cells=cells,
    )
