"""What a name stands for: a number, a definition, or a function before its bracket."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy

from riskbounds.proofs.language.formulas import Formula
from riskbounds.proofs.language.tex.building import positive_part
from riskbounds.proofs.language.tex.layout import Item, Row, everything_in, spelled, split
from riskbounds.proofs.language.tex.names import (
    BRACKETS,
    CONSTANTS,
    TIMES,
    Varies,
    is_list,
    without_power,
)
from riskbounds.proofs.language.tex.tokens import Unreadable, ambiguous

if TYPE_CHECKING:
    from riskbounds.proofs.language.tex.terms import Reader

_MAY_ACT = ("E", "P", r"\Delta")
_BOLD = (r"\mathbf", r"\boldsymbol", r"\vec")


def without_sign(item: Item, sign: str) -> Item | None:
    """The item without the sign that is its subscript or its superscript, if one is."""
    if spelled(*item.sub) == sign:
        return item._replace(sub=())
    return item._replace(sup=()) if spelled(*item.sup) == sign else None


def named(item: Item, rest: Row, reader: "Reader") -> tuple[Formula, Row]:
    """The value of a letter with its scripts, and what is left of the row."""
    name = item if reader.is_number(spelled(item)) else without_power(item)
    spelling = spelled(name)
    is_number = reader.is_number(spelling) or bool(reader.names.sequences(name))
    if rest and rest[0].head in BRACKETS:
        # A product would need no bracket in \pi(x), which is as likely a density.
        is_constant = spelling in CONSTANTS.keys() - reader.names.numbers.keys() - {*reader.bound}
        may_be_function = is_constant and len(rest[0].arguments[0]) == 1 and not rest[0].scripted
        if not is_number or is_list(rest[0]) or may_be_function:
            return _applied(item, rest[0], reader), rest[1:]
    if not is_number and spelling in _MAY_ACT and rest and rest[0].head not in ("/", *TIMES):
        readings = f"an operator {spelling}", "a product"
        remedy = f"Declare {spelling}, or write \\operatorname{{{spelling}}}."
        raise ambiguous(item.at, spelled(item, rest[0]), *readings, remedy)
    plus = without_sign(item, "+")
    if (base := plus or without_sign(item, "-")) and not (is_number and name.sub != base.sub):
        if name is item and is_number:
            return _value(item, reader), rest
        if not (plus and reader.is_number(spelled(without_power(base)))):
            part = f"a part of {spelled(base)}"
            raise ambiguous(item.at, spelled(item), "a name", part, "Declare one of the two.")
        return reader.raised(positive_part(_value(without_power(base), reader)), base), rest
    if not is_number and [part.head for part in item.sup] == ["("]:
        raise ambiguous(item.at, spelled(item), "a name", "a power", "Declare it, or its base.")
    if spelled(*item.sup) == "T" and name is not item and not reader.is_number("T"):
        raise ambiguous(
            item.at, spelled(item), "a transpose", "a power", "Declare T, or write \\top."
        )
    value = _value(name, reader)
    return (value if name is item else reader.raised(value, item)), rest


def _value(name: Item, reader: "Reader") -> Formula:
    spelling, names = spelled(name), reader.names
    if spelling in reader.bound:
        if (value := reader.bound[spelling]) is None:
            readings = "the variable of the formula that uses it", f"the {spelling} outside that"
            remedy = f"Define it as a function of {spelling}, or rename one."
            raise ambiguous(name.at, f"{spelling} in a definition", *readings, remedy)
        return value
    if spelling in names.lets and not names.lets[spelling].parameters:
        return _defined(spelling, name, {}, reader)
    if spelling in names.lets or spelling in names.functions:
        raise Unreadable(name.at, f"{spelling} is a function, and has no argument here.")
    if spelling not in names.numbers and (sequences := names.sequences(name)):
        (defined, index), *others = sequences.items()
        if others:
            raise ambiguous(name.at, spelling, f"a case of {defined}", f"of {others[0][0]}")
        return _defined(defined, name, {index: reader.value(name.sub, name.at)}, reader)
    if spelling in CONSTANTS and spelling not in names.numbers:
        return CONSTANTS[spelling]
    if spelling not in names.numbers and any(x.head in _BOLD for x in everything_in((name.bare,))):
        raise ambiguous(name.at, spelling, "a number", "a vector or matrix", "Declare a number.")
    return reader.symbol((name,))


def _defined(name: str, use: Item, values: Mapping[str, Formula], reader: "Reader") -> Formula:
    """A definition sees a variable that is bound around its use only if it can mean no other."""
    let = reader.names.lets[name]
    if name in reader.names.mentioned(let.value) - set(let.parameters):
        raise Unreadable(use.at, f"{name} is defined by itself.")
    hidden = {
        variable: None
        for variable, value in reader.bound.items()
        if variable != let.subscript
        and (variable in reader.names.numbers or not isinstance(value, sympy.Dummy))
    }
    return reader.binding({**hidden, **values}).value(let.value, use.at)


def _applied(item: Item, bracket: Item, reader: "Reader") -> Formula:
    name, parts = spelled(without_power(item)), split(bracket.arguments[0], {",", ";"})[0]
    let, is_plain = reader.names.lets.get(name), not (bracket.sub or bracket.primes)
    is_plain &= without_power(item) is item
    if let and len(parts) == len(let.parameters) and is_plain:
        values = [reader.value(part, bracket.at) for part in parts]
        with suppress(Varies):
            value = _defined(name, item, dict(zip(let.parameters, values, strict=True)), reader)
            return reader.raised(value, bracket)
    if let or name in reader.names.functions or is_list(bracket):
        return reader.raised(reader.unknown(item, without_power(bracket)), bracket)
    if name == r"\Gamma" and is_plain:
        value = sympy.gamma(reader.value(parts[0], bracket.at), evaluate=False)
        return reader.raised(value, bracket)
    raise ambiguous(
        item.at,
        spelled(item, bracket),
        f"the function {name} at {spelled(*parts[0])}",
        f"the product {spelled(item)}\\cdot{spelled(bracket)}",
        f"Declare it in a given: {name} \\in \\mathbb{{R}}, or {name} : A \\to B.",
    )
