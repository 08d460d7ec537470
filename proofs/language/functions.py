"""The smooth functions of one variable that a statement may hold, with their real domains."""

from typing import Any, NamedTuple

import sympy


class Function(NamedTuple):
    """Its name in Arb, and in NumPy or SciPy. It is real and analytic between `low` and `high`.

    With `closed` it has a value at those ends too. With `poles`, it also has values that this range
    does not tell of, and points with none.
    """

    ball: str
    floats: str
    low: int | None = None
    high: int | None = None
    closed: bool = False
    poles: bool = False


FUNCTIONS: dict[Any, Function] = {
    sympy.exp: Function("exp", "exp"),
    sympy.log: Function("log", "log", low=0),
    sympy.sin: Function("sin", "sin"),
    sympy.cos: Function("cos", "cos"),
    sympy.asin: Function("asin", "arcsin", -1, 1, closed=True),
    sympy.acos: Function("acos", "arccos", -1, 1, closed=True),
    sympy.atan: Function("atan", "arctan"),
    sympy.sinh: Function("sinh", "sinh"),
    sympy.cosh: Function("cosh", "cosh"),
    sympy.tanh: Function("tanh", "tanh"),
    sympy.asinh: Function("asinh", "arcsinh"),
    sympy.acosh: Function("acosh", "arccosh", low=1, closed=True),
    sympy.atanh: Function("atanh", "arctanh", -1, 1),
    sympy.erf: Function("erf", "erf"),
    sympy.erfc: Function("erfc", "erfc"),
    sympy.erfinv: Function("erfinv", "erfinv", -1, 1),
    sympy.gamma: Function("gamma", "gamma", low=0, poles=True),
    sympy.loggamma: Function("lgamma", "gammaln", low=0),
    sympy.zeta: Function("zeta", "zeta", low=1, poles=True),
    sympy.LambertW: Function("lambertw", "lambertw", low=0, closed=True, poles=True),
}

# These mean what they are in terms of the others.
SPELLED_OUT: dict[Any, Any] = {
    sympy.tan: lambda u: _ratio(sympy.sin(u), sympy.cos(u)),
    sympy.cot: lambda u: _ratio(sympy.cos(u), sympy.sin(u)),
    sympy.sec: lambda u: _ratio(sympy.S.One, sympy.cos(u)),
    sympy.csc: lambda u: _ratio(sympy.S.One, sympy.sin(u)),
    sympy.coth: lambda u: _ratio(sympy.cosh(u), sympy.sinh(u)),
    sympy.sech: lambda u: _ratio(sympy.S.One, sympy.cosh(u)),
    sympy.KroneckerDelta: lambda a, b: sympy.Piecewise(
        (1, sympy.Eq(a, b, evaluate=False)), (0, True), evaluate=False
    ),
    sympy.factorial: lambda u: sympy.gamma(u + 1, evaluate=False),
    sympy.beta: lambda a, b: _ratio(sympy.gamma(a) * sympy.gamma(b), sympy.gamma(a + b)),
}


def _ratio(top: Any, bottom: Any) -> Any:
    return sympy.Mul(top, sympy.Pow(bottom, -1, evaluate=False), evaluate=False)


def spelled_out(expr: Any) -> Any:
    """The same value by the functions of the table, if the outermost one is not among them."""
    if expr.func is sympy.log and len(expr.args) == 2:
        return _ratio(*(sympy.log(arg, evaluate=False) for arg in expr.args))
    return SPELLED_OUT[expr.func](*expr.args) if expr.func in SPELLED_OUT else expr
