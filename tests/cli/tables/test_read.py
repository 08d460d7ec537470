from datetime import UTC, date, datetime
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.read import read_predictions, read_sample

CLEAN = "x,y\n1,2.5\n2,-3.25\n3,1200.5\n"
X, Y = [1, 2, 3], [2.5, -3.25, 1200.5]


@pytest.fixture
def table(tmp_path):
    def table(content, **answers):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return TableFile(path, **answers)

    return table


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


SAVED_FORMS = {
    "decimal commas": "x;y\n1;2,5\n2;-3,25\n3;1.200,5\n",
    "spaced thousands": "x;y\n1;2,5\n2;-3,25\n3;1\u202f200,5\n",
    "quoted thousands": 'x,y\n1,2.5\n2,-3.25\n3,"1,200.5"\n',
    "quoted decimal commas": 'x,y\n1,"2,5"\n2,"-3,25"\n3,"1200,5"\n',
    "accounts": 'x,y\n1,$2.50\n2,($3.25)\n3,"$1,200.50"\n',
    "typography": "x,y\n１,2.5\n2,−3.25\n3,1200.5\n",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned by spaces": "# x y\n  1     2.5 \n  2   -3.25\n  3  1200.5\n",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": "x;y\r\n1;2,5 €\r\n2;-3,25 €\r\n3;1200,5 €\r\n".encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Costs, by year\n\n" + CLEAN,
    "details": "Source,Survey\nYear,2021\n" + CLEAN,
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": CLEAN.replace("y\n", "y\n(m),kg\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,\n"),
    "padded header": CLEAN.replace("x,y", " X , Y "),
    "trailing separators": "x,y\n1,2.5,\n2,-3.25,\n3,1200.5,\n",
    "totals and a footnote": CLEAN + "Total,1199.75\nMean,399.9\n\nSource: a survey\n",
    "index": ',x,y\n"1",1,2.5\n"2",2,-3.25\n"3",3,1200.5\n',
    "export line": "Exported,2024-01-31,12:00\n" + CLEAN,
    "export lines": "Survey\n2024-01-31,12:00\nRows,3,Columns,2\n\n" + CLEAN,
    "write.table": '"x" "y"\n"1" 1 2.5\n"2" 2 -3.25\n"3" 3 1200.5\n',
    "write.table with tabs": '"x"\t"y"\n"a b"\t1\t2.5\n"c"\t2\t-3.25\n"d"\t3\t1200.5\n',
    "addresses": 'x,y,at\n1,2.5,"12 Main St, Apt 4\nSalem, IL, 62704"\n2,-3.25,\n3,1200.5,\n',
    "a long run of spaces": CLEAN.replace(",", " ").replace("2 ", "2" + " " * 100_000),
    "omitted remarks": 'x,y,note\n1,2.5,12" pipe\n2,-3.25\n3,1200.5, "a,\nb"\n',
}


@pytest.mark.parametrize("names", [("x", "y"), ()], ids=["named", "unnamed"])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_as_people_save_it_gives_the_clean_numbers(table, form, names):
    sample = read_sample(table(SAVED_FORMS[form]), *names)
    assert (sample.x.tolist(), sample.y.tolist(), sample.left_out) == (X, Y, 0)
    assert (sample.x_name.lower(), sample.y_name.lower()) == ("x", "y")


REFUSALS = {
    "x,y\n1,2\n2,12 kg\n": 't.csv, line 3: column "y" must be numeric, but holds "12 kg". Remove',
    'x,y,z\n1,2,"a\nb"\n2,#DIV/0!,c\n': 'line 4: column "y" .* "#DIV/0!"',
    "x,y\n1,2\n2,inf\n": "line 3: .* must be finite",
    "x,y\n1,2\n2,10²\n": "line 3: .* must be numeric",
    "x;y\n1;1.234\n2;2.345\n": 'line 2: column "y" holds "1.234".* --decimal',
    'x,y\n1,"1,234"\n2,17\n': 'line 2: column "y" holds "1,234".* --decimal',
    'x,y,ids\n1,1.234,"1,2"\n2,2.345,"3,4"\n': "--decimal",
    "x;y\n1;1,5\n2;2.5\n3;3,5\n": "line 3: .* one decimal mark",
    "x,y\n1,$2\n2,€3\n3,$4\n": "line 3: .* one unit",
    "x,y\n1,2%\n2,0.03\n3,4%\n": "line 3: .* one unit",
    "x,y\n01/02/2024,1\n03/02/2024,2\n": "line 2: .* 01 February 2024 or 02 January 2024",
    "x,y\n13/02/2024,1\n02/13/2024,2\n": "line 3: .* dates written in one way",
    "x,y\n1,2\n2,1,234\n3,4\n": "line 3 has 3 fields",
    "x,y,note\n1,2,\n2,1,234,\n3,4,\n": "line 3 has 4 fields",
    "x,y,z\n1,2,3\n2,4\n3,4,5\n": "line 3 has 2 fields",
    'x,y,z\n1,2,"a\n2,3,b\n': "line 2: a quotation mark",
    "x,y,y\n1,2,3\n": 'columns 2 and 3 are both named "y". .* "column 2"',
    "x,y\n1,2\nx,y\n2,3\n": 'line 3: column "x"',
    "g,x,y\na,1,2\nSubtotal,1,2\nb,2,3\n": 'line 3: "Subtotal" suggests a summary',
    "g,x,y\na,1,2\nb,2,3\nMax,2,3\n": 'line 4: "Max" suggests a summary',
    "x,y\n1,2\n2,3\n3,5\n4,1\n10,11\n": "line 6 holds the sums",
    "a,b\n1,2\n": 'no column "x". Its columns are "a", "b"',
    "x,y\n1,\n2,NA\n": 'no complete row: cells are empty in "y"',
    'x\ty\tz\n1\t5\ta\n2\t3\t"\n3\t4\t"\n4\t9\tb\n': "lines 3 to 4: .* ditto marks",
    'z,x,y\na,1,5\n",2,3\n",3,4\nb,4,9\n': "lines 3 to 4: .* ditto marks",
    'x,z,y\n1,a,5\n2,",\n3,",4\n': "lines 3 to 4: .* ditto marks",
    'x,y,z\n1,5,"dry\n2,3,wet\n3,4,12"\n4,9,b\n': "lines 2 to 4: two quotation marks",
    'x y z\n1 5 a\n2 3 "\n3 4 "\n': "lines 3 to 4: two quotation marks",
    "x,y\n1,5\n2,3\0\0\0\0007\n3,4\n": "line 3 holds a NUL byte",
    "x y\n1 10 5\n2 20 3\n": "line 2 has 3 fields",
    '"x","y"\n"1","10","5"\n"2","20","3"\n': "line 2 has 3 fields",
    "x,y\n202311,1\n202312,2\n202401,4\n": '"202311", which may be a date or a number',
    "x,y\n11.2023,1\n12.2023,2\n01.2024,4\n": "may be a date or a number",
    "x,y\nJan-30,1\nJan-31,2\nFeb-01,4\n": "2030 or a day of the month",
    "x,y\nDec-69,1\nJan-70,2\n": "2069 or a year of the 1900s",
    "x,y\n": "no rows of data",
    "": "is empty",
    "\x1f": "no column",
    "PAR1 cut short": "not a whole Parquet file",
    "PK\x03\x04 cut short": "cannot be opened as a workbook",
}


@pytest.mark.parametrize("content", REFUSALS)
def test_a_doubtful_table_is_refused_with_its_cause(table, content):
    with pytest.raises(ValueError, match=REFUSALS[content]):
        read_sample(table(content), "x", "y")


def test_an_option_or_another_column_settles_the_decimal_mark(table):
    content = "x;y\n1;1.234\n2;2.345\n"
    assert read_sample(table(content, decimal="point")).y.tolist() == [1.234, 2.345]
    assert read_sample(table(content, decimal="comma")).y.tolist() == [1234, 2345]
    assert read_sample(table(content.replace("1;", "0,5;"))).y.tolist() == [1234, 2345]
    assert read_sample(table(content.replace(";", ","))).y.tolist() == [1.234, 2.345]


def test_commas_in_names_do_not_hide_semicolons(table):
    sample = read_sample(table("Price, net;Mass, kg\n1,5;2,5\n3,5;4,5\n"))
    assert (sample.x_name, sample.y.tolist()) == ("Price, net", [2.5, 4.5])


def test_incomplete_rows_are_counted_and_other_columns_cost_none(table):
    sample = read_sample(table("g,x,y,z\na,NA,\t,1\nb,1,2,\n\nc,2,,1\nd,3,4,1\n"), "x", "y")
    assert (sample.x.tolist(), sample.lines.tolist(), sample.left_out) == ([1, 3], [3, 6], 2)
    assert "2 rows of 4" in sample.notes[0]


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (("2024-01-02", "2024-02-13"), None),
        (("2024-01-02", "2024-02-13 00:00"), "dmy"),
        (("2024-01-02T01:00:00+01:00", "2024-02-13T00:00:00Z"), None),
        (("02/01/2024", "13/02/2024"), None),
        (("1/2/24 12:00 AM", "2/13/24 12:00 AM"), None),
        (("02/01/24", "13/02/24"), "dmy"),
        (("02.01.2024", "13.02.2024"), None),
        (("2 Jan 2024", "13 February 2024"), None),
        (("20240102", "20240213"), None),
        (("45293", "45335"), None),
    ],
)
def test_dates_become_seconds_since_1970(table, cells, order):
    sample = read_sample(table("day,y\n{},1\n{},2\n".format(*cells), date_order=order))
    days = [datetime(2024, 1, 2, tzinfo=UTC), datetime(2024, 2, 13, tzinfo=UTC)]
    assert sample.x_dates
    assert sample.x.tolist() == [day.timestamp() for day in days]


def test_other_numbers_are_not_taken_for_dates(table):
    assert not read_sample(table("income,y\n45293,1\n45335,2\n")).x_dates
    assert not read_sample(table("day,y\n20240102,1\n20240299,2\n")).x_dates


def test_columns_are_chosen_only_when_there_is_no_choice(table):
    three = table("a,b,w\n1,2,3\n4,5,6\n")
    with pytest.raises(ValueError, match=r'give --x and --y.*"a", "b", "w"'):
        read_sample(three)
    assert read_sample(three, weight="w").weights.tolist() == [3, 6]
    assert read_sample(three, y="a", weight="w").x_name == "b"


def test_a_negative_weight_is_refused_by_its_line(table):
    with pytest.raises(ValueError, match=r'line 4: column "w" holds the weight -1'):
        read_sample(table("x,y,w\n1,,1\n2,2,1\n3,3,-1\n"), weight="w")


def test_a_table_without_a_header_keeps_its_first_row(table):
    assert read_sample(table(CLEAN.removeprefix("x,y\n"))).y.tolist() == Y


@pytest.mark.parametrize("header", ["0,1", "2019,2020", "2019 sales,2020 sales"])
def test_numbers_as_names_are_never_taken_for_data(table, header):
    file = table(CLEAN.replace("x,y", header))
    assert read_sample(file, *header.split(",")).y.tolist() == Y
    with pytest.raises(ValueError, match="may be data or the columns' names"):
        read_sample(file)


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


def test_predictions_are_the_other_numeric_columns(table):
    file = table(",day,name,a,Target,void,b\n0,2024-01-01,p,1,2,,3\n1,2024-01-02,q,4,5,NA,6\n")
    read = read_predictions(file, "target")
    assert (read.names, read.predictions.tolist()) == (["a", "b"], [[1, 3], [4, 6]])
    assert (read.y.tolist(), read.left_out) == ([2, 5], 0)
    assert 'Left out as entirely empty: "void".' in read.notes
    assert read_predictions(file, "target", ["b", "void"]).names == ["b"]


def test_one_bad_cell_does_not_hide_a_prediction_column(table):
    with pytest.raises(ValueError, match=r'line 2: column "b" .* "failed"'):
        read_predictions(table("y,a,b\n1,2,failed\n2,3,4\n3,4,5\n"), "y")


def test_the_target_cannot_predict_itself(table):
    with pytest.raises(ValueError, match="is the target"):
        read_predictions(table(CLEAN), "y", ["x", "Y"])


@pytest.mark.parametrize(
    ("cell", "columns", "message"),
    [("-1", [], "line 3.*negative"), ("0", [], "must be positive"), ("1", ["w"], "is the weight")],
)
def test_weights_that_cannot_serve_are_refused(table, cell, columns, message):
    with pytest.raises(ValueError, match=message):
        read_predictions(table(f"y,a,w\n1,2,0\n3,4,{cell}\n"), "y", columns, "w")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("month", "11.2023 12.2023 01.2024"),
        ("Monat", "202311 202312 202401"),
        ("year_month", "2023.11 2023.12 2024.01"),
        ("reportPeriod", "112023 122023 012024"),
        ("date", "2023110100 2023120100 2024010100"),
        ("t", "20231101000000 20231201000000 20240101000000"),
        ("t", "Nov-23 Dec-23 Jan-24"),
        ("t", "2023-Nov 2023-Dec 2024-Jan"),
    ],
)
def test_months_are_dates_however_they_are_written(table, name, cells):
    rows = "".join(f"{cell};1,5\n" for cell in cells.split())
    sample = read_sample(table(f"{name};y\n{rows}"))
    assert list(map(str, sample.as_given(sample.x))) == ["2023-11-01", "2023-12-01", "2024-01-01"]


def test_september_may_have_four_letters(table):
    sample = read_sample(table("t,y\nAug-24,1\nSept-24,2\nOct-24,4\n"))
    assert str(sample.as_given(sample.x)[1]) == "2024-09-01"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("week", "202351 202352 202401"),
        ("quarter", "2023.3 2023.4 2024.1"),
        ("date", "30.01 31.01 01.02"),
        ("date", "231230 231231 240101"),
    ],
)
def test_other_codes_of_the_calendar_are_numbers_only_on_request(table, name, cells):
    content = f"{name},y\n" + "".join(f"{cell},1\n" for cell in cells.split())
    with pytest.raises(ValueError, match="may be a date or a number"):
        read_sample(table(content))
    assert read_sample(table(content, decimal="point")).x.tolist() == [*map(float, cells.split())]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("month", "1.2 2.2 4.2"),
        ("month", "1 2 12"),
        ("quarter", "2023.5 2023.75 2024"),
        ("rate", "1.1987 1.2003 1.2051"),
        ("price", "12000 22000 52000"),
    ],
)
def test_numbers_that_resemble_such_codes_stay_numbers(table, name, cells):
    sample = read_sample(table(f"{name},y\n" + "".join(f"{cell},1\n" for cell in cells.split())))
    assert sample.x.tolist() == [*map(float, cells.split())]


def test_months_with_a_point_do_not_settle_the_decimal_mark(table):
    with pytest.raises(ValueError, match="for decimals or for thousands"):
        read_sample(table("month;y\n11.2023;1.234\n12.2023;2.345\n"))


@pytest.mark.parametrize(
    ("form", "step"),
    [
        ("175000000000000000{}", 1),
        ("1750000000.00000000{}", 1e-9),
        ("2025-03-01T12:00:00.00000{}", 1e-6),
        ("2025-03-01 12:00:00.00000000{}Z", 1e-9),
    ],
)
def test_timestamps_keep_their_last_digit(table, form, step):
    sample = read_sample(table("t,y\n" + "".join(f"{form.format(k)},1\n" for k in (0, 7, 1))))
    assert sample.x.tolist() == pytest.approx([0, 7 * step, step], rel=1e-15, abs=0)


@pytest.mark.parametrize("kind", ["int64", "datetime64[ns]"])
def test_timestamps_in_parquet_come_back_as_they_were(tmp_path, kind):
    stamps = (1_750_000_000_000_000_001 + np.array([0, 7, 1])).astype(kind)
    pl.DataFrame({"t": stamps, "y": [1, 2, 3]}).write_parquet(tmp_path / "t.parquet")
    sample = read_sample(TableFile(tmp_path / "t.parquet"))
    assert (sample.as_given(sample.x) == stamps).all()


def test_a_position_picks_any_column_and_namesakes_are_told_apart(table):
    file = table("a,b,b\n1,2,3\n4,5,6\n")
    sample = read_sample(file, "column 1", "Column 3")
    assert (sample.x_name, sample.y_name, sample.y.tolist()) == ("a", "b (column 3)", [3, 6])
    assert read_predictions(file, "a").names == ["b (column 2)", "b (column 3)"]
    assert read_sample(file, "a", sample.y_name).y.tolist() == [3, 6]


@pytest.mark.parametrize(
    ("mark", "cell"), [("***", "***"), ("n.d.", " N.D."), ("-999", "-999,0"), ("-99.9", "-99,90")]
)
@pytest.mark.parametrize("header", ["x;y\n", ""])
def test_a_mark_given_as_missing_costs_its_row(table, header, mark, cell):
    sample = read_sample(table(f"{header}7;{cell}\n1;2,5\n3;4\n", missing=(mark,)))
    assert (sample.y.tolist(), sample.left_out) == ([2.5, 4], 1)


def test_typed_cells_can_be_missing_too(tmp_path):
    days = [datetime(1970, 1, 2), datetime(9999, 12, 31), datetime(1970, 1, 3)]
    pl.DataFrame({"^d.*$": days, "*": [1, 2, -999]}).write_parquet(tmp_path / "t.parquet")
    sample = read_sample(TableFile(tmp_path / "t.parquet", missing=("-999", "9999-12-31")))
    assert (sample.x_name, sample.y_name, sample.x.tolist()) == ("^d.*$", "*", [86_400])


def test_rows_above_a_line_of_text_are_not_taken_for_a_preamble(table):
    with pytest.raises(ValueError, match=r"line 2: .* must be numeric"):
        read_sample(table("a,7,2\nb,lost,lost\nc,3,4\nd,5,6\ne,7,8\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x,y\n" + "1,2\n" * 2000 + "1," * 10_001 + "1\n", "line 2002 has 10,002 fields"),
        ("x,y" + ",z" * 10_000 + "\n1,2\n", "header has 10,002 fields"),
        ("x,y" + ",z" * 10_000 + "\n1,2" * 2000 + ",3" * 10_000, "cells in 2,000 rows"),
    ],
    ids=["row", "header", "both"],
)
def test_one_very_wide_line_is_refused_before_any_column_is_built(table, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_sample(table(content), "x", "y")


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


def test_labels_that_look_alike_are_pointed_out_and_an_accent_has_one_form(table):
    labels = ["Süd", "Su\u0308d", "Nord", "nord."]
    text = "x,y,g\n" + "".join(f"{i},{i % 2},{label}\n" for i, label in enumerate(labels))
    sample = read_sample(table(text), "x", "y", controls=["g"])
    assert sample.controls["g"].tolist() == ["Süd", "Süd", "Nord", "nord."]
    assert '"Nord" and "nord." count as different' in sample.notes[0]


def test_spans_of_years_are_not_taken_for_months(table):
    with pytest.raises(ValueError, match=r"line 2.*span of two years"):
        read_sample(table("t,y\n2009-10,1\n2010-11,0\n2011-12,2\n"))
    assert read_sample(table("t,y\n2009-10,1\n2009-11,0\n")).x_dates
