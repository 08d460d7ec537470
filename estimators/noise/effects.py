"""The uncertainty of the controls' coefficients, under the shared model of the noise.

The noise may also differ with a control, which that model does not know. So each coefficient's
variance is a blend of the model's and of what the residuals of its own rows say.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from riskbounds.estimators.core.controls import Controls, Terms
from riskbounds.estimators.core.errors import NoInterval
from riskbounds.estimators.core.inputs import Floats, check_level
from riskbounds.estimators.noise import Noise

MOST_KNOTS = 200
# The model counts for this many rows.
TRUST = 8.0


class Effects(NamedTuple):
    """The coefficients, their covariance over `unit`², and each one's degrees of freedom.

    `means` holds the terms' local means at `knots`. A fit's error at those values of the controls
    is independent of the coefficients'. `origin` is the values at which the curve is stated.
    """

    coef: Floats
    covariance: Floats
    unit: float
    freedom: Floats
    knots: Floats
    means: Floats
    origin: Floats

    def intervals(self, level: float = 0.95) -> Floats:
        """The estimate, low and high of each coefficient."""
        check_level(level)
        if np.isnan(self.unit):
            raise NoInterval(
                "The controls have no intervals: the fit passes through every row, which leaves "
                "nothing to measure the noise by. It needs more rows."
            )
        errors = self.unit * np.sqrt(np.diag(self.covariance))
        half = stdtrit(self.freedom, (1 + level) / 2) * errors
        return np.column_stack([self.coef, self.coef - half, self.coef + half])

    def local_means(self, x: Floats) -> Floats:
        """The terms' means at each x, less the origin."""
        places, shares, _ = Terms.hats(self.knots, x)
        means: Floats = np.einsum("ij,ijk->ik", shares, self.means[places]) - self.origin
        return means

    def tilts(self, knots: Floats) -> Floats:
        """The standard error that the coefficients give to the slope between each two knots."""
        rises = np.diff(self.local_means(knots), axis=0)
        variance = ((rises @ self.covariance) * rises).sum(axis=1)
        return np.asarray(self.unit * np.sqrt(variance.clip(0)) / np.diff(knots))

    def reach(self, x: Floats, terms: Terms | None, level: float) -> Floats:
        """The half-width that the coefficients add at x, for these terms or at the origin."""
        hats = Terms.hats(self.knots, x)
        means = self.means if terms else self.means - self.origin
        variance = hats.paired(means @ self.covariance @ means.T, hats)
        if terms:
            variance += terms.paired(self.covariance, terms)
            variance -= 2 * hats.paired(means @ self.covariance, terms)
        factor = float(stdtrit(np.median(self.freedom), (1 + level) / 2))
        return np.asarray(factor * self.unit * np.sqrt(variance.clip(0)))


def corners(knots: Floats, values: Floats, noise: Noise) -> Floats:
    """The knots, less those at which only rounding bends the curve."""
    share = np.diff(knots)[:-1] / (knots[2:] - knots[:-2])
    depth = values[1:-1] - values[:-2] - share * (values[2:] - values[:-2])
    return np.delete(knots, 1 + np.flatnonzero(abs(depth) * noise.y_scale <= noise.rounding))


def estimate_effects(controls: Controls, knots: Floats, noise: Noise, w: Floats) -> Effects:
    """For least squares with weights w, on the controls and a curve with these knots."""
    knots = knots[np.unique(np.linspace(0, len(knots) - 1, MOST_KNOTS).round().astype(int))]
    terms, k = controls.terms, len(knots)
    design = Terms.hats(knots, noise.x).beside(terms)
    gram = design.cross(w, design)
    # The ridge gives a coefficient that the curve can absorb a vast interval, and not an error.
    gram += np.diag(1e-13 * np.diag(gram) + 1e-300)
    means = np.asarray(np.linalg.solve(gram[:k, :k], gram[:k, k:]))
    left = gram[k:, k:] - gram[k:, :k] @ means
    # Row j turns the design's weighted sums of y into coefficient j.
    loadings = np.linalg.solve(left, np.hstack([-means.T, np.eye(terms.size)]))

    def sandwich(errors: Floats) -> Floats:
        covariance: Floats = loadings @ design.cross(errors**2, design) @ loadings.T
        return covariance

    errors, seen = w / np.sqrt(noise.own_precision), w * noise.residuals / noise.sigma_squared**0.5
    covariance, worth = sandwich(errors), _worth(terms, errors**2)
    # Rounding can give a vast variance either sign.
    model = np.maximum(abs(np.diag(covariance)), 1e-300)
    np.fill_diagonal(covariance, model)
    if groups := noise.groups:

        def by_group(of: Terms, part: Floats) -> Any:
            rows = np.arange(len(w)).repeat(of.places.shape[1])
            return groups.totals((of.values * part[:, None]).ravel(), of.places.ravel(), rows)

        def squares(part: Floats) -> Any:
            sums = by_group(design, part)
            return ((loadings @ (sums.T @ sums).toarray()) * loadings).sum(axis=1)

        touched = (by_group(terms._replace(values=terms.values**2), w) != 0).sum(axis=0)
        worth = np.clip(np.minimum(worth, touched) - 2, 0, groups.freedom)
        variance = groups.blend(model, squares(errors), squares(seen), worth)
        freedom = np.minimum(TRUST + worth, groups.freedom)
    else:
        free = np.minimum(noise.residual_freedom / len(w), 1 - 1 / worth).clip(1e-9)
        variance = (TRUST * model + worth * np.diag(sandwich(seen))) / (TRUST + worth * free)
        if noise.serial.inflation > 1:
            variance *= 1 + (noise.serial.inflation - 1) * _smoothness(terms)
        freedom = np.minimum(TRUST + worth * free, noise.freedom)
    factor = np.sqrt(variance.clip(model * 1e-6) / model)
    covariance *= factor * factor[:, None]
    return Effects(controls.coef, covariance, noise.level, freedom, knots, means, controls.origin)


def _worth(terms: Terms, variances: Floats) -> Floats:
    """How many equal rows each term's variation rests on."""
    ones = np.ones(len(variances))
    mean = terms.totals(ones) / len(ones)
    centred = (terms.values - mean[terms.places]) ** 2
    sums = []
    for power in (1, 2):  # Rows that have no entry for a term differ from its mean too.
        weights = variances**power
        absent = weights.sum() - terms._replace(values=centred**0).totals(weights)
        sums.append(
            terms._replace(values=centred**power).totals(weights) + absent * mean ** (2 * power)
        )
    return np.asarray(sums[0] ** 2 / (sums[1] + 1e-300)).clip(1)


def _smoothness(terms: Terms) -> Floats:
    """Each term's correlation between neighbouring rows. Only a smooth term feels serial noise."""
    n, (places, values, _) = len(terms.places), terms
    ones = np.ones(n)
    offset = terms.totals(ones) ** 2 / n
    products = values[1:] * values[:-1] * (places[1:] == places[:-1])
    lagged = Terms(places[1:], products, terms.size).totals(ones[1:]) - offset
    squares = terms._replace(values=values**2).totals(ones) - offset
    return (lagged / np.maximum(squares, 1e-300)).clip(0, 1)
