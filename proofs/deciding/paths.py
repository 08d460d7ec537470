"""Refutation far out: along paths on which each symbol is a multiple of a power of s."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import sympy

from riskbounds.proofs.deciding.algebra import canonical, outermost
from riskbounds.proofs.deciding.bounding import weakened
from riskbounds.proofs.deciding.closed_forms import closed
from riskbounds.proofs.deciding.existence import exists
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.points import breaks, truth_at
from riskbounds.proofs.deciding.prover import OutOfWork, Prover
from riskbounds.proofs.deciding.witnesses import values_of
from riskbounds.proofs.language.domains import certainly
from riskbounds.proofs.language.formulas import (
    BINDERS,
    RANGED,
    Formula,
    Point,
    Statement,
    Unspecified,
    declared,
    put,
)
from riskbounds.proofs.language.limits import Asymptotics, Undecided
from riskbounds.proofs.language.typesetting import tex

S = sympy.Dummy("s", positive=True, integer=True)
MOST_PATHS, SURE_PATHS = 150, 6
DIGITS = (3, 9, 20, 50, 100, 300, 1000)


def paths(statement: Statement, start: Point, moving: Sequence[Formula]) -> Iterator[Point]:
    """From an admissible point, the simplest paths first. A symbol may also close in on a bound."""

    def moves(x: Formula) -> list[Formula]:
        found = [start[x], S, S**2] if x.is_integer else [start[x], S, 1 / S, S**2, S**-2]
        found += [] if x.is_nonnegative else [-S] if x.is_integer else [-S, -1 / S]
        for h in statement.given:
            for side, (own, edge) in (
                ((-1, (h.lts, h.gts)), (1, (h.gts, h.lts))) if hasattr(h, "lts") else ()
            ):
                if own == x and edge.is_Rational and edge != 0 and not x.is_integer:
                    found.append(edge + side / S)
        return list(dict.fromkeys(found))

    options = [moves(x) for x in moving[:6]]
    choices = sorted(
        product(*(range(len(each)) for each in options)), key=lambda c: (sum(map(bool, c)), sum(c))
    )
    for choice in islice(choices, 1, MOST_PATHS):
        yield start | {x: each[i] for x, each, i in zip(moving, options, choice, strict=False)}


def point_on(path: Point, digits: int) -> Point:
    return {x: put(value, {S: sympy.Integer(10) ** digits}) for x, value in path.items()}


def far_witness(statement: Statement, start: Point) -> Point | None:
    """A confirmed counterexample at very large or very small values."""
    if statement.has(*RANGED):
        return None
    for path in paths(statement, start, statement.symbols):
        last = point_on(path, DIGITS[-1])
        for probe in (last, point_on(path, DIGITS[2])):
            if (
                truth_at(statement.given, probe)
                and truth_at([statement.conclusion], probe) is False
            ):
                points = (point_on(path, digits) for digits in DIGITS)
                return next((point for point in points if breaks(statement, point)), None)
    return None


def failure(statement: Statement, starts: Sequence[Point], moving: Sequence[Formula]) -> str:
    """In words, a path on which it fails in the end, whatever its unspecified constants are."""
    constants = [s for s in statement.symbols if isinstance(s, Unspecified)]
    symbols = [s for s in statement.symbols if s not in constants]
    starts = [{s: start.get(s, sympy.S.One) for s in symbols} for start in starts]
    simplest = sorted(starts, key=lambda start: len(str(start)))
    unique = {tuple(start.items()): start for start in [*starts[:1], *simplest]}
    scope = Scope(Prover(), depth=1)
    with suppress(OutOfWork):
        conclusion = _summed(scope, statement)
        for start in list(unique.values())[: 1 if len(symbols) == 1 else 4]:
            # With no constant, `far_witness` has been out along every path already.
            tried = islice(paths(statement, start, moving), None if constants else 2 * SURE_PATHS)
            for rank, path in enumerate(tried):
                # One far point saves work on most paths, but the sides may part later still.
                far = point_on(path, 300) | dict.fromkeys(constants, sympy.S.One)
                holds = rank >= SURE_PATHS and truth_at([conclusion], far)
                if constants and (holds or not truth_at(statement.given, far)):
                    continue
                if _fails_along(scope, Statement(statement.given, conclusion), path):
                    return _in_words(scope, conclusion, path)
    return ""


def _summed(scope: Scope, statement: Statement) -> Formula:
    """The conclusion with verified closed forms. Or with bounds, so that it is weaker."""
    scope, claim = replace(scope, depth=3).assuming(*statement.given), statement.conclusion
    for node in outermost(claim):
        if isinstance(node, RANGED) and exists(scope, node):
            if (value := closed(scope, node)) is not None:
                claim = put(claim, {node: value})
            elif hasattr(claim, "lts"):
                claim = next(weakened(scope, claim, node), claim)
    return claim


def _fails_along(scope: Scope, statement: Statement, path: Point) -> bool:
    def eventually(claim: Formula) -> bool:
        if claim.is_Relational:
            side = Asymptotics(S, scope.sign).eventual_sign(claim.lhs - claim.rhs)
            return bool(claim.func(side, 0))
        if claim.func in (sympy.And, sympy.Or):
            return (all if claim.func is sympy.And else any)(map(eventually, claim.args))
        return claim is sympy.true

    demands = [d for x, value in path.items() for d in declared(x, value)]
    claims = [*demands, *map(certainly, (*statement.given, ~statement.conclusion))]
    try:
        along = (canonical(put(claim, path)) for claim in claims)
        return not statement.has(*BINDERS) and all(
            not c.has(sympy.nan, sympy.zoo) and eventually(c) for c in along
        )
    except Undecided:
        return False


def _in_words(scope: Scope, conclusion: Formula, path: Point) -> str:
    name = next((x for x, value in path.items() if value == S), sympy.Symbol("s"))
    others = {x: value.xreplace({S: name}) for x, value in path.items() if x != name}
    words = f"as ${tex(name)}$ grows" + (f", with {values_of(others)}" if others else "")
    if hasattr(conclusion, "lts"):
        with suppress(Undecided):
            ratio = canonical(put(conclusion.lts / conclusion.gts, path))
            asymptotics = Asymptotics(S, scope.sign)
            if asymptotics.limit(ratio) == sympy.oo:
                rate = sympy.exp(asymptotics.lead(ratio).growth).xreplace({S: name})
                words += f": the ratio of the sides is unbounded, and grows like ${tex(rate)}$"
    return f"{words}."
