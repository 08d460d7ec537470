"""The search for a proof: quick methods first, then those that reduce a goal to others.

Its effort is limited by counted work, never by the clock.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import sympy
import z3
from sympy.logic.boolalg import BooleanFunction
from sympy.polys.polyerrors import BasePolynomialError

from riskbounds.proofs.deciding import (
    bounding,
    boxes,
    calculus,
    cases,
    closed_forms,
    induction,
    monomials,
    reshaping,
    search,
    smt,
    termwise,
)
from riskbounds.proofs.deciding.algebra import canonical, outermost, vanishes
from riskbounds.proofs.deciding.existence import exists
from riskbounds.proofs.deciding.floats import Cloud
from riskbounds.proofs.deciding.goals import GIVEN, Goal, Proof, Scope, proof
from riskbounds.proofs.deciding.points import truth_at
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    BINDERS,
    Formula,
    Point,
    Quantity,
    Statement,
    eq,
    ge,
    gt,
    le,
    symbols_of,
    without_quadrature,
)

WORK = 700  # A quick call of z3 is about one unit.
DEPTHS = (0, 1, 2, 3, 5)
# How sympy turns down an expression that it cannot work on. The method then declines.
REFUSALS = (ArithmeticError, NotImplementedError, TypeError, ValueError, BasePolynomialError)

Method = Callable[[Scope, Goal], Proof | None]
METHODS: tuple[Method, ...] = (
    monomials.by_monomials,
    cases.by_substitution,
    closed_forms.by_closed_form,
    reshaping.by_rescaling,
    termwise.by_terms,
    reshaping.by_factors,
    reshaping.by_logarithms,
    bounding.by_one_branch,
    cases.by_cases,
    calculus.by_derivative,
    induction.by_induction,
    bounding.by_bounds,
    reshaping.by_homogeneity,
    boxes.by_boxes,
    cases.by_first_value,
)


class OutOfWork(Exception):
    pass


class Prover:
    """One claim's search. `candidates` are points at which z3 suspects that the claim fails."""

    def __init__(self, work: float = WORK, methods: Sequence[Method] = METHODS) -> None:
        self.work, self.methods = work, methods
        self.claims: list[Formula] = []
        self.candidates: list[Point] = []
        self._clouds: dict[object, Cloud] = {}
        self._known: dict[object, Proof | int] = {}  # A proof, or the depth that found none.

    @cached_property
    def _z3(self) -> z3.Context:
        """Its own, since z3's choices depend on the terms that it has seen."""
        return z3.Context()

    def spend(self, work: float) -> None:
        self.work -= work
        if self.work < 0:
            raise OutOfWork

    def cloud(self, given: tuple[Formula, ...], formula: Formula) -> Cloud:
        symbols = tuple(symbols_of([*given, formula]))
        if (given, symbols) not in self._clouds:
            self.spend(0.2)
            self._clouds[given, symbols] = search.cloud(given, symbols) if symbols else {}
        return self._clouds[given, symbols]

    @without_quadrature()
    def settle(
        self, statement: Statement, facts: Sequence[Formula] = (), quick: bool = False
    ) -> Proof | None:
        """A proof that the conclusion is defined and true, wherever hypotheses and facts hold."""
        scope, claim = Scope(self).assuming(*statement.given), statement.conclusion
        self.claims.append(claim)
        try:
            with_facts = replace(scope, facts=tuple(map(canonical, facts)))
            if (found := self.prove(with_facts, claim)) or quick:
                return found
            wholly = True
            for fact in with_facts.facts:
                applies, gives = fact.args if fact.func is sympy.Implies else (sympy.true, fact)
                if scope.shows(applies):
                    scope = scope.assuming(gives)
                elif cases.is_total(scope, applies):
                    scope = scope.assuming(~applies | gives)
                else:
                    wholly = False
            if wholly and not scope.plausible(claim):
                return None
            # Facts, plain algebra and many symbols are z3's own ground, so its turn comes early.
            is_plain = _is_algebraic(claim) or len(claim.free_symbols) > 3
            z3_after = 0 if facts or statement.has(Quantity) else 1 if is_plain else 2
            for depth in DEPTHS:
                found = self.prove(replace(scope, depth=depth), claim) if depth else None
                if depth == z3_after:
                    found = found or self._by_z3(with_facts, claim, smt.HARD)
                elif depth == 0 and z3_after == 1:
                    found = self._by_z3(with_facts, claim, smt.HARD[:1])
                if found:
                    return found
        except OutOfWork:
            pass
        return None

    def prove(self, scope: Scope, claim: Formula) -> Proof | None:
        if claim is sympy.true or claim in scope.given:
            return GIVEN
        key = scope.given, scope.facts, claim
        known = self._known.get(key, -1)
        if not isinstance(known, int):
            return known
        if known >= scope.depth or claim.has(sympy.nan, sympy.zoo):
            return None
        self._known[key] = scope.depth  # Which also stops a goal from resting on itself.
        self.spend(0.1)
        found = None
        if scope.plausible(claim):
            found = self._quickly(scope, claim) if known < 0 else None
            found = found or self._reduced(scope, claim)
        if found:
            self._known[key] = found
        return found

    def _quickly(self, scope: Scope, claim: Formula) -> Proof | None:
        if not claim.free_symbols and truth_at([claim], {}):
            return proof("{} holds in exact or interval arithmetic.", claim)
        with suppress(*REFUSALS):
            is_identity = claim.is_Equality and vanishes(claim.lhs - claim.rhs, scope.sign)
            if is_identity and self._has_value(scope, claim):
                return proof("{} is an identity of exact algebra.", claim)
        return self._by_z3(scope, claim, smt.QUICK)

    def _by_z3(self, scope: Scope, claim: Formula, turns: Sequence[smt.Turn]) -> Proof | None:
        if not all(exists(scope, node) for node in outermost(claim)):
            return None
        written = Statement(scope.given, _with_conditions(claim))
        attempt = smt.prove(written, scope.facts, turns, self._z3, self.spend)
        self.candidates += [attempt.candidate] if attempt.candidate else []
        return proof("z3 proves {}.", claim) if attempt.proved else None

    def _has_value(self, scope: Scope, relation: Formula) -> bool:
        """Limits and derivatives are left to `closed_forms`, which goes before any other use."""
        nodes = outermost(relation)
        return bool(scope.prove(defined(relation))) and all(exists(scope, n) for n in nodes)

    def _reduced(self, scope: Scope, claim: Formula) -> Proof | None:
        if isinstance(claim, BooleanFunction):
            return cases.by_logic(scope, claim)
        if not claim.is_Relational or scope.depth == 0:
            return None
        if claim.has(sympy.Limit, sympy.Derivative):
            return closed_forms.by_limits(scope, claim)
        if not self._has_value(scope, claim):
            return None
        gap = canonical(claim.lhs - claim.rhs)
        if claim.rel_op == "!=":
            side = scope.tendency(gap)
            found = scope.prove(gt(side * gap, 0), cost=0) if side else None
            return found or cases.by_hypotheses(scope, claim)
        goal = Goal(-gap if "<" in claim.rel_op else gap, claim.rel_op.replace("<", ">"))
        is_tie = goal.relation == ">=" and scope.values(gap).size and scope.plausible(eq(gap, 0))
        if is_tie and (found := scope.prove(eq(goal.gap, 0), cost=0)):
            return found
        if any(h.func is sympy.Or and h.has(*gap.free_symbols) for h in scope.given):
            return cases.by_hypotheses(scope, claim)
        for method in self.methods:
            self.spend(0.1)
            with suppress(*REFUSALS):
                if found := method(scope, goal):
                    return found
        if goal.relation == "==" and scope.depth > 2:
            return scope.prove(ge(gap, 0) & le(gap, 0), cost=2)
        return cases.by_hypotheses(scope, claim)


def _is_algebraic(claim: Formula) -> bool:
    exponents = all(power.exp.is_Rational for power in claim.atoms(sympy.Pow))
    return exponents and not claim.has(sympy.Function, *BINDERS)


def _with_conditions(claim: Formula) -> Formula:
    """In canonical form, with the conditions that this would lose spelled out."""
    if claim.is_Relational:
        return canonical(claim) & _with_conditions(defined(claim))
    if claim.func in (sympy.And, sympy.Or):
        return claim.func(*map(_with_conditions, claim.args))
    plain = claim.to_nnf(simplify=False) if isinstance(claim, BooleanFunction) else claim
    return claim if plain == claim else _with_conditions(plain)
