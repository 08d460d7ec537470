import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numba
import numpy as np
import pytest

from riskbounds.estimators.core import jit
from riskbounds.verify.fit import fit
from riskbounds.verify.sample import Sample


@jit.kernel
def inverse(x):
    return 1 / x


@jit.kernel
def twice_inverse(x):
    return 2 * inverse(x)


def test_nothing_is_compiled_while_kernels_are_interpreted():
    with jit.interpreted():
        assert twice_inverse(np.float64(0)) == np.inf
        assert twice_inverse(Fraction(3)) == Fraction(2, 3)
    assert twice_inverse(0) == np.inf
    with pytest.raises(numba.TypingError):
        twice_inverse(Fraction(3))


@jit.knot_kernel
def last_knot(x, knots):
    return x[knots[-1]]


def test_only_a_long_array_that_a_kernel_loops_over_has_it_compiled():
    x = np.array([Fraction(1, 3)] * 9)  # numba refuses these.
    with jit.interpreted(4):
        assert last_knot(x, np.arange(4)) == twice_inverse(1 / x[:4]).max() / 2
        with pytest.raises(numba.TypingError):
            last_knot(x, np.arange(5))
        with pytest.raises(numba.TypingError):
            twice_inverse(x)


@pytest.mark.parametrize(("seed", "longest"), list(enumerate([np.inf] * 6 + [20] * 2)))
def test_interpreted_kernels_give_the_compiled_fit(seed, longest):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(size=150).round(seed % 3)
    extras = {"weights": rng.random(150), "groups": x % 7, "controls": {"z": rng.random(150)}}
    y = np.hypot(x, 1) + rng.standard_t(3, 150) * x
    sample = Sample(x=x, y=y, **dict(list(extras.items())[: seed % 4]))
    options = "convex", [None, "increasing"][seed % 2]
    compiled, columns = fit(sample, *options)
    with jit.interpreted(longest):
        plain, same = fit(sample, *options)
    assert plain.p_linear == pytest.approx(compiled.p_linear)
    np.testing.assert_allclose([*same.values()], [*columns.values()], rtol=1e-7, atol=1e-9)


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
        script = (
            "from kernels.outer import outer; from numba.core import event\n"
            "with event.install_recorder('numba:compile') as seen: print(outer())\n"
            "print(int(not seen.buffer))"
        )
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    assert value_and_cache_hits(1) == [b"1", b"0"]
    assert value_and_cache_hits(1) == [b"1", b"1"]
    assert value_and_cache_hits(22) == [b"22", b"0"]
