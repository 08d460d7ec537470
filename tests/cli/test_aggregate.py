import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main
from riskbounds.verify.records import decode

ROOT = Path(__file__).parents[2]
EXAMPLE = pd.read_csv(ROOT / "examples" / "predictions.csv")
SAVED = json.loads((ROOT / "tests" / "saved" / "aggregate.json").read_bytes())


@pytest.fixture
def run(tmp_path):
    def invoke(frame, *options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        arguments = [str(tmp_path / "table.csv"), "--y", "target", "--out", str(tmp_path / "out")]
        done = CliRunner().invoke(main, ["aggregate", *arguments, "--json", *options])
        assert done.exit_code == 0, done.output
        return decode(done.stdout_bytes)

    return invoke


def test_the_example_gives_the_saved_result_on_any_number_of_cores(run):
    one, two = (run(EXAMPLE, "--jobs", jobs) for jobs in "12")
    assert one == two
    assert one.recommendation == SAVED["recommendation"] == "combine"
    assert one.oracle_gap.low == pytest.approx(SAVED["oracle_gap"]["low"])
    assert one.weights["q"] == pytest.approx(SAVED["weights"]["q"])
    assert one.rates == pytest.approx({"selection": np.log(5) / 400, "convex": 5 / 400})


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("blank", np.nan),
        ("case", np.arange(400)[::-1]),
        ("customer_id", 7 * np.arange(400) ** 2),
        ("fold", np.arange(400) % 5),
        ("y_true", EXAMPLE.target),
        ("remark", "text"),
    ],
)
def test_a_column_that_is_no_prediction_is_named_and_costs_no_rows(run, name, column):
    result = run(EXAMPLE.assign(**{name: column}))
    assert result.n == 400
    assert result.weights["convex"] == pytest.approx(SAVED["weights"]["convex"])
    assert any(name in note for note in result.notes)


def test_a_copy_of_the_target_is_used_when_it_is_asked_for(run):
    result = run(EXAMPLE.assign(y=EXAMPLE.target), "--columns", "y", "--columns", "forest")
    assert (result.recommendation, result.weights["convex"]) == ("select", {"y": 1, "forest": 0})
    assert "Equal to the target" in result.notes[0]


def test_rows_with_empty_cells_are_counted(run):
    result = run(EXAMPLE.assign(forest=EXAMPLE.forest.mask(EXAMPLE.index < 3)))
    assert (result.n, result.left_out) == (397, 3)


def test_one_column_is_selected_with_no_gap(run):
    result = run(EXAMPLE[["target", "forest"]])
    assert (result.recommendation, result.oracle_gap.high) == ("select", 0)
    risk = np.mean((EXAMPLE.forest - EXAMPLE.target) ** 2)
    assert result.cv_risk["q"].mean == pytest.approx(risk)


@pytest.mark.parametrize("rows", [1, 2, 19])
def test_a_handful_of_rows_gets_weights_but_no_interval(run, rows):
    result = run(EXAMPLE[:rows])
    assert (result.recommendation, result.oracle_gap.low) == ("undecided", None)
    assert sum(result.weights["convex"].values()) == pytest.approx(1)


def test_the_notes_first_example_has_a_gap_of_one(run):
    result = run(pd.DataFrame({"target": [1] * 30, "low": 0, "high": 2}))
    assert result.recommendation == "combine"
    assert [result.oracle_gap.low, result.oracle_gap.high] == pytest.approx([1, 1])


@pytest.mark.parametrize(("scale", "shift"), [(1e-100, 0), (1e100, 0), (1, 1e9)])
def test_the_gap_follows_the_unit(run, scale, shift):
    gap = run(scale * EXAMPLE + shift).oracle_gap
    assert gap.high / scale**2 == pytest.approx(SAVED["oracle_gap"]["high"], rel=1e-5)


def test_one_wild_prediction_does_not_hide_the_gap(run):
    result = run(EXAMPLE.assign(wild=EXAMPLE.neighbours.mask(EXAMPLE.index == 7, 1e12)))
    assert result.oracle_gap.low > 0


def test_weighted_rows_get_the_weights_of_repeated_rows_but_not_their_certainty(run):
    counts = np.arange(400) % 4
    weighted = run(EXAMPLE.assign(count=counts), "--weight", "count")
    repeated = run(EXAMPLE.loc[EXAMPLE.index.repeat(counts)])
    for method, weights in repeated.weights.items():
        assert weighted.weights[method] == pytest.approx(weights, abs=1e-9)
    assert (weighted.n, weighted.left_out) == (300, 100)
    assert weighted.cv_risk["select"].se > 1.3 * repeated.cv_risk["select"].se


def test_precisions_in_any_unit_undo_the_scaling_of_rows(run):
    w = np.random.default_rng(0).uniform(0.2, 5, 400)
    table = EXAMPLE.div(np.sqrt(w / w.mean()), axis=0).assign(w=1e-200 * w)
    result = run(table, "--weight", "w")
    assert result.oracle_gap.estimate == pytest.approx(SAVED["oracle_gap"]["estimate"])
    assert result.cv_risk["convex"].se == pytest.approx(SAVED["cv_risk"]["convex"]["se"])


def test_names_stay_text(run, tmp_path):
    run(EXAMPLE.rename(columns={"boosting": "<b>cost</b>", "kernel": "=1+1"}))
    assert "<b>cost" not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "\n'=1+1," in (tmp_path / "out" / "weights.csv").read_text(encoding="utf-8")
