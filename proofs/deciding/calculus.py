"""Proof from the sign of a derivative, and the value at the place where the function is least."""

from collections.abc import Iterator

import numpy as np
import sympy

from riskbounds.proofs.deciding.algebra import factors, outermost
from riskbounds.proofs.deciding.existence import exists
from riskbounds.proofs.deciding.floats import floats
from riskbounds.proofs.deciding.goals import Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.ranges import End, is_continuous_at, range_of, value_towards
from riskbounds.proofs.deciding.reshaping import isolated, without_signed_factors
from riskbounds.proofs.deciding.roots import quick_roots
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    DELICATE,
    ROUNDED,
    Formula,
    eq,
    fresh,
    ge,
    gt,
    le,
    opened,
    put,
    symbols_of,
)

_ROUGH = (*DELICATE, sympy.Sum, sympy.Product, sympy.binomial, sympy.harmonic, sympy.gamma)
_JUMPING = (*ROUNDED, sympy.Sum, sympy.Product, sympy.Integral)


def derivative(f: Formula, x: Formula) -> tuple[Formula, Formula] | None:
    """The derivative in a real x, and a condition for it to be that. x may be a limit of ∫."""
    if any(x in part.free_symbols for part in f.atoms(*_ROUGH)):
        return None
    marks = {part: sympy.Dummy(real=True) for part in [*outermost(f), *f.atoms(*_ROUGH)]}
    masked, condition = put(f, marks), defined(f, "smooth", x)
    slope = masked.diff(x)
    for node in (node for node in outermost(f) if x in node.free_symbols):
        if node.func is not sympy.Integral or (body := opened(node)[0]).has(x, *_JUMPING):
            return None
        _, t, low, high = opened(node)
        for side, end in ((-1, low), (1, high)):
            if end.has(x):
                slope += masked.diff(marks[node]) * side * put(body, {t: end}) * end.diff(x)
                condition &= put(defined(body, "continuous"), {t: end}) & defined(end, "smooth", x)
    if slope.has(sympy.Derivative, sympy.Subs):
        return None
    return put(slope, {mark: part for part, mark in marks.items()}), condition


def by_derivative(scope: Scope, goal: Goal) -> Proof | None:
    for x in sorted(symbols_of([goal.gap]), key=lambda s: goal.gap.count(s)):
        for f in (goal.gap, *isolated(scope, goal.gap, x)):
            if found := along(scope, goal._replace(gap=f), x):
                return found if f is goal.gap else proof("It has the sign of {}.", f) + found
    return None


def along(scope: Scope, goal: Goal, variable: Formula) -> Proof | None:
    """The goal for every real value between the variable's bounds."""
    if derivative(goal.gap, variable) is None:
        return None
    scope.prover.spend(0.5)
    curve = _Curve(scope, goal, variable)
    if not curve.whole.plausible(goal.of(curve.f)):
        return None
    low, high, slope = curve.low, curve.high, curve.slope
    if goal.relation == "==":
        return curve.level()
    if side := curve.whole.tendency(slope):
        return curve.piece(low, high, side)
    for turn in curve.turns():
        middle = End(turn, True)
        left = curve.rest.between(low.at, curve.x, turn).plausible(le(slope, 0))
        if left and curve.rest.between(turn, curve.x, high.at).plausible(ge(slope, 0)):
            falls = curve.piece(low, middle, -1)
            if falls and (rises := curve.piece(middle, high, 1)):
                return tuple(dict.fromkeys(falls + rises))
    return curve.hill()


class _Curve:
    """The gap as a function of one real variable. `x` is that, declared positive if it is."""

    def __init__(self, scope: Scope, goal: Goal, variable: Formula) -> None:
        self.low, self.high, self.rest = range_of(scope, variable)
        self.goal, self.real = goal, sympy.Dummy(variable.name, real=True)
        self.general = put(goal.gap, {variable: self.real})
        low = self.low.at
        is_positive = not low.is_infinite and (low.is_nonnegative or self.rest.shows(ge(low, 0)))
        taken = [s for s in symbols_of([goal.gap, *scope.given]) if s != variable]
        self.x = fresh(variable.name, taken, real=True, positive=is_positive or None)
        self.f = put(goal.gap, {variable: self.x})
        self.slope, self.smooth = derivative(self.f, self.x) or (sympy.nan, sympy.false)
        self.whole = self.rest.between(low, self.x, self.high.at)

    def turns(self) -> Iterator[Formula]:
        """Guesses at where the derivative vanishes."""
        x, others = self.x, [s for s in symbols_of([self.f]) if s != self.x]
        guesses = [*map(sympy.Rational, (0, 1, "1/2")), *others]
        guesses += [
            r for base, _ in factors(self.slope) if base.has(x) for r in quick_roots(base, x)
        ]
        if not others:
            cloud = self.whole.prover.cloud(self.whole.given, x)
            least = cloud[x][np.argsort(floats(self.f, cloud))[:1]]
            guesses += [sympy.Rational(at).limit_denominator(12) for at in least]
        for guess in dict.fromkeys(guesses):
            flat = put(self.slope, {x: guess})
            if flat.has(sympy.nan, sympy.zoo, sympy.I) or not self.rest.plausible(eq(flat, 0)):
                continue
            if self.rest.shows(gt(guess, 0) if x.is_positive else defined(guess)):
                yield guess

    def _is_smooth(self, scope: Scope) -> bool:
        return bool(scope.prove(self.smooth)) and all(exists(scope, n) for n in outermost(self.f))

    def _reaches(self, *ends: End) -> bool:
        """Whether what holds inside the range holds too at those ends that belong to it."""
        closed = (end.at for end in ends if end.closed)
        return all(is_continuous_at(self.rest, self.general, self.real, at) for at in closed)

    def _anchor(self, end: End, side: int, goal: Goal) -> Proof | None:
        value = value_towards(self.rest, self.general, self.real, end.at, side)
        if value is None or value == -sympy.oo or (value.is_infinite and goal.relation == "=="):
            return None
        where = "At {} it is {}." if end.closed else "Towards {} it tends to {}."
        line = proof(where, eq(self.x, end.at), value)
        if value == sympy.oo or (value == 0 and goal.relation != ">"):
            return line
        found = self.rest.prove(goal.of(value))
        return found and line + found

    def piece(self, low: End, high: End, side: int) -> Proof | None:
        """On one stretch, where the function rises (side 1) or falls."""
        scope, start = self.rest.between(low.at, self.x, high.at), low if side > 0 else high
        # From an end that is left out, a strict slope makes a weak bound strict.
        options = [(self.goal, ge)]
        if self.goal.relation == ">" and not start.closed:
            options.append((self.goal._replace(relation=">="), gt))
        for goal, relation in options:
            anchor = self._anchor(start, side, goal)
            if not (anchor and self._reaches(low, high) and self._is_smooth(scope)):
                continue
            if found := scope.prove(relation(side * self.slope, 0)):
                way = "rises" if side > 0 else "rises to the left"
                text = f"From there it {way}: in {{}} its slope is {{}}."
                return anchor + proof(text, self.x, self.slope) + found
        return None

    def level(self) -> Proof | None:
        """An identity: the derivative is zero, and so is the value at one place."""
        flat = self.whole.prove(eq(self.slope, 0))
        if not (flat and self._is_smooth(self.whole) and self._reaches(self.low, self.high)):
            return None
        anchor = self._anchor(self.low, 1, self.goal) or self._anchor(self.high, -1, self.goal)
        return anchor and anchor + proof("Its derivative in {} is zero.", self.x) + flat

    def hill(self) -> Proof | None:
        """If the derivative has the sign of a falling function, the least value is at an end."""
        for signed in (self.slope, sympy.Mul(*without_signed_factors(self.whole, self.slope))):
            bend, smooth = derivative(signed, self.x) or (sympy.S.One, sympy.false)
            if not self.whole.plausible(le(bend, 0)):
                continue
            left = self._anchor(self.low, 1, self.goal)
            right = left and self._anchor(self.high, -1, self.goal)
            if not (left and right and self._reaches(self.low, self.high)):
                return None
            is_smooth = self._is_smooth(self.whole) and self.whole.prove(smooth)
            if is_smooth and (found := self.whole.prove(le(bend, 0))):
                text = "It is least at an end: its slope has the sign of {}, which falls."
                return left + right + proof(text, signed) + found
        return None
