"""The cells of delimited text."""

import csv
import io
import mmap
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice, takewhile
from typing import IO, Any

import chardet
import polars as pl

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.layout import HEAD_ROWS, Grid, find_header, grid_of, has_names
from riskbounds.cli.tables.values import MISSING, decimal_marks, is_label, present
from riskbounds.estimators.core.errors import InputError

MAX_ROWS = 50_000_000
HEAD_BYTES = 1 << 20
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Longer numbers may be timestamps, whose last digits a float would lose.
_PLAIN_NUMBER = re.compile(r"-?([0-9]{1,9}(\.[0-9]+)?([eE][+-]?[0-9]+)?|[0-9]{10,15})")


def read_text(file: IO[bytes], head: bytes, table: TableFile, wanted: Sequence[str]) -> Grid:
    """The table in `file`, whose first HEAD_BYTES are `head`."""
    if len(head) == HEAD_BYTES and (grid := _read_regular(file, head, table, wanted)):
        return grid
    file.seek(0)
    data = file.read()
    check_length(data.count(b"\n") - HEAD_ROWS, table.name)
    return _read_any(_decode(data), table, wanted)[0]


def check_length(rows: int, where: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{where} has more than the limit of {MAX_ROWS:,} rows. Use a sample.")


def _decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)[
        "encoding"
    ]
    return data.decode(encoding or "utf-8", errors="replace")


def _delimiter(source: list[str], wanted: Sequence[str]) -> str:
    lines = [re.sub("  +", " ", line)[:1000] for line in source[:HEAD_ROWS] if line.strip()]
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        return declared[1]
    headings = list(takewhile(is_label, (line.strip('" \n') for line in lines)))
    if len(wanted) == 1 and has_names(headings[-1:], wanted):
        # One column, whose commas and spaces belong to its cells.
        return ";" if any("," in line for line in lines) else ","
    options = [mark for mark in ";\t|," if 3 * sum(mark in line for line in lines) > len(lines)]
    # Where every line has a semicolon or a tab, commas belong to the numbers and the names.
    options = [mark for mark in ";\t" if all(mark in line for line in lines)] or options or [" "]
    if len(options) == 1:
        return options[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(
        "\n".join(line.rstrip("\n") for line in lines)[:30_000], delimiters=options
    )
    return dialect.delimiter if dialect and dialect.delimiter in options else options[0]


def _read_any(text: str, table: TableFile, wanted: Sequence[str]) -> tuple[Grid, str]:
    """The table and its delimiter, record by record, whatever its irregularities."""
    where = table.name
    source = io.StringIO(text, None).readlines()
    if "\0" in text:
        line = next(i for i, line in enumerate(source, 1) if "\0" in line)
        raise InputError(
            f"{where}, line {line} holds a NUL byte, so the file is damaged or is not text. "
            "Save or export the table again."
        )
    delimiter = _delimiter(source, wanted)
    if delimiter == " ":  # Columns aligned by spaces, perhaps under a header such as "# x y".
        source = [line.rstrip() + "\n" for line in source]
        source[:1] = [line.removeprefix("#") for line in source[:1]]
    rows, lines = _records(source, delimiter, where)
    header = find_header(rows, wanted, where, table.missing)
    if header is not None and header + 1 < len(rows):
        top = source[lines[header + 1] - 1]
        if _has_row_names(rows[header], rows[header + 1 : header + HEAD_ROWS], top):
            rows[header].insert(0, "")
    grid = grid_of(rows, lines, header, where)
    # Spreadsheets with decimal commas separate by semicolons or tabs, or else quote the numbers.
    grid.expects_point = delimiter not in ";\t"
    return grid, delimiter


def _records(source: list[str], delimiter: str, where: str) -> tuple[list[list[str]], list[int]]:
    """The fields of each record, and the line on which it starts."""
    csv.field_size_limit(1 << 30)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    lines = [1]
    try:
        for row in reader:
            if reader.line_num > lines[-1] and any(_swallows(cell, delimiter) for cell in row):
                raise InputError(
                    f"{where}, lines {lines[-1]} to {reader.line_num}: two quotation marks join "
                    "what look like rows into one cell. If they are ditto marks, write the text "
                    "out; if not, remove the line breaks from the cell."
                )
            rows.append([cell.strip() for cell in row])
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(
            f"{where}, line {lines[-1]}: a quotation mark opens a field and does not close it at "
            "its end. Remove the mark, or quote the whole field."
        ) from error
    return rows, lines


def _swallows(cell: str, delimiter: str) -> bool:
    """Whether a quoted cell holds the end of one row and the start of another."""
    if "\n" not in cell or delimiter not in cell:
        return False
    pieces = [piece.strip() for piece in cell.replace("\n", delimiter).split(delimiter)]
    bare_marks = not pieces[0] and not pieces[-1]
    numbers = sum(bool(re.fullmatch(r"\W?\d[\d\W_eET]*", piece)) for piece in pieces)
    return bare_marks or (numbers >= 2 and (delimiter != " " or 2 * numbers >= len(pieces)))


def _has_row_names(header: list[str], below: Sequence[list[str]], line: str) -> bool:
    """Whether R's write.table wrote it: each row starts with a quoted name that has no heading."""
    rows = [row for row in below if row]
    return (
        line.startswith('"')
        and line.count('"') < 2 * len(below[0])
        and all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def _read_regular(
    file: IO[bytes], head: bytes, table: TableFile, wanted: Sequence[str]
) -> Grid | None:
    """A long table at polars' speed, laid out as its head is. None if the rest is irregular.

    polars and `_records` agree where each line is one record, whose fields are bare or wholly
    quoted. That is checked here, and nothing else is left to polars.
    """
    head = head[: head.rfind(b"\n") + 1]
    try:
        start = b"".join(islice(io.BytesIO(head), 2 * HEAD_ROWS))
        grid, delimiter = _read_any(_decode(start), table, wanted)
    except InputError:  # The head may end inside a quoted field.
        return None
    if delimiter == " " or not len(grid.lines) or b"\r" in start.replace(b"\r\n", b""):
        return None
    first = grid.lines[0]
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find(b"\0") >= 0 or (data.find(b"\r") >= 0 and re.search(rb"\r(?!\n)", data)):
            return None
        if data[-1:] == delimiter.encode():  # polars overlooks an empty field at the very end.
            return None
        has_quotes = data.find(b'"', sum(map(len, islice(io.BytesIO(head), first - 1)))) >= 0

    def read(**how: Any) -> pl.DataFrame | None:
        file.seek(0)
        try:
            return pl.read_csv(file, has_header=False, skip_lines=first - 1, **how)
        except pl.exceptions.PolarsError:
            return None

    @cache
    def lines() -> pl.Series | None:
        whole = read(separator="\0", quote_char=None, schema={"line": pl.String})
        return None if whole is None else whole.to_series()

    if has_quotes:
        mark = f"\\x{ord(delimiter):02x}"
        field = f'("([^"]|"")*"|[^"{mark}]*)'
        if (text := lines()) is None or not text.str.contains(f"^{field}({mark}{field})*$").all():
            return None
    texts = {f"column_{i}": pl.String for i in range(len(grid.columns))}
    typed = {
        name: pl.Float64 if table.decimal != "comma" and _is_plain(column, delimiter) else pl.String
        for name, column in zip(texts, grid.columns, strict=True)
    }
    numeric = [name for name, kind in typed.items() if kind == pl.Float64]
    frame = read(separator=delimiter, schema=typed, null_values=dict.fromkeys(numeric, "NA"))
    if frame is not None and numeric and frame[numeric[0]].null_count():
        # As floats, a row of NA would pass for an empty row or a footnote.
        void = frame.select(pl.all_horizontal(pl.col(numeric).is_null())).to_series()
        if void.any() and ((text := lines()) is None or text.filter(void).str.contains("NA").any()):
            frame = None
    if frame is None and (frame := read(separator=delimiter, schema=texts)) is None:
        return None
    check_length(frame.height, table.name)
    for name, at_head, whole in zip(grid.names, grid.columns, frame, strict=True):
        if not name and not any(at_head) and whole.count():  # Perhaps a shifted cell.
            return None
    words = [column for column in frame if column.dtype == pl.String]
    grid.columns, grid.widths = frame.get_columns(), None
    grid.lines = pl.int_range(first, first + frame.height, dtype=pl.UInt32, eager=True)
    grid.expects_point |= len(words) < frame.width
    if frame[:, -1].null_count():  # Only a count tells a short row from one with empty cells.
        if (text := lines()) is None:
            return None
        counts = [c.str.count_matches(delimiter, literal=True).fill_null(0) for c in (text, *words)]
        grid.widths = 1 + counts[0] - sum(counts[1:])
    return grid


def _is_plain(column: pl.Series, delimiter: str) -> bool:
    """Whether a column starts with bare numbers, in which a point can only be a decimal point."""
    cells = column.to_list()
    others = [cell for cell in cells if not (cell and _PLAIN_NUMBER.fullmatch(cell))]
    plain = len(others) < len(cells) and all((cell or "").lower() in MISSING for cell in others)
    return plain and (delimiter == "," or decimal_marks(present(column)) == ["point"])
