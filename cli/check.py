"""`riskbounds check`: check one formula, written in TeX."""

import gc
from pathlib import Path

import click

from riskbounds.cli import options


class Command(click.Command):
    """A formula may start with a minus sign, even with -h."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]


@click.command("check", cls=Command)
@click.argument("formula")
@click.option(
    "--given", multiple=True, metavar="TEX", help=r"Hypotheses, as in 'n \in \mathbb{N}, x > 0'."
)
@click.option("--let", multiple=True, metavar="TEX", help="A definition, as in 'h = n^{-1/3}'.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if a link is refuted or open.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write a report. By default, nothing is written.",
)
@options.as_json
def command(
    formula: str,
    given: tuple[str, ...],
    let: tuple[str, ...],
    strict: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Check a relation, or each link of a chain of them. Put the TeX in single quotes."""
    # Imports are most of a quick check, and the collector would walk their objects again and again.
    gc.disable()
    from riskbounds.reports import linter
    from riskbounds.verify.audit.check import check
    from riskbounds.verify.records import encode

    gc.freeze()
    gc.enable()
    if out:
        from riskbounds.cli.output.run import output

        with output("audit", out, as_json, compiles=False) as run:
            result = check(formula, given, let)
            run.save(result)
    else:
        result = check(formula, given, let)
        click.echo(encode(result) if as_json else "\n".join(linter.lines(result)))
    if strict and any(claim.verdict in ("refuted", "open") for claim in result.claims):
        raise click.exceptions.Exit(1)
