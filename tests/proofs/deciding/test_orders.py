"""Claims with an unspecified constant, against the exponents that decide them."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from sympy import Add, Max, Min, Rational, Sum, exp, log, sqrt

from riskbounds.proofs import counting, le, positive, real, unspecified
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.language.formulas import Statement

a, b, p = positive("a b p")
j, n = real("j"), counting("n")
C, N = unspecified("C N")
C_p, N_p = unspecified("C N", depends_on=[p])


def outcome(claim, *given, **options):
    return decide(Statement(given, claim), **options)


@pytest.mark.parametrize(
    ("words", "claim", "given"),
    [
        ("$C = 3$", le(1 / n + 2 / n**3, C / n), []),
        ("$N = 10$", le(n**3, 2**n), [n >= N]),
        ("$C = 2^{p}$", le((a + b) ** p, C_p * Max(a, b) ** p), []),
        ("$C = 1$", le(Sum(sqrt(j), (j, 1, n)), C * n * sqrt(n)), []),
        ("No value is named", le(log(n), n**p), [n >= N_p]),
    ],
)
def test_a_proof_of_an_order_says_what_its_constant_is(words, claim, given):
    found = outcome(claim, *given)
    assert found.verdict == "proved"
    assert words in found.evidence


@pytest.mark.parametrize(
    ("words", "claim", "given"),
    [
        (r"grows like $\log{\left(n \right)}$", le(log(n) ** 2, C * log(n + 1)), []),
        (r"grows like $\sqrt{n}$", le(Sum(j, (j, 1, n)), C * n * sqrt(n)), []),
        ("for every value", le(1, C * log(n)), []),
        ("as $p$ grows", le((a + b) ** p, C * Max(a, b) ** p), []),
        ("as $n$ grows", le(exp(sqrt(log(n))), log(n) ** 50), [n >= N]),
        ("as $n$ grows", le(n**p, log(n)), [n >= N_p]),
    ],
)
def test_a_refutation_of_an_order_says_where_it_fails(words, claim, given):
    found = outcome(claim, *given)
    assert found.verdict == "refuted"
    assert words in found.evidence


def test_a_threshold_that_must_vary_is_not_proved_to_be_absolute():
    assert outcome(le(log(n), n**p), n >= N, work=30).verdict != "proved"


def monomials(rng, symbols, depth):
    """A formula, and its exponents in s and log s, where each symbol has the exponents given."""
    if depth == 0:
        powers = [Fraction(rng.randint(-2, 4), 2) for _ in symbols]
        formula = rng.randint(1, 5)
        for symbol, power in zip(symbols, powers, strict=True):
            formula *= symbol ** Rational(power)
        return formula, lambda at: tuple(
            sum(power * order[i] for power, order in zip(powers, at, strict=True)) for i in (0, 1)
        )
    (e, f), (d, g) = (monomials(rng, symbols, rng.randrange(depth)) for _ in range(2))
    join, pick = rng.choice([(Add, max), (Max, max), (Min, min)])
    return join(e, d, evaluate=False), lambda at: pick(f(at), g(at))


def judged(seed, _=None):
    rng = random.Random(seed)
    if seed % 2:
        symbols, given, paths = [n, log(n + 1)], [], [[(1, 0), (0, 1)]]
    else:
        symbols, given = [a, b], rng.choice([[], [a <= b], [a >= 1, b >= 1], [a >= 1, a <= b]])
        steps = product(range(-12, 13), repeat=2)
        paths = [
            [(s, 0), (t, 0)]
            for s, t in steps
            if ((a <= b) not in given or s <= t)
            and ((a >= 1) not in given or s >= 0)
            and ((b >= 1) not in given or t >= 0)
        ]
    (small, f), (large, g) = (monomials(rng, symbols, rng.randint(0, 2)) for _ in range(2))
    verdict = outcome(le(small, C * large), *given, work=100).verdict
    is_true = all(f(path) <= g(path) for path in paths)
    assert verdict != ("refuted" if is_true else "proved"), (seed, small, large, given)
    return verdict


@pytest.mark.parametrize("count", [10, pytest.param(600, marks=pytest.mark.slow)])
def test_random_orders_get_the_verdict_of_their_exponents(count):
    verdicts = Counter(map(judged, range(count)))
    assert verdicts["proved"] + verdicts["refuted"] >= 0.9 * count
    assert min(verdicts["proved"], verdicts["refuted"]) >= 0.1 * count
