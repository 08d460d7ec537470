"""Dates from a column of cells or of numbers. What could be read in two ways is refused."""

import re
from collections.abc import Iterator
from typing import Literal

import polars as pl

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.values import MONTH, CellError, first, quoted

_DAYS = {
    "ymd": ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%y/%m/%d", "%y-%m-%d"),
    "dmy": ("%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"),
    "mdy": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"),
    None: (
        *("%d %B %Y", "%d-%B-%Y", "%d-%b-%y", "%d %B %y", "%d%b%Y", "%B %d, %Y", "%B %d %Y"),
        *("%Y-%m", "%Y/%m", "%m/%Y", "%m-%Y", "%B %Y", "%B-%Y", "%Y %B", "%Y-%B"),
        *("%B-%y", "%B %y", "%B/%y"),
    ),
}
_CLOCKS = (" %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M")
_LOCAL = ("", *_CLOCKS, " %I:%M %p", " %I:%M:%S %p")
_ZONED = tuple(clock + zone for clock in _CLOCKS for zone in ("%#z", " %#z"))

_SERIAL_OF_1970 = 25_569
_Y, _M, _D = r"(19\d\d|20\d\d|2100)", "(0[1-9]|1[0-2])", r"([0-3]\d)"
# Numbers that spell a date, and that date with separators. The first two need no further sign.
_CODES = {
    rf"{_Y}{_M}{_D}": "$1-$2-$3",
    rf"{_Y}{_M}{_D}([0-2]\d)([0-5]\d)([0-5]\d)": "$1-$2-$3 $4:$5:$6",
    rf"{_Y}{_M}{_D}([0-2]\d)([0-5]\d)": "$1-$2-$3 $4:$5",
    rf"{_Y}{_M}{_D}([0-2]\d)": "$1-$2-$3 $4:00",
    rf"{_Y}\.?{_M}": "$1-$2",
    rf"([1-9]|1[0-2])\.?{_Y}": "$1/$2",
    rf"([1-3]?\d){_D}{_Y}": "$1/$2/$3",
}
# Under a name from the calendar, these are no plain numbers: 202352, 2023.4, 31.01, 231231.
_OTHER_CODES = rf"^({_Y}\.?\d\d?|\d\d?\.{_M}|\d\d{_M}{_D}|{_D}{_D}\d\d)$"
_DAY_NAMES = {"date", "day", "datum"}
_CALENDAR_NAMES = _DAY_NAMES | {"dates", "month", "months", "monat", "mois", "mes", "period"}
_CALENDAR_NAMES |= {"week", "quarter", "ym", "yearmonth", "yyyymm", "yymmdd", "datetime"}


def looks_like_dates(cells: pl.Series) -> bool:
    """Whether a sample of `present` cells is mostly dates."""
    if cells.dtype != pl.String:
        return cells.dtype in (pl.Date, pl.Datetime)
    shape = (
        rf"(?i)^(\d+[-/.]\d+[-/.]\d+([ T]\d|$)|\d{{4}}[-/]\d\d?$|\d\d?[-/]\d{{4}}$|\d*\W?{MONTH})"
    )
    dated = cells.str.contains(shape) & ~cells.str.contains(r"^\d{1,3}(\.\d{3})+$")
    return 2 * dated.sum() > cells.count()


def dates(cells: pl.Series, order: str | None) -> pl.Series:
    """Datetimes from `present` cells, in UTC if they name a zone. Raises CellError."""
    if cells.dtype != pl.String:
        if (beyond := ~cells.dt.year().is_between(1, 9999).fill_null(cells.is_null())).any():
            raise CellError(first(beyond), "holds a date outside the years 1 to 9999. Correct it.")
        return _naive(cells)
    readings = list(_readings(cells, order))
    best = min(readings, key=pl.Series.null_count, default=cells.clear(len(cells)))
    if best.null_count() > cells.null_count():
        index = first(best.is_null() & cells.is_not_null())
        raise CellError(
            index,
            f"must hold dates written in one way, but holds {quoted(cells[index])}. "
            "Write them like 2024-01-31.",
        )
    for other in readings:
        if other.null_count() == best.null_count() and not other.equals(best):
            index = first(other != best)
            raise CellError(
                index,
                f"holds {quoted(cells[index])}, which may be {best[index]:%d %B %Y} or "
                f"{other[index]:%d %B %Y}. Give --date-order dmy, mdy or ymd.",
            )
    _check_short_years(cells, best)
    spans = cells.str.contains(r"^\d{4}[-/]\d\d$") & (best.dt.month() == (best.dt.year() + 1) % 100)
    if spans.all() and _kinds(best) > 1:
        raise CellError(
            first(spans),
            f"holds {quoted(cells[first(spans)])}, which may be a month or a span of two years. "
            "Give the first year alone, or dates like 2024-01-31.",
        )
    return best


def coded_dates(values: pl.Series, name: str, table: TableFile) -> pl.Series | None:
    """The datetimes, if the numbers are dates such as 20240131 or 10.2023. Raises CellError."""
    words = set(map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", name)))
    if words & _DAY_NAMES and values.count() and values.is_between(30_000, 60_000).all():
        milliseconds = ((values - _SERIAL_OF_1970) * 86_400_000).round().cast(pl.Int64)
        return _naive(milliseconds.cast(pl.Datetime("ms")))
    codes = _digits(values)
    if codes is None:
        return None
    index, named = first(codes.is_not_null()), bool(words & _CALENDAR_NAMES)
    for rank, (pattern, spelled) in enumerate(_CODES.items()):
        if re.fullmatch(pattern, codes[index]) and codes.str.contains(f"^{pattern}$").all():
            text = codes.str.replace(f"^{pattern}$", spelled)
            if named or table.date_order:
                return dates(text, table.date_order)
            days = next((r for r in _readings(text, None) if r.count() == text.count()), None)
            if days is not None and rank < 2:
                return days
            if days is None or min(_kinds(days.dt.year()), _kinds(days.dt.month())) < 2:
                return None
            remedy = "Give --date-order dmy, mdy or ymd for dates"
            break
    else:
        if not (named and codes.str.contains(_OTHER_CODES).all()):
            return None
        gaps = values.drop_nulls().unique().sort().diff().drop_nulls()
        if (
            gaps < 1.5 * float(gaps.bottom_k(1).sum())
        ).all():  # Evenly spaced, so either reading gives one fit.
            return None
        remedy = "Write dates like 2024-01-31"
    if table.decimal:
        return None
    raise CellError(
        index,
        f"holds {quoted(codes[index])}, which may be a date or a number. {remedy}, or give "
        "--decimal point or comma for numbers.",
    )


def _kinds(values: pl.Series) -> int:
    return values.drop_nulls().n_unique()


def _digits(values: pl.Series) -> pl.Series | None:
    """The numbers with no, two or four decimals, if they could be codes of dates at all."""
    head = values.drop_nulls().head(200)
    for places in (0, 2, 4) if len(head) else ():
        if all((part.round(places) == part).all() for part in (head, values)):
            shapes = "|".join([_OTHER_CODES, *_CODES])
            if not all(re.fullmatch(shapes, f"{value:.{places}f}") for value in head):
                return None
            return values.clip(-1e20, 1e20).cast(pl.Decimal(38, places)).cast(pl.String)
    return None


def _check_short_years(cells: pl.Series, days: pl.Series) -> None:
    """Refuse two digits that may be a day, as in Jan-24, or years on both sides of 1970."""
    index = first(cells.is_not_null())
    if re.search(r"\d{4}", cells[index]):
        return
    years, months = (part.drop_nulls() for part in (days.dt.year(), days.dt.month()))
    if (years >= 2050).any() and (years < 2000).any():
        index, other = first(days.dt.year() >= 2050), "a year of the 1900s"
    elif (
        cells[index][0].isalpha()
        and years.is_between(2001, 2031).all()
        and (years.diff() != 0).sum() > (months.diff() != 0).sum()
    ):
        other = "a day of the month"
    else:
        return
    raise CellError(
        index,
        f"holds {quoted(cells[index])}, which may mean {days[index].year} or {other}. "
        "Write the years in full.",
    )


def _readings(cells: pl.Series, order: str | None) -> Iterator[pl.Series]:
    """The column under each way of writing the day that fits its first cell."""
    cells = cells.str.replace(r"^(\d[-/]\d{4})$", "0${1}")  # polars wants two digits there.
    cells = cells.str.replace(r"(?i)\b(sep)t\b", "${1}")
    top = cells.drop_nulls().head(1)
    clocks = _ZONED if top.str.contains(r":\d\d(\.\d+)? ?(Z|[+-]\d\d:?\d*)$").any() else _LOCAL
    fine = cells.str.contains(r":\d\d\.\d{6}0*[1-9]").any()
    unit: Literal["ns", "us"] = "ns" if fine else "us"

    def parse(texts: pl.Series, form: str) -> pl.Series:
        parsed = _naive(texts.str.to_datetime(form, time_unit=unit, strict=False))
        # %Y would take the 24 of 1/2/24 for the year 24.
        return parsed.set(~parsed.dt.year().is_between(1000, 9999), None)

    # A year that leads with four digits settles the order, whatever the option says.
    leading = top.str.contains(r"^\d{4}").any()
    for kind, days in _DAYS.items():
        if order is None or kind in (order, None) or leading:
            for day in days:
                fitting = [clock for clock in clocks if parse(top, day + clock).count()]
                if fitting:
                    reading = parse(cells, day + fitting[0])
                    for clock in clocks:
                        if reading.null_count() > cells.null_count():
                            reading = reading.fill_null(parse(cells, day + clock))
                    yield reading


def _naive(moments: pl.Series) -> pl.Series:
    unit: Literal["ns", "us"] = "ns" if getattr(moments.dtype, "time_unit", "") == "ns" else "us"
    return moments.dt.epoch(unit).cast(pl.Datetime(unit))
