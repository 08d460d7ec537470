import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbounds.estimators import InputError
from riskbounds.verify.simulate import Simulation
from riskbounds.verify.simulate.truths import evaluate

X = [0.125, 0.5, 0.875]
MEANINGS = {
    "|2|x-.5|-1|": lambda x: abs(2 * abs(x - 0.5) - 1),
    "||x - 1| - 1/2|": lambda x: abs(abs(x - 1) - 0.5),
    "|x-1|-2|x-.5|+x|x|": lambda x: abs(x - 1) - 2 * abs(x - 0.5) + x * x,
    "x²³": lambda x: x**23,
    "x⁻¹ − 2πx": lambda x: 1 / x - 2 * math.pi * x,
    "010*x": lambda x: 10 * x,
    "-x^2^3 + 2**-x": lambda x: -(x**8) + 2**-x,
    "x^2(1 - x)/2": lambda x: x * x * (1 - x) / 2,
    "1e-1x + 2e": lambda x: x / 10 + 2 * math.e,
    "np.exp(x) + math.pi + √x + log(x, 2)": lambda x: math.exp(x) + math.pi + x**0.5 + math.log2(x),
    "Max(x, 1/2, 1 - x)": lambda x: max(x, 1 - x),
    "Piecewise((1, x == 0.5), (2, 0 < x < 1/4), (x, True))": lambda x: {0.5: 1, 0.125: 2}.get(x, x),
    "+".join(f"{k}|x-1|" for k in range(30)): lambda x: 435 * abs(x - 1),
}


@pytest.mark.parametrize("text", MEANINGS, ids=lambda text: text[:30])
def test_a_formula_means_what_it_does_on_paper(text):
    assert evaluate(text, np.array(X)) == pytest.approx([*map(MEANINGS[text], X)], rel=1e-14)


def _joined(parts):
    forms = ["{} + {}", "{} - {}", "{}*{}", "{}/{}", "-{}*{}", "abs({})**2**-{}", "max({}, {})"]
    return st.builds(str.format, st.sampled_from([*forms, "({} - {})"]), parts, parts)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.recursive(st.sampled_from(["x", "2.0", "0.3"]), _joined, max_leaves=6))
def test_pythons_own_syntax_has_pythons_value(text):
    try:
        expected = eval(text, {"x": 0.7})
    except ArithmeticError:
        return
    assert evaluate(text, np.array([0.7]))[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "does not parse") for text in ("1.2.3*x", "x==0.5", "x 2", "1,5*x", "x!", "")),
        *((text, "must be finite") for text in ("9**9**9**9", "sin(9**9**9)", "pi**1000")),
        ("x2", "holds 'x2'"),
        ("1/2x", "where a divisor ends"),
        *((text, "where an exponent ends") for text in ("e^-2x", "e^2x", "2**.5pi")),
        ("|x|x-1|x|", "pair in two ways"),
        ("sin(x, 2)", "two arguments"),
        ("Piecewise((x, x < 1/2))", "undefined at x = 0.5"),
        pytest.param("(" * 499 + "x" + ")" * 499, "does not parse", id="deep"),
        pytest.param("x+" * 500 + "x", "at most 1,000 characters", id="long"),
    ],
)
def test_a_formula_with_no_single_finite_value_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Simulation(text)
