"""What `fit` and `compare` both say about the residuals, the range and the rows behind a curve."""

import math

import numpy as np

from riskbounds.estimators.answers import Uncertain
from riskbounds.estimators.convex.fit import ConvexFit
from riskbounds.estimators.core.inputs import Floats, as_vector
from riskbounds.estimators.core.polyline import polyline
from riskbounds.estimators.core.rows import Rows
from riskbounds.estimators.influence import influential_rows
from riskbounds.estimators.noise import Noise
from riskbounds.verify.records import Figure, Series
from riskbounds.verify.sample import Sample


def on_rows(
    sample: Sample,
    rows: Rows,
    fit: ConvexFit,
    noise: Noise,
    shape: str,
    monotone: str | None = None,
) -> list[str]:
    """The few rows that move the least-squares curve, of this shape and direction, off its band."""
    found = influential_rows(rows, fit, noise, shape, monotone)
    if found is None:
        return []
    given = np.sort(np.arange(len(sample.x))[rows.order][found.rows])
    named = [
        (f"position {i}" if sample.lines is None else f"line {sample.lines[i]}")
        + f" ({sample.y_name} = {sample.y[i]:g})"
        for i in given
    ]
    one = len(named) == 1
    return [
        f"{'One row moves' if one else f'{len(named)} rows move'} the least-squares curve beyond "
        f"its band: {', '.join(named)}. At {sample.x_name} = {sample.label(found.x)} the curve is "
        f"{found.with_rows:.4g}, and {found.without:.4g} without {'it' if one else 'them'}. "
        f"Check {'that row' if one else 'those rows'}."
    ]


def on_range(sample: Sample, *curves: Floats) -> list[str]:
    """Whether curves through shares or 0/1 outcomes leave [0, 1]."""
    low, high = min(c.min() for c in curves), max(c.max() for c in curves)
    if sample.y.min() < 0 or sample.y.max() > 1 or (low > -1e-9 and high < 1 + 1e-9):
        return []
    reach = [f"{low:.3g}"] * bool(low <= -1e-9) + [f"1 + {high - 1:.2g}"] * bool(high >= 1 + 1e-9)
    return [
        f"Every {sample.y_name} lies in [0, 1], but the fit leaves that range: it reaches "
        f"{' and '.join(reach)}. If these are shares or probabilities, cut it off there."
    ]


def residual_figure(sample: Sample, band: Uncertain, grid: Floats, name: str) -> Figure:
    """The residuals of the fit called `name`, between the limits that the noise implies."""
    rows = sample.drawn()
    residuals = sample.y[rows] - polyline(band.knots, band.values, as_vector(sample.x[rows], "x"))
    label = f"{sample.y_name}, minus {name}"
    if sample.weights is not None:
        weighting, typical = band.variance.weighting, sample.weights[sample.weights > 0].mean()
        residuals *= np.sqrt(weighting(sample.weights[rows] / typical))
        kind = "weight" if weighting.trusted else "precision"
        label += f", times the root of the relative {kind}"
    series = [sample.points("Residuals", residuals)]
    caption = ""
    if not math.isnan(band.noise_level):
        limit = 2 * band.noise_level * np.sqrt(band.variance(grid))
        low, high = (-limit).tolist(), limit.tolist()
        series.append(
            Series("Twice the noise", grid.tolist(), [0.0] * len(grid), "dashed", low, high)
        )
        caption = (
            "About 19 in 20 should lie within the shading. Long runs on one side mean serial noise "
            "or a wrong shape."
        )
    return sample.placed(Figure("Residuals", sample.x_name, label, series, caption))
