"""The hunt for counterexamples: floats propose, and exact or ball arithmetic confirms."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray

from riskbounds.proofs.deciding.intervals import admissible, breaks
from riskbounds.proofs.language.formulas import Formula, Point, Statement, symbols_of

Array = NDArray[np.float64]

POPULATION = 3000
ROUNDS = 8
DECADES = 6
NOISE = 1e-11  # A relative margin this small may be rounding.
_SIMPLE = np.array(
    [1, 2, 1 / 2, 0, 3, 4, 1 / 4, 3 / 2, 3 / 4, 5, 8, 1 / 8, 10, 16, 1 / 16, 100]
    + [2.0 ** (sign * k) for k in range(5, 21) for sign in (1, -1)]
)


class Searched(NamedTuple):
    """A confirmed witness if any, some confirmed admissible points, and how many were tried."""

    witness: Point | None
    samples: list[Point]
    tried: int


def _numeric(symbols: list[Formula], expr: Formula) -> Callable[[Array], Array]:
    """`expr` as a function of a (symbols, points) array; NaN where it is not a real number."""
    huge = [q for q in expr.atoms(sympy.Rational) if abs(q.p) + q.q > 2**62]  # Past int64.
    expr = expr.xreplace({q: q.evalf() for q in huge})
    function = sympy.lambdify(symbols, expr, ["scipy", "numpy"], docstring_limit=0)

    def evaluate(points: Array) -> Array:
        values = np.broadcast_to(function(*points), points.shape[1:])
        return np.where(np.isreal(values), values.real, np.nan)

    return evaluate


def _margin(symbols: list[Formula], statement: Formula) -> Callable[[Array], Array]:
    """How comfortably the statement holds, from -1 to 1. Zero is the edge."""
    if isinstance(statement, sympy.Rel):
        lhs, rhs = _numeric(symbols, statement.lhs), _numeric(symbols, statement.rhs)
        sign = -1 if statement.rel_op in ("<", "<=", "==") else 1
        shift = -2 * NOISE if statement.rel_op in ("<", ">", "!=") else 0

        def relative(points: Array) -> Array:
            a, b = lhs(points), rhs(points)
            gap = (a - b) / (np.abs(a) + np.abs(b) + 1e-300)
            size: Array = np.abs(gap) if statement.rel_op in ("==", "!=") else gap
            return sign * size + shift

        return relative
    if statement in (sympy.true, sympy.false):
        return lambda points: np.full(points.shape[1:], 1.0 if statement else -1.0)
    if statement.func not in (sympy.And, sympy.Or):
        return _margin(symbols, statement.to_nnf(simplify=False))
    parts = [_margin(symbols, part) for part in statement.args]
    join = np.minimum if statement.func is sympy.And else np.fmax
    return lambda points: reduce(join, (part(points) for part in parts))


class _Region:
    """The admissible region of a statement in floats, and the conclusion's margin on it."""

    def __init__(self, statement: Statement) -> None:
        self.symbols = symbols = symbols_of([*statement.given, statement.conclusion])
        self.rng = np.random.default_rng(0)
        self.whole = np.array([bool(s.is_integer) for s in symbols], dtype=bool)
        self.signed = np.array([not s.is_nonnegative for s in symbols], dtype=bool)
        self.strict = np.array([bool(s.is_positive) for s in symbols], dtype=bool)
        self.hypotheses = _margin(symbols, sympy.And(*statement.given))
        self.conclusion = _margin(symbols, statement.conclusion)
        # A hypothesis with a bare symbol on one side tells where that symbol's edge is.
        self.edges = [
            (symbols.index(side), _numeric(symbols, other))
            for h in statement.given
            if isinstance(h, sympy.Rel)
            for side, other in (h.args, h.args[::-1])
            if side in symbols and not other.has(side)
        ]
        # The edge of any other relation is found along one of its symbols.
        self.curved_edges = [
            ([symbols.index(s) for s in symbols_of([h])], _numeric(symbols, h.lhs / h.rhs))
            for h in sorted(
                sympy.And(*statement.given).atoms(sympy.Rel), key=sympy.default_sort_key
            )
            if h.free_symbols
            and 0 not in h.args
            and not (h in statement.given and any(side in symbols for side in h.args))
        ]

    def draw(self) -> Array:
        """Simple values, small integers and log-uniform values, mixed by coordinate."""
        rng, shape = self.rng, (len(self.symbols), POPULATION)
        reach = rng.choice([0.5, 2, DECADES], POPULATION)
        spread = 10 ** (reach * rng.uniform(-1, 1, shape))
        simple = _SIMPLE[np.minimum(rng.geometric(0.15, shape), len(_SIMPLE)) - 1]
        points = np.where(rng.random(shape) < rng.random(POPULATION), simple, spread)
        small = self.whole[:, None] & (points > 0) & (points < 1)
        points[small] = 1 / points[small]
        points[self.signed] *= rng.choice([1, -1], points[self.signed].shape)
        return self._to_edges(points)

    def mutate(self, parents: Array) -> Array:
        rng = self.rng
        points = parents[:, rng.integers(parents.shape[1], size=POPULATION)]
        step = 10 ** rng.uniform(-4, 0.5, POPULATION) * rng.standard_normal(points.shape)
        moved = rng.random(points.shape) < 0.5
        points = points * np.exp(step * moved)
        points[self.whole] += (moved * rng.integers(-1, 2, points.shape))[self.whole]
        return self._to_edges(points, share=0.1)

    def _to_edges(self, points: Array, share: float = 0.4) -> Array:
        for row, edge in self.edges:
            near = self.rng.choice([1, 1, 1, 0.999, 1.001, 0.5, 2], POPULATION)
            points[self.whole] = np.round(points[self.whole])
            moved = self.rng.random(POPULATION) < share
            points[row, moved] = (edge(points) * near)[moved]
        for rows, ratio in self.curved_edges:  # A secant step in logarithms, exact for powers.
            columns = np.flatnonzero(self.rng.random(POPULATION) < share)
            along, trial = self.rng.choice(rows, len(columns)), points[:, columns]
            before = np.log(ratio(trial))
            trial[along, np.arange(len(columns))] *= 2
            target = self.rng.choice([0, 1e-3, -1e-3], len(columns))
            factor = 2 ** ((target - before) / (np.log(ratio(trial)) - before))
            points[along, columns] *= np.where(np.abs(np.log10(factor)) < DECADES, factor, 1)
        points[self.whole] = np.round(points[self.whole])
        return points

    def score(self, points: Array) -> Array:
        """The conclusion's margin where admissible; above 2, by their breach, for other points."""
        inside = self.hypotheses(points)
        score = np.where(inside >= -NOISE, self.conclusion(points), 2 - inside)
        legal = (
            np.isfinite(points).all(axis=0)
            & (points[~self.signed] >= 0).all(axis=0)
            & (points[self.strict] > 0).all(axis=0)
            & (points[self.whole] % 1 == 0).all(axis=0)
        )
        return np.where(legal & ~np.isnan(score), score, np.inf)

    def simplest(self, point: Array, below: float) -> Array:
        """Move each coordinate in turn to the simplest value that keeps the score below a level."""
        point = point.copy()
        for row in list(range(len(point))) * 2:
            rounded = [float(f"{point[row]:.{digits}g}") for digits in range(1, 13)]
            options = np.r_[np.c_[_SIMPLE, -_SIMPLE].ravel() + 0.0, rounded, point[row]]
            trials = np.repeat(point[:, None], len(options), axis=1)
            trials[row] = options
            works = self.score(trials) < below
            point[row] = options[works.argmax()] if works.any() else point[row]
        return point

    def exact(self, point: Array) -> Point:
        """The nearest simple fractions."""

        def fraction(value: float) -> Formula:
            simple = Fraction(value).limit_denominator(2**20)
            close = abs(simple - value) <= 1e-15 * abs(value)
            return sympy.Rational(simple if close else Fraction(repr(value)))

        return dict(zip(self.symbols, map(fraction, point.tolist()), strict=True))


def _candidates(region: _Region, points: Array, scores: Array) -> Iterator[Array]:
    """The worst breaches, and those nearest to 1, where cancellation fakes the fewest."""
    points = points[:, scores < -NOISE]
    scores = scores[scores < -NOISE]
    size = np.abs(np.log(np.abs(points) + (points == 0))).sum(axis=0)
    for column in [*np.argsort(size)[:6], *np.argsort(scores)[:3], *range(len(size))[:6]]:
        yield region.simplest(points[:, column], -NOISE)
        yield points[:, column]


def search(statement: Statement) -> Searched:
    """Look for a point that meets the hypotheses and breaks the conclusion.

    Half of each round is fresh, and half is bred from the points that came closest. The search is
    deterministic, and reaches about `DECADES` orders of magnitude either side of 1.
    """
    if not symbols_of([*statement.given, statement.conclusion]):
        holds = admissible(statement, {})
        return Searched({} if breaks(statement, {}) else None, [{}] * holds, int(holds))
    region = _Region(statement)
    with np.errstate(all="ignore"):
        points = region.draw()
        scores = region.score(points)
        for _ in range(ROUNDS):
            parents = points[:, np.argsort(scores)[:50]]
            new = np.hstack([region.draw(), region.mutate(parents)])
            points, scores = np.hstack([points, new]), np.r_[scores, region.score(new)]
            if (scores < -1e-6).sum() > 100:
                break
        found = (region.exact(point) for point in _candidates(region, points, scores))
        witness = next((point for point in found if breaks(statement, point)), None)
        inside = points[:, scores < 2]
        moderate = (np.abs(np.log(np.abs(inside) + (inside == 0))) < 5).all(axis=0)
        inside = inside[:, np.argsort(~moderate, kind="stable")]
        first = [region.exact(region.simplest(point, 2)) for point in inside.T[:1]]
    samples = [p for p in [*first, *map(region.exact, inside.T[:20])] if admissible(statement, p)]
    if witness is None:  # A breach too small for floats to see.
        witness = next((point for point in samples if breaks(statement, point)), None)
    return Searched(witness, samples, inside.shape[1])
