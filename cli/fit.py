"""`riskbounds fit`: convex least squares on a table."""

import atexit
import gc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click

from riskbounds.cli import options

FITTED = "fitted.csv"
LARGE_BYTES = 16 << 20


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Spare the garbage collector its walks over the libraries' objects, now and at exit."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@click.command("fit")
@options.x
@options.y
@click.option("--weight", metavar="COL", help="A column of weights, none of them negative.")
@options.shape
@click.option(
    "--monotone",
    type=click.Choice(["increasing", "decreasing"], case_sensitive=False),
    help="Make the curve monotone as well.",
)
@options.table
@options.out
@options.as_json
@_rare_collections()
def command(
    table: options.TableFile,
    x: str | None,
    y: str | None,
    weight: str | None,
    shape: str,
    monotone: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Fit a convex or concave curve to TABLE by least squares.

    TABLE is CSV, TSV, a workbook or Parquet; - reads standard input. The fitted values and
    their 95% band are saved as fitted.csv.
    """
    from riskbounds.cli.output import csv_file, output
    from riskbounds.cli.tables import read_sample

    with output(
        "fit", out, as_json, label=table.path.stem, inputs=[table.path], extras=[FITTED]
    ) as run:
        with ThreadPoolExecutor(1) as background:
            if table.path.is_file() and table.path.stat().st_size > LARGE_BYTES:
                background.submit(_load)
            sample = read_sample(table, x, y, weight)
        from riskbounds.verify.fit import fit

        chosen = table.as_options() | {"x": sample.x_name, "y": sample.y_name, "weight": weight}
        result, computed = fit(sample, shape, monotone, chosen)
        run.save(result, {FITTED: csv_file(sample.columns(**computed))})


def _load() -> None:
    """Start numba and import the later steps, while polars reads without holding the GIL."""
    from riskbounds.estimators.inputs import as_vector

    as_vector([0.0], "x")
    import_module("riskbounds.verify.fit")
    import_module("riskbounds.reports.page")
