"""The evaluator at exact points: whether one is admissible, and whether it breaks a statement."""

from collections.abc import Iterable
from functools import lru_cache

import sympy
from flint import arb, ctx, fmpq

from riskbounds.proofs.deciding.algebra import vanishes
from riskbounds.proofs.language.formulas import BINDERS, Formula, Point, Statement, declared, put
from riskbounds.proofs.language.numbers import Number, Unknown, ball, rational, sign
from riskbounds.proofs.language.values import Evaluator, Values

BITS = 192
MOST_BITS = 4096


def evaluator(point: Point | None = None) -> Evaluator:
    """One that settles ties by exact algebra, where each symbol is a fraction or is in `point`."""

    def is_zero(expr: Formula, at: Values) -> bool:
        known = (point or {}) | {s: rational(x) for s, x in at.items() if type(x) is fmpq}
        if not expr.free_symbols <= set(known) or expr.has(*BINDERS):
            return False
        exponents = (put(power.exp, known) for power in expr.atoms(sympy.Pow))
        large = any(e.is_Rational and abs(e.p) + e.q > 200 for e in exponents)
        long = any(v.is_Rational and abs(v.p) + v.q > 10**30 for v in known.values())
        return not (large or long) and vanishes(put(expr, known), constant_sign)

    return Evaluator(is_zero)


def _values(point: Point) -> Values:
    return {symbol: Evaluator().value(sympy.sympify(x), {}) for symbol, x in point.items()}


def number_at(expr: Formula, point: Point, bits: int = BITS) -> Number:
    with ctx.workprec(bits):
        return evaluator(point).value(expr, _values(point))


def value_at(expr: Formula, point: Point) -> Formula:
    """The value, as a fraction if it is one."""
    found = number_at(expr, point)
    return rational(found) if type(found) is fmpq else put(expr, point)


@lru_cache(4096)
def constant_sign(constant: Formula) -> int | None:
    try:
        with ctx.workprec(BITS):
            return sign(Evaluator().value(constant, {}))
    except Unknown:
        return None


def bounds(constant: Formula) -> tuple[Formula, Formula] | None:
    """Rationals on both sides of a constant."""
    try:
        with ctx.workprec(BITS // 3):
            found: arb = ball(Evaluator().value(constant, {}))
            ends = [end.man_exp() for end in (found.lower(), found.upper())]
    except Unknown:
        return None
    if any(abs(exponent) > 2000 for _, exponent in ends):
        return None
    low, high = (int(mantissa) * sympy.Integer(2) ** int(exponent) for mantissa, exponent in ends)
    return low, high


def truth_at(statements: Iterable[Formula], point: Point) -> bool | None:
    """Whether all the statements hold at an exact point; None if that cannot be decided."""
    truths = [_truth(statement, tuple(point.items())) for statement in statements]
    return False if False in truths else None if None in truths else True


@lru_cache(1024)
def _truth(statement: Formula, point: tuple[tuple[Formula, Formula], ...]) -> bool | None:
    found = None
    # A tie is likely in an equation, and more digits would not settle it.
    for bits in (BITS,) if statement.has(sympy.Eq, sympy.Integral, sympy.oo) else (BITS, MOST_BITS):
        with ctx.workprec(bits):
            try:
                at = _values(dict(point))
            except Unknown:
                return None
            is_identity = statement.is_Equality and point
            found = (Evaluator() if is_identity else evaluator(dict(point))).truth(statement, at)
        if found is not None:
            break
    return found


def obstacle(statement: Formula, point: Point) -> Unknown | None:
    """What keeps a side of some relation in the statement from being evaluated."""
    for relation in [statement] if statement.is_Relational else statement.args:
        if not relation.is_Relational:
            if found := obstacle(relation, point):
                return found
            continue
        try:
            for side in relation.args:
                _side(side, tuple(point.items()))
        except Unknown as trouble:
            return trouble
    return None


def agrees(statement: Formula, point: Point) -> bool:
    """Whether a relation that allows a tie has one, to ten digits. Its sides must have values."""
    if not statement.is_Relational or statement.rel_op not in ("==", "<=", ">="):
        return False
    a, b = (ball(_side(side, tuple(point.items()))) for side in statement.args)
    with ctx.workprec(BITS):
        return bool(abs(a - b) < 1e-10 * (abs(a) + abs(b)) + 1e-13)


@lru_cache(256)
def _side(side: Formula, point: tuple[tuple[Formula, Formula], ...]) -> Number:
    return number_at(side, dict(point))


def admissible(statement: Statement, point: Point) -> bool:
    """Whether the point certainly meets every hypothesis and every symbol's declaration."""
    demands = [d for symbol, value in point.items() for d in declared(symbol, value)]
    return bool(truth_at(demands, {})) and all(
        truth_at([h], point) or _meets(h, point) for h in statement.given
    )


def _meets(hypothesis: Formula, point: Point) -> bool:
    with ctx.workprec(BITS):
        return hypothesis.is_Equality and bool(evaluator(point).truth(hypothesis, _values(point)))


def breaks(statement: Statement, point: Point) -> bool:
    """Whether the point is certainly a counterexample."""
    return truth_at([statement.conclusion], point) is False and admissible(statement, point)
