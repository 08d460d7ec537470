"""Bounds on the hard parts of an expression, each with what it needs to be valid."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.existence import in_order, inside
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.termwise import linear_in
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    Bound,
    Formula,
    ge,
    gt,
    le,
    opened,
    put,
)

RATIOS = (sympy.S.Half, sympy.Rational(9, 10))


class Estimate(NamedTuple):
    """`part` is at most `bound` (side 1) or at least it, if each claim holds in its scope."""

    part: Formula
    side: int
    bound: Formula
    reason: str
    needs: tuple[tuple[Scope, Formula], ...] = ()
    lemma: str = ""


def branches(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    for part in sympy.ordered(gap.atoms(sympy.Max, sympy.Min)):
        for arg in () if part.has(Bound) else part.args:
            yield Estimate(part, 1 if part.func is sympy.Min else -1, arg, "Plainly")


def hypotheses(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    parts = set(sympy.preorder_traversal(gap))
    for h in (h for h in scope.given if hasattr(h, "lts")):
        for part, side, bound in ((h.lts, 1, h.gts), (h.gts, -1, h.lts)):
            if part.free_symbols and part in parts and not bound.has(part):
                yield Estimate(part, side, bound, "By hypothesis")
        for node in (node for node in outermost(h) if node in parts and node not in h.args):
            [weight], rest = linear_in(h.lts - h.gts, [node]) or ([sympy.S.Zero], sympy.S.Zero)
            if way := scope.sign(weight):
                yield Estimate(node, way, -rest / weight, "By hypothesis")


def roundings(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    for part in sympy.ordered(gap.atoms(sympy.floor, sympy.ceiling)):
        if not part.has(Bound):
            u, up = part.args[0], int(part.func is sympy.ceiling)
            yield Estimate(part, 1, u + up, "By rounding")
            yield Estimate(part, -1, u + up - 1, "By rounding")


def factorials(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    """Two textbook facts, which are taken on trust."""
    for part in (p for p in sympy.ordered(gap.atoms(sympy.Function)) if not p.has(Bound)):
        u, *others = part.args
        if part.func is sympy.binomial and u.is_integer and others[0].is_integer:
            yield Estimate(part, 1, 2**u, "By the binomial theorem", ((scope, ge(u, 0)),))
        if part.func is sympy.gamma and not u.is_integer:
            main = sympy.sqrt(2 * sympy.pi) * u ** (u - sympy.S.Half) * sympy.exp(-u)
            for side, bound in ((-1, main), (1, main * sympy.exp(1 / (12 * u)))):
                yield Estimate(part, side, bound, "By Stirling's formula", ((scope, gt(u, 0)),))


def series(scope: Scope, gap: Formula) -> Iterator[Estimate]:
    for node in outermost(gap):
        _, _, low, high = opened(node)
        if node.func is not sympy.Product and not low.is_infinite and in_order(scope, low, high):
            for way in (-1, 1):
                yield from _monotone(scope, node, way)
            yield from _geometric(scope, node) if node.func is sympy.Sum else ()


def _monotone(scope: Scope, node: Formula, way: int) -> Iterator[Estimate]:
    """A sum against its integral, and a body against its value at an end."""
    body, k, low, high = opened(node)
    t, is_sum = Bound(k.name, real=True), node.func is sympy.Sum
    curve, reason = put(body, {k: t}), f"Since the body {'rises' if way > 0 else 'falls'}"

    def area(a: Formula, b: Formula) -> Formula:
        return sympy.Integral(curve, (t, a, b))

    def needs(a: Formula, b: Formula) -> tuple[tuple[Scope, Formula], ...]:
        within, x, f = inside(scope, area(a, b), closed=is_sum)
        slope, smooth = derivative(f, x) or (sympy.nan, sympy.false)
        return ((within, smooth & ge(way * slope, 0)),)

    ends, own = [(-way, low), (way, high)][: 1 if high.is_infinite else 2], needs(low, high)
    if is_sum and (way < 0 or not high.is_infinite):
        for side, end in ends:
            yield Estimate(node, side, area(low, high) + put(body, {k: end}), reason, own)
        for side, a, b in ((-way, low - 1, high), (way, low, high + 1)):
            yield Estimate(node, side, area(a, b), reason, needs(a, b))
    for side, end in () if high.is_infinite else ends[::-1]:
        reached = (scope, put(defined(curve, "continuous", t), {t: end}))
        bound = (high - low + int(is_sum)) * put(body, {k: end})
        yield Estimate(node, side, bound, reason, (*own, reached))


def _geometric(scope: Scope, node: Formula) -> Iterator[Estimate]:
    """Terms that are not negative: against the whole series, or against a geometric one."""
    body, k, low, high = opened(node)
    whole = sympy.Sum(body, (k, low, sympy.oo))
    within, j, term = inside(scope, whole)
    signed = (within, ge(term, 0))
    if not high.is_infinite and not body.has(*high.free_symbols):
        yield Estimate(node, 1, whole, "Since no term is negative", (signed,))
    if any(power.as_base_exp()[1].has(k) for power in body.atoms(sympy.Pow, sympy.exp)):
        for ratio in RATIOS:
            falls = (within, le(put(term, {j: j + 1}), ratio * term))
            reason = f"Since each term is at most {ratio} of the one before"
            yield Estimate(node, 1, put(body, {k: low}) / (1 - ratio), reason, (signed, falls))
