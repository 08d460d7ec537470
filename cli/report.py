"""`riskbounds report`: draw a saved result again."""

from pathlib import Path

import click

from riskbounds.cli import options


@click.command("report")
@options.saved
@options.out
@options.as_json
def command(saved: Path, out: Path | None, as_json: bool) -> None:
    """Draw a saved result again, from its result.json or the folder that holds it."""
    from riskbounds.cli.output.run import output, read_result
    from riskbounds.reports.files import RESULT, command_of

    saved, result = read_result(saved)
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
