"""Proof by cases: along a statement's logic, its hypotheses, its kinks, or a first whole number."""

from collections.abc import Iterable

import sympy

from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.existence import exists
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.ranges import range_of
from riskbounds.proofs.deciding.roots import linear_root
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    BINDERS,
    KINKED,
    Formula,
    build,
    declared,
    eq,
    ge,
    gt,
    le,
    lt,
    put,
    symbols_of,
)


def _each(cases: Iterable[tuple[Scope, Formula, Formula]], cost: int = 0) -> Proof | None:
    """A proof of each claim in its case. A case that cannot arise needs none."""
    lines: Proof = ()
    for scope, case, claim in cases:
        if scope.shows(~case):
            continue
        if not (found := scope.assuming(case).prove(claim, cost)):
            return None
        lines += proof("Suppose that {}.", case) + found
    return lines or proof("No case can arise.")


def by_logic(scope: Scope, claim: Formula) -> Proof | None:
    if claim.func not in (sympy.And, sympy.Or):
        plain = claim.to_nnf(simplify=False)
        return None if plain == claim else scope.prove(plain, cost=0)
    lines: Proof = ()
    for part in claim.args:
        if claim.func is sympy.And:
            if not (found := scope.prove(part, cost=0)):
                return None
            lines += found
        elif scope.depth:
            others = [other for other in claim.args if other != part and is_total(scope, other)]
            if found := scope.assuming(*(~other for other in others)).prove(part, cost=0):
                return proof("Suppose that {}.", sympy.And(*(~o for o in others))) + found
    return lines or None


def is_total(scope: Scope, statement: Formula) -> bool:
    """Whether it is true or false throughout, so that one may suppose it false."""
    has_values = all(scope.shows(defined(relation)) for relation in statement.atoms(sympy.Rel))
    return has_values and all(exists(scope, node) for node in outermost(statement))


def by_hypotheses(scope: Scope, claim: Formula) -> Proof | None:
    """Split a hypothesis of the form "this or that", or "a ≠ b"."""
    for h in scope.given:
        is_unequal = h.is_Relational and h.rel_op == "!="
        if is_unequal or h.func is sympy.Or:
            rest = scope.only(other for other in scope.given if other != h)
            parts = (lt(*h.args), gt(*h.args)) if is_unequal else h.args
            if any(part in rest.given for part in parts):
                return rest.prove(claim, cost=0)
            return _each((rest, part, claim) for part in parts)
    return None


def _at(scope: Scope, x: Formula, value: Formula) -> Scope:
    return scope.only([*(put(h, {x: value}) for h in scope.given), *declared(x, value)])


def by_substitution(scope: Scope, goal: Goal) -> Proof | None:
    """Use a hypothesis that is an equation to remove a symbol."""
    for h in scope.given:
        for x in sorted(symbols_of([h]), key=lambda s: s != h.args[0]) if h.is_Equality else ():
            gap = h.lhs - h.rhs
            if (root := linear_root(gap, x)) is not None and scope.sign(gap.diff(x)):
                rest = scope.only(other for other in scope.given if other != h)
                found = _at(rest, x, root).prove(goal.of(put(goal.gap, {x: root})), cost=0)
                return found and proof("Put {}.", eq(x, root)) + found
    return None


def by_cases(scope: Scope, goal: Goal) -> Proof | None:
    """Remove an absolute value, a maximum, a step or a function in pieces."""
    outside = put(goal.gap, {node: sympy.Dummy() for node in goal.gap.atoms(*BINDERS)})
    kinks = [kink for kink in outside.atoms(*KINKED) if goal.gap.has(kink)]
    for kink in sympy.ordered(kinks):
        branches = _branches(kink)
        if all(is_total(scope, case) for case, _ in branches):
            return _each((scope, c, goal.of(put(goal.gap, {kink: v}))) for c, v in branches)
    return None


def _branches(kink: Formula) -> list[tuple[Formula, Formula]]:
    """Cases that leave nothing out, each with the value there."""
    first, *rest = kink.args
    if kink.func is sympy.Piecewise:
        later = [(~first.cond, sympy.Piecewise(*rest, evaluate=False))] if rest else []
        return [(first.cond, first.expr), *later]
    if kink.func is sympy.Abs:
        return [(ge(first, 0), first), (le(first, 0), -first)]
    if kink.func in (sympy.Max, sympy.Min):
        other = build(kink.func, *rest)
        wins, loses = (ge, le) if kink.func is sympy.Max else (le, ge)
        return [(wins(first, other), first), (loses(first, other), other)]
    return [(test(first, 0), kink.func(side, *rest)) for test, side in ((gt, 1), (lt, -1), (eq, 0))]


def by_first_value(scope: Scope, goal: Goal) -> Proof | None:
    """Set apart the least value of a whole number, where a base or a logarithm often vanishes."""
    for n in symbols_of([goal.gap]):
        if n.is_integer and (low := range_of(scope, n).low.at).is_Integer and abs(low) <= 2:
            first = _at(scope, n, low).prove(goal.of(put(goal.gap, {n: low})))
            if first and (rest := scope.assuming(ge(n, low + 1)).prove(goal.of(goal.gap))):
                return (
                    proof("Take {}.", eq(n, low)) + first + proof("Now let {}.", gt(n, low)) + rest
                )
    return None
