"""Proof term by term: sums or integrals over one range are joined into one body."""

import sympy

from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.existence import in_order, inside
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.language.formulas import Formula, ge, gt, le, opened, put


def linear_in(gap: Formula, nodes: list[Formula]) -> tuple[list[Formula], Formula] | None:
    """The weight of each node and what is left, if the gap is linear in them."""
    weights, rest = dict.fromkeys(nodes, sympy.S.Zero), sympy.S.Zero
    marks = {node: sympy.Dummy() for node in nodes}
    back = {mark: node for node, mark in marks.items()}
    for term in sympy.Add.make_args(sympy.expand_mul(put(gap, marks), deep=False)):
        weight, mark = term.as_independent(*back, as_Add=False)
        if mark == 1:
            rest += weight
        elif mark in back:
            weights[back[mark]] += weight
        else:
            return None
    return list(weights.values()), rest


def by_terms(scope: Scope, goal: Goal) -> Proof | None:
    nodes = outermost(goal.gap)
    if not nodes:
        return None
    first = nodes[0]
    if first.func is sympy.Product:
        return _by_factors(scope, goal, first)
    _, _, low, high = opened(first)
    kin = [n for n in nodes if n.func is first.func and opened(n)[2:] == (low, high)]
    is_sum = first.func is sympy.Sum
    if not (found := linear_in(goal.gap, kin)) or not (is_sum or in_order(scope, low, high)):
        return None
    weights, rest = found
    within, x, _ = inside(scope, first, closed=is_sum)
    body = sum(w * put(opened(n)[0], {opened(n)[1]: x}) for w, n in zip(weights, kin, strict=True))
    size = high - low + int(is_sum)
    is_full = size.is_infinite or scope.shows(gt(size, 0))
    # What is left over either has the right sign itself, or is shared out evenly.
    options = [(body, rest)] + [(body + rest / size, sympy.S.Zero)] * (
        rest != 0 and not size.is_infinite and is_full
    )
    for term, left in options:
        is_strict = goal.relation == ">" and is_full and not scope.shows(gt(left, 0))
        weak = goal if goal.relation == "==" else Goal(term, ">=")
        of_left, of_term = (weak, goal) if is_strict else (goal, weak)
        if scope.shows(of_left.of(left)) and (each := within.prove(of_term.of(term))):
            return proof("Compare {} term by term.", first) + each
    return None


def _by_factors(scope: Scope, goal: Goal, node: Formula) -> Proof | None:
    """A product of factors that are all at least 1, at most 1 or positive, is so itself."""
    within, _, factor = inside(scope, node)
    value = sympy.Dummy("P", real=True)
    known = [
        test(value, c) for test, c in ((ge, 1), (gt, 0), (ge, 0)) if within.shows(test(factor, c))
    ]
    known += [le(value, 1)] * (bool(known) and within.shows(le(factor, 1)))
    found = known and scope.assuming(*known).prove(goal.of(put(goal.gap, {node: value})))
    return (
        proof("From its factors, {}.", put(sympy.And(*known), {value: node})) + found
        if found
        else None
    )
