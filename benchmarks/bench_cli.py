"""The command line as users run it: each time is that of a whole process, start-up included.

Each is the best of at least three runs after a warm-up, with Python's bytecode cached on both
sides. A first run starts from an empty cache of kernels, and is timed once.
The large table has two columns of full-precision floats in random order; `fit` reads it,
sorts it, fits it, and writes the report and the fitted values.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from timing import Ratio, once, seconds, show

RISKBOUNDS = Path(sys.executable).with_name("riskbounds")
ENGEL = Path(__file__).parents[1] / "examples" / "engel.csv"
FIRST_RUNS = [*(("fit", rows) for rows in (235, 5000, 20_000, 10**5, 10**6)), ("compare", 235)]


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}

        def run(*words: object) -> None:
            subprocess.run(list(map(str, words)), check=True, capture_output=True, env=environment)

        def process(*words: object) -> float:
            return seconds(partial(run, *words))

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
        for command, rows in FIRST_RUNS:
            cache = f"NUMBA_CACHE_DIR={folder}/cache-{command}-{rows}"
            words = ("env", cache, RISKBOUNDS, command, _table(folder, rows), "--out", folder / "o")
            first, later = (once(partial(run, *words)) for _ in range(2))
            yield ratio(f"First `{command}` on {rows:,} rows over the second", first, later, 5)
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
