"""What heavy rows add to the spline's error, if they are noisier than their weights say.

The likelihood lets such rows pull harder than their precision would. The noise that it thus
leaves out is passed through a linear smoother that is as flexible as the posterior.
"""

from typing import NamedTuple

import numpy as np

from riskbounds.estimators.bayes.posterior import Posterior, Trace
from riskbounds.estimators.core.controls import Terms
from riskbounds.estimators.core.inputs import Floats
from riskbounds.estimators.noise import Noise


class Excess(NamedTuple):
    """For each interval between knots, and for any offsets, what one standard deviation of that
    noise adds, over σ, to the posterior's `pull`, and to its `line` at the knots."""

    pull: Floats
    line: Floats

    def errors(self, p: Posterior, trace: Trace, rng: np.random.Generator) -> Floats:
        """An error of f at the knots for each draw. The smoother's prior is normal, with the mean
        squares that the draws' coefficients have."""
        sizes = np.sqrt(np.mean((trace.beta / trace.sigma[..., None]) ** 2, axis=(0, 1)))
        values, vectors = np.linalg.eigh(sizes * p.gram * sizes[:, None])
        root = sizes[:, None] * vectors / np.sqrt(1 + values.clip(0))
        response = self.pull @ root @ (root.T @ p.bends) + self.line
        normals = rng.standard_normal((*trace.sigma.shape, len(response)))
        return np.asarray(trace.sigma[..., None] * normals @ response)


def excess_noise(p: Posterior, x: Floats, noise: Noise) -> Excess:
    """For the rows of `noise`, which the posterior places at x."""
    typical = noise.precision.mean()
    w = noise.precision / typical
    cells, variances = p.knots.searchsorted(x), w * (noise.precision / noise.own_precision)
    total, assumed, moment = (np.bincount(cells, part) for part in (variances, w, variances * x))
    noisy = total > assumed
    hats = Terms.hats(p.knots, moment[noisy] / total[noisy])
    scores = hats.values * np.sqrt((total - assumed)[noisy, None])
    bends, lines = (np.einsum("ci,jci->cj", scores, f[:, hats.places]) for f in (p.bends, p.lines))
    if noise.offsets is not None:
        totals = Terms.hats(p.knots, x).totals(w * noise.offsets.values) * np.sqrt(typical)
        bends, lines = np.vstack([bends, p.bends @ totals]), np.vstack([lines, p.lines @ totals])
    return Excess(bends, lines @ p.lines)
