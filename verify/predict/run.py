"""The result of `riskbounds predict`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riskbounds.estimators.core.inputs import Floats
from riskbounds.verify.predict.models import Model
from riskbounds.verify.records import PredictResult, Result, Table, finite

SHOWN_ROWS = 10
SHOWN_COLUMNS = 4


class NewRows(NamedTuple):
    """Every row's line and cells, as `given`; and the `complete` rows as a model takes them."""

    lines: NDArray[np.integer]
    given: dict[str, Any]
    complete: NDArray[np.bool_]
    columns: dict[str, Any]
    notes: list[str]


def predict(
    saved: Result, model: Model, rows: NewRows, options: Mapping[str, Any]
) -> tuple[PredictResult, Floats]:
    """The result, and a prediction for each row, which is NaN where a cell is empty."""
    n, predicted = int(rows.complete.sum()), np.full(len(rows.lines), np.nan)
    predicted[rows.complete] = model.predict(rows.columns, n)
    conclusion = f"Predicted {_rows(n)} by {model.name}."
    if curve := model.curve:
        x = rows.columns[curve.column]
        if beyond := int(np.sum((x < curve.knots[0]) | (x > curve.knots[-1]))):
            conclusion += (
                f' In {_rows(beyond)}, "{curve.column}" lies beyond the data that were fitted. '
                "There the curve's end piece is continued, which nothing has tested."
            )
    given = dict(list(rows.given.items())[:SHOWN_COLUMNS])
    first: list[list[Any]] = [
        [int(line), *(_plain(cells[i]) for cells in given.values()), finite(predicted[i])]
        for i, line in enumerate(rows.lines[:SHOWN_ROWS])
    ]
    caption = "predictions.csv has every row, in the table's order."
    result = PredictResult(
        title=f"Predictions of {saved.options.get('y', 'y')}",
        conclusion=conclusion,
        notes=[*rows.notes, *model.notes, f"The saved result's conclusion: {saved.conclusion}"],
        exhibits=[Table("The first rows", ["Line", *given, "Predicted"], first, caption, True)],
        options=dict(options),
        n=n,
        left_out=len(predicted) - n,
    )
    return result, predicted


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _plain(cell: Any) -> str | float | None:
    return cell if cell is None or isinstance(cell, float) else str(cell)
