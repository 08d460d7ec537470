"""Proof by putting a bound in place of a hard part: from a lemma or an integral, say."""

from collections.abc import Callable, Iterator

import sympy

from riskbounds.proofs.deciding import estimates, matching
from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.closed_forms import closed
from riskbounds.proofs.deciding.estimates import Estimate
from riskbounds.proofs.deciding.existence import is_real
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.language.formulas import (
    Formula,
    fresh,
    ge,
    le,
    put,
)

Source = Callable[[Scope, Formula], Iterator[Estimate]]


def by_bounds(scope: Scope, goal: Goal) -> Proof | None:
    plain = (estimates.roundings, estimates.series, estimates.factorials)
    return _by(scope, goal, *plain, matching.lemmas, estimates.hypotheses)


def by_one_branch(scope: Scope, goal: Goal) -> Proof | None:
    """Where one argument of a maximum or a minimum will do, no cases are needed."""
    return _by(scope, goal, estimates.branches)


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
        if found and (not lemma or matching.is_proved(lemma)):
            return proof(f"{reason}, {{}}.", relation) + found
    return None


def weakened(scope: Scope, claim: Formula, node: Formula) -> Iterator[Formula]:
    """Inequalities that the claim implies, with a bound in closed form for a sum or an integral."""
    for estimate in estimates.series(scope, node):
        if not all(where.plausible(need) for where, need in estimate.needs):
            continue
        better = is_real(scope, estimate.bound) and _is_worse(
            scope, claim.lts - claim.gts, estimate
        )
        if better and all(where.prove(need) for where, need in estimate.needs):
            values = {area: closed(scope, area) for area in outermost(estimate.bound)}
            if None not in values.values():
                yield put(claim, {node: put(estimate.bound, values)})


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
