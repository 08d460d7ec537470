"""How every command writes and prints. A command's body has this form:

    with output("fit", out, as_json, label=table.stem, inputs=[table], extras=["a.csv"]) as run:
        with progress("Fitting") as advance:
            result = ...  # Calls advance(done, total).
        run.save(result, {"a.csv": csv_file({"x": x, "fitted": fitted})})

Entering locks and checks the folder, before any work. Leaving prints the summary, or the JSON.
"""

import csv
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    redirect_stdout,
)
from functools import partial
from pathlib import Path
from typing import Any

import click

from riskbounds.cli.output.claim import claim, claim_default
from riskbounds.cli.output.folder import Content, Folder
from riskbounds.estimators.core.errors import InputError
from riskbounds.reports.files import REPORT, RESULT, file_names, files
from riskbounds.reports.summary import summary
from riskbounds.reports.text import one_line
from riskbounds.verify.records import Result, decode, encode

CHECKPOINT = ".riskbounds-checkpoint"
FEW_CELLS = 10_000  # Plain Python fits so many in about a second.
FEW_KNOTS = 64  # It adds and drops so many in some hundredths of one.
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = r"^(\s*[=+\-@]|[\t\r])"


class Run:
    """One command's claim on its output folder."""

    def __init__(self, folder: Folder, redraw: bool) -> None:
        self._folder = folder
        self._redraw = redraw
        self.result: Result | None = None

    @property
    def checkpoint(self) -> Path:
        """A file in the folder for unfinished work. Only its command writes or removes it."""
        return self._folder.path / CHECKPOINT

    def save(self, result: Result, extras: Mapping[str, Content] | None = None) -> None:
        """Write the result's files, and `extras`: text, bytes, or functions that take a path."""
        contents = {**(extras or {}), **files(result)}
        if self._redraw:
            del contents[RESULT]
        self._folder.write(contents, keep_others=self._redraw)
        self.result = result


@contextmanager
def output(
    command: str,
    out: Path | None,
    as_json: bool,
    *,
    label: str = "",
    inputs: Sequence[Path] = (),
    extras: Sequence[str] = (),
    compiles: bool = True,
    redraw: bool = False,
    tag: str = "",
) -> Iterator[Run]:
    """The frame of a command. Its result is tagged `command`, unless `tag` says otherwise.

    `label` names the default folder. `inputs` are never replaced. `extras` names the other files
    that it may save. Without `compiles`, numba is not imported. With `redraw`, the folder's
    result.json is the input, so it stays, and so do the files saved with it.
    """
    names = {*file_names(tag or command), *extras} - ({RESULT} if redraw else set())
    with ExitStack() as stack:
        path = stack.enter_context(claim(out) if out else claim_default(command, label, inputs))
        run = Run(Folder(path, sorted(names), inputs), redraw)
        stack.enter_context(_stdout_to_stderr())
        if compiles:
            stack.callback(announce_compiling())
        yield run
    if run.result is None:
        return
    if as_json:
        click.echo(encode(run.result))
    else:
        summary(run.result, sys.stdout)
        click.echo(f"\nReport: {one_line(str(path / REPORT))}")


def read_result(path: Path) -> tuple[Path, Result]:
    """A saved result and its file, from that file or from the folder that holds it."""
    file = path / RESULT if path.is_dir() else path
    try:
        return file, decode(file.read_bytes())
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, moved by calling the yielded function with (done, total)."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=console.is_terminal,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def csv_file(columns: Mapping[str, Any]) -> Content:
    """A CSV file of named arrays or lists. NaN is an empty cell, and text cannot be a formula."""
    import polars as pl

    def write(path: Path) -> None:
        names = [re.sub(FORMULA, r"'\1", name) for name in columns]
        # polars would take a name such as * for a pattern, so it sees none of them.
        frame = pl.DataFrame(
            pl.Series(str(i), values, strict=False) for i, values in enumerate(columns.values())
        )
        frame = frame.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}")).fill_nan(None)
        # Excel needs the byte-order mark to read UTF-8; plain ASCII is better off without.
        encoding = "utf-8" if "".join(names).isascii() else "utf-8-sig"
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, lineterminator="\n").writerow(names)
        with path.open("ab") as rows:
            frame.write_csv(rows, include_header=False, datetime_format="%Y-%m-%dT%H:%M:%S%.f")

    return write


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keep what users' code prints, here or in a worker process, out of standard output."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def kernels_for(rows: int, fits: int) -> AbstractContextManager[None]:
    """Compile only what pays, for about the work of so many plain fits to so many rows."""
    from riskbounds.estimators.core.jit import interpreted

    return interpreted() if rows * fits <= FEW_CELLS else interpreted(FEW_KNOTS / fits)


def announce_compiling() -> Callable[[], None]:
    """Say so once if one of our kernels is not in numba's cache, until the result is called."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, event: Any) -> None:
            module = event.data["dispatcher"].py_func.__module__ or ""
            if module.startswith("riskbounds.") and not self.given:
                self.given = True
                click.echo("Compiling for this machine. Later runs start faster.", err=True)

        def on_end(self, event: Any) -> None:
            pass

    notice = Notice()
    event.register("numba:compile", notice)  # type: ignore[no-untyped-call]
    return partial(event.unregister, "numba:compile", notice)
