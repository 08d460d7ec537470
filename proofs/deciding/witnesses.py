"""Counterexamples in words."""

import sympy

from riskbounds.proofs.claims import Outcome
from riskbounds.proofs.deciding.points import number_at
from riskbounds.proofs.language.formulas import Formula, Point, Statement
from riskbounds.proofs.language.numbers import ball
from riskbounds.proofs.language.typesetting import tex


def _short(value: Formula) -> Formula:
    """A huge or tiny power of ten as such."""
    if value.is_Rational and 1 in (abs(value.p), value.q):
        digits = len(str(abs(value.p) * value.q)) - 1
        if digits > 9 and abs(value.p) * value.q == 10**digits:
            power = sympy.Pow(10, digits if value.q == 1 else -digits, evaluate=False)
            return power if value > 0 else sympy.Mul(-1, power, evaluate=False)
    return value


def values_of(point: Point) -> str:
    """The point in prose."""
    return ", ".join(f"${tex(s)} = {tex(_short(value))}$" for s, value in point.items())


def _figure(side: Formula, point: Point) -> str:
    value = ball(number_at(side, point)).mid()
    is_double = value.is_zero() or 1e-300 < abs(value) < 1e300
    return f"{float(value):.6g}" if is_double else str(value.str(6, radius=False))


def refutation(statement: Statement, witness: Point) -> Outcome:
    """The outcome for a confirmed witness."""
    evidence = "The hypotheses hold and the conclusion fails" if witness else "It is false"
    if statement.conclusion.is_Relational:
        left, right = (_figure(side, witness) for side in statement.conclusion.args)
        evidence += f": the two sides are {left} and {right}"
    evidence += ". This was confirmed in exact or interval arithmetic."
    shown = {symbol: _short(value) for symbol, value in witness.items()}
    return Outcome("refuted", evidence, witness=shown, broken=statement)
