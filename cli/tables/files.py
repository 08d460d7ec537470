"""The cells of a file, whose kind is told by its first bytes and not by its name."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import IO

import polars as pl

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables.layout import Grid
from riskbounds.cli.tables.text import HEAD_BYTES, check_length, read_text
from riskbounds.cli.tables.values import blanked
from riskbounds.cli.tables.workbook import read_workbook
from riskbounds.estimators.core.errors import InputError

MAX_BYTES = 4 << 30
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"%PDF", b"\x89PNG")


def read_grid(table: TableFile, wanted: Sequence[str]) -> Grid:
    """The table's cells. The `wanted` column names help to find its header and its sheet."""
    with _opened(table) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise InputError(
                f"{table.name} is larger than the limit of {MAX_BYTES >> 30} GB. "
                "Keep only the columns needed, or use a sample."
            )
        head = file.read(HEAD_BYTES)
        file.seek(0)
        if not head.strip() and len(head) < HEAD_BYTES:
            raise InputError(f"{table.name} is empty. Save or export the table again.")
        if head.startswith(_NOT_TABLES):
            raise InputError(
                f"{table.name} must be CSV, TSV, a workbook or Parquet, but is compressed or a "
                "document. Unpack it, or export the table."
            )
        if head.startswith(b"PAR1"):
            grid = _read_parquet(file, table.name)
        elif head.startswith(_WORKBOOKS):
            grid = read_workbook(file.read(), table, wanted)
        else:
            grid = read_text(file, head, table, wanted)
    grid.columns = [blanked(column, table.missing) for column in grid.columns]
    return grid


@contextmanager
def _opened(table: TableFile) -> Iterator[IO[bytes]]:
    """The table as a file on disk. A stream is copied there, until it ends or passes the limit."""
    piped = str(table.path) == "-"
    with nullcontext(sys.stdin.buffer) if piped else table.path.open("rb", buffering=0) as source:
        if not piped and table.path.is_file():
            yield source
            return
        with tempfile.TemporaryFile() as copy:
            while copy.tell() <= MAX_BYTES and (block := source.read(HEAD_BYTES)):
                copy.write(block)
            copy.seek(0)
            yield copy


def _read_parquet(file: IO[bytes], where: str) -> Grid:
    try:
        scan = pl.scan_parquet(file)
        check_length(scan.select(pl.len()).collect().item(), where)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{where} is not a whole Parquet file. Export it again.") from error
    # polars takes some names for patterns, so the columns lose theirs before anything else.
    columns = [column.alias("") for column in frame.get_columns()]
    columns = [c.cast(pl.String) if c.dtype in (pl.Categorical, pl.Enum) else c for c in columns]
    lines = pl.int_range(1, frame.height + 1, dtype=pl.UInt32, eager=True)
    return Grid(where, frame.columns, columns, lines, "row")
