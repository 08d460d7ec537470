"""Random expressions, printed in varied styles, read back to the same value or to a refusal.

Each is built with its value in plain Python. The sloppy styles drop brackets as papers do.
"""

import math
import random
from contextlib import suppress
from typing import NamedTuple

import pytest
import sympy
from scipy.integrate import quad

from riskbounds.estimators import InputError
from riskbounds.proofs import positive, tex
from riskbounds.proofs.language import typesetting

NAMES = {"x": 0.7, "n": 3.0, r"\sigma": 1.3, "c_1": 2.5, r"\hat\theta": 0.4, "L": 1.9}
FENCES = [("(", ")"), (r"\left(", r"\right)"), (r"\bigl[", r"\bigr]"), (r"\Big\{", r"\Big\}")]
BARS = [("|", "|"), (r"\left|", r"\right|"), (r"\lvert ", r"\rvert "), (r"\big|", r"\big|")]
LATTICE, SUM, PRODUCT, APPLIED, POWER, ATOM = range(6)


class Printed(NamedTuple):
    text: str
    level: int
    value: object  # A function of the values of the names.


class Printer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.pick = self.rng.choice

    def fenced(self, part, level=ATOM + 1, sloppy=False):
        if part.level >= level or (sloppy and part.level >= PRODUCT and self.rng.random() < 0.2):
            return part.text
        return part.text.join(self.pick(FENCES if part.level <= SUM else FENCES[:2]))

    def leaf(self, names):
        if self.rng.random() < 0.7:
            name = self.pick(names)
            return Printed(f"{name} ", ATOM, lambda at: at[name])
        digits = self.pick(["1", "2", "3", "12", "0.5"])
        return Printed(digits, ATOM, lambda at: float(digits))

    def make(self, depth, names):
        if depth == 0:
            return self.leaf(names)
        a, b = (self.make(self.rng.randrange(depth), names) for _ in range(2))
        forms = [self.add, self.times, self.times, self.ratio, self.power, self.function]
        return self.pick([*forms, self.extreme, self.fence, self.ranged])(a, b, depth, names)

    def add(self, a, b, *_):
        sign = self.pick([1, -1])
        text = f"{self.fenced(a, SUM)} {'+' if sign > 0 else '-'} {self.fenced(b, PRODUCT)}"
        return Printed(text, SUM, lambda at: a.value(at) + sign * b.value(at))

    def times(self, a, b, *_):
        left, right = self.fenced(a, APPLIED), self.fenced(b, APPLIED)
        side_by_side = [] if right[0].isdigit() else [" ", r"\,"]
        sign = self.pick([r" \cdot ", r" \times ", *side_by_side, *side_by_side])
        return Printed(left + sign + right, PRODUCT, lambda at: a.value(at) * b.value(at))

    def ratio(self, a, b, *_):
        def value(at):
            return a.value(at) / b.value(at)

        if self.rng.random() < 0.5:
            return Printed(
                rf"\{self.pick(['', 't', 'd'])}frac{{{a.text}}}{{{b.text}}}", POWER, value
            )
        below = self.fenced(b, APPLIED, sloppy=self.is_run(b))
        return Printed(f"{self.fenced(a, PRODUCT)}/{below}", PRODUCT, value)

    def is_run(self, part):
        """Whether its factors stand side by side, as in the 2n of 1/2n."""
        return not any(sign in part.text for sign in ("/", "cdot", "times", "log", "sin", "exp"))

    def power(self, a, b, *_):
        text = f"{self.fenced(a, ATOM)}^{{{b.text}}}"
        return Printed(text, POWER, lambda at: math.pow(a.value(at), b.value(at)))

    def function(self, a, *_):
        name, squared = self.pick(["log", "exp", "sin"]), self.rng.random() < 0.2
        inside = self.fenced(
            a, self.pick([ATOM, ATOM + 1]), sloppy=self.is_run(a) and a.text[0] not in "(\\"
        )
        text = rf"\{name}{'^2' * squared} {inside}"
        level = APPLIED if a.level == ATOM or inside != a.text else PRODUCT
        return Printed(text, level, lambda at: getattr(math, name)(a.value(at)) ** (1 + squared))

    def extreme(self, a, b, *_):
        function, sign = self.pick([(min, r"\wedge "), (max, r"\vee ")])

        def value(at):
            return function(a.value(at), b.value(at))

        if self.rng.random() < 0.5:
            return Printed(
                f"{self.fenced(a, PRODUCT)} {sign}{self.fenced(b, PRODUCT)}", LATTICE, value
            )
        inside = f"{a.text}, {b.text}".join(self.pick(FENCES))
        return Printed(f"\\{function.__name__}{inside}", APPLIED, value)

    def fence(self, a, *_):
        # The same bars twice over would be a norm.
        bars = [b for b in BARS if not (a.text.startswith(b[0]) and a.text.endswith(b[1]))]
        text, level, function = self.pick(
            [
                (a.text.join(self.pick(bars)), ATOM, abs),
                (rf"\sqrt{{{a.text}}}", ATOM, math.sqrt),
                (rf"\lfloor {a.text}\rfloor ", ATOM, lambda v: math.floor(away_from_a_jump(v))),
                (
                    rf"\left\lceil {a.text}\right\rceil ",
                    ATOM,
                    lambda v: math.ceil(away_from_a_jump(v)),
                ),
                (f"({a.text})_+", POWER, lambda v: max(v, 0)),
                (f"-{self.fenced(a, PRODUCT)}", SUM, lambda v: -v),
            ]
        )
        return Printed(text, level, lambda at: function(a.value(at)))

    def ranged(self, a, b, depth, names):
        index = "ijt"[len(names) % 3] + f"_{len(names)}"
        body = self.make(depth - 1, [*names, index])

        def terms(at):
            return [body.value(at | {index: whole}) for whole in (1, 2, 3)]

        def integral(at):
            return quad(lambda t: t * a.value(at), 0, 2)[0]

        limits = self.pick([f"_{{{index}=1}}^3", rf"\limits_{{1 \le {index} < 4}}"])
        return self.pick(
            [
                Printed(
                    rf"\sum{limits} {self.fenced(body, PRODUCT)}", SUM, lambda at: sum(terms(at))
                ),
                Printed(
                    rf"\prod{limits} {self.fenced(body)}", SUM, lambda at: math.prod(terms(at))
                ),
                Printed(rf"\int_0^2 u {self.fenced(a)} \, du", PRODUCT, integral),
            ]
        )


def away_from_a_jump(value):
    if abs(value - round(value)) < 1e-6:
        raise ValueError("Rounding would decide.")
    return value


SYMBOLS = {name: positive(name) for name in NAMES}
POINT = {SYMBOLS[name]: sympy.Rational(str(value)) for name, value in NAMES.items()}


def in_floats(expr, at):
    """The value of a sympy tree, without sympy's arithmetic."""
    if expr in at or expr.is_Atom:
        return float(at.get(expr, expr))
    if hasattr(expr, "limits"):
        *inner, (index, low, high) = expr.limits
        body = expr.func(expr.function, *inner) if inner else expr.function
        if isinstance(expr, sympy.Integral):
            return quad(lambda t: in_floats(body, at | {index: t}), low, high)[0]
        wholes = range(int(in_floats(low, at)), int(in_floats(high, at)) + 1)
        combine = sum if isinstance(expr, sympy.Sum) else math.prod
        return combine(in_floats(body, at | {index: whole}) for whole in wholes)
    values, name = [in_floats(arg, at) for arg in expr.args], expr.func.__name__
    if combine := {"Add": sum, "Mul": math.prod, "Min": min, "Max": max}.get(name):
        return combine(values)
    return getattr(math, {"Pow": "pow", "Abs": "fabs", "ceiling": "ceil"}.get(name, name))(*values)


@pytest.mark.parametrize("count", [120, pytest.param(20_000, marks=pytest.mark.slow)])
def test_a_printed_expression_is_read_back_or_refused(count):
    read = refused = redrawn = 0
    for seed in range(count):
        printed = Printer(seed).make(4, list(NAMES))
        try:
            value = printed.value(NAMES)
        except (ValueError, ArithmeticError):
            continue
        try:
            found = tex(printed.text, list(SYMBOLS.values()))
        except InputError:
            refused += 1
            continue
        read += 1
        assert in_floats(found, POINT) == pytest.approx(value, rel=1e-6, abs=1e-9), printed.text
        for in_order in (True, False):  # What a report shows must mean the same.
            with suppress(InputError):
                shown = tex(typesetting.tex(found, in_order), list(SYMBOLS.values()))
                assert in_floats(shown, POINT) == pytest.approx(value, rel=1e-6, abs=1e-9), seed
                redrawn += 1
    assert redrawn > 1.6 * read
    assert 0 < refused < read / 5
