"""The options that commands share. Each is a decorator that adds the parameter it is named for."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

DEFAULT_SEED = 0


class TableFile(NamedTuple):
    """A table's path ("-" is standard input), and the answers to what it may leave open."""

    path: Path
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "standard input" if str(self.path) == "-" else self.path.name

    @property
    def label(self) -> str:
        """For the name of the default folder."""
        return " ".join(filter(None, (self.path.stem, self.sheet)))

    def as_options(self) -> dict[str, Any]:
        """The entries for a result's `options`."""
        answers = {key: value for key, value in self._asdict().items() if value}
        return {"table": str(answers.pop("path"))} | answers


def table(command: Callable[..., None]) -> Callable[..., None]:
    """The TABLE argument with the reader's options, passed together as `table: TableFile`."""

    @click.argument(
        "table", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
    )
    @click.option("--sheet", metavar="NAME", help="The sheet to read, if several hold tables.")
    @click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        help="The decimal mark, if the table leaves it open.",
    )
    @click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="The order of day, month and year, if the table leaves it open.",
    )
    @click.option(
        "--missing",
        multiple=True,
        metavar="TEXT",
        help="Another spelling of an empty cell, such as -999. Repeat it for each.",
    )
    @wraps(command)
    def bundled(table: Path, **others: Any) -> None:
        answers = (others.pop(name) for name in TableFile._fields[1:])
        command(table=TableFile(table, *answers), **others)

    return bundled


def _all_cores() -> int:
    # joblib counts only the cores that a container or a batch scheduler allows.
    from joblib import cpu_count

    return int(cpu_count())


saved = click.argument("saved", metavar="RESULT", type=click.Path(exists=True, path_type=Path))
out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write. By default, a folder under riskbounds-out/.",
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON instead of the summary."
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=DEFAULT_SEED,
    show_default=True,
    metavar="N",
    help="Seed of the random numbers.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=_all_cores,
    show_default="all cores",
    metavar="N",
    help="How many cores to use.",
)
shape = click.option(
    "--shape",
    type=click.Choice(["convex", "concave"], case_sensitive=False),
    default="convex",
    show_default=True,
    help="The shape of the curve.",
)
groups = click.option(
    "--groups", metavar="COL", help="A column that labels repeated measures of one subject."
)
weight = click.option("--weight", metavar="COL", help="A column of weights, none of them negative.")
monotone = click.option(
    "--monotone",
    type=click.Choice(["increasing", "decreasing"], case_sensitive=False),
    help="Make the curve monotone as well.",
)
controls = click.option(
    "--control",
    "controls",
    multiple=True,
    metavar="COL",
    help="A column of numbers or text that enters linearly. Repeat it for each.",
)
at = click.option(
    "--at",
    multiple=True,
    metavar="X",
    help="Give the curve and its slope at this x, with intervals. Repeat it for each.",
)
x = click.option("--x", metavar="COL", help="The column of x: numbers or dates.")
y = click.option(
    "--y", metavar="COL", help="The column of y. With two numeric columns, neither is needed."
)
