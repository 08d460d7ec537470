"""Where a formula has a real value. A relation neither holds nor fails anywhere else."""

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.language.formulas import Formula, ge, gt, le

_TOTAL = (
    *(sympy.Add, sympy.Mul, sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling),
    *(sympy.sign, sympy.exp, sympy.sin, sympy.cos, sympy.atan, sympy.sinh, sympy.cosh),
    *(sympy.tanh, sympy.erf, sympy.erfc, AppliedUndef),
)


def _own(expr: Formula) -> Formula:
    """What the outermost operation of `expr` asks of its arguments."""
    if expr.is_Pow:
        base, exponent = expr.args
        if base.is_positive or (exponent.is_integer and exponent.is_nonnegative):
            return sympy.true
        if exponent.is_integer:
            return sympy.Ne(base, 0, evaluate=False)
        if exponent.is_nonnegative:
            return sympy.true if base.is_nonnegative else ge(base, 0)
        return gt(base, 0)
    if expr.is_Symbol or isinstance(expr, _TOTAL):
        return sympy.true
    if expr.func in (sympy.log, sympy.gamma):
        return sympy.true if expr.args[0].is_positive else gt(expr.args[0], 0)
    if expr.func in (sympy.asin, sympy.acos):
        return le(expr.args[0] ** 2, 1)
    if expr.func is sympy.tan:
        return sympy.Ne(sympy.cos(expr.args[0]), 0, evaluate=False)
    return sympy.true if expr.is_real else sympy.false


def defined(formula: Formula) -> Formula:
    """A condition under which an expression, or each side of a relation, is a real number."""
    if formula.func is sympy.Piecewise:
        condition = sympy.false
        for value, case in reversed(formula.args):
            condition = (certainly(case) & defined(value)) | (certainly(~case) & condition)
        return condition
    if formula.is_Relational:
        return defined(formula.lhs) & defined(formula.rhs)
    inner = () if hasattr(formula, "limits") else formula.args
    return sympy.And(_own(formula), *map(defined, inner))


def certainly(statement: Formula) -> Formula:
    """The statement, with each of its relations made to demand that its sides are defined."""
    if statement.is_Relational:
        return defined(statement) & statement
    if statement.func in (sympy.And, sympy.Or):
        return statement.func(*map(certainly, statement.args))
    if isinstance(statement, BooleanFunction):
        return certainly(statement.to_nnf(simplify=False))
    return statement
