"""Workbooks, Parquet and standard input."""

from datetime import date, datetime
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.read import read_sample


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "d/m/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for i, row in enumerate(rows):
                    sheet.write_row(i, 0, row)
        return tmp_path / "t.xlsx"

    return workbook


def test_a_workbook_keeps_its_numbers_and_dates_exactly(workbook):
    rows = [["Title"], [], ["day", "y"], [date(1970, 1, 2), 1.234], [date(1970, 1, 3), "2,5"]]
    rows += [[date(1970, 1, 4), 0.1 / 3e7]]
    sample = read_sample(TableFile(workbook(Notes=[["Read me"]], Data=rows)))
    assert (sample.x / 86_400).tolist() == [1, 2, 3]
    assert sample.y.tolist() == pytest.approx([1.234, 2.5, 0.1 / 3e7], rel=1e-15, abs=0)
    assert sample.lines.tolist() == [4, 5, 6]


def test_two_sheets_that_hold_the_table_need_a_choice(workbook):
    path = workbook(A=[["x", "y"], [1, 2]], B=[["x", "y"], [3, 4]])
    with pytest.raises(ValueError, match='--sheet with one of "A", "B"'):
        read_sample(TableFile(path))
    assert read_sample(TableFile(path, sheet="b")).y.tolist() == [4]


def test_parquet_keeps_its_types_and_its_gaps(tmp_path):
    days = [date(1970, 1, day) for day in (2, 3, 4)]
    columns = {"day": days, "y": [1.5, np.nan, None], "tags": [[1], [], [2]], "ok": [True] * 3}
    pl.DataFrame(columns).write_parquet(tmp_path / "t[1].parquet")
    sample = read_sample(TableFile(tmp_path / "t[1].parquet"))
    assert (sample.x.tolist(), sample.y.tolist(), sample.left_out) == ([86_400], [1.5], 2)


@pytest.mark.parametrize("kind", ["int64", "datetime64[ns]"])
def test_timestamps_in_parquet_come_back_as_they_were(tmp_path, kind):
    stamps = (1_750_000_000_000_000_001 + np.array([0, 7, 1])).astype(kind)
    pl.DataFrame({"t": stamps, "y": [1, 2, 3]}).write_parquet(tmp_path / "t.parquet")
    sample = read_sample(TableFile(tmp_path / "t.parquet"))
    assert (sample.as_given(sample.x) == stamps).all()


def test_typed_cells_can_be_missing_too(tmp_path):
    days = [datetime(1970, 1, 2), datetime(9999, 12, 31), datetime(1970, 1, 3)]
    pl.DataFrame({"^d.*$": days, "*": [1, 2, -999]}).write_parquet(tmp_path / "t.parquet")
    sample = read_sample(TableFile(tmp_path / "t.parquet", missing=("-999", "9999-12-31")))
    assert (sample.x_name, sample.y_name, sample.x.tolist()) == ("^d.*$", "*", [86_400])


def test_a_stray_cell_in_a_sheets_far_corner_moves_no_row_or_column(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in {2: ["x", "y"], 4: [1, 2.5], 9: [2, 7]}.items():
            sheet.write_row(row, 1, cells)
        sheet.write("XFD1048576", "end")
    sample = read_sample(TableFile(tmp_path / "t.xlsx"), "column 2", "y")
    assert (sample.x_name, sample.y.tolist(), sample.lines.tolist()) == ("x", [2.5, 7], [5, 10])


def test_an_endless_stream_is_read_no_further_than_the_limit(monkeypatch):
    asked = []
    endless = SimpleNamespace(read=lambda size: asked.append(size) or b"1,2\n" * (size // 4))
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=endless))
    monkeypatch.setattr("riskbounds.cli.tables.files.MAX_BYTES", 2 << 20)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_sample(TableFile(Path("-")))
    assert sum(asked) == 3 << 20
