import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from riskbounds.cli.output.claim import default_folder
from riskbounds.cli.output.run import csv_file, output
from riskbounds.verify.records import SimulateResult


def run(out, extras=None, title="First", as_json=False, **more):
    extras = extras or {}
    with output("simulate", out, as_json, extras=list(extras), compiles=False, **more) as frame:
        frame.save(SimulateResult(title=title, conclusion="Done.", cells=[]), extras)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_run_replaces_its_own_files_and_removes_its_stale_ones(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run(tmp_path, {"old.csv": "1", "edited.csv": "2", "input.csv": "3"})
    (tmp_path / "edited.csv").write_text("9")
    run(
        tmp_path,
        {"draws.nc": lambda p: p.write_bytes(b"\0")},
        "Second",
        inputs=[tmp_path / "input.csv"],
    )
    assert json.loads((tmp_path / "result.json").read_text())["title"] == "Second"
    kept = {"notes.txt", "edited.csv", "input.csv", "draws.nc", "report.html", "result.json"}
    assert {name for name in contents(tmp_path) if not name.startswith(".")} == kept


@pytest.mark.parametrize("name", ["report.html", "result.json", "a.csv"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_strangers_file_is_refused_before_the_work(tmp_path, name, after_a_run):
    if after_a_run:
        run(tmp_path, {"a.csv": "1"})
    (tmp_path / name).write_text("2")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=name), output("fit", tmp_path, False, extras=["a.csv"]):
        pytest.fail("The work started.")
    assert contents(tmp_path) == before


def test_a_very_large_file_is_replaced_only_until_it_is_edited(tmp_path, monkeypatch):
    monkeypatch.setattr("riskbounds.cli.output.folder.MOST_CHECKSUMMED", 0)
    run(tmp_path, {"a.csv": "1"})
    run(tmp_path, {"a.csv": "2"})
    file = tmp_path / "a.csv"
    later = file.stat().st_mtime + 2
    file.write_text("3")
    os.utime(file, (later, later))
    with pytest.raises(ValueError, match="has changed since"):
        run(tmp_path, {"a.csv": "4"})
    assert file.read_text() == "3"


def test_the_input_is_not_replaced_even_if_an_earlier_run_wrote_it(tmp_path):
    run(tmp_path, {"a.csv": "1"})
    with pytest.raises(ValueError, match="is this run's input"):
        run(tmp_path, {"a.csv": "2"}, inputs=[tmp_path / "a.csv"])


def test_an_unwritable_folder_is_found_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="cannot write"), output("fit", tmp_path / "file/a", False):
        pytest.fail("The work started.")


def test_a_failure_while_writing_leaves_the_earlier_run_whole(tmp_path):
    def fail(path):
        path.write_text("half")
        raise OSError("The disk is full.")

    run(tmp_path, {"a.csv": "1"})
    before = contents(tmp_path)
    with pytest.raises(OSError, match="full"):
        run(tmp_path, {"b.csv": "2", "a.csv": fail}, "Second")
    assert contents(tmp_path) == before


def test_a_kill_between_two_renames_does_not_block_the_next_run(tmp_path, monkeypatch):
    def replace(source, target, real=os.replace):
        if str(target).endswith("result.json"):
            raise KeyboardInterrupt
        real(source, target)

    run(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path, title="Second")
    run(tmp_path, title="Third")
    assert "Third" in (tmp_path / "report.html").read_text()


def test_the_checkpoint_outlives_other_runs(tmp_path):
    with output("simulate", tmp_path / "new", False, compiles=False) as frame:
        frame.checkpoint.write_text("cells")
    run(tmp_path / "new")
    assert frame.checkpoint.read_text() == "cells"


def test_json_is_alone_on_standard_output_whatever_the_work_prints(tmp_path, capfd):
    with output("simulate", tmp_path, True, compiles=False) as frame:
        print("chatter")  # noqa: T201
        subprocess.run(["echo", "from a worker"], check=True)
        frame.save(SimulateResult(title="T", conclusion="Done.", cells=[]))
    printed = capfd.readouterr()
    assert json.loads(printed.out)["command"] == "simulate"
    assert "from a worker" in printed.err


def test_the_default_folder_stays_under_riskbounds_out():
    assert default_folder("audit", "../convex/eq-3").parts == (
        "riskbounds-out",
        "audit-..-convex-eq-3",
    )


def test_text_in_a_csv_is_no_formula_and_numbers_keep_every_digit(tmp_path):
    csv_file({"=1+1": np.array([-1 / 3, np.nan]), "é": ["@SUM(A1)", 'a,"b"']})(tmp_path / "a.csv")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["'=1+1", "é"], [repr(-1 / 3), "'@SUM(A1)"], ["", 'a,"b"']]


def test_subjects_with_one_short_name_keep_their_own_default_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = [tmp_path / folder / "t.csv" for folder in "ab"]
    for table in tables:
        table.parent.mkdir()
        table.touch()
    for _ in range(2):
        for truth in ("x**2", "-x**2", "x+2"):
            run(None, title=truth, label=truth)
        for table in tables:
            run(None, title=table.parent.name, label="t", inputs=[table])
    saved = tmp_path.glob("riskbounds-out/*/result.json")
    titles = {file.parent.name[9:]: json.loads(file.read_bytes())["title"] for file in saved}
    assert titles == {"x-2": "x**2", "x-2-2": "-x**2", "x-2-3": "x+2", "t": "a", "t-2": "b"}


def test_a_folder_in_use_is_refused_if_named_and_passed_over_if_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with output("simulate", None, False, compiles=False) as first:
        with pytest.raises(ValueError, match="another run is writing"):
            run(first.checkpoint.parent)
        run(None)
    assert [folder.name for folder in tmp_path.glob("*/*")] == ["simulate-2"]


def test_a_run_removes_the_temporary_folder_of_a_killed_one(tmp_path):
    dead = Path(tempfile.mkdtemp(dir=tmp_path, prefix=".riskbounds-"))
    (dead / "fitted.csv").write_text("half")
    (tmp_path / ".riskbounds-mine").mkdir()
    run(tmp_path)
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == [".riskbounds-mine"]
