"""The cells of a file, whose kind is told by its first bytes and not by its name."""

import io
import sys
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

import polars as pl
import python_calamine as calamine

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.layout import (
    HEAD_ROWS,
    Grid,
    find_header,
    grid_of,
    has_names,
    is_data,
    name_key,
)
from riskbounds.cli.tables.text import HEAD_BYTES, check_length, read_text
from riskbounds.cli.tables.values import quoted
from riskbounds.estimators.core.errors import InputError

MAX_BYTES = 4 << 30
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"%PDF", b"\x89PNG")


def read_grid(table: TableFile, wanted: Sequence[str]) -> Grid:
    """The table's cells. The `wanted` column names help to find its header and its sheet."""
    source: Path | bytes
    if str(table.path) != "-" and table.path.is_file():
        source, size = table.path, table.path.stat().st_size
        with table.path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    else:
        source = sys.stdin.buffer.read() if str(table.path) == "-" else table.path.read_bytes()
        size, head = len(source), source[:HEAD_BYTES]
    if size > MAX_BYTES:
        raise InputError(
            f"{table.name} is larger than the limit of {MAX_BYTES >> 30} GB. "
            "Keep only the columns needed, or use a sample."
        )
    if not head.strip():
        raise InputError(f"{table.name} is empty. Save or export the table again.")
    if head.startswith(_NOT_TABLES):
        raise InputError(
            f"{table.name} must be CSV, TSV, a workbook or Parquet, but is compressed or a "
            "document. Unpack it, or export the table."
        )
    if head.startswith(b"PAR1"):
        return _read_parquet(source, table.name)
    if head.startswith(_WORKBOOKS):
        return _read_workbook(source, table, wanted)
    return read_text(source, head, table.name, wanted, table.decimal)


def _read_parquet(source: Path | bytes, where: str) -> Grid:
    try:
        scan = pl.scan_parquet(
            source.absolute() if isinstance(source, Path) else source, glob=False
        )
        check_length(scan.select(pl.len()).collect().item(), where)
        frame = scan.collect().with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{where} is not a whole Parquet file. Export it again.") from error
    lines = pl.int_range(1, frame.height + 1, dtype=pl.UInt32, eager=True)
    return Grid(where, frame.columns, frame.get_columns(), lines, "row")


def _read_workbook(source: Path | bytes, table: TableFile, wanted: Sequence[str]) -> Grid:
    data = source.read_bytes() if isinstance(source, Path) else source
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, table, wanted)
        rows = _rows(book, sheet)
    except calamine.CalamineError as error:
        raise InputError(
            f"{table.name} cannot be opened as a workbook ({error}). Save it again as .xlsx, "
            "without a password."
        ) from error
    several = len(book.sheet_names) > 1
    where = f"{table.name}, sheet {quoted(sheet)}" if several else table.name
    grid = grid_of(rows, range(1, len(rows) + 1), find_header(rows, wanted, where), where)
    grid.line_word = "row"
    if several and not table.sheet:
        grid.notes.insert(0, f"Read the sheet {quoted(sheet)}.")
    return grid


def _choose_sheet(book: calamine.CalamineWorkbook, table: TableFile, wanted: Sequence[str]) -> str:
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if table.sheet is not None:
        found = [name for name in names if name_key(name) == name_key(table.sheet)]
        problem = f"has no sheet {quoted(table.sheet)}"
    else:
        found = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        if len(found) > 1:
            heads = {name: _rows(book, name, HEAD_ROWS) for name in found}
            found = [name for name in found if any(map(is_data, heads[name]))] or found[:1]
            named = [name for name in found if any(has_names(r, wanted) for r in heads[name])]
            names = found = named or found
        problem = "has no single sheet that holds the table"
    if len(found) != 1:
        raise InputError(
            f"{table.name} {problem}. Give --sheet with one of {', '.join(map(quoted, names))}."
        )
    return found[0]


def _rows(book: calamine.CalamineWorkbook, sheet: str, limit: int | None = None) -> list[list[str]]:
    cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
    rows = cells.to_python(skip_empty_area=False, nrows=limit, preserve_errors=True)
    return [[_text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    """A cell as text that reads the same under either decimal mark: 1.234 is 1234e-3."""
    if isinstance(cell, float):
        sign, digits, exponent = Decimal(repr(cell)).as_tuple()
        whole = cell.is_integer()
        return str(int(cell)) if whole else f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
    if isinstance(cell, calamine.CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()
