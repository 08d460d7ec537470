"""What the signs of a formula are: letters, functions, operators, and declared names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy

from riskbounds.proofs.language.formulas import Formula
from riskbounds.proofs.language.tex.layout import ACCENTS, FONTS, Item, Row, everything_in, spelled
from riskbounds.proofs.language.tex.tidying import RELATIONS
from riskbounds.proofs.language.tex.tokens import texts

LETTERS = texts(
    r"\alpha \beta \gamma \delta \epsilon \varepsilon \zeta \eta \theta \vartheta \iota \kappa",
    r"\lambda \mu \nu \xi \pi \varpi \rho \varrho \sigma \varsigma \tau \upsilon \phi \varphi \chi",
    r"\psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Upsilon \Phi \Psi \Omega \ell",
)
CONSTANTS = {"e": sympy.E, r"\mathrm{e}": sympy.E, r"\pi": sympy.pi}
_OWN = texts("log exp sin cos tan cot sinh cosh tanh erf erfc sign")
FUNCTIONS = {name: getattr(sympy, name) for name in _OWN}
FUNCTIONS |= {"ln": sympy.log, "sgn": sympy.sign, "min": sympy.Min, "max": sympy.Max}
FUNCTIONS |= {f"arc{name}": getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan")}
BINDERS = {"sum", "prod", "int", "sup", "inf", "lim", "limsup", "liminf", "arg", "argmin", "argmax"}
BRACKETS = ("(", "[", r"\{")
TIMES = (r"\cdot", "*")
LISTING = {",", ";", ":", r"\mid", *RELATIONS}
_OPERATOR = re.compile(r"\\mathbb\{.\}|\\math(rm|bf|sf)\{[EPI1]\}|\\(Pr|det|dim|deg)")
_MARKS = {"*", r"\star", r"\dagger", r"\circ"}


class Varies(Exception):
    """An unknown term holds a bound variable, so it is not one quantity."""


class Let(NamedTuple):
    """A name's definition. It is read anew wherever the name is used.

    For a_n = 1/n, whose value holds its subscript, the `stem` is a and the `subscript` is n.
    """

    parameters: tuple[str, ...]
    value: Row
    stem: str = ""
    subscript: str = ""


@dataclass(frozen=True)
class Names:
    """What is declared, each under its spelling.

    Attributes:
        numbers: The names and terms that stand for numbers, with the symbol if one is set.
        functions: The names of functions about which nothing is known.
    """

    numbers: Mapping[str, Formula | None] = field(default_factory=dict)
    functions: frozenset[str] = frozenset()
    lets: Mapping[str, Let] = field(default_factory=dict)

    def sequences(self, item: Item) -> dict[str, str]:
        """The definitions such as a_n = 1/n of which the item may be a member, with the index."""
        stem = spelled(without_power(item)._replace(sub=())) if item.sub and self.lets else None
        return {name: let.subscript for name, let in self.lets.items() if let.stem == stem}

    def mentioned(self, row: Row) -> set[str]:
        """Every name in the row, at any depth, and in the definitions of those names."""
        found: set[str] = set()
        rows = [row]
        for part in rows:
            for item in everything_in(part):
                names = {spelled(item.bare), spelled(without_power(item))}
                names = (names | self.sequences(item).keys()) - found
                rows += [self.lets[name].value for name in names if name in self.lets]
                found |= names
        return found


def word(item: Item) -> str:
    r"""'log' for \log and for \operatorname{log}."""
    found = re.fullmatch(r"\\(?:mathrm\{(\w+)\}|(\w+))", item.head)
    return (found[1] or found[2]) if found else ""


def is_operator(item: Item) -> bool:
    """Whether it acts on what follows in a way that the reader cannot look into, as E does."""
    is_word = item.head.startswith(r"\mathrm{") and not is_function(item)
    return is_word or bool(_OPERATOR.fullmatch(spelled(item.bare)))


def is_binder(item: Item) -> bool:
    """Whether it runs over a variable, as a sum or a maximum with a subscript does."""
    return word(item) in BINDERS or (word(item) in ("min", "max") and bool(item.sub))


def is_function(item: Item) -> bool:
    return word(item) in FUNCTIONS or is_binder(item)


def is_letter(item: Item) -> bool:
    """Whether it is one letter, with any accents and in any font."""
    if item.head in ACCENTS | FONTS:
        inside = item.arguments[0]
        return len(inside) == 1 and is_letter(inside[0]) and not is_operator(item)
    return item.head in LETTERS or (item.head.isascii() and item.head.isalpha())


def is_list(bracket: Item) -> bool:
    """Whether what it holds is no number: several things, an event, or a condition."""
    heads = [item.head for item in bracket.arguments[0]]
    return bool(LISTING & set(heads) or heads.count("|") % 2 or heads.count(r"\|") % 2)


def without_power(item: Item) -> Item:
    """The item without its exponent. A mark such as a star or a word is part of the name."""
    is_word = len(item.sup) == 1 and re.fullmatch(r"\\mathrm\{(?!e\})\w+\}", spelled(*item.sup))
    is_mark = is_word or {part.head for part in item.sup} <= _MARKS
    return item if is_mark else item._replace(sup=())


def is_name(item: Item) -> bool:
    """Whether an author can declare it: a letter or a word, with no power. x^{(k)} will do."""
    is_label = re.fullmatch(r"[+-]|\((\d+|\\?[a-zA-Z]+)\)", spelled(*item.sup))
    return (is_letter(item) or is_operator(item)) and bool(without_power(item) is item or is_label)


def symbol_name(spelling: str) -> str:
    r"""sympy's name for a spelling: 'kappa_1' for \kappa_{1}. Anything harder stays TeX."""
    found = re.fullmatch(r"(\\[a-zA-Z]+|[a-zA-Z])(?:_\{(\d+|[a-zA-Z])\})?", spelling)
    if not found or (found[1][0] == "\\" and found[1] not in LETTERS):
        return spelling
    return found[1].lstrip("\\") + (f"_{found[2]}" if found[2] else "")
