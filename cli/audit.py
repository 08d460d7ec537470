"""`riskbounds audit`: check the built-in claims, or a user's own."""

from pathlib import Path
from typing import Literal

import click

from riskbounds.cli import options


@click.command("audit")
@click.argument("targets", metavar="[ID, PAPER.tex or FILE.py]...", nargs=-1)
@click.option(
    "--depth",
    type=click.Choice(["quick", "full"]),
    default="quick",
    show_default=True,
    help="How large the simulations are.",
)
@click.option("--strict", is_flag=True, help="Exit with status 1 if a claim is refuted or open.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="How long one check may take. By default 60, and more for a simulation.",
)
@click.option("--no-simulations", is_flag=True, help="Leave the simulated claims open.")
@options.seed
@options.jobs
@options.out
@options.as_json
def command(
    targets: tuple[str, ...],
    depth: Literal["quick", "full"],
    strict: bool,
    time_limit: float | None,
    no_simulations: bool,
    seed: int,
    jobs: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Check claims: all the built-in ones, those under an id prefix, or those in your files."""
    from riskbounds.cli.output.run import announce_compiling, output, progress
    from riskbounds.verify.audit import audit
    from riskbounds.verify.audit.collect import is_file

    files = [Path(target) for target in targets if is_file(target) and Path(target).exists()]
    label = "-".join(Path(target).stem if is_file(target) else target for target in targets)
    with output("audit", out, as_json, label=label, inputs=files, compiles=False) as run:
        with progress("Checking claims") as advance:
            result = audit(
                *targets,
                depth=depth,
                seed=seed,
                jobs=jobs,
                time_limit=time_limit,
                simulations=not no_simulations,
                progress=advance,
                in_worker=announce_compiling,
            )
        run.save(result)
    if strict and any(claim.verdict in ("refuted", "open") for claim in result.claims):
        raise click.exceptions.Exit(1)
