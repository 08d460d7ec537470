"""The hunt for counterexamples: floats propose, and exact or ball arithmetic confirms."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy

from riskbounds.proofs.deciding.floats import NOISE, Array, Cloud, floats, margin
from riskbounds.proofs.deciding.points import admissible, agrees, obstacle, truth_at
from riskbounds.proofs.language.formulas import (
    BINDERS,
    Formula,
    Point,
    Statement,
    eq,
    put,
    symbols_of,
)
from riskbounds.proofs.language.numbers import NoValue, Unknown
from riskbounds.proofs.language.values import OutOfSteps

POPULATION = 3000
ROUNDS = 8
DECADES = 6
UNSEEN = 1.5  # The score of an admissible point at which floats give the conclusion no value.
_SIMPLE = np.array(
    [1, 2, 1 / 2, 0, 3, 4, 1 / 4, 3 / 2, 3 / 4, 5, 8, 1 / 8, 10, 16, 1 / 16, 100]
    + [2.0 ** (sign * k) for k in range(5, 21) for sign in (1, -1)]
)


class Searched(NamedTuple):
    """A confirmed witness if any, some confirmed admissible points, and how many were tried.

    `doubt` is an admissible point at which the conclusion has no value or may fail, and why.
    `agreed` says whether the evaluator bore it out at some point, at least to ten digits.
    """

    witness: Point | None
    samples: list[Point]
    tried: int
    doubt: tuple[Point, Unknown] | None = None
    agreed: bool = False


class _Region:
    """The admissible region of a statement in floats, and the conclusion's margin on it."""

    def __init__(self, statement: Statement, symbols: Sequence[Formula], size: int) -> None:
        self.symbols, self.size, self.conclusion = symbols, size, statement.conclusion
        self.rng = np.random.default_rng(0)
        self.whole = np.array([bool(s.is_integer) for s in symbols], dtype=bool)
        self.signed = np.array([not s.is_nonnegative for s in symbols], dtype=bool)
        self.strict = np.array([bool(s.is_positive) for s in symbols], dtype=bool)
        self.given = statement.given
        # A hypothesis with a bare symbol on one side tells where that symbol's edge is.
        self.edges = [
            (symbols.index(side), other, h.is_Equality)
            for h in statement.given
            if isinstance(h, sympy.Rel)
            for side, other in (h.args, h.args[::-1])
            if side in symbols and not other.has(side)
        ]
        # The edge of any other relation is found along one of its symbols.
        self.curved_edges = [
            ([symbols.index(s) for s in symbols_of([h])], h.lhs / h.rhs)
            for h in sympy.ordered({r for h in statement.given for r in h.atoms(sympy.Rel)})
            if h.free_symbols
            and 0 not in h.args
            and not (h in statement.given and any(side in symbols for side in h.args))
        ]

    def cloud(self, points: Array) -> Cloud:
        return dict(zip(self.symbols, points, strict=True))

    def draw(self, decades: float = DECADES) -> Array:
        """Simple values, small integers and log-uniform values, mixed by coordinate."""
        rng, shape = self.rng, (len(self.symbols), self.size)
        reach = rng.choice([0.5, min(decades, 2), decades], self.size)
        spread = 10 ** (reach * rng.uniform(-1, 1, shape))
        few = _SIMPLE[: np.argmax(10**decades < _SIMPLE)]
        simple = few[np.minimum(rng.geometric(0.15, shape), len(few)) - 1]
        points = np.where(rng.random(shape) < rng.random(self.size), simple, spread)
        small = self.whole[:, None] & (points > 0) & (points < 1)
        points[small] = 1 / points[small]
        points[self.signed] *= rng.choice([1, -1], points[self.signed].shape)
        return self._to_edges(points)

    def mutate(self, parents: Array) -> Array:
        rng = self.rng
        points = parents[:, rng.integers(parents.shape[1], size=self.size)]
        step = 10 ** rng.uniform(-4, 0.5, self.size) * rng.standard_normal(points.shape)
        moved = rng.random(points.shape) < 0.5
        points = points * np.exp(step * moved)
        points[self.whole] += (moved * rng.integers(-1, 2, points.shape))[self.whole]
        return self._to_edges(points, share=0.1)

    def _to_edges(self, points: Array, share: float = 0.4) -> Array:
        for row, edge, is_equation in self.edges:
            near = self.rng.choice([1, 1, 1, 0.999, 1.001, 0.5, 2, 0.1, 10], self.size)
            near = near ** np.where(self.rng.random(self.size) < 0.5, 1, self.rng.random(self.size))
            points[self.whole] = np.round(points[self.whole])
            moved = self.rng.random(self.size) < (0.9 if is_equation else share)
            points[row, moved] = (floats(edge, self.cloud(points)) * near ** (not is_equation))[
                moved
            ]
        for rows, ratio in self.curved_edges:  # A secant step in logarithms, exact for powers.
            columns = np.flatnonzero(self.rng.random(self.size) < share)
            along, trial = self.rng.choice(rows, len(columns)), points[:, columns]
            before = np.log(floats(ratio, self.cloud(trial)))
            trial[along, np.arange(len(columns))] *= 2
            target = self.rng.choice([0, 1e-3, -1e-3], len(columns))
            factor = 2 ** ((target - before) / (np.log(floats(ratio, self.cloud(trial))) - before))
            points[along, columns] *= np.where(np.abs(np.log10(factor)) < DECADES, factor, 1)
        points[self.whole] = np.round(points[self.whole])
        return points

    def score(self, points: Array) -> Array:
        """The conclusion's margin where admissible; above 2, by their breach, for other points."""
        cloud, inside = self.cloud(points), np.ones(points.shape[1])
        for hypothesis in self.given:
            inside = np.minimum(inside, margin(hypothesis, cloud))
        holds = np.nan_to_num(margin(self.conclusion, cloud), nan=UNSEEN)
        score = np.where(inside >= -NOISE, holds, 2 - inside)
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

        found = dict(zip(self.symbols, map(fraction, point.tolist()), strict=True))
        for row, edge, is_equation in self.edges:  # No fraction meets x = √2.
            if is_equation and not truth_at([eq(self.symbols[row], edge)], found):
                found[self.symbols[row]] = put(edge, found)
        return found


def _size(points: Array) -> Array:
    """How far each point lies from the simple values, in logarithms."""
    size: Array = np.abs(np.log(np.abs(points) + (points == 0))).sum(axis=0)
    return size


def _candidates(region: _Region, points: Array, scores: Array) -> Iterator[Array]:
    """The worst breaches, and those nearest to 1, where cancellation fakes the fewest."""
    points = points[:, scores < -NOISE]
    scores = scores[scores < -NOISE]
    size = _size(points)
    for column in [*np.argsort(size)[:6], *np.argsort(scores)[:3], *range(len(size))[:6]]:
        yield region.simplest(points[:, column], -NOISE)
        yield points[:, column]


def search(statement: Statement, rounds: int = ROUNDS) -> Searched:
    """Look for a point that meets the hypotheses and breaks the conclusion.

    Half of each round is fresh, and half is bred from the points that came closest. The search is
    deterministic, and reaches about `DECADES` orders of magnitude either side of 1.
    """
    if not statement.symbols:
        return _judged(statement, [], [{}], 1)
    is_heavy = statement.has(*BINDERS)
    region = _Region(statement, statement.symbols, POPULATION // 20 if is_heavy else POPULATION)
    with np.errstate(all="ignore"):
        points = region.draw()
        scores = region.score(points)
        for _ in range(rounds):
            parents = points[:, np.argsort(scores)[:50]]
            new = np.hstack([region.draw(), region.mutate(parents)])
            points, scores = np.hstack([points, new]), np.r_[scores, region.score(new)]
            if (scores < -1e-6).sum() > 100:
                break
        inside, seen = points[:, scores < 2], scores[scores < 2] != UNSEEN
        moderate = np.argsort(_size(inside) > 3 * len(points), kind="stable")
        count = 6 if (is_heavy or not rounds) and seen.any() else 20
        plain = [region.simplest(point, 2) for point in inside.T[moderate[:1]]]
        unseen = np.unique(inside[:, ~seen], axis=1)
        plain += [*inside.T[moderate[:count]], *unseen.T[np.argsort(_size(unseen))[:count]]]
        suspects = map(region.exact, _candidates(region, points, scores))
        return _judged(statement, suspects, map(region.exact, plain), int(seen.sum()))


def _judged(
    statement: Statement, suspects: Iterable[Point], plain: Iterable[Point], tried: int
) -> Searched:
    """What the evaluator finds at the points that floats suspect, and then at the others."""
    samples: list[Point] = []
    doubts: list[tuple[Point, Unknown]] = []
    done: list[Point] = []
    agreed = False
    for suspected, points in ((True, suspects), (False, plain)):
        for point in points:
            if point in done or not admissible(statement, point):
                continue
            done.append(point)
            holds = truth_at([statement.conclusion], point)
            if holds is False:
                return Searched(point, samples, tried)
            samples += [point] * (not suspected)
            trouble = None if holds else obstacle(statement.conclusion, point)
            is_tie = holds is None and trouble is None and agrees(statement.conclusion, point)
            agreed |= bool(holds or is_tie)
            if trouble is None and holds is None and suspected and not is_tie:
                trouble = Unknown("it seems to fail, but that could not be confirmed")
            if trouble and (suspected or not isinstance(trouble, OutOfSteps) or not point):
                doubts.append((point, trouble))
            if len(doubts) > 2 and suspected:
                break
    gaps = (doubt for doubt in doubts if isinstance(doubt[1], NoValue))
    return Searched(None, samples or done, tried, next(gaps, doubts[0] if doubts else None), agreed)


def cloud(given: Sequence[Formula], symbols: Sequence[Formula], decades: float = 1.5) -> Cloud:
    """Some points, in floats, that meet the hypotheses."""
    region = _Region(Statement(tuple(given), sympy.true), symbols, 300)
    with np.errstate(all="ignore"):
        points = region.draw(decades)
        scores = region.score(points)
        for _ in range(ROUNDS):
            if (scores < 2).sum() >= 80:
                break
            new = np.hstack(
                [region.draw(decades), region.mutate(points[:, np.argsort(scores)[:40]])]
            )
            points, scores = np.hstack([points, new]), np.r_[scores, region.score(new)]
    return region.cloud(points[:, scores < 2][:, :300])
