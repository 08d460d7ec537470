"""Run every benchmark, or those named: `python benchmarks/run.py convex aggregation`."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import once

for script in sorted(Path(__file__).parent.glob("bench_*.py")):
    name = script.stem.removeprefix("bench_")
    if name in sys.argv[1:] or len(sys.argv) == 1:
        print(f"\n### {name}\n", flush=True)
        # A process each, so that one benchmark's imports and heap do not touch the next.
        taken = once(partial(subprocess.run, [sys.executable, script], check=True))
        print(f"\nThat took {taken:.0f} s.", flush=True)
