"""The columns of a grid: which one a name means, and its cells as numbers, dates or text."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables import dates, values
from riskbounds.cli.tables.layout import HEAD_ROWS, Grid, name_key, trim
from riskbounds.cli.tables.values import CellError, quoted
from riskbounds.estimators.core.errors import InputError

_LISTED = 30
_WITNESSES = 100  # The columns that are asked for the table's decimal mark.

# "exact" numbers keep the digits of timestamps. An "x" is that, or dates if it looks like them.
Reading = Literal["number", "exact", "x", "text"]


def find(grid: Grid, name: str) -> int:
    """The column of that name, or at that position, as in "column 2"."""
    columns = range(len(grid.names))
    for names in (grid.names, map(grid.name, columns), map(grid.position, columns)):
        alike = {i: n for i, n in enumerate(names) if n and name_key(n) == name_key(name)}
        found = [i for i, other in alike.items() if other == name] or list(alike)
        if len(found) == 1:
            return found[0]
        if found:
            a, b = (grid.position(i).removeprefix("column ") for i in found[:2])
            raise InputError(
                f"{grid.where}: columns {a} and {b} are both named {quoted(name)}. "
                f'Pick one by its position, as in "column {a}".'
            )
    raise InputError(f"{grid.where} has no column {quoted(name)}. Its columns are {listed(grid)}.")


def listed(grid: Grid, columns: Sequence[int] | None = None) -> str:
    columns = range(len(grid.names)) if columns is None else columns
    more = f" and {len(columns) - _LISTED:,} more" if len(columns) > _LISTED else ""
    return ", ".join(quoted(grid.name(i)) for i in columns[:_LISTED]) + more or "none"


def _first_cells(column: pl.Series) -> pl.Series:
    cells = values.present(column.head(HEAD_ROWS)).drop_nulls()
    return cells if len(cells) > 10 else values.present(column).drop_nulls().head(HEAD_ROWS)


def kind_of(column: pl.Series) -> str:
    """What most of a column's first cells are, so that one bad cell cannot hide the column."""
    cells = _first_cells(column)
    if cells.is_empty():
        return "empty"
    if dates.looks_like_dates(cells):
        return "date"
    return "number" if values.looks_like_numbers(cells) else "text"


def check_has_rows(grid: Grid) -> None:
    if grid.lines.is_empty():
        raise InputError(f"{grid.where} has no rows of data. Save or export the table again.")


def parse_rows(
    grid: Grid, used: Sequence[tuple[int, Reading]], table: TableFile
) -> tuple[list[pl.Series], pl.Series]:
    """The `used` columns, and which rows have no empty cell in them. The others get a note."""
    trim(grid, [i for i, reading in used if reading != "text"])
    check_has_rows(grid)
    likely = _likely_decimal(grid)
    columns = [_parse(grid, i, table, likely, reading) for i, reading in used]
    frame = pl.DataFrame({str(k): column for k, column in enumerate(columns)})
    complete = frame.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    if left_out := frame.height - int(complete.sum()):
        gaps = sorted(range(len(used)), key=lambda k: -columns[k].null_count())
        names = listed(grid, [used[k][0] for k in gaps if columns[k].null_count()])
        if left_out == frame.height:
            raise InputError(f"{grid.where} has no complete row: cells are empty in {names}.")
        rows = "1 row" if left_out == 1 else f"{left_out:,} rows"
        grid.notes.append(f"Left out {rows} of {frame.height:,} for an empty cell in {names}.")
    return columns, complete


def complete_rows(
    grid: Grid, used: Sequence[tuple[int, Reading]], table: TableFile
) -> tuple[list[pl.Series], int]:
    """The `used` columns of the rows to fit, and how many rows were dropped."""
    columns, complete = parse_rows(grid, used, table)
    if left_out := len(complete) - int(complete.sum()):
        grid.keep(complete)
        columns = [column.filter(complete) for column in columns]
    check_short_rows(grid, [i for i, _ in used])
    _check_last_row(grid, [column for column in columns if column.dtype != pl.String])
    return columns, left_out


def _likely_decimal(grid: Grid) -> str | None:
    """The decimal mark of the table's columns, if those that settle it agree."""
    if grid.expects_point and not grid.texts().str.contains(r"^\W*\d[\d.]*,\d").any():
        return "point"
    texts = [column for column in grid.columns if column.dtype == pl.String][:_WITNESSES]
    fits = (values.decimal_marks(_first_cells(column)) for column in texts)
    settled = {marks[0] for marks in fits if len(marks) == 1}
    if len(settled) != 1 or (grid.expects_point and settled == {"comma"}):
        return None
    return settled.pop()


def _parse(grid: Grid, i: int, table: TableFile, likely: str | None, reading: Reading) -> pl.Series:
    cells, name = values.present(grid.columns[i]), quoted(grid.name(i))
    if reading == "text":
        return _labels(grid, cells.cast(pl.String), name)
    dated = reading == "x"
    try:
        if dated and kind_of(cells) == "date":
            return dates.dates(cells, table.date_order)
        numbers = values.numbers(cells, table.decimal, likely)
        days = dates.coded_dates(numbers, grid.names[i], table) if dated else None
    except CellError as error:
        raise InputError(f"{grid.place(error.index)}: column {name} {error}") from error
    if cells.dtype == pl.String and _first_cells(cells).str.ends_with("%").any():
        grid.notes.append(f"Read the percentages in {name} as fractions: 50% is 0.5.")
    if days is not None:
        number, day = numbers.drop_nulls()[0], days.drop_nulls()[0]
        grid.notes.append(f"Read {name} as dates: {number:.14g} is {day:%d %B %Y}.")
        return days
    if (
        reading != "number"
        and not cells.dtype.is_float()
        and numbers.abs().is_between(1e9, 1e25).all()
    ):
        return values.numbers(cells, table.decimal, likely, pl.Decimal(38, 12))  # Timestamps?
    return numbers


def _labels(grid: Grid, cells: pl.Series, name: str) -> pl.Series:
    """Labels that look alike stay apart, as the genotypes Aa and aa must, but are pointed out."""
    cells, seen = cells.str.normalize("NFC"), dict[str, str]()
    for label in cells.drop_nulls().unique(maintain_order=True).to_list():
        if (other := seen.setdefault(name_key(label).rstrip(".,;"), label)) != label:
            grid.notes.append(
                f"{quoted(other)} and {quoted(label)} count as different labels in {name}. If they "
                "mean the same, spell them alike."
            )
            break
    return cells


def from_origin(x: pl.Series, origin: int | None = None) -> tuple[pl.Series, int]:
    """Dates or decimals as floats, less a whole origin: by default, if their digits need one."""
    if x.dtype == pl.Float64:
        return (x - float(origin), origin) if origin else (x, 0)
    if isinstance(x.dtype, pl.Datetime):
        ticks, unit = x.to_physical(), 10**9 if x.dtype.time_unit == "ns" else 10**6
        whole, part = ticks // unit, ticks % unit / unit
    else:
        whole = x.cast(pl.Int128)
        part = (x - whole.cast(x.dtype)).cast(pl.Float64)
    if origin is None:
        exact = (part == 0).all() and (whole.abs() <= 2**53).all()
        origin = 0 if exact else int(whole.bottom_k(1).item())
    return (whole - pl.Series([origin], dtype=whole.dtype)).cast(pl.Float64) + part, origin


def check_short_rows(grid: Grid, used: list[int]) -> None:
    """A row may omit remarks at its end. If it omits a number, any cell may be the one missing."""
    if grid.widths is None or (grid.widths == len(grid.columns)).all():
        return
    numeric = (i for i, column in enumerate(grid.columns) if kind_of(column) == "number")
    short = grid.widths <= max(*used, *numeric, 0)
    if short.any():
        row = short.arg_true()[0]
        raise InputError(
            f"{grid.place(row)} has {grid.widths[row]} fields, and the table has "
            f"{len(grid.columns)} columns. Add a separator for each empty cell."
        )


def _check_last_row(grid: Grid, columns: list[pl.Series]) -> None:
    """Refuse a totals row that has no label."""
    if len(grid.lines) > 4 and all(
        column.dtype.is_numeric()
        and (last := float(column[-1])) != 0
        and abs(float(column.head(-1).cast(pl.Float64).sum()) - last) <= 1e-4 * abs(last)
        for column in columns
    ):
        raise InputError(
            f"{grid.place(len(grid.lines) - 1)} holds the sums of the rows above it. Remove it "
            "or, if it is an observation, move it up."
        )
