"""`riskbounds predict`: apply a saved curve or stack to new rows."""

from pathlib import Path

import click

from riskbounds.cli import options

PREDICTIONS = "predictions.csv"


@click.command("predict")
@options.saved
@options.table
@options.out
@options.as_json
def command(saved: Path, table: options.TableFile, out: Path | None, as_json: bool) -> None:
    """Apply the RESULT of fit, compare or aggregate to the rows of TABLE.

    RESULT is a result.json, or the folder that holds it. TABLE is CSV, TSV, a workbook or Parquet;
    - reads standard input. Its columns are matched by name. The predictions are saved as
    predictions.csv.
    """
    from riskbounds.cli.output.run import csv_file, output, read_result
    from riskbounds.cli.tables.new_rows import read_new_rows
    from riskbounds.verify.predict.models import model_of
    from riskbounds.verify.predict.run import predict

    saved, fitted = read_result(saved)
    model = model_of(fitted)
    marks = map(str, fitted.options.get("missing") or ())
    table = table._replace(missing=tuple(dict.fromkeys((*marks, *table.missing))))
    with output(
        "predict", out, as_json, label=table.label, inputs=[saved, table.path], extras=[PREDICTIONS]
    ) as run:
        rows = read_new_rows(table, model)
        chosen = {"result": str(saved)} | table.as_options()
        result, predicted = predict(fitted, model, rows, chosen)
        given = {
            f"{name} (given)" if name in ("line", "predicted") else name: cells
            for name, cells in rows.given.items()
        }
        columns = {"line": rows.lines, **given, "predicted": predicted}
        run.save(result, {PREDICTIONS: csv_file(columns)})
