import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "tests" / "saved"
ENGEL, STACK = ROOT / "examples" / "engel.csv", ROOT / "examples" / "predictions.csv"
SHIFTS = {"north": 0, "south": 5, "west": -2}


def riskbounds(*words, text=None):
    return CliRunner().invoke(main, list(map(str, words)), input=text, catch_exceptions=False)


@pytest.fixture
def predict(tmp_path):
    """The rows of predictions.csv and the result; or the message, if the command refuses."""

    def run(saved, text, *options):
        out = tmp_path / "predicted"
        done = riskbounds("predict", saved, "-", "--out", out, "--json", *options, text=text)
        if done.exit_code:
            assert done.exit_code == 2, done.stderr
            return done.stderr
        return pd.read_csv(out / "predictions.csv"), json.loads(done.stdout)

    return run


@pytest.fixture(scope="module")
def prices(tmp_path_factory):
    """A fit to |x − 4| + 3·age + a shift for each region, without noise."""
    rng, out = np.random.default_rng(0), tmp_path_factory.mktemp("prices")
    rows = pd.DataFrame({"x": np.arange(90) % 9, "age": rng.random(90)})
    rows["region"] = rng.choice(list(SHIFTS), 90)
    rows["y"] = abs(rows.x - 4) + 3 * rows.age + rows.region.map(SHIFTS)
    options = ["--x", "x", "--y", "y", "--control", "age", "--control", "region", "--missing", "-9"]
    assert not riskbounds("fit", "-", *options, "--out", out, text=rows.to_csv()).exit_code
    return out


def test_columns_are_matched_by_name_and_every_row_keeps_its_place(predict, prices):
    text = "Region;id;AGE;x\nwest;1;2;1,5\nsouth;2;-9;4\n\n;3;0;4\nnorth;4;-1;14\n"
    rows, result = predict(prices, text)
    assert rows.predicted.tolist() == pytest.approx([6.5, np.nan, np.nan, 7], nan_ok=True)
    assert (rows.line.tolist(), rows.age[3]) == ([2, 3, 5, 6], -1)
    assert (result["n"], result["left_out"]) == (2, 2)
    assert 'In 1 row, "x" lies beyond' in result["conclusion"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,age,region\n1,1,west\n1,1,east\n", 'line 3: column "region" holds "east"'),
        ("x,region\n1,west\n", 'no column "age"'),
        ("x,age,region\n2024-01-31,1,west\n", 'line 2: column "x" must be numeric'),
        ("x,age,region\n", "no rows"),
    ],
)
def test_rows_that_the_fit_cannot_take_are_refused(predict, prices, text, message):
    assert message in predict(prices, text)


@pytest.mark.parametrize(
    ("name", "fitted", "new", "expected"),
    [
        ("floor area", "0 1 2", ["1", "2", "3", "4", "10"], [0, 2, 4, 6, 18]),
        ("x", "0 1 2", ["0,5", "1,25"], [0.5, 0.5]),
        ("line", "0 1 2", ["NA", "-1.000"], [np.nan, 2]),
        ("day", "0 1 2", ["40001"], [80_000]),
        ("when", "2024-01-01 2024-01-02 2024-01-03", ["2024-01-02 12:00"], [1]),
        ("month", "202311 202312 202401", ["202402"], [4]),
        ("t", " ".join(str(17 * 10**17 + k) for k in (0, 2, 4)), [str(17 * 10**17 + 3)], [1]),
        (
            "t",
            " ".join(f"2024-01-01T00:00:00.00000000{k}" for k in (1, 3, 5)),
            ["2024-01-01T00:00:00.000000004"],
            [1],
        ),
    ],
)
def test_one_column_of_numbers_or_dates_is_read_as_in_the_fit(
    predict, tmp_path, name, fitted, new, expected
):
    table = f"{name},y\n" + "".join(map("{},{}\n".format, fitted.split(), (1, 0, 2)))
    assert not riskbounds("fit", "-", "--out", tmp_path, text=table).exit_code
    rows, _ = predict(tmp_path / "result.json", "\n".join([name, *new]))
    assert rows.predicted.tolist() == pytest.approx(expected, nan_ok=True)


def test_numbers_are_not_taken_for_the_dates_that_were_fitted(predict, tmp_path):
    riskbounds("fit", "-", "--out", tmp_path, text="t,y\n2024-01-01,1\n2024-01-02,0\n")
    assert "must hold dates" in predict(tmp_path, "t\n3\n")


def test_a_comparison_predicts_by_its_spline(predict, tmp_path):
    text = "".join(ENGEL.read_text().splitlines(keepends=True)[:30])
    riskbounds("compare", "-", "--shape", "concave", "--jobs", 1, "--out", tmp_path, text=text)
    rows, _ = predict(tmp_path, (tmp_path / "curves.csv").read_text())
    assert rows.predicted.tolist() == pytest.approx(pd.read_csv(tmp_path / "curves.csv").bayes)


def test_a_stack_needs_only_the_columns_that_got_weight(predict):
    saved, table = json.loads((SAVED / "aggregate.json").read_bytes()), pd.read_csv(STACK)
    rows, _ = predict(SAVED / "aggregate.json", table[["linear", "kernel", "boosting"]].to_csv())
    expected = sum(weight * table[name] for name, weight in saved["weights"]["convex"].items())
    assert rows.predicted.tolist() == pytest.approx(expected)


def test_results_of_the_first_release_give_what_they_hold(predict):
    rows, _ = predict(SAVED / "fit.json", ENGEL.read_text())
    rss = np.sum((pd.read_csv(ENGEL).foodexp - rows.predicted) ** 2)
    assert rss == pytest.approx(json.loads((SAVED / "fit.json").read_bytes())["rss"])
    drawn = json.loads((SAVED / "compare.json").read_bytes())["exhibits"][0]["series"][2]
    rows, result = predict(SAVED / "compare.json", f"income\n{drawn['x'][7]}\n")
    assert rows.predicted[0] == pytest.approx(drawn["y"][7])
    assert "earlier release" in result["notes"][0]


@pytest.mark.parametrize(
    ("command", "change", "message"),
    [
        ("simulate", {}, "this is one of simulate"),
        ("fit", {"knots": []}, "cannot be applied"),
        ("fit", {"knots": [{"x": 2, "y": 0}, {"x": 1, "y": 0}]}, "in order"),
        ("fit", {"knots": [{"x": 2, "y": 0}, {"x": "soon", "y": 0}]}, "cannot be applied"),
        ("fit", {"levels": {"foodexp": None}}, "cannot be applied"),
        ("aggregate", {"weights": {"convex": {"income": 0.5}}}, "sum to 1"),
    ],
)
def test_a_result_that_holds_no_model_is_refused(predict, tmp_path, command, change, message):
    result = json.loads((SAVED / f"{command}.json").read_bytes()) | change
    (tmp_path / "r.json").write_text(json.dumps(result))
    assert message in predict(tmp_path / "r.json", ENGEL.read_text())


def test_the_saved_result_is_never_replaced(prices):
    done = riskbounds("predict", prices, "-", "--out", prices, text="x,age,region\n1,1,west\n")
    assert "is this run's input" in done.stderr
