"""The range of one variable under the hypotheses, and a function's values at its ends."""

from typing import NamedTuple

import numpy as np
import sympy

from riskbounds.proofs.deciding.floats import floats
from riskbounds.proofs.deciding.goals import Scope
from riskbounds.proofs.deciding.roots import linear_root, power_root
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import RANGED, Formula, declared, ge, gt, le, lt, put
from riskbounds.proofs.language.limits import Asymptotics, Undecided, approaching


class End(NamedTuple):
    at: Formula
    closed: bool


class Range(NamedTuple):
    """Every admissible point meets `rest`, which says nothing of x, and has x between the ends."""

    low: End
    high: End
    rest: Scope


def range_of(scope: Scope, x: Formula) -> Range:
    """Of several bounds on one side, the one that binds most often."""
    ends: dict[int, list[End]] = {1: [], -1: []}
    for h in (*declared(x, x), *scope.given):
        if hasattr(h, "lts") and h.has(x) and (found := _bound(scope, h, x)):
            ends[found[0]].append(_whole(found[1], found[0]) if x.is_integer else found[1])
    apart = [
        (le if low.closed and high.closed else lt)(low.at, high.at)
        for low in ends[1]
        for high in ends[-1]
        if (low.at - high.at).free_symbols
    ]
    rest = scope.only([*(h for h in scope.given if not h.has(x)), *apart])
    return Range(_tightest(scope, ends[1], 1), _tightest(scope, ends[-1], -1), rest)


def _bound(scope: Scope, h: Formula, x: Formula) -> tuple[int, End] | None:
    """1 for a lower bound or −1 for an upper one, and the bound."""
    gap, closed = h.gts - h.lts, "=" in h.rel_op
    if (root := linear_root(gap, x)) is not None:
        side = scope.sign(gap.coeff(x) or gap.diff(x))
        return (side, End(root, closed)) if side else None
    if (root := power_root(h, x)) is not None:
        for side in (1, -1):
            if scope.shows((ge if closed else gt)(side * (x - root), 0)):
                return side, End(root, closed)
    return None


def _whole(end: End, side: int) -> End:
    if end.at.is_integer:
        return End(end.at + side * (not end.closed), True)
    if end.at.is_Rational:
        return End((sympy.ceiling if side > 0 else sympy.floor)(end.at), True)
    return end


def _tightest(scope: Scope, ends: list[End], side: int) -> End:
    if len(ends) < 2:
        return ends[0] if ends else End(-side * sympy.oo, False)
    cloud = scope.prover.cloud(scope.given, sympy.Tuple(*(end.at for end in ends)))
    values = np.array(
        np.broadcast_arrays(*(side * np.atleast_1d(floats(e.at, cloud)) for e in ends))
    )
    wins = (values >= values.max(axis=0)).sum(axis=1)
    return max(zip(wins, ends, strict=True), key=lambda pair: (pair[0], not pair[1].closed))[1]


def is_continuous_at(scope: Scope, f: Formula, x: Formula, end: Formula) -> bool:
    """Whether f has a value at x = end, to which it tends within its domain."""
    condition = put(defined(f, "continuous", x), {x: end})
    return not condition.has(sympy.nan, sympy.zoo) and scope.shows(condition)


def value_towards(scope: Scope, f: Formula, x: Formula, end: Formula, side: int) -> Formula:
    """The limit of f as the real x tends to `end` from above (side 1) or below; or None."""
    moving = any(node.has(x) for node in f.atoms(*RANGED))
    if not (end.is_infinite or moving) and is_continuous_at(scope, f, x, end):
        return put(f, {x: end})
    along, s = approaching(f, x, end, side)
    scope.prover.spend(2)
    try:
        return Asymptotics(s, scope.sign).limit(along)
    except Undecided:
        return None
