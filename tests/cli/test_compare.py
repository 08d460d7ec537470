import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main
from riskbounds.estimators.bayes.pymc import quiet

ENGEL = Path(__file__).parents[2] / "examples" / "engel.csv"


def run(table, out, *options):
    done = CliRunner().invoke(main, ["compare", str(table), "--out", str(out), *options])
    assert done.exit_code == 0, done.output
    return done.stdout


def test_on_engel_the_saved_files_agree_with_the_data_and_each_other(tmp_path):
    result = json.loads(run(ENGEL, tmp_path, "--shape", "concave", "--json", "--seed", "3"))
    assert (result["command"], result["seed"], result["n"]) == ("compare", 3, 235)
    assert result["diagnostics"]["r_hat"] <= 1.01
    assert result["probability_linear"] < 0.05

    curves, rows = pl.read_csv(tmp_path / "curves.csv"), pl.read_csv(ENGEL)
    fitted = np.interp(rows["income"], curves["income"], curves["lse"])
    assert np.sum((rows["foodexp"].to_numpy() - fitted) ** 2) == pytest.approx(2287615.539777)
    for fit in ("lse", "bayes"):
        assert curves[fit].is_between(curves[f"{fit}_low"], curves[f"{fit}_high"]).all()
    fit = ["fit", str(ENGEL), "--shape", "concave", "--json", "--out", str(tmp_path / "fit")]
    assert json.loads(CliRunner().invoke(main, fit).stdout)["notes"][-1] == result["notes"][-1]
    assert any("weights each row by its precision" in note for note in result["notes"])
    assert result["notes"][-1].startswith("The noise level is")

    with quiet():
        import arviz

        data = arviz.from_netcdf(tmp_path / "draws.nc")
        assert float(arviz.ess(data)["curve"].min()) >= 400
    drawn = data.posterior["curve"]
    mean = np.interp(drawn["knot"], curves["income"], curves["bayes"])
    assert np.allclose(drawn.mean(("chain", "draw")), mean, rtol=0.01)


def test_engel_as_convex_is_contradicted_first(tmp_path):
    conclusion = run(ENGEL, tmp_path).splitlines()[1]
    assert conclusion.startswith("The data contradict a convex curve")
    assert "--shape concave" in conclusion


def test_dates_stay_dates_and_a_column_may_be_called_bayes(tmp_path):
    days = np.arange(40)
    costs = (days - 20) ** 2 + 30 * np.sin(days**2)
    pl.DataFrame({"bayes": np.datetime64("2024-01-01") + days, "=cost": costs}).write_csv(
        tmp_path / "costs.csv"
    )
    run(tmp_path / "costs.csv", tmp_path / "out", "--x", "bayes", "--y", "=cost")
    curves = pl.read_csv(tmp_path / "out" / "curves.csv", try_parse_dates=True)
    assert np.array_equal(curves["bayes (x)"], np.datetime64("2024-01-01") + days)


def test_an_exact_fit_leaves_no_draws_of_an_earlier_run(tmp_path):
    table, out = tmp_path / "table.csv", tmp_path / "out"
    table.write_text("x,y\n1,3\n2,0\n3,2\n4,1\n")
    run(table, out)
    assert (out / "draws.nc").exists()
    table.write_text("x,y\n1,3\n2,0\n")
    assert "has no band" in run(table, out)
    assert not (out / "draws.nc").exists()
