"""Proof by linear arithmetic on logarithms, for sums, maxima and products of powers.

The logarithm of a sum of k positive terms exceeds that of the largest by at most log k. Nothing
else is known of a sum, so this loses constant factors, and suits claims about orders.
"""

import sympy
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.deciding import smt
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.points import bounds
from riskbounds.proofs.language.formulas import BINDERS, Formula, ge, le


def by_monomials(scope: Scope, goal: Goal) -> Proof | None:
    if goal.relation == "==" or len(goal.gap.free_symbols) < 2 or goal.gap.has(*BINDERS):
        return None
    logs = _Logarithms()
    claim = logs.of_statement(goal.of(goal.gap))
    if claim is sympy.true:
        return None
    given = [*map(logs.of_statement, scope.given), *logs.facts]
    scope.prover.spend(2)
    if not smt.follows_linearly(given, claim):
        return None
    return proof(
        "In logarithms, with each sum near its largest term, {} is linear.", goal.of(goal.gap)
    )


class _Logarithms:
    """A real variable for the logarithm of each part that is no product of powers."""

    def __init__(self) -> None:
        self.variables: dict[Formula, Formula] = {}
        self.facts: list[Formula] = []

    def of_statement(self, statement: Formula) -> Formula:
        """What it says of the logarithms; True if it compares no positive sides."""
        if isinstance(statement, BooleanFunction) and statement.func in (sympy.And, sympy.Or):
            return statement.func(*map(self.of_statement, statement.args))
        if not statement.is_Relational or statement.has(*BINDERS):
            return sympy.true
        sides = smt.sides(statement.lhs - statement.rhs)
        if not all(side.is_positive for side in sides):
            return sympy.true
        return statement.func(*map(self, sides), evaluate=False)

    def __call__(self, expr: Formula) -> Formula:
        if expr == 1:
            return sympy.S.Zero
        if expr.is_Pow and expr.exp.is_Rational and expr.base.is_positive:
            return expr.exp * self(expr.base)
        is_plain = bool(expr.args) and all(part.is_positive for part in expr.args)
        if expr.is_Mul and is_plain:
            return sympy.Add(*map(self, expr.args))
        if expr.func in (sympy.Max, sympy.Min) and is_plain:
            return expr.func(*map(self, expr.args), evaluate=False)
        if expr not in self.variables:
            self.variables[expr] = v = sympy.Dummy(f"v{len(self.variables):04}", real=True)
            if expr.is_number and (ends := bounds(sympy.log(expr, evaluate=False))):
                self.facts += [le(ends[0], v), le(v, ends[1])]
            elif expr.is_Add and is_plain:
                top = sympy.Max(*map(self, expr.args), evaluate=False)
                self.facts += [le(top, v), le(v, top + self(sympy.Integer(len(expr.args))))]
            elif expr.is_integer:
                self.facts.append(ge(v, 0))
        return self.variables[expr]
