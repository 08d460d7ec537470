"""The wall time of `riskbounds audit` on all cores, report included, with its kernels compiled."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import Ratio, once, show

RUNS = {
    "The default audit": ([], 60),
    "Its symbolic part": (["--no-simulations"], 20),
    "Theorem 5.1 and what it needs": (["convex/theorem-5.1"], None),
}


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as out:
        command = [Path(sys.executable).with_name("riskbounds"), "audit", "--out", out]
        run = partial(subprocess.run, check=True, capture_output=True)
        run(command)
        for name, (options, target) in RUNS.items():
            taken = once(partial(run, [*command, *options]))
            yield Ratio(f"{name}, in seconds", taken, at_most=target)


if __name__ == "__main__":
    show(measure())
