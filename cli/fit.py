"""`riskbounds fit`: convex least squares on a table."""

from pathlib import Path

import click

from riskbounds.cli import options

FITTED = "fitted.csv"


@click.command("fit")
@options.x
@options.y
@click.option("--weight", metavar="COL", help="A column of weights, none of them negative.")
@options.groups
@options.shape
@click.option(
    "--monotone",
    type=click.Choice(["increasing", "decreasing"], case_sensitive=False),
    help="Make the curve monotone as well.",
)
@options.table
@options.out
@options.as_json
def command(
    table: options.TableFile,
    x: str | None,
    y: str | None,
    weight: str | None,
    groups: str | None,
    shape: str,
    monotone: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Fit a convex or concave curve to TABLE by least squares.

    TABLE is CSV, TSV, a workbook or Parquet; - reads standard input. The fitted values and
    their 95% band are saved as fitted.csv.
    """
    from riskbounds.cli.output.run import csv_file, output
    from riskbounds.cli.tables.read import read_sample
    from riskbounds.verify.fit import fit

    with output(
        "fit", out, as_json, label=table.label, inputs=[table.path], extras=[FITTED]
    ) as run:
        sample = read_sample(table, x, y, weight, groups)
        chosen = table.as_options() | {
            "x": sample.x_name,
            "y": sample.y_name,
            "weight": weight,
            "groups": groups,
        }
        result, computed = fit(sample, shape, monotone, chosen, command_line=True)
        run.save(result, {FITTED: csv_file(sample.columns(**computed))})
