"""Arithmetic on exact fractions and on balls, which stays exact for as long as it can.

A complex ball stands for a neighbourhood of the real line. A function of one has a value only where
it is analytic, as Arb's quadrature demands, and comparisons look at its real part.
"""

from typing import Any, TypeAlias

import sympy
from flint import acb, arb, fmpq, fmpz

from riskbounds.proofs.language.functions import FUNCTIONS

Number: TypeAlias = Any
"""An `fmpq`, an `arb` or an `acb`."""

MOST_BITS = 20_000  # A longer fraction becomes a ball.
MOST_FACTORS = 2000


class Unknown(Exception):
    """The value could not be found. The message says what stood in the way."""


class NoValue(Unknown):
    """There certainly is no real value."""


def ball(x: Number) -> Number:
    return arb(x) if type(x) is fmpq else x


def rational(x: fmpq) -> Any:
    return sympy.Rational(int(x.p), int(x.q))


def checked(x: Number) -> Number:
    """The number, if it is finite; as a ball, if it has grown too long."""
    if type(x) is fmpq:
        return x if x.height_bits() <= MOST_BITS else arb(x)
    if not x.is_finite():
        raise Unknown("a value is too near to a pole, or too large")
    return x


def sign(x: Number) -> int | None:
    """−1, 0 or 1, if that holds throughout the ball."""
    if type(x) is acb:
        return sign(x.real) or None
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def whole(x: Number) -> int | None:
    """The number as an integer, if it certainly is one."""
    if type(x) is fmpq:
        return int(x.p) if x.q == 1 else None
    exact = type(x) is arb and x.is_exact() and x.is_integer() and abs(x) < 2**64
    return int(x.unique_fmpz()) if exact else None


def hull(a: Number, b: Number) -> Number:
    if acb in (type(a), type(b)):
        raise Unknown("it is not analytic")
    return ball(a).union(ball(b))


def power(base: Number, exponent: Number, nonnegative: bool = False) -> Number:
    """A real power, with 0⁰ = 1. `nonnegative` vouches for a base whose ball dips below zero."""
    side = sign(base)
    if (k := whole(exponent)) is not None:
        if side == 0 and k < 0:
            raise NoValue("it divides by zero")
        if type(base) is fmpq and base.height_bits() * abs(k) <= MOST_BITS:
            return base**k
        if type(base) is arb and side is None and k > 0:  # Arb gives NaN for a ball around zero.
            top = base.abs_upper() ** k
            return hull(-top, top) if k % 2 else hull(arb(0), top).nonnegative_part()
        return checked(ball(base) ** k)
    if side == 0 and (direction := sign(exponent)):
        return power(base, fmpq(direction))
    if side == -1 and type(exponent) is not acb:
        if type(exponent) is fmpq or not exponent.contains_integer():
            raise NoValue("it takes a root of a negative number")
    elif side == 1:
        if type(base) is type(exponent) is fmpq and exponent.q <= MOST_BITS:
            root = fmpq(*(part.root(int(exponent.q)) for part in (base.p, base.q)))
            if root == 1 == base or (root != 1 and root ** int(exponent.q) == base):
                return power(root, fmpq(exponent.p))
        return checked((ball(base).log() * exponent).exp())
    elif type(base) is arb and (nonnegative or base >= 0) and sign(exponent) == 1:
        return hull(arb(0), power(base.abs_upper(), exponent)).nonnegative_part()
    raise Unknown("the base of a power is too near to zero")


def floor(x: Number) -> Number:
    if type(x) is fmpq:
        return fmpq(x.floor())
    below = x.real.floor()
    is_steady = below.is_exact() and (type(x) is arb or x.real > below)
    if is_steady and abs(below) < fmpz(2) ** MOST_BITS:
        return fmpq(below.unique_fmpz())
    return hull(x, x).floor()


def apply(func: Any, x: Number) -> Number:
    """A function of the table."""
    name, _, low, high, closed, poles = FUNCTIONS[func]
    for end, inward in ((low, 1), (high, -1)):
        side = inward if end is None else sign(x - end)
        if side != inward and not (side == 0 and closed) and not (poles and type(x) is not acb):
            outside = Unknown if side is None or type(x) is acb else NoValue
            raise outside(f"the argument of {func.__name__} is not inside its domain")
    if func is sympy.gamma and (k := whole(x)) is not None and k <= MOST_FACTORS:
        if k <= 0:
            raise NoValue("gamma and the factorial have a pole there")
        return fmpq(fmpz.fac_ui(k - 1))
    if type(x) is acb and (
        not hasattr(x, name)
        or (func in (sympy.atan, sympy.asinh) and not (sign(x) or abs(x.imag) < 1))
    ):
        raise Unknown("it is not analytic")
    value = checked(getattr(ball(x), name)())
    return value if (k := whole(value)) is None else fmpq(k)


def binomial(n: Number, k: Number) -> Number:
    count, top = whole(k), whole(n)
    if count is not None and top is not None and top >= 0:
        count = min(count, top - count)
    if count is not None and count <= MOST_FACTORS:
        value = fmpq(count >= 0)
        for j in range(count):
            value = checked(value * (n - j) / (j + 1))
        return value
    return checked(apply(sympy.gamma, n + 1) * ball(k + 1).rgamma() * ball(n - k + 1).rgamma())


def harmonic(n: Number) -> Number:
    if (count := whole(n)) is not None and 0 <= count <= MOST_FACTORS:
        return fmpq.harmonic(count)
    return checked(ball(n + 1).digamma() + arb.const_euler())
