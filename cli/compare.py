"""`riskbounds compare`: least squares beside the Bayesian spline, on a table."""

from functools import partial
from pathlib import Path

import click

from riskbounds.cli import options

CURVES = "curves.csv"
DRAWS = "draws.nc"
WORK = 20  # With its folds, a row takes about so many times as long as in `fit`.


@click.command("compare")
@options.x
@options.y
@options.controls
@options.weight
@options.groups
@options.shape
@options.monotone
@options.at
@click.option(
    "--sampler",
    type=click.Choice(["gibbs", "pymc"], case_sensitive=False),
    default="gibbs",
    show_default=True,
    help="Both draw from the same posterior. PyMC takes minutes.",
)
@options.table
@options.seed
@options.jobs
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
    sampler: str,
    seed: int,
    jobs: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Set convex or concave least squares beside the Bayesian spline, on TABLE.

    TABLE is CSV, TSV, a workbook or Parquet; - reads standard input. Both curves and their bands
    are saved as curves.csv, and the posterior draws as draws.nc, for arviz.from_netcdf.
    """
    from threadpoolctl import threadpool_limits

    from riskbounds.cli.output.run import csv_file, kernels_for, output, progress
    from riskbounds.cli.tables.places import read_places
    from riskbounds.cli.tables.read import read_sample
    from riskbounds.verify.compare import compare

    with output(
        "compare", out, as_json, label=table.label, inputs=[table.path], extras=[CURVES, DRAWS]
    ) as run:
        sample = read_sample(table, x, y, weight, groups, controls)
        chosen = table.as_options() | sample.as_options(weight, groups)
        places = read_places(at, sample, table)
        fits = WORK * (1 + len(sample.controls))
        # The folds are the jobs. Threads of BLAS would only compete with them for the cores.
        with threadpool_limits(1), kernels_for(len(sample.x), fits), progress("Fitting") as advance:
            result, columns, spline = compare(
                sample, shape, sampler, seed, jobs, chosen, advance, True, places, monotone
            )
        files = {CURVES: csv_file(columns)}
        if spline.draws is not None:
            from riskbounds.estimators.bayes.arviz import save_draws

            files[DRAWS] = partial(save_draws, spline.draws, spline.knots, list(result.controls))
        run.save(result, files)
