"""Candidate solutions of equations."""

import sympy

from riskbounds.proofs.language.formulas import Formula


def power_root(equation: Formula, unknown: Formula) -> Formula:
    """The one root, if the ratio of the sides is a power of a positive unknown; or else None."""
    x = sympy.Dummy(positive=True)
    ratio = sympy.powsimp(sympy.expand_power_base((equation.lhs / equation.rhs).subs(unknown, x)))
    if not (unknown.is_positive and ratio.is_positive) or ratio.has(sympy.Piecewise):
        return None
    power = sympy.simplify(x * ratio.diff(x) / ratio)
    return None if power.has(x) or power == 0 else sympy.simplify(ratio.subs(x, 1) ** (-1 / power))


def roots_of(equation: Formula, unknown: Formula) -> list[Formula]:
    """The solutions that sympy finds, with a whole-number unknown taken as real."""
    if (root := power_root(equation, unknown)) is not None:  # sympy is slow on those.
        return [root]
    x = sympy.Dummy(positive=True) if unknown.is_positive else sympy.Dummy(real=True)
    return list(sympy.solve((equation.lhs - equation.rhs).subs(unknown, x), x))
