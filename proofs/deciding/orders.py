"""Claims with an unspecified constant: values to try for it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

import numpy as np
import sympy

from riskbounds.proofs.deciding import search
from riskbounds.proofs.deciding.floats import Cloud, floats, margin
from riskbounds.proofs.language.formulas import (
    Formula,
    Point,
    Statement,
    Unspecified,
    put,
    symbols_of,
)

LADDER = [*map(sympy.Integer, (1, 2, 3, 4, 5, 8, 10, 20, 50))]
LADDER += [sympy.Integer(10) ** k for k in (*range(2, 13), 16, 24, 36, 60, 100, 200)]


def constants_of(*formulas: Formula) -> list[Formula]:
    return [s for s in symbols_of(formulas) if isinstance(s, Unspecified)]


def pinned(statement: Statement, values: Point) -> Statement:
    return Statement(
        tuple(put(h, values) for h in statement.given), put(statement.conclusion, values)
    )


def choices(statement: Statement, facts: Sequence[Formula]) -> Iterator[Point]:
    """Values at which floats see no breach: the least first, and then roomier ones."""
    own = constants_of(*statement.given, statement.conclusion)
    known = tuple(f.args[1] if f.func is sympy.Implies else f for f in facts)
    trial = _Trial(Statement((*statement.given, *known), statement.conclusion), own)
    for shapes in _shapes(own, trial.statement):
        for ways in islice(product((1, -1), repeat=len(own)), 8):

            def values(
                sizes: Sequence[Formula], shapes: Point = shapes, ways: tuple[int, ...] = ways
            ) -> Point:
                return {
                    c: (k * shapes[c]) ** way for c, k, way in zip(own, sizes, ways, strict=True)
                }

            # A constant that must vary is found out by its size, since floats reach only so far.
            ladder = LADDER if not any(c.depends_on for c in own) or trial.in_given else LADDER[:9]
            size = next((k for k in ladder if trial.holds(values([k] * len(own)))), None)
            if size is None:
                continue
            sizes = [size] * len(own)
            for j in range(len(own) * (len(own) > 1)):
                lower = ([*sizes[:j], k, *sizes[j + 1 :]] for k in LADDER)
                sizes = next(each for each in lower if trial.holds(values(each)))
            yield values(sizes)
            yield values([4 * k for k in sizes])
            if all(shape == 1 for shape in shapes.values()):
                yield values([10**4 * k**2 for k in sizes])
                yield values([10**40 * k**2 for k in sizes])
            break


class _Trial:
    def __init__(self, statement: Statement, own: list[Formula]) -> None:
        self.statement = statement
        self.in_given = any(h.has(*own) for h in statement.given)
        self.symbols = [s for s in statement.symbols if s not in own]
        self.shared = None if self.in_given else self._cloud(statement.given)

    def _cloud(self, given: Sequence[Formula]) -> Cloud:
        if not self.symbols:
            return {}
        clouds = [search.cloud(given, self.symbols, decades) for decades in (1, 2, 6)]
        return {s: np.concatenate([cloud[s] for cloud in clouds]) for s in self.symbols}

    def holds(self, values: Point) -> bool:
        there = pinned(self.statement, values)
        cloud = self.shared or self._cloud(there.given)
        if not all(np.all(~(floats(value, cloud) <= 0)) for value in values.values()):
            return False
        margins = np.atleast_1d(margin(there.conclusion, cloud))
        admitted = all(np.all(margin(h, cloud) >= -1e-9) for h in there.given)
        return admitted and margins.size > 0 and not np.any(margins < -1e-9)


def _shapes(own: list[Formula], statement: Statement) -> Iterator[Point]:
    """Functions of what each constant may depend on, built from the statement's own parts."""
    lent = [c for c in constants_of(*statement.given) if c not in own]
    options = []
    for constant in own:
        allowed = set(constant.depends_on)
        allowed |= {c for c in lent if set(c.depends_on) <= allowed}
        options.append(list(_functions(statement, allowed)))
    for rank in range(max(map(len, options))):
        yield {c: each[min(rank, len(each) - 1)] for c, each in zip(own, options, strict=True)}


def _functions(statement: Statement, allowed: set[Formula]) -> Iterator[Formula]:
    yield sympy.S.One
    parts = [
        p for f in (statement.conclusion, *statement.given) for p in sympy.preorder_traversal(f)
    ]
    exponents = [p.as_base_exp()[1] for p in parts if p.func in (sympy.Pow, sympy.exp)]
    candidates = [*parts, *exponents, *(e + 1 for e in exponents)]
    candidates += [h.gts - h.lts for h in statement.given if hasattr(h, "lts")]
    candidates += [p.as_independent(*p.free_symbols - allowed)[0] for p in parts if p.is_Mul]
    atoms = [
        g
        for g in candidates
        if isinstance(g, sympy.Expr) and g.free_symbols and g.free_symbols <= allowed
    ]
    atoms = list(dict.fromkeys(-g if g.could_extract_minus_sign() else g for g in atoms))
    atoms = sorted(atoms, key=sympy.count_ops)[:6]
    atoms += [-g for g in atoms if g.is_Add and not g.is_positive]
    singles = [f for g in atoms for f in (g, 1 / g, 1 + g, 1 + 1 / g, 2**g, g**2, 1 + g + 1 / g)]
    singles += [
        f for g in atoms for f in (sympy.sqrt(g), (1 + g) ** g, (1 + 1 / g) ** 2, 2 ** (1 / g))
    ]
    pairs = (f * g for f, g in combinations(singles[:21], 2))
    symbols = [s for s in sympy.ordered(allowed) if s.is_positive]
    blunt = sympy.Mul(*(1 + s + 1 / s for s in symbols))
    yield from dict.fromkeys([*singles, blunt, blunt**2, *islice(pairs, 80)])
