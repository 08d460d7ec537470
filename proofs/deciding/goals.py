"""What the ways of proving share: a goal, the hypotheses in force, and a proof that can be read.

A method is a function from a `Scope` and a `Goal` to a `Proof`, or to None if it declines. It may
take the goal's expression to be defined throughout the scope, and its sums and integrals to exist.
It reduces the goal to others, for which it calls the scope. Floats only tell it what to try.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
import sympy

from riskbounds.proofs.deciding.algebra import canonical
from riskbounds.proofs.deciding.floats import Array, Cloud, floats, margin
from riskbounds.proofs.deciding.points import constant_sign
from riskbounds.proofs.language.formulas import BINDERS, Formula, eq, ge, gt, le, lt
from riskbounds.proofs.language.typesetting import tex

BREACH = 1e-8  # A relative margin below minus this is no rounding.


class Line(NamedTuple):
    """A sentence with a {} for each formula."""

    text: str
    formulas: tuple[Formula, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether it goes without saying: a hypothesis, or a comparison of two fractions."""
        sides = [side for formula in self.formulas for side in formula.args]
        is_trivial = bool(sides) and all(side.is_Rational for side in sides)
        return self == GIVEN[0] or (is_trivial and self.formulas[0].is_Relational)

    def __str__(self) -> str:
        return self.text.format(*(f"${tex(formula)}$" for formula in self.formulas))


Proof = tuple[Line, ...]


def proof(text: str, *formulas: Formula) -> Proof:
    return (Line(text, formulas),)


GIVEN = proof("That is given.")


class Goal(NamedTuple):
    """That `gap` is positive (">"), nonnegative (">=") or zero ("==")."""

    gap: Formula
    relation: str

    def of(self, gap: Formula) -> Formula:
        """The same demand, made of another expression."""
        return sympy.Rel(gap, 0, self.relation, evaluate=False)


class Prover(Protocol):
    claims: list[Formula]

    def prove(self, scope: "Scope", claim: Formula) -> Proof | None: ...

    def cloud(self, given: tuple[Formula, ...], formula: Formula) -> Cloud: ...

    def spend(self, work: float) -> None: ...


@dataclass(frozen=True)
class Scope:
    """Hypotheses, and how many more reductions may be nested. Only z3 reads the `facts`."""

    prover: Prover
    given: tuple[Formula, ...] = ()
    depth: int = 0
    facts: tuple[Formula, ...] = ()

    def assuming(self, *hypotheses: Formula) -> "Scope":
        new = (part for h in hypotheses for part in _conjuncts(canonical(h)))
        return replace(self, given=tuple(dict.fromkeys([*self.given, *new])))

    def only(self, hypotheses: Iterable[Formula]) -> "Scope":
        return Scope(self.prover, (), self.depth).assuming(*hypotheses)

    def prove(self, claim: Formula, cost: int = 1) -> Proof | None:
        """A proof that the claim is defined and true. A step that must end costs no depth."""
        return self.prover.prove(replace(self, depth=max(self.depth - cost, 0)), claim)

    def shows(self, claim: Formula) -> bool:
        """Whether a side condition holds, by the quick methods alone."""
        return self.prover.prove(replace(self, depth=0), claim) is not None

    def values(self, expr: Formula) -> Array:
        """At some admissible points, where floats can tell."""
        found: Array = np.atleast_1d(floats(expr, self.prover.cloud(self.given, expr)))
        return found[np.isfinite(found)]

    def plausible(self, claim: Formula) -> bool:
        """Whether floats see no breach."""
        found = margin(claim, self.prover.cloud(self.given, claim))
        return bool(self.facts) or not np.any(found < -BREACH)

    def tendency(self, expr: Formula) -> int | None:
        """The sign that the expression seems to have, zero allowed."""
        return next((s for s in (1, -1) if self.plausible(ge(s * expr, 0))), None)

    def sign(self, expr: Formula) -> int | None:
        """The proved sign of an expression that is defined."""
        if expr == 0:
            return 0
        if not expr.has(*BINDERS):
            if not expr.free_symbols:
                return constant_sign(expr) or (0 if self.shows(eq(expr, 0)) else None)
            if expr.is_positive or expr.is_negative:
                return 1 if expr.is_positive else -1
        for side, relation in ((1, gt), (-1, lt), (0, eq)):
            margins = margin(relation(expr, 0), self.prover.cloud(self.given, expr))
            if not np.any(margins < (0 if side else -BREACH)) and self.shows(relation(expr, 0)):
                return side
        return None

    def between(self, low: Formula, x: Formula, high: Formula, closed: bool = False) -> "Scope":
        below = le if closed else lt
        pairs = ((low, x), (x, high))
        return self.assuming(
            *(below(a, b) for a, b in pairs if not (a.is_infinite or b.is_infinite))
        )


def _conjuncts(hypothesis: Formula) -> Iterator[Formula]:
    """The hypothesis in as many parts as can be, with |u| ≤ a as two."""
    if hypothesis is sympy.true:
        return
    if not hypothesis.is_Relational and isinstance(hypothesis, sympy.logic.boolalg.BooleanFunction):
        hypothesis = hypothesis.to_nnf(simplify=False)
    parts = hypothesis.args if hypothesis.func is sympy.And else ()
    if hasattr(hypothesis, "lts"):
        small, large = hypothesis.lts, hypothesis.gts
        below = le if "=" in hypothesis.rel_op else lt
        if small.func in (sympy.Abs, sympy.Max):
            each = small.args if small.func is sympy.Max else (small.args[0], -small.args[0])
            parts = [below(part, large) for part in each]
        elif large.func is sympy.Min:
            parts = [below(small, part) for part in large.args]
    if not parts:
        yield hypothesis
    for part in parts:
        yield from _conjuncts(part)
