"""The one reader of tables: `read_sample` for a curve, `read_predictions` for aggregation.

Both raise InputError with the line, the column and the value, rather than guess.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables import dates, values
from riskbounds.cli.tables.files import read_grid
from riskbounds.cli.tables.layout import HEAD_ROWS, Grid, name_key, trim
from riskbounds.cli.tables.values import CellError, quoted
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.sample import Sample

_INDEX = re.compile(r"(Unnamed: 0(\.\d+)?|__index_level_\d+__)?")
_LISTED = 30


class Predictions(NamedTuple):
    """The target, and an (n, M) matrix with a named column for each model."""

    y: NDArray[np.float64]
    predictions: NDArray[np.float64]
    y_name: str
    names: list[str]
    left_out: int
    notes: list[str]
    weights: NDArray[np.float64] | None


def read_sample(
    table: TableFile,
    x: str | None = None,
    y: str | None = None,
    weight: str | None = None,
    groups: str | None = None,
    controls: Sequence[str] = (),
) -> Sample:
    """The complete rows of two columns, and of the others named. x may hold dates."""
    named = [name for name in (x, y, weight, groups, *controls) if name is not None]
    grid = read_grid(table, named)
    weights = [] if weight is None else [_find(grid, weight)]
    labels = [] if groups is None else [_find(grid, groups)]
    kinds = {i: _kind(grid.columns[i]) for i in (_find(grid, name) for name in controls)}
    used = [*_choose_axes(grid, x, y, [*weights, *labels, *kinds]), *weights]
    for i, kind in kinds.items():
        if i == used[1] or kind == "date":
            what = "is y itself. Leave it out" if i == used[1] else "holds dates. Give it in days"
            raise InputError(f"{grid.where}: the control {quoted(grid.name(i))} {what}.")
    used += [i for i, kind in kinds.items() if kind != "text"]
    texts = [i for i, kind in kinds.items() if kind == "text"]
    columns, left_out = _complete_rows(grid, used, table, used[0], texts + labels)
    cells = dict(zip(used + texts, columns, strict=False))
    if len({grid.name(i) for i in kinds}) < len(kinds):
        raise InputError(f"{grid.where}: two of the controls have the same name. Rename one.")
    x_dates = columns[0].dtype == pl.Datetime
    columns[0], origin = _from_origin(columns[0])
    return Sample(
        x=columns[0].to_numpy(writable=True),
        y=columns[1].to_numpy(writable=True),
        weights=_weights(grid, used[2], columns[2]) if weights else None,
        groups=columns[-1].rank("dense").to_numpy() if labels else None,
        controls={grid.name(i): cells[i].to_numpy() for i in kinds},
        groups_name=grid.name(labels[0]) if labels else "",
        x_name=grid.name(used[0]),
        y_name=grid.name(used[1]),
        x_dates=x_dates,
        x_origin=origin,
        left_out=left_out,
        notes=grid.notes,
        lines=grid.lines.to_numpy(),
    )


def read_predictions(
    table: TableFile, y: str, columns: Sequence[str] = (), weight: str | None = None
) -> Predictions:
    """The complete rows of the target and of `columns`: by default, every other numeric column."""
    roles = {"target": y} | ({} if weight is None else {"weight": weight})
    grid = read_grid(table, [*roles.values(), *columns])
    taken = [_find(grid, name) for name in roles.values()]
    kinds = [_kind(column) for column in grid.columns]
    if columns:
        picked = list(dict.fromkeys(_find(grid, name) for name in columns))
        for (role, name), i in zip(roles.items(), taken, strict=True):
            if i in picked:
                raise InputError(f"{quoted(name)} is the {role}, so it cannot be a prediction too.")
    else:
        others = [i for i in _candidates(grid) if i not in taken]
        picked = [i for i in others if kinds[i] in ("number", "empty")]
        if unused := sorted(set(others) - set(picked)):
            grid.notes.append(f"Left out as not numeric: {_listed(grid, unused)}.")
        numeric = {i for i, kind in enumerate(kinds) if kind == "number"}
        if unnamed := sorted(numeric - {*taken, *others}):
            grid.notes.append(f"Left out as an index, or unnamed: {_listed(grid, unnamed)}.")
    if empty := [i for i in picked if kinds[i] == "empty"]:
        grid.notes.append(f"Left out as entirely empty: {_listed(grid, empty)}.")
    picked = [i for i in picked if i not in empty]
    if not picked:
        raise InputError(
            f"{grid.where} needs a numeric column of predictions beside {quoted(y)}. "
            f"Its columns are {_listed(grid)}."
        )
    cells, left_out = _complete_rows(grid, taken + picked, table)
    matrix = np.column_stack([model.to_numpy() for model in cells[len(taken) :]])
    y_name, *names = (grid.name(i) for i in (taken[0], *picked))
    weights = None if weight is None else _weights(grid, taken[1], cells[1])
    return Predictions(cells[0].to_numpy(), matrix, y_name, names, left_out, grid.notes, weights)


def _weights(grid: Grid, i: int, cells: pl.Series) -> NDArray[np.float64]:
    name = quoted(grid.name(i))
    if (cells < 0).any():
        row = values.first(cells < 0)
        raise InputError(
            f"{grid.place(row)}: column {name} holds the weight {cells[row]:g}, and weights cannot "
            "be negative. Correct the cell."
        )
    if (cells == 0).all():
        raise InputError(f"{grid.where}: some weight must be positive, but all in {name} are 0.")
    return cells.to_numpy(writable=True)


def _find(grid: Grid, name: str) -> int:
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
    raise InputError(f"{grid.where} has no column {quoted(name)}. Its columns are {_listed(grid)}.")


def _listed(grid: Grid, columns: Sequence[int] | None = None) -> str:
    columns = range(len(grid.names)) if columns is None else columns
    more = f" and {len(columns) - _LISTED:,} more" if len(columns) > _LISTED else ""
    return ", ".join(quoted(grid.name(i)) for i in columns[:_LISTED]) + more or "none"


def _candidates(grid: Grid) -> list[int]:
    """The columns that may be used unasked: not the index that pandas or R wrote."""
    headed = any(grid.names)
    return [i for i, name in enumerate(grid.names) if not (headed and _INDEX.fullmatch(name))]


def _first_cells(column: pl.Series) -> pl.Series:
    cells = values.present(column.head(HEAD_ROWS)).drop_nulls()
    return cells if len(cells) > 10 else values.present(column).drop_nulls().head(HEAD_ROWS)


def _kind(column: pl.Series) -> str:
    """What most of a column's first cells are, so that one bad cell cannot hide the column."""
    cells = _first_cells(column)
    if cells.is_empty():
        return "empty"
    if dates.looks_like_dates(cells):
        return "date"
    return "number" if values.looks_like_numbers(cells) else "text"


def _choose_axes(grid: Grid, x: str | None, y: str | None, taken: list[int]) -> tuple[int, int]:
    across, up = (None if name is None else _find(grid, name) for name in (x, y))
    if across is not None and up is not None:
        return across, up
    _check_has_rows(grid)
    kinds = {i: _kind(grid.columns[i]) for i in _candidates(grid) if i not in (across, up, *taken)}
    free = [i for i, kind in kinds.items() if kind == "number"]
    needed = (across, up).count(None)
    if across is None and len(free) < needed:
        free = [i for i, kind in kinds.items() if kind == "date"][: 2 * needed] + free
    if len(free) != needed or (up is None and kinds[free[-1]] == "date"):
        raise InputError(
            f"{grid.where} does not have exactly two numeric columns, so give --x and --y. "
            f"Its columns are {_listed(grid)}."
        )
    across, up = free[0] if across is None else across, free[-1] if up is None else up
    grid.notes.append(f"Took {quoted(grid.name(across))} as x and {quoted(grid.name(up))} as y.")
    return across, up


def _check_has_rows(grid: Grid) -> None:
    if grid.lines.is_empty():
        raise InputError(f"{grid.where} has no rows of data. Save or export the table again.")


def _complete_rows(
    grid: Grid,
    used: list[int],
    table: TableFile,
    dated: int | None = None,
    labels: Sequence[int] = (),
) -> tuple[list[pl.Series], int]:
    """The `used` columns parsed, then the `labels` as text, and how many rows were dropped."""
    trim(grid, used)
    _check_has_rows(grid)
    likely = _likely_decimal(grid)
    columns = [_parse(grid, i, table, likely, i == dated and not k) for k, i in enumerate(used)]
    columns += [values.present(grid.columns[i]).cast(pl.String) for i in labels]
    numbers, used = len(used), [*used, *labels]
    frame = pl.DataFrame({str(k): column for k, column in enumerate(columns)})
    complete = frame.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    left_out = frame.height - int(complete.sum())
    if left_out:
        gaps = sorted(range(len(used)), key=lambda k: -columns[k].null_count())
        names = _listed(grid, [used[k] for k in gaps if columns[k].null_count()])
        if left_out == frame.height:
            raise InputError(f"{grid.where} has no complete row: cells are empty in {names}.")
        rows = "1 row" if left_out == 1 else f"{left_out:,} rows"
        grid.notes.append(f"Left out {rows} of {frame.height:,} for an empty cell in {names}.")
        grid.keep(complete)
        columns = frame.filter(complete).get_columns()
    _check_short_rows(grid, used)
    _check_last_row(grid, columns[:numbers])
    return columns, left_out


def _likely_decimal(grid: Grid) -> str | None:
    """The decimal mark of the table's columns, if those that settle it agree."""
    texts = [column for column in grid.columns if column.dtype == pl.String]
    if grid.expects_point and not any(c.str.contains(r"^\W*\d[\d.]*,\d").any() for c in texts):
        return "point"
    fits = (values.decimal_marks(_first_cells(column)) for column in texts)
    settled = {marks[0] for marks in fits if len(marks) == 1}
    if len(settled) != 1 or (grid.expects_point and settled == {"comma"}):
        return None
    return settled.pop()


def _parse(grid: Grid, i: int, table: TableFile, likely: str | None, dated: bool) -> pl.Series:
    cells, name = values.present(grid.columns[i]), quoted(grid.name(i))
    try:
        if dated and _kind(cells) == "date":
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
    if dated and not cells.dtype.is_float() and numbers.abs().is_between(1e9, 1e25).all():
        return values.numbers(cells, table.decimal, likely, pl.Decimal(38, 12))  # Timestamps?
    return numbers


def _from_origin(x: pl.Series) -> tuple[pl.Series, int]:
    """Dates or decimals as floats, less a whole origin if their last digits need one."""
    if x.dtype == pl.Float64:
        return x, 0
    if isinstance(x.dtype, pl.Datetime):
        ticks, unit = x.to_physical(), 10**9 if x.dtype.time_unit == "ns" else 10**6
        whole, part = ticks // unit, ticks % unit / unit
    else:
        whole = x.cast(pl.Int128)
        part = (x - whole.cast(x.dtype)).cast(pl.Float64)
    exact = (part == 0).all() and (whole.abs() <= 2**53).all()
    origin = 0 if exact else int(whole.bottom_k(1).item())
    return (whole - pl.Series([origin], dtype=whole.dtype)).cast(pl.Float64) + part, origin


def _check_short_rows(grid: Grid, used: list[int]) -> None:
    """A row may omit remarks at its end. If it omits a number, any cell may be the one missing."""
    if grid.widths is None or (grid.widths == len(grid.columns)).all():
        return
    numeric = (i for i, column in enumerate(grid.columns) if _kind(column) == "number")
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
