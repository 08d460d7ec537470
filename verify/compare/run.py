"""Least squares beside the Bayesian spline on one sample: which to trust, and where they part."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.band import band_around
from riskbounds.estimators.bayes.fit import SplineFit, fit_spline
from riskbounds.estimators.convex.fit import ConvexFit, fit_rows
from riskbounds.estimators.core.errors import InputError, NoInterval
from riskbounds.estimators.core.rows import Design, prepare
from riskbounds.estimators.core.sums import line
from riskbounds.estimators.noise import Noise, estimate_noise
from riskbounds.estimators.shape_tests import ShapeTests
from riskbounds.verify.compare import exhibits
from riskbounds.verify.compare.exhibits import NAMES, Curve, Curves
from riskbounds.verify.curves import contradiction, grid, uneven_noise
from riskbounds.verify.engine.moments import Array, Measured, Moments
from riskbounds.verify.folds import FOLDS, deal
from riskbounds.verify.records import CompareResult, finite
from riskbounds.verify.sample import MAX_DRAWN, Sample

FEWEST_ROWS = 4  # To hold one out and still fit more than a line.
DIAGNOSTICS = ("r_hat", "ess", "divergences", "draws", "thinning")


class Compared(NamedTuple):
    """The result, the columns of both curves to save beside it, and the spline with its draws."""

    result: CompareResult
    columns: dict[str, Any]
    spline: SplineFit


class Errors(NamedTuple):
    """Mean squared errors on held-out rows, and their differences paired by row."""

    of: dict[str, Measured]
    over_line: dict[str, Measured]
    bayes_over_lse: Measured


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
    rows = prepare(sample.x[order], sample.y[order])
    x, y = rows.x, rows.y
    if np.ptp(y) > 1e150:
        raise InputError("y is too large for its squares to be summed. Give it in a larger unit.")
    whole, parts = np.random.SeedSequence(seed).spawn(2)
    progress(0, 1 + min(FOLDS, len(x)))
    fit, noise = fit_rows(rows, shape), estimate_noise(rows)
    spline = fit_spline(rows, shape, sampler, random_state=whole, jobs=jobs, pilot=fit, noise=noise)
    errors = _cross_validate(x, y, shape, parts, jobs, progress)
    check = ShapeTests.from_noise(noise).check(shape)
    curves, notes = _curves(sample, fit, noise, spline)
    found = spline.draws.diagnostics if spline.draws else {}
    result = CompareResult(
        title=f"Two {shape} fits of {sample.y_name} on {sample.x_name}",
        conclusion=contradiction(shape, None, check, "trust neither fit", command_line)
        if check.contradicted
        else _conclusion(shape, errors, spline),
        notes=[*sample.notes, *notes],
        exhibits=[
            exhibits.both_fits(sample, curves),
            *exhibits.error_table(errors.of, errors.over_line, errors.bayes_over_lse, sampler),
            *exhibits.disagreement(sample, curves),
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


def _cross_validate(
    x: Array,
    y: Array,
    shape: str,
    seed: np.random.SeedSequence,
    jobs: int,
    progress: Callable[[int, int], None],
) -> Errors:
    """Each run of neighbouring rows is dealt out among the folds at random."""
    n, count = len(x), min(FOLDS, len(x))
    scale = float(np.ptp(y)) or 1.0
    squares = {name: np.empty(n if n >= FEWEST_ROWS else 0) for name in NAMES}
    folds = deal(n, count, np.random.default_rng(seed), run=count)

    def hold_out(fold: int, stream: np.random.SeedSequence) -> None:
        held = folds == fold
        rows, at = prepare(x[~held], y[~held]), x[held]
        fit = fit_rows(rows, shape)
        predictions = {
            "lse": fit.predict(at),
            "bayes": fit_spline(rows, shape, random_state=stream, pilot=fit).predict(at),
            "line": _line(rows.design, at),
        }
        for name, predicted in predictions.items():
            misses = (predicted - y[held]) / scale  # Rounding must pick no winner.
            squares[name][held] = np.where(abs(misses) > 1e-12, misses, 0) ** 2

    def mean(values: Array) -> Measured:
        return Moments.of(values).measured().scaled(scale**2)

    if n >= FEWEST_ROWS:
        with ThreadPoolExecutor(jobs) as pool:
            for done, _ in enumerate(pool.map(hold_out, range(count), seed.spawn(count))):
                progress(done + 2, count + 1)
    return Errors(
        {name: mean(squares[name]) for name in NAMES},
        {name: mean(squares[name] - squares["line"]) for name in ("lse", "bayes")},
        mean(squares["bayes"] - squares["lse"]),
    )


def _line(design: Design, at: Array) -> Array:
    """The least-squares line, at other x."""
    (level, slope), _ = line(design.x - design.x[0], design.y, design.w)
    values: Array = level + slope * (at * design.x_scale - design.x[0])
    return values / design.y_scale + design.y_centre


def _curves(
    sample: Sample, fit: ConvexFit, noise: Noise, spline: SplineFit
) -> tuple[Curves, list[str]]:
    """Both fits and bands on one grid, and what the reader should know about them."""
    x, band = noise.x, band_around(fit.knots, fit.values, noise)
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
    if spline.draws and not band.variance.constant:
        follow = "Both bands follow it, and the spline gives noisy rows less weight."
        notes.append(f"{uneven_noise(band)} {follow}")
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
