"""Formulas in floating point, at many points at once. These values only ever propose."""

import math
from collections.abc import Mapping
from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.language.formulas import RANGED, Formula, opened
from riskbounds.proofs.language.functions import FUNCTIONS, spelled_out

Array = NDArray[np.float64]
Cloud = Mapping[Formula, Array]
"""Each symbol's value at each point."""

NOISE = 1e-11  # A relative margin this small may be rounding.
MOST_TERMS = 600
_STEPS = np.arange(-40, 41) / 10  # Of the tanh-sinh rule, which singular ends do not trouble.
_PLAIN: dict[Any, Any] = {
    sympy.Abs: np.abs,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
    sympy.sign: np.sign,
    sympy.Heaviside: np.heaviside,
    sympy.Mod: np.mod,
    sympy.frac: lambda u: u % 1,
    sympy.Max: lambda *parts: reduce(np.maximum, parts),
    sympy.Min: lambda *parts: reduce(np.minimum, parts),
    sympy.binomial: lambda n, k: _named("binom")(n, k),
    sympy.harmonic: lambda n, *power: np.nan if power else _named("psi")(n + 1) + np.euler_gamma,
}


def _named(name: str) -> Any:
    return getattr(np, name, None) or getattr(import_module("scipy.special"), name)


def floats(expr: Formula, at: Cloud) -> Any:
    """The values; NaN where they are not real, or not understood."""
    with np.errstate(all="ignore"):
        return _sized(expr, at)[0]


def _sized(expr: Formula, at: Cloud) -> tuple[Any, Any]:
    """The values, and the size of the terms that they came from, which scales their rounding."""
    expr = spelled_out(expr)
    value: Any
    size: Any
    if expr.is_Symbol:
        return at[expr], np.abs(at[expr])
    if expr.is_Atom:
        value = np.float64(expr if expr.is_extended_real else math.nan)
        return value, abs(value)
    if isinstance(expr, RANGED) and all(len(limits) == 3 for limits in expr.limits):
        return _ranged(expr, at)
    if expr.func is sympy.Piecewise:
        value = size = np.nan
        for branch, case in reversed(expr.args):
            holds, (new, new_size) = margin(case, at) >= -NOISE, _sized(branch, at)
            value, size = np.where(holds, new, value), np.where(holds, new_size, size)
        return value, size
    is_listed = expr.func in _PLAIN or (expr.func in FUNCTIONS and len(expr.args) == 1)
    if not (is_listed or expr.is_Add or expr.is_Mul or expr.is_Pow):
        return np.float64(math.nan), np.float64(math.nan)
    values, sizes = zip(*(_sized(part, at) for part in expr.args), strict=True)
    if expr.is_Add or expr.is_Mul:
        join = np.add if expr.is_Add else np.multiply
        return reduce(join, values), reduce(join, sizes)
    if expr.is_Pow:
        value = np.where((values[0] == 0) & (values[1] < 0), np.nan, values[0] ** values[1])
        return value, sizes[0] ** values[1] if expr.exp.is_positive else np.abs(value)
    value = (_PLAIN.get(expr.func) or _named(FUNCTIONS[expr.func].floats))(*values)
    value = np.where(np.isreal(value), np.real(value), np.nan) if np.iscomplexobj(value) else value
    near_zero = expr.func in (sympy.log, sympy.sin, sympy.cos)
    return value, sizes[0] if expr.func is sympy.Abs else np.abs(value) + near_zero


def _ranged(expr: Formula, at: Cloud) -> tuple[Any, Any]:
    """A new last axis runs over the terms, or over the nodes of the quadrature."""
    body, variable, *ends = opened(expr)
    low, high = (np.asarray(_sized(end, at)[0])[..., None] for end in ends)
    inner = {symbol: np.asarray(values)[..., None] for symbol, values in at.items()}
    if expr.func is sympy.Integral:
        place, weight = _nodes(low, high, 1 if len(at) and body.has(*RANGED) else 0)
        value, size = _sized(body, inner | {variable: place})
        value, size = (np.where((weight != 0) & np.isfinite(size), v, 0) for v in (value, size))
        rough = np.abs((value * weight)[..., ::2].sum(-1) * 2 - (value * weight).sum(-1))
        return (value * weight).sum(-1), (size * np.abs(weight)).sum(-1) + rough / NOISE
    counts = np.where(np.isinf(high), MOST_TERMS, high - low + 1)
    most = MOST_TERMS // 10 if body.has(*RANGED) or np.ndim(low + high) > 2 else MOST_TERMS
    good = (low % 1 == 0) & (counts % 1 == 0) & (counts <= most)
    steps = np.arange(max(np.where(good, counts, 0).max(initial=0), 1))
    value, size = _sized(body, inner | {variable: low + steps})
    empty, join = (0, np.sum) if expr.func is sympy.Sum else (1, np.prod)
    value, size = (np.where(steps < counts, v, empty) for v in (value, size))
    rest = np.where(np.isinf(high), size[..., -1:] * 10 * MOST_TERMS / NOISE, 0)[..., 0]
    return np.where(good[..., 0], join(value, -1), np.nan), join(size, -1) + rest


def _nodes(low: Array, high: Array, coarse: int) -> tuple[Array, Array]:
    steps = _STEPS[:: 1 + coarse]
    u = np.pi / 2 * np.sinh(steps)
    weight = (steps[1] - steps[0]) * np.pi / 2 * np.cosh(steps)
    if np.isinf(low).all() and np.isinf(high).all():
        return np.sinh(u), np.sign(high) * weight * np.cosh(u)
    if np.isinf(low).all() or np.isinf(high).all():
        start, far, turn = (high, low, -1) if np.isinf(low).all() else (low, high, 1)
        return start + np.sign(far) * np.exp(u), turn * np.sign(far) * weight * np.exp(u)
    return low + (high - low) / (1 + np.exp(-2 * u)), (high - low) * weight / np.cosh(u) ** 2 / 2


def margin(statement: Formula, at: Cloud) -> Any:
    """How comfortably the statement holds, from −1 to 1. Zero is the edge."""
    if statement.is_Relational:
        with np.errstate(all="ignore"):
            (a, a_size), (b, b_size) = (_sized(side, at) for side in statement.args)
            gap = (a - b) / (a_size + b_size + 1e-300)
        sign = -1 if statement.rel_op in ("<", "<=", "==") else 1
        shift = -2 * NOISE if statement.rel_op in ("<", ">", "!=") else 0
        return sign * (np.abs(gap) if statement.rel_op in ("==", "!=") else gap) + shift
    if not isinstance(statement, BooleanFunction):
        return {sympy.true: 1.0, sympy.false: -1.0}.get(statement, math.nan)
    if statement.func not in (sympy.And, sympy.Or):
        plain = statement.to_nnf(simplify=False)
        return math.nan if plain == statement else margin(plain, at)
    join = np.minimum if statement.func is sympy.And else np.fmax
    return reduce(join, (margin(part, at) for part in statement.args))
