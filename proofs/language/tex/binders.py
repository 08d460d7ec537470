"""Sums, products and integrals. One whose range or terms are not explicit is an unknown term."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy

from riskbounds.proofs.language.formulas import Formula
from riskbounds.proofs.language.tex.building import total
from riskbounds.proofs.language.tex.layout import Item, Row, everything_in, spelled, split
from riskbounds.proofs.language.tex.names import TIMES, Varies, is_binder, is_letter, word
from riskbounds.proofs.language.tex.tidying import OPERATORS, RELATIONS
from riskbounds.proofs.language.tex.tokens import Unreadable, unclear_reach

if TYPE_CHECKING:
    from riskbounds.proofs.language.tex.terms import Reader

_MEASURE = re.compile(r"[A-Z]|\\(mu|nu|pi|Pi|Phi|math[a-z]+\{[A-Z]\})")


def _is_differential(row: Row) -> bool:
    """Whether the row starts with a d and a variable."""
    is_d = spelled(*row[:1]) in ("d", r"\mathrm{d}")
    return is_d and len(row) > 1 and is_letter(row[1]) and not row[1].sup


def with_whole_integrals(row: Row) -> Row:
    """The row with each integrand in one piece, directly before its differential."""
    found: list[Item] = []
    starts: list[int] = []
    left = list(row)
    while left:
        item = left.pop(0)
        top = item.arguments[0] if item.head == r"\frac" and not item.scripted else ()
        if starts and _is_differential(top[-2:]):
            one = (Item("1", item.at),)
            left[:0] = top[-2:]
            item = item._replace(arguments=(top[:-2] or one, item.arguments[1]))
        elif starts and _is_differential((item, *left[:1])):
            body = tuple(found[starts[-1] :])
            if split(body, OPERATORS - {"/", *TIMES})[1]:
                found[starts[-1] :] = [Item("(", body[0].at, (body,), ")")]
            starts.pop()
        found.append(item)
        starts += [len(found)] * (word(item) == "int")
    return tuple(found)


def _indices(binder: Item, term: Row) -> set[str]:
    """The variables that its subscript binds; without one, those in the term's subscripts."""
    others = tuple(index for item in everything_in(term) for index in item.sub)
    parts, _ = split(binder.sub or others, RELATIONS)
    chosen = () if word(binder) == "int" else parts[len(parts) == 3]
    return {spelled(item) for item in chosen if is_letter(item)}


def check_reach(terms: list[Row], reader: "Reader") -> None:
    """A sum runs over one term, so its index may not turn up in a later one."""
    ended: dict[str, Item] = {}
    for term in terms:
        if ended:
            own = (_indices(item, term) for item in everything_in(term) if is_binder(item))
            for index in sorted((ended.keys() & reader.names.mentioned(term)).difference(*own)):
                raise unclear_reach(ended[index].at, spelled(ended[index]), spelled(*term))
        ended |= {index: item for item in term if is_binder(item) for index in _indices(item, term)}


def limit(row: Row, item: Item, reader: "Reader") -> Formula:
    """The end of a range, which may be infinite."""
    infinite = {r"\infty": sympy.oo, r"+\infty": sympy.oo, r"-\infty": -sympy.oo}
    return infinite.get(spelled(*row)) or reader.value(row, item.at)


def _range(item: Item, reader: "Reader") -> tuple[Row, Formula, Formula] | None:
    parts, signs = split(item.sub, RELATIONS)
    heads, index = [sign.head for sign in signs], parts[len(parts) == 3]
    if len(index) != 1 or not is_letter(index[0]) or split(item.sub, {",", ":"})[1]:
        return None
    if heads == ["="] and item.sup:
        return index, limit(parts[1], item, reader), limit(item.sup, item, reader)
    if item.sup:
        return None
    if heads in ([r"\ge"], [">"]) and not reader.is_number(spelled(*index)):
        ends, strict = [limit(parts[1], item, reader), sympy.oo], [heads == [">"], False]
    elif len(heads) == 2 and set(heads) <= {r"\le", "<"}:
        ends, strict = [limit(p, item, reader) for p in parts[::2]], [h == "<" for h in heads]
    else:
        return None
    return index, _whole(ends[0], 1, strict[0]), _whole(ends[1], -1, strict[1])


def _whole(end: Formula, inward: int, strict: bool) -> Formula:
    """The first whole number on the inner side of a range's end."""
    if end.is_infinite:
        return end
    rounded = sympy.floor if (inward > 0) == strict else sympy.ceiling
    whole = end if end.is_integer else rounded(end, evaluate=False)
    return total(whole, inward) if strict else whole


def _series(row: Row, reader: "Reader") -> tuple[Formula, Row] | None:
    item, body = row[0], row[1:]
    if not (found := _range(item, reader)):
        return None
    name, variable = spelled(*found[0]), sympy.Dummy(spelled(*found[0]), real=True)
    term = reader.binding({name: variable}).product(body, item.at)
    if word(item) == "sum":
        return sympy.Sum(term, (variable, *found[1:])), ()
    if term.is_Mul and len(body) > 1 and not term.args[-1].has(variable):
        raise unclear_reach(item.at, spelled(item), "its last factor")
    return sympy.Product(term, (variable, *found[1:])), ()


def _integral(row: Row, reader: "Reader") -> tuple[Formula, Row] | None:
    item, depth = row[0], 0
    for end in range(len(row)):
        depth += (word(row[end]) == "int") - _is_differential(row[end:])
        if not depth:
            break
    if depth or not (item.sub and item.sup) or spelled(*row[end + 2 :]).startswith("("):
        return None
    body, name, rest = row[1:end], spelled(row[end + 1]), row[end + 2 :]
    if {name, "d"} & reader.names.mentioned(rest) and not any(word(x) == "int" for x in rest):
        raise unclear_reach(item.at, spelled(item), spelled(*rest))
    letters = {spelled(x.bare) for x in everything_in(body) if is_letter(x)}
    is_absent = name not in reader.names.mentioned(body)
    if is_absent and not all(map(reader.is_number, letters)):
        return None  # As in the integral of f dF, where the letters are functions.
    if _MEASURE.fullmatch(spelled(row[end + 1].bare)) and (is_absent or row[end + 1].sub):
        return None  # As in dP or dW_s, which are no lengths.
    variable = sympy.Dummy(name, real=True)
    body = body[:-1] if body and body[-1].head in TIMES else body
    integrand = reader.binding({name: variable}).product(body, item.at) if body else sympy.S.One
    ends = (limit(part, item, reader) for part in (item.sub, item.sup))
    return sympy.Integral(integrand, (variable, *ends)), rest


def read(row: Row, reader: "Reader") -> tuple[Formula, Row]:
    """The value of the binder that starts the row, and what is left of the row."""
    if len(row) == 1:
        raise Unreadable(row[0].at, f"nothing follows {spelled(*row)}.")
    explicit = {"sum": _series, "prod": _series, "int": _integral}.get(word(row[0]))
    with suppress(Varies):
        if explicit and (found := explicit(row, reader)):
            return found
    return reader.unknown(*row), ()
