"""How precise a row of a given weight is.

Weights are often not precisions. A survey's say nothing of a row's noise, and the mean of many
people still carries the noise of their town. Taken at their word, they make a band too narrow.
"""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.core.inputs import Floats

# Rows are compared within runs of about this many, so that a trend along x plays no part. Of a long
# table, the runs with the heaviest rows are enough.
RUN, MOST_RUNS = 16, 256
STRETCHES = 8
# Weights that are worth fewer equal rows than this anchor the curve, and show no law of the noise.
FEWEST_ROWS = 3
FLOORS, POWERS = 12, (0.5, 0.0, -0.5, -1.0)
# Weights stand as precisions unless that is less probable than this, or the doubt is costly.
DENIED = 0.02
# Lighter rows are as good as left out, and their residuals may be of any size.
LIGHTEST = 1e-20


class Weighting(NamedTuple):
    """The variance of a row of weight w is in proportion to 1/w^`power` + `floor`."""

    power: float = 1.0
    floor: float = 0.0

    @property
    def trusted(self) -> bool:
        return self == Weighting()

    def __call__(self, w: Floats) -> Floats:
        """The precisions of these weights, beside that of a weight of 1."""
        if self.trusted:
            return w
        variances = w.clip(LIGHTEST) ** -self.power + self.floor
        return np.where(w > LIGHTEST, (1 + self.floor) / variances, w)


def fit_weighting(w: Floats, residuals: Floats, leverage: Floats) -> Weighting:
    """For rows in order of x, by their likelihood if each run has a noise level of its own."""
    if w.sum() ** 2 < FEWEST_ROWS * (w @ w):
        return Weighting()
    count = max(len(w) // RUN, 1)
    length = len(w) // count
    heaviest = w[: count * length].reshape(count, length).max(axis=1).argsort()[-MOST_RUNS:]
    rows = heaviest[:, None] * length + np.arange(length)
    w, left = w[rows], (1 - leverage[rows]).clip(1e-9, 1)
    squares = (residuals[rows] / left) ** 2 + 1e-40
    # The least floor would double the variance of the weighted mean; one that triples it is costly.
    floors = np.geomspace(
        w.sum() / (w * w).sum(), 2 / np.clip(np.median(w), LIGHTEST, w.mean()), FLOORS
    )
    laws = [Weighting(), *(Weighting(1.0, float(f)) for f in floors), *map(Weighting, POWERS)]
    variances = 1 / np.array([law(w) for law in laws])
    # A row's miss by the fit to the others holds their noise too.
    variances += (1 / left - 1) / w * (w * variances).mean(axis=2, keepdims=True)
    scaled = squares / squares.max(axis=1, keepdims=True) / variances
    levels = scaled.mean(axis=2, keepdims=True)
    deviances = np.log(levels * variances).sum(axis=(1, 2))
    best = deviances.argmin()
    dispersion = max((np.mean((scaled[best] / levels[best]) ** 2) - 1) / 2, 1.0)
    chances = np.exp((deviances[best] - deviances) / 2 / dispersion)
    chances[1:] /= len(laws) - 1  # Beforehand, the weights are as likely right as not.
    chances /= chances.sum()
    # A few heavy rows can neither show a floor nor rule it out, so take its expectation.
    floor = float(chances[1:] @ np.pad(floors, (0, len(POWERS)), "edge"))
    if chances[0] > DENIED and floor < 2 * floors[0]:
        return Weighting()
    return laws[best] if best > FLOORS else Weighting(1.0, floor)


def discounted(w: Floats, precision: Floats) -> Floats:
    """Weights, scaled in each stretch of x to add up to the precision of their weighted mean.

    A likelihood with these aims at the curve that the weights define, which matters if y depends
    on them, and is no surer of it than the rows allow.
    """
    stretch = np.arange(len(w)) * np.clip(len(w) // (2 * RUN), 1, STRETCHES) // len(w)
    scales = np.bincount(stretch, w) / np.bincount(stretch, w * (w / precision))
    return np.asarray(w * scales[stretch])
