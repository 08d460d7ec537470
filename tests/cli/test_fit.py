import csv
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.optimize import lsq_linear
from scipy.signal import lfilter

from riskbounds.cli.main import main
from riskbounds.estimators import ConvexRegression

ENGEL = Path(__file__).parents[2] / "examples" / "engel.csv"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(*words, table=None):
    return CliRunner().invoke(main, ["fit", *map(str, words)], input=table, catch_exceptions=False)


def saved(name, folder="fit-stdin"):
    return Path("riskbounds-out", folder, name).read_text("utf-8")


def test_engels_fit_is_the_bounded_least_squares_fit_on_hinges():
    x, y = np.loadtxt(ENGEL, delimiter=",", skiprows=1).T
    basis = np.column_stack([np.ones_like(x), x, np.minimum(x[:, None], np.unique(x)[1:-1])])
    lower = [-np.inf] * 2 + [0] * (basis.shape[1] - 2)
    oracle = basis @ lsq_linear(basis, y, (lower, np.inf), method="bvls", tol=1e-14).x

    result = json.loads(fit(ENGEL, "--shape", "concave", "--json").stdout)
    assert result["rss"] == pytest.approx(np.sum((y - oracle) ** 2), rel=1e-11)
    assert [result["knots"][i]["x"] for i in (0, -1)] == [x.min(), x.max()]
    rows = csv.DictReader(saved("fitted.csv", "fit-engel").splitlines())
    assert [float(row["fitted"]) for row in rows] == pytest.approx(oracle, rel=1e-8)


def test_a_bug_in_the_band_is_reported_as_a_bug(monkeypatch):
    monkeypatch.setattr("riskbounds.estimators.band.Band.interval", lambda _, x, p: x + x[:2])
    plain, traced = fit(ENGEL), fit(ENGEL, "--traceback")
    assert plain.exit_code == traced.exit_code == 70
    assert plain.stderr.splitlines()[-1].startswith(
        "Error: this is a bug in riskbounds (ValueError"
    )
    assert "Traceback" not in plain.stderr
    assert "in fit\n" in traced.stderr


def test_the_summary_and_the_report_count_the_rows_left_out():
    run = fit("-", table="x,y\n1,1\n2,\n3,0\n4,NA\n5,4\n")
    assert "Left out 2 rows of 5" in run.stdout
    assert "Left out 2 rows of 5" in saved("report.html")
    assert run.stdout.rstrip().endswith(str(Path("riskbounds-out/fit-stdin/report.html")))
    assert [row["line"] for row in csv.DictReader(saved("fitted.csv").splitlines())] == list("246")


def test_weights_equal_repeated_rows_and_monotone_is_obeyed():
    options = ("-", "--monotone", "increasing", "--json")
    weighted = fit(*options, "--weight", "w", table="x,y,w\n1,4,3\n2,0,1\n3,9,1\n")
    repeated = fit(*options, table="x,y\n1,4\n1,4\n1,4\n2,0\n3,9\n")
    assert [json.loads(run.stdout)["rss"] for run in (weighted, repeated)] == pytest.approx(
        [12, 12]
    )


def test_dates_stay_dates_in_the_knots_the_plot_and_the_csv():
    run = fit("-", "--json", table="day,y\n2024-01-01,3\n2024-03-01,0\n2024-06-01,4\n")
    assert json.loads(run.stdout)["knots"][1]["x"] == "2024-03-01"
    assert ">Mar</text>" in saved("report.html")
    assert ",2024-03-01," in saved("fitted.csv")


@pytest.mark.parametrize("name", ["<b>cost</b>", "$a_b$", "[red]", "=1+1", "fitted"])
def test_a_column_name_stays_text(name):
    run = fit("-", "--y", name, table=f"x,{name}\n1,3\n2,0\n3,4\n")
    assert f"of {name} on x" in run.stdout
    assert "<b>" not in saved("report.html")
    header = next(csv.reader(saved("fitted.csv").splitlines()))
    assert name in header[2]
    assert "fitted" in header[3:]
    assert not header[2].startswith("=")


@pytest.mark.parametrize(
    ("rows", "rss"),
    [("1,5", 0), ("1,5\n2,7", 0), ("1,5\n1,7", 2), ("1,5\n2,5\n3,5", 0), ("0,1\n1e-300,0\n1,3", 0)],
)
def test_tiny_and_flat_tables_get_their_exact_fit(rows, rss):
    run = fit("-", "--json", table=f"x,y\n{rows}\n")
    assert json.loads(run.stdout)["rss"] == pytest.approx(rss, abs=1e-20)


def test_bad_input_is_one_line_and_status_2_and_writes_nothing():
    run = fit("-", table="x,y\n1,2\n2,3\x1b[31m\n")
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert r'line 3: column "y" must be numeric, but holds "3\x1b[31m"' in run.stderr
    assert not list(Path().iterdir())


def test_a_large_table_with_every_point_a_knot_has_a_small_report():
    fit("-", table="x,y\n" + "".join(f"{i},{i * i}\n" for i in range(30_000)))
    assert len(json.loads(saved("result.json"))["knots"]) > 10_000
    assert len(saved("report.html")) < 500_000


def test_engel_as_convex_is_contradicted_first_and_concave_is_named():
    result = json.loads(fit(ENGEL, "--json").stdout)
    assert result["conclusion"].startswith("The data contradict a convex curve")
    assert result["better_shape"] == "concave"
    assert json.loads(fit(ENGEL, "--shape", "concave", "--json").stdout)["better_shape"] is None


def test_the_saved_band_is_the_estimators_row_by_row():
    x, y = np.loadtxt(ENGEL, delimiter=",", skiprows=1).T
    fit(ENGEL, "--shape", "concave")
    rows = csv.DictReader(saved("fitted.csv", "fit-engel").splitlines())
    band = np.array([[float(row["low"]), float(row["high"])] for row in rows])
    assert band == pytest.approx(ConvexRegression("concave").fit(x, y).predict_interval(x))


def table_of(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join(",".join(map(str, row)) for row in (columns, *rows)) + "\n"


def test_a_slip_of_the_decimal_point_is_named_with_its_line():
    x = np.arange(60)
    y = np.random.default_rng(0).normal(20 * np.sqrt(x), 5)
    assert "beyond its band" not in fit("-", "--shape", "concave", table=table_of(x=x, y=y)).stdout
    y[[30, 31]] *= 10
    result = json.loads(fit("-", "--shape", "concave", "--json", table=table_of(x=x, y=y)).stdout)
    [note] = [note for note in result["notes"] if "beyond its band" in note]
    assert re.findall(r"line (\d+)", note) == ["32", "33"]


def test_a_fit_to_outcomes_of_0_or_1_says_when_it_leaves_that_range():
    table = table_of(x=range(40), y=[0] * 24 + [1, 0, 1, 1] * 4)
    notes = json.loads(fit("-", "--shape", "concave", "--json", table=table).stdout)["notes"]
    assert "the fit leaves that range: it reaches -0." in notes[-1]
    assert "Residuals" in saved("report.html")


def test_serial_noise_is_named_and_not_taken_for_a_wrong_shape():
    x = np.linspace(0, 1, 300)
    y = x**2 + lfilter([0.1], [1, -0.7], np.random.default_rng(0).standard_normal(300))
    result = json.loads(fit("-", "--json", table=table_of(x=x, y=y)).stdout)
    assert result["conclusion"].startswith("The best convex fit")
    assert "neighbours show serial correlation" in result["notes"][-2]
    assert "cannot be told apart" in result["notes"][-1]


def test_weights_on_which_y_depends_are_named():
    x, w = np.linspace(0, 1, 200), np.tile([1, 1, 1, 6], 50)
    table = table_of(x=x, y=np.random.default_rng(0).normal(x**2 + w / 20, 0.1), w=w)
    result = json.loads(fit("-", "--weight", "w", "--json", table=table).stdout)
    assert "Heavy and light rows seem to lie about different curves" in " ".join(result["notes"])


def test_groups_give_the_estimators_band_and_a_row_without_one_is_left_out():
    rng, x = np.random.default_rng(0), np.tile(np.arange(6.0), 10)
    y, names = rng.normal(x**2 + rng.normal(0, 3, 10).repeat(6)), np.repeat(list("abcdefghij"), 6)
    run = fit("-", "--groups", "tree", table=table_of(x=x, y=y, tree=names) + "1,2,\n")
    assert 'the 10 groups of "tree"' in " ".join(run.stdout.split())
    assert "Left out 1 row of 61" in run.stdout
    low = [float(row["low"]) for row in csv.DictReader(saved("fitted.csv").splitlines())]
    assert low == pytest.approx(
        ConvexRegression().fit(x, y, groups=names).predict_interval(x)[:, 0]
    )


def test_a_fit_through_every_row_says_that_it_has_no_band():
    assert "There is no band" in fit("-", table="x,y\n1,3\n2,0\n3,4\n").stdout


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["2020-01-01", "2021-01-01", "2022-01-01", "9999-12-31"], "9999-12-31"),
        ([f"175000000000000000{k}" for k in range(4)], 1750000000000000003),
        ([f"2025-03-01T12:00:00.00000{k}" for k in range(4)], "2025-03-01T12:00:00.000003"),
    ],
)
def test_extreme_times_and_odd_names_are_fitted_exactly(tmp_path, cells, last):
    path = tmp_path / os.fsdecode(b"gr\xf6\xdfe.csv")
    rows = "".join(f"{cell},{y}\n" for cell, y in zip(cells, (9, 4, 1, 5), strict=True))
    path.write_bytes(f"*,Höhe\n{rows}".encode("latin-1"))
    words = ["fit", str(path), "--y", os.fsdecode(b"H\xf6he"), "--json", "--out", f"{path}.out"]
    result = json.loads(CliRunner().invoke(main, words).stdout)
    assert (result["rss"], result["knots"][-1]["x"]) == (pytest.approx(0, abs=1e-20), last)
    saved = Path(f"{path}.out", "fitted.csv").read_text("utf-8-sig").splitlines()
    assert saved[0].startswith("line,*,Höhe,")
    assert saved[-1].startswith(f"5,{last},")
