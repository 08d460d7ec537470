"""Formulas as TeX."""

from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter

from riskbounds.proofs.language.formulas import Formula


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Formula, style: str = "plain") -> Any:
        # sympy would split a name that is already TeX at its underscores.
        is_tex = set(symbol.name) & set("\\({")
        return symbol.name if is_tex else super()._print_Symbol(symbol, style)

    def _print_log(self, expr: Formula, exp: str | None = None) -> str:
        # sympy's log(x)^2 could be read as the logarithm of x^2.
        plain = str(super()._print_log(expr))
        return plain if exp is None else rf"\left({plain}\right)^{{{exp}}}"

    def _print_And(self, expr: Formula) -> Any:
        # A statistician reads a wedge as a minimum.
        return self._print_LogOp(list(sympy.ordered(expr.args)), r"\quad \text{and} \quad")

    def _print_Or(self, expr: Formula) -> Any:
        return self._print_LogOp(list(sympy.ordered(expr.args)), r"\quad \text{or} \quad")

    def _print_Pow(self, expr: Formula) -> Any:
        """A fraction in an exponent stays on one line, where it can be read."""
        exponent = expr.exp
        if (
            not (exponent.is_Rational and exponent.p > 0 and exponent.q > 1)
            or exponent == sympy.S.Half
        ):
            return super()._print_Pow(expr)
        inline = sympy.Symbol(str(exponent))
        return super()._print_Pow(sympy.Pow(expr.base, inline, evaluate=False))


def tex(formula: Formula) -> str:
    r"""The formula in TeX.

    >>> print(tex(sympy.log(sympy.Symbol(r"\phi_0(x)")) ** sympy.Rational(5, 4)))
    \left(\log{\left(\phi_0(x) \right)}\right)^{5/4}
    """
    return str(_Printer().doprint(formula))
