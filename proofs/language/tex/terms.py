"""The value of a row: its sums, products, functions and names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

import sympy

from riskbounds.proofs.language.formulas import Formula, quantity
from riskbounds.proofs.language.tex import binders, building, functions, layout, letters
from riskbounds.proofs.language.tex.building import minus, positive_part, power, product, ratio
from riskbounds.proofs.language.tex.layout import DEEPEST, FENCES, Item, Row, spelled, split
from riskbounds.proofs.language.tex.names import (
    BRACKETS,
    CONSTANTS,
    LISTING,
    TIMES,
    Names,
    Varies,
    is_binder,
    is_function,
    is_letter,
    is_list,
    is_operator,
    symbol_name,
    without_power,
)
from riskbounds.proofs.language.tex.tidying import OPERATORS
from riskbounds.proofs.language.tex.tokens import Token, Unreadable, ambiguous, unclear_reach

MOST_FACTORS = 5_000
_EXTREMES = {r"\wedge": sympy.Min, r"\vee": sympy.Max}
_FENCED = {r"\lfloor": sympy.floor, r"\lceil": sympy.ceiling, r"\lvert": sympy.Abs}
_PARTS = {r"\{": "a fractional part", "[": "an integer part"}
_DERIVATIVE = re.compile(r"\\frac\{(d|\\mathrm\{d\}).*\}\{\1.+\}")
_TRANSPOSES = (r"\top", r"\intercal", r"\mathrm{T}", r"\mathsf{T}")


def is_sign(item: Item) -> bool:
    return item.head in (*OPERATORS, "*", *LISTING) or is_function(item) or is_operator(item)


def is_known(item: Item) -> bool:
    is_term = is_letter(item) or item.is_number or bool(item.arguments)
    return is_term or is_sign(item) or item.head == "!"


def unknown_sign(item: Item) -> Unreadable:
    return Unreadable(item.at, f"{spelled(item)} is not something that the reader knows here.")


def missing(at: Token) -> Unreadable:
    return Unreadable(at, f"something is missing beside {at.text}.")


@dataclass(frozen=True)
class Reader:
    """Reads rows where these names are declared and these variables are bound."""

    names: Names
    bound: Mapping[str, Formula] = field(default_factory=dict)
    depth: int = 0
    work: Iterator[int] = field(default_factory=count)
    met: dict[Formula, str] = field(default_factory=dict)
    """The spelling of each symbol that has been read."""
    tied: frozenset[str] = frozenset()
    """The names that are unknown terms, and so not free to take any value."""

    def binding(self, values: Mapping[str, Formula]) -> "Reader":
        return replace(self, bound={**self.bound, **values})

    def deeper(self, at: Token) -> "Reader":
        if self.depth >= DEEPEST:
            raise Unreadable(at, f"a formula may nest at most {DEEPEST} deep.")
        return replace(self, depth=self.depth + 1)

    def is_number(self, name: str) -> bool:
        is_let = name in self.names.lets and not self.names.lets[name].parameters
        return is_let or name in self.bound or name in self.names.numbers or name in CONSTANTS

    def value(self, row: Row, at: Token) -> Formula:
        if not row:
            raise missing(at)
        row = binders.with_whole_integrals(layout.with_paired_bars(row, is_sign))
        terms, signs = split(row, {"+", "-", *_EXTREMES})
        for sign in filter(lambda sign: sign.scripted, signs):
            raise unknown_sign(sign)
        binders.check_reach(terms, self)
        inner = self.deeper(at)
        if any(sign.head in _EXTREMES for sign in signs):
            return inner._extreme(row, terms, signs)
        values = [inner.product(terms[0], at)] if terms[0] else []
        for sign, term in zip(signs, terms[1:], strict=True):
            value = inner.product(term, sign.at)
            if sign.head == "-":
                functions.check_shown(term[0], (sign, *term))
            values.append(minus(value) if sign.head == "-" else value)
        return building.total(*values)

    def _extreme(self, row: Row, terms: list[Row], signs: list[Item]) -> Formula:
        first = signs[0]
        for other in filter(lambda sign: sign.head != first.head, signs):
            readings = f"{first.head} taken first", f"{other.head} taken first"
            raise ambiguous(first.at, spelled(*row), *readings, "Add brackets.")
        for term, following in pairwise(terms):
            if any(is_binder(x) or is_operator(x) for x in term) and not term[-1].close:
                raise unclear_reach(first.at, spelled(*term), spelled(first, *following))
        return _EXTREMES[first.head](*(self.product(t, first.at) for t in terms), evaluate=False)

    def product(self, term: Row, at: Token) -> Formula:
        if not term:
            raise missing(at)
        if any(spelled(*item.sup) in _TRANSPOSES for item in term):
            return self.unknown(*term)
        typed = "".join(item.head if len(item.head) == 1 else " " for item in term)
        if name := re.search("log|exp|sin|cos|min|max|sqrt", typed):
            raise ambiguous(term[0].at, name[0], f"\\{name[0]}", "a product of letters")
        for item in term if len(term) > 1 else ():
            functions.check_shown(item, term)
        value, rest = self.factor(term)
        while rest:
            sign = rest[0]
            if sign.head in ("/", *TIMES) and (sign.scripted or not rest[1:]):
                raise missing(sign.at)
            if sign.head != "/":
                factor, rest = self.factor(rest[sign.head in TIMES :])
                value = product(*sympy.Mul.make_args(value), factor)
                continue
            functions.check_shown(rest[1], term, alone=True)
            top, below = spelled(*term[: -len(rest)]), rest[1:]
            factor, rest = self.operand(below)
            if rest and rest[0].head not in ("/", *TIMES):
                first = f"({top}/{spelled(*below[: -len(rest)])}){spelled(*rest)}"
                raise ambiguous(sign.at, spelled(*term), first, f"{top}/({spelled(*below)})")
            value = ratio(value, factor)
        return value

    def factor(self, row: Row) -> tuple[Formula, Row]:
        """The first factor of a row, and what is left."""
        item, rest = row[0], row[1:]
        if next(self.work) > MOST_FACTORS:
            raise Unreadable(item.at, f"a formula may have at most {MOST_FACTORS:,} factors.")
        if is_binder(item):
            return binders.read(row, self.deeper(item.at))
        if is_function(item):
            return functions.applied(item, rest, self.deeper(item.at))
        if is_letter(item) or (is_operator(item) and self.is_number(spelled(without_power(item)))):
            value, rest = letters.named(item, rest, self)
        elif is_operator(item) or item.head in layout.ACCENTS | layout.FONTS:
            return functions.operator(row, self)
        else:
            value = self._atom(item)
        if item.is_number and rest and re.fullmatch(r"\\frac\{\d+\}\{\d+\}", spelled(rest[0])):
            parts = spelled(item), spelled(rest[0])
            if not item.scripted:
                raise ambiguous(item.at, "".join(parts), "+".join(parts), r"\cdot".join(parts))
        if rest and rest[0].head == "!" and spelled(*rest[1:2]) != "!":
            return self.raised(sympy.factorial(value, evaluate=False), rest[0]), rest[1:]
        return value, rest

    def operand(self, row: Row) -> tuple[Formula, Row]:
        """The factor after a slash or a function, where a sum might end before the term does."""
        if (
            FENCES.get(row[0].head) == row[0].close
            and row[0].head in _PARTS
            and not is_list(row[0])
        ):
            row = (row[0]._replace(head="(", close=")"), *row[1:])  # Here a bracket is needed.
        value, rest = self.factor(row)
        taken = row[: len(row) - len(rest)]
        for sign in split(taken, {"/", *TIMES})[1]:
            raise unclear_reach(sign.at, spelled(*taken[: taken.index(sign)]), sign.head)
        return value, rest

    def unknown(self, *term: Item, signed: bool = True) -> Formula:
        """A term that the reader cannot look into. A `given` may have declared it a number."""
        for item in term:
            if not is_known(item) or item.head in LISTING:
                raise unknown_sign(item)
        return self.symbol(term, is_free=spelled(*term) in self.names.numbers, signed=signed)

    def symbol(self, term: Row, is_free: bool = True, signed: bool = True) -> Formula:
        if self.bound and self.bound.keys() & self.names.mentioned(term):
            raise Varies
        spelling = spelled(*term)
        # Brackets show how far a term such as a sum was taken to reach.
        is_closed = len(term) == 1 or (len(term) == 2 and term[1].head in BRACKETS)
        name = symbol_name(spelling) if is_closed else f"[{spelling}]"
        symbol = self.names.numbers.get(spelling)
        if symbol is None and is_free and spelling not in self.tied:
            symbol = sympy.Symbol(name, **{"real" if signed else "nonnegative": True})
        elif symbol is None:
            symbol = quantity(name, signed=signed)
        self.met[symbol] = spelling
        return symbol

    def raised(self, base: Formula, item: Item) -> Formula:
        return power(base, self.value(item.sup, item.at)) if item.sup else base

    def _atom(self, item: Item) -> Formula:
        inside = item.arguments[0] if item.arguments else ()
        if item.close and item.head != "{" and FENCES[item.head] != item.close:
            raise Unreadable(item.at, f"{item.head} is closed by {item.close}.")
        if item.head == r"\lVert":
            return self.raised(self.unknown(without_power(item), signed=False), item)
        base = letters.without_sign(item, "+")
        if item.head in BRACKETS and base and not (base.sub or base.primes):
            return self.raised(positive_part(self.value(inside, item.at)), base)
        is_marked = item.sub or item.primes or without_power(item).sup
        is_set = item.close and item.head != "{" and (is_list(item) or item.head == r"\langle")
        if is_marked or is_set:
            return self.unknown(item)
        if item.head in _PARTS and not (item.sup or split(inside, {"+", "-", *_EXTREMES})[1]):
            raise ambiguous(item.at, spelled(item), _PARTS[item.head], "a needless bracket")
        if item.sup:
            functions.check_shown(item, (item,), alone=True)
        if re.fullmatch(r"(0|[1-9]\d{0,999})(\.\d{1,999})?|\.\d{1,999}", item.head):
            return self.raised(sympy.Rational(item.head), item)
        if not item.arguments:
            raise unknown_sign(item)
        if _DERIVATIVE.fullmatch(spelled(item.bare)) and not self.is_number("d"):
            raise ambiguous(item.at, spelled(item), "a derivative", "a ratio", "Declare d.")
        values = [self.value(argument, item.at) for argument in item.arguments]
        if item.head == r"\frac":
            value = ratio(*values)
        elif item.head == r"\sqrt":
            value = power(values[-1], ratio(sympy.S.One, values[0] if values[1:] else sympy.S(2)))
        else:
            function = sympy.binomial if item.head == r"\binom" else _FENCED.get(item.head)
            value = function(*values, evaluate=False) if function else values[0]
        return self.raised(value, item)
