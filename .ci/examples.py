"""Run the manual's examples with this interpreter's riskbounds, in a folder of their own.

In each page, every `python` block runs, and so does every `riskbounds` line of an `sh` block. A
block that starts with a comment such as `# name.py` is saved under that name instead.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run_page(page: Path, folder: Path) -> int:
    commands, script = [], ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "sh":
            lines = block.replace("\\\n", " ").splitlines()
            commands += [line for line in lines if line.startswith("riskbounds ")]
        elif language == "python" and (named := re.match(r"# (\w+\.py)\n", block)):
            (folder / named[1]).write_text(block)
        elif language == "python":
            script += block
    if script:
        (folder / "page.py").write_text(script)
        commands.append("python page.py")
    for command in commands:
        print(f"{page.name}: {command}", flush=True)
        done = subprocess.run(
            command, shell=True, cwd=folder, env=os.environ | {"PATH": PATH}, capture_output=True
        )
        if done.returncode:
            sys.exit(f"{done.stdout.decode()}{done.stderr.decode()}exit status {done.returncode}")
    return len(commands)


count = 0
for page in [*map(Path, sys.argv[1:])] or [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        count += run_page(page, Path(folder))
print(f"examples: {count} passed, 0 failed")
