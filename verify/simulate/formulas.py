"""Formulas as people type them, such as `2|x - 1/2|²`: read by a grammar, computed in floats."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
from lark import Lark, LarkError, Token, Tree

from riskbounds.estimators.core.errors import InputError

LONGEST, DEEPEST = 1000, 200
CONSTANTS = {"pi": np.pi, "e": np.e}
_UNARY = "abs sqrt exp log log2 log10 sin cos tan sinh cosh tanh atan sign floor ceil"
_SPELLINGS = {"Abs": "abs", "Max": "max", "Min": "min", "ln": "log", "√": "sqrt"}
_SPELLINGS |= {"E": "e", "π": "pi", "σ": "sigma", "≤": "<=", "≥": ">="}
_OPERATIONS: dict[str, Callable[..., Any]] = {name: getattr(np, name) for name in _UNARY.split()}
_OPERATIONS |= {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "beside": np.multiply},
    **{"div": np.divide, "pow": np.power, "neg": np.negative, "group": np.positive},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"==": np.equal, "!=": np.not_equal, "and": np.logical_and, "always": lambda: np.True_},
    "logarithm": lambda value, base: np.log(value) / np.log(base),
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
    "piecewise": lambda *parts: np.select(parts[1::2], parts[::2], np.nan),
}
FUNCTIONS = (*_UNARY.split(), "max", "min", "Piecewise")

# Many type e^-2x for exp(-2x). With a space, as in n^2 log(n), the power has plainly ended.
_OPEN_POWER = re.compile(r"(\^|\*\*)[\s+\-−]*[0-9.]++([eE][+\-−]?[0-9]+)?+[A-Za-zπσ]")

_GRAMMAR = rf"""
?start: sum
?sum: product | sum "+" product -> add | sum _MINUS product -> sub
?product: signed | product _TIMES signed -> mul | product "/" signed -> div
        | product wordy -> beside
?signed: power | _MINUS signed -> neg | "+" signed
?power: wordy | NUMBER | NUMBER exponent -> pow
?wordy: atom | atom exponent -> pow | ROOT (atom | NUMBER) -> call
?exponent: _POWER signed | RAISED
?atom: NAME | "(" sum ")" -> group | "|" sum "|" -> abs
     | UNARY "(" sum ")" -> call | UNARY "(" sum "," sum ")" -> logarithm
     | EXTREME "(" sum ("," sum)* ")" -> call
     | _PIECEWISE "(" _piece ("," _piece)* ")" -> piecewise
_piece: "(" sum "," condition ")"
?condition: _TRUE -> always | sum (RELATION sum)+ -> chain
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+\-−]?[0-9]+)?/
RAISED: /⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/
MODULE: /(np|numpy|math)\./
UNARY.2: MODULE? /({"|".join(_UNARY.split())}|Abs|ln)(?![A-Za-z0-9_])/
EXTREME.2: /[Mm](ax|in)(?![A-Za-z0-9_])/
_PIECEWISE.2: /[Pp]iecewise(?![A-Za-z0-9_])/
_TRUE.2: /True(?![A-Za-z0-9_])/
NAME: MODULE? /[A-Za-z_][A-Za-z0-9_]*|[πσ]/
RELATION: /[<>]=?|[=!]=|[≤≥]/
ROOT: "√"
_POWER.2: "**" | "^"
_TIMES: "*" | "×" | "·"
_MINUS: "-" | "−"
%ignore /\s+/
"""


class Formula(NamedTuple):
    """An operation on its arguments; or, with none, a number as typed or a name."""

    head: str
    arguments: tuple["Formula", ...] = ()

    def names(self) -> set[str]:
        """Its variables."""
        if self.arguments or self.head in (*_OPERATIONS, *CONSTANTS):
            return set().union(*(argument.names() for argument in self.arguments))
        return {self.head} if self.head.isidentifier() else set()

    def at(self, values: Mapping[str, Any]) -> Any:
        """Its value in floating point: NaN where it is not real, and infinite on overflow."""
        if self.head in _OPERATIONS:
            with np.errstate(all="ignore"):
                return _OPERATIONS[self.head](*(argument.at(values) for argument in self.arguments))
        return np.asarray({**CONSTANTS, **values}.get(self.head, self.head), dtype=float)


@cache
def read(text: str, what: str, variables: tuple[str, ...]) -> Formula:
    """The formula in these `variables`. `what` names it in an InputError.

    >>> float(read("|2|x - .5| - 1| + 010x²", "the truth", ("x",)).at({"x": 0.25}))
    1.125
    """
    start = f"{what} must be a formula in {', '.join(variables)}"
    if len(text) > LONGEST:
        raise InputError(f"{start} of at most {LONGEST:,} characters, but has {len(text):,}.")
    try:
        for token in _parser().lex(text):
            if token.type == "NAME" and _word(token) not in (*variables, *CONSTANTS):
                raise InputError(
                    f"{start}, but {text!r} holds {str(token)!r}. "
                    f"It may use {', '.join([*CONSTANTS, *FUNCTIONS])}."
                )
        _, formula, doubt = _best_reading(_parser().parse(text), {})
    except (LarkError, RecursionError) as error:
        column = getattr(error, "column", 0)
        where = f" at {text[column - 1 :][:10]!r}" if column > 0 and "\n" not in text else ""
        raise InputError(f"{start}, but {text!r} does not parse{where}.") from error
    if _OPEN_POWER.search(text):
        doubt = "leaves open where an exponent ends. Add * or brackets."
    if doubt:
        raise InputError(f"{start}, but {text!r} {doubt}")
    return formula


class _Reading(NamedTuple):
    """`oddities` counts factors set right after a closing bar, as the x of |2|x − 1| − 1|."""

    oddities: int
    formula: Formula
    doubt: str = ""


def _best_reading(
    tree: Tree[Token] | Token, known: dict[int, _Reading], depth: int = 0
) -> _Reading:
    if depth > DEEPEST:  # Not Python's own limit, which other libraries change.
        raise RecursionError
    if isinstance(tree, Token):
        return _Reading(0, Formula(_word(tree)))
    if id(tree) not in known:  # Readings share their parts.
        parts = [_best_reading(child, known, depth + 1) for child in tree.children]
        if tree.data == "_ambig":
            best, second, *_ = sorted(parts, key=lambda reading: reading.oddities)
            if best.oddities == second.oddities:
                best = best._replace(doubt="has bars that pair in two ways. Write abs(...).")
        else:
            formula, doubt = _node(str(tree.data), *(part.formula for part in parts))
            odd = tree.data == "beside" and _ends_in_a_bar(formula.arguments[0])
            doubt = max(doubt, "", *(part.doubt for part in parts))
            best = _Reading(odd + sum(part.oddities for part in parts), formula, doubt)
        known[id(tree)] = best
    return known[id(tree)]


def _node(rule: str, *parts: Formula) -> tuple[Formula, str]:
    """The formula that a rule of the grammar makes of its parts, and what is wrong with it."""
    if rule == "call":
        return Formula(parts[0].head, parts[1:]), ""
    if rule == "logarithm":
        wrong = "" if parts[0].head == "log" else f"gives {parts[0].head} two arguments."
        return Formula(rule, parts[1:]), wrong
    if rule == "chain":
        links = (Formula(parts[k].head, parts[k - 1 : k + 2 : 2]) for k in range(1, len(parts), 2))
        return reduce(lambda a, b: Formula("and", (a, b)), links), ""
    if rule == "beside" and parts[0].head == "div":
        return Formula(rule, parts), "leaves open where a divisor ends. Add * or brackets."
    return Formula(rule, parts), ""


def _ends_in_a_bar(formula: Formula) -> bool:
    while formula.head in ("beside", "mul", "div", "pow", "neg"):
        formula = formula.arguments[-1]
    return formula.head == "abs"


def _word(token: Token) -> str:
    word = unicodedata.normalize("NFKC", re.sub(r"^[a-z]+\.", "", token)).replace("−", "-")
    return _SPELLINGS.get(word, word)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, lexer="basic", ambiguity="explicit")
