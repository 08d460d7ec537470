"""Rigorous evaluation in ball arithmetic (Arb): at a point, and over a box by bisection."""

import operator
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import count

import sympy
from flint import arb, ctx, fmpq

from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import Formula, Point, Statement, declared, symbols_of

BITS = 256
MAX_BOXES = 20_000

_METHODS = {
    sympy.exp: "exp",
    sympy.log: "log",
    sympy.sin: "sin",
    sympy.cos: "cos",
    sympy.tan: "tan",
    sympy.asin: "asin",
    sympy.acos: "acos",
    sympy.atan: "atan",
    sympy.sinh: "sinh",
    sympy.cosh: "cosh",
    sympy.tanh: "tanh",
    sympy.erf: "erf",
    sympy.erfc: "erfc",
    sympy.gamma: "gamma",
    sympy.floor: "floor",
    sympy.ceiling: "ceil",
    sympy.sign: "sgn",
}
_FOLDS = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Max: arb.max, sympy.Min: arb.min}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}

Balls = Mapping[Formula, arb]


def enclose(expr: Formula, balls: Balls, point: Point | None = None) -> arb:
    """A ball that holds every value of `expr`; NaN where it is undefined or not understood."""
    if expr.is_Symbol:
        return balls[expr]
    if expr.is_Rational:
        return arb(fmpq(expr.p, expr.q))
    if expr in (sympy.pi, sympy.E):
        return arb.pi() if expr == sympy.pi else arb(1).exp()
    if expr.func is sympy.Piecewise:
        for value, condition in expr.args:
            holds = _truth(condition, balls, point)
            if holds is not False:
                return enclose(value, balls, point) if holds else arb.nan()
    elif expr.func in (sympy.binomial, sympy.factorial):
        return enclose(expr.rewrite(sympy.gamma), balls, point)
    elif expr.func in _FOLDS:
        parts = [enclose(a, balls, point) for a in expr.args]
        if all(part.is_finite() for part in parts):
            return reduce(_FOLDS[expr.func], parts)
    elif expr.is_Pow:
        return _power(enclose(expr.base, balls, point), expr, balls, point)
    elif expr.func is sympy.Abs:
        return abs(enclose(expr.args[0], balls, point))
    elif expr.func in _METHODS and (inner := enclose(expr.args[0], balls, point)).is_finite():
        ball: arb = getattr(inner, _METHODS[expr.func])()
        if (
            expr.is_integer
            and not ball.is_exact()
            and (value := _exactly(expr.args[0], point)) is not None
        ):
            # A ball cannot tell that 3125^(1/5) is whole.
            return enclose(expr.func(value), {}) if value.is_Rational else ball
        return ball
    return arb.nan()


def _power(base: arb, expr: Formula, balls: Balls, point: Point | None) -> arb:
    if expr.exp.is_Integer and expr.exp > 0:  # Arb's power gives NaN for a ball around zero.
        return (
            reduce(operator.mul, [base] * int(expr.exp)) if base.contains(0) else base**expr.exp.p
        )
    exponent = enclose(expr.exp, balls, point)
    if not (base.is_finite() and exponent.is_finite()):
        return arb.nan()
    if base.contains(0) and expr.base.is_nonnegative and exponent > 0:
        return arb(0).union(base.upper() ** exponent) if base.upper() > 0 else arb(0)
    return base**exponent


def _truth(statement: Formula, balls: Balls, point: Point | None) -> bool | None:
    """True or False where that holds throughout the balls, else None."""
    if isinstance(statement, sympy.Rel):
        compare = COMPARISONS[statement.rel_op]
        gap = enclose(statement.lhs, balls, point) - enclose(statement.rhs, balls, point)
        if gap.is_zero() or gap > 0 or gap < 0:
            return bool(compare(gap, 0))
        if point is None or not (gap.is_finite() or _truth(defined(statement), balls, point)):
            return None
        # Balls never show a tie, and exact arithmetic does.
        if (difference := _exactly(statement.lhs - statement.rhs, point)) is None:
            return None
        if difference.is_Rational:
            return bool(compare(difference, 0))
        return _truth(statement.func(difference, 0, evaluate=False), {}, None)
    if statement in (sympy.true, sympy.false):
        return bool(statement)
    parts = [_truth(part, balls, point) for part in statement.args]
    if statement.func is sympy.Implies:
        parts[0] = None if parts[0] is None else not parts[0]
    if statement.func in (sympy.And, sympy.Or, sympy.Implies):
        decisive = statement.func is not sympy.And
        return decisive if decisive in parts else None if None in parts else not decisive
    return None if None in parts else bool(statement.func(*parts))


def _exactly(expr: Formula, point: Point | None) -> Formula:
    """The value at the point in exact arithmetic; None if that would be slow or in doubt."""
    if point is None:
        return None
    values = dict(point)
    balls = {symbol: enclose(value, {}) for symbol, value in point.items()}
    # sympy takes the ceiling of (49^6 + 1)^(1/6) to be 49, so it is given no rounding to do.
    for rounded in expr.atoms(sympy.floor, sympy.ceiling):
        ball = enclose(rounded, balls, point) if rounded.free_symbols <= set(point) else arb.nan()
        if not (ball.is_finite() and ball.is_exact()):
            return None
        values[rounded] = sympy.Integer(int(ball.unique_fmpz() or 0))
    exponents = (power.exp.xreplace(values) for power in expr.atoms(sympy.Pow))
    if any(e.is_Rational and abs(e.p) + e.q >= 200 for e in exponents):
        return None
    return sympy.expand(expr.xreplace(values).doit())


def bounds(constant: Formula) -> tuple[Formula, Formula] | None:
    """Rationals on both sides of a constant."""
    with ctx.workprec(BITS // 2):
        ball = enclose(constant, {})
        if not ball.is_finite():
            return None
        low, high = (end.man_exp() for end in (ball.lower(), ball.upper()))
    two = sympy.Integer(2)
    return int(low[0]) * two ** int(low[1]), int(high[0]) * two ** int(high[1])


def truth_at(statements: Iterable[Formula], point: Point) -> bool | None:
    """Whether all the statements hold at an exact point; None if that cannot be decided."""
    with ctx.workprec(BITS):
        balls = {symbol: enclose(value, {}) for symbol, value in point.items()}
        truths = [_truth(statement, balls, point) for statement in statements]
    return False if False in truths else None if None in truths else True


def admissible(statement: Statement, point: Point) -> bool:
    """Whether the point certainly meets every hypothesis and every symbol's declaration."""
    demands = [d for symbol, value in point.items() for d in declared(symbol, value)]
    return bool(truth_at(demands, {}) and truth_at(statement.given, point))


def breaks(statement: Statement, point: Point) -> bool:
    """Whether the point is certainly a counterexample."""
    conclusion = statement.conclusion
    tie_breaks = getattr(conclusion, "rel_op", "") not in ("==", "<=", ">=")
    if not tie_breaks and not conclusion.has(sympy.floor, sympy.ceiling, sympy.Piecewise):
        with ctx.workprec(BITS):  # Then the balls suffice, and exact arithmetic is spared.
            truth = _truth(conclusion, {s: enclose(v, {}) for s, v in point.items()}, None)
    else:
        truth = truth_at([conclusion], point)
    return truth is False and admissible(statement, point)


def _box(statement: Statement) -> dict[Formula, tuple[Formula, Formula]] | None:
    """A bounded box that holds the admissible region, read off the hypotheses."""
    symbols = symbols_of([*statement.given, statement.conclusion])
    lows = {s: sympy.S.Zero if s.is_nonnegative else -sympy.oo for s in symbols}
    highs = dict.fromkeys(symbols, sympy.oo)
    orders = [h for h in statement.given if hasattr(h, "lts")]
    for order in orders * len(orders):  # Repeated, for chains such as x <= y <= 1.
        small, large = order.lts, order.gts
        if small in highs and (large in highs or (large.is_number and bounds(large))):
            highs[small] = min(highs[small], highs[large] if large in highs else _ends(large)[1])
        if large in lows and (small in lows or (small.is_number and bounds(small))):
            lows[large] = max(lows[large], lows[small] if small in lows else _ends(small)[0])
    if not all(lows[s].is_finite and highs[s].is_finite for s in symbols):
        return None
    return {
        s: (sympy.ceiling(max(lows[s], 1) if s.is_positive else lows[s]), sympy.floor(highs[s]))
        if s.is_integer
        else (lows[s], highs[s])
        for s in symbols
    }


def _ends(constant: Formula) -> Formula:
    return (constant, constant) if constant.is_Rational else bounds(constant)


def prove_on_box(statement: Statement) -> int | None:
    """The number of boxes that it took to prove the statement, or None if bisection did not."""
    start = _box(statement)
    if start is None:
        return None
    claim = sympy.Implies(sympy.And(*statement.given), statement.conclusion)
    stack = [start]
    with ctx.workprec(BITS):
        for used in count():
            if not stack:
                return used
            box = stack.pop()
            balls = {s: enclose(lo, {}).union(enclose(hi, {})) for s, (lo, hi) in box.items()}
            wide = [s for s, (lo, hi) in box.items() if lo < hi]
            holds = _truth(claim, balls, None if wide else {s: box[s][0] for s in box})
            if holds:
                continue
            if holds is False or not wide or used >= MAX_BOXES:
                break
            share = {s: (box[s][1] - box[s][0]) / (start[s][1] - start[s][0]) for s in wide}
            s = max(wide, key=share.__getitem__)
            if share[s] < 2.0**-40:  # The statement is tight here, so no box will ever do.
                break
            low, high = box[s]
            middle = sympy.floor((low + high) / 2) if s.is_integer else (low + high) / 2
            stack += [
                box | {s: (low, middle)},
                box | {s: (middle + 1 if s.is_integer else middle, high)},
            ]
    return None
