"""Proof by z3's decision procedure for real polynomial arithmetic.

Whatever is not a polynomial (a root, a logarithm, a ceiling) becomes a fresh variable, of which
z3 is told only true facts. So "no solution" proves the statement, and a solution refutes nothing
until it is confirmed.
"""

import operator
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import permutations
from typing import Any, NamedTuple

import sympy
import z3
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.deciding.intervals import COMPARISONS, bounds
from riskbounds.proofs.language.domains import certainly
from riskbounds.proofs.language.formulas import Formula, Point, Statement, declared, symbols_of

MILLISECONDS = 10_000
REFINEMENTS = 12
_CONNECTIVES = {sympy.And: z3.And, sympy.Or: z3.Or, sympy.Not: z3.Not, sympy.Implies: z3.Implies}


class Attempt(NamedTuple):
    proved: bool
    candidate: Point | None = None


class _Translation:
    """sympy formulas as z3 terms, with the facts about each fresh variable."""

    def __init__(self) -> None:
        self.terms: dict[Formula, Any] = {}
        self.facts: list[Any] = []
        # Pairs (u, f(u)) of one increasing function f, under the condition that makes it so.
        self.increasing: dict[Any, list[tuple[Any, Any, Any]]] = defaultdict(list)

    def __call__(self, formula: Formula) -> Any:
        if formula not in self.terms:
            self.terms[formula] = self._translate(formula)
        return self.terms[formula]

    def _translate(self, formula: Formula) -> Any:
        if formula is sympy.true or formula is sympy.false:
            return z3.BoolVal(bool(formula))
        if isinstance(formula, sympy.Rel):
            return COMPARISONS[formula.rel_op](self(formula.lhs), self(formula.rhs))
        if formula.func in _CONNECTIVES:
            return _CONNECTIVES[formula.func](*map(self, formula.args))
        if isinstance(formula, BooleanFunction):
            return self(formula.to_nnf(simplify=False))
        if formula.is_Rational:
            return z3.Q(formula.p, formula.q)
        if formula.is_Add or formula.is_Mul:
            return reduce(operator.add if formula.is_Add else operator.mul, map(self, formula.args))
        if formula.func in (sympy.Max, sympy.Min):
            first = operator.ge if formula.func is sympy.Max else operator.le
            return reduce(lambda a, b: z3.If(first(a, b), a, b), map(self, formula.args))
        if formula.func is sympy.Abs:
            return z3.Abs(self(formula.args[0]))
        if formula.func is sympy.Piecewise:
            term = z3.FreshReal()
            for value, condition in reversed(formula.args):
                term = z3.If(self(condition), self(value), term)
            return term
        if formula.is_Pow and formula.exp.is_Integer:
            power = reduce(operator.mul, [self(formula.base)] * abs(formula.exp.p), z3.Q(1, 1))
            return power if formula.exp >= 0 else 1 / power
        if formula.is_Pow and formula.exp.is_Rational and formula.exp.p != 1:
            root = sympy.Pow(formula.base, sympy.Rational(1, formula.exp.q), evaluate=False)
            return self(sympy.Pow(root, formula.exp.p, evaluate=False))
        self.terms[formula] = variable = z3.FreshReal()
        self._describe(formula, variable)
        return variable

    def _describe(self, expr: Formula, v: Any) -> None:
        """State what is true of the fresh variable v that stands for `expr`."""
        facts = self.facts
        if expr.is_Symbol:
            facts += map(self, declared(expr, expr))
        if expr.is_integer:  # Whole numbers are relaxed to reals, apart from the gaps near zero.
            facts.append(z3.Or(v <= -1, v == 0, v == 1, v >= 2))
        if expr.is_Pow and expr.exp.is_Rational:
            u = self(expr.base)
            power = reduce(operator.mul, [v] * expr.exp.q)
            facts.append(z3.Implies(u >= 0, z3.And(v >= 0, power == u)))
            return
        if expr.is_number and (ends := bounds(expr)):
            facts += [v >= self(ends[0]), v <= self(ends[1])]
        if expr.is_Pow:
            u, e = self(expr.base), self(expr.exp)
            facts.append(z3.Implies(u > 0, z3.And(v > 0, _same_sign(v - 1, e * (u - 1)))))
            self.increasing["exponent", expr.exp].append((u > 0, e * u, v))
            self.increasing["base", expr.base].append((u > 0, (u - 1) * e, v))
        elif expr.func is sympy.log:
            u = self(expr.args[0])
            facts.append(z3.Implies(u > 0, z3.And(v <= u - 1, _same_sign(v, u - 1))))
            self.increasing["log"].append((u > 0, u, v))
        elif expr.func is sympy.exp or expr is sympy.E:
            u = self(expr.as_base_exp()[1])
            facts += [v > 0, v >= 1 + u, v * (1 - u) <= 1]
            self.increasing["log"].append((True, v, u))
        elif expr.func is sympy.ceiling:
            facts += [v >= self(expr.args[0]), v < self(expr.args[0]) + 1]
        elif expr.func is sympy.floor:
            facts += [v <= self(expr.args[0]), v > self(expr.args[0]) - 1]

    def tangents(self, model: Any) -> Iterator[Any]:
        """Facts that are tight at the model, for each logarithm or exponential that it gets wrong.

        They come from log t <= 4 (t^(1/4) - 1) and 1 + t <= exp t, about the model's point.
        """
        for expr, v in list(self.terms.items()):
            if expr.func not in (sympy.log, sympy.exp) or expr.is_number:
                continue
            u = self(expr.args[0])
            at, value = (_rational(model.eval(term, True)) for term in (u, v))
            reach = 2**64 if expr.func is sympy.log else 64
            ends = bounds(expr.func(at, evaluate=False)) if 2**-64 < abs(at) < reach else None
            if ends is None or ends[0] <= value <= ends[1]:
                continue
            if expr.func is sympy.exp:
                at = _rounded(at)
                low, high = map(self, bounds(sympy.exp(at)) or ())
                yield z3.And(v >= low * (1 + u - self(at)), v * (1 - u + self(at)) <= high)
                continue
            root, at = z3.FreshReal(), _rounded(sympy.root(at.evalf(), 4))
            low, high = map(self, bounds(sympy.log(at)) or ())
            near = [v / 4 <= high + root / self(at) - 1, (low + 1 - v / 4) * root <= self(at)]
            yield z3.Implies(u > 0, z3.And(root > 0, root * root * root * root == u, *near))

    def all_facts(self) -> list[Any]:
        return self.facts + [
            z3.Implies(z3.And(guard, other_guard), (u <= other_u) == (v <= other_v))
            for pairs in self.increasing.values()
            for (guard, u, v), (other_guard, other_u, other_v) in permutations(pairs, 2)
        ]


def _same_sign(a: Any, b: Any) -> Any:
    return z3.And((a > 0) == (b > 0), (a < 0) == (b < 0))


def _on_relations(statement: Formula, change: Any) -> Formula:
    if isinstance(statement, sympy.Rel):
        return statement.func(*change(statement.lhs, statement.rhs), evaluate=False)
    if isinstance(statement, BooleanFunction):
        return statement.func(*(_on_relations(part, change) for part in statement.args))
    return statement


def _in_logs(lhs: Formula, rhs: Formula) -> tuple[Formula, Formula]:
    """Logarithms of positive sides. They make a comparison of products of powers linear."""
    lhs, rhs = sympy.expand_log(lhs), sympy.expand_log(rhs)
    if not (lhs.is_positive and rhs.is_positive):
        return lhs, rhs

    def log(expr: Formula) -> Formula:
        if expr.is_Rational:
            return sympy.Add(*(k * sympy.log(p) for p, k in sympy.factorrat(expr).items()))
        if expr.is_Mul and all(factor.is_positive for factor in expr.args):
            return sympy.Add(*map(log, expr.args))
        if expr.is_Pow and expr.base.is_positive and expr.exp.is_real:
            return expr.exp * log(expr.base)
        return sympy.log(expr)

    return log(lhs), log(rhs)


def _without_common_factors(lhs: Formula, rhs: Formula) -> tuple[Formula, Formula]:
    factors = sympy.Mul.make_args(sympy.factor_terms(lhs - rhs))
    return sympy.Mul(*(factor for factor in factors if not factor.is_positive)), sympy.S.Zero


def _attempt(form: Sequence[Formula], milliseconds: int, refinements: int) -> Attempt | None:
    """Whether the formulas can all hold; None if time runs out."""
    translate = _Translation()
    formulas = list(map(translate, form))
    variables = {symbol: translate(symbol) for symbol in symbols_of(form)}
    formulas += translate.all_facts()
    deadline = time.monotonic() + milliseconds / 1000
    for left in range(refinements, -1, -1):
        solver = z3.SolverFor("QF_NRA")
        solver.set(timeout=max(1, int(1000 * (deadline - time.monotonic()))))
        solver.add(*formulas)
        answer = solver.check()
        if answer != z3.sat:
            return Attempt(True) if answer == z3.unsat else None
        model = solver.model()
        if not left or not (tangents := list(translate.tangents(model))):
            break
        formulas += tangents
    return Attempt(False, {s: _rational(model.eval(v, True)) for s, v in variables.items()})


def prove(statement: Statement, facts: Sequence[Formula] = (), *, hard: bool = True) -> Attempt:
    """Try to show that the conclusion is defined and true wherever hypotheses and facts hold.

    Most proofs take milliseconds in the right form, so each form first gets a short turn. Only a
    `hard` try goes on to refine what z3 knows of logarithms, and to wait for it.
    """
    goal = sympy.Not(certainly(statement.conclusion), evaluate=False)
    parts = [*map(certainly, statement.given), *facts, goal]
    short = MILLISECONDS // 50
    changes = (_without_common_factors, _in_logs) if hard else (_in_logs, _without_common_factors)
    refine = hard and any(part.has(sympy.log, sympy.exp) for part in parts)
    turns = [(change, short, REFINEMENTS * refine) for change in changes]
    best = Attempt(False)
    for change, limit, refinements in turns:
        attempt = _attempt([_on_relations(part, change) for part in parts], limit, refinements)
        if attempt and attempt.proved:
            return attempt
        if hard and attempt is None and limit == short:
            turns.append((change, MILLISECONDS, refinements))
        best = attempt or best
    return best


def _rounded(value: Formula) -> Formula:
    return sympy.Rational(f"{float(value):.4g}")


def _rational(value: Any) -> Formula:
    return sympy.Rational(
        (value.approx(30) if z3.is_algebraic_value(value) else value).as_fraction()
    )
