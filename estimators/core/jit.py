"""The one way that kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher

F = TypeVar("F", bound=Callable[..., Any])
Number = TypeVar("Number", int, bool)

_KERNELS: list[Any] = []


def kernel(function: F) -> F:
    """Compile on first call, in strict IEEE arithmetic, and cache the result on disk."""
    return _compile(function, fastmath=False)


def vector_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, so that they use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: F, fastmath: bool | set[str]) -> F:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    options["no_cfunc_wrapper"] = True  # No kernel is called from C, and this compiles faster.
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    try:
        compiled: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        compiled = numba.njit(**options)(function)
    else:
        # A kernel's code includes its callees', but numba watches only the file that it stands in.
        # It compares the version before it unpickles an index, whose types may no longer exist.
        compiled._cache._cache_file._version += _sources()
    _KERNELS.append(compiled)
    return cast(F, compiled)


class _Interpreted(CPUDispatcher):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)


@contextmanager
def interpreted() -> Iterator[None]:
    """Run the kernels imported so far as plain Python, in every thread of this process.

    On a few rows that takes less time than loading them, let alone compiling them.
    """
    for compiled in _KERNELS:
        compiled.__class__ = _Interpreted
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        for compiled in _KERNELS:
            compiled.__class__ = CPUDispatcher


@cache
def _sources() -> str:
    """A digest of all the files that can hold a kernel, or a constant that one reads."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@numba.extending.register_jitable
def variable(constant: Number) -> Number:
    """Within a kernel, a constant with the type of any such value.

    A bare constant has a type of its own, for which numba would compile each callee again.
    """
    return constant
