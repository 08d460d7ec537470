"""The evaluator, which gives a statement its meaning: its value at a point, as it is written.

Arithmetic is exact, or in balls that hold the true value. Nothing is simplified first. A sum adds
its terms, between whole limits, and is empty if they are reversed. Balls may be wide, and then the
result holds throughout them.
"""

import operator
from collections.abc import Callable, Mapping
from functools import reduce

import sympy
from flint import acb, arb, fmpq
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.language import numbers, quadrature
from riskbounds.proofs.language.formulas import Formula, opened, put
from riskbounds.proofs.language.functions import FUNCTIONS, spelled_out
from riskbounds.proofs.language.limits import Undecided, limit_of
from riskbounds.proofs.language.numbers import NoValue, Number, Unknown, checked, hull, sign

MOST_TERMS = 5000
MOST_STEPS = 400_000
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_CONSTANTS = {sympy.pi: arb.pi, sympy.E: arb.const_e, sympy.EulerGamma: arb.const_euler}

Values = Mapping[Formula, Number]


class OutOfSteps(Unknown):
    pass


class Evaluator:
    """Values and truths, within `MOST_STEPS` steps in all, at Arb's current precision.

    Balls never show a tie. `vanishes` may, for an expression and the values of its symbols.
    """

    def __init__(self, vanishes: Callable[[Formula, Values], bool] = lambda *_: False) -> None:
        self.vanishes, self.steps = vanishes, 0

    def truth(self, statement: Formula, at: Values) -> bool | None:
        """True or False if that is certain. A relation between undefined sides is neither."""
        if statement.is_Relational:
            try:
                return self.relation(statement, at)
            except Unknown:
                return None
        if not isinstance(statement, BooleanFunction):
            return bool(statement) if statement in (sympy.true, sympy.false) else None
        parts = [self.truth(part, at) for part in statement.args]
        if statement.func is sympy.Implies:
            parts[0] = None if parts[0] is None else not parts[0]
        if statement.func in (sympy.And, sympy.Or, sympy.Implies):
            decisive = statement.func is not sympy.And
            return decisive if decisive in parts else None if None in parts else not decisive
        return None if None in parts else bool(statement.func(*parts))

    def relation(self, relation: Formula, at: Values) -> bool | None:
        """As `truth`, but raises if a side cannot be evaluated."""
        gap = self.value(relation.lhs, at) - self.value(relation.rhs, at)
        side = sign(gap)
        if side is None and type(gap) is arb:
            if self.vanishes(relation.lhs - relation.rhs, at):
                side = 0
            elif relation.rel_op in ("<=", ">=") and COMPARISONS[relation.rel_op](gap, 0):
                return True
        return None if side is None else bool(COMPARISONS[relation.rel_op](side, 0))

    def value(self, expr: Formula, at: Values) -> Number:
        """Raises `NoValue` if there is no real value, and `Unknown` if it cannot be found."""
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise OutOfSteps("it takes too many steps")
        if expr.is_Rational:
            return fmpq(expr.p, expr.q)
        if expr.is_Symbol and expr in at:
            return at[expr]
        if expr.is_Symbol:  # sympy finds a sum's symbols in its simplified body.
            raise Unknown(f"{expr} cancels within a sum or an integral")
        if expr.is_Add or expr.is_Mul:
            parts = [self.value(part, at) for part in expr.args]
            return checked(reduce(operator.add if expr.is_Add else operator.mul, parts))
        if expr.is_Pow:
            base, exponent = self.value(expr.base, at), self.value(expr.exp, at)
            doubtful = type(base) is arb and sign(base) is None
            if doubtful and self.vanishes(expr.base, at):
                base = fmpq(0)
            return numbers.power(base, exponent, doubtful and bool(expr.base.is_nonnegative))
        if expr.func in FUNCTIONS and len(expr.args) == 1:
            return numbers.apply(expr.func, self.value(expr.args[0], at))
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]()
        if (plain := spelled_out(expr)) is not expr:
            return self.value(plain, at)
        if expr in (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
            raise NoValue(f"it holds {expr}, which is no real number")
        method = getattr(self, f"_{type(expr).__name__.lower()}", None)
        if method is None or isinstance(expr, sympy.core.function.AppliedUndef):
            raise Unknown(f"the evaluator does not know {expr.func.__name__}")
        return method(expr, at)

    def side(self, expr: Formula, at: Values) -> int | None:
        """The sign of the expression, if that is certain."""
        found = sign(self.value(expr, at))
        return 0 if found is None and self.vanishes(expr, at) else found

    def _abs(self, expr: Formula, at: Values) -> Number:
        x = self.value(expr.args[0], at)
        return abs(hull(x, x)).nonnegative_part() if sign(x) is None else x * sign(x)

    def _sign(self, expr: Formula, at: Values) -> Number:
        return self._step(expr.args[0], at, fmpq(-1), fmpq(0))

    def _heaviside(self, expr: Formula, at: Values) -> Number:
        return self._step(expr.args[0], at, fmpq(0), self.value(expr.args[1], at))

    def _step(self, argument: Formula, at: Values, before: Number, there: Number) -> Number:
        if (side := self.side(argument, at)) is not None:
            return (there, fmpq(1), before)[side]
        return hull(hull(before, there), 1 + 0 * self.value(argument, at))

    def _max(self, expr: Formula, at: Values) -> Number:
        return reduce(_larger, [self.value(part, at) for part in expr.args])

    def _min(self, expr: Formula, at: Values) -> Number:
        return -reduce(_larger, [-self.value(part, at) for part in expr.args])

    def _rounded_down(self, argument: Formula, at: Values, direction: int = 1) -> Number:
        below = numbers.floor(direction * self.value(argument, at))
        if type(below) is arb and below.rad() < 1:
            top = int(below.upper().floor().unique_fmpz())
            return fmpq(top) if self.vanishes(direction * argument - top, at) else below
        return below

    def _floor(self, expr: Formula, at: Values) -> Number:
        return self._rounded_down(expr.args[0], at)

    def _ceiling(self, expr: Formula, at: Values) -> Number:
        return -self._rounded_down(expr.args[0], at, -1)

    def _frac(self, expr: Formula, at: Values) -> Number:
        return self.value(expr.args[0], at) - self._rounded_down(expr.args[0], at)

    def _mod(self, expr: Formula, at: Values) -> Number:
        a, b = (self.value(part, at) for part in expr.args)
        return a - b * numbers.floor(a * numbers.power(b, fmpq(-1)))

    def _binomial(self, expr: Formula, at: Values) -> Number:
        return numbers.binomial(*(self.value(part, at) for part in expr.args))

    def _harmonic(self, expr: Formula, at: Values) -> Number:
        if len(expr.args) == 1:
            return numbers.harmonic(self.value(expr.args[0], at))
        k = sympy.Dummy()
        return self.value(sympy.Sum(k ** -expr.args[1], (k, 1, expr.args[0])), at)

    def _piecewise(self, expr: Formula, at: Values) -> Number:
        possible = []
        for value, case in expr.args:
            holds = self.truth(case, at)
            if holds is None:  # The ball may straddle an edge, but its sides must be real.
                for relation in case.atoms(sympy.Rel):
                    hull(*(self.value(side, at) for side in relation.args))
            if holds is not False:
                possible.append(self.value(value, at))
            if holds:
                return reduce(hull, possible)
        raise (Unknown if possible else NoValue)("no case of a function in pieces applies")

    def _sum(self, expr: Formula, at: Values) -> Number:
        body, k, low, high = self._ranged(expr)
        if low == -sympy.oo:
            cut = sympy.S.Zero if high == sympy.oo else high
            left = sympy.Sum(put(body, {k: -k}), (k, -cut, sympy.oo))
            return self._sum(left, at) + self._sum(sympy.Sum(body, (k, cut + 1, high)), at)
        if high != sympy.oo:
            return self._fold(operator.add, fmpq(0), expr, at)
        last = max(self._limit_of_sum(low, at), 0) + quadrature.TERMS
        head = self._fold(operator.add, fmpq(0), sympy.Sum(body, (k, low, last)), at)
        return head + quadrature.rest_of_sum(self.value, body, k, last, at)

    def _product(self, expr: Formula, at: Values) -> Number:
        if {sympy.oo, -sympy.oo} & set(self._ranged(expr)[2:]):
            raise Unknown("the evaluator does not know infinite products")
        return self._fold(operator.mul, fmpq(1), expr, at)

    def _fold(
        self, join: Callable[..., Number], total: Number, expr: Formula, at: Values
    ) -> Number:
        body, k, low, high = opened(expr)
        first, last = self._limit_of_sum(low, at), self._limit_of_sum(high, at)
        if last - first >= MOST_TERMS:
            raise OutOfSteps(f"a sum or product has more than {MOST_TERMS:,} terms")
        for index in range(first, last + 1):
            total = checked(join(total, self.value(body, {**at, k: fmpq(index)})))
        return total

    def _limit_of_sum(self, end: Formula, at: Values) -> int:
        x = self.value(end, at)
        if (found := numbers.whole(x)) is None:
            certain = type(x) is fmpq or (type(x) is arb and not x.contains_integer())
            raise (NoValue if certain else Unknown)("a limit of a sum or product is not whole")
        return found

    def _ranged(self, expr: Formula) -> tuple[Formula, Formula, Formula, Formula]:
        if any(len(limits) < 3 for limits in expr.limits):
            raise Unknown("an integral has no limits")
        return opened(expr)

    def _integral(self, expr: Formula, at: Values) -> Number:
        return quadrature.integral(self.value, *self._ranged(expr), at)

    def _derivative(self, expr: Formula, at: Values) -> Number:
        around = {s: acb(at[s]) + acb(arb(0, 1e-25), arb(0, 1e-25)) for s in expr.variables}
        self.value(expr.expr, {**at, **around})  # It raises unless the function is analytic there.
        real = {s: sympy.Dummy(real=True) for s in expr.free_symbols}
        slope = put(expr.expr, real).diff(*((real[s], count) for s, count in expr.variable_count))
        if slope.has(sympy.Derivative):
            raise Unknown("a derivative could not be taken")
        return self.value(slope, {new: at[old] for old, new in real.items()})

    def _limit(self, expr: Formula, at: Values) -> Number:
        known = {s: numbers.rational(x) for s, x in at.items() if type(x) is fmpq}
        try:
            found = limit_of(put(expr, known), lambda part: self.side(part, at))
        except Undecided:
            raise Unknown("a limit could not be found") from None
        return self.value(found, at)


def _larger(a: Number, b: Number) -> Number:
    if (side := sign(a - b)) is not None:
        return a if side >= 0 else b
    top = hull(a, a).max(hull(b, b))
    return top.nonnegative_part() if a >= 0 or b >= 0 else top
