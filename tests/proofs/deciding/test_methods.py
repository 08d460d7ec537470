"""Each way of proving is needed for a true claim, and declines a nearby false one."""

import pytest
from sympy import (
    Abs,
    E,
    Integral,
    Max,
    Product,
    Rational,
    Sum,
    Symbol,
    exp,
    gamma,
    harmonic,
    log,
    oo,
    pi,
    sin,
    sqrt,
)

from riskbounds.proofs import Context, counting, eq, ge, le, lemmas, nonnegative, positive, real
from riskbounds.proofs.deciding import (
    bounding,
    boxes,
    calculus,
    cases,
    closed_forms,
    induction,
    monomials,
    reshaping,
    termwise,
)
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.language.formulas import Statement

a, b, p, x = positive("a b p x")
t, u, j = real("t u j")
z, n = nonnegative("z"), counting("n")
TINY = Rational(1, 10**20)
moment = gamma(p / 2 + Rational(1, 2)) / (2 * a ** (p / 2 + Rational(1, 2)))
SLOPE = calculus.by_derivative

# The method, those that it needs, and a claim in c that is true at 0 and false at a tiny c > 0.
CLAIMS = {
    "an anchor and a slope": ([SLOPE], lambda c: ge(log(1 + z), z - z**2 / 2 + c * z)),
    "a turning point": ([SLOPE], lambda c: ge(exp(u) + exp(-u), 2 + u**2 + c)),
    "a limit at infinity": (
        [SLOPE],
        lambda c: le(Integral(exp(-(t**3)), (t, x, oo)) + c, exp(-(x**3)) / (3 * x**2)),
    ),
    "an antiderivative": (
        [closed_forms.by_closed_form],
        lambda c: eq(Integral(t * exp(-a * t), (t, 0, oo)), 1 / a**2 + c),
    ),
    "a closed sum": (
        [closed_forms.by_closed_form],
        lambda c: eq(Sum(j**3, (j, 1, n)), n**2 * (n + 1) ** 2 / 4 + c * (n - 1)),
    ),
    "induction": ([induction.by_induction], lambda c: le(harmonic(2 * n), (3 - c) * n / 2)),
    "terms": (
        [termwise.by_terms],
        lambda c: le(Sum(1 / (j**2 + z), (j, 1, n)) + c, Sum(1 / j, (j, 1, n))),
    ),
    "factors of a product": ([termwise.by_terms], lambda c: ge(Product(j**z, (j, 1, n)), 1 + c)),
    "a sum against its integral": (
        [bounding.by_bounds, closed_forms.by_closed_form],
        lambda c: le(Sum(j ** Rational(-3, 2), (j, 1, n)), 3 - c - 2 / sqrt(n)),
    ),
    "a change of scale": (
        [reshaping.by_rescaling],
        lambda c: le(Integral(1 / (1 + a * t**4), (t, 0, oo)), 2 * a ** (c - Rational(1, 4))),
    ),
    "monomials": (
        [monomials.by_monomials],
        lambda c: le((a**7 + b**7) ** (Rational(1, 70) + c), 2 * Max(a, b) ** Rational(1, 10)),
    ),
    "a geometric series": (
        [bounding.by_bounds, reshaping.by_logarithms],
        lambda c: le(Sum(2**-j * exp(-a * j**2), (j, 0, oo)), 2 - c),
    ),
    "Euler's integral": (
        [closed_forms.by_closed_form],
        lambda c: eq(Integral(t**p * exp(-a * t**2), (t, 0, oo)), (1 + c) * moment),
    ),
    "Stirling's formula": (
        [bounding.by_bounds],
        lambda c: ge(gamma(x), sqrt(2 * pi) * x ** (x - Rational(1, 2)) * exp(c - x)),
    ),
    "a lemma": ([bounding.by_bounds], lambda c: le(harmonic(n**2) + c, 1 + 2 * log(n))),
    "boxes": ([boxes.by_boxes], lambda c: le(u - u**3 / 5 + c, sin(u)), u >= 0, u <= 1),
    "one branch": (
        [bounding.by_one_branch, SLOPE],
        lambda c: ge(Max(log(1 + z), u), z - z**2 / 2 + c),
    ),
    "cases": (
        [cases.by_cases, SLOPE],
        lambda c: ge(exp(Abs(u)), 1 + Abs(u) + u**2 / 2 + Abs(u) ** 3 / 6 + c),
    ),
    "an equation": (
        [cases.by_substitution, SLOPE],
        lambda c: ge(a * log(a) + b * log(b), 4 * (a - 1) ** 2 / 5 + c),
        eq(a + b, 2),
    ),
    "logarithms": (
        [reshaping.by_logarithms, SLOPE],
        lambda c: ge(x**x, (1 + c) * ((1 + x) / 2) ** (1 + x)),
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_method_proves_a_true_claim_and_declines_a_nearby_false_one(name, proved_alone):
    methods, claim, *given = CLAIMS[name]
    true, false = (Statement(tuple(given), claim(c)) for c in (0, TINY))
    assert proved_alone(true, [False], 200, methods)
    assert not proved_alone(true, [False], 10, methods[1:])
    assert not proved_alone(false, work=25, methods=methods)


def test_homogeneity_serves_only_where_the_degrees_agree(proved_alone):
    methods = [reshaping.by_homogeneity, boxes.by_boxes, SLOPE]
    true = Statement((), ge(a * exp(b / a), E * b))
    assert proved_alone(true, [False], 100, methods[:2])
    assert not proved_alone(Statement((), ge(a * exp(b / a), E * b * a**TINY)), methods=methods)


@pytest.mark.parametrize("lemma", lemmas.LEMMAS, ids=lambda lemma: lemma.id)
def test_each_lemma_is_proved_and_its_reverse_is_refuted(lemma):
    assert lemma.check(lemma, Context()).verdict == "proved"
    assert decide(Statement(lemma.given, ge(*lemma.printed.args))).verdict == "refuted"


def test_induction_does_not_step_over_the_values_that_a_declaration_leaves_out(proved_alone):
    even = Symbol("m", even=True, positive=True)
    assert not proved_alone(Statement((), ge(Sum(-((-1) ** j) * j, (j, 1, even)), -1)))


def test_a_proof_can_be_read():
    evidence = decide(Statement((), ge(log(1 + z), z - z**2 / 2))).evidence
    assert "At $z = 0$ it is $0$." in evidence
    assert "its slope is" in evidence
