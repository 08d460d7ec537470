"""Claims with an unspecified constant: values to try for it, and its existence by a limit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np
import sympy

from riskbounds.proofs.deciding import search
from riskbounds.proofs.deciding.algebra import canonical
from riskbounds.proofs.deciding.floats import Cloud, floats, margin
from riskbounds.proofs.deciding.goals import Proof, Scope, proof
from riskbounds.proofs.deciding.prover import OutOfWork, Prover
from riskbounds.proofs.language.domains import defined
from riskbounds.proofs.language.formulas import (
    BINDERS,
    Formula,
    Point,
    Statement,
    Unspecified,
    ge,
    gt,
    put,
    symbols_of,
)
from riskbounds.proofs.language.limits import Asymptotics, Undecided

LADDER = [*map(sympy.Integer, (1, 2, 3, 4, 5, 8, 10, 20, 50))]
LADDER += [sympy.Integer(10) ** k for k in (*range(2, 13), 16, 24, 36, 60, 100, 200)]


def constants_of(*formulas: Formula) -> list[Formula]:
    return [s for s in symbols_of(formulas) if isinstance(s, Unspecified)]


def pinned(statement: Statement, values: Point) -> Statement:
    return Statement(
        tuple(put(h, values) for h in statement.given), put(statement.conclusion, values)
    )


def choices(statement: Statement, facts: Sequence[Formula]) -> list[Point]:
    """Values at which floats see no breach: the least first, and then roomier ones."""
    own = constants_of(*statement.given, statement.conclusion)
    known = tuple(f.args[1] if f.func is sympy.Implies else f for f in facts)
    trial = _Trial(Statement((*statement.given, *known), statement.conclusion), own)
    # A constant that must vary is found out by its size, since floats reach only so far.
    ladder = LADDER if not any(c.depends_on for c in own) or trial.in_given else LADDER[:9]
    found = []
    for shapes in islice(_shapes(own, trial.statement), 20 if trial.in_given else None):
        for ways in islice(product((1, -1), repeat=len(own)), 8):
            family = _Family(shapes, ways)
            size = next((k for k in ladder if trial.holds(family.at([k] * len(own)))), None)
            if size is not None:
                found.append((size, family))
                break
        if found and (found[-1][0] == 1 or len(found) == 12):
            break
    chosen = []
    for size, family in sorted(found, key=lambda pair: pair[0])[:3]:
        sizes = [size] * len(own)
        for j in range(len(own) * (len(own) > 1)):
            lower = ([*sizes[:j], k, *sizes[j + 1 :]] for k in LADDER)
            sizes = next(each for each in lower if trial.holds(family.at(each)))
        roomier = [(1, 1), (4, 1), (10**4, 2), (10**40, 2)][: 2 if len(found) > 1 else 4]
        chosen += [family.at([factor * k**power for k in sizes]) for factor, power in roomier]
    return chosen


class _Family(NamedTuple):
    """Each constant is a multiple of its shape, or with the way −1, one over that."""

    shapes: Point
    ways: tuple[int, ...]

    def at(self, sizes: Sequence[Formula]) -> Point:
        parts = zip(self.shapes.items(), sizes, self.ways, strict=True)
        return {constant: (k * shape) ** way for (constant, shape), k, way in parts}


class _Trial:
    def __init__(self, statement: Statement, own: list[Formula]) -> None:
        self.statement = statement
        self.in_given = any(h.has(*own) for h in statement.given)
        self.symbols = [s for s in statement.symbols if s not in own]
        self.shared = None if self.in_given else self._cloud(statement.given, (1, 2, 6))

    def _cloud(self, given: Sequence[Formula], reaches: Sequence[int]) -> Cloud:
        if not self.symbols:
            return {}
        clouds = [search.cloud(given, self.symbols, decades) for decades in reaches]
        return {s: np.concatenate([cloud[s] for cloud in clouds]) for s in self.symbols}

    def holds(self, values: Point) -> bool:
        cloud = self.shared or self._cloud(pinned(self.statement, values).given, (1, 6))
        cloud = {**cloud, **{c: np.asarray(floats(value, cloud)) for c, value in values.items()}}
        if any(np.any(cloud[constant] <= 0) for constant in values):
            return False
        margins = np.atleast_1d(margin(self.statement.conclusion, cloud))
        admitted = all(np.all(margin(h, cloud) >= -1e-9) for h in self.statement.given)
        return admitted and margins.size > 0 and not np.any(margins < -1e-9)


def by_limit(statement: Statement) -> Proof | None:
    """A constant that may depend on all but one whole number n exists, if n's limit says so."""
    claim, own = statement.conclusion, constants_of(*statement.given, statement.conclusion)
    moving = [s for s in statement.symbols if s not in own and s not in own[0].depends_on]
    if len(own) > 1 or len(moving) != 1 or not hasattr(claim, "lts") or statement.has(*BINDERS):
        return None
    [constant], [n] = own, moving
    fixed = Scope(Prover(), depth=2).assuming(
        *(h for h in statement.given if not h.has(n, constant))
    )
    is_threshold = any(
        hasattr(h, "lts") and (h.lts, h.gts) == (constant, n) for h in statement.given
    )
    with suppress(Undecided, OutOfWork):
        return (_threshold if is_threshold else _factor)(statement, constant, n, fixed)
    return None


def _threshold(statement: Statement, constant: Formula, n: Formula, fixed: Scope) -> Proof | None:
    """That the claim holds from some n on."""
    claim, s = statement.conclusion, sympy.Dummy("s", positive=True)
    whole = fixed.assuming(*(h for h in statement.given if not h.has(constant)))
    if claim.has(constant) or not whole.assuming(ge(n, 100)).prove(defined(claim)):
        return None
    gap = canonical(put(claim.gts - claim.lts, {n: s}))
    if Asymptotics(s, fixed.sign).eventual_sign(gap) != 1:
        return None
    return proof("As {} grows, the leading term has the right sign.", n)


def _factor(statement: Statement, constant: Formula, n: Formula, fixed: Scope) -> Proof | None:
    """That the ratio of the sides is bounded: only finitely many n come before any threshold."""
    claim, s = statement.conclusion, sympy.Dummy("s", positive=True)
    scale = put(claim.gts, {constant: sympy.S.One})
    if not (n.is_integer and n.is_nonnegative) or claim.gts != constant * scale:
        return None
    if any(part.has(constant) for part in (claim.lts, *statement.given)):
        return None
    ratio = Asymptotics(s, fixed.sign).limit(canonical(put(claim.lts / scale, {n: s})))
    whole = fixed.assuming(*statement.given)
    if ratio == sympy.oo or not whole.prove(defined(claim) & gt(scale, 0)):
        return None
    return proof("As {} grows, the ratio of the sides tends to {}.", n, ratio)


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
