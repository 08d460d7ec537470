"""Proof by putting a bound in place of a hard part: from a lemma or an integral, say."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

import sympy

from riskbounds.proofs.deciding.algebra import canonical, outermost
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.closed_forms import closed
from riskbounds.proofs.deciding.existence import in_order, inside, is_real
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.roots import linear_root
from riskbounds.proofs.deciding.termwise import linear_in
from riskbounds.proofs.language.domains import certainly
from riskbounds.proofs.language.formulas import (
    Bound,
    Formula,
    Point,
    Statement,
    declared,
    fresh,
    ge,
    le,
    opened,
    put,
    unbound,
)


class Estimate(NamedTuple):
    """`part` is at most `bound` (side 1) or at least it, if each claim holds in its scope."""

    part: Formula
    side: int
    bound: Formula
    reason: str
    needs: tuple[tuple[Scope, Formula], ...] = ()
    lemma: str = ""


Source = Callable[[Scope, Formula], Iterator[Estimate]]


def by_bounds(scope: Scope, goal: Goal) -> Proof | None:
    return _by(scope, goal, _roundings, _series, _lemmas, _hypotheses)


def by_one_branch(scope: Scope, goal: Goal) -> Proof | None:
    """Where one argument of a maximum or a minimum will do, no cases are needed."""
    return _by(scope, goal, _branches)


def _by(scope: Scope, goal: Goal, *sources: Source) -> Proof | None:
    if goal.relation == "==":
        return None
    for estimate in (each for source in sources for each in source(scope, goal.gap)):
        part, side, bound, reason, needs, lemma = estimate
        relation = (le if side > 0 else ge)(part, bound)
        rest = goal.of(put(goal.gap, {part: bound}))
        scope.prover.spend(0.3)
        if not (scope.plausible(rest) and all(where.plausible(claim) for where, claim in needs)):
            continue
        if not (is_real(scope, bound) and _is_worse(scope, goal.gap, estimate)):
            continue
        found = all(where.prove(claim) for where, claim in needs) and scope.prove(rest)
        if found and (not lemma or _is_proved(lemma)):
            return proof(f"{reason}, {{}}.", relation) + found
    return None


def weakened(scope: Scope, claim: Formula, node: Formula) -> Iterator[Formula]:
    """Inequalities that the claim implies, with a sum replaced by an integral in closed form."""
    gap = claim.gts - claim.lts
    for estimate in _series(scope, node):
        areas = outermost(estimate.bound)
        if len(areas) == 1 and areas[0].func is sympy.Integral and is_real(scope, estimate.bound):
            better = _is_worse(scope, -gap, estimate)
            applies = better and all(where.prove(need) for where, need in estimate.needs)
            if applies and (area := closed(scope, areas[0])) is not None:
                yield put(claim, {node: put(estimate.bound, {areas[0]: area})})


def _is_worse(scope: Scope, gap: Formula, estimate: Estimate) -> bool:
    """Whether the gap only shrinks as the part moves to its bound."""
    part, side, bound = estimate[:3]
    is_positive = scope.sign(part if side > 0 else bound) == 1
    x = fresh("w", [gap, *scope.given], real=True, positive=is_positive or None)
    slope, smooth = derivative(put(gap, {part: x}), x) or (sympy.nan, sympy.false)
    if slope.has(x) or smooth.has(x):
        low, high = (part, bound)[::side]
        scope = scope.between(low, x, high, closed=True)
    return scope.shows(smooth) and bool(scope.prove(le(side * slope, 0)))


def _branches(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    for part in sympy.ordered(gap.atoms(sympy.Max, sympy.Min)):
        for arg in () if part.has(Bound) else part.args:
            yield Estimate(part, 1 if part.func is sympy.Min else -1, arg, "Plainly")


def _hypotheses(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    parts = set(sympy.preorder_traversal(gap))
    for h in (h for h in scope.given if hasattr(h, "lts")):
        for part, side, bound in ((h.lts, 1, h.gts), (h.gts, -1, h.lts)):
            if part.free_symbols and part in parts and not bound.has(part):
                yield Estimate(part, side, bound, "By hypothesis")
        for node in (node for node in outermost(h) if node in parts and node not in h.args):
            [weight], rest = linear_in(h.lts - h.gts, [node]) or ([sympy.S.Zero], sympy.S.Zero)
            if way := scope.sign(weight):
                yield Estimate(node, way, -rest / weight, "By hypothesis")


def _roundings(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    for part in sympy.ordered(gap.atoms(sympy.floor, sympy.ceiling)):
        if not part.has(Bound):
            u, up = part.args[0], int(part.func is sympy.ceiling)
            yield Estimate(part, 1, u + up, "By rounding")
            yield Estimate(part, -1, u + up - 1, "By rounding")


def _series(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    """A monotone sum against its integral, and a monotone body against its value at an end."""
    for node in outermost(gap):
        body, k, low, high = opened(node)
        is_sum = node.func is sympy.Sum
        if node.func is sympy.Product or low.is_infinite or not in_order(scope, low, high):
            continue
        t = Bound(k.name, real=True)
        curve, size = put(body, {k: t}), high - low + int(is_sum)
        area = sympy.Integral(curve, (t, low, high))

        for way in (-1, 1):
            needs = _monotone(scope, area, way)
            reason = f"Since the body {'rises' if way > 0 else 'falls'}"
            first, last = put(body, {k: low}), 0 if high.is_infinite else put(body, {k: high})
            if is_sum and (way < 0 or not high.is_infinite):
                yield Estimate(node, -way, area + first, reason, needs)
                if not high.is_infinite:
                    yield Estimate(node, way, area + last, reason, needs)
                for side, a, b in ((-way, low - 1, high), (way, low, high + 1)):
                    wider = sympy.Integral(curve, (t, a, b))
                    yield Estimate(node, side, wider, reason, _monotone(scope, wider, way))
            if not high.is_infinite:
                yield Estimate(node, way, size * last, reason, needs)
                yield Estimate(node, -way, size * first, reason, needs)
        if is_sum and not high.is_infinite and not body.has(*high.free_symbols):
            whole = sympy.Sum(body, (k, low, sympy.oo))
            within, _, term = inside(scope, whole)
            yield Estimate(node, 1, whole, "Since no term is negative", ((within, ge(term, 0)),))


def _monotone(scope: Scope, area: Formula, way: int) -> tuple[tuple[Scope, Formula], ...]:
    within, x, f = inside(scope, area)
    slope, smooth = derivative(f, x) or (sympy.nan, sympy.false)
    return ((within, smooth & ge(way * slope, 0)),)


@cache
def _library() -> dict[str, tuple[str, Statement]]:
    from riskbounds.proofs.lemmas import LEMMAS

    return {c.id: (c.place, Statement(tuple(c.given), unbound(c.printed))) for c in LEMMAS}


@cache
def _is_proved(name: str) -> bool:
    """A lemma is proved when it is first needed."""
    from riskbounds.proofs.deciding.prover import Prover

    return Prover().settle(_library()[name][1]) is not None


def _lemmas(scope: Scope, gap: Formula) -> Iterator[Estimate]:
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
