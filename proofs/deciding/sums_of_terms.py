"""Proofs about sums over sequences of any length: by a tangent, or by induction on the length.

Each sum is first split into sums of simple terms, and each of those gets a name.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import sympy

from riskbounds.proofs.deciding.algebra import canonical, outermost
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.goals import Proof, proof
from riskbounds.proofs.deciding.prover import WORK, Prover
from riskbounds.proofs.deciding.roots import linear_root, quick_roots
from riskbounds.proofs.deciding.sequences import indices_of, of_every_term, term_of
from riskbounds.proofs.deciding.termwise import linear_in
from riskbounds.proofs.language.domains import certainly, defined
from riskbounds.proofs.language.formulas import (
    Formula,
    Statement,
    counts_by_one,
    declared,
    eq,
    fresh,
    ge,
    opened,
    put,
    rewritten,
)


class Named(NamedTuple):
    """A statement in names for sums over `count` terms. `each` holds of every term's `xs`."""

    given: tuple[Formula, ...]
    claim: Formula
    terms: dict[Formula, Formula]
    xs: list[Formula]
    each: tuple[Formula, ...]
    count: Formula


def _settle(claim: Formula, *given: Formula, facts: Sequence[Formula] = ()) -> Proof | None:
    return Prover(WORK / 4).settle(Statement(given, claim), facts)


def prove(statement: Statement, facts: Sequence[Formula]) -> Proof | None:
    naming = _Naming(statement, facts)
    try:
        named, known = naming.named()
    except _Irregular:
        return None
    plain = (h for h in statement.given if not h.has(sympy.Indexed))
    if not _settle(ge(named.count, 1), *plain):
        return None
    if not _settle(sympy.And(*naming.needs), *named.given, *named.each):
        return None
    found = Prover(WORK / 20).settle(Statement(named.given, named.claim), known)
    for pivots in _pivots(named) if named.claim.is_Relational else ():
        found = found or _by_tangent(named, pivots)
    found = found or _by_length(named, naming.high)
    names = sympy.And(*(eq(name, node) for name, node in naming.sums.items()))
    return found and proof("Let {}.", names) + found


class _Irregular(Exception):
    """A sum runs over another range, or a term depends on its place."""


class _Naming:
    def __init__(self, statement: Statement, facts: Sequence[Formula]) -> None:
        self.statement, self.general = statement, of_every_term(statement)
        self.facts = [put(fact, dict.fromkeys(self.general, sympy.true)) for fact in facts]
        self.parts = [*statement.given, statement.conclusion, *facts]
        bases = set().union(*(part.atoms(sympy.IndexedBase) for part in self.parts))
        self.xs = {b: term_of(b, fresh(f"{b}_j", self.parts).name) for b in sympy.ordered(bases)}
        self.names: dict[Formula, Formula] = {}  # Of each simple term's sum.
        self.sums: dict[Formula, Formula] = {}
        self.needs: list[Formula] = []  # For every term to have a value.
        self.signs: list[Formula] = []
        self.low = self.high = None

    def named(self) -> tuple[Named, list[Formula]]:
        claim = self._in_names(self.statement.conclusion)
        given = [self._in_names(h) for h in self.statement.given if h not in self.general]
        known = [f for f in map(self._in_names, self.facts) if not f.has(sympy.Indexed)]
        if self.high is None or claim.has(sympy.Indexed):
            raise _Irregular
        plain = (h for h in (*given, *self.signs) if not h.has(sympy.Indexed))
        terms = {name: term for term, name in self.names.items()}
        each = ((self._termwise(h, j), j) for h in self.general for j in indices_of(h))
        of_terms = tuple(h for h, j in each if not h.has(sympy.Indexed, j))
        count = self.high - self.low + 1
        return Named(tuple(plain), claim, terms, list(self.xs.values()), of_terms, count), known

    def _termwise(self, formula: Formula, j: Formula) -> Formula:
        terms = (a for a in formula.atoms(sympy.Indexed) if a.indices == (j,))
        return rewritten(formula, {a: self.xs[a.base] for a in terms})

    def _in_names(self, formula: Formula) -> Formula:
        nodes = (node for node in outermost(formula) if node.has(sympy.Indexed))
        return rewritten(formula, {node: self._split(node) for node in nodes})

    def _split(self, node: Formula) -> Formula:
        if node.func is not sympy.Sum:
            raise _Irregular
        written, j, low, high = opened(node)
        if self.high is None:
            self.low, self.high = low, high
        if (
            (low, high) != (self.low, self.high)
            or not (high - low).is_integer
            or not low.is_integer
        ):
            raise _Irregular
        if any(j in inner.free_symbols for inner in outermost(written)):
            raise _Irregular
        body = self._termwise(self._in_names(written), j)
        if body.has(sympy.Indexed, j) or outermost(body):
            raise _Irregular
        self.needs.append(defined(body))
        total = sympy.S.Zero
        for part in sympy.Add.make_args(sympy.expand_mul(sympy.expand_multinomial(body))):
            weight, term = part.as_independent(*self.xs.values(), as_Add=False)
            total += weight * (high - low + 1 if term == 1 else self._name(term, j))
        self.signs += [ge(total, 0)] * bool(body.is_nonnegative and not total.is_nonnegative)
        return total

    def _name(self, term: Formula, j: Formula) -> Formula:
        if term not in self.names:
            sign = {
                "positive": term.is_positive or None,
                "nonnegative": term.is_nonnegative or None,
            }
            name = fresh(f"S_{len(self.names) + 1}", self.parts, real=True, **sign)
            shown = term.xreplace({x: base[j] for base, x in self.xs.items()})
            self.names[term], self.sums[name] = name, sympy.Sum(shown, (j, self.low, self.high))
            self.needs.append(defined(term))
        return self.names[term]


def _pivots(named: Named) -> Iterator[dict[Formula, Formula]]:
    """For none of the sequences, or for each, one sum in it alone that fixes where to touch."""
    yield {}
    simplest = sorted(named.terms, key=lambda name: sympy.count_ops(named.terms[name]))
    own = (
        [s for s in simplest if named.terms[s].free_symbols & {*named.xs} == {x}] for x in named.xs
    )
    for names in product(*own):
        yield dict(zip(named.xs, names, strict=True))


def _by_tangent(named: Named, pivots: dict[Formula, Formula]) -> Proof | None:
    """Add up g(x) ≥ g(μ) + Σ λ·(h(x) − h(μ)), where μ gives each pivot's term h its mean value."""
    claim, count, given = named.claim, named.count, list(named.given)
    others = [name for name in named.terms if name not in pivots.values()]
    if not hasattr(claim, "lts") or not (
        found := linear_in(canonical(claim.gts - claim.lts), others)
    ):
        return None
    weights, rest = found
    g = sympy.Add(*(w * named.terms[name] for w, name in zip(weights, others, strict=True)))
    g, mean, slopes = canonical(g), {}, {}
    for x, name in pivots.items():
        h, real = named.terms[name], sympy.Dummy(real=True, positive=x.is_positive)
        both = [derivative(canonical(put(f, {x: real})), real) for f in (g, h)]
        roots = quick_roots(put(h, {x: real}) - name / count, real)
        roots = [root for root in roots if not root.could_extract_minus_sign()]
        if not (both[0] and both[1] and roots):
            return None
        mean[x], slopes[h - name / count] = roots[0], put(both[0][0] / both[1][0], {real: x})
        if h == x:  # A mean obeys each linear bound that the terms obey.
            alone = (b for b in named.each if b.free_symbols & {*named.xs} == {x})
            bounds = (b for b in alone if hasattr(b, "lts"))
            given += [put(b, mean) for b in bounds if linear_root(b.lhs - b.rhs, x) is not None]
    tilt = sympy.Add(*(put(slope, mean) * step for step, slope in slopes.items()))
    relation = claim.rel_op.replace("<", ">")
    for level in [put(g, mean)] if pivots else [sympy.S.Zero, -rest / count]:
        total = sympy.Rel(count * level + rest, 0, relation, evaluate=False)
        whole = _settle(total & defined(claim), *given)
        if whole and (each := _settle(ge(g, level + tilt), *given, *named.each)):
            how = "Each term lies above a tangent." if pivots else "Compare term by term."
            return proof(how) + each + proof("Add up the terms.") + whole
    return None


def _by_length(named: Named, n: Formula) -> Proof | None:
    """One more term adds its value to each sum."""
    terms, first = named.terms, n - named.count + 1
    if not (n.is_Symbol and counts_by_one(n)):
        return None
    if sympy.Tuple(*terms.values(), *named.each, first).has(n, *terms):
        return None
    given = [*(h for h in named.given if not h.has(n, *terms)), *named.each]
    claim = certainly(named.claim)
    later = {n: n + 1} | {name: name + term for name, term in terms.items()}
    base = _settle(sympy.And(put(claim, terms | {n: first}), *declared(n, first)), *given)
    step = base and _settle(put(claim, later), *given, ge(n, first), named.claim)
    if not (base and step):
        return None
    return proof("Use induction on {}.", n) + base + proof("Now add one term.") + step
