"""The terminal summary of any result: its conclusion, its notes and its headline tables."""

from typing import TextIO

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from riskbounds.reports.cells import cell_text, numeric_columns
from riskbounds.reports.text import one_line
from riskbounds.verify.records import Result, Table


def summary(result: Result, file: TextIO) -> None:
    """Write the summary to `file`. Users' text is never read as markup."""
    console = Console(file=file)
    console.print(Text(one_line(result.title), style="bold"), soft_wrap=True)
    for paragraph in (result.conclusion, *result.notes):
        console.print(Text(one_line(paragraph)), soft_wrap=True)
    for table in result.exhibits:
        if isinstance(table, Table) and table.headline:
            grid = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for name, numeric in zip(table.columns, numeric_columns(table), strict=True):
                grid.add_column(
                    Text(one_line(name)), justify="right" if numeric else "left", overflow="fold"
                )
            for row in table.rows:
                grid.add_row(*(Text(one_line(cell_text(cell))) for cell in row))
            console.print(Text(f"\n{one_line(table.title)}", style="bold"), grid)
