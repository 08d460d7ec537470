"""Named inequalities. Each is a claim that the prover itself proves, from those before it.

The prover tries them unasked, wherever a claim holds one of their sides. They can also be passed
as `Holds(using=[young.at({a: x, b: y, p: 3})])`, with the symbols of this module.
"""

from sympy import E, Rational, binomial, erfc, exp, factorial, harmonic, log, pi, sqrt

from riskbounds.proofs.checkers import Holds
from riskbounds.proofs.claims import Claim
from riskbounds.proofs.language.formulas import Formula, counting, le, positive, real

a, b, p, q, t = positive("a b p q t")
x = real("x")
n, k = counting("n k")

LEMMAS: list[Claim] = []


def _lemma(name: str, title: str, small: Formula, large: Formula, *given: Formula) -> Claim:
    text = f"{title[0].upper()}{title[1:]}."
    claim = Claim(
        f"lemma/{name}",
        text,
        le(small, large),
        given=given,
        check=Holds(),
        place=title,
        origin="added",
    )
    LEMMAS.append(claim)
    return claim


young = _lemma(
    "young", "Young's inequality", a * b, a**p / p + b ** (p / (p - 1)) * (p - 1) / p, p > 1
)
means = _lemma(
    "means", "the weighted AM–GM inequality", a**p * b ** (1 - p), p * a + (1 - p) * b, p <= 1
)
bernoulli = _lemma("bernoulli", "Bernoulli's inequality", 1 + p * x, (1 + x) ** p, x >= -1, p >= 1)
pinsker = _lemma(
    "pinsker",
    "Pinsker's inequality",
    2 * (p - q) ** 2,
    p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)),
    p < 1,
    q < 1,
)
hoeffding = _lemma(
    "hoeffding", "Hoeffding's lemma", log(1 - p + p * exp(x)), p * x + x**2 / 8, p < 1
)
mills = _lemma("mills", "Mills' bound", erfc(t), exp(-(t**2)) / (t * sqrt(pi)))
mills_lower = _lemma(
    "mills-lower", "Mills' lower bound", 2 * t * exp(-(t**2)) / (sqrt(pi) * (1 + 2 * t**2)), erfc(t)
)
harmonic_upper = _lemma("harmonic", "the bound on a harmonic sum", harmonic(n), 1 + log(n))
harmonic_lower = _lemma(
    "harmonic-lower", "the lower bound on a harmonic sum", log(n + 1), harmonic(n)
)
stirling = _lemma(
    "stirling", "Stirling's lower bound", sqrt(2 * pi * n) * (n / E) ** n, factorial(n)
)
stirling_upper = _lemma(
    "stirling-upper",
    "Stirling's upper bound",
    factorial(n),
    sqrt(2 * pi * n) * (n / E) ** n * exp(Rational(1, 12) / n),
)
choose = _lemma(
    "binomial", "the bound on a binomial coefficient", binomial(n, k), (E * n / k) ** k, k <= n
)
