import random

import sympy

from riskbounds.proofs.deciding.algebra import factors

SYMBOLS = sympy.symbols("a b x y n")


def rational_function(rng, depth):
    if not depth:
        return rng.choice([*SYMBOLS, sympy.Rational(rng.choice([-4, -1, 2, 3]), rng.randint(1, 3))])
    a, b = rational_function(rng, depth - 1), rational_function(rng, rng.randrange(depth))
    return rng.choice([a + b, a - b, a * b, a / (b or 1), a**2 - b**2, sympy.expand(a * b)])


def test_sums_have_the_factors_that_sympy_finds():
    rng, x = random.Random(1), SYMBOLS[2]
    sums = [e for e in (rational_function(rng, 3) for _ in range(80)) if e.is_Add]
    assert len(sums) > 30
    for expr in [*sums, *((x + 1) ** 2 - x**2 - 2 * x + k for k in (-2, -1, 0, 1))]:
        if sympy.count_ops(expr) <= 100:
            expected = sympy.Mul.make_args(sympy.factor(expr))
            assert [base**exponent for base, exponent in factors(expr)] == list(expected)
