"""The rows to fit: `read_sample` for a curve, and `read_predictions` for aggregation.

Both raise InputError with the line, the column and the value, rather than guess.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables import values
from riskbounds.cli.tables.columns import (
    Reading,
    check_has_rows,
    complete_rows,
    find,
    from_origin,
    kind_of,
    listed,
)
from riskbounds.cli.tables.files import read_grid
from riskbounds.cli.tables.layout import Grid
from riskbounds.cli.tables.values import quoted
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.sample import Sample

_INDEX = re.compile(r"(Unnamed: 0(\.\d+)?|__index_level_\d+__)?")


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
    weights = [] if weight is None else [find(grid, weight)]
    labels = [] if groups is None else [find(grid, groups)]
    kinds = {i: kind_of(grid.columns[i]) for i in (find(grid, name) for name in controls)}
    used = [*_choose_axes(grid, x, y, [*weights, *labels, *kinds]), *weights]
    for i, kind in kinds.items():
        if i == used[1] or kind == "date":
            what = "is y itself. Leave it out" if i == used[1] else "holds dates. Give it in days"
            raise InputError(f"{grid.where}: the control {quoted(grid.name(i))} {what}.")
    used += [i for i, kind in kinds.items() if kind != "text"]
    texts = [i for i, kind in kinds.items() if kind == "text"]
    readings: list[tuple[int, Reading]] = [(used[0], "x")]
    readings += [(i, "number") for i in used[1:]]
    readings += [(i, "text") for i in texts + labels]
    columns, left_out = complete_rows(grid, readings, table)
    cells = dict(zip(used + texts, columns, strict=False))
    if len({grid.name(i) for i in kinds}) < len(kinds):
        raise InputError(f"{grid.where}: two of the controls have the same name. Rename one.")
    x_dates = columns[0].dtype == pl.Datetime
    columns[0], origin = from_origin(columns[0])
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
    taken = [find(grid, name) for name in roles.values()]
    kinds = [kind_of(column) for column in grid.columns]
    if columns:
        picked = list(dict.fromkeys(find(grid, name) for name in columns))
        for (role, name), i in zip(roles.items(), taken, strict=True):
            if i in picked:
                raise InputError(f"{quoted(name)} is the {role}, so it cannot be a prediction too.")
    else:
        others = [i for i in _candidates(grid) if i not in taken]
        picked = [i for i in others if kinds[i] in ("number", "empty")]
        if unused := sorted(set(others) - set(picked)):
            grid.notes.append(f"Left out as not numeric: {listed(grid, unused)}.")
        numeric = {i for i, kind in enumerate(kinds) if kind == "number"}
        if unnamed := sorted(numeric - {*taken, *others}):
            grid.notes.append(f"Left out as an index, or unnamed: {listed(grid, unnamed)}.")
    if empty := [i for i in picked if kinds[i] == "empty"]:
        grid.notes.append(f"Left out as entirely empty: {listed(grid, empty)}.")
    picked = [i for i in picked if i not in empty]
    if not picked:
        raise InputError(
            f"{grid.where} needs a numeric column of predictions beside {quoted(y)}. "
            f"Its columns are {listed(grid)}."
        )
    cells, left_out = complete_rows(grid, [(i, "number") for i in taken + picked], table)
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


def _candidates(grid: Grid) -> list[int]:
    """The columns that may be used unasked: not the index that pandas or R wrote."""
    headed = any(grid.names)
    return [i for i, name in enumerate(grid.names) if not (headed and _INDEX.fullmatch(name))]


def _choose_axes(grid: Grid, x: str | None, y: str | None, taken: list[int]) -> tuple[int, int]:
    across, up = (None if name is None else find(grid, name) for name in (x, y))
    if across is not None and up is not None:
        return across, up
    check_has_rows(grid)
    kinds = {
        i: kind_of(grid.columns[i]) for i in _candidates(grid) if i not in (across, up, *taken)
    }
    free = [i for i, kind in kinds.items() if kind == "number"]
    needed = (across, up).count(None)
    if across is None and len(free) < needed:
        free = [i for i, kind in kinds.items() if kind == "date"][: 2 * needed] + free
    if len(free) != needed or (up is None and kinds[free[-1]] == "date"):
        raise InputError(
            f"{grid.where} does not have exactly two numeric columns, so give --x and --y. "
            f"Its columns are {listed(grid)}."
        )
    across, up = free[0] if across is None else across, free[-1] if up is None else up
    grid.notes.append(f"Took {quoted(grid.name(across))} as x and {quoted(grid.name(up))} as y.")
    return across, up
