"""A chain of relations as its links, and what each link says."""

from collections.abc import Callable
from typing import NamedTuple

import sympy

from riskbounds.proofs.language.formulas import Formula, eq, ge, gt, le, lt, ne
from riskbounds.proofs.language.tex.binders import limit
from riskbounds.proofs.language.tex.building import minus, product, size, total
from riskbounds.proofs.language.tex.layout import Item, Row, spelled, split
from riskbounds.proofs.language.tex.terms import Reader
from riskbounds.proofs.language.tex.tidying import ORDERS, RELATIONS
from riskbounds.proofs.language.tex.tokens import Unreadable, ambiguous

_COMPARE = {"=": eq, "<": lt, ">": gt, r"\le": le, r"\ge": ge, r"\ne": ne}
_SETS = {
    r"\mathbb{R}": (False, None),
    r"\mathbb{R}_{>0}": (False, (gt, 0)),
    r"\mathbb{R}_{++}": (False, (gt, 0)),
    r"\mathbb{R}_{\ge0}": (False, (ge, 0)),
    r"\mathbb{Z}": (True, None),
    **dict.fromkeys([r"\mathbb{N}_{0}", r"\mathbb{Z}_{\ge0}"], (True, (ge, 0))),
    **dict.fromkeys([r"\mathbb{N}", r"\mathbb{N}^{*}", r"\mathbb{Z}_{>0}"], (True, (ge, 1))),
    **dict.fromkeys([r"\mathbb{N}_{+}", r"\mathbb{N}^{+}", r"\mathbb{Z}_{\ge1}"], (True, (ge, 1))),
}

Constant = Callable[[list[Formula]], Formula]
"""Gives the constant that an order relation hides, from the symbols on which it may depend."""


class Link(NamedTuple):
    """Two neighbouring sides of a chain, with the sign between them."""

    left: Row
    sign: Item
    right: Row

    @property
    def row(self) -> Row:
        return (*self.left, self.sign, *self.right)


def links(row: Row) -> list[Link]:
    sides, signs = split(row, RELATIONS)
    return [Link(*link) for link in zip(sides, signs, sides[1:], strict=False)]


def all_of(relations: list[Formula]) -> Formula:
    return relations[0] if len(relations) == 1 else sympy.And(*relations)


def is_whole(value: Formula) -> Formula:
    return eq(sympy.floor(value, evaluate=False), value)


def _member(link: Link, reader: Reader) -> list[Formula]:
    value, written = reader.value(link.left, link.sign.at), spelled(*link.right)
    if written in _SETS:
        whole, least = _SETS[written]
        return [is_whole(value)] * whole + ([least[0](value, least[1])] if least else [])
    if written[:10] in (r"\mathbb{R}", r"\mathbb{Z}") and written[10:] in ("_{+}", "^{+}"):
        readings = (f"{written[:10]}_{{{sign} 0}}" for sign in (">", r"\ge"))
        raise ambiguous(link.sign.at, written, *readings)
    item = link.right[0] if len(link.right) == 1 else link.sign
    parts = split(item.arguments[0], {","})[0] if item.close and not item.scripted else []
    if item.head in ("(", "[") and item.close in (")", "]") and len(parts) == 2:
        low, high = (limit(part, item, reader) for part in parts)
        sides = [(gt if item.head == "(" else ge)(value, low)] * (low is not -sympy.oo)
        return sides + [(lt if item.close == ")" else le)(value, high)] * (high is not sympy.oo)
    if item.head == "[" and item.close == "]" and len(parts) == 1:
        return [is_whole(value), ge(value, 1), le(value, reader.value(parts[0], item.at))]
    typed = [spelled(*part) for part in parts]
    if item.head == r"\{" and parts and r"\dots" not in typed:
        return [sympy.Or(*(eq(value, reader.value(part, item.at)) for part in parts))]
    if item.head == r"\{" and r"\dots" in typed[1:3] and typed[0].isdigit():
        dots, first = typed.index(r"\dots"), int(typed[0])
        if typed[1:dots] in ([], [str(first + 1)]) and len(parts) <= dots + 2:
            last = [le(value, reader.value(part, item.at)) for part in parts[dots + 1 :]]
            return [is_whole(value), ge(value, first), *last]
    raise Unreadable(link.sign.at, f"{written} is not a set that the reader knows.")


def dependence(item: Item, reader: Reader) -> list[Formula]:
    """The symbols that a subscript lists."""
    parts = split(item.sub, {","})[0] if item.sub else []
    return sorted({s for part in parts for s in reader.value(part, item.at).free_symbols}, key=str)


def _without_orders(
    row: Row, at: Item, reader: Reader
) -> tuple[Formula, list[tuple[Item, Formula]]]:
    """The value of a side without its terms O(...), and each of those with its size."""

    def is_order(item: Item) -> bool:
        return spelled(item.bare) in ("O", r"\mathcal{O}") and not reader.is_number(spelled(item))

    terms, signs = split(row, {"+", "-"})
    kept: list[Item] = []
    orders = []
    for sign, term in zip([None, *signs], terms, strict=True):
        if not (
            len(term) == 2 and is_order(term[0]) and term[1].head == "(" and not term[1].scripted
        ):
            kept += [sign, *term] if sign else term
            continue
        if (index := spelled(*term[0].sub)) in ("p", "P", r"\mathbb{P}") and not reader.is_number(
            index
        ):
            readings = "an order in probability", f"a constant that depends on {index}"
            raise ambiguous(term[0].at, spelled(term[0]), *readings, "Declare it for the second.")
        orders.append((term[0], _size(reader.value(term[1].arguments[0], term[1].at))))
    return reader.value(tuple(kept), at.at) if kept or not orders else sympy.S.Zero, orders


def _size(value: Formula) -> Formula:
    return value if value.is_nonnegative else size(value)


def said(link: Link, reader: Reader, constant: Constant) -> list[Formula]:
    """The relations that the link asserts."""
    sign = link.sign
    if sign.head not in (*_COMPARE, *ORDERS, r"\in") or (sign.head not in ORDERS and sign.scripted):
        remedy = " Define a name with let." * (sign.head == ":=")
        raise Unreadable(sign.at, f"{spelled(sign)} has no exact meaning to check.{remedy}")
    if sign.head == r"\in":
        return _member(link, reader)
    left, hidden = _without_orders(link.left, sign, reader)
    right, slack = _without_orders(link.right, sign, reader)
    if not (hidden or slack):
        if sign.head in _COMPARE:
            return [_COMPARE[sign.head](left, right)]
        factor = constant(dependence(sign, reader))
        pairs = [(left, right)] * (sign.head != r"\gtrsim")
        pairs += [(right, left)] * (sign.head != r"\lesssim")
        return [le(small, product(factor, large)) for small, large in pairs]
    if not slack or sign.head not in (("=",) if hidden else ("=", r"\le", r"\ge")):
        reason = "O(...) may stand on the right of =, \\le or \\ge, or on both sides of =."
        raise Unreadable(sign.at, reason)
    symbols = [s for item, _ in slack for s in dependence(item, reader)]
    for item, _ in hidden:
        if set(dependence(item, reader)) - set(symbols):
            raise Unreadable(
                item.at, f"the constant of {spelled(item)} may depend on more than the next."
            )
    room = product(constant(symbols), total(*(value for _, value in slack)))
    if sign.head != "=":
        small, large = (left, right) if sign.head == r"\le" else (right, left)
        return [le(small, room if large == 0 else total(large, room))]
    gap = left if right == 0 else total(left, minus(right))
    return [le(total(*[_size(gap)] * (gap != 0), *(value for _, value in hidden)), room)]
