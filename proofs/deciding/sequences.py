"""Claims about a₁, …, a_k, written out at small k so that they can be searched.

A hypothesis about aⱼ, with j free only among the hypotheses, is about every term.
"""

from collections.abc import Iterator

import sympy

from riskbounds.proofs.deciding.algebra import outermost
from riskbounds.proofs.deciding.roots import linear_root
from riskbounds.proofs.language.formulas import (
    Formula,
    Statement,
    declared,
    eq,
    faithfully,
    ge,
    opened,
    rewritten,
    symbols_of,
)

LENGTHS = (1, 2, 3, 5)


def term_of(base: Formula, name: str) -> Formula:
    """A symbol that is declared as the sequence is."""
    return sympy.Symbol(name, **{"real": True} | base.assumptions0)


def indices_of(formula: Formula) -> list[Formula]:
    """The free symbols in its subscripts."""
    indices = symbols_of(j for term in formula.atoms(sympy.Indexed) for j in term.indices)
    return [j for j in indices if j in formula.free_symbols]


def of_every_term(statement: Statement) -> list[Formula]:
    return [h for h in statement.given if set(indices_of(h)) - statement.conclusion.free_symbols]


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
    general = of_every_term(statement)
    for length in LENGTHS if sizes else LENGTHS[:1]:
        values = dict.fromkeys(sizes, sympy.Integer(length))
        parts = [h for h in statement.given if h not in general] + [statement.conclusion]
        parts = [_written_out(rewritten(part, values)) for part in parts]
        terms = set().union(*(part.atoms(sympy.Indexed) for part in parts))
        for h in general:
            [j, *_] = indices_of(h)
            places = sympy.ordered({a.indices[0] for a in terms})
            parts[:0] = [rewritten(h, values | {j: place}) for place in places]
        parts[:0] = [d for size, value in values.items() for d in declared(size, value)]
        terms = set().union(*(part.atoms(sympy.Indexed) for part in parts))
        if not all(i.is_Integer for a in terms for i in a.indices):
            return
        names = {a: term_of(a.base, "_".join(map(str, a.args))) for a in terms}
        *given, conclusion = (rewritten(part, names) for part in parts)
        yield values, Statement(tuple(map(_solved, given)), conclusion)


def with_two_values(statement: Statement) -> Statement | None:
    """The special case, of any length, in which all the terms after the first are equal."""
    general, needs, starts = of_every_term(statement), [], set()

    def at(formula: Formula, j: Formula, place: str) -> Formula:
        terms = (a for a in formula.atoms(sympy.Indexed) if a.indices == (j,))
        return rewritten(formula, {a: term_of(a.base, f"{a.base}_{place}") for a in terms})

    def collapsed(formula: Formula) -> Formula:
        values = {}
        for node in (node for node in outermost(formula) if node.func is sympy.Sum):
            body, j, low, high = opened(node)
            first, other = (collapsed(at(body, j, place)) for place in ("first", "rest"))
            if node.has(sympy.Indexed) and j not in first.free_symbols and not high.is_infinite:
                values[node] = faithfully(
                    sympy.Add, first, faithfully(sympy.Mul, high - low, other)
                )
                needs.extend([ge(high, low), eq(sympy.floor(high - low), high - low)])
                starts.add(low)
        return rewritten(formula, values)

    given = [collapsed(h) for h in statement.given if h not in general]
    given += [at(h, indices_of(h)[0], place) for h in general for place in ("first", "rest")]
    conclusion = collapsed(statement.conclusion)
    case = Statement((*dict.fromkeys(needs), *map(_solved, given)), conclusion)
    indices = [j for h in general for j in indices_of(h)]
    is_plain = not (case.has(sympy.Indexed) or set(indices) & set(case.symbols))
    return case if is_plain and len(starts) == 1 and starts.pop().is_integer else None


def _solved(h: Formula) -> Formula:
    """An equation solved for one symbol, so that a search can meet it."""
    if not h.is_Equality or any(side.is_Symbol for side in h.args):
        return h
    gap = h.lhs - h.rhs
    for x in symbols_of([h])[::-1]:
        if (root := linear_root(gap, x)) is not None and gap.diff(x).is_number:
            return eq(x, root)
    return h
