"""Proofs that an expression is a real number: that its sums and integrals exist, too."""

import sympy
from sympy.core.function import AppliedUndef

from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.points import number_at
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import RANGED, Formula, eq, fresh, ge, le, opened, put
from riskbounds.proofs.language.limits import Asymptotics, Undecided, approaching
from riskbounds.proofs.language.numbers import Unknown


def inside(scope: Scope, node: Formula, closed: bool = True) -> tuple[Scope, Formula, Formula]:
    """The scope within a sum or an integral, a free symbol for its variable, and its body in that.

    The limits of an integral must be in order.
    """
    body, bound, low, high = opened(node)
    kind = {"real" if node.func is sympy.Integral else "integer": True}
    if not low.is_infinite and scope.shows(
        sympy.Rel(low, 0, ">" if closed else ">=", evaluate=False)
    ):
        kind["positive"] = True
    x = fresh(bound.name, [node, *scope.given], **kind)
    return scope.between(low, x, high, closed), x, put(body, {bound: x})


def in_order(scope: Scope, low: Formula, high: Formula) -> bool:
    if low.is_infinite or high.is_infinite:
        return bool(low == -sympy.oo or high == sympy.oo)
    return scope.shows(le(low, high))


def exists(scope: Scope, node: Formula, proper: bool = False) -> bool:
    """Whether a sum, product or integral has a value; if `proper`, with no passage to a limit."""
    if not isinstance(node, RANGED) or any(len(limits) != 3 for limits in node.limits):
        return False
    if not proper and any(h.is_Relational and node in outermost(h) for h in scope.given):
        return True
    low, high = opened(node)[2:]
    finite = [end for end in (low, high) if not end.is_infinite]
    if not all(is_real(scope, end) for end in finite) or (proper and len(finite) < 2):
        return False
    if node.func is sympy.Integral:
        found = _integrable(scope, node, proper)
    else:
        whole = (end.is_integer or scope.shows(eq(sympy.floor(end), end)) for end in finite)
        found = all(whole) and _summable(scope, node, proper)
    if found or node.free_symbols or proper:
        return found
    try:
        number_at(node, {})
    except Unknown:
        return False
    return True


def is_real(scope: Scope, expr: Formula, proper: bool = False) -> bool:
    has_value = scope.prove(defined(expr), cost=1) is not None
    return has_value and all(exists(scope, node, proper) for node in outermost(expr))


def _summable(scope: Scope, node: Formula, proper: bool) -> bool:
    within, k, _ = inside(scope, node)
    body, bound, low, high = opened(node)
    if not _is_real_within(within, body, bound, k, proper):
        return False
    far = [end for end in (low, high) if end.is_infinite]
    return not far or (
        node.func is sympy.Sum and all(_decays(scope, body, bound, e, 0) for e in far)
    )


def _is_real_within(within: Scope, body: Formula, bound: Formula, x: Formula, proper: bool) -> bool:
    """The conditions are read off the body as written, before the new symbol can simplify it."""
    has_value = within.prove(put(defined(body), {bound: x})) is not None
    nodes = (put(node, {bound: x}) for node in outermost(body))
    return has_value and all(exists(within, node, proper) for node in nodes)


def _integrable(scope: Scope, node: Formula, proper: bool) -> bool:
    """What is defined on a closed range is bounded there, if each of its pieces is."""
    body, bound, low, high = opened(node)
    if body.has(AppliedUndef):
        return False
    if not in_order(scope, low, high):
        flipped = sympy.Integral(body, (bound, high, low))
        if in_order(scope, high, low):
            return _integrable(scope, flipped, proper)
        halves = ((le(low, high), node), (ge(low, high), flipped))
        return all(_integrable(scope.assuming(case), part, proper) for case, part in halves)
    pieces = sympy.Add(
        body, *(v for p in body.atoms(sympy.Piecewise) for v, _ in p.args), evaluate=False
    )
    is_finite = not (low.is_infinite or high.is_infinite)
    within, x, _ = inside(scope, node)
    if is_finite and _is_real_within(within, pieces, bound, x, True):
        return True
    within, x, _ = inside(scope, node, closed=False)
    if proper or not _is_real_within(within, pieces, bound, x, True):
        return False

    def is_tame(end: Formula, side: int) -> bool:
        if not (end.is_infinite or body.has(*RANGED)):
            there = put(defined(pieces), {bound: end})
            if not there.has(sympy.nan, sympy.zoo) and scope.shows(there):
                return True
        return _decays(scope, body, bound, end, side)

    return is_tame(low, 1) and is_tame(high, -1)


def _decays(scope: Scope, body: Formula, x: Formula, end: Formula, side: int) -> bool:
    """Whether the body is smaller than an integrable power of the distance, towards that end."""
    along, s = approaching(body, x, end, side)
    asymptotics = Asymptotics(s, scope.sign)
    try:
        growth = asymptotics.lead(along if end.is_infinite else along / s**2).growth
        rate = asymptotics.limit(sympy.expand_mul(growth / sympy.log(s)))
    except Undecided:
        return False
    return bool(rate == -sympy.oo or (not rate.is_infinite and scope.sign(rate + 1) == -1))
