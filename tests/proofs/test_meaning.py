"""Statements that sympy would change, and checkers that could ask another question."""

import pytest

from riskbounds.proofs import Context
from riskbounds.proofs.language import writing

PREAMBLE = """
from decimal import Decimal
from sympy import *
from riskbounds.proofs import *
a, h = positive("a h")
t, u, j = real("t u j")
z = nonnegative("z")
k, m, n = counting("k m n")
C, N, R = *unspecified("C N"), quantity("R")
square = Claim("demo/square", "A square.", ge(u**2, 0), check=Holds())
def claim(printed, *given, check=Holds()):
    return Claim("demo/claim", "A claim.", printed, given=given, check=check)
"""

VERDICTS = {
    "proved": [
        "ge(Sum(k**4, (k, m, n)), 0)",
        "eq(Sum(0**k + KroneckerDelta(k, 0) + sign(k), (k, 0, 3)), 5)",
        "eq(Sum(Piecewise((1, Eq(k, 0)), (0, True)) + binomial(k - 1, k), (k, 0, 3)), 2)",
        "Integral(exp(-a * t**3), (t, 0, oo)) < oo, a < oo",
        "-1, check=Minimises((u + 1) ** 2, over=u)",
        "2, check=Minimises((n - 1.8) ** 2, over=n)",
        "ge(h + 1, 2 * sqrt(h)), check=Holds(change={h: a**2})",
        "eq(Product(3, (j, n + 2, n)), 1)",
        "eq(Integral(Abs(cos(t)), (t, 0, 3 * pi)), 6)",
        "gt(Integral(exp(-t**6), (t, -1, 1)), 1.7)",
        "lt(erf(7.0), 1)",
        "gt(exp(-2500.0), 0)",
        "ge(u, 5), floor(u) > 4.0",
        "eq(Limit(1 / (1 + a * n), n, oo), 0)",
        "2, h <= 2, check=Minimises(h + 9 / h, over=h)",
        "Decimal('1.73'), eq(n, 3), check=RoundsTo(sqrt(n))",
        "n >= ceiling(2 / a), check=Solves(2 / n <= a, n)",
        "7 * pi / 4, u > 3 * pi / 2, u < 2 * pi, check=Solves(eq(tan(u), -1), u)",
        "2 / n + 7 / n**2 <= C / n, check=Holds(family={C: 1})",
        "le(u**2, 4), eq(u**2 + t**2, 4), check=Holds(family={t: sqrt(4 - j**2), u: j})",
        "gt(u**2, 0), And(u != 0, u < 1)",
        "R**2 <= h**2, R <= h",
    ],
    "refuted": [
        "eq(Integral(exp(-t**6), (t, -1, 1)), 0)",
        "le(Sum(j**2 * binomial(3, j), (j, 0, n)), 23)",
        "E * factorial(n), check=Equals(Sum(factorial(n) / factorial(j), (j, 0, n)))",
        "eq(Limit(1 / (2 + z * n), n, oo), 0)",
        "le(asinh(h), 3)",
        "le(frac(u), 0.9)",
        "le(Heaviside(u - 5), 0.5)",
        "le(Mod(n, 7), 5)",
        "le(harmonic(n), 6)",
        "le(log(n) / n, 200 / n)",
        "eq(Mod(3 * Mod(n, 4), 7), Mod(3 * Mod(n, 4) ** 2, 7))",
        "u < 5, floor(u) <= 5.0",
        "log(a), check=Minimises(a * exp(-h) + h, over=h)",
        "1, check=Minimises((h - 1) ** 2 + Piecewise((9, h < 3), (0, True)), over=h)",
        "-log(h), check=Solves(eq(exp(-a), h), a)",
    ],
    "no real value": [
        "eq(u / u, 1)",
        "Sum(j**-a, (j, 1, oo)) < oo",
        "eq(Sum(k / k, (k, 0, n)), n + 1)",
        "eq(Sum(k, (k, 0, n - 1)) / Sum(k, (k, 0, n - 1)), 1)",
        "eq(Sum(1 / j, (j, 1, oo)) - Sum(1 / j, (j, 1, oo)), 0)",
        "u <= 4, check=Solves(sqrt(u) <= 2, u)",
        "eq(sqrt(u) ** 2, u)",
        "eq(Sum(1, (j, 1, n / 3)), n / 3)",
        "eq(Sum(j, (j, 1, n)) + log(-3), 1)",
        "le(Sum(1 / j, (j, 1, oo)), 100)",
    ],
    "reach every value": [
        "ge(u, 0), check=Holds(change={u: a})",
        "le(h, 1), check=Holds(change={h: 1 / (1 + a)})",
    ],
    "in the new variables": ["ge(n**2, n), check=Holds(change={n: a})"],
    "holds in 0 of 1": ["ge(u, 0), u >= 1, check=Examples(points=lambda: [{u: Integer(-1)}])"],
    "pole": ["le(Integral((t - a) ** -2, (t, 0, 2)), 0), a < 2"],
    "does not know besselj": ["le(besselj(1, h), 1)"],
    "Declare it real": [
        "eq(Integral(Abs(h), (h, -2, 1)), 2.5)",
        "eq(Limit(sqrt(h**2) / h, h, 0, '-'), 1)",
    ],
    "Two different symbols": ["le(h, real('h'))"],
    "No proof": [
        "R >= h, check=Holds(using=[square.at({u: sqrt(R - h)})])",
        "quantity('B', signed=True) ** 2 <= h**2, quantity('B', signed=True) <= h",
    ],
}


@pytest.mark.parametrize(
    ("expected", "text"), [(key, text) for key, texts in VERDICTS.items() for text in texts]
)
def test_a_claim_means_what_is_written(expected, text, tmp_path):
    (tmp_path / "draft.py").write_text(f"{PREAMBLE}\nmine = claim({text})")
    claim = writing.run(tmp_path / "draft.py")["mine"]
    outcome = claim.check(claim, Context())
    if expected in ("proved", "refuted"):
        assert outcome.verdict == expected
    else:
        assert outcome.verdict == "open"
        assert expected in outcome.evidence
