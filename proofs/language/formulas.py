"""Symbols and statements, written so that sympy decides nothing before a checker does."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple, Self, TypeAlias

import sympy
from sympy.logic.boolalg import BooleanFunction

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.language.numbers import MOST_BITS

Formula: TypeAlias = Any
"""A sympy expression, a relation, or a Boolean combination of relations."""

Point: TypeAlias = dict[Formula, Formula]
"""An exact value for each symbol."""


class Statement(NamedTuple):
    """For all values of the symbols, the hypotheses imply the conclusion."""

    given: tuple[Formula, ...]
    conclusion: Formula

    @property
    def symbols(self) -> list[Formula]:
        return symbols_of([*self.given, self.conclusion])

    def has(self, *kinds: Any) -> bool:
        return any(part.has(*kinds) for part in (*self.given, self.conclusion))


class Quantity(sympy.Symbol):  # type: ignore[misc]
    """A name for something that no formula gives, such as a minimax risk.

    A search may not choose its value. Other claims can bound it, and a family can replace it.
    """


class Unspecified(Quantity):
    """A positive constant of which a statement says only that it exists.

    It may vary with the symbols in `depends_on`, and with no other.
    """

    depends_on: tuple[Formula, ...]

    def __new__(cls, name: str, depends_on: Iterable[Formula] = (), **declared: bool) -> Self:
        constant: Self = sympy.Symbol.__xnew__(cls, name, **declared)
        constant.depends_on = tuple(depends_on)
        return constant

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, bool]]:
        return (self.name, self.depends_on), self._assumptions_orig

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), *self.depends_on)


class Hidden(Unspecified):
    """The constant behind an order relation that `tex` read."""


class Bound(sympy.Symbol):  # type: ignore[misc]
    """The variable of a sum, product, integral or limit. No free symbol is equal to one."""


def quantity(name: str, *, signed: bool = False) -> Formula:
    """A symbol for what no formula gives, such as a risk. No search chooses its value.

    Args:
        name: Its TeX.
        signed: Whether it may be negative.
    """
    return Quantity(name, real=True) if signed else Quantity(name, nonnegative=True)


def unspecified(names: str, *, depends_on: Iterable[Formula] = ()) -> Formula:
    """A positive constant of which a statement says only that it exists.

    Args:
        names: One name, or several, as in `C, N = unspecified("C N")`.
        depends_on: The symbols that it may vary with.

    Returns:
        A symbol, or a tuple of them.
    """
    several = names.split() if re.fullmatch(r"[\w\s,\\']+", names) else [names]
    depends_on = tuple(depends_on)
    made = tuple(Unspecified(name.rstrip(","), depends_on, positive=True) for name in several)
    return made if len(made) > 1 else made[0]


positive = partial(sympy.symbols, positive=True)
nonnegative = partial(sympy.symbols, nonnegative=True)
real = partial(sympy.symbols, real=True)
counting = partial(sympy.symbols, positive=True, integer=True)

# `a <= b` collapses to True when sympy thinks it obvious. These keep the statement.
eq = partial(sympy.Eq, evaluate=False)
le = partial(sympy.Le, evaluate=False)
lt = partial(sympy.Lt, evaluate=False)
ge = partial(sympy.Ge, evaluate=False)
gt = partial(sympy.Gt, evaluate=False)
ne = partial(sympy.Ne, evaluate=False)

kept = sympy.UnevaluatedExpr
"""Keeps a group in its printed shape for typesetting: `kept(sigma**2 / n) ** Rational(4, 5)`."""

RANGED = (sympy.Sum, sympy.Product, sympy.Integral)
BINDERS = (*RANGED, sympy.Limit)
KINKED = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.sign, sympy.Heaviside)
ROUNDED = (sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)
DELICATE = (*KINKED, *ROUNDED)


def on_sides(statement: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """Apply `change` to an expression, or to each side of each relation in a statement."""
    if isinstance(statement, sympy.Rel):
        return statement.func(change(statement.lhs), change(statement.rhs), evaluate=False)
    if isinstance(statement, BooleanFunction):
        return statement.func(*(on_sides(part, change) for part in statement.args))
    return change(statement) if isinstance(statement, sympy.Expr) else statement


def build(func: Any, *args: Formula) -> Formula:
    """`func(*args)`, left as it stands where sympy's own evaluation is known to err or to guess."""
    if func in (sympy.floor, sympy.ceiling) and args[0].is_integer:
        return args[0]
    if func in DELICATE and not all(arg.is_Rational for arg in args):
        return func(*args, evaluate=False)
    if func is sympy.Pow and _is_long(*args):
        return func(*args, evaluate=False)
    if func is sympy.Mod and args[1] == 0:
        return sympy.nan
    if issubclass(func, sympy.Rel):  # One that has lost its value does not hold.
        is_void = any(arg.has(sympy.nan, sympy.zoo, sympy.I) for arg in args)
        return sympy.false if is_void else func(*args, evaluate=False)
    return func(*args)


def _is_long(base: Formula, exponent: Formula) -> bool:
    """Whether sympy would work with numbers of very many digits to raise the base to a fraction."""
    factor = base.as_coeff_Mul(rational=True)[0]
    bits = (abs(factor.p) * factor.q - 1).bit_length()
    return bool(exponent.is_Rational and bits * max(abs(exponent.p), exponent.q) > MOST_BITS)


def put(formula: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """Replace whole subexpressions, all at once. What is rebuilt may be defined more widely."""
    if formula in values:
        return values[formula]
    if isinstance(formula, sympy.Derivative) and not values.keys().isdisjoint(formula.variables):
        return put(formula.expr.diff(*formula.variable_count), values)
    if isinstance(formula, BINDERS):
        inner = formula.variables if hasattr(formula, "limits") else formula.args[1:2]
        values = {old: new for old, new in values.items() if old not in inner}
    args = [put(arg, values) for arg in formula.args]
    same = all(new is old for new, old in zip(args, formula.args, strict=True))
    return formula if same else build(formula.func, *args)


def substitute(statement: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """Replace all the keys of `values` at once. A key may be a symbol, or any expression."""
    pairs = {unbound(old): unbound(exact(new)) for old, new in values.items()}
    statement = unbound(statement)
    marks = {old: sympy.Dummy() for old in pairs if not old.is_Symbol}
    if marks:  # sympy finds x² in x⁴.
        statement = on_sides(statement, lambda side: side.subs(marks, simultaneous=True))
    return put(statement, {marks.get(old, old): new for old, new in pairs.items()})


def fraction(number: Formula) -> Formula:
    """A float as a short decimal or a simple fraction. Another would be judged by its rounding."""
    is_double = number._prec <= 53 and 1e-300 < abs(number) < 1e300
    shown = repr(float(number)) if is_double else str(number)
    if len(re.sub(r"e.*|\D", "", shown).strip("0")) <= 12:
        return sympy.Rational(shown)
    value = sympy.Rational(number)
    simple = value.limit_denominator(10**6)
    close = abs(simple - value) * 2 ** (number._prec - 2) <= abs(value)
    if not close or abs(simple.p) * simple.q > 10**10:
        raise InputError(
            f"a number must be exact, but {number} was rounded by Python. Build it with sympy: "
            "2 ** Rational(2, 3) for 2 ** (2 / 3), and sympy.pi for math.pi."
        )
    return simple


def exact(formula: Formula) -> Formula:
    """The formula with `kept` groups released and floats read as the fractions they stand for."""
    if formula is None or isinstance(formula, Decimal):
        return formula
    if isinstance(formula, str):
        raise InputError(f"a formula must be built from symbols, but {formula!r} is text.")
    return _exact(sympy.sympify(formula, strict=True))


def _exact(formula: Formula) -> Formula:
    if formula.is_Float:
        return fraction(formula)
    if isinstance(formula, kept):
        return _exact(formula.args[0])
    if hasattr(formula, "lts") and (formula.gts == sympy.oo) != (formula.lts == -sympy.oo):
        finite = formula.lts if formula.gts == sympy.oo else formula.gts
        return gt(sympy.Abs(_exact(finite), evaluate=False), -1)  # That it has a value.
    args = [_exact(arg) for arg in formula.args]
    if any(new is not old for new, old in zip(args, formula.args, strict=True)):
        return faithfully(formula.func, *args)
    return formula


def faithfully(func: Any, *args: Formula) -> Formula:
    """`build`, unless that would drop a condition, as x/x = 1 drops that x is not zero."""
    from riskbounds.proofs.language.domains import conditions

    if issubclass(func, sympy.Rel):
        return func(*args, evaluate=False)
    made = build(func, *args)
    if func in (sympy.Add, sympy.Mul, sympy.Pow) or issubclass(func, sympy.Function):
        written = func(*args, evaluate=False)
        if isinstance(written, sympy.Expr) and not conditions(written) <= conditions(made):
            return written
        # (−3)ˣ·(−3)ˣ has no value at x = 1/2, though (−3)²ˣ has one.
        if any(p.base.is_negative and not p.exp.is_integer for p in written.atoms(sympy.Pow)):
            return written
    return made


def unbound(formula: Formula) -> Formula:
    """The formula with a fresh `Bound` variable, of no declared sign, in each sum or integral."""
    if not formula.has(*BINDERS):
        return formula
    if isinstance(formula, RANGED) and all(len(limits) == 3 for limits in formula.limits):
        body, old, *ends = opened(formula)
        new = Bound(old.name, **{"real" if formula.func is sympy.Integral else "integer": True})
        plain = sympy.Dummy(old.name, real=True)  # Nothing is rebuilt under the old declaration.
        body = unbound(rewritten(body, {old: plain}))
        if new in body.free_symbols or any(new in node.variables for node in body.atoms(*RANGED)):
            new = Bound(f"{new.name}'", **new.assumptions0)
        return formula.func(rewritten(body, {plain: new}), (new, *map(unbound, ends)))
    return faithfully(formula.func, *map(unbound, formula.args))


def rewritten(formula: Formula, values: Mapping[Formula, Formula]) -> Formula:
    """`put`, with every condition kept. The keys must be free wherever they occur."""
    if formula in values or not formula.has(*values):
        return values.get(formula, formula)
    return faithfully(formula.func, *(rewritten(arg, values) for arg in formula.args))


def opened(node: Formula) -> tuple[Formula, Formula, Formula, Formula]:
    """A sum, product or integral as its body, its outermost variable, and that one's limits."""
    *inner, (variable, low, high) = node.limits
    return node.func(node.function, *inner) if inner else node.function, variable, low, high


def fresh(name: str, taken: Iterable[Formula], **declaration: bool | None) -> Formula:
    """A symbol that shares its name with no free symbol of the `taken` formulas."""
    names = {symbol.name for symbol in symbols_of(taken)}
    while name in names:
        name += "'"
    return sympy.Symbol(name, **declaration)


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
        demands.append(ne(value, 0))
    rare = ("is_even", "is_odd", "is_prime", "is_composite", "is_rational", "is_irrational")
    kinds = [kind for kind in rare if kind != "is_rational" or not symbol.is_integer]
    if any(getattr(symbol, kind) and not getattr(value, kind) for kind in kinds) or (
        symbol.is_integer is False and value.is_integer is not False
    ):
        demands.append(sympy.false)
    return demands


def counts_by_one(symbol: Formula) -> bool:
    """Whether it takes every whole value in a range, so that induction can pass through them."""
    demands = declared(symbol, sympy.Dummy(integer=True))
    return bool(symbol.is_integer) and all(hasattr(demand, "lts") for demand in demands)


@contextmanager
def without_quadrature() -> Iterator[None]:
    """Keeps sympy from working out sums and integrals in floats, as it would even to sort terms.

    That can take minutes, and may be wrong.
    """
    table = import_module("sympy.core.evalf").evalf_table
    removed = {kind: table.pop(kind) for kind in RANGED if kind in table}
    try:
        yield
    finally:
        table.update(removed)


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
