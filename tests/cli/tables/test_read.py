from datetime import UTC, date, datetime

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
    "x,y,y\n1,2,3\n": 'columns 2 and 3 are both named "y"',
    "x,y\n1,2\nx,y\n2,3\n": 'line 3: column "x"',
    "g,x,y\na,1,2\nSubtotal,1,2\nb,2,3\n": 'line 3: "Subtotal" suggests a summary',
    "g,x,y\na,1,2\nb,2,3\nMax,2,3\n": 'line 4: "Max" suggests a summary',
    "x,y\n1,2\n2,3\n3,5\n4,1\n10,11\n": "line 6 holds the sums",
    "a,b\n1,2\n": 'no column "x". Its columns are "a", "b"',
    "x,y\n1,\n2,NA\n": 'no complete row: cells are empty in "y"',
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
