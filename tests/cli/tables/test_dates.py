"""Dates and timestamps, and the numbers that resemble them."""

from datetime import UTC, datetime

import pytest

from riskbounds.cli.tables.read import read_sample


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


def test_spans_of_years_are_not_taken_for_months(table):
    with pytest.raises(ValueError, match=r"line 2.*span of two years"):
        read_sample(table("t,y\n2009-10,1\n2010-11,0\n2011-12,2\n"))
    assert read_sample(table("t,y\n2009-10,1\n2009-11,0\n")).x_dates
