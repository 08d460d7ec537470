"""What the spline's draws say about single rows, after the data and before them."""

import numpy as np

from riskbounds.estimators.bayes.draws import Draws, SplineFit
from riskbounds.estimators.core.inputs import Floats, Indices
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows


def observed(rows: Rows) -> Floats:
    """y as it was before the rows were adjusted for their controls."""
    return rows.y + rows.controls.effect(rows.controls.coef) if rows.controls else rows.y


def row_laws(fit: SplineFit, draws: Draws, rows: Rows, chosen: Indices) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each chosen row, by chain and draw."""
    x, controls = rows.x[chosen], rows.controls.take(chosen) if rows.controls else None
    mean = np.empty((*draws.sigma.shape, len(x)))
    for draw in np.ndindex(draws.sigma.shape):
        polyline(fit.knots, draws.curve[draw], x, mean[draw])
        if controls:
            mean[draw] += controls.effect(draws.coef[draw])
    variance = fit.variance(x)
    if rows.w is not None:
        w = rows.w / rows.w.max()
        variance /= fit.variance.weighting(w[chosen] / w.mean())
    return mean, draws.sigma[..., None] * np.sqrt(variance)


def prior_draws(fit: SplineFit, rng: np.random.Generator) -> Draws:
    """Draws with the bends of the prior. The rest has flat priors, and stays as it was drawn."""
    spline, draws = fit.sampled("The prior")
    p = spline.posterior
    beta = p.prior.draw(draws.sigma.size, rng).reshape(*draws.sigma.shape, len(p.prior.slab))
    kinks, arcs = p.prior.counts(beta)
    beta[..., : p.prior.kinks] -= np.diff(np.diff(draws.curve / spline.unit) / np.diff(p.knots))
    curve = draws.curve + spline.unit * beta @ p.bends[1:]
    return draws._replace(curve=curve, active_knots=kinks, active_arcs=arcs)
