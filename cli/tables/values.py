"""Numbers from a column of cells. What could be read in two ways is refused."""

import math
import re
from collections.abc import Sequence

import polars as pl

from riskbounds.estimators.core.errors import InputError

MISSING = (
    *("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "–", "—"),
    *(".", "..", "?", "\\n"),
)
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Loose on purpose: "12 kg" is a value that will be refused, not a label that could be skipped.
_VALUE = re.compile(rf"[^\w#]{{0,3}}\d|{MONTH}\W+\d|[+-]?inf(inity)?$", re.IGNORECASE)

_FLOAT = pl.Float64()
_CURRENCY = "[$€£¥₹]"
_SPELLINGS = {chr(0xFF10 + digit): str(digit) for digit in range(10)}
_SPELLINGS |= {"．": ".", "，": ",", "－": "-", "−": "-", "–": "-", "’": "'"}
_SPELLINGS |= dict.fromkeys("\u00a0\u202f\u2009", " ")
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # The decimal mark, and that of thousands.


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


def from_latin_1(argument: str) -> str:
    """An argument in which Python kept bytes that are not UTF-8, as a Western terminal meant it."""
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) & 0xFF), argument)


def quoted(text: object) -> str:
    text = str(text)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def present(cells: pl.Series) -> pl.Series:
    """The cells without padding, and null where they are empty or say so."""
    if cells.dtype != pl.String:
        return cells.fill_nan(None) if cells.dtype.is_float() and not _all_finite(cells) else cells
    cell = pl.first().str.strip_chars()
    kept = pl.when(~cell.str.to_lowercase().is_in(MISSING)).then(cell)
    return cells.to_frame().select(kept).to_series()


def blanked(cells: pl.Series, marks: Sequence[str]) -> pl.Series:
    """The cells, less those that the user calls missing. -999 matches -999.0 too."""
    if not marks or cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        return cells
    text, words = (
        side.cast(pl.String).str.strip_chars().str.to_lowercase()
        for side in (cells, pl.Series(list(map(from_latin_1, marks))))
    )
    day = text.str.replace(r"[ t]00:00:00(\.0+)?$", "")
    # Three digits after a mark may be thousands, so such a cell matches only as it is written.
    plain = text.set(text.str.contains(r"[.,]\d{3}$"), None) if cells.dtype == pl.String else text
    amounts, known = (
        side.str.replace(",", ".").cast(pl.Float64, strict=False) for side in (plain, words)
    )
    hit = text.is_in(words.to_list()) | day.is_in(words.to_list())
    hit |= amounts.is_in(known.drop_nulls().to_list())
    blank = pl.lit("NA" if cells.dtype == pl.String else None)
    return pl.select(pl.when(hit).then(blank).otherwise(cells)).to_series()


def decimal_marks(cells: pl.Series) -> list[str]:
    """The decimal marks under which every one of `present` cells is a number."""
    if cells.str.contains(r"^(0?[1-9]|1[0-2])\.(19|20)\d\d$").all():  # Perhaps months: 10.2023.
        return list(_MARKS)
    cells = _respell(cells)
    return [mark for mark in _MARKS if cells.str.contains(_grammar(mark)).all()]


def numbers(
    cells: pl.Series, given: str | None, likely: str | None, kind: pl.DataType = _FLOAT
) -> pl.Series:
    """Numbers of this `kind` from `present` cells, null where missing. Raises CellError.

    The decimal mark is the `given` one, or else the only one that fits, or else the `likely` one.
    """
    if cells.dtype != pl.String:
        if not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null)):
            raise CellError(0, f"must be numeric, but is of type {cells.dtype}.")
        return _finite(cells.cast(kind))
    if mark := given or likely:  # Most columns hold bare numbers, and need none of what follows.
        bare = cells if mark == "point" else cells.str.replace_many([",", "."], [".", "!"])
        values = bare.cast(kind, strict=False)
        if values.null_count() == cells.null_count():
            return _finite(values)

    _check_one_unit(cells)
    text = _respell(cells)
    fits = {mark: text.str.contains(_grammar(mark)) for mark in ([given] if given else _MARKS)}
    marks = [mark for mark, fit in fits.items() if fit.all()]
    if not marks:
        index = first(~max(fits.values(), key=lambda fit: fit.sum()))
        raise CellError(index, f"must be numeric, but holds {_with_remedy(cells[index])}")
    if len(marks) == 2 and likely is None and (marked := text.str.contains("[.,]")).any():
        index = first(marked)
        raise CellError(
            index,
            f"holds {quoted(cells[index])}, and nothing in the table tells whether that mark is "
            "for decimals or for thousands. Give --decimal point or --decimal comma.",
        )
    point, thousands = _MARKS[likely if likely in marks else marks[0]]
    text = text.str.replace_many([point, thousands, " ", "'"], [".", "", "", ""])
    values = _finite(text.cast(kind))
    return values / 100 if cells.str.ends_with("%").any() else values


def looks_like_numbers(cells: pl.Series) -> bool:
    """Whether at least half of a sample of `present` cells are numbers, perhaps with a unit."""
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric()
    shape = r"^\W{0,3}\d[\d\s.,'’．]*([eE][+-]?\d+)?\s?[^\d\s]{0,5}$"
    return 2 * cells.str.contains(shape).sum() >= len(cells)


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
            index, other = first(signs != usual), first(signs == usual)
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
    if values.dtype != _FLOAT or _all_finite(values):
        return values
    if (infinite := values.is_infinite()).any():
        index = first(infinite)
        raise CellError(index, f"must be finite, but holds {_with_remedy(str(values[index]))}")
    return values.fill_nan(None)


def _all_finite(floats: pl.Series) -> bool:
    """A sum is far quicker to call than polars' own tests, which counts in a wide table."""
    return math.isfinite(floats.sum())


def first(flags: pl.Series) -> int:
    return int(flags.arg_true()[0])
