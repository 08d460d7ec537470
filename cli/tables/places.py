"""Values of x that are typed as options, read as a table's cells are."""

from collections.abc import Sequence
from decimal import Decimal

import polars as pl

from riskbounds.cli.options import TableFile
from riskbounds.cli.tables import dates, values
from riskbounds.cli.tables.values import CellError
from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.sample import Sample


def read_places(texts: Sequence[str], sample: Sample, table: TableFile) -> list[float]:
    """The values of `--at`, in the units of the sample's x."""
    try:
        return [_place(pl.Series([text.strip()]), sample, table) for text in texts]
    except CellError as error:
        raise InputError(f"--at {error}") from error


def _place(cell: pl.Series, sample: Sample, table: TableFile) -> float:
    if sample.x_dates:
        moment = dates.dates(cell, table.date_order)
        digits = 9 if moment.dtype == pl.Datetime("ns") else 6
        return float(Decimal(moment.to_physical().item()).scaleb(-digits) - sample.x_origin)
    number = values.numbers(cell, table.decimal, "point").item()
    if sample.x_origin and abs(number) < 1e25:  # A float would lose the last digits.
        number = values.numbers(cell, table.decimal, "point", pl.Decimal(38, 12)).item()
    return float(number - sample.x_origin)
