"""The one way that kernels are compiled."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])
Number = TypeVar("Number", int, bool)


def kernel(function: F) -> F:
    """Compile on first call, in strict IEEE arithmetic, and cache the result on disk."""
    return _compile(function, fastmath=False)


def vector_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, so that they use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: F, fastmath: bool | set[str]) -> F:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    options["no_cfunc_wrapper"] = True  # No kernel is called from C, and this compiles faster.
    try:
        compiled: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return cast(F, numba.njit(**options)(function))
    # A kernel's code includes its callees', but numba watches only the file that it stands in.
    # It compares the version before it unpickles an index, whose types may no longer exist.
    compiled._cache._cache_file._version += _sources()
    return cast(F, compiled)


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
