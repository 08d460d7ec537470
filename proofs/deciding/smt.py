"""Proof by z3's decision procedure for real polynomial arithmetic.

Whatever is not a polynomial (a root, a logarithm, a ceiling) becomes a fresh variable, of which
z3 is told only true facts. So "no solution" proves the statement, and a solution refutes nothing
until it is confirmed. z3's work is counted in its own units, so a busy machine changes nothing.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
import z3
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.deciding.translation import Translation, log_of
from riskbounds.proofs.language.domains import certainly
from riskbounds.proofs.language.formulas import BINDERS, Formula, Point, Statement, put, symbols_of

UNITS_PER_MILLISECOND = 25  # For a net of time only: z3 does not count all of its arithmetic.
UNITS_PER_WORK = 100_000
STALL = 100  # The work that a call costs if it runs into that net.
REFINEMENTS = 12

Spend = Callable[[float], None]
Change = Callable[[Formula, Formula], tuple[Formula, Formula]]


class Turn(NamedTuple):
    """z3's cost varies wildly with its order of the variables, so the long turns differ in that."""

    units: int
    refined: bool = False
    rich: bool = False
    order: int = 0


QUICK = [Turn(60_000)]
HARD = [Turn(240_000, True, rich=True), Turn(3_000_000, True), Turn(1_000_000, order=4)]


class Attempt(NamedTuple):
    proved: bool
    candidate: Point | None = None


def _on_relations(statement: Formula, change: Change) -> Formula:
    if statement.is_Relational:
        return statement.func(*change(statement.lhs, statement.rhs), evaluate=False)
    if isinstance(statement, BooleanFunction):
        return statement.func(*(_on_relations(part, change) for part in statement.args))
    return statement


def sides(gap: Formula) -> tuple[Formula, Formula]:
    """The terms with no minus sign, and the others without theirs."""
    negative = [t for t in sympy.Add.make_args(gap) if t.as_coeff_Mul()[0] < 0]
    return gap - sympy.Add(*negative), sympy.Add(*(-term for term in negative))


@lru_cache(1024)
def _in_logs(lhs: Formula, rhs: Formula) -> tuple[Formula, Formula]:
    """Logarithms of positive sides. They make a comparison of products of powers linear."""
    lhs, rhs = sympy.expand_log(lhs), sympy.expand_log(rhs)
    for a, b in ((lhs, rhs), sides(lhs - rhs)):
        if a.is_positive and b.is_positive:
            return log_of(a), log_of(b)
    return lhs, rhs


@lru_cache(1024)
def _without_common_factors(lhs: Formula, rhs: Formula) -> tuple[Formula, Formula]:
    gap = lhs - rhs
    factors = sympy.Mul.make_args(
        gap if gap.has(sympy.Piecewise, *BINDERS) else sympy.factor_terms(gap)
    )
    return sympy.Mul(*(factor for factor in factors if not factor.is_positive)), sympy.S.Zero


def _root_degrees(parts: Sequence[Formula]) -> dict[Formula, int]:
    """The power of a positive symbol that, put in its place, clears its roots."""
    degrees: dict[Formula, int] = {}
    for s, exponent in (power.args for part in parts for power in part.atoms(sympy.Pow)):
        if s.is_Symbol and s.is_positive and not s.is_integer and exponent.is_Rational:
            degrees[s] = math.lcm(degrees.get(s, 1), exponent.q)
    has_sums = any(part.has(*BINDERS) for part in parts)
    return {s: degree for s, degree in degrees.items() if 2 < degree <= 12 and not has_sums}


def _attempt(form: Sequence[Formula], turn: Turn, context: Any, spend: Spend) -> Attempt | None:
    """Whether the formulas can all hold; None if the work runs out."""
    spend(turn.units / UNITS_PER_WORK)
    translate = Translation()
    formulas = [*map(translate, form), *translate.all_facts(turn.rich)]
    for left in range(REFINEMENTS * turn.refined, -1, -1):
        tactic = z3.With("qfnra-nlsat", ctx=context, variable_ordering_strategy=turn.order)
        solver = tactic.solver()
        solver.set(rlimit=turn.units, timeout=min(turn.units // UNITS_PER_MILLISECOND, 15_000))
        solver.from_string(translate.script(formulas))
        answer = solver.check()
        if answer == z3.unknown and "timeout" in solver.reason_unknown():
            spend(STALL)
        if answer != z3.sat:
            return Attempt(True) if answer == z3.unsat else None
        model = solver.model()

        def value(expr: Formula, model: Any = model) -> Formula:
            found = model.eval(z3.Real(translate.named(expr), context), True)
            found = found.approx(30) if z3.is_algebraic_value(found) else found
            return (
                sympy.Rational(found.as_fraction()) if z3.is_rational_value(found) else sympy.S.One
            )

        if not left or not (tangents := list(translate.tangents(value))):
            break
        spend(1)
        formulas += tangents
    return Attempt(False, {symbol: value(symbol) for symbol in symbols_of(form)})


def prove(
    statement: Statement,
    facts: Sequence[Formula],
    turns: Sequence[Turn],
    context: Any,
    spend: Spend,
) -> Attempt:
    """Try to show that the conclusion is defined and true wherever hypotheses and facts hold.

    Most proofs take milliseconds in the right form, so each form gets each turn. Sums and integrals
    must exist.
    """
    goal = sympy.Not(certainly(statement.conclusion), evaluate=False)
    parts = [*(certainly(h, "necessary") for h in statement.given), *facts, goal]
    degrees = _root_degrees(parts)
    parts = [put(part, {s: s**degree for s, degree in degrees.items()}) for part in parts]
    changes: list[Change] = [_without_common_factors]
    powers = (p for part in parts for p in part.atoms(sympy.Pow))
    if (
        any(part.has(sympy.log, sympy.exp) for part in parts)
        or any(not p.exp.is_Integer or abs(p.exp) > 3 for p in powers)
        or len(statement.symbols) > 3
    ):
        changes.insert(turns[0].refined, _in_logs)
    best = Attempt(False)
    for turn in turns:
        for change in list(changes):
            attempt = _attempt(
                [_on_relations(part, change) for part in parts], turn, context, spend
            )
            if attempt and attempt.proved:
                return attempt
            if attempt and attempt.candidate is not None:
                point = {s: value ** degrees.get(s, 1) for s, value in attempt.candidate.items()}
                best = Attempt(False, point)
                changes.remove(change)
    return best


def follows_linearly(given: Sequence[Formula], claim: Formula) -> bool:
    """For linear relations with maxima and minima, on which z3 has a far faster procedure."""
    translate = Translation()
    solver = z3.SolverFor("QF_LRA", ctx=z3.Context())
    solver.set(rlimit=HARD[1].units)
    solver.from_string(translate.script([*map(translate, given), f"(not {translate(claim)})"]))
    return bool(solver.check() == z3.unsat)
