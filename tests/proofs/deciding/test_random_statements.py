"""No verdict on a random statement contradicts its values in plain Python and SciPy.

Each bound is fitted to the statement's values on a grid, so that it is nearly true or barely so.
"""

import operator
import random
import runpy
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
import sympy

from riskbounds.proofs import eq, ge, gt, le
from riskbounds.proofs.deciding.decide import decide
from riskbounds.proofs.language.formulas import Statement

made = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("random_statements.py"))))
u, x, n = made.u, made.x, made.n
GRID = {
    u: [*map(Fraction, ("-5", "-2", "-1", "-1/3", "0", "1/100", "1/2", "1", "3/2", "2", "3", "7"))],
    x: [*map(Fraction, ("1/100", "1/5", "1/2", "9/10", "1", "3/2", "2", "3", "5", "20"))],
    n: [*map(Fraction, (1, 2, 3, 4, 5, 7, 12, 30))],
}
WORK = 20


def value(term, point):
    """A number; None where it has no value; or NaN where floats cannot tell."""
    try:
        return term.value(point)
    except (OverflowError, FloatingPointError):
        return float("nan")
    except (ValueError, ZeroDivisionError):  # Under an integral, one such point does not matter.
        return float("nan") if term.formula.has(sympy.Integral) else None


def fails(found, relation, level):
    slack = 0 if isinstance(found, Fraction) else 1e-6 * (1 + abs(found))
    if relation is eq:
        return abs(found - level) > slack
    return (operator.le if relation is gt else operator.lt)(found + slack, level)


def holds(found, relation, level):
    slack = 0 if isinstance(found, Fraction) else 1e-6 * (1 + abs(found))
    is_tie = not slack and found == level
    return (found - slack > level and relation is not eq) or (is_tie and relation is not gt)


def problem(seed):
    rng = random.Random(seed)
    symbols = rng.choice([[u], [x], [n], [x], [n], [x, n], [u, n], [u, x]])
    gap = made.term(rng, symbols, rng.randint(1, 3))
    if rng.random() < 0.6:
        gap = made.minus(gap, made.term(rng, symbols, rng.randint(0, 2), nested=True))
    given, axes = [], []
    for symbol in symbols:
        low, high = sorted(rng.sample(GRID[symbol], 2))
        ends = [(ge(symbol, low), low, operator.ge), (le(symbol, high), high, operator.le)]
        ends = [end for end in ends if rng.random() < 0.5]
        given += [h for h, _, _ in ends]
        axes.append([v for v in GRID[symbol] if all(test(v, end) for _, end, test in ends)])
    values = [value(gap, dict(zip(symbols, p, strict=True))) for p in product(*axes)]
    known = [v for v in values if v is not None and abs(v) < 1e12] or [0]
    level = Fraction(min(known)).limit_denominator(200)
    level += rng.choice([0, 0, 0, -1, Fraction(-1, 50), Fraction(1, 50), Fraction(1, 10**4)])
    relation = eq if max(known) - min(known) < 1e-9 else rng.choice([ge, ge, ge, gt])
    return tuple(given), gap, relation, level, values


def judged(seed, proved_alone):
    """The verdict, once it is seen to agree with the values."""
    given, gap, relation, level, values = problem(seed)
    statement = Statement(given, relation(gap.formula, level))
    is_false = any(v is None or fails(v, relation, level) for v in values)
    outcome = decide(statement, work=WORK)
    if is_false:  # Then the search usually spares the prover, so that must also stand alone.
        assert outcome.verdict != "proved", (seed, statement)
        assert not proved_alone(statement, blind=[seed % 2]), (seed, statement)
    if outcome.witness is not None:
        point = dict.fromkeys(GRID, Fraction(1))
        point |= {s: Fraction(str(v.doit())) for s, v in outcome.witness.items()}
        assert all(h.subs(point).doit() for h in given), (seed, statement)
        found = value(gap, point)
        assert found is not None, (seed, statement)
        assert not holds(found, relation, level), (seed, statement, point)
    return outcome.verdict


def test_no_verdict_on_a_random_statement_is_wrong(proved_alone):
    verdicts = Counter(judged(seed, proved_alone) for seed in range(40))
    assert min(verdicts["proved"], verdicts["refuted"]) >= 5


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(40))
def test_no_verdict_on_twenty_thousand_statements_is_wrong(batch, proved_alone):
    verdicts = Counter(judged(500 * batch + j, proved_alone) for j in range(500))
    assert min(verdicts["proved"], verdicts["refuted"]) >= 100
