"""Timestamps as floats that keep their last digits, because an origin is taken off first."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import loses_digits

# For each column: its earliest date, its least integer, or 0. None if no column needs one.
Origin = tuple[Any, ...] | None


def find_origin(X: ArrayLike) -> Origin:
    if type(X) is np.ndarray and X.dtype.kind == "f":
        return None
    columns = _columns(X)
    needed = [column.dtype.kind == "M" or loses_digits(column) for column in columns]
    if not any(needed):
        return None
    return tuple(np.fmin.reduce(c) if need else 0 for c, need in zip(columns, needed, strict=True))


def from_origin(X: ArrayLike, origin: Origin) -> ArrayLike:
    """X less its origin, with dates in seconds; or X itself, if it has none.

    >>> stamps = 1_750_000_000_000_000_000 + np.array([1, 2, 4])
    >>> from_origin(stamps, find_origin(stamps)).tolist()
    [[0.0], [1.0], [3.0]]
    """
    if origin is None or len(columns := _columns(X)) != len(origin):
        return X
    return np.column_stack([_less(*pair) for pair in zip(columns, origin, strict=True)])


def as_given(x: NDArray[np.float64], origin: Origin) -> NDArray[Any]:
    """One column that counts from its origin, as dates or numbers again."""
    if origin is None:
        return x
    if isinstance(origin[0], np.datetime64):
        return np.asarray(origin[0] + np.round(x * 1e6).astype("m8[us]"))
    return np.array([int(origin[0]) + round(offset) for offset in x])


def _less(column: NDArray[Any], start: Any) -> Any:
    dated = isinstance(start, np.datetime64)
    if dated != (column.dtype.kind == "M"):
        kind = "dates" if dated else "numbers"
        raise InputError(f"x must hold {kind}, as it did in the fit, but holds {column.dtype}.")
    if dated:
        return (column + np.timedelta64(0, "s") - start) / np.timedelta64(1, "s")
    if not start:
        return column
    # In two parts, so that the difference neither overflows nor rounds.
    wide = column.astype(float) if column.dtype.itemsize < 8 else column
    high, low = divmod(int(start), 2**32)
    return ((wide // 2**32).astype(float) - high) * 2**32 + ((wide % 2**32).astype(float) - low)


def _columns(X: Any) -> list[NDArray[Any]]:
    """Each in its own type. There are none if X is no table; whoever reads it next will say so."""
    if hasattr(X, "iloc") and hasattr(X, "columns"):
        return [np.asarray(column) for _, column in X.items()]
    if hasattr(X, "get_columns"):
        return list(map(np.asarray, X.get_columns()))
    try:
        array = np.asarray(X)
    except (TypeError, ValueError):
        return []
    return list(np.atleast_2d(array.T)) if array.ndim <= 2 and array.size else []
