"""Least squares beside the Bayesian spline on one sample: which to trust, and where they part."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.answers import Answers
from riskbounds.estimators.band import least_squares_answers
from riskbounds.estimators.bayes.draws import SplineFit
from riskbounds.estimators.bayes.fit import DRAWS, fit_spline
from riskbounds.estimators.convex.fit import fit_adjusted
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.estimators.core.wording import contradiction, kind_of, on_noise, probability
from riskbounds.estimators.noise import estimate_noise
from riskbounds.estimators.shape_tests import ShapeTests
from riskbounds.verify.compare import checks, exhibits
from riskbounds.verify.compare.exhibits import NAMES, Curve, Curves
from riskbounds.verify.compare.validation import Errors, cross_validate
from riskbounds.verify.engine.moments import Array
from riskbounds.verify.fit import answers, remarks
from riskbounds.verify.folds import FOLDS
from riskbounds.verify.records import CompareResult, finite
from riskbounds.verify.sample import MAX_DRAWN, Sample

DIAGNOSTICS = ("r_hat", "ess", "divergences", "draws", "thinning")


class Compared(NamedTuple):
    """The result, the columns of both curves to save beside it, and the spline with its draws."""

    result: CompareResult
    columns: dict[str, Any]
    spline: SplineFit

    def __repr__(self) -> str:
        return f"Compared({self.result!r}, columns={list(self.columns)}, spline={self.spline!r})"


def compare(
    sample: Sample,
    shape: str = "convex",
    sampler: str = "gibbs",
    seed: int = 0,
    jobs: int = 1,
    options: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    command_line: bool = False,
    at: Sequence[float] = (),
    monotone: str | None = None,
) -> Compared:
    """Fit least squares and the spline, and cross-validate both against a straight line.

    Args:
        sample: The rows.
        shape, monotone, sampler: As for `BayesianConvexSpline`.
        seed: Seeds the sampler and the folds.
        jobs: The number of cores, which changes no number.
        options: What the result records of how it was made.
        progress: Called with the number of fits done, and their total.
        command_line: Whether advice names options as they are typed there.
        at: Values of x at which the curves and their slopes are read off.

    Returns:
        The `CompareResult`, the columns of both curves, and the spline with its draws.

    >>> x = np.linspace(0, 1, 60)
    >>> result = compare(Sample(x=x, y=x**2 + 0.05 * np.cos(1000 * x))).result
    >>> result.cv_error["bayes"].mean < result.cv_error["line"].mean, result.probability_linear
    (True, 0.0)
    """
    rows, every = answers.prepared(sample, np.lexsort((sample.y, sample.x)))
    x, y = rows.x, rows.y
    if np.ptp(y) > 1e150:
        raise InputError("y is too large for its squares to be summed. Give it in a larger unit.")
    whole, parts, replicas = np.random.SeedSequence(seed).spawn(3)
    progress(0, 1 + min(FOLDS, len(x)))
    rows, fit = fit_adjusted(rows, shape, monotone)
    noise = estimate_noise(rows)
    spline = fit_spline(rows, shape, sampler, DRAWS, whole, jobs, fit, noise, monotone)
    errors = cross_validate(rows, noise, shape, monotone, parts, jobs, progress)
    lse = least_squares_answers(fit.knots, fit.values, rows, noise, shape)
    fits = {NAMES["lse"]: lse, NAMES["bayes"]: Answers(spline, shape, spline.effects)}
    check = ShapeTests.from_noise(rows, noise, lse.effects).check(shape, monotone)
    readings = {name: answers.read(sample, one, every, at, monotone) for name, one in fits.items()}
    reading, shown = readings[NAMES["bayes"]], answers.adjusted(sample, lse, every)
    curves, missing = _curves(sample, x, fits)
    notes = answers.notes(sample, reading, shape, "The spline", not check.contradicted)
    notes += [*sample.notes, *missing, *remarks.on_rows(sample, rows, fit, noise, shape, monotone)]
    if not check.contradicted:
        notes += checks.reconciled(errors, spline)
    notes += on_noise(noise, check, sample.groups_name)
    terms = rows.controls.terms if rows.controls else None
    notes += remarks.on_range(sample, *(one.predict(x, terms) for one in fits.values()))
    found = spline.draws.diagnostics if spline.draws else {}
    kind = kind_of(shape, monotone)
    result = CompareResult(
        title=f"Two {kind} fits of {sample.y_name} on {sample.x_name}",
        conclusion=contradiction(shape, monotone, check, "trust neither fit", command_line)
        if check.contradicted
        else _conclusion(kind, errors, spline),
        notes=notes,
        exhibits=[
            exhibits.both_fits(shown, curves),
            *exhibits.error_tables(*errors[:4], sampler),
            *answers.tables(sample, readings),
            *exhibits.disagreement(sample, curves),
            remarks.residual_figure(shown, lse.fit, curves.x, "least squares"),
            *checks.predictive(spline, rows, np.random.default_rng(replicas)),
            *exhibits.posterior_table(spline, sampler),
            *checks.sensitivity(spline),
        ],
        options={**(options or {}), "shape": shape, "monotone": monotone, "sampler": sampler},
        seed=seed,
        n=len(sample.x),
        **reading._asdict(),
        left_out=sample.left_out,
        cv_error={name: error.record() for name, error in errors.of.items()},
        cv_difference={name: gap.record() for name, gap in errors.over_line.items()},
        probability_linear=finite(spline.probability_linear),
        diagnostics={name: found.get(name) for name in DIAGNOSTICS},
        better_shape=check.shape if check.contradicted else None,
    )
    return Compared(result, exhibits.columns(sample, curves), spline)


def _curves(sample: Sample, x: Array, fits: dict[str, Answers]) -> tuple[Curves, list[str]]:
    """Both fits and bands on one grid, and why a band is missing."""
    distinct = x[np.append(True, x[1:] > x[:-1])]
    corners, knots = (one.fit.knots for one in fits.values())
    marks = distinct if len(distinct) <= MAX_DRAWN else sample.expressible(knots)
    places = sample.grid(x, marks, corners)

    notes, curves = [], []
    for name, one in fits.items():
        try:
            bounds = one.interval(places)
        except NoInterval as error:
            bounds = np.full((len(places), 2), np.nan)
            notes.append(f"{name} has no band. {error}")
        curves.append(Curve(one.predict(places), bounds[:, 0], bounds[:, 1]))
    return Curves(places, *curves), notes


def _conclusion(shape: str, errors: Errors, spline: SplineFit) -> str:
    """One sentence. A difference counts if it is beyond its 95% margin."""
    if len(spline.knots) == 1:
        return "Both fits are the mean of y, since x takes one value."
    if spline.draws is None:
        return f"Both fits are the same {shape} curve, which passes through every row."
    if len(spline.knots) == 2:
        return "Both fits are a straight line, since two values of x cannot show a bend."
    odds = f"its posterior probability is {probability(spline.probability_linear)}"
    gap = errors.bayes_over_lse
    if math.isnan(gap.value):
        return f"There are too few rows to rank the fits, or to judge a straight line ({odds})."

    curved = errors.curved
    if not curved and spline.probability_linear >= 0.5:
        return f"A straight line will do: {odds}, and neither {shape} fit clearly predicts better."
    if abs(gap.value) > gap.margin(0.05):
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
