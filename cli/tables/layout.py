"""Where a table starts and ends among titles, units, totals and footnotes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import polars as pl

from riskbounds.cli.tables.values import is_label, is_value, quoted
from riskbounds.estimators.core.errors import InputError

HEAD_ROWS = 200
FOOT_ROWS = 20
_TOTAL = r"(?i)^\W*((grand |sub-? ?)?totals?|summe|gesamt|totale?|totaal|итого|合计|合計)\W*$"
_SUMMARY = re.compile(rf"{_TOTAL}|^(sum|mean|average|avg|median|std|stdev)\W*$")
_PERHAPS_SUMMARY = re.compile(r"(?i)(total\b.*|.*\btotal|min(imum)?|max(imum)?|count|all)\W*$")
_UNIT = re.compile(r"[(\[].*[)\]]|\W+|[kmcµ]?[gml]|usd|eur|gbp", re.IGNORECASE)


@dataclass
class Grid:
    """A table's cells by column: text, unless the file gives them a type.

    An unnamed column has the name "". `lines` holds each row's line in the file, and `widths`
    how many fields it had there, where that can differ from the number of columns.
    """

    where: str
    names: list[str]
    columns: list[pl.Series]
    lines: pl.Series
    line_word: str = "line"
    widths: pl.Series | None = None
    expects_point: bool = False
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.where}, {self.line_word} {self.lines[row]}"

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def row(self, row: int) -> list[str]:
        cells = (column[row] for column in self.columns)
        return ["" if cell is None else str(cell).strip() for cell in cells]

    def keep(self, rows: pl.Series) -> None:
        if not rows.all():
            self.columns = [column.filter(rows) for column in self.columns]
            self.lines = self.lines.filter(rows)
            self.widths = None if self.widths is None else self.widths.filter(rows)

    def skip(self, row: int, what: str) -> None:
        text = quoted(next(cell for cell in self.row(row) if cell))
        self.notes.append(f"Skipped {self.line_word} {self.lines[row]} as {what}: {text}.")
        self.keep(self.lines != self.lines[row])


def name_key(name: str) -> str:
    """What two spellings of one column name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def has_names(row: Sequence[str], wanted: Sequence[str]) -> bool:
    return bool(wanted) and set(map(name_key, wanted)) <= set(map(name_key, row))


def is_data(row: Sequence[str]) -> bool:
    """Every command needs two columns of values, so a row with fewer may be a title or header."""
    return sum(map(is_value, row)) >= 2


def find_header(rows: Sequence[list[str]], wanted: Sequence[str], where: str) -> int | None:
    """The index of the header among the first rows, or None if the data start without one."""
    rows = rows[:HEAD_ROWS]
    data = next((i for i, row in enumerate(rows) if is_data(row)), len(rows))
    named = [i for i, row in enumerate(rows[: data + 1]) if has_names(row, wanted)]
    if not named and not all(map(is_value, wanted)):
        named = [i for i, row in enumerate(rows) if has_names(row, wanted)]
    if named:
        return max(named, key=lambda i: sum(map(bool, rows[i])))

    def merit(i: int) -> tuple[int, int, int]:
        cells = [cell for cell in rows[i] if cell]
        labels = sum(is_label(cell) for cell in cells)
        return labels, -sum(bool(_UNIT.fullmatch(cell)) for cell in cells), i

    best = max(range(data), key=merit, default=None)
    if (
        best is not None
        and merit(best)[0]
        and (data == len(rows) or sum(map(bool, rows[best])) > 1)
    ):
        return best
    if data < len(rows) and _may_be_names(rows[data], rows[data + 1 :]):
        raise InputError(
            f"{where}: the first row, {quoted(', '.join(rows[data]))}, may be data or the "
            "columns' names. If it is names, give them as options; if not, add a header."
        )
    return None


def _may_be_names(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row with values in it counts 0, 1, 2 or 2019, 2020, or has words over numbers."""
    values = [cell for cell in row if is_value(cell)]
    if values[0].isdecimal() and values == [str(int(values[0]) + i) for i in range(len(values))]:
        return True
    worded = (is_label(cell) or bool(re.search("[a-df-z]{2}", cell)) for cell in row)
    plain = (bool(re.fullmatch(r"[\d.,eE+-]+", cell)) for cell in (below[0] if below else ()))
    return any(word and number for word, number in zip(worded, plain, strict=False))


def grid_of(
    rows: Sequence[list[str]], lines: Sequence[int], header: int | None, where: str
) -> Grid:
    """The rows under the header. With no header, those from the first row of data."""
    if header is None:
        start = next((i for i, row in enumerate(rows) if any(map(is_value, row))), len(rows))
        notes = ["The table has no header, so its columns are named by their position."]
    else:
        start, notes = header + 1, []
    names = [] if header is None else [" ".join(name.split()) for name in rows[header]]
    if above := sum(map(any, rows[: start if header is None else header])):
        notes.append(f"Skipped {above} row{'s' * (above > 1)} of text above the table.")
    columns = [pl.Series(cells, dtype=pl.String) for cells in zip_longest(*rows[start:])]
    empty = pl.Series(dtype=pl.String).clear(len(rows) - start)
    columns += [empty] * (len(names) - len(columns))
    names += [""] * (len(columns) - len(names))
    return Grid(where, names, columns, pl.Series(lines[start:], dtype=pl.Int64), notes=notes)


def trim(grid: Grid, used: Sequence[int]) -> None:
    """Remove empty rows, a row of units, and the totals and footnotes under the data."""
    if all(column.null_count() or column.dtype == pl.String for column in grid.columns):
        frame = pl.DataFrame({str(i): column for i, column in enumerate(grid.columns)})
        filled = pl.any_horizontal(
            pl.col(pl.String).str.contains(r"\S").fill_null(False),
            pl.exclude(pl.String).is_not_null(),
        )
        grid.keep(frame.select(filled).to_series())
    if len(grid.lines):
        row = grid.row(0)
        unitlike = any(is_label(row[i]) or _UNIT.fullmatch(row[i]) for i in used)
        if unitlike and not any(map(is_value, row)):
            grid.skip(0, "units")

    for _ in range(FOOT_ROWS):
        last = len(grid.lines) - 1
        cells = [cell for cell in grid.row(last) if cell] if last > 0 else []
        if len(cells) == 1 and is_label(cells[0]):
            grid.skip(last, "a footnote")
        elif last > 0 and any(_ends_with(column, _SUMMARY) for column in grid.columns):
            grid.skip(last, "a summary")
        else:
            break
    for column in grid.columns:
        if column.dtype == pl.String and len(column):
            totals = column.str.contains(_TOTAL).arg_true()
            if len(totals) or _ends_with(column, _PERHAPS_SUMMARY):
                at = totals[0] if len(totals) else len(column) - 1
                raise InputError(
                    f"{grid.place(at)}: {quoted(column[at])} suggests a summary of other rows. "
                    "Remove the row or, if it is an observation, reword that cell."
                )


def _ends_with(column: pl.Series, word: re.Pattern[str]) -> bool:
    """Whether the last cell is such a word, and is no category that the rows above use."""
    label = column[-1]
    return isinstance(label, str) and bool(word.match(label)) and (column == label).sum() == 1
