"""How far a function such as log, or an operator such as E, reaches into what follows it."""

from typing import TYPE_CHECKING

import sympy

from riskbounds.proofs.language.formulas import Formula
from riskbounds.proofs.language.tex.building import ratio
from riskbounds.proofs.language.tex.layout import Item, Row, spelled, split
from riskbounds.proofs.language.tex.names import (
    BRACKETS,
    FUNCTIONS,
    TIMES,
    is_function,
    word,
)
from riskbounds.proofs.language.tex.tokens import Unreadable, ambiguous

if TYPE_CHECKING:
    from riskbounds.proofs.language.tex.terms import Reader


def check_shown(item: Item, row: Row, alone: bool = False) -> None:
    """Braces do not show in print, so they may not group a sum; if `alone`, nor a product."""
    inside = item.arguments[0] if item.head == "{" else ()
    is_sum = any(part.head in ("+", "-", r"\wedge", r"\vee") for part in inside)
    is_one = len(inside) < 2 or (len(inside) == 2 and is_function(inside[0]) and not item.sup)
    if is_sum or (alone and not is_one):
        readings = f"({spelled(*inside)})", f"{spelled(*inside)} with no brackets, as it prints"
        raise ambiguous(item.at, spelled(*row), *readings, "Braces do not show: use brackets.")


def operator(row: Row, reader: "Reader") -> tuple[Formula, Row]:
    """An unknown term. It ends with its bracket, or else with the term, as E(X - m)(Y - n) does."""
    following = row[1].head if row[1:] else "/"
    end = 2 if following in BRACKETS else 1 if following in ("/", *TIMES) else len(row)
    if following == "(" and spelled(row[0].bare).endswith("{E}"):
        end = len(row)
    return reader.unknown(*row[:end]), row[end:]


def _extreme(item: Item, row: Row, reader: "Reader") -> tuple[Formula, Row]:
    first = row[0]
    parts = split(first.arguments[0], {","})[0] if first.head in BRACKETS else []
    if len(parts) < 2 or first.sub or any(sign in spelled(first) for sign in (r"\dots", ":")):
        return reader.unknown(item, *row), ()
    value = FUNCTIONS[word(item)](*(reader.value(p, first.at) for p in parts), evaluate=False)
    return reader.raised(reader.raised(value, first), item), row[1:]


def applied(item: Item, row: Row, reader: "Reader") -> tuple[Formula, Row]:
    """A function of the start of the row, and what is left of the row."""
    function, name = FUNCTIONS[word(item)], spelled(item)
    if not row:
        raise Unreadable(item.at, f"{name} has no argument.")
    if spelled(*item.sup).startswith("-"):
        raise ambiguous(item.at, name, "an inverse function", "a reciprocal")
    is_repeated = spelled(*item.sup).startswith("(")
    if item.primes or is_repeated or (item.sub and function is not sympy.log):
        raise Unreadable(item.at, f"{name} is not something that the reader knows.")
    if function in (sympy.Min, sympy.Max):
        return _extreme(item, row, reader)
    first = row[0]
    if first.head in BRACKETS and (first.scripted or spelled(*row[1:2]) == "!"):
        inner = spelled(first.bare)
        mark = spelled(first).removeprefix(inner) or "!"
        readings = f"({name}{inner}){mark}", f"{name}({inner}{mark})"
        raise ambiguous(item.at, f"{name}{inner}{mark}", *readings)
    check_shown(first, (item, *row))
    argument, rest = reader.operand(row)
    is_whole = first.head in BRACKETS
    if rest and not (is_whole or rest[0].head in TIMES or is_function(rest[0])):
        short = f"({spelled(item, *row[: -len(rest)])}){spelled(*rest)}"
        raise ambiguous(item.at, spelled(item, *row), short, f"{name}({spelled(*row)})")
    value = function(argument, evaluate=False)
    if item.sub:
        value = ratio(value, sympy.log(reader.value(item.sub, item.at), evaluate=False))
    return reader.raised(value, item), rest
