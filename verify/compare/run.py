"""Least squares beside the Bayesian spline on one sample: which to trust, and where they part."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.band import Band, band_around
from riskbounds.estimators.bayes.fit import SplineFit, fit_spline
from riskbounds.estimators.convex.fit import ConvexFit, fit_rows
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.estimators.core.rows import prepare
from riskbounds.estimators.noise import estimate_noise
from riskbounds.estimators.shape_tests import ShapeTests
from riskbounds.verify import remarks
from riskbounds.verify.compare import exhibits
from riskbounds.verify.compare.exhibits import NAMES, Curve, Curves
from riskbounds.verify.compare.validation import Errors, cross_validate
from riskbounds.verify.curves import contradiction, grid
from riskbounds.verify.engine.moments import Array, Measured
from riskbounds.verify.folds import FOLDS
from riskbounds.verify.records import CompareResult, finite
from riskbounds.verify.sample import MAX_DRAWN, Sample

DIAGNOSTICS = ("r_hat", "ess", "divergences", "draws", "thinning")


class Compared(NamedTuple):
    """The result, the columns of both curves to save beside it, and the spline with its draws."""

    result: CompareResult
    columns: dict[str, Any]
    spline: SplineFit


def compare(
    sample: Sample,
    shape: str = "convex",
    sampler: str = "gibbs",
    seed: int = 0,
    jobs: int = 1,
    options: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    command_line: bool = False,
) -> Compared:
    """Fit both, and cross-validate them against a straight line. `jobs` changes no number.

    With `command_line`, advice names options as they are typed there.

    >>> x = np.linspace(0, 1, 60)
    >>> result = compare(Sample(x=x, y=x**2 + 0.05 * np.cos(1000 * x))).result
    >>> result.cv_error["bayes"].mean < result.cv_error["line"].mean, result.probability_linear
    (True, 0.0)
    """
    if sample.weights is not None:
        raise InputError("compare must have a sample without weights, but this one has them.")
    order = np.lexsort((sample.y, sample.x))
    groups = None if sample.groups is None else np.asarray(sample.groups)[order]
    rows = prepare(sample.x[order], sample.y[order], None, groups)._replace(order=order)
    x, y = rows.x, rows.y
    if np.ptp(y) > 1e150:
        raise InputError("y is too large for its squares to be summed. Give it in a larger unit.")
    whole, parts = np.random.SeedSequence(seed).spawn(2)
    progress(0, 1 + min(FOLDS, len(x)))
    fit, noise = fit_rows(rows, shape), estimate_noise(rows)
    spline = fit_spline(rows, shape, sampler, random_state=whole, jobs=jobs, pilot=fit, noise=noise)
    errors = cross_validate(rows, noise, shape, parts, jobs, progress)
    check = ShapeTests.from_noise(noise).check(shape)
    band = band_around(fit.knots, fit.values, noise)
    curves, notes = _curves(sample, x, fit, band, spline)
    notes += remarks.on_rows(sample, rows, fit, noise, shape)
    notes += remarks.on_noise(sample, noise, check)
    notes += remarks.on_range(sample, fit.values, spline.values)
    found = spline.draws.diagnostics if spline.draws else {}
    result = CompareResult(
        title=f"Two {shape} fits of {sample.y_name} on {sample.x_name}",
        conclusion=contradiction(shape, None, check, "trust neither fit", command_line)
        if check.contradicted
        else _conclusion(shape, errors, spline),
        notes=[*sample.notes, *notes],
        exhibits=[
            exhibits.both_fits(sample, curves),
            *exhibits.error_table(*errors, sampler),
            *exhibits.disagreement(sample, curves),
            remarks.residual_figure(sample, fit, band, curves.x, "least squares"),
            *exhibits.posterior_table(spline, sampler),
        ],
        options={**(options or {}), "shape": shape, "sampler": sampler},
        seed=seed,
        n=len(x),
        left_out=sample.left_out,
        cv_error={name: error.record() for name, error in errors.of.items()},
        cv_difference={name: gap.record() for name, gap in errors.over_line.items()},
        probability_linear=finite(spline.probability_linear),
        diagnostics={name: found.get(name) for name in DIAGNOSTICS},
        better_shape=check.shape if check.contradicted else None,
    )
    return Compared(result, exhibits.columns(sample, curves), spline)


def _curves(
    sample: Sample, x: Array, fit: ConvexFit, band: Band, spline: SplineFit
) -> tuple[Curves, list[str]]:
    """Both fits and bands on one grid, and why a band is missing."""
    distinct = x[np.append(True, x[1:] > x[:-1])]
    marks = distinct if len(distinct) <= MAX_DRAWN else spline.knots
    places = grid(x, sample.x_dates, marks, fit.knots)

    notes, curves = [], []
    for name, predict, interval in [
        (NAMES["lse"], fit.predict, band.interval),
        (NAMES["bayes"], spline.predict, spline.interval),
    ]:
        try:
            bounds = interval(places)
        except NoInterval as error:
            bounds = np.full((len(places), 2), np.nan)
            notes.append(f"{name} has no band. {error}")
        curves.append(Curve(predict(places), bounds[:, 0], bounds[:, 1]))
    return Curves(places, *curves), notes


def _conclusion(shape: str, errors: Errors, spline: SplineFit) -> str:
    """One sentence. A difference counts if it is beyond its 95% margin."""
    if len(spline.knots) == 1:
        return "Both fits are the mean of y, since x takes one value."
    if spline.draws is None:
        return f"Both fits are the same {shape} curve, which passes through every row."
    if len(spline.knots) == 2:
        return "Both fits are a straight line, since two values of x cannot show a bend."
    odds = f"its posterior probability is {exhibits.probability(spline)}"
    gap = errors.bayes_over_lse
    if math.isnan(gap.value):
        return f"There are too few rows to rank the fits, or to judge a straight line ({odds})."

    def below(difference: Measured) -> bool:
        return difference.value < -difference.margin(0.05)

    curved = any(map(below, errors.over_line.values()))
    if not curved and spline.probability_linear >= 0.5:
        return f"A straight line will do: {odds}, and neither {shape} fit clearly predicts better."
    if below(gap) or below(gap.scaled(-1)):
        best, other = ("bayes", "lse") if gap.value < 0 else ("lse", "bayes")
        gain = 100 * abs(gap.value) / errors.of[other].value
        choice = "the Bayesian spline" if best == "bayes" else "least squares"
        ranking = f"Prefer {choice}, whose cross-validated error is {gain:.2g}% lower"
    else:
        ranking = "Either fit will do, since cross-validation cannot tell them apart"
    if spline.probability_linear < 0.05 or curved:
        beaten = "it predicts worse, and " if curved else ""
        return f"{ranking}; the data speak against a straight line ({beaten}{odds})."
    return f"{ranking}; a straight line is not ruled out ({odds})."
