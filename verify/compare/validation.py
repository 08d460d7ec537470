"""Cross-validation of both fits and a straight line, with correlated rows held out together."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from riskbounds.estimators.bayes.fit import fit_spline
from riskbounds.estimators.convex.fit import fit_rows
from riskbounds.estimators.core.inputs import Indices
from riskbounds.estimators.core.rows import Design, Rows, prepare
from riskbounds.estimators.core.sums import line
from riskbounds.estimators.noise import Noise
from riskbounds.verify.compare.exhibits import NAMES
from riskbounds.verify.engine.moments import Array, Measured, Moments
from riskbounds.verify.folds import FOLDS, deal

FEWEST_ROWS = 4  # To hold one out and still fit more than a line.


class Errors(NamedTuple):
    """Mean squared errors on held-out rows, and their differences paired by `unit`."""

    of: dict[str, Measured]
    over_line: dict[str, Measured]
    bayes_over_lse: Measured
    unit: str


def cross_validate(
    rows: Rows,
    noise: Noise,
    shape: str,
    seed: np.random.SeedSequence,
    jobs: int,
    progress: Callable[[int, int], None],
) -> Errors:
    """Each run of neighbouring units is dealt out among the folds at random."""
    x, y = rows.x, rows.y
    unit, units = _units(noise)
    sizes = np.bincount(units)
    count, scale = min(FOLDS, len(sizes)), float(np.ptp(y)) or 1.0
    folds = deal(len(sizes), count, np.random.default_rng(seed), run=count)[units]
    squares = {name: np.empty(len(x)) for name in NAMES}

    def hold_out(fold: int, stream: np.random.SeedSequence) -> None:
        held = folds == fold
        groups = rows.groups[~held] if rows.groups is not None and count > 2 else None
        rest, at = prepare(x[~held], y[~held], None, groups), x[held]
        fit = fit_rows(rest, shape)
        predictions = {
            "lse": fit.predict(at),
            "bayes": fit_spline(rest, shape, random_state=stream, pilot=fit).predict(at),
            "line": _line(rest.design, at),
        }
        for name, predicted in predictions.items():
            misses = (predicted - y[held]) / scale  # Rounding must pick no winner.
            squares[name][held] = np.where(abs(misses) > 1e-12, misses, 0) ** 2

    def mean(values: Array) -> Measured:
        """Over the rows, with the standard error of a ratio of sums over independent units."""
        if len(x) < FEWEST_ROWS:
            return Moments.of([]).measured()
        centre = values.mean()
        terms = centre + np.bincount(units, values - centre) / sizes.mean()
        return Moments.of(terms).measured().scaled(scale**2)

    if len(x) >= FEWEST_ROWS:
        with ThreadPoolExecutor(jobs) as pool:
            for done, _ in enumerate(pool.map(hold_out, range(count), seed.spawn(count))):
                progress(done + 2, count + 1)
    return Errors(
        {name: mean(squares[name]) for name in NAMES},
        {name: mean(squares[name] - squares["line"]) for name in ("lse", "bayes")},
        mean(squares["bayes"] - squares["lse"]),
        unit,
    )


def _units(noise: Noise) -> tuple[str, Indices]:
    """What is held out together, and the number of each row's. A fit that saw a row's correlated
    neighbours would be rewarded for following the noise."""
    n = len(noise.x)
    if noise.groups:
        return "group", noise.groups.codes
    if not noise.serial.clear:
        return "row", np.arange(n)
    length = min(math.ceil(3 * noise.serial.inflation), n // FOLDS)
    blocks = noise.x.searchsorted(noise.x) // length
    return f"block of about {length:,} rows", np.unique(blocks, return_inverse=True)[1]


def _line(design: Design, at: Array) -> Array:
    """The least-squares line, at other x."""
    (level, slope), _ = line(design.x - design.x[0], design.y, design.w)
    values: Array = level + slope * (at * design.x_scale - design.x[0])
    return values / design.y_scale + design.y_centre
