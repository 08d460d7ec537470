"""The result of `riskbounds aggregate`: an assessment of named columns, in words and exhibits."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from riskbounds.estimators.core.inputs import as_weights
from riskbounds.proofs import value_of
from riskbounds.proofs.sources.aggregation import notation
from riskbounds.verify.aggregate.assessment import FEWEST_ROWS, Assessment, assess, margin
from riskbounds.verify.engine.moments import Array
from riskbounds.verify.records import (
    AggregateResult,
    Figure,
    Interval,
    Series,
    Table,
    Values,
    finite,
)

MAX_LISTED = 15
MAX_NAMED = 5
FEWEST_TO_SCREEN = 10
_METHODS = {
    "select": "All on the column with the least error.",
    "convex": "The weighted mean with the least error. It gains most, and overfits most easily.",
    "exponential": "Each falls exponentially with its column's error, so only near ties are mixed.",
    "star": "The best mixture of the best column with one other.",
    "q": "As convex, but each column also pays for its own error, which favours the good ones.",
}
_LABEL = re.compile(r"(.*[\W_])?(id|idx|index|row|fold|no|nr|key)|(?-i:.*[a-z]I[dD])", re.I)


def screen(predictions: Array, y: Array, names: Sequence[str]) -> tuple[list[int], list[str]]:
    """The columns that may be predictions, and notes on the others. One column always stays.

    An identifier holds whole numbers, counts the rows or is named like one, and predicts worse
    than a constant. A copy of the target would win every comparison and mean nothing.

    >>> y = np.sin(np.arange(12.0))
    >>> screen(np.c_[np.arange(12.0), y, y / 2], y, ["case", "truth", "model"])[0]
    [2]
    """
    copies, labels = [], []
    telling = len(y) >= FEWEST_TO_SCREEN and np.ptp(y) > 0
    for j, name in enumerate(names):
        column = predictions[:, j]
        if column[0] == y[0] and telling and np.array_equal(column, y):
            copies.append(j)
        elif not (column[:100] % 1).any() and not (column % 1).any():
            counts = len(y) >= FEWEST_TO_SCREEN and np.mean(np.diff(np.sort(column)) == 1) > 0.9
            if (counts or _LABEL.fullmatch(name)) and np.mean((column - y) ** 2) > y.var():
                labels.append(j)
    kept = sorted(set(range(len(names))) - {*copies, *labels})
    if not kept:
        return list(range(len(names))), []
    return kept, [
        f"Left out as {reason}: {_listed(names, columns)}."
        for reason, columns in (("an identifier", labels), ("a copy of the target", copies))
        if columns
    ]


def select_or_combine(
    predictions: Array,
    y: Array,
    names: Sequence[str],
    *,
    sample_weight: Array | None = None,
    y_name: str = "y",
    seed: int = 0,
    jobs: int = 1,
    left_out: int = 0,
    notes: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    command_line: bool = False,
) -> AggregateResult:
    """The record for finite held-out `predictions` of shape (n, M), with a name for each column.

    With `sample_weight`, every error is a weighted mean, and rows of weight 0 are left out.

    >>> y = np.sin(np.arange(50.0))
    >>> result = select_or_combine(np.c_[y - 1, y + 1], y, ["low", "high"])
    >>> result.recommendation, round(result.oracle_gap.estimate, 9)
    ('combine', 1.0)
    """
    if (w := as_weights(sample_weight, len(y))) is not None:
        notes = [*notes, _on_weights(w)]
        left_out += int(np.sum(w == 0))
        predictions, y, w = predictions[w > 0], y[w > 0], w[w > 0]
    n, width = predictions.shape
    found = assess(np.ascontiguousarray(predictions), y, seed, jobs, w)
    regime = "M ≤ √n" if width**2 <= n else "M > √n"
    formulas = {"selection": notation.selection_rate, "convex": notation.convex_rate}
    sizes = {notation.M: width, notation.n: n}
    rates = {key: value_of(rate, sizes) if width > 1 else 0.0 for key, rate in formulas.items()}
    gap = Interval(*map(finite, found.gap[:3]))
    figures = [_figure(found, names)] if width > 1 and n > 1 else []
    return AggregateResult(
        title=f"Select or combine the predictions of {y_name}?",
        conclusion=_conclusion(found, names, n) + _caveat(found, names, y),
        notes=[*notes, *_remarks(found, names, y, command_line)],
        exhibits=[
            *figures,
            _risk_table(found),
            _weight_table(found, names),
            Table("The methods", ["Method", "Its weights"], [[m, _METHODS[m]] for m in found.fits]),
            _gap_table(found, n, regime, rates),
        ],
        options=dict(options or {}),
        seed=seed,
        n=n,
        left_out=left_out,
        weights={
            method: dict(zip(names, fit.weights.tolist(), strict=True))
            for method, fit in found.fits.items()
        },
        cv_risk={method: risk.record() for method, risk in found.risks.items()},
        oracle_gap=gap,
        regime=regime,
        rates=rates,
        recommendation=found.recommendation,
    )


def _listed(names: Sequence[str], columns: Sequence[int]) -> str:
    more = f" and {len(columns) - MAX_NAMED:,} more" if len(columns) > MAX_NAMED else ""
    return ", ".join(f'"{names[j]}"' for j in columns[:MAX_NAMED]) + more


def _on_weights(w: Array) -> str:
    shares = w / w.max()
    note = (
        "Each mean squared error is weighted. A row is still one observation, so together they are "
        f"worth about {shares.sum() ** 2 / (shares @ shares):,.0f} of equal weight."
    )
    if zeros := int(np.sum(w == 0)):
        note += f" Left out {'1 row' if zeros == 1 else f'{zeros:,} rows'} of weight 0."
    return note


def _mixture(found: Assessment, names: Sequence[str]) -> str:
    weights = found.fits["convex"].weights
    used = [j for j in np.argsort(-weights, kind="stable") if weights[j] > 0]
    named = [j for j in used[:MAX_NAMED] if weights[j] >= 0.0005 or j == used[0]]
    terms = [f'{weights[j]:.3f} × "{names[j]}"' for j in named]
    if rest := used[len(named) :]:
        more = "1 more column" if len(rest) == 1 else f"{len(rest):,} more columns"
        terms.append(f"{weights[rest].sum():.2g} on {more}")
    return " + ".join(terms)


def _conclusion(found: Assessment, names: Sequence[str], n: int) -> str:
    best = _listed(names, [int(found.fits["select"].weights.argmax())])
    saving, risk = found.savings["convex"], found.risks["select"].value
    if len(names) == 1:
        return f"Select {best}: it is the only column of predictions, so there is nothing to mix."
    if n < FEWEST_ROWS:
        return (
            f"The data cannot tell: a comparison and an interval for the gap need {FEWEST_ROWS} "
            f"rows, and there {'is 1' if n == 1 else f'are {n}'}."
        )
    if found.gap.high == 0:
        return f"Select {best}: no mixture of the {len(names):,} columns improves on it."
    change = f"by {abs(saving.value):.3g} ± {saving.se:.2g}"
    if found.recommendation == "combine":
        return (
            f"Combine: the convex weights lower the cross-validated squared error {change}, or "
            f"{100 * saving.value / risk:.3g}%, against selecting the best column, {best}. "
            f"Use {_mixture(found, names)}."
        )
    if found.recommendation == "select":
        return (
            f"Select {best}: fitting convex weights costs more than it gains, and raises the "
            f"cross-validated squared error {change}."
        )
    return (
        f"The data cannot tell whether to combine or to select {best}: combining "
        f"{'lowers' if saving.value >= 0 else 'raises'} the cross-validated squared error of "
        f"{risk:.3g} {change}, which could be chance. The mixture is {_mixture(found, names)}."
    )


def _suspects(found: Assessment, y: Array) -> tuple[list[int], list[int]]:
    """The columns far worse than the mean, and those equal to the target; the heaviest first."""
    spread = found.spread
    if len(y) < FEWEST_ROWS or not spread:
        return [], []
    order = np.argsort(-found.fits["convex"].weights, kind="stable")
    risks = found.columns[order]
    return order[risks > 2 * spread].tolist(), order[risks <= 1e-10 * spread].tolist()


def _caveat(found: Assessment, names: Sequence[str], y: Array) -> str:
    weights = found.fits["select" if found.recommendation == "select" else "convex"].weights
    poor, perfect = _suspects(found, y)
    if not (used := [j for j in (*perfect, *poor) if weights[j] >= 0.005]):
        return ""
    return (
        f" But {weights[used].sum():.0%} of the weight is on {_listed(names, used)}, which may be "
        "no prediction of the target. Check that before you rely on this."
    )


def _remarks(found: Assessment, names: Sequence[str], y: Array, command_line: bool) -> list[str]:
    remarks = []
    remedy = "pick the columns with --columns" if command_line else "leave it out"
    if len(y) >= FEWEST_ROWS and np.ptp(y) > 0:
        poor, perfect = _suspects(found, y)
        if poor:
            remarks.append(
                f"Far worse than predicting the mean: {_listed(names, poor)}. If that is not a "
                f"prediction of the target, {remedy}."
            )
        if perfect:
            remarks.append(
                f"Equal to the target, or nearly: {_listed(names, perfect)}. Check that the "
                "predictions were made without it."
            )
        others = [method for method in found.savings if method not in ("select", "convex")]
        method = max(others, key=lambda other: found.savings[other].value)
        saving = found.savings[method]
        if found.recommendation != "combine" and saving.value > margin(saving, len(others)) > 0:
            remarks.append(
                f'The more cautious weights of "{method}" do beat selection, by '
                f"{saving.value:.3g} ± {saving.se:.2g}."
            )
    return remarks


def _figure(found: Assessment, names: Sequence[str]) -> Figure:
    best = np.argsort(found.columns, kind="stable")[:MAX_LISTED]
    risks = found.columns[best].tolist()
    methods = {"convex": "The convex mixture", "select": "Selection"}
    tested: Values = [found.risks[method].value for method in methods]
    shown = "" if len(best) == len(names) else f" Only the best {len(best)} columns are drawn."
    return Figure(
        "The columns, selection and the convex mixture",
        "Mean squared error",
        "",
        [
            Series("Single columns", risks, list(range(2, len(best) + 2)), "markers"),
            Series("Methods, cross-validated", tested, [0, 1], "markers"),
        ],
        "Selection errs more than the best column when the winner changes from fold to fold."
        + shown,
        log_x=risks[-1] > 20 * risks[0] and found.risks["convex"].value > 1e-9 * risks[0] > 0,
        y_names=[*methods.values(), *(names[j] for j in best)],
    )


def _risk_table(found: Assessment) -> Table:
    return Table(
        "Mean squared error of each method",
        ["Method", "Cross-validated", "Saving over select", "On the rows fitted"],
        [
            [
                method,
                found.risks[method].record(),
                None if method == "select" else found.savings[method].record(),
                fit.risk,
            ]
            for method, fit in found.fits.items()
        ],
        f"Means with standard errors, from {found.repeats} × {found.folds} random folds. Savings "
        "are paired by row. The recommendation compares convex with select.",
        headline=True,
    )


def _weight_table(found: Assessment, names: Sequence[str]) -> Table:
    weights = np.array([fit.weights for fit in found.fits.values()])
    advised = found.fits["select"].weights + found.fits["convex"].weights
    heaviest = np.lexsort((found.columns, -weights.max(axis=0), -advised))[:MAX_LISTED]
    listed = sorted(heaviest, key=found.columns.__getitem__)
    share = f", {len(listed)} heaviest of {len(names):,} columns" * (len(listed) < len(names))
    return Table(
        f"Weights{share}",
        ["Column", "Own error", *found.fits],
        [[names[j], finite(found.columns[j]), *weights[:, j].round(3).tolist()] for j in listed],
        "Fitted on all rows. weights.csv and result.json hold every weight in full.",
        headline=True,
    )


def _gap_table(found: Assessment, n: int, regime: str, rates: Mapping[str, float]) -> Table:
    gap = found.gap
    interval = "too few rows" if math.isnan(gap.low) else f"{gap.low:.3g} to {gap.high:.3g}"
    return Table(
        "The oracle gap and the rates",
        ["Measure", "Value"],
        [
            ["Oracle gap, corrected for optimism", None if math.isnan(gap.low) else gap.estimate],
            ["Its 95% interval", interval],
            ["Gap on the rows fitted", gap.plain],
            ["Rows n, columns M", f"{n:,}, {len(found.columns):,}"],
            ["Regime", regime],
            ["Minimax rate against the best column", rates["selection"]],
            ["Minimax rate against the best mixture", rates["convex"]],
        ],
        "The oracle gap is what the best mixture would gain over the best column if both were "
        "known. The rates describe the worst case and have no constants, so they decide nothing.",
        headline=True,
    )
