"""Claims about a₁, …, a_k: written out at small k, and proved term by term or by a tangent line.

A hypothesis about aⱼ, with j free only among the hypotheses, is about every term.
"""

from collections.abc import Iterator

import sympy

from riskbounds.proofs.deciding.algebra import canonical, outermost
from riskbounds.proofs.deciding.calculus import derivative
from riskbounds.proofs.deciding.goals import Proof, proof
from riskbounds.proofs.deciding.prover import Prover
from riskbounds.proofs.deciding.roots import linear_root, quick_roots
from riskbounds.proofs.deciding.termwise import linear_in
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    Formula,
    Statement,
    declared,
    eq,
    faithfully,
    fresh,
    ge,
    opened,
    put,
    rewritten,
    symbols_of,
)

LENGTHS = (1, 2, 3, 5)


def _term(base: Formula, name: str) -> Formula:
    """A symbol that is declared as the sequence is."""
    return sympy.Symbol(name, **{"real": True} | base.assumptions0)


def _of_every_term(statement: Statement) -> list[Formula]:
    def indices(h: Formula) -> set[Formula]:
        return {j for a in h.atoms(sympy.Indexed) for j in a.indices if j in h.free_symbols}

    return [h for h in statement.given if indices(h) - statement.conclusion.free_symbols]


def _written_out(formula: Formula) -> Formula:
    if formula.func in (sympy.Sum, sympy.Product) and formula.has(sympy.Indexed):
        body, j, low, high = opened(formula)
        if low.is_Integer and high.is_Integer and high - low < 12:
            terms = [
                _written_out(rewritten(body, {j: sympy.Integer(i)})) for i in range(low, high + 1)
            ]
            return faithfully(sympy.Add if formula.func is sympy.Sum else sympy.Mul, *terms)
        return formula
    if not formula.has(sympy.Sum, sympy.Product):
        return formula
    return faithfully(formula.func, *map(_written_out, formula.args))


def instances(statement: Statement) -> Iterator[tuple[dict[Formula, Formula], Statement]]:
    """The statement at each small length, in ordinary symbols. Each is a special case of it."""
    nodes = [n for part in (*statement.given, statement.conclusion) for n in outermost(part)]
    sizes = symbols_of(end for n in nodes if n.has(sympy.Indexed) for end in opened(n)[2:])
    general = _of_every_term(statement)
    for length in LENGTHS if sizes else LENGTHS[:1]:
        values = dict.fromkeys(sizes, sympy.Integer(length))
        parts = [h for h in statement.given if h not in general] + [statement.conclusion]
        parts = [_written_out(rewritten(part, values)) for part in parts]
        terms = set().union(*(part.atoms(sympy.Indexed) for part in parts))
        for h in general:
            [j, *_] = symbols_of(i for a in h.atoms(sympy.Indexed) for i in a.indices)
            places = sympy.ordered({a.indices[0] for a in terms})
            parts[:0] = [rewritten(h, values | {j: place}) for place in places]
        parts[:0] = [d for size, value in values.items() for d in declared(size, value)]
        terms = set().union(*(part.atoms(sympy.Indexed) for part in parts))
        if not all(i.is_Integer for a in terms for i in a.indices):
            return
        names = {
            a: _term(a.base, f"{a.base}_{''.join(f'{i}_' for i in a.indices)[:-1]}") for a in terms
        }
        *given, conclusion = (rewritten(part, names) for part in parts)
        yield values, Statement(tuple(map(_solved, given)), conclusion)


def _solved(h: Formula) -> Formula:
    """An equation solved for one symbol, so that a search can meet it."""
    for x in (
        symbols_of([h])[::-1] if h.is_Equality and not any(s.is_Symbol for s in h.args) else ()
    ):
        if (root := linear_root(h.lhs - h.rhs, x)) is not None and (h.lhs - h.rhs).diff(
            x
        ).is_number:
            return eq(x, root)
    return h


def by_tangent(statement: Statement) -> Proof | None:
    """Σ g(aⱼ) against a sum S = Σ h(aⱼ), by a bound g(x) ≥ g(μ) + λ·(h(x) − h(μ)) on each term."""
    claim = statement.conclusion
    parts = (*statement.given, claim)
    sums = [
        n for n in dict.fromkeys(n for p in parts for n in outermost(p)) if n.has(sympy.Indexed)
    ]
    if not hasattr(claim, "lts") or "=" not in claim.rel_op or not sums:
        return None
    low, high = opened(sums[0])[2:]
    if high.is_infinite or any(
        n.func is not sympy.Sum or opened(n)[2:] != (low, high) for n in sums
    ):
        return None
    bases = list(sympy.ordered(set().union(*(n.atoms(sympy.IndexedBase) for n in sums))))
    xs = {base: _term(base, fresh(f"{base}_j", parts).name) for base in bases}

    def termwise(formula: Formula) -> Formula:
        terms = formula.atoms(sympy.Indexed)
        plain = len({a.indices for a in terms}) == 1 and all(
            a.base in xs and a.indices[0].is_Symbol for a in terms
        )
        return rewritten(formula, {a: xs[a.base] for a in terms}) if plain else formula

    bodies = {n: termwise(opened(n)[0]) for n in sums}
    if any(body.has(sympy.Indexed, opened(n)[1]) for n, body in bodies.items()):
        return None
    each = [h for h in map(termwise, _of_every_term(statement)) if not h.has(sympy.Indexed)]
    count = high - low + 1
    for pivot in (None, *sorted(sums, key=lambda n: sympy.count_ops(bodies[n]))):
        if found := _tangent(statement, bodies, each, count, pivot, list(xs.values())):
            return found
    return None


def _tangent(
    statement: Statement,
    bodies: dict[Formula, Formula],
    each: list[Formula],
    count: Formula,
    pivot: Formula,
    xs: list[Formula],
) -> Proof | None:
    claim, x = statement.conclusion, xs[0]
    h = bodies.get(pivot, sympy.S.Zero)
    declaration = {"positive": h.is_positive, "nonnegative": h.is_nonnegative}
    total = fresh(
        "S", [*statement.given, claim], real=True, **{k: v for k, v in declaration.items() if v}
    )
    named = {} if pivot is None else {pivot: total}
    given = [g for g in (put(g, named) for g in statement.given) if not g.has(sympy.Indexed)]
    others = [n for n in bodies if n != pivot]
    if (
        not (found := linear_in(put(canonical_gap := claim.gts - claim.lts, named), others))
        or not canonical_gap.args
    ):
        return None
    weights, rest = found
    g = sympy.Add(*(w * bodies[n] for w, n in zip(weights, others, strict=True)))
    needs = [put(defined(claim), named), ge(count, 1), *map(defined, bodies.values())]
    if pivot is None:
        floor, line = sympy.S.Zero, proof("Compare term by term.")
        tangent = ge(g, 0)
    else:
        real = sympy.Symbol(x.name, real=True, positive=x.is_positive)
        slopes = [derivative(canonical(put(f, {x: real})), real) for f in (g, h)]
        roots = [
            r
            for r in quick_roots(put(h, {x: real}) - total / count, real)
            if not r.could_extract_minus_sign()
        ]
        if len(xs) > 1 or None in slopes or not roots:
            return None
        mean = roots[0]
        floor = put(g, {x: mean})
        slope = put(slopes[0][0] / slopes[1][0], {real: mean})  # type: ignore[index]
        tangent = ge(g, floor + slope * (h - total / count))
        line = proof("Let {}. Each term lies above its tangent at {}.", eq(total, pivot), mean)
        if h == x:  # A mean obeys each linear bound that the terms obey.
            given += [
                put(b, {x: mean})
                for b in each
                if hasattr(b, "lts") and linear_root(b.lhs - b.rhs, x) is not None
            ]
    if any(part.has(sympy.Indexed) for part in (g, rest, *needs)):
        return None
    whole = Prover().settle(
        Statement(tuple(given), ge(count * floor + rest, 0) & sympy.And(*needs[:2]))
    )
    terms = whole and Prover().settle(Statement((*given, *each), tangent & sympy.And(*needs[2:])))
    return line + terms + proof("Add up the terms.") + whole if whole and terms else None
