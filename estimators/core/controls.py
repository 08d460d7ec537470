"""Controls: columns that enter a regression linearly. Text becomes a term for each level but the
first, in memory that does not grow with the number of levels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from riskbounds.estimators.core.errors import InputError
from riskbounds.estimators.core.inputs import Floats, Indices, as_labels, as_vector
from riskbounds.estimators.core.jit import kernel

# The work grows as the cube of the number of terms.
MOST_LEVELS = 3000


class Terms(NamedTuple):
    """A matrix of `size` columns, whose row i has `values[i]` at `places[i]`, and otherwise 0."""

    places: Indices
    values: Floats
    size: int

    @staticmethod
    def cells(codes: Indices) -> "Terms":
        """An indicator for each code."""
        return Terms(codes.reshape(-1, 1), np.ones((len(codes), 1)), int(codes.max()) + 1)

    @staticmethod
    def hats(knots: Floats, x: Floats) -> "Terms":
        """The basis of the curves that are straight between the knots, and constant beyond."""
        position = np.interp(x, knots, np.arange(len(knots)))
        left = position.astype(np.int64)
        share, right = position - left, np.minimum(left + 1, len(knots) - 1)
        return Terms(
            np.column_stack([left, right]), np.column_stack([1 - share, share]), len(knots)
        )

    def beside(self, other: "Terms") -> "Terms":
        places = np.hstack([self.places, other.places + self.size])
        return Terms(places, np.hstack([self.values, other.values]), self.size + other.size)

    def take(self, rows: Any) -> "Terms":
        return Terms(self.places[rows], self.values[rows], self.size)

    def times(self, coef: Floats) -> Floats:
        product: Floats = np.einsum("ij,ij->i", self.values, coef[self.places])
        return product

    def totals(self, w: Floats) -> Floats:
        """The weighted sum of each column."""
        out = np.zeros(self.size)
        _totals(self.places, self.values, w, out)
        return out

    def cross(self, w: Floats, other: "Terms") -> Floats:
        """AᵀWB, for this matrix A and the other, B."""
        out = np.zeros((self.size, other.size))
        _cross(self.places, self.values, w, other.places, other.values, out)
        return out

    def paired(self, matrix: Floats, other: "Terms") -> Floats:
        """aᵀ·matrix·b, for each row a of this matrix and the same row b of the other."""
        total = np.zeros(len(self.places))
        for places, values in zip(self.places.T, self.values.T, strict=True):
            total += values * (matrix[places[:, None], other.places] * other.values).sum(axis=1)
        return total


class Coding(NamedTuple):
    """Each column's levels, or None if it holds numbers; and what is taken off each term."""

    levels: dict[str, list[str] | None]
    centre: Floats

    @property
    def names(self) -> list[str]:
        """A number has its column's name, and a level is as in "region=south"."""
        return [
            term
            for name, known in self.levels.items()
            for term in ([name] if known is None else [f"{name}={level}" for level in known[1:]])
        ]

    def encode(self, columns: Mapping[str, Any], rows: int) -> Terms:
        """The terms of new rows, less `centre`."""
        read = {name: _read(columns[name], name, rows, kind) for name, kind in self.levels.items()}
        return self._terms(read, rows)

    def effect(self, terms: Terms, coef: Floats) -> Floats:
        """Zβ."""
        return terms.times(coef) + float(self.centre @ coef)

    def _terms(self, read: Mapping[str, tuple[list[str] | None, Any]], rows: int) -> Terms:
        places, values = np.empty((rows, len(read)), np.int64), np.empty((rows, len(read)))
        first = 0
        for k, (name, known) in enumerate(self.levels.items()):
            found, cells = read[name]
            if known is None or found is None:
                places[:, k], values[:, k] = first, cells - self.centre[first]
                first += 1
                continue
            index = {level: code for code, level in enumerate(known)}
            if unseen := [level for level in found if level not in index]:
                raise InputError(
                    f'control "{name}" must hold the levels that it had in the fit, but holds '
                    f'"{unseen[0]}". Remove those rows, or fit again with that level.'
                )
            codes = np.array([index[level] for level in found], np.int64)[cells]
            places[:, k], values[:, k] = first + np.maximum(codes - 1, 0), codes > 0
            first += len(known) - 1
        return Terms(places, values, first)


class Controls(NamedTuple):
    """The rows' terms, and the `coef` that their y has been adjusted by: to what it would be if
    the terms were at `origin`."""

    coding: Coding
    terms: Terms
    origin: Floats
    coef: Floats

    def take(self, rows: Any) -> "Controls":
        return self._replace(terms=self.terms.take(rows))

    def averaged(self, w: Floats | None) -> "Controls":
        """With the origin at the terms' weighted means."""
        w = np.ones(len(self.terms.places)) if w is None else w / w.max()
        return self._replace(origin=self.terms.totals(w / w.sum()))

    def effect(self, coef: Floats) -> Floats:
        """What these coefficients add to the curve, in each row."""
        return self.terms.times(coef) - float(self.origin @ coef)

    def only(self, kept: list[int]) -> "Controls":
        """These terms alone, to be adjusted for afresh."""
        terms, names = self.terms, self.coding.names
        index = np.full(terms.size, -1)
        index[kept] = np.arange(len(kept))
        places = index[terms.places]
        coding = Coding(dict.fromkeys(names[k] for k in kept), self.coding.centre[kept])
        terms = Terms(places.clip(0), terms.values * (places >= 0), len(kept))
        return Controls(coding, terms, self.origin[kept], np.zeros(len(kept)))


def as_controls(table: Any, rows: int) -> Controls | None:
    """From a data frame, a dict of columns, a matrix or one column. The curve is that at Z = 0."""
    read = {name: _read(column, name, rows) for name, column in named_columns(table).items()}
    if not read:
        return None
    centre: list[float] = []
    for name, (levels, cells) in read.items():
        if levels is not None and len(levels) == 1:
            raise InputError(f'control "{name}" must vary, but is always "{levels[0]}". Remove it.')
        if levels is not None and len(levels) > MOST_LEVELS:
            raise InputError(
                f'control "{name}" must have at most {MOST_LEVELS:,} levels, but has '
                f"{len(levels):,}. Merge some or, if it labels subjects, give it as the groups."
            )
        centre += [cells.mean()] if levels is None else [0.0] * (len(levels) - 1)
    coding = Coding({name: levels for name, (levels, _) in read.items()}, np.array(centre))
    return Controls(coding, coding._terms(read, rows), -coding.centre, np.zeros(len(centre)))


def named_columns(table: Any) -> dict[str, Any]:
    """Each column in its own type. Those of an array are "column 0", "column 1" and so on."""
    if table is None:
        return {}
    if hasattr(table, "get_columns"):
        return {column.name: column for column in table.get_columns()}
    if isinstance(table, Mapping) or hasattr(table, "columns"):
        pairs = [(str(name), column) for name, column in table.items()]
        if len(dict(pairs)) < len(pairs):
            raise InputError("columns must have different names, but two share one. Rename it.")
        return dict(pairs)
    if getattr(table, "name", None):
        return {str(table.name): table}
    array = np.asarray(table, None if hasattr(table, "dtype") else object)
    if array.ndim not in (1, 2):
        raise InputError(f"controls must have shape (n,) or (n, p), but has shape {array.shape}.")
    return {f"column {k}": column for k, column in enumerate(np.atleast_2d(array.T))}


def _read(column: Any, name: str, rows: int, kind: Any = ...) -> tuple[list[str] | None, Any]:
    """The levels and their codes, or None and the numbers; as `kind` is, if that is given."""
    cells, categorical = np.asarray(column), str(getattr(column, "dtype", "")) == "category"
    if kind is ...:
        text = cells.dtype == object and any(isinstance(cell, str) for cell in cells.flat)
        kind = [] if categorical or text or cells.dtype.kind in "US" else None
    if kind is None:
        return None, as_vector(cells, f'control "{name}"', rows)
    return as_labels(cells, f'control "{name}"', rows)


@kernel
def _totals(places: Indices, values: Floats, w: Floats, out: Floats) -> None:
    for i in range(len(w)):
        for j in range(values.shape[1]):
            out[np.uint64(places[i, j])] += w[i] * values[i, j]


@kernel
def _cross(rows: Indices, a: Floats, w: Floats, columns: Indices, b: Floats, out: Floats) -> None:
    for i in range(len(w)):
        for j in range(a.shape[1]):
            row, weighted = np.uint64(rows[i, j]), w[i] * a[i, j]
            for k in range(b.shape[1]):
                out[row, np.uint64(columns[i, k])] += weighted * b[i, k]
