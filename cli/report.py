"""`riskbounds report`: draw a saved result again."""

from pathlib import Path

import click

from riskbounds.cli import options
from riskbounds.estimators.core.errors import InputError


@click.command("report")
@click.argument("saved", metavar="RESULT.json", type=click.Path(exists=True, path_type=Path))
@options.out
@options.as_json
def command(saved: Path, out: Path | None, as_json: bool) -> None:
    """Draw a saved result again, from its result.json or the folder that holds it."""
    from riskbounds.cli.output.run import output
    from riskbounds.reports.files import RESULT, command_of
    from riskbounds.verify.records import decode

    if saved.is_dir():
        saved /= RESULT
    try:
        result = decode(saved.read_bytes())
    except InputError as error:
        raise InputError(f"{saved}: {error}") from error
    label = saved.absolute().parent.name if saved.name == RESULT else saved.stem
    in_place = out is not None and (out / RESULT).exists() and (out / RESULT).samefile(saved)
    with output(
        "report",
        out,
        as_json,
        label=label,
        inputs=[saved],
        compiles=False,
        redraw=in_place,
        tag=command_of(result),
    ) as run:
        run.save(result)
