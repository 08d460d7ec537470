import numpy as np
import pytest

from riskbounds.reports.figures import draw
from riskbounds.reports.framing import view
from riskbounds.reports.page import page
from riskbounds.verify.fit import fit
from riskbounds.verify.records import Figure, Series
from riskbounds.verify.sample import Sample

X = np.linspace(0, 1, 100)


def plotted(y, curve):
    return Series("", X.tolist(), y.tolist(), "points"), Series("", X.tolist(), curve.tolist())


@pytest.mark.parametrize("pulls_the_curve", [False, True])
def test_far_rows_leave_the_scale_and_are_counted(pulls_the_curve):
    y = X**2
    y[[0, 50, 99]] = 5e5, -300, 1e6
    rows, curve = plotted(y, np.maximum(y, 0) if pulls_the_curve else X**2)
    low, high = view(rows, [curve])
    assert -0.1 < low < 0 < 0.98 < high < 1.1
    legend = [words for _, words in draw(Figure("", "", "", [rows, curve]), "plot").legend]
    assert legend == [
        "2 rows above the scale, as far as 1,000,000",
        "1 row below the scale, at -300",
    ]


@pytest.mark.parametrize("y", [np.exp(40 * X), -1 / (X + 0.01), 0 * X, np.floor(X + 0.02)])
def test_every_row_of_a_steep_or_flat_curve_is_shown(y):
    rows, curve = plotted(y, y)
    assert view(rows, [curve]) is None


def test_a_curve_whose_slopes_overflow_is_drawn():
    with np.errstate(all="ignore"):
        assert "Values of y" in page(fit(Sample(x=X * 1e-310, y=X**2 + np.sin(99 * X)))[0])
