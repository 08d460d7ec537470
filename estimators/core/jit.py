"""The one way that kernels are compiled."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
Number = TypeVar("Number", int, bool)

# The sampler takes many steps however few the rows, so compiling it always pays.
ALWAYS_COMPILED = "riskbounds.estimators.bayes."
_longest: float | None = None


def kernel(function: F) -> F:
    """Compile on first call, in strict IEEE arithmetic, and cache the result on disk."""
    return _compile(function, fastmath=False)


def vector_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, so that they use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def knot_kernel(function: F) -> F:
    """A kernel whose own loops run over its argument `knots`, however long the others are."""
    place = function.__code__.co_varnames.index("knots")
    return _compile(function, fastmath=False, looped=slice(place, place + 1))


@contextmanager
def interpreted(longest: float = math.inf) -> Iterator[None]:
    """Run kernels as plain Python on arrays up to this length, in every thread of this process.

    On short arrays that takes about as long as loading them, and far less than compiling them.
    """
    global _longest
    before, _longest = _longest, longest
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _longest = before


def _short(args: tuple[Any, ...], longest: float) -> bool:
    if longest < math.inf:
        for arg in args:
            if isinstance(arg, np.ndarray) and len(arg) > longest:
                return False
    return True


def _compile(function: F, fastmath: bool | set[str], looped: slice = slice(None)) -> F:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": fastmath}
    options |= {"nogil": True, "no_cfunc_wrapper": True}  # No kernel is called from C.
    outer = _cached(function, options)
    options["no_cpython_wrapper"] = True  # Other kernels call a version that compiles faster.
    inner: Any = numba.njit(**options)(function)
    plain = outer if function.__module__.startswith(ALWAYS_COMPILED) else function

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        short = _longest is not None and _short(args[looped], _longest)
        return (plain if short else outer)(*args, **kwargs)

    # numba takes `call` for `inner`, which it refers to only weakly.
    vars(call).update(inner=inner, _numba_type_=inner._numba_type_)
    return cast(F, call)


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    try:
        compiled: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return numba.njit(**options)(function)
    # A kernel's code includes its callees', but numba watches only the file that it stands in.
    # It compares the version before it unpickles an index, whose types may no longer exist.
    compiled._cache._cache_file._version += _sources()
    return compiled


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
