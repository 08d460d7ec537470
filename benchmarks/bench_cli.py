"""The command line as users run it: each time is that of a whole process, start-up included.

Each is the best of at least three runs after a warm-up, with Python's bytecode cached on both
sides. The large table has two columns of full-precision floats in random order; `fit` reads it,
sorts it, fits it, and writes the report and the fitted values.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
from timing import Ratio, seconds, show

RISKBOUNDS = Path(sys.executable).with_name("riskbounds")
ENGEL = Path(__file__).parents[1] / "examples" / "engel.csv"


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}

        def process(*command: object) -> float:
            words = list(map(str, command))
            return seconds(
                lambda: subprocess.run(words, check=True, capture_output=True, env=environment)
            )

        def python(code: str) -> float:
            return process(sys.executable, "-c", code)

        def fit(table: Path, *options: str) -> float:
            return process(RISKBOUNDS, "fit", table, *options, "--out", folder / "out")

        def ratio(name: str, ours: float, other: float, at_most: float) -> Ratio:
            return Ratio(name, ours / other, None, at_most, f"{ours:.2f} s against {other:.2f} s")

        yield ratio(
            "`--help` over importing numpy",
            process(RISKBOUNDS, "--help"),
            python("import numpy"),
            2,
        )
        yield ratio(
            "Warm `fit` on Engel over importing scikit-learn and matplotlib",
            fit(ENGEL, "--shape", "concave"),
            python("import sklearn, matplotlib"),
            2,
        )
        caches = (f"NUMBA_CACHE_DIR={folder}/cache-{k}" for k in count())
        arguments = (RISKBOUNDS, "fit", ENGEL, "--shape", "concave", "--out", folder / "out")
        first = seconds(
            lambda: subprocess.run(
                ["env", next(caches), *arguments], check=True, capture_output=True, env=environment
            )
        )
        yield ratio("First `fit` on Engel over a later one", first, process(*arguments), 5)
        small = fit(_table(folder, 10**6))
        table = _table(folder, 10**7)
        large = fit(table)
        yield ratio("`fit` on 10⁷ rows over 10⁶ rows", large, small, 15)
        megabytes = (folder / "out" / "report.html").stat().st_size / 1e6
        yield Ratio("Size of the report on 10⁷ rows, in MB", megabytes, at_most=2)


def _table(folder: Path, rows: int) -> Path:
    rng = np.random.default_rng(rows)
    x = rng.lognormal(size=rows)
    path = folder / f"{rows}.csv"
    pl.DataFrame({"x": x, "y": np.hypot(x, 2) + rng.normal(size=rows)}).write_csv(path)
    return path


if __name__ == "__main__":
    show(measure())
