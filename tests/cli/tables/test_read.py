"""Tables as people save them: what is read, and what is refused."""

import pytest

from riskbounds.cli.tables.read import read_predictions, read_sample

CLEAN = "x,y\n1,2.5\n2,-3.25\n3,1200.5\n"
X, Y = [1, 2, 3], [2.5, -3.25, 1200.5]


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


def test_labels_that_look_alike_are_pointed_out_and_an_accent_has_one_form(table):
    labels = ["Süd", "Su\u0308d", "Nord", "nord."]
    text = "x,y,g\n" + "".join(f"{i},{i % 2},{label}\n" for i, label in enumerate(labels))
    sample = read_sample(table(text), "x", "y", controls=["g"])
    assert sample.controls["g"].tolist() == ["Süd", "Süd", "Nord", "nord."]
    assert '"Nord" and "nord." count as different' in sample.notes[0]
