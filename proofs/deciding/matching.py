"""The lemmas of the library that bound some part of an expression."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

import sympy

from riskbounds.proofs.deciding.algebra import canonical
from riskbounds.proofs.deciding.estimates import Estimate
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.roots import linear_root
from riskbounds.proofs.language.domains import certainly
from riskbounds.proofs.language.formulas import (
    Bound,
    Formula,
    Point,
    Statement,
    declared,
    put,
    unbound,
)


@cache
def _library() -> dict[str, tuple[str, Statement]]:
    from riskbounds.proofs.lemmas import LEMMAS

    return {c.id: (c.place, Statement(tuple(c.given), unbound(c.printed))) for c in LEMMAS}


@cache
def is_proved(name: str) -> bool:
    """A lemma is proved when it is first needed."""
    from riskbounds.proofs.deciding.prover import Prover

    return Prover().settle(_library()[name][1]) is not None


def lemmas(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    parts = [p for p in sympy.preorder_traversal(gap) if isinstance(p, sympy.Expr) and p.args]
    for name, (title, statement) in _library().items():
        relation = canonical(statement.conclusion)
        if statement.conclusion in scope.prover.claims:  # A lemma may draw only on earlier ones.
            return
        sides = (relation.lts, relation.gts)
        for side, (hard, bound) in ((1, sides), (-1, sides[::-1])):
            for part, values in _matches(hard, relation, parts):
                needs = [put(certainly(h), values) for h in statement.given]
                needs += [d for symbol, value in values.items() for d in declared(symbol, value)]
                need = (scope, sympy.And(*needs))
                yield Estimate(part, side, put(bound, values), f"By {title}", (need,), name)


def _matches(
    hard: Formula, relation: Formula, parts: list[Formula]
) -> Iterator[tuple[Formula, dict[Formula, Formula]]]:
    """The parts that are a lemma's side, if that is the harder one and names all its symbols."""
    other = relation.lts if hard == relation.gts else relation.gts
    if hard.free_symbols != relation.free_symbols or _hardness(hard) < max(_hardness(other), 1):
        return
    own = {s: sympy.Dummy(real=True) for s in hard.free_symbols}  # The claim may share names.
    pattern = put(hard, own)
    for part in dict.fromkeys(parts):
        is_free = not part.free_symbols & part.atoms(Bound)
        if is_free and part.func is hard.func and _hardness(part) >= _hardness(hard):
            for found in _unified([(pattern, part)], list(own.values()), {}):
                values = {s: found.get(mark) for s, mark in own.items()}
                if None not in values.values() and sympy.expand_mul(put(hard, values) - part) == 0:
                    yield part, values
                    break


def _unified(
    pairs: list[tuple[Formula, Formula]], marks: list[Formula], found: Point
) -> Iterator[Point]:
    """Guesses at values of the marks that turn each pattern into its partner."""
    if not pairs:
        yield found
        return
    (pattern, part), *rest = pairs
    pattern = put(pattern, found)
    unknown = [mark for mark in marks if pattern.has(mark)]
    root = linear_root(pattern - part, unknown[0]) if len(unknown) == 1 else None
    if not unknown or root is not None:
        yield from _unified(rest, marks, found | dict.fromkeys(unknown, root))
    elif pattern.func is part.func and len(pattern.args) == len(part.args):
        for args in permutations(part.args) if pattern.is_Add or pattern.is_Mul else [part.args]:
            yield from _unified([*zip(pattern.args, args, strict=True), *rest], marks, found)


def _hardness(expr: Formula) -> int:
    if expr.has(sympy.Sum, sympy.binomial):
        return 4
    if expr.has(sympy.gamma, sympy.harmonic, sympy.erfc):
        return 3
    powers = any(not p.exp.is_Rational for p in expr.atoms(sympy.Pow))
    return int(powers or expr.has(sympy.log, sympy.exp))
