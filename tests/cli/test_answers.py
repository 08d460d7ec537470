"""Controls, chosen points and the optimum, as `fit` and `compare` give them."""

import json

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from riskbounds.cli.main import main
from riskbounds.estimators import ConvexRegression
from riskbounds.verify.fit import fit
from riskbounds.verify.sample import Sample

RNG = np.random.default_rng(0)
SHOPS = pl.DataFrame(
    {
        "size": RNG.uniform(0, 10, 150),
        "year": RNG.integers(2000, 2020, 150),
        "area": RNG.choice(["<b>west", "east", "north"], 150),
        "day": np.datetime64("2024-01-01") + 3 * np.arange(150),
    }
)
EFFECTS = {"year": 0.5, "area=east": 3, "area=north": 0}
Z = np.column_stack([SHOPS["year"], SHOPS["area"] == "east", SHOPS["area"] == "north"])
SHOPS = SHOPS.with_columns(
    cost=RNG.normal((SHOPS["size"].to_numpy() - 4) ** 2 + Z @ list(EFFECTS.values())),
    sales=RNG.normal(-((np.arange(150) / 15 - 6) ** 2)),
)
CONTROLLED = ("--x", "size", "--y", "cost", "--control", "year", "--control", "area")


@pytest.fixture
def run(tmp_path):
    SHOPS.write_csv(tmp_path / "shops.csv")

    def invoke(command, *options):
        words = [command, str(tmp_path / "shops.csv"), "--out", str(tmp_path / "out"), *options]
        return CliRunner().invoke(main, [*words, "--json"], catch_exceptions=False)

    return invoke


def holds(interval, truth):
    """Within twice the reach of a 95% interval, so that no seed is lucky."""
    estimate, low, high = (interval[part] for part in ("estimate", "low", "high"))
    return 2 * low - estimate <= truth <= 2 * high - estimate


@pytest.mark.parametrize("command", ["fit", "compare"])
def test_the_record_gives_the_effects_the_answers_and_all_that_a_prediction_needs(
    run, command, tmp_path
):
    result = json.loads(run(command, *CONTROLLED, "--at", "7").stdout)
    assert result["levels"] == {"year": None, "area": ["<b>west", "east", "north"]}
    assert all(holds(result["controls"][term], truth) for term, truth in EFFECTS.items())
    [point] = result["at"]
    assert holds(point["curve"], 9 + Z.mean(axis=0) @ list(EFFECTS.values()))
    assert point["curve"]["high"] - point["curve"]["low"] < 2
    assert holds(point["slope"], 6)
    assert holds(result["optimum"], 4)
    assert "has its minimum at size = " in result["notes"][0]
    curve = np.interp(SHOPS["size"], *np.array([[k["x"], k["y"]] for k in result["knots"]]).T)
    misses = SHOPS["cost"] - (curve + Z @ [c["estimate"] for c in result["controls"].values()])
    assert np.sqrt(np.mean(misses.to_numpy() ** 2)) < 1.1
    assert "<b>west" not in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_the_fitted_rows_are_those_of_the_regressor(run, tmp_path):
    run("fit", *CONTROLLED)
    X = SHOPS.select("size", "year", "area")
    model = ConvexRegression(curve="size").fit(X, SHOPS["cost"])
    found = pl.read_csv(tmp_path / "out" / "fitted.csv").select("fitted", "low", "high")
    assert_allclose(found, np.column_stack([model.predict(X), model.predict_interval(X)]))


def test_over_dates_the_answers_are_dates_and_slopes_per_day(run):
    options = ("--x", "day", "--y", "sales", "--shape", "concave", "--at", "2024-03-31")
    result = json.loads(run("fit", *options).stdout)
    assert result["at"][0]["x"] == "2024-03-31"
    assert holds(result["at"][0]["slope"], 8 / 45)
    assert result["optimum"]["low"] < "2024-09-27" < result["optimum"]["high"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--control", "size"), 'control "size" is constant, or collinear with x'),
        (("--control", "cost"), "is y itself"),
        (("--control", "day"), "holds dates"),
        (("--at", "big"), '--at must be numeric, but holds "big"'),
    ],
)
def test_what_cannot_serve_is_named(run, options, words):
    done = run("fit", *CONTROLLED, *options)
    assert done.exit_code == 2
    assert words in done.stderr


def test_a_table_rounds_to_its_interval_and_the_record_keeps_every_digit():
    x = np.tile(np.arange(20.0), 2)
    y = 100 * np.pi + np.e * x + np.repeat([5, -5], 20)
    result = fit(Sample(x=x, y=y), at=[10]).result
    [table] = [each for each in result.exhibits if each.title == "The curve at chosen points"]
    assert table.rows[0][1] == 341.3
    assert result.at[0].curve.estimate == pytest.approx(100 * np.pi + 10 * np.e)
