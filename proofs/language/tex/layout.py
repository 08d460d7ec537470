"""A formula as TeX lays it out: rows of items, each with its arguments and its scripts."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import lark

from riskbounds.proofs.language.tex.tokens import Token, Unreadable, ambiguous, texts

GRAMMAR = """
row: item*
item: (argument | fenced | root) script*
script: (SUB | SUP) argument | PRIME
argument: SIGN | GROUP row END | (ONE | ROOT) argument | TWO argument argument
fenced: OPEN row CLOSE
root: ROOT OPEN row CLOSE argument
%declare SIGN GROUP END ONE TWO ROOT OPEN CLOSE SUB SUP PRIME
"""
DEEPEST, LONGEST = 40, 5_000

ACCENTS = texts(r"\hat \tilde \bar \check \breve \dot \ddot \vec \underline")
FONTS = texts(r"\mathrm \mathbb \mathcal \mathscr \mathfrak \mathbf \mathsf \mathit \boldsymbol")
FENCES = {"(": ")", "[": "]", r"\{": r"\}", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
FENCES |= {r"\lvert": r"\rvert", r"\lVert": r"\rVert", r"\langle": r"\rangle"}
_SPACES = re.compile(r"(\\[a-zA-Z]+ (?=[a-zA-Z])|\\text\{.*?\})| ")
_BARS = {"|": r"\lvert", r"\|": r"\lVert"}
_KINDS = {
    **dict.fromkeys(ACCENTS | FONTS | {r"\operatorname"}, "ONE"),
    **dict.fromkeys(FENCES, "OPEN"),
    **dict.fromkeys(FENCES.values(), "CLOSE"),
    **{r"\frac": "TWO", r"\binom": "TWO", r"\sqrt": "ROOT"},
    **{"{": "GROUP", "}": "END", "_": "SUB", "^": "SUP", "'": "PRIME"},
}

Row: TypeAlias = tuple["Item", ...]


class Item(NamedTuple):
    """A sign, a number, a command with its arguments, or a fence or group around one row."""

    head: str
    at: Token
    arguments: tuple[Row, ...] = ()
    close: str = ""
    primes: int = 0
    sub: Row = ()
    sup: Row = ()

    @property
    def is_number(self) -> bool:
        return bool(re.fullmatch(r"[0-9.]+", self.head))

    @property
    def scripted(self) -> bool:
        return bool(self.primes or self.sub or self.sup)

    @property
    def bare(self) -> "Item":
        return self._replace(primes=0, sub=(), sup=())


def spelled(*row: Item) -> str:
    """TeX for the row, the same however it was typed."""
    if len(row) < 2 and not (row and (row[0].arguments or row[0].scripted)):
        return row[0].head if row else ""
    text = ""
    for item in row:
        inner = [spelled(*argument) for argument in item.arguments]
        if item.close:
            part = f"{item.head} {inner[0]}{item.close}"
        elif item.head == r"\sqrt" and len(inner) == 2:
            part = rf"\sqrt[{inner[0]}]{{{inner[1]}}}"
        else:
            part = item.head + "".join(f"{{{argument}}}" for argument in inner)
        part += "'" * item.primes
        for mark, script in ("_", item.sub), ("^", item.sup):
            part += f"{mark}{{{spelled(*script)}}}" if script else ""
        text += f" {part}"
    # A space is needed only between a command and a letter.
    return _SPACES.sub(r"\1", text)


def everything_in(row: Row) -> Iterator[Item]:
    """The items at every depth."""
    for item in row:
        yield item
        for inner in (*item.arguments, item.sub, item.sup):
            yield from everything_in(inner)


def split(row: Row, at: Collection[str]) -> tuple[list[Row], list[Item]]:
    """The parts of a row, and the signs between them."""
    cuts = [i for i, item in enumerate(row) if item.head in at]
    ends = zip([-1, *cuts], [*cuts, len(row)], strict=True)
    return [row[start + 1 : end] for start, end in ends], [row[i] for i in cuts]


def with_paired_bars(row: Row, is_sign: Callable[[Item], bool]) -> Row:
    """The row with its plain bars made fences. A bar closes if a term stands before it."""
    levels: list[list[Item]] = [[]]
    opened: list[Item] = []
    for i, item in enumerate(row):
        if item.head not in _BARS:
            levels[-1].append(item)
            continue
        after_term = bool(levels[-1]) and not is_sign(levels[-1][-1])
        if not (opened and opened[-1].head == item.head and after_term):
            run = levels[-1][-1::-1] if after_term and item.head == "|" else []
            between = next((n for n, x in enumerate(run) if is_sign(x) or x.at.text == "|"), 0)
            if between and run[between].at.text == "|":
                raise ambiguous(item.at, spelled(*row), "bars side by side", "bars within bars")
            if item.scripted:
                raise Unreadable(item.at, f"the bar in {spelled(*row[: i + 1])} closes nothing.")
            opened.append(item)
            levels.append([])
            continue
        fence, inside = _BARS[opened.pop().head], tuple(levels.pop())
        is_doubled = len(inside) == 1 and inside[0].at.text == "|" and not inside[0].scripted
        if is_doubled and inside[0].at.size == item.at.size:  # ||x|| is a norm.
            fence, inside = r"\lVert", inside[0].arguments[0]
        levels[-1].append(item._replace(head=fence, arguments=(inside,), close=FENCES[fence]))
    if opened:
        raise Unreadable(opened[-1].at, f"a bar in {spelled(*row)} has no partner.")
    return tuple(levels[0])


def _number(digits: list[Item]) -> Item:
    """Digits may be parted only into thousands."""
    written = digits[0].head + "".join(" " * d.at.spaced + d.head for d in digits[1:])
    if not re.fullmatch(r"(0|[1-9]\d*|[1-9]\d{0,2}( \d{3})+)(\.\d+)?|\.\d+|0\d+|\.", written):
        raise Unreadable(digits[0].at, f"{written} is not one number. For a product, use \\cdot.")
    return digits[-1]._replace(head=written.replace(" ", ""), at=digits[0].at)


def _check_depth(item: Item) -> Item:
    level, depth = [item], 0
    while level := [x for y in level for row in (*y.arguments, y.sub, y.sup) for x in row]:
        if (depth := depth + 1) > DEEPEST:
            raise Unreadable(item.at, f"a formula may nest at most {DEEPEST} deep.")
    return item


class _Builder(lark.Transformer[Any, Any]):
    def row(self, items: list[Item]) -> Row:
        found: list[Item] = []
        for is_number, run in groupby(items, lambda item: item.is_number and item.at.text != "{"):
            digits: list[Item] = []
            for item in run:
                digits.append(item)
                if not is_number or item.scripted:
                    found.append(_number(digits) if is_number else item)
                    digits = []
            found += [_number(digits)] if digits else []
        row = tuple(item for item in found if item.scripted or item[:3:2] != ("{", ((),)))
        for infix, command in (r"\over", r"\frac"), (r"\choose", r"\binom"):
            parts, signs = split(row, {infix})
            if len(signs) == 1:
                return (Item(command, signs[0].at, tuple(parts)),)
        return row

    def argument(self, parts: list[Any]) -> Item:
        first: Token = parts[0].value
        if first.text == "{":
            return Item("{", first, (parts[1],), "}")
        rows = tuple(map(_as_row, parts[1:]))
        is_word = first.text in FONTS and re.fullmatch("[a-zA-Z]{2,}", spelled(*rows[0]))
        if is_word or first.text == r"\operatorname":
            return _operator(first, rows[0])
        return _check_depth(Item(first.text, first, rows))

    def fenced(self, parts: list[Any]) -> Item:
        at, row = parts[0].value, parts[1]
        if len(row) == 1 and at.text == row[0].head == r"\lvert" and not row[0].scripted:
            between = at.within.source[at.end : row[0].at.start]
            if at.size == row[0].at.size and "{" not in between:  # A norm, as ||x|| is.
                return Item(r"\lVert", at, row[0].arguments, r"\rVert")
        return Item(at.text, at, (row,), parts[2].value.text)

    def root(self, parts: list[Any]) -> Item:
        if parts[1].value.text != "[":
            raise Unreadable(parts[0].value, "\\sqrt takes its argument in braces.")
        return Item(r"\sqrt", parts[0].value, (parts[2], _as_row(parts[4])))

    def script(self, parts: list[Any]) -> tuple[Token, Row]:
        mark, row = parts[0].value, _as_row(parts[1]) if parts[1:] else ()
        return mark, row

    def item(self, parts: list[Any]) -> Item:
        item, *scripts = parts
        if item.head == "{" and len(row := item.arguments[0]) == 1:
            taken = {"_": row[0].sub, "^": row[0].sup, "'": row[0].sup}
            if not any(taken[mark.text] for mark, _ in scripts):
                item = row[0]._replace(at=item.at) if row[0].is_number else row[0]
        for mark, row in scripts:
            field = {"_": "sub", "^": "sup"}.get(mark.text)
            if field != "sub" and {part.head for part in row} <= {r"\prime"} and (row or not field):
                item = item._replace(primes=item.primes + (len(row) or 1))
            elif getattr(item, str(field)):
                raise Unreadable(mark, f"{spelled(item)} has a second {mark.text}.")
            else:
                item = item._replace(**{str(field): row})
        return _check_depth(item)


def _operator(at: Token, name: Row) -> Item:
    """An upright word as one sign, in whatever font it was set."""
    if not name or (len(name) == 1 and name[0].head.startswith((r"\mathbb", r"\mathrm{"))):
        return name[0] if name else Item("{", at, ((),), "}")
    letters = re.sub(r"\\math[a-z]+|[{}]", "", spelled(*name))
    return Item(rf"\mathrm{{{letters}}}", at)


def _as_row(argument: Item) -> Row:
    return argument.arguments[0] if argument.head == "{" else (argument,)


class _Lexer(lark.lexer.Lexer):
    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, found: list[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        for token in found:
            yield lark.Token(_KINDS.get(token.text, "SIGN"), token)


@cache
def _parser() -> lark.Lark:
    return lark.Lark(GRAMMAR, start="row", parser="lalr", lexer=_Lexer, transformer=_Builder())


def laid_out(found: list[Token]) -> Row:
    """The row that tidied tokens make."""
    if len(found) > LONGEST:
        raise Unreadable(found[0], f"a formula may have at most {LONGEST:,} tokens.")
    try:
        row: Row = _parser().parse(found)  # type: ignore[assignment]
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            reason = f"the formula stops after {found[-1].text}, before it is complete."
            raise Unreadable(found[-1], reason) from None
        at = error.token.value
        raise Unreadable(at, f"{at.text} is out of place.") from None
    return row
