import subprocess
import sys
import warnings
from pathlib import Path

import click
import numba
import pytest
from click.testing import CliRunner

from riskbounds.cli import fit
from riskbounds.cli.main import COMMANDS, main
from riskbounds.cli.output.run import output
from riskbounds.estimators import InputError


def modules_after(*words):
    code = "import sys; from riskbounds.cli.main import main; main(standalone_mode=False); "
    command = [sys.executable, "-c", code + "print(*sys.modules)", *map(str, words)]
    return set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())


def test_help_lists_the_commands_and_imports_nothing_heavy():
    printed = modules_after("--help")
    assert printed >= set(COMMANDS)
    assert not printed & {"numpy", "rich", "msgspec"}


def test_report_needs_no_compiler(tmp_path):
    saved = Path(__file__).parents[1] / "saved" / "fit.json"
    assert not modules_after("report", saved, "--out", tmp_path) & {"numba", "scipy", "polars"}


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("two\nlines"), 2, "Error: two lines"),
        (PermissionError(13, "Permission denied", "a.csv"), 2, "Error: a.csv: Permission denied."),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_errors_end_in_one_line_and_warnings_are_not_shown(monkeypatch, error, status, message):
    def work(**options):
        warnings.simplefilter("always")
        warnings.warn("from a library", stacklevel=1)
        raise error

    monkeypatch.setattr(fit.command, "callback", work)
    with warnings.catch_warnings(record=True) as shown:
        run = CliRunner().invoke(main, ["fit", "-"])
    assert (run.exit_code, run.stderr.strip(), shown) == (status, message, [])


def test_compiling_is_announced_once_and_only_when_it_happens(tmp_path, capfd):
    def double(x):
        return 2 * x

    double.__module__ = "riskbounds.estimators.core.jit"
    __import__(double.__module__)
    kernel = numba.njit(double)
    for announcements in (1, 0):
        with output("fit", tmp_path, False):
            kernel(1), kernel(1.0)
        assert capfd.readouterr().err.count("Compiling") == announcements


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_that_takes_one_value_refuses_a_second(name):
    options = [p for p in main.get_command(None, name).params if isinstance(p, click.Option)]
    single = [option.opts[0] for option in options if not (option.is_flag or option.multiple)]
    assert single
    for option in single:
        run = CliRunner().invoke(main, [name, option, "1", f"{option}=2"])
        assert (run.exit_code, f"{option} takes one value" in run.stderr) == (2, True)


def test_closed_streams_are_empty_ones(tmp_path):
    def shell(words):
        program = Path(sys.executable).with_name("riskbounds")
        return subprocess.run(
            ["sh", "-c", f"'{program}' {words}"], cwd=tmp_path, capture_output=True
        )

    saved = Path(__file__).parents[1] / "saved" / "aggregate.json"
    assert shell(f"report '{saved}' --out out <&- >&- 2>&-").returncode == 0
    assert (tmp_path / "out" / "report.html").exists()
    assert b"standard input is empty" in shell("fit - <&-").stderr
