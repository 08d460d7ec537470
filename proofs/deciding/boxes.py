"""Proof by covering a range with boxes, on each of which balls show the sign.

In one variable, derivatives cover a box at whose end the two sides touch, as in Taylor's formula
with its remainder. An end that is infinite or singular is first cut off, and shown by other means.
"""

from functools import cache

import sympy
from flint import ctx, fmpq

from riskbounds.proofs.deciding.calculus import along, derivative
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.points import BITS, bounds, evaluator, obstacle
from riskbounds.proofs.deciding.ranges import range_of
from riskbounds.proofs.language.formulas import Formula, ge, le, put, symbols_of
from riskbounds.proofs.language.limits import approaching
from riskbounds.proofs.language.numbers import Number, Unknown, hull, sign
from riskbounds.proofs.language.tails import Tails
from riskbounds.proofs.language.values import Evaluator, Values

MOST_BOXES = 3000
STEPS_PER_WORK = 3000
HIGHEST_ORDER = 6
CUTS = (4, 64, 2**12, 2**25, 2**50, 2**100, 2**400)

Box = dict[Formula, tuple[fmpq, fmpq]]


def by_boxes(scope: Scope, goal: Goal) -> Proof | None:
    symbols = symbols_of([goal.gap])
    if goal.relation == "==" and not all(s.is_integer for s in symbols):
        return None
    if not 0 < len(symbols) <= 3:
        return None
    box: Box = {}
    lines: Proof = ()
    for x in symbols:
        ends = []
        for side in (1, -1):
            end = _constant_end(scope, x, side, len(scope.given))
            if len(symbols) == 1 and (end.is_infinite or obstacle(goal.of(goal.gap), {x: end})):
                end, outside = _cut(scope, goal, x, end, side)
                lines += outside
            if end.is_infinite:
                return None
            ends.append(fmpq(end.p, end.q))
        low, high = ends
        box[x] = (fmpq(low.ceil()), fmpq(high.floor())) if x.is_integer else (low, high)
    given = [h for h in scope.given if h.free_symbols <= set(symbols)]
    with ctx.workprec(BITS):
        count = _cover(scope, goal, sympy.And(*given), box)
    where = "the rest" if lines else "the whole range"
    text = f"Interval arithmetic shows {{}} on {where}, in {count} boxes."
    return None if count is None else lines + proof(text, goal.of(goal.gap))


def _constant_end(scope: Scope, x: Formula, side: int, reach: int) -> Formula:
    """A rational below x (side 1) or above it, through chains such as x ≤ y ≤ 1; or infinity."""
    low, high, _ = range_of(scope, x)
    end = (low if side > 0 else high).at
    if end.is_Symbol and reach:
        return _constant_end(scope, end, side, reach - 1)
    if end.free_symbols:
        return sympy.S.Zero if side > 0 and x.is_nonnegative else -side * sympy.oo
    return (
        end
        if end.is_Rational or end.is_infinite
        else (bounds(end) or (-sympy.oo, sympy.oo))[side < 0]
    )


def _cut(scope: Scope, goal: Goal, x: Formula, end: Formula, side: int) -> tuple[Formula, Proof]:
    """A place between which and the end the goal is proved, with the proof; else infinity."""
    if goal.relation == "==":  # A leading term shows only a sign.
        return sympy.oo, ()
    along_s, s = approaching(goal.gap, x, end, side)
    places = [
        sympy.Integer(-side * far) if end.is_infinite else end + side * sympy.Rational(1, far)
        for far in CUTS
    ]
    beyond = [(le if side > 0 else ge)(x, place) for place in places]
    for far, place, case in zip(CUTS, places, beyond, strict=True):
        try:
            with ctx.workprec(BITS):
                is_shown = Tails(Evaluator().value, s, far, {})(along_s).ball > 0
        except Unknown:
            continue
        # The enclosure says nothing of the end itself.
        if is_shown and (end.is_infinite or scope.shows(sympy.Ne(x, end, evaluate=False))):
            return place, proof("For {} its leading term outweighs the others.", case)
    for place, case in list(zip(places, beyond, strict=True))[:3] if scope.depth > 1 else ():
        if found := along(scope.assuming(case), goal, x):
            return place, proof("Suppose that {}.", case) + found
    return sympy.oo, ()


def _cover(scope: Scope, goal: Goal, given: Formula, start: Box) -> int | None:
    """The number of boxes that it took."""
    claim, stack = goal.of(goal.gap), [start]
    touching = _Touching(goal, *start) if len(start) == 1 else None
    for count in range(MOST_BOXES):
        if not stack:
            return count
        box = stack.pop()
        if any(low > high for low, high in box.values()):
            continue
        at = {x: low if low == high else _ball(low, high) for x, (low, high) in box.items()}
        wide = [x for x, (low, high) in box.items() if low < high]
        judge, exact = Evaluator(), evaluator()
        holds = (judge if wide else exact).truth(claim, at)
        is_done = holds or (judge if wide else exact).truth(given, at) is False
        is_done = is_done or bool(wide and touching and touching.covers(exact, *box[wide[0]]))
        scope.prover.spend(0.02 + (judge.steps + exact.steps) / STEPS_PER_WORK)
        if is_done:
            continue
        if not wide or (holds is False and judge.truth(given, at)):
            return None
        x = max(wide, key=lambda x: (box[x][1] - box[x][0]) / (start[x][1] - start[x][0]))
        low, high = box[x]
        if not x.is_integer and (high - low) * 2**40 < max(abs(low), abs(high), fmpq(1, 2**400)):
            return None  # The statement is tight here, so no box will ever do.
        middle = _middle(low, high)
        middle = fmpq(min(middle.floor(), high - 1)) if x.is_integer else middle
        stack += [box | {x: (low, middle)}, box | {x: (middle + int(bool(x.is_integer)), high)}]
    return None


def _ball(low: fmpq, high: fmpq) -> Number:
    return hull(low, high).nonnegative_part() if low >= 0 else hull(low, high)


def _middle(low: fmpq, high: fmpq) -> fmpq:
    """A simple number well inside, since it is at simple numbers that the two sides touch."""
    if high <= 0:
        return -_middle(-high, -low)
    if low < 0:
        return fmpq(0)
    if high > 16 * max(low, fmpq(1)) or (low > 0 and high > 16 * low):
        bits = [int(x.p).bit_length() - int(x.q).bit_length() for x in (low or fmpq(1), high)]
        return fmpq(2) ** (sum(bits) // 2)
    for q in range(1, 13):
        guess = fmpq(((low + high) * q / 2 + fmpq(1, 2)).floor(), q)
        if abs(2 * guess - low - high) * 4 <= 3 * (high - low):
            return guess
    return (low + high) / 2


class _Touching:
    """The derivatives of a function of one variable, taken as they are needed."""

    def __init__(self, goal: Goal, variable: Formula) -> None:
        self.x, self.strict = sympy.Dummy(real=True), goal.relation != ">="
        self.f = put(goal.gap, {variable: self.x})
        self.smooth = (derivative(self.f, self.x) or (None, sympy.false))[1]
        self.usable = goal.relation != "==" and not self.f.has(sympy.Integral)
        self.order = cache(lambda k: self.order(k - 1).diff(self.x) if k else self.f)

    def covers(self, judge: Evaluator, low: fmpq, high: fmpq) -> bool:
        """By the mean value theorem, or from an end where no lower derivative points down."""
        box: Values = {self.x: _ball(low, high)}
        try:
            if not (self.usable and judge.truth(self.smooth, box)):
                return False
            middle = (low + high) / 2
            change = judge.value(self.order(1), box) * (box[self.x] - middle)
            if judge.value(self.f, {self.x: middle}) + change > 0:
                return True
            return self._from(judge, low, 1, box) or self._from(judge, high, -1, box)
        except Unknown:
            return False

    def _from(self, judge: Evaluator, end: fmpq, way: int, box: Values) -> bool:
        for k in range(HIGHEST_ORDER):
            side = judge.side(self.order(k), {self.x: end})
            if side is None or side * way**k < (self.strict and k == 0):
                return False
            if sign(judge.value(self.order(k + 1), box)) == way ** (k + 1):
                return True
            if sympy.count_ops(self.order(k + 1)) > 300:
                break
        return False
