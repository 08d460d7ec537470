"""The noise of a sample: row i has variance σ²·v(xᵢ)/p(wᵢ), and may be correlated with its
neighbours in order of x or, if there are groups, with the rows of its group."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.core.jit import vector_kernel
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Design, Rows, arrange, prepare
from riskbounds.estimators.noise.correlation.groups import Groups, fit_groups
from riskbounds.estimators.noise.correlation.serial import Serial, Series, fit_serial
from riskbounds.estimators.noise.offsets import Offsets, fit_offsets
from riskbounds.estimators.noise.pilot import Pilot, fit_pilot
from riskbounds.estimators.noise.variance import VarianceFunction, fit_variance
from riskbounds.estimators.noise.weighting import Weighting, discounted, fit_weighting

# A point that the pilot follows more closely than this says little about its neighbours' noise.
MOST_LEVERAGE = 0.3


class Noise(NamedTuple):
    """Sorted rows in standard units, and their noise.

    y is (the user's − y_centre)·y_scale, and w has mean 1. A row's `own_precision` is p/v. In a
    likelihood it counts by `precision`, which is the same if p(w) = w. If y depends on the weights,
    rows share an error of σ times their `offsets`, which lowers their own precision too.

    `residuals` and `leverage` are the pilot's, and leave `residual_freedom` to estimate σ² from.
    That is NaN if they are no more than rounding. `skewness` and `kurtosis` are theirs, once
    standardised; the first is 0 unless it is beyond chance. y has been adjusted for so many `terms`
    of controls.
    """

    x: Floats
    y: Floats
    w: Floats
    y_centre: float
    y_scale: float
    residuals: Floats
    leverage: Floats
    precision: Floats
    own_precision: Floats
    offsets: Offsets | None
    variance: VarianceFunction
    sigma_squared: float
    residual_freedom: float
    skewness: float
    kurtosis: float
    serial: Serial
    groups: Groups | None
    terms: int

    @property
    def level(self) -> float:
        """σ in the user's units: the root mean square of the noise, for a row of average weight."""
        return math.sqrt(self.sigma_squared) / self.y_scale

    @property
    def freedom(self) -> float:
        """The degrees of freedom of a standard error."""
        if self.groups:
            return min(self.groups.freedom, self.residual_freedom)
        own = (
            self.residual_freedom / (1 + self.variance.parameters) / max((self.kurtosis - 1) / 2, 1)
        )
        return 1 / (1 / own + 1 / self.serial.freedom) if own > 0 else 0.0

    @property
    def trusted(self) -> bool:
        """Whether the weights are precisions, and nothing else."""
        return self.variance.weighting.trusted and self.offsets is None

    @property
    def rounding(self) -> float:
        """The size of the rounding errors in y."""
        return _rounding(self.y_centre, self.y_scale)

    def about(self, knots: Floats, values: Floats) -> Floats:
        """y less a fit, in standard units."""
        fitted = polyline(knots, (values - self.y_centre) * self.y_scale, self.x)
        return np.subtract(self.y, fitted, out=fitted)

    def or_misfit(self, knots: Floats, values: Floats) -> "Noise":
        """This noise or, if the rows have none, whatever a fit of another shape leaves of them."""
        if not math.isnan(self.sigma_squared):
            return self
        misses, freedom = self.about(knots, values), len(self.x) - len(knots) - self.terms
        if freedom <= 0 or abs(misses).max() <= self.rounding:
            return self
        variance = _powers(misses, self.w)[0] / freedom
        return self._replace(residuals=misses, sigma_squared=variance, residual_freedom=freedom)

    def stretch(self, x: Floats, errors: Floats) -> Floats:
        """Factors for the lower and the upper reach of intervals at x, which have a row of these
        standard errors each.

        A mean of skewed noise is often short of its long tail, and then looks precise too. So one
        side gains the first term of the Cornish–Fisher expansion for Student's statistic, at 95%,
        and one gains the pull of an unseen heavy row, as in Fay and Feuer's interval.
        """
        factors = np.ones(errors.shape)
        if self.skewness:
            scale = self.level * np.sqrt(self.variance(x))
            lean = 0.74 * self.skewness * errors.min(axis=0) / scale
            factors += np.clip([-lean, lean], 0, 0.5)
        if self.offsets:
            pull = self.level * np.interp(x, self.x, self.offsets.unseen)
            factors += np.maximum([-pull, pull], 0) / np.maximum(2 * errors, 1e-6 * self.level)
        return factors

    def inflation(self, loadings: Floats) -> Floats:
        """The covariance of the sums `loadings @ y` over σ², for smooth rows of loadings that would
        give the identity if the groups made no difference."""
        assert self.groups
        identity = np.eye(len(loadings))
        common, seen = (
            np.array([np.bincount(self.groups.codes, row * errors) for row in loadings])
            for errors in (self.own_precision**-0.5, self.residuals / math.sqrt(self.sigma_squared))
        )
        return self.groups.blend(identity, common @ common.T, seen @ seen.T, self.groups.freedom)


def variance_function(
    x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> VarianceFunction:
    """The relative variance v of the noise: positive, and of mean about 1 over the rows.

    v is exactly 1 unless the data give evidence otherwise. Weights are relative precisions.

    >>> variance_function([1, 2, 3, 4], [1, 3, 2, 5])([0, 2.5])
    array([1., 1.])
    """
    return estimate_noise(prepare(x, y, sample_weight)).variance


def estimate_noise(rows: Rows) -> Noise:
    """The model of the noise. It assumes no shape for the curve, and takes about linear time."""
    x, n, weighting = rows.x, len(rows.x), Weighting()
    design, p = rows.design, None
    if rows.w is not None:
        p = np.maximum(rows.w / rows.w.max(), 1e-150)
        p /= p.mean()
    y, w, residuals, leverage, pilot = _about_pilot(rows, design, p)
    scales = (design.y_centre, design.y_scale)
    terms = rows.controls.terms.size if rows.controls else 0
    noisy = max(residuals.max(), -residuals.min()) > _rounding(*scales)
    if p is not None and noisy:
        weighting = fit_weighting(w, residuals, leverage)
    p = weighting(w)
    if not weighting.trusted:
        # The pilot has followed the heavy rows' noise, which would pass for correlation.
        design = arrange(x, rows.y, p).design
        y, _, residuals, leverage, pilot = _about_pilot(rows, design, p)
        scales = (design.y_centre, design.y_scale)

    freedom = n - float(pilot.leverage.sum()) - pilot.search - terms
    if terms:
        leverage = leverage + (1 - leverage) * min(terms / max(freedom + terms, 1), 1)
    variance, own = VarianceFunction(x[:1].copy(), np.ones(1)), p
    sigma_squared, skewness, kurtosis, serial, groups = math.nan, 0.0, 3.0, Serial(), None
    if freedom > 1e-6 and noisy:
        echo = (1 + pilot.correlation**2) / (1 - pilot.correlation**2)
        if rows.groups is not None:
            echo = fit_groups(rows.groups, x, residuals * np.sqrt(p), n - freedom - terms).echo
        variance = fit_variance(x, rows.y, p, residuals, leverage, 1 / design.y_scale, echo)
        if not variance.constant:
            own = p / variance(x)
        squares, cubes, fourths = _powers(residuals, own)
        sigma_squared, kurtosis = squares / freedom, fourths / squares * n / squares
        skewness = cubes / squares * math.sqrt(n / squares)
        skewness *= abs(skewness) > 2.5 * math.sqrt(6 / n)
        if rows.groups is None:
            pooled = own
            if len(design.x) < n:
                pooled = design.w * (p.sum() / design.w.sum()) / variance(design.x / design.x_scale)
            serial = _serial(pilot, pooled / sigma_squared)
        else:
            groups = fit_groups(rows.groups, x, residuals * np.sqrt(own), n - freedom - terms)
    variance = variance._replace(weighting=weighting)
    standard = (x, y, w, *scales, residuals, leverage, own, own, None, variance)
    noise = Noise(*standard, sigma_squared, freedom, skewness, kurtosis, serial, groups, terms)
    return noise if rows.w is None else _doubting(noise, p)


def _doubting(noise: Noise, p: Floats) -> Noise:
    """With any offsets, and a likelihood that goes by the weights but is no surer than the rows."""
    own, offsets = noise.own_precision, None
    if not math.isnan(noise.level):
        residuals, echo = noise.residuals / noise.sigma_squared**0.5, noise.serial.inflation
        offsets = fit_offsets(noise.x, noise.w, own, residuals, noise.groups, echo)
    if noise.trusted and not offsets:
        return noise
    given = own / p * noise.w
    if offsets:
        own = 1 / (offsets.left / own + offsets.values**2)
    precision = discounted(given, own, trim=not offsets)
    return noise._replace(precision=precision, own_precision=own, offsets=offsets)


def _about_pilot(
    rows: Rows, design: Design, w: Floats | None
) -> tuple[Floats, Floats, Floats, Floats, Pilot]:
    """Each row's y in standard units, weight, residual and leverage, and the pilot behind them."""
    n, units = len(rows.x), len(rows.x) if rows.groups is None else int(rows.groups.max()) + 1
    if w is not None:
        design = design._replace(w=design.w * (w.sum() / design.w.sum()))
    if len(design.x) == n:
        pilot = fit_pilot(design, n, 0.0, units)
        return design.y, design.w if w is None else w, pilot.residuals, pilot.leverage, pilot
    ties = np.diff((rows.x * design.x_scale).searchsorted(design.x), append=n)
    y, w = (rows.y - design.y_centre) * design.y_scale, np.ones(n) if w is None else w
    residuals = y - design.y.repeat(ties)
    pilot = fit_pilot(design, n, _powers(residuals, w)[0], units)
    residuals += pilot.residuals.repeat(ties)
    return y, w, residuals, w * (pilot.leverage / design.w).repeat(ties), pilot


def _serial(pilot: Pilot, precision: Floats) -> Serial:
    root = np.sqrt(precision, out=precision)
    followed = np.flatnonzero(pilot.shaped[1] >= MOST_LEVERAGE)

    def series(residuals: Floats, leverage: Floats) -> Series:
        spent = float(leverage.sum())
        kept = max(spent - float(leverage[followed].sum()), 1.0)
        z = np.delete(root * residuals, followed)
        # Residuals sum to zero by precision, not by its root. That mean would pass for slow noise.
        z -= z.sum() / max(len(z), 1)
        return Series(z, kept * (1 + pilot.search / spent))

    shaped = series(*pilot.shaped)
    return fit_serial(shaped, series(pilot.residuals, pilot.leverage) if pilot.added else shaped)


@vector_kernel
def _powers(residuals: Floats, w: Floats) -> tuple[float, float, float]:
    """The sums of the second, third and fourth powers of the weighted residuals."""
    squares = cubes = fourths = 0.0
    for i in range(len(w)):
        z = residuals[i] * np.sqrt(w[i])
        squares, cubes, fourths = squares + z * z, cubes + z * z * z, fourths + (z * z) ** 2
    return squares, cubes, fourths


def _rounding(y_centre: float, y_scale: float) -> float:
    return float(1e-12 + 4 * np.spacing(1 + abs(y_centre) * y_scale))
