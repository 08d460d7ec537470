"""Users' arrays as float64, or an error that says which entry is wrong."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskbounds.estimators.core.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def as_floats(values: ArrayLike, name: str) -> Floats:
    """Finite numbers of any shape, as the one kind of array that kernels are compiled for.

    The result may be the caller's own array, so it must not be written to.
    """
    return _finite(_convert(values, name), name)


def as_vector(values: ArrayLike, name: str, rows: int | None = None) -> Floats:
    """One finite number per row, from shape (n,) or (n, 1); `rows` is the n required."""
    array = _convert(values, name)
    if array.ndim != 1:
        if array.shape[1:] != (1,):
            raise InputError(
                f"{name} must have shape (n,) or (n, 1), but has shape {array.shape}. "
                "Pass a single column."
            )
        array = array.reshape(-1)
    if rows is not None and len(array) != rows:
        raise InputError(
            f"{name} must have one value for each of the {rows} rows, but has {len(array)}."
        )
    return _finite(array, name)


def as_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    """Non-negative weights, not all zero; None stays None."""
    if sample_weight is None:
        return None
    weights = as_vector(sample_weight, "sample_weight", rows)
    if weights.min() < 0:
        _refuse(weights, weights < 0, "sample_weight must not be negative")
    if weights.max() == 0:
        raise InputError("sample_weight must have a positive entry, but all weights are zero.")
    return weights


def as_observations(
    x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Floats, Floats, Floats | None]:
    """The columns of a regression on one variable, with at least one row."""
    x = as_vector(x, "x")
    if len(x) == 0:
        raise InputError("x must have at least one row, but is empty.")
    return x, as_vector(y, "y", len(x)), as_weights(sample_weight, len(x))


def as_labels(values: ArrayLike, name: str, rows: int) -> tuple[list[str], Indices]:
    """The distinct labels in order, as text, and each row's number among them."""
    labels = np.asarray(values)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{name} must have one label for each of the {rows} rows, but has shape {labels.shape}."
        )
    if labels.dtype.kind in "OUS":  # Hashing text is several times as fast as sorting it.
        cells = labels.ravel().tolist()
        distinct = sorted(set(cells), key=str)
        index = {label: code for code, label in enumerate(distinct)}
        codes = np.fromiter(map(index.__getitem__, cells), np.int64, rows)
    else:
        distinct, codes = np.unique(labels.ravel(), return_inverse=True)  # type: ignore[assignment]
    for code, label in enumerate(distinct):
        if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT"):
            raise InputError(
                f"{name} must label every row, but has no label at position "
                f"{(codes == code).argmax()}. Correct or remove that row."
            )
    return list(map(str, distinct)), codes


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.95, but is {level}.")


def check_choice(value: object, name: str, choices: tuple[Any, ...]) -> None:
    """Refuse an option that is not among its choices."""
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def loses_digits(array: NDArray[Any]) -> bool:
    """Whether these are integers that floats would merge, or move by a part of their range."""
    boxed = array.dtype == object and all(isinstance(value, Integral) for value in array.flat)
    if not (array.size and (boxed or array.dtype.kind in "iu")):
        return False
    low, high = int(array.min()), int(array.max())
    if max(high, -low) <= 2**53 or low == high:
        return False
    distinct = np.unique(array)
    return high - low < 1e-7 * max(high, -low) or not np.diff(distinct.astype(float)).all()


def _convert(values: ArrayLike, name: str) -> Floats:
    if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.carray:
        return values if values.ndim else values.reshape(1)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":  # A cast would silently drop a part, a unit or a NaT.
            raise TypeError(f"it holds {array.dtype}")
        if loses_digits(array):
            raise TypeError("floats cannot tell its integers apart, so subtract the least of them")
        floats: Floats = np.require(np.atleast_1d(array), np.float64, ["C", "A", "W"])
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers ({error}). Convert it first.") from None
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan, floats)
    return floats


def _finite(array: Floats, name: str) -> Floats:
    finite = np.isfinite(array)
    if np.count_nonzero(finite) < array.size:
        _refuse(array, ~finite, f"{name} must be finite")
    return array


def _refuse(array: Floats, wrong: NDArray[np.bool_], requirement: str) -> None:
    first = np.unravel_index(np.argmax(wrong), wrong.shape)
    value = "NaN" if np.isnan(array[first]) else array[first]
    position = int(first[0]) if array.ndim == 1 else tuple(map(int, first))
    raise InputError(
        f"{requirement}, but holds {value} at position {position}. Correct or remove that row."
    )
