"""The cells of a workbook's one sheet that holds the table."""

import io
import re
import zlib
from collections.abc import Sequence
from datetime import date
from functools import reduce
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.layout import (
    HEAD_ROWS,
    Grid,
    check_density,
    find_header,
    grid_of,
    has_names,
    is_data,
    name_key,
)
from riskbounds.cli.tables.values import quoted
from riskbounds.estimators.core.errors import InputError

# A cell's opening tag, with its column and row. One that closes itself holds only a format.
_CELL = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\br=["'])([A-Z]{1,3})(\d+)([^<>]*(?<!/)>)""")


class Sheet(NamedTuple):
    """Rows of text, with each row's and each column's number in the sheet."""

    rows: list[list[str]]
    lines: Sequence[int]
    positions: Sequence[int]


def read_workbook(data: bytes, table: TableFile, wanted: Sequence[str]) -> Grid:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        name = _choose_sheet(data, book.sheets_metadata, table, wanted)
        several = len(book.sheet_names) > 1
        where = f"{table.name}, sheet {quoted(name)}" if several else table.name
        rows, lines, positions = _sheet(data, name, where)
    except (calamine.CalamineError, BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise InputError(
            f"{table.name} cannot be opened as a workbook ({error}). Save it again as .xlsx, "
            "without a password."
        ) from error
    grid = grid_of(rows, lines, find_header(rows, wanted, where, table.missing), where)
    grid.line_word, grid.positions = "row", positions
    if several and not table.sheet:
        grid.notes.insert(0, f"Read the sheet {quoted(name)}.")
    return grid


def _choose_sheet(
    data: bytes, listed: list[calamine.SheetMetadata], table: TableFile, wanted: Sequence[str]
) -> str:
    sheets = [s for s in listed if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if table.sheet is not None:
        found = [name for name in names if name_key(name) == name_key(table.sheet)]
        problem = f"has no sheet {quoted(table.sheet)}"
    else:
        found = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        if len(found) > 1:
            heads = {
                name: _sheet(data, name, f"{table.name}, sheet {quoted(name)}", HEAD_ROWS).rows
                for name in found
            }
            found = [name for name in found if any(map(is_data, heads[name]))] or found[:1]
            named = [name for name in found if any(has_names(r, wanted) for r in heads[name])]
            names = found = named or found
        problem = "has no single sheet that holds the table"
    if len(found) != 1:
        raise InputError(
            f"{table.name} {problem}. Give --sheet with one of {', '.join(map(quoted, names))}."
        )
    return found[0]


def _sheet(data: bytes, name: str, where: str, limit: int | None = None) -> Sheet:
    data, lines, positions = _closed_up(data, name, where)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    cells = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = cells.to_python(skip_empty_area=False, nrows=limit, preserve_errors=True)
    texts = [[_text(cell) for cell in row] for row in rows]
    return Sheet(texts, lines or range(1, len(rows) + 1), positions)


def _closed_up(data: bytes, name: str, where: str) -> tuple[bytes, list[int], list[int]]:
    """The workbook less a sparse sheet's empty rows and columns, and the numbers of those left.

    calamine fills the whole rectangle round the cells, which one stray cell can make 500 GB.
    """
    if not data.startswith(b"PK") or not (part := _part(book := ZipFile(io.BytesIO(data)), name)):
        return data, [], []
    xml = book.read(part)
    letters, digits, count = set(), set(), 0
    for cell in _CELL.finditer(xml):
        letters.add(cell[2])
        digits.add(cell[3])
        count += 1
    columns, rows = sorted(letters, key=_number), sorted(digits, key=int)
    if not count or _number(columns[-1]) * int(rows[-1]) <= 2 * count + 10_000:
        return data, [], []
    check_density(len(rows), len(columns), count, where)
    new = {old: _letters(k) for k, old in enumerate(columns, 1)}
    new |= {old: b"%d" % k for k, old in enumerate(rows, 1)}
    xml = _CELL.sub(lambda cell: cell[1] + new[cell[2]] + new[cell[3]] + cell[4], xml)
    with ZipFile(copy := io.BytesIO(), "w") as smaller:
        for member in book.namelist():
            smaller.writestr(member, xml if member == part else book.read(member))
    return copy.getvalue(), list(map(int, rows)), list(map(_number, columns))


def _part(book: ZipFile, name: str) -> str | None:
    """The member of an .xlsx archive that holds the sheet. None for other formats."""
    listings = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    if not set(listings) <= set(book.namelist()):
        return None
    sheets, links = (ElementTree.fromstring(book.read(member)) for member in listings)
    sheet = next(s for s in sheets.iterfind(".//{*}sheet") if s.get("name") == name)
    ids = [value for key, value in sheet.items() if key.endswith("}id")]
    targets = [link.get("Target", "") for link in links if link.get("Id") in ids]
    paths = [path[1:] if path.startswith("/") else f"xl/{path}" for path in targets]
    return next((path for path in paths if path in book.namelist()), None)


def _number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)


def _letters(number: int) -> bytes:
    return _letters((number - 1) // 26) + bytes([65 + (number - 1) % 26]) if number else b""


def _text(cell: object) -> str:
    """A cell as text that reads the same under either decimal mark: 1.234 is 1234e-3."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        if cell.is_integer():
            return str(int(cell))
        mantissa, _, power = repr(cell).partition("e")
        whole, point, part = mantissa.partition(".")
        return f"{int(whole + part)}e{int(power or 0) - len(part)}" if point else repr(cell)
    if isinstance(cell, calamine.CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date) else str(cell)
