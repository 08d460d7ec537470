"""Claims about sums over sequences of any length."""

import random
from collections import Counter

import numpy as np
import pytest
from sympy import IndexedBase, Rational, Sum, Symbol, exp, log, sqrt

from riskbounds.proofs import Claim, Context, Holds, counting, eq, ge, gt, le, quantity, unspecified
from riskbounds.proofs.deciding import sums_of_terms
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.language.formulas import Statement, unbound

j, n = counting("j n")
a, b = (IndexedBase(name, positive=True)[j] for name in "ab")
x, y = (IndexedBase(name, real=True)[j] for name in "xy")
R = quantity("R")


def total(term, last=n):
    return Sum(term, (j, 1, last))


mean = Sum(x.subs(j, Symbol("i")), (Symbol("i"), 1, n)) / n

# A claim in c that is true at 1 and false just above, and its hypotheses.
CLAIMS = {
    "Jensen": (lambda c: le(c * total(sqrt(a)), sqrt(n * total(a))),),
    "Gibbs": (lambda c: ge(total(a * log(a / b)), c - 1), eq(total(a), 1), eq(total(b), 1)),
    "Cauchy-Schwarz": (lambda c: le(c * total(x * y) ** 2, total(x**2) * total(y**2)),),
    "variance": (lambda c: eq(total((x - mean) ** 2), total(x**2) - c * n * mean**2),),
    "each term": (lambda c: le(c * total(a**2), total(a)), le(a, 1)),
}


def proof_of(claim, *given):
    return sums_of_terms.prove(Statement(tuple(map(unbound, given)), unbound(claim)), [])


@pytest.mark.parametrize("name", CLAIMS)
def test_a_true_claim_is_proved_and_a_nearby_false_one_is_declined_and_refuted(name):
    claim, *given = CLAIMS[name]
    assert decide(Statement(tuple(given), claim(1))).verdict == "proved"
    assert not proof_of(claim(Rational(101, 100)), *given)
    assert decide(Statement(tuple(given), claim(Rational(101, 100)))).verdict == "refuted"


def test_a_claim_that_fails_only_for_long_sequences_is_refuted():
    assert decide(Statement((le(a, 1),), le(total(a), 500))).witness[n] > 500


def test_an_order_between_sums_is_decided():
    C = unspecified("C")
    assert decide(Statement((), le(total(x) ** 2, C * total(x**2)))).verdict == "refuted"
    assert (
        decide(Statement((), le(total((x + y) ** 2), C * total(x**2 + y**2)))).verdict == "proved"
    )


def test_a_sum_that_may_be_empty_is_not_taken_to_be_positive():
    m = Symbol("m", integer=True, nonnegative=True)
    assert not proof_of(gt(total(a, m), 0), le(total(a, m), m))


def test_a_hypothesis_on_some_terms_is_not_taken_for_all():
    assert decide(Statement((le(a, 1), le(j, 3)), le(total(a), n))).verdict == "open"


def test_a_claim_about_a_sequence_serves_a_later_one():
    bound = Claim("demo/bound", "A bound.", ge(total(exp(x)), n + total(x)), check=Holds())
    check, given = Holds(using=[bound.at()]), [ge(R, total(exp(x)))]
    for extra, verdict in ((0, "proved"), (1, "open")):
        claim = Claim("demo/risk", "A risk.", ge(R, n + total(x) + extra), given=given, check=check)
        assert check(claim, Context()).verdict == verdict


def test_facts_about_a_sequence_serve_a_claim_that_holds_none():
    bound = Claim("demo/bound", "A bound.", ge(total(exp(x)), n + total(x)), check=Holds())
    facts = [("It is centred:", eq(total(x), 0)), ("The risk has", ge(R, total(exp(x))))]
    check = Holds(facts=facts, using=[bound.at()])
    for extra, verdict in ((0, "proved"), (1, "open")):
        claim = Claim("demo/risk", "A risk.", ge(R, n + extra), check=check, assumes=["Prose."])
        assert check(claim, Context()).verdict == verdict


def judged(seed, _=None):
    """Σ aᵖ against c·nᵠ·(Σ a)ᵖ. Many are true at the lengths that the search tries, and no more."""
    rng = random.Random(seed)
    p, c = Rational(rng.choice([-2, -1, 1, 3, 4, 6]), 2), Rational(rng.choice([1, 2, 2, 2, 16]), 2)
    q, relation = rng.choice([1 - p, 1 - p, 0, 1]), rng.choice([le, ge])
    verdict = decide(Statement((), relation(total(a**p), c * n**q * total(a) ** p))).verdict
    generator, is_true = np.random.default_rng(seed), True
    for length, spread in ((k, s) for k in (1, 2, 3, 5, 400) for s in (0, 0.1, 1, 3, 10)):
        terms = np.exp(spread * generator.standard_normal((50, length)))
        ratio = (terms ** float(p)).sum(1) / terms.sum(1) ** float(p) / float(c * length**q)
        is_true &= bool(np.all(ratio < 1 + 1e-9 if relation is le else ratio > 1 - 1e-9))
    assert verdict != ("refuted" if is_true else "proved"), (seed, p, q, c, relation)
    return verdict


@pytest.mark.parametrize("count", [6, pytest.param(150, marks=pytest.mark.slow)])
def test_random_power_means_get_no_verdict_that_numpy_contradicts(count):
    verdicts = Counter(map(judged, range(count)))
    assert verdicts["proved"]
    assert verdicts["refuted"]
