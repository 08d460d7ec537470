"""A false statement is never proved, and a true one is never refuted."""

import random

import pytest
import sympy
from sympy import Abs, Ne, Or, Piecewise, Rational, ceiling, exp, floor, log, sqrt

from riskbounds.proofs import counting, eq, ge, gt, le, lt, nonnegative, positive, real
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.deciding.points import breaks
from riskbounds.proofs.language.formulas import Statement

x, y = positive("x y")
u, v = real("u v")
z, n = nonnegative("z"), counting("n")
bare = sympy.Symbol("w")
even, nonzero = sympy.Symbol("e", even=True), sympy.Symbol("d", nonzero=True)
TINY = Rational(1, 10**30)

FALSE = {
    "a dip far narrower than floats": ([], ge((x - Rational(22, 7)) ** 2, TINY)),
    "a dip at an irrational point": ([x <= 2], gt((x**2 - 2) ** 2, 0)),
    "a breach past the search's reach": ([], le(x, 10**40)),
    "a breach near zero": ([x <= 1], ge(x, TINY)),
    "one whole number": ([], Ne(n**2, 1234567**2)),
    "true for whole numbers only": ([], ge(x**2, x)),
    "a tie in a strict inequality": ([], gt(x + 1 / x, 2)),
    "a tie at the edge": ([z <= 1], lt(z**2, 1)),
    "a ceiling at a whole number": ([], gt(ceiling(x), x)),
    "a ceiling of a small number": ([], le(ceiling(x), 2 * x)),
    "a ceiling of a root": ([eq(n, 3125)], ge(ceiling(n ** Rational(1, 5)), 6)),
    "a floor of a product": ([], eq(floor(2 * x), 2 * floor(x))),
    "a logarithm below one": ([], ge(log(x), 0)),
    "a logarithm just over its bound": ([], le(log(1 + x), Rational(80474, 10**5) * sqrt(x))),
    "an exponential just under its bound": ([], ge(exp(u), (sympy.E + TINY) * u)),
    "no sign": ([], ge(bare**3, 0)),
    "an equation that holds for small n": ([], eq(floor(n / 3) * floor(n / 5000), 0)),
    "an equation whose leading term is positive": ([n >= 7], eq(n**2 + 1, 0)),
    "a root of a square": ([], eq(sqrt(u**2), u)),
    "a negative factor": ([u <= v], le(bare * u, bare * v)),
    "a negative divisor": ([u < v], gt(1 / u, 1 / v)),
    "a base below one": ([x <= y], le(z**x, z**y)),
    "nearly an identity": ([], eq((x + TINY) ** 2, x**2 + 2 * TINY * x)),
    "one branch of a function": ([], ge(Piecewise((-1, eq(x, 17)), (x, True)), 0)),
}

UNDEFINED = {
    "a squared logarithm": ([], ge(log(u) ** 2, 0)),
    "a root on both sides": ([], le(sqrt(u), sqrt(u) + 1)),
    "a product of roots": ([u * v >= 0], ge(sqrt(u) * sqrt(v), 0)),
    "a pole": ([], ge(Abs(1 / u), 0)),
    "a pole that cancels": ([], eq((x**2 - 1) / (x - 1), x + 1)),
    "a function outside its domain": ([], ge(sympy.asin(u) ** 2, 0)),
    "an unknown function outside its domain": ([], ge(sympy.LambertW(u) ** 2, 0)),
    "a sign of nothing": ([z <= 1], le(sympy.sign(log(z - 2)), 2)),
}

TRUE = {
    "cancellation in floats": ([], ge((x + 10**20) ** 2 - 10**40 - 2 * 10**20 * x, x**2)),
    "a tie everywhere": ([], le(sqrt(x**2 + 2 * x + 1), x + 1)),
    "a tie at one point": ([], ge(x + 1 / x, 2)),
    "a tiny margin": ([], gt(x + TINY, x)),
    "whole numbers": ([], ge(n**2, n)),
    "a ceiling of a root": ([eq(n, 3125)], le(ceiling(n ** Rational(1, 5)), 5)),
    "a ceiling": ([x >= 1], lt(ceiling(x), 2 * x)),
    "a logarithm of a power": ([], eq(log(x**3), 3 * log(x))),
    "a logarithm near one": ([], le(log(1 + x), x)),
    "overflow": ([], gt(exp(x**2), exp(x**2 - 1))),
    "underflow": ([], gt(exp(-(x**2)), 0)),
    "no sign": ([], ge(Abs(bare) + bare, 0)),
    "a guarded logarithm": ([], Or(u <= 0, log(u) <= u)),
    "a hypothesis that is undefined below zero": ([sqrt(u) * sqrt(v) < 1], ge(u, 0)),
    "an even symbol": ([], Ne(even, 1, evaluate=False)),
    "a symbol that is not zero": ([], gt(nonzero**2, 0)),
    "a root of a function that balls lack": ([], gt(sqrt(Abs(sympy.LambertW(x))), 0)),
}


@pytest.mark.parametrize("name", FALSE)
def test_no_prover_proves_a_tricky_false_statement(name, proved_alone):
    statement = Statement(tuple(FALSE[name][0]), FALSE[name][1])
    assert decide(statement, work=20).verdict != "proved"
    assert not proved_alone(statement)


@pytest.mark.parametrize("name", UNDEFINED)
def test_a_statement_with_no_value_somewhere_is_neither_proved_nor_refuted(name, proved_alone):
    statement = Statement(tuple(UNDEFINED[name][0]), UNDEFINED[name][1])
    assert decide(statement, work=20).verdict == "open"
    assert not proved_alone(statement)


@pytest.mark.parametrize("name", TRUE)
def test_a_tricky_true_statement_is_never_refuted(name):
    assert decide(Statement(tuple(TRUE[name][0]), TRUE[name][1])).verdict != "refuted"


def test_the_evidence_says_where_a_statement_has_no_value():
    outcome = decide(Statement((), le(log(u), u)))
    assert outcome.verdict == "open"
    assert "no real value" in outcome.evidence


def test_an_unbounded_ball_proves_nothing(proved_alone):
    assert not proved_alone(Statement((x <= 1,), le(sqrt(1 / x + 1), 10**9)))


def test_a_hypothesis_with_no_value_admits_no_witness():
    assert not breaks(Statement((log(u) ** 2 < 0,), gt(u, 0)), {u: Rational(-1)})


@pytest.mark.parametrize("seed", range(6))
def test_a_tangent_at_a_random_point_is_a_bound_and_no_strict_one(seed, proved_alone):
    rng = random.Random(seed)
    a = Rational(rng.randint(1, 999), rng.randint(1, 99))
    curve, tangent = rng.choice(
        [
            (-log(x), -log(a) - (x - a) / a),
            (exp(x / a), sympy.E * x / a),
            (-sqrt(x), -(x + a) / (2 * sqrt(a))),
            (x**3, a**3 + 3 * a**2 * (x - a)),
        ]
    )
    given = (le(x, 2 * a), ge(x, a / 2))
    assert decide(Statement(given, ge(curve, tangent))).verdict != "refuted"
    for false in (gt(curve, tangent), ge(curve, tangent + TINY)):
        assert not proved_alone(Statement(given, false))
