"""`riskbounds simulate`: the risk and coverage of any estimator, against the bounds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from riskbounds.cli import options

F = TypeVar("F", bound=Callable[..., None])


def count(text: str | int) -> float:
    """A count as people type it: 10000, 10_000 or 1e4."""
    try:
        number = float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number such as 10000 or 1e4.") from None
    return int(number) if number.is_integer() else number


def _choice(name: str, values: list[str], description: str) -> Callable[[F], F]:
    kind = click.Choice(values, case_sensitive=False)
    return click.option(
        name, type=kind, multiple=True, default=values[:1], show_default=True, help=description
    )


@click.command("simulate")
@click.option(
    "--truth", multiple=True, required=True, metavar="EXPR", help='A formula in x, such as "x**2".'
)
@click.option(
    "--estimator",
    "estimators",
    multiple=True,
    default=["lse"],
    show_default=True,
    metavar="NAME",
    help="lse, bayes, piecewise, or a scikit-learn regressor as module:Class.",
)
@click.option(
    "--n",
    type=count,
    multiple=True,
    default=[100, 1000, 10_000],
    show_default=True,
    metavar="N",
    help="A sample size.",
)
@click.option(
    "--sigma",
    type=float,
    multiple=True,
    default=[0.1],
    show_default=True,
    help="The noise's standard deviation.",
)
@click.option(
    "--bound",
    multiple=True,
    metavar="EXPR",
    help='An upper bound to judge, in n, sigma and perhaps C, such as "C*(sigma**2/n)**0.8".',
)
@click.option(
    "--reps", type=count, default=200, show_default=True, metavar="R", help="Data sets in a cell."
)
@_choice("--design", ["equispaced", "jittered", "random"], "Where the x lie.")
@_choice("--noise", ["gaussian", "bounded", "unequal"], "The law of the errors.")
@click.option(
    "--coverage/--no-coverage",
    default=True,
    help="Whether to measure the bands of estimators that have predict_interval.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--resume", is_flag=True, help="Refuse to start if the cells in the folder are another study's."
)
@options.seed
@options.jobs
@options.out
@options.as_json
def command(
    scheduler: str | None, resume: bool, jobs: int, out: Path | None, as_json: bool, **plan: Any
) -> None:
    """Measure risk and coverage on known truths, against the bounds.

    Repeat --truth, --estimator, --n, --sigma, --design, --noise or --bound to cross several values.
    """
    from riskbounds.cli.output.checkpoint import Checkpoint
    from riskbounds.cli.output.run import output, progress
    from riskbounds.reports.text import one_line
    from riskbounds.verify.records import package_versions
    from riskbounds.verify.simulate import Simulation

    with output("simulate", out, as_json, label="; ".join(plan["truth"])) as run:
        study = Simulation(**plan)
        identity = study.options | {"seed": study.seed, "the estimators' code": study.fingerprint()}
        identity |= {f"the version of {k}": v for k, v in package_versions().items()}
        identity.pop("bound", None)  # So --resume judges a new bound on the cells that are done.
        checkpoint = Checkpoint(run.checkpoint, identity, resume)
        tallies = checkpoint.tallies
        if checkpoint.others:
            change = one_line(checkpoint.change(checkpoint.others[-1]["identity"]))
            click.echo(f"Keeping the checkpoint of an unfinished study, where {change}.", err=True)
        if resume or tallies:
            click.echo(f"Resuming with {len(tallies)} of {len(study.cells)} cells done.", err=True)
        done, total = sum(t.reps for t in tallies), sum(cell.reps for cell in study.cells)
        with progress("Simulating") as advance:

            def step(replicates: int) -> None:
                nonlocal done
                done += replicates
                advance(done, total)

            step(0)
            for tally in study.tallies(len(tallies), jobs, scheduler, step):
                tallies.append(tally)
                checkpoint.save(unfinished=True)
        run.save(study.result(tallies))
        checkpoint.save(unfinished=False)
