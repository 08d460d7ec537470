from dataclasses import replace
from decimal import Decimal

import pytest
from sympy import Integer, Integral, Rational, ceiling, exp, log, pi, sqrt, tan, zeta

from riskbounds.proofs import (
    Cited,
    Claim,
    Context,
    Equals,
    Examples,
    Follows,
    Holds,
    Minimises,
    RoundsTo,
    Solves,
    counting,
    eq,
    ge,
    kept,
    le,
    positive,
    quantity,
    real,
    unspecified,
    value_of,
)
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.deciding.points import truth_at
from riskbounds.proofs.language.formulas import Statement

h, x, sigma = positive("h x sigma")
n, u = counting("n"), real("u")
risk, C = quantity("R"), unspecified("C")


def outcome(printed, check, given=()):
    claim = Claim("demo/claim", "A claim.", printed, check=check, given=given)
    return check(claim, Context())


lemma = Claim("demo/lemma", "A bound.", risk <= x / n, given=[n >= 2], check=Follows())
bandwidth = (sigma**2 / (4 * n)) ** Rational(1, 5)

# A checker, a true claim, and a nearby false one.
PAIRS = {
    "identity": (Equals((x + 1) ** 2), x**2 + 2 * x + 1, x**2 + 2 * x + Rational(1001, 1000)),
    "late identity": (Equals(lambda: Integral(u, (u, 0, x)).doit()), x**2 / 2, x**2 / 3),
    "kept group": (Equals(sigma / sqrt(n)), sqrt(kept(sigma**2 / n)), kept(sigma / n) ** 0.5),
    "root": (Solves(eq(h**4, 1 / (n * h)), h), n ** Rational(-1, 5), n ** Rational(-1, 4)),
    "root of a sum": (Solves(eq(2 * u + 1, x), u), (x - 1) / 2, (x + 1) / 2),
    "edge": (Solves(x / n <= h, n), n >= x / h, n >= 2 * x / h),
    "direction": (Solves(x / n <= h, n), n >= x / h, n <= x / h),
    "minimum": (Minimises(h**4 + sigma**2 / (n * h), over=h), bandwidth, 1.01 * bandwidth),
    "digits": (RoundsTo(pi), Decimal("3.142"), Decimal("3.141")),
    "polynomial": (Holds(), x + 1 / x >= 2, x + 1 / x >= 2.001),
    "logarithm": (Holds(), log(x) <= 0.74 * sqrt(x), log(x) <= 0.73 * sqrt(x)),
    "exponential": (Holds(), exp(u) >= 2.7 * u - 0.001, exp(u) >= 2.72 * u),
    "lemma": (
        Holds(using=[lemma.at({n: n + 1})], family={risk: x / (n + 1)}),
        risk <= x / n,
        risk <= x / (n + 2),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_checker_proves_a_true_claim_and_refutes_a_nearby_false_one(name):
    check, true, false = PAIRS[name]
    assert outcome(true, check).verdict == "proved"
    refuted = outcome(false, check)
    assert refuted.verdict == "refuted"
    assert refuted.witness is not None
    assert refuted.broken is not None


def test_a_true_claim_that_no_prover_settles_is_only_supported():
    assert decide(Statement((), zeta(1 + x) >= 1 / x), work=20).verdict == "supported"


@pytest.mark.parametrize(("relation", "root"), [(eq(u**2, 4), 2), (eq(tan(u), 1), pi / 4)])
def test_one_root_among_several_is_not_proved_to_be_the_root(relation, root):
    assert outcome(root, Solves(relation, u)).verdict != "proved"


def test_a_maximum_is_not_proved_to_be_a_minimum():
    assert outcome(1, Minimises(2 * h - h**2, over=h)).verdict == "refuted"


def test_contradictory_hypotheses_prove_nothing():
    assert outcome(x >= 5, Holds(), [x > h + 1, h > x]).verdict == "open"


def test_a_statement_that_sympy_collapsed_is_open():
    assert outcome(x > 0, Holds()).verdict == "open"


def test_the_search_never_chooses_a_quantity():
    assert outcome(risk <= x, Holds()).verdict == "open"


def test_a_lemma_lends_nothing_outside_its_hypotheses():
    assert outcome(risk <= x / n, Holds(using=[lemma.at()])).verdict == "open"
    assert outcome(risk <= x / n, Holds(using=[lemma.at()]), [n >= 2]).verdict == "proved"


def test_a_lemma_lends_nothing_outside_its_declarations():
    assert outcome(risk <= u, Holds(using=[lemma.at({x: 2 * u, n: 2})])).verdict == "open"
    assert outcome(risk <= 1, Holds(using=[lemma.at({x: 2.5, n: 2.5})])).verdict == "open"


def test_a_family_must_meet_the_hypotheses():
    assert outcome(risk <= x, Holds(family={risk: 1, x: 0.5}), [x >= 1]).verdict == "open"
    assert outcome(ge(n, 1), Holds(family={n: 0.5})).verdict == "proved"


def test_a_known_witness_is_confirmed_and_not_trusted():
    assert outcome(x <= 7, Holds(witness={x: 9})).witness == {x: 9}
    assert outcome(x <= x**2 + 1, Holds(witness={x: 9})).verdict == "proved"


def test_a_witness_that_lacks_a_symbol_names_it():
    with pytest.raises(ValueError, match="Add h"):
        outcome(x <= h, Holds(witness={x: 9}))


def test_no_single_instance_refutes_a_statement_with_an_unspecified_constant():
    assert outcome(le(10**50 * x, C * x), Holds()).verdict == "proved"
    assert outcome(risk <= C / n, Holds(family={risk: 10**50 / n})).verdict == "open"


def test_a_family_that_beats_every_constant_refutes():
    refuted = outcome(risk <= C * x, Holds(family={risk: 1 / (2 * C), x: 1 / (4 * C**2)}))
    assert (refuted.verdict, "every value" in refuted.evidence) == ("refuted", True)


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (Examples({risk: x / 2}), "open"),
        (Follows(test=Examples({risk: x / 2})), "derived"),
        (Cited("a book", Examples({risk: x / 2})), "cited"),
    ],
)
def test_examples_can_refute_an_argument_or_a_citation_and_never_strengthen_it(check, verdict):
    assert outcome(risk <= x / 2, check).verdict == verdict
    assert outcome(risk <= x / 2.01, check).verdict == "refuted"


def test_a_citation_that_its_test_proves_stays_cited():
    assert outcome(x + 1 / x >= 2, Cited("a book", Holds())).verdict == "cited"


@pytest.mark.parametrize(
    ("fields", "message"), [({"id": "Lemma 1"}, "source/place"), ({"given": x > 1}, "brackets")]
)
def test_a_malformed_claim_says_what_to_change(fields, message):
    with pytest.raises(ValueError, match=message):
        replace(lemma, **fields)


def test_a_bound_is_evaluated_from_its_formula():
    assert value_of(bandwidth, {sigma: 2, n: 32}) == pytest.approx(0.5)


def test_a_ceiling_just_above_a_whole_number_is_not_rounded_down():
    root, near = ceiling(n ** Rational(1, 6)), [n >= 49**6, n <= 49**6 + 1]
    assert truth_at([ge(root, 50)], {n: Integer(49**6 + 1)}) is True
    assert truth_at([le(root, 49)], {n: Integer(49**6)}) is True
    assert outcome(le(root, 49), Holds(), near).verdict == "refuted"


@pytest.mark.parametrize("number", [2**0.5, 3 / 2 ** (2 / 3), 1 - 1 / 3 - 2 / 3])
def test_a_float_that_python_rounded_is_refused_and_not_judged(number):
    with pytest.raises(ValueError, match="rounded by Python"):
        Claim("a/b", "", number, check=Follows())


@pytest.mark.parametrize(
    ("number", "fraction"),
    [(1 - 1 / 3, "2/3"), (0.1 + 0.2, "3/10"), (1.234567891, "1.234567891"), (-1e-30, "-1e-30")],
)
def test_a_short_decimal_or_a_simple_fraction_is_read_exactly(number, fraction):
    assert Claim("a/b", "", number, check=Follows()).printed == Rational(fraction)


def test_rounding_is_judged_only_on_digits_given_as_a_decimal():
    claim = Claim("a/b", "", 3.10, check=RoundsTo(pi))
    with pytest.raises(ValueError, match="Decimal"):
        claim.check(claim, Context())


def test_solving_an_expression_asks_for_a_relation():
    claim = Claim("a/b", "", 2, check=Solves(2 * x - 4, x))
    with pytest.raises(ValueError, match="needs a relation"):
        claim.check(claim, Context())
