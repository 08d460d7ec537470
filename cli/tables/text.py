"""The cells of delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import chardet
import polars as pl

from riskbounds.cli.tables.layout import HEAD_ROWS, Grid, find_header, grid_of
from riskbounds.cli.tables.values import MISSING, decimal_marks, present
from riskbounds.estimators.core.errors import InputError

MAX_ROWS = 50_000_000
HEAD_BYTES = 1 << 20
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_PLAIN_NUMBER = r"^-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?$"


def read_text(
    source: Path | bytes, head: bytes, where: str, wanted: Sequence[str], decimal: str | None
) -> Grid:
    """The table in `source`, whose first HEAD_BYTES are `head`."""
    if len(head) == HEAD_BYTES and (grid := _read_regular(source, head, where, wanted, decimal)):
        return grid
    data = source.read_bytes() if isinstance(source, Path) else source
    check_length(data.count(b"\n") - HEAD_ROWS, where)
    return _read_any(_decode(data), where, wanted)[0]


def check_length(rows: int, where: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{where} has more than the limit of {MAX_ROWS:,} rows. Use a sample.")


def _decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)["encoding"]
    return data.decode(encoding or "utf-8", errors="replace").replace("\0", "")


def _delimiter(text: str) -> str:
    lines = [line for line in islice(io.StringIO(text[:30_000], None), HEAD_ROWS) if line.strip()]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        return declared[1]
    options = [mark for mark in ";\t|," if 3 * sum(mark in line for line in lines) > len(lines)]
    # Where every line has a semicolon or a tab, commas belong to the numbers and the names.
    options = [mark for mark in ";\t" if all(mark in line for line in lines)] or options or [" "]
    if len(options) == 1:
        return options[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("".join(lines), delimiters=options)
    return dialect.delimiter if dialect and dialect.delimiter in options else options[0]


def _read_any(text: str, where: str, wanted: Sequence[str]) -> tuple[Grid, str]:
    """The table and its delimiter, record by record, whatever its irregularities."""
    delimiter = _delimiter(text)
    if delimiter == " ":  # Columns aligned by spaces, perhaps under a header such as "# x y".
        text = re.sub(r"(?m)\A# *|[ \t]+(?=\r?$)", "", text)
    csv.field_size_limit(1 << 30)
    reader = csv.reader(
        io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    lines = [1]
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(
            f"{where}, line {lines[-1]}: a quotation mark opens a field and does not close it at "
            "its end. Remove the mark, or quote the whole field."
        ) from error
    header = find_header(rows, wanted, where)
    grid = grid_of(rows, lines[:-1], header, where)
    body = rows[len(rows) - len(grid.lines) :]
    widths = Counter(len(row) for row in body if any(row))
    usual = max(widths, key=widths.__getitem__, default=0)
    allowed = usual if header is None else len(rows[header])
    for i, row in enumerate(body if max(widths, default=0) > allowed else ()):
        # A separator at the end of every row is harmless. On one row, it may have shifted cells.
        if any(row[allowed:]) or (any(row) and len(row) > max(usual, allowed)):
            raise InputError(
                f"{grid.place(i)} has {len(row)} fields, and the table has {allowed} columns. "
                f"Name every column, and put quotes around a cell that holds {delimiter!r}."
            )
    grid.widths = pl.Series([len(row) for row in body], dtype=pl.Int64)
    # Spreadsheets with decimal commas separate by semicolons or tabs, or else quote the numbers.
    grid.expects_point = delimiter not in ";\t"
    return grid, delimiter


def _read_regular(
    source: Path | bytes, head: bytes, where: str, wanted: Sequence[str], decimal: str | None
) -> Grid | None:
    """A long table at polars' speed, laid out as its head is. None if the rest is irregular."""
    head = head[: head.rfind(b"\n") + 1]
    if not head or b"\0" in head or b"\r" in head.replace(b"\r\n", b""):
        return None
    try:
        start = b"".join(islice(io.BytesIO(head), 2 * HEAD_ROWS))
        grid, delimiter = _read_any(_decode(start), where, wanted)
    except InputError:  # The head may end inside a quoted field.
        return None
    if delimiter == " " or not len(grid.lines):
        return None
    first = grid.lines[0]
    texts = {f"column_{i}": pl.String for i in range(len(grid.columns))}
    typed = {
        name: pl.Float64 if decimal != "comma" and _is_plain(column, delimiter) else pl.String
        for name, column in zip(texts, grid.columns, strict=True)
    }
    read = partial(
        pl.read_csv,
        source.absolute() if isinstance(source, Path) else source,
        has_header=False,
        skip_lines=first - 1,
        glob=False,
    )
    for schema in (typed, texts):
        try:
            frame = read(separator=delimiter, schema=schema, null_values="NA")
            break
        except pl.exceptions.PolarsError:
            continue
    else:
        return None
    check_length(frame.height, where)
    words = [column for column in frame if column.dtype == pl.String]
    # Rows that span lines, or that polars splits otherwise than `_read_any` does.
    if any(column.str.contains(r'[\r\n\x00]|^ +"').any() for column in words):
        return None
    for name, at_head, whole in zip(grid.names, grid.columns, frame, strict=True):
        if not name and not any(at_head) and whole.count():  # Perhaps a shifted cell.
            return None
    grid.columns, grid.widths = frame.get_columns(), None
    grid.lines = pl.int_range(first, first + frame.height, dtype=pl.UInt32, eager=True)
    grid.expects_point |= len(words) < frame.width
    if frame[:, -1].null_count():  # Only a count tells a short row from one with empty cells.
        lines = read(separator="\0", quote_char=None, schema={"line": pl.String}).to_series()
        counts = [
            c.str.count_matches(delimiter, literal=True).fill_null(0) for c in (lines, *words)
        ]
        grid.widths = 1 + counts[0] - sum(counts[1:])
    return grid


def _is_plain(column: pl.Series, delimiter: str) -> bool:
    """Whether a column starts with bare numbers, in which a point can only be a decimal point."""
    cells = column.filter(~column.str.to_lowercase().is_in(MISSING))
    plain = bool(len(cells)) and cells.str.contains(_PLAIN_NUMBER).all()
    return plain and (delimiter == "," or decimal_marks(present(cells)) == ["point"])
