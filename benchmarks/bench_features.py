"""What each option and method costs, on a small and a large table that are untidy on purpose.

x is skewed, the noise has heavy tails and is shared within subjects of about eight rows, and the
text control has up to 400 levels of very unequal size. Commands run in this process, so their
times leave out the start-up that bench_cli.py measures. Each time is that of one run, after a
warm-up on a table of middling size.
"""

import io
import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from timing import Ratio, once, seconds, show

from riskbounds.cli.main import main
from riskbounds.estimators import BayesianConvexSpline, ConvexRegression

WARM_UP, SMALL, LARGE = 11_000, 300, 300_000
HEAD = 30_000  # The rows in the files named head, for what is slow.
CURVE = "--y y --shape concave"
ON_TABLES = [
    f"fit t.csv --x dose {CURVE}",
    f"fit t.parquet --x dose {CURVE}",
    f"fit head.xlsx --x dose {CURVE}",
    f"fit t.csv --x day {CURVE} --at 15/06/2019",
    f"fit t.csv --x dose {CURVE} --weight w --monotone increasing --at 10",
    f"fit t.csv --x dose {CURVE} --groups subject",
    f"fit t.csv --x dose {CURVE} --groups subject --control z --control town",
    f"fit t.csv --x dose {CURVE} --control z --control town",
    "predict out/result.json t.csv --out predicted",
    f"compare t.csv --x dose {CURVE}",
    f"compare head.csv --x dose {CURVE} --weight w --monotone increasing --at 10",
    f"compare t.csv --x dose {CURVE} --groups subject --control z",
    "aggregate models.csv --y y --weight w",
    "predict out/result.json models.csv --out predicted",
]
OTHERS = [
    "aggregate wide.csv --y y",
    "simulate --truth 'exp(3*x)' --bound 'C*(sigma**2/n)**0.8' --jobs 1",
    r"check '\sum_{i=1}^n i^{-1/2} \le 2\sqrt{n}' --given 'n \in \mathbb{N}'",
]


def write_tables(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(rows)
    dose, subject = rng.gamma(3, 8, rows), rng.integers(rows // 8, size=rows)
    town, z = rng.zipf(1.3, rows) % min(400, rows // 15), rng.normal(dose / 30)
    y = 2 * dose**0.5 + 0.3 * z + 0.3 * np.sin(town) + 0.5 * rng.standard_t(5, rows)
    y += rng.normal(0, 0.4, rows // 8)[subject]
    day = pl.Series(np.datetime64("2019-01-01") + (10 * dose).astype("timedelta64[D]"))
    table = pl.DataFrame({"dose": dose, "y": y, "z": z, "w": rng.integers(1, 9, rows)})
    table = table.with_columns(
        day=day.dt.strftime("%d/%m/%Y"),
        subject="s" + pl.Series(subject).cast(pl.String),
        town="town " + pl.Series(town).cast(pl.String),
    )
    table.write_csv("t.csv")
    table.write_parquet("t.parquet")
    table.head(HEAD).write_excel("head.xlsx")
    table.head(HEAD).write_csv("head.csv")
    models = {f"m{j}": rng.normal(y, 0.5 + j / 30) for j in range(30)}
    table.select("y", "w", **models).write_csv("models.csv", float_precision=5)
    wide = {f"m{j}": rng.normal(y[:SMALL], 2) for j in range(3000)}
    pl.DataFrame({"y": y[:SMALL], **wide}).write_csv("wide.csv")
    return table


def command(line: str) -> None:
    words = shlex.split(line if "--out" in line else f"{line} --out out")
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        main(words, standalone_mode=False)


def jobs(table: pl.DataFrame) -> Iterator[tuple[str, Callable[[], object]]]:
    """In an order in which each can use what the one before has left."""
    for line in ON_TABLES:
        yield f"`{line}`", partial(command, line)
    inputs = table.select("dose", "z", "town")
    for regressor in (ConvexRegression, BayesianConvexSpline):
        model, name = regressor(shape="concave", curve=0), regressor.__name__
        yield f"`{name}.fit`, with controls", partial(model.fit, inputs, table["y"])
        yield f"`{name}.predict_interval`", partial(model.predict_interval, inputs)
        yield f"`{name}`, for new rows", partial(model.predict_interval, inputs, kind="observation")
        yield f"`{name}.slope`", partial(model.slope, table["dose"])
        yield f"`{name}.optimum`", model.optimum
        yield f"`{name}.summary`", model.summary
        yield f"`{name}.plot`", partial(model.plot, Figure().subplots())


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _, small, large = (
            {name: once(job) for name, job in jobs(write_tables(rows))}
            for rows in (WARM_UP, SMALL, LARGE)
        )
        for name, taken in large.items():
            rows = HEAD if "head." in name else LARGE
            detail = f"{small[name]:.3f} s on {SMALL} rows"
            yield Ratio(f"{name}, in seconds on {rows:,} rows", taken, detail=detail)
        for line in OTHERS:
            yield Ratio(f"`{line}`, in seconds", seconds(partial(command, line), runs=1))


if __name__ == "__main__":
    show(measure())
