"""Small cases in exact arithmetic. They use plain monomials, and none of the note's bounds."""

from functools import cache
from itertools import product
from math import factorial, prod

from flint import fmpq, fmpq_mat, fmpq_poly
from sympy import Rational

from riskbounds.proofs import Formula
from riskbounds.proofs.deciding.points import value_at
from riskbounds.proofs.language.formulas import Point
from riskbounds.proofs.sources.holder import notation as s

EXAMPLES = [
    (
        "The examples are $f = 1$ and $f = x^\\beta/\\beta!$ on $[0,1]$, for $\\beta$ and $m$ "
        "from 1 to 3, $n = 5$ and $L = \\sigma = 1$.",
        None,
    )
]
X = fmpq_poly([0, 1])


def _rational(value: fmpq) -> Formula:
    return Rational(int(value.p), int(value.q))


def corner_sum(d: int, r: int) -> Formula:
    """Σφⱼ(0)² for any orthonormal basis of the polynomials of degree ≤ r on the unit cube."""
    powers = [p for p in product(range(r + 1), repeat=d) if sum(p) <= r]
    gram = [
        [fmpq(1, prod(i + j + 1 for i, j in zip(p, q, strict=True))) for p in powers]
        for q in powers
    ]
    return _rational(fmpq_mat(gram).inv()[0, 0])


@cache
def errors(power: int, r: int, m: int, n: int) -> Point:
    """The estimator's three errors for f = x^power/power! on [0, 1], with noise of variance 1."""
    f = X**power / factorial(power)
    totals = dict.fromkeys([s.squared_bias, s.estimation_error, s.risk], fmpq(0))
    terms = range(r + 1)
    for cell in range(m):

        def integral(p: fmpq_poly, cell: int = cell) -> fmpq:
            return p.integral()(fmpq(cell + 1, m)) - p.integral()(fmpq(cell, m))

        inverse = fmpq_mat([[integral(X ** (j + k)) for j in terms] for k in terms]).inv()
        pairs = [(inverse[j, k], X**j, X**k) for j in terms for k in terms]
        mean = sum((c * integral(f * p) * q for c, p, q in pairs), fmpq_poly(0))
        own = sum((c * integral((f**2 + 1) * p * q) for c, p, q in pairs), fmpq(0))
        square = (own + (n - 1) * integral(mean**2)) / n  # The expectation of ∫f̂².
        totals[s.squared_bias] += integral((f - mean) ** 2)
        totals[s.estimation_error] += square - integral(mean**2)
        totals[s.risk] += square - 2 * integral(mean * f) + integral(f**2)
    return {name: _rational(total) for name, total in totals.items()}


def examples() -> list[Point]:
    """The three errors in each of the EXAMPLES."""
    cases = product((1, 2, 3), repeat=2)
    return [errors(power, beta - 1, m, 5) for beta, m in cases for power in (0, beta)]


def with_constants(values: Point, constants: Point) -> Point:
    """The values as exact numbers, and then each constant's, from those before it."""
    point = {symbol: Rational(str(value)) for symbol, value in values.items()}
    for symbol, formula in constants.items():
        point[symbol] = value_at(formula, point)
    return point
