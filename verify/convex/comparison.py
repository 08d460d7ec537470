"""From a simulation's tallies to its record: risks, paired ratios, and the bounds that apply."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from riskbounds.proofs.convex.bounds import bound_2_1
from riskbounds.proofs.convex.section_5 import eq_31, sample_size
from riskbounds.proofs.convex.section_5_sharper import sharper
from riskbounds.verify import engine
from riskbounds.verify.convex.ingredients import ingredients
from riskbounds.verify.convex.ladder import at
from riskbounds.verify.convex.problems import COVERAGE, GAPS, Regression, noise_shape
from riskbounds.verify.convex.truths import curved_stretches, is_convex, name_of
from riskbounds.verify.moments import finite
from riskbounds.verify.records import Cell, Exhibit, Figure, Series, SimulateResult, Table
from riskbounds.verify.simulated import series

Tallies = dict[int, engine.Tally]


def _label(problem: Regression) -> str:
    extras = [f"{problem.design} design"] * (problem.design != "equispaced")
    extras += [f"{problem.noise} noise"] * (problem.noise != "gaussian")
    return ", ".join([name_of(problem.truth), *extras])


def _cells(problem: Regression, n: int, tally: engine.Tally) -> list[Cell]:
    first, cells = next(iter(tally.measures)), []
    for name, moments in tally.measures.items():
        risk = tally.risk(name)
        cells.append(
            Cell(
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


def _risk_table(label: str, cells: Sequence[Cell], tallies: Tallies) -> Table:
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


def _upper(problem: Regression, tallies: Tallies) -> tuple[Series, Table]:
    """Theorem 2.1 with C = 1, and the C that each estimator would need."""
    # Unequal noise is sub-Gaussian with its largest standard deviation.
    sigma = problem.sigma * (float(noise_shape(np.ones(1))[0]) if problem.noise == "unequal" else 1)
    names = list(next(iter(tallies.values())).measures)
    bounds = []
    rows: list[list[Any]] = []
    for n, tally in tallies.items():
        x, mean, _ = problem.on_design(n)
        parts = ingredients(x, mean, sigma, GAPS[problem.design][0])
        bounds.append(parts.bound(bound_2_1))
        needed = [tally.risk(name).scaled(1 / bounds[-1]).record() for name in names]
        figures = (parts.distance, parts.low, parts.high, bounds[-1])
        rows.append([n, *(float(f"{figure:.3g}") for figure in figures), *needed])
    columns = ["n", "𝔏(φ₀)", "Infimum, at least", "Infimum, at most", "Bound with C = 1"]
    table = Table(
        f"Theorem 2.1 at {_label(problem)}",
        columns + [f"C for {name}" for name in names],
        rows,
        "The theorem is about the LSE, and leaves its constant C unknown. Each C here is the risk "
        "over the bound, with the infimum at its upper end.",
    )
    return series("Theorem 2.1 with C = 1", list(tallies), bounds), table


def _lower(problem: Regression, sizes: Sequence[int]) -> tuple[list[Series], str]:
    """(31) on the stretch of the truth where it is largest, and a sentence on that."""
    stretches = curved_stretches(problem.truth)
    if not stretches:
        return [], "It has no stretch of positive, bounded curvature, so (31) does not apply."
    how: dict[str, Any] = {"sigma": problem.sigma, "gaps": GAPS[problem.design]}
    best = max(stretches, key=lambda s: at(eq_31.printed, sizes[-1], curvature=s, **how))
    found = (
        f"On [{best.a:g}, {best.b:g}] its second derivative lies between κ₁ = {best.kappa1:.3g} "
        f"and κ₂ = {best.kappa2:.3g}."
    )
    if problem.noise != "gaussian":
        return [], f"{found} The bound (31) needs Gaussian noise of one variance."
    spare = sample_size.printed.lhs - sample_size.printed.rhs
    sizes = [n for n in sizes if at(spare, n, curvature=best, **how) >= 0]
    if not sizes:
        return [], f"{found} These sample sizes are too small for (31)."
    # Both fixed designs reach the ends of every stretch, as the sharper bound demands.
    bounds = {"The sharpened (31)": sharper.printed.rhs, "(31)": eq_31.printed}
    return [
        series(
            f"{name}, a worst case over N(φ₀)",
            sizes,
            [at(bound, n, curvature=best, **how) for n in sizes],
        )
        for name, bound in bounds.items()
    ], found


def _bounds(problem: Regression, tallies: Tallies) -> tuple[list[Series], list[Exhibit], str]:
    """The bounds that apply, their table, and which hypotheses the problem meets."""
    label = _label(problem)
    if not is_convex(problem.truth):
        why = "no convex fit can converge to it, and the paper bounds only the risk from its "
        return [], [], f"{label} is not convex: {why}convex projection (Theorem 6.1)."
    if problem.design not in GAPS:
        return [], [], f"{label} is convex, but no bound applies: the design breaks condition (3)."
    if not problem.sigma:
        return [], [], f"{label} is convex, but the bounds need σ > 0."
    upper, table = _upper(problem, tallies)
    lower, curvature = _lower(problem, list(tallies))
    return [upper, *lower], [table], f"{label} is convex, so Theorem 2.1 applies. {curvature}"


def _figure(label: str, tallies: Tallies, bounds: list[Series]) -> Figure:
    sizes, names = list(tallies), list(next(iter(tallies.values())).measures)
    curves = [series(name, sizes, [t.risk(name) for t in tallies.values()]) for name in names]
    caption = "Bars are two standard errors."
    if len(bounds) > 1:
        caption += (
            " (31) bounds the worst risk over the neighbourhood N(φ₀), so a smaller risk at this "
            "one truth would contradict nothing."
        )
    positive = all(value is None or value > 0 for curve in curves for value in curve.y)
    title = f"Risk against n at {label}"
    return Figure(title, "n", "risk", curves + bounds, caption, log_x=True, log_y=positive)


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


def _troubles(label: str, tallies: Tallies, cells: Sequence[Cell]) -> list[str]:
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
    plan: Sequence[engine.Cell], found: Sequence[engine.Tally], options: dict[str, Any], seed: int
) -> SimulateResult:
    """The record of a study whose cells are `Regression` problems, by problem and then by n."""
    cells: list[Cell] = []
    exhibits: list[Exhibit] = []
    verdicts, troubles, hypotheses = [], [], []
    for problem, group in groupby(zip(plan, found, strict=True), lambda pair: pair[0].problem):
        assert isinstance(problem, Regression)
        label, tallies = _label(problem), {cell.n: tally for cell, tally in group}
        rows = [cell for n, tally in tallies.items() for cell in _cells(problem, n, tally)]
        bounds, tables, met = _bounds(problem, tallies)
        cells += rows
        exhibits += [_figure(label, tallies, bounds), _risk_table(label, rows, tallies), *tables]
        verdicts.append(_verdict(label, max(tallies), tallies[max(tallies)]))
        troubles += _troubles(label, tallies, rows)
        hypotheses.append(met)
    failures = sum(cell.failures for cell in cells)
    warning = f" {failures:,} fits failed." if failures else ""
    return SimulateResult(
        title=f"Simulated risk with σ = {options['sigma']:g}",
        conclusion=verdicts[0] + warning,
        notes=verdicts[1:] + troubles + hypotheses,
        exhibits=exhibits,
        options=options,
        seed=seed,
        cells=cells,
    )
