"""Formulas in SMT-LIB, with true facts about each part that is no polynomial."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations
from typing import Any

import sympy
from sympy.logic.boolalg import BooleanFunction

from riskbounds.proofs.deciding.points import bounds
from riskbounds.proofs.language.formulas import BINDERS, Formula, declared

HIGHEST_POWER = 64
_CONNECTIVES = {sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.Implies: "=>"}
# Facts about v = f(u), and whether f is increasing (1) or decreasing (−1).
_KNOWN: dict[Any, tuple[str, int]] = {
    sympy.exp: ("(and (> {v} 0) (>= {v} (+ 1 {u})) (<= (* {v} (- 1 {u})) 1))", 0),
    sympy.log: ("(=> (> {u} 0) (and (<= {v} (- {u} 1)) (>= (* {v} {u}) (- {u} 1))))", 0),
    sympy.ceiling: ("(and (>= {v} {u}) (< {v} (+ {u} 1)))", 0),
    sympy.floor: ("(and (<= {v} {u}) (> {v} (- {u} 1)))", 0),
    sympy.sign: ("(= {v} (ite (> {u} 0) 1 (ite (< {u} 0) (- 1) 0)))", 0),
    sympy.sin: ("(and (<= (- 1) {v} 1) (ite (>= {u} 0) (<= {v} {u}) (>= {v} {u})))", 0),
    sympy.cos: ("(and (<= (- 1) {v} 1) (>= (* 2 {v}) (- 2 (* {u} {u}))))", 0),
    sympy.atan: ("(and (< (- 2) {v} 2) (ite (>= {u} 0) (<= 0 {v} {u}) (<= {u} {v} 0)))", 1),
    sympy.erf: ("(and (< (- 1) {v} 1) (= (> {v} 0) (> {u} 0)) (= (< {v} 0) (< {u} 0)))", 1),
    sympy.erfc: ("(and (< 0 {v} 2) (= (< {v} 1) (> {u} 0)) (= (> {v} 1) (< {u} 0)))", -1),
    sympy.gamma: ("(=> (> {u} 0) (> {v} 0))", 0),
    sympy.harmonic: ("(=> (>= {u} 1) (>= {v} 1))", 0),
}


def log_of(expr: Formula) -> Formula:
    """The logarithm of an expression whose declarations make it positive, split over factors."""
    if expr.is_Rational and expr.p * expr.q < 10**200:
        primes = sympy.factorrat(expr, limit=1000)
        return sympy.Add(*(k * sympy.log(p) for p, k in primes.items()))
    if expr.func in (sympy.Mul, sympy.Max, sympy.Min) and all(a.is_positive for a in expr.args):
        parts = map(log_of, expr.args)
        return sympy.Add(*parts) if expr.is_Mul else expr.func(*parts, evaluate=False)
    if expr.is_Pow and expr.base.is_positive and expr.exp.is_real:
        return expr.exp * log_of(expr.base)
    return sympy.log(expr)


def _power(term: str, count: int) -> str:
    product = f"(* 1 {' '.join([term] * abs(count))})" if count else "1"
    return product if count >= 0 else f"(/ 1 {product})"


class Translation:
    """Each subformula is named once, so the script grows no faster than the formulas."""

    def __init__(self) -> None:
        self.terms: dict[Formula, str] = {}
        self.lines: list[str] = []
        self.facts: list[str] = []
        self.variables: dict[Formula, str] = {}
        # Pairs (u, f(u)) of one increasing function f, under the condition that makes it so.
        self.increasing: dict[Any, list[tuple[str, str, str]]] = defaultdict(list)

    def script(self, formulas: Sequence[str]) -> str:
        return "\n".join([*self.lines, *(f"(assert {formula})" for formula in formulas)])

    def __call__(self, formula: Formula) -> str:
        if formula not in self.terms:
            text = self._translate(formula)
            if text.startswith("(") and isinstance(formula, sympy.Expr) and not formula.is_Rational:
                name = f"t{len(self.lines)}"
                self.lines.append(f"(define-fun {name} () Real {text})")
                text = name
            self.terms[formula] = text
        return self.terms[formula]

    def named(self, expr: Formula) -> str:
        """The variable of a symbol, or of a part that is no polynomial."""
        self(expr)
        return self.variables[expr]

    def _fresh(self, sort: str = "Real") -> str:
        self.lines.append(f"(declare-const v{len(self.lines)} {sort})")
        return f"v{len(self.lines) - 1}"

    def _translate(self, formula: Formula) -> str:
        if formula is sympy.true or formula is sympy.false:
            return str(formula).lower()
        if formula.is_Relational:
            operator = {"==": "=", "!=": "distinct"}.get(formula.rel_op, formula.rel_op)
            self._keep_whole(formula.lhs - formula.rhs)
            return f"({operator} {self(formula.lhs)} {self(formula.rhs)})"
        if formula.func in _CONNECTIVES:
            return f"({_CONNECTIVES[formula.func]} {' '.join(map(self, formula.args))})"
        if isinstance(formula, BooleanFunction):
            return self(formula.to_nnf(simplify=False))
        if not isinstance(formula, sympy.Expr):
            return self._fresh("Bool")
        if formula.is_Rational and max(abs(formula.p), formula.q) < 10**2000:
            size = f"(/ {abs(formula.p)}.0 {formula.q}.0)"
            return size if formula >= 0 else f"(- {size})"
        if formula.is_Add or formula.is_Mul:
            return f"({'+' if formula.is_Add else '*'} {' '.join(map(self, formula.args))})"
        if formula.func in (sympy.Max, sympy.Min):
            a, b = self(formula.args[0]), self(formula.func(*formula.args[1:], evaluate=False))
            return f"(ite ({'>=' if formula.func is sympy.Max else '<='} {a} {b}) {a} {b})"
        if formula.func is sympy.Abs:
            return "(ite (>= {0} 0) {0} (- {0}))".format(self(formula.args[0]))
        if formula.func is sympy.Heaviside:
            return "(ite (> {0} 0) 1 (ite (< {0} 0) 0 {1}))".format(*map(self, formula.args))
        if formula.func is sympy.Piecewise:
            term = self._fresh()
            for value, condition in reversed(formula.args):
                term = f"(ite {self(condition)} {self(value)} {term})"
            return term
        if _is_algebraic(formula) and formula.exp.is_Integer:
            return _power(self(formula.base), formula.exp.p)
        if _is_algebraic(formula) and formula.exp.p != 1:
            root = sympy.Pow(formula.base, sympy.Rational(1, formula.exp.q), evaluate=False)
            return _power(self(root), formula.exp.p)
        self.terms[formula] = self.variables[formula] = variable = self._fresh()
        self._describe(formula, variable)
        return variable

    def _keep_whole(self, gap: Formula) -> None:
        """A whole number that is compared with a fraction skips the gaps on each side of that."""
        shift, rest = gap.as_coeff_Add(rational=True)
        is_known = rest.is_Symbol and abs(shift) < 3
        if shift and not is_known and rest.free_symbols and _is_whole(rest):
            for below in {math.floor(-shift), math.ceil(-shift) - 1}:
                v, ends = self(rest), [self(sympy.Integer(below + j)) for j in (0, 1)]
                self.facts.append(f"(or (<= {v} {ends[0]}) (>= {v} {ends[1]}))")

    def _describe(self, expr: Formula, v: str) -> None:
        """State what is true of the fresh variable v that stands for `expr`."""
        facts = self.facts
        if expr.is_Symbol:
            facts += [self(d) for d in declared(expr, expr)]
        elif isinstance(expr, (sympy.binomial, sympy.Indexed, *BINDERS)) and expr.is_nonnegative:
            facts.append(f"({'>' if expr.is_positive else '>='} {v} 0)")
        if _is_whole(expr):  # Whole numbers are relaxed to reals, apart from the gaps near zero.
            facts.append(f"(or (<= {v} (- 1)) (= {v} 0) (= {v} 1) (= {v} 2) (>= {v} 3))")
        if _is_algebraic(expr):
            u = self(expr.base)
            facts.append(f"(=> (>= {u} 0) (and (>= {v} 0) (= {_power(v, expr.exp.q)} {u})))")
            return
        if expr.is_number and (ends := bounds(expr)):
            facts.append(f"(<= {self(ends[0])} {v} {self(ends[1])})")
        if expr.is_Pow:
            u, e = self(expr.base), self(expr.exp)
            above = f"(* {e} (- {u} 1))"
            same = f"(= (> {v} 1) (> {above} 0)) (= (< {v} 1) (< {above} 0))"
            facts.append(f"(=> (> {u} 0) (and (> {v} 0) {same} (=> (= {e} 1) (= {v} {u}))))")
            facts.append(f"(=> (and (= {u} 0) (>= {e} 0)) (= {v} (ite (= {e} 0) 1 0)))")
            self.increasing["exponent", expr.exp].append((f"(> {u} 0)", f"(* {e} {u})", v))
            self.increasing["base", expr.base].append((f"(> {u} 0)", above, v))
        elif expr is sympy.E:
            self.increasing["log"].append(("true", v, "1"))
        elif expr.func in _KNOWN and len(expr.args) == 1:
            (fact, direction), u = _KNOWN[expr.func], self(expr.args[0])
            facts.append(fact.format(u=u, v=v))
            if direction:
                self.increasing[expr.func].append(("true", u, v if direction > 0 else f"(- {v})"))
            self._describe_more(expr, u, v)

    def _describe_more(self, expr: Formula, u: str, v: str) -> None:
        [inner] = expr.args
        if expr.func is sympy.exp:
            self.increasing["log"].append(("true", v, u))
        elif expr.func is sympy.log:
            self.increasing["log"].append((f"(> {u} 0)", u, v))
            terms = [term for term in inner.args if term.is_positive]
            if inner.is_Add and terms and all(term.is_nonnegative for term in inner.args):
                top = self(sympy.Max(*map(log_of, terms), evaluate=False))
                self.facts.append(f"(<= {top} {v})")
                if len(terms) == len(inner.args):
                    spread = self(log_of(sympy.Integer(len(terms))))
                    self.facts.append(f"(and (< {top} {v}) (<= {v} (+ {top} {spread})))")
        elif expr.func in (sympy.sin, sympy.cos):
            pi, shift = self(sympy.pi), sympy.Rational(int(expr.func is sympy.cos), 2)
            for k in range(-4, 8):
                low, high = (f"(* {self(j - shift)} {pi})" for j in (k, k + 1))
                self.facts.append(f"(=> (< {low} {u} {high}) ({'<' if k % 2 else '>'} {v} 0))")
                self.facts.append(f"(=> (= {low} {u}) (= {v} 0))")

    def all_facts(self, rich: bool) -> list[str]:
        """The facts about each variable, and those that relate two. `rich` adds dearer ones."""
        related = list(self._related(rich))
        return [*self.facts, *related] + [
            f"(=> (and {guard} {other_guard}) (= (<= {u} {other_u}) (<= {v} {other_v})))"
            for pairs in self.increasing.values()
            for (guard, u, v), (other_guard, other_u, other_v) in permutations(pairs, 2)
        ]

    def _related(self, rich: bool) -> Iterator[str]:
        variables = list(self.variables.items())
        whole = [v for expr, v in variables if _is_whole(expr)]
        if any(_is_whole(expr) and not expr.is_Symbol for expr, _ in variables) or rich:
            for a, b in combinations(whole[:5], 2):
                yield f"(or (= {a} {b}) (>= (- {a} {b}) 1) (>= (- {b} {a}) 1))"
        logs = [(self(e.args[0]), v) for e, v in variables if e.func is sympy.log]
        if len(logs) <= (6 if rich else 2):  # log t ≤ t − 1 and log t ≤ t/e, at t = a/b.
            for (a, log_a), (b, log_b) in permutations(logs, 2):
                gap = f"(* {b} (- {log_a} {log_b}))"
                tangents = f"(<= {gap} (- {a} {b})) (<= {gap} (* 0.36788 {a}))"
                yield f"(=> (and (> {a} 0) (> {b} 0)) (and {tangents}))"
        powers = [(e.as_base_exp(), v) for e, v in variables if e.func in (sympy.exp, sympy.Pow)]
        for ((base, e), v), ((other_base, other_e), w) in combinations(powers, 2):
            if base == other_base and not (e.is_Rational or other_e.is_Rational):
                u, ratio, gap = self(base), e / other_e, sympy.expand(e - other_e)
                if ratio.is_Rational and abs(ratio.p) + ratio.q <= 8:
                    yield f"(=> (> {u} 0) (= {_power(v, ratio.q)} {_power(w, ratio.p)}))"
                elif gap.is_Integer and abs(gap) <= 4:
                    yield f"(=> (> {u} 0) (= {v} (* {w} {_power(u, gap.p)})))"
        for expr, v in variables:
            if expr.func is sympy.sin and (cos := self.variables.get(sympy.cos(expr.args[0]))):
                yield f"(= (+ (* {v} {v}) (* {cos} {cos})) 1)"

    def tangents(self, value: Callable[[Formula], Formula]) -> Iterator[str]:
        """Facts that are tight at a model, for each logarithm or exponential that it gets wrong.

        They come from log t <= 4 (t^(1/4) - 1) and 1 + t <= exp t, about the model's point.
        """
        for expr, v in list(self.variables.items()):
            if expr.func not in (sympy.log, sympy.exp) or expr.is_number:
                continue
            [inner] = expr.args
            known = {e: value(e) for e in self.variables if inner.has(e)}
            u, at = self(inner), bounds(inner.xreplace(known))
            reach = 2**64 if expr.func is sympy.log else 64
            if at is None or not 2**-64 < abs(at[0]) < reach:
                continue
            ends = bounds(expr.func(at[0], evaluate=False))
            if ends is None or ends[0] - 1e-15 <= value(expr) <= ends[1] + 1e-15:
                continue
            point = _rounded(float(at[0]) ** (0.25 if expr.func is sympy.log else 1))
            p, (low, high) = self(point), map(self, bounds(expr.func(point)) or ())
            if expr.func is sympy.exp:
                yield f"(>= {v} (* {low} (+ 1 (- {u} {p}))))"
                yield f"(<= (* {v} (- 1 (- {u} {p}))) {high})"
                continue
            root = self._fresh()
            upper = f"(<= (/ {v} 4) (+ {high} (/ {root} {p}) (- 1)))"
            lower = f"(<= (* (- (+ {low} 1) (/ {v} 4)) {root}) {p})"
            yield f"(=> (> {u} 0) (and (> {root} 0) (= {_power(root, 4)} {u}) {upper} {lower}))"


def _is_algebraic(expr: Formula) -> bool:
    is_root = expr.is_Pow and expr.exp.is_Rational
    return bool(is_root and max(abs(expr.exp.p), expr.exp.q) <= HIGHEST_POWER)


def _is_whole(expr: Formula) -> bool:
    return bool(expr.is_integer or expr.func in (sympy.floor, sympy.ceiling))


def _rounded(value: float) -> Formula:
    return sympy.Rational(f"{value:.4g}")
