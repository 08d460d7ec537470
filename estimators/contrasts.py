"""The largest of a chain of studentised contrasts, and how often noise alone would reach it.

A contrast's variance is a blend of the noise model's and of what the residuals of its own rows say.
Those count for as many rows as take part, and the model for the fewer the heavier the noise's
tails are. So neither a wrong variance function nor an outlier can make a contrast large.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, ndtr, ndtri, owens_t, stdtr

from riskbounds.estimators.convex.fit import convex_regression
from riskbounds.estimators.core.controls import Terms
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.jit import vector_kernel
from riskbounds.estimators.noise import Noise
from riskbounds.estimators.noise.correlation.groups import TRUST
from riskbounds.estimators.noise.effects import Effects
from riskbounds.estimators.noise.variance import bin_edges

# Bins of equally many rows, and the even steps in x that cut those of a sparse tail.
BINS, STEPS = 96, 16
# The model counts for at most this many rows: if its variance is constant, and if that has a trend,
# which is least sure just where a contrast has few rows of its own.
MOST_TRUST, TREND_TRUST = 60, 12


class Means(NamedTuple):
    """Bins of consecutive rows: the means of x and y by precision, and the total precision.

    `squares` sums the squared precisions, and `scatter` weights the residuals' squares about
    their mean by those. `effective` is the number of equal rows that a bin is worth. By the
    model, its mean has `excess` times the variance that its precision implies.
    """

    x: Floats
    y: Floats
    precision: Floats
    squares: Floats
    scatter: Floats
    effective: Floats
    excess: Floats


class Chain(NamedTuple):
    """Contrasts in an order that keeps neighbours alike: the normal score of each, and the angle
    from each to the next."""

    scores: Floats
    angles: Floats

    def p_value(self, sign: float) -> float:
        """Hunter's bound on the chance of so large a score: at the first, or rising through it."""
        if not len(self.scores):
            return 1.0
        top = float((sign * self.scores).max())
        crossings = 2 * owens_t(top, np.tan(self.angles / 2)).sum()
        return min(float(ndtr(-top) + crossings), 1.0) if top > 0 else 1.0


class Contrasts:
    """Chains of contrasts between the means of bins of rows.

    If y was adjusted for `terms`, the error in their `effects` adds to each contrast's variance.
    So does the error that rows of like weight share.
    """

    def __init__(
        self, noise: Noise, terms: Terms | None = None, effects: Effects | None = None
    ) -> None:
        edges = bin_edges(noise.x, min(BINS, len(noise.x)), STEPS)
        columns = (noise.x, noise.y, noise.precision, noise.own_precision, noise.residuals)
        self.means = Means(*_bin_means(*columns, edges))
        self.serial, self._groups = noise.serial, noise.groups
        self._sigma_squared = np.fmax(noise.sigma_squared, noise.rounding**2)
        self._freedom = max(len(noise.x) - 3, 1e-3)
        # Student's t has this kurtosis at 4 + 6/excess degrees of freedom. A sample shows less.
        tails = 2 + 6 / max(noise.kurtosis - 3, 1e-9)
        most = MOST_TRUST if noise.variance.constant else TREND_TRUST
        self._trust = min(tails, most, max(noise.residual_freedom, 1e-3) / 2)
        self._adjustment = np.zeros((len(edges) - 1,) * 2)
        if not (noise.groups or terms) and noise.offsets is None:
            return
        cells = np.arange(len(edges) - 1).repeat(np.diff(edges))
        share = noise.precision / self.means.precision[cells]
        if terms and effects and not np.isnan(noise.level):
            means = Terms.cells(cells).cross(share, terms)
            self._adjustment = noise.sigma_squared * means @ effects.covariance @ means.T
        if noise.offsets is not None:
            offsets = np.bincount(cells, share * noise.offsets.values)
            self._adjustment += noise.sigma_squared * np.outer(offsets, offsets)
        if noise.groups:
            errors = share / np.sqrt(noise.own_precision)
            tables = (
                noise.groups.totals(v, cells) for v in (errors, share * noise.residuals, errors**2)
            )
            self._common, self._seen, self._overlap = ((t.T @ t).toarray() for t in tables)

    def chain(self, windows: NDArray[np.bool_], shapes: Floats, line: bool = True) -> Chain:
        """Each row of `shapes`, less its least-squares line, or its mean, within its window."""
        x, y, precision = self.means[:3]
        w = windows * precision
        basis: list[Floats] = []
        for function in (1.0, x, shapes) if line else (1.0, shapes):
            rest = windows * function
            whole = np.sqrt(np.einsum("jb,jb,jb->j", w, rest, rest))[:, None]
            for unit in basis * 2:  # Twice, or very unequal weights would leave some of a line in.
                rest = rest - unit * np.einsum("jb,jb,jb->j", w, unit, rest)[:, None]
            size = np.sqrt(np.einsum("jb,jb,jb->j", w, rest, rest))[:, None]
            # What rounding leaves of a line is no contrast.
            basis.append(rest * (size > 1e-12 * whole) / np.maximum(size, 1e-150))
        real = basis[-1].any(axis=1)
        w, basis = w[real], [unit[real] for unit in basis]
        contrasts = w * basis[-1]
        misfit = y - sum(unit * ((w * unit) @ y)[:, None] for unit in basis)
        leverage = w * sum(unit * unit for unit in basis)
        estimates = contrasts @ y
        errors = contrasts * np.sqrt(self.means.excess / precision)
        errors /= np.linalg.norm(errors, axis=1, keepdims=True)
        cosines = np.einsum("jb,jb->j", errors[1:], errors[:-1])
        variance, freedom = self._variance(contrasts, misfit, leverage)
        tails = stdtr(freedom, -abs(estimates) / np.sqrt(variance))
        scores = -ndtri(np.maximum(tails, 1e-300)) * np.sign(estimates)
        return Chain(scores, np.arccos(cosines.clip(-1, 1)))

    def misfit_p_value(self, count: int, shape: str, monotone: str | None) -> float:
        """Of the contrast along which the means of `count` wider bins leave the shape.

        It is the best of as many directions as constraints bind, so its square is at most χ².
        """
        x, y, precision = self.means[:3]
        wide = np.arange(len(x)) * min(count, len(x)) // len(x)
        w = np.bincount(wide, precision)
        places, levels = (np.bincount(wide, precision * part) / w for part in (x, y))
        fit = convex_regression(places, levels, w, shape, monotone)
        binding = len(w) - len(fit.knots) + bool(monotone and (np.diff(fit.values) == 0).any())
        left = (levels - fit.fitted)[wide]
        squares = precision @ left**2
        if not binding or not squares:
            return 1.0
        contrast = (precision * left / np.sqrt(squares))[None]
        variance, freedom = self._variance(contrast, y - fit.predict(x) - left, precision / w[wide])
        return float(fdtrc(binding, freedom[0], squares / binding / variance[0]))

    def _variance(
        self, contrasts: Floats, misfit: Floats, leverage: Floats
    ) -> tuple[Floats, Floats]:
        """Each contrast's variance and its degrees of freedom."""
        variance, freedom = (
            self._by_groups(contrasts)
            if self._groups
            else self._by_rows(contrasts, misfit, leverage)
        )
        return variance + ((contrasts @ self._adjustment) * contrasts).sum(1).clip(0), freedom

    def _by_rows(
        self, contrasts: Floats, misfit: Floats, leverage: Floats
    ) -> tuple[Floats, Floats]:
        """Each contrast's variance and degrees of freedom, from the model and its own rows."""
        means, serial = self.means, self.serial
        free = np.maximum(1 - leverage / means.effective, 1e-9)
        shares = contrasts**2 / means.precision
        own = (shares * (means.scatter + means.squares * misfit**2) / means.precision / free).sum(1)
        shares *= means.excess
        excess = shares.sum(axis=1)
        worth = excess**2 / ((shares**2 / means.effective / free).sum(axis=1) + 1e-300)
        model = self._sigma_squared * excess
        # Skewed noise is quietest just where it strays to its short side.
        own = np.maximum(own, model)
        variance = (self._trust * model + worth * own) / (self._trust + worth)
        freedom = np.minimum(self._trust + worth, self._freedom)
        return variance * serial.inflation, 1 / (1 / freedom + 1 / serial.freedom)

    def _by_groups(self, contrasts: Floats) -> tuple[Floats, Floats]:
        assert self._groups
        common, seen = (((contrasts @ m) * contrasts).sum(1) for m in (self._common, self._seen))
        doubt = ((contrasts**2 @ self._overlap) * contrasts**2).sum(axis=1)
        alone = contrasts**2 @ (self.means.excess / self.means.precision)
        worth = np.clip(alone**2 / (doubt + 1e-300) - 1, 0, self._groups.freedom)
        variance = self._groups.blend(alone, common, seen / self._sigma_squared, worth)
        return variance * self._sigma_squared, np.minimum(TRUST + worth, self._groups.freedom)


@vector_kernel
def _bin_means(
    x: Floats, y: Floats, w: Floats, own: Floats, residuals: Floats, edges: Indices
) -> Floats:
    """The fields of `Means`, as rows, with x scaled to [0, 1]."""
    bins, span = np.empty((7, len(edges) - 1)), x[-1] - x[0] or 1.0
    for k in range(len(edges) - 1):
        rows = range(np.uint64(edges[k]), np.uint64(edges[k + 1]))
        total = place = level = centre = squares = scatter = variance = 0.0
        for i in rows:
            total += w[i]
            place += w[i] * ((x[i] - x[0]) / span)
            level += w[i] * y[i]
            centre += w[i] * residuals[i]
            squares += w[i] * w[i]
            variance += w[i] * (w[i] / own[i])
        for i in rows:
            scatter += (w[i] * (residuals[i] - centre / total)) ** 2
        bins[0, k], bins[1, k], bins[2, k] = place / total, level / total, total
        bins[3, k], bins[4, k], bins[5, k] = squares, scatter, total * total / squares
        bins[6, k] = variance / total
    return bins
