import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from riskbounds.estimators import BayesianConvexSpline, ConvexRegression, convex_regression
from riskbounds.verify.compare import compare
from riskbounds.verify.fit import fit
from riskbounds.verify.sample import Sample

RNG = np.random.default_rng(0)
X = pd.DataFrame({"$a_{$": np.linspace(0, 10, 100), "year": RNG.normal(2000, 5, 100)})
Y = pd.Series(RNG.normal((X["$a_{$"] - 4) ** 2 + X["year"]), name="cost")
MODELS = pytest.mark.parametrize(
    "make", [ConvexRegression, lambda **options: BayesianConvexSpline(random_state=0, **options)]
)


@MODELS
def test_the_summary_names_the_optimum_the_effects_and_a_wrong_shape(make):
    model = make(curve=0).fit(X, Y)
    text = repr(model.summary())
    assert "of cost on $a_{$: 100 rows" in text.splitlines()[0]
    assert float(text.split("minimum at $a_{$ = ")[1].split()[0]) == pytest.approx(4, abs=0.7)
    assert_allclose(np.array(text.split()[-3:], float), model.coef_interval()[0], 1e-4)
    assert "use shape='convex'" in make(curve=0, shape="concave").fit(X, Y).summary()
    assert "cannot be estimated" in make().fit([1, 2], [1, 3]).summary()


@MODELS
def test_the_plot_shows_the_band_at_the_average_controls(make):
    model = make(curve=0).fit(X, Y)
    ax = model.plot(Figure().subplots())
    ax.figure.draw_without_rendering()  # The name is no valid formula.
    x, y = ax.lines[1].get_data()
    average = pd.DataFrame({"$a_{$": x, "year": X["year"].mean()})
    assert_allclose(y, model.predict(average))
    band, edge = model.predict_interval(average), ax.collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose([edge.min(), edge.max()], [band.min(), band.max()], atol=1e-6)


def test_dates_stay_dates():
    days = np.datetime64("2024-01-01") + np.arange(100)
    model = ConvexRegression().fit(days, Y - X["year"])
    assert "minimum at x = 2024-02-" in model.summary()
    assert model.plot(Figure().subplots()).lines[1].get_xdata()[-1] == days[-1]


def test_results_have_short_reprs():
    sample = Sample(x=X["$a_{$"].to_numpy(), y=(Y - X["year"]).to_numpy())
    both, model = compare(sample), ConvexRegression().fit(sample.x, sample.y)
    assert both.result.conclusion in repr(both)
    for result in sample, both, both.spline.draws, fit(sample), model.band_:
        assert len(repr(result)) < 600
    assert len(repr(convex_regression(sample.x, sample.y))) < 600
