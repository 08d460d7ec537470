"""A link as a statement: its symbols, the hypotheses that bear on it, and its hidden constants."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import sympy

from riskbounds.proofs.language.formulas import Formula, Quantity, ge, gt, le, ne, unspecified
from riskbounds.proofs.language.tex.building import product, size
from riskbounds.proofs.language.tex.hypotheses import Scope
from riskbounds.proofs.language.tex.layout import (
    Item,
    Row,
    everything_in,
    spelled,
    with_paired_bars,
)
from riskbounds.proofs.language.tex.letters import without_sign
from riskbounds.proofs.language.tex.names import (
    CONSTANTS,
    Names,
    is_letter,
    is_name,
    is_operator,
    without_power,
)
from riskbounds.proofs.language.tex.relations import Link, all_of, dependence, is_whole, said
from riskbounds.proofs.language.tex.terms import Reader, is_sign


class Reading(NamedTuple):
    """`free` spells the symbols of the conclusion that no hypothesis speaks of."""

    given: list[Formula]
    conclusion: Formula
    free: list[str]


class _Hypotheses:
    """A scope's hypotheses as formulas. An order relation among them holds with some K."""

    def __init__(self, scope: Scope, names: Names) -> None:
        self.reader = Reader(names)
        self.taken = names.mentioned(
            tuple(item for link in scope.links for item in link.row if item.head != r"\mathbb")
        )
        self.factors: dict[Formula, list[Formula]] = {}
        self.found = [formula for link in scope.links for formula in self._read(link)]

    def _read(self, link: Link) -> list[Formula]:
        reader = replace(self.reader, work=count())
        left, sign, right = spelled(*link.left), link.sign, spelled(*link.right)
        if sign.head == "<" and (left == r"-\infty" or right == r"\infty"):
            reader.value(link.left if right == r"\infty" else link.right, sign.at)
            return []
        if sign.head != r"\to" or right not in (r"\infty", r"+\infty", "0", "0^{+}"):
            return said(link, reader, self._factor)
        start = unspecified(self._fresh("N"), depends_on=dependence(sign, reader))
        value = reader.value(link.left, sign.at)
        if right.endswith(r"\infty"):
            return [ge(value, start)]
        return [(ne if right == "0" else gt)(value, 0), le(product(start, size(value)), 1)]

    def _factor(self, depends_on: list[Formula]) -> Formula:
        factor = sympy.Symbol(self._fresh("K"), positive=True)
        self.factors[factor] = depends_on
        return factor

    def _fresh(self, letter: str) -> str:
        name = fresh(letter, self.taken)
        self.taken.add(name)
        return name


def fresh(letter: str, taken: set[str]) -> str:
    return next(name for primes in count() if (name := letter + "'" * primes) not in taken)


def _subjects(scope: Scope) -> set[str]:
    """What stands alone on one side of a hypothesis, and so is declared to be a number."""
    found, parts = set(), {}
    for link in scope.links:
        for side, other in (link.left, link.right), (link.right, link.left):
            spelling = spelled(*with_paired_bars(side, is_sign))
            is_bounded = all(item.is_number or item.head == "-" for item in other)
            if spelling in CONSTANTS and not (is_bounded or link.sign.head == r"\in"):
                continue  # x < e is about x.
            if len(side) == 1 and (is_letter(side[0]) or is_operator(side[0])):
                if not is_name(side[0]):
                    continue
                if base := without_sign(side[0], "+") or without_sign(side[0], "-"):
                    parts[spelling] = spelled(base)
            found.add(spelling)
    return found - {part for part, base in parts.items() if base in found}


def _kinds(hypotheses: list[Formula]) -> Iterator[tuple[Formula, str]]:
    """What the hypotheses say outright of a symbol, in sympy's words."""
    signs: dict[Formula, str] = {}
    for hypothesis in hypotheses * 2:  # Twice, so that 0 < a <= b reaches b in either order.
        if hypothesis.is_Equality and hypothesis == is_whole(hypothesis.rhs):
            yield hypothesis.rhs, "integer"
        elif hasattr(hypothesis, "gts") and signs.get(hypothesis.gts) != "positive":
            least = hypothesis.lts
            if least.is_Rational and least >= 0:
                signs[least] = "positive" if least else "nonnegative"
            if least in signs:
                signs[hypothesis.gts] = signs[least] if "=" in hypothesis.rel_op else "positive"
    yield from signs.items()


@lru_cache(maxsize=64)
def _declared(scope: Scope) -> _Hypotheses:
    """They are read twice: the second time, each symbol carries its sign and its being whole."""
    numbers: dict[str, Formula | None] = dict.fromkeys(_subjects(scope))
    first = _Hypotheses(scope, replace(scope.names, numbers=numbers))
    kinds = list(_kinds(first.found))
    for symbol, spelling in first.reader.met.items():
        if not isinstance(symbol, Quantity):
            own = {kind: True for subject, kind in kinds if subject == symbol}
            numbers[spelling] = sympy.Symbol(symbol.name, **(symbol.assumptions0 | own))
    return _Hypotheses(scope, replace(scope.names, numbers=numbers))


def _bearing_on(parts: list[Formula], hypotheses: list[Formula]) -> list[Formula]:
    """Those that share a symbol with it, or with another that does."""
    symbols = {symbol for part in parts for symbol in part.free_symbols}
    while (
        more := {s for h in hypotheses if h.free_symbols & symbols for s in h.free_symbols}
        - symbols
    ):
        symbols |= more
    return [h for h in hypotheses if h.free_symbols <= symbols]


def _tied(link: Link, scope: Scope, names: Names) -> Iterator[str]:
    """The undeclared names that may yet not be free, so that no search may choose their values.

    A hypothesis on a_i or on the norm of a may cover a_1, and a_n may be a_1 or a_{n+0}.
    """

    def named(*rows: Row) -> list[Item]:
        return [without_power(x) for row in rows for x in everything_in(row) if is_letter(x)]

    def indices(item: Item) -> set[str]:
        return {spelled(letter) for letter in named(item.sub)}

    assumed = named(*(hypothesis.row for hypothesis in scope.links))
    own = named(link.row, *(let.value for let in names.lets.values()))
    declared = names.numbers.keys() | names.lets.keys()
    members: dict[str, dict[str, Item]] = defaultdict(dict)
    for item in (*assumed, *own):
        members[spelled(item._replace(sub=()))][spelled(item)] = item
    hidden = {spelled(x._replace(sub=())) for x in assumed if spelled(x) not in declared}
    general = {spelled(x._replace(sub=())) for x in assumed if indices(x)}
    for stem, family in members.items():
        used = Counter(index for item in family.values() for index in indices(item))
        may_meet = len(family) > 1 and any(n > 1 or i in declared for i, n in used.items())
        for name in family.keys() - declared:
            if stem in hidden or (family[name].sub and (stem in general or may_meet)):
                yield name


def reading(link: Link, scope: Scope) -> Reading:
    """What the link says, under the scope's hypotheses. Raises Unreadable."""
    if scope.fault:
        raise scope.fault
    hypotheses = _declared(scope)
    names = hypotheses.reader.names
    tied = frozenset(_tied(link, scope, names))
    reader, asked = Reader(names, tied=tied), []

    def placeholder(depends_on: list[Formula]) -> Formula:
        asked.append(depends_on)
        return sympy.Dummy()

    parts = said(link, reader, placeholder)
    given = _bearing_on(parts, hypotheses.found)
    if asked:
        [depends_on] = asked
        # The constant may depend on a K only if that K depends on nothing more.
        factors = [
            factor
            for factor, needs in hypotheses.factors.items()
            if set(needs) <= set(depends_on) and any(h.has(factor) for h in given)
        ]
        name = fresh("C", hypotheses.taken | names.mentioned(link.row))
        constant = unspecified(name, depends_on=[*depends_on, *factors])
        parts = said(link, Reader(names, tied=tied), lambda _: constant)
    free = [
        spelling
        for symbol, spelling in reader.met.items()
        if spelling not in names.numbers and not isinstance(symbol, Quantity)
    ]
    is_declared = {is_whole(symbol) for symbol in hypotheses.reader.met if symbol.is_integer}
    return Reading([h for h in given if h not in is_declared], all_of(parts), free)
