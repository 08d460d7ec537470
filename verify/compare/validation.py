"""Cross-validation of both fits and a straight line, with correlated rows held out together."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.bayes.fit import fit_spline
from riskbounds.estimators.convex.adjust import adjust, estimable
from riskbounds.estimators.convex.fit import LARGEST_GAP, ConvexFit, fit_adjusted
from riskbounds.estimators.core.controls import Controls
from riskbounds.estimators.core.inputs import Indices
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows, arrange
from riskbounds.estimators.core.sums import line
from riskbounds.estimators.noise import Noise
from riskbounds.verify.compare.exhibits import NAMES
from riskbounds.verify.engine.moments import Array, Measured, Moments
from riskbounds.verify.folds import FOLDS, deal

FEWEST_ROWS = 4  # To hold one out and still fit more than a line.


class Errors(NamedTuple):
    """Weighted mean squared errors on held-out rows, and their differences paired by `unit`.

    `gain` is the share of the line's error that the spline saves, with rows weighted by precision.
    """

    of: dict[str, Measured]
    over_line: dict[str, Measured]
    bayes_over_lse: Measured
    unit: str
    gain: Measured

    @property
    def curved(self) -> bool:
        """Whether a fit predicts better than the line, beyond the 95% margin."""
        return any(gap.value < -gap.margin(0.05) for gap in self.over_line.values())


def cross_validate(
    rows: Rows,
    noise: Noise,
    shape: str,
    monotone: str | None,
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
    squares = {name: np.zeros(len(x)) for name in NAMES}
    straight = adjust(rows, _line, False, LARGEST_GAP)[0]

    def hold_out(fold: int, stream: np.random.SeedSequence) -> None:
        held = folds == fold

        def score(name: str, whole: Rows, knots: Array, values: Array, coef: Any) -> None:
            misses = polyline(knots, values, x[held]) - whole.y[held]
            if controls:
                misses += controls.take(held).effect(coef)
            misses /= scale  # Rounding must pick no winner.
            squares[name][held] = np.where(abs(misses) > 1e-12, misses, 0) ** 2

        controls = _estimable(rows, held)
        rest, fit = fit_adjusted(_without(rows, held, controls), shape, monotone)
        score("lse", rows, fit.knots, fit.values, fit.coef)
        spline = fit_spline(rest, shape, random_state=stream, pilot=fit, monotone=monotone)
        score("bayes", rows, spline.knots, spline.values, spline.effects and spline.effects.coef)
        rest = adjust(_without(straight, held, controls), _line, False, LARGEST_GAP)[0]
        fit = _line(rest)
        score("line", straight, fit.knots, fit.values, rest.controls and rest.controls.coef)

    def mean(values: Array, w: Array = noise.w) -> Measured:
        """Over the rows, with the standard error of a ratio of sums over independent units."""
        if len(x) < FEWEST_ROWS:
            return Moments.of([]).measured()
        centre = np.average(values, weights=w)
        terms = centre + np.bincount(units, w * (values - centre)) / sizes.mean()
        return Moments.of(terms).measured().scaled(scale**2)

    if len(x) >= FEWEST_ROWS:
        with ThreadPoolExecutor(jobs) as pool:
            for done, _ in enumerate(pool.map(hold_out, range(count), seed.spawn(count))):
                progress(done + 2, count + 1)
    precision = noise.precision / noise.precision.mean()
    whole = mean(squares["line"], precision).value
    return Errors(
        {name: mean(squares[name]) for name in NAMES},
        {name: mean(squares[name] - squares["line"]) for name in ("lse", "bayes")},
        mean(squares["bayes"] - squares["lse"]),
        unit,
        mean(squares["line"] - squares["bayes"], precision).scaled(1 / (whole or 1.0)),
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


def _estimable(rows: Rows, held: NDArray[np.bool_]) -> Controls | None:
    """The terms that a fold can estimate. Others, such as a level that is held out whole, keep the
    effect that all the rows give them."""
    if rows.controls and (kept := estimable(_without(rows, held, rows.controls))):
        return rows.controls.only(kept)
    return None


def _without(rows: Rows, held: NDArray[np.bool_], controls: Controls | None) -> Rows:
    rest = arrange(rows.x[~held], rows.y[~held], None if rows.w is None else rows.w[~held])
    groups = None if rows.groups is None else np.unique(rows.groups[~held], return_inverse=True)[1]
    return rest._replace(
        groups=groups if groups is not None and groups.any() else None,
        controls=controls.take(~held) if controls else None,
    )


def _line(rows: Rows) -> ConvexFit:
    """The least-squares line."""
    design, knots = rows.design, np.unique(rows.x[[0, -1]])
    (level, slope), _ = line(design.x - design.x[0], design.y, design.w)
    values = (level + slope * (knots - knots[0]) * design.x_scale) / design.y_scale
    values += design.y_centre
    return ConvexFit(polyline(knots, values, rows.x), knots, values, 0.0)
