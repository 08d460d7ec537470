"""The wall time of `riskbounds audit` on all cores, report included, with its kernels compiled."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import Ratio, seconds, show

RUNS = {
    "The default audit": ([], 60),
    "Its symbolic part": (["--no-simulations"], 20),
    "Theorem 5.1 and what it needs": (["convex/theorem-5.1"], None),
}


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as out:
        for name, (options, target) in RUNS.items():
            command = [
                Path(sys.executable).with_name("riskbounds"),
                "audit",
                *options,
                "--out",
                out,
            ]
            job = partial(subprocess.run, command, check=True, capture_output=True)
            yield Ratio(f"{name}, in seconds", seconds(job, runs=1), at_most=target)


if __name__ == "__main__":
    show(measure())
