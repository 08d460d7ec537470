"""The `riskbounds` command. Each subcommand is the `command` of `cli/<name>.py`."""

import logging
import os
import sys
import traceback
import warnings
from collections import Counter
from importlib import import_module
from typing import Any

import click

from riskbounds.estimators.core.errors import ConvergenceError, InputError, NoInterval
from riskbounds.reports.text import one_line

# The summaries stand here so that `--help` imports none of the commands.
COMMANDS = {
    "audit": "Check the built-in claims, or those of your paper.",
    "check": "Check one formula, written in TeX.",
    "fit": "Fit a convex or concave curve to a table by least squares.",
    "compare": "Set least squares beside the Bayesian spline on a table.",
    "aggregate": "Decide whether to select or combine prediction columns.",
    "predict": "Apply a saved fit or stack to new rows.",
    "simulate": "Measure an estimator's risk and coverage against the bounds.",
    "report": "Draw a saved result again.",
}
INTERRUPTED = 130
TRACEBACK = "riskbounds.traceback"


class Failure(click.ClickException):
    """One line for the user, after the traceback if that was asked for."""

    exit_code = 2

    def __init__(self, ctx: click.Context, message: str) -> None:
        super().__init__(one_line(message))
        if ctx.meta.get(TRACEBACK):
            traceback.print_exc()


class Bug(Failure):
    exit_code = 70


def _remember(ctx: click.Context, option: click.Parameter, given: bool) -> None:
    ctx.meta[TRACEBACK] = given or ctx.meta.get(TRACEBACK)


SHOW_TRACEBACK = click.Option(
    ["--traceback"],
    is_flag=True,
    expose_value=False,
    callback=_remember,
    help="Show where an error arose.",
)


class Commands(click.Group):
    """Loads a command only when it runs, and turns its errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"riskbounds.cli.{cmd_name}").command
        if SHOW_TRACEBACK not in command.params:
            command.params.append(SHOW_TRACEBACK)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name), words)
        return name, command, words

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # A closed stream becomes an empty one. Opened in order, each takes its own descriptor.
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:
                descriptor = os.open(os.devnull, os.O_RDWR)
                os.set_inheritable(descriptor, True)
                setattr(sys, name, os.fdopen(descriptor, mode))
        return super().main(*args, **kwargs)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        os.environ.setdefault("PYTHONWARNINGS", "ignore")  # Worker processes inherit this.
        logging.disable(logging.WARNING)
        try:
            with warnings.catch_warnings():
                # Not a filter, which a library could override while it is being imported.
                warnings.showwarning = lambda *args, **kwargs: None
                return super().invoke(ctx)
        except BrokenPipeError:  # The reader left, as `head` does. click ends quietly.
            raise
        except (InputError, NoInterval, ConvergenceError, OSError) as error:
            raise Failure(ctx, _message(error)) from error
        except MemoryError as error:
            raise Failure(ctx, "this needs more memory than is free. Use less input.") from error
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, Exception) as error:
            if not _is_interrupt(error):
                message = (
                    f"this is a bug in riskbounds ({type(error).__name__}: {error}). "
                    "Please report it, with the output of the same command and --traceback."
                )
                raise Bug(ctx, message) from error
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)
        finally:
            logging.disable(logging.NOTSET)


def _refuse_repeats(ctx: click.Context, words: list[str]) -> None:
    """click would keep the last of an option's values, and drop the others in silence."""
    *_, given = ctx.command.make_parser(ctx).parse_args(list(words))
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise InputError(
                f"{option.opts[0]} takes one value, but is given {times} times. Give it once."
            )


def _is_interrupt(error: BaseException | None) -> bool:
    """numba wraps a Ctrl-C that arrives during a kernel in one SystemError or more."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    return str(error)


@click.group(
    cls=Commands, params=[SHOW_TRACEBACK], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="riskbounds", prog_name="riskbounds")
def main() -> None:
    """Audit risk bounds in nonparametric regression, and run the estimators they are about.

    Each command prints a summary and writes result.json and report.html.
    """
