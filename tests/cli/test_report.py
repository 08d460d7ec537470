import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main

SAVED = Path(__file__).parents[1] / "saved"


def riskbounds(*words, **more):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **more)


@pytest.mark.parametrize("saved", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_report_opens_every_saved_result(saved, tmp_path):
    run = riskbounds("report", saved, "--out", tmp_path)
    assert run.exit_code == 0
    assert "\\" not in run.stdout
    assert 'class="conclusion"' in (tmp_path / "report.html").read_text("utf-8")
    before, after = (json.loads(path.read_bytes()) for path in (saved, tmp_path / "result.json"))
    assert after["conclusion"] == before["conclusion"]
    assert (tmp_path / "errata.tex").exists() == (before["command"] == "audit")


def test_drawing_in_place_gives_the_same_page_and_keeps_the_other_files(tmp_path):
    riskbounds("fit", "-", "--out", tmp_path, input="x,y\n1,3\n2,0\n3,4\n")
    before = {file: file.read_bytes() for file in tmp_path.glob("[!.]*")}
    (tmp_path / "report.html").unlink()
    assert riskbounds("report", tmp_path, "--out", tmp_path).exit_code == 0
    assert {file: file.read_bytes() for file in tmp_path.glob("[!.]*")} == before
    assert riskbounds("fit", "-", "--out", tmp_path, input="x,y\n1,3\n").exit_code == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:500], "not a whole riskbounds result"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "Upgrade"),
        (lambda text: text.replace('"y": [', '"y": [1,', 1), "damaged"),
    ],
)
def test_a_damaged_or_newer_result_gets_a_clear_error(tmp_path, spoil, message):
    (tmp_path / "r.json").write_text(spoil((SAVED / "fit.json").read_text()))
    run = riskbounds("report", tmp_path / "r.json", "--out", tmp_path)
    assert run.exit_code == 2
    assert message in run.stderr


def test_an_integer_beyond_any_float_is_shown(tmp_path):
    result = json.loads((SAVED / "fit.json").read_bytes())
    result["exhibits"][1]["rows"][0][0] = 10**400
    (tmp_path / "r.json").write_text(json.dumps(result))
    assert riskbounds("report", tmp_path / "r.json", "--out", tmp_path).exit_code == 0
    assert "1.0000e+400" in (tmp_path / "report.html").read_text("utf-8")
