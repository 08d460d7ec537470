import shutil
import subprocess
import sys
from pathlib import Path

from riskbounds.estimators.core import jit


def test_editing_a_called_kernel_takes_effect(tmp_path):
    core = tmp_path / "kernels" / "core"
    core.mkdir(parents=True)
    shutil.copy(jit.__file__, core)
    head = "from kernels.core.jit import kernel\n"
    (core.parent / "outer.py").write_text(
        f"{head}from kernels.inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    )

    def value_and_cache_hits(value):
        source = f"{head}@kernel\ndef inner():\n    return {value}\n"
        Path(core.parent, "inner.py").write_text(source)
        script = "from kernels.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    assert value_and_cache_hits(1) == [b"1", b"0"]
    assert value_and_cache_hits(1) == [b"1", b"1"]
    assert value_and_cache_hits(22) == [b"22", b"0"]
