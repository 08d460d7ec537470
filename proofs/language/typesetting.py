"""Formulas as TeX."""

import re
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from riskbounds.proofs.language.formulas import Formula, Unspecified, without_quadrature

HALF = sympy.S.Half


class _Printer(LatexPrinter):  # type: ignore[misc]
    """sympy's own printer computes as it goes, so sums, products and powers are set here."""

    def __init__(self, in_order: bool) -> None:
        super().__init__()
        self.in_order = in_order

    def _print_Symbol(self, symbol: Formula, style: str = "plain") -> Any:
        # sympy would split a name that is already TeX at its underscores.
        is_tex = set(symbol.name) & set("\\({")
        return symbol.name if is_tex else super()._print_Symbol(symbol, style)

    def _print_log(self, expr: Formula, exp: str | None = None) -> str:
        # sympy's log(x)^2 could be read as the logarithm of x^2.
        plain = str(super()._print_log(expr))
        return plain if exp is None else rf"\left({plain}\right)^{{{exp}}}"

    def _print_Sum(self, expr: Formula) -> str:
        return self._series(r"\sum", expr, expr.function.is_Add)

    def _print_Product(self, expr: Formula) -> str:
        return self._series(r"\prod", expr, expr.function.is_Add or expr.function.is_Mul)

    def _series(self, sign: str, expr: Formula, is_open: bool) -> str:
        ranges = ([self._print(part) for part in limits] for limits in reversed(expr.limits))
        body = self._print(expr.function)
        signs = "".join(f"{sign}_{{{index}={low}}}^{{{high}}} " for index, low, high in ranges)
        return signs + _fenced(body, is_open or body[0] == "-")

    def _print_And(self, expr: Formula) -> Any:
        # A statistician reads a wedge as a minimum.
        return self._print_LogOp(list(sympy.ordered(expr.args)), r"\quad \text{and} \quad")

    def _print_Or(self, expr: Formula) -> Any:
        return self._print_LogOp(list(sympy.ordered(expr.args)), r"\quad \text{or} \quad")

    def _print_Add(self, expr: Formula, order: object = None) -> str:
        terms = expr.args if self.in_order else expr.as_ordered_terms()
        texts = [_fenced(self._print(term), self._needs_add_brackets(term)) for term in terms]
        if not self.in_order:  # b - a, where sympy has -a + b.
            first = next((i for i, text in enumerate(texts) if text[0] != "-"), 0)
            texts.insert(0, texts.pop(first))
        return " ".join(
            [texts[0], *(text if text[0] == "-" else f"+ {text}" for text in texts[1:])]
        )

    def _print_Mul(self, expr: Formula) -> str:
        factors = list(sympy.Mul.make_args(expr))
        number = factors.pop(0) if factors[0].is_Rational else sympy.S.One
        if self.in_order:
            above, below = [abs(number)], [sympy.S.One]
        else:
            number, factors = _with_whole_roots(number, factors)
            above, below = [sympy.S(abs(number.p))], [sympy.S(number.q)]
        for factor in factors:
            if self._divides(factor):
                below.append(factor.base if factor.exp == -1 else _power(factor.base, -factor.exp))
            else:
                above.append(factor)
        above, below = (row[1:] if row[0] == 1 else row for row in (above, below))
        top = self._row(above, is_alone=bool(below)) or "1"
        return "- " * bool(number < 0) + (
            rf"\frac{{{top}}}{{{self._row(below)}}}" if below else top
        )

    def _divides(self, factor: Formula) -> bool:
        is_inverse = factor.is_Pow and factor.exp.is_Rational and factor.exp < 0
        return bool(is_inverse and (factor.exp == -1 or not self.in_order))

    def _row(self, factors: list[Formula], is_alone: bool = True) -> str:
        """Factors side by side. One that is alone above or below a line needs no brackets."""
        if len(factors) == 1 and is_alone:
            return str(self._print(factors[0]))
        row = ""
        for count, factor in enumerate(factors, 1):
            text = self._print(factor)
            is_open = self._needs_mul_brackets(factor, first=True, last=count == len(factors))
            text = _fenced(text, is_open or text[0] == "-")
            is_numeral = re.match(r"\d|\\frac\{\d+\}\{\d+\}", text)
            row += (r" \cdot " if is_numeral else " ") * bool(row) + text
        return row

    def _print_Pow(self, expr: Formula) -> Any:
        """A fraction in an exponent stays on one line, where it can be read."""
        if self._divides(expr):
            return self._print_Mul(expr)
        if expr.exp.is_Rational and expr.exp != HALF:
            expr = _power(expr.base, sympy.Symbol(str(expr.exp)))
        return super()._print_Pow(expr)


def _fenced(text: str, is_needed: bool) -> str:
    return rf"\left({text}\right)" if is_needed else text


def _power(base: Formula, exponent: Formula) -> Formula:
    return sympy.Pow(base, exponent, evaluate=False)


def _with_whole_roots(number: Formula, factors: list[Formula]) -> tuple[Formula, list[Formula]]:
    """A product in print order. sympy makes 1/√(2πn) into √2/(2·√π·√n), and this undoes that."""
    roots: dict[Formula, list[Formula]] = {HALF: [], -HALF: []}
    others = []
    for factor in factors:
        if not (factor.is_Pow and factor.exp in roots and factor.base.is_nonnegative):
            others.append(factor)
        elif (
            factor.exp > 0 and factor.base.is_Integer and factor.base and not number.q % factor.base
        ):
            number *= factor.base
            roots[-HALF].append(factor.base)
        else:
            roots[factor.exp].append(factor.base)
    others.sort(key=lambda factor: (not isinstance(factor, Unspecified), factor.sort_key()))
    for exponent, bases in roots.items():
        if bases:  # 2√3·x, but x·√(3n).
            place = 0 if all(base.is_Integer for base in bases) else len(others)
            others.insert(place, _power(sympy.Mul(*bases, evaluate=False), exponent))
    return number, others


@without_quadrature()
def tex(formula: Formula, in_order: bool = False) -> str:
    r"""The formula in TeX. `in_order` is for one that was built unevaluated, as it was written.

    >>> print(tex(sympy.log(sympy.Symbol(r"\phi_0(x)")) ** sympy.Rational(5, 4)))
    \left(\log{\left(\phi_0(x) \right)}\right)^{5/4}
    >>> print(tex(1 / sympy.sqrt(2 * sympy.pi * sympy.Symbol("n", positive=True))))
    \frac{1}{\sqrt{2 \pi n}}
    >>> print(tex(2 * sympy.sqrt(3) * sympy.Symbol("x")))
    2 \sqrt{3} x
    """
    return str(_Printer(in_order).doprint(formula))
