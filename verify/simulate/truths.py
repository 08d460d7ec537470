"""A regression function on [0, 1], read from a formula in x."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import sympy
from sympy.parsing import sympy_parser as parser

from riskbounds.estimators.core.errors import InputError
from riskbounds.verify.engine.moments import Array

Truth = str | Callable[[Array], Array]

_X = sympy.Symbol("x", real=True)
_FUNCTIONS = "Abs Max Min Piecewise sqrt exp log sin cos tan sinh cosh tanh atan sign floor"
_NAMES = {name: getattr(sympy, name) for name in _FUNCTIONS.split()}
_NAMES |= {"abs": sympy.Abs, "max": sympy.Max, "min": sympy.Min, "ln": sympy.log}
_NAMES |= {"x": _X, "pi": sympy.pi, "e": sympy.E, "E": sympy.E, "True": sympy.true}
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?P<name>[^\W\d]\w*|[^\s+\-*/^(),<>=])")
_TYPED = str.maketrans({"−": "-", "×": "*", "·": "*", "π": " pi ", "²": "^2", "³": "^3"})


@cache
def _compiled(text: str) -> Callable[[Array], Array]:
    source = re.sub(r"\|([^|]+)\|", r"abs(\1)", text.translate(_TYPED))
    source = re.sub(r"\b(np|numpy|math)\.", "", source).strip()
    for token in _TOKEN.finditer(source):
        if token["name"] and token["name"] not in _NAMES:
            raise InputError(
                f"the truth must be a formula in x, but {text!r} holds {token['name']!r}. "
                f"It may use {', '.join(sorted({n.lower() for n in _NAMES} - {'true'}))}."
            )
    steps = (*parser.standard_transformations, parser.convert_xor, parser.implicit_multiplication)
    try:
        # Numbers are read as floats, so that a tower of powers overflows and does not hang.
        numbers = {"Integer": lambda k: sympy.Float(k, 17), "Float": lambda v: sympy.Float(v, 17)}
        expr = parser.parse_expr(source, dict(_NAMES), steps, numbers)
        if not isinstance(expr, sympy.Expr):
            raise TypeError("it has no numerical value")
        function: Callable[[Array], Array] = sympy.lambdify(_X, expr, "numpy")
    except Exception as error:
        raise InputError(
            f"the truth must be a formula in x, such as 'x**2', but {text!r} does not parse."
        ) from error
    return function


def name_of(truth: Truth) -> str:
    return truth if isinstance(truth, str) else getattr(truth, "__name__", repr(truth))


def evaluate(truth: Truth, x: Array) -> Array:
    """The truth at x; NaN where it is not a real number."""
    function = _compiled(truth) if isinstance(truth, str) else truth
    with np.errstate(all="ignore"):
        values = np.broadcast_to(function(x), x.shape)
    return np.where(np.isreal(values), values.real, np.nan).astype(float)
