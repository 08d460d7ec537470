"""Numbers and dates from a column of cells. What could be read in two ways is refused."""

import re
from collections.abc import Iterator

import polars as pl

from riskbounds.estimators.core.errors import InputError

MISSING = (
    *("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "–", "—"),
    *(".", "..", "?", "\\n"),
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Loose on purpose: "12 kg" is a value that will be refused, not a label that could be skipped.
_VALUE = re.compile(rf"[^\w#]{{0,3}}\d|{_MONTH}\W+\d|[+-]?inf(inity)?$", re.IGNORECASE)

_CURRENCY = "[$€£¥₹]"
_SPELLINGS = {chr(0xFF10 + digit): str(digit) for digit in range(10)}
_SPELLINGS |= {"．": ".", "，": ",", "－": "-", "−": "-", "–": "-", "’": "'"}
_SPELLINGS |= dict.fromkeys("\u00a0\u202f\u2009", " ")
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # The decimal mark, and that of thousands.

_DAYS = {
    "ymd": ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%y/%m/%d", "%y-%m-%d"),
    "dmy": ("%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"),
    "mdy": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"),
    None: (
        *("%d %B %Y", "%d-%B-%Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%B %d %Y"),
        *("%Y-%m", "%Y/%m", "%m/%Y", "%B %Y", "%b-%Y"),
    ),
}
_SERIAL_OF_1970 = 25_569
_CLOCKS = (" %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M")
_LOCAL = ("", *_CLOCKS, " %I:%M %p", " %I:%M:%S %p")
_ZONED = tuple(clock + zone for clock in _CLOCKS for zone in ("%#z", " %#z"))


class CellError(InputError):
    """What is wrong with the cell at `index`, worded to follow the name of its column."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(problem)
        self.index = index


def is_value(cell: str) -> bool:
    """Whether a cell is meant as a number or a date, be it well formed or not."""
    return bool(_VALUE.match(cell))


def is_label(cell: str) -> bool:
    return not is_value(cell) and cell.lower() not in MISSING


def quoted(text: object) -> str:
    text = str(text)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def present(cells: pl.Series) -> pl.Series:
    """The cells without padding, and null where they are empty or say so."""
    if cells.dtype != pl.String:
        return cells.fill_nan(None) if cells.dtype.is_float() else cells
    cell = pl.first().str.strip_chars()
    kept = pl.when(~cell.str.to_lowercase().is_in(MISSING)).then(cell)
    return cells.to_frame().select(kept).to_series()


def decimal_marks(cells: pl.Series) -> list[str]:
    """The decimal marks under which every one of `present` cells is a number."""
    cells = _respell(cells)
    return [mark for mark in _MARKS if cells.str.contains(_grammar(mark)).all()]


def numbers(cells: pl.Series, given: str | None, likely: str | None) -> pl.Series:
    """Floats from `present` cells, null where missing. Raises CellError.

    The decimal mark is the `given` one, or else the only one that fits, or else the `likely` one.
    """
    if cells.dtype != pl.String:
        if not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null)):
            raise CellError(0, f"must be numeric, but is of type {cells.dtype}.")
        return _finite(cells.cast(pl.Float64))
    if mark := given or likely:  # Most columns hold bare numbers, and need none of what follows.
        bare = cells if mark == "point" else cells.str.replace_many([",", "."], [".", "!"])
        values = bare.cast(pl.Float64, strict=False)
        if values.null_count() == cells.null_count():
            return _finite(values)

    _check_one_unit(cells)
    text = _respell(cells)
    fits = {mark: text.str.contains(_grammar(mark)) for mark in ([given] if given else _MARKS)}
    marks = [mark for mark, fit in fits.items() if fit.all()]
    if not marks:
        index = _first(~max(fits.values(), key=lambda fit: fit.sum()))
        raise CellError(index, f"must be numeric, but holds {_with_remedy(cells[index])}")
    if len(marks) == 2 and likely is None and (marked := text.str.contains("[.,]")).any():
        index = _first(marked)
        raise CellError(
            index,
            f"holds {quoted(cells[index])}, and nothing in the table tells whether that mark is "
            "for decimals or for thousands. Give --decimal point or --decimal comma.",
        )
    point, thousands = _MARKS[likely if likely in marks else marks[0]]
    text = text.str.replace_many([point, thousands, " ", "'"], [".", "", "", ""])
    values = _finite(text.cast(pl.Float64))
    return values / 100 if cells.str.ends_with("%").any() else values


def looks_like_numbers(cells: pl.Series) -> bool:
    """Whether at least half of a sample of `present` cells are numbers, perhaps with a unit."""
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric()
    shape = r"^\W{0,3}\d[\d\s.,'’．]*([eE][+-]?\d+)?\s?[^\d\s]{0,5}$"
    return 2 * cells.str.contains(shape).sum() >= len(cells)


def looks_like_dates(cells: pl.Series) -> bool:
    """Whether a sample of `present` cells is mostly dates."""
    if cells.dtype != pl.String:
        return cells.dtype in (pl.Date, pl.Datetime)
    shape = rf"(?i)^(\d+[-/.]\d+[-/.]\d+([ T]\d|$)|\d{{4}}[-/]\d\d?$|\d\d?/\d{{4}}$|\d*\W?{_MONTH})"
    dated = cells.str.contains(shape) & ~cells.str.contains(r"^\d{1,3}(\.\d{3})+$")
    return 2 * dated.sum() > cells.count()


def dates(cells: pl.Series, order: str | None) -> pl.Series:
    """Datetimes from `present` cells, in UTC if they name a zone. Raises CellError."""
    if cells.dtype != pl.String:
        return _naive(cells)
    readings = list(_date_readings(cells, order))
    best = min(readings, key=pl.Series.null_count, default=cells.clear(len(cells)))
    if best.null_count() > cells.null_count():
        index = _first(best.is_null() & cells.is_not_null())
        raise CellError(
            index,
            f"must hold dates written in one way, but holds {quoted(cells[index])}. "
            "Write them like 2024-01-31.",
        )
    for other in readings:
        if other.null_count() == best.null_count() and not other.equals(best):
            index = _first(other != best)
            raise CellError(
                index,
                f"holds {quoted(cells[index])}, which may be {best[index]:%d %B %Y} or "
                f"{other[index]:%d %B %Y}. Give --date-order dmy, mdy or ymd.",
            )
    return best


def numbered_dates(values: pl.Series, name: str) -> pl.Series | None:
    """The datetimes, if the numbers are dates like 20240131, or a spreadsheet's counts of days."""
    low, high = values.to_frame().select(low=pl.first().min(), high=pl.first().max()).row(0)
    if low is None:
        return None
    if low >= 19000101 and high <= 21001231:
        days = values.cast(pl.String).str.to_datetime("%Y%m%d.0", time_unit="us", strict=False)
        return days if days.null_count() == values.null_count() else None
    if low >= 30_000 and high <= 60_000 and re.search(r"(?i)\b(date|day|datum)\b", name):
        milliseconds = ((values - _SERIAL_OF_1970) * 86_400_000).round().cast(pl.Int64)
        return _naive(milliseconds.cast(pl.Datetime("ms")))
    return None


def _date_readings(cells: pl.Series, order: str | None) -> Iterator[pl.Series]:
    """The column under each way of writing the day that fits its first cell."""
    first = cells.drop_nulls().head(1)
    clocks = _ZONED if first.str.contains(r":\d\d(\.\d+)? ?(Z|[+-]\d\d:?\d*)$").any() else _LOCAL
    # A year that leads with four digits settles the order, whatever the option says.
    leading = first.str.contains(r"^\d{4}").any()
    for kind, days in _DAYS.items():
        if order is None or kind in (order, None) or leading:
            for day in days:
                fitting = [clock for clock in clocks if _parse(first, day + clock).count()]
                if fitting:
                    reading = _parse(cells, day + fitting[0])
                    for clock in clocks:
                        if reading.null_count() > cells.null_count():
                            reading = reading.fill_null(_parse(cells, day + clock))
                    yield reading


def _parse(cells: pl.Series, form: str) -> pl.Series:
    parsed = _naive(cells.str.to_datetime(form, time_unit="us", strict=False))
    # %Y would take the 24 of 1/2/24 for the year 24.
    return parsed.set(parsed.dt.year() < 1000, None)


def _naive(moments: pl.Series) -> pl.Series:
    return moments.dt.epoch("us").cast(pl.Datetime("us"))


def _grammar(mark: str) -> str:
    point, thousands = map(re.escape, _MARKS[mark])
    grouped = rf"[1-9][0-9]{{0,2}}([{thousands} '][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?({thousands}[0-9]{{2}})+{thousands}[0-9]{{3}}"
    body = rf"([0-9]+|{grouped}|{lakhs})({point}[0-9]*)?|{point}[0-9]+"
    return rf"^[+-]?({body})([eE][+-]?[0-9]+)?$"


def _respell(cells: pl.Series) -> pl.Series:
    """ASCII digits and a leading minus, with no sign for a currency or per cent."""
    text = cells.str.replace_many(_SPELLINGS).str.replace(rf"^([(+-]?){_CURRENCY} *", "${1}")
    return text.str.replace(rf" *({_CURRENCY}|%)$", "").str.replace(
        r"^\((.+)\)$|^(.+)-$", "-${1}${2}"
    )


def _check_one_unit(cells: pl.Series) -> None:
    for signs in (cells.str.extract(f"({_CURRENCY})"), cells.str.ends_with("%")):
        if signs.drop_nulls().n_unique() > 1:
            usual = signs.drop_nulls().mode().sort()[0]
            index, other = _first(signs != usual), _first(signs == usual)
            raise CellError(
                index,
                f"must have one unit, but holds {quoted(cells[index])} beside "
                f"{quoted(cells[other])}. Convert one of them.",
            )


def _with_remedy(cell: str) -> str:
    if re.fullmatch(r"[\d.,+-]+ ?[^\W\d]+", cell):
        return f"{quoted(cell)}. Remove the unit."
    if re.fullmatch(r"[+-]?[\d.,]+", cell):
        return f"{quoted(cell)}. Use one decimal mark throughout."
    return f"{quoted(cell)}. Correct the cell, or empty it to leave the row out."


def _finite(values: pl.Series) -> pl.Series:
    if (infinite := values.is_infinite()).any():
        index = _first(infinite)
        raise CellError(index, f"must be finite, but holds {_with_remedy(str(values[index]))}")
    return values.fill_nan(None)


def _first(flags: pl.Series) -> int:
    return int(flags.arg_true()[0])
