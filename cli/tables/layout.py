"""Where a table starts and ends among titles, units, totals and footnotes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import polars as pl

from riskbounds.cli.tables.values import from_latin_1, is_label, is_value, quoted
from riskbounds.estimators.core.errors import InputError

HEAD_ROWS = 200
FOOT_ROWS = 20
DETAIL_ROWS = 5
_TOTAL = r"(?i)^\W*((grand |sub-? ?)?totals?|summe|gesamt|totale?|totaal|итого|合计|合計)\W*$"
_SUMMARY = re.compile(rf"{_TOTAL}|^(sum|mean|average|avg|median|std|stdev)\W*$")
_PERHAPS_SUMMARY = re.compile(r"(?i)total\b|(.*\btotal|min(imum)?|max(imum)?|count|all)\W*$")
_NUMBER = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?")
_UNIT = re.compile(r"[(\[].*[)\]]|\W+|[kmcµ]?[gml]|usd|eur|gbp", re.IGNORECASE)


@dataclass
class Grid:
    """A table's cells by column: text, unless the file gives them a type.

    An unnamed column has the name "". `lines` holds each row's line in the file, and `widths`
    how many fields it had there, where that can differ from the number of columns. `positions`
    numbers the columns as the file does, where empty ones were left out.
    """

    where: str
    names: list[str]
    columns: list[pl.Series]
    lines: pl.Series
    line_word: str = "line"
    widths: pl.Series | None = None
    positions: Sequence[int] = ()
    expects_point: bool = False
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.where}, {self.line_word} {self.lines[row]}"

    def position(self, column: int) -> str:
        return f"column {self.positions[column] if self.positions else column + 1}"

    def name(self, column: int) -> str:
        """A name that no other column has."""
        name, position = self.names[column], self.position(column)
        return f"{name} ({position})" if name and self._uses[name] > 1 else name or position

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.names)

    def row(self, row: int) -> list[str]:
        # Python has no value for some typed cells, such as a date in the year 10000.
        cells = (
            c[row] if not c.dtype.is_temporal() else c.to_physical()[row] for c in self.columns
        )
        return ["" if cell is None else str(cell).strip() for cell in cells]

    def texts(self) -> pl.Series:
        """The columns of text, end to end: one search is far quicker than one for each."""
        columns = (column for column in self.columns if column.dtype == pl.String)
        return pl.concat([pl.Series(dtype=pl.String), *columns])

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
    return " ".join(unicodedata.normalize("NFKC", from_latin_1(name)).casefold().split())


def has_names(row: Sequence[str], wanted: Sequence[str]) -> bool:
    return bool(wanted) and set(map(name_key, wanted)) <= set(map(name_key, row))


def is_data(row: Sequence[str]) -> bool:
    """Every command needs two columns of values, so a row with fewer may be a title or header."""
    return sum(map(is_value, row)) >= 2


def find_header(
    rows: Sequence[list[str]], wanted: Sequence[str], where: str, missing: Sequence[str]
) -> int | None:
    """The index of the header among the first rows, or None if the data start without one."""
    marks = set(map(name_key, missing)) - set(map(name_key, wanted))
    rows = rows[:HEAD_ROWS]
    if marks:  # Such a cell stands for a value, so its row is no header.
        rows = [["0.5" if name_key(cell) in marks else cell for cell in row] for row in rows]
    data = _first_data(rows)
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


def _first_data(rows: Sequence[list[str]]) -> int:
    """The first row of data, past a few such as "Exported, 2024-01-31, 12:00" above a header.

    Those are fewer than the rows under the header, and unlike them in which cells hold numbers.
    """

    def pattern(i: int) -> list[tuple[int, bool]]:
        return [(k, bool(_NUMBER.fullmatch(c))) for k, c in enumerate(rows[i]) if is_value(c)]

    data = [i for i, row in enumerate(rows) if is_data(row)]
    for count, start in enumerate(data[1 : min(DETAIL_ROWS, (len(data) - 1) // 2) + 1], 1):
        between = rows[data[count - 1] + 1 : start]
        headed = any(sum(map(is_label, row)) >= len(pattern(start)) for row in between)
        numeric = any(all(map(_NUMBER.fullmatch, filter(None, rows[i]))) for i in data[:count])
        if headed and not numeric and pattern(start) not in map(pattern, data[:count]):
            return start
    return data[0] if data else len(rows)


def _may_be_names(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row with values in it counts 0, 1, 2 or 2019, 2020, or has words over numbers."""
    values = [cell for cell in row if is_value(cell)]
    if values[0].isdecimal() and values == [str(int(values[0]) + i) for i in range(len(values))]:
        return True
    worded = (is_label(cell) or bool(re.search("[a-df-z]{2}", cell)) for cell in row)
    plain = (bool(_NUMBER.fullmatch(cell)) for cell in (below[0] if below else ()))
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
    kept = [i for i in range(start, len(rows)) if any(rows[i])]
    body = [rows[i] for i in kept]
    numbers = pl.Series([lines[i] for i in kept], dtype=pl.Int64)
    widths = pl.Series(list(map(len, body)), dtype=pl.Int64)
    grid = Grid(where, names, [], numbers, widths=widths, notes=notes)
    _check_widths(grid, body, None if header is None else len(names))
    width = max(len(names), max(map(len, body), default=0))
    check_density(len(body), width, int(widths.sum()), where)
    grid.columns = [pl.Series(cells, dtype=pl.String) for cells in zip_longest(*body)]
    grid.columns += [pl.Series(dtype=pl.String).clear(len(body))] * (width - len(grid.columns))
    grid.names += [""] * (width - len(names))
    return grid


def _check_widths(grid: Grid, body: Sequence[list[str]], named: int | None) -> None:
    """A separator at the end of every row is harmless. On one row, it may have shifted cells."""
    widths = Counter(map(len, body))
    usual = max(widths, key=widths.__getitem__, default=0)
    allowed = usual if named is None else named
    if body and allowed > max(widths) + 100:
        raise InputError(
            f"{grid.where}: the header has {allowed:,} fields, and no row has more than "
            f"{max(widths):,}. Remove those that name no column."
        )
    for i, row in enumerate(body if max(widths, default=0) > allowed else ()):
        if any(row[allowed:]) or len(row) > max(usual, allowed):
            raise InputError(
                f"{grid.place(i)} has {len(row):,} fields, and the table has {allowed} columns. "
                "Name every column, and put quotes around a cell that holds the separator."
            )


def check_density(rows: int, columns: int, cells: int, where: str) -> None:
    """Refuse a table that would take far more time and memory than its size suggests."""
    if rows * columns > 20 * cells + 10**6:
        raise InputError(
            f"{where} has only {cells:,} cells in {rows:,} rows and {columns:,} columns. "
            "Remove the cells that lie outside the table."
        )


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
    if rows := len(grid.lines):
        texts = grid.texts()
        suspects = texts.str.contains(_TOTAL).arg_true().head(1).to_list()
        ends = (_ends_with(c, _PERHAPS_SUMMARY) for c in grid.columns if c.dtype == pl.String)
        if suspects := suspects or [k * rows - 1 for k, found in enumerate(ends, 1) if found]:
            raise InputError(
                f"{grid.place(suspects[0] % rows)}: {quoted(texts[suspects[0]])} suggests a "
                "summary of other rows. Remove the row or, if it is an observation, reword it."
            )


def _ends_with(column: pl.Series, word: re.Pattern[str]) -> bool:
    """Whether the last cell is such a word, and is no category that the rows above use."""
    label = column[-1] if column.dtype == pl.String else None
    return isinstance(label, str) and bool(word.match(label)) and (column == label).sum() == 1
