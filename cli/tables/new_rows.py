"""The rows that a saved model is applied to. Each column is read as it was in the fit."""

import polars as pl

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables import values
from riskbounds.cli.tables.columns import (
    Reading,
    check_short_rows,
    find,
    from_origin,
    parse_rows,
)
from riskbounds.cli.tables.files import read_grid
from riskbounds.cli.tables.layout import Grid
from riskbounds.cli.tables.values import quoted
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.predict.models import Model
from riskbounds.verify.predict.run import NewRows


def read_new_rows(table: TableFile, model: Model) -> NewRows:
    """A row with an empty cell keeps its place, so that predictions line up with the table."""
    curve, readings = model.curve, dict[str, Reading]()
    if curve:
        readings[curve.column] = "x" if curve.kind == "dates" else "exact"
    readings |= {name: "text" if known else "number" for name, known in model.levels.items()}
    grid = read_grid(table, list(readings))
    places = {name: find(grid, name) for name in readings}
    names = {i: name for name, i in places.items()}
    for name, i in places.items():
        if names[i] != name:
            raise InputError(
                f"{grid.where} has one column for both {quoted(name)} and {quoted(names[i])}. "
                "Name the columns as they were fitted."
            )
    cells, complete = parse_rows(grid, [*zip(names, readings.values(), strict=True)], table)
    check_short_rows(grid, list(names))
    given = dict(zip(readings, cells, strict=True))
    for name, known in model.levels.items():
        if known:
            _check_levels(grid, name, given[name], known)
    columns = {name: column.filter(complete) for name, column in given.items()}
    if curve:
        x = columns[curve.column]
        if curve.kind == "dates" and x.dtype != pl.Datetime:
            raise InputError(
                f"{grid.where}: column {quoted(curve.column)} must hold dates, as it did in the "
                "fit, but holds numbers. Write them like 2024-01-31."
            )
        columns[curve.column] = from_origin(x, curve.origin)[0]
        given[curve.column] = _shortest(given[curve.column])
    arrays = {name: column.to_numpy(writable=True) for name, column in columns.items()}
    return NewRows(grid.lines.to_numpy(), given, complete.to_numpy(), arrays, grid.notes)


def _check_levels(grid: Grid, name: str, cells: pl.Series, known: list[str]) -> None:
    if (unseen := ~cells.is_in(known)).any():
        row = values.first(unseen)
        some = ", ".join(map(quoted, known[:10])) + ", …" * (len(known) > 10)
        raise InputError(
            f"{grid.place(row)}: column {quoted(name)} holds {quoted(cells[row])}, a level that "
            f"the fit never saw. It knows {some}. Correct the cell, or fit again with that level."
        )


def _shortest(x: pl.Series) -> pl.Series:
    """Days without their midnight, and whole numbers without decimals."""
    if x.dtype == pl.Float64:
        return x
    short = x.cast(pl.Date if x.dtype == pl.Datetime else pl.Int128)
    return short if short.cast(x.dtype).equals(x) else x
