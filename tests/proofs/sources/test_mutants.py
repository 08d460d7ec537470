"""Every built-in formula, mutated by rule. A false mutant must lose its claim's verdict.

A mutant has one exponent moved by 1/4, one logarithm dropped, or one explicit constant doubled or
halved; or it is an inequality tightened twofold. One that only weakens its claim is left out, as
plain floats at random admissible points tell. Those that keep the verdict are in `true_mutants.py`.
A cited formula is left out, since its verdict says only whose it is.
"""

import math
import runpy
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import sympy

from riskbounds.proofs import Cited, Context
from riskbounds.proofs.deciding import smt
from riskbounds.proofs.deciding.prover import OutOfWork, Prover
from riskbounds.proofs.language.formulas import BINDERS, Quantity, Unspecified
from riskbounds.proofs.sources.convex.notation import Log
from riskbounds.verify.audit.collect import select

CLAIMS = {
    claim.id: claim
    for claim in select().claims
    if claim.printed is not None
    and not (claim.simulated or claim.consequence or isinstance(claim.check, Cited))
}
STILL_TRUE = runpy.run_path(str(Path(__file__).parents[1] / "true_mutants.py"))["REASONS"]
# Quick claims with no true mutant: a theorem, and one for each of the usual checkers.
SAMPLE = ["convex/theorem-3.3", "convex/eq-6", "convex/eq-21", "convex/eq-34"]
SAMPLE += ["aggregation/example-2/ratio"]
QUARTER, POINTS = sympy.Rational(1, 4), 20_000


def changes(node):
    """What one rule makes of this node."""
    if node.is_Pow and node.base.free_symbols:
        yield from (node.base ** (node.exp + step) for step in (QUARTER, -QUARTER))
    if node == Log or (node.func is sympy.log and node.free_symbols):
        yield sympy.S.One
    factor, rest = node.as_coeff_Mul() if node.is_Mul else (1, node)
    if abs(factor) != 1:
        yield from (factor * 2 * rest, factor / 2 * rest)


def variants(node):
    """The node with one change, at any depth but that of an exponent or a range."""
    if isinstance(node, sympy.Expr):
        yield from changes(node)
    whole = node.is_Pow or hasattr(node, "limits")
    for position, part in enumerate(node.args[:1] if whole else node.args):
        for new in variants(part):
            args = (*node.args[:position], new, *node.args[position + 1 :])
            yield node.func(*args, evaluate=False) if node.is_Relational else node.func(*args)
    if hasattr(node, "gts") and not node.has(Unspecified):
        yield (sympy.Le if "=" in node.rel_op else sympy.Lt)(node.lts, node.gts / 2, evaluate=False)


def margins(formula):
    """By how much each of its inequalities holds, or None if it holds anything else."""
    parts = formula.args if formula.func is sympy.And else [formula]
    return [p.gts - p.lts for p in parts] if all(hasattr(p, "gts") for p in parts) else None


@cache
def admissible(name):
    claim, rng = CLAIMS[name], np.random.default_rng(0)
    symbols = sorted(sympy.Tuple(claim.printed, *claim.given).free_symbols, key=str)
    columns = []
    for symbol in symbols:
        values = np.exp(rng.normal(size=POINTS) * rng.choice([0.5, 2, 6], POINTS))
        values = np.ceil(values) if symbol.is_integer else values
        columns.append(values if symbol.is_nonnegative else values * rng.choice([-1, 1], POINTS))
    keep = np.ones(POINTS, bool)
    for hypothesis in claim.given:
        keep &= sympy.lambdify(symbols, hypothesis, "scipy", dummify=True)(*columns)
    return symbols, [column[keep] for column in columns]


def only_weakens(name, mutant):
    before, after = margins(CLAIMS[name].printed), margins(mutant)
    if not (before and after) or mutant.has(*BINDERS):
        return False
    symbols, columns = admissible(name)
    gain = sympy.lambdify(symbols, sum(after) - sum(before), "scipy", dummify=True)(*columns)
    return bool(np.size(gain)) and not np.any(gain < 0)


def mutants(name):
    printed = CLAIMS[name].printed
    if isinstance(printed, Decimal):
        return [printed * 2]
    found = [*variants(printed)]
    if printed.is_Equality:
        found.append(sympy.Eq(printed.lhs, 2 * printed.rhs, evaluate=False))
    elif isinstance(printed, sympy.Expr):
        found.append(2 * printed if printed != 0 else printed + 1)
    with np.errstate(all="ignore"):
        return [m for m in dict.fromkeys(found) if m != printed and not only_weakens(name, m)]


def checked(claim, allowed=math.inf):
    """The claim's verdict and the work that it took, giving up at `allowed`."""
    spent, spend = 0, Prover.spend

    def counted(prover, work):
        nonlocal spent
        spent += work
        spend(prover, math.inf if spent > allowed else work)

    with patch.object(Prover, "spend", counted), patch.object(smt, "UNITS_PER_MILLISECOND", 100):
        try:
            return claim.check(claim, Context()).verdict, spent
        except OutOfWork:
            return "open", spent


@cache
def original(name):
    return checked(CLAIMS[name])


def survives(name, mutant):
    """A search that fails can take a minute, so a mutant gets twice the work of its claim."""
    verdict, work = original(name)
    assert verdict not in ("open", "refuted")
    return checked(replace(CLAIMS[name], printed=mutant), 2 * work + 15)[0] == verdict


def holds_in_floats(name, mutant):
    """False if floats break it. They cannot try a quantity or a sum: there only the list speaks."""
    if mutant.has(Quantity, *BINDERS) or not margins(mutant):
        return True
    symbols, columns = admissible(name)
    parts = mutant.args if mutant.func is sympy.And else [mutant]
    with np.errstate(all="ignore"):
        sides = sympy.lambdify(symbols, [(p.lts, p.gts) for p in parts], "scipy", dummify=True)
        return not any(np.any(low > high + 1e-9 * abs(high)) for low, high in sides(*columns))


@pytest.mark.slow
@pytest.mark.parametrize("name", CLAIMS)
def test_a_mutant_keeps_its_verdict_only_if_it_is_true(name):
    survivors = [mutant for mutant in mutants(name) if survives(name, mutant)]
    assert len(survivors) <= STILL_TRUE.get(name, (0, ""))[0], survivors
    assert all(holds_in_floats(name, mutant) for mutant in survivors)


@pytest.mark.parametrize("name", SAMPLE)
def test_a_sample_of_false_mutants_lose_their_verdicts(name):
    assert not survives(name, mutants(name)[0])


def test_the_floats_tell_a_false_mutant_from_a_true_one():
    name = "convex/section-3.1.3/log"
    small, large = CLAIMS[name].printed.args
    assert [holds_in_floats(name, small <= large / k) for k in (2, 4)] == [True, False]
