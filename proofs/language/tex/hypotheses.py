"""What `given` and `let` have said: the hypotheses and definitions that are in force."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from riskbounds.proofs.language.tex.layout import Item, Row, everything_in, laid_out, spelled, split
from riskbounds.proofs.language.tex.names import Let, Names, is_letter, is_name
from riskbounds.proofs.language.tex.relations import Link, links
from riskbounds.proofs.language.tex.tidying import AND, CONDITION, GAP, statements
from riskbounds.proofs.language.tex.tokens import Token, Unreadable, ambiguous

_SEPARATORS = {",", ";", AND, GAP, CONDITION}


def _may_open_a_range(chain: list[Link], following: Link) -> bool:
    """Whether they are as in '0 < p, q < 1', which may or may not bound p above."""
    is_numeral = not any(map(is_letter, everything_in(chain[0].left)))
    are_names = all(
        len(side) == 1 and is_name(side[0]) for side in (chain[-1].right, following.left)
    )
    signs = {chain[-1].sign.head, following.sign.head}
    return is_numeral and are_names and (signs <= {"<", r"\le"} or signs <= {">", r"\ge"})


def _with_ranges(row: Row) -> Row:
    """The row with 'k = 1, ..., n' as membership of a set."""
    heads = "".join({r"\dots": "D", "=": "=", ",": ","}.get(item.head, ".") for item in row)
    for found in reversed([*re.finditer(r"=(\.+,){1,2}D,\.+", heads)]):
        start, end = found.span()
        if not any(item.head in _SEPARATORS - {","} for item in row[start:end]):
            members = Item(r"\{", row[start].at, (row[start + 1 : end],), r"\}")
            row = (*row[:start], row[start]._replace(head=r"\in"), members, *row[end:])
    return row


def listed(row: Row) -> Iterator[Link]:
    """The links of a list of hypotheses. In 'a, b > 0' the relation is about both names."""
    names: list[Row] = []
    before: list[Link] = []
    for part in filter(None, split(_with_ranges(row), _SEPARATORS)[0]):
        if not (chain := links(part)):
            names.append(part)
            continue
        first = chain[0]
        if before and _may_open_a_range(before, first):
            readings = "two hypotheses", "one range for all the names"
            remedy = "Write x > 0 for 0 < x, or write an interval."
            raise ambiguous(first.sign.at, spelled(*row), *readings, remedy)
        yield from (first._replace(left=name) for name in names)
        yield from chain
        names, before = [], chain
    if names:
        raise Unreadable(names[0][0].at, f"{spelled(*names[0])} is no hypothesis.")


def _definition(row: Row, names: Names) -> tuple[str, Let]:
    sides, signs = split(row, {"=", ":="})
    name, *bracket = sides[0] or row
    variables = split(bracket[0].arguments[0], {","})[0] if bracket and bracket[0].close else []
    is_plain = all(len(part) == 1 and is_letter(part[0]) for part in variables)
    if len(signs) != 1 or not (is_name(name) and is_plain and len(bracket) == bool(variables)):
        raise Unreadable(name.at, "let takes a definition, as in h = 1/n or f(x) = x^2.")
    let = Let(tuple(spelled(*part) for part in variables), sides[1])
    index = spelled(*name.sub)
    if (
        name.sub
        and is_letter(name.sub[0])
        and index in names.mentioned(let.value)
        and not variables
    ):
        let = let._replace(stem=spelled(name._replace(sub=())), subscript=index)
    return spelled(name), let


@dataclass(frozen=True, eq=False)
class Scope:
    """The hypotheses and definitions in force. After one that cannot be read, nothing can."""

    links: tuple[Link, ...] = ()
    names: Names = field(default_factory=Names)
    fault: Unreadable | None = None

    def given(self, row: Row) -> "Scope":
        for part in split(row, _SEPARATORS)[0]:
            for link in links(part)[1:]:
                for sign in split(link.left, {r"\wedge", r"\vee"})[1]:
                    readings = "two relations joined by logic", "a chain through an extreme"
                    raise ambiguous(sign.at, spelled(*part), *readings, "Use a comma, or brackets.")
        found, functions = [], set(self.names.functions)
        for link in listed(row):
            parts, colons = split(link.left, {":"})
            if link.sign.head == r"\to" and colons:
                functions.add(spelled(*parts[0]))
            else:
                found.append(link)
        names = replace(self.names, functions=frozenset(functions))
        return Scope((*self.links, *found), names, self.fault)

    def let(self, row: Row) -> "Scope":
        lets = dict(self.names.lets)
        for part in filter(None, split(row, _SEPARATORS - {CONDITION})[0]):
            name, definition = _definition(part, Names(lets=lets))
            rows = [*(link.row for link in self.links), *(let.value for let in lets.values())]
            if name in lets and any(name in Names().mentioned(row) for row in rows):
                reason = "is defined already, and other hypotheses or definitions use it."
                raise Unreadable(part[0].at, f"{name} {reason} Choose another name.")
            lets[name] = definition
        return Scope(self.links, replace(self.names, lets=lets), self.fault)

    def after(self, command: str, written: list[Token]) -> "Scope":
        """The scope after a `given` or a `let`."""
        scope = self
        for statement in statements(written):
            row = laid_out(statement)
            scope = scope.given(row) if command == "given" else scope.let(row)
        return scope
