"""Rigorous integrals, by Arb's quadrature, and the remainders of infinite sums.

Arb bisects wherever the integrand is not analytic, so it closes in on a kink or a jump, and gets no
finite ball across a pole. An end that is infinite or singular is taken out to where `Tails` bounds
what is left.
"""

import sympy
from flint import acb, arb, ctx, fmpq

from riskbounds.proofs.language.formulas import Formula, faithfully
from riskbounds.proofs.language.numbers import NoValue, Number, Unknown, ball, hull, power, sign
from riskbounds.proofs.language.tails import Tails, Value, Values

TERMS = 400  # Of an infinite sum, before the rest is bounded.
FAR = 2**80
TOLERANCE = 2.0**-44
MOST_EVALUATIONS = 6000


def integral(
    value: Value, body: Formula, t: Formula, low: Formula, high: Formula, at: Values
) -> Number:
    """The integral of `body` over t, which changes its sign with the order of the limits."""
    a, b = (None if end.is_infinite else ball(value(end, at)) for end in (low, high))
    if a is None and b is None:
        halves = [(low, sympy.S.Zero), (sympy.S.Zero, high)]
        return sum(integral(value, body, t, *half, at) for half in halves)
    if a is None:
        return -integral(value, body, t, high, low, at)
    used = [at[s] for s in body.free_symbols - {t}]
    if any(map(_is_wide, [*used, a] if b is None else [*used, a, b])):
        if b is None:
            raise Unknown("an improper integral cannot be bounded over a range of parameters")
        # Quadrature cannot be sharp here, and whoever asks wants only a bound.
        parts = (
            value(body, {**at, t: a + (b - a) * arb(j / 8 + 1 / 16, 1 / 16)}) for j in range(8)
        )
        return (b - a) * sum(parts) / 8
    if b is None:
        direction, middle = int(sympy.sign(high)), low + sympy.sign(high)
    elif not (direction := sign(b - a) or 0):
        return fmpq(0) if (b - a).is_zero() else (b - a) * value(body, {**at, t: hull(a, b)})
    elif _is_regular(value, body, t, a, at) and _is_regular(value, body, t, b, at):
        return _quadrature(value, body, t, a, b, at)
    else:
        middle = (low + high) / 2
    return _to_end(value, body, t, middle, high, direction, at) - _to_end(
        value, body, t, middle, low, -direction, at
    )


def _is_wide(x: Number) -> bool:
    return type(x) is acb or (type(x) is arb and x.rad() > 1e-15 * (1e-5 + abs(x.mid())))


def _is_regular(value: Value, body: Formula, t: Formula, end: Number, at: Values) -> bool:
    try:
        value(body, {**at, t: end + arb(0, 1e-20)})
    except Unknown:
        return False
    return True


def _to_end(
    value: Value,
    body: Formula,
    t: Formula,
    start: Formula,
    end: Formula,
    direction: int,
    at: Values,
) -> Number:
    """From a regular point to an end that may be singular, as s runs from 1 to infinity."""
    if not end.is_infinite and _is_regular(value, body, t, ball(value(end, at)), at):
        return _quadrature(value, body, t, ball(value(start, at)), ball(value(end, at)), at)
    s, w = sympy.Dummy(positive=True), sympy.Dummy(real=True)
    place = start + direction * (s - 1) if end.is_infinite else end + (start - end) / s
    moved = sympy.Mul(_at(body, t, place), place.diff(s), evaluate=False)
    rest = _rest(Tails(value, s, FAR, at), moved, arb(FAR), arb(FAR))
    stretched = sympy.Mul(_at(moved, s, sympy.exp(w)), sympy.exp(w), evaluate=False)
    return _quadrature(value, stretched, w, arb(0), arb(FAR).log(), at) + rest


def _at(expr: Formula, t: Formula, place: Formula) -> Formula:
    """With sums expanded, so that what cancels at the end does so exactly."""
    if expr == t or not expr.has(t):
        return place if expr == t else expr
    made = faithfully(expr.func, *(_at(part, t, place) for part in expr.args))
    return made.expand() if expr.is_Add and expr.is_polynomial(t) else made


def _quadrature(value: Value, body: Formula, t: Formula, a: arb, b: arb, at: Values) -> Number:
    troubles: list[Unknown] = []

    def integrand(u: acb, analytic: bool) -> acb:
        try:
            return acb(ball(value(body, {**at, t: a + (b - a) * (u if analytic else u.real)})))
        except Unknown as trouble:
            troubles.append(trouble)
            return acb(arb.nan())

    limits = {"eval_limit": MOST_EVALUATIONS, "depth_limit": 200, "use_heap": True}
    with ctx.workprec(min(ctx.prec, 128)):
        found = acb.integral(integrand, 0, 1, rel_tol=TOLERANCE, abs_tol=1e-300, **limits).real
    if not found.is_finite():
        named = [e for e in troubles if "know" in str(e) or "steps" in str(e)]
        raise named[0] if named else Unknown("an integrand has a pole or a gap in its range")
    return (b - a) * found


def rest_of_sum(value: Value, body: Formula, k: Formula, last: int, at: Values) -> Number:
    """The sum over k > last."""
    return _rest(Tails(value, k, last, at), body, arb(last), arb(last + 1))


def _rest(tails: Tails, body: Formula, near: arb, far: arb) -> Number:
    """Between the integrals of the body's enclosure from `near` on and from `far` on."""
    tail = tails(body)
    if tail.ball.is_zero():
        return fmpq(0)
    if tail.a >= -1:
        certain = sign(tail.ball) and tail.order >= (-1, -1)
        if certain:
            raise NoValue("a sum or an integral diverges")
        raise Unknown("a sum or an integral could not be shown to converge")
    a = tail.a if tail.b <= 0 else tail.a + min((-1 - tail.a) / 2, fmpq(1, 2))
    return tails.raised(tail, a, fmpq(0)) * hull(power(near, a + 1), power(far, a + 1)) / (-a - 1)
