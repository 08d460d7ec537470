"""Checks of the spline's model: its replicas of the data, its prior, and cross-validation."""

import math

import numpy as np
from scipy.special import ndtri

from riskbounds.estimators.bayes.draws import SplineFit
from riskbounds.estimators.bayes.predictive import observed, row_laws
from riskbounds.estimators.core.rows import Rows
from riskbounds.verify.compare.validation import Errors
from riskbounds.verify.records import Exhibit, Figure, Series, Table
from riskbounds.verify.sample import MAX_DRAWN

THINNING, MOST_POINTS = 10, 200
PRIORS = (0.1, 0.5, 0.9)
STRETCHES = {"A quarter as large": 0.25, "As used": 1.0, "Four times as large": 4.0}


def predictive(spline: SplineFit, rows: Rows, rng: np.random.Generator) -> list[Exhibit]:
    """The sorted standard residuals of the data, beside those of data drawn from the posterior."""
    if (draws := spline.draws) is None:
        return []
    thinned = {name: getattr(draws, name)[:, ::THINNING] for name in ("curve", "sigma", "coef")}
    chosen = rng.choice(len(rows.x), min(len(rows.x), MAX_DRAWN), replace=False)
    mean, sd = row_laws(spline, draws._replace(**thinned), rows, chosen)
    seen = np.sort((observed(rows)[chosen] - mean) / sd).reshape(-1, len(chosen))
    replicas = np.sort(rng.standard_normal(seen.shape))
    expected = ndtri((np.arange(len(chosen)) + 0.5) / len(chosen))
    ours, theirs = (((z - expected) ** 2).sum(axis=1) for z in (seen, replicas))
    p = float(np.mean(theirs[:, None] >= ours))
    shown = np.unique(expected.searchsorted(np.linspace(expected[0], expected[-1], MOST_POINTS)))
    x, y = expected[shown].tolist(), seen.mean(axis=0)[shown].tolist()
    low, high = np.quantile(replicas[:, shown], [0.025, 0.975], axis=0).tolist()
    caption = f"{p:.0%} of the replicas stray as far from the line as the data do. " + (
        "So the noise is not Gaussian, and an interval for a new row would be rough."
        if p < 0.01
        else "That does not speak against Gaussian noise."
    )
    series = [Series("Data", x, y, "points"), Series("95% of replicas", x, x, "dashed", low, high)]
    axes = ("Normal quantile", "Sorted residual, in standard deviations")
    return [Figure("Posterior predictive check", *axes, series, caption)]


def sensitivity(spline: SplineFit) -> list[Exhibit]:
    """The probability of a straight line under other priors."""
    if math.isnan(spline.probability_linear):
        return []

    def cell(prior: float, stretch: float) -> str:
        p = spline.linear_under(prior, stretch)
        return "below 0.05" if p < 0.05 else "above 0.95" if p > 0.95 else f"{p:.2f}"

    return [
        Table(
            "How the probability of a line moves with the prior",
            ["Bends expected", *(f"A line has prior {prior}" for prior in PRIORS)],
            [[name, *(cell(prior, by) for prior in PRIORS)] for name, by in STRETCHES.items()],
            "From the same draws, reweighted. A prior that expects larger bends counts a small one "
            "as evidence for a line.",
        )
    ]


def reconciled(errors: Errors, spline: SplineFit) -> list[str]:
    """Why cross-validation and the probability of a line differ, if they seem to."""
    p, gain = spline.probability_linear, errors.gain
    if errors.curved and p >= 0.5:
        return [
            "A curve predicts better, and yet a line is probable. The bend is smaller than the "
            "prior expects; the report shows the probability under other priors."
        ]
    if errors.curved or not p < 0.05 or math.isnan(gain.value):
        return []
    reason = (
        "A bend can be sure and still save little, since most of each error is noise:"
        if spline.variance.constant
        else "The noisiest rows decide that comparison, whereas the posterior weights each row by "
        "its precision. With those weights,"
    )
    return [
        f"A line is improbable, and yet neither fit clearly predicts better. {reason} the spline's "
        f"error is {abs(gain.value):.1%} ± {gain.se:.1%} "
        f"{'below' if gain.value > 0 else 'above'} the line's."
    ]
