"""Least squares beside the Bayesian spline on one sample: which to trust, and where they part."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.band import convex_band
from riskbounds.estimators.bayes_fit import SplineFit, fit_spline
from riskbounds.estimators.convex import convex_regression
from riskbounds.estimators.shape_tests import ShapeCheck, ShapeTests
from riskbounds.verify import compare_exhibits as exhibits
from riskbounds.verify.compare_exhibits import NAMES, Curve, Curves
from riskbounds.verify.curves import contradiction, grid, uneven_noise
from riskbounds.verify.moments import Array, Measured, Moments, finite
from riskbounds.verify.records import CompareResult
from riskbounds.verify.sample import MAX_DRAWN, Sample

FOLDS = 10
FEWEST_ROWS = 4  # To hold one out and still fit more than a line.
DIAGNOSTICS = ("r_hat", "ess", "divergences", "draws", "thinning")


class Comparison(NamedTuple):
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
) -> Comparison:
    """Fit both, and cross-validate them against a straight line. `jobs` changes no number.

    >>> x = np.linspace(0, 1, 60)
    >>> result = compare(Sample(x=x, y=x**2 + 0.05 * np.cos(1000 * x))).result
    >>> result.cv_error["bayes"].mean < result.cv_error["line"].mean, result.probability_linear
    (True, 0.0)
    """
    if sample.weights is not None:
        raise ValueError("compare must have a sample without weights, but this one has them.")
    order = np.lexsort((sample.y, sample.x))
    x, y = sample.x[order], sample.y[order]
    if np.ptp(y) > 1e150:
        raise ValueError("y is too large for its squares to be summed. Give it in a larger unit.")
    whole, parts = np.random.SeedSequence(seed).spawn(2)
    progress(0, 1 + min(FOLDS, len(x)))
    spline = fit_spline(x, y, None, shape, sampler, random_state=whole, jobs=jobs)
    errors = _cross_validate(x, y, shape, parts, jobs, progress)
    check = ShapeTests(x, y).check(shape)
    curves, notes = _curves(sample, x, y, shape, spline)
    found = spline.draws.diagnostics if spline.draws else {}
    result = CompareResult(
        title=f"Two {shape} fits of {sample.y_name} on {sample.x_name}",
        conclusion=_conclusion(shape, check, errors, spline),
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
    return Comparison(result, exhibits.columns(sample, curves), spline)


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
    squares = np.empty((n, 3) if n >= FEWEST_ROWS else (0, 3))
    runs = np.tile(np.arange(count), (math.ceil(n / count), 1))
    folds = np.random.default_rng(seed).permuted(runs, axis=1).ravel()[:n]

    def hold_out(fold: int, stream: np.random.SeedSequence) -> None:
        held = folds == fold
        u, v, at = x[~held], y[~held], x[held]
        predictions = [
            convex_regression(u, v, shape=shape).predict(at),
            fit_spline(u, v, shape=shape, random_state=stream).predict(at),
            _line(u, v, at),
        ]
        misses = (np.transpose(predictions) - y[held, None]) / scale
        squares[held] = np.where(abs(misses) > 1e-12, misses, 0) ** 2  # Rounding picks no winner.

    if len(squares):
        with ThreadPoolExecutor(jobs) as pool:
            for done, _ in enumerate(pool.map(hold_out, range(count), seed.spawn(count))):
                progress(done + 2, count + 1)
    gaps = squares[:, [0, 1, 1]] - squares[:, [2, 2, 0]]
    moments = Moments.of(np.hstack([squares, gaps]))
    means = [moments.measured(column).scaled(scale**2) for column in range(6)]
    of = dict(zip(NAMES, means[:3], strict=True))
    return Errors(of, {"lse": means[3], "bayes": means[4]}, means[5])


def _line(x: Array, y: Array, at: Array) -> Array:
    """The least-squares line through sorted rows, at other x."""
    span = x[-1] - x[0] or 1.0
    t, level = (x - x[0]) / span, y.mean()
    centred = t - t.mean()
    slope = centred @ (y - level) / (centred @ centred or 1.0)
    values: Array = level + slope * ((at - x[0]) / span - t.mean())
    return values


def _curves(
    sample: Sample, x: Array, y: Array, shape: str, spline: SplineFit
) -> tuple[Curves, list[str]]:
    """Both fits and bands on one grid, and what the reader should know about them."""
    fit = convex_regression(x, y, shape=shape)
    band = convex_band(fit, x, y)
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
        except ValueError as error:
            bounds = np.full((len(places), 2), np.nan)
            notes.append(f"{name} has no band. {error}")
        curves.append(Curve(predict(places), bounds[:, 0], bounds[:, 1]))
    if spline.draws and not band.variance.constant:
        follow = "Both bands follow it, and the spline gives noisy rows less weight."
        notes.append(f"{uneven_noise(band)} {follow}")
    return Curves(places, *curves), notes


def _conclusion(shape: str, check: ShapeCheck, errors: Errors, spline: SplineFit) -> str:
    """One sentence. A difference counts if it is beyond its 95% margin."""
    if check.contradicted:
        return contradiction(shape, None, check, "trust neither fit")
    if len(spline.knots) == 1:
        return "Both fits are the mean of y, since x takes one value."
    if spline.draws is None:
        return f"Both fits are the same {shape} curve, which passes through every row."
    if len(spline.knots) == 2:
        return "Both fits are a straight line, since two values of x cannot show a bend."
    line = f"its posterior probability is {exhibits.probability(spline)}"
    gap = errors.bayes_over_lse
    if math.isnan(gap.value):
        return f"There are too few rows to rank the fits, or to judge a straight line ({line})."

    def below(difference: Measured) -> bool:
        return difference.value < -difference.margin(0.05)

    curved = any(map(below, errors.over_line.values()))
    if not curved and spline.probability_linear >= 0.5:
        return f"A straight line will do: {line}, and neither {shape} fit clearly predicts better."
    if below(gap) or below(gap.scaled(-1)):
        best, other = ("bayes", "lse") if gap.value < 0 else ("lse", "bayes")
        gain = 100 * abs(gap.value) / errors.of[other].value
        choice = "the Bayesian spline" if best == "bayes" else "least squares"
        ranking = f"Prefer {choice}, whose cross-validated error is {gain:.2g}% lower"
    else:
        ranking = "Either fit will do, since cross-validation cannot tell them apart"
    if spline.probability_linear < 0.05 or curved:
        beaten = "it predicts worse, and " if curved else ""
        return f"{ranking}; the data speak against a straight line ({beaten}{line})."
    return f"{ranking}; a straight line is not ruled out ({line})."
