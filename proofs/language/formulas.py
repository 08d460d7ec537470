"""Symbols and statements, written so that sympy decides nothing before a checker does."""

import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy.logic.boolalg import BooleanFunction

from riskbounds.estimators.core.errors import InputError

Formula: TypeAlias = Any
"""A sympy expression, a relation, or a Boolean combination of relations."""

Point: TypeAlias = dict[Formula, Formula]
"""An exact value for each symbol."""


class Statement(NamedTuple):
    """For all values of the symbols, the hypotheses imply the conclusion."""

    given: tuple[Formula, ...]
    conclusion: Formula


class Quantity(sympy.Symbol):  # type: ignore[misc]
    """A name for something that no formula gives, such as a minimax risk.

    A search may not choose its value. Other claims can bound it, and a family can replace it.
    """


class Unspecified(Quantity):
    """A positive constant of which a statement says only that it exists.

    No single instance refutes such a statement: a family must break it for every value.
    """


positive = partial(sympy.symbols, positive=True)
nonnegative = partial(sympy.symbols, nonnegative=True)
real = partial(sympy.symbols, real=True)
counting = partial(sympy.symbols, positive=True, integer=True)
quantity = partial(Quantity, nonnegative=True)
unspecified = partial(Unspecified, positive=True)

# `a <= b` collapses to True when sympy thinks it obvious. These keep the statement.
eq = partial(sympy.Eq, evaluate=False)
le = partial(sympy.Le, evaluate=False)
lt = partial(sympy.Lt, evaluate=False)
ge = partial(sympy.Ge, evaluate=False)
gt = partial(sympy.Gt, evaluate=False)

kept = sympy.UnevaluatedExpr
"""Keeps a group in its printed shape for typesetting: `kept(sigma**2 / n) ** Rational(4, 5)`."""


def on_sides(statement: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """Apply `change` to an expression, or to each side of each relation in a statement."""
    if isinstance(statement, sympy.Rel):
        return statement.func(change(statement.lhs), change(statement.rhs), evaluate=False)
    if isinstance(statement, BooleanFunction):
        return statement.func(*(on_sides(part, change) for part in statement.args))
    return change(statement) if isinstance(statement, sympy.Expr) else statement


def substitute(statement: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """Replace all the keys of `values` at once."""
    pairs = {old: exact(new) for old, new in values.items()}
    return on_sides(statement, lambda side: side.subs(pairs, simultaneous=True))


def _fraction(number: Formula) -> Formula:
    """A short decimal or a simple fraction. Any other float would be judged by its rounding."""
    shown = repr(float(number)) if number._prec <= 53 else str(number)
    if len(re.sub(r"e.*|\D", "", shown).strip("0")) <= 12:
        return sympy.Rational(shown)
    value = sympy.Rational(number)
    fraction = value.limit_denominator(10**6)
    close = abs(fraction - value) * 2 ** (number._prec - 2) <= abs(value)
    if not close or abs(fraction.p) * fraction.q > 10**10:
        raise InputError(
            f"a number must be exact, but {number} was rounded by Python. Build it with sympy: "
            "2 ** Rational(2, 3) for 2 ** (2 / 3), and sympy.pi for math.pi."
        )
    return fraction


def exact(formula: Formula) -> Formula:
    """The formula with `kept` groups released and floats read as the fractions they stand for."""
    if formula is None or isinstance(formula, Decimal):
        return formula
    if isinstance(formula, str):
        raise InputError(f"a formula must be built from symbols, but {formula!r} is text.")

    def release(side: Formula) -> Formula:
        side = side.replace(kept, lambda group: group)
        return side.xreplace({f: _fraction(f) for f in side.atoms(sympy.Float)})

    return on_sides(sympy.sympify(formula, strict=True), release)


def symbols_of(formulas: Iterable[Formula]) -> list[Formula]:
    """The free symbols, in a fixed order."""
    return sorted({s for f in formulas for s in f.free_symbols}, key=sympy.default_sort_key)


def declared(symbol: Formula, value: Formula) -> list[Formula]:
    """What the declaration of `symbol` (its sign, being whole) demands of `value`."""
    demands = []
    if symbol.is_nonnegative:
        demands.append((gt if symbol.is_positive else ge)(value, 0))
    elif symbol.is_nonpositive:
        demands.append((lt if symbol.is_negative else le)(value, 0))
    if symbol.is_integer and not value.is_integer:
        demands.append(eq(sympy.floor(value), value))
    if symbol.is_nonzero and not (symbol.is_positive or symbol.is_negative):
        demands.append(sympy.Ne(value, 0, evaluate=False))
    rare = ("is_even", "is_odd", "is_prime", "is_composite", "is_rational", "is_irrational")
    kinds = [kind for kind in rare if kind != "is_rational" or not symbol.is_integer]
    if any(getattr(symbol, kind) and not getattr(value, kind) for kind in kinds) or (
        symbol.is_integer is False and value.is_integer is not False
    ):
        demands.append(sympy.false)
    return demands


def value_of(formula: Formula, values: Mapping[Formula, float] | None = None) -> float:
    """The expression as a float. Every one of its symbols needs a value.

    Unspecified constants may be left out. The result is then a formula in them.
    """
    symbols, function = _compiled(formula)
    missing = [symbol for symbol in symbols if symbol not in (values or {})]
    if missing and all(isinstance(symbol, Unspecified) for symbol in missing):
        known: Formula = formula.doit().subs(values or {})
        return known  # type: ignore[no-any-return]
    return float(function(*(float((values or {})[symbol]) for symbol in symbols)))


@cache
def _compiled(formula: Formula) -> tuple[list[Formula], Callable[..., Any]]:
    symbols = symbols_of([formula])
    return symbols, sympy.lambdify(symbols, formula.doit(), "mpmath", docstring_limit=0)


def in_lowest_powers(formula: Formula) -> Formula:
    """An equivalent statement, with each comparison of two monomials in its lowest powers."""
    if not formula.is_Relational:
        return formula.func(*map(in_lowest_powers, formula.args)) if formula.args else formula
    lhs, rhs = (sympy.expand_log(side) for side in formula.args)
    powers = dict(f.as_base_exp() for f in sympy.Mul.make_args(lhs / rhs) if not f.is_number)
    if lhs.is_positive and rhs.is_positive and powers and all(s.is_Symbol for s in powers):
        lhs, rhs = ((lhs / rhs) ** (1 / min(map(abs, powers.values())))).as_numer_denom()
    return formula.func(lhs, rhs, evaluate=False)


def value_at(formula: Formula, point: Point) -> Formula:
    """The exact value. Sums are added term by term, which is far quicker than sympy's `doit`."""

    def added(term: Formula, limits: Formula) -> Formula:
        index, first, last = limits
        return sympy.Add(
            *(term.xreplace({index: sympy.Rational(k)}) for k in range(first, last + 1))
        )

    return formula.xreplace(point).replace(sympy.Sum, added)
