"""How a table's cells read, on the page and in the terminal alike."""

import math
from decimal import Decimal

from riskbounds.verify.records import Estimate, Table

Entry = str | int | float | Estimate | None
UNKNOWN = "–"
DIGITS = 5
PHONE = 35  # The digits that fit across one.


def table_text(table: Table) -> list[list[str]]:
    """The rows as text. A column of close numbers gets the digits that tell them apart."""
    digits = []
    for i in range(len(table.columns)):
        cells = (cell for row in table.rows for cell in row[i : i + 1])
        numbers = [cell for cell in cells if isinstance(cell, float) and math.isfinite(cell)] or [0]
        spread, size = max(numbers) - min(numbers), max(map(abs, numbers))
        close = 1e-11 * size < spread < size
        digits.append(DIGITS + int(math.log10(size / spread)) if close else DIGITS)
    return [list(map(cell_text, row, digits)) for row in table.rows]


def cell_text(cell: Entry, digits: int = DIGITS) -> str:
    """Text as it is, a number to `digits` digits, an estimate to the second digit of its error.

    >>> cell_text(Estimate(0.123456, 0.0021)), cell_text(1234567.8), cell_text(None)
    ('0.1235 ± 0.0021', '1,234,568', '–')
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Estimate):
        return _estimate(cell.mean, cell.se)
    if isinstance(cell, int):
        return f"{cell:,}" if abs(cell) < 10**30 else f"{Decimal(cell):.{digits}g}"
    if cell is None or not math.isfinite(cell):
        return UNKNOWN
    if abs(cell) < 1e4:
        return f"{cell:z.{digits}g}"
    return f"{cell:,.0f}" if 10 ** (digits - 1) <= abs(cell) < 1e12 else f"{cell:,.{digits}g}"


def interval_text(value: float | None, low: float | None, high: float | None) -> str:
    """A value and its interval, to the second digit of half the interval's width.

    >>> interval_text(1234.5678, 1201.234, 1270.1), interval_text(0.5, None, None)
    ('1,235 (1,201 to 1,270)', '0.5')
    """
    if value is None or low is None or high is None:
        return cell_text(value)
    texts = (_within(figure, high / 2 - low / 2) for figure in (value, low, high))
    return "{} ({} to {})".format(*texts)


def numeric_columns(table: Table) -> list[bool]:
    """Which columns are mostly numbers, and so are aligned to the right."""
    texts = [[isinstance(cell, str) for cell in row] for row in table.rows]
    return [
        2 * sum(any(row[i : i + 1]) for row in texts) < len(texts)
        for i in range(len(table.columns))
    ]


def fits_a_phone(table: Table) -> bool:
    """Roughly. A number stays on one line, and text wraps, but not to less than 12 letters."""

    def width(text: str, least: int) -> int:
        return max([min(len(text), least), *map(len, text.split())])

    rows, total = table_text(table), 1.4 * (len(table.columns) - 1)
    for i, (name, numeric) in enumerate(zip(table.columns, numeric_columns(table), strict=True)):
        cells = (cell for row in rows for cell in row[i : i + 1])
        total += max([width(name, 0), *(width(cell, PHONE if numeric else 12) for cell in cells)])
    return total <= PHONE


def _estimate(mean: float | None, se: float | None) -> str:
    if mean is None or se is None or not math.isfinite(mean + se):
        return cell_text(mean)
    if se <= 1e-10 * abs(mean):
        return f"{cell_text(mean)} ± {se:.2g}"
    return f"{_within(mean, se)} ± {_within(se, se, abs(mean))}"


def _within(value: float, error: float, beside: float = 0.0) -> str:
    """To the second digit of the error; with an exponent if what stands `beside` it needs one."""
    if not 1e-13 * abs(value) < error < math.inf:
        return cell_text(value)
    decimals = 1 - math.floor(math.log10(error))
    size = math.floor(math.log10(max(abs(value), error)))
    if 1e-3 <= max(abs(value), error, beside) < 1e9:
        return f"{value:z,.{max(decimals, 0)}f}"
    return f"{value:.{decimals + size}e}"
