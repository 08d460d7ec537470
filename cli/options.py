"""The options that commands share. Each is a decorator that adds the parameter it is named for."""

from pathlib import Path

import click

DEFAULT_SEED = 0


def _all_cores() -> int:
    # joblib counts only the cores that a container or a batch scheduler allows.
    from joblib import cpu_count

    return int(cpu_count())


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
