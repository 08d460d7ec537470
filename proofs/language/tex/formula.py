"""One formula in TeX: as the links that it claims, or as a sympy statement."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy

from riskbounds.estimators.core.errors import InputError
from riskbounds.proofs.language import typesetting
from riskbounds.proofs.language.formulas import Formula, Hidden
from riskbounds.proofs.language.tex.hypotheses import Scope, listed
from riskbounds.proofs.language.tex.layout import Row, laid_out, spelled, split
from riskbounds.proofs.language.tex.names import Names
from riskbounds.proofs.language.tex.readings import fresh
from riskbounds.proofs.language.tex.relations import Link, all_of, links, said
from riskbounds.proofs.language.tex.terms import Reader, is_known, unknown_sign
from riskbounds.proofs.language.tex.tidying import AND, CONDITION, GAP, RELATIONS, statements
from riskbounds.proofs.language.tex.tokens import Text, Token, Unreadable, texts, tokens

_HARMLESS = {AND, GAP} | texts(r"| \| \infty \dots \nabla \partial \pm \mp \circ \otimes \cup \cap")


def _with_plain_condition(row: Row) -> Row:
    """The row with '(x > 0)' or 'n \\to \\infty' after a gap, at its end, marked as a condition."""
    parts, gaps = split(row, {",", GAP})
    last = parts[-1]
    is_bracket = len(last) == 1 and last[0].head == "(" and links(last[0].arguments[0])
    is_limit = len(last) == 3 and last[1].head == r"\to" and not last[0].scripted
    if not (gaps and (is_bracket or is_limit)) or split(row, {CONDITION})[1]:
        return row
    condition = last[0].arguments[0] if is_bracket else last
    return (*row[: -len(last) - 1], gaps[-1]._replace(head=CONDITION), *condition)


def _check_connectives(body: Row) -> None:
    """An unknown sign may be an 'implies' or a 'modulo', which bears on every link."""
    for side in split(body, RELATIONS)[0]:
        for item in side if len(side) > 1 else ():
            if item.head == ":" or not (is_known(item) or item.head in _HARMLESS):
                raise unknown_sign(item)


def claimed(written: list[Token], scope: Scope) -> Iterator[tuple[Link, Scope]]:
    """Each link of the formula, under the conditions that follow it. Raises Unreadable."""
    rows = (_with_plain_condition(laid_out(statement)) for statement in statements(written))
    found = [split(row, {CONDITION})[0] for row in rows]
    # A condition after the last statement may be meant for all of them.
    if len(found) > 1 and found[-1][1:] and not all(parts[1:] for parts in found):
        raise Unreadable(written[-1], "it is unclear which lines the last condition is for.")
    for body, *conditions in found:
        _check_connectives(body)
        inner = scope
        for condition in conditions:
            inner = inner.given(condition)
        while body and body[-1].head in (",", ";"):
            body = body[:-1]
        for chain in split(body, {AND})[0]:
            chain = chain[:-1] if spelled(*chain[-1:]) == "," else chain
            if not (own := links(chain)):
                at = chain[0].at if chain else written[0]
                raise Unreadable(
                    at, f"{spelled(*chain) or 'this'} is no relation, so it claims nothing."
                )
            if gaps := split(chain, {",", ";", GAP})[1]:
                reason = (
                    "parts two things. If the second is a condition, put \\text{for} before it."
                )
                raise Unreadable(gaps[0].at, f"a comma, a \\quad or an & {reason}")
            yield from ((link, inner) for link in own)


def typed(source: str) -> list[Token]:
    """The tokens of a formula that stands alone, with or without dollars or the like around it."""
    found = [token for token in tokens(Text(source)) if token.text[0] != "%"]
    if len(found) > 2 and found[0].text in ("$", "$$", r"\(", r"\["):
        found = found[1:-1] if found[-1].text in ("$", "$$", r"\)", r"\]") else found
    if control := re.search("[\a\b\f\v\r](?=[a-z])|\t(?=ext|heta|au|imes|ilde|frac)", source):
        raise InputError(f"{source!r} holds {control[0]!r}. Write it as a raw string, r'...'.")
    if not found:
        raise InputError("a formula must not be empty.")
    return found


def _row(source: str) -> Row:
    found = [laid_out(statement) for statement in statements(typed(source))]
    if len(found) > 1 or split(found[0], {CONDITION})[1]:
        raise Unreadable(found[-1][0].at, "tex takes one statement. Put hypotheses in given.")
    return found[0]


def _by_spelling(symbols: Sequence[Formula], source: str) -> dict[str, Formula]:
    found = {}
    for symbol in symbols:
        if not isinstance(symbol, sympy.Symbol):
            raise InputError(f"symbols must hold symbols, but holds {symbol!r}.")
        shown = typesetting.tex(symbol)
        if re.fullmatch("[a-zA-Z]{2,}", shown):
            if re.search(rf"(?<![\\{{a-zA-Z]){shown}", source):
                raise InputError(
                    f"{shown} is a product of letters in TeX. Write \\mathrm{{{shown}}}."
                )
            shown = rf"\mathrm{{{shown}}}"
        with suppress(InputError):  # A name that is no TeX cannot be in the formula.
            found[spelled(*_row(shown))] = symbol
    return found


def read(source: str, symbols: Sequence[Formula]) -> Formula:
    """The expression or the statement that the source spells."""
    reader = Reader(Names(_by_spelling(symbols, source)))
    try:
        row = _row(source)
        if not links(row):
            return reader.value(row, typed(source)[0])
        name = fresh("C", reader.names.mentioned(row) | set(reader.names.numbers))
        parts = (
            said(link, reader, lambda on: Hidden(name, on, positive=True)) for link in listed(row)
        )
        return all_of([relation for part in parts for relation in part])
    except Unreadable as error:
        raise error.quoted() from None
