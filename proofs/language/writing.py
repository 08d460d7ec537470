"""Runs a user's file so that its formulas stay as they are written.

sympy rewrites an expression while Python builds it: x/x becomes 1, erf(6.0) becomes 1.0, and the
floor of a constant is taken in floating point. So the operators and calls at the top level of the
file go through the functions here, which hand all else back to Python. The bodies of functions and
classes are left alone, since they may be numerical code that must be fast, or be compiled.
"""

import ast
import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.language.formulas import (
    BINDERS,
    Bound,
    Formula,
    faithfully,
    fraction,
    rewritten,
    symbols_of,
)

HOOK = "_riskbounds_written"
_LOGIC = ("And", "Or", "Not", "Xor", "Implies", "Equivalent", "Piecewise")
_RELATIONS = {"Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Eq": "==", "NotEq": "!="}
_PYTHON: dict[str, Callable[..., Any]] = {
    **{"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv},
    **{"Pow": operator.pow, "Mod": operator.mod, "FloorDiv": operator.floordiv},
    **{"Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge},
    **{"Eq": operator.eq, "NotEq": operator.ne},
}


def _operands(values: tuple[Any, ...]) -> list[Formula] | None:
    """The values as exact scalar expressions, if each is one or is a plain number."""
    if not all(type(v) in (int, float) or isinstance(v, sympy.Expr) for v in values):
        return None
    found = [sympy.sympify(value) for value in values]
    for position, value in enumerate(found):
        with suppress(InputError):  # A claim that holds a rounded float refuses it.
            found[position] = fraction(value) if value.is_Float else value
    return None if any(value.is_Matrix or value.is_Order for value in found) else found


def _made(func: Any, *args: Formula) -> Formula:
    """`faithfully`, and with no use of n ≥ 1, since a sum over n may yet start at zero."""
    made, zeros = faithfully(func, *args), _from_zero(*args)
    if zeros and rewritten(made, zeros) != faithfully(func, *(rewritten(a, zeros) for a in args)):
        return func(*args, evaluate=False)
    return made


def _from_zero(*parts: Formula) -> dict[Formula, Formula]:
    counted = (s for s in symbols_of(parts) if s.is_Symbol and s.is_integer and s.is_positive)
    return {s: Bound(s.name, integer=True, nonnegative=True) for s in counted}


def _ranged(function: Any, body: Any, *limits: Any, **options: Any) -> Formula:
    """sympy would take a sum of positive terms as positive, whatever its first term is."""
    loose: dict[Formula, Formula] = {}
    for k, *ends in (limit for limit in limits if isinstance(limit, tuple) and len(limit) == 3):
        if isinstance(k, sympy.Symbol) and ends[0] == 0:
            loose |= _from_zero(k)
    if loose and not any(end.has(*loose) for end in sympy.Tuple(*limits)[-1][1:]):
        body, limits = rewritten(sympy.sympify(body), loose), sympy.Tuple(*limits).xreplace(loose)
    return function(body, *limits, **options)


def written(name: str, *values: Any) -> Any:
    """What an operator gives, or for "Call" the function to call in place of the one given."""
    if name == "Call":
        return _careful(values[0])
    operands = _operands(values) if any(isinstance(v, sympy.Expr) for v in values) else None
    if operands is None:
        return _PYTHON[name](*values)
    a, b = operands
    if name in _RELATIONS:
        if a.free_symbols or b.free_symbols or sympy.Tuple(a, b).has(*BINDERS):
            return sympy.Rel(a, b, _RELATIONS[name], evaluate=False)
        return _PYTHON[name](a, b)
    if name in ("Div", "FloorDiv"):
        ratio = _made(sympy.Mul, a, _made(sympy.Pow, b, sympy.S.NegativeOne))
        return ratio if name == "Div" else _made(sympy.floor, ratio)
    if name == "Sub":
        return _made(sympy.Add, a, _made(sympy.Mul, sympy.S.NegativeOne, b))
    return _made({"Mult": sympy.Mul}.get(name) or getattr(sympy, name), a, b)


def _careful(function: Any) -> Any:
    if function is sympy.Sum or function is sympy.Product:
        return partial(_ranged, function)
    if function is sympy.Piecewise:
        return partial(function, evaluate=False)
    is_sympys = isinstance(function, type) and issubclass(
        function, sympy.core.function.Application | sympy.Rel
    )
    if not (is_sympys or function is sympy.sqrt or function is abs):
        return function

    def call(*values: Any, **options: Any) -> Any:
        operands = _operands(values)
        if options or not operands or (function is abs and not isinstance(values[0], sympy.Expr)):
            return function(*values, **options)
        if function is sympy.sqrt:
            return _made(sympy.Pow, *operands, sympy.S.Half)
        return _made(sympy.Abs if function is abs else function, *operands)

    return call


def _hooked(name: str, *operands: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(name), *operands], [])


class _Rewriter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            return node
        self._keep_relations(node)
        self.generic_visit(node)
        if isinstance(node, ast.BinOp) and type(node.op).__name__ in _PYTHON:
            return ast.copy_location(_hooked(type(node.op).__name__, node.left, node.right), node)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") != HOOK:
            node.func = ast.copy_location(_hooked("Call", node.func), node)
        return node

    def _keep_relations(self, node: ast.AST) -> None:
        """A comparison that is passed on is a statement. One that Python tests stays Python's."""

        def kept(part: Any, logical: bool) -> Any:
            if isinstance(part, ast.Tuple | ast.List):
                part.elts = [kept(element, logical) for element in part.elts]
            if not isinstance(part, ast.Compare) or len(part.ops) > 1:
                return part
            name = type(part.ops[0]).__name__
            if name not in _RELATIONS or (name in ("Eq", "NotEq") and not logical):
                return part
            return ast.copy_location(_hooked(name, part.left, *part.comparators), part)

        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
            if name not in ("bool", "all", "any", "print"):
                node.args = [kept(arg, name in _LOGIC) for arg in node.args]
                for keyword in node.keywords:
                    keyword.value = kept(keyword.value, False)
        elif isinstance(node, ast.BinOp) and isinstance(
            node.op, ast.BitAnd | ast.BitOr | ast.RShift
        ):
            node.left, node.right = kept(node.left, True), kept(node.right, True)


def run(path: Path) -> dict[str, Any]:
    """The names that the file defines."""
    tree = _Rewriter().visit(ast.parse(path.read_bytes(), str(path)))
    assert isinstance(tree, ast.Module)
    module = ModuleType("<run_path>")
    vars(module).update({"__file__": str(path), HOOK: written})
    # A dataclass looks up its module while it is made. Afterwards, pickling must be by value.
    sys.modules[module.__name__] = module
    try:
        code = compile(ast.fix_missing_locations(tree), str(path), "exec", dont_inherit=True)
        exec(code, vars(module))
    finally:
        del sys.modules[module.__name__]
    return vars(module)
