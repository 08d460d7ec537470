"""Random formulas, each beside a function that gives its value by plain Python and SciPy."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy
from scipy.integrate import quad

from riskbounds.proofs import counting, positive, real
from riskbounds.proofs.language.formulas import faithfully

u, x, n = real("u"), positive("x"), counting("n")


class Term(NamedTuple):
    """`value` takes a dict of fractions. It raises ValueError or ArithmeticError if it has none."""

    formula: sympy.Expr
    value: Callable


def constant(c):
    return Term(sympy.Rational(c), lambda at: Fraction(c))


def variable(symbol):
    return Term(symbol, lambda at: at[symbol])


def applied(func, python, *terms):
    formula = faithfully(func, *(term.formula for term in terms))
    return Term(formula, lambda at: python(*(term.value(at) for term in terms)))


def plus(a, b):
    def python(s, t):
        if isinstance(s + t, float) and abs(s + t) < 1e-9 * abs(s) > 1:  # Its digits cancelled.
            raise FloatingPointError
        return s + t

    return applied(sympy.Add, python, a, b)


def times(a, b):
    return applied(sympy.Mul, lambda s, t: s * t, a, b)


def minus(a, b):
    return plus(a, times(constant(-1), b))


def power(a, b):
    def python(s, t):
        is_exact = isinstance(t, Fraction) and t.denominator == 1 and abs(t) < 60
        return s ** int(t) if is_exact else math.pow(s, t)

    return applied(sympy.Pow, python, a, b)


def steady(step):
    """Floats cannot tell on which side of a jump they are."""

    def python(t):
        if isinstance(t, float) and abs(t - round(t)) < 1e-9:
            raise FloatingPointError
        return Fraction(step(t))

    return python


def ranged(func, body, k, low, high):
    def terms(at):
        first, last = low.value(at), high.value(at)
        if last - first > 3000:
            raise OverflowError
        return (body.value(at | {k: Fraction(j)}) for j in range(int(first), int(last) + 1))

    def area(at):
        a, b = float(low.value(at)), float(high.value(at))
        cuts = [a + (b - a) * j / 12 for j in range(1, 12)] if a != b else None
        found, error, *notes = quad(
            lambda t: float(body.value(at | {k: Fraction(t)})), a, b, points=cuts, full_output=True
        )
        if len(notes) > 1 or error > 1e-7 * (1 + abs(found)):
            raise FloatingPointError
        return found

    value = {
        sympy.Sum: lambda at: sum(terms(at), Fraction(0)),
        sympy.Product: lambda at: math.prod(terms(at), start=Fraction(1)),
        sympy.Integral: area,
    }
    return Term(func(body.formula, (k, low.formula, high.formula)), value[func])


def pieces(a, b, symbol, edge):
    formula = sympy.Piecewise((a.formula, symbol < edge), (b.formula, True), evaluate=False)
    return Term(formula, lambda at: (a if at[symbol] < edge else b).value(at))


def term(rng, symbols, depth, nested=False):
    """A formula in the symbols. A sum or an integral holds no other."""
    small = constant(Fraction(rng.randint(-4, 6), rng.choice([1, 1, 2, 3])))
    if depth == 0:
        return variable(rng.choice(symbols)) if rng.random() < 0.75 else small

    def part(inner=symbols):
        return term(rng, inner, rng.randrange(depth), nested or inner is not symbols)

    def over(func):
        is_integral = func is sympy.Integral
        k = real("t") if is_integral else sympy.Symbol("k", integer=True)
        free = [s for s in symbols if is_integral or s.is_integer]
        ends = [constant(rng.randint(-1, 2)), rng.choice([constant(3), *map(variable, free * 3)])]
        return ranged(func, part([*symbols, k, k, k]), k, *ends[:: rng.choice([1, 1, 1, -1])])

    makers = [
        lambda: plus(part(), part()),
        lambda: minus(part(), part()),
        lambda: times(part(), part()),
        lambda: times(part(), power(part(), constant(-1))),
        lambda: power(part(), constant(rng.choice([2, 3, -2, "1/2", "1/2", "3/2", "-1/2", "1/3"]))),
        lambda: power(rng.choice([small, part()]), variable(rng.choice(symbols))),
        lambda: applied(sympy.Abs, abs, part()),
        lambda: applied(*rng.choice([(sympy.Max, max), (sympy.Min, min)]), part(), part()),
        lambda: applied(sympy.floor, steady(math.floor), part()),
        lambda: applied(sympy.ceiling, steady(math.ceil), part()),
        lambda: applied(sympy.log, math.log, rng.choice([part(), plus(constant(1), part())])),
        lambda: applied(sympy.exp, math.exp, part()),
        lambda: applied(*rng.choice([(sympy.sin, math.sin), (sympy.erf, math.erf)]), part()),
        lambda: pieces(part(), part(), rng.choice(symbols), rng.randint(1, 3)),
    ]
    binders = [sympy.Sum] * 3 + [sympy.Integral] * 3 + [sympy.Product]
    makers += [] if nested else [lambda func=func: over(func) for func in binders]
    return rng.choice(makers)()
