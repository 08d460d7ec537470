"""`riskbounds aggregate`: select or combine a table's prediction columns?"""

from pathlib import Path

import click

from riskbounds.cli import options

WEIGHTS = "weights.csv"


@click.command("aggregate")
@click.option("--y", required=True, metavar="COL", help="The column of observed values.")
@click.option(
    "--columns",
    multiple=True,
    metavar="COL",
    help="A column of predictions; repeat it for each. By default, all other numeric columns.",
)
@click.option("--weight", metavar="COL", help="A column of how much each row's error counts.")
@options.table
@options.seed
@options.jobs
@options.out
@options.as_json
def command(
    table: options.TableFile,
    y: str,
    columns: tuple[str, ...],
    weight: str | None,
    seed: int,
    jobs: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Decide whether to select one of TABLE's prediction columns or to combine them.

    The predictions must be held out: made without the rows that they predict. TABLE is CSV, TSV,
    a workbook or Parquet; - reads standard input. The weights are saved as weights.csv.
    """
    from threadpoolctl import threadpool_limits

    from riskbounds.cli.output.run import csv_file, output
    from riskbounds.cli.tables.read import read_predictions
    from riskbounds.verify.aggregate.result import screen, select_or_combine

    with output(
        "aggregate", out, as_json, label=table.label, inputs=[table.path], extras=[WEIGHTS]
    ) as run:
        read = read_predictions(table, y, columns, weight)
        target, predictions, y_name, names, left_out, notes, w = read
        if not columns:
            kept, reasons = screen(predictions, target, names)
            if reasons:
                predictions, names = predictions.take(kept, axis=1), [names[j] for j in kept]
                notes = [*notes, *(f"{r} To use it, name it with --columns." for r in reasons)]
        with threadpool_limits(1):  # A threaded sum depends on the number of cores.
            result = select_or_combine(
                predictions,
                target,
                names,
                sample_weight=w,
                y_name=y_name,
                seed=seed,
                jobs=jobs,
                left_out=left_out,
                notes=notes,
                command_line=True,
                options=table.as_options()
                | {"y": y_name, "columns": list(columns), "weight": weight},
            )
        weights = {method: list(each.values()) for method, each in result.weights.items()}
        run.save(result, {WEIGHTS: csv_file({"column": names, **weights})})
