import pytest
from sympy import And, Or, Rational, ceiling, log, sqrt

from riskbounds.proofs import counting, eq, ge, gt, le, positive, real
from riskbounds.proofs.deciding.search import search
from riskbounds.proofs.language.formulas import Statement

x, y, z = positive("x y z")
n, k = counting("n k")
u = real("u")

BROKEN = {
    "only at the smallest n": ([n >= 2], ge(log(n), 1)),
    "only for large n": ([], le(log(n), 10)),
    "only at a negative value": ([], ge(u**3 + 5, 0)),
    "only on the edge": ([x <= y], gt(y, x)),
    "only beside a curved edge": (
        [x**2 * y**3 <= 7 * z],
        le(x**2 * y**3, Rational(6993, 1000) * z),
    ),
    "only in one case of a hypothesis": (
        [Or(k >= n, And(x**2 >= y**2, y**2 > z * n))],
        ge(Rational(99, 100) * (x**2 + z * k), z * n),
    ),
    "only in a narrow dip": ([], ge((x - 37) ** 2 + (y - Rational(1, 5)) ** 2, Rational(1, 1000))),
    "only by rounding": ([x >= 1], le(ceiling(x), Rational(19, 10) * x)),
    "only on an equality": ([eq(x, 3 * y)], le(x, 2 * y)),
}


@pytest.mark.parametrize("name", BROKEN)
def test_the_search_finds_an_exact_witness(name):
    given, conclusion = BROKEN[name]
    witness = search(Statement(tuple(given), conclusion)).witness
    assert all(value.is_Rational for value in witness.values())
    assert all(hypothesis.subs(witness).doit() for hypothesis in given)
    assert not conclusion.func(*(side.subs(witness) for side in conclusion.args))


def test_a_witness_is_as_simple_as_it_can_be():
    assert search(Statement((), ge(x * y, x + y))).witness == {x: 1, y: 1}


def test_a_true_statement_yields_admissible_samples_and_no_witness():
    found = search(Statement((x + y <= 1,), le(sqrt(x * y), Rational(1, 2))))
    assert found.witness is None
    assert found.samples
    assert all(point[x] + point[y] <= 1 for point in found.samples)


def test_contradictory_hypotheses_yield_no_samples():
    assert search(Statement((x > y + 1, y > x), gt(x, 5))).samples == []


def test_the_search_repeats_itself():
    statement = Statement((x <= 3 * y,), le(x**2, 8 * y**2))
    assert search(statement) == search(statement)
