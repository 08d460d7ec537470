import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from riskbounds.cli.main import main
from riskbounds.cli.output.run import CHECKPOINT

MODELS = """
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class Mean(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        while len(y) == 41 and Path("stall").exists():
            time.sleep(0.1)
        self.mean_, self.se_ = y.mean(), 1 / np.sqrt(len(y))
        y[:] = X[:] = 0  # Spoils the data, which the other estimators must not notice.
        return self

    def predict(self, X):
        return np.full((len(X), 1), self.mean_)

    def predict_interval(self, X):
        return self.predict(X) + np.array([-1.96, 1.96]) * self.se_


class Fussy(Mean):
    def fit(self, X, y):
        if y[0] > 1:
            raise RuntimeError("too [red]large")
        return super().fit(X, y)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "models", raising=False)
    Path("models.py").write_text(MODELS)
    return tmp_path


def simulate(*arguments, jobs="1"):
    return CliRunner().invoke(main, ["simulate", "--jobs", jobs, "--out", "out", *arguments])


def saved():
    return json.loads(Path("out/result.json").read_text())


def test_a_regressor_from_the_current_folder_gets_its_risk_coverage_and_ratio(folder):
    line = "sklearn.linear_model:LinearRegression"
    study = ["--estimator", "models:Mean", "--estimator", line, "--n", "50", "--reps", "600"]
    assert simulate("--truth", "0", "--sigma", "1", *study, jobs="2").exit_code == 0
    mean, linear = saved()["cells"]
    assert abs(mean["risk"] - 1 / 50) < 4 * mean["risk_se"]
    assert abs(mean["coverage"]["mean"] - 0.95) < 4 * mean["coverage"]["se"]
    assert abs(linear["ratio"]["mean"] - 2) < 4 * linear["ratio"]["se"]
    assert linear["coverage"] is None


def test_failures_are_counted_and_shown(folder):
    run = simulate("--truth", "0", "--sigma", "1", "--estimator", "models:Fussy", "--n", "5")
    [cell] = saved()["cells"]
    assert 10 < cell["failures"] < 60
    assert f"failed in {cell['failures']} of 200" in run.stdout
    assert "too [red]large" in run.stdout


@pytest.mark.parametrize(
    ("options", "says", "curves"),
    [
        (["--truth", "x**2"], "κ₁ = 2 and κ₂ = 2", 6),
        (["--truth", "|x - 1/2|"], "(31) does not apply", 4),
        (["--truth", "x**2", "--noise", "bounded"], "needs Gaussian noise", 2),
        (["--truth", "x**2", "--design", "random"], "condition (3)", 3),
        (["--truth", "sqrt(x)"], "is not convex", 3),
        (["--truth", "x**2", "--sigma", "0"], "need σ > 0", 1),
    ],
)
def test_only_the_bounds_that_apply_are_drawn(folder, options, says, curves):
    assert says in simulate(*options, "--n", "1", "--n", "1e2", "--reps", "5").stdout
    assert len(saved()["exhibits"][0]["series"]) == curves


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--truth", "x**"], "does not parse"),
        (["--truth", "x > 1"], "does not parse"),
        (["--truth", "t**2"], "holds 't'"),
        (["--truth", "open('f')"], "holds 'open'"),
        (["--truth", "1/(x - 1/2)"], "at x = 0.5"),
        (["--truth", "sqrt(x - 2)"], "undefined"),
        (["--truth", "9**9**9"], "finite"),
        (["--truth", "x", "--estimator", "absent:Model"], "does not import"),
        (["--truth", "x", "--estimator", "models:Absent"], "does not import"),
        (["--truth", "x", "--estimator", "spline"], "lse, bayes, piecewise"),
        (["--truth", "x", "--sigma", "-1"], "sigma"),
        (["--truth", "x", "--sigma", "nan"], "sigma"),
        (["--truth", "x", "--n", "1e12"], "100,000,000"),
        (["--truth", "x", "--reps", "1"], "reps"),
    ],
)
def test_bad_options_get_one_line_before_any_work(folder, options, cause):
    run = simulate(*options)
    assert run.exit_code == 2
    [line] = run.stderr.splitlines()
    assert cause in line
    assert not Path("out").exists()


def test_a_killed_run_takes_its_workers_along_and_resumes_to_the_same_numbers(folder):
    study = ["--truth", "x", "--estimator", "models:Mean", "--n", "40", "--n", "41"]
    Path("stall").touch()
    program = Path(sys.executable).with_name("riskbounds")
    command = [program, "simulate", "--jobs", "2", "--out", "out", *study]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not Path("out", CHECKPOINT).exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
        try:
            process.communicate(timeout=60)  # The pipe closes when the last worker has gone.
        finally:
            Path("stall").unlink()

    refused = simulate(*study, "--resume", "--sigma", "0.2")
    assert refused.exit_code == 2
    assert "sigma was 0.1 and is now 0.2" in refused.stderr
    assert "Keeping the checkpoint" in simulate(*study, "--sigma", "0.2").stderr
    assert "1 of 2 cells done" in simulate(*study).stderr
    resumed = saved()["cells"]
    assert "2 of 2 cells done" in simulate(*study, "--resume").stderr
    assert "Resuming" not in simulate(*study).stderr
    assert saved()["cells"] == resumed

    Path("models.py").write_text(MODELS + "# Changed.")
    assert "code" in simulate(*study, "--resume").stderr


@pytest.mark.parametrize("method", ["predict", "predict_interval"])
def test_an_interrupt_that_numba_wraps_stops_the_run_and_is_no_failed_fit(folder, method):
    Path(f"stops_in_{method}.py").write_text(
        "from sklearn.dummy import DummyRegressor\n"
        "class Model(DummyRegressor):\n"
        f"    def {method}(self, X): raise SystemError from KeyboardInterrupt()"
    )
    run = simulate("--truth", "x", "--n", "9", "--estimator", f"stops_in_{method}:Model")
    assert (run.exit_code, run.stderr.splitlines()[-1]) == (130, "Interrupted.")
