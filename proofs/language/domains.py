"""Where a formula has a real value. A relation neither holds nor fails anywhere else.

No short condition is both sufficient and necessary: (−2)ˣ has a value at whole x. So a conclusion
must meet a sufficient one, and a hypothesis lends only a necessary one. Neither tells whether a sum
or an integral exists; the prover sees to that.
"""

from functools import lru_cache
from typing import Literal

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.language.formulas import (
    BINDERS,
    DELICATE,
    Formula,
    eq,
    ge,
    gt,
    le,
    lt,
    ne,
)
from riskbounds.proofs.language.functions import FUNCTIONS, spelled_out

Strength = Literal["necessary", "sufficient", "continuous", "smooth"]
"""Each implies those before it. A formula is continuous within its domain, and smooth around."""


def _power(base: Formula, exponent: Formula, strength: Strength) -> Formula:
    if base.is_positive or (exponent.is_Integer and exponent >= 0):
        return sympy.true
    if exponent.is_integer:
        return sympy.true if exponent.is_nonnegative else ne(base, 0) | _whether(ge(exponent, 0))
    if strength == "necessary" and not (exponent.is_Rational or base.is_nonnegative):
        return sympy.true
    if strength == "smooth":
        return gt(base, 0)
    at_zero = _whether((gt if strength == "continuous" else ge)(exponent, 0))
    return _whether(ge(base, 0)) if at_zero is sympy.true else gt(base, 0) | (eq(base, 0) & at_zero)


def _whether(relation: Formula) -> Formula:
    """A comparison with zero, or its truth if the declarations tell."""
    side, strict = relation.lhs, relation.rel_op == ">"
    if side.is_positive or (side.is_nonnegative and not strict):
        return sympy.true
    return sympy.false if side.is_negative else relation


def _own(expr: Formula, strength: Strength) -> Formula:
    """What the outermost operation of `expr` asks of its arguments."""
    unknown = sympy.true if strength == "necessary" else sympy.false
    if expr.is_Pow:
        return _power(expr.base, expr.exp, strength)
    if expr.func in FUNCTIONS and len(expr.args) == 1:
        _, _, low, high, closed, poles = FUNCTIONS[expr.func]
        if poles and strength == "necessary":
            return sympy.true
        above, below = (ge, le) if closed and strength != "smooth" else (gt, lt)
        lower = sympy.true if low is None else _whether(above(expr.args[0] - low, 0))
        return lower & (sympy.true if high is None else below(expr.args[0], high))
    if expr.func in DELICATE and strength in ("continuous", "smooth"):
        return _steady(expr, strength)
    if expr.func is sympy.Mod:
        return sympy.true if expr.args[1].is_nonzero else ne(expr.args[1], 0)
    if expr.func is sympy.binomial:
        top, bottom = expr.args
        inside = gt(top + 1, 0) & gt(bottom + 1, 0) & gt(top - bottom + 1, 0)
        return sympy.true if bottom.is_integer else unknown | inside
    if expr.func is sympy.harmonic and len(expr.args) == 1:
        return unknown | _whether(gt(expr.args[0] + 1, 0))
    if expr.is_Symbol or expr.is_Add or expr.is_Mul or isinstance(expr, (*DELICATE, AppliedUndef)):
        return sympy.true
    if expr.is_Atom:
        return sympy.true if expr.is_real else sympy.false
    return unknown


def _steady(expr: Formula, strength: Strength) -> Formula:
    """That a kinked or rounded function is away from its jumps, and if smooth, from its kinks."""
    if expr.is_number or (
        strength == "continuous" and expr.func in (sympy.Abs, sympy.Max, sympy.Min)
    ):
        return sympy.true
    if expr.func in (sympy.Abs, sympy.sign, sympy.Heaviside):
        return ne(expr.args[0], 0)
    if expr.func in (sympy.Max, sympy.Min):
        return sympy.And(*(ne(a, b) for i, a in enumerate(expr.args) for b in expr.args[:i]))
    return sympy.false


@lru_cache(4096)
def defined(formula: Formula, strength: Strength = "sufficient", along: Formula = None) -> Formula:
    """A condition for an expression, or each side of a relation, to be a real number.

    With `along`, it need be continuous or smooth only in that symbol.
    """
    if along is not None and not formula.has(along):
        strength, along = "sufficient", None
    formula = spelled_out(formula)
    if formula.func is sympy.Piecewise:
        condition = sympy.false
        for value, case in reversed(formula.args):
            here = certainly(case, strength) & defined(value, strength, along)
            condition = here | (certainly(~case, strength) & condition)
        if strength in ("continuous", "smooth"):
            edges = (r for _, case in formula.args for r in case.atoms(sympy.Rel))
            condition &= sympy.And(*(ne(*r.args) & defined(r, strength) for r in edges))
        return condition
    if isinstance(formula, sympy.Derivative):
        inner = "necessary" if strength == "necessary" else "smooth"
        return defined(formula.expr, inner)
    if isinstance(formula, (*BINDERS, sympy.Indexed)):
        return sympy.true
    parts = [defined(part, strength, along) for part in formula.args]
    return sympy.And(*parts, formula.is_Relational or _own(formula, strength))


def conditions(expr: Formula) -> set[Formula]:
    """The parts of `defined`, with no constant factors; and the sums that must exist."""

    def bare(part: Formula) -> Formula:
        if part.is_Relational and part.rhs == 0:
            return part.func(part.lhs.as_content_primitive()[1], 0, evaluate=False)
        return part

    parts = {*map(bare, sympy.And.make_args(defined(expr))), *expr.atoms(*BINDERS)}
    return parts - {sympy.true}


def certainly(statement: Formula, strength: Strength = "sufficient") -> Formula:
    """The statement, with each of its relations made to demand that its sides are defined."""
    if statement.is_Relational:
        return defined(statement, strength) & statement
    if statement.func in (sympy.And, sympy.Or):
        return statement.func(*(certainly(part, strength) for part in statement.args))
    if isinstance(statement, BooleanFunction):
        plain = statement.to_nnf(simplify=False)
        return plain if plain == statement else certainly(plain, strength)
    return statement
