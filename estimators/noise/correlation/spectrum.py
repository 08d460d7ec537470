"""The spectrum of the noise at the slow frequencies of a curve, from residuals that may hold a
wrong shape too.

Each account of the residuals pairs a noise (independent, with an AR(1) added, or of long memory)
with a misfit (none, a wave, steps or bumps). Whittle's likelihood of their cosine transform weighs
the accounts. A frequency counts half-waves over the range of x.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import uniform_filter1d

from riskbounds.estimators.core.inputs import Floats, Indices

# The spectrum is wanted where it moves the shape of the CURVE, and where it moves its LEVEL: under
# long memory, the mean of all rows has the variance that the spectrum has near there.
LEVEL, CURVE = 0.25, 1.0
# That of the AR(1) halves at a corner of at least SLOWEST, and at VISIBLE it is so many HEIGHTS of
# the independent part's: noise that shows only below that frequency cannot be told from a wave.
# Corners are likelier the nearer they are to FAST.
SLOWEST, VISIBLE, FAST = 1.5, 7.0, 30.0
HEIGHTS = np.array([1, 2, 4, 8, 20, 60, 1e4])
# Or the noise has long memory, with one of these fractional orders, and these prior odds.
MEMORIES, MEMORY_ODDS = np.linspace(0.15, 0.45, 7), 0.15
# A wave reaches one of these frequencies, at one of these multiples of the noise's spectrum.
TOPS, SIZES = np.array([4.0, 8, 14, 26, 52]), np.array([5, 20, 100, 1e3, 1e4, 1e6, 1e8])
# The prior odds of a wave; and the log odds against each step or bump, at its best place.
WAVE_ODDS, LOCAL_PRICE = 0.25, 6.0
MOST_LOCAL = 32


class Spectrum(NamedTuple):
    """The mean and variance of the spectrum's logarithm at CURVE, and the logarithm of its mean at
    LEVEL; the chance that it is `flat`; and the chance that the residuals hold a `wave` besides."""

    log: float
    variance: float
    level: float
    flat: float
    wave: float


class _Accounts(NamedTuple):
    """By wave (first none), noise (first independent) and band of frequencies: the `inverse` and
    the `logs` of their joint spectrum. Bands begin at `starts`. `prior` is in logs too, as is each
    noise's spectrum `at_level` and `at_curve`."""

    starts: Indices
    inverse: Floats
    logs: Floats
    prior: Floats
    at_level: Floats
    at_curve: Floats

    def total(self, table: Floats, values: Floats) -> Floats:
        """For each account, the sum over the frequencies of the table times the values."""
        sums: Floats = table @ np.add.reduceat(values, self.starts)
        return sums

    def weigh(self, cosines: Floats, kept: Floats) -> Floats:
        """Each account's log posterior at its best scale, and its log spectrum at both."""
        count = kept.sum()
        scales = np.log(self.total(self.inverse, cosines**2) / count + 1e-300)
        scores = self.prior - (count * scales + self.total(self.logs, kept)) / 2
        return np.array([scores, scales + self.at_level, scales + self.at_curve])


def fit_spectrum(z: Floats, spent: float, waves: bool) -> Spectrum:
    """From the residuals z of a fit that `spent` so many degrees of freedom on slow waves."""
    cosines = dct(z, norm="ortho")[1:]
    kept = 1 / (1 + (0.72 * (spent - 0.5) / np.arange(1, len(z))) ** 3)
    # The errors of a fit with many knots are those of short stretches.
    accounts = _accounts(len(z), math.ceil(spent / 16))
    plain = accounts._replace(
        inverse=accounts.inverse[:1], logs=accounts.logs[:1], prior=accounts.prior[:1]
    )
    spectrum = _average([plain.weigh(cosines, kept)], kept)
    if spectrum.flat > 0.5:  # There is nothing for a misfit to explain.
        return spectrum
    accounts = accounts if waves else plain
    weighed, price = [accounts.weigh(cosines, kept)], np.zeros(accounts.prior.shape)
    for _ in range(MOST_LOCAL):
        scores = weighed[-1][0]
        inverse = accounts.inverse[np.unravel_index(scores.argmax(), scores.shape)]
        misfit = _local(cosines, kept, inverse.repeat(np.diff(accounts.starts, append=len(kept))))
        cosines = cosines - misfit
        size, rest = (accounts.total(accounts.inverse, part**2) for part in (misfit, cosines))
        price += LOCAL_PRICE + np.log1p(kept.sum() * size / (rest + 1e-30)) / 2
        weighed.append(accounts.weigh(cosines, kept))
        weighed[-1][0] -= price
        if weighed[-1][0].max() < scores.max():
            break
    return _average(weighed, kept)


def _average(weighed: list[Floats], kept: Floats) -> Spectrum:
    scores, levels, logs = np.stack(weighed, axis=1)
    weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    mean = float(np.vdot(weights, logs))
    variance = np.vdot(weights, (logs - mean) ** 2) + 2 / kept.sum()
    level = math.log(np.vdot(weights, np.exp(levels)))
    return Spectrum(mean, float(variance), level, weights[..., 0].sum(), weights[:, 1:].sum())


@lru_cache(8)
def _accounts(count: int, unit: int) -> _Accounts:
    """For `count` residuals, with the noise's frequencies in this `unit`."""
    edges = np.unique(np.geomspace(1, count, 30).round().astype(int))
    k = np.append([LEVEL * unit, CURVE * unit], np.sqrt(edges[:-1] * (edges[1:] - 1)))
    squares = (2 * count / np.pi * np.sin(np.pi * k / 2 / count)) ** 2
    corners = np.geomspace(SLOWEST * unit, count, 14)[:, None]
    falls = ((VISIBLE * unit) ** 2 + corners**2) / (squares + corners**2)
    powers = (squares[-1] / squares) ** MEMORIES[:, None]
    noises = np.vstack([k**0, 1 + np.kron(falls, HEIGHTS[:, None]), powers])
    short = np.minimum(corners, FAST * unit).repeat(len(HEIGHTS)) ** (2 / 3)
    of_noise = np.append(short / short.sum(), np.full(len(MEMORIES), MEMORY_ODDS / len(MEMORIES)))

    # The slower tail is that of the kinks which a fit of the wrong shape leaves in a wave.
    ratio = k[2:] / TOPS[:, None]
    waves = np.kron(1 / (1 + ratio**8) + 0.02 / (1 + ratio**4), SIZES[:, None])
    of_wave = np.kron(TOPS**-2.5, SIZES**-0.3)
    joint = noises[:, 2:] + noises[:, 5:6] * np.vstack([0 * k[2:], waves])[:, None]
    prior = np.outer(
        np.append(1, WAVE_ODDS * of_wave / of_wave.sum()), np.append(1, of_noise / of_noise.sum())
    )
    wanted = np.log(noises.T[:2])
    return _Accounts(edges[:-1] - 1, 1 / joint, np.log(joint), np.log(prior), *wanted)


def _local(cosines: Floats, kept: Floats, inverse: Floats) -> Floats:
    """The cosines of the step or bump that explains most, given the `inverse` of the spectrum."""
    pull = idct(np.append(0, cosines * inverse), norm="ortho")
    places = np.arange(len(pull))
    shapes = [1.0 * (places > abs(pull.cumsum()[:-1]).argmax())]
    for width in (len(pull) // parts | 1 for parts in (80, 32, 16, 8)):
        middle = abs(uniform_filter1d(uniform_filter1d(pull, width), width)).argmax()
        shapes.append(np.maximum(width - abs(places - middle), 0.0))
    transforms = dct(np.array(shapes), norm="ortho")[:, 1:]
    pulls = transforms @ (cosines * inverse)
    sizes = pulls / (transforms**2 @ (kept * inverse))
    best = (pulls * sizes).argmax()
    misfit: Floats = kept * transforms[best] * sizes[best]
    return misfit
