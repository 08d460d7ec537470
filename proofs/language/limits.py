"""Leading terms and limits, from rules whose every side condition is put to an oracle of signs.

So a limit holds at all the values of the parameters that the oracle speaks for, degenerate ones
included. Where it cannot tell, `Undecided` is raised.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import sympy

from riskbounds.proofs.language.formulas import RANGED, Formula, build, opened, put
from riskbounds.proofs.language.functions import FUNCTIONS, spelled_out

Sign = Callable[[Formula], int | None]
"""−1, 0 or 1 where that is certain of an expression in the parameters."""

MOST_STEPS = 600
_ONE, _ZERO = sympy.S.One, sympy.S.Zero
_AT_INFINITY = {sympy.erf: _ONE, sympy.tanh: _ONE, sympy.atan: sympy.pi / 2}


class Undecided(Exception):
    pass


class Bounded(sympy.Dummy):  # type: ignore[misc]
    """Something that varies with s, and of which it is known only that it stays bounded."""


class Lead(NamedTuple):
    """(factor + o(1))·exp(growth). The factor may be zero; each term of `growth` is unbounded."""

    factor: Formula
    growth: Formula = _ZERO


class Asymptotics:
    """As the positive symbol s grows. Any sum or integral must be known to converge."""

    def __init__(self, s: Formula, sign: Sign) -> None:
        self.s, self._sign, self._steps = s, sign, 0

    def sign(self, constant: Formula) -> int | None:
        return 0 if constant == 0 else None if constant.has(Bounded) else self._sign(constant)

    def limit(self, expr: Formula) -> Formula:
        """A real value, or ±∞."""
        found = self._limit(expr)
        if found.has(Bounded):
            raise Undecided
        return found

    def _limit(self, expr: Formula) -> Formula:
        factor, growth = self.lead(expr)
        direction = self._direction(growth)
        if direction <= 0:
            return _ZERO if direction else factor
        return _required(self.sign(factor)) * sympy.oo

    def eventual_sign(self, expr: Formula) -> int:
        return 0 if expr == 0 else _required(self.sign(self.lead(expr).factor))

    def _direction(self, growth: Formula) -> int:
        """Whether a growth tends to −∞, is zero, or tends to ∞."""
        weights: dict[Formula, Formula] = defaultdict(int)
        for term in sympy.Add.make_args(sympy.expand_mul(growth)):
            weight, scale = term.as_independent(self.s, as_Add=False)
            weights[scale] += weight
        weights = {scale: w for scale, w in weights.items() if self.sign(w) != 0}
        if all(
            map(self._is_scale, weights)
        ):  # Of s, log s, log log s, the first outgrows the rest.
            return (
                _required(self.sign(weights[min(weights, key=sympy.count_ops)])) if weights else 0
            )
        growth = sympy.Add(*(scale * weight for scale, weight in weights.items()))
        factor, inner = self.lead(growth)
        if self._direction(inner) <= 0:
            raise Undecided
        return _required(self.sign(factor))

    def lead(self, expr: Formula) -> Lead:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise Undecided
        expr, s = spelled_out(expr), self.s
        if not expr.has(s):
            return Lead(expr)
        if expr == s:
            return Lead(_ONE, sympy.log(s))
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul:
            factors, growths = zip(*map(self.lead, expr.args), strict=True)
            return self._tidy(sympy.Mul(*factors), sympy.Add(*growths))
        if expr.func is sympy.exp:
            return self._tidy(_ONE, expr.args[0])
        if expr.is_Pow:
            return self._power(*expr.args)
        if expr.func is sympy.log:
            return self._log(expr.args[0])
        if isinstance(expr, RANGED):
            return self._ranged(expr)
        return self.lead(self._rewritten(expr))

    def _tidy(self, factor: Formula, growth: Formula) -> Lead:
        """Move into the factor what does not grow."""
        kept = []
        terms = sympy.Add.make_args(sympy.expand_mul(growth))
        for term in terms:
            coefficient, rest = term.as_independent(self.s, as_Add=False)
            if self._is_scale(rest) and not coefficient.has(Bounded):
                kept.append(term)
            elif (found := self._limit(term)).is_infinite:
                plain = self._expanded(term)
                if plain != term:
                    factor, term = self._tidy(factor, plain)
                kept.append(term)
            else:
                factor *= sympy.exp(found)
        return Lead(factor, sympy.Add(*kept))

    def _sum(self, expr: Formula) -> Lead:
        terms = [t for t in expr.args if self.sign(t.as_independent(self.s, as_Add=False)[0]) != 0]
        found = reduce(self._larger, map(self.lead, terms)) if terms else Lead(_ZERO)
        if self.sign(found.factor) == 0 and (finer := self._expanded(expr)) != expr:
            try:
                return self.lead(finer) if finer != 0 else Lead(_ZERO, -self.s)
            except Undecided:
                pass
        return found

    def _larger(self, u: Lead, v: Lead) -> Lead:
        direction = self._direction(u.growth - v.growth)
        return Lead(u.factor + v.factor, u.growth) if direction == 0 else u if direction > 0 else v

    def _power(self, base: Formula, exponent: Formula) -> Lead:
        if exponent.has(self.s):
            if self.eventual_sign(base) == 1:
                return self._tidy(_ONE, exponent * sympy.log(base))
            if not base.has(self.s) and self.sign(1 - base**2) == 1:
                return self._tidy(Bounded(), exponent * sympy.log((1 + base**2) / 2) / 2)
            raise Undecided
        factor, growth = self.lead(base)
        if not (exponent.is_Integer and exponent > 0):
            side = self.sign(factor)
            vanishing = side == 0 and self.sign(exponent) == 1
            if not (side == 1 or (side == -1 and exponent.is_integer) or vanishing):
                raise Undecided
        return Lead(factor**exponent if factor != 0 else _ZERO, sympy.expand_mul(growth * exponent))

    def _log(self, inner: Formula) -> Lead:
        if self._is_scale(inner):
            return Lead(_ONE, sympy.log(sympy.log(inner)))
        factor, growth = self.lead(inner)
        if self.sign(factor) != 1:
            raise Undecided
        if self._direction(growth):
            return self.lead(growth)
        return self.lead(inner - factor) if factor == 1 else Lead(sympy.log(factor))

    def _is_scale(self, expr: Formula) -> bool:
        return expr == self.s or (expr.func is sympy.log and self._is_scale(expr.args[0]))

    def _ranged(self, node: Formula) -> Lead:
        """Only the limits may move. What lies beyond a point of a convergent range vanishes."""
        body, variable, *ends = opened(node)
        if body.has(self.s) or isinstance(node, sympy.Product):
            raise Undecided
        low, high = (self.limit(end) if end.has(self.s) else end for end in ends)
        if low == high and (low.is_infinite or isinstance(node, sympy.Integral)):
            if any(not end.has(self.s) for end in ends):
                return Lead(_ZERO)
        elif self.sign(whole := node.func(body, (variable, low, high))):  # So it converges.
            return Lead(whole)
        raise Undecided

    def _rewritten(self, expr: Formula) -> Formula:
        """The function by simpler ones, with what that leaves out as a `Bounded` term."""
        func, [u, *others] = expr.func, expr.args
        if func in (sympy.Max, sympy.Min):
            direction = 1 if func is sympy.Max else -1
            return reduce(lambda a, b: a if direction * self._order(a, b) >= 0 else b, expr.args)
        if func in (sympy.Abs, sympy.sign):
            return self.eventual_sign(u) * (u if func is sympy.Abs else _ONE)
        if func is sympy.binomial and self._limit(u - others[0]) == sympy.oo:
            [k] = others
            return sympy.gamma(u + 1) / sympy.gamma(k + 1) / sympy.gamma(u - k + 1)
        if others or not isinstance(u, sympy.Expr):
            raise Undecided
        end = self._limit(u)
        if not end.is_infinite:
            return self._near(expr, end)
        side, log = int(sympy.sign(end)), sympy.log
        if func in (sympy.floor, sympy.ceiling):
            return u + Bounded()
        if func in (sympy.sin, sympy.cos, sympy.frac):
            return Bounded()
        if func in (sympy.sinh, sympy.cosh):
            return expr.rewrite(sympy.exp)
        if func is sympy.asinh:
            return side * log(2 * side * u) + Bounded() / u**2
        if func in _AT_INFINITY:
            return side * _AT_INFINITY[func] + Bounded() / u
        if func is sympy.erfc:
            tail = sympy.exp(-(u**2)) / (u * sympy.sqrt(sympy.pi)) * (1 + Bounded() / u**2)
            return 1 - side + tail
        if func is sympy.harmonic and side > 0:
            return log(u) + sympy.EulerGamma + 1 / (2 * u) + Bounded() / u**2
        if func is sympy.gamma and side > 0:
            return sympy.exp(_stirling(u))
        raise Undecided

    def _order(self, a: Formula, b: Formula) -> int:
        return self.eventual_sign(a - b)

    def _near(self, expr: Formula, end: Formula) -> Formula:
        """Taylor's formula about a point where the function is analytic."""
        [u], x = expr.args, sympy.Dummy(real=True)
        if expr.func in (sympy.floor, sympy.ceiling) and end.is_Rational:
            return build(expr.func, end + sympy.Rational(self.eventual_sign(u - end), 2 * end.q))
        if expr.func not in FUNCTIONS or end.has(Bounded):
            raise Undecided
        _, _, low, high, *_ = FUNCTIONS[expr.func]
        if (low is not None and self.sign(end - low) != 1) or (
            high is not None and self.sign(high - end) != 1
        ):
            raise Undecided
        return _taylor(expr.func(x), x, end, u - end)

    def _expanded(self, expr: Formula) -> Formula:
        """The same function with more terms of each part written out, so that they can cancel."""

        def finer(part: Formula) -> Formula:
            part = spelled_out(part)
            if not part.has(self.s) or self._is_scale(part) or isinstance(part, RANGED):
                return part
            if part.is_Add or part.is_Mul:
                return part.func(*map(finer, part.args))
            is_log_gamma = part.func is sympy.log and part.args[0].func is sympy.gamma
            if is_log_gamma and self._limit(part.args[0].args[0]) == sympy.oo:
                return finer(_stirling(part.args[0].args[0]))
            if part.func is sympy.exp or (part.is_Pow and part.exp.has(self.s)):
                u = part.args[0] if part.func is sympy.exp else part.exp * sympy.log(part.base)
                end = self._limit(u)
                is_plain = end.is_infinite or end.has(Bounded)
                return part if is_plain else _taylor(sympy.exp(x), x, end, finer(u) - end)
            if not (part.is_Pow or part.func is sympy.log):
                return finer(self._rewritten(part))
            inner, (factor, growth) = part.args[0], self.lead(part.args[0])
            if self._is_scale(inner) or (part.is_Pow and part.exp.is_Integer and part.exp > 0):
                return part.func(finer(inner), *part.args[1:])
            if self.sign(factor) != 1:
                return part
            main = factor * sympy.exp(growth)
            excess = sympy.expand(finer(inner) / main - 1)
            if part.is_Pow:
                return main**part.exp * _taylor(x**part.exp, x, _ONE, excess)
            return sympy.log(factor) + growth + _taylor(sympy.log(x), x, _ONE, excess)

        x = sympy.Dummy(positive=True)
        return sympy.expand(finer(expr), power_exp=False, power_base=False, log=False)


def _required(side: int | None, zero: bool = False) -> int:
    if side is None or (side == 0 and not zero):
        raise Undecided
    return side


def _taylor(function: Formula, x: Formula, at: Formula, step: Formula) -> Formula:
    terms = (put(function.diff(x, k), {x: at}) * step**k / sympy.factorial(k) for k in (1, 2))
    return put(function, {x: at}) + sum(terms) + Bounded() * step**3


def _stirling(u: Formula) -> Formula:
    return (u - sympy.S.Half) * sympy.log(u) - u + sympy.log(2 * sympy.pi) / 2 + Bounded() / u


def approaching(expr: Formula, x: Formula, end: Formula, side: int) -> tuple[Formula, Formula]:
    """The expression in a symbol s, as x tends to `end` from above (side 1) or below; and s."""
    s = sympy.Dummy("s", positive=True)
    return put(expr, {x: sympy.sign(end) * s if end.is_infinite else end + side / s}), s


def limit_of(node: Formula, sign: Sign) -> Formula:
    """The value of a `sympy.Limit`, which is one-sided unless its direction is "+-"."""
    expr, x, end, direction = node.args
    if expr.has(*RANGED):
        raise Undecided
    moved = (approaching(expr, x, end, 1 if side == "+" else -1) for side in str(direction))
    found = {Asymptotics(s, sign).limit(along) for along, s in moved}
    if len(found) > 1:
        raise Undecided
    return found.pop()
