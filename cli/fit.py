"""`riskbounds fit`: convex least squares on a table."""

from pathlib import Path

import click

from riskbounds.cli import options

FITTED = "fitted.csv"


@click.command("fit")
@options.x
@options.y
@options.controls
@options.weight
@options.groups
@options.shape
@options.monotone
@options.at
@options.table
@options.out
@options.as_json
def command(
    table: options.TableFile,
    x: str | None,
    y: str | None,
    controls: tuple[str, ...],
    weight: str | None,
    groups: str | None,
    shape: str,
    monotone: str | None,
    at: tuple[str, ...],
    out: Path | None,
    as_json: bool,
) -> None:
    """Fit a convex or concave curve to TABLE by least squares.

    TABLE is CSV, TSV, a workbook or Parquet; - reads standard input. The fitted values and
    their 95% band are saved as fitted.csv.
    """
    from riskbounds.cli.output.run import csv_file, kernels_for, output
    from riskbounds.cli.tables.places import read_places
    from riskbounds.cli.tables.read import read_sample
    from riskbounds.verify.fit import fit

    with output(
        "fit", out, as_json, label=table.label, inputs=[table.path], extras=[FITTED]
    ) as run:
        sample = read_sample(table, x, y, weight, groups, controls)
        chosen = table.as_options() | sample.as_options(weight, groups)
        places = read_places(at, sample, table)
        with kernels_for(len(sample.x), 1 + len(sample.controls)):
            result, computed = fit(sample, shape, monotone, chosen, command_line=True, at=places)
        run.save(result, {FITTED: csv_file(sample.columns(**computed))})
