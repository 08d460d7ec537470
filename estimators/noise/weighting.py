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
FEWEST_RUNS = 7
# Up to a tenth of the rows are anchors, if they are this many times as heavy as any other. The
# second ratio holds a curve as firmly as any greater one, and leaves the other rows some digits.
APART, FIRMEST = 500, 1e6
FLOORS, POWERS = 20, (1.0, 0.5, 0.0, -0.5, -1.0)
# A variance on f degrees of freedom becomes f/(f − 2.5) times as large, much as by Student's t.
CAUTION = 2.5
# Weights stand as precisions if doubting them would raise the variance by less than this factor,
# unless their deviance exceeds the least by so much.
CHEAP, DENIED = 1.5, 8.0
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
    """For rows in order of x, by their likelihood if each run has a noise level of its own.

    A few heavy rows can neither show that they are noisy nor rule it out. So each law's deviance is
    set against the logarithm of the variance that it gives the weighted mean.
    """
    count = max(len(w) // RUN, 1)
    length = len(w) // count
    heaviest = w[: count * length].reshape(count, length).max(axis=1).argsort()[-MOST_RUNS:]
    rows = heaviest[:, None] * length + np.arange(length)
    w, left = w[rows], (1 - leverage[rows]).clip(1e-9, 1)
    squares = (residuals[rows] / left) ** 2 + 1e-40
    # From a floor that adds half to that variance, to one that is most of a typical row's.
    floors = np.geomspace(
        w.sum() / (w * w).sum() / 2, 2 / np.clip(np.median(w), LIGHTEST, w.mean()), FLOORS
    )
    laws = [*map(Weighting, POWERS), *(Weighting(1.0, float(floor)) for floor in floors)]
    own = 1 / np.array([law(w) for law in laws])
    variances = own + _of_others(w, own, (1 / left - 1) / w)
    largest = squares.max(axis=1, keepdims=True)
    scaled = squares / largest / variances
    levels = scaled.mean(axis=2, keepdims=True)
    deviances = np.log(levels * variances).sum(axis=(1, 2))
    best = deviances.argmin()
    deviances /= max((np.mean((scaled[best] / levels[best]) ** 2) - 1) / 2, 1.0)  # For heavy tails.
    costs = np.log((w * (w * own) * levels * largest).sum(axis=(1, 2)))
    # That heavy rows are noisier than the rest is never a matter of caution, but must be shown.
    scores = deviances - CAUTION * costs.clip(max=costs[POWERS.index(0)])
    chosen = (scores + [DENIED * (law.power < 0) for law in laws]).argmin()
    cheap = costs[chosen] - costs[0] < np.log(CHEAP)
    return Weighting() if cheap and deviances[0] - deviances[best] < DENIED else laws[chosen]


def _of_others(w: Floats, own: Floats, assumed: Floats) -> Floats:
    """By law, run and row, the variance of the fit to the other rows, which is `assumed` if weights
    are precisions. However heavy a row is, it passes on no more than the least noise of a row."""
    ratios = w * own
    typical = assumed * np.median(ratios, axis=2, keepdims=True)
    others = (ratios.sum(axis=2, keepdims=True) - ratios) / max(w.shape[1] - 1, 1)
    return np.asarray(np.clip(assumed * others, 0, typical + own.min(axis=2, keepdims=True)))


def heaviest_ordinary(w: Floats) -> float:
    """The greatest weight that is not an anchor's."""
    top = np.sort(w)[-2 - len(w) // 10 :]
    gaps = np.flatnonzero(top[1:] >= APART * top[:-1])
    return float(top[gaps[0] if len(gaps) else -1])


def discounted(w: Floats, precision: Floats, trim: bool) -> Floats:
    """Weights for a likelihood: those given, scaled to be no surer of the mean than the rows allow.

    With `trim`, that is a typical run's mean, and a row that would then count for far more than its
    precision is trimmed. This moves the curve if y depends on the weights, which may go unseen, so
    it fades as rows are added. Anchors keep their pull.
    """
    n, ordinary = len(w), heaviest_ordinary(w)
    rest, rows = w[w <= ordinary], precision[w <= ordinary]
    length = np.clip(n // FEWEST_RUNS, 1, RUN) if trim else n
    starts = np.arange(0, len(rest), length)
    totals, variances = np.add.reduceat([rest, rest * (rest / rows)], starts, axis=1)
    scale = np.median(totals / variances)
    most = max(2, n**0.5 / 10) * precision if trim else np.inf
    most = np.where(w > ordinary, FIRMEST * scale * ordinary, most)
    return np.asarray(np.minimum(scale * w, most))
