"""Arithmetic that sympy leaves as it stands. Only signs and ratios of numerals are folded."""

import sympy

from riskbounds.proofs.language.formulas import Formula


def total(*terms: Formula) -> Formula:
    return sympy.Add(*terms, evaluate=False)


def product(*factors: Formula) -> Formula:
    return sympy.Mul(*factors, evaluate=False)


def power(base: Formula, exponent: Formula) -> Formula:
    if base is sympy.E:
        return sympy.exp(exponent, evaluate=False)
    return sympy.Pow(base, exponent, evaluate=False)


def minus(term: Formula) -> Formula:
    first, *others = sympy.Mul.make_args(term)
    return (
        product(-first, *others) if first.is_Number and first > 0 else product(-1, first, *others)
    )


def ratio(top: Formula, bottom: Formula) -> Formula:
    if top.is_Rational and bottom.is_Rational and bottom != 0:
        return top / bottom
    inverse = sympy.Pow(bottom, -1, evaluate=False)
    return inverse if top == 1 else product(*sympy.Mul.make_args(top), inverse)


def size(value: Formula) -> Formula:
    return sympy.Abs(value, evaluate=False)


def positive_part(value: Formula) -> Formula:
    return sympy.Max(value, 0, evaluate=False)
