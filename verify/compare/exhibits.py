"""The figures and tables of a comparison."""

import math
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.bayes.draws import SplineFit
from riskbounds.estimators.bayes.fit import CHAINS, LARGEST_R_HAT, LEAST_SIZE
from riskbounds.estimators.core.wording import probability
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.fit.answers import interval_cells
from riskbounds.verify.records import Exhibit, Figure, Interval, Series, Table
from riskbounds.verify.sample import Sample

NAMES = {"lse": "Least squares", "bayes": "Bayesian spline", "line": "Straight line"}
MOST_STRETCHES = 10


class Curve(NamedTuple):
    """A fit and its 95% band, which is NaN if there is none."""

    values: Array
    low: Array
    high: Array

    @property
    def banded(self) -> bool:
        return bool(np.isfinite(self.low).all())

    def series(self, label: str, x: Array, minus: Array | float = 0.0) -> Series:
        values, low, high = ((part - minus).tolist() for part in self)
        if len(x) == 1 or not self.banded:
            return Series(label, x.tolist(), values, "line" if len(x) > 1 else "markers")
        return Series(label, x.tolist(), values, "line", low, high)

    def excludes(self, other: "Curve") -> Any:
        return (other.values < self.low) | (other.values > self.high)


class Curves(NamedTuple):
    x: Array
    lse: Curve
    bayes: Curve

    def series(self, minus: Array | float = 0.0) -> list[Series]:
        pairs = [("lse", self.lse), ("bayes", self.bayes)]
        return [curve.series(NAMES[name], self.x, minus) for name, curve in pairs]


def columns(sample: Sample, curves: Curves) -> dict[str, Any]:
    """Both curves and their bands by name, for a CSV file."""
    names = [f"{fit}{part}" for fit in ("lse", "bayes") for part in ("", "_low", "_high")]
    x_name = f"{sample.x_name} (x)" if sample.x_name in names else sample.x_name
    values = (sample.as_given(curves.x), *curves.lse, *curves.bayes)
    return dict(zip([x_name, *names], values, strict=True))


def both_fits(sample: Sample, curves: Curves) -> Figure:
    figure = Figure(
        "Data and both fits",
        sample.x_name,
        sample.y_name,
        [sample.points(), *curves.series()],
        "Each band is a 95% interval for the curve at each x, not for a new row."
        * (curves.lse.banded or curves.bayes.banded),
    )
    return sample.placed(figure)


def error_tables(
    errors: dict[str, Measured],
    over_line: dict[str, Measured],
    gap: Measured,
    unit: str,
    sampler: str,
) -> list[Exhibit]:
    """Each fit's error, and the intervals by which the conclusion ranks them."""
    if math.isnan(gap.value):
        return []

    def interval(of: Measured) -> list[Any]:
        margin = of.margin(0.05)
        return interval_cells(Interval(of.value, of.value - margin, of.value + margin))

    return [
        Table(
            "Cross-validated error",
            ["Fit", "Mean squared error"],
            [[label, errors[name].record()] for name, label in NAMES.items()],
            f"Each {unit} is predicted by fits that did not see it. ± is one standard error."
            + " The folds use the Gibbs sampler, for the same posterior." * (sampler != "gibbs"),
            headline=True,
        ),
        Table(
            "Differences in error, with 95% intervals",
            ["", "Difference", "Low", "High"],
            [
                ["Spline minus least squares", *interval(gap)],
                ["Spline minus line", *interval(over_line["bayes"])],
                ["Least squares minus line", *interval(over_line["lse"])],
            ],
            f"A difference counts if its interval leaves out 0. Errors are paired by {unit}. "
            "Squared errors are skewed, so the intervals are wider than Student's.",
            headline=True,
        ),
    ]


def disagreement(sample: Sample, curves: Curves) -> list[Exhibit]:
    """The gap between the fits, and the widest stretches where one leaves the other's band."""
    x, lse, bayes = curves
    if not (lse.banded and bayes.banded):
        return []
    apart = lse.excludes(bayes) | bayes.excludes(lse)
    figure = Figure(
        "Where the fits differ",
        sample.x_name,
        f"{sample.y_name}, minus the Bayesian spline",
        curves.series(bayes.values),
        "The same curves and bands, with the spline taken off."
        + " Each curve stays inside the other's band." * (not apart.any()),
    )
    figure = sample.placed(figure)
    stretches = np.flatnonzero(np.diff(apart, prepend=False, append=False)).reshape(-1, 2)
    if len(stretches) == 0:
        return [figure]
    gap = lse.values - bayes.values
    largest = np.array([max(gap[start:stop], key=abs) for start, stop in stretches])
    listed = np.sort(np.argsort(-abs(largest))[:MOST_STRETCHES])
    labels = sample.as_plain(x)
    table = Table(
        "Where they disagree",
        [f"From {sample.x_name}", "To", "Rows", "Least squares minus spline, at most"],
        [
            [labels[a], labels[b - 1], int(np.sum((x[a] <= sample.x) & (sample.x <= x[b - 1]))), d]
            for (a, b), d in zip(stretches[listed], largest[listed].tolist(), strict=True)
        ],
        "Here one curve leaves the other's band."
        + f" These are the {len(listed)} largest gaps of {len(stretches)}."
        * (len(listed) < len(stretches)),
        headline=True,
    )
    return [figure, table]


def posterior_table(spline: SplineFit, sampler: str) -> list[Exhibit]:
    if spline.draws is None:
        return []
    draws, found = spline.draws, spline.draws.diagnostics
    odds = probability(spline.probability_linear)
    rows: list[list[Any]] = [
        ["Probability of a straight line", odds if len(spline.knots) > 2 else None],
        ["Noise level", float(f"{spline.noise_level:.3g}")],
        ["Smooth arcs (median)", int(np.median(draws.active_arcs))],
        ["Kinks (median)", int(np.median(draws.active_knots))],
        ["Places for a kink", len(spline.knots) - 2],
        ["Sampler", "Gibbs" if sampler == "gibbs" else "PyMC's NUTS"],
        [f"Draws, from {CHAINS} chains", found["draws"]],
        ["Largest R-hat", round(found["r_hat"], 4)],
        ["Least effective size", round(found["ess"])],
    ]
    if sampler == "pymc":
        rows.append(["Divergences", found["divergences"]])
    caption = (
        "A straight line has a prior probability of one half. Sampling goes on until "
        f"R-hat ≤ {LARGEST_R_HAT} and the effective size is {LEAST_SIZE}, for the noise level and "
        "for the curve at every knot."
    )
    return [Table("Posterior and sampler", ["Measure", "Value"], rows, caption, headline=True)]
