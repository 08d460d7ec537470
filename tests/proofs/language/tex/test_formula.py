"""Formulas read from TeX, against the same formulas in plain Python."""

import math
import re
from math import comb, exp, factorial, log, sqrt

import pytest
import sympy

from riskbounds.estimators import InputError
from riskbounds.proofs import Claim, Context, Holds, counting, positive, real, tex
from riskbounds.proofs.language.formulas import Quantity

x, y, n, k, beta = 0.75, -1.5, 7, 3, 0.25
SYMBOLS = [*real("x y"), *counting("n k"), positive("beta")]
POINT = dict(zip(SYMBOLS, map(sympy.Rational, (x, y, n, k, beta)), strict=True))


def verdict(source, *given):
    claim = Claim("demo/tex", "", tex(source), given=[*map(tex, given)], check=Holds())
    return claim.check(claim, Context()).verdict


@pytest.mark.parametrize(
    ("source", "value"),
    [
        (r"2nx - 3y/4", 2 * n * x - 3 * y / 4),
        (r"\frac12 x + \tfrac n2 + {n \over k}", x / 2 + n / 2 + n / k),
        (r"1/n/k \cdot x", x / n / k),
        (r"-x^2 + 2^{-k} + x^\frac12", -(x**2) + 2**-k + x**0.5),
        (r"n(x+1)^2 [y - 1]\{k+1\}", n * (x + 1) ** 2 * (y - 1) * (k + 1)),
        (r"\log^2 n \log\log n", log(n) ** 2 * log(log(n))),
        (r"\log n^2 + \ln(n)/k + \log_2 n", 2 * log(n) + log(n) / k + math.log2(n)),
        (r"n/\log n - \log n \cdot k", n / log(n) - log(n) * k),
        (r"e^{-x} \pi + \mathrm{e} + \exp\{y\}", exp(-x) * math.pi + math.e + exp(y)),
        (r"n^{-2\beta/(2\beta+1)}", n ** (-2 * beta / (2 * beta + 1))),
        (r"\sqrt2 + \sqrt[3]{n} + \sqrt x y", sqrt(2) + n ** (1 / 3) + sqrt(x) * y),
        (r"\left| y \right| + \Big|y\Big| + ||y|-|n|| + 2|x||y|", 3 + 5.5 + 2 * x * 1.5),
        (r"x \wedge k/n \wedge 1", k / n),
        (r"(y \vee x) + \max\{k, n\} - \min(1, y)^2", x + n - y**2),
        (r"(y)_+ + (n-k)_+^2 + [x]^+ + y_+", (n - k) ** 2 + x),
        (r"\lfloor y \rfloor + \left\lceil n/2 \right\rceil", -2 + 4),
        (r"\binom nk + {n \choose 2} + k! + (2k)!", comb(n, k) + comb(n, 2) + 6 + factorial(6)),
        (r"\Gamma(n/2) \operatorname{erfc}(x)", math.gamma(n / 2) * math.erfc(x)),
        (r"10{,}000 x + 0.5 + 1\,000", 10_000 * x + 1000.5),
        (r"\sum_{i=1}^n i^2/k - \log n", sum(i * i for i in range(n + 1)) / k - log(n)),
        (r"\sum_{x < i < n} i + \sum_{j \ge 1} 2^{-j}", sum(range(n)) + 1),
        (r"\sum_{i=1}^n \sum_{j=1}^i k", k * n * (n + 1) / 2),
        (r"\prod_{i=1}^n (1 + 1/i)", n + 1),
        (r"\int_0^x t^2 + 1 \, dt \cdot n", (x**3 / 3 + x) * n),
        (r"\int_k^\infty \frac{\mathrm{d}u}{u^2} + \int_0^1\int_0^x t\,dt\,dx", 1 / k + 1 / 6),
        (r"\big||y|\big|", abs(y)),
        (r"$\underbrace{(x + y)}_{=: s} \, k$", (x + y) * k),
    ],
)
def test_a_formula_has_the_value_that_a_reader_gives_it(source, value):
    assert float(tex(source, SYMBOLS).xreplace(POINT).doit()) == pytest.approx(value)


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        (r"1/2n", "(1/2)n", "1/(2n)"),
        (r"\log n/k", r"(\log n)/k", r"\log(n/k)"),
        (r"\sin 2x", r"(\sin2)x", r"\sin(2x)"),
        (r"f(x+1)", "the function f", r"f\cdot(x+1)"),
        (r"\log(x)^2", r"(\log(x))^{2}", r"\log((x)^{2})"),
        (r"\sin^{-1} x", "inverse", "reciprocal"),
        (r"x + y \wedge 1", r"\wedge taken first", "+ taken first"),
        (r"\mathbb{E} X \wedge 1", r"takes in \wedge1", "ends before"),
        (r"1/\sum_{i=1}^n i \cdot 2", "takes in", "ends before"),
        (r"2\{x\}", "fractional part", "bracket"),
        (r"1e-3", "power of ten", "with e"),
        (r"x^23", "^{23}", "^{2} 3"),
        (r"2\frac12", r"2+\frac{1}{2}", r"2\cdot\frac{1}{2}"),
        (r"2{x+y}", "(x+y)", "no brackets"),
        (r"|x|y|n|", "side by side", "within"),
        (r"\sum_{i=1}^n a_i + b_i", "takes in b_{i}", "ends before b_{i}"),
        (r"\sum a_i + b_i", "takes in b_{i}", "ends before b_{i}"),
        (r"\prod_{i=1}^n i \cdot x", "takes in", "ends before"),
        (r"\int_0^1 dt\, t", "takes in t", "ends before t"),
        (r"\frac{df}{dx}", "derivative", "ratio"),
        (r"E X^2", "operator", "product"),
        (r"log n", r"\log", "letters"),
        (r"z^{(k)}", "a name", "a power"),
        (r"0 < p, q < 1", "two hypotheses", "one range"),
        (r"1 \ge p, q \ge 0", "two hypotheses", "one range"),
        (r"0 < p, q \le r < 1", "two hypotheses", "one range"),
        (r"[n/2]", "integer part", "bracket"),
        (r"x^T x", "transpose", "power"),
        (r"n != 1", r"\ne", "factorial"),
        (r"x \in \mathbb{R}_+", "> 0", r"\ge 0"),
    ],
)
def test_an_ambiguity_is_refused_with_its_place_and_both_readings(source, one, other):
    with pytest.raises(InputError, match=r"character \d+: .* is ambiguous") as refusal:
        tex(source, SYMBOLS)
    readings = str(refusal.value).partition("it may be")[2]
    assert one in readings
    assert other in readings


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (r"x \pm 1", r"\pm"),
        (r"x + \unknown", r"\unknown"),
        (r"x \approx 1", r"\approx"),
        (r"x > 0 \text{ or } x < 1", r"\text{or}"),
        (r"x \le 2x \text{ otherwise}", r"\text{otherwise}"),
        (r"(x", "stops after x"),
        (r"(x]", "closed by ]"),
        (r"x +", "beside +"),
        (r"x^2^3", "second ^"),
        (r"2 3", "not one number"),
        ("", "empty"),
        ("\frac12", "raw string"),
        ("(" * 50 + "x" + ")" * 50, "at most"),
        (r"\log" * 2000 + " x", "at most"),
        (r"\sqrt" * 2000 + " x", "at most"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_is_named(source, named):
    with pytest.raises(InputError, match=re.escape(named)):
        tex(source)


def test_a_name_is_the_symbol_given_and_otherwise_a_real_number():
    c1, rate = positive("c_1 rate")
    found = tex(r"c_{1} + \mathrm{rate} + \gamma + L + l + i", [c1, rate])
    assert found.free_symbols == {c1, rate, *real("gamma L l i")}


def test_a_symbol_called_e_replaces_the_constant():
    assert tex("e", [positive("e")]) == positive("e")


@pytest.mark.parametrize(
    "spellings",
    [
        [r"\hat{\sigma}_n'", r"\widehat\sigma_{n}^{\prime}", r"{\hat \sigma}'_n"],
        [r"\mathbb{E}\|\hat f - f\|^2", r"{\mathbb E} \left\lVert \hat{f}-f \right\rVert^{2}"],
        [r"\mathrm{Var}(X)", r"\operatorname{Var}\big(X\big)", r"\text{Var}(X)", r"{\rm Var}(X)"],
        [r"\mathbb{E}[X]", r"\operatorname*{\mathbb{E}} \left[ X \right]"],
    ],
)
def test_a_term_is_the_same_however_it_is_typed(spellings):
    [term] = {tex(spelling) for spelling in spellings}
    assert term.is_Symbol


@pytest.mark.parametrize(
    "source",
    [
        r"\mathbb{E}(X - a)(Y - b)",
        r"\mathbb{E} X Y",
        r"\sum_{i=1}^n a_i",
        r"\sum_{i=1}^n \mathbb{E}[X^i]",
        r"\int p \wedge q \, d\mu",
        r"\int_0^1 f \, dF",
        r"\sup_x |g(x)|",
        r"u^\top v",
        r"\ell^2(f, g)",
    ],
)
def test_what_the_reader_cannot_look_into_is_one_quantity(source):
    assert isinstance(tex(source), Quantity)


def test_a_ratio_keeps_its_condition():
    assert verdict(r"\frac{x}{x} = 1") != "proved"
    assert verdict(r"\frac{x}{x} = 1", r"x \ne 0") == "proved"


def test_an_unknown_term_takes_any_value_in_a_proof_and_none_in_a_refutation():
    assert verdict(r"2\mathbb{E}[X] \le \mathbb{E}[X] + |\mathbb{E}[X]|") == "proved"
    assert verdict(r"\mathbb{E}[X] \ge 0") == "open"
    assert verdict(r"\|v\| \ge 0") == "proved"


def test_a_list_of_hypotheses_binds_each_name():
    assert verdict(r"ab \le 1", r"a, b \in (0, 1]") == "proved"
    assert verdict(r"ab < 1", r"a, b \in (0, 1]") == "refuted"


def test_an_order_relation_is_no_hypothesis_of_a_claim_in_python():
    with pytest.raises(InputError, match="positive"):
        verdict(r"a \le b", r"a \lesssim b")
