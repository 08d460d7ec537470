"""Enclosures that hold on a whole half-line: f(s) ∈ ball · sᵃ · (log s)ᵇ for every s ≥ start."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

import sympy
from flint import arb, fmpq

from riskbounds.proofs.language import numbers
from riskbounds.proofs.language.formulas import BINDERS, Formula
from riskbounds.proofs.language.functions import spelled_out
from riskbounds.proofs.language.numbers import Number, Unknown, hull

Values = Mapping[Formula, Number]
Value = Callable[[Formula, Values], Number]

STEEP = 24  # An exponential decay is enclosed as this power of 1/s.
_BOUNDED = (sympy.sin, sympy.cos, sympy.tanh, sympy.erf, sympy.erfc, sympy.atan, sympy.frac)
_ZERO = fmpq(0)


class Tail(NamedTuple):
    ball: Number
    a: Number = _ZERO
    b: Number = _ZERO

    @property
    def order(self) -> tuple[Number, Number]:
        return self.a, self.b


class Tails:
    """Enclosures in the symbol s, from a `start` of at least 3, with the other symbols `at`."""

    def __init__(self, value: Value, s: Formula, start: int, at: Values) -> None:
        self.value, self.s, self.start, self.at = value, s, arb(start), at

    def __call__(self, expr: Formula) -> Tail:
        expr = spelled_out(expr)
        if expr == self.s:
            return Tail(arb(1), fmpq(1))
        if not expr.has(self.s):
            return Tail(hull(*[self.value(expr, self.at)] * 2))
        if expr.is_Add:
            return reduce(self.add, map(self, expr.args))
        if expr.is_Mul or expr.is_Pow or expr.func is sympy.exp:
            try:
                return self._product(expr)
            except Unknown:  # A factor may grow too fast to enclose, and another make up for it.
                size = self._exp(self._log_of_size(expr))
                return size._replace(ball=size.ball * arb(0, 1))
        if expr.func is sympy.log:
            return self._log(expr.args[0])
        if isinstance(expr, (*BINDERS, sympy.Piecewise, sympy.Derivative)):
            raise Unknown("its behaviour towards an end could not be bounded")
        return self._function(expr, [self(part) for part in expr.args])

    def _function(self, expr: Formula, parts: list[Tail]) -> Tail:
        order = max(part.order for part in parts)
        if expr.func in (sympy.floor, sympy.ceiling) and order > (0, 0):
            return self.add(parts[0], Tail(arb(0, 1)))
        if expr.func is sympy.erfc and parts[0].ball > 0 and order > (0, 0):
            bound = self(sympy.exp(-(expr.args[0] ** 2)))
            return bound._replace(ball=hull(arb(0), bound.ball).nonnegative_part())
        if expr.func is sympy.Min and all(part.ball >= 0 for part in parts):
            least = min(parts, key=lambda part: part.order)
            if least.order < min(order, (0, 0)):
                return least._replace(ball=hull(arb(0), least.ball).nonnegative_part())
        if expr.func in _BOUNDED and order > (0, 0):
            return Tail(arb(0, 2))
        if expr.func not in (sympy.Abs, sympy.Max, sympy.Min):  # Those commute with a scale.
            order = (_ZERO, _ZERO)
        balls = {sympy.Dummy(): self.raised(part, *order) for part in parts}
        return Tail(numbers.ball(self.value(expr.func(*balls, evaluate=False), balls)), *order)

    def raised(self, tail: Tail, a: Number, b: Number) -> Number:
        """The ball of the same function, in units of a higher order."""
        if tail.order == (a, b):
            return tail.ball
        da, db, log = tail.a - a, tail.b - b, self.start.log()
        if not (da <= 0 and da * log + db <= 0):  # Otherwise the ratio falls from the start on.
            raise Unknown("its behaviour towards an end could not be bounded")
        most = (da * log + db * log.log()).exp()
        spread = hull(arb(0), tail.ball * most)
        return spread.nonnegative_part() if tail.ball >= 0 else spread

    def add(self, u: Tail, v: Tail) -> Tail:
        if u.ball.is_zero() or v.ball.is_zero():
            return v if u.ball.is_zero() else u
        order = max(u.order, v.order)
        return Tail(self.raised(u, *order) + self.raised(v, *order), *order)

    def _product(self, expr: Formula) -> Tail:
        if expr.is_Mul:
            return reduce(_times, map(self, expr.args))
        if expr.func is sympy.exp:
            return self._exp(self(expr.args[0]))
        p = None if expr.exp.has(self.s) else self.value(expr.exp, self.at)
        if type(p) is not fmpq:
            return self._exp(_times(self(expr.exp), self._log(expr.base)))
        base = self(expr.base)
        return Tail(numbers.ball(numbers.power(base.ball, p)), base.a * p, base.b * p)

    def _log(self, expr: Formula) -> Tail:
        inner = self(expr)
        if not inner.ball > 0:
            raise Unknown("the argument of log could not be kept from zero")
        if inner.order == (0, 0) and inner.ball.contains(
            1
        ):  # log u lies between 1 − 1/u and u − 1.
            excess = self(sympy.factor(expr - 1))
            return excess._replace(ball=excess.ball / inner.ball)
        log_log = Tail(inner.b * arb(0.75, 0.75), _ZERO, fmpq(1, 4))  # 0 ≤ log t ≤ 1.5·t^¼.
        return reduce(self.add, [Tail(inner.ball.log()), Tail(arb(inner.a), b=fmpq(1)), log_log])

    def _log_of_size(self, expr: Formula) -> Tail:
        expr = spelled_out(expr)
        if expr.is_Mul:
            return reduce(self.add, map(self._log_of_size, expr.args))
        if expr.func is sympy.exp:
            return self(expr.args[0])
        if expr.is_Pow and (expr.exp.is_integer or expr.exp == self.s):
            return _times(self(expr.exp), self._log_of_size(expr.base))
        if expr.is_Pow:
            return _times(self(expr.exp), self._log(expr.base))
        if expr.func is sympy.gamma and self(expr.args[0] - 1).ball > 0:  # Stirling's formula.
            [u] = expr.args
            return self.add(self((u - sympy.S.Half) * sympy.log(u) - u), Tail(arb(1, 0.1)))
        return self._log(sympy.Abs(expr, evaluate=False))

    def _exp(self, u: Tail) -> Tail:
        if u.order <= (0, 0):
            return Tail(self.raised(u, _ZERO, _ZERO).exp())
        up_to_one = arb(0.5, 0.5).nonnegative_part()
        if u.order == (0, 1):
            return Tail(up_to_one, fmpq(int((u.ball * 64).upper().ceil().unique_fmpz()), 64))
        first = u.ball.upper() * self.start**u.a
        if not (u.a > 0 and u.b >= 0 and first * u.a <= -STEEP):
            raise Unknown("its behaviour towards an end could not be bounded")
        return Tail((up_to_one * first.exp() * self.start**STEEP).nonnegative_part(), -fmpq(STEEP))


def _times(u: Tail, v: Tail) -> Tail:
    product = u.ball * v.ball
    ball = product.nonnegative_part() if u.ball >= 0 and v.ball >= 0 else product
    return Tail(ball, u.a + v.a, u.b + v.b)
