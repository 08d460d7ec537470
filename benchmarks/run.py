"""Run every benchmark, or those named: `python benchmarks/run.py convex aggregation`."""

import subprocess
import sys
from pathlib import Path

for script in sorted(Path(__file__).parent.glob("bench_*.py")):
    name = script.stem.removeprefix("bench_")
    if name in sys.argv[1:] or len(sys.argv) == 1:
        print(f"\n### {name}\n", flush=True)
        # A process each, so that one benchmark's imports and heap do not touch the next.
        subprocess.run([sys.executable, script], check=True)
