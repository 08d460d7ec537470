"""Long files take a faster route, which must read them just as short ones are read."""

import os

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables import files as table_files
from riskbounds.cli.tables import text as table_text
from riskbounds.cli.tables.read import read_sample

ROWS = 1000


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(content, head_bytes):
        for module in (table_files, table_text):
            monkeypatch.setattr(module, "HEAD_BYTES", head_bytes)
        (tmp_path / "t.csv").write_bytes(content.encode("cp1252"))
        try:
            sample = read_sample(TableFile(tmp_path / "t.csv"), "x", "y")
        except ValueError as error:
            return str(error)
        return sample.x.tolist(), sample.y.tolist(), sample.lines.tolist(), sample.notes

    return read


def long_table(odd_line, delimiter=",", ending="\n"):
    lines = ["A title", "", "name,x,y,z", *(f"a,{i},{i / 8},1" for i in range(ROWS))]
    lines.insert(900, odd_line)
    return ending.join([*lines, ""]).replace(",", delimiter)


@pytest.mark.parametrize(("delimiter", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
@pytest.mark.parametrize(
    "odd_line",
    [
        *("", "  ", ",,,", "b,1,,", "b,1,NA,1", "b,1,nan,1", "b,1,n/a,1", "b, 1, 2 ,1", "b,1,2,"),
        *("b,1,2", "b,1,2,3,4", "b,1,2,3,", "b,1,inf,1", "b,1,2 kg,1", "Total,1,2,3", "é,1,2,3"),
        *('"b,c",1,2,', '"b\nc",1,2,3', '12" b,1,2,3', '"b,1,2,3', ' "b,1",2,3', 'b,"1,234",2,3'),
        *(
            "b,1.234,2,3",
            "b,1,2,3\rb,4,5,6",
            'b,"1","",3',
            "b,1,0x10,3",
            "b,1,1e400,3",
            "b,1,1_0,3",
        ),
    ],
)
def test_an_odd_line_far_down_is_read_as_in_a_short_file(read, odd_line, delimiter, ending):
    content = long_table(odd_line, delimiter, ending)
    assert read(content, head_bytes=2000) == read(content, head_bytes=10**6)


PIECES = [*'""",,,\n\r\0 .-1', '"1"', '"2.5"', "3", "4.25", "NA", "b", "é", "\r\n", "b,1,2,3\n"]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 120)),
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(["", "b,1,", "b,1,2,", '"b","1","2",']),
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.sampled_from(["", "\nb,7,8,9\n"]),
    st.sampled_from(",;"),
)
@example('"b","1","2",', '"4.2', "", ",")
@example('"b","1","2",', '"', "", ",")
def test_any_ending_is_read_as_in_a_short_file(read, start, middle, end, delimiter):
    rows = "".join(f"a,{i},{i / 4},1\n" for i in range(250))
    content = f"name,x,y,z\n{rows}{start}{middle}{end}".replace(",", delimiter)
    assert read(content, head_bytes=2000) == read(content, head_bytes=10**6)


def test_a_regular_file_is_not_read_record_by_record(read, monkeypatch):
    lengths, decode = [], table_text._decode
    monkeypatch.setattr(table_text, "_decode", lambda b: (lengths.append(len(b)), decode(b))[1])
    x, *_ = read(long_table('"b,c",1,NA,') + "\nSource: a survey\n", head_bytes=2000)
    assert x == list(range(ROWS))
    assert max(lengths) <= 2000


@pytest.mark.parametrize("head_bytes", [2000, 10**6])
def test_too_many_rows_are_refused(read, monkeypatch, head_bytes):
    monkeypatch.setattr(table_text, "MAX_ROWS", 500)
    assert "limit of 500 rows" in read(long_table("b,1,2,3"), head_bytes)
