"""Guesses at the solutions of an equation. Whoever uses one must verify it."""

from contextlib import suppress

import sympy

from riskbounds.proofs.language.formulas import BINDERS, DELICATE, Formula, put


def linear_root(expr: Formula, unknown: Formula) -> Formula:
    """The root of a·x + b, or None for an expression of another form."""
    if any(node.has(unknown) for node in expr.atoms(*BINDERS, *DELICATE)):
        return None
    if not expr.is_polynomial(unknown) or (slope := expr.diff(unknown)).has(unknown) or slope == 0:
        return None
    return -put(expr, {unknown: sympy.S.Zero}) / slope


def power_root(equation: Formula, unknown: Formula) -> Formula:
    """The one root, if the ratio of the sides is a power of a positive unknown; or else None."""
    if not unknown.is_positive or 0 in equation.args:
        return None
    x = sympy.Dummy(positive=True)
    ratio = sympy.expand_power_base(put(equation.lhs / equation.rhs, {unknown: x}), force=True)
    factor, rest = ratio.as_independent(x, as_Add=False)
    base, power = sympy.powsimp(sympy.powdenest(rest, force=True)).as_base_exp()
    if base != x or power.has(x) or factor.is_negative:
        return None
    return (1 / factor) ** sympy.factor(1 / power)


def quick_roots(expr: Formula, unknown: Formula) -> list[Formula]:
    """Those that take no search: of a line, a quadratic, or one power, exponential or logarithm."""
    if (root := linear_root(expr, unknown)) is not None:
        return [root]
    if expr.is_polynomial(unknown) and sympy.degree(expr, unknown) == 2:
        return [root for root in sympy.roots(expr, unknown) if root.is_real is not False]
    terms = sympy.Add.make_args(sympy.expand_mul(expr))
    if len(terms) == 2 and (
        root := power_root(sympy.Eq(terms[0], -terms[1], evaluate=False), unknown)
    ):
        return [root]
    for part in sympy.ordered(expr.atoms(sympy.log, sympy.exp, sympy.Pow)):
        value = sympy.Dummy(real=True)
        if part.has(unknown) and not (masked := put(expr, {part: value})).has(unknown):
            if (level := linear_root(masked, value)) is None:
                continue
            if part.func is sympy.log:
                return quick_roots(part.args[0] - sympy.exp(level), unknown)
            base, exponent = part.as_base_exp()
            if not base.has(unknown):
                return quick_roots(exponent - sympy.log(level) / sympy.log(base), unknown)
            if not exponent.has(unknown):
                return quick_roots(base - level ** (1 / exponent), unknown)
    return []


def roots_of(expr: Formula, unknown: Formula) -> list[Formula]:
    """Those that sympy finds, with a whole-number unknown taken as real."""
    x = sympy.Dummy(positive=True) if unknown.is_positive else sympy.Dummy(real=True)
    expr = put(expr, {unknown: x})
    found = quick_roots(expr, x)
    with suppress(NotImplementedError, TypeError, ValueError):
        found = found or list(sympy.solve(expr, x, simplify=False, check=False))
    if expr.has(sympy.sin, sympy.cos, sympy.tan):
        found = [root + k * sympy.pi for k in (0, 1, -1, 2) for root in found]
    return [root for root in found if not root.has(sympy.I, sympy.zoo, sympy.nan)]
