"""Proof by induction on a whole number: up from its least value, or down from infinity."""

import sympy

from riskbounds.proofs.deciding.algebra import aligned, tidy
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.ranges import Range, range_of, value_towards
from riskbounds.proofs.deciding.reshaping import isolated
from riskbounds.proofs.language.formulas import (
    RANGED,
    Formula,
    counts_by_one,
    eq,
    fresh,
    ge,
    le,
    opened,
    put,
    symbols_of,
)

_STEPPED = (sympy.Sum, sympy.Product, sympy.gamma, sympy.binomial, sympy.harmonic)


def by_induction(scope: Scope, goal: Goal) -> Proof | None:
    parts = [*goal.gap.atoms(*_STEPPED), *(p.exp for p in goal.gap.atoms(sympy.Pow))]
    for n in symbols_of(parts):
        inner = (node for node in goal.gap.atoms(*RANGED) if n in opened(node)[0].free_symbols)
        if not counts_by_one(n) or any(inner):
            continue
        span = range_of(scope, n)
        if not (span.low.closed and span.low.at.is_integer):
            continue
        # A gamma of n/2 is a simple multiple of its value two steps before.
        halves = any(g.args[0].coeff(n) == sympy.S.Half for g in goal.gap.atoms(sympy.gamma))
        for f in (*isolated(scope, goal.gap, n), goal.gap):
            scope.prover.spend(1)
            if found := _induction(span, goal._replace(gap=f), n, 1 + halves):
                return found
    return None


def _induction(span: Range, goal: Goal, n: Formula, stride: int) -> Proof | None:
    f, low, high = goal.gap, span.low.at, span.high.at
    whole = span.rest.between(low, n, high, closed=True)
    steps = span.rest.between(low, n, high - stride, closed=True)
    later = put(f, {n: n + stride})
    # The values that the induction passes through must exist, also where hypotheses were dropped.
    if not whole.plausible(goal.of(f)) or not whole.prove(eq(f, f)):
        return None
    change = tidy(aligned(tidy(later, steps.sign) - tidy(f, steps.sign), steps.sign), steps.sign)
    side = 1 if goal.relation == "==" else steps.tendency(change)
    if side == -1 and high == sympy.oo and stride == 1:
        x = sympy.Dummy(n.name, real=True)
        end = value_towards(span.rest, put(f, {n: x}), x, sympy.oo, -1)
        final = end is not None and not end.is_infinite and span.rest.prove(ge(end, 0))
        if final and (step := _step(steps, goal, -change, n)):
            text = "As {} grows it falls, by {} a step, towards {}."
            return proof(text, n, -change, end) + step + (final if end != 0 else ())
    lines = proof("Use induction on {}.", n)
    for first in (low + j for j in range(stride)):
        start = span.rest.assuming(*[le(first, high)] * (not high.is_infinite))
        if not (base := start.prove(goal.of(put(f, {n: first})))):
            return None
        lines += proof("Take {}.", eq(n, first)) + base
    weak = goal._replace(relation="==" if goal.relation == "==" else ">=")
    if side == 1 and (step := _step(steps, weak, change, n)):
        return lines + proof("A step adds {}.", change) + step
    together = aligned(sympy.Tuple(f, later), steps.sign)
    cost = 1 if f.has(sympy.Product) else steps.depth  # A sum's step was tried by its difference.
    step = steps.assuming(goal.of(together[0])).prove(goal.of(together[1]), cost)
    return step and lines + proof("Suppose it of {}.", n) + step


def _step(scope: Scope, goal: Goal, change: Formula, n: Formula) -> Proof | None:
    """The sign of a change. Its part g(n + 1) − g(n) may be taken as g′ at a point between."""
    if found := scope.prove(goal.of(change)):
        return found
    terms = sympy.Add.make_args(sympy.expand_mul(change))
    pairs = [t for t in terms if t.has(n) and sympy.expand_mul(-put(t, {n: n + 1})) in terms]
    if not pairs or goal.relation == "==":
        return None
    x = fresh("u", [change, *scope.given], real=True, positive=n.is_positive)
    g = -sympy.Add(*pairs)
    rest = sympy.Add(*terms) + g - sympy.expand_mul(put(g, {n: n + 1}))
    slope, smooth = derivative(put(g, {n: x}), x) or (sympy.nan, sympy.false)
    if not scope.between(n, x, n + 1, closed=True).shows(smooth):
        return None
    found = scope.between(n, x, n + 1).prove(goal.of(slope + rest))
    return (
        found
        and proof("By the mean value theorem that is {} for some {}.", slope + rest, x) + found
    )
